package command

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

// Remove judges deleting what w names.
func (s *Script) Remove(c *shell.Call, w shell.Word, recursive bool) {
	if files := s.Selected(w); files != nil {
		s.RemoveSelection(c, files, recursive)
		return
	}
	if w.Text == "" {
		return
	}
	for _, t := range s.World.Places(c, w) {
		if t.Unknown && w.Name != "" && w.Text == shell.Hole {
			t.Path = "$" + w.Name
		}
		s.removeTarget(c, t, recursive, nil)
	}
	// In zsh, and in tools such as rimraf, ** reaches any depth.
	if root, name, ok := strings.Cut(w.Pattern, "**/"); ok && !strings.Contains(name, "/") && !strings.Contains(root, "*") {
		s.RemoveSelection(c, &shell.Selection{
			Roots: []shell.Word{{Text: path.Clean(root)}}, Names: []string{name},
			Has: func(_, rel string, _ bool) bool { return rel != "" && pathset.ShellMatch(name, path.Base(rel)) },
		}, recursive)
	}
}

// A search picks some of the files under a folder.
type search struct {
	// names holds patterns for the names that it picks, if it picks no others.
	names []string
	picks func(root, file string) bool
}

// removeTarget judges deleting t or, with only, the files in it that are picked.
func (s *Script) removeTarget(c *shell.Call, t world.Target, recursive bool, only *search) {
	if !s.World.Spend(0) {
		return
	}
	e := s.FileEffect(policy.Delete, t, recursive && only == nil)
	switch {
	case (!t.Local()) && s.World.IsDisposable(t) && !e.Has(policy.Everything):
		return
	case t.Unknown && s.hasOutputExtension(t, recursive):
		return
	case e.Has(policy.Unknown):
		// A script is trusted to know its own folders, but not what its caller
		// hands it, nor that "$PREFIX/lib" will never be /lib.
		mayBeSystem := t.IfEmpty != "" && t.Inherited && s.World.IsEverything(t.IfEmpty)
		e.Mark(policy.Established, !t.Given && !mayBeSystem && s.Established())
	case t.Remote || e.Has(policy.Everything):
	case s.World.Outside(t.Path) && !e.Has(policy.Outside): // a cache
	default:
		if only == nil {
			s.World.Overlay.Deleted = append(s.World.Overlay.Deleted, t)
		}
		s.measureRemoval(c, &e, t, recursive, only)
		if only == nil {
			s.GuardHooks(&e, nil)
		}
	}
	s.Emit(e)
}

// hasOutputExtension recognises a file that a tool has made by its ending alone: "$name.log".
func (s *Script) hasOutputExtension(t world.Target, recursive bool) bool {
	isFile := !recursive || strings.HasPrefix(path.Base(t.Path), "*.")
	return isFile && s.World.Policy.In(policy.SetRebuildable, policy.Path{Path: "/x" + path.Ext(t.Path), Workspace: "/"})
}

