package world

import (
	"slices"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/pathset"
)

// An Overlay is what earlier steps of the action do to the files, which the
// facts, gathered before any of it runs, cannot show.
type Overlay struct {
	written []Written
	Dirs    []string
	// Deleted holds what has been removed; patterns too.
	Deleted []Target
	// Swept holds the folders below which git clean has removed whole repositories.
	Swept []string
	Links []Link
	Moves []Move
	Saves []Save
	// Cloned is the folder of the latest git clone.
	Cloned string
	Temps  int
	// copied counts the bytes handled in appending to written files.
	copied int
}

// Link leads from Path to To.
type Link struct{ Path, To string }

// A Move puts what was at From at To, so that losing To loses it.
type Move struct {
	From Target
	To   string
	// Whole says that the records of any repository under From go along.
	Whole bool
}

// maxOverlay bounds each list, since every later effect searches them.
const maxOverlay = 2048

const maxCopied = 1 << 30

func (o *Overlay) size() int {
	return len(o.written) + len(o.Dirs) + len(o.Deleted) + len(o.Swept) + len(o.Links) + 4*(len(o.Moves)+len(o.Saves))
}

// Changed reports whether the action has written, moved or deleted a file.
func (o *Overlay) Changed() bool { return len(o.written)+len(o.Moves)+len(o.Deleted) > 0 }

// Full reports whether the action has changed more files than can be followed.
func (o *Overlay) Full() bool {
	return max(len(o.written), len(o.Dirs), len(o.Deleted), len(o.Links), len(o.Moves), len(o.Saves)) > maxOverlay || o.copied > maxCopied
}

// Write records the new content of a file, or what is appended to it.
func (o *Overlay) Write(path string, content shell.Word, appending bool) {
	content.Taint = content.Settled()
	if before := o.File(path); before != nil && appending {
		o.copied += len(before.Content.Text)
		before.Content = shell.Join([]shell.Word{before.Content, content}, "")
		return
	}
	o.written = append(o.written, Written{path, content, appending})
}

// File returns what the action last wrote at path, if anything.
func (o *Overlay) File(path string) *Written {
	for i := range slices.Backward(o.written) {
		if o.written[i].path == path {
			return &o.written[i]
		}
	}
	return nil
}

// Made reports whether the action makes the folder, or one inside it.
func (o *Overlay) Made(dir string) bool {
	return slices.ContainsFunc(o.Dirs, func(made string) bool { return Within(dir, made) })
}

// Created reports whether the action makes path, or a folder around it.
func (o *Overlay) Created(path string) bool {
	return o.File(path) != nil || slices.ContainsFunc(o.Dirs, func(made string) bool { return Within(made, path) })
}

// Removed reports whether the action deletes path, or a folder around it.
func (o *Overlay) Removed(path string) bool {
	return slices.ContainsFunc(o.Deleted, func(gone Target) bool { return Within(gone.Path, path) })
}

// MayHaveLeft reports whether an earlier step deletes or moves path, by name or by a pattern.
func (o *Overlay) MayHaveLeft(path string) bool {
	return slices.ContainsFunc(o.Deleted, func(gone Target) bool { return gone.Holds(path) }) ||
		slices.ContainsFunc(o.Moves, func(m Move) bool { return m.From.Holds(path) })
}

// WrittenTo returns what the action has put in the files whose paths pass test.
func (o *Overlay) WrittenTo(test func(path string) bool) []Written {
	return slices.DeleteFunc(slices.Clone(o.written), func(w Written) bool { return !test(w.path) })
}

// ThroughLinks follows the links that the action itself makes.
func (o *Overlay) ThroughLinks(path string, last bool) string {
	for _, l := range slices.Backward(o.Links) {
		if rest, ok := pathset.Under(l.Path, path); ok && (rest != "" || last) {
			path = shell.Resolve(l.To, "./"+rest)
		}
	}
	return path
}

// Written is what the action has put in a file.
type Written struct {
	path    string
	Content shell.Word
	// Appended says that content follows what the file held.
	Appended bool
}
