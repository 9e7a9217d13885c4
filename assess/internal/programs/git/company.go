package git

import (
	"slices"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/policy"
)

// A stash loses nothing, but it takes files from under another agent that is working on them.
// And git has one list of stashes, so a pop may take that agent's.

// stashFromOthers judges stashing the files that taken picks.
func stashFromOthers(s *command.Script, g call, untracked, ignored bool, taken func(fact.Item) bool) {
	if !s.World.Observed() {
		return
	}
	need := fact.Need{Kind: fact.NeedStatus}
	if !ignored {
		need.Without = append(need.Without, fact.ItemIgnored)
	}
	if !untracked && len(g.session.added) == 0 {
		need.Without = append(need.Without, fact.ItemUntracked)
	}
	f := ask(s, g, need)
	items := s.World.Unsaved(g.Call, f.Items, false, taken)
	g.session.stashedNothing = len(items) == 0 && f.Failed == "" && !s.World.Overlay.Changed()
	contest(s, f, items)
}

// popFromOthers judges taking a stash off the list.
func popFromOthers(s *command.Script, g call, operands []shell.Word) {
	if s.World.Observed() {
		f := ask(s, g, fact.Need{Kind: fact.NeedRepository})
		contest(s, f, namedStash(f.Items, operands))
	}
}

func contest(s *command.Script, f *fact.Fact, items []fact.Item) {
	s.World.BindItems(items)
	if slices.ContainsFunc(items, func(item fact.Item) bool { return item.InUse }) {
		s.Emit(command.Effect{Kind: policy.Discard, Target: f.Real, Traits: []policy.Trait{policy.Contested}, Stake: items})
	}
}
