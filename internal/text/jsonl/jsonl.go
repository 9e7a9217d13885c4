// Package jsonl reads one JSON request a line in bounded memory, so that a bad
// line can be answered, by its id, and the next one read.
package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/interlock/interlock/internal/text/canon"
)

const (
	// MaxLine leaves room for an envelope round an action of the largest size.
	MaxLine = canon.MaxBytes + 64<<10
	// tailBytes is how much of the end of an oversized line is searched for its id.
	tailBytes = 512
)

// A Line is one request, or the two ends of one that was too long to keep.
type Line struct {
	Text []byte
	tail []byte
}

// TooLong reports whether the line was longer than the Reader's Max, so that Text is only its start.
func (l Line) TooLong() bool { return l.tail != nil }

// ID returns the value of the line's "id", or nil. It is found in a line that is
// malformed further on, and at either end of one that is too long.
func (l Line) ID() json.RawMessage {
	id := canon.Member(l.Text, "id")
	if i := bytes.LastIndex(l.tail, []byte(`"id"`)); id == nil && i >= 0 {
		if end := slices.Concat([]byte("{"), l.tail[i:]); json.Valid(end) {
			id = canon.Member(end, "id")
		}
	}
	if canon.Check(id) != nil {
		return nil
	}
	return id
}

// A Reader reads lines.
type Reader struct {
	// Max is the length past which a line is too long. It starts as MaxLine.
	Max int

	in  *bufio.Reader
	err error
}

// NewReader returns a Reader of in.
func NewReader(in io.Reader) *Reader {
	return &Reader{Max: MaxLine, in: bufio.NewReaderSize(in, 32<<10)}
}

// Next returns the next line that is not blank, without the white space or byte
// order mark around it. The last needs no newline; after it comes io.EOF.
func (r *Reader) Next() (Line, error) {
	for r.err == nil {
		if l := r.read(); len(l.Text) > 0 || l.TooLong() {
			return l, nil
		}
	}
	return Line{}, r.err
}

func (r *Reader) read() (l Line) {
	for {
		chunk, err := r.in.ReadSlice('\n')
		if l.TooLong() {
			l.tail = append(l.tail, chunk...)
			l.tail = slices.Delete(l.tail, 0, len(l.tail)-tailBytes)
		} else if l.Text = append(l.Text, chunk...); len(l.Text) > r.Max {
			l.tail = slices.Clone(l.Text[len(l.Text)-tailBytes:])
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			l.Text, r.err = bytes.TrimSpace(bytes.TrimLeft(l.Text, "\ufeff")), err
			return l
		}
	}
}
