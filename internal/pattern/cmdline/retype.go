package cmdline

import (
	"strings"

	"github.com/interlock/interlock/internal/text/spell"
)

// Retype returns a pattern as it would have been typed, had it not been pasted from
// a document: with plain spaces and hyphens, and without a prompt or quotes, which
// no program's arguments hold. A long dash before a flag stands for "-" or "--".
func Retype(pattern string) string {
	var words []string
	for word := range strings.FieldsSeq(pattern) {
		choices := strings.Split(word, "|")
		for i, choice := range choices {
			choices[i] = retypeWord(choice)
		}
		words = append(words, strings.Join(choices, "|"))
	}
	return strings.TrimPrefix(strings.TrimSpace(strings.Join(words, " ")), "$ ")
}

func retypeWord(word string) string {
	plain := strings.NewReplacer(`"`, "", "'", "", "`", "").Replace(spell.Plain(word))
	longDash := IsFlag(plain) && plain[1] != '-' && strings.ContainsAny(word, "–—")
	if longDash {
		return plain + "|-" + plain
	}
	return plain
}
