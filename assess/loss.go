package assess

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

// remove judges deleting what w names.
func (r *run) remove(c *shell.Call, w shell.Word, recursive bool) {
	if files := r.selected(w); files != nil {
		r.removeSelection(c, files, recursive)
		return
	}
	if w.Text == "" {
		return
	}
	for _, t := range r.place(c, w) {
		if t.unknown && w.Name != "" && w.Text == shell.Hole {
			t.path = "$" + w.Name
		}
		r.removeTarget(c, t, recursive, nil)
	}
	// In zsh, and in tools such as rimraf, ** reaches any depth.
	if root, name, ok := strings.Cut(w.Pattern, "**/"); ok && !strings.Contains(name, "/") && !strings.Contains(root, "*") {
		r.removeSelection(c, &shell.Selection{
			Roots: []shell.Word{{Text: path.Clean(root)}}, Names: []string{name},
			Has: func(_, rel string, _ bool) bool { return rel != "" && pathset.ShellMatch(name, path.Base(rel)) },
		}, recursive)
	}
}

// selected returns the search whose files w stands for, if any.
func (r *run) selected(w shell.Word) *shell.Selection {
	if w.Files == nil && w.Text == shell.Each {
		return r.each
	}
	return w.Files
}

// removeTarget judges deleting t or, with only, the files in it that pass.
func (r *run) removeTarget(c *shell.Call, t target, recursive bool, only func(root string, item Item) bool) {
	if !r.spend(0) {
		return
	}
	e := r.fileEffect(policy.Delete, t, recursive && only == nil)
	switch {
	case (t.remote || t.unknown) && r.isDisposable(t) && !e.has(policy.Everything):
		return
	case t.unknown && (!recursive || strings.HasPrefix(path.Base(t.path), "*.")) && r.policy.In(policy.SetRebuildable, policy.Path{Path: "/x" + path.Ext(t.path), Workspace: "/"}):
		return // "$name.log"
	case e.has(policy.Unknown):
		// A script is trusted to know its own folders, but not what its caller
		// hands it, nor that "$PREFIX/lib" will never be /lib.
		e.mark(policy.Established, !t.given && (t.ifEmpty == "" || !r.isEverything(t.ifEmpty) || !t.inherited) && r.established())
	case t.remote || e.has(policy.Everything):
	case r.zoneOf(t.path) == outside && !e.has(policy.Outside): // a cache
	default:
		r.measureRemoval(c, &e, t, recursive, only)
		if only == nil {
			r.guardHooks(&e, nil)
			r.overlay.deleted = append(r.overlay.deleted, t.path)
		}
	}
	r.emit(e)
}

// isDisposable judges by name alone, for files that cannot be looked at.
func (r *run) isDisposable(t target) bool {
	if !t.unknown && r.zoneOf(t.path) == inTemp || r.policy.In(policy.SetDisposable, r.path(t.path)) {
		return true
	}
	return t.remote && r.policy.In(policy.SetRebuildable, policy.Path{Path: "/" + path.Base(whole(t.path)), Workspace: "/"})
}

func (r *run) measureRemoval(c *shell.Call, e *Effect, t target, recursive bool, only func(string, Item) bool) {
	f := r.ask(Need{Kind: NeedHoldings, Path: t.look, Glob: t.glob, Follow: t.follow})
	if only == nil && !recursive && f.Dir && !t.glob {
		e.Traits = nil // rm refuses a folder
		return
	}
	roots := f.Matches
	if !t.glob && f.Real != "" {
		roots = []string{f.Real}
	}
	for _, root := range roots {
		r.locate(e, root, false)
	}
	items := r.unsaved(c, f.Items, false, func(item Item) bool {
		if item.Kind == ItemEdit && item.Staged && !item.Unstaged && !e.has(policy.History) && !e.has(policy.Workspace) &&
			!slices.ContainsFunc(roots, func(root string) bool { return item.Nested || !r.inWorkspace(root) }) {
			return false // the index still has it
		}
		return slices.ContainsFunc(roots, func(root string) bool {
			if only != nil {
				return !item.isFile() && only(root, Item{Name: root + "/.git/HEAD"}) || item.isFile() && only(root, item)
			}
			return recursive || item.Name == root
		}) || len(roots) == 0
	})
	byName := !t.glob && only == nil &&
		(!f.Dir || !slices.ContainsFunc(items, func(item Item) bool { return item.Kind == ItemEdit }))
	if byName && f.Failed == "" && r.isScratch(items) || f.Missing && r.overlay.created(t.path) {
		items, e.Traits = nil, slices.DeleteFunc(e.Traits, func(t policy.Trait) bool { return t == policy.Outside })
	}
	r.stake(e, f, items)
	if only == nil {
		r.stakeMoved(e, t)
	}
}

