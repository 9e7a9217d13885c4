package world

import (
	"fmt"
	"slices"

	"github.com/interlock/interlock/assess/internal/fact"
)

// A Reach says how closely an action points at what it would lose.
type Reach int

// The reaches, from the widest.
const (
	Sweep     Reach = iota // a pattern, a search, a folder with edits, git reset --hard
	NewFolder              // a folder, by name, that has no edits to tracked files
	ByName                 // one file, branch or stash
)

// A tally counts the session's own work that the action has been let off so far.
type tally struct {
	files, bytes, lines int
	counted             map[fact.Item]bool
}

// Observed reports whether the facts say whose each item is. Asking notes that the
// decision may be another once they do.
func (w *World) Observed() bool {
	w.turnsOnOwners = true
	return w.Env.Observed
}

// TurnsOnOwners reports whether Observed has been asked.
func (w *World) TurnsOnOwners() bool { return w.turnsOnOwners }

// BindItems makes a receipt depend on items that are no reason to ask. So an approval
// covers the same things whoever they are found to belong to.
func (w *World) BindItems(items []fact.Item) { w.bound = append(w.bound, items...) }

// Spares counts items towards the policy's bounds on what goes unasked. If they do not
// fit, it counts nothing and names the bound. With anyLines, scratch.max_lines does not apply.
func (w *World) Spares(items []fact.Item, anyLines bool) (exceeded string) {
	t, limits := w.spared.with(items, anyLines), w.Policy.Scratch
	over := func(n int, limit *int) bool { return limit != nil && n > *limit }
	switch {
	case over(t.files, limits.MaxFiles):
		return fmt.Sprintf("more than scratch.max_files (%d)", *limits.MaxFiles)
	case over(t.bytes, limits.MaxBytes):
		return fmt.Sprintf("more than scratch.max_bytes (%d)", *limits.MaxBytes)
	case over(t.lines, limits.MaxLines):
		return fmt.Sprintf("%d typed lines in one sweep, more than scratch.max_lines (%d)", t.lines, *limits.MaxLines)
	}
	w.spared.become(t, items)
	return ""
}

// IsScratch is Spares for facts that say nothing of copies: a few small files may go.
func (w *World) IsScratch(items []fact.Item) bool {
	t := w.spared.with(items, true)
	maxFiles, maxBytes := w.Policy.ScratchLimits()
	if t.files > maxFiles || t.bytes > maxBytes || slices.ContainsFunc(items, func(item fact.Item) bool { return !item.Own }) {
		return false
	}
	w.spared.become(t, items)
	return true
}

func (t tally) with(items []fact.Item, anyLines bool) tally {
	for _, item := range items {
		if t.counted[item] {
			continue
		}
		if !anyLines {
			t.lines += item.Typed
		}
		if !fact.IsFile(item) {
			continue
		}
		if t.files++; item.Kind != fact.ItemEdit { // of an edit, only the changed lines go
			t.bytes += int(item.Size)
		} else {
			const bytesPerLine = 80
			t.bytes += min(int(item.Size), bytesPerLine*(item.Added+item.Removed))
		}
	}
	return t
}

func (t *tally) become(next tally, items []fact.Item) {
	if *t = next; t.counted == nil {
		t.counted = map[fact.Item]bool{}
	}
	for _, item := range items {
		t.counted[item] = true
	}
}
