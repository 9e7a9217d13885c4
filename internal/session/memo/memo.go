// Package memo holds the small notes that one of a session's hook events leaves for a later one.
//
// They are files in the data folder, and not in the store: most sessions have none, and learning
// that takes one failed system call. Each is replaced in one step, so events may overlap. They are
// not flushed to the disk, since what they describe does not outlive the machine's running.
package memo

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/interlock/interlock/internal/home"
)

// keptFor is how long a session's notes outlast the last change to them.
const keptFor = 30 * 24 * time.Hour

// A Pad holds the notes of one session on one subject.
type Pad struct{ dir string }

// Of returns the pad of a host's conversation. It touches no file.
func Of(dirs home.Dirs, host, conversation, subject string) Pad {
	return Pad{filepath.Join(dirs.Sessions(), Name(host+" "+conversation)+"-"+subject)}
}

// Name makes a note's name from any text.
func Name(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// Names lists the notes, in order.
func (p Pad) Names() (names []string) {
	entries, _ := os.ReadDir(p.dir) // a pad that was never written to has no folder
	for _, e := range entries {
		if e.Name()[0] != '.' {
			names = append(names, e.Name())
		}
	}
	return names
}

// Read returns a note.
func (p Pad) Read(name string) ([]byte, error) { return os.ReadFile(filepath.Join(p.dir, name)) }

// Remove drops a note. Of two events that try at once, one gets an error.
func (p Pad) Remove(name string) error { return os.Remove(filepath.Join(p.dir, name)) }

// Write makes or replaces a note.
func (p Pad) Write(name string, data []byte) error {
	if _, err := os.Stat(p.dir); err != nil {
		p.sweep()
	}
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(p.dir, ".new-*")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), filepath.Join(p.dir, name))
}

// sweep removes the pads of sessions that ended long ago.
func (p Pad) sweep() {
	all := filepath.Dir(p.dir)
	entries, _ := os.ReadDir(all)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.RemoveAll(filepath.Join(all, e.Name())) // the next sweep tries again
		}
	}
}
