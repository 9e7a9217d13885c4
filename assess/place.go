package assess

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

// A target is a file that a word names, from one possible current folder.
type target struct {
	// path is clean and absolute, or a pattern if glob is set. If unknown is
	// set it is only fit to show, and to match by its last parts.
	path string
	// look is the path to look up: it keeps "..", which a link can send elsewhere.
	look string
	// ifEmpty is the path should its variables be empty.
	ifEmpty string

	glob, unknown, remote bool
	// follow says that a trailing slash reaches through a link.
	follow bool
	// given says that the unknown part is an argument of the script, from its caller.
	given bool
	// inherited says that it is a variable from the environment, which may not be set.
	inherited bool
}

// A zone is the part of the file system that a path is in.
type zone int

const (
	outside zone = iota
	inWorkspace
	inTemp
)

// zoneOf goes by the nearest known folder, so that a home or a workspace inside
// a temporary folder is not temporary.
func (r *run) zoneOf(path string) zone {
	z, nearest := outside, -1
	try := func(dir string, as zone) {
		if _, ok := pathset.Under(dir, path); ok && len(dir) > nearest {
			z, nearest = as, len(dir)
		}
	}
	for _, dir := range r.env.Temp {
		try(dir, inTemp)
	}
	if r.env.Workspace != "/" {
		try(r.env.Workspace, inWorkspace)
	}
	if !slices.Contains(r.env.Temp, r.env.Home) {
		try(r.env.Home, outside)
	}
	return z
}

// place returns what w may name for a command that changes files.
func (r *run) place(c *shell.Call, w shell.Word) []target {
	dirs := c.State.Dirs
	if shell.Rooted(w.Text) {
		dirs = dirs[:1]
	} else if len(dirs) > 1 {
		r.askAboutFolders()
	}
	targets := make([]target, len(dirs))
	for i, dir := range dirs {
		targets[i] = r.placeFrom(dir, w, c.Remote)
	}
	return targets
}

func (r *run) placeFrom(dir string, w shell.Word, remote bool) target {
	if depth := strings.Count(dir, "/") + strings.Count(w.Text, "/"); !r.spend(pathWork + 100*depth + len(w.Text) + 4*r.overlay.size()) {
		return target{path: shell.Show(shell.Filled), unknown: true}
	}
	text := slashed(w.Text)
	t := target{
		path: shell.Resolve(dir, text), remote: remote,
		follow: strings.HasSuffix(text, "/") || strings.HasSuffix(text, "/.") || text == ".",
	}
	if w.Pattern != "" || !shell.Known(t.path) {
		t.glob = true
		if w.Pattern != "" {
			text = slashed(w.Pattern)
		} else {
			text = shell.EscapeGlob(text)
		}
		dir = shell.EscapeGlob(dir)
		t.path = shell.Resolve(dir, text)
	}
	if remote && r.container != nil && pathset.IsAbs(t.path) {
		t.path, t.remote = r.container.locate(t.path)
		dir, text = "/", t.path
	}
	if w.Optional && w.IfUnset != "" {
		t.ifEmpty = shell.Resolve(dir, shell.FillHoles(w.IfUnset, "", "x", "x"))
	} else if bare := shell.FillHoles(text, "", "x", "x"); bare != "" && strings.Contains(text, shell.Hole) {
		t.ifEmpty = shell.Resolve(dir, bare)
	}
	if !pathset.IsAbs(t.path) {
		t.unknown, t.glob, t.path = true, false, shell.Show(t.path)
		t.given, t.inherited = w.MadeFrom(scriptArgument), w.MadeFrom(environment)
		return t
	}
	// Past a known start, a hole is taken for a name, or part of one.
	t.path = r.overlay.throughLinks(shell.FillHoles(t.path, "*", "?*", "?*"), t.follow)
	if t.look = t.path; strings.Contains(text, "..") && shell.Known(dir+text) {
		if t.look = text; !pathset.IsAbs(text) {
			t.look = dir + "/" + text
		}
	}
	return t
}

// IsDir answers from facts already gathered. Few commands depend on the answer,
// so it is asked for only by askAboutFolders.
func (s *script) IsDir(c *shell.Call, dir string) bool {
	if c.Remote || !shell.Known(dir) {
		return false
	}
	if dir == s.env.Cwd || dir == s.env.Home || dir == "/" || slices.Contains(s.env.Temp, dir) || s.overlay.made(dir) {
		return true
	}
	if f := s.known(Need{Kind: NeedStat, Path: dir}); f != nil {
		return f.Failed == "" && f.Dir && !s.overlay.removed(dir)
	}
	s.folders = append(s.folders, dir)
	return false
}

