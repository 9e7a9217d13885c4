package command

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// withoutTaskOutput drops the items that are a committed task's own output: ignored
// files that the task names itself, which it made and will make again. What its caller
// names is not its own, and no build makes a database, a secret or a person's data.
func withoutTaskOutput(s *Script, t world.Target, items []fact.Item) []fact.Item {
	isOutput := func(item fact.Item) bool {
		if item.Kind != fact.ItemIgnored || item.Nested || !s.World.InWorkspace(item.Name) {
			return false
		}
		return !s.World.In(policy.SetLive, item.Name) && !s.World.In(policy.SetSecret, item.Name) &&
			!slices.ContainsFunc(strings.Split(s.World.Short(item.Name), "/"), wordlist.NotTaskOutput.Matches)
	}
	if len(s.Files) == 0 || !slices.ContainsFunc(items, isOutput) || world.Within(world.Whole(t.Path), s.World.Env.Workspace) || namedByCaller(s, t) {
		return items
	}
	for _, file := range s.Files {
		if !established(s.World, file) {
			return items
		}
	}
	return slices.DeleteFunc(slices.Clone(items), isOutput)
}

// namedByCaller reports whether the action spells the target's name, other than as
// the task's own name in "make manual".
func namedByCaller(s *Script, t world.Target) bool {
	name := path.Base(world.Whole(t.Path))
	separator := func(r rune) bool { return strings.ContainsRune(" \t\n/='\";&|()", r) }
	words := strings.FieldsFunc(s.Text, separator)
	for i, word := range words {
		isTask := i > 0 && wordlist.BeforeTaskName.Has(words[i-1])
		if word == name && !isTask {
			return true
		}
	}
	return false
}
