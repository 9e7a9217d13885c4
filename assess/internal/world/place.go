package world

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/pathset"
)

// A Target is a file that a word names, from one possible current folder.
type Target struct {
	// Path is clean and absolute, or a pattern if Glob is set. If Unknown is
	// set it is only fit to show, and to match by its last parts.
	Path string
	// Look is the path to look up: it keeps "..", which a link can send elsewhere.
	Look string
	// IfEmpty is the path should its variables be empty: "/lib" for "$PREFIX/lib".
	IfEmpty string

	Glob, Unknown, Remote bool
	// Follow says that a trailing slash reaches through a link.
	Follow bool
	// Given says that the unknown part is an argument of the script, from its caller.
	Given bool
	// Inherited says that it is a variable from the environment, which may not be set.
	Inherited bool
}

// Local reports whether t can be looked up: it is on this machine, and it is known where.
func (t Target) Local() bool { return !t.Unknown && !t.Remote }

// Exact reports whether t is local and one path, not a pattern.
func (t Target) Exact() bool { return t.Local() && !t.Glob }

// overlaps reports whether t holds path or lies within it.
func (t Target) overlaps(path string) bool {
	mine, theirs := strings.Split(t.Path, "/"), strings.Split(path, "/")
	for i := range min(len(mine), len(theirs)) {
		if mine[i] != theirs[i] && mine[i] != "" && !strings.Contains(theirs[i], "*") &&
			(!t.Glob || !pathset.ShellMatch(mine[i], theirs[i])) {
			return false
		}
	}
	return true
}

// Holds reports whether path is t, or lies within it.
func (t Target) Holds(path string) bool {
	return strings.Count(path, "/") >= strings.Count(t.Path, "/") && t.overlaps(path)
}

// Places returns what word may name for a command that changes files. After "cd x; rm y",
// where cd may have failed, that is both x/y and y.
func (w *World) Places(c *shell.Call, word shell.Word) []Target {
	dirs := c.State.Dirs
	if shell.Rooted(word.Text) {
		dirs = dirs[:1]
	} else if len(dirs) > 1 {
		w.AskAboutFolders()
	}
	targets := make([]Target, len(dirs))
	for i, dir := range dirs {
		targets[i] = w.PlaceFrom(dir, word, c.Remote)
	}
	return targets
}

// Place returns what word names from c's folder, or the first if it may be in several.
func (w *World) Place(c *shell.Call, word shell.Word) Target {
	return w.PlaceFrom(c.State.Dirs[0], word, c.Remote)
}

// PlaceFrom returns what word names from dir, which with remote is on another machine.
func (w *World) PlaceFrom(dir string, word shell.Word, remote bool) Target {
	depth := strings.Count(dir, "/") + strings.Count(word.Text, "/")
	if !w.Spend(PathWork + 100*depth + len(word.Text) + 4*w.Overlay.size()) {
		return Target{Path: shell.Show(shell.Filled), Unknown: true}
	}
	if !remote {
		dir = w.realName(dir, true)
	}
	text := Slashed(word.Text)
	t := Target{
		Path: shell.Resolve(dir, text), Remote: remote,
		Follow: strings.HasSuffix(text, "/") || strings.HasSuffix(text, "/.") || text == ".",
	}
	if word.Pattern != "" || !shell.Known(t.Path) {
		t.Glob = true
		if word.Pattern != "" {
			text = Slashed(word.Pattern)
		} else {
			text = shell.EscapeGlob(text)
		}
		dir = shell.EscapeGlob(dir)
		t.Path = shell.Resolve(dir, text)
	}
	if remote && w.container != nil && pathset.IsAbs(t.Path) {
		t.Path, t.Remote = w.container.locate(t.Path)
		dir, text = "/", t.Path
	}
	if word.Optional && word.IfUnset != "" {
		t.IfEmpty = shell.Resolve(dir, shell.FillHoles(word.IfUnset, "", "x", "x"))
	} else if bare := shell.FillHoles(text, "", "x", "x"); bare != "" && strings.Contains(text, shell.Hole) {
		t.IfEmpty = shell.Resolve(dir, bare)
	}
	if !pathset.IsAbs(t.Path) {
		t.Unknown, t.Glob, t.Path = true, false, shell.Show(t.Path)
		t.Given, t.Inherited = word.MadeFrom(ScriptArgument), word.MadeFrom(environment)
		return t
	}
	if !t.Remote {
		t.Path = w.realName(t.Path, t.Follow)
	}
	// Past a known start, a hole is taken for a name, or part of one.
	t.Path = w.Overlay.ThroughLinks(shell.FillHoles(t.Path, "*", "?*", "?*"), t.Follow)
	if t.Look = t.Path; strings.Contains(text, "..") && shell.Known(dir+text) {
		if t.Look = w.OnDrive(text); !pathset.IsAbs(text) {
			t.Look = dir + "/" + text
		}
	}
	return t
}

// FileWord turns the path given to a tool into a word. Tools expand "~" and nothing else.
func (w *World) FileWord(path string) shell.Word {
	path = strings.TrimPrefix(path, "file://")
	if pathset.FromHome(path) {
		path = w.Env.Home + path[1:]
	}
	if len(w.Env.Cwd) > 1 && w.Env.Cwd[1] == ':' {
		path = strings.ReplaceAll(path, `\`, "/")
	}
	return shell.Literal(path)
}

// Slashed gives a Windows path forward slashes. Elsewhere a backslash is part
// of a name.
func Slashed(path string) string {
	if len(path) > 2 && path[1] == ':' {
		return strings.ReplaceAll(path, `\`, "/")
	}
	return path
}

// Within reports whether path is dir, or lies under it.
func Within(dir, path string) bool {
	_, ok := pathset.Under(dir, path)
	return ok
}

// Whole returns the folder of which a pattern such as dir/* names all.
func Whole(p string) string {
	for {
		dir, name := path.Split(p)
		if strings.Trim(name, "*?.[!]") != "" || !strings.Contains(name, "*") || dir == "" {
			return p
		}
		p = path.Clean(dir)
	}
}

// IsDir answers from facts already gathered. Few commands depend on the answer,
// so it is asked for only by AskAboutFolders.
func (w *World) IsDir(c *shell.Call, dir string) bool {
	if c.Remote || !shell.Known(dir) {
		return false
	}
	if dir = w.realName(dir, true); dir == w.Env.Cwd || dir == w.Env.Home || dir == "/" || slices.Contains(w.Env.Temp, dir) || w.Overlay.Made(dir) {
		return true
	}
	if f := w.Known(fact.Need{Kind: fact.NeedStat, Path: dir}); f != nil {
		return f.Failed == "" && f.Dir && !w.Overlay.Removed(dir)
	}
	w.folders = append(w.folders, dir)
	return false
}

// AskAboutFolders asks whether the folders that cd has been sent to exist.
func (w *World) AskAboutFolders() {
	for _, dir := range w.folders {
		w.Stat(dir)
	}
	w.folders = nil
}
