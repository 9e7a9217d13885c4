package match

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Spaced spells an identifier as words: "getHTTPStatus_code" becomes "get HTTP Status code".
func Spaced(name string) string {
	runes := []rune(name)
	var out strings.Builder
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) {
			// The capital that ends an acronym starts a word, but not in a plural such as "PDFs".
			startsWord := i+2 < len(runes) && unicode.IsLower(runes[i+1]) && unicode.IsLower(runes[i+2])
			if unicode.IsLower(runes[i-1]) || unicode.IsUpper(runes[i-1]) && startsWord {
				out.WriteByte(' ')
			}
		}
		if r == '_' || r == '-' || r == '/' {
			r = ' '
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Words splits text into lower-case words without accents. Each character of
// a script written without spaces is a word.
func Words(text string) []string {
	var out strings.Builder
	for _, r := range norm.NFKD.String(text) {
		switch {
		case r > unicode.MaxASCII && unicode.Is(unicode.Mn, r):
		case r > unicode.MaxASCII && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			out.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.Mc, r):
			out.WriteRune(unicode.ToLower(r))
		default:
			out.WriteByte(' ')
		}
	}
	return strings.Fields(out.String())
}

// Stem removes English inflections, so that "queries", "queried" and "query" meet.
func Stem(word string) string {
	cut := func(suffix, replacement string) bool {
		rest, ok := strings.CutSuffix(word, suffix)
		if ok = ok && len(rest) >= 3; ok {
			word = rest + replacement
		}
		return ok
	}
	_ = cut("ies", "y") || cut("ied", "y") || cut("ss", "ss") || cut("us", "us") || cut("s", "")
	if cut("ing", "") || cut("ed", "") {
		if n := len(word); n > 3 && word[n-1] == word[n-2] && strings.IndexByte("bdgmnprt", word[n-1]) >= 0 {
			word = word[:n-1]
		}
	}
	cut("e", "")
	return word
}

// functionWords say nothing about a subject. Rarity cannot find them among a
// handful of options, so they are listed.
var functionWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a about also am an and any are as assist at be been being both but by can could d
		did do does each for from get give had has have he help her here hi his how i if in including into is it its just
		like ll m may me might more most my need of on or our please provide re s she should so some specific such t tell
		than thank thanks that the their them then there these they this those to tool us use using ve very want was we
		were what when where which while who will with would you your`) {
		set[word] = true
	}
	return set
})

// terms returns the stems of a text's content words, and their fragments,
// which let a compound or a misspelling match.
func terms(text string) (stems, fragments []string) {
	for _, word := range Words(text) {
		if functionWords()[word] {
			continue
		}
		stems = append(stems, Stem(word))
		runes := []rune(" " + word + " ")
		for size := 3; size <= 5; size++ {
			for i := 0; i+size <= len(runes); i++ {
				fragments = append(fragments, string(runes[i:i+size]))
			}
		}
	}
	return stems, fragments
}
