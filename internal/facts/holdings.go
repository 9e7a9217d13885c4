package facts

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

func (l *look) planHoldings(f *assess.Fact) func() error {
	targets, err := l.targets(f)
	if err != nil {
		return settled(err)
	}
	owners := make([]*repository, len(targets))
	for i, t := range targets {
		if isRoot(t.path) || within("/proc", t.path) || l.in(policy.SetSystem, t.path, "") && !same(t.path, l.env.Workspace) {
			return settled(fmt.Errorf("%s holds too much to list", t.path))
		}
		dir := t.path
		if !t.info.IsDir() {
			dir = parent(dir)
		}
		if owners[i] = l.repositoryAround(dir); owners[i] != nil && owners[i].works(t.path) {
			owners[i].want(t.path)
		}
	}
	return l.inTime(f, func(f *assess.Fact) error {
		v := l.newInventory(true)
		v.without = f.Need.Without
		for _, name := range f.Need.Args {
			v.names = append(v.names, "*"+strings.Trim(strings.ToLower(name), "*")+"*")
		}
		parts := map[*repository][]string{}
		for i, t := range targets {
			switch r := owners[i]; {
			case r == nil:
				v.other(t.path, place{kind: assess.ItemUnversioned, base: l.env.Workspace})
			case r.works(t.path):
				parts[r] = append(parts[r], t.path)
			case !strings.HasSuffix(t.path, ".lock"):
				v.history(r, false)
			}
		}
		for _, r := range owners {
			if paths := parts[r]; paths != nil {
				delete(parts, r)
				v.workTree(r.surveyOf(paths[0]), paths, false)
				if slices.ContainsFunc(paths, func(p string) bool { return within(p, r.store) }) {
					v.history(r, false)
				}
			}
		}
		return v.finish(f)
	})
}

// works reports whether p, in the repository, is part of its work tree and not of its store.
func (r *repository) works(p string) bool { return r.root != "" && !within(r.store, p) }

// targets returns what a need for holdings names, and notes that in f.
func (l *look) targets(f *assess.Fact) ([]target, error) {
	if f.Need.Glob {
		found, err := l.expand(f.Need.Path, f.Need.Follow)
		for _, t := range found {
			f.Matches = append(f.Matches, t.path)
			f.Dir = f.Dir || t.info.IsDir()
		}
		f.Missing = len(found) == 0 && err == nil
		return found, err
	}
	resolved, info, err := l.locate(f.Need.Path, f.Need.Follow, 0)
	if f.Real = resolved; info == nil {
		f.Missing = err == nil
		return nil, err
	}
	f.Dir = info.IsDir()
	return []target{{resolved, info}}, nil
}

func (l *look) planStatus(f *assess.Fact, r *repository, dir string) func() error {
	if r.root == "" {
		return settled(nil)
	}
	paths, plain := plainPaths(r, dir, f.Need.Args)
	if plain {
		r.wanted, r.exact = append(r.wanted, paths...), true
	}
	return l.inTime(f, func(f *assess.Fact) error {
		var s *survey
		if plain {
			s = r.surveyOf(paths[0])
		} else {
			s, paths = r.surveyMatching(dir, f.Need.Args), []string{r.root}
		}
		asked := newScope(paths)
		f.Clean = s.err == nil && !slices.ContainsFunc(s.changes, func(c change) bool { return asked.holds(c.path) }) &&
			!slices.ContainsFunc(s.others, func(o other) bool { return o.kind == assess.ItemUntracked && asked.holds(o.path) })
		v := l.newInventory(false)
		v.without, v.shallow = f.Need.Without, f.Need.Shallow
		if f.Need.Ref == autoMerge {
			v.workTree(s, paths, false)
			return cmp.Or(v.finish(f), s.sinceConflict(f))
		}
		v.refTree, v.err = s.filesAt(f.Need.Ref)
		v.workTree(s, paths, false)
		return v.finish(f)
	})
}

// plainPaths returns the paths that pathspecs name, unless it takes git to read them.
func plainPaths(r *repository, dir string, pathspecs []string) ([]string, bool) {
	if len(pathspecs) == 0 {
		return []string{r.root}, true
	}
	var paths []string
	for _, spec := range pathspecs {
		p := path.Clean(from(dir, spec))
		if strings.HasPrefix(spec, ":") || strings.ContainsAny(spec, `*?[\`) || !within(r.root, p) {
			return nil, false
		}
		paths = append(paths, p)
	}
	return paths, true
}

// filesAt lists a revision's tree near the new, untracked and ignored files: true for a file, false for a folder.
func (s *survey) filesAt(revision string) (map[string]bool, error) {
	var tops []string
	near := func(p string) {
		top, _, _ := strings.Cut(relative(s.root, p), "/")
		tops = append(tops, child(s.root, top))
	}
	for _, o := range s.others {
		near(o.path)
	}
	for _, c := range s.changes {
		if noObject(c.head) {
			near(c.path)
		}
	}
	if revision == "" || revision == "HEAD" || tops == nil { // the survey itself shows what is in HEAD's way
		return nil, nil
	}
	id, err := s.revision(revision)
	if err != nil {
		return nil, err
	}
	args := []string{"ls-tree", "-r", "-t", "-z", id, "--"}
	if !foldsNames { // ls-tree cannot ignore case
		args = append(args, s.literals(tops)...)
	}
	out, err := s.git(args...)
	isFile := map[string]bool{}
	for _, record := range records(out, "\x00") {
		about, name, _ := strings.Cut(record, "\t")
		isFile[key(child(s.root, name))] = strings.Contains(about, " blob ")
	}
	return isFile, err
}

// history adds what would go with r's store, and with those of its submodules, which it holds.
func (v *inventory) history(r *repository, nested bool) {
	if !v.enter("history", r.store) {
		return
	}
	items, err := r.history()
	v.fail(err)
	for _, item := range items {
		item.Nested, item.Repository = nested, r.name()
		v.add(item)
	}
	v.modules(child(r.store, "modules"))
}

func (v *inventory) modules(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	if isGitDir(dir) {
		v.history(v.repository("", dir), true)
		return
	}
	for _, e := range v.list(dir) {
		v.modules(child(dir, e.Name()))
	}
}
