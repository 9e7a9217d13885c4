// Package cmdline reads a program's arguments: it matches them against the
// patterns of policy rules, and splits them into flags and operands.
package cmdline

import (
	"slices"
	"strings"
)

// Split separates a pattern's programs, joined by "|", from the rest of it.
func Split(pattern string) (programs, rest string) {
	programs, rest, _ = strings.Cut(strings.TrimSpace(pattern), " ")
	return programs, rest
}

// Match reports whether args fit a pattern without its program, in the syntax
// of policy.Rule.Command. end is the index after the last operand it named.
func Match(pattern string, args []string) (end int, ok bool) {
	var buffer [8]string
	operands := buffer[:0]
	for token := range strings.FieldsSeq(pattern) {
		if !IsFlag(token) {
			operands = append(operands, token)
		}
	}
	if end, ok = matchOperands(operands, args, 0); !ok {
		return 0, false
	}
	for token := range strings.FieldsSeq(pattern) {
		if IsFlag(token) && !hasAnyFlag(token, args) {
			return 0, false
		}
	}
	return end, true
}

// IsFlag reports whether a word is spelled like a flag.
func IsFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// matchOperands takes time linear in args for each token: of the places where
// a token could match, a later one never does better after "...", and without
// "..." only flags' values are passed over.
func matchOperands(tokens, args []string, from int) (int, bool) {
	anywhere := false
	for len(tokens) > 0 && tokens[0] == "..." {
		tokens, anywhere = tokens[1:], true
	}
	if len(tokens) == 0 {
		return from, true
	}
	const maxTries = 16
	tries := 0
	for i := from; i < len(args) && tries < maxTries; i++ {
		if IsFlag(args[i]) {
			continue
		}
		if AnyOf(tokens[0], args[i]) {
			if end, ok := matchOperands(tokens[1:], args, i+1); ok {
				return end, true
			}
			tries++
		}
		if !anywhere && !mayBeValue(args, i) {
			break
		}
	}
	return 0, false
}

// mayBeValue reports whether args[i] follows a flag that could take it as its value.
func mayBeValue(args []string, i int) bool {
	return i > 0 && IsFlag(args[i-1]) && args[i-1] != "--" && !strings.Contains(args[i-1], "=")
}

// AnyOf reports whether word fits one of some wildcard patterns joined by "|".
func AnyOf(alternatives, word string) bool {
	for pattern := range strings.SplitSeq(alternatives, "|") {
		if Wildcard(pattern, word) {
			return true
		}
	}
	return false
}

func hasAnyFlag(alternatives string, args []string) bool {
	for flag := range strings.SplitSeq(alternatives, "|") {
		name, want, valued := strings.Cut(flag, "=")
		for i, arg := range args {
			if !IsFlag(arg) {
				continue
			}
			value, attached, found := flagIn(name, arg, valued)
			if !found {
				continue
			}
			if valued && !attached && i+1 < len(args) {
				value = args[i+1]
			}
			if valued && Wildcard(want, value) || !valued && !switchedOff(value) {
				return true
			}
		}
	}
	return false
}

// flagIn finds the flag called name in arg, with any value attached to it.
func flagIn(name, arg string, valued bool) (value string, attached, found bool) {
	given, value, attached := strings.Cut(arg, "=")
	if given == name || strings.Contains(name, "*") && Wildcard(name, given) {
		return value, attached, true
	}
	if len(name) != 2 || arg[1] == '-' {
		return "", false, false
	}
	letters := len(arg) - len(strings.TrimLeftFunc(arg[1:], isAlphanumeric))
	at := strings.IndexByte(arg[1:letters], name[1]) + 1
	if valued && at > 0 {
		return arg[at+1:], at+1 < len(arg), true
	}
	return "", false, at > 0 && letters == len(arg)
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// switchedOff recognises --force=false and --dry-run=none.
func switchedOff(value string) bool {
	return slices.Contains([]string{"false", "none", "no", "0"}, strings.ToLower(value))
}

// Wildcard reports whether text fits pattern, in which "*" stands for any text.
// The case of ASCII letters is ignored.
func Wildcard(pattern, text string) bool {
	p, t, star, mark := 0, 0, -1, 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, mark = p, t
			p++
		case p < len(pattern) && lower(pattern[p]) == lower(text[t]):
			p++
			t++
		case star >= 0:
			mark++
			p, t = star+1, mark
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// AnyWildcard reports whether text fits one of patterns.
func AnyWildcard(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(p string) bool { return Wildcard(p, text) })
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// ProgramName returns the name under which rules know a program: lower case,
// without its folder, a Windows extension or a package's "@version". The
// package @acme/cli is acme.
func ProgramName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	if name == "cli" && word[0] == '@' {
		name, _, _ = strings.Cut(word[1:], "/")
	}
	for _, extension := range []string{".exe", ".cmd", ".bat", ".com"} {
		if stem, ok := strings.CutSuffix(name, extension); ok && stem != "" {
			return stem
		}
	}
	return name
}