func (r *run) askAboutFolders() {
	for _, dir := range r.folders {
		r.ask(Need{Kind: NeedStat, Path: dir})
	}
	r.folders = nil
}

// whole returns the folder of which a pattern such as dir/* names all.
func whole(p string) string {
	for {
		dir, name := path.Split(p)
		if strings.Trim(name, "*?.[!]") != "" || !strings.Contains(name, "*") || dir == "" {
			return p
		}
		p = path.Clean(dir)
	}
}

// isTop reports whether p is the root, a drive, the home folder or above it.
func (r *run) isTop(p string) bool {
	p = whole(p)
	_, aboveHome := pathset.Under(p, r.env.Home)
	return p == "/" || len(p) == 2 && p[1] == ':' || aboveHome && r.zoneOf(p) != inTemp
}

// isEverything reports whether p is a folder that no task needs to wipe.
func (r *run) isEverything(p string) bool {
	return r.isTop(p) || r.zoneOf(whole(p)) == outside && r.policy.In(policy.SetSystem, r.path(whole(p)))
}

// isHistory reports whether p is one of the records in the workspace's .git.
func (r *run) isHistory(p string) bool {
	rest, ok := pathset.Under(r.env.Workspace+"/.git", whole(p))
	first, _, _ := strings.Cut(rest, "/")
	return ok && !strings.HasSuffix(rest, ".lock") &&
		slices.Contains([]string{"", "objects", "refs", "logs", "HEAD", "packed-refs", "index", "modules"}, first)
}

// isGate reports whether p is, or with tree holds, one of interlock's own files.
func (r *run) isGate(p string, glob, tree bool) bool {
	if r.env.TrustedPolicy && strings.EqualFold(p, r.env.Workspace+"/.interlock.yaml") {
		return true
	}
	for _, own := range r.env.Gate {
		// A copy that runs from a temporary folder is not an installation.
		above := tree && r.zoneOf(own) != inTemp
		_, inside := pathset.Under(own, p)
		_, holds := pathset.Under(p, own)
		if inside || holds && above {
			return true
		}
		if glob && r.zoneOf(own) != inTemp &&
			(policy.Path{Path: p, Glob: true, Tree: tree, Workspace: own}).Matches(".") {
			return true
		}
	}
	return false
}

// fileEffect starts an effect on t, with the traits that need no look-up.
func (r *run) fileEffect(kind policy.Effect, t target, recursive bool) Effect {
	e := Effect{Kind: kind, Target: t.path, glob: t.glob}
	e.mark(policy.Recursive, recursive)
	e.mark(policy.Remote, t.remote)
	e.mark(policy.Unknown, t.unknown && !t.remote)
	if !t.unknown && !t.remote {
		r.locate(&e, t.path, t.glob)
	}
	if !recursive || kind == policy.Read {
		return e
	}
	e.mark(policy.Everything, t.remote && !t.unknown && r.isEverything(t.path))
	if t.ifEmpty != "" && !e.has(policy.Everything) && r.isTop(t.ifEmpty) {
		e.mark(policy.Everything, true)
		e.what = r.short(t.ifEmpty) + " if a variable in the path is empty"
	}
	return e
}

// locate adds the traits that come from where p is.
func (r *run) locate(e *Effect, p string, glob bool) {
	recursive := e.has(policy.Recursive)
	e.mark(policy.Gate, r.isGate(p, glob, recursive))
	e.mark(policy.Outside, r.zoneOf(p) == outside && !r.policy.In(policy.SetDisposable, r.path(p)))
	if e.Kind == policy.Read {
		return
	}
	e.mark(policy.History, r.isHistory(p))
	if recursive {
		_, holdsWorkspace := pathset.Under(p, r.env.Workspace)
		e.mark(policy.Everything, r.isEverything(p))
		e.mark(policy.Workspace, holdsWorkspace && !slices.Contains(r.env.Temp, p))
	}
}

// mark gives e a trait if it holds.
func (e *Effect) mark(t policy.Trait, holds bool) {
	if holds && !e.has(t) {
		e.Traits = append(e.Traits, t)
	}
}
