package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/database"
	"github.com/interlock/interlock/internal/vault/disk"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

const (
	// maxEntries bounds the names that a workspace is followed by, and so the time of each look.
	maxEntries = 400_000
	// entryCost is the room that a name is allowed, so that a small vault is not filled by listings.
	entryCost = 400

	// A write through a memory map can leave a file's stamp alone. So each look reads again
	// every database and secret of up to rereadPrecious bytes, and rereadFiles other small unsaved files.
	rereadPrecious = 1 << 20
	rereadSmall    = 16 << 10
	rereadFiles    = 32
)

// visit looks at one name. known says that the entry tells what was there at the last look.
func (s *scan) visit(at *place, dir disk.Folder, e *catalog.Entry, known bool) {
	status, err := dir.Stat(e.Name)
	if disk.IsAbsent(err) {
		s.vanished(at, e)
		return
	}
	old := e.Version
	now := Version{Kind: kindOf(at, e.Name, status), Perm: status.Mode &^ fs.ModeType}
	if now.Kind == catalog.File && old.Kind == catalog.Database {
		now.Kind = catalog.Database // until it is read again
	}
	if err != nil {
		now = Version{Kind: catalog.File, Gap: catalog.Unreadable}
		s.update(at, e, now, nil)
		return
	}
	if old.Kind == catalog.Folder && now.Kind != catalog.Folder {
		s.drop(at, child(at.path, e.Name), true)
	}
	s.cover(at, e.Name, old, &now, status)

	// What was or is left out has not changed, unless something else has taken its place.
	before, replaced := &old, now.Kind != old.Kind
	switch {
	case !known, old.Gap.LeftOut() && !replaced, now.Gap.LeftOut() && (!replaced || !old.Exists() || old.Gap.LeftOut()):
		before = nil
	case !old.Exists(), old.Gap.LeftOut():
		before = nothing
	}
	switch {
	case now.Gap.LeftOut():
		if old.Kind == catalog.Folder && !old.Gap.LeftOut() {
			s.drop(at, child(at.path, e.Name), false)
		}
		s.update(at, e, now, before)
	case now.Kind == catalog.Folder:
		s.visitFolder(at, dir, e, now, before, status)
	default:
		s.visitFile(at, dir, e, now, before, status)
	}
}

func kindOf(at *place, name string, status disk.Status) catalog.Kind {
	switch {
	case status.Mode.IsRegular():
		return catalog.File
	case status.Mode&fs.ModeSymlink != 0:
		return catalog.Link
	case !status.Mode.IsDir():
		return catalog.Special
	case at.gitDir != "" && strings.TrimPrefix(at.path, at.gitDir) == "/objects" && gitdir.IsObjectFolder(name):
		return catalog.Objects
	}
	return catalog.Folder
}

func (s *scan) visitFolder(at *place, parent disk.Folder, e *catalog.Entry, now Version, before *Version, status disk.Status) {
	p := child(at.path, e.Name)
	isNew := e.Kind != catalog.Folder || e.Gap != catalog.NoGap
	var dir disk.Folder
	var err error
	switch most := min(maxEntries, int64(s.vault.policy.Undo.MaxSize)/entryCost); {
	case isNew && s.entries.Load() > most && at.gitDir == "" && e.Name != ".git":
		now.Gap = catalog.Crowded
	case isNew && time.Now().After(s.lastFolderBy()):
		now.Gap = catalog.NoTime
	default:
		dir, err = parent.Open(e.Name)
	}
	switch {
	case disk.IsAbsent(err):
		s.vanished(at, e)
		return
	case errors.Is(err, fs.ErrPermission):
		now.Gap = catalog.Unreadable
		s.drop(at, p, false)
	case err != nil:
		s.fail(fmt.Errorf("%s cannot be opened: %w", p, err))
		return
	}
	inner := *at
	inner.created = before != nil && before.Kind != catalog.Folder
	if s.update(at, e, now, before); now.Gap != catalog.NoGap {
		s.missed(p, now.Gap)
		return
	}
	if inner.folder = s.folder(p); now.Has(catalog.HoldsWork) {
		inner.base = p
	}
	select {
	case s.spare <- struct{}{}:
		s.walking.Go(func() {
			s.walk(&inner, dir, status)
			<-s.spare
		})
	default:
		s.walk(&inner, dir, status)
	}
}

