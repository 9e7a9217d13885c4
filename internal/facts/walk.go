package facts

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

// How far a glance into a folder of build output goes.
const (
	glanceDepth   = 3
	glanceEntries = 1000
)

// setDocuments names what people write by hand, in folders that tools write to as well.
const setDocuments = "documents"

// A place is what is known about some files that git does not track.
type place struct {
	kind assess.ItemKind
	// base is the folder that the policy's patterns start from.
	base   string
	nested bool
	// repository is as in an assess.Item.
	repository string
	// ignored holds what git ignores inside untracked folders.
	ignored scope
	// moved holds, sorted, the ids of committed files that are gone from their place.
	moved []string
	// way is nil unless the need is about what git would write in this repository.
	way *way
}

// A way holds the keys of the places that git would write to.
type way struct {
	// ref is from filesAt, and tracked from the survey.
	ref, tracked map[string]bool
	// displaced holds the tracked files that something else has replaced: true if
	// that is a folder, and the file is still in the index.
	displaced map[string]bool
}

// inTree reports whether writing a tree from filesAt would replace p. A file also
// gives way to a folder of its name, and a folder to a file.
func inTree(tree map[string]bool, p string) bool {
	_, listed := tree[key(p)]
	return listed || scope(tree).holds(p)
}

// blockedBy reports whether restoring the tracked files would replace p, or something in it.
func (w *way) blockedBy(p string) bool {
	if w == nil {
		return false
	}
	for taken := range w.displaced {
		if within(taken, p) || within(p, taken) {
			return true
		}
	}
	return inTree(w.ref, p) || w.tracked[key(p)]
}

// mark says how a file that git does not track stands in the way.
func (w *way) mark(item *assess.Item) {
	if item.InRef = w.blockedBy(item.Name); item.InRef {
		item.Hidden = scope(w.displaced).holds(item.Name)
		item.Displaces = item.Hidden || w.tracked[key(item.Name)]
	}
}

// precious reports whether p is at stake wherever it is found.
func (l *look) precious(p, base string) bool {
	return l.in(policy.SetLive, p, base) || l.in(policy.SetSecret, p, base) || l.in(setDocuments, p, base)
}

// other adds the file or folder at p, none of which git tracks.
func (v *inventory) other(p string, at place) {
	info, err := os.Lstat(p)
	if err != nil {
		if !absent(err) {
			v.fail(err)
		}
		return
	}
	if !v.precious(p, at.base) {
		for dir := parent(p); !within(dir, at.base) && !isRoot(dir); dir = parent(dir) {
			if v.marked(dir) {
				return
			}
		}
	}
	v.visit(p, info.Mode(), at)
}

func (v *inventory) visit(p string, mode fs.FileMode, at place) {
	if v.stopped {
		return
	}
	if at.ignored[key(p)] {
		at.kind = assess.ItemIgnored
	}
	if v.leavesOut(mode, at) && !at.way.blockedBy(p) {
		return
	}
	if !mode.IsDir() {
		if mode&fs.ModeType&^fs.ModeIrregular == 0 && v.hasName(p) {
			v.file(p, at)
		}
		return
	}
	switch r := v.repositoryAt(p); {
	case r != nil:
		v.inner(r, true)
	case v.marked(p):
	case v.rebuildable(p, at):
		if v.in(policy.SetOutput, p, at.base) {
			v.glance(p, at)
		}
	default:
		for _, e := range v.list(p) {
			v.visit(child(p, e.Name()), e.Type(), at)
		}
	}
}

// leavesOut reports whether the need is Without a file, or all that a folder may hold.
func (v *inventory) leavesOut(mode fs.FileMode, at place) bool {
	switch {
	case !slices.Contains(v.without, at.kind):
		return false
	case v.deleting: // a folder may hold another repository
		return !mode.IsDir() && at.repository == ""
	}
	return !mode.IsDir() || slices.Contains(v.without, assess.ItemIgnored) // an untracked folder may hold ignored files
}

// hasName reports whether one of the need's patterns, if it has any, is found
// anywhere in p, in any letter case.
func (v *inventory) hasName(p string) bool {
	if v.names == nil {
		return true
	}
	flat := strings.ReplaceAll(strings.ToLower(p), "/", "\x01") // so that a star matches a slash
	return slices.ContainsFunc(v.names, func(name string) bool { return pathset.NameMatch(name, flat) })
}

// marked reports whether a tool has signed dir as a cache or a virtual environment.
func (v *inventory) marked(dir string) bool {
	return !within(dir, v.env.Workspace) && !within(dir, v.env.Home) &&
		(exists(child(dir, "CACHEDIR.TAG")) || exists(child(dir, "pyvenv.cfg")))
}

func (v *inventory) rebuildable(p string, at place) bool {
	if within(p, at.base) { // the name of a folder around the project says nothing about it
		return false
	}
	return v.in(policy.SetRebuildable, p, at.base) || at.kind == assess.ItemIgnored && v.in(policy.SetOutput, p, at.base)
}

func (v *inventory) file(p string, at place) {
	if v.named[p] || at.kind == assess.ItemUnversioned && v.temporary(p) {
		return
	}
	precious := v.precious(p, at.base)
	if !precious && v.rebuildable(p, at) {
		return
	}
	info, err := os.Lstat(p)
	if err != nil {
		if !absent(err) {
			v.fail(err)
		}
		return
	}
	if !precious && (info.Size() == 0 || at.kind == assess.ItemIgnored && compiled(p)) {
		return
	}
	item := assess.Item{Kind: at.kind, Name: p, Nested: at.nested, Repository: at.repository}
	at.way.mark(&item)
	if !v.in(policy.SetLive, p, at.base) {
		like := ""
		if len(at.moved) > 0 {
			like = at.moved[0]
		}
		c := v.read(p, info, like)
		if _, committed := slices.BinarySearch(at.moved, c.blob); committed {
			return
		}
		item.Digest, item.Size = c.digest, c.size
	}
	v.named[p] = true
	v.add(item)
}

func (v *inventory) list(dir string) []fs.DirEntry {
	if v.stop(v.expired()); v.stopped {
		return nil
	}
	entries, err := readFolder(dir, maxEntries+1)
	if err != nil && !absent(err) {
		v.fail(err)
	}
	if v.entries += len(entries); v.entries > maxEntries {
		v.stop(errEntries)
		return nil
	}
	return entries
}

// glance looks near the top of a folder of build output for what people keep in
// such folders all the same: a clone, a database, a key, a document.
func (v *inventory) glance(dir string, at place) {
	level, left := []string{dir}, glanceEntries
	for range glanceDepth {
		var next []string
		for _, dir := range level {
			if left <= 0 || v.stopped {
				return
			}
			entries, _ := readFolder(dir, glanceEntries)
			left -= len(entries)
			for _, e := range entries {
				p := child(dir, e.Name())
				switch {
				case e.Type().IsRegular() && v.precious(p, at.base):
					v.visit(p, e.Type(), at)
				case !e.IsDir():
				case exists(child(p, ".git")):
					if r := v.repositoryAt(p); r != nil {
						v.inner(r, true)
					}
				case !v.in(policy.SetRebuildable, p, dir) && !v.marked(p):
					next = append(next, p)
				}
			}
		}
		level = next
	}
}
