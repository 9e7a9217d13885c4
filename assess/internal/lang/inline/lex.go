package inline

import "strings"

type language byte

const (
	python language = iota + 1
	node
	ruby
	perl
	php
)

type kind byte

const (
	symbol kind = iota
	name
	number
	str
	command // a string in backticks, which a shell runs
	words   // qw(a b), %w[a b]
	newline
	eof
)

type token struct {
	kind kind
	text string
	// raw says that a string has no escapes, and live that it has interpolation.
	raw, live bool
	// waits says that running the program does not reach the token; see markWaiting.
	waits bool
	// indent is that of the line after a newline.
	indent int
}

func (t token) is(text string) bool { return t.text == text && (t.kind == symbol || t.kind == name) }

type lexer struct {
	lang   language
	code   string
	at     int
	tokens []token
	// heredocs holds the indexes of the tokens whose text starts on the next line.
	heredocs []int
	// slashAfter is where a regular expression may next start, after one that never ended.
	slashAfter int
}

func lex(lang language, code string) []token {
	l := lexer{lang: lang, code: code, tokens: make([]token, 0, len(code)/4+1)}
	for l.at < len(code) {
		l.next()
	}
	return l.tokens
}

func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

func nameLength(text string) int {
	n := 0
	for n < len(text) && (isLetter(text[n]) || isDigit(text[n])) {
		n++
	}
	return n
}

func (l *lexer) add(k kind, n int) {
	l.tokens = append(l.tokens, token{kind: k, text: l.code[l.at : l.at+n]})
	l.at += n
}

// skipTo moves to the next end, or past the code.
func (l *lexer) skipTo(end string) {
	before, _, _ := strings.Cut(l.code[l.at:], end)
	l.at += len(before)
}

func (l *lexer) next() {
	rest := l.code[l.at:]
	slashes := l.lang == node || l.lang == php
	switch c := rest[0]; {
	case c == '\n':
		l.add(newline, 1)
		l.tokens[len(l.tokens)-1].indent = len(rest[1:]) - len(strings.TrimLeft(rest[1:], " \t"))
		l.readHeredocs()
	case c <= ' ':
		l.at++
	case strings.HasPrefix(rest, "\\\n"):
		l.at += 2
	case c == '#' && l.lang != node, slashes && strings.HasPrefix(rest, "//"):
		l.skipTo("\n")
	case slashes && strings.HasPrefix(rest, "/*"):
		l.skipTo("*/")
		l.at += len("*/")
	case c == '"' || c == '\'' || c == '`':
		l.quoted("")
	case isDigit(c):
		l.add(number, nameLength(rest))
	case isLetter(c):
		l.word(rest[:nameLength(rest)])
	case l.lang != python && (c == '$' || c == '@') && nameLength(rest[1:]) > 0:
		l.add(name, 1+nameLength(rest[1:]))
	case l.lang == perl && c == '$' && len(rest) > 1 && strings.IndexByte(`#'"/`, rest[1]) >= 0:
		l.add(name, 2)
	case c == '/' && l.lang != python && l.lang != php && l.wantsOperand() && l.regexp():
	case c == '%' && l.lang == ruby && l.percent(rest):
	case l.lang >= ruby && strings.HasPrefix(rest, "<<") && l.heredoc(rest):
	case len(rest) > 1 && strings.IndexByte("=>:|&?~", rest[1]) >= 0 && among(rest[:2], "== != <= >= => -> :: += || && ?? =~ :="):
		l.add(symbol, 2)
	default:
		l.add(symbol, 1)
	}
}

func (l *lexer) word(text string) {
	rest := l.code[l.at+len(text):]
	next := byte(' ')
	if rest != "" {
		next = rest[0]
	}
	switch {
	case l.lang == python && len(text) <= 2 && strings.Trim(text, "rbfuRBFU") == "" && (next == '"' || next == '\''):
		l.at += len(text)
		l.quoted(strings.ToLower(text))
	case l.lang == perl && among(text, "q qq qw qx qr m s tr y") && strings.IndexByte("/({[|!#", next) >= 0:
		l.at += len(text)
		l.delimited(text)
	case l.lang == ruby && next == '!' && !strings.HasPrefix(rest, "!=") && !strings.HasPrefix(rest, "!~"):
		l.add(name, len(text)) // save! is save
		l.at++
	default:
		l.add(name, len(text))
	}
}

