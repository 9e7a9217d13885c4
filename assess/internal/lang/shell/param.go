package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// Lookup returns a variable that the script itself has set.
func (in *Interp) Lookup(c *Call, name string) (Word, bool) {
	values, ok := in.find(c.State.vars, name)
	return Join(values, " "), ok
}

func (in *Interp) variable(c *Call, name string) Word {
	if values := in.values(c, name); len(values) > 0 {
		return values[0]
	}
	return Word{}
}

func (in *Interp) values(c *Call, name string) []Word {
	args := c.State.args
	switch name {
	case "@", "*":
		return args
	case "$", "?", "!", "-", "RANDOM", "SECONDS", "LINENO", "BASHPID", "PPID", "UID", "EUID":
		return []Word{{Text: Atom}}
	case "#":
		if slices.ContainsFunc(args, func(w Word) bool { return !Known(w.Text) || w.Pattern != "" }) {
			return []Word{{Text: Atom}}
		}
		return []Word{{Text: strconv.Itoa(len(args))}}
	case "PWD":
		if len(c.State.Dirs) != 1 {
			return []Word{{Text: ".", Taint: Taint{relative: true}}}
		}
		return []Word{{Text: c.State.Dirs[0]}}
	case "BASH_SOURCE":
		if c.File != "" {
			return []Word{{Text: c.File}}
		}
	}
	if name != "" && '1' <= name[0] && name[0] <= '9' {
		n, _ := strconv.Atoi(name)
		switch {
		case n > 0 && n <= len(args):
			return args[n-1 : n]
		case len(args) > 0 && args[len(args)-1].Text == Hole:
			return args[len(args)-1:]
		}
		return []Word{{}}
	}
	b := bindingOf(in, c.State.vars, name)
	if b != nil && (b.depth > c.State.inherited || in.spend(b.depth/variablesPerWork) && b.exported()) {
		return b.values
	}
	value := in.Host.Getenv(c, name)
	if b != nil && len(b.values) == 1 && name == strings.ToUpper(name) {
		// An outer shell set it without export. This one sees it only if it was exported before.
		own := b.values[0]
		own.Optional = own.Optional || !Known(value.Text)
		return []Word{own}
	}
	if value.Text == Hole {
		value.Name = name
	}
	return []Word{value}
}

// param expands $name and ${name...}. In quotes, some forms make one word of an array.
func (in *Interp) param(p *syntax.ParamExp, c *Call, quoted bool) []Word {
	values, joined := subject(in, p, c, quoted)
	values = operated(in, p, values, c)
	for _, modifier := range p.Modifiers {
		values = modified(values, modifier.Value, &c.State)
	}
	switch {
	case p.Flags != nil:
		return zshFlags(in, c, p.Flags.Value, values)
	case p.RcExpand == syntax.OptOn && len(values) > 1:
		return []Word{Unknown(taintOf(values))}
	case joined && quoted && len(values) != 1:
		if ifs, ok := in.Lookup(c, "IFS"); ok && !ifs.Optional && Known(ifs.Text) {
			return []Word{Join(values, ifs.Text[:min(1, len(ifs.Text))])}
		} else if ok {
			return []Word{Join(values, Hole)}
		}
		return []Word{Join(values, " ")}
	}
	return values
}

// subject returns the values that an expansion starts from, and whether quotes would join them.
func subject(in *Interp, p *syntax.ParamExp, c *Call, quoted bool) (values []Word, joined bool) {
	if p.NestedParam != nil && p.Index == nil {
		e := expansion{in: in, c: c}
		if inner, ok := p.NestedParam.(*syntax.ParamExp); ok {
			return e.substitute(inner, false), true
		}
		return []Word{in.text(&syntax.Word{Parts: []syntax.WordPart{p.NestedParam}}, c)}, true
	}
	if p.Param == nil || p.Names != 0 || len(p.Subscripts) > 0 {
		in.within(p, c)
		return []Word{{Text: Hole}}, false
	}
	name, dialect := p.Param.Value, c.State.dialect
	if p.Excl {
		if name = in.variable(c, name).Text; !syntax.ValidName(name) || p.Index != nil {
			return []Word{{Text: Hole}}, false
		}
	}
	values = in.values(c, name)
	subscript := Hole
	switch index := p.Index.(type) {
	case nil:
		// An array's name alone is its first element in bash, and all of them in zsh.
		if name == "@" || name == "*" || dialect == Zsh || dialect == Either && !quoted && len(values) > 1 {
			return values, name != "@"
		}
		subscript = "0"
	case *syntax.Word:
		subscript = in.text(index, c).Text
	default:
		in.within(index, c)
	}
	if dialect == Zsh || p.Short && p.Index != nil {
		return zshElements(values, subscript), subscript == "*" || strings.Contains(subscript, ",")
	}
	return elements(values, subscript), subscript == "*"
}

