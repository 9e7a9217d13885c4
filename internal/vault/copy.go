package vault

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/database"
	"github.com/interlock/interlock/internal/vault/disk"
	"github.com/interlock/interlock/policy"
)

const (
	// smallFile is the size up to which a file is read in one piece, and is not counted as bulk.
	smallFile = 1 << 20
	// urgentFiles is how many files, the most valuable first, may hold up a step until its deadline.
	// The rest get what is left of its patience, and then wait for later steps.
	urgentFiles = 2000
	// maxReaders bounds the files that are read at once, and so the memory for them.
	maxReaders   = 8
	leastCopying = 400 * time.Millisecond
)

// A gapError is why a file was not copied. Any other error ends the look.
type gapError struct{ catalog.Gap }

func (e gapError) Error() string { return e.String() }

// copyAll reads the findings that need it, and keeps what is new in them.
func (s *scan) copyAll(ctx context.Context) error {
	var files []*finding
	linked := 0
	for _, f := range s.findings {
		if f.entry.Kind == catalog.Objects || f.before != nil && f.before.Kind == catalog.Objects {
			s.mirror(f, &linked) // first, since a file that git holds needs no copy
		} else if f.read {
			files = append(files, f)
		}
	}
	if linked > 0 {
		s.objects.Close()
	}
	s.prioritize(files)
	for _, r := range s.repositories {
		r.releaseIndex()
	}
	// However long looking took, some bulk is copied, or a large workspace would never be kept.
	if least := time.Now().Add(leastCopying); s.patience.Before(least) && least.Before(s.deadline) {
		s.patience = least
	}

	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxReaders, len(files)) {
		workers.Go(func() {
			var buffer bytes.Buffer
			for i := int(next.Add(1)) - 1; i < len(files); i = int(next.Add(1)) - 1 {
				s.copy(ctx, files[i], s.limitFor(i), &buffer)
			}
		})
	}
	workers.Wait()
	return s.err
}

// limitFor returns the time by which the file in the given place in the queue must be done.
func (s *scan) limitFor(place int) time.Time {
	if place < urgentFiles {
		return s.deadline
	}
	return s.patience
}

// prioritize puts unsaved work first: what the step names, databases and secrets, then the
// newest of the small files.
func (s *scan) prioritize(files []*finding) {
	const named, precious, unsaved, large, bulk = 0, 1, 2, 3, 4
	for _, f := range files {
		e := f.entry
		if len(files) > urgentFiles && !f.routine && !e.Has(catalog.Bulk) && s.isBulk(f) {
			e.Flags |= catalog.Bulk
		}
		switch {
		case len(s.named) > 0 && slices.Contains(s.named, f.path()):
			f.rank = named
		case e.Has(catalog.Precious):
			f.rank = precious
		case e.Has(catalog.Bulk):
			f.rank = bulk
		case e.Size > smallFile:
			f.rank = large
		default:
			f.rank = unsaved
		}
	}
	slices.SortFunc(files, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.entry.Modified, a.entry.Modified))
	})
}

// isBulk reports whether a file seems to be as git last saw it, or to be a build's output.
func (s *scan) isBulk(f *finding) bool {
	p, r := f.path(), f.at.repository
	if r == nil || f.at.gitDir != "" {
		return false
	}
	if r.saw(p, disk.Status{Size: f.entry.Size, Modified: f.entry.Modified}) {
		return true
	}
	return !r.tracks(p) && s.vault.in(policy.SetOutput, p, f.at.base)
}

