package facts

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

var (
	errItems        = fmt.Errorf("there are more than %d files to list", maxItems)
	errEntries      = fmt.Errorf("there are more than %d files to look through", maxEntries)
	errRepositories = fmt.Errorf("there are more than %d repositories to look through", maxRepositories)
)

// An inventory collects the items that answer one need.
type inventory struct {
	*look
	// deleting says that the need is about files going, not about what a git command does.
	deleting bool
	// without and shallow are those of the need, and refTree is from filesAt.
	shallow bool
	without []assess.ItemKind
	refTree map[string]bool
	// names holds a need's patterns for names, each between two stars.
	names []string

	items  []assess.Item
	listed map[assess.ItemKind]int
	// unlisted digests the items past maxItems.
	unlisted hash.Hash
	err      error // the first, or the one that stopped it
	stopped  bool

	entered map[[2]string]bool
	named   map[string]bool
	entries int
	hashed  int64
}

func (l *look) newInventory(deleting bool) *inventory {
	return &inventory{look: l, deleting: deleting, entered: map[[2]string]bool{}, named: map[string]bool{}, listed: map[assess.ItemKind]int{}}
}

func (v *inventory) fail(err error) { v.err = cmp.Or(v.err, err) }

func (v *inventory) stop(err error) {
	if err != nil {
		v.err, v.stopped = err, true
	}
}

func (v *inventory) add(item assess.Item) {
	if v.listed[item.Kind]++; v.listed[item.Kind] <= maxItems {
		v.items = append(v.items, item)
		return
	}
	if v.unlisted == nil {
		v.unlisted = sha256.New()
		v.fail(errItems)
	}
	fmt.Fprintf(v.unlisted, "%s\x00%s\x00%s\x00", item.Kind, item.Name, item.Digest)
}

// enter reports whether a part of a repository is still to be looked at.
func (v *inventory) enter(part, dir string) bool {
	id := [2]string{part, dir}
	if v.stopped || v.entered[id] {
		return false
	}
	if v.entered[id] = true; len(v.entered) > 2*maxRepositories {
		v.stop(errRepositories)
	}
	return !v.stopped
}

// finish puts the items in f: files by kind and name, then commits and stashes, newest first.
func (v *inventory) finish(f *assess.Fact) error {
	order := []assess.ItemKind{assess.ItemEdit, assess.ItemUntracked, assess.ItemIgnored, assess.ItemUnversioned, assess.ItemCommit, assess.ItemStash}
	slices.SortStableFunc(v.items, func(a, b assess.Item) int {
		if a.Kind != b.Kind || a.Kind == assess.ItemCommit || a.Kind == assess.ItemStash {
			return slices.Index(order, a.Kind) - slices.Index(order, b.Kind)
		}
		return strings.Compare(a.Name, b.Name)
	})
	if f.Items = v.items; v.unlisted != nil && !v.stopped {
		f.Digest = hex.EncodeToString(v.unlisted.Sum(nil))
	}
	return v.err
}

// read returns a file's content, or only its size and stamp if that is out of reach.
func (v *inventory) read(p string, info fs.FileInfo, like string) content {
	v.stop(v.expired())
	if v.hashed+info.Size() > maxHashed || v.unlisted != nil || v.stopped {
		return content{size: info.Size(), digest: v.stampOf(p, info)}
	}
	v.hashed += info.Size()
	c, known := v.contents[p]
	if !known || like != "" && len(c.blob) != len(like) {
		var err error
		if c, err = v.readContent(p, info, like); err != nil {
			v.fail(err)
			return content{size: info.Size()}
		}
		v.contents[p] = c
	}
	return c
}

// A scope is a set of paths, with all that is under them.
type scope map[string]bool

func newScope(paths []string) scope {
	s := scope{}
	for _, p := range paths {
		s[key(p)] = true
	}
	return s
}

// root returns the nearest of p and its folders that is in the set, or "".
func (s scope) root(p string) string {
	for len(s) > 0 && p != "" {
		if s[key(p)] {
			return p
		}
		p = p[:max(0, strings.LastIndexByte(p, '/'))]
	}
	if s["/"] {
		return "/"
	}
	return ""
}

func (s scope) holds(p string) bool { return s.root(p) != "" }

