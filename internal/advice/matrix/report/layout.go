package report

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/interlock/interlock/internal/text/display"
)

// Table escapes rows of equal length and aligns their columns for a terminal.
func Table(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			widths[i] = max(widths[i], columns(display.Line(cell))+2)
		}
	}
	var b strings.Builder
	for _, row := range rows {
		for i, cell := range row {
			b.WriteString(pad(display.Line(cell), widths[i]))
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// wrap escapes text and breaks it into indented lines that fit the page.
func wrap(text, indent string) string {
	var b strings.Builder
	used := 0
	for i, word := range strings.Fields(text) {
		word = display.Line(word)
		switch {
		case i == 0:
			word = indent + word
		case used+1+columns(word) > pageWidth:
			b.WriteByte('\n')
			word, used = indent+word, 0
		default:
			word = " " + word
		}
		b.WriteString(word)
		used += columns(word)
	}
	return b.String()
}

// pad fills s with spaces to at least n terminal columns.
func pad(s string, n int) string { return s + strings.Repeat(" ", max(0, n-columns(s))) }

// columns is the width of s on a terminal.
func columns(s string) int {
	n := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
