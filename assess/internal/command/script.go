// Package command holds what the reader of a program is given, and how it reports.
//
// A reader gets a Command (words, input and folder) and the Script that it is
// part of. Through the Script it asks the World, reports effects (Remove,
// Overwrite, Read, Send, or Emit for any other) and hands back the commands that
// its program runs (Exec, RunText). It never sees a rule or a verdict.
package command

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/linetext"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/policy"
)

// A Judge applies the policy's rules to what readers report.
type Judge interface {
	// Effect records something that the action would do.
	Effect(e Effect)
	// Breach records that e breaks rule.
	Breach(rule *policy.Rule, e Effect)
}

// A Script is an action, as far as it has been read.
type Script struct {
	World *world.World
	// Shell follows shell text, and hands each command in it to its reader.
	Shell shell.Interp
	// Text is the whole of a shell action, and empty for any other kind.
	Text string
	// OpenStdin says that the agent can type into the running command unseen.
	OpenStdin bool

	// Commands holds the command being read, after those that it runs inside:
	// "sudo rm x", then "rm x".
	Commands [][]string
	// MayWrite says that a command has run that is not known to only read.
	MayWrite bool
	// Untouched says that none had before the command being read, so the facts still hold whole.
	Untouched bool
	// Files holds the script file being read, after those that run it.
	Files []string
	// ScriptsRead counts the shell scripts and tasks that have been read from files.
	ScriptsRead int
	// Sourced is a file of secrets that has been loaded into the environment.
	Sourced string
	// Each holds the files that shell.Each stands for. In
	// find . -exec sh -c 'rm {}' \; the text that sh gets has that mark in place of {}.
	Each *shell.Selection

	// listed is what Each becomes if generated text is run; see Fill.
	listed *shell.Selection
	judge  Judge
	states []any
}

// NewScript starts reading an action. Set Shell.Host before running anything.
func NewScript(w *world.World, judge Judge) *Script { return &Script{World: w, judge: judge} }

// State returns the action's one value of type T, which starts as zero. A reader
// keeps there, in a type of its own, what a later command of its program needs to know.
func State[T any](s *Script) *T {
	for _, state := range s.states {
		if found, ok := state.(*T); ok {
			return found
		}
	}
	state := new(T)
	s.states = append(s.states, state)
	return state
}

// Emit reports an effect.
func (s *Script) Emit(e Effect) {
	if s.World.Spend(world.PathWork) || e.Kind == policy.Unreadable {
		s.spare(&e)
		s.judge.Effect(e)
	}
}

// Inside notes the command that effects belong to, until the result is called.
func (s *Script) Inside(words []string) (leave func()) {
	s.Commands = append(s.Commands, words)
	return s.Leave
}

// Leave undoes Inside.
func (s *Script) Leave() { s.Commands = s.Commands[:len(s.Commands)-1] }

// CannotRead records that some text could not be judged.
func (s *Script) CannotRead(what string) {
	e := Effect{Kind: policy.Unreadable, What: what}
	e.Mark(policy.Established, s.Established())
	s.Emit(e)
}

// PastLimit records that a bound has kept some text from being judged. Unlike text
// that does not parse, it would run, so a committed script is no excuse.
func (s *Script) PastLimit(what string) { s.Emit(Effect{Kind: policy.Unreadable, What: what}) }

// Established reports whether the script being read is committed and unchanged,
// generated, or installed outside the project: not something just written.
func (s *Script) Established() bool {
	return len(s.Files) > 0 && established(s.World, s.Files[len(s.Files)-1])
}

func established(w *world.World, file string) bool {
	if w.InTemp(file) {
		return false
	}
	f := w.Ask(fact.Need{Kind: fact.NeedHoldings, Path: file, Follow: true})
	return f.Failed == "" && !slices.ContainsFunc(f.Items, func(item fact.Item) bool {
		uncommitted := item.Kind == fact.ItemEdit || item.Kind == fact.ItemUntracked
		if uncommitted || item.Kind == fact.ItemUnversioned && w.InWorkspace(file) {
			return true
		}
		return (!w.Observed() || item.Typed > 0) && item.Own
	})
}

// Selected returns the search whose files w stands for, if any.
func (s *Script) Selected(w shell.Word) *shell.Selection {
	if w.Files == nil && w.Text == shell.Each {
		return s.Each
	}
	return w.Files
}

// Fill returns one line of text that stands for a line for each of files (nil if unknown).
// For ls | sed 's/.*/rm &/' it is "rm " and the mark shell.Each.
func (s *Script) Fill(template string, files *shell.Selection) string {
	each := shell.Filled
	if files != nil && s.Each == nil && s.listed == nil {
		each, s.listed = shell.Each, files
	}
	return strings.NewReplacer(linetext.Line, each, linetext.Part, shell.Filled).Replace(template) + "\n"
}

// Reading prepares for running text that Fill may have made: until the result is
// called, its mark stands for the files that were listed.
func (s *Script) Reading(text shell.Word) (done func()) {
	outer := s.Each
	if outer == nil && s.listed != nil && strings.Contains(text.Text, shell.Each) {
		s.Each = s.listed
	}
	return func() { s.Each = outer }
}

// WholeEnvironment is what env prints. Looking at it is everyday work; sending it out is not.
var WholeEnvironment = shell.Word{Text: shell.Hole, Taint: shell.Taint{Secret: "the environment", Variable: true}}

// Environment returns what env prints: secrets, if a file of them has been sourced.
func (s *Script) Environment() shell.Word {
	if s.Sourced != "" {
		return shell.Unknown(shell.Taint{Secret: s.World.Short(s.Sourced)})
	}
	return WholeEnvironment
}
