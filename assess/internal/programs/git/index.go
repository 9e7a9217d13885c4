package git

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
)

// An indexStep is an earlier command that changes what the index holds, and so what a
// commit saves and what a checkout or a clean throws away.
type indexStep struct {
	// step is in State.Done if the command has certainly succeeded.
	step int
	// surely and maybe say which files it is about.
	surely, maybe func(fact.Item) bool
	becomes       change
	// addsAll marks a git add of every untracked file in the workspace.
	addsAll bool
}

type indexSteps []indexStep

// A change returns what a file may be afterwards, from what it is now and was at first.
type change func(now, first fact.Item) []fact.Item

// changeIndex notes a change to the files that pathspecs name; with none, to all.
func (g call) changeIndex(s *command.Script, specs []shell.Word, becomes change) *indexStep {
	g.session.index = append(g.session.index, indexStep{
		step: s.World.Overlay.Step(g.Call), surely: covering(s, g, specs), maybe: mayCover(g, specs), becomes: becomes,
	})
	return &g.session.index[len(g.session.index)-1]
}

// mayChangeIndex notes a change to files that are not known.
func (g call) mayChangeIndex(s *command.Script, becomes change) {
	g.changeIndex(s, []shell.Word{{Text: shell.Hole}}, becomes)
}

// mayCover returns a test for the files that pathspecs may name.
func mayCover(g call, specs []shell.Word) func(fact.Item) bool {
	return func(item fact.Item) bool {
		if !g.dir.Exact() {
			return true
		}
		if item.Repository != "" && !world.Within(item.Repository, g.dir.Path) {
			return false
		}
		return len(specs) == 0 || slices.ContainsFunc(specs, func(w shell.Word) bool {
			unsure := strings.HasPrefix(w.Text, ":") || strings.ContainsAny(w.Text, "?[")
			return unsure || SpecCovers(shell.Resolve(g.dir.Path, w.Text), item.Name)
		})
	}
}

// states returns all that item may be after the steps, of which those in done have succeeded.
func (steps indexSteps) states(w *world.World, item fact.Item, done *shell.Step) []fact.Item {
	states := []fact.Item{item}
	for _, step := range steps {
		if !fact.IsFile(item) || !w.Spend(20*len(states)) || !step.maybe(item) {
			continue
		}
		var next []fact.Item
		if !done.Has(step.step) || !step.surely(item) {
			next = slices.Clone(states)
		}
		for _, now := range states {
			for _, after := range step.becomes(now, item) {
				if !slices.Contains(next, after) {
					next = append(next, after)
				}
			}
		}
		states = next
	}
	return states
}

// asEdit returns item as a tracked file whose content is in the index, or else only in the work tree.
func asEdit(item fact.Item, staged bool) fact.Item {
	if item.Kind != fact.ItemEdit {
		item.Kind, item.New, item.Hidden, item.Displaces = fact.ItemEdit, true, false, false
	}
	item.Staged, item.Unstaged, item.Conflicted = staged, !staged, false
	return item
}

// asUntracked returns item as a file that the index does not have.
func asUntracked(item fact.Item) fact.Item {
	if item.Kind == fact.ItemEdit {
		item.Kind, item.InRef = fact.ItemUntracked, item.InRef || !item.New
	}
	item.Staged, item.Unstaged, item.Hidden, item.Skipped = false, false, false, false
	return item
}

// unstaged is what git reset does to a file, and git restore --staged.
func unstaged(now, first fact.Item) []fact.Item {
	switch {
	case first.Kind != fact.ItemEdit && first.InRef && !first.Displaces: // after git rm --cached, HEAD may still have it
		return []fact.Item{first, asEdit(first, false)}
	case first.Kind != fact.ItemEdit:
		return []fact.Item{first}
	case first.New:
		return []fact.Item{asUntracked(now)}
	}
	first.Hidden, first.Skipped = now.Hidden, now.Skipped
	return []fact.Item{asEdit(first, false)}
}

// unstagedTo is unstaged for a commit other than HEAD, which may or may not have the file.
func unstagedTo(now, first fact.Item) []fact.Item {
	if first.Kind != fact.ItemEdit {
		return unstaged(now, first)
	}
	return []fact.Item{asEdit(now, false), asUntracked(now)}
}

// untracked is what git rm --cached does to a file.
func untracked(now, _ fact.Item) []fact.Item { return []fact.Item{asUntracked(now)} }

// anyFlags is what git update-index may do to a file: hide it, show it, or remove it.
func anyFlags(now, _ fact.Item) []fact.Item {
	if now.Kind != fact.ItemEdit {
		return []fact.Item{now}
	}
	now.Hidden, now.Skipped = true, false
	return []fact.Item{now, asUntracked(now)}
}

// deletionsCommitted is what git commit -a does to a file that stood in a deleted one's way.
func deletionsCommitted(now, _ fact.Item) []fact.Item {
	if now.Kind != fact.ItemEdit {
		now.InRef, now.Hidden, now.Displaces = false, false, false
	}
	return []fact.Item{now}
}
