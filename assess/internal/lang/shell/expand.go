package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ProcessFile starts the name that stands for <(...); the output follows it.
const ProcessFile = "/dev/fd/63:"

// An expansion turns syntax into words.
type expansion struct {
	in *Interp
	c  *Call
	// whole turns off splitting into fields, as in an assignment.
	whole bool

	words  []Word
	pieces []Word // of the word being built
}

// fields expands arguments: braces, tildes, variables, substitutions, splitting.
func (in *Interp) fields(words []*syntax.Word, c *Call) []Word {
	e := expansion{in: in, c: c, words: make([]Word, 0, len(words))}
	for _, word := range words {
		if text, ok := plain(word); ok {
			w := Word{Text: text}
			if _, bare := word.Parts[0].(*syntax.Lit); bare && c.State.extendedGlob {
				w = zshWord(text, &c.State, false)
			}
			e.words = append(e.words, w)
			continue
		}
		for _, parts := range in.braces(zshGlobs(in, c, word)) {
			e.unquoted(parts)
			e.flush()
		}
	}
	in.spend(len(e.words) * 8)
	return e.words
}

// text expands a word without splitting or globbing it.
func (in *Interp) text(word *syntax.Word, c *Call) Word {
	if word == nil {
		return Word{}
	}
	if text, ok := plain(word); ok {
		return Word{Text: text}
	}
	e := expansion{in: in, c: c, whole: true}
	e.unquoted(word.Parts)
	return in.join(e.pieces)
}

// pattern expands a word that is matched against text.
func (in *Interp) pattern(word *syntax.Word, c *Call) string {
	if word == nil {
		return ""
	}
	e := expansion{in: in, c: c}
	e.unquoted(word.Parts)
	if len(e.words) > 0 {
		return Hole
	}
	return in.join(e.pieces).Glob()
}

// plain returns the text of a word that needs no expansion.
func plain(word *syntax.Word) (string, bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.Lit:
		return part.Value, !strings.ContainsAny(part.Value, `\~{*?[(<`)
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	case *syntax.DblQuoted:
		if len(part.Parts) == 1 {
			if lit, ok := part.Parts[0].(*syntax.Lit); ok {
				return lit.Value, !strings.Contains(lit.Value, `\`)
			}
		}
	}
	return "", false
}

func (e *expansion) add(w Word) { e.pieces = append(e.pieces, w) }

func (e *expansion) flush() {
	if len(e.pieces) > 0 {
		e.words = append(e.words, e.in.join(e.pieces))
		e.pieces = e.pieces[:0]
	}
}

func (e *expansion) unquoted(parts []syntax.WordPart) {
	parts = withBareModifiers(parts, e.c.State.dialect)
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if i == 0 {
				text = e.tilde(text, len(parts) == 1)
			}
			e.literal(text)
		case *syntax.SglQuoted:
			if part.Dollar {
				e.add(Word{Text: unescape(part.Value)})
			} else {
				e.add(Word{Text: part.Value})
			}
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				e.add(Word{})
			}
			e.quoted(part.Parts, "$`\\\"")
		case *syntax.ExtGlob:
			if text := part.Pattern.Value; e.c.State.dialect != Bash && strings.HasPrefix(text, "e") && strings.ContainsAny(text, `'"`) {
				e.in.Host.Unreadable(e.c, "a pattern that runs code in zsh")
			}
			e.add(Word{Text: "*", Pattern: "*"})
		default:
			asItIs := staysWhole(part, &e.c.State)
			for i, value := range e.substitute(part, e.whole) {
				if i > 0 {
					e.separate()
				}
				if !asItIs {
					e.split(value)
				} else if value.Text != "" {
					e.add(value)
				}
			}
		}
	}
}

// staysWhole reports whether an expansion outside quotes is not split into words: in
// zsh, or where it has quotes of its own, as in ${list[@]+"${list[@]}"}.
func staysWhole(part syntax.WordPart, s *State) bool {
	p, isParam := part.(*syntax.ParamExp)
	if !isParam {
		return false
	}
	if x := p.Exp; x != nil && (x.Op == syntax.AlternateUnset || x.Op == syntax.AlternateUnsetOrNull) && x.Word != nil && len(x.Word.Parts) == 1 {
		if _, quoted := x.Word.Parts[0].(*syntax.DblQuoted); quoted {
			return true
		}
	}
	return s.dialect == Zsh && !s.splitsWords && p.Split != syntax.OptOn && p.GlobSubst != syntax.OptOn
}

// quoted expands text in which a backslash escapes only the special characters.
func (e *expansion) quoted(parts []syntax.WordPart, special string) {
	for _, part := range withBareModifiers(parts, e.c.State.dialect) {
		if lit, ok := part.(*syntax.Lit); ok {
			e.add(Word{Text: dropBackslashes(lit.Value, special)})
			continue
		}
		for i, value := range e.substitute(part, true) {
			if i > 0 {
				e.separate()
			}
			e.add(value)
		}
	}
}

func (e *expansion) separate() {
	if e.whole {
		e.add(Word{Text: " "})
	} else {
		e.flush()
	}
}

