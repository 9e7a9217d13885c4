// Package secret finds keys, tokens and passwords in text.
//
// Every action is masked, so scanning is done by hand and takes linear time.
// Masking twice changes nothing more, and masked JSON is still JSON (FuzzMask).
package secret

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// A Finding is one secret, at text[Start:End].
type Finding struct {
	// Kind names it for a person: "GitHub token".
	Kind       string
	Start, End int
	// Certain is set for a known format, and unset for a placeholder or a value
	// that only its place (password=...) gives away. Both are masked; only the
	// first raises a verdict.
	Certain bool
}

// A mask is one plain word, so that a masked command still parses as it did.
const maskPrefix = "MASKED_"

// Find returns the secrets that their own look or their name gives away, in order
// and without overlap.
func Find(text string) []Finding {
	s := scanner{text: text}
	s.scan()
	if len(s.found) > 0 && isJSON(text) {
		s = scanner{text: text, json: true}
		s.scan()
	}
	return merge(s.found)
}

// findAll adds to Find the secrets that only their place in a command gives away.
func findAll(text string) []Finding {
	s := scanner{text: text, json: isJSON(text)}
	s.scan()
	if strings.ContainsAny(text, " \t(") {
		s.commands()
	}
	if len(s.variables) > 0 {
		s.secondLook, s.valueEnd, s.tokenEnd = true, 0, 0
		s.scan()
	}
	return merge(s.found)
}

// Mask returns text with each secret replaced by a word for its kind, such as
// MASKED_GITHUB_TOKEN.
func Mask(text string) string {
	// Taking one secret out can give its neighbour a boundary, so look again.
	const maxPasses = 8
	for range maxPasses {
		found := findAll(text)
		if len(found) == 0 {
			break
		}
		var b strings.Builder
		at := 0
		for _, f := range found {
			b.WriteString(text[at:f.Start])
			b.WriteString(maskPrefix + strings.ToUpper(strings.ReplaceAll(f.Kind, " ", "_")))
			at = f.End
		}
		text = b.String() + text[at:]
	}
	return text
}

func isJSON(text string) bool {
	text = strings.TrimSpace(text)
	return strings.IndexAny(text, `{["`) == 0 && json.Valid([]byte(text))
}

// merge joins findings that overlap, under the name of the certain one.
func merge(found []Finding) []Finding {
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
	merged := found[:0]
	for _, f := range found {
		if len(merged) == 0 || f.Start >= merged[len(merged)-1].End {
			merged = append(merged, f)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, f.End)
		if f.Certain && !last.Certain {
			last.Kind, last.Certain = f.Kind, true
		}
	}
	return merged
}

// A scanner visits each word of a text once.
type scanner struct {
	text string
	// json says that a bare double quote always begins or ends a string, and
	// that a backslash always begins an escape.
	json  bool
	found []Finding
	// valueEnd and tokenEnd are how far values and tokens have been read. No
	// other starts before them, which keeps the scan linear.
	valueEnd, tokenEnd int
	// variables holds those that stand where a secret does, as P in mysql -p$P.
	// A second look masks what they are set to.
	variables  map[string]bool
	secondLook bool
	// depth counts the quotes around the text.
	depth int
}

func (s *scanner) scan() {
	text := s.text
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case isWord(c):
			end := s.run(i, isWord)
			s.formats(i, end)
			if i >= s.valueEnd && !strings.Contains(text[i:end], maskPrefix) {
				s.named(i, end)
			}
			i = end
		case c == '\\' && (s.json || strings.HasPrefix(text[i:], `\n`)):
			i = s.afterEscape(i)
		default:
			i++
		}
	}
}

// run returns the index after the bytes from i on that pass test.
func (s *scanner) run(i int, test func(byte) bool) int {
	for i < len(s.text) && test(s.text[i]) {
		i++
	}
	return i
}

// afterEscape returns the index after the escape sequence at i.
func (s *scanner) afterEscape(i int) int {
	if s.json && strings.HasPrefix(s.text[i:], `\u`) {
		i += len("0000")
	}
	return min(i+2, len(s.text))
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) }
func isWord(c byte) bool  { return isAlnum(c) || c == '_' || c == '-' }
func isBlank(c byte) bool { return c == ' ' || c == '\t' }
