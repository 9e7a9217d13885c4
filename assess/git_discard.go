package assess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// A discard is git throwing away some of what is uncommitted.
type discard struct {
	// specs limits it to pathspecs; none means the whole repository.
	specs []shell.Word
	// ref is the commit whose files are written, if it is not HEAD.
	ref   string
	loses func(Item) bool
	// sweeping says that even pathspecs that name files do not make it deliberate.
	sweeping bool
	// certain says that the command is harmless unless the facts show otherwise.
	certain bool
	// shallow says that untracked folders are passed over.
	shallow bool
}

func anyEdit(item Item) bool { return item.Kind == ItemEdit && !item.Nested || item.InRef }

func unstagedEdit(item Item) bool { return anyEdit(item) && (item.Unstaged || !item.Staged) }

func (s *script) discard(g gitCall, d discard) {
	if len(d.specs) == 1 && s.selected(d.specs[0]) == noWork {
		return
	}
	need := Need{Kind: NeedStatus, Path: g.dir.path, Ref: d.ref, Shallow: d.shallow}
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
	loses := func(item Item) bool { return d.loses(item) || slices.ContainsFunc(s.git.restaged(item), d.loses) }
	for _, kind := range []ItemKind{ItemIgnored, ItemUntracked} {
		if len(s.git.added) == 0 && !loses(Item{Kind: kind}) && !loses(Item{Kind: kind, Nested: true}) {
			need.Without = append(need.Without, kind)
		}
	}
	f := s.askGit(g, need)
	if f.Failed != "" && need.Ref != "" && s.known(need) != nil {
		need.Ref = "" // a ref that an earlier step is yet to fetch
		f = s.askGit(g, need)
	}
	e := Effect{Kind: policy.Discard, Target: cmp.Or(f.Real, g.dir.path)}
	items := s.unsaved(g.Call, f.Items, true, loses)
	byName := !d.sweeping && !slices.ContainsFunc(items, func(item Item) bool {
		return !slices.ContainsFunc(need.Args, func(spec string) bool { return shell.Resolve(g.dir.path, spec) == item.Name })
	})
	if byName && s.isScratch(items) {
		items = nil
	}
	if d.certain && len(items) == 0 {
		return
	}
	s.stake(&e, f, items)
	if len(need.Args) == 0 || slices.Contains(need.Args, ".") {
		s.stake(&e, &Fact{}, s.git.loose)
	}
	// Files moved about by an earlier step are not where the facts have them.
	for _, m := range slices.Clone(s.overlay.moves) {
		if !s.spend(20 * (1 + len(need.Args) + len(s.overlay.moves))) {
			break
		}
		rel := strings.TrimPrefix(m.to, g.dir.path+"/")
		if within(e.Target, m.to) && d.loses(Item{Kind: ItemUntracked, Name: m.to}) &&
			(len(need.Args) == 0 || slices.ContainsFunc(need.Args, func(spec string) bool { return specCovers(spec, rel) })) {
			s.stakeMoved(&e, target{path: m.to})
		}
	}
	s.emit(e)
}

// discardHidden judges a command that keeps, or refuses to lose, every edit that git sees.
func (s *script) discardHidden(g gitCall, specs []shell.Word) {
	if !g.dir.remote && !g.dir.unknown && !s.env.Blind {
		s.discard(g, discard{specs: specs, loses: func(item Item) bool { return item.Hidden && !item.Nested }, certain: true})
	}
}

// restaged returns what earlier steps that change the index may have made of item.
func (g *gitSession) restaged(item Item) (now []Item) {
	if item.Nested || !item.isFile() {
		return nil
	}
	if item.Kind != ItemEdit && slices.ContainsFunc(g.added, func(has func(Item) bool) bool { return has(item) }) {
		now = append(now, Item{Kind: ItemEdit, Name: item.Name, Staged: true})
	}
	if item.Kind == ItemEdit && g.unstaged {
		now = append(now, Item{Kind: ItemEdit, Name: item.Name, Unstaged: true})
		if item.Removed == 0 { // it may be a new file
			now = append(now, Item{Kind: ItemUntracked, Name: item.Name})
		}
	}
	return now
}

// aborts reports whether a subcommand gives up on a conflict, and with it the work done since.
func aborts(c command) bool {
	return cmdline.Listed("merge rebase cherry-pick revert", c.name) && cmdline.Syntax{Values: "-m"}.Parse(c.args).Has("--abort", "--skip")
}

