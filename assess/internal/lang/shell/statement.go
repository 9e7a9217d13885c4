package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock/interlock/internal/pattern/pathset"
)

// A result is the state after a statement, for each way it can end, and its
// output if that is captured.
type result struct {
	ok, failed State
	out        Word
}

func unchanged(s State) result { return result{ok: s, failed: s} }

func never(s State) State {
	s.dead = true
	return s
}

// or returns the result of taking one of two branches.
func (in *Interp) or(a, b result) result {
	out := a.out
	if a.ok.dead && a.failed.dead {
		out = b.out
	} else if a.out != b.out && (!b.ok.dead || !b.failed.dead) {
		out = Join([]Word{a.out, b.out}, "")
		out.oneOf = out.oneOf || a.out.Text != "" && b.out.Text != ""
	}
	return result{in.merge(a.ok, b.ok), in.merge(a.failed, b.failed), out}
}

// next returns the state in which the statement after res starts.
func (in *Interp) next(res *result) State { return in.merge(res.ok, res.failed) }

func (in *Interp) list(stmts []*syntax.Stmt, f Frame, s State) result {
	if len(stmts) == 1 {
		return in.stmt(stmts[0], f, s)
	}
	res := result{ok: s, failed: never(s)}
	var outs []Word
	for i, stmt := range stmts {
		if i > 0 && res.ok.errexit && !f.tested && !isTested(stmts[i-1]) {
			res.failed.dead = true
		}
		if res = in.stmt(stmt, f, in.next(&res)); res.out.Text != "" {
			outs = append(outs, res.out)
		}
	}
	res.out = in.join(outs)
	return res
}

// isTested reports whether set -e lets the statement fail.
func isTested(stmt *syntax.Stmt) bool {
	b, ok := stmt.Cmd.(*syntax.BinaryCmd)
	return stmt.Negated || ok && (b.Op == syntax.AndStmt || b.Op == syntax.OrStmt)
}

// join is Join, paid for by size.
func (in *Interp) join(words []Word) Word {
	if len(words) > 1 {
		size := 0
		for i := range words {
			size += len(words[i].Text)
		}
		if !in.spend(size / bytesPerWork) {
			return Word{Text: Hole}
		}
	}
	return Join(words, "")
}

func (in *Interp) stmt(stmt *syntax.Stmt, f Frame, s State) (res result) {
	defer in.leave()
	if !in.enter() || s.dead && f.File != "" {
		return unchanged(s)
	}
	f.tested = f.tested || stmt.Negated
	if len(stmt.Redirs) > 0 {
		res = in.redirected(stmt, f, s)
	} else {
		res = in.command(stmt.Cmd, f, s)
	}
	switch stmt.Cmd.(type) {
	case *syntax.CallExpr, *syntax.Subshell:
		for step := res.ok.Done; step.length() > s.Done.length(); step = step.before {
			res.ok.Tried = res.ok.Tried.Then(step.ID)
			res.failed.Tried = res.ok.Tried
		}
	}
	switch {
	case stmt.Background || stmt.Disown:
		if s.dialect == Zsh && isTested(stmt) { // of a && b &, only b goes to the background
			s = in.merge(s, in.next(&res))
		}
		res.ok, res.failed = s, never(s)
	case stmt.Negated:
		res.ok, res.failed = res.failed, res.ok
	}
	return res
}

func (in *Interp) command(cmd syntax.Command, f Frame, s State) result {
	switch cmd := cmd.(type) {
	case nil:
		res := unchanged(s)
		if f.Stdin != nil && !f.Terminal { // $(< file)
			res.out = *f.Stdin
		}
		return res
	case *syntax.CallExpr:
		return in.call(cmd, f, s)
	case *syntax.BinaryCmd:
		return in.chain(cmd, f, s)
	case *syntax.Block:
		return in.list(cmd.Stmts, f, s)
	case *syntax.Subshell:
		return in.subshell(cmd.Stmts, f, s)
	case *syntax.IfClause:
		return in.ifClause(cmd, f, s)
	case *syntax.CaseClause:
		return in.caseClause(cmd, f, s)
	case *syntax.ForClause:
		return in.forClause(cmd, f, s)
	case *syntax.WhileClause:
		return in.whileClause(cmd, f, s)
	case *syntax.DeclClause:
		return in.declare(cmd, f, s)
	case *syntax.TestClause:
		return in.testClause(cmd, f, s)
	case *syntax.FuncDecl:
		return funcDecl(in, cmd, f, s)
	case *syntax.RepeatClause:
		in.text(cmd.Count, &Call{Frame: f, State: s})
		return repeated(in, s, func(s State) result { return round(in, cmd.Do, f, s) })
	case *syntax.TryClause:
		try := in.list(cmd.Try.Stmts, f, s)
		always := in.list(cmd.Always.Stmts, f, in.merge(s, in.next(&try)))
		s = in.next(&always)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return in.stmt(cmd.Stmt, f, s)
		}
	default:
		c := &Call{Frame: f, State: s}
		in.within(cmd, c)
		s = c.State
	}
	return unchanged(s)
}

