// Package wordlist holds the lists of words that assessment goes by. They are
// written in policy/packs/words, and compiled in by go generate ./policy.
package wordlist

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// A List is some words, or patterns with "*". It must not be changed.
type List []string

// Has reports whether word is on the list.
func (l List) Has(word string) bool { return slices.Contains(l, word) }

// Matches reports whether text matches one of the list's patterns.
func (l List) Matches(text string) bool { return cmdline.AnyWildcard(l, text) }

// In reports whether text has a listed word between things that are not letters,
// in any case: "test" is in "App_Test2", but not in "latest".
func (l List) In(text string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if l.Has(word) {
			return true
		}
	}
	return false
}
