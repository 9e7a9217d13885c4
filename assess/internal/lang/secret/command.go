package secret

import "strings"

// This file cuts any text into commands and words, loosely enough that shell,
// PowerShell, a call in a program and a message that quotes a command all come out
// alike: login("me", "pw") has the words of login me pw. place.go says which hold secrets.

// maxQuoting is how many layers of quotes are looked into, as in ssh host "sh -c '...'".
const maxQuoting = 4

// A word is text[start:end]. If it is all in one pair of quotes, they are left out.
type word struct {
	text       string
	start, end int
	quoted     bool
	// listed says that a comma or an opening bracket comes before it.
	listed bool
}

func (w word) isFlag() bool { return len(w.text) > 1 && w.text[0] == '-' && !isDigit(w.text[1]) }

// from returns the rest of w after n bytes, without the quotes that may be around that.
func (w word) from(n int) word {
	w.text, w.start = w.text[n:], w.start+n
	if last := len(w.text) - 1; last > 0 && isQuote(w.text[0]) && closingQuote(w.text, 0) == last {
		return word{text: w.text[1:last], start: w.start + 1, end: w.end - 1, quoted: true}
	}
	return w
}

// A command is the words between two separators, and what it is fed.
type command struct {
	words []word
	// call says that the first word is a function, and the rest are its arguments.
	call bool
	// input holds what is echoed into it, or is its here-string.
	input []word
	// document is the here-document that it reads.
	document *document
}

// A document is a here-document, whose text starts on the line after its command.
type document struct {
	delimiter string
	secret    bool
}

// A splitter reads the commands of one text.
type splitter struct {
	*scanner
	current command
	// outer holds the commands that an open parenthesis has interrupted.
	outer     []command
	documents []*document
	// unclosed holds the quotes that the rest of the text does not have.
	unclosed string
}

// commands looks for secrets in each command of the text.
func (s *scanner) commands() {
	if s.json {
		for i := 0; i < len(s.text); i++ {
			if s.text[i] == '"' {
				end := closingQuote(s.text, i)
				s.inside(i+1, end)
				i = end
			}
		}
		return
	}
	p := splitter{scanner: s}
	listed := false
	for i := 0; i < len(s.text); {
		switch c, rest := s.text[i], s.text[i:]; {
		case strings.HasPrefix(rest, "\\\n"), strings.HasPrefix(rest, "`\n"):
			i += 2
		case c == '\n' && (listed || p.awaitsCommand()), isBlank(c), c == '\r', c == ']':
			i++
		case c == ',' || c == '[':
			listed, i = true, i+1
		case c == '(':
			p.open(i)
			listed, i = true, i+1
		case c == ')':
			p.close()
			listed, i = false, i+1
		case c == '|' && !strings.HasPrefix(rest, "||"):
			p.pipe()
			i++
		case c == '\n':
			p.finish()
			i = p.readDocuments(i + 1)
		case c == ';' || c == '&' || c == '|':
			p.finish()
			i++
		case c == '<' || c == '>':
			i = p.redirection(i)
		default:
			var w word
			w, i = p.word(i)
			w.listed, listed = listed, false
			p.current.words = append(p.current.words, w)
		}
	}
	for p.finish(); len(p.outer) > 0; p.finish() {
		p.close()
	}
}

// awaitsCommand reports whether a pipe has nothing after it yet.
func (p *splitter) awaitsCommand() bool {
	return len(p.current.words) == 0 && len(p.current.input) > 0
}

func (p *splitter) finish() {
	if len(p.current.words) > 0 {
		p.places(p.current)
	}
	p.current = command{words: p.current.words[:0]}
}

// open starts the arguments of a call, or a command within a command.
func (p *splitter) open(at int) {
	p.outer = append(p.outer, p.current)
	words := p.current.words
	p.current = command{}
	if n := len(words); n > 0 && words[n-1].end == at && !strings.HasSuffix(words[n-1].text, "$") {
		p.current = command{words: []word{words[n-1]}, call: true}
	}
}

func (p *splitter) close() {
	p.finish()
	if n := len(p.outer); n > 0 {
		p.current, p.outer = p.outer[n-1], p.outer[:n-1]
	}
}

// pipe hands what the current command prints, if the text shows it, to the next.
func (p *splitter) pipe() {
	from := p.current
	p.current.words = append([]word(nil), from.words...)
	p.finish()
	p.current.input, p.current.document = from.input, from.document
	if len(from.words) == 1 && from.words[0].quoted { // PowerShell prints a bare string
		p.current.input = from.words
	}
	for i, w := range from.words {
		if is(w.text, "echo printf print yes write-output") {
			p.current.input = from.words[i+1:]
			break
		}
	}
}

