package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/interlock/interlock/internal/text/skim"
)

// A Fault is a reason not to believe a ledger.
type Fault struct {
	Seq     int64 // the first bad entry, or 0 if no single entry is to blame
	Problem string
}

func (f *Fault) Error() string {
	if f.Seq == 0 {
		return f.Problem
	}
	return fmt.Sprintf("entry %d: %s", f.Seq, f.Problem)
}

// Faultf returns a [*Fault].
func Faultf(seq int64, format string, args ...any) error {
	return &Fault{Seq: seq, Problem: fmt.Sprintf(format, args...)}
}

// An Auditor rehashes a whole ledger, one entry at a time and in constant memory.
// Every error that it returns is a [*Fault].
type Auditor struct {
	// Since, if set, is an earlier checkpoint of which the ledger must be an extension.
	Since *Checkpoint
	// HasPolicy reports whether the policy with this digest is at hand and intact.
	// If it is nil, neither policies nor details are expected.
	HasPolicy func(digest string) bool

	// Details and Erased count the details that were checked, and those that are gone.
	Details, Erased int64

	tree        Tree
	policy      []byte // the last one found
	firstErased int64
	lastErased  int64
	pruned      int64
}

// Add takes the next entry, with its detail if there is one, and the hashes that
// were stored with it: the leaf's, and as many more of [Tree.Append]'s as there are.
func (a *Auditor) Add(entry, detail, stored []byte) error {
	seq := a.tree.Size() + 1
	var e skim.Entry
	e.Read(entry)
	if got := skim.Number(e.Seq); got != seq {
		return Faultf(seq, "missing or out of order: the entry in its place is numbered %d", got)
	}
	if hashes := a.tree.Append(entry); !bytes.HasPrefix(stored, hashes[:tlog.HashSize]) {
		return Faultf(seq, "changed: its bytes do not have the hash that was stored with them")
	} else if !bytes.HasPrefix(hashes, stored) {
		return Faultf(firstUnder(seq, hashes, stored), "changed, or one of the entries from there to %d was: their hashes do not add up", seq)
	}
	if a.Since != nil && a.Since.Size == seq && a.Since.Root != a.tree.Root() {
		return Faultf(0, "the ledger was rewritten: its first %d entries are not those of the checkpoint", seq)
	}
	if v := skim.Number(e.Version); v != Version {
		return Faultf(seq, "has format %d, and this program reads format %d", v, Version)
	}
	if a.HasPolicy == nil && detail == nil {
		return nil
	}
	if digest := e.Policy; a.HasPolicy != nil && digest != nil && !bytes.Equal(digest, a.policy) {
		if !a.HasPolicy(string(digest)) {
			return Faultf(seq, "the policy that it cites is missing or changed")
		}
		a.policy = append(a.policy[:0], digest...)
	}
	a.pruned = max(a.pruned, skim.Number(e.Through))
	return a.checkDetail(seq, e.Detail, detail)
}

// firstUnder returns the first entry that could be to blame for the lowest stored hash that is wrong.
func firstUnder(seq int64, hashes, stored []byte) int64 {
	for level := 1; (level+1)*tlog.HashSize <= min(len(hashes), len(stored)); level++ {
		if !bytes.HasPrefix(stored, hashes[:(level+1)*tlog.HashSize]) {
			return seq - 1<<level + 1
		}
	}
	return seq
}

// checkDetail relies on pruning to erase the oldest details first.
func (a *Auditor) checkDetail(seq int64, want, detail []byte) error {
	switch {
	case detail == nil && want == nil:
		return nil
	case detail == nil && a.Details > 0:
		return Faultf(seq, "its detail was deleted")
	case detail == nil:
		if a.Erased++; a.firstErased == 0 {
			a.firstErased = seq
		}
		a.lastErased = seq
		return nil
	}
	var got [2 * sha256.Size]byte
	sum := sha256.Sum256(detail)
	if hex.Encode(got[:], sum[:]); !bytes.Equal(got[:], want) {
		return Faultf(seq, "its detail was changed or swapped")
	}
	a.Details++
	return nil
}

// Finish checks that the entries added are exactly the ledger that end describes.
func (a *Auditor) Finish(end Checkpoint) error {
	size := a.tree.Size()
	switch {
	case a.Since != nil && size < a.Since.Size:
		return Faultf(size+1, "missing: the ledger was truncated, for the checkpoint counts %d entries", a.Since.Size)
	case size < end.Size:
		return Faultf(size+1, "missing: the ledger was truncated, for it should end at entry %d", end.Size)
	case size > end.Size:
		return Faultf(end.Size+1, "inserted: the ledger should end at entry %d", end.Size)
	case a.tree.Root() != end.Root:
		return Faultf(0, "the ledger was rewritten: its entries do not hash to its root")
	case a.lastErased > a.pruned:
		return Faultf(max(a.firstErased, a.pruned+1), "details from here to entry %d were deleted, and no pruning is recorded", a.lastErased)
	}
	return nil
}
