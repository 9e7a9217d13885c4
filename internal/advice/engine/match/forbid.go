package match

import (
	"regexp"
	"slices"
	"sync"
)

// prohibition captures the three words after "do not", "never" and their like.
var prohibition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:(?:do|must|should) ?n[o'’]?t|never|avoid)((?: +[\pL\pN]+){1,3})`)
})

// Forbids reports whether text rules out a word of label, as
// "never delete it" does to "delete". That is a strong match and a wrong answer.
func Forbids(text, label string) bool {
	words := Words(Spaced(label))
	if slices.ContainsFunc(words, func(w string) bool { return slices.Contains([]string{"no", "not", "t", "never", "avoid"}, w) }) {
		return false // the option is itself a negative
	}
	stems, _ := terms(Spaced(label))
	for _, found := range prohibition().FindAllStringSubmatch(text, -1) {
		if ruledOut, _ := terms(found[1]); slices.ContainsFunc(ruledOut, func(s string) bool { return slices.Contains(stems, s) }) {
			return true
		}
	}
	return false
}
