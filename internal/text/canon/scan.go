package canon

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// A scanner reads one JSON value and, if write is set, appends its canonical
// form to out. Its recursion is bounded by maxDepth.
type scanner struct {
	in       []byte
	pos      int
	maxDepth int
	write    bool
	out      []byte
	key      []byte   // the last one read
	members  []member // of every object that is open, outermost first
}

// A member is one key of an object and where its "key":value text lies in out.
type member struct {
	key        []byte
	start, end int
}

func (s *scanner) fail(f Fault, what string) error {
	return &Error{f, fmt.Sprintf("not valid JSON: %s at byte %d", what, s.pos)}
}

func (s *scanner) unexpected(want string) error {
	if s.pos >= len(s.in) {
		return s.fail(Syntax, "the text ends where "+want+" should be")
	}
	for _, word := range [...]string{"NaN", "Infinity"} { // Python writes these
		if bytes.HasPrefix(s.in[s.pos:], []byte(word)) {
			where := ""
			if s.key != nil {
				where = fmt.Sprintf(" (after the key %+.64q)", s.key)
			}
			return s.fail(Syntax, word+" is not a JSON number"+where)
		}
	}
	r, _ := utf8.DecodeRune(s.in[s.pos:])
	return s.fail(Syntax, fmt.Sprintf("found %+q instead of %s", r, want))
}

func (s *scanner) skipSpace() {
	for s.pos < len(s.in) {
		switch s.in[s.pos] {
		case ' ', '\t', '\r', '\n':
			s.pos++
		default:
			return
		}
	}
}

// peek returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if s.pos < len(s.in) {
		return s.in[s.pos]
	}
	return 0
}

// punct consumes and writes c if it is the next byte after white space.
func (s *scanner) punct(c byte) bool {
	if s.skipSpace(); s.peek() != c {
		return false
	}
	s.pos++
	if s.write {
		s.out = append(s.out, c)
	}
	return true
}

func (s *scanner) value(depth int) error {
	s.skipSpace()
	switch c := s.peek(); {
	case c == '{' || c == '[':
		if depth >= s.maxDepth {
			return &Error{TooDeep, fmt.Sprintf("nested deeper than the depth limit of %d", s.maxDepth)}
		}
		s.punct(c)
		if c == '{' {
			return s.object(depth + 1)
		}
		return s.array(depth + 1)
	case c == '"':
		_, err := s.text(false)
		return err
	case c == '-' || isDigit(c):
		return s.number()
	}
	for _, word := range [...]string{"true", "false", "null"} {
		if end := s.pos + len(word); end <= len(s.in) && string(s.in[s.pos:end]) == word {
			s.pos = end
			if s.write {
				s.out = append(s.out, word...)
			}
			return nil
		}
	}
	return s.unexpected("a value")
}

func (s *scanner) array(depth int) error {
	if s.punct(']') {
		return nil
	}
	for {
		if err := s.value(depth); err != nil {
			return err
		}
		if s.punct(']') {
			return nil
		}
		if !s.punct(',') {
			return s.unexpected("',' or ']'")
		}
	}
}

func (s *scanner) object(depth int) error {
	if s.punct('}') {
		return nil
	}
	base := len(s.members)
	for {
		if s.skipSpace(); s.peek() != '"' {
			return s.unexpected("a quoted key")
		}
		start := len(s.out)
		key, err := s.text(true)
		if err != nil {
			return err
		}
		if s.key = key; !s.punct(':') {
			return s.unexpected("':'")
		}
		if err := s.value(depth); err != nil {
			return err
		}
		s.members = append(s.members, member{key, start, len(s.out)})
		if s.punct('}') {
			break
		}
		if !s.punct(',') {
			return s.unexpected("',' or '}'")
		}
	}
	members := s.members[base:]
	s.members = s.members[:base]
	return s.order(members)
}

