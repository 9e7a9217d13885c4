package world

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/pattern/pathset"
)

// This file brings the other names of a folder down to the one that the facts use.

// OnDrive turns Git Bash's /c/Users into C:/Users, on a machine that has drives.
func (w *World) OnDrive(path string) string {
	if hasDrives := len(w.Env.Home) > 1 && w.Env.Home[1] == ':'; hasDrives {
		return pathset.OnDrive(path)
	}
	return path
}

// realName spells path without the links by which the session reaches its folders. Such a
// link itself is replaced only with follow: removing it leaves the folder alone.
func (w *World) realName(path string, follow bool) string {
	path = w.OnDrive(path)
	for _, link := range w.Env.Links {
		if rest, ok := strings.CutPrefix(path, link.Usual); ok && (rest == "" && follow || strings.HasPrefix(rest, "/")) {
			return link.Path + rest
		}
	}
	return path
}

// projectOf returns the folder that patterns about path start from: the workspace, unless
// path is in another of the session's projects.
func (w *World) projectOf(path string) string {
	nearest := w.Env.Workspace
	for _, project := range w.Env.Projects {
		if Within(project, path) && (!Within(nearest, path) || len(project) > len(nearest)) {
			nearest = project
		}
	}
	return nearest
}

// HoldsProject reports whether path is, or is above, the workspace or another of the session's projects.
func (w *World) HoldsProject(path string) bool {
	return Within(path, w.Env.Workspace) || slices.ContainsFunc(w.Env.Projects, func(project string) bool { return Within(path, project) })
}

// FreshTemp starts the name that stands for what mktemp makes. A number follows.
const FreshTemp = "/tmp/mktemp."
