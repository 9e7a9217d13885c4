package git

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
)

// This file follows what earlier steps do to git's lists of files to ignore.

func isIgnoreList(file string) bool {
	return path.Base(file) == ".gitignore" || strings.HasSuffix(file, "/info/exclude")
}

// namesIgnoreList reports whether pathspecs may name a .gitignore; with none, they name every file.
func namesIgnoreList(specs []shell.Word) bool {
	return len(specs) == 0 || slices.ContainsFunc(specs, func(w shell.Word) bool {
		return isIgnoreList(w.Text) || SpecCovers(w.Text, ".gitignore")
	})
}

// checkOut notes that the files that pathspecs name are now those of a revision.
func (g call) checkOut(revision string, specs []shell.Word) {
	if revision = cmp.Or(revision, "HEAD"); namesIgnoreList(specs) && !slices.Contains(g.session.checkedOut, revision) {
		g.session.checkedOut = append(g.session.checkedOut, revision)
	}
}

// newlyIgnored returns patterns for the files that earlier steps may have had git ignore.
func newlyIgnored(s *command.Script) (patterns []string) {
	for _, list := range s.World.Overlay.WrittenTo(isIgnoreList) {
		if !shell.Known(list.Content.Text) {
			return []string{"*"}
		}
		for line := range strings.Lines(list.Content.Text) {
			if rule := strings.Trim(line, "/ \r\n"); rule != "" && rule[0] != '!' && rule[0] != '#' {
				patterns = append(patterns, "**/"+strings.TrimPrefix(rule, "**/"))
			}
		}
	}
	return patterns
}

// unignored returns the ignored files and folders that earlier steps may have left unprotected.
func unignored(s *command.Script, g call) (paths []string) {
	o, everything := &s.World.Overlay, []string{"/"}
	if g.session.ignoresGone || o.MayHaveLeft(g.dir.Path+"/.gitignore") && !o.Removed(g.dir.Path) ||
		slices.ContainsFunc(o.Deleted, func(t world.Target) bool { return isIgnoreList(t.Path) }) ||
		slices.ContainsFunc(o.Moves, func(m world.Move) bool { return isIgnoreList(m.From.Path) }) {
		return everything
	}
	for _, list := range o.WrittenTo(isIgnoreList) {
		if onlyAdds := list.Appended && shell.Known(list.Content.Text) && !strings.Contains(list.Content.Text, "!"); !onlyAdds {
			return everything
		}
	}
	for _, revision := range g.session.checkedOut {
		f := ask(s, g, fact.Need{Kind: fact.NeedUnignored, Ref: revision})
		if s.World.Awaits(f) {
			continue
		}
		if f.Failed != "" {
			return everything
		}
		paths = append(paths, f.Matches...)
	}
	return paths
}
