// Package diff reads unified diffs, as git and diff -u write them and as
// people and models write them by hand.
//
// A hunk's header is never trusted to make a change look smaller: lines that
// run past the count it announces, or have no header at all, are still counted.
// Text that names no file is an error, not an empty change.
package diff

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A File is what a diff does to one file.
type File struct {
	Path    string // after the change, or before it if Deleted
	From    string // the earlier path of a renamed file
	Created bool
	Deleted bool
	Binary  bool
	Added   []string // without the leading "+"
	Removed []string // without the leading "-"
	// Head holds the first lines of the file as it was or, if Created, as it
	// will be, when a hunk shows them.
	Head []string
}

// HeadLines is how much of the top of a file Head keeps.
const HeadLines = 10

// Lines is the number of lines added and removed.
func (f File) Lines() int { return len(f.Added) + len(f.Removed) }

// PureRename reports whether the file moves and its content stays.
func (f File) PureRename() bool { return f.From != "" && f.Lines() == 0 && !f.Binary }

// Parse returns the files of a diff in the order they appear. Blank text is an
// empty change. Commit messages and other text between files are skipped.
func Parse(text string) ([]File, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	p := parser{text: text}
	for p.pos < len(text) {
		if err := p.step(); err != nil {
			return nil, fmt.Errorf("line %d: %w", strings.Count(text[:p.pos], "\n")+1, err)
		}
	}
	if len(p.files) == 0 && strings.TrimSpace(text) != "" {
		if strings.Contains(text, "\x1b[") {
			return nil, errors.New("it has colour codes: make it with --no-color")
		}
		return nil, errors.New(`not a unified diff: it has no "diff --git" line, nor "---" and "+++" lines`)
	}
	return p.files, nil
}

// mailedDate ends the first line of every patch that git formats for mail.
const mailedDate = " Mon Sep 17 00:00:00 2001"

type parser struct {
	text     string
	pos      int
	files    []File
	inHeader bool // between "diff --git" and the file's "+++" line
	inPatch  bool // a file has been named since the last commit message
}

// lineAt returns the line that starts at pos, without its ending, and where the next starts.
func (p *parser) lineAt(pos int) (line string, next int) {
	line, _, found := strings.Cut(p.text[pos:], "\n")
	if next = pos + len(line); found {
		next++
	}
	return strings.TrimSuffix(line, "\r"), next
}

func (p *parser) last() *File { return &p.files[len(p.files)-1] }

// names reports whether a "---" line and a "+++" line come next.
func (p *parser) names() (before, after string, next int, ok bool) {
	first, next := p.lineAt(p.pos)
	if before, ok = strings.CutPrefix(first, "--- "); ok {
		var second string
		second, next = p.lineAt(next)
		after, ok = strings.CutPrefix(second, "+++ ")
	}
	return before, after, next, ok
}

func (p *parser) step() error {
	if before, after, next, ok := p.names(); ok {
		if !p.inHeader {
			p.files = append(p.files, File{})
		}
		p.inHeader, p.inPatch = false, true
		p.last().name(before, after)
		p.pos = next
		return nil
	}
	line, next := p.lineAt(p.pos)
	line = strings.TrimRight(line, " ")
	if path, ok := gitHeader(line); ok {
		p.files = append(p.files, File{Path: path})
		p.inHeader, p.inPatch = true, true
		p.pos = next
		return nil
	}
	switch {
	case strings.HasPrefix(line, "@@"):
		if len(p.files) == 0 {
			return errors.New(`a hunk comes before any file is named by "---" and "+++" lines`)
		}
		p.inHeader = false
		p.pos = next
		p.hunk(parseRange(line))
	case p.inHeader && (p.last().attribute(line) || p.last().Binary && !strings.HasPrefix(line, "From ")):
		p.pos = next
	case strings.HasPrefix(line, "Binary files "):
		p.files = append(p.files, File{Path: binaryName(line), Binary: true})
		p.pos = next
	case strings.HasPrefix(line, "From ") && strings.HasSuffix(line, mailedDate):
		p.inHeader, p.inPatch = false, false
		p.pos = next
	case p.inPatch && line != "--" && line != "---" && (strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-")):
		p.inHeader = false
		p.hunk(span{columns: 1}) // one that has no header, or goes on after a bare line
	default:
		p.inHeader = false
		p.pos = next
	}
	return nil
}

// attribute applies one of git's extended header lines, and reports whether line is one.
func (f *File) attribute(line string) bool {
	for _, prefix := range [...]string{"rename from ", "rename to ", "copy to ", "new file", "deleted file", "Binary files ", "GIT binary patch",
		"copy from ", "index ", "mode ", "old mode ", "new mode ", "similarity ", "dissimilarity "} {
		rest, ok := strings.CutPrefix(line, prefix)
		if !ok {
			continue
		}
		switch prefix {
		case "rename from ":
			f.From = unquote(rest)
		case "rename to ":
			f.Path = unquote(rest)
		case "copy to ":
			f.Path, f.Created = unquote(rest), true
		case "new file":
			f.Created = true
		case "deleted file":
			f.Deleted = true
		case "Binary files ", "GIT binary patch":
			f.Binary = true
		}
		return true
	}
	return false
}

// A span is what a hunk's header announces.
type span struct {
	columns  int // of markers: 1, or the number of parents in a combined diff
	atTop    bool
	old, new int // lines left to read
}

func parseRange(header string) span {
	s := span{columns: max(len(header)-len(strings.TrimLeft(header, "@"))-1, 1)}
	ranges, _, _ := strings.Cut(strings.TrimLeft(header, "@"), "@@")
	for field := range strings.FieldsSeq(ranges) {
		first, length, hasLength := strings.Cut(field[1:], ",")
		n := 1
		if hasLength {
			n, _ = strconv.Atoi(length) // a header without numbers announces nothing
		}
		switch field[0] {
		case '-':
			s.old, s.atTop = n, first == "0" || first == "1"
		case '+':
			s.new = n
		}
	}
	return s
}

func (p *parser) hunk(s span) {
	f := p.last()
	for p.pos < len(p.text) && !p.endsHunk(s) {
		line, next := p.lineAt(p.pos)
		cut := min(s.columns, len(line))
		markers, content := line[:cut], line[cut:]
		p.pos = next
		inOld := true
		switch {
		case strings.HasPrefix(markers, `\`):
			continue
		case strings.Contains(markers, "+"):
			f.Added = append(f.Added, content)
			s.new--
			inOld = false
		case strings.Contains(markers, "-"):
			f.Removed = append(f.Removed, content)
			s.old--
		default:
			s.old--
			s.new--
		}
		if s.atTop && inOld != f.Created && len(f.Head) < HeadLines {
			f.Head = append(f.Head, content)
		}
	}
}

// endsHunk reports whether the next line is no part of the hunk.
func (p *parser) endsHunk(s span) bool {
	line, _ := p.lineAt(p.pos)
	spent := s.old <= 0 && s.new <= 0
	if _, _, next, ok := p.names(); ok {
		// The pair may also be a removed "-- comment" and an added "++ line".
		following, _ := p.lineAt(next)
		return s.old <= 0 || s.new <= 0 || strings.HasPrefix(following, "@@") && (s.old != 1 || s.new != 1)
	}
	if _, ok := gitHeader(line); ok || strings.HasPrefix(line, "@@") {
		return true
	}
	if line == "" || strings.IndexByte(` +-\`, line[0]) >= 0 {
		return spent && line == "-- " // the signature of a mailed patch
	}
	return spent // until then, a context line that lost its leading space
}
