package catalog

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
)

// An Entry is one name in a folder.
type Entry struct {
	Name string
	Version
}

// A Listing is a folder as it was last seen.
type Listing struct {
	// Stamp is the folder's own, which changes when a name comes or goes. Zero matches nothing.
	Stamp uint64
	// Rules is a digest of the policy that decided which entries are left out.
	Rules uint32
	// Whole says that Entries has every name. Otherwise only the names that some step
	// was about are there, even those that were absent.
	Whole bool
	// GitDir says that the folder is a repository's own, such as .git.
	GitDir bool
	// Entries is sorted by name.
	Entries []Entry
}

// Find returns where the name is among the entries, or where it would go.
func (l *Listing) Find(name string) (i int, found bool) {
	return slices.BinarySearchFunc(l.Entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
}

// A Packed is a Listing as it is stored: a checksum, the listing's own fields, the
// number of entries, their versions, and their names, each followed by a slash.
type Packed []byte

const headerSize = 4 + 8 + 4 + 2 + 4

// Pack encodes the listing.
func (l *Listing) Pack() Packed {
	b := make([]byte, headerSize, headerSize+len(l.Entries)*(versionSize+16))
	binary.LittleEndian.PutUint64(b[4:], l.Stamp)
	binary.LittleEndian.PutUint32(b[12:], l.Rules)
	b[16], b[17] = bit(l.Whole), bit(l.GitDir)
	var names []byte
	count := uint32(0)
	for _, e := range l.Entries {
		if e.Exists() || !l.Whole {
			b, names, count = e.appendTo(b), append(append(names, e.Name...), '/'), count+1
		}
	}
	binary.LittleEndian.PutUint32(b[18:], count)
	b = append(b, names...)
	binary.LittleEndian.PutUint32(b, crc32.ChecksumIEEE(b[4:]))
	return b
}

// Count returns the number of entries.
func (p Packed) Count() int {
	if len(p) < headerSize {
		return 0
	}
	return min(int(binary.LittleEndian.Uint32(p[18:])), len(p)/versionSize)
}

// Unpack decodes the listing. One that is damaged comes back as a folder of which nothing is known.
func (p Packed) Unpack() Listing {
	count := p.Count()
	if len(p) < headerSize+count*versionSize || binary.LittleEndian.Uint32(p) != crc32.ChecksumIEEE(p[4:]) {
		return Listing{}
	}
	l := Listing{
		Stamp: binary.LittleEndian.Uint64(p[4:]), Rules: binary.LittleEndian.Uint32(p[12:]),
		Whole: p[16] != 0, GitDir: p[17] != 0, Entries: make([]Entry, count),
	}
	names := string(p[headerSize+count*versionSize:])
	for i := range l.Entries {
		e := &l.Entries[i]
		var named, valid bool
		e.Name, names, named = strings.Cut(names, "/")
		e.Version, valid = decodeVersion(p[headerSize+i*versionSize:])
		if !named || !valid || e.Name == "" || e.Name == "." || e.Name == ".." {
			return Listing{}
		}
	}
	return l
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// Listings returns every folder's listing, by path.
func (c *Catalog) Listings() (map[string]Packed, error) {
	all := map[string]Packed{}
	var path string
	var listing []byte
	err := c.each("SELECT path, listing FROM folders", nil, []any{&path, &listing}, func() error {
		all[path] = listing
		return nil
	})
	return all, err
}

// Listing returns one folder's listing, or nil.
func (c *Catalog) Listing(path string) (Packed, error) {
	var listing []byte
	_, err := c.one("SELECT listing FROM folders WHERE path = ?", []any{raw(path)}, &listing)
	return listing, err
}

// SaveListing stores a folder's listing. A nil one removes it.
func (c *Catalog) SaveListing(path string, listing Packed) error {
	if listing == nil {
		return c.exec("DELETE FROM folders WHERE path = ?", raw(path))
	}
	return c.exec("INSERT INTO folders VALUES (?1, ?2) ON CONFLICT (path) DO UPDATE SET listing = ?2", raw(path), []byte(listing))
}

// A Repository is a git repository as it was last seen.
type Repository struct {
	GitDir, Root string
	// Stamp changes whenever a ref may have. Zero matches nothing.
	Stamp uint64
	// Refs is their encoding, which is empty if git could not read them.
	Refs string
}

// Repositories returns the repositories, by git folder.
func (c *Catalog) Repositories() (map[string]Repository, error) {
	all := map[string]Repository{}
	var r Repository
	var stamp int64
	err := c.each("SELECT git_dir, root, stamp, refs FROM repositories", nil, []any{&r.GitDir, &r.Root, &stamp, &r.Refs}, func() error {
		r.Stamp = uint64(stamp)
		all[r.GitDir] = r
		return nil
	})
	return all, err
}

// SaveRepository stores a repository.
func (c *Catalog) SaveRepository(r Repository) error {
	return c.exec("REPLACE INTO repositories VALUES (?, ?, ?, ?)", raw(r.GitDir), raw(r.Root), int64(r.Stamp), raw(r.Refs))
}

// DropRepository forgets a repository that is gone.
func (c *Catalog) DropRepository(gitDir string) error {
	return c.exec("DELETE FROM repositories WHERE git_dir = ?", raw(gitDir))
}
