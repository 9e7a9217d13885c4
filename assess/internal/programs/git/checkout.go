package git

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// This file reads the subcommands that write over the work tree.

// aborts reports whether a subcommand gives up on a conflict, and with it the work done since.
func aborts(c command.Command) bool {
	canConflict := cmdline.Listed("merge rebase cherry-pick revert", c.Name)
	return canConflict && cmdline.Syntax{Values: "-m"}.Parse(c.Params).Has("--abort", "--skip")
}

// splitAtDashes separates the operands before "--" from those after it.
func (g call) splitAtDashes(line cmdline.Line) (before, after []shell.Word) {
	operands := g.Operands(line)
	if line.Dashes < 0 {
		return operands, nil
	}
	return operands[:line.Dashes], operands[line.Dashes:]
}

func reset(s *command.Script, g call) {
	line := cmdline.Syntax{}.Parse(g.Params)
	operands, specs := g.splitAtDashes(line)
	ref, hard := "HEAD", line.Has("--hard")
	for _, w := range operands {
		hard = hard || w.Text == shell.Hole && len(operands) > 1 // it may hold a flag
		ref = w.Text
	}
	g.session.merged = append(g.session.merged, ref)
	switch {
	case hard:
		rewrite(s, g, line, loss{ref: ref, loses: anyEdit})
	case line.Has("--merge"): // it keeps what is not staged, or refuses to go on
		rewrite(s, g, line, loss{ref: ref, loses: func(item fact.Item) bool {
			return anyEdit(item) && (fact.OnlyStaged(item) || item.Conflicted || item.Kind == fact.ItemIgnored)
		}})
	case !line.Has("--soft"):
		unstage(s, g, line, operands, specs)
	}
	g.session.squashed = keptRef{}
	g.session.rewound = g.session.rewound || strings.ContainsAny(ref, "~^")
	switch {
	case isHead(ref):
	case hard || line.Has("--keep", "--merge"):
		drop(s, g, []string{"HEAD"}, ref)
	case line.Dashes < 0 && len(operands) == 1 && (line.Has("--soft") || strings.ContainsAny(ref, "~^")):
		// The commits' work stays in the tree, where a later step could discard it.
		g.session.undone = append(g.session.undone, ref)
		s.World.Overlay.VoidSaves(false)
	}
}

// unstage notes what git reset takes out of the index. Its first operand may be a commit or a path.
func unstage(s *command.Script, g call, line cmdline.Line, operands, specs []shell.Word) {
	if len(operands) > 0 && isHead(operands[0].Text) {
		operands, specs = nil, slices.Concat(operands[1:], specs)
	}
	switch {
	case line.Has("-p", "--patch", "--pathspec-from-file"):
		g.mayChangeIndex(s, unstagedTo)
	case len(operands) == 0:
		g.changeIndex(s, specs, unstaged)
	case isPathspec(s, g, operands[0]):
		g.changeIndex(s, slices.Concat(operands, specs), unstaged)
	default:
		g.changeIndex(s, slices.Concat(operands[1:], specs), unstagedTo)
	}
}

func checkout(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-b -B -c -C --create --force-create --orphan --conflict --pathspec-from-file"}.Parse(g.Params)
	operands, specs := g.splitAtDashes(line)
	created, creates := line.Last("-b", "-B", "-c", "-C", "--create", "--orphan")
	if f, ok := line.Last("--force-create"); ok && len(f.Name) > len("--force") {
		created, creates = cmdline.Flag{Name: "-C", Value: f.Value}, true
	}
	ref := ""
	if len(operands) > 0 {
		ref = operands[0].Text
	}
	if g.Name == "checkout" && !creates {
		switch {
		case line.Has("--pathspec-from-file"), line.Has("-p", "--patch") && len(operands)+len(specs) == 0:
			specs = []shell.Word{{Text: shell.Hole}}
		case line.Dashes < 0 && len(operands) > 0 && isPathspec(s, g, operands[0]):
			ref, specs = "", operands
		case line.Dashes < 0 && len(operands) > 1:
			specs = operands[1:]
		}
	}
	if len(specs) > 0 {
		d := loss{specs: specs, ref: ref, loses: fromIndex(line)}
		if ref != "" {
			removes := line.Has("--no-overlay")
			d.loses = func(item fact.Item) bool { return fromCommit(line, ref)(item) && (!item.New || item.InRef || removes) }
		}
		rewrite(s, g, line, d)
		return
	}
	if line.On("--no-force", "-f", "--force", "--discard-changes") {
		rewrite(s, g, line, loss{ref: strings.TrimPrefix(ref, "-"), loses: anyEdit})
	} else if ref != "" {
		g.checkOut(ref, nil)
	}
	g.session.ignoresGone = g.session.ignoresGone || g.Name == "switch" && line.Has("--orphan") // it empties the work tree
	if created.Name == "-B" || created.Name == "-C" {
		drop(s, g, []string{"refs/heads/" + created.Value}, cmp.Or(ref, "HEAD"))
	}
	g.session.branch = cmp.Or(created.Value, ref, g.session.branch)
}

// fromIndex says what is lost when files are restored from the index. Taking
// one side of a conflict is how conflicts are resolved.
func fromIndex(line cmdline.Line) func(fact.Item) bool {
	resolving := line.Has("--ours", "--theirs")
	return func(item fact.Item) bool {
		return fromCommit(line, "")(item) && !fact.OnlyStaged(item) && (!resolving || !item.Staged)
	}
}

