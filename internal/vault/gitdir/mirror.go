package gitdir

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/home"
)

// A Mirror holds a hard link to each of a repository's object files, or a copy where it
// cannot be linked. So it costs nothing while git has the file too, and outlives git gc and
// the repository's removal.
type Mirror struct {
	// Dir is the mirror, and Source the repository's objects folder.
	Dir, Source string
}

const sourceFile = "source"

// IsObjectFolder reports whether a folder of this name, inside objects, holds object files.
func IsObjectFolder(name string) bool {
	return name == "pack" || len(name) == 2 && strings.Trim(name, "0123456789abcdef") == ""
}

// objectFiles lists the finished object files in a folder. Each pack comes before its index,
// so that whoever sees the index can rely on the pack.
func objectFiles(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, e := range slices.Backward(entries) {
		name := e.Name()
		loose := len(name) >= 38 && strings.Trim(name, "0123456789abcdef") == ""
		packed := !strings.HasPrefix(name, ".") && (path.Ext(name) == ".pack" || path.Ext(name) == ".idx")
		if e.Type().IsRegular() && (loose || packed) {
			names = append(names, name)
		}
	}
	return names
}

// A Synced is what [Mirror.Sync] found.
type Synced struct {
	// Added says that the source had new files, and Copied that some could not be linked.
	Added, Copied bool
	// Gone counts the files that only the mirror still has, or has as they were.
	Gone int
}

// Sync adds the files in one folder of the source that the mirror lacks. It calls spend
// before each, with the bytes that it will take, and leaves out those for which that fails.
func (m Mirror) Sync(folder string, spend func(bytes int64) error) (s Synced, err error) {
	from, to := m.Source+"/"+folder+"/", m.Dir+"/"+folder+"/"
	held := map[string]bool{}
	for _, name := range objectFiles(to) {
		held[name] = true
	}
	if len(held) == 0 {
		if err := m.make(to); err != nil {
			return s, err
		}
	}
	s.Gone = len(held)
	var refused error
	for _, name := range objectFiles(from) {
		if held[name] {
			if intact(from+name, to+name) {
				s.Gone--
			}
			continue
		}
		if pack, isIndex := strings.CutSuffix(name, ".idx"); isIndex && !held[pack+".pack"] {
			continue
		}
		copied, err := linkOrCopy(to+name, from+name, spend)
		if held[name] = err == nil; err != nil && !errors.Is(err, fs.ErrNotExist) { // git may just have packed it
			refused = err
		}
		s.Added, s.Copied = true, s.Copied || copied
	}
	return s, refused
}

func (m Mirror) make(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if _, err := os.Lstat(m.Dir + "/" + sourceFile); err == nil {
		return nil
	}
	return home.WriteFile(m.Dir+"/"+sourceFile, []byte(m.Source))
}

// Files returns the mirror's object files, relative to it.
func (m Mirror) Files() []string {
	folders, _ := os.ReadDir(m.Dir)
	var files []string
	for _, folder := range folders {
		for _, name := range objectFiles(m.Dir + "/" + folder.Name()) {
			files = append(files, folder.Name()+"/"+name)
		}
	}
	return files
}

// PutBack gives the source every object file that it lacks, or has garbled.
func (m Mirror) PutBack() error {
	for _, file := range m.Files() {
		to := m.Source + "/" + file
		if intact(to, m.Dir+"/"+file) {
			continue
		}
		if err := os.MkdirAll(path.Dir(to), 0o755); err != nil {
			return err
		}
		_ = os.Remove(to)
		if _, err := linkOrCopy(to, m.Dir+"/"+file, func(int64) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// intact reports whether a repository's object file is still the mirror's. Git never changes
// one, but a project-wide sed -i puts a garbled file in its place.
func intact(theirs, ours string) bool {
	a, errA := os.Lstat(theirs)
	b, errB := os.Lstat(ours)
	if errA != nil || errB != nil || os.SameFile(a, b) {
		return errA == nil
	}
	return a.Size() == b.Size() && checksum(theirs) == checksum(ours)
}

func checksum(name string) uint32 {
	sum := crc32.NewIEEE()
	if f, err := os.Open(name); err == nil {
		_, _ = io.Copy(sum, f) // what cannot be read compares as different
		_ = f.Close()
	}
	return sum.Sum32()
}

func linkOrCopy(to, from string, spend func(int64) error) (copied bool, err error) {
	if err := spend(0); err != nil {
		return false, err
	}
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	in, err := os.Open(from)
	if err != nil {
		return false, err
	}
	defer in.Close()
	info, err := in.Stat()
	if err == nil {
		err = spend(info.Size())
	}
	if err != nil {
		return false, err
	}
	temp := path.Dir(to) + "/tmp_interlock" // git passes over, and in time removes, what starts with tmp_
	_ = os.Remove(temp)
	out, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return false, err
	}
	defer os.Remove(temp)
	_, err = io.Copy(out, in)
	if err = errors.Join(err, out.Sync(), out.Close()); err != nil {
		return false, err
	}
	return true, os.Rename(temp, to)
}

// mirrorName names the mirror of an objects folder.
func mirrorName(source string) string {
	sum := sha256.Sum256([]byte(source))
	return fmt.Sprintf("%x", sum[:8])
}
