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

// A loss is git throwing away some of what is uncommitted.
type loss struct {
	// specs limits it to pathspecs; none means the whole repository.
	specs []shell.Word
	// ref is the commit whose files are written, if it is not HEAD.
	ref   string
	loses func(fact.Item) bool
	// sweeping says that naming a file does not show that the agent means to lose it:
	// git clean, unlike git restore x.
	sweeping bool
	// certain says that the command is harmless unless the facts show otherwise.
	certain bool
	// shallow says that untracked folders are passed over.
	shallow bool
}

func anyEdit(item fact.Item) bool { return item.Kind == fact.ItemEdit && !item.Nested || item.InRef }

func unstagedEdit(item fact.Item) bool { return anyEdit(item) && (item.Unstaged || !item.Staged) }

func discard(s *command.Script, g call, d loss) {
	if len(d.specs) == 1 && s.Selected(d.specs[0]) == noWork {
		return
	}
	need := fact.Need{Kind: fact.NeedStatus, Path: g.dir.Path, Ref: d.ref, Shallow: d.shallow}
	if !shell.Known(d.ref) {
		need.Ref = ""
	}
	for _, w := range d.specs {
		if !shell.Known(w.Text) { // it could be any file
			need.Args, d.sweeping = nil, true
			break
		}
		need.Args = append(need.Args, w.Text)
	}
	loses := func(item fact.Item) bool {
		return d.loses(item) || slices.ContainsFunc(g.session.restaged(item), d.loses)
	}
	for _, kind := range []fact.ItemKind{fact.ItemIgnored, fact.ItemUntracked} {
		if len(g.session.added) == 0 && !loses(fact.Item{Kind: kind}) && !loses(fact.Item{Kind: kind, Nested: true}) {
			need.Without = append(need.Without, kind)
		}
	}
	f := ask(s, g, need)
	if f.Failed != "" && need.Ref != "" && s.World.Known(need) != nil {
		need.Ref = "" // a ref that an earlier step is yet to fetch
		f = ask(s, g, need)
	}
	e := command.Effect{Kind: policy.Discard, Target: cmp.Or(f.Real, g.dir.Path)}
	items := s.World.Unsaved(g.Call, f.Items, true, loses)
	byName := !d.sweeping && !slices.ContainsFunc(items, func(item fact.Item) bool {
		return !slices.ContainsFunc(need.Args, func(spec string) bool { return shell.Resolve(g.dir.Path, spec) == item.Name })
	})
	if byName {
		e.Reach = world.ByName
	}
	if d.certain && len(items) == 0 {
		return
	}
	s.Stake(&e, f, items)
	if len(need.Args) == 0 || slices.Contains(need.Args, ".") {
		s.Stake(&e, &fact.Fact{}, g.session.loose)
	}
	// Files moved about by an earlier step are not where the facts have them.
	for _, m := range slices.Clone(s.World.Overlay.Moves) {
		if !s.World.Spend(20 * (1 + len(need.Args) + len(s.World.Overlay.Moves))) {
			break
		}
		rel := strings.TrimPrefix(m.To, g.dir.Path+"/")
		if world.Within(e.Target, m.To) && d.loses(fact.Item{Kind: fact.ItemUntracked, Name: m.To}) &&
			(len(need.Args) == 0 || slices.ContainsFunc(need.Args, func(spec string) bool { return SpecCovers(spec, rel) })) {
			s.StakeMoved(&e, world.Target{Path: m.To})
		}
	}
	s.Emit(e)
}

// discardHidden judges a command that keeps, or refuses to lose, every edit that git sees.
func discardHidden(s *command.Script, g call, specs []shell.Word) {
	if g.dir.Local() && !s.World.Env.Blind {
		discard(s, g, loss{specs: specs, loses: func(item fact.Item) bool { return item.Hidden && !item.Nested }, certain: true})
	}
}

// restaged returns what earlier steps that change the index may have made of item.
func (state *session) restaged(item fact.Item) (now []fact.Item) {
	if item.Nested || !fact.IsFile(item) {
		return nil
	}
	if item.Kind != fact.ItemEdit && hasAdded(state.added, item) {
		now = append(now, fact.Item{Kind: fact.ItemEdit, Name: item.Name, Staged: true})
	}
	if item.Kind == fact.ItemEdit && state.unstaged {
		now = append(now, fact.Item{Kind: fact.ItemEdit, Name: item.Name, Unstaged: true})
		if item.Removed == 0 { // it may be a new file
			now = append(now, fact.Item{Kind: fact.ItemUntracked, Name: item.Name})
		}
	}
	return now
}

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
	operands, _ := g.splitAtDashes(line)
	ref, hard := "HEAD", line.Has("--hard", "--merge")
	for _, w := range operands {
		hard = hard || w.Text == shell.Hole && len(operands) > 1 // it may hold a flag
		ref = w.Text
	}
	if hard {
		discard(s, g, loss{ref: ref, loses: anyEdit})
	} else if !line.Has("--soft") {
		g.session.unstaged = true
	}
	g.session.rewound = g.session.rewound || strings.ContainsAny(ref, "~^")
	switch {
	case ref == "HEAD" || ref == "@":
	case hard || line.Has("--keep"):
		drop(s, g, []string{"HEAD"}, ref)
	case line.Dashes < 0 && len(operands) == 1 && (line.Has("--soft") || strings.ContainsAny(ref, "~^")):
		// The commits' work stays in the tree, where a later step could discard it.
		undone := fact.Item{Kind: fact.ItemCommit, Name: "the commits undone by git reset " + shell.Show(ref)}
		g.session.loose = append(g.session.loose, undone)
		s.World.Overlay.VoidSaves(false)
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
		d := loss{specs: specs, ref: ref, loses: anyEdit}
		if ref == "" {
			d.loses = fromIndex(line)
		}
		discard(s, g, d)
		return
	}
	if line.On("--no-force", "-f", "--force", "--discard-changes") {
		discard(s, g, loss{ref: strings.TrimPrefix(ref, "-"), loses: anyEdit})
	}
	if created.Name == "-B" || created.Name == "-C" {
		drop(s, g, []string{"refs/heads/" + created.Value}, cmp.Or(ref, "HEAD"))
	}
	g.session.branch = cmp.Or(created.Value, ref, g.session.branch)
}