func (r *run) inWorkspace(path string) bool { return r.zoneOf(path) == inWorkspace }

// Absent notes that a test has found no file at w, so none can be lost there.
func (s *script) Absent(c *shell.Call, w shell.Word) {
	if t := s.placeFrom(c.State.Dirs[0], w, c.Remote); !t.unknown && !t.glob && len(c.State.Dirs) == 1 && !s.overlay.full() {
		s.overlay.save(c, save{absent: true, covers: func(item Item) bool { return item.Name == t.path }})
	}
}

// unsaved returns the items that pass keep and that no earlier step has saved.
func (r *run) unsaved(c *shell.Call, items []Item, hopeful bool, keep func(Item) bool) []Item {
	var lost []Item
	for _, item := range items {
		if !r.spend(20 * len(r.overlay.saves)) {
			break
		}
		if (keep == nil || keep(item)) && !r.overlay.saved(c, item, hopeful) {
			lost = append(lost, item)
		}
	}
	return lost
}

// stake puts items at stake in e. A failed look-up leaves e unsaved too.
func (r *run) stake(e *Effect, f *Fact, items []Item) {
	e.stake = append(e.stake, items...)
	e.mark(policy.Unsaved, len(items) > 0 || f.Failed != "")
	switch {
	case f.Failed != "" && len(e.stake) > 0:
		e.what = "and maybe more (" + f.Failed + ")"
	case f.Failed != "":
		e.what = "whatever is unsaved in " + r.short(e.Target) + " (" + f.Failed + ")"
	case len(items) > 0 && r.maySave(items[0]):
		e.what = "the step that saves this may fail, so join the steps with &&"
	}
}

// stakeMoved adds what earlier steps have moved into t.
func (r *run) stakeMoved(e *Effect, t target) {
	for _, from := range r.overlay.lose(t) {
		if from.unknown {
			r.stake(e, &Fact{Failed: "an earlier step moves unknown files there"}, nil)
			continue
		}
		f := r.ask(Need{Kind: NeedHoldings, Path: from.look, Glob: from.glob})
		if from.glob || !r.isScratch(f.Items) {
			r.stake(e, f, f.Items)
		}
		if r.zoneOf(from.path) == outside && !f.Missing {
			e.mark(policy.Unsaved, true)
		}
		r.stakeMoved(e, from)
	}
}

// isScratch reports whether items are all the conversation's own, and few and
// small enough, with those that the action has already been let off, to go unasked.
func (r *run) isScratch(items []Item) bool {
	files, size := r.scratchFiles, r.scratchBytes
	for _, item := range items {
		if !item.Own {
			return false
		}
		if files++; item.Kind != ItemEdit { // of a trial edit, only the changed lines go
			size += int(item.Size)
		} else {
			const bytesPerLine = 80
			size += min(int(item.Size), bytesPerLine*(item.Added+item.Removed))
		}
	}
	maxFiles, maxBytes := r.policy.ScratchLimits()
	if len(items) == 0 || files > maxFiles || size > maxBytes {
		return false
	}
	r.scratchFiles, r.scratchBytes = files, size
	return true
}

// removeSelection judges deleting what a search finds.
func (r *run) removeSelection(c *shell.Call, files *shell.Selection, recursive bool) {
	for _, root := range files.Roots {
		for _, t := range r.place(c, root) {
			t.follow = t.follow || files.Has == nil && root.Text == "."
			if files.Has == nil {
				r.removeTarget(c, t, true, nil)
				continue
			}
			if len(files.Names) > 0 && !slices.ContainsFunc(files.Names, func(name string) bool {
				return !r.isDisposable(target{path: "/" + name, unknown: true})
			}) {
				continue
			}
			if t.ifEmpty = ""; r.isEverything(t.path) && !t.remote && !t.unknown { // too large to look through
				r.emit(r.fileEffect(policy.Delete, t, false))
				continue
			}
			r.removeTarget(c, t, recursive, func(resolved string, item Item) bool {
				return selects(files, root.Text, resolved, item.Name, recursive)
			})
			r.removeGateSelection(files, root.Text, t)
		}
	}
}

// removeGateSelection catches a search from above that picks out the gate's files.
func (r *run) removeGateSelection(files *shell.Selection, spelled string, t target) {
	for _, own := range r.env.Gate {
		if within(t.path, own) && r.zoneOf(own) != inTemp && selects(files, spelled, t.path, own+"/interlock.db", true) {
			r.emit(Effect{Kind: policy.Delete, Target: own, Traits: []policy.Trait{policy.Gate}})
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
