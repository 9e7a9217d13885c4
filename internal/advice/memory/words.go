package memory

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxWordLength is how many characters of a word are compared.
	maxWordLength = 64
	// maxQueryWords is how many distinct words of a query are looked up.
	maxQueryWords = 1000
)

// commonWords say nothing of a query's subject. Counted as matches, they would
// put "what we did for the ..." above the one record about the queue.
const commonWords = " a about an and any are as at be been but by can could did do does for from had has have how i if in into is it its" +
	" me my near no not of on or our s should so t than that the their them then there these they this those to us was we were what when where" +
	" which who why will with would you your "

// queryWords returns the distinct words to look up for a query.
func queryWords(query string) []string {
	var telling, common []string
	seen := map[string]bool{}
	for _, word := range words(query, false) {
		switch {
		case seen[word] || len(telling) == maxQueryWords:
		case strings.Contains(commonWords, " "+word+" "):
			common, seen[word] = append(common, word), true
		default:
			telling, seen[word] = append(telling, word), true
		}
	}
	if telling == nil {
		return common
	}
	return telling
}

// words splits text for both databases alike, ignoring case and accents. A
// script written without spaces is split into overlapping pairs of characters;
// for the index it also gives each single one, so that one alone can be found.
func words(text string, forIndex bool) []string {
	var out []string
	runes := []rune(fold(text))
	for len(runes) > 0 {
		kind := kindOf(runes[0])
		end := slices.IndexFunc(runes, func(r rune) bool { return kindOf(r) != kind })
		if end < 0 {
			end = len(runes)
		}
		run := runes[:end]
		runes = runes[end:]
		switch kind {
		case spaced:
			out = append(out, string(run[:min(len(run), maxWordLength)]))
		case unspaced:
			for i := range run {
				if forIndex || len(run) == 1 {
					out = append(out, string(run[i]))
				}
				if i > 0 {
					out = append(out, string(run[i-1:i+1]))
				}
			}
		}
	}
	return out
}

// fold removes case, the accents of Latin, Greek and Cyrillic letters, and the
// invisible characters that can sit inside a word.
func fold(text string) string {
	bare := strings.Map(func(r rune) rune {
		accent := r >= 0x300 && r <= 0x36f
		invisible := r != '\u200b' && unicode.In(r, unicode.Cf, unicode.Variation_Selector) // U+200B parts words
		if accent || invisible {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
	return norm.NFC.String(cases.Fold().String(bare))
}

type runeKind int

const (
	separator runeKind = iota
	spaced
	unspaced
)

func kindOf(r rune) runeKind {
	switch {
	case r >= 'a' && r <= 'z', r >= '0' && r <= '9':
		return spaced
	case r <= unicode.MaxASCII || r == unicode.ReplacementChar:
		return separator
	case r == 'ー' || unicode.In(r, unicode.So, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced
	case unicode.In(r, unicode.L, unicode.N, unicode.M):
		return spaced
	}
	return separator
}
