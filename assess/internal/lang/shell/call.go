package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (in *Interp) call(expr *syntax.CallExpr, f Frame, s State) result {
	c := &Call{Frame: f, State: s}
	c.Args = in.fields(expr.Args, c)
	outer := c.State.vars
	for _, a := range expr.Assigns {
		in.assign(a, c, len(c.Args) > 0)
	}
	if len(c.Args) == 0 {
		return unchanged(c.State)
	}
	if len(expr.Assigns) > 0 && slices.ContainsFunc(c.Args, func(w Word) bool { return w.Optional }) {
		// In "TMPDIR=/x rm -r $TMPDIR" the new value is meant, though bash uses the old.
		meant := *c
		meant.Args = in.fields(expr.Args, &meant)
		in.Exec(&meant)
	}
	inner := c.State.vars
	c.failed = c.State
	out := in.named(c)
	if c.State.vars == inner { // the assignments were for this command alone
		c.State.vars, c.failed.vars = outer, outer
	}
	if f.Terminal {
		in.Host.Print(c, out)
		out = Word{}
	}
	return result{c.State, c.failed, out}
}

// named runs a command whose name may be a function or an alias.
func (in *Interp) named(c *Call) Word {
	name := c.Args[0].Text
	body, isFunc := in.funcs[name]
	alias, isAlias := in.aliases[name]
	if !isFunc && !isAlias {
		return in.Exec(c)
	}
	if slices.Contains(in.active, name) {
		if isFunc && c.Stdin != nil && len(c.Args) == 1 {
			in.Host.Unreadable(c, "a function that pipes into itself, as a fork bomb does")
		}
		if isFunc && !isAlias && len(in.active) < 3 { // once more, with its new arguments
			return in.function(c, name, body)
		}
		return in.Exec(c)
	}
	if isAlias {
		in.active = append(in.active, name)
		defer func() { in.active = in.active[:len(in.active)-1] }()
		return in.Script(c, alias+` "$@"`, c.Args)
	}
	return in.function(c, name, body)
}

func (in *Interp) function(c *Call, name string, body *syntax.Stmt) Word {
	if !in.spend(commandWork) {
		return Word{}
	}
	args, returned := c.State.args, in.returned
	c.State.args, in.returned, in.active = c.Args[1:], nil, append(in.active, name)
	res := in.stmt(body, c.Frame, c.State)
	if in.returned != nil {
		res = in.or(res, unchanged(*in.returned))
	}
	in.returned, in.active = returned, in.active[:len(in.active)-1]
	c.State, c.failed = res.ok, res.failed
	c.State.args, c.failed.args = args, args
	return res.out
}

// Exec runs a builtin or a program, as the command builtin does.
func (in *Interp) Exec(c *Call) Word {
	defer in.leave()
	if len(c.Args) == 0 || !in.enter() || !in.spend(commandWork+len(c.Args)) {
		return Word{}
	}
	if in.builtin(c) {
		return Word{}
	}
	if out, ok := in.output(c); ok {
		return out
	}
	return in.Host.Run(c)
}

// Include reads a file's text in c's own shell, as the source builtin does.
func (in *Interp) Include(c *Call, file, text string) Word {
	outer, returned := c.File, in.returned
	c.File, in.returned = file, nil
	out := in.Source(c, text)
	if in.returned != nil {
		c.State = in.merge(c.State, *in.returned)
	}
	c.File, in.returned = outer, returned
	return out
}

func (in *Interp) assign(a *syntax.Assign, c *Call, exported bool) {
	if a.Name == nil {
		in.text(a.Value, c)
		return
	}
	name := a.Name.Value
	var values []Word
	if a.Append || a.Index != nil {
		values, _ = in.find(c.State.vars, name)
	}
	switch {
	case a.Array != nil:
		values = slices.Clip(values)
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				values = append(values, in.fields([]*syntax.Word{element.Value}, c)...)
			}
		}
		in.spend(len(values))
	case a.Index != nil: // which element is not followed, so any may be read back
		values = []Word{Unknown(Join(values, "").With(in.text(a.Value, c).Taint))}
	case a.Append:
		values = []Word{in.join([]Word{in.variable(c, name), in.text(a.Value, c)})}
	default:
		values = []Word{in.text(a.Value, c)}
	}
	c.State.Set(name, values...)
	c.State.vars.private = !exported
	if exported && len(values) == 1 {
		in.Host.Setenv(c, name, values[0])
	}
}

func (in *Interp) declare(decl *syntax.DeclClause, f Frame, s State) result {
	c := &Call{Frame: f, State: s}
	exported := decl.Variant.Value == "export"
	if len(decl.Args) == 0 && decl.Variant.Value != "local" || len(decl.Args) > 0 && decl.Args[0].Name == nil && decl.Args[0].Value != nil && decl.Args[0].Value.Lit() == "-p" {
		return in.printVariables(decl, c)
	}
	for _, a := range decl.Args {
		switch {
		case a.Naked && a.Name != nil && decl.Variant.Value == "local":
			c.State.Set(a.Name.Value, Word{})
		case a.Naked && a.Name != nil:
			if value, ok := in.Lookup(c, a.Name.Value); ok && exported {
				c.State.Set(a.Name.Value, value)
				in.Host.Setenv(c, a.Name.Value, value)
			}
		case a.Naked:
			word := in.text(a.Value, c)
			exported = exported || strings.HasPrefix(word.Text, "-") && strings.Contains(word.Text, "x")
			in.Assign(c, word)
		default:
			in.assign(a, c, exported)
		}
	}
	return result{ok: c.State, failed: never(c.State)}
}

// printVariables reads declare -p and export -p as printenv.
func (in *Interp) printVariables(decl *syntax.DeclClause, c *Call) result {
	c.Args = []Word{{Text: "printenv"}}
	for _, a := range decl.Args {
		if a.Name != nil {
			c.Args = append(c.Args, Literal(a.Name.Value))
		}
	}
	out := in.Exec(c)
	if c.Terminal {
		in.Host.Print(c, out)
		out = Word{}
	}
	return result{c.State, c.State, out}
}

// Assign sets the variable in a word of the form NAME=value, as env does, and
// reports whether it had that form.
func (in *Interp) Assign(c *Call, w Word) bool {
	name, _, ok := strings.Cut(w.Text, "=")
	if !ok || !syntax.ValidName(name) {
		return false
	}
	value := w.Slice(len(name) + 1)
	c.State.Set(name, value)
	in.Host.Setenv(c, name, value)
	return true
}