// redirection reads the operator at i with its word, and returns the index after them.
func (p *splitter) redirection(i int) int {
	from := p.run(i, func(c byte) bool { return c == '<' || c == '>' || c == '&' })
	operator := p.text[i:from]
	if operator == "<<" && strings.HasPrefix(p.text[from:], "-") {
		from++
	}
	if n := len(p.current.words); n > 0 && p.current.words[n-1].end == i && is(p.current.words[n-1].text, "1 2") {
		p.current.words = p.current.words[:n-1]
	}
	w, end := p.word(p.run(from, isBlank))
	switch {
	case operator == "<<<":
		p.current.input = []word{w}
	case operator == "<<" && w.text != "":
		p.current.document = &document{delimiter: strings.TrimPrefix(w.text, `\`)}
		p.documents = append(p.documents, p.current.document)
	}
	return end
}

// readDocuments reads the here-documents that start at i, and returns the index after them.
func (p *splitter) readDocuments(i int) int {
	for _, d := range p.documents {
		start, end := i, i
		for line := range strings.Lines(p.text[start:]) {
			if i += len(line); strings.TrimSpace(line) == d.delimiter {
				break
			}
			if d.secret {
				p.secretLine(end, end+len(strings.TrimRight(line, " \r\n")))
			}
			end = i
		}
		p.nested(p.text[start:end], func(at int) int { return start + at })
	}
	p.documents = nil
	return i
}

// word reads the word at start, and returns the index after it.
func (p *splitter) word(start int) (word, int) {
	i, firstClose := start, -1
	for i < len(p.text) && !p.endsWord(start, i) {
		switch c := p.text[i]; {
		case c == '\\':
			i = min(i+2, len(p.text))
		case c != '\'' && c != '"' || strings.IndexByte(p.unclosed, c) >= 0:
			i++
		default:
			end := closingQuote(p.text, i)
			if end == len(p.text) {
				p.unclosed += string(c)
				continue
			}
			if i == start {
				firstClose = end
			}
			p.inside(i+1, end)
			i = end + 1
		}
	}
	if firstClose == i-1 && i > start {
		return word{text: p.text[start+1 : i-1], start: start + 1, end: i - 1, quoted: true}, i
	}
	return word{text: p.text[start:i], start: start, end: i}, i
}

func (p *splitter) endsWord(start, i int) bool {
	switch p.text[i] {
	case ' ', '\t', '\r', '\n', ';', '&', '|', '<', '>', '(', ')':
		return true
	case ',', ']': // part of a word, unless it stands in a list
		return i > start && isQuote(p.text[i-1]) || i+1 == len(p.text) || isQuote(p.text[i+1]) || p.text[i+1] <= ' '
	case '\\':
		return strings.HasPrefix(p.text[i:], "\\\n")
	}
	return false
}

// closingQuote returns the index of the quote that closes the one at i, or the text's length.
func closingQuote(text string, i int) int {
	quote := text[i]
	for i++; i < len(text) && text[i] != quote; i++ {
		if text[i] == '\\' && quote == '"' {
			i++
		}
	}
	return min(i, len(text))
}

// inside looks for commands in the quoted text[start:end].
func (s *scanner) inside(start, end int) {
	raw := s.text[start:end]
	if !strings.ContainsAny(raw, " (") {
		return
	}
	if !strings.Contains(raw, `\`) || s.text[start-1] == '\'' {
		s.nested(raw, func(at int) int { return start + at })
		return
	}
	var plain []byte
	var offsets []int
	for i := start; i < end; {
		c, next := s.text[i], i+1
		if c == '\\' && next < end {
			switch escaped := s.text[next]; {
			case escaped == 'n':
				c, next = '\n', next+1
			case escaped == '"' || escaped == '\\' || escaped == '$':
				c, next = escaped, next+1
			case s.json:
				c, next = '?', s.afterEscape(i)
			}
		}
		plain, offsets, i = append(plain, c), append(offsets, i), next
	}
	offsets = append(offsets, end)
	s.nested(string(plain), func(at int) int { return offsets[at] })
}

// nested looks for commands in a text whose bytes came from the offsets that source gives.
func (s *scanner) nested(text string, source func(int) int) {
	if s.depth == maxQuoting {
		return
	}
	inner := scanner{text: text, depth: s.depth + 1, json: isJSON(text), variables: s.variables}
	inner.commands()
	for _, f := range inner.found {
		s.found = append(s.found, Finding{Kind: f.Kind, Start: source(f.Start), End: source(f.End)})
	}
	s.variables = inner.variables
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }
