// Package assess judges an action: what it would do, here and now, and whether
// that needs a person.
//
// Assess is a pure function. It reaches no file, process, network, clock or
// random source (TestPurity), and the same action, facts and policy always give
// the same decision (TestDeterministic). What it cannot see it asks for, and
// until it is told, it assumes the worst: only a fact can lower a verdict.
package assess

import (
	"cmp"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/secret"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs"
	"github.com/interlock/interlock/assess/internal/programs/files"
	"github.com/interlock/interlock/assess/internal/programs/runners"
	"github.com/interlock/interlock/assess/internal/programs/tools"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/policy"
)

// Assess judges a under p. If it also returns needs, the decision is the one
// that holds should they go unanswered; add their answers to facts and call
// again for the final one. An action that fails Validate is never allowed.
func Assess(a Action, facts Facts, p *policy.Policy) (Decision, []Need) {
	facts.Env.Blind = facts.Env.Blind || a.Elsewhere
	facts.Env.Cwd = cmp.Or(facts.Env.Cwd, world.Slashed(a.Cwd))
	r := &run{action: a, world: world.New(facts, p)}
	s, c := programs.Start(r.world, r)
	r.script, s.Text, s.OpenStdin = s, a.Command, a.OpenStdin
	if err := a.Validate(); err != nil {
		s.CannotRead("the action (" + err.Error() + ")")
		return r.decide(), nil
	}
	if len(a.Folders) > 0 {
		c.State.Dirs, s.Shell.Resumed = dirsOf(a.Folders), true
	}
	switch a.Kind {
	case KindShell:
		runners.Dialect(s, c, a.Shell, a.Command)
	case KindFile:
		readFile(s, c, a)
	case KindTool:
		r.arguments = tools.Flatten(a.Arguments)
		tools.Read(s, c, tools.Call{
			Server: a.Server, Tool: a.Tool, Arguments: r.arguments,
			Destructive: a.Destructive, Redefined: a.Redefined, SendsTo: a.SendsTo,
		})
	}
	r.endsIn = r.ends()
	if a.Kind == KindChange || a.Signals != nil {
		r.readChange()
	}
	r.advise()

	for _, what := range r.world.Unread {
		s.PastLimit(what)
	}
	needs, waiting := r.world.Needs()
	if !r.world.Spend(0) {
		needs = nil
		s.CannotRead("an action that does so much to so many files")
	} else if waiting {
		s.CannotRead("the action within the limits on look-ups")
	}
	d := r.decide()
	d.Creates, d.Destroys = s.Resources(c)
	return d, needs
}

// A run is one call of Assess. It is the command.Judge that readers report to.
type run struct {
	action Action
	world  *world.World
	script *command.Script
	// arguments holds the scalar values in a tool call.
	arguments []tools.Argument

	effects  []Effect
	findings []finding
	conceded []Item
	change   *Change
	// changes says that some effect is more than a read.
	changes bool
	endsIn  Ends
}

// readFile judges what a file tool does, through the same effects as the shell's.
func readFile(s *command.Script, c *shell.Call, a Action) {
	switch file := s.World.FileWord(a.Path); a.Op {
	case OpRead:
		files.View(s, c, file)
	case OpWrite:
		s.Overwrite(c, file, shell.Literal(a.Content))
	case OpDelete:
		s.Remove(c, file, true)
	case OpEdit:
		edits := make([]files.Replacement, len(a.Edits))
		for i, edit := range a.Edits {
			edits[i] = files.Replacement(edit)
		}
		files.Edit(s, c, file, edits)
	case OpPatch:
		files.Patch(s, c, a.Content)
	}
}

// Mask returns text with the keys, tokens and passwords in it hidden.
func Mask(text string) string { return secret.Mask(text) }