func (s *scan) visitFile(at *place, dir disk.Folder, e *catalog.Entry, now Version, before *Version, status disk.Status) {
	old := e.Version
	now.Size, now.Modified, now.Stamp = status.Size, status.Modified, status.Stamp()
	if now.Kind == catalog.Database {
		now.Stamp = withLog(now.Stamp, func(ending string) (disk.Status, error) { return dir.Stat(e.Name + ending) })
	}
	untouched := now.Kind == old.Kind && now.Stamp == old.Stamp && !old.Gap.LeftOut()
	tooLarge := now.Kind.HasContent() && at.gitDir == "" && now.Size > int64(s.vault.policy.Undo.MaxFile)
	switch {
	case tooLarge:
		now.Gap = catalog.TooLarge
		s.update(at, e, now, before)
	case !untouched:
		now.Gap = catalog.NoTime // until it has been read
		e.Version = now
		s.found(finding{at: at, entry: e, read: true}, before)
	case old.Gap == catalog.Forgotten:
	case old.Gap != catalog.NoGap && s.catchUp:
		s.found(finding{at: at, entry: e, read: true, routine: true}, nil)
	case old.Gap == catalog.NoGap && s.rereads(at, old):
		s.found(finding{at: at, entry: e, read: true, routine: true}, &old)
	}
}

// withLog adds the stamp of a database's write-ahead log, if it has one with anything in it.
func withLog(stamp uint64, stat func(ending string) (disk.Status, error)) uint64 {
	if log, err := stat(database.Log); err == nil && log.Size > 0 {
		return disk.Mix(stamp, log.Stamp())
	}
	return stamp
}

// rereads reports whether to read a file again although its stamp is as it was.
func (s *scan) rereads(at *place, v Version) bool {
	switch {
	case v.Has(catalog.Recent), v.Has(catalog.Precious) && v.Size <= rereadPrecious:
		return true
	case v.Has(catalog.InGit | catalog.Bulk), v.Kind != catalog.File, v.Size > rereadSmall, at.gitDir != "":
		return false
	}
	return s.reread.Load() < rereadFiles && s.reread.Add(1) <= rereadFiles
}

// update sets an entry that needs no reading.
func (s *scan) update(at *place, e *catalog.Entry, now Version, before *Version) {
	if now == e.Version {
		return
	}
	e.Version, at.changed = now, true
	if before != nil {
		s.found(finding{at: at, entry: e}, before)
	}
}

func (s *scan) found(f finding, before *Version) {
	if f.before = nothing; before == nil {
		f.before = nil
	} else if before.Exists() {
		f.before = new(*before)
	}
	f.at.pinned = true
	f.at.changed = f.at.changed || !f.routine
	s.mu.Lock()
	defer s.mu.Unlock()
	s.findings = append(s.findings, &f)
}

// vanished notes that there is no longer anything under an entry's name.
func (s *scan) vanished(at *place, e *catalog.Entry) {
	old := e.Version
	if old.Kind == catalog.Folder {
		s.drop(at, child(at.path, e.Name), true)
	}
	if old.Gap.LeftOut() {
		s.update(at, e, Version{}, nil)
	} else {
		s.update(at, e, Version{}, &old)
	}
}

// drop removes the listings of dir and all that is in it. They are either deleted, or no longer followed.
func (s *scan) drop(above *place, dir string, deleted bool) {
	at := &place{folder: s.folder(dir), gitDir: above.gitDir}
	if at.GitDir {
		at.gitDir = dir
	}
	at.walked, at.gone, at.changed = true, true, true
	for i := range at.Entries {
		if e := &at.Entries[i]; deleted {
			s.vanished(at, e)
		} else if e.Kind == catalog.Folder {
			s.drop(at, child(dir, e.Name), false)
		}
	}
}
