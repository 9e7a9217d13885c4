package facts

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/interlock/interlock/assess"
)

func (l *look) stat(f *assess.Fact) (fs.FileInfo, error) {
	resolved, info, err := l.locate(f.Need.Path, true, 0)
	f.Real, f.Missing = resolved, info == nil && err == nil
	if info != nil {
		f.Dir = info.IsDir()
		if info.Mode().IsRegular() {
			f.Size = info.Size()
		}
	}
	return info, err
}

func (l *look) text(f *assess.Fact) error {
	info, err := l.stat(f)
	if info == nil {
		return err
	}
	if !info.Mode().IsRegular() || within("/proc", f.Real) || perProcess(f.Real) {
		return notRegular(f.Real)
	}
	if f.Need.Ref != "" {
		return l.partOfText(f)
	}
	data, err := ReadFile(f.Real, maxText)
	if err == nil {
		setText(f, data)
	} else if f.Size > maxText {
		f.Digest = l.stampOf(f.Real, info)
	}
	return err
}

func setText(f *assess.Fact, data []byte) {
	sum := sha256.Sum256(data)
	f.Text, f.Size, f.Digest = string(data), int64(len(data)), hex.EncodeToString(sum[:])
}

func notRegular(p string) error { return fmt.Errorf("%s is not a regular file", p) }

// open opens a regular file. It does not wait if that has just become a pipe.
func open(p string) (*os.File, int64, error) {
	if info, err := os.Stat(p); err == nil && !info.Mode().IsRegular() {
		return nil, 0, notRegular(p) // merely opening a device can act on it
	}
	f, err := os.OpenFile(p, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		_ = f.Close()
		return nil, 0, notRegular(p)
	}
	return f, info.Size(), nil
}

// ReadFile reads a regular file of at most limit bytes. It never waits on a pipe.
func ReadFile(p string, limit int64) ([]byte, error) {
	f, size, err := open(p)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if size > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", p, limit>>20)
	}
	return io.ReadAll(io.LimitReader(f, limit))
}

// readLine returns the one line in one of git's small files, or "".
func readLine(p string) string {
	data, _ := ReadFile(p, 1<<20)
	return strings.TrimRight(string(data), "\r\n")
}

// readFolder returns at most limit entries, sorted.
func readFolder(dir string, limit int) ([]fs.DirEntry, error) {
	f, err := os.Open(child(dir, ".")) // which fails at once on a pipe
	if err != nil {
		return nil, err
	}
	defer f.Close()
	entries, err := f.ReadDir(limit)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// A content is what one reading of a file, or of a link's text, gives.
type content struct {
	digest string // SHA-256
	blob   string // git's id for it, if asked for
	size   int64
	lines  int
}

// Write counts lines.
func (c *content) Write(p []byte) (int, error) {
	c.lines += bytes.Count(p, []byte{'\n'})
	return len(p), nil
}

// readContent reads the file at p. With like, one of a repository's object ids,
// it also works out the id that the file would have there.
func (l *look) readContent(p string, info fs.FileInfo, like string) (content, error) {
	var (
		c      content
		source io.Reader
	)
	if info.Mode()&fs.ModeSymlink != 0 {
		to, err := os.Readlink(p)
		if err != nil {
			return c, err
		}
		source, c.size = strings.NewReader(filepath.ToSlash(to)), int64(len(to))
	} else {
		f, size, err := open(p)
		if err != nil {
			return c, err
		}
		defer f.Close()
		source, c.size = f, size
	}
	digest, blob := sha256.New(), newBlob(like, c.size)
	sinks := []io.Writer{digest, &c}
	if like != "" {
		sinks = append(sinks, blob)
	}
	if _, err := io.Copy(io.MultiWriter(sinks...), io.LimitReader(timely{l, source}, c.size)); err != nil {
		return c, err
	}
	if c.digest = hex.EncodeToString(digest.Sum(nil)); like != "" {
		c.blob = hex.EncodeToString(blob.Sum(nil))
	}
	return c, nil
}

func newBlob(like string, size int64) hash.Hash {
	h := sha1.New()
	if len(like) == 2*sha256.Size {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

func blobID(like string, data []byte) string {
	h := newBlob(like, int64(len(data)))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

// is reports whether git holds this content as the object id, itself or as a Git LFS pointer.
func (c content) is(id string) bool {
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n"
	return c.blob != "" && (c.blob == id || blobID(id, fmt.Appendf(nil, pointer, c.digest, c.size)) == id)
}

// compiled reports whether the file starts as an ELF, Mach-O or PE program does.
func compiled(p string) bool {
	f, _, err := open(p)
	if err != nil {
		return false
	}
	defer f.Close()
	var magic [4]byte
	_, _ = io.ReadFull(f, magic[:])
	switch string(magic[:]) {
	case "\x7fELF", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90\x00":
		return true
	}
	return false
}
