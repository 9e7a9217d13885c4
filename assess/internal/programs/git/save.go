package git

import (
	"cmp"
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

// covering returns a test for the files that pathspecs certainly name; with none, every
// file of g's repository. That leaves out submodules and other repositories inside it.
func covering(s *command.Script, g call, specs []shell.Word) func(fact.Item) bool {
	var named []world.Target
	if !slices.ContainsFunc(specs, func(w shell.Word) bool { return strings.HasPrefix(w.Text, ":") }) {
		for _, w := range specs {
			if shell.Known(w.Text) {
				named = append(named, s.World.PlaceFrom(g.dir.Path, w, false))
			}
		}
	}
	return func(item fact.Item) bool {
		isNamed := len(specs) == 0 || slices.ContainsFunc(named, func(t world.Target) bool { return t.Holds(item.Name) })
		overlooked := item.Hidden && item.Kind == fact.ItemEdit
		return s.World.Spend(20*(1+len(specs))) && isNamed && !overlooked && fact.IsFile(item) && g.tracks(s, item)
	}
}

// inWorkspace reports whether g is known, without asking, to work in the workspace's own repository.
func (g call) inWorkspace(s *command.Script) bool {
	env := &s.World.Env
	startsInside := s.World.InWorkspace(env.Cwd) // a session's shell may stand in another project, or in none
	return g.dir.Exact() && (g.dir.Path == env.Workspace || g.dir.Path == env.Cwd && startsInside)
}

// rootOf returns the root of item's repository.
func rootOf(s *command.Script, item fact.Item) string {
	return cmp.Or(item.Repository, s.World.Env.Workspace)
}

// tracks reports whether item belongs to the repository that g works in.
func (g call) tracks(s *command.Script, item fact.Item) bool {
	root := rootOf(s, item)
	switch {
	case !g.dir.Exact() || item.Nested && item.Repository == "" || !world.Within(root, g.dir.Path):
		return false
	case g.dir.Path == root || item.Repository == "" && g.inWorkspace(s):
		return true
	}
	return ask(s, g, fact.Need{Kind: fact.NeedRepository}).Real == root
}

// saving returns a test for the files that a commit or a stash keeps: those that pass
// keeps, whatever the earlier steps have made of them.
func saving(s *command.Script, g call, specs []shell.Word, keeps func(fact.Item) bool) func(fact.Item) bool {
	covers, steps, done := covering(s, g, specs), slices.Clip(g.session.index), g.State.Done
	return func(item fact.Item) bool {
		return covers(item) && !slices.ContainsFunc(steps.states(s.World, item, done), func(state fact.Item) bool {
			return !keeps(state) || state.Hidden && state.Kind == fact.ItemEdit
		})
	}
}

// save records a commit or a stash, which lasts for as long as its repository does.
func save(s *command.Script, g call, kept world.Save) {
	covers := kept.Covers
	kept.Covers = func(item fact.Item) bool { return covers(item) && !s.World.StoreGoes(item) }
	s.World.Overlay.Save(g.Call, kept)
}

// taking returns a test for what add or stash takes: an edit always, other files if told to.
func taking(s *command.Script, untracked, ignored bool) func(fact.Item) bool {
	passedOver := newlyIgnored(s)
	return func(item fact.Item) bool {
		switch {
		case item.Kind == fact.ItemEdit:
			return true
		case item.Kind == fact.ItemIgnored, len(passedOver) > 0 && s.World.Path(item.Name).Matches(passedOver...):
			return ignored
		}
		return item.Kind == fact.ItemUntracked && untracked
	}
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
	switch {
	case line.Has("--pathspec-from-file", "-p", "-i", "-e", "--patch", "--interactive", "--edit", "--refresh"):
		specs = []shell.Word{{Text: shell.Hole}}
	case len(specs) == 0 && !line.Has("-A", "--all", "-u", "--update"):
		return
	case len(specs) == 1 && specs[0].Text == ":/":
		specs = nil
	}
	newFiles, content := !line.Has("-u", "--update", "--renormalize"), !line.Has("-N", "--intent-to-add")
	takes := taking(s, newFiles, force)
	step := g.changeIndex(s, specs, func(now, _ fact.Item) []fact.Item {
		if overlooked := now.Kind == fact.ItemEdit && (now.Hidden || !content); overlooked || !takes(now) {
			return []fact.Item{now}
		}
		return []fact.Item{asEdit(now, content)}
	})
	whole := len(specs) == 0 || len(specs) == 1 && specs[0].Text == "." && g.dir.Path == s.World.Env.Workspace
	step.addsAll = whole && newFiles && content && g.inWorkspace(s) && newlyIgnored(s) == nil
	if newFiles {
		g.session.added = append(g.session.added, fact.ItemUntracked)
	}
	if force {
		g.session.added = append(g.session.added, fact.ItemIgnored)
	}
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

// A madeCommit is a commit that the action makes.
type madeCommit struct {
	// keptRef names its branch.
	keptRef
	covers func(fact.Item) bool
}

func commit(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer"}.Parse(g.Params)
	if line.Has("--dry-run", "--short", "--porcelain", "-p", "--patch", "--interactive", "--pathspec-from-file") {
		return
	}
	specs, all := g.Operands(line), line.Has("-a", "--all")
	wholeIndex := len(specs) == 0 && !line.Has("-o", "--only")
	kept := world.Save{Covers: saving(s, g, specs, func(item fact.Item) bool {
		return item.Kind == fact.ItemEdit && (all || len(specs) > 0) || wholeIndex && fact.OnlyStaged(item)
	})}
	if n := len(g.session.index); wholeIndex && n > 0 && g.session.index[n-1].addsAll && g.State.Done.Has(g.session.index[n-1].step) {
		kept.All = []fact.ItemKind{fact.ItemUntracked}
	}
	branch := branchRef(g, "HEAD")
	g.session.commits = append(g.session.commits, madeCommit{keptRef{ref: branch, dir: g.dir, step: len(s.World.Overlay.Saves)}, kept.Covers})
	g.session.kept = slices.DeleteFunc(g.session.kept, func(k keptRef) bool { return sameRef(s, g, k.ref, branch) })
	g.session.loose, g.session.undone = nil, nil
	g.session.rewound = g.session.rewound || line.Has("--amend")
	save(s, g, kept)
	if squashed := g.session.squashed; wholeIndex && squashed.ref != "" && g.State.Done.Has(squashed.step) {
		keepRef(s, g, squashed.ref, branch)
	}
	if g.session.squashed = (keptRef{}); all {
		g.changeIndex(s, nil, deletionsCommitted)
	}
}

// pushCommits keeps what the action has committed on a branch, whatever becomes of this clone.
func pushCommits(s *command.Script, g call, branch string) {
	for _, made := range g.session.commits {
		if made.dir == g.dir && g.State.Done.Has(made.step) && sameRef(s, g, made.ref, branchRef(g, branch)) {
			s.World.Overlay.Save(g.Call, world.Save{Covers: made.covers})
		}
	}
}

func pushStash(s *command.Script, g call, line cmdline.Line, specs []shell.Word) {
	if line.Has("-p", "--patch", "-S", "--staged", "--pathspec-from-file") {
		return
	}
	all := line.Has("-a", "--all")
	untracked := all || line.On("--no-include-untracked", "-u", "--include-untracked")
	discardIfSeen(s, g, loss{specs: specs, needsChanges: !all && len(specs) == 0, loses: func(item fact.Item) bool {
		return overlookedEdit(item) || item.Displaces && !untracked
	}})
	g.checkOut("HEAD", specs)
	kept := world.Save{Stash: true, Covers: saving(s, g, specs, taking(s, untracked, all))}
	if untracked && len(specs) == 0 && g.inWorkspace(s) && newlyIgnored(s) == nil {
		if kept.All = []fact.ItemKind{fact.ItemUntracked}; all {
			kept.All = append(kept.All, fact.ItemIgnored)
		}
	}
	stashFromOthers(s, g, untracked, all, kept.Covers)
	save(s, g, kept)
}

func stash(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-m --message"}.Parse(g.Params)
	operands, verb := g.Operands(line), "push"
	if len(operands) > 0 && line.Dashes != 0 {
		verb, operands = operands[0].Text, operands[1:]
	}
	switch verb {
	case "push":
		pushStash(s, g, line, operands)
	case "save":
		pushStash(s, g, line, nil)
	case "pop", "branch":
		if verb == "branch" {
			operands = operands[min(1, len(operands)):]
		}
		stashed := s.World.Overlay.VoidSaves(true)
		if !stashed || g.session.stashedNothing {
			popFromOthers(s, g, operands)
		}
		if !stashed {
			g.session.loose = append(g.session.loose, fact.Item{Kind: fact.ItemStash, Name: "the stash just popped"})
		}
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
		for more := all; more; {
			more = s.World.Overlay.VoidSaves(true)
		}
		f := ask(s, g, fact.Need{Kind: fact.NeedStatus})
		s.Stake(&e, f, slices.DeleteFunc(slices.Clone(f.Items), func(item fact.Item) bool {
			return !slices.ContainsFunc(s.World.Overlay.Saves, func(kept world.Save) bool { return kept.Stash && kept.Void && kept.Covers(item) })
		}))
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