// measureRemoval looks up what t holds, and puts what is unsaved at stake in e.
func (s *Script) measureRemoval(c *shell.Call, e *Effect, t world.Target, recursive bool, only *search) {
	need := fact.Need{Kind: fact.NeedHoldings, Path: t.Look, Glob: t.Glob, Follow: t.Follow}
	if need.Without = s.World.Overlay.SavedKinds(c); only != nil {
		need.Args = only.names
	}
	f := s.World.Ask(need)
	if only == nil && !recursive && f.Dir && !t.Glob {
		e.Traits = nil // rm refuses a folder
		return
	}
	roots := f.Matches
	if !t.Glob && f.Real != "" {
		roots = []string{f.Real}
	}
	isRoot := make(map[string]bool, len(roots))
	for _, root := range roots {
		s.locate(e, root, false)
		isRoot[root] = true
	}
	if leadsInside := len(roots) > 0 && !slices.ContainsFunc(roots, s.World.Outside); leadsInside { // through a link
		e.Traits = slices.DeleteFunc(e.Traits, func(t policy.Trait) bool { return t == policy.Outside })
	}
	items := s.World.Unsaved(c, f.Items, false, func(item fact.Item) bool {
		indexGoes := e.Has(policy.History) || e.Has(policy.Workspace)
		elsewhere := func(root string) bool { return item.Nested || !s.World.InWorkspace(root) }
		if fact.OnlyStaged(item) && !indexGoes && !slices.ContainsFunc(roots, elsewhere) && !s.World.StoreGoes(item) {
			return false // the index still has it
		}
		if only == nil || len(roots) == 0 {
			return recursive || isRoot[item.Name] || len(roots) == 0
		}
		return slices.ContainsFunc(roots, func(root string) bool {
			return !fact.IsFile(item) && only.picks(root, root+"/.git/HEAD") || fact.IsFile(item) && only.picks(root, item.Name)
		})
	})
	if only == nil {
		e.Reach = reachOf(t, f, items)
	}
	// Outside the workspace even what git holds matters, unless the session made all of it.
	e.Unlisted = e.Has(policy.Outside) && s.World.Observed() && (f.Dir || t.Glob) && !f.Own
	if f.Own && f.Failed == "" || f.Missing && s.World.Overlay.Created(t.Path) {
		e.losesNothing()
	}
	dir, goes := f.Real, t.Holds
	if only != nil {
		dir, goes = "", func(file string) bool {
			return slices.ContainsFunc(roots, func(root string) bool { return only.picks(root, file) })
		}
	}
	items = withoutTaskOutput(s, t, items)
	if f.Failed == "" && s.World.HaveCopies(items, dir, goes) {
		items = nil
	}
	if len(items) == 0 && f.Failed == "" && f.Dir && e.Has(policy.Outside) && isWorktree(s.World, f.Real) {
		e.Traits = slices.DeleteFunc(e.Traits, func(t policy.Trait) bool { return t == policy.Outside })
	}
	s.Stake(e, f, items)
	if only == nil {
		s.StakeMoved(e, t)
		return
	}
	for _, m := range slices.Clone(s.World.Overlay.Moves) {
		if s.World.Spend(world.PathWork) && goes(m.To) {
			s.StakeMoved(e, world.Target{Path: m.To})
		}
	}
}

// isWorktree reports whether dir is a linked worktree of the workspace's repository, on a branch.
func isWorktree(w *world.World, dir string) bool {
	if dir == "" {
		return false
	}
	if link := w.Stat(dir + "/.git"); link.Missing || link.Dir || link.Failed != "" {
		return false
	}
	ours := w.Ask(fact.Need{Kind: fact.NeedRepository, Path: w.Env.Workspace}).Repository
	there := w.Ask(fact.Need{Kind: fact.NeedRepository, Path: dir}).Repository
	return ours != nil && slices.Contains(ours.Worktrees, dir) && there != nil && there.Branch != ""
}

// RemoveSelection judges deleting what a search finds.
func (s *Script) RemoveSelection(c *shell.Call, files *shell.Selection, recursive bool) {
	for _, root := range files.Roots {
		for _, t := range s.World.Places(c, root) {
			t.Follow = t.Follow || files.Has == nil && root.Text == "."
			if files.Has == nil {
				s.removeTarget(c, t, true, nil)
				continue
			}
			if len(files.Names) > 0 && !slices.ContainsFunc(files.Names, func(name string) bool {
				return !s.World.IsDisposable(world.Target{Path: "/" + name, Unknown: true})
			}) {
				continue
			}
			if t.IfEmpty = ""; s.World.IsEverything(t.Path) && t.Local() { // too large to look through
				s.Emit(s.FileEffect(policy.Delete, t, false))
				continue
			}
			s.removeTarget(c, t, recursive, &search{files.Names, func(resolved, file string) bool {
				return selects(files, root.Text, resolved, file, recursive)
			}})
			s.removeGateSelection(files, root.Text, t)
		}
	}
}

// removeGateSelection catches a search from above that picks out the gate's files.
func (s *Script) removeGateSelection(files *shell.Selection, spelled string, t world.Target) {
	for _, own := range s.World.Env.Gate {
		if world.Within(t.Path, own) && !s.World.InTemp(own) && selects(files, spelled, t.Path, own+"/interlock.db", true) {
			s.Emit(Effect{Kind: policy.Delete, Target: own, Traits: []policy.Trait{policy.Gate}})
		}
	}
}

// selects reports whether a search of resolved picks file or, if that would take it
// along, a folder around it.
func selects(files *shell.Selection, spelled, resolved, file string, recursive bool) bool {
	rel, ok := pathset.Under(resolved, file)
	if !ok {
		return false
	}
	if files.Has(spelled, rel, false) {
		return true
	}
	for recursive && rel != "" {
		rel = rel[:max(strings.LastIndexByte(rel, '/'), 0)]
		// rm refuses to remove "." itself.
		if (rel != "" || spelled != ".") && files.Has(spelled, rel, true) {
			return true
		}
	}
	return false
}