// fromCommit says what is lost when files are restored, by name, from a commit.
func fromCommit(line cmdline.Line, ref string) func(fact.Item) bool {
	if !isHead(ref) || line.Has("--ignore-skip-worktree-bits") {
		return editOrInTheWay
	}
	return anyEdit
}

// isPathspec tells git checkout's first operand from a branch without starting git.
func isPathspec(s *command.Script, g call, w shell.Word) bool {
	if w.Files != nil || w.Pattern != "" || w.Text == "." || strings.ContainsAny(w.Text, "*?:") {
		return true
	}
	if !g.dir.Local() || !shell.Known(w.Text) {
		return false
	}
	f := s.World.Stat(shell.Resolve(g.dir.Path, w.Text))
	return !f.Missing && !s.World.Awaits(f)
}

func restore(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-s --source --pathspec-from-file"}.Parse(g.Params)
	staged := line.On("--no-staged", "-S", "--staged")
	d := loss{specs: g.Operands(line), loses: fromIndex(line)}
	if line.Has("--pathspec-from-file") || len(d.specs) == 0 && line.Has("-p", "--patch") {
		d.specs = []shell.Word{{Text: shell.Hole}}
	}
	source, hasSource := line.Last("-s", "--source")
	if hasSource || staged {
		d.ref = source.Value
		d.loses = func(item fact.Item) bool { return fromCommit(line, d.ref)(item) && (staged || !fact.OnlyStaged(item)) }
	}
	switch {
	case len(d.specs) == 0:
	case !staged || line.On("--no-worktree", "-W", "--worktree"):
		rewrite(s, g, line, d)
	case hasSource || line.Has("-p", "--patch"):
		g.mayChangeIndex(s, unstagedTo)
	default:
		g.changeIndex(s, d.specs, unstaged)
	}
}

func clean(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-e --exclude"}.Parse(g.Params)
	if line.On("--no-dry-run", "-n", "--dry-run") {
		return
	}
	forces := 0
	var excluded []string
	for _, f := range line.Flags {
		if f.Is("-f", "--force") {
			forces++
		} else if f.Is("-e", "--exclude") && shell.Known(f.Value) && !strings.HasPrefix(f.Value, "!") {
			excluded = append(excluded, strings.TrimPrefix(f.Value, "/"))
		}
	}
	d := loss{specs: g.Operands(line), sweeping: true}
	if len(d.specs) == 0 {
		d.specs = []shell.Word{{Text: "."}}
		// git enters a folder that an earlier step has added a file from.
		d.shallow = forces < 2 && !line.Has("-d") && len(g.session.added) == 0
	}
	var unprotected []string
	if !line.Has("-x") {
		unprotected = unignored(s, g)
	}
	d.loses = func(item fact.Item) bool {
		switch {
		case item.Nested || !fact.IsFile(item):
			return forces > 1 && !inSubmodule(s, g, item, false)
		case item.Hidden, len(excluded) > 0 && !line.Has("-X") && s.World.Path(item.Name).Matches(excluded...):
			return false
		case item.Kind == fact.ItemIgnored:
			return line.Has("-x", "-X") || slices.ContainsFunc(unprotected, func(p string) bool { return item.Name == "" || world.Within(p, item.Name) })
		}
		return item.Kind == fact.ItemUntracked && !line.Has("-X")
	}
	if forces > 1 && g.dir.Exact() { // other repositories go, with their records
		s.World.Overlay.Swept = append(s.World.Overlay.Swept, g.dir.Path)
	}
	discard(s, g, d)
}

// plumbing reads the less common ways of writing over the working tree.
func plumbing(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "--prefix"}.Parse(g.Params)
	operands, force := g.Operands(line), line.Has("-f", "--force")
	if g.Name == "rm" && line.Has("--cached") && !line.Has("-n", "--dry-run") {
		g.changeIndex(s, operands, untracked)
	}
	if line.Has("-n", "--dry-run", "--cached", "--check") && g.Name != "checkout-index" {
		return
	}
	switch g.Name {
	case "rm":
		if force {
			discard(s, g, loss{specs: operands, loses: func(item fact.Item) bool {
				if item.Nested {
					return inSubmodule(s, g, item, true)
				}
				return item.Kind == fact.ItemEdit && (!item.Skipped || line.Has("--sparse"))
			}})
		} else {
			discardIfSeen(s, g, loss{specs: operands, loses: overlookedEdit})
		}
		g.session.ignoresGone = g.session.ignoresGone || namesIgnoreList(operands)
		for _, w := range operands {
			t := s.World.PlaceFrom(g.dir.Path, w, false)
			if e := s.FileEffect(policy.Write, t, true); !t.Unknown {
				s.Emit(e)
			}
		}
	case "mv":
		g.session.ignoresGone = g.session.ignoresGone || len(operands) > 0 && namesIgnoreList(operands[:1])
		if len(operands) == 2 && force {
			s.Move(g.Call, operands[0].Text, operands[1].Text)
		}
	case "read-tree":
		if line.Has("--reset") && line.Has("-u") && len(operands) > 0 {
			rewrite(s, g, line, loss{ref: operands[0].Text, loses: anyEdit})
		} else {
			g.mayChangeIndex(s, unstagedTo)
		}
	case "checkout-index":
		if force && !line.Has("--prefix") {
			discard(s, g, loss{specs: operands, loses: fromIndex(line)})
		}
	case "apply":
		applyPatch(s, g, operands, line.Has("-R", "--reverse"))
	}
}
