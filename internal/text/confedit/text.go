package confedit

import "strings"

const blank = " \t\r\n"

// A span is a range of bytes in the text.
type span struct{ start, end int }

func (s span) replace(text, with string) string { return text[:s.start] + with + text[s.end:] }

func insertAt(text string, at int, s string) string { return text[:at] + s + text[at:] }

func newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// trimBreak takes one line break, of either kind, off the end of text.
func trimBreak(text string) string {
	if rest, ok := strings.CutSuffix(text, "\n"); ok {
		return strings.TrimSuffix(rest, "\r")
	}
	return text
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns where the line holding at ends, before its line break.
func lineEnd(text string, at int) int {
	if n := strings.IndexAny(text[at:], "\r\n"); n >= 0 {
		return at + n
	}
	return len(text)
}

// indentAt returns the indentation of the line holding at.
func indentAt(text string, at int) string {
	line := text[lineStart(text, at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// spaceBefore returns the white space that ends at at.
func spaceBefore(text string, at int) string {
	return text[len(strings.TrimRight(text[:at], blank)):at]
}

// commaAfter returns the position of the comma that follows a value ending at at, or -1.
func commaAfter(text string, at int) int {
	for at < len(text) {
		switch rest := text[at:]; {
		case rest[0] == ',':
			return at
		case strings.IndexByte(blank, rest[0]) >= 0:
			at++
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			at = lineEnd(text, at)
		case strings.HasPrefix(rest, "/*"):
			at += 2 + strings.Index(rest[2:], "*/") + 2
		default:
			return -1
		}
	}
	return -1
}

// A sequence is a bracketed, comma-separated run of items, in either syntax.
type sequence struct {
	span  // includes the brackets
	items []span
}

// insert adds an item at index. The item gets a line of its own where its neighbour has one;
// render is then given that line's indentation.
func (q sequence) insert(text string, index int, render func(indent string, ownLine bool) string) string {
	if len(q.items) == 0 {
		return insertAt(text, q.start+1, render("", false))
	}
	neighbour := q.items[min(index, len(q.items)-1)]
	indent := indentAt(text, neighbour.start)
	ownLine := lineStart(text, neighbour.start)+len(indent) == neighbour.start
	item, gap := render(indent, ownLine), " "
	if ownLine {
		gap = newline(text) + indent
	}
	if index < len(q.items) {
		return insertAt(text, neighbour.start, item+","+gap)
	}
	comma := commaAfter(text, neighbour.end)
	at := q.end - 1 - len(spaceBefore(text, q.end-1))
	if !ownLine { // a line comment may follow, so stay next to the neighbour
		at = max(neighbour.end, comma+1)
	}
	if comma >= 0 {
		return insertAt(text, at, gap+item+",")
	}
	return insertAt(insertAt(text, at, gap+item), neighbour.end, ",")
}

// remove takes out the item at index, with one comma and the white space that set it apart.
func (q sequence) remove(text string, index int) string {
	cut := q.items[index]
	comma := commaAfter(text, cut.end)
	if comma >= 0 {
		text = span{comma, comma + 1}.replace(text, "")
		q.end--
	}
	if len(q.items) == 1 && strings.Trim(text[q.start+1:cut.start]+text[cut.end:q.end-1], blank) == "" {
		return span{q.start + 1, q.end - 1}.replace(text, "")
	}
	before := spaceBefore(text, cut.start)
	endsLine := strings.Trim(text[cut.end:lineEnd(text, cut.end)], blank) == ""
	if endsLine || (index > 0 && !strings.Contains(before, "\n")) {
		cut.start -= len(before)
	} else {
		cut.end = len(text) - len(strings.TrimLeft(text[cut.end:], " \t"))
	}
	text = cut.replace(text, "")
	if comma < 0 && index > 0 {
		comma = commaAfter(text, q.items[index-1].end)
		text = span{comma, comma + 1}.replace(text, "")
	}
	return text
}
