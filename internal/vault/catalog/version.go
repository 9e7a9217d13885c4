package catalog

import (
	"crypto/sha1"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"io/fs"
	"strconv"
)

// An ID names a content. It is the id that git gives a blob with the same bytes, so a
// file that git already holds needs no second copy.
type ID [sha1.Size]byte

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// NewHash returns the hash that gives the ID of a content of the given size.
func NewHash(size int64) hash.Hash {
	h := sha1.New()
	h.Write(append(strconv.AppendInt([]byte("blob "), size, 10), 0))
	return h
}

// IDOf returns the ID of data.
func IDOf(data []byte) ID {
	h := NewHash(int64(len(data)))
	h.Write(data)
	return ID(h.Sum(nil))
}

// A Kind is what a path leads to.
type Kind uint8

// The kinds. Their numbers are stored.
const (
	Absent   Kind = iota
	File          // a regular file
	Database      // a SQLite file; its content has its write-ahead log applied
	Link          // its content is its target
	Folder
	Objects // one of git's folders of object files, which are kept by hard link
	Special // a pipe, socket or device
)

// HasContent reports whether something of this kind has bytes to keep.
func (k Kind) HasContent() bool { return k == File || k == Database || k == Link }

// A Gap is why there is no copy.
type Gap uint8

// The gaps. Their numbers are stored.
const (
	NoGap Gap = iota
	NoTime
	NoRoom
	Unreadable
	Unsteady
	TooLarge
	Forgotten
	Dropped

	// What has one of these is left out altogether: its changes are not even seen.
	Rebuildable
	Excluded
	Crowded
	NotAFile
	SideFile

	gapCount
)

var gapReasons = [gapCount]string{
	NoTime:      "there was no time to copy it",
	NoRoom:      "there was no room for it (undo.max_size, or the disk's last 1 GiB)",
	Unreadable:  "it could not be read",
	Unsteady:    "it kept changing while it was read",
	TooLarge:    "it is larger than undo.max_file",
	Forgotten:   "the vault was told to forget it",
	Dropped:     "its copy was dropped or damaged",
	Rebuildable: "it is untracked build output",
	Excluded:    "undo.exclude names it",
	Crowded:     "the workspace has too many files to look at",
	NotAFile:    "it is a pipe, socket or device",
	SideFile:    "it is kept as part of its database",
}

// String gives the reason as a clause: "it is larger than undo.max_file".
func (g Gap) String() string { return gapReasons[g] }

// LeftOut reports whether changes to what has this gap go unseen.
func (g Gap) LeftOut() bool { return g >= Rebuildable }

// A Version is what was at a path at one moment. The zero value is nothing.
type Version struct {
	Size     int64
	Modified int64 // in nanoseconds since 1970
	// Stamp is a digest of the file's times and inode, which any write changes.
	Stamp uint64
	ID    ID // zero if the content was not read
	Perm  fs.FileMode
	Kind  Kind
	Gap   Gap
	Flags Flags
}

// Flags are facts about a Version.
type Flags uint8

// The flags. Their values are stored.
const (
	// InGit marks content that is not in the catalog, since one of git's object files has it.
	InGit Flags = 1 << iota
	// Recent marks a file read so soon after a write that another write could leave its stamp alone.
	Recent
	// Precious marks a database or a secret.
	Precious
	// Bulk marks what could most likely be made again: ignored output, or a clean tracked file.
	Bulk
	// HoldsWork marks a folder that is named like build output but has tracked files.
	HoldsWork
)

// Has reports whether the version has the flag.
func (v Version) Has(f Flags) bool { return v.Flags&f != 0 }

// Exists reports whether there was anything at the path.
func (v Version) Exists() bool { return v.Kind != Absent }

// SameContent reports whether two versions hold the same, whatever their modes.
// Where one was not read, their stamps decide.
func (v Version) SameContent(o Version) bool {
	switch {
	case !v.Kind.HasContent() || !o.Kind.HasContent():
		return v.Kind == o.Kind
	case (v.Kind == Link) != (o.Kind == Link):
		return false
	case v.ID == ID{} || o.ID == ID{}:
		return v.Stamp == o.Stamp
	}
	return v.ID == o.ID
}

// Same reports whether two versions have the same content and mode.
func (v Version) Same(o Version) bool { return v.SameContent(o) && v.Perm == o.Perm }

const versionSize = 3*8 + 4 + 3 + len(ID{})

func (v Version) appendTo(b []byte) []byte {
	b = binary.LittleEndian.AppendUint64(b, uint64(v.Size))
	b = binary.LittleEndian.AppendUint64(b, uint64(v.Modified))
	b = binary.LittleEndian.AppendUint64(b, v.Stamp)
	b = binary.LittleEndian.AppendUint32(b, uint32(v.Perm))
	return append(append(b, byte(v.Kind), byte(v.Gap), byte(v.Flags)), v.ID[:]...)
}

func decodeVersion(b []byte) (v Version, ok bool) {
	if len(b) < versionSize {
		return v, false
	}
	v = Version{
		Size: int64(binary.LittleEndian.Uint64(b)), Modified: int64(binary.LittleEndian.Uint64(b[8:])),
		Stamp: binary.LittleEndian.Uint64(b[16:]), Perm: fs.FileMode(binary.LittleEndian.Uint32(b[24:])),
		Kind: Kind(b[28]), Gap: Gap(b[29]), Flags: Flags(b[30]), ID: ID(b[31:versionSize]),
	}
	return v, v.Size >= 0 && v.Kind <= Special && v.Gap < gapCount
}
