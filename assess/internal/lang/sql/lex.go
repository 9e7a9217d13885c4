package sql

import "strings"

// A dialect holds the ways in which databases disagree about where a string or
// a comment ends.
type dialect struct {
	backslashes    bool // escape a quote
	hashComments   bool // and "--" needs a space after it, and /*! holds code
	nestedComments bool
	dollarQuotes   bool
	brackets       bool // quote a name
}

var (
	postgres = dialect{nestedComments: true, dollarQuotes: true}
	mysql    = dialect{backslashes: true, hashComments: true}
	sqlite   = dialect{brackets: true}
)

type kind byte

const (
	word   kind = iota // a keyword, a number or a bare name
	quoted             // a name in quotes
	literal
	symbol
)

type token struct {
	kind kind
	text string
}

// is reports whether t is one of the keywords or symbols in a list separated by spaces.
func (t token) is(list string) bool {
	if t.kind != word && t.kind != symbol || t.text == "" {
		return false
	}
	// This is most of a scan's time, so it does not split the list.
	n, first := len(t.text), t.text[0]|0x20
	for i := 0; i+n <= len(list); i++ {
		if list[i]|0x20 == first && (i == 0 || list[i-1] == ' ') && (i+n == len(list) || list[i+n] == ' ') &&
			strings.EqualFold(list[i:i+n], t.text) {
			return true
		}
	}
	return false
}

func (t token) isName() bool { return t.kind == word || t.kind == quoted }

// A statement is the tokens between two semicolons.
type statement []token

// at returns the token at i, or an empty symbol beyond either end.
func (s statement) at(i int) token {
	if i < 0 || i >= len(s) {
		return token{kind: symbol}
	}
	return s[i]
}

// skip returns the index of the first token from i on that is not in list.
func (s statement) skip(i int, list string) int {
	for s.at(i).is(list) {
		i++
	}
	return i
}

// name reads a dotted name at i, and returns the index after it.
func (s statement) name(i int) (string, int) {
	const maxParts = 4
	var parts []string
	for len(parts) < maxParts && (s.at(i).isName() || s.at(i).kind == literal) {
		parts = append(parts, s[i].text)
		if i++; !s.at(i).is(".") {
			break
		}
		i++
	}
	if len(parts) == 0 {
		return unknownName, i
	}
	return strings.ReplaceAll(strings.Join(parts, "."), "\x00", unknownName), i
}

const unknownName = "?"

// statements yields the statements of text. One that ends inside a string is
// left out, since the database would refuse it.
func (d dialect) statements(text string, yield func(statement) bool) {
	var s statement
	for i := 0; i < len(text); {
		rest := text[i:]
		if n := d.blank(rest); n > 0 {
			i += n
			continue
		}
		t, n := d.token(rest, s)
		if n < 0 {
			return
		}
		if i += n; t.kind != symbol || t.text != ";" {
			s = append(s, t)
			continue
		}
		if len(s) > 0 && !yield(s) {
			return
		}
		s = s[:0]
	}
	if len(s) > 0 {
		yield(s)
	}
}

// blank returns the length of the space or comment that text starts with.
func (d dialect) blank(text string) int {
	next := byte(' ')
	if len(text) > 1 {
		next = text[1]
	}
	switch c := text[0]; {
	case c <= ' ' && c != 0:
		return 1
	case strings.HasPrefix(text, "\ufeff"):
		return len("\ufeff")
	case c == '-' && next == '-' && (!d.hashComments || len(text) == 2 || text[2] <= ' '),
		c == '#' && d.hashComments && next != '>' && next != '-':
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	case d.hashComments && (strings.HasPrefix(text, "/*!") || strings.HasPrefix(text, "/*M!")):
		return len(text) - len(strings.TrimLeft(text[len("/*"):], "M!0123456789"))
	case d.hashComments && c == '*' && next == '/':
		return len("*/")
	case c == '/' && next == '*':
		return d.comment(text)
	}
	return 0
}

func (d dialect) comment(text string) int {
	depth := 1
	for i := len("/*"); i+1 < len(text); i++ {
		switch pair := text[i : i+2]; {
		case pair == "*/":
			if depth--; depth == 0 {
				return i + 2
			}
			i++
		case pair == "/*" && d.nestedComments:
			depth++
			i++
		}
	}
	return len(text)
}

// token reads the token that follows before. Its length is negative if it never ends.
func (d dialect) token(text string, before statement) (token, int) {
	last := before.at(len(before) - 1)
	switch c := text[0]; {
	case c == '\'':
		return quote(literal, text, '\'', d.backslashes || d.dollarQuotes && last.is("E"))
	case c == '"':
		return quote(quoted, text, '"', d.backslashes)
	case c == '`':
		return quote(quoted, text, '`', false)
	case c == '[' && d.brackets:
		return quote(quoted, text, ']', false)
	case c == '$':
		tag := text[:min(len(text), 2+wordLength(text[1:], false))]
		isBody := last.is("DO") || last.is("AS") && before.at(0).is("CREATE")
		if len(tag) < 2 || tag[len(tag)-1] != '$' || !d.dollarQuotes && !isBody {
			break
		}
		body, _, closed := strings.Cut(text[len(tag):], tag)
		if !closed {
			return token{}, -1
		}
		return token{literal, body}, len(body) + 2*len(tag)
	case c == '\\' && len(text) > 1 && text[1]|0x20 == 'g': // a client's way to end a statement
		if !strings.HasPrefix(text, `\gexec`) {
			return token{symbol, ";"}, 2
		}
	}
	if n := wordLength(text, d.dollarQuotes); n > 0 && text[0] != '$' {
		return token{word, text[:n]}, n
	}
	if len(text) > 1 && (token{symbol, text[:2]}).is("<> != <= >= ||") {
		return token{symbol, text[:2]}, 2
	}
	return token{symbol, text[:1]}, 1
}

func wordLength(text string, dollars bool) int {
	for i := range len(text) {
		c := text[i]
		if letter := 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && (c < '0' || c > '9') && c != '_' && c != 0 && c < 0x80 && (c != '$' || !dollars) {
			return i
		}
	}
	return len(text)
}

func quote(k kind, text string, closer byte, backslashes bool) (token, int) {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && backslashes, text[i] == closer && i+1 < len(text) && text[i+1] == closer:
			i++
		case text[i] == closer:
			one := string(closer)
			return token{k, strings.ReplaceAll(text[1:i], one+one, one)}, i + 1
		}
	}
	return token{}, -1
}
