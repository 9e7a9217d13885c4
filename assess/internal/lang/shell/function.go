package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// An activation is a function or an alias that is being read.
type activation struct {
	name string
	args int
	// locals names the variables that get their old values back when it ends.
	locals []string
}

// define notes a function. The state holds which of the bodies seen under its name is in force.
func define(in *Interp, name string, body *syntax.Stmt, s *State) {
	if in.funcs == nil {
		in.funcs = map[string][]*syntax.Stmt{}
	}
	at := slices.Index(in.funcs[name], body)
	if in.spend(len(in.funcs[name])); at < 0 {
		at, in.funcs[name] = len(in.funcs[name]), append(in.funcs[name], body)
	}
	s.funcs = s.funcs.with(name, Word{Text: strconv.Itoa(at)})
}

// named runs a command whose name may be a function or an alias. Unless it is certain
// which is in force, each is read, and so is the program of that name.
func (in *Interp) named(c *Call) Word {
	name := c.Args[0].Text
	bodies := in.funcs[name]
	alias, isAlias := in.aliases[name]
	if len(bodies) == 0 && !isAlias {
		return in.Exec(c)
	}
	certain := false
	if which, ok := in.find(c.State.funcs, name); ok && len(which) == 1 {
		if at, err := strconv.Atoi(which[0].Text); err == nil {
			bodies, certain = bodies[at:at+1], !which[0].Optional
		}
	}
	res := unchanged(never(c.State))
	try := func(read func(*Call) Word) {
		way := *c
		out := read(&way)
		res = in.or(res, result{way.State, way.failed, out})
	}
	if isAlias && !slices.ContainsFunc(in.active, func(a activation) bool { return a.name == name }) {
		try(func(c *Call) Word {
			return in.function(c, name, func(c *Call) Word { return in.Source(c, alias+` "$@"`) })
		})
	}
	for _, body := range bodies {
		try(func(c *Call) Word { return in.function(c, name, reader(in, body)) })
	}
	if !certain {
		before := res
		if try(in.Exec); len(bodies) > 0 { // a function is rarely also a program
			res.out = before.out
		}
	}
	c.State, c.failed = res.ok, res.failed
	return res.out
}

func reader(in *Interp, body *syntax.Stmt) func(*Call) Word {
	return func(c *Call) Word {
		res := in.stmt(body, c.Frame, c.State)
		c.State, c.failed = res.ok, res.failed
		return res.out
	}
}

// function reads a function's body with c's arguments.
func (in *Interp) function(c *Call, name string, read func(*Call) Word) Word {
	before, returned := c.State, in.returned
	args, again := recursion(in, c, name)
	if !again || !in.spend(commandWork) {
		return Unknown(Taint{})
	}
	c.State.args, in.returned = args, nil
	in.active = append(in.active, activation{name: name, args: len(args)})
	out := read(c)
	if in.returned != nil {
		c.State, c.failed = in.merge(c.State, *in.returned), in.merge(c.failed, *in.returned)
	}
	locals := in.active[len(in.active)-1].locals
	in.returned, in.active = returned, in.active[:len(in.active)-1]
	c.State.args, c.failed.args = before.args, before.args
	restore(in, c, before.vars, locals)
	return out
}

// recursion returns the arguments to read a function with, and whether to read it at all.
// One that calls itself is followed while it uses its arguments up, then once more, and
// last with unknown arguments, which stand for all later calls.
func recursion(in *Interp, c *Call, name string) (args []Word, again bool) {
	args = c.Args[1:]
	calls, repeats, previous := 0, 0, 0
	for _, a := range append(slices.Clip(in.active), activation{name: name, args: len(args)}) {
		if a.name == name {
			if calls++; calls > 1 && a.args >= previous {
				repeats++
			}
			previous = a.args
		}
	}
	if calls > 1 && c.Stdin != nil && len(args) == 0 {
		in.Host.Unreadable(c, "a function that pipes into itself, as a fork bomb does")
	}
	if repeats == 2 {
		args = []Word{{Text: Hole}}
	}
	return args, repeats <= 2
}

// restore gives variables the values that they had in old, however c has ended.
func restore(in *Interp, c *Call, old *binding, names []string) {
	same := c.State.vars == c.failed.vars
	for _, name := range names {
		was := bindingOf(in, old, name)
		for _, s := range []*State{&c.State, &c.failed} {
			if was == nil {
				s.setPrivate(name, in.Host.Getenv(c, name))
			} else {
				s.Set(name, was.values...)
				s.vars.private = was.private
			}
		}
	}
	if same {
		c.failed.vars = c.State.vars
	}
}

func funcDecl(in *Interp, decl *syntax.FuncDecl, f Frame, s State) result {
	names := decl.Names
	if decl.Name != nil {
		names = []*syntax.Lit{decl.Name}
	}
	for _, name := range names {
		define(in, name.Value, decl.Body, &s)
	}
	if len(names) > 0 {
		return result{ok: s, failed: never(s)}
	}
	// In zsh, a function without a name runs at once.
	c := &Call{Frame: f, State: s, failed: s}
	c.Args = append([]Word{{}}, in.fields(decl.Args, c)...)
	out := in.function(c, decl.Pos().String(), reader(in, decl.Body))
	return result{c.State, c.failed, out}
}