// operated applies what follows the name in ${name...}.
func operated(in *Interp, p *syntax.ParamExp, values []Word, c *Call) []Word {
	switch {
	case p.Length || p.IsSet:
		return []Word{{Text: Atom}}
	case p.Slice != nil:
		in.within(p, c)
		return []Word{Unknown(taintOf(values))}
	case p.Repl != nil:
		from, to := in.pattern(p.Repl.Orig, c), in.text(p.Repl.With, c).Text
		return mapText(values, func(text string) string {
			if !Known(from) || from == "" || strings.ContainsAny(from, `*?[\#%`) || len(text)*len(to) > 1<<20 {
				return Hole
			}
			if p.Repl.All {
				return strings.ReplaceAll(text, from, to)
			}
			return strings.Replace(text, from, to, 1)
		})
	case p.Exp != nil:
		return in.operator(p, values, c)
	}
	return values
}

// elements returns what a subscript picks in bash.
func elements(values []Word, subscript string) []Word {
	switch n, err := strconv.Atoi(subscript); {
	case err != nil || n < 0: // all of them, or any
		return values
	case n < len(values):
		return values[n : n+1]
	case len(values) > 0 && (!Known(values[len(values)-1].Text) || values[len(values)-1].Pattern != ""):
		return values[len(values)-1:]
	}
	return []Word{{}}
}

// mapText changes each value's text, and its pattern alike.
func mapText(values []Word, change func(string) string) []Word {
	changed := make([]Word, len(values))
	for i, w := range values {
		changed[i] = Word{Text: Hole, Taint: w.Taint}
		if Known(w.Text) {
			changed[i].Text, changed[i].Optional = change(w.Text), w.Optional
		}
		if changed[i].Optional && Known(w.IfUnset) {
			changed[i].IfUnset = change(w.IfUnset)
		}
		if w.Pattern != "" && isGlob(changed[i].Text) {
			changed[i].Pattern = changed[i].Text
		}
	}
	return changed
}

func (in *Interp) operator(p *syntax.ParamExp, values []Word, c *Call) []Word {
	value := Join(values, " ")
	empty, maybe := value.Text == "", value.Text == Hole || value.Optional
	switch op := p.Exp.Op; op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		in.text(p.Exp.Word, c)
		if len(values) == 1 && op == syntax.ErrorUnsetOrNull {
			value.Text, value.Optional = strings.Replace(value.Text, Hole, Filled, 1), false
			return []Word{value}
		}
		return values
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if p.Index != nil && p.Exp.Word != nil && !empty { // ${list[@]+"${list[@]}"}
			return in.fields([]*syntax.Word{p.Exp.Word}, c)
		}
		alternate := in.text(p.Exp.Word, c)
		if empty {
			return []Word{{}}
		}
		alternate.Optional = maybe
		return []Word{alternate}
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		fallback := in.text(p.Exp.Word, c)
		if !empty && !maybe {
			return values
		}
		switch unset := value.Text == Hole && fallback.Text != ""; {
		case empty, unset && c.File != "" && (value.Name != "" || p.Param != nil && !syntax.ValidName(p.Param.Value)):
			// For an argument or a setting from outside, a script's default is its usual case.
			fallback.Taint = fallback.With(value.Taint)
			value = fallback
		case unset:
			value.Text, value.Optional = Filled, true
		}
		value.IfUnset = fallback.Text
		if (op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull) && p.Param != nil {
			c.State.setPrivate(p.Param.Value, value)
		}
		return []Word{value}
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		pattern := in.pattern(p.Exp.Word, c)
		return mapText(values, func(text string) string { return trim(text, pattern, op) })
	case syntax.LowerAll:
		return mapText(values, strings.ToLower)
	case syntax.UpperAll:
		return mapText(values, strings.ToUpper)
	}
	in.text(p.Exp.Word, c)
	return []Word{Unknown(value.Taint)}
}

// trim removes a prefix or suffix, for patterns whose only wildcard is "*".
func trim(text, pattern string, op syntax.ParExpOperator) string {
	const longest = 512
	if !Known(pattern) || strings.ContainsAny(pattern, `?[\`) || len(text) > longest || len(pattern) > longest {
		return Hole
	}
	prefix := op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix
	for n := range len(text) + 1 {
		if op == syntax.RemLargePrefix || op == syntax.RemLargeSuffix {
			n = len(text) - n
		}
		if prefix && cmdline.Wildcard(pattern, text[:n]) {
			return text[n:]
		}
		if !prefix && cmdline.Wildcard(pattern, text[len(text)-n:]) {
			return text[:len(text)-n]
		}
	}
	return text
}
