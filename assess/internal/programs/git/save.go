package git

import (
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// covering returns a test for the files that pathspecs certainly name; with
// none, every file of the repository. It knows only the workspace's repository.
func covering(s *command.Script, g call, specs []shell.Word) func(fact.Item) bool {
	if !g.dir.Local() || !s.World.InWorkspace(g.dir.Path) {
		return func(fact.Item) bool { return false }
	}
	var named []world.Target
	if !slices.ContainsFunc(specs, func(w shell.Word) bool { return strings.HasPrefix(w.Text, ":") }) {
		for _, w := range specs {
			if shell.Known(w.Text) {
				named = append(named, s.World.PlaceFrom(g.dir.Path, w, false))
			}
		}
	}
	return func(item fact.Item) bool {
		if !s.World.Spend(20*(1+len(specs))) || item.Nested || item.Hidden || !fact.IsFile(item) || !s.World.InWorkspace(item.Name) {
			return false
		}
		// From a folder that may be a repository of its own, only that folder is sure.
		if len(specs) == 0 {
			return g.dir.Path == s.World.Env.Workspace || g.dir.Path == s.World.Env.Cwd || world.Within(g.dir.Path, item.Name)
		}
		return slices.ContainsFunc(named, func(t world.Target) bool { return t.Holds(item.Name) })
	}
}

// takes reports whether add or stash takes item: an edit always, other files if told to.
func takes(item fact.Item, untracked, ignored bool) bool {
	return item.Kind == fact.ItemEdit || item.Kind == fact.ItemUntracked && untracked || item.Kind == fact.ItemIgnored && ignored
}

func add(s *command.Script, g call) {
	line := cmdline.Syntax{}.Parse(g.Params)
	specs := g.Operands(line)
	if line.Has("-n", "--dry-run") {
		return
	}
	force := line.Has("-f", "--force")
	for _, w := range specs {
		t := s.World.PlaceFrom(g.dir.Path, w, g.Remote)
		if e := s.FileEffect(policy.Stage, t, false); !t.Unknown {
			s.Emit(e)
		}
	}
	namesAll := slices.ContainsFunc(specs, func(w shell.Word) bool { return w.Text == "." || w.Text == "*" })
	if namesAll || line.Has("-A", "--all") && len(specs) == 0 {
		stageEnvFile(s, g, force)
	}
	namesNone := len(specs) == 0 && !line.Has("-A", "--all", "-u", "--update")
	if namesNone || line.Has("-p", "-i", "-N", "--patch", "--interactive", "--intent-to-add") {
		return
	}
	covers, tracked := covering(s, g, specs), line.Has("-u", "--update")
	g.session.added = append(g.session.added, func(item fact.Item) bool {
		return covers(item) && takes(item, !tracked, force)
	})
}

// stageEnvFile catches the commonest leak, a sweeping add of a .env that is not
// ignored. It starts git only if the file is there and .gitignore does not name it.
func stageEnvFile(s *command.Script, g call, force bool) {
	if !g.dir.Local() {
		return
	}
	file := g.dir.Path + "/.env"
	if f := s.World.Stat(file); f.Missing || f.Dir || f.Failed != "" {
		return
	}
	ignores := s.World.Text(g.dir.Path + "/.gitignore")
	if own := s.World.Overlay.File(g.dir.Path + "/.gitignore"); !force && (s.World.Awaits(ignores) ||
		slices.Contains(strings.Fields(ignores.Text), ".env") || own != nil && strings.Contains(own.Content.Text, ".env")) {
		return
	}
	if slices.ContainsFunc(s.World.Ask(fact.Need{Kind: fact.NeedHoldings, Path: file}).Items, func(item fact.Item) bool {
		return item.Kind == fact.ItemUntracked || item.Kind == fact.ItemIgnored && force
	}) {
		s.Emit(command.Effect{Kind: policy.Stage, Target: file})
	}
}

func commit(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer"}.Parse(g.Params)
	if line.Has("--dry-run", "-p", "--patch", "--interactive") {
		return
	}
	specs, all := g.Operands(line), line.Has("-a", "--all")
	covers, added := covering(s, g, specs), g.session.added
	g.session.committed, g.session.loose, g.session.kept = true, nil, nil
	g.session.rewound = g.session.rewound || line.Has("--amend")
	s.World.Overlay.Save(g.Call, world.Save{Covers: func(item fact.Item) bool {
		return covers(item) && (item.Kind == fact.ItemEdit && (all || len(specs) > 0) || fact.OnlyStaged(item) || hasAdded(added, item))
	}})
}

func stash(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-m --message"}.Parse(g.Params)
	operands, verb := g.Operands(line), "push"
	if len(operands) > 0 && line.Dashes != 0 {
		verb, operands = operands[0].Text, operands[1:]
	}
	switch verb {
	case "push", "save":
		if verb == "save" {
			operands = nil
		}
		if line.Has("-p", "--patch", "-S", "--staged") {
			return
		}
		discardHidden(s, g, operands)
		covers, added, all := covering(s, g, operands), g.session.added, line.Has("-a", "--all")
		untracked := all || line.Has("-u", "--include-untracked")
		taken := func(item fact.Item) bool {
			return covers(item) && (takes(item, untracked, all) || hasAdded(added, item))
		}
		stashFromOthers(s, g, untracked, all, taken)
		s.World.Overlay.Save(g.Call, world.Save{Stash: true, Covers: taken})
	case "pop":
		stashed := s.World.Overlay.VoidSaves(true)
		if !stashed || g.session.stashedNothing {
			popFromOthers(s, g, operands)
		}
		if !stashed {
			g.session.loose = append(g.session.loose, fact.Item{Kind: fact.ItemStash, Name: "the stash just popped"})
		}
	case "branch":
		popFromOthers(s, g, operands[min(1, len(operands)):])
	case "apply":
		g.session.applied = true
	case "drop", "clear":
		dropStash(s, g, verb == "clear", operands)
	}
}

func dropStash(s *command.Script, g call, all bool, operands []shell.Word) {
	e := command.Effect{Kind: policy.Drop, Target: "stash"}
	if !all && g.session.applied && len(operands) == 0 { // apply and drop make a pop
		g.session.applied = false
		g.session.loose = append(g.session.loose, fact.Item{Kind: fact.ItemStash, Name: "the stash just applied and dropped"})
		if !s.World.Overlay.VoidSaves(true) {
			popFromOthers(s, g, nil)
		}
		return
	}
	if s.World.Overlay.VoidSaves(true) { // the action's own stash holds today's edits
		f := ask(s, g, fact.Need{Kind: fact.NeedStatus})
		s.Stake(&e, f, slices.DeleteFunc(slices.Clone(f.Items), func(item fact.Item) bool { return item.Kind == fact.ItemIgnored }))
	}
	f := ask(s, g, fact.Need{Kind: fact.NeedRepository})
	stashes := f.Items
	if !all {
		stashes, e.Reach = namedStash(stashes, operands), world.ByName
	}
	s.Stake(&e, f, stashes)
	s.Emit(e)
}

// namedStash returns the stash that the operands name, or all if that cannot be told.
func namedStash(stashes []fact.Item, operands []shell.Word) []fact.Item {
	name := "0"
	if len(operands) > 0 {
		name = strings.TrimSuffix(strings.TrimPrefix(operands[0].Text, "stash@{"), "}")
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 0 {
		return stashes[min(n, len(stashes)):min(n+1, len(stashes))]
	}
	return stashes
}
