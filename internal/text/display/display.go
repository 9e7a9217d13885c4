// Package display makes untrusted text safe to show. What it returns cannot
// move a terminal's cursor, reorder what a person reads, or become markup.
package display

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Line returns s on one line, with control and invisible characters spelled out.
func Line(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case r == utf8.RuneError && size == 1, r < ' ', r == 0x7f:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// Block is Line for text of several lines. Each starts with indent, so that
// none can pass for the program's own output.
func Block(s, indent string) string {
	lines := strings.Split(strings.TrimRight(s, "\n"), "\n")
	for i, line := range lines {
		lines[i] = indent + Line(strings.ReplaceAll(line, "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

// Hanging is Block for text that follows a label, so that its first line needs no indent.
func Hanging(s, indent string) string { return Block(s, indent)[len(indent):] }

// Clip shortens s to at most width characters, ending it with an ellipsis.
func Clip(s string, width int) string {
	if utf8.RuneCountInString(s) <= width {
		return s
	}
	return string([]rune(s)[:max(width-1, 0)]) + "…"
}

// ShortID returns the end of a long id, since many hosts' ids start with the time.
func ShortID(id string) string {
	const whole, end = 16, 8
	if runes := []rune(id); len(runes) > whole {
		id = string(runes[len(runes)-end:])
	}
	return Line(id)
}

// Markdown returns s as literal inline Markdown, fit for a heading or table cell.
func Markdown(s string) string {
	var b strings.Builder
	for _, r := range Line(strings.Join(strings.Fields(s), " ")) {
		if strings.ContainsRune("\\`*_[]<>|~&#$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// A Color is an ANSI text attribute.
type Color string

// The colours in use.
const (
	Bold   Color = "1"
	Dim    Color = "2"
	Red    Color = "31"
	Green  Color = "32"
	Yellow Color = "33"
	Cyan   Color = "36"
)

// A Painter colours text, or leaves it plain if it is the zero value.
type Painter struct{ on bool }

// PainterFor colours only for a terminal, and never with NO_COLOR.
func PainterFor(w io.Writer) Painter {
	f, ok := w.(*os.File)
	wanted := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return Painter{wanted && ok && term.IsTerminal(int(f.Fd()))}
}

// Paint returns s in colour c.
func (p Painter) Paint(c Color, s string) string {
	if !p.on {
		return s
	}
	return "\x1b[" + string(c) + "m" + s + "\x1b[0m"
}

// Verdict returns a verdict's name in its colour.
func (p Painter) Verdict(name string) string {
	switch strings.TrimSpace(name) {
	case "ALLOW":
		return p.Paint(Green, name)
	case "BLOCK":
		return p.Paint(Red, name)
	}
	return p.Paint(Yellow, name)
}
