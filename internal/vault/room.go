package vault

import (
	"cmp"
	"os"
	"strconv"

	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/disk"
)

// diskReserve is what the vault leaves free on its disk.
const diskReserve = 1 << 30

// Shares of undo.max_size, in percent. What bulk may not fill is for small files, and the
// rest for listings and changes. Making room goes further than it must, so that it is seldom needed.
const (
	bulkShare    = 84
	smallShare   = 92
	fullShare    = 96
	historyShare = 40 // what earlier versions of small files may hold against bulk
	prunedShare  = 70
	measureShare = 2 // what may be written before the file is measured again
)

func (v *Vault) share(percent int64) int64 {
	if v.roomless {
		return 0
	}
	return int64(v.policy.Undo.MaxSize) * percent / 100
}

// Size returns the bytes that the vault holds, besides the object files that it shares with git.
func (v *Vault) Size() int64 {
	var size int64
	for _, dir := range v.folders() {
		size += fileSize(dir+"/"+catalogFile) + besidesCatalog(dir)
	}
	return size
}

func besidesCatalog(dir string) int64 {
	return readNumber(dir+"/"+heldFile) + fileSize(dir+"/"+damagedFile)
}

// readNumber returns the size that a small file holds, or 0.
func readNumber(name string) int64 {
	text, _ := os.ReadFile(name)
	n, _ := strconv.ParseInt(string(text), 10, 64)
	return max(n, 0)
}

func fileSize(name string) int64 {
	status, _ := disk.Stat(name)
	return status.Size
}

// A room follows how full the vault and its disk are while a scan adds to them.
type room struct {
	measured        bool
	used, free      int64
	spentUnmeasured int64
	copiedObjects   int64 // bytes of object files that could not be linked, which no measure counts yet
	wanted          demand
}

// A demand is what found no room.
type demand struct {
	small, bulk int64
	// least is the size of the smallest file.
	least int64
	// fresh says that some of it has not been turned away before.
	fresh bool
}

func (d *demand) add(size int64, bulk bool) {
	size += catalog.RowOverhead
	if d.least = min(cmp.Or(d.least, size), size); bulk {
		d.bulk += size
	} else {
		d.small += size
	}
}

// measure returns the vault's size, with what this workspace has yet to commit, and the room
// that the disk has for more.
func (w *Workspace) measure() (used, free int64, err error) {
	own, err := w.catalog.Size()
	if err != nil {
		return 0, 0, err
	}
	unwritten := own - fileSize(w.dir+"/"+catalogFile)
	free, err = disk.Free(w.dir)
	return w.vault.Size() + unwritten, free - diskReserve - unwritten, err
}

// spend takes room for some bytes. The caller holds the lock.
func (s *scan) spend(size int64, bulk bool) (err error) {
	if size == 0 {
		return nil
	}
	if !s.measured || s.spentUnmeasured > s.vault.share(measureShare) {
		if s.used, s.free, err = s.measure(); err != nil {
			return err
		}
		s.measured, s.spentUnmeasured = true, 0
	}
	limit := s.vault.share(smallShare)
	if bulk {
		limit = s.vault.share(bulkShare)
	}
	if s.spentUnmeasured+size > min(limit-s.used-s.copiedObjects, s.free) {
		s.measured = s.spentUnmeasured == 0 // part of a file may be about to be taken out again
		return gapError{catalog.NoRoom}
	}
	s.spentUnmeasured += size
	return nil
}

// fits reports whether there is room for some bytes, without taking it.
func (s *scan) fits(size int64, bulk bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spend(size, bulk) != nil {
		return false
	}
	s.spentUnmeasured = max(s.spentUnmeasured-size, 0)
	return true
}

// diskHolds reports whether the disk has room for a temporary file.
func (s *scan) diskHolds(size int64) bool {
	free, err := disk.Free(s.dir)
	return s.unbounded || err == nil && free-size > diskReserve
}
