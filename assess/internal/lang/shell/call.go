package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock/interlock/internal/pattern/cmdline"
)

func (in *Interp) call(expr *syntax.CallExpr, f Frame, s State) result {
	c := &Call{Frame: f, State: s}
	c.Args = in.fields(expr.Args, c)
	if len(c.Args) > 0 && strings.HasPrefix(c.Args[0].Text, "=") {
		c.Args[0] = zshWord(c.Args[0].Text, &s, true)
	}
	if len(c.Args) > 1 && c.Args[0].Text == "-" { // zsh's way to start a login shell
		c.Args = c.Args[1:]
	}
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
	if c.State.vars == inner && c.failed.vars == inner { // the assignments were for this command alone
		c.State.vars, c.failed.vars = outer, outer
	} else {
		for b := inner; b != outer; b = b.before {
			restore(in, c, outer, []string{b.name})
		}
	}
	if f.Terminal {
		in.Host.Print(c, out)
		out = Word{}
	}
	return result{c.State, c.failed, out}
}

// Exec runs a builtin or a program, as the command builtin does.
func (in *Interp) Exec(c *Call) Word {
	defer in.leave()
	if len(c.Args) == 0 || !in.enter() || !in.spend(commandWork+len(c.Args)+c.State.vars.length()/variablesPerWork) {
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
	if args := c.State.args; len(c.Args) > 2 {
		c.State.args = c.Args[2:]
		defer func() { c.State.args, c.failed.args = args, args }()
	}
	out := in.Source(c, text)
	if in.returned != nil {
		c.State, c.failed = in.merge(c.State, *in.returned), in.merge(c.failed, *in.returned)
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
		in.within(a.Index, c)
		values = unknownArray(taintOf(values).With(in.text(a.Value, c).Taint))
	case a.Append:
		values = appended(in, c, name, values, in.text(a.Value, c))
	default:
		values = []Word{in.text(a.Value, c)}
		if old, _ := in.find(c.State.vars, name); len(old) > 1 && c.State.dialect != Zsh { // only the first element
			values = append(values, old[1:]...)
		}
	}
	if len(values) == 1 && values[0].relative { // it may be used after a cd
		values = []Word{in.Host.Getenv(c, "PWD")}
	}
	c.State.Set(name, values...)
	c.State.vars.private = !exported && !c.State.allExport
	if exported && len(values) == 1 {
		in.Host.Setenv(c, name, values[0])
	}
}

// appended returns a variable's values after name+=more. To an array, zsh adds an
// element, and bash adds to the first.
func appended(in *Interp, c *Call, name string, values []Word, more Word) []Word {
	if len(values) > 1 && c.State.dialect == Zsh {
		return append(slices.Clip(values), more)
	}
	return append([]Word{in.join([]Word{in.variable(c, name), more})}, values[min(1, len(values)):]...)
}

func (in *Interp) declare(decl *syntax.DeclClause, f Frame, s State) result {
	c := &Call{Frame: f, State: s}
	exported := decl.Variant.Value == "export"
	if len(decl.Args) == 0 && decl.Variant.Value != "local" || len(decl.Args) > 0 && decl.Args[0].Name == nil && decl.Args[0].Value != nil && decl.Args[0].Value.Lit() == "-p" {
		return in.printVariables(decl, c)
	}
	isLocal := len(in.active) > 0 && cmdline.Listed("local declare typeset", decl.Variant.Value)
	converts := false
	for _, a := range decl.Args {
		if top := len(in.active) - 1; isLocal && a.Name != nil && !slices.Contains(in.active[top].locals, a.Name.Value) {
			in.active[top].locals = append(in.active[top].locals, a.Name.Value)
			in.spend(len(in.active[top].locals))
		}
		switch {
		case converts && a.Name != nil: // a reference to another variable, or a value in another form
			value := in.text(a.Value, c)
			if _, refers := in.find(c.State.vars, value.Text); refers && value.Text != "" {
				c.State.setPrivate(value.Text, Unknown(Taint{}))
			}
			c.State.setPrivate(a.Name.Value, Unknown(value.Taint))
		case a.Naked && a.Name != nil && isLocal:
			c.State.setPrivate(a.Name.Value, Word{})
		case a.Naked && a.Name != nil:
			if values, ok := in.find(c.State.vars, a.Name.Value); ok && exported {
				c.State.Set(a.Name.Value, values...)
				in.Host.Setenv(c, a.Name.Value, Join(values, " "))
			}
		case a.Naked:
			word := in.text(a.Value, c)
			if strings.HasPrefix(word.Text, "-") {
				exported, isLocal = exported || strings.Contains(word.Text, "x"), isLocal && !strings.Contains(word.Text, "g")
				converts = converts || !exported && strings.ContainsAny(word.Text, "nlu")
			}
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
