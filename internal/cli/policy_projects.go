package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/policy"
)

// warnOfIdleProjects names the allow entries that would do nothing on this machine. That is
// no error: the same file may serve another machine, or a project that is yet to be cloned.
func warnOfIdleProjects(out io.Writer, allows []policy.Allow) {
	home := facts.Environment(".").Home
	var checked []string
	for _, allow := range allows {
		if allow.Project == "" || slices.Contains(checked, allow.Project) {
			continue
		}
		checked = append(checked, allow.Project)
		if why := whyIdle(allow.Project, home); why != "" {
			fmt.Fprintf(out, "warning: project %s %s\n", display.Line(allow.Project), display.Line(why))
		}
	}
}

// whyIdle returns "" if project names a folder that is the root of a workspace.
func whyIdle(project, home string) string {
	pattern := pathset.ProjectPattern(project, home)
	folders, _ := doublestar.FilepathGlob(pattern, doublestar.WithNoFollow()) // a malformed pattern matches nothing
	var why string
	for _, folder := range append(folders, pattern) {
		if !isFolder(folder) {
			continue
		}
		env := facts.Environment(folder)
		inner, _ := filepath.Glob(filepath.Join(folder, "*", ".git"))
		switch {
		case !pathset.IsProject(project, home, env.Workspace):
			why = cmp.Or(why, "matches nothing: that folder is part of the project "+env.Workspace+", so name that")
		case len(inner) > 0 && !exists(filepath.Join(folder, ".git")):
			why = cmp.Or(why, "does not cover the repositories inside it; end it with /* for those")
		default:
			return ""
		}
	}
	return cmp.Or(why, "matches no folder on this machine")
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
