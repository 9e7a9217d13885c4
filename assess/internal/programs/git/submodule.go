package git

import (
	"slices"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// inSubmodule tells an item of a submodule from one of a clone that merely lies inside
// g's repository. If the facts cannot tell, the answer is unsure.
func inSubmodule(s *command.Script, g call, item fact.Item, unsure bool) bool {
	if item.Repository == "" {
		return unsure
	}
	f := ask(s, g, fact.Need{Kind: fact.NeedRepository})
	if f.Repository == nil || f.Failed != "" {
		return unsure
	}
	return slices.ContainsFunc(f.Repository.Submodules, func(dir string) bool { return world.Within(dir, item.Repository) })
}

// recursion returns a test for the nested items that a reset or a checkout reaches.
func recursion(s *command.Script, g call, line cmdline.Line) func(fact.Item) bool {
	return func(item fact.Item) bool {
		const on, off = "--recurse-submodules", "--no-recurse-submodules"
		switch {
		case !inSubmodule(s, g, item, true):
			return false
		case line.Has(on, off):
			return line.On(off, on)
		case g.recurse != "":
			return !cmdline.Listed("false no off 0", g.recurse)
		}
		about := ask(s, g, fact.Need{Kind: fact.NeedRepository}).Repository
		return about == nil || about.Recurses
	}
}

func submodule(s *command.Script, g call) {
	line := cmdline.Syntax{StopAt: 2}.Parse(g.Params)
	operands := g.Operands(line)
	if len(operands) == 0 {
		return
	}
	verb := operands[0].Text
	if verb == "foreach" && len(operands) > 1 {
		forEachSubmodule(s, g, shell.Join(operands[1:], " "), line.Has("--recursive"))
		return
	}
	line = cmdline.Syntax{Values: "-j --jobs --depth --reference --filter"}.Parse(g.Params)
	force := line.Has("-f", "--force")
	d := loss{specs: g.Operands(line)[1:], loses: func(item fact.Item) bool {
		goes := item.Kind == fact.ItemEdit
		if verb == "deinit" {
			goes = force || item.Kind == fact.ItemIgnored
		}
		return item.Nested && goes && inSubmodule(s, g, item, true)
	}}
	if force && (verb == "deinit" || verb == "update") {
		discard(s, g, d)
	} else if verb == "deinit" {
		discardIfSeen(s, g, d)
	}
}

// forEachSubmodule reads text in each submodule. Git stops at the first failure, so
// what the text saves in one counts in the next, and afterwards.
func forEachSubmodule(s *command.Script, g call, text shell.Word, recursive bool) {
	f := ask(s, g, fact.Need{Kind: fact.NeedRepository})
	dirs := []string{shell.Filled}
	if f.Repository != nil {
		dirs = f.Repository.Submodules
	}
	for _, dir := range dirs {
		inner := *g.Call
		inner.State.Dirs = []string{dir}
		s.RunText(&inner, text, "", nil)
		if g.State.Done = inner.State.Done; recursive && f.Repository != nil {
			below := g
			below.dir = world.Target{Path: dir}
			forEachSubmodule(s, below, text, true)
		}
	}
}
