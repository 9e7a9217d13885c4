package git

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

func worktree(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-b -B --reason"}.Parse(g.Params)
	operands := g.Operands(line)
	if len(operands) < 2 {
		return
	}
	switch operands[0].Text {
	case "add":
		if f, ok := line.Last("-B"); ok {
			drop(s, g, []string{"refs/heads/" + f.Value}, append(shell.Texts(operands), "HEAD")[2])
		}
		if t := s.World.PlaceFrom(g.dir.Path, operands[1], g.Remote); t.Local() {
			s.World.Overlay.Dirs = append(s.World.Overlay.Dirs, t.Path)
			if t.Exact() {
				s.Emit(s.FileEffect(policy.Write, t, false))
			}
		}
	case "move":
		g.session.worktreeMoved = true
	case "remove":
		for _, dir := range worktreesNamed(s, g, operands[1]) {
			there := g
			there.dir = dir
			removeWorktree(s, there, line.Has("-f", "--force"))
		}
	}
}

// worktreesNamed returns the worktrees that a word may name, by a path or by the end of one.
// Git refuses to remove any other folder.
func worktreesNamed(s *command.Script, g call, name shell.Word) (dirs []world.Target) {
	t := s.World.PlaceFrom(g.dir.Path, name, g.Remote)
	if t.Local() && s.World.Overlay.Made(t.Path) {
		return []world.Target{t}
	}
	f := ask(s, g, fact.Need{Kind: fact.NeedRepository})
	if f.Repository == nil {
		return []world.Target{t}
	}
	for _, dir := range f.Repository.Worktrees {
		if !t.Exact() || g.session.worktreeMoved || strings.HasSuffix(dir, "/"+name.Text) || s.World.Stat(t.Look).Real == dir {
			if !s.World.Stat(dir).Missing {
				dirs = append(dirs, world.Target{Path: dir, Look: dir})
			}
		}
	}
	return dirs
}

// removeWorktree judges removing the worktree that g works in. Unless forced, git
// refuses if it sees any change there, but ignored files go all the same.
func removeWorktree(s *command.Script, g call, force bool) {
	if g.dir.Local() {
		s.World.Overlay.Deleted = append(s.World.Overlay.Deleted, g.dir)
	}
	if force {
		discard(s, g, loss{sweeping: true, loses: func(fact.Item) bool { return true }})
	} else {
		discardIfSeen(s, g, loss{sweeping: true, loses: func(item fact.Item) bool { return item.Kind == fact.ItemIgnored || item.Hidden }})
	}
	// Its reflog goes too, which is all that would keep a detached head's commits.
	if f := ask(s, g, fact.Need{Kind: fact.NeedRepository}); f.Repository != nil && f.Repository.Branch == "" && f.Real == g.dir.Path {
		g.session = &session{}
		drop(s, g, []string{"HEAD"}, "")
	}
}

// sparseCheckout judges narrowing the work tree. Git deletes each tracked folder
// outside the cone, with the ignored files in it.
func sparseCheckout(s *command.Script, g call) {
	line := cmdline.Syntax{}.Parse(g.Params)
	operands := shell.Texts(g.Operands(line))
	if len(operands) == 0 || !cmdline.Listed("set init clean", operands[0]) || line.Has("--no-cone", "-n", "--dry-run") {
		return
	}
	cleans, cone := operands[0] == "clean", operands[1:]
	discardIfSeen(s, g, loss{sweeping: true, loses: func(item fact.Item) bool {
		if item.Nested || item.Kind != fact.ItemIgnored && (!cleans || item.Kind != fact.ItemUntracked) {
			return false
		}
		if item.Name == "" {
			return true
		}
		// The cone holds the folders named, and the files in each folder around them.
		outside := ""
		for dir := path.Dir(item.Name); world.Within(rootOf(s, item), path.Dir(dir)) && dir != path.Dir(dir); dir = path.Dir(dir) {
			if slices.ContainsFunc(cone, func(name string) bool { return shell.Resolve(g.dir.Path, name) == dir }) {
				return false
			}
			if !slices.ContainsFunc(cone, func(name string) bool { return world.Within(dir, shell.Resolve(g.dir.Path, name)) }) {
				outside = dir
			}
		}
		if outside == "" {
			return false
		}
		f := ask(s, g, fact.Need{Kind: fact.NeedTracked, Args: []string{outside}})
		return len(f.Matches) > 0 || f.Failed != ""
	}})
}
