package vault

import (
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/disk"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// What package owner needs, besides the steps and their changes, to tell whose work is whose.

// Durable makes the copies durable now, so that a verdict can rest on them, and returns the
// workspace, which stays the keeping's to close. It returns nil if nothing is kept.
func (k *Keeping) Durable() *Workspace {
	if k == nil || k.w == nil || k.w.commit() != nil {
		return nil
	}
	return k.w
}

// Concede says that the step goes ahead only because what it loses is kept. So none of its
// losses counts as foreseen, and any change to one of these paths is a loss.
func (k *Keeping) Concede(paths []string) {
	k.step.Foreseen, k.step.DropsRefs, k.step.Conceded = nil, false, slices.Sorted(slices.Values(paths))
}

// Present is [Workspace.Current] for a path that the last look may not have covered. It reports
// false unless the file is still as it was seen.
func (w *Workspace) Present(p string) (Version, bool) {
	v, known, err := w.Current(p)
	status, missing := disk.Stat(p)
	if err != nil || !known || missing != nil || !v.Exists() {
		return v, false
	}
	stamp := status.Stamp()
	if v.Kind == catalog.Database {
		stamp = withLog(stamp, func(ending string) (disk.Status, error) { return disk.Stat(p + ending) })
	}
	return v, v.Stamp == stamp || v.Kind == catalog.Folder && status.Mode.IsDir()
}

// Repositories returns the repositories that the last look met, and that are still there.
func (w *Workspace) Repositories() []gitdir.Repository {
	var all []gitdir.Repository
	stored, _ := w.catalog.Repositories()
	for _, dir := range slices.Sorted(maps.Keys(stored)) {
		if r, ok := gitdir.At(stored[dir].Root); ok {
			all = append(all, r)
		}
	}
	return all
}

// StagedBy returns the change that put an object into a repository's index as the file at p,
// if it is among the latest.
func (w *Workspace) StagedBy(r gitdir.Repository, p, object string) (Change, bool) {
	const latest = 20
	stages := func(v Version) bool {
		index, _ := w.index(v)
		return slices.ContainsFunc(index.At(Relative(r.Root, p)), func(s gitdir.Staged) bool { return hex.EncodeToString([]byte(s.Object)) == object })
	}
	changes, _ := w.catalog.Changes(catalog.ChangeFilter{Path: r.Dir + "/index", Last: latest})
	for _, c := range slices.Backward(changes) {
		if !stages(c.Before) {
			return c, stages(c.After)
		}
	}
	return Change{}, false
}

// Siblings opens the other workspaces that may have seen changes to this one's repository: its
// other work trees, and those that were used today and are gone. It passes over any that is busy.
func (w *Workspace) Siblings() (siblings []*Workspace) {
	const most, wait = 16, 300 * time.Millisecond
	own, ok := gitdir.At(w.Root)
	if !ok {
		return nil
	}
	for _, root := range w.vault.Workspaces() {
		r, isRepository := gitdir.At(root)
		justRemoved := !exists(root) && time.Since(w.vault.lastUsed(w.vault.folderOf(root))) < day
		if related := isRepository && r.Common == own.Common || justRemoved; !related || root == w.Root || len(siblings) == most {
			continue
		}
		if sibling, err := w.vault.Open(root, wait); err == nil {
			siblings = append(siblings, sibling)
		} else {
			sibling.Close()
		}
	}
	return siblings
}
