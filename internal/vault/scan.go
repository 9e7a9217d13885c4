package vault

import (
	"errors"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/disk"
)

// walkers is how many folders are walked at once. With no more than there are cores, those would idle between small folders.
const walkers = 24

var errSlow = errors.New("looking at the workspace took too long; undo.exclude can leave out large folders")

// A scan compares the workspace with its listings. It finds what must be read; the copier reads it.
type scan struct {
	*Workspace
	view
	began time.Time
	rules uint32
	// stored holds every listing, in a scan of the whole workspace.
	stored map[string]catalog.Packed

	entries, reread atomic.Int64
	spare           chan struct{} // holds a token for each goroutine at work
	walking         sync.WaitGroup
	// By git folder: whether object files have gone, and whether a new pack explains that.
	lostObjects, repacked map[string]bool
	// objectsMoved says that the mirrors may take more room than they did.
	objectsMoved bool
	// before holds the repositories as they were at the last look.
	before []catalog.Repository
	// alone holds the entries that were looked at by name, and have yet to be put into their listings.
	alone map[string]*catalog.Entry

	mu           sync.Mutex // guards what follows, and the catalog
	folders      map[string]*folder
	findings     []*finding
	repositories map[string]*repository // by work tree
	gaps         gaps
	room
	err error
}

// A folder is a listing as a scan changes it.
type folder struct {
	catalog.Listing
	path string
	// walked says that all its names have been looked at.
	walked, changed, gone bool
	// pinned says that a finding points into its entries.
	pinned bool
}

// A place is what is known of a folder from those around it.
type place struct {
	*folder
	// base is where the policy's patterns start.
	base       string
	repository *repository
	// gitDir is the repository's own folder that holds this one, if any.
	gitDir string
	// created says that the folder was not there at the last look, so neither was anything in it.
	created bool
	// reconsider says that the policy has changed since it was decided what to leave out.
	reconsider bool
	// unseen says that the folder was there before, but has never been listed.
	unseen bool
}

// A finding is an entry that differs from the listing, or that must be read to find out.
type finding struct {
	at    *place
	entry *catalog.Entry
	// before is nil if nothing was known of the path, so that it has not changed as far as anyone can tell.
	before *Version
	// read says that the entry's content is still to be read, and routine that it is not expected to differ.
	read, routine bool
	// lostObjects says that object files have gone from the folder.
	lostObjects bool
	rank        uint8
}

func (f *finding) path() string { return child(f.at.path, f.entry.Name) }

// nothing is the version of what is known to be absent.
var nothing = new(Version)

func (w *Workspace) scan(v view) (*scan, error) {
	s := &scan{
		Workspace: w, view: v, began: time.Now(), rules: crc32.ChecksumIEEE([]byte(w.vault.policy.Digest())),
		spare: make(chan struct{}, walkers), folders: map[string]*folder{}, repositories: map[string]*repository{},
		alone: map[string]*catalog.Entry{}, lostObjects: map[string]bool{}, repacked: map[string]bool{},
	}
	named := slices.Compact(slices.Sorted(slices.Values(v.named)))
	if v.whole {
		if s.stored, s.err = w.catalog.Listings(); s.err != nil {
			return nil, s.err
		}
		for _, listing := range s.stored {
			s.entries.Add(int64(listing.Count()))
		}
		// A named folder that holds the workspace goes first, so that nothing is walked twice.
		if i := slices.IndexFunc(named, func(p string) bool { return within(p, w.Root) }); i >= 0 {
			s.lookAt(named[i], "")
		}
		s.lookAt(w.Root, "")
		if r := s.repositories[w.Root]; r != nil && !within(w.Root, r.Dir) { // as in a linked worktree
			s.lookAt(r.Dir, r.Dir)
			s.lookAt(r.Common+"/objects", r.Common)
		}
	}
	for _, p := range named {
		s.lookAt(p, "")
	}
	// A file tool may have been the only one to see a folder, which no other listing then leads to.
	for dir := range s.stored {
		if s.folders[dir] == nil && within(w.Root, dir) && !exists(dir) {
			s.drop(&place{}, dir, true)
		}
	}
	s.stored = nil
	return s, s.err
}

func (s *scan) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = err
	}
}

// folder returns the listing of dir, which is empty if it has none.
func (s *scan) folder(dir string) *folder {
	s.mu.Lock()
	f, packed := s.folders[dir], s.stored[dir]
	if f == nil && s.stored == nil && s.err == nil {
		packed, s.err = s.catalog.Listing(dir)
	}
	isNew := f == nil
	if isNew {
		f = &folder{path: dir}
		s.folders[dir] = f
	}
	s.mu.Unlock()
	if isNew {
		f.Listing = packed.Unpack()
	}
	return f
}

