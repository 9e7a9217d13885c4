// Package confedit edits other programs' JSON and TOML settings in place.
//
// An edit changes only the bytes it must: comments, order, indentation, line endings and a
// UTF-8 byte order mark stay, and deleting what was added gives the old bytes back
// (TestAddingThenDeletingRestoresTheBytes). The text is parsed again after every edit, so a
// document never holds anything that its syntax refuses.
package confedit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/textfile"
)

const bom = "\ufeff"

// A Path names a value by the keys that lead to it. A list's item is named by its index.
type Path []string

// To returns the path of a value below p.
func (p Path) To(keys ...string) Path { return slices.Concat(p, keys) }

// At returns the path of item i of the list at p.
func (p Path) At(i int) Path { return p.To(strconv.Itoa(i)) }

func (p Path) split() (Path, string) { return p[:len(p)-1], p[len(p)-1] }

func (p Path) within(outer Path) bool {
	return len(p) >= len(outer) && slices.Equal(p[:len(outer)], outer)
}

// A tree is one parse of a text. Its edits return the new text.
type tree interface {
	get(Path) json.RawMessage
	keys(Path) []string
	set(Path, any) (string, error)
	insert(list Path, index int, item any) (string, error)
	rename(p Path, key string) (string, error)
	remove(Path) (string, error)
}

// A Doc is a settings file being edited. After an edit fails, later ones do nothing and
// Bytes reports the failure.
type Doc struct {
	parse  func(string) (tree, error)
	prefix string
	text   string
	tree   tree
	edits  int
	err    error
}

// Parse reads a file's content: TOML if its name says so, and otherwise JSON with comments and
// trailing commas. A file with no value in it is an empty document. UTF-16, which no host
// reads, becomes UTF-8.
func Parse(name string, data []byte) (*Doc, error) {
	d := &Doc{parse: parseJSON, text: string(data)}
	if strings.HasSuffix(name, ".toml") {
		d.parse = parseTOML
	}
	if rest, ok := strings.CutPrefix(d.text, bom); ok {
		d.prefix, d.text = bom, rest
	} else if bytes.IndexByte(data, 0) >= 0 {
		d.text = textfile.Decode(data)
	}
	var err error
	if d.tree, err = d.parse(d.text); err != nil {
		return nil, err
	}
	return d, nil
}

// Bytes returns the edited file.
func (d *Doc) Bytes() ([]byte, error) { return []byte(d.prefix + d.text), d.err }

// Edits counts the edits that changed the text.
func (d *Doc) Edits() int { return d.edits }

// Has reports whether there is a value at p.
func (d *Doc) Has(p Path) bool { return d.tree.get(p) != nil }

// Get decodes the value at p into v, as JSON. It reports whether there was one that fits.
func (d *Doc) Get(p Path, v any) bool { return json.Unmarshal(d.tree.get(p), v) == nil }

// Keys lists an object's keys or a list's indexes, in the file's order.
func (d *Doc) Keys(p Path) []string { return d.tree.keys(p) }

// Set puts v at p, creating the objects on the way. An equal value is left as it is written.
func (d *Doc) Set(p Path, v any) {
	if !sameJSON(d.tree.get(p), v) {
		d.apply(d.tree.set(p, v))
	}
}

// Insert puts item at index in the list at p, creating the list if there is none.
func (d *Doc) Insert(p Path, index int, item any) {
	if !d.Has(p) || sameJSON(d.tree.get(p), nil) {
		d.Set(p, []any{item})
		return
	}
	d.apply(d.tree.insert(p, index, item))
}

// Rename gives the member at p another key.
func (d *Doc) Rename(p Path, key string) { d.apply(d.tree.rename(p, key)) }

// Delete removes the value at p, if there is one. Comments beside it stay.
func (d *Doc) Delete(p Path) {
	if d.Has(p) {
		d.apply(d.tree.remove(p))
	}
}

// Prune deletes the object or list at p if it is empty, and then each parent that this empties.
func (d *Doc) Prune(p Path) {
	for ; len(p) > 0 && len(d.Keys(p)) == 0; p, _ = p.split() {
		d.Delete(p)
	}
}

// Try makes all of a group of edits, or none and says why.
func (d *Doc) Try(edits func()) error {
	before := *d
	edits()
	err := d.err
	if err != nil {
		*d = before
	}
	return err
}

func (d *Doc) apply(text string, err error) {
	if d.err != nil {
		return
	}
	if err != nil {
		d.err = err
		return
	}
	t, err := d.parse(text)
	if err != nil {
		d.err = fmt.Errorf("it is laid out in a way that cannot be edited safely: %w", err)
		return
	}
	d.text, d.tree = text, t
	d.edits++
}

func sameJSON(have json.RawMessage, want any) bool {
	var a, b any
	if json.Unmarshal(have, &a) != nil || json.Unmarshal([]byte(compact(want)), &b) != nil {
		return false
	}
	return compact(a) == compact(b)
}

// compact encodes v on one line. It returns "" for a value that JSON cannot hold.
func compact(v any) string {
	data, _ := canon.Plain(v)
	return string(data)
}
