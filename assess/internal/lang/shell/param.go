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
			return []Word{{Text: "."}}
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
	if values, ok := in.find(c.State.vars, name); ok {
		return values
	}
	value := in.Host.Getenv(c, name)
	if value.Text == Hole {
		value.Name = name
	}
	return []Word{value}
}

func (in *Interp) param(p *syntax.ParamExp, c *Call) []Word {
	if p.Param == nil || p.Flags != nil || len(p.Modifiers) > 0 || p.Names != 0 {
		in.within(p, c)
		return []Word{{Text: Hole}}
	}
	name := p.Param.Value
	if p.Excl {
		if name = in.variable(c, name).Text; !syntax.ValidName(name) || p.Index != nil {
			return []Word{{Text: Hole}}
		}
	}
	values := in.values(c, name)
	if name != "@" && name != "*" {
		values = in.element(values, p.Index, c)
	}
	switch {
	case p.Length:
		return []Word{{Text: Atom}}
	case p.Slice != nil:
		in.within(p, c)
		return []Word{{Text: Hole}}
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

func (in *Interp) element(values []Word, index syntax.ArithmExpr, c *Call) []Word {
	at := "0"
	if word, ok := index.(*syntax.Word); ok {
		at = in.text(word, c).Text
	} else if index != nil {
		in.within(index, c)
		at = Hole
	}
	switch n, err := strconv.Atoi(at); {
	case err != nil || n < 0: // all of them, or any
		return values
	case n < len(values):
		return values[n : n+1]
	case len(values) > 0 && !Known(values[len(values)-1].Text):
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
			changed[i].Text = change(w.Text)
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
		if len(values) == 1 && op == syntax.ErrorUnsetOrNull {
			value.Text, value.Optional = strings.Replace(value.Text, Hole, Filled, 1), false
			return []Word{value}
		}
		return values
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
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
		case empty, unset && c.File != "": // a script's default is its usual case
			fallback.Taint = fallback.With(value.Taint)
			value = fallback
		case unset:
			value.Text, value.Optional = Filled, true
		}
		value.IfUnset = fallback.Text
		if op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull {
			c.State.Set(p.Param.Value, value)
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
