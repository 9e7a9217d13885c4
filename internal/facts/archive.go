package facts

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess"
)

var errUnpacked = fmt.Errorf("there is more than %d MiB to unpack", maxUnpacked>>20)

// An unpacking compares an archive's members with the files in their way.
type unpacking struct {
	*look
	dest string
	// strip is how many leading folders go from each name; all of them if negative.
	strip int

	members  int
	unpacked int64
	replaced []string
}

func (l *look) archive(f *assess.Fact) error {
	info, err := l.stat(f)
	if info == nil || len(f.Need.Args) != 1 {
		return err
	}
	dest, info, err := l.locate(f.Need.Args[0], true, 0)
	if info == nil {
		return err
	}
	u := &unpacking{look: l, dest: dest, strip: -1}
	if f.Need.Ref != "all" {
		if u.strip, err = strconv.Atoi("0" + f.Need.Ref); err != nil {
			return fmt.Errorf("%q is not a number of folders", f.Need.Ref)
		}
	}
	file, size, err := open(f.Real)
	if err != nil {
		return err
	}
	defer file.Close()
	err = u.read(file, size)
	slices.Sort(u.replaced)
	f.Matches = slices.Compact(u.replaced)
	return err
}

// read tells the formats apart by their first bytes.
func (u *unpacking) read(file *os.File, size int64) error {
	buffered := bufio.NewReader(file)
	magic, _ := buffered.Peek(3) // a shorter file fails as a tar
	switch {
	case strings.HasPrefix(string(magic), "PK"):
		return u.readZip(file, size)
	case strings.HasPrefix(string(magic), "\x1f\x8b"):
		stream, err := gzip.NewReader(buffered)
		if err != nil {
			return err
		}
		return u.readTar(stream)
	case string(magic) == "BZh":
		return u.readTar(bzip2.NewReader(buffered))
	}
	return u.readTar(buffered)
}

func (u *unpacking) readTar(stream io.Reader) error {
	r := tar.NewReader(timely{u.look, stream})
	for {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if u.unpacked += h.Size; h.Size > maxUnpacked || u.unpacked > maxUnpacked {
			return errUnpacked
		}
		if err := u.member(h.Name, h.Size, func() (io.ReadCloser, error) { return io.NopCloser(r), nil }); err != nil {
			return err
		}
	}
}

func (u *unpacking) readZip(file *os.File, size int64) error {
	// The whole list of names is read at once, and held in memory.
	source := &rationed{file, maxZipNames}
	r, err := zip.NewReader(source, size)
	if err != nil {
		return err
	}
	source.left = maxUnpacked
	for _, m := range r.File {
		if err := u.member(m.Name, m.FileInfo().Size(), m.Open); err != nil {
			return err
		}
	}
	return nil
}

// member notes the file that one member would replace, unless that changes nothing.
func (u *unpacking) member(name string, size int64, content func() (io.ReadCloser, error)) error {
	if u.members++; u.members > maxEntries {
		return errEntries
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
	skipped := u.strip
	if skipped < 0 {
		skipped = max(len(parts)-1, 0)
	}
	p := path.Join(u.dest, path.Join("/", strings.Join(parts[min(skipped, len(parts)):], "/")))
	if info, err := os.Stat(p); err == nil && info.Mode().IsRegular() && (info.Size() != size || !u.holdsSame(p, info, content)) {
		if u.replaced = append(u.replaced, p); len(u.replaced) > maxItems {
			return errItems
		}
	}
	return u.expired()
}

func (u *unpacking) holdsSame(p string, info os.FileInfo, content func() (io.ReadCloser, error)) bool {
	if info.Size() > maxUnpacked {
		return false
	}
	r, err := content()
	if err != nil {
		return false
	}
	defer r.Close()
	digest := sha256.New()
	if _, err := io.CopyN(digest, timely{u.look, r}, info.Size()); err != nil {
		return false
	}
	there, err := u.readContent(p, info, "")
	return err == nil && there.digest == hex.EncodeToString(digest.Sum(nil))
}

// A timely reader fails once the look has run out of time.
type timely struct {
	look *look
	r    io.Reader
}

func (t timely) Read(p []byte) (int, error) {
	if err := t.look.expired(); err != nil {
		return 0, err
	}
	return t.r.Read(p)
}

// A rationed file fails once too much of it has been read.
type rationed struct {
	file *os.File
	left int
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= len(p); r.left < 0 {
		return 0, errEntries
	}
	return r.file.ReadAt(p, offset)
}