// lookAt looks at one path and all that is in it, unless this scan already has.
func (s *scan) lookAt(p, gitDir string) {
	walked := func(dir string) bool { return s.folders[dir] != nil && s.folders[dir].walked }
	if walked(path.Dir(p)) || walked(p) || s.alone[p] != nil || !s.vault.Scans(p) {
		return
	}
	at := &place{folder: s.folder(path.Dir(p)), base: s.Root, gitDir: gitDir, reconsider: true}
	if p != s.Root {
		at.repository = s.repositoryAround(at.path)
	}
	// Findings point into the listing, so an entry cannot be added to it until they are done with.
	name := path.Base(p)
	entry := &catalog.Entry{Name: name}
	i, listed := at.Find(name)
	if listed {
		entry.Version = at.Entries[i].Version
	}
	dir, err := disk.OpenFolder(at.path)
	switch {
	case err == nil:
		s.visit(at, dir, entry, listed || at.Whole)
		s.walking.Wait()
		dir.Close()
	case disk.IsAbsent(err) && listed:
		s.vanished(at, entry)
	case disk.IsAbsent(err):
		return
	default:
		s.update(at, entry, Version{Kind: catalog.File, Gap: catalog.Unreadable}, nil)
	}
	at.changed = at.changed || !listed && !at.Whole
	s.alone[p] = entry
}

// walk looks at every name in an open folder, and closes it.
func (s *scan) walk(at *place, dir disk.Folder, status disk.Status) {
	defer dir.Close()
	if time.Now().After(s.deadline) {
		s.fail(errSlow)
		return
	}
	f, wasWhole := at.folder, at.Whole
	at.reconsider, at.unseen, f.walked = f.Rules != s.rules, !wasWhole && !at.created, true
	var present, known []bool
	if !f.Whole || f.Stamp != status.Stamp() {
		names, err := dir.Names()
		if err != nil && !disk.IsAbsent(err) {
			s.fail(fmt.Errorf("%s cannot be listed: %w", f.path, err))
			return
		}
		s.entries.Add(int64(len(names) - len(f.Entries)))
		f.Entries, present, known = merge(f.Entries, names)
		stamp := status.Stamp()
		if status.Recent(s.began) {
			stamp = 0
		}
		f.changed = f.changed || !f.Whole || f.Stamp != stamp
		f.Whole, f.Stamp = true, stamp
	}
	f.changed, f.Rules = f.changed || at.reconsider, s.rules
	s.enter(at, present)
	for i := range f.Entries {
		if present != nil && !present[i] { // asking the system would find it under another letter case
			s.vanished(at, &f.Entries[i])
		} else {
			s.visit(at, dir, &f.Entries[i], wasWhole || at.created || known[i])
		}
	}
	if !f.changed && !f.pinned {
		f.Entries = nil // most folders are as they were, and need not stay in memory
	}
}

// merge returns the entries with one added for each new name. For each it says whether the name
// is there now, and whether it was among the old entries.
func merge(old []catalog.Entry, names []string) (entries []catalog.Entry, present, known []bool) {
	slices.Sort(names)
	entries = make([]catalog.Entry, 0, max(len(old), len(names)))
	for len(old) > 0 || len(names) > 0 {
		isPresent := len(old) == 0 || len(names) > 0 && names[0] <= old[0].Name
		isKnown := len(names) == 0 || len(old) > 0 && old[0].Name <= names[0]
		if isKnown {
			entries, old = append(entries, old[0]), old[1:]
		} else {
			entries = append(entries, catalog.Entry{Name: names[0]})
		}
		if isPresent {
			names = names[1:]
		}
		present, known = append(present, isPresent), append(known, isKnown)
	}
	return entries, present, known
}

// enter notes whether a folder is a repository's work tree, or its own folder.
func (s *scan) enter(at *place, present []bool) {
	has := func(name string) bool {
		i, found := at.Find(name)
		return found && (present == nil || present[i])
	}
	looksLikeOne := has("HEAD") && (has("objects") && has("refs") || has("commondir"))
	// One that has lost some of its files is still a repository's.
	if isGitDir := at.GitDir || looksLikeOne || path.Base(at.path) == ".git"; isGitDir {
		at.changed = at.changed || !at.GitDir
		at.GitDir, at.gitDir = true, at.path
	} else if at.gitDir == "" && has(".git") {
		if r := s.repositoryAt(at.path); r != nil {
			r.walked, at.repository, at.base = true, r, at.path
		}
	}
}

// save stores the listings that have changed.
func (s *scan) save() error {
	for p, entry := range s.alone {
		f := s.folders[path.Dir(p)]
		if i, listed := f.Find(entry.Name); listed {
			f.Entries[i] = *entry
		} else {
			f.Entries = slices.Insert(f.Entries, i, *entry)
		}
	}
	for dir, f := range s.folders {
		if !f.changed {
			continue
		}
		var packed catalog.Packed
		if !f.gone {
			packed = f.Pack()
		}
		if err := s.catalog.SaveListing(dir, packed); err != nil {
			return err
		}
	}
	return nil
}