// until reads up to closer, past escapes and nested openers, and moves beyond it.
func (l *lexer) until(opener, closer string, oneLine bool) string {
	from, depth := l.at, 0
	for ; l.at < len(l.code); l.at++ {
		switch rest := l.code[l.at:]; {
		case rest[0] == '\\':
			l.at++
		case rest[0] == '\n' && oneLine:
			return l.code[from:l.at]
		case strings.HasPrefix(rest, closer):
			if depth--; depth < 0 {
				l.at += len(closer)
				return l.code[from : l.at-len(closer)]
			}
		case strings.HasPrefix(rest, opener):
			depth++
		}
	}
	l.at = len(l.code)
	return l.code[from:]
}

func (l *lexer) quoted(prefix string) {
	quote := l.code[l.at : l.at+1]
	if triple := strings.Repeat(quote, 3); l.lang == python && strings.HasPrefix(l.code[l.at:], triple) {
		quote = triple
	}
	l.at += len(quote)
	t := token{kind: str, text: l.until(quote, quote, l.lang <= node && (quote == `"` || quote == "'"))}
	switch l.lang {
	case python:
		t.raw, t.live = strings.Contains(prefix, "r"), strings.Contains(prefix, "f")
	case node:
		t.live = quote == "`"
	default:
		if t.raw, t.live = quote == "'", quote != "'"; quote == "`" {
			t.kind = command
		}
	}
	l.tokens = append(l.tokens, t)
}

// delimited reads the body of one of Perl's quoting operators.
func (l *lexer) delimited(operator string) {
	opener := l.code[l.at : l.at+1]
	closer := opener
	if i := strings.Index("([{", opener); i >= 0 {
		closer = ")]}"[i : i+1]
	}
	l.at++
	t := token{kind: str, text: l.until(opener, closer, false), raw: operator == "q", live: operator != "q"}
	switch operator {
	case "qw":
		t.kind = words
	case "qx":
		t.kind = command
	case "s", "tr", "y":
		if opener != closer && l.at < len(l.code) {
			l.at++
		}
		l.until(opener, closer, false)
		fallthrough
	case "m", "qr":
		t = token{kind: number}
	}
	l.tokens = append(l.tokens, t)
}

// percent reads Ruby's spellings of the same operators.
func (l *lexer) percent(rest string) bool {
	if len(rest) < 3 || strings.IndexByte("([{", rest[2]) < 0 {
		return false
	}
	i := strings.IndexByte("qQwWxr", rest[1])
	if i >= 0 {
		l.at += 2
		l.delimited([...]string{"q", "qq", "qw", "qw", "qx", "qr"}[i])
	}
	return i >= 0
}

func (l *lexer) wantsOperand() bool {
	if len(l.tokens) == 0 {
		return true
	}
	last := l.tokens[len(l.tokens)-1]
	return last.kind == newline || last.kind == symbol && !among(last.text, ") ] } <") ||
		last.kind == name && among(last.text, "return if unless split grep when and or")
}

func (l *lexer) regexp() bool {
	if l.at < l.slashAfter {
		return false
	}
	inSet := false
	i := l.at + 1
	for ; i < len(l.code) && l.code[i] != '\n'; i++ {
		switch c := l.code[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inSet = c == '['
		case c == '/' && !inSet:
			l.add(number, i+1-l.at)
			return true
		}
	}
	l.slashAfter = i
	return false
}

func (l *lexer) heredoc(rest string) bool {
	const longestOpener = len(`<<<"`)
	label := strings.TrimLeft(rest[:min(len(rest), longestOpener)], `<~-"'`)
	from := min(len(rest), longestOpener) - len(label)
	label = rest[from : from+nameLength(rest[from:])]
	if label == "" || label != strings.ToUpper(label) || isDigit(label[0]) {
		return false
	}
	raw := rest[from-1] == '\''
	if l.at += from + len(label); raw || rest[from-1] == '"' {
		l.at++
	}
	l.heredocs = append(l.heredocs, len(l.tokens))
	l.tokens = append(l.tokens, token{kind: str, text: label, raw: raw, live: !raw})
	return true
}

func (l *lexer) readHeredocs() {
	for _, i := range l.heredocs {
		from, end := l.at, l.at
		for line := range strings.Lines(l.code[from:]) {
			if l.at += len(line); strings.TrimRight(strings.TrimSpace(line), ";)") == l.tokens[i].text {
				break
			}
			end = l.at
		}
		l.tokens[i].text = l.code[from:end]
	}
	l.heredocs = nil
}
