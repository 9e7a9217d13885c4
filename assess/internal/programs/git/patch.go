package git

import (
	"slices"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// diffOutput is the source (Taint.From) of what git diff prints. No file can have this name.
const diffOutput = "/dev/null/git-diff"

// noWork stands for files that are deleted already, or that a merge has left in conflict.
var noWork = &shell.Selection{}

// A patchOf says which edits the output of git diff holds.
type patchOf struct {
	from   world.Target
	covers func(fact.Item) bool
}

func diff(s *command.Script, g call) shell.Word {
	if g.session.patch = nil; g.Terminal {
		return shell.Word{}
	}
	line := cmdline.Syntax{}.Parse(g.Params)
	if f, _ := line.Last("--diff-filter"); line.Has("--name-only") && (f.Value == "D" || f.Value == "U") {
		return shell.Word{Text: shell.Filled, Files: noWork}
	} else if line.Has("--name-only") {
		files := &shell.Selection{Roots: []shell.Word{{Text: "."}}, Has: func(_, _ string, dir bool) bool { return !dir }}
		return shell.Word{Text: shell.Filled, Files: files}
	}
	specs := g.Operands(line)
	staged := len(specs) > 0 && specs[0].Text == "HEAD"
	if staged {
		specs = specs[1:]
	}
	if !slices.ContainsFunc(line.Flags, func(f cmdline.Flag) bool {
		return !cmdline.Listed("-p --patch --binary --no-color --no-ext-diff", f.Name)
	}) {
		named, binary := covering(s, g, specs), line.Has("--binary")
		g.session.patch = &patchOf{g.dir, func(item fact.Item) bool {
			whole := staged && item.Staged || item.Unstaged && !item.Staged
			printed := binary || item.Added+item.Removed > 0
			return item.Kind == fact.ItemEdit && named(item) && whole && printed
		}}
	}
	return shell.Unknown(shell.Taint{From: diffOutput})
}

// KeepPatch counts git diff, redirected to a file, as a copy of the edits in it.
func KeepPatch(s *command.Script, c *shell.Call, file, content shell.Word) {
	state := command.State[session](s)
	patch := state.patch
	if state.patch = nil; patch == nil || content.From != diffOutput || len(c.Args) == 0 || c.Args[0].Text != "git" {
		return
	}
	if to := s.World.Place(c, file); to.Local() && !world.IsStream(to.Path) {
		s.World.Overlay.Save(c, world.Save{Copy: &world.Move{From: patch.from, To: to.Path}, Covers: patch.covers})
	}
}

// applyPatch judges git apply. Undoing the tree's own diff discards it, and
// applying one that the action has kept brings its edits back.
func applyPatch(s *command.Script, g call, files []shell.Word, reverse bool) {
	if reverse && g.Input().From == diffOutput && len(files) == 0 {
		discard(s, g, loss{loses: anyEdit})
	}
	if !reverse && len(files) == 1 {
		s.World.Overlay.Restores(s.World.PlaceFrom(g.dir.Path, files[0], g.Remote).Path, g.dir.Path)
	}
}

// Patch reads git diff | patch -R, which discards the edits as git apply -R does.
func Patch(s *command.Script, c command.Command) {
	if c.Input().From == diffOutput && (cmdline.Syntax{Values: "-p"}).Parse(c.Params).Has("-R", "--reverse") {
		s.As(c, "git", "apply", "-R")
	}
}