// order refuses a repeated key, and rewrites the object just closed with its keys sorted.
func (s *scanner) order(members []member) error {
	byKey := func(a, b member) int { return compareUTF16(a.key, b.key) }
	start, end := members[0].start, members[len(members)-1].end
	sorted := slices.IsSortedFunc(members, byKey)
	if !sorted {
		slices.SortFunc(members, byKey)
	}
	for i := 1; i < len(members); i++ {
		if bytes.Equal(members[i-1].key, members[i].key) {
			return &Error{DuplicateKey, fmt.Sprintf("duplicate key %+.64q", members[i].key)}
		}
	}
	if sorted || !s.write {
		return nil
	}
	// The sorted text is built after the end of out, then moved into place.
	mark := len(s.out)
	for i, m := range members {
		if i > 0 {
			s.out = append(s.out, ',')
		}
		s.out = append(s.out, s.out[m.start:m.end]...)
	}
	copy(s.out[start:end], s.out[mark:])
	s.out = s.out[:mark]
	return nil
}

// compareUTF16 orders valid UTF-8 by UTF-16 code units. That is byte order,
// except that U+E000 to U+FFFF (first byte 0xEE or 0xEF) follow the
// supplementary planes.
func compareUTF16(a, b []byte) int {
	rank := func(c byte) int {
		if c == 0xEE || c == 0xEF {
			return int(c) + 0x10
		}
		return int(c)
	}
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return rank(a[i]) - rank(b[i])
		}
	}
	return len(a) - len(b)
}

// text reads a string. If keep is set it returns the decoded bytes, which may alias the input.
func (s *scanner) text(keep bool) ([]byte, error) {
	s.punct('"')
	var decoded []byte
	for {
		run, err := s.plainRun()
		if err != nil {
			return nil, err
		}
		if s.write {
			s.out = append(s.out, run...)
		}
		if s.peek() == '"' {
			s.punct('"')
			if decoded == nil {
				return run, nil
			}
			return append(decoded, run...), nil
		}
		r, err := s.escape()
		if err != nil {
			return nil, err
		}
		if keep {
			decoded = utf8.AppendRune(append(decoded, run...), r)
		}
		if s.write {
			s.out = appendEscaped(s.out, r)
		}
	}
}

// plainRun consumes the bytes of a string up to the next quote or backslash.
func (s *scanner) plainRun() ([]byte, error) {
	start, end := s.pos, s.pos
	for end < len(s.in) && s.in[end] != '"' && s.in[end] != '\\' && s.in[end] >= ' ' {
		end++
	}
	run := s.in[start:end]
	if !utf8.Valid(run) {
		return nil, s.fail(BadUnicode, "invalid UTF-8 in the string")
	}
	s.pos = end
	if s.peek() < ' ' {
		return nil, s.unexpected("a closing quote")
	}
	return run, nil
}

func (s *scanner) escape() (rune, error) {
	if r, ok := s.codeUnit(); ok {
		if !utf16.IsSurrogate(r) {
			return r, nil
		}
		low, _ := s.codeUnit()
		if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
			return 0, s.fail(BadUnicode, "lone surrogate")
		}
		return r, nil
	}
	s.pos++
	i := bytes.IndexByte([]byte(`"\/bfnrt`), s.peek())
	if i < 0 {
		return 0, s.unexpected("an escape")
	}
	s.pos++
	return rune("\"\\/\b\f\n\r\t"[i]), nil
}

// codeUnit consumes \uXXXX if that comes next.
func (s *scanner) codeUnit() (rune, bool) {
	rest := s.in[s.pos:]
	if len(rest) < 6 || rest[0] != '\\' || rest[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(rest[2:6]), 16, 16)
	if err != nil {
		return 0, false
	}
	s.pos += 6
	return rune(n), true
}

func appendEscaped(out []byte, r rune) []byte {
	if i := bytes.IndexRune([]byte("\"\\\b\f\n\r\t"), r); i >= 0 {
		return append(out, '\\', `"\bfnrt`[i])
	}
	if r < ' ' {
		return fmt.Appendf(out, `\u%04x`, r)
	}
	return utf8.AppendRune(out, r)
}
