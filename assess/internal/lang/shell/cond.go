package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// An answer is the outcome of a test, where it can be known.
type answer int

const (
	unsure answer = iota
	yes
	no
)

func answerOf(b bool) answer {
	if b {
		return yes
	}
	return no
}

// test marks the way that a test cannot go, and what is learned from the way it goes.
func (in *Interp) test(c *Call, args []Word) {
	if n := len(args); n > 0 && args[n-1].Text == "]" {
		args = args[:n-1]
	}
	holds, fails := &c.State, &c.failed
	if len(args) > 1 && args[0].Text == "!" {
		args, holds, fails = args[1:], fails, holds
	}
	a := compare(args)
	holds.dead, fails.dead = holds.dead || a == no, fails.dead || a == yes
	if len(args) != 2 {
		return
	}
	switch args[0].Text {
	case "-e", "-f", "-s":
		without := Call{Frame: c.Frame, State: *fails}
		in.Host.Absent(&without, args[1])
		*fails = without.State
	case "-n":
		in.notEmpty(holds, args[1])
	case "-z":
		in.notEmpty(fails, args[1])
	}
}

func (in *Interp) notEmpty(s *State, w Word) {
	if w.Name != "" {
		s.Set(w.Name, Word{Text: Filled, Taint: w.Taint})
	}
}

// compare answers comparisons of known text, which is how a script picks what to
// do from its arguments.
func compare(args []Word) answer {
	for _, arg := range args {
		if !Known(arg.Text) || arg.Pattern != "" || arg.Optional {
			return unsure
		}
	}
	switch {
	case len(args) == 2 && (args[0].Text == "-z" || args[0].Text == "-n"):
		return answerOf((args[1].Text == "") == (args[0].Text == "-z"))
	case len(args) == 3 && (args[1].Text == "=" || args[1].Text == "==" || args[1].Text == "!="):
		return answerOf((args[0].Text == args[2].Text) == (args[1].Text != "!="))
	}
	return unsure
}

func (in *Interp) testClause(clause *syntax.TestClause, f Frame, s State) result {
	f.Terminal = false
	c := &Call{Frame: f, State: s, failed: s}
	var negation, args []Word
	expr := clause.X
	if x, ok := expr.(*syntax.UnaryTest); ok && x.Op == syntax.TsNot {
		negation, expr = []Word{{Text: "!"}}, x.X
	}
	switch x := expr.(type) {
	case *syntax.UnaryTest:
		if word, ok := x.X.(*syntax.Word); ok {
			args = []Word{{Text: x.Op.String()}, in.text(word, c)}
		}
	case *syntax.BinaryTest:
		left, okLeft := x.X.(*syntax.Word)
		right, okRight := x.Y.(*syntax.Word)
		if okLeft && okRight {
			args = []Word{in.text(left, c), {Text: x.Op.String()}, in.text(right, c)}
			if isGlob(args[2].Text) {
				args[2].Pattern = args[2].Text
			}
		}
	}
	if args == nil {
		in.within(clause, c)
	}
	in.test(c, slices.Concat(negation, args, []Word{{Text: "]"}}))
	return result{ok: c.State, failed: c.failed}
}
