// Package disk looks at files without following links or opening special files. It holds
// what differs between operating systems.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// A Status is what a look at a name shows.
type Status struct {
	Mode fs.FileMode
	Size int64
	// Modified can be set by any program. Changed is when the system last saw a write, or a
	// change of mode or name; on Windows a look by name does not give it, so there it is
	// Modified. Both are in nanoseconds since 1970.
	Modified, Changed int64
	// Identity tells a file from another that has taken its place.
	Identity uint64
}

// Stamp is a digest of the status. It is never zero.
func (s Status) Stamp() uint64 {
	stamp := uint64(s.Mode)
	for _, n := range [...]uint64{uint64(s.Size), uint64(s.Modified), uint64(s.Changed), s.Identity} {
		stamp = Mix(stamp, n)
	}
	return stamp
}

// Mix adds a number to a stamp.
func Mix(stamp, n uint64) uint64 {
	stamp = (stamp ^ n) * 0x9e3779b97f4a7c15
	return max(stamp^stamp>>29, 1)
}

// Recent reports whether, at the given time, another write could still have got the same
// stamp. The clock that stamps files ticks every few milliseconds, or on some file systems
// every second or two.
func (s Status) Recent(at time.Time) bool {
	tick := 20 * time.Millisecond
	if s.Changed%1e7 == 0 {
		tick = 2 * time.Second
	}
	return s.Changed > at.Add(-tick).UnixNano()
}

// IsAbsent reports whether err means that there is nothing at a path.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

// Open opens the regular file at path, and returns its status.
func Open(path string) (*os.File, Status, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|carefully, 0)
	if err != nil {
		return nil, Status{}, err
	}
	s, err := StatFile(f)
	if err == nil && !s.Mode.IsRegular() {
		err = &fs.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	}
	if err != nil {
		_ = f.Close()
		return nil, s, err
	}
	return f, s, nil
}
