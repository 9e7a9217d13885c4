package assess

import (
	"slices"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// gitDiffOutput marks a stream as the working tree's own changes.
const gitDiffOutput = "/dev/null/git-diff"

// noWork stands for files that are deleted already, or that a merge has left in conflict.
var noWork = &shell.Selection{}

// A patchOf says which edits the output of git diff holds.
type patchOf struct {
	from   target
	covers func(Item) bool
}

func (s *script) gitDiff(g gitCall) shell.Word {
	if s.git.patch = nil; g.Terminal {
		return shell.Word{}
	}
	line := cmdline.Syntax{}.Parse(g.args)
	if f, _ := line.Last("--diff-filter"); line.Has("--name-only") && (f.Value == "D" || f.Value == "U") {
		return shell.Word{Text: shell.Filled, Files: noWork}
	} else if line.Has("--name-only") {
		files := &shell.Selection{Roots: []shell.Word{{Text: "."}}, Has: func(_, _ string, dir bool) bool { return !dir }}
		return shell.Word{Text: shell.Filled, Files: files}
	}
	specs := g.operands(line)
	staged := len(specs) > 0 && specs[0].Text == "HEAD"
	if staged {
		specs = specs[1:]
	}
	if !slices.ContainsFunc(line.Flags, func(f cmdline.Flag) bool {
		return !cmdline.Listed("-p --patch --binary --no-color --no-ext-diff", f.Name)
	}) {
		named, binary := s.covering(g, specs), line.Has("--binary")
		s.git.patch = &patchOf{g.dir, func(item Item) bool {
			return item.Kind == ItemEdit && named(item) && (staged && item.Staged || item.Unstaged && !item.Staged) && (binary || item.Added+item.Removed > 0)
		}}
	}
	return shell.Unknown(shell.Taint{From: gitDiffOutput})
}

// keepPatch counts git diff, redirected to a file, as a copy of the edits in it.
func (s *script) keepPatch(c *shell.Call, file, content shell.Word) {
	patch := s.git.patch
	if s.git.patch = nil; patch == nil || content.From != gitDiffOutput || len(c.Args) == 0 || c.Args[0].Text != "git" {
		return
	}
	if to := s.placeFrom(c.State.Dirs[0], file, c.Remote); !to.unknown && !to.remote && !isStream(to.path) {
		s.overlay.save(c, save{copy: &move{patch.from, to.path}, covers: patch.covers})
	}
}

// applyPatch judges git apply. Undoing the tree's own diff discards it, and
// applying one that the action has kept brings its edits back.
func (s *script) applyPatch(g gitCall, files []shell.Word, reverse bool) {
	if reverse && g.Input().From == gitDiffOutput && len(files) == 0 {
		s.discard(g, discard{loses: anyEdit})
	}
	if !reverse && len(files) == 1 {
		s.overlay.restores(s.placeFrom(g.dir.path, files[0], g.Remote).path, g.dir.path)
	}
}