// mirror links the new object files in one of git's folders of them.
func (s *scan) mirror(f *finding, linked *int) {
	if f.entry.Kind != catalog.Objects {
		s.lostObjects[f.at.gitDir], s.objectsMoved = true, true
		return
	}
	if !f.read {
		return
	}
	synced, err := s.objects.Mirror(f.at.path).Sync(f.entry.Name, func(size int64) error {
		if *linked++; time.Now().After(s.limitFor(*linked)) {
			return gapError{catalog.NoTime}
		} else if size > int64(s.vault.policy.Undo.MaxFile) {
			return gapError{catalog.TooLarge}
		}
		if !s.fits(size, size > smallFile) {
			return gapError{catalog.NoRoom}
		}
		s.copiedObjects += size
		return nil
	})
	v := f.entry.Version
	if v.Gap, v.Flags = catalog.NoGap, 0; err != nil {
		gap, ok := errors.AsType[gapError](err)
		if v.Gap = gap.Gap; !ok {
			v.Gap = catalog.Unreadable
		}
		s.missed(f.path(), v.Gap)
	}
	if status, _ := disk.Stat(f.path()); status.Recent(s.began) {
		v.Flags = catalog.Recent
	}
	f.at.changed, f.entry.Version = f.at.changed || v != f.entry.Version, v
	f.lostObjects = synced.Gone > 0 && !f.routine && !synced.Added
	s.lostObjects[f.at.gitDir] = s.lostObjects[f.at.gitDir] || f.lostObjects
	s.repacked[f.at.gitDir] = s.repacked[f.at.gitDir] || synced.Added && f.entry.Name == "pack"
	s.objectsMoved = s.objectsMoved || synced.Copied || synced.Gone > 0 && !f.routine && (f.lostObjects || f.entry.Name == "pack")
}

// copy reads one file, and sets its entry.
func (s *scan) copy(ctx context.Context, f *finding, limit time.Time, buffer *bytes.Buffer) {
	old := f.entry.Version
	job := &copyJob{scan: s, path: f.path(), limit: limit, buffer: buffer, Version: old}
	job.borrows = old.Gap != catalog.Dropped // git's own object may be what was damaged
	job.unbounded = s.unbounded && slices.Contains(s.named, job.path)
	var err error
	switch {
	case time.Now().After(limit):
		err = gapError{catalog.NoTime}
	case old.Gap == catalog.NoRoom && !job.unbounded && !s.fits(old.Size, job.bulk()):
		err = gapError{catalog.NoRoom}
	case old.Kind == catalog.Link:
		err = job.link()
	default:
		err = job.file(ctx)
	}
	gap, isGap := errors.AsType[gapError](err)
	_, isFileFault := errors.AsType[*fs.PathError](err)
	switch {
	case disk.IsAbsent(err):
		job.Version = Version{}
	case isGap:
		job.Gap, job.ID = gap.Gap, catalog.ID{}
	case isFileFault:
		job.Gap, job.ID = catalog.Unreadable, catalog.ID{}
	case err != nil:
		s.fail(err)
		return
	}
	s.missed(job.path, job.Gap)
	s.mu.Lock()
	defer s.mu.Unlock()
	if job.Gap == catalog.NoRoom && job.Size < s.vault.share(bulkShare) {
		s.wanted.add(job.Size, job.bulk())
		s.wanted.fresh = s.wanted.fresh || old.Gap != catalog.NoRoom
	}
	f.at.changed, f.entry.Version = f.at.changed || job.Version != old, job.Version
}

// A copyJob is the reading of one file. Its Version becomes what was read.
type copyJob struct {
	Version
	scan  *scan
	path  string
	limit time.Time
	// borrows says that git's object will do for a copy.
	borrows, unbounded bool
	buffer             *bytes.Buffer
}

func (j *copyJob) bulk() bool { return j.Size > smallFile || j.Has(catalog.Bulk) }

func (j *copyJob) link() error {
	status, err := disk.Stat(j.path)
	if err != nil {
		return err
	}
	target, err := os.Readlink(j.path)
	if err != nil {
		return err
	}
	j.note(status)
	return j.store(bytes.NewReader([]byte(target)), int64(len(target)), nil)
}

// note takes the file's status from before it is read, so that a write meanwhile shows at the next look.
func (j *copyJob) note(status disk.Status) {
	j.Perm, j.Size, j.Modified, j.Stamp = status.Mode&^fs.ModeType, status.Size, status.Modified, status.Stamp()
	if j.Flags &^= catalog.Recent | catalog.InGit; status.Recent(time.Now()) {
		j.Flags |= catalog.Recent
	}
}

