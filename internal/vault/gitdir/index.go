package gitdir

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// An Index is git's index, sorted by path and stage. It is read here, not by git, because
// only the file says how large and how old each tracked file was when git last saw it.
// The format is gitformat-index(5).
type Index []Staged

// A Staged is one entry of an index.
type Staged struct {
	// Path is relative to the work tree, and Object is the raw id.
	Path, Object  string
	Mode          uint32
	size, seconds uint32
	nanoseconds   uint32
	Stage         uint8
}

var errIndex = errors.New("the index is split, damaged or of an unknown format")

// ParseIndex reads an index file. No data is an empty index.
func ParseIndex(data []byte) (Index, error) {
	if len(data) == 0 {
		return nil, nil
	}
	// The file does not say whether its ids are SHA-1 or SHA-256, and the wrong size soon meets nonsense.
	index, err := parseIndex(data, 20)
	if err != nil {
		index, err = parseIndex(data, 32)
	}
	return index, err
}

func parseIndex(data []byte, idSize int) (Index, error) {
	const header, statSize, extended, nameBits = 12, 40, 0x4000, 0xfff
	be := binary.BigEndian
	if len(data) < header+idSize || string(data[:4]) != "DIRC" {
		return nil, errIndex
	}
	version, count := be.Uint32(data[4:]), int(be.Uint32(data[8:]))
	if version < 2 || version > 4 || count > len(data)/statSize {
		return nil, errIndex
	}
	index, rest, previous := make(Index, count), data[header:len(data)-idSize], ""
	for i := range index {
		at := statSize + idSize + 2
		if len(rest) < at+2 {
			return nil, errIndex
		}
		flags := be.Uint16(rest[at-2:])
		if flags&extended != 0 {
			at += 2
		}
		prefix := ""
		if version == 4 { // a path says how much of the one before to drop
			drop, n := offsetNumber(rest[at:])
			if n == 0 || drop > len(previous) {
				return nil, errIndex
			}
			prefix, at = previous[:len(previous)-drop], at+n
		}
		name, _, ended := bytes.Cut(rest[at:], []byte{0})
		if at += len(name) + 1; version < 4 {
			at = (at + 7) &^ 7
		}
		if !ended || at > len(rest) || min(len(prefix)+len(name), nameBits) != int(flags&nameBits) {
			return nil, errIndex
		}
		both := string(rest[statSize:statSize+idSize]) + prefix + string(name)
		previous = both[idSize:]
		index[i] = Staged{
			Path: previous, Object: both[:idSize], Mode: be.Uint32(rest[24:]), Stage: uint8(flags >> 12 & 3),
			seconds: be.Uint32(rest[8:]), nanoseconds: be.Uint32(rest[12:]), size: be.Uint32(rest[36:]),
		}
		rest = rest[at:]
	}
	for len(rest) > 0 { // the extensions; "link" means that the entries are in another file
		if len(rest) < 8 || string(rest[:4]) == "link" || int64(be.Uint32(rest[4:])) > int64(len(rest)-8) {
			return nil, errIndex
		}
		rest = rest[8+be.Uint32(rest[4:]):]
	}
	return index, nil
}

// offsetNumber reads git's variable-length number, and returns it with its length.
func offsetNumber(b []byte) (value, length int) {
	for i, c := range b[:min(len(b), 4)] {
		if value = value<<7 | int(c&0x7f); c < 0x80 {
			return value, i + 1
		}
		value++
	}
	return 0, 0
}

func (x Index) search(path string) int {
	i, _ := slices.BinarySearchFunc(x, path, func(s Staged, path string) int { return strings.Compare(s.Path, path) })
	return i
}

// At returns the entries for a path: none, one, or the sides of a conflict.
func (x Index) At(path string) Index {
	start := x.search(path)
	end := start
	for end < len(x) && x[end].Path == path {
		end++
	}
	return x[start:end]
}

// Tracks reports whether the index has the path, or anything in a folder of that name.
func (x Index) Tracks(path string) bool {
	i := x.search(path + "/")
	return len(x.At(path)) > 0 || i < len(x) && strings.HasPrefix(x[i].Path, path+"/")
}

// Saw reports whether git last saw the path with this size and time, so that it is likely unedited.
func (x Index) Saw(path string, size, modified int64) bool {
	at := x.At(path)
	if len(at) != 1 || at[0].size != uint32(size) || at[0].seconds != uint32(modified/1e9) {
		return false
	}
	return at[0].nanoseconds == 0 || at[0].nanoseconds == uint32(modified%1e9)
}

// Equal reports whether two indexes stage the same.
func (x Index) Equal(y Index) bool {
	return slices.EqualFunc(x, y, func(a, b Staged) bool {
		return a.Path == b.Path && a.Object == b.Object && a.Mode == b.Mode && a.Stage == b.Stage
	})
}

// Differences returns the paths that x and y stage differently.
func (x Index) Differences(y Index) []string {
	var paths []string
	for _, s := range slices.Concat(x, y) {
		if !x.At(s.Path).Equal(y.At(s.Path)) {
			paths = append(paths, s.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Objects returns the ids of the blobs that the entries stage.
func (x Index) Objects() []string {
	const submodule = 0o160000
	var ids []string
	for _, s := range x {
		if s.Mode != submodule {
			ids = append(ids, fmt.Sprintf("%x", s.Object))
		}
	}
	return ids
}

// Restage replaces the old entries of the repository's index with the wanted ones.
func (r Repository) Restage(ctx context.Context, old, wanted Index) error {
	var input strings.Builder
	for _, s := range old {
		fmt.Fprintf(&input, "0 %x\t%s\x00", s.Object, s.Path)
	}
	for _, s := range wanted {
		fmt.Fprintf(&input, "%o %x %d\t%s\x00", s.Mode, s.Object, s.Stage, s.Path)
	}
	_, err := r.git(ctx, input.String(), "update-index", "-z", "--index-info")
	return err
}

// IndexLocked reports whether a git command is writing the index.
func (r Repository) IndexLocked() bool {
	_, err := os.Lstat(r.Dir + "/index.lock")
	return err == nil
}
