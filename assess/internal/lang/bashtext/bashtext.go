// Package bashtext writes bash for the readers of other languages. They work on
// text in which private-use characters mark what is not literal, and every other
// character is quoted on the way out, so that text stays text.
package bashtext

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock/interlock/internal/pattern/pathset"
)

// Marks within text.
const (
	Unknown = "\ue100" // text that cannot be worked out
	Star    = "\ue101" // a glob's *
	one     = "\ue102" // a glob's ?
	begin   = "\ue103" // around an expansion, which is written as it is
	end     = "\ue104"

	// Home is the user's home folder, Here the working one, and Temp a new temporary one.
	Home = begin + "$HOME" + end
	Here = begin + "$PWD" + end
	Temp = begin + "$(mktemp -d)" + end
	// Below stands for a folder's descendants, as in dir + Below + name.
	Below = "/" + Star + Star + "/"

	markPrefix = "\xee\x84" // the start of every mark's encoding
)

// Clean removes anything that could be taken for a mark from a program's source.
func Clean(source string) string { return strings.ReplaceAll(source, markPrefix, "\xee\x85") }

// Variable returns the value of an environment variable, or of an argument by its number.
func Variable(name string) string {
	odd := func(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
	switch {
	case name == "" || strings.ContainsFunc(name, odd) || name[0] <= '9' && len(name) > 1:
		return Unknown
	case strings.EqualFold(name, "HOME") || strings.EqualFold(name, "USERPROFILE"):
		return Home
	case strings.EqualFold(name, "TEMP") || strings.EqualFold(name, "TMP") || name == "TMPDIR":
		return "/tmp"
	}
	return begin + "${" + name + "}" + end
}

// HasVariable reports whether text holds the value of a variable.
func HasVariable(text string) bool { return strings.Contains(text, begin+"${") }

// Glob makes the wildcards in text act. A set in brackets becomes any one character.
func Glob(text string) string {
	var b strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "[")
		_, after, closed := strings.Cut(rest, "]")
		if !closed {
			return strings.ReplaceAll(strings.ReplaceAll(b.String()+text, "*", Star), "?", one)
		}
		b.WriteString(before + "?")
		text = after
	}
}

// Unglob spells the wildcards in text as plain characters.
func Unglob(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, Star, "*"), one, "?")
}

// Tilde expands a leading "~".
func Tilde(text string) string {
	if pathset.FromHome(text) {
		return Home + text[1:]
	}
	return text
}

// Word returns text as one word of bash.
func Word(text string) string {
	if text == Unknown {
		return `"$UNKNOWN"`
	}
	var b strings.Builder
	for {
		at := strings.Index(text, markPrefix)
		if at < 0 || len(text) < at+len(Star) {
			if text != "" || b.Len() == 0 {
				b.WriteString(quote(text))
			}
			return b.String()
		}
		if at > 0 {
			b.WriteString(quote(text[:at]))
		}
		mark := text[at : at+len(Star)]
		text = text[at+len(mark):]
		expansion, rest, _ := strings.Cut(text, markPrefix)
		switch {
		case mark == Star || mark == one:
			b.WriteString(Unglob(mark))
		case mark == begin && strings.HasPrefix(rest, end[len(markPrefix):]) && isExpansion(expansion):
			b.WriteString(`"` + expansion + `"`)
			text = rest[len(end)-len(markPrefix):]
		default: // in other languages a missing value is an error, not an empty string
			b.WriteString(`"${UNKNOWN:?}"`)
		}
	}
}

// isExpansion guards against one that has been cut or changed since it was made.
func isExpansion(text string) bool {
	whole := begin + text + end
	return whole == Home || whole == Here || whole == Temp || whole == Variable(strings.Trim(text, "${}"))
}

func quote(text string) string {
	// Quote fails only on a NUL.
	quoted, _ := syntax.Quote(strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\x00", ""), syntax.LangBash)
	return quoted
}

// Words returns each of texts as a word, with spaces between.
func Words(texts ...string) string {
	words := make([]string, len(texts))
	for i, text := range texts {
		words[i] = Word(text)
	}
	return strings.Join(words, " ")
}

// Remove returns a command that deletes target, and all in it if recursive.
func Remove(target string, recursive bool) string {
	if dir, rest, ok := strings.Cut("/"+target, Below); ok {
		find := "find " + Word(".")
		if dir != "" {
			find = "find " + Word(dir[1:])
		}
		if name := Unglob(path.Base(rest)); strings.Trim(name, "*") != "" {
			find += " -name " + Word(name)
		}
		if recursive {
			return find + " -exec rm -r -- {} +"
		}
		return find + " -type f -delete"
	}
	if recursive {
		return "rm -r -- " + Word(target)
	}
	return "rm -- " + Word(target)
}

// Overwrite returns a command that replaces the content of target.
func Overwrite(target, content string) string {
	return "printf %s " + Word(Unglob(content)) + " > " + Word(target)
}
