package detail

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/text/canon"
)

// Alone, a password looks like any other word. These functions find those that
// only their surroundings give away.

const (
	maxVariables = 64 // the secret variables that are followed through a command
	minVariable  = 6  // a shorter value would match ordinary text
)

// variables returns a replacer that masks the secrets which command assigns and
// then expands, for they turn up bare in paths and messages. It is nil if there are none.
func variables(command string) *strings.Replacer {
	if !strings.Contains(command, "$") {
		return nil
	}
	var pairs []string
	for rest, secrets := command, 0; secrets < maxVariables; {
		before, after, found := strings.Cut(rest, "=")
		if !found {
			break
		}
		name := before[strings.LastIndexFunc(before, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })+1:]
		value := assigned(after[:min(len(after), maxArgument)])
		if rest = after; name == "" || len(value) < minVariable {
			continue
		}
		if masked := maskBetween(name+"='", value, "'"); masked != value {
			if secrets++; strings.Contains(rest, "$"+name) || strings.Contains(rest, "${"+name) {
				pairs = append(pairs, value, masked)
			}
			rest = rest[len(value):]
		} else if !strings.ContainsAny(value, " \t\n") {
			rest = rest[len(value):] // one word holds one assignment
		}
	}
	if pairs == nil {
		return nil
	}
	return strings.NewReplacer(pairs...)
}

// assigned returns the value that text starts with, without its quotes.
func assigned(text string) string {
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		value, _, _ := strings.Cut(text[1:], text[:1])
		return value
	}
	if end := strings.IndexAny(text, " \t\r\n;&|)"); end >= 0 {
		return text[:end]
	}
	return text
}

// maskBetween masks s as it would be masked between before and after.
func maskBetween(before, s, after string) string {
	if masked, ok := strings.CutPrefix(assess.Mask(before+s+after), before); ok {
		return strings.TrimSuffix(masked, after)
	}
	return s
}

// valueKey returns the name that an object's "value" member goes by: that in its
// "name" or "key" member, or else the key that the object stands under.
func valueKey(object json.RawMessage, key string) string {
	return cmp.Or(stringOf(canon.Member(object, "name")), stringOf(canon.Member(object, "key")), key)
}

// maskArgv reads an array as a command line, and returns the elements that this masks, by index.
func maskArgv(array json.RawMessage) map[int]string {
	var words []string
	var flags bool
	for _, element := range canon.Elements(array) {
		word := strings.Join(strings.Fields(stringOf(element)), "_")
		words, flags = append(words, cmp.Or(word, "_")), flags || strings.HasPrefix(word, "-")
	}
	if !flags {
		return nil
	}
	masked, changed := strings.Fields(assess.Mask(strings.Join(words, " "))), map[int]string{}
	for i := 0; len(masked) == len(words) && i < len(words); i++ {
		if masked[i] != assess.Mask(words[i]) {
			changed[i] = masked[i]
		}
	}
	return changed
}

// stringOf returns a short JSON string's text, and "" for any other value.
func stringOf(raw json.RawMessage) (s string) {
	if len(raw) > 0 && len(raw) <= maxArgument && raw[0] == '"' {
		_ = json.Unmarshal(raw, &s) // the action was validated
	}
	return s
}