// dropBackslashes removes those before a special character; "" means any.
func dropBackslashes(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	b := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			if text[i+1] == '\n' {
				i++
				continue
			}
			if special == "" || strings.IndexByte(special, text[i+1]) >= 0 {
				i++
			}
		}
		b = append(b, text[i])
	}
	return string(b)
}

func (e *expansion) literal(text string) {
	w := Word{Text: dropBackslashes(text, "")}
	if len(text) > 3 && text[1:3] == `:\` { // a Windows path, whatever bash would make of it
		text = strings.ReplaceAll(strings.ReplaceAll(text, `\\`, "/"), `\`, "/")
		w.Text = text
	}
	if !e.whole && isGlob(text) {
		w.Pattern = text
		if strings.HasPrefix(text, "^") && e.c.State.extendedGlob {
			w.Pattern = "*"
		}
	}
	if text != "" {
		e.add(w)
	}
}

func isGlob(text string) bool {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '*', '?':
			return true
		case '[':
			if strings.Contains(text[i:min(i+64, len(text))], "]") {
				return true
			}
		}
	}
	return false
}

// tilde expands a leading ~, also after "name=", and returns the rest of text.
func (e *expansion) tilde(text string, last bool) string {
	if name, value, ok := strings.Cut(text, "=~"); ok && syntax.ValidName(name) {
		e.add(Word{Text: name + "="})
		text = "~" + value
	}
	user, _, slash := strings.Cut(text, "/")
	if !strings.HasPrefix(user, "~") || !slash && !last {
		return text
	}
	home := e.in.variable(e.c, "HOME")
	switch name := user[1:]; {
	case name == "+":
		home = e.in.variable(e.c, "PWD")
	case name == "-":
		home = e.in.variable(e.c, "OLDPWD")
	case name == "root":
		home = Word{Text: "/root"}
	case name != "" && !syntax.ValidName(name):
		return text
	case name != "" && name != path.Base(home.Text):
		home = Word{Text: "/home/" + name}
	}
	e.add(home)
	return text[len(user):]
}

// split adds an unquoted value: its spaces end words, and its stars are patterns.
func (e *expansion) split(value Word) {
	if value.oneOf && !e.whole && strings.HasPrefix(value.Text, Hole+"\n") {
		value = Unknown(value.Taint)
	}
	if e.whole || value.Pattern != "" && !strings.ContainsAny(value.Text, " \t\n") || value.Files != nil {
		e.add(value)
		return
	}
	separators := " \t\n"
	if ifs, ok := e.in.Lookup(e.c, "IFS"); ok && Known(ifs.Text) && ifs.Text != "" && !ifs.Optional {
		separators = ifs.Text
	} else if ok && ifs.Text != "" {
		separators += ifs.Text + ",:"
	}
	for text := value.Text; text != ""; {
		end := strings.IndexAny(text, separators)
		if end == 0 {
			e.flush()
			text = text[1:]
			continue
		}
		if end < 0 {
			end = len(text)
		}
		piece := value
		if piece.Text, piece.Pattern = text[:end], ""; isGlob(piece.Text) {
			piece.Pattern = piece.Text
		}
		e.add(piece)
		text = text[end:]
	}
}

// substitute returns the value, or an array's values, of a $ expression.
func (e *expansion) substitute(part syntax.WordPart, quoted bool) []Word {
	defer e.in.leave()
	if !e.in.enter() {
		return nil
	}
	captured := e.c.Frame
	captured.Terminal = false
	switch part := part.(type) {
	case *syntax.ParamExp:
		values := e.in.param(part, e.c, quoted)
		for i := range values {
			if !e.in.spend(wordWork + len(values[i].Text)/bytesPerWork) {
				return nil
			}
		}
		return values
	case *syntax.CmdSubst:
		captured.tested = captured.tested || e.c.State.dialect != Zsh // bash drops set -e here
		out := e.in.subshell(part.Stmts, captured, e.c.State).out
		if out.oneOf && quoted { // as a name it is unknown, and as a script it can still be read
			out.Text, out.Pattern = Hole+"\n"+out.Text, ""
		}
		out.oneOf = out.oneOf && quoted
		out.Text, out.Pattern = strings.TrimRight(out.Text, "\n"), strings.TrimRight(out.Pattern, "\n")
		out.IfUnset, out.Taint = strings.TrimRight(out.IfUnset, "\n"), out.Settled()
		return []Word{out}
	case *syntax.ProcSubst:
		if part.Op == syntax.CmdOut {
			e.in.subshell(part.Stmts, e.c.Frame, e.c.State)
			return []Word{{Text: "/dev/null"}}
		}
		out := e.in.subshell(part.Stmts, captured, e.c.State).out
		e.add(Word{Text: ProcessFile + out.Text, Taint: out.Taint})
		if out.Files != nil && len(e.pieces) == 1 {
			e.pieces[0].Files = out.Files
		}
		return nil
	case *syntax.ArithmExp:
		inner := &Call{Frame: captured, State: e.c.State}
		e.in.within(part, inner)
		e.c.State.vars = inner.State.vars
		return []Word{number}
	}
	return []Word{{Text: Hole}}
}
