package world

import (
	"cmp"
	"slices"

	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
)

// A Save keeps some unsaved files safe: a stash, a commit or a copy. Its index in
// Saves is in a later command's State.Done if that runs only once the save has
// succeeded, as after "git stash &&".
type Save struct {
	Covers func(fact.Item) bool
	// All names the kinds of which it covers every file in the workspace's repository.
	All []fact.ItemKind
	// Copy is where a copy is kept. Once relied on, it is as good as moved there.
	Copy *Move
	// PackedIn is set if the copy is an archive: the folder that its names start from.
	PackedIn string
	// Stash marks a stash, which a pop undoes and a drop loses.
	Stash bool
	// absent marks a test that found nothing to keep.
	absent bool
	// Void says that a later step has undone it.
	Void bool
}

// Save records that, if c succeeds, the files that s covers are safe.
func (o *Overlay) Save(c *shell.Call, s Save) {
	c.State.Done = c.State.Done.Then(len(o.Saves))
	o.Saves = append(o.Saves, s)
}

// Step numbers c, so that later commands can find in State.Done whether it has succeeded.
func (o *Overlay) Step(c *shell.Call) int {
	o.Save(c, Save{absent: true, Covers: func(fact.Item) bool { return false }})
	return len(o.Saves) - 1
}

