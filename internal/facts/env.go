package facts

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/pattern/pathset"
)

// Environment describes the surroundings of an action in cwd. It starts no
// process. The folders in own are interlock's.
func Environment(cwd string, own ...string) assess.Env {
	l := newLook(context.Background(), assess.Env{}, nil)
	m := l.machine(own)
	env := assess.Env{Home: m.home, Temp: slices.Clone(m.temp), Gate: slices.Clone(m.gate), Moved: slices.Clone(m.moved)}
	git, _ := os.Stat(filepath.Join(cwd, ".git"))
	if last := m.lastRoot.Load(); last != nil && last.spelled == cwd && git != nil && os.SameFile(git, last.git) {
		env.Cwd, env.Workspace, env.MainFolder = last.path, last.path, last.main
		return env
	}
	env.Cwd = l.absolute(cwd)
	l.env.Home = env.Home
	env.Workspace, env.MainFolder = l.workspace(env.Cwd)
	if env.Workspace == env.Cwd && git != nil && l.workTree(env.Cwd) != nil {
		m.lastRoot.Store(&knownRoot{cwd, env.Workspace, env.MainFolder, git})
	}
	return env
}

// workspace returns the Workspace and MainFolder of an action in dir.
func (l *look) workspace(dir string) (root, main string) {
	if r := l.workTree(dir); r != nil {
		return r.root, r.mainFolder()
	}
	return dir, ""
}

// workTree returns the repository that dir is a working folder of, or nil.
// A home folder kept in git holds dotfiles, not every project under it.
func (l *look) workTree(dir string) *repository {
	if r := l.repositoryAround(dir); r != nil && r.root != "" && !same(r.root, l.env.Home) {
		return r
	}
	return nil
}

// Place returns the action with the folder that its caller named made absolute,
// from base or from the home folder. If there is no such folder, the action will
// run somewhere else, so what is absent here must not prove that nothing is lost.
func Place(a assess.Action, base string) assess.Action {
	if a.Cwd == "" {
		a.Cwd = base
		return a
	}
	if dir, err := home.Expand(host.LocalPath(a.Cwd)); err == nil {
		a.Cwd = dir
	}
	if !pathset.IsAbs(strings.ReplaceAll(a.Cwd, `\`, "/")) {
		a.Cwd = filepath.Join(base, a.Cwd)
	}
	if info, err := os.Stat(a.Cwd); err != nil || !info.IsDir() {
		a.Elsewhere = true
	}
	return a
}

// A machine is the part of an environment that every folder shares.
type machine struct {
	madeFrom   []string
	at         time.Time
	home       string
	temp, gate []string
	moved      []assess.Move
	lastRoot   atomic.Pointer[knownRoot]
}

// A knownRoot is a folder that was found to be the root of a repository. It
// still is for as long as its name leads to the same .git.
type knownRoot struct {
	spelled, path, main string
	git                 os.FileInfo
}

// lastMachine spares a busy server from resolving the same paths for every call.
var lastMachine atomic.Pointer[machine]

func (l *look) machine(own []string) *machine {
	home, _ := os.UserHomeDir()
	m := &machine{madeFrom: append([]string{home, os.TempDir()}, own...), at: time.Now()}
	if last := lastMachine.Load(); last != nil && m.at.Sub(last.at) < time.Second && slices.Equal(last.madeFrom, m.madeFrom) {
		return last
	}
	if home != "" {
		m.home = l.absolute(home)
		m.moved = l.moved(m.home)
	}
	var temp []string
	if runtime.GOOS != "windows" {
		temp = []string{"/tmp", "/var/tmp", "/dev/shm"}
	}
	// TMPDIR can be set to anything, and must not make the home folder disposable.
	if chosen := os.TempDir(); isAbs(chosen) && !within(l.absolute(chosen), m.home) {
		temp = append(temp, chosen)
	}
	m.temp, m.gate = l.spellings(temp), l.spellings(slices.Concat(own, executables()))
	lastMachine.Store(m)
	return m
}

// moved lists the hosts' settings that a variable or a link has put elsewhere.
func (l *look) moved(home string) []assess.Move {
	var moved []assess.Move
	for _, move := range (host.Places{Home: home, Getenv: os.Getenv}).Moves() {
		usual := home + move.Usual[1:]
		for _, spelling := range l.spellings([]string{move.Path}) {
			if spelling != usual {
				moved = append(moved, assess.Move{Variable: move.Variable, Path: spelling, Usual: usual})
			}
		}
	}
	return moved
}

// executables returns our programs beside the running one. A program that only
// embeds the gate is not ours to protect.
func executables() []string {
	self, err := os.Executable()
	dir, name := filepath.Split(self)
	if err != nil || !strings.HasPrefix(name, "interlock") {
		return nil
	}
	suffix := ""
	if runtime.GOOS == "windows" {
		suffix = ".exe"
	}
	found := []string{self}
	for _, name := range []string{"interlock", "interlock-hook"} {
		if _, err := os.Lstat(dir + name + suffix); err == nil {
			found = append(found, dir+name+suffix)
		}
	}
	return found
}

// spellings returns each path both as it is written and as it really is.
func (l *look) spellings(paths []string) []string {
	var all []string
	for _, p := range paths {
		if abs, err := filepath.Abs(p); err == nil && p != "" {
			all = append(all, filepath.ToSlash(abs), l.absolute(abs))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// absolute resolves as much of name as it can.
func (l *look) absolute(name string) string {
	if !isAbs(name) {
		if abs, err := filepath.Abs(name); err == nil {
			name = abs
		}
	}
	name = filepath.ToSlash(name)
	if resolved, err := l.resolve(name); err == nil {
		return resolved
	}
	return path.Clean(name)
}

// temporary reports whether p lies in a temporary folder, and not in a workspace
// or a home folder that is kept there.
func (l *look) temporary(p string) bool {
	return slices.ContainsFunc(l.env.Temp, func(temp string) bool {
		keeps := func(dir string) bool { return within(dir, p) && !within(dir, temp) }
		return within(temp, p) && !keeps(l.env.Workspace) && !keeps(l.env.Home) && !slices.ContainsFunc(l.env.Projects, keeps)
	})
}
