package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// zshGlobs rewrites zsh's patterns as bash's, which match at least as much:
// (a|b).js becomes {a,b}.js, <1-9> any number, and *.js(N) plain *.js.
func zshGlobs(in *Interp, c *Call, word *syntax.Word) *syntax.Word {
	isZsh := func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && (strings.HasPrefix(lit.Value, "(") || strings.Contains(lit.Value, "<") && !strings.Contains(lit.Value, `\`))
	}
	if !slices.ContainsFunc(word.Parts, isZsh) {
		return word
	}
	var parts []syntax.WordPart
	for i, part := range word.Parts {
		if isZsh(part) {
			text, ok := zshGlob(part.(*syntax.Lit).Value, i > 0 && i == len(word.Parts)-1)
			if !ok {
				in.Host.Unreadable(c, "the word in parentheses "+Show(part.(*syntax.Lit).Value))
			}
			if part = (&syntax.Lit{Value: text}); text == Hole {
				in.within(word, c)
				return &syntax.Word{Parts: []syntax.WordPart{part}}
			}
		}
		parts = concatParts(parts, []syntax.WordPart{part})
	}
	return &syntax.Word{Parts: parts}
}

// zshGlob reports false for a qualifier that runs code, and for what is no pattern at
// all, but a call in some other language.
func zshGlob(text string, endsWord bool) (glob string, ok bool) {
	group, isGroup := strings.CutPrefix(text, "(")
	if !isGroup {
		before, rest, _ := strings.Cut(text, "<")
		_, after, _ := strings.Cut(rest, ">")
		return before + digits + after, true
	}
	group = strings.TrimSuffix(group, ")")
	qualifiers, modifiers, _ := strings.Cut(group, ":")
	switch {
	case strings.ContainsAny(group, " \t\n\"'`$("):
		return Hole, false
	case strings.Contains(group, "|"):
		return "{" + strings.ReplaceAll(group, "|", ",") + "}", true
	case !endsWord || strings.Contains(qualifiers, "e") || strings.HasPrefix(qualifiers, "+"):
		return Hole, false
	case modifiers != "": // they may lead anywhere
		return Hole, true
	}
	return "", true
}

// zshWord gives zsh's meaning to a word that starts with = or ^: the path of a
// program, and every name but one.
func zshWord(text string, s *State, isCommand bool) Word {
	switch {
	case len(text) < 2 || s.dialect == Bash:
	case text[0] == '=' && syntax.ValidName(text[1:2]) && (isCommand || s.dialect == Zsh):
		return Word{Text: "/usr/bin/" + text[1:]}
	case s.extendedGlob && (text[0] == '^' || strings.Contains(text, "/^")):
		return Word{Text: text, Pattern: text[:strings.IndexByte(text, '^')] + "*"}
	}
	return Word{Text: text}
}

// setopt follows the options of zsh that change what a word means.
func (s *State) setopt(args []Word) {
	for _, arg := range args {
		switch strings.ToLower(strings.ReplaceAll(arg.Text, "_", "")) {
		case "extendedglob":
			s.extendedGlob = true
		case "errexit":
			s.errexit = true
		case "shwordsplit", "globsubst":
			s.splitsWords = true
		case "ksharrays", "sh", "ksh", "bash": // the last three are for emulate
			s.dialect = Either
		}
	}
}

// zshElements returns what a subscript such as 1, -1 or 2,3 picks.
func zshElements(values []Word, subscript string) []Word {
	first, last, isRange := strings.Cut(subscript, ",")
	if !isRange {
		last = first
	}
	from, errFrom := strconv.Atoi(first)
	to, errTo := strconv.Atoi(last)
	switch {
	case errFrom != nil || errTo != nil || slices.ContainsFunc(values, func(w Word) bool { return w.Text == Hole }):
		return values // all of them, or any
	case len(values) == 1 && values[0].Pattern != "":
		return values
	case len(values) == 1: // one element, or the letters of a string
		return []Word{Unknown(values[0].Taint)}
	}
	if from < 0 {
		from += len(values) + 1
	}
	if to < 0 {
		to += len(values) + 1
	}
	if from, to = max(from, 1), min(to, len(values)); from > to {
		return []Word{{}}
	}
	return values[from-1 : to]
}

// zshFlags applies those of ${(f)x} and ${(s:,:)x}, which split a value.
func zshFlags(in *Interp, c *Call, flags string, values []Word) []Word {
	whole := Join(values, " ")
	separator := ""
	switch flags = strings.Trim(flags, "@"); {
	case flags == "":
		return values
	case flags == "f":
		separator = "\n"
	case len(flags) > len("s::") && flags[0] == 's' && strings.IndexByte(flags[2:], flags[1]) == len(flags)-len("s::"):
		separator = flags[2 : len(flags)-1]
	case strings.Contains(flags, "e") && strings.ContainsAny(whole.Text, "$`"):
		in.Host.Unreadable(c, "a value that zsh is told to evaluate")
		fallthrough
	default:
		return []Word{Unknown(whole.Taint)}
	}
	if whole.Pattern != "" || whole.Files != nil {
		return []Word{{Text: strings.TrimSpace(whole.Text), Pattern: strings.TrimSpace(whole.Pattern), Taint: whole.Taint, Files: whole.Files}}
	}
	var words []Word
	for text := range strings.SplitSeq(whole.Text, separator) {
		if text != "" {
			words = append(words, Word{Text: text, Taint: whole.Taint})
		}
	}
	return words
}

// modified applies a modifier, such as the h of ${file:h}.
func modified(values []Word, modifier string, s *State) []Word {
	return mapText(values, func(text string) string {
		switch modifier {
		case "h":
			return path.Dir(strings.TrimSuffix(text, "/"))
		case "t":
			return path.Base(text)
		case "r":
			return strings.TrimSuffix(text, path.Ext(text))
		case "e":
			return strings.TrimPrefix(path.Ext(text), ".")
		case "l":
			return strings.ToLower(text)
		case "u":
			return strings.ToUpper(text)
		case "a", "A", "P":
			if len(s.Dirs) == 1 {
				return Resolve(s.Dirs[0], text)
			}
		}
		return Hole
	})
}

// withBareModifiers moves the :h of $file:h, which the parser leaves as text, into the expansion.
func withBareModifiers(parts []syntax.WordPart, d Dialect) []syntax.WordPart {
	for i := 1; i < len(parts) && d != Bash; i++ {
		lit, isLit := parts[i].(*syntax.Lit)
		param, isParam := parts[i-1].(*syntax.ParamExp)
		if !isLit || !isParam || !param.Short || !strings.HasPrefix(lit.Value, ":") {
			continue
		}
		changed, rest := *param, lit.Value
		for len(rest) > 1 && rest[0] == ':' && strings.IndexByte("htrelauAP", rest[1]) >= 0 {
			changed.Modifiers, rest = append(changed.Modifiers, &syntax.Lit{Value: rest[1:2]}), rest[2:]
		}
		// Elsewhere $image:latest is plain text, and only a folder's parent is worth a guess.
		if d == Zsh || strings.HasPrefix(lit.Value, ":h") && (rest == "" || rest[0] == '/') {
			parts = slices.Clone(parts)
			parts[i-1], parts[i] = &changed, &syntax.Lit{Value: rest}
		}
	}
	return parts
}

// zshPrint reads zsh's echo, whose -l puts each argument on a line.
func zshPrint(in *Interp, c *Call, args []Word) Word {
	separator := " "
	for ; len(args) > 0 && strings.HasPrefix(args[0].Text, "-"); args = args[1:] {
		if strings.ContainsAny(args[0].Text, "lN") {
			separator = "\n"
		}
	}
	return in.echo(c, []Word{Join(args, separator)})
}
