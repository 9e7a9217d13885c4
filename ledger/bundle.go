package ledger

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/interlock/interlock/internal/text/canon"
)

// A bundle is JSON Lines: a [BundleHeader], then one [BundleLine] for each policy
// and entry. Whatever is hashed travels as a JSON string, so that its bytes
// survive a tool that reformats the lines.

// The formats of bundle.
const (
	WholeLedger = "interlock-ledger/v1" // every entry
	OneEntry    = "interlock-proof/v1"  // one entry, with a proof of inclusion
)

// maxBundleLine is far above the escaped detail of the largest action.
const maxBundleLine = 256 << 20

// A BundleHeader is the first line of a bundle.
type BundleHeader struct {
	Format     string      `json:"format"`
	Verifier   string      `json:"verifier"`
	Checkpoint string      `json:"checkpoint"`
	Details    bool        `json:"details"` // whether details and policies are included
	Proof      []tlog.Hash `json:"proof,omitempty"`
}

// A BundleLine holds a policy, or an entry with its leaf hash and perhaps its detail.
type BundleLine struct {
	Policy string `json:"policy,omitempty"`
	Entry  string `json:"entry,omitempty"`
	Leaf   []byte `json:"leaf,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// A Report says what was verified.
type Report struct {
	Checkpoint
	Verifier        string
	Details, Erased int64
	Proved          *Entry      // the one entry of a proof
	Since           *Checkpoint // the earlier checkpoint that the ledger extends
}

// BundleOptions say what a bundle is checked against. With neither Verifier nor
// Since, it is checked only against the key that it carries itself.
type BundleOptions struct {
	Verifier string // the ledger's public key, known from elsewhere
	Since    []byte // an earlier signed checkpoint
	Progress func(done, total int64)
}

// VerifyBundle checks a bundle without any store. What it finds wrong is a [*Fault].
func VerifyBundle(r io.Reader, opts BundleOptions) (Report, error) {
	lines := &bundleReader{Scanner: bufio.NewScanner(r)}
	lines.Buffer(nil, maxBundleLine)
	var header BundleHeader
	found, err := lines.next(&header)
	if knownFormat := header.Format == WholeLedger || header.Format == OneEntry; err != nil || !found || !knownFormat {
		return Report{}, errors.Join(errors.New("not a bundle: its first line is not the header that `interlock ledger export` or `prove` writes"), lines.Err())
	}
	if opts.Verifier != "" && opts.Verifier != header.Verifier {
		return Report{}, Faultf(0, "the bundle is signed by another key: %s", header.Verifier)
	}
	report := Report{Verifier: header.Verifier}
	if report.Checkpoint, err = OpenCheckpoint([]byte(header.Checkpoint), header.Verifier); err != nil {
		return Report{}, Faultf(0, "%v", err)
	}
	if opts.Since != nil {
		since, err := OpenCheckpoint(opts.Since, header.Verifier)
		if err != nil {
			return Report{}, Faultf(0, "%v", err)
		}
		report.Since = &since
	}
	if header.Format == OneEntry {
		err = report.checkProof(header, lines)
	} else {
		err = report.checkLedger(header, lines, opts.Progress)
	}
	if err != nil {
		return Report{}, err
	}
	return report, nil
}

func (r *Report) checkLedger(header BundleHeader, lines *bundleReader, progress func(done, total int64)) error {
	a := Auditor{Since: r.Since}
	policies, cited := map[string]bool{}, map[string]bool{}
	if header.Details {
		a.HasPolicy = func(digest string) bool { cited[digest] = true; return policies[digest] }
	}
	for {
		var line BundleLine
		if found, err := lines.next(&line); err != nil {
			return err
		} else if !found {
			break
		}
		hasEntryParts := line.Entry != "" || line.Detail != "" || line.Leaf != nil
		if line.Policy != "" && !hasEntryParts {
			policies[Digest([]byte(line.Policy))] = true
			continue
		}
		if line.Policy != "" || line.Entry == "" {
			return Faultf(0, "line %d of the bundle is damaged: it must hold one policy or one entry", lines.line)
		}
		if err := a.Add([]byte(line.Entry), line.detail(), line.Leaf); err != nil {
			return err
		}
		if progress != nil {
			progress(a.tree.Size(), r.Size)
		}
	}
	r.Details, r.Erased = a.Details, a.Erased
	if err := a.Finish(r.Checkpoint); err != nil {
		return err
	}
	if len(policies) > len(cited) {
		return Faultf(0, "the bundle holds a policy that no entry cites")
	}
	return nil
}

func (r *Report) checkProof(header BundleHeader, lines *bundleReader) error {
	if r.Since != nil && *r.Since != r.Checkpoint {
		return errors.New("a proof of one entry cannot be compared with another checkpoint than its own; check its key instead")
	}
	var line BundleLine
	if _, err := lines.next(&line); err != nil {
		return err
	}
	e, err := Parse([]byte(line.Entry))
	if err != nil {
		return Faultf(0, "%v", err)
	}
	if tlog.CheckRecord(header.Proof, r.Size, r.Root, e.Seq-1, tlog.RecordHash([]byte(line.Entry))) != nil {
		return Faultf(e.Seq, "the proof does not lead from it to the checkpoint")
	}
	if line.Detail != "" {
		if r.Details = 1; Digest(line.detail()) != e.Detail {
			return Faultf(e.Seq, "its detail was changed or swapped")
		}
	}
	if more, err := lines.next(&line); more || err != nil || line.Policy != "" {
		return Faultf(0, "the proof covers one entry, but more lines or a policy come with it")
	}
	r.Proved = &e
	return nil
}

func (l BundleLine) detail() []byte {
	if l.Detail == "" {
		return nil
	}
	return []byte(l.Detail)
}

type bundleReader struct {
	*bufio.Scanner
	line int
}

// next decodes the next line that is not blank. A line must say one thing only:
// a second "entry" member could show a reader what was not checked.
func (b *bundleReader) next(v any) (found bool, err error) {
	for b.Scan() {
		b.line++
		data := bytes.TrimSpace(bytes.TrimPrefix(b.Bytes(), []byte("\ufeff")))
		if len(data) == 0 {
			continue
		}
		if err := decodeStrictly(data, v); err != nil {
			return false, Faultf(0, "line %d of the bundle is damaged: %v", b.line, err)
		}
		return true, nil
	}
	if err := b.Err(); err != nil {
		return false, fmt.Errorf("reading the bundle: %w", err)
	}
	return false, nil
}

func decodeStrictly(data []byte, v any) error {
	if err := (canon.Limits{Bytes: maxBundleLine}).Check(data); err != nil {
		return err
	}
	// encoding/json ignores letter case, even beyond ASCII, so "Entry" would pass for "entry".
	for name := range canon.Members(data) {
		if name != strings.ToLower(name) || strings.ContainsFunc(name, func(r rune) bool { return r > 'z' }) {
			return fmt.Errorf("unknown member %q", name)
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(v)
}
