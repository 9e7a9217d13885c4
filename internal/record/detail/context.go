package detail

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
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

	maskPrefix = "MASKED_" // how assess.Mask starts each mask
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

// quotedSecrets returns a replacer for the secrets in command, for messages that quote
// it in part or without its quotes, where their place no longer shows. Plain words
// and paths are left, so that a password cannot hide what is at stake.
func quotedSecrets(command string) *strings.Replacer {
	var pairs []string
	rest, masked := command, assess.Mask(command)
	for masked != rest && len(pairs) < 2*maxVariables {
		before, after, found := strings.Cut(masked, maskPrefix)
		if !found || !strings.HasPrefix(rest, before) {
			break
		}
		masked = strings.TrimLeft(after, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")
		rest = rest[len(before):]
		end := len(rest)
		if next, _, _ := strings.Cut(masked, maskPrefix); masked != "" {
			end = max(strings.Index(rest, next), 0)
		}
		value := rest[:end]
		wordOrPath := !strings.ContainsAny(value, "0123456789 ") || strings.HasPrefix(value, "/")
		if len(value) >= minVariable && !wordOrPath {
			pairs = append(pairs, value, maskPrefix+after[:len(after)-len(masked)])
		}
		rest = rest[end:]
	}
	return strings.NewReplacer(pairs...)
}

func isValueKey(key string) bool {
	return slices.Contains([]string{"value", "text", "body", "data", "plaintext"}, strings.ToLower(key))
}

// nameKeys are the members that say what the value beside them is.
var nameKeys = []string{"name", "key", "Name", "Key", "field", "label", "selector", "element"}

func isNameKey(key string) bool { return slices.Contains(nameKeys, key) }

// isSecretGroup reports whether every value in an object under key is a secret.
func isSecretGroup(key string) bool {
	return slices.Contains([]string{"secrets", "cookies", "stringdata"}, strings.ToLower(key))
}

// valueKey returns the name that a member such as "value" goes by: a secret's, if the
// member beside it, the key above it or the tool says so, and otherwise its own.
func (m *masker) valueKey(object json.RawMessage, above, own string) string {
	names := []string{above}
	for _, key := range nameKeys {
		names = append(names, strings.TrimSuffix(strings.TrimSuffix(stringOf(canon.Member(object, key)), " field"), " input"))
	}
	const probe = "x"
	for _, name := range names {
		if name != "" && maskMember(name, probe) != probe {
			return name
		}
	}
	if isSecretGroup(above) || maskBetween(m.tool+" --value ", probe, "") != probe {
		return "secret"
	}
	return own
}

// argv masks an array as the arguments of program, or as a whole command line.
func (m *masker) argv(array json.RawMessage, program string) json.RawMessage {
	if !bytes.HasPrefix(bytes.TrimSpace(array), []byte("[")) {
		return array
	}
	oneWord := func(s string) string { return cmp.Or(strings.Join(strings.Fields(s), "_"), "_") }
	var words []string
	for _, element := range canon.Elements(array) {
		words = append(words, oneWord(stringOf(element)))
	}
	line := strings.Join(words, " ")
	if program != "" {
		program = oneWord(program) + " "
	}
	masked := strings.Fields(maskBetween(program, line, ""))
	if len(masked) != len(words) || slices.Equal(masked, words) {
		return array
	}
	out := []byte{'['}
	for i, element := range canon.Elements(array) {
		if masked[i] != words[i] && masked[i] != assess.Mask(words[i]) {
			element, m.changed = appendString(nil, masked[i]), true
		}
		out = append(append(out, element...), ',')
	}
	return closeWith(out, ']')
}

// stringOf returns a short JSON string's text, and "" for any other value.
func stringOf(raw json.RawMessage) (s string) {
	if len(raw) > 0 && len(raw) <= maxArgument && raw[0] == '"' {
		_ = json.Unmarshal(raw, &s) // the action was validated
	}
	return s
}