// within reads the statements inside a node that has no other meaning here.
func (in *Interp) within(node syntax.Node, c *Call) {
	depth := in.depth
	syntax.Walk(node, func(n syntax.Node) bool {
		if n == nil {
			in.leave()
		} else if stmt, ok := n.(*syntax.Stmt); ok {
			in.stmt(stmt, c.Frame, c.State)
			return false
		}
		counted(n, &c.State)
		return n == nil || in.enter()
	})
	in.depth = depth
}

func (in *Interp) subshell(stmts []*syntax.Stmt, f Frame, s State) result {
	c := &Call{Frame: f, State: s}
	res := unchanged(s)
	res.out = process(in, c, func(c *Call) Word {
		inner := in.list(stmts, f, s)
		c.State, c.failed = inner.ok, inner.failed
		return inner.out
	})
	res.ok.Done = c.State.Done
	return res
}

// chain reads a run of &&, || or pipes in a loop: the parser nests them to the
// left, as deep as the run is long.
func (in *Interp) chain(last *syntax.BinaryCmd, f Frame, s State) result {
	isPipe := func(b *syntax.BinaryCmd) bool { return b.Op == syntax.Pipe || b.Op == syntax.PipeAll }
	var buffer [8]*syntax.BinaryCmd
	links := append(buffer[:0], last)
	for {
		x := links[len(links)-1].X
		b, ok := x.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(b) != isPipe(last) || x.Negated || len(x.Redirs) > 0 {
			break
		}
		links = append(links, b)
	}
	slices.Reverse(links)
	if isPipe(last) {
		return in.pipeline(links, f, s)
	}
	res := in.stmt(links[0].X, f.testing(), s)
	for _, link := range links {
		f := f
		f.tested = f.tested || link != last
		var y result
		if link.Op == syntax.AndStmt {
			y = in.stmt(link.Y, f, res.ok)
			y.failed = in.merge(res.failed, y.failed)
		} else {
			y = in.stmt(link.Y, f, res.failed)
			y.ok = in.merge(res.ok, y.ok)
			if res.failed.dead || res.out.Text == Hole {
				y.out = Word{Taint: y.out.Taint}
			}
			y.out.oneOf = y.out.oneOf || res.out.Text != "" && y.out.Text != ""
		}
		if res.out.Text != "" {
			y.out = in.join([]Word{res.out, y.out})
		}
		res = y
	}
	return res
}

func (in *Interp) pipeline(links []*syntax.BinaryCmd, f Frame, s State) result {
	stage := f
	stage.Terminal = false
	out := in.stmt(links[0].X, stage, s).out
	for i, link := range links {
		input := out
		stage.Stdin, stage.Terminal = &input, f.Terminal && i == len(links)-1
		res := in.stmt(link.Y, stage, s)
		if out = res.out; s.dialect == Zsh && i == len(links)-1 { // the last stage is not a subshell
			after := in.next(&res)
			s.vars, s.Dirs, s.args, s.funcs, s.stack = after.vars, after.Dirs, after.args, after.funcs, after.stack
		}
	}
	return result{s, s, out}
}

func (in *Interp) ifClause(clause *syntax.IfClause, f Frame, s State) result {
	defer in.leave()
	if clause == nil || !in.enter() {
		return result{ok: s, failed: never(s)}
	}
	if len(clause.Cond) == 0 {
		return in.list(clause.Then, f, s)
	}
	cond := in.list(clause.Cond, f.testing(), s)
	return in.or(in.list(clause.Then, f, cond.ok), in.ifClause(clause.Else, f, cond.failed))
}

func (in *Interp) caseClause(clause *syntax.CaseClause, f Frame, s State) result {
	c := &Call{Frame: f, State: s}
	subject := in.text(clause.Word, c)
	certain := Known(subject.Text) && subject.Pattern == "" && !subject.Optional
	res, rest, fallen := unchanged(never(s)), s, never(s)
	for _, item := range clause.Items {
		may, must := false, false
		for _, word := range item.Patterns {
			pattern := in.pattern(word, c)
			decided := certain && Known(pattern) && !strings.Contains(subject.Text+pattern, "/")
			matches := pattern == "*" || decided && pathset.NameMatch(pattern, subject.Text)
			may, must = may || matches || !decided, must || matches
		}
		entry := rest
		entry.dead = entry.dead || !may
		body := in.list(item.Stmts, f, in.merge(entry, fallen))
		res, fallen = in.or(res, body), never(s)
		if item.Op != syntax.Break {
			fallen = in.next(&body)
			rest = in.merge(rest, fallen)
		} else if must {
			rest.dead = true
		}
	}
	return in.or(res, unchanged(rest))
}
