package catalog

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

// A content is stored in chunks, cut where its own bytes say, so that two versions of a
// large file share all but the chunks around a change, even when the rest has shifted.
const (
	minChunk = 8 << 10
	maxChunk = 64 << 10
	cutBits  = 14 // a cut comes about every 2^14 bytes after minChunk
)

// RowOverhead is about what a blob costs besides its bytes.
const RowOverhead = 96

// ErrNoCopy means that the catalog does not hold a content.
var ErrNoCopy = errors.New("the vault has no copy")

// gear gives each byte a fixed, well-mixed number.
var gear = sync.OnceValue(func() *[256]uint64 {
	var table [256]uint64
	for i := range table {
		for _, b := range IDOf([]byte{byte(i)}) {
			table[i] = table[i]<<8 | uint64(b)
		}
	}
	return &table
})

// cut returns the length of the first chunk of data.
func cut(data []byte) int {
	table, rolling := gear(), uint64(0)
	for i := minChunk; i < len(data); i++ {
		if rolling = rolling<<1 + table[data[i]]; rolling>>(64-cutBits) == 0 {
			return i + 1
		}
	}
	return len(data)
}

// Has reports whether the catalog holds a content.
func (c *Catalog) Has(id ID) (bool, error) {
	return c.one("SELECT 1 FROM blobs WHERE id = ?", []any{id[:]}, new(int))
}

// About returns the note that was stored with a content.
func (c *Catalog) About(id ID) (about string, err error) {
	_, err = c.one("SELECT about FROM blobs WHERE id = ?", []any{id[:]}, &about)
	return about, err
}

// Put stores the size bytes of r, with a note about them, and returns their id. It calls
// spend before each piece that it adds. If that or anything else fails, nothing is stored.
func (c *Catalog) Put(r io.Reader, size int64, about string, spend func(bytes int64) error) (id ID, err error) {
	if size <= maxChunk {
		data := make([]byte, size)
		if _, err := io.ReadFull(r, data); err != nil {
			return id, err
		}
		id = IDOf(data)
		return id, c.add(id, size, about, nil, data, spend)
	}
	if err := c.script("SAVEPOINT put"); err != nil {
		return id, err
	}
	if id, err = c.putChunks(r, size, about, spend); err != nil {
		// If this fails, SQLite has rolled everything back, which is then the greater fault.
		if undone := c.script("ROLLBACK TO put"); undone != nil {
			return id, fmt.Errorf("the vault could not be written: %s", err.Error())
		}
	}
	return id, errors.Join(err, c.script("RELEASE put"))
}

func (c *Catalog) putChunks(r io.Reader, size int64, about string, spend func(int64) error) (id ID, err error) {
	whole, in := NewHash(size), bufio.NewReaderSize(r, 4*maxChunk)
	var parts []byte
	for left := size; left > 0; {
		chunk, err := in.Peek(int(min(left, maxChunk)))
		if err != nil {
			return id, err
		}
		chunk = chunk[:cut(chunk)]
		part := IDOf(chunk)
		if err := c.add(part, int64(len(chunk)), "", nil, chunk, spend); err != nil {
			return id, err
		}
		whole.Write(chunk)
		parts, left = append(parts, part[:]...), left-int64(len(chunk))
		_, _ = in.Discard(len(chunk)) // it has been peeked
	}
	id = ID(whole.Sum(nil))
	return id, c.add(id, size, about, parts, nil, spend)
}

func (c *Catalog) add(id ID, size int64, about string, parts, data []byte, spend func(int64) error) error {
	if has, err := c.Has(id); err != nil || has {
		return err
	}
	if err := spend(int64(len(parts)+len(data)) + RowOverhead); err != nil {
		return err
	}
	return c.exec("INSERT OR FAIL INTO blobs VALUES (?, ?, ?, ?, ?)", id[:], size, about, parts, data)
}

// Copy writes a content to w. If the bytes turn out not to be the ones that were stored,
// it fails, and what it has written must be thrown away.
func (c *Catalog) Copy(w io.Writer, id ID) error {
	var size int64
	var parts, data []byte
	if found, err := c.one("SELECT size, parts, data FROM blobs WHERE id = ?", []any{id[:]}, &size, &parts, &data); err != nil {
		return err
	} else if !found {
		return ErrNoCopy
	}
	h := NewHash(size)
	w = io.MultiWriter(w, h)
	if _, err := w.Write(data); err != nil {
		return err
	}
	for _, part := range splitIDs(parts) {
		data = nil
		if _, err := c.one("SELECT data FROM blobs WHERE id = ?", []any{part[:]}, &data); err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	if ID(h.Sum(nil)) != id {
		return fmt.Errorf("%w: the one that it made is damaged", ErrNoCopy)
	}
	return nil
}

func splitIDs(parts []byte) []ID {
	var ids []ID
	for part := range slices.Chunk(parts, len(ID{})) {
		if len(part) == len(ID{}) {
			ids = append(ids, ID(part))
		}
	}
	return ids
}

// Costs returns the room that each blob takes, not counting its parts.
func (c *Catalog) Costs() (map[ID]int64, error) {
	costs := map[ID]int64{}
	var id []byte
	var cost int64
	err := c.each("SELECT id, coalesce(length(parts), length(data), 0) FROM blobs", nil, []any{&id, &cost}, func() error {
		if len(id) == len(ID{}) {
			costs[ID(id)] = cost + RowOverhead
		}
		return nil
	})
	return costs, err
}

// Parts returns the chunks of a content of the given size, if it has any.
func (c *Catalog) Parts(id ID, size int64) ([]ID, error) {
	if size <= maxChunk {
		return nil, nil
	}
	var parts []byte
	_, err := c.one("SELECT parts FROM blobs WHERE id = ?", []any{id[:]}, &parts)
	return splitIDs(parts), err
}

// Chunked returns the ids of the contents that have parts.
func (c *Catalog) Chunked() ([]ID, error) {
	var ids []ID
	var id []byte
	err := c.each("SELECT id FROM blobs WHERE size > ?", []any{maxChunk}, []any{&id}, func() error {
		ids = append(ids, splitIDs(id)...)
		return nil
	})
	return ids, err
}

// Drop deletes a blob. A content must go no later than any of its parts.
func (c *Catalog) Drop(id ID) error { return c.exec("DELETE FROM blobs WHERE id = ?", id[:]) }
