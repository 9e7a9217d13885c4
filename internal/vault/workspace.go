package vault

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// A Workspace is one workspace's part of the vault, open and locked. Every step there waits
// while it is open, so close it before asking a person anything.
type Workspace struct {
	// Root is the workspace's folder, which need not exist any more.
	Root string

	vault   *Vault
	dir     string
	catalog *catalog.Catalog
	objects *gitdir.Objects
	opened  os.FileInfo // the catalog's file
	// listings holds the folders that Current has read since the last look.
	listings map[string]*catalog.Listing
	// afterCommit holds what must wait until the catalog is durable.
	afterCommit []func()
}

// Open opens, or starts, the part of the vault for the workspace at root. It waits at most
// wait for another process to close it.
func (v *Vault) Open(root string, wait time.Duration) (*Workspace, error) {
	w := &Workspace{Root: root, vault: v, dir: v.folderOf(root)}
	if !v.Has(root) {
		if err := home.WriteFile(w.dir+"/"+rootFile, []byte(root)); err != nil {
			return nil, fmt.Errorf("the vault cannot be written: %w", err)
		}
	}
	w.objects = gitdir.OpenObjects(w.dir + "/" + objectsDir)
	w.opened, _ = os.Stat(w.dir + "/" + catalogFile)
	var err error
	if w.catalog, err = catalog.Open(w.dir+"/"+catalogFile, wait); err != nil {
		return w, err
	}
	return w, nil
}

// Close unlocks the workspace. It may be called after Open has failed, and more than once.
func (w *Workspace) Close() {
	if w == nil || w.catalog == nil {
		return
	}
	w.objects.Close()
	_ = os.RemoveAll(w.dir + "/" + tempDir)
	_ = w.catalog.Close() // all that matters has been committed
	w.catalog = nil
}

// use opens a workspace and calls fn. If the catalog turns out to be damaged, it is set aside
// and fn runs again on a new one: a fault in old copies must not stop new ones.
func (v *Vault) use(root string, deadline time.Time, fn func(*Workspace) error) (w *Workspace, renewed bool, err error) {
	for {
		if w, err = v.Open(root, time.Until(deadline)); err == nil {
			err = fn(w)
		}
		if err == nil {
			return w, renewed, nil
		}
		if renewed || !errors.Is(err, catalog.ErrDamaged) {
			w.Close()
			return nil, renewed, err
		}
		w.setAside()
		renewed = true
	}
}

// setAside closes a damaged catalog and moves it out of the way, unless another process has.
func (w *Workspace) setAside() {
	w.Close()
	if now, err := os.Stat(w.dir + "/" + catalogFile); err == nil && os.SameFile(now, w.opened) {
		_ = os.Remove(w.dir + "/" + catalogFile + "-journal")
		_ = os.Rename(w.dir+"/"+catalogFile, w.dir+"/"+damagedFile)
	}
}

// Steps returns the steps that f selects, oldest first.
func (w *Workspace) Steps(f catalog.StepFilter) ([]Step, error) { return w.catalog.Steps(f) }

// Changes returns the changes that f selects, oldest first. Those with both a Path and a
// GitDir are to git's own files, which undo needs and a person need not see.
func (w *Workspace) Changes(f catalog.ChangeFilter) ([]Change, error) { return w.catalog.Changes(f) }

// Uncertain reports whether a change that is recorded as s's may be somebody else's.
func Uncertain(s Step, c Change) bool { return c.Shared || s.State != catalog.Reported }

// Current returns what was at a path at the last look, and whether that is known.
func (w *Workspace) Current(p string) (v Version, known bool, err error) {
	if p == path.Dir(p) {
		return v, false, nil
	}
	l, err := w.listing(path.Dir(p))
	if err != nil {
		return v, false, err
	}
	if i, found := l.Find(path.Base(p)); found || l.Whole {
		if found {
			v = l.Entries[i].Version
		}
		return v, true, nil
	}
	above, known, err := w.Current(path.Dir(p))
	if known && above.Kind == catalog.Folder {
		return Version{Gap: above.Gap}, false, err
	}
	return Version{Gap: above.Gap}, known, err // nothing is inside what is not a folder
}