func (j *copyJob) file(ctx context.Context) error {
	f, status, err := disk.Open(j.path)
	if err != nil {
		return err
	}
	defer f.Close()
	j.note(status)
	var content io.ReaderAt = f
	if j.Size <= smallFile {
		j.buffer.Reset()
		if _, err := j.buffer.ReadFrom(io.LimitReader(f, j.Size)); err != nil {
			return err
		}
		content = bytes.NewReader(j.buffer.Bytes())
	}
	if j.Kind = catalog.File; isDatabase(content) {
		j.Kind, j.borrows = catalog.Database, false
		return j.database(ctx)
	}
	if j.Size <= smallFile {
		return j.store(content, int64(j.buffer.Len()), nil)
	}
	return j.store(content, j.Size, nil)
}

// store keeps the first size bytes of content, unless the vault or git has them. about, if
// set, gives a note to keep with them.
func (j *copyJob) store(content io.ReaderAt, size int64, about func() string) error {
	s, known := j.scan, j.ID
	h := catalog.NewHash(size)
	if _, err := io.CopyBuffer(h, io.NewSectionReader(content, 0, size), make([]byte, min(size+1, 256<<10))); err != nil {
		return err
	}
	wasKept := j.Gap == catalog.NoGap
	j.ID, j.Size, j.Gap = catalog.ID(h.Sum(nil)), size, catalog.NoGap
	if j.borrows && s.objects.Has(j.ID) {
		j.Flags |= catalog.InGit
		return nil
	}
	if wasKept && j.ID == known {
		return nil
	}
	note := ""
	if about != nil {
		note = about()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if has, err := s.catalog.Has(j.ID); s.err != nil || err != nil || has {
		return cmp.Or(s.err, err)
	}
	id, err := s.catalog.Put(io.NewSectionReader(content, 0, size), size, note, func(bytes int64) error {
		if time.Now().After(j.limit) {
			return gapError{catalog.NoTime}
		} else if j.unbounded {
			return nil
		}
		return s.spend(bytes, j.bulk())
	})
	// Two readings that agree are a true copy, even of a file that is being added to.
	if err == nil && id != j.ID || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return gapError{catalog.Unsteady}
	}
	return err
}

// database keeps a SQLite file as it would be with its side files folded in.
func (j *copyJob) database(ctx context.Context) error {
	stat := func(ending string) (disk.Status, error) { return disk.Stat(j.path + ending) }
	state := func() (stamp uint64, sides []string) {
		for _, ending := range []string{"", database.Log, database.Journal} {
			if status, err := stat(ending); err == nil && status.Size > 0 && status.Mode.IsRegular() {
				stamp, sides = disk.Mix(stamp, status.Stamp()), append(sides, ending)
				if status.Recent(time.Now()) {
					j.Flags |= catalog.Recent
				}
			}
		}
		return stamp, sides
	}
	j.Flags, j.Stamp = j.Flags|catalog.Precious, withLog(j.Stamp, stat)
	stamp, files := state()
	if len(files) == 1 {
		err := j.storeDatabase(ctx, j.path)
		if after, _ := state(); after == stamp {
			return err
		}
	}
	if !j.scan.diskHolds(2 * j.Size) {
		return gapError{catalog.NoRoom}
	}
	temp, err := j.scan.Temp()
	if err != nil {
		return gapError{catalog.NoRoom}
	}
	defer os.RemoveAll(temp)
	settled := temp + "/settled"
	for _, ending := range files {
		err = cmp.Or(err, copyFile(settled+ending, j.path+ending))
	}
	if after, _ := state(); err == nil && after == stamp {
		if database.Settle(settled) != nil {
			return j.storeDatabase(ctx, j.path) // it is damaged, and its bytes are all there is to keep
		}
	} else if settled = path.Join(temp, "busy"); database.Transfer(settled, j.path) != nil {
		return gapError{catalog.Unsteady}
	}
	return j.storeDatabase(ctx, settled)
}

func (j *copyJob) storeDatabase(ctx context.Context, name string) error {
	f, status, err := disk.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return j.store(f, status.Size, func() string { return database.Census(ctx, name) })
}

func copyFile(to, from string) error {
	in, _, err := disk.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
