package spell

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Plain undoes what a word processor, a chat or a web page does to text that is pasted
// from it. Special spaces, dashes, quotes and letters become their ASCII forms, and
// invisible characters go.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.Is(unicode.Dash, r):
			return '-'
		case strings.ContainsRune("“”„«»", r):
			return '"'
		case strings.ContainsRune("‘’‚", r):
			return '\''
		}
		return r
	}, norm.NFKC.String(text))
}

// Bare returns text in [Plain] form, without the space and the quotes around it.
func Bare(text string) string {
	text = strings.TrimSpace(Plain(text))
	if last := len(text) - 1; last > 0 && text[0] == text[last] && strings.IndexByte("\"'`", text[0]) >= 0 {
		return strings.TrimSpace(text[1:last])
	}
	return text
}

// Items reads text as a list typed on one line, such as `db/migrations, “src”`, and returns
// each item in [Bare] form. A separator within braces or brackets belongs to a pattern.
func Items(text string) (items []string) {
	text = Plain(text)
	if quotes := strings.Count(text, `"`) + strings.Count(text, "'"); quotes == 2 {
		text = Bare(text) // they may be around the whole list
	}
	start, depth := 0, 0
	for i, r := range text + "\n" {
		switch {
		case r == '{' || r == '[':
			depth++
		case r == '}' || r == ']':
			depth--
		case r == '\n', depth == 0 && (r == ',' || r == ';'):
			if item := Bare(text[start:i]); item != "" {
				items = append(items, item)
			}
			start = i + 1
		}
	}
	return items
}
