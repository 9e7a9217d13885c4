// Package linetext says what a one-line program for sed, awk, jq or find prints
// for each line of its input. The answer is a template: literal text, with marks
// for what comes from the input. It is "" for a program of any other shape.
package linetext

import "strings"

// The marks in a template.
const (
	Line = "\ue200" // the whole line of input
	Part = "\ue201" // some text made from it
)

// MaxLength bounds programs and templates alike.
const MaxLength = 1024

// Sed reads substitutions that replace the start, the end or the whole of a line.
func Sed(program string) string {
	template := Line
	for rest := program; len(program) <= MaxLength; {
		if rest = strings.TrimLeft(rest, "; \n"); rest == "" {
			return template
		}
		if rest[0] == '/' { // an address
			_, rest = until(rest[1:], '/')
			rest = strings.TrimLeft(rest, "! ")
		}
		if len(rest) > 1 && rest[0] == 's' {
			delimiter := rest[1]
			var pattern, replacement string
			pattern, rest = until(rest[2:], delimiter)
			replacement, rest = until(rest, delimiter)
			template = substitute(template, pattern, replacement)
		}
		if _, rest, _ = strings.Cut(rest, ";"); len(template) > MaxLength {
			break
		}
	}
	return ""
}

func substitute(line, pattern, replacement string) string {
	bare := strings.NewReplacer(`\(`, "", `\)`, "", "(", "", ")", "", `\+`, "*", "+", "*").Replace(pattern)
	body := strings.TrimSuffix(strings.TrimPrefix(bare, "^"), "$")
	matched := Part
	if body == ".*" {
		matched = line
	}
	var b strings.Builder
	for i := 0; i < len(replacement); i++ {
		c, escaped := replacement[i], replacement[i] == '\\' && i+1 < len(replacement)
		if escaped {
			i++
			c = replacement[i]
		}
		if escaped && '0' <= c && c <= '9' || !escaped && c == '&' {
			b.WriteString(matched)
		} else {
			b.WriteByte(c)
		}
	}
	switch fromStart := strings.HasPrefix(bare, "^") || strings.HasPrefix(bare, ".*"); {
	case bare == "^":
		return b.String() + line
	case bare == "$":
		return line + b.String()
	case fromStart && (strings.HasSuffix(bare, "$") || strings.HasSuffix(bare, ".*")):
		return b.String()
	case fromStart:
		return b.String() + Part
	}
	return strings.ReplaceAll(line, Line, Part)
}

// until cuts text at the first delimiter that has no backslash before it.
func until(text string, delimiter byte) (before, after string) {
	for i := 0; i < len(text); i++ {
		if text[i] == delimiter {
			return text[:i], text[i+1:]
		}
		if text[i] == '\\' {
			i++
		}
	}
	return text, ""
}

var unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", `\t`, " ", `\047`, "'", `\x27`, "'").Replace

// Awk reads the first print or printf. Unless splits says that fields have a
// separator of their own, $1 is taken for the whole line.
func Awk(program string, splits bool) string {
	_, rest, found := strings.Cut(program, "print")
	if !found || len(program) > MaxLength {
		return ""
	}
	rest, formatted := strings.CutPrefix(rest, "f")
	args := []string{""}
	for rest != "" && !strings.ContainsAny(rest[:1], ";}|>\n") {
		last, end := &args[len(args)-1], strings.IndexAny(rest+" ", "\", ();}|>\n")
		switch c := rest[0]; {
		case c == '"':
			var text string
			text, rest = until(rest[1:], '"')
			*last += unescape(text)
			continue
		case c == ',':
			args = append(args, "")
		case rest[:end] == "$0" || rest[:end] == "$1" && !splits:
			*last += Line
		case end > 0:
			*last += Part
		}
		rest = rest[max(end, 1):]
	}
	if formatted {
		return format(args[0], func(i int, _ byte) string {
			if i+1 < len(args) {
				return args[i+1]
			}
			return Part
		})
	}
	return strings.Join(args, " ")
}

// Find reads the format of find's -printf.
func Find(text string) string {
	return format(unescape(text), func(_ int, verb byte) string {
		if verb == 'p' {
			return Line
		}
		return Part
	})
}

// format puts what value returns in the place of each verb.
func format(text string, value func(i int, verb byte) string) string {
	var b strings.Builder
	for i := 0; ; i++ {
		before, after, _ := strings.Cut(text, "%")
		b.WriteString(before)
		if after = strings.TrimLeft(after, "-+.0123456789"); after == "" {
			return strings.TrimSuffix(b.String(), "\n")
		}
		b.WriteString(value(i, after[0]))
		text = after[1:]
	}
}

// Jq reads a filter that ends in a string, with values put into it or added to it.
func Jq(program string) string {
	at := strings.LastIndexByte(program, '|') + 1
	if len(program) > MaxLength {
		return ""
	}
	rest, quoted := strings.CutPrefix(strings.TrimLeft(program[at:], " "), `"`)
	if !quoted {
		return ""
	}
	text, rest := until(rest, '"')
	pieces := strings.Split(text, `\(`)
	for i := 1; i < len(pieces); i++ {
		_, pieces[i], _ = strings.Cut(pieces[i], ")")
	}
	if strings.Contains(rest, "+") {
		pieces = append(pieces, "")
	}
	return unescape(strings.Join(pieces, Part))
}
