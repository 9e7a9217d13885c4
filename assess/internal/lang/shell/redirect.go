package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A sink is a file that a statement's output goes to.
type sink struct {
	file              Word
	stdout, appending bool
}

func (in *Interp) redirected(stmt *syntax.Stmt, f Frame, s State) result {
	c := &Call{Frame: f, State: s}
	inner, shown := f, false
	var sinks []sink
	var readers []*syntax.ProcSubst
	for _, r := range stmt.Redirs {
		stdout := r.N == nil || r.N.Value == "1"
		var input Word
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = in.heredoc(r, c)
		case syntax.WordHdoc:
			input = Join([]Word{in.text(r.Word, c), {Text: "\n"}}, "")
		case syntax.RdrIn, syntax.RdrInOut:
			file := targets(in, r.Word, c)[0]
			if input = in.Host.Load(c, file); r.Op == syntax.RdrInOut {
				sinks = append(sinks, sink{file, false, true})
			}
		case syntax.DplIn:
			in.text(r.Word, c)
			continue
		default:
			if sub, ok := r.Word.Parts[0].(*syntax.ProcSubst); ok {
				readers, inner.Terminal = append(readers, sub), inner.Terminal && !stdout
				continue
			}
			for _, file := range targets(in, r.Word, c) { // zsh writes to each
				descriptor := r.Op == syntax.DplOut && strings.Trim(file.Text, "0123456789-") == ""
				if descriptor || file.Text == "/dev/stderr" || file.Text == "/dev/tty" {
					shown = shown || stdout && file.Text != "1"
				} else if file.Text != "/dev/stdout" {
					sinks = append(sinks, sink{file, stdout, strings.Contains(r.Op.String(), ">>")})
					inner.Terminal = inner.Terminal && !stdout
				}
			}
			continue
		}
		inner.Stdin = &input
	}
	inner.Terminal = inner.Terminal || shown

	res := in.command(stmt.Cmd, inner, s)
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(sinks) > 0 {
		c.Args = spelled(call)
	}
	out := res.out
	for _, to := range sinks {
		if to.stdout {
			in.Host.Save(c, to.file, out, to.appending)
			res.out = Word{}
		} else {
			in.Host.Save(c, to.file, Word{Text: Hole}, to.appending)
		}
	}
	for step := c.State.Done; step.length() > s.Done.length(); step = step.before { // git diff > file
		res.ok.Done = res.ok.Done.Then(step.ID)
	}
	for _, sub := range readers {
		f.Stdin = &out
		in.subshell(sub.Stmts, f, s)
	}
	return res
}

// spelled returns a command's plain words, to name it by.
func spelled(call *syntax.CallExpr) []Word {
	words := make([]Word, len(call.Args))
	for i, arg := range call.Args {
		words[i].Text = arg.Lit()
	}
	return words
}

// targets expands the word after a redirection, to at least one word.
func targets(in *Interp, word *syntax.Word, c *Call) []Word {
	if words := in.fields([]*syntax.Word{word}, c); len(words) > 0 {
		return words
	}
	return []Word{{}}
}

func (in *Interp) heredoc(r *syntax.Redirect, c *Call) Word {
	if r.Hdoc == nil {
		return Word{}
	}
	var body Word
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		body.Text = r.Hdoc.Lit()
	} else {
		e := expansion{in: in, c: c, whole: true}
		e.quoted(r.Hdoc.Parts, "$`\\")
		body = in.join(e.pieces)
	}
	if r.Op == syntax.DashHdoc {
		var b strings.Builder
		for line := range strings.Lines(body.Text) {
			b.WriteString(strings.TrimLeft(line, "\t"))
		}
		body.Text = b.String()
	}
	body.Pattern = ""
	return body
}