func (w *Workspace) listing(dir string) (*catalog.Listing, error) {
	if l := w.listings[dir]; l != nil {
		return l, nil
	}
	packed, err := w.catalog.Listing(dir)
	l := packed.Unpack()
	if w.listings == nil {
		w.listings = map[string]*catalog.Listing{}
	}
	w.listings[dir] = &l
	return &l, err
}

// Missing says why a version cannot be put back now, or gives NoGap if it can.
func (w *Workspace) Missing(v Version) catalog.Gap {
	if v.Gap != catalog.NoGap || !v.Kind.HasContent() {
		return v.Gap
	}
	if has, _ := w.catalog.Has(v.ID); has || w.objects.Has(v.ID) {
		return catalog.NoGap
	}
	return catalog.Dropped
}

// NotKept says why a change of step s cannot be taken back, or gives "" if it can.
func (w *Workspace) NotKept(s Step, c Change) string {
	if s.Missed {
		return s.NotKept
	}
	return w.Missing(c.Before).String()
}

// InGit reports whether one of the workspace's repositories has, or had, this content.
func (w *Workspace) InGit(v Version) bool {
	return v.Kind.HasContent() && (v.Has(catalog.InGit) || w.objects.Has(v.ID))
}

// HoldsHistory reports whether, at the last look, the commits and stashes of the repository
// whose work tree holds dir were kept.
func (w *Workspace) HoldsHistory(dir string) bool {
	r, ok := gitdir.At(dir)
	if !ok {
		return dir != path.Dir(dir) && w.HoldsHistory(path.Dir(dir))
	}
	repositories, err := w.catalog.Repositories()
	if err != nil || repositories[r.Dir].Refs == "" {
		return false
	}
	objects, err := w.listing(r.Common + "/objects")
	return err == nil && objects.Whole && !slices.ContainsFunc(objects.Entries, func(e catalog.Entry) bool { return e.Gap != catalog.NoGap })
}

// Copy writes a version's content to out. If it fails, what it has written must be thrown away.
func (w *Workspace) Copy(out io.Writer, v Version) error {
	if has, err := w.catalog.Has(v.ID); err != nil {
		return err
	} else if has {
		return w.catalog.Copy(out, v.ID)
	}
	h := catalog.NewHash(v.Size)
	if err := w.objects.Copy(io.MultiWriter(out, h), v.ID); err != nil {
		return fmt.Errorf("%w: %w", catalog.ErrNoCopy, err)
	}
	if catalog.ID(h.Sum(nil)) != v.ID {
		return fmt.Errorf("%w: git's object is damaged", catalog.ErrNoCopy)
	}
	return nil
}

// Read returns a version's content, which for what is absent or a folder is empty.
func (w *Workspace) Read(v Version) ([]byte, error) {
	if !v.Kind.HasContent() {
		return nil, nil
	}
	var b bytes.Buffer
	b.Grow(int(min(v.Size, maxText)))
	err := w.Copy(&b, v)
	return b.Bytes(), err
}

// maxText is the size of the largest file that is compared or merged line by line.
const maxText = 8 << 20

// Text returns a version's content if it is kept, is text, and is not too large to compare.
func (w *Workspace) Text(v Version) (text []byte, ok bool) {
	if v.Kind != catalog.File || v.Size > maxText || v.Gap != catalog.NoGap {
		return nil, false
	}
	text, err := w.Read(v)
	return text, err == nil && !bytes.Contains(text, []byte{0})
}

// Temp returns a new, empty folder in the vault, which goes when the workspace is closed.
func (w *Workspace) Temp() (string, error) {
	if err := os.MkdirAll(w.dir+"/"+tempDir, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(w.dir+"/"+tempDir, "")
}

// Unsaved returns, oldest first, the changes that made the file at p what it is since it was last
// absent or held by git. It reports false if they do not reach back that far, or do not lead
// to now: then the file has work in it from before the vault saw it.
func (w *Workspace) Unsaved(p string, now Version) (changes []Change, whole bool, err error) {
	const longest = 2000
	changes, err = w.catalog.Changes(catalog.ChangeFilter{Path: p, Last: longest})
	for i := len(changes) - 1; i >= 0 && err == nil; i-- {
		if !changes[i].After.SameContent(now) {
			return changes[i+1:], false, nil
		}
		if now = changes[i].Before; !now.Exists() || w.InGit(now) {
			return changes[i:], true, nil
		}
	}
	return changes, false, err
}
