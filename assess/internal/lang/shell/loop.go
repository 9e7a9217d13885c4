package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

func (in *Interp) forClause(clause *syntax.ForClause, f Frame, s State) result {
	c := &Call{Frame: f, State: s}
	loop, isList := clause.Loop.(*syntax.WordIter)
	if !isList {
		in.within(clause.Loop, c)
		return repeated(in, c.State, func(s State) result { return round(in, clause.Do, f, s) })
	}
	items, names := s.args, loop.Names
	if loop.InPos.IsValid() || loop.Lparen.IsValid() {
		items = in.fields(loop.Items, c)
	}
	if loop.Name != nil {
		names = []*syntax.Lit{loop.Name}
	}
	var outs []Word
	broken := never(s)
	for group := range slices.Chunk(items, max(len(names), 1)) {
		tried := s.Tried
		once := func(s State) result {
			for i, name := range names {
				s.setPrivate(name.Value, group[min(i, len(group)):min(i+1, len(group))]...)
			}
			res := round(in, clause.Do, f, s)
			tried = res.ok.Tried
			res.ok, broken = in.merge(s, res.ok), in.merge(broken, res.failed)
			return res
		}
		var res result
		if item := group[0]; Known(item.Text) && item.Pattern == "" && !clause.Select {
			res = once(s)
		} else { // it may stand for many
			for _, name := range names {
				s.setPrivate(name.Value, item)
			}
			res = repeated(in, s, once)
		}
		res.ok.Tried = tried // a round is run for each item that there is
		if s, outs = res.ok, append(outs, res.out); !in.spend(wordWork) {
			break
		}
	}
	s = in.merge(s, broken)
	return result{s, s, in.join(outs)}
}

func (in *Interp) whileClause(clause *syntax.WhileClause, f Frame, s State) result {
	return repeated(in, s, func(s State) result {
		cond := in.list(clause.Cond, f.testing(), s)
		entry := cond.ok
		if clause.Until {
			entry = cond.failed
		}
		body := round(in, clause.Do, f, entry)
		body.ok = in.merge(in.next(&cond), body.ok)
		return body
	})
}

// round reads a loop's body once. Its ok state holds however the round ends, and its
// failed state if that is by break or continue.
func round(in *Interp, body []*syntax.Stmt, f Frame, s State) result {
	outer := in.skipped
	in.skipped = nil
	res := in.list(body, f, s)
	res.ok, res.failed = in.next(&res), never(s)
	if in.skipped != nil {
		res.ok, res.failed = in.merge(res.ok, *in.skipped), *in.skipped
	}
	in.skipped = outer
	return res
}

// repeated reads a loop of unknown length, until another round would start from
// nothing new. That is soon: what a round changes has become unknown for the next.
func repeated(in *Interp, s State, once func(State) result) result {
	for {
		res := once(s)
		after := in.merge(s, res.ok)
		if !in.spend(wordWork) || covers(in, s, after) {
			return result{after, after, res.out}
		}
		s = after
	}
}

// covers reports whether reading from the state before has allowed for the state after.
// A variable that was not set before was unknown, which allows for any value.
func covers(in *Interp, before, after State) bool {
	if !slices.Equal(before.Dirs, after.Dirs) && before.Dirs[0] != Filled || !sameWords(before.args, after.args) {
		return false
	}
	for b := after.vars; b != nil && b != before.vars; b = b.before {
		old, wasSet := in.find(before.vars, b.name)
		now, _ := in.find(after.vars, b.name)
		if wasSet && !slices.EqualFunc(old, now, alike) {
			return false
		}
	}
	return true
}

func alike(a, b Word) bool {
	return a.Text == b.Text && (a.Optional == b.Optional || a.Text == Hole) && a.Fetched == b.Fetched && a.Secret == b.Secret
}

// leaveEarly adds s to the states in which a loop's round, a function or a script has ended.
func leaveEarly(in *Interp, ends **State, s State) {
	if *ends != nil {
		s = in.merge(s, **ends)
	}
	*ends = &s
}

// counted notes that an arithmetic expression assigns to a variable, as i++ does.
func counted(node syntax.Node, s *State) {
	var target syntax.ArithmExpr
	switch node := node.(type) {
	case *syntax.UnaryArithm:
		if node.Op == syntax.Inc || node.Op == syntax.Dec {
			target = node.X
		}
	case *syntax.BinaryArithm:
		if op := node.Op.String(); op[len(op)-1] == '=' && !slices.Contains([]string{"==", "!=", "<=", ">="}, op) {
			target = node.X
		}
	}
	if word, ok := target.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
		s.setPrivate(word.Lit(), number)
	}
}