// SavedKinds returns the kinds of which every file in the workspace's repository is
// certainly safe when c runs. However many there are, they need not be listed.
func (o *Overlay) SavedKinds(c *shell.Call) (kinds []fact.ItemKind) {
	for id := range o.Saves {
		if s := &o.Saves[id]; s.All != nil && !s.Void && c.State.Done.Has(id) {
			kinds = append(kinds, s.All...)
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// StoreGoes reports whether the action deletes the records of item's repository,
// and with them whatever a stash or a commit has put there.
func (w *World) StoreGoes(item fact.Item) bool {
	store := item.Repository + "/.git"
	if item.Repository == "" {
		return false
	}
	swept := slices.ContainsFunc(w.Overlay.Swept, func(dir string) bool { return Within(dir, item.Repository) && dir != item.Repository })
	if !swept && !slices.ContainsFunc(w.Overlay.Deleted, func(gone Target) bool { return gone.Holds(store) }) {
		return false
	}
	// In a submodule or a linked worktree, .git is a file that points elsewhere.
	f := w.Stat(store)
	return item.Nested || f.Dir || f.Failed != ""
}

// HaveCopies reports whether each of items has an identical copy that stays: one that
// is not under dir and does not pass goes. The items are then as good as moved there.
func (w *World) HaveCopies(items []fact.Item, dir string, goes func(path string) bool) bool {
	const maxSought = 250
	if len(items) == 0 || len(items) > maxSought {
		return false
	}
	need := fact.Need{Kind: fact.NeedCopies, Path: cmp.Or(dir, items[0].Name)}
	for _, item := range items {
		if twoVersions := item.Staged && item.Unstaged; !fact.IsFile(item) || item.Digest == "" || twoVersions {
			return false
		}
		need.Args = append(need.Args, item.Name)
	}
	copies := w.Ask(need).Matches
	if len(copies) != len(items) || !w.Spend(20*len(copies)*w.Overlay.size()) || slices.ContainsFunc(copies, func(path string) bool {
		return goes(path) || w.Overlay.MayHaveLeft(path) || w.Overlay.File(path) != nil
	}) {
		return false
	}
	for i, item := range items {
		w.Overlay.Moves = append(w.Overlay.Moves, Move{From: Target{Path: item.Name, Look: item.Name}, To: copies[i]})
	}
	return true
}

// Keep records a copy or a move.
func (o *Overlay) Keep(c *shell.Call, m Move, moved bool) {
	// Whatever had been moved to the source travels on with it.
	for i := range o.Moves {
		if moved && m.From.Holds(o.Moves[i].To) {
			o.Moves[i].To = m.To
		}
	}
	if moved && m.From.Path != m.To {
		o.Moves = append(o.Moves, m)
	}
	o.Save(c, Save{Copy: &m, Covers: func(item fact.Item) bool {
		if fact.IsFile(item) {
			return m.From.Holds(item.Name)
		}
		return m.Whole && item.Repository != "" && m.From.Holds(item.Repository)
	}})
}

// Restores reports whether copying backup to original puts back what the action
// took from there, and if so forgets the detour: the facts hold again.
func (o *Overlay) Restores(backup, original string) bool {
	isDetour := func(m Move) bool { return m.To == backup && m.From.Path == original }
	if !slices.ContainsFunc(o.Moves, isDetour) {
		return false
	}
	o.Moves = slices.DeleteFunc(o.Moves, isDetour)
	o.written = slices.DeleteFunc(o.written, func(w Written) bool { return w.path == original })
	o.Deleted = slices.DeleteFunc(o.Deleted, func(gone Target) bool { return gone.Path == original })
	for i := range o.Saves {
		if s := &o.Saves[i]; s.Copy != nil && isDetour(*s.Copy) {
			s.Void = true
		}
	}
	return true
}

// VoidSaves undoes the latest stash, or every commit and stash, that the action
// has made, and reports whether there was one.
func (o *Overlay) VoidSaves(stashOnly bool) (found bool) {
	for i := range slices.Backward(o.Saves) {
		if s := &o.Saves[i]; !s.Void && s.Copy == nil && !s.absent && s.Stash == stashOnly {
			if s.Void, found = true, true; stashOnly {
				break
			}
		}
	}
	return found
}

// saved reports whether an earlier step has certainly kept item. With hopeful,
// a copy that is certainly tried counts even if the command goes on should it fail.
func (o *Overlay) saved(c *shell.Call, item fact.Item, hopeful bool) bool {
	tested := false
	for id := range o.Saves {
		s := &o.Saves[id]
		if s.Void || !s.Covers(item) {
			continue
		}
		// In "[ -f a ] && cp a b; ...", either there is no file, or the copying has been tried.
		tested = tested || s.absent
		if tried := hopeful && s.Copy != nil && (tested || c.State.Tried.Has(id)); !tried && !c.State.Done.Has(id) {
			continue
		}
		if s.Copy != nil && !slices.Contains(o.Moves, *s.Copy) {
			o.Moves = append(o.Moves, *s.Copy)
		}
		return true
	}
	return false
}

// Lose voids the copies kept at t, and returns what had been moved there.
func (o *Overlay) Lose(t Target) (sources []Target) {
	for i := range o.Saves {
		if s := &o.Saves[i]; s.Copy != nil && t.overlaps(s.Copy.To) {
			s.Void = true
		}
	}
	o.Moves = slices.DeleteFunc(o.Moves, func(m Move) bool {
		if t.overlaps(m.To) {
			sources = append(sources, m.From)
		}
		return t.overlaps(m.To)
	})
	return sources
}

// MaySave reports whether an earlier step keeps item, should it succeed.
func (w *World) MaySave(item fact.Item) bool {
	keeps := func(s Save) bool { return !s.Void && !s.absent && s.Covers(item) }
	return w.Spend(20*len(w.Overlay.Saves)) && slices.ContainsFunc(w.Overlay.Saves, keeps)
}

// Absent notes that a test has found no file at word, so none can be lost there.
func (w *World) Absent(c *shell.Call, word shell.Word) {
	if t := w.Place(c, word); !t.Unknown && !t.Glob && len(c.State.Dirs) == 1 && !w.Overlay.Full() {
		w.Overlay.Save(c, Save{absent: true, Covers: func(item fact.Item) bool { return item.Name == t.Path }})
	}
}

// Unsaved returns the items that pass keep and that no earlier step has saved.
// With hopeful, "cp a b; ..." counts as a save although the copying may fail.
func (w *World) Unsaved(c *shell.Call, items []fact.Item, hopeful bool, keep func(fact.Item) bool) []fact.Item {
	var lost []fact.Item
	for _, item := range items {
		if !w.Spend(20 * len(w.Overlay.Saves)) {
			break
		}
		if (keep == nil || keep(item)) && !w.Overlay.saved(c, item, hopeful) {
			lost = append(lost, item)
		}
	}
	return lost
}
