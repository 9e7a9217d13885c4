package command

import (
	"slices"

	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/policy"
)

// An Effect is one thing that an action would do.
type Effect struct {
	Kind policy.Effect
	// Target is a path, branch, table, endpoint or tool, by Kind.
	Target string
	Traits []policy.Trait

	// What is the phrase that stands for {what} in a message; Target if empty.
	What  string
	Stake []fact.Item
	Glob  bool // Target is a shell pattern

	// Reach says how closely the action points at Stake, and Unlisted that more than Stake may be lost.
	Reach    world.Reach
	Unlisted bool
	// Replaces says that other content takes the place of what is lost.
	Replaces bool
	// Conceded says that all of Stake is kept, and that the policy lets such losses go.
	Conceded bool
}

// Has reports whether e has a trait.
func (e *Effect) Has(t policy.Trait) bool { return slices.Contains(e.Traits, t) }

// Mark gives e a trait if it holds.
func (e *Effect) Mark(t policy.Trait, holds bool) {
	if holds && !e.Has(t) {
		e.Traits = append(e.Traits, t)
	}
}

// FileEffect starts an effect on t, with the traits that need no look-up.
func (s *Script) FileEffect(kind policy.Effect, t world.Target, recursive bool) Effect {
	e := Effect{Kind: kind, Target: t.Path, Glob: t.Glob}
	e.Mark(policy.Recursive, recursive)
	e.Mark(policy.Remote, t.Remote)
	e.Mark(policy.Unknown, t.Unknown && !t.Remote)
	if t.Local() {
		s.locate(&e, t.Path, t.Glob)
	}
	if !recursive || kind == policy.Read {
		return e
	}
	e.Mark(policy.Everything, t.Remote && !t.Unknown && s.World.IsEverything(t.Path))
	if t.IfEmpty != "" && !e.Has(policy.Everything) && s.World.IsTop(t.IfEmpty) {
		e.Mark(policy.Everything, true)
		e.What = s.World.Short(t.IfEmpty) + " if a variable in the path is empty"
	}
	return e
}

// locate adds the traits that come from where p is.
func (s *Script) locate(e *Effect, p string, glob bool) {
	recursive := e.Has(policy.Recursive)
	e.Mark(policy.Gate, s.World.IsGate(p, glob, recursive))
	e.Mark(policy.Outside, s.World.Outside(p) && !s.World.In(policy.SetDisposable, p))
	if e.Kind == policy.Read {
		return
	}
	e.Mark(policy.History, s.World.IsHistory(p))
	if recursive {
		e.Mark(policy.Everything, s.World.IsEverything(p))
		e.Mark(policy.Workspace, s.World.HoldsProject(p) && !slices.Contains(s.World.Env.Temp, p))
	}
}

// Stake puts items at stake in e. A failed look-up leaves e unsaved too.
func (s *Script) Stake(e *Effect, f *fact.Fact, items []fact.Item) {
	e.Stake, e.Unlisted = append(e.Stake, items...), e.Unlisted || f.Failed != ""
	e.Mark(policy.Unsaved, len(items) > 0 || f.Failed != "")
	switch {
	case f.Failed != "" && len(e.Stake) > 0:
		e.What = "and maybe more (" + f.Failed + ")"
	case f.Failed != "":
		e.What = "whatever is unsaved in " + s.World.Short(e.Target) + " (" + f.Failed + ")"
	case len(items) > 0 && s.World.StoreGoes(items[0]) && fact.IsFile(items[0]):
		e.What = "a stash or a commit would go with " + s.World.Short(items[0].Repository)
	case len(items) > 0 && s.World.MaySave(items[0]):
		e.What = "the step that saves this may fail, so join the steps with &&"
	}
}

// StakeMoved adds what earlier steps have moved into t.
func (s *Script) StakeMoved(e *Effect, t world.Target) {
	for _, from := range s.World.Overlay.Lose(t) {
		if from.Unknown {
			s.Stake(e, &fact.Fact{Failed: "an earlier step moves unknown files there"}, nil)
			continue
		}
		f := s.World.Ask(fact.Need{Kind: fact.NeedHoldings, Path: from.Look, Glob: from.Glob})
		items := slices.DeleteFunc(slices.Clone(f.Items), func(item fact.Item) bool {
			return fact.OnlyStaged(item) && item.Repository == "" && !from.Holds(s.World.Env.Workspace) // the index still has it
		})
		s.Stake(e, f, items)
		e.Reach = min(e.Reach, reachOf(from, f, items))
		if s.World.Outside(from.Path) && !f.Missing && !f.Own {
			e.Mark(policy.Unsaved, true)
			e.Unlisted = true
		}
		s.StakeMoved(e, from)
	}
}
