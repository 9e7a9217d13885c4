package assess

import (
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// covering returns a test for the files that pathspecs certainly name; with
// none, every file of the repository. It knows only the workspace's repository.
func (s *script) covering(g gitCall, specs []shell.Word) func(Item) bool {
	if g.dir.unknown || g.dir.remote || !s.inWorkspace(g.dir.path) {
		return func(Item) bool { return false }
	}
	var named []target
	if !slices.ContainsFunc(specs, func(w shell.Word) bool { return strings.HasPrefix(w.Text, ":") }) {
		for _, w := range specs {
			if shell.Known(w.Text) {
				named = append(named, s.placeFrom(g.dir.path, w, false))
			}
		}
	}
	return func(item Item) bool {
		if !s.spend(20*(1+len(specs))) || item.Nested || item.Hidden || !item.isFile() || !s.inWorkspace(item.Name) {
			return false
		}
		// From a folder that may be a repository of its own, only that folder is sure.
		if len(specs) == 0 {
			return g.dir.path == s.env.Workspace || g.dir.path == s.env.Cwd || within(g.dir.path, item.Name)
		}
		return slices.ContainsFunc(named, func(t target) bool { return t.holds(item.Name) })
	}
}

func (s *script) gitAdd(g gitCall) {
	line := cmdline.Syntax{}.Parse(g.args)
	specs := g.operands(line)
	if line.Has("-n", "--dry-run") {
		return
	}
	force := line.Has("-f", "--force")
	for _, w := range specs {
		t := s.placeFrom(g.dir.path, w, g.Remote)
		if e := s.fileEffect(policy.Stage, t, false); !t.unknown {
			s.emit(e)
		}
	}
	if line.Has("-A", "--all") && len(specs) == 0 || slices.ContainsFunc(specs, func(w shell.Word) bool { return w.Text == "." || w.Text == "*" }) {
		s.stageEnvFile(g, force)
	}
	if line.Has("-p", "-i", "-N", "--patch", "--interactive", "--intent-to-add") || len(specs) == 0 && !line.Has("-A", "--all", "-u", "--update") {
		return
	}
	covers, tracked := s.covering(g, specs), line.Has("-u", "--update")
	s.git.added = append(s.git.added, func(item Item) bool {
		return covers(item) && (item.Kind == ItemEdit || item.Kind == ItemUntracked && !tracked || item.Kind == ItemIgnored && force)
	})
}

// stageEnvFile catches the commonest leak, a sweeping add of a .env that is not
// ignored. It starts git only if the file is there and .gitignore does not name it.
func (s *script) stageEnvFile(g gitCall, force bool) {
	if g.dir.unknown || g.dir.remote {
		return
	}
	file := g.dir.path + "/.env"
	if f := s.ask(Need{Kind: NeedStat, Path: file}); f.Missing || f.Dir || f.Failed != "" {
		return
	}
	ignores := s.ask(Need{Kind: NeedText, Path: g.dir.path + "/.gitignore"})
	if own := s.overlay.file(g.dir.path + "/.gitignore"); !force && (s.awaits(ignores) ||
		slices.Contains(strings.Fields(ignores.Text), ".env") || own != nil && strings.Contains(own.content.Text, ".env")) {
		return
	}
	if slices.ContainsFunc(s.ask(Need{Kind: NeedHoldings, Path: file}).Items, func(item Item) bool {
		return item.Kind == ItemUntracked || item.Kind == ItemIgnored && force
	}) {
		s.emit(Effect{Kind: policy.Stage, Target: file})
	}
}

func (s *script) gitCommit(g gitCall) {
	line := cmdline.Syntax{Values: "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer"}.Parse(g.args)
	if line.Has("--dry-run", "-p", "--patch", "--interactive") {
		return
	}
	specs, all := g.operands(line), line.Has("-a", "--all")
	covers, added := s.covering(g, specs), s.git.added
	s.git.committed, s.git.loose, s.git.kept = true, nil, nil
	s.git.rewound = s.git.rewound || line.Has("--amend")
	s.overlay.save(g.Call, save{covers: func(item Item) bool {
		return covers(item) && (item.Kind == ItemEdit && (all || len(specs) > 0 || item.Staged && !item.Unstaged) ||
			slices.ContainsFunc(added, func(has func(Item) bool) bool { return has(item) }))
	}})
}

func (s *script) gitStash(g gitCall) {
	line := cmdline.Syntax{Values: "-m --message"}.Parse(g.args)
	operands, verb := g.operands(line), "push"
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
		s.discardHidden(g, operands)
		covers, added, all := s.covering(g, operands), s.git.added, line.Has("-a", "--all")
		untracked := all || line.Has("-u", "--include-untracked")
		s.overlay.save(g.Call, save{stash: true, covers: func(item Item) bool {
			return covers(item) && (item.Kind == ItemEdit || item.Kind == ItemUntracked && untracked || item.Kind == ItemIgnored && all ||
				slices.ContainsFunc(added, func(has func(Item) bool) bool { return has(item) }))
		}})
	case "pop":
		if !s.overlay.voidSaves(true) {
			s.git.loose = append(s.git.loose, Item{Kind: ItemStash, Name: "the stash just popped"})
		}
	case "apply":
		s.git.applied = true
	case "drop", "clear":
		s.dropStash(g, verb == "clear", operands)
	}
}

func (s *script) dropStash(g gitCall, all bool, operands []shell.Word) {
	e := Effect{Kind: policy.Drop, Target: "stash"}
	if !all && s.git.applied && len(operands) == 0 { // apply and drop make a pop
		s.git.applied = false
		s.git.loose = append(s.git.loose, Item{Kind: ItemStash, Name: "the stash just applied and dropped"})
		s.overlay.voidSaves(true)
		return
	}
	if s.overlay.voidSaves(true) { // the action's own stash holds today's edits
		f := s.askGit(g, Need{Kind: NeedStatus})
		s.stake(&e, f, slices.DeleteFunc(slices.Clone(f.Items), func(item Item) bool { return item.Kind == ItemIgnored }))
	}
	f := s.askGit(g, Need{Kind: NeedRepository})
	stashes := f.Items
	if !all {
		name := "0"
		if len(operands) > 0 {
			name = strings.TrimSuffix(strings.TrimPrefix(operands[0].Text, "stash@{"), "}")
		}
		if n, err := strconv.Atoi(name); err == nil && n >= 0 {
			stashes = stashes[min(n, len(stashes)):min(n+1, len(stashes))]
		}
	}
	s.stake(&e, f, stashes)
	s.emit(e)
}

// voidSaves undoes the latest stash, or every commit and stash, that the action
// has made, and reports whether there was one.
func (o *overlay) voidSaves(stashOnly bool) (found bool) {
	for i := range slices.Backward(o.saves) {
		if s := &o.saves[i]; !s.void && s.copy == nil && !s.absent && s.stash == stashOnly {
			if s.void, found = true, true; stashOnly {
				break
			}
		}
	}
	return found
}