// splitAtDashes separates the operands before "--" from those after it.
func (g gitCall) splitAtDashes(line cmdline.Line) (before, after []shell.Word) {
	operands := g.operands(line)
	if line.Dashes < 0 {
		return operands, nil
	}
	return operands[:line.Dashes], operands[line.Dashes:]
}

func (s *script) gitReset(g gitCall) {
	line := cmdline.Syntax{}.Parse(g.args)
	operands, _ := g.splitAtDashes(line)
	ref, hard := "HEAD", line.Has("--hard", "--merge")
	for _, w := range operands {
		hard = hard || w.Text == shell.Hole && len(operands) > 1 // it may hold a flag
		ref = w.Text
	}
	if hard {
		s.discard(g, discard{ref: ref, loses: anyEdit})
	} else if !line.Has("--soft") {
		s.git.unstaged = true
	}
	s.git.rewound = s.git.rewound || strings.ContainsAny(ref, "~^")
	switch {
	case ref == "HEAD" || ref == "@":
	case hard || line.Has("--keep"):
		s.drop(g, []string{"HEAD"}, ref)
	case line.Dashes < 0 && len(operands) == 1 && (line.Has("--soft") || strings.ContainsAny(ref, "~^")):
		// The commits' work stays in the tree, where a later step could discard it.
		s.git.loose = append(s.git.loose, Item{Kind: ItemCommit, Name: "the commits undone by git reset " + shell.Show(ref)})
		s.overlay.voidSaves(false)
	}
}

func (s *script) gitCheckout(g gitCall) {
	line := cmdline.Syntax{Values: "-b -B -c -C --create --force-create --orphan --conflict --pathspec-from-file"}.Parse(g.args)
	operands, specs := g.splitAtDashes(line)
	created, creates := line.Last("-b", "-B", "-c", "-C", "--create", "--orphan")
	if f, ok := line.Last("--force-create"); ok && len(f.Name) > len("--force") {
		created, creates = cmdline.Flag{Name: "-C", Value: f.Value}, true
	}
	ref := ""
	if len(operands) > 0 {
		ref = operands[0].Text
	}
	if g.name == "checkout" && !creates {
		switch {
		case line.Has("--pathspec-from-file"), line.Has("-p", "--patch") && len(operands)+len(specs) == 0:
			specs = []shell.Word{{Text: shell.Hole}}
		case line.Dashes < 0 && len(operands) > 0 && s.isPathspec(g, operands[0]):
			ref, specs = "", operands
		case line.Dashes < 0 && len(operands) > 1:
			specs = operands[1:]
		}
	}
	if len(specs) > 0 {
		d := discard{specs: specs, ref: ref, loses: anyEdit}
		if ref == "" {
			d.loses = fromIndex(line)
		}
		s.discard(g, d)
		return
	}
	if line.On("--no-force", "-f", "--force", "--discard-changes") {
		s.discard(g, discard{ref: strings.TrimPrefix(ref, "-"), loses: anyEdit})
	}
	if created.Name == "-B" || created.Name == "-C" {
		s.drop(g, []string{"refs/heads/" + created.Value}, cmp.Or(ref, "HEAD"))
	}
	s.git.branch = cmp.Or(created.Value, ref, s.git.branch)
}

// fromIndex says what is lost when files are restored from the index. Taking
// one side of a conflict is how conflicts are resolved.
func fromIndex(line cmdline.Line) func(Item) bool {
	resolving := line.Has("--ours", "--theirs")
	return func(item Item) bool { return unstagedEdit(item) && (!resolving || !item.Staged) }
}

// isPathspec tells git checkout's first operand from a branch without starting git.
func (s *script) isPathspec(g gitCall, w shell.Word) bool {
	if w.Files != nil || w.Pattern != "" || w.Text == "." || strings.ContainsAny(w.Text, "*?:") {
		return true
	}
	if g.dir.unknown || g.dir.remote || !shell.Known(w.Text) {
		return false
	}
	f := s.ask(Need{Kind: NeedStat, Path: shell.Resolve(g.dir.path, w.Text)})
	return !f.Missing && !s.awaits(f)
}

func (s *script) gitRestore(g gitCall) {
	line := cmdline.Syntax{Values: "-s --source --pathspec-from-file"}.Parse(g.args)
	staged := line.Has("-S", "--staged")
	s.git.unstaged = s.git.unstaged || staged
	d := discard{specs: g.operands(line), loses: fromIndex(line)}
	if staged && !line.Has("-W", "--worktree") || len(d.specs) == 0 && !line.Has("--pathspec-from-file", "-p", "--patch") {
		return
	}
	if source, ok := line.Last("-s", "--source"); ok || staged {
		d.ref, d.loses = source.Value, anyEdit
	}
	s.discard(g, d)
}

