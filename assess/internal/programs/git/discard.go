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
	// needsChanges says that the command does nothing where git sees no change.
	needsChanges bool
	// shallow says that untracked folders are passed over.
	shallow bool
	// recursive, if set, says which edits in the repositories inside this one are lost.
	recursive func(fact.Item) bool
}

// autoMerge is git's name for what it wrote when it stopped at a conflict.
const autoMerge = "AUTO_MERGE"

// anyEdit is what a hard reset loses. Git leaves a skip-worktree file alone, or refuses to go on.
func anyEdit(item fact.Item) bool { return editOrInTheWay(item) && !item.Skipped }

// editOrInTheWay is what copying another commit's files over the work tree loses.
func editOrInTheWay(item fact.Item) bool {
	return item.Kind == fact.ItemEdit && !item.Nested || item.InRef
}

// overlookedEdit is lost even by a command that keeps, or refuses to lose, every edit that git sees.
func overlookedEdit(item fact.Item) bool {
	return item.Kind == fact.ItemEdit && item.Hidden && anyEdit(item)
}

// isHead reports whether a loss's ref leaves the files as HEAD or the index has them.
func isHead(ref string) bool { return ref == "" || ref == "HEAD" || ref == "@" }

// status asks about the files that d may lose.
func (d *loss) status(s *command.Script, g call) (fact.Need, *fact.Fact) {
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
	var saved []fact.ItemKind
	if g.inWorkspace(s) {
		saved = s.World.Overlay.SavedKinds(g.Call)
	}
	for _, kind := range []fact.ItemKind{fact.ItemIgnored, fact.ItemUntracked} {
		stays := !slices.Contains(g.session.added, kind) && !d.loses(fact.Item{Kind: kind})
		if (stays || slices.Contains(saved, kind)) && !d.loses(fact.Item{Kind: kind, Nested: true}) {
			need.Without = append(need.Without, kind)
		}
	}
	f := ask(s, g, need)
	if pastBound := f.Digest != ""; f.Failed != "" && !pastBound && need.Ref != "" && s.World.Known(need) != nil {
		need.Ref = "" // a ref that an earlier step is yet to fetch
		f = ask(s, g, need)
	}
	return need, f
}

func discard(s *command.Script, g call, d loss) {
	if len(d.specs) == 1 && s.Selected(d.specs[0]) == noWork {
		return
	}
	need, f := d.status(s, g)
	if d.needsChanges && f.Clean && s.Untouched {
		return
	}
	e := command.Effect{Kind: policy.Discard, Target: cmp.Or(f.Real, g.dir.Path)}
	items := s.World.Unsaved(g.Call, f.Items, true, func(item fact.Item) bool {
		if d.recursive != nil && item.Nested {
			return item.Kind == fact.ItemEdit && !item.Skipped && d.recursive(item)
		}
		return slices.ContainsFunc(g.session.index.states(s.World, item, g.State.Done), func(state fact.Item) bool {
			state.InRef = state.InRef || item.InRef && !isHead(d.ref)
			return d.loses(state)
		})
	})
	byName := !d.sweeping && !slices.ContainsFunc(items, func(item fact.Item) bool {
		return !slices.ContainsFunc(need.Args, func(spec string) bool { return shell.Resolve(g.dir.Path, spec) == item.Name })
	})
	if byName {
		e.Reach = world.ByName
	}
	// sweeps reports whether a file that the facts do not list would go too.
	sweeps := func(file string) bool {
		rel := strings.TrimPrefix(file, g.dir.Path+"/")
		named := len(need.Args) == 0 || slices.ContainsFunc(need.Args, func(spec string) bool { return SpecCovers(spec, rel) })
		return world.Within(e.Target, file) && named &&
			(d.loses(fact.Item{Kind: fact.ItemUntracked, Name: file}) || d.loses(fact.Item{Kind: fact.ItemIgnored, Name: file}))
	}
	if f.Failed == "" && s.World.HaveCopies(items, "", sweeps) {
		items = nil
	}
	if !d.certain || len(items) > 0 {
		s.Stake(&e, f, items)
	}
	if !d.certain && (len(need.Args) == 0 || slices.Contains(need.Args, ".")) {
		s.Stake(&e, &fact.Fact{}, looseWork(s, g))
	}
	// Files moved about by an earlier step are not where the facts have them.
	for _, m := range slices.Clone(s.World.Overlay.Moves) {
		if s.World.Spend(20*(1+len(need.Args)+len(s.World.Overlay.Moves))) && sweeps(m.To) {
			s.StakeMoved(&e, world.Target{Path: m.To})
		}
	}
	if !d.certain || e.Has(policy.Unsaved) {
		s.Emit(e)
	}
}

// discardIfSeen judges a command that is harmless unless the facts show otherwise.
func discardIfSeen(s *command.Script, g call, d loss) {
	if d.certain = true; g.dir.Local() && !s.World.Env.Blind {
		discard(s, g, d)
	}
}

// rewrite judges writing a commit's files, or the index's, over those in the work tree.
func rewrite(s *command.Script, g call, line cmdline.Line, d loss) {
	d.recursive = recursion(s, g, line)
	discard(s, g, d)
	g.checkOut(d.ref, d.specs)
}

// looseWork returns what earlier steps have left in the work tree alone.
func looseWork(s *command.Script, g call) []fact.Item {
	items := slices.Clone(g.session.loose)
	for _, to := range g.session.undone {
		refs, to := g.fromHead([]string{"HEAD"}, to)
		f := ask(s, g, fact.Need{Kind: fact.NeedCommits, Args: refs, Ref: to})
		if f.Failed != "" || len(f.Items) > 0 || len(g.session.commits) > 0 || len(g.session.undone) > 1 {
			items = append(items, fact.Item{Kind: fact.ItemCommit, Name: "the commits undone by git reset " + shell.Show(to)})
		}
	}
	return items
}
