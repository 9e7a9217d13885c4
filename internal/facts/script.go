package facts

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/interlock/interlock/assess"
)

const (
	headSize = 8 << 10
	// maxRow is the longest line that can be left out of a dump as rows.
	maxRow = 2 << 20
)

var errStatements = fmt.Errorf("besides its rows it has more than the limit of %d MiB", maxText>>20)

// partOfText answers a NeedText with a Ref: the file's "head", or its "sql".
func (l *look) partOfText(f *assess.Fact) error {
	file, _, err := open(f.Real)
	if err != nil {
		return err
	}
	defer file.Close()
	digest := sha256.New()
	source := io.TeeReader(timely{l, file}, digest)
	var text []byte
	if f.Need.Ref == "head" {
		text, err = io.ReadAll(io.LimitReader(source, headSize))
	} else if source, err = unpacked(source); err == nil {
		text, err = withoutRows(timely{l, source}, f.Size)
	}
	if err == nil {
		f.Text, f.Digest = string(text)+"\n", hex.EncodeToString(digest.Sum(nil))
	}
	return err
}

// unpacked returns what a compressed stream holds, and any other stream as it is.
func unpacked(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(4) // a shorter file is not compressed
	switch magic := string(head); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		return gzip.NewReader(buffered)
	case strings.HasPrefix(magic, "BZh"):
		return bzip2.NewReader(buffered), nil
	case magic == "\xfd7zX", magic == "\x28\xb5\x2f\xfd", magic == "\x04\x22\x4d\x18", magic == "PK\x03\x04":
		return nil, errors.New("only gzip and bzip2 are unpacked")
	}
	return buffered, nil
}

// withoutRows returns SQL without the lines that only hold data, which are nearly all
// of a dump. Any line that could be something else is kept.
func withoutRows(r io.Reader, size int64) ([]byte, error) {
	const smallFile = 16 << 10
	room := maxRow
	if size < smallFile {
		room = smallFile
	}
	lines := bufio.NewReaderSize(r, room)
	var kept []byte
	copying, whole := false, true
	for {
		line, err := lines.ReadSlice('\n')
		ends := !errors.Is(err, bufio.ErrBufferFull)
		trimmed := bytes.TrimSpace(line)
		switch {
		case copying:
			copying = !whole || string(trimmed) != `\.`
		case whole && ends && onlyRows(trimmed):
		default:
			kept = append(kept, line...)
			copying = whole && bytes.HasPrefix(line, []byte("COPY ")) && bytes.HasSuffix(trimmed, []byte(" FROM stdin;"))
		}
		switch whole = ends; {
		case len(kept) > maxText:
			return nil, errStatements
		case errors.Is(err, io.EOF):
			return kept, nil
		case err != nil && ends:
			return nil, err
		}
	}
}

// onlyRows reports whether line is one whole INSERT, or a row in the middle of one.
func onlyRows(line []byte) bool {
	const insert = "INSERT INTO "
	last := len(line) - 1
	isInsert := len(line) > len(insert) && bytes.EqualFold(line[:len(insert)], []byte(insert)) && line[last] == ';' &&
		(bytes.Contains(line, []byte("VALUES")) || bytes.Contains(line, []byte("values")))
	isRow := len(line) > 2 && line[0] == '(' && strings.IndexByte("0123456789'-", line[1]) >= 0 && line[last] == ','
	if !isInsert && !isRow {
		return false
	}
	// Databases differ on whether a backslash escapes a quote. If that matters, the
	// line must be plain as MySQL reads it, and harmless however another does.
	return isPlain(line[:last], true) && (!bytes.Contains(line, []byte(`\'`)) || isPlain(line[:last], false) || !mayDestroy(line))
}

// isPlain reports whether text closes each of its strings, and has no semicolon,
// comment or client's command outside them.
func isPlain(text []byte, backslashes bool) bool {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\' && backslashes:
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"' || c == '`':
			quote = c
		case c == ';' || c == '#' || c == '$' || c == '\\' || c == '*' || c == '-' && i > 0 && text[i-1] == '-':
			return false
		case c == ')' && i+2 < len(text) && text[i+1] == ' ' && mayDestroy(text[i:min(i+len(") TRUNCATE"), len(text))]):
			return false // SQL Server needs no semicolon
		}
	}
	return quote == 0
}

func mayDestroy(text []byte) bool {
	text = bytes.ToUpper(text)
	for _, verb := range [...]string{"DROP ", "TRUNCATE", "DELETE ", "UPDATE "} {
		if bytes.Contains(text, []byte(verb)) {
			return true
		}
	}
	return false
}