// fromIndex says what is lost when files are restored from the index. Taking
// one side of a conflict is how conflicts are resolved.
func fromIndex(line cmdline.Line) func(fact.Item) bool {
	resolving := line.Has("--ours", "--theirs")
	return func(item fact.Item) bool { return unstagedEdit(item) && (!resolving || !item.Staged) }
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
	staged := line.Has("-S", "--staged")
	g.session.unstaged = g.session.unstaged || staged
	d := loss{specs: g.Operands(line), loses: fromIndex(line)}
	if staged && !line.Has("-W", "--worktree") || len(d.specs) == 0 && !line.Has("--pathspec-from-file", "-p", "--patch") {
		return
	}
	if source, ok := line.Last("-s", "--source"); ok || staged {
		d.ref, d.loses = source.Value, anyEdit
	}
	discard(s, g, d)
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
		d.shallow = forces < 2 && !line.Has("-d", "-x", "-X") && len(g.session.added) == 0
	}
	d.loses = func(item fact.Item) bool {
		if item.Nested || !fact.IsFile(item) {
			return forces > 1
		}
		if len(excluded) > 0 && !line.Has("-X") && s.World.Path(item.Name).Matches(excluded...) {
			return false
		}
		return item.Kind == fact.ItemUntracked && !line.Has("-X") || item.Kind == fact.ItemIgnored && line.Has("-x", "-X")
	}
	discard(s, g, d)
}

// plumbing reads the less common ways of writing over the working tree.
func plumbing(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "--prefix"}.Parse(g.Params)
	operands, force := g.Operands(line), line.Has("-f", "--force")
	g.session.unstaged = g.session.unstaged || g.Name == "rm" && line.Has("--cached")
	if line.Has("-n", "--dry-run", "--cached", "--check") && g.Name != "checkout-index" {
		return
	}
	switch g.Name {
	case "rm":
		if force {
			discard(s, g, loss{specs: operands, loses: func(item fact.Item) bool { return item.Kind == fact.ItemEdit || item.Nested }})
		} else {
			discardHidden(s, g, operands)
		}
		for _, w := range operands {
			t := s.World.PlaceFrom(g.dir.Path, w, false)
			if e := s.FileEffect(policy.Write, t, true); !t.Unknown {
				s.Emit(e)
			}
		}
	case "mv":
		if len(operands) == 2 && force {
			s.Move(g.Call, operands[0].Text, operands[1].Text)
		}
	case "read-tree":
		if line.Has("--reset") && line.Has("-u") && len(operands) > 0 {
			discard(s, g, loss{ref: operands[0].Text, loses: anyEdit})
		}
	case "checkout-index":
		if force && !line.Has("--prefix") {
			discard(s, g, loss{specs: operands, loses: unstagedEdit})
		}
	case "apply":
		applyPatch(s, g, operands, line.Has("-R", "--reverse"))
	}
}

func worktree(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-b -B --reason"}.Parse(g.Params)
	operands := g.Operands(line)
	if len(operands) > 1 && operands[0].Text == "add" {
		if t := s.World.PlaceFrom(g.dir.Path, operands[1], g.Remote); t.Exact() {
			s.Emit(s.FileEffect(policy.Write, t, false))
		}
	}
	if f, ok := line.Last("-B"); ok && len(operands) > 1 {
		drop(s, g, []string{"refs/heads/" + f.Value}, append(shell.Texts(operands), "HEAD")[2])
	}
	if len(operands) < 2 || operands[0].Text != "remove" || !line.Has("-f", "--force") {
		return
	}
	// A worktree can be named by the end of its path.
	t := s.World.PlaceFrom(g.dir.Path, operands[1], g.Remote)
	if f := ask(s, g, fact.Need{Kind: fact.NeedRepository}); f.Repository != nil {
		for _, dir := range f.Repository.Worktrees {
			if strings.HasSuffix(dir, "/"+operands[1].Text) {
				t = world.Target{Path: dir}
			}
		}
	}
	g.dir = t
	discard(s, g, loss{loses: func(fact.Item) bool { return true }, sweeping: true})
}

func submodule(s *command.Script, g call) {
	line := cmdline.Syntax{StopAt: 2}.Parse(g.Params)
	operands := g.Operands(line)
	if len(operands) == 0 {
		return
	}
	switch verb := operands[0].Text; {
	case verb == "foreach" && len(operands) > 1:
		f := ask(s, g, fact.Need{Kind: fact.NeedRepository})
		dirs := []string{shell.Filled}
		if f.Repository != nil {
			dirs = f.Repository.Submodules
		}
		for _, dir := range dirs {
			inner := *g.Call
			inner.State.Dirs = []string{dir}
			s.RunText(&inner, shell.Join(operands[1:], " "), "", nil)
		}
	case (verb == "deinit" || verb == "update") && (cmdline.Syntax{}).Parse(g.Params).Has("-f", "--force"):
		discard(s, g, loss{loses: func(item fact.Item) bool { return item.Nested && (verb == "deinit" || item.Kind == fact.ItemEdit) }})
	}
}
