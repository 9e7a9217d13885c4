package vault

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/vault/catalog"
)

// A Summary is what the vault has of one workspace.
type Summary struct {
	// Size leaves out the object files that are shared with git.
	Size int64
	// Files counts those that are kept as they were at the last look, and Steps those that changed something.
	Files, Steps int
	Oldest       time.Time
	// NotKept is what has no copy, by path.
	NotKept []Uncovered
	// Damaged is the file of an earlier catalog that had to be set aside, if there is one.
	Damaged string
}

// An Uncovered is a file or folder that has no copy.
type Uncovered struct {
	Path string
	Version
}

// Summary describes the workspace as it was at the last look.
func (w *Workspace) Summary() (Summary, error) {
	s := Summary{Size: fileSize(w.dir+"/"+catalogFile) + besidesCatalog(w.dir)}
	if exists(w.dir + "/" + damagedFile) {
		s.Damaged = w.dir + "/" + damagedFile
	}
	steps, err := w.catalog.Steps(catalog.StepFilter{Eventful: true})
	if err != nil {
		return s, err
	}
	for _, step := range slices.Backward(steps) {
		if step.Kind != catalog.Between && step.Changes > 0 {
			s.Steps, s.Oldest = s.Steps+1, step.Began
		}
	}
	err = w.editListings(func(dir string, e *catalog.Entry) {
		switch p := child(dir, e.Name); {
		case e.Gap == catalog.SideFile, e.Name == tempName, w.isOurs(p):
		case e.Gap != catalog.NoGap:
			s.NotKept = append(s.NotKept, Uncovered{p, e.Version})
		case e.Kind.HasContent() && within(w.Root, p) && !strings.Contains(p+"/", "/.git/"):
			s.Files++
		}
	})
	slices.SortFunc(s.NotKept, func(a, b Uncovered) int { return strings.Compare(a.Path, b.Path) })
	return s, err
}

// Paths returns every path that has changed or has a copy, for finding the one that a person meant.
func (w *Workspace) Paths() ([]string, error) {
	paths := map[string]bool{}
	err := w.catalog.EachChange(catalog.ChangeFilter{}, func(c Change) { paths[c.Path] = c.Path != "" && c.GitDir == "" })
	maps.DeleteFunc(paths, func(_ string, shown bool) bool { return !shown })
	return slices.Sorted(maps.Keys(paths)), err
}

// Verify reads every copy of a workspace, and returns how many there are and the paths of the
// damaged ones. Those are dropped, so that the next look copies the files afresh. A catalog
// that is damaged itself is set aside, and the error says so.
func (v *Vault) Verify(root string, wait time.Duration, progress func(done, all int)) (copies int, damaged []string, err error) {
	w, err := v.Open(root, wait)
	if err == nil {
		defer w.Close()
		copies, damaged, err = w.verify(progress)
	}
	if errors.Is(err, catalog.ErrDamaged) {
		w.setAside()
		err = fmt.Errorf("%w; its copies have been set aside, and new ones start with the next step", err)
	}
	return copies, damaged, err
}

func (w *Workspace) verify(progress func(done, all int)) (copies int, damaged []string, err error) {
	if err := w.catalog.Check(); err != nil {
		return 0, nil, err
	}
	costs, err := w.catalog.Costs()
	if err != nil {
		return 0, nil, err
	}
	type copyOf struct {
		Version
		paths   []string
		present bool // a listing relies on it
	}
	wanted := map[catalog.ID]*copyOf{}
	add := func(p string, v Version, present bool) {
		if v.Kind.HasContent() && v.Gap == catalog.NoGap {
			c := cmp.Or(wanted[v.ID], &copyOf{Version: v})
			c.paths, c.present, wanted[v.ID] = append(c.paths, p), c.present || present, c
		}
	}
	err = cmp.Or(
		w.catalog.EachChange(catalog.ChangeFilter{}, func(c Change) { add(c.Path, c.Before, false); add(c.Path, c.After, false) }),
		w.editListings(func(dir string, e *catalog.Entry) { add(child(dir, e.Name), e.Version, true) }))
	if err != nil {
		return 0, nil, err
	}
	bad, done := map[catalog.ID]bool{}, 0
	for id, c := range wanted {
		if done++; progress != nil {
			progress(done, len(wanted))
		}
		if !c.present && w.Missing(c.Version) != catalog.NoGap {
			continue // it was pruned
		}
		if copies++; w.Copy(io.Discard, c.Version) != nil {
			bad[id], damaged = true, append(damaged, c.paths...)
		}
		delete(costs, id)
	}
	// A damaged chunk must go too, or a fresh copy would share it.
	for id := range costs {
		if w.catalog.Copy(io.Discard, id) != nil {
			bad[id] = true
		}
	}
	err = w.editListings(func(_ string, e *catalog.Entry) {
		if bad[e.ID] && e.Gap == catalog.NoGap {
			e.Gap, e.Flags = catalog.Dropped, e.Flags&^catalog.InGit
		}
	})
	if err == nil {
		err = w.dropBlobs(bad, catalog.Dropped, time.Now().Add(time.Hour))
	}
	slices.Sort(damaged)
	return copies, slices.Compact(damaged), err
}

// Forget erases every copy of a file, or of all that is in a folder, and returns how many there
// were. A file is copied again once it changes, unless undo.exclude names it. inGit says that
// git's object files hold some version too; those stay while git has them, and for undo.keep_for after.
func (w *Workspace) Forget(p string) (copies int, inGit bool, err error) {
	forgotten := map[catalog.ID]bool{}
	forget := func(v *Version) {
		if v.Kind.HasContent() && v.ID != (catalog.ID{}) {
			inGit, forgotten[v.ID] = inGit || w.InGit(*v), true
			v.ID, v.Gap, v.Flags = catalog.ID{}, catalog.Forgotten, v.Flags&decided
		}
	}
	changes, err := w.catalog.Changes(catalog.ChangeFilter{Under: p})
	for _, c := range changes {
		forget(&c.Before)
		forget(&c.After)
		err = cmp.Or(err, w.catalog.SaveChange(&c))
	}
	err = cmp.Or(err, w.editListings(func(dir string, e *catalog.Entry) {
		if within(p, child(dir, e.Name)) {
			forget(&e.Version)
		}
	}))
	if err != nil {
		return 0, false, err
	}
	claims, err := w.claims()
	if err != nil {
		return 0, false, err
	}
	unused := slices.DeleteFunc(claims, func(c *claim) bool { return c.worth != expired })
	if err := w.sweep(unused, time.Now().Add(time.Hour)); err != nil {
		return 0, false, err
	}
	_ = os.Remove(w.dir + "/" + damagedFile)
	return len(forgotten), inGit, w.catalog.Rewrite()
}