// workTree adds what is uncommitted under paths, which the survey covers.
func (v *inventory) workTree(s *survey, paths []string, nested bool) {
	if s.err != nil {
		v.fail(s.err)
		return
	}
	asked := newScope(paths)
	defer v.respell(len(v.items), paths)
	moved, displaced := v.edits(s, asked, nested)
	at := place{base: s.root, nested: nested, repository: s.name(), ignored: scope{}, moved: moved}
	if !v.deleting && !nested {
		at.way = &way{ref: v.refTree, tracked: s.tracked, displaced: displaced}
	}
	untracked := scope{}
	for _, o := range s.others {
		if o.kind == assess.ItemIgnored {
			at.ignored[key(o.path)] = true
		} else {
			untracked[key(o.path)] = true
		}
	}
	visit := func(p string, kind assess.ItemKind) {
		at := at
		if at.kind = kind; at.ignored.holds(p) {
			at.kind = assess.ItemIgnored
		}
		switch dir := scope(s.tracked).root(parent(p)); {
		case v.deleting && same(s.root, v.env.Home):
			// A home folder kept in git ignores, or never mentions, all that is not a dotfile.
			at = place{kind: assess.ItemUnversioned, base: v.env.Workspace, nested: nested}
		case at.kind == assess.ItemUntracked && v.in(policy.SetRebuildable, dir, s.root):
			at.base = dir // a folder with committed files is not build output, whatever its name
		}
		v.other(p, at)
	}
	for _, o := range s.others {
		if asked.holds(o.path) && (!v.shallow || !o.folder || asked[key(o.path)]) {
			visit(o.path, o.kind)
		}
	}
	// Git does not mention a folder that has taken a tracked file's place.
	for _, c := range s.changes {
		if _, taken := displaced[key(c.path)]; taken {
			visit(c.path, assess.ItemUntracked)
		}
	}
	// Git names a whole folder, or nothing at all, when asked about a path inside one that it does not track.
	for _, p := range paths {
		switch k := key(p); {
		case s.tracked[k] || untracked[k] || at.ignored[k] || same(p, s.root):
		case untracked.holds(p) || at.ignored.holds(p) || v.deleting && s.lines != nil:
			visit(p, assess.ItemUntracked)
		case v.deleting:
			visit(p, assess.ItemIgnored) // build output, about which git status was not asked
		}
	}
	for _, dir := range s.submodules {
		if !asked.holds(dir) {
			continue
		}
		if r := v.repositoryAt(dir); r != nil {
			v.inner(r, v.deleting)
		} else if info, err := os.Lstat(dir); err == nil && info.IsDir() && v.deleting {
			visit(dir, assess.ItemUntracked)
		}
	}
	if v.deleting {
		// Git takes no notice of a repository that was started in a folder it tracks.
		for _, dir := range s.folders {
			if dir != s.root && asked.holds(dir) && exists(child(dir, ".git")) {
				if r := v.repositoryAt(dir); r != nil && within(dir, r.store) {
					v.history(r, true)
				}
			}
		}
	}
}

// respell names the items after the first few as paths do. Git has its own
// spelling, which on some file systems can differ in letter case.
func (v *inventory) respell(after int, paths []string) {
	if !foldsNames || !v.deleting {
		return
	}
	asked, spelled := newScope(paths), map[string]string{}
	for _, p := range paths {
		spelled[key(p)] = p
	}
	for i, item := range v.items[after:] {
		if root := asked.root(item.Name); root != "" {
			v.items[after+i].Name = spelled[key(root)] + item.Name[len(root):]
		}
	}
}

// inner adds a repository that lies within what was asked about.
func (v *inventory) inner(r *repository, withStore bool) {
	if r.root != "" && v.enter("work tree", r.root) {
		v.workTree(r.surveyOf(r.root), []string{r.root}, true)
	}
	if withStore && (r.root == "" || within(r.root, r.store)) {
		v.history(r, true)
	}
}

// edits adds the tracked files whose content is in no commit. It returns the ids
// of the files that are gone from their place, and may have only moved, and the
// places that something untracked has taken, as in a way.
func (v *inventory) edits(s *survey, asked scope, nested bool) (moved []string, displaced map[string]bool) {
	displaced = map[string]bool{}
	type file struct {
		change
		info fs.FileInfo
	}
	var files []file
	listed := map[string]int{}
	for _, c := range slices.Concat(s.changes, s.hidden) {
		if i, again := listed[c.path]; again {
			files[i].unstaged, files[i].hidden, files[i].skipped = true, true, c.skipped
			continue
		}
		if !asked.holds(c.path) {
			continue
		}
		info, err := os.Lstat(c.path)
		if err != nil && !absent(err) {
			v.fail(err)
		}
		if err != nil || !info.Mode().IsRegular() && !isLink(info.Mode()) || noObject(c.index) && !c.unstaged {
			if err == nil {
				displaced[key(c.path)] = info.IsDir() && !noObject(c.index)
			}
			if info = nil; !noObject(c.head) {
				moved = append(moved, c.head)
			}
		}
		listed[c.path], files = len(files), append(files, file{c, info})
	}
	slices.Sort(moved)

	for _, f := range files {
		if v.stopped {
			break
		}
		committed := func(id string) bool {
			_, found := slices.BinarySearch(moved, id)
			return found || id == f.head
		}
		item := assess.Item{
			Kind: assess.ItemEdit, Name: f.path, Nested: nested, Repository: s.name(),
			Staged: !noObject(f.index) && !committed(f.index), New: noObject(f.head), Conflicted: f.theirs != "",
			Hidden: f.hidden, Skipped: f.skipped,
		}
		item.InRef = item.New && !nested && inTree(v.refTree, f.path)
		if f.info == nil {
			if item.Digest = f.index; item.Staged && !v.deleting { // only the index still has it
				v.add(item)
			}
			continue
		}
		c := v.read(f.path, f.info, f.index)
		item.Unstaged = f.unstaged && !c.is(f.index) && (item.Staged || !c.is(f.head)) && !c.is(f.theirs)
		if !item.Staged && !item.Unstaged {
			continue
		}
		if item.Digest, item.Size = c.digest, c.size; item.Staged && item.Unstaged {
			item.Digest += "+" + f.index
		}
		item.Staged = item.Staged || f.theirs != "" && !s.resolving(f.path, c)
		switch {
		case v.in(policy.SetLive, f.path, s.root):
			item.Digest, item.Size = "", 0
		case len(s.changes) > maxCounted:
		case item.New:
			item.Added = c.lines
		default:
			counts := s.lines()[f.path]
			item.Added, item.Removed = counts[0], counts[1]
		}
		v.add(item)
	}
	return moved, displaced
}

// resolving reports whether a conflicted file is known to have been edited since git wrote it.
func (r *repository) resolving(p string, c content) bool {
	id, _ := r.lookUp(autoMerge + ":" + relative(r.root, p))
	return id != "" && !c.is(id)
}
