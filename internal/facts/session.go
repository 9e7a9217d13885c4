package facts

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
)

// InSession fits the environment of a's folder to the session that a belongs to, so that a project
// stays the project wherever its shell goes, and by whatever name. It starts no process.
//
// reaches returns where the action would leave its shell, and the files that it names. It
// is called only if the session has a project besides the workspace.
func InSession(env assess.Env, a assess.Action, reaches func(assess.Env) (ends, files []string)) assess.Env {
	if len(a.Roots) == 0 && len(a.Folders) <= 1 && a.Cwd == env.Cwd {
		return env
	}
	l := newLook(context.Background(), env, nil)
	env.Links = l.links(slices.Concat([]string{a.Cwd}, a.Roots, a.Folders))
	projects := l.projects(a.Roots)
	if len(projects) == 0 {
		return env
	}
	// A shell that has left every project still works for the first.
	served := nearest(projects, env.Cwd)
	if served == "" {
		served = projects[0]
	}
	if l.workTree(env.Cwd) == nil {
		env.Workspace, env.MainFolder = l.workspace(served)
	}
	if projects = append(projects, env.Workspace); !slices.ContainsFunc(projects, func(p string) bool { return p != env.Workspace }) {
		return env
	}

	ends, files := reaches(env)
	concerned := []string{served, env.Workspace}
	for _, file := range files {
		concerned = append(concerned, nearest(projects, file))
	}
	if a.Kind == assess.KindFile {
		ends = files // a file tool works where its file is
	}
	if len(ends) > 0 {
		if to := nearest(projects, l.absolute(ends[0])); to != "" && to != env.Workspace {
			env.Workspace, env.MainFolder = l.workspace(to)
			if a.Kind == assess.KindFile {
				concerned = concerned[2:]
			}
		}
	}
	slices.Sort(concerned)
	env.Projects = slices.DeleteFunc(slices.Compact(concerned), func(p string) bool {
		return p == "" || p == env.Workspace || p == env.MainFolder
	})
	return env
}

// projects returns the workspace of each of roots. A home, root or temporary folder is no project.
func (l *look) projects(roots []string) (projects []string) {
	for _, root := range roots {
		if !isAbs(root) {
			continue
		}
		project, _ := l.workspace(l.absolute(root))
		if exists(project) && !within(project, l.env.Home) && !isRoot(project) && !slices.Contains(l.env.Temp, project) {
			projects = append(projects, project)
		}
	}
	return projects
}

// nearest returns the deepest of folders that holds p, or "".
func nearest(folders []string, p string) (found string) {
	for _, folder := range folders {
		if within(folder, p) && len(folder) > len(found) {
			found = folder
		}
	}
	return found
}

// links lists the links by which folders are reached, the deepest first.
func (l *look) links(folders []string) (links []assess.Move) {
	for _, folder := range folders {
		if !isAbs(folder) || strings.Contains(folder, assess.Anywhere) {
			continue
		}
		for name := path.Clean(filepath.ToSlash(folder)); !isRoot(name) && l.absolute(name) != name; name = parent(name) {
			link := assess.Move{Usual: name, Path: l.absolute(name)}
			if leadsAway := link.Path != child(l.absolute(parent(name)), path.Base(name)); leadsAway && !slices.Contains(links, link) {
				links = append(links, link)
			}
		}
	}
	slices.SortStableFunc(links, func(a, b assess.Move) int { return len(b.Usual) - len(a.Usual) })
	return links
}
