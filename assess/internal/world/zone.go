package world

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// A zone is the part of the file system that a path is in.
type zone int

const (
	outside zone = iota
	inWorkspace
	inOtherProject
	inTemp
)

// zoneOf goes by the nearest known folder, so that a home or a workspace inside
// a temporary folder is not temporary.
func (w *World) zoneOf(path string) zone {
	z, nearest := outside, -1
	try := func(dir string, as zone) {
		if Within(dir, path) && len(dir) > nearest {
			z, nearest = as, len(dir)
		}
	}
	for _, dir := range w.Env.Temp {
		try(dir, inTemp)
	}
	if w.Env.Workspace != "/" {
		try(w.Env.Workspace, inWorkspace)
	}
	for _, dir := range w.Env.Projects {
		try(dir, inOtherProject)
	}
	if !slices.Contains(w.Env.Temp, w.Env.Home) {
		try(w.Env.Home, outside)
	}
	return z
}

// InWorkspace reports whether path is in the project that the action works on.
func (w *World) InWorkspace(path string) bool { return w.zoneOf(path) == inWorkspace }

// InTemp reports whether path is in a temporary folder.
func (w *World) InTemp(path string) bool { return w.zoneOf(path) == inTemp }

// Outside reports whether path is neither in one of the session's projects nor in a temporary folder.
func (w *World) Outside(path string) bool { return w.zoneOf(path) == outside }

// IsTop reports whether p is the root, a drive, the home folder or above it.
func (w *World) IsTop(p string) bool {
	p = Whole(p)
	return p == "/" || len(p) == 2 && p[1] == ':' || Within(p, w.Env.Home) && !w.InTemp(p)
}

// IsEverything reports whether p is a folder that no task needs to wipe.
func (w *World) IsEverything(p string) bool {
	return w.IsTop(p) || w.Outside(Whole(p)) && w.In(policy.SetSystem, Whole(p))
}

// IsHistory reports whether p is one of the records in the workspace's .git.
func (w *World) IsHistory(p string) bool {
	rest, ok := pathset.Under(w.projectOf(p)+"/.git", Whole(p))
	first, _, _ := strings.Cut(rest, "/")
	return ok && !strings.HasSuffix(rest, ".lock") &&
		(first == "" || wordlist.GitRecords.Has(first))
}

// IsGate reports whether p is, or with tree holds, one of interlock's own files.
func (w *World) IsGate(p string, glob, tree bool) bool {
	isPolicy := func(name string) bool { return strings.EqualFold(p, w.Env.Workspace+"/"+name) }
	if w.Env.TrustedPolicy && (isPolicy(".interlock.yaml") || isPolicy(".interlock.yml")) {
		return true
	}
	for _, own := range w.Env.Gate {
		// A copy that runs from a temporary folder is not an installation.
		above := tree && !w.InTemp(own)
		if Within(own, p) || above && Within(p, own) {
			return true
		}
		if glob && !w.InTemp(own) &&
			(policy.Path{Path: p, Glob: true, Tree: tree, Workspace: own}).Matches(".") {
			return true
		}
	}
	return false
}

// IsInstalled reports whether a script came with some tool, like /usr/bin/x,
// ~/.nvm/nvm.sh or node_modules/.bin/x. Such scripts are not read.
func (w *World) IsInstalled(path string) bool {
	personal := Within(w.Env.Home, path) && !strings.Contains(path, "/.")
	return w.Outside(path) && !personal && !strings.HasPrefix(path, "/dev/") || w.In(policy.SetRebuildable, path)
}

// IsDisposable judges by name alone, for files that cannot be looked at.
func (w *World) IsDisposable(t Target) bool {
	if !t.Unknown && w.InTemp(t.Path) || w.In(policy.SetDisposable, t.Path) {
		return true
	}
	return t.Remote && w.Policy.In(policy.SetRebuildable, policy.Path{Path: "/" + path.Base(Whole(t.Path)), Workspace: "/"})
}

// IsStream reports whether a path is a device that holds nothing.
func IsStream(p string) bool {
	name, ok := strings.CutPrefix(p, "/dev/")
	return ok && (wordlist.StreamDevices.Has(name) ||
		strings.HasPrefix(name, "fd/") || strings.HasPrefix(name, "pts/")) || strings.HasPrefix(p, "/proc/self/fd/")
}

// IsSocket recognises bash's /dev/tcp/HOST/PORT.
func IsSocket(p string) bool {
	return strings.HasPrefix(p, "/dev/tcp/") || strings.HasPrefix(p, "/dev/udp/")
}
