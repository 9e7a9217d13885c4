package vault

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/interlock/interlock/internal/vault/catalog"
)

const (
	day            = 24 * time.Hour
	pruneEvery     = day
	retryFullAfter = 10 * time.Minute
	// tidyFor is how long a step waits for pruning. What is left is done by the next one.
	tidyFor = 1500 * time.Millisecond
	// dropBatch is how many blobs are deleted in one transaction.
	dropBatch = 500
)

// A pruning is one round of dropping copies, in every workspace that is not in use.
type pruning struct {
	*Vault
	deadline time.Time
	// Claims worth at most most may go, until excess bytes have. If less than needed can, none does.
	most           worth
	excess, needed int64
	// spare, if set, takes the place of excess once all bulk has gone.
	spare int64
}

// Prune drops what is older than undo.keep_for, and more if the vault is near undo.max_size.
// It waits for no workspace that is in use.
func (v *Vault) Prune() error {
	_, err := v.routine(time.Now().Add(time.Hour)).run(nil)
	return err
}

func (v *Vault) routine(deadline time.Time) pruning {
	p := pruning{Vault: v, deadline: deadline, most: destroyedWork}
	if size := v.Size(); size > v.share(fullShare) {
		p.excess = size - v.share(bulkShare)
	}
	return p
}

// tidy prunes once a day, and whenever the vault is full. It is called between transactions.
func (w *Workspace) tidy() {
	v := w.vault
	p := v.routine(time.Now().Add(tidyFor))
	last, err := os.Stat(v.dir + "/" + prunedFile)
	switch {
	case err != nil && p.excess == 0:
		v.notePruned() // a new vault has nothing old
	case err != nil, time.Since(last.ModTime()).Abs() > pruneEvery, p.excess > 0 && p.excess > v.stubbornExcess():
		_, _ = p.run(w) // the step is kept, whatever becomes of this
	}
}

// notePruned notes the time, and by how much the vault is too large even now.
func (v *Vault) notePruned() {
	excess := v.routine(time.Time{}).excess
	if excess > 0 {
		excess += v.share(measureShare)
	}
	_ = os.WriteFile(v.dir+"/"+prunedFile, strconv.AppendInt(nil, excess, 10), 0o600)
}

// stubbornExcess is the excess below which pruning again would only cost each step time.
func (v *Vault) stubbornExcess() int64 { return readNumber(v.dir + "/" + prunedFile) }

// noteFull notes that making room did not make enough, and recentlyFull reports whether that was
// so lately that trying again would only cost the step time.
func (w *Workspace) noteFull() { _ = os.WriteFile(w.dir+"/"+fullFile, []byte("\n"), 0o600) }

func (w *Workspace) recentlyFull() bool {
	info, err := os.Stat(w.dir + "/" + fullFile)
	return err == nil && time.Since(info.ModTime()).Abs() < retryFullAfter
}

// makeRoom drops what is worth less than the files that found no room.
func (w *Workspace) makeRoom(d demand, deadline time.Time) (freed bool, err error) {
	if err := w.commit(); err != nil {
		return false, err
	}
	used, free, err := w.measure()
	if err != nil {
		return false, err
	}
	v := w.vault
	p, limit := pruning{Vault: v, deadline: deadline, most: earlierBulk}, v.share(bulkShare)
	if d.small > 0 {
		p.most, limit = earlierWork, v.share(smallShare)
	}
	wanted := d.small + d.bulk
	p.needed = d.least - min(limit-used, free)
	p.excess = max(used+wanted-v.share(prunedShare), 2*wanted-free)
	if p.most == earlierWork { // small work may push out all bulk, but no more of its own kind than it must
		p.spare = cmp.Or(used+d.small-v.share(bulkShare), 1)
	}
	return p.run(w)
}

// run prunes. own is the workspace that the caller has open, if any.
func (p pruning) run(own *Workspace) (freed bool, err error) {
	p.dropOldMarkers()
	claims := map[*Workspace][]*claim{}
	var all []*claim
	for _, root := range p.Workspaces() {
		w := own
		if own == nil || root != own.Root {
			if w = p.openUnlessIdle(root); w == nil {
				continue
			}
			defer w.Close()
		}
		if claims[w], err = w.claims(); err != nil && w == own {
			return false, err
		} else if err != nil {
			delete(claims, w) // its own next step will find the fault
		}
		all = append(all, claims[w]...)
	}
	slices.SortStableFunc(all, byValue)
	dropped := p.choose(all)
	for w, list := range claims {
		list = slices.DeleteFunc(list, func(c *claim) bool { return !dropped[c] })
		freed, err = freed || len(list) > 0, errors.Join(err, w.sweep(list, p.deadline))
	}
	if err == nil && time.Now().Before(p.deadline) {
		p.notePruned()
	}
	return freed, err
}

// choose returns the claims to give up, from all of them in order of value.
func (p pruning) choose(all []*claim) map[*claim]bool {
	dropped := map[*claim]bool{}
	var freed int64
	for _, c := range all {
		excess := p.excess
		if c.worth > presentBulk && p.spare != 0 {
			excess = max(p.spare, p.needed)
		}
		if c.worth != expired && (c.worth > p.most || freed >= excess) {
			break
		}
		dropped[c], freed = true, freed+c.cost
	}
	if freed < p.needed {
		return pruning{most: expired}.choose(all)
	}
	return dropped
}

// openUnlessIdle opens a workspace for pruning, or removes it if it has had no step for undo.keep_for.
func (p pruning) openUnlessIdle(root string) *Workspace {
	dir := p.folderOf(root)
	if info, err := os.Stat(dir + "/" + damagedFile); err == nil && (p.excess > 0 || time.Since(info.ModTime()) > p.policy.Undo.KeepFor) {
		_ = os.Remove(dir + "/" + damagedFile)
	}
	w, err := p.Open(root, 0)
	var last []Step
	if err == nil {
		last, err = w.catalog.Steps(catalog.StepFilter{Last: 1})
	}
	used := p.lastUsed(dir)
	if len(last) > 0 {
		used = last[0].Ended
	}
	idle := time.Since(used) > p.policy.Undo.KeepFor && (err == nil || errors.Is(err, catalog.ErrDamaged))
	if err == nil && !idle {
		return w
	}
	// It is removed while it is locked, where the system allows that.
	stuck := idle && os.RemoveAll(dir) != nil
	if w.Close(); stuck {
		_ = os.RemoveAll(dir)
	}
	return nil
}

func (v *Vault) lastUsed(dir string) time.Time {
	if info, err := os.Stat(dir + "/" + catalogFile); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

func (v *Vault) dropOldMarkers() {
	for _, m := range markers(v.dir) {
		longest := day
		if m.state == missed {
			longest = v.policy.Undo.KeepFor
		}
		if info, err := os.Stat(m.file(v.dir)); err == nil && time.Since(info.ModTime()) > longest {
			_ = os.Remove(m.file(v.dir))
		}
	}
}
