package facts

import (
	"io/fs"
	"iter"
	"os"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

// How far the search for copies goes.
const (
	maxNeighbours = 1000     // names read from one folder
	maxCopyBytes  = 64 << 20 // of the files whose copies are sought
)

// A search looks for identical copies of files, where people and agents leave them.
type search struct {
	*look
	// going holds the places in which a copy does not count.
	going   scope
	folders map[string][]target
}

// copies answers a NeedCopies.
func (l *look) copies(f *assess.Fact) error {
	s := search{l, newScope(append([]string{f.Need.Path}, f.Need.Args...)), map[string][]target{}}
	var found []string
	var size int64
	for _, p := range f.Need.Args {
		info, err := os.Lstat(p)
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		if size += info.Size(); size > maxCopyBytes {
			return nil
		}
		twin := s.copyOf(p, info)
		if twin == "" {
			return l.expired()
		}
		found = append(found, twin)
	}
	f.Matches = found
	return nil
}

func (s search) copyOf(p string, info fs.FileInfo) string {
	for other := range s.candidates(p, info.Size()) {
		there, err := os.Lstat(other)
		if err != nil || !there.Mode().IsRegular() || there.Size() != info.Size() || os.SameFile(info, there) || !s.lasts(other) {
			continue
		}
		if mine := s.digest(p, info); mine != "" && mine == s.digest(other, there) {
			return other
		}
	}
	return ""
}

// digest returns "" for a file that cannot be read.
func (s search) digest(p string, info fs.FileInfo) string {
	c, known := s.contents[p]
	if !known {
		var err error
		if c, err = s.readContent(p, info, ""); err == nil {
			s.contents[p] = c
		}
	}
	return c.digest
}

// lasts reports whether a copy at p is not going too, nor free to go at any time.
func (s search) lasts(p string) bool {
	base := s.env.Workspace
	cleanedOut := s.in(policy.SetRebuildable, p, base) || s.in(policy.SetOutput, parent(p), base) && within(base, p)
	return !s.going.holds(p) && !cleanedOut && !s.temporary(p) && !strings.Contains(p, "/.git/") && same(s.absolute(p), p)
}

// candidates yields the files beside p, p in the main work tree and, for a/b/x in each
// folder of the workspace around it: b/x, and OTHER/a/b/x and OTHER/b/x.
func (s search) candidates(p string, size int64) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, t := range s.list(parent(p)) {
			if t.info.Size() == size && !yield(t.path) {
				return
			}
		}
		if r := s.repositoryAround(parent(p)); r != nil && r.mainFolder() != "" && !yield(child(r.mainFolder(), relative(r.root, p))) {
			return
		}
		for dir := parent(p); within(s.env.Workspace, dir) && !isRoot(dir) && s.expired() == nil; dir = parent(dir) {
			whole := relative(dir, p)
			_, rest, deep := strings.Cut(whole, "/")
			if deep && !yield(child(dir, rest)) {
				return
			}
			for _, t := range s.list(dir) {
				if t.info.IsDir() && (!yield(child(t.path, whole)) || deep && !yield(child(t.path, rest))) {
					return
				}
			}
		}
	}
}

func (s search) list(dir string) []target {
	listed, known := s.folders[dir]
	if !known {
		entries, _ := readFolder(dir, maxNeighbours) // what cannot be read holds no copy
		for _, e := range entries {
			if info, err := e.Info(); err == nil {
				listed = append(listed, target{child(dir, e.Name()), info})
			}
		}
		s.folders[dir] = listed
	}
	return listed
}