func (s *script) gitClean(g gitCall) {
	line := cmdline.Syntax{Values: "-e --exclude"}.Parse(g.args)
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
	d := discard{specs: g.operands(line), sweeping: true}
	if len(d.specs) == 0 {
		d.specs = []shell.Word{{Text: "."}}
		// git enters a folder that an earlier step has added a file from.
		d.shallow = forces < 2 && !line.Has("-d", "-x", "-X") && len(s.git.added) == 0
	}
	d.loses = func(item Item) bool {
		if item.Nested || !item.isFile() {
			return forces > 1
		}
		if len(excluded) > 0 && !line.Has("-X") && s.path(item.Name).Matches(excluded...) {
			return false
		}
		return item.Kind == ItemUntracked && !line.Has("-X") || item.Kind == ItemIgnored && line.Has("-x", "-X")
	}
	s.discard(g, d)
}

// gitPlumbing reads the less common ways of writing over the working tree.
func (s *script) gitPlumbing(g gitCall) {
	line := cmdline.Syntax{Values: "--prefix"}.Parse(g.args)
	operands, force := g.operands(line), line.Has("-f", "--force")
	s.git.unstaged = s.git.unstaged || g.name == "rm" && line.Has("--cached")
	if line.Has("-n", "--dry-run", "--cached", "--check") && g.name != "checkout-index" {
		return
	}
	switch g.name {
	case "rm":
		if force {
			s.discard(g, discard{specs: operands, loses: func(item Item) bool { return item.Kind == ItemEdit || item.Nested }})
		} else {
			s.discardHidden(g, operands)
		}
		for _, w := range operands {
			t := s.placeFrom(g.dir.path, w, false)
			if e := s.fileEffect(policy.Write, t, true); !t.unknown {
				s.emit(e)
			}
		}
	case "mv":
		if len(operands) == 2 && force {
			s.move(g.Call, operands[0].Text, operands[1].Text)
		}
	case "read-tree":
		if line.Has("--reset") && line.Has("-u") && len(operands) > 0 {
			s.discard(g, discard{ref: operands[0].Text, loses: anyEdit})
		}
	case "checkout-index":
		if force && !line.Has("--prefix") {
			s.discard(g, discard{specs: operands, loses: unstagedEdit})
		}
	case "apply":
		s.applyPatch(g, operands, line.Has("-R", "--reverse"))
	}
}

func (s *script) gitWorktree(g gitCall) {
	line := cmdline.Syntax{Values: "-b -B"}.Parse(g.args)
	operands := g.operands(line)
	if f, ok := line.Last("-B"); ok && len(operands) > 1 {
		s.drop(g, []string{"refs/heads/" + f.Value}, append(shell.Texts(operands), "HEAD")[2])
	}
	if len(operands) < 2 || operands[0].Text != "remove" || !line.Has("-f", "--force") {
		return
	}
	// A worktree can be named by the end of its path.
	t := s.placeFrom(g.dir.path, operands[1], g.Remote)
	if f := s.askGit(g, Need{Kind: NeedRepository}); f.Repository != nil {
		for _, dir := range f.Repository.Worktrees {
			if strings.HasSuffix(dir, "/"+operands[1].Text) {
				t = target{path: dir}
			}
		}
	}
	g.dir = t
	s.discard(g, discard{loses: func(Item) bool { return true }, sweeping: true})
}

func (s *script) gitSubmodule(g gitCall) {
	line := cmdline.Syntax{StopAt: 2}.Parse(g.args)
	operands := g.operands(line)
	if len(operands) == 0 {
		return
	}
	switch verb := operands[0].Text; {
	case verb == "foreach" && len(operands) > 1:
		f := s.askGit(g, Need{Kind: NeedRepository})
		dirs := []string{shell.Filled}
		if f.Repository != nil {
			dirs = f.Repository.Submodules
		}
		for _, dir := range dirs {
			inner := *g.Call
			inner.State.Dirs = []string{dir}
			s.runText(&inner, shell.Join(operands[1:], " "), "", nil)
		}
	case (verb == "deinit" || verb == "update") && (cmdline.Syntax{}).Parse(g.args).Has("-f", "--force"):
		s.discard(g, discard{loses: func(item Item) bool { return item.Nested && (verb == "deinit" || item.Kind == ItemEdit) }})
	}
}
