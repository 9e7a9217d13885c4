// Package install adds interlock to the hosts' settings and takes it out again.
//
// It touches only its own entries, and a second run changes nothing. A file is replaced in one
// step after a backup, and one that cannot be parsed is left alone. The store and the policy are
// never opened, so uninstalling works when they are broken.
package install

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/confedit"
)

// An Installer changes the settings of one scope.
type Installer struct {
	Places host.Places
	Scope  host.Scope
	// Program is the absolute path of interlock, and HookProgram that of the binary for hooks.
	Program, HookProgram string
	// DataDir, if set, is passed to every command written, as hosts do not all pass on the environment.
	DataDir string
	// BackupDir takes the backups of a project's files, where git might pick up a copied secret.
	BackupDir string
	// Wrap also puts the proxy in front of the other MCP servers.
	Wrap bool
	// SayAllow makes the hook answer "allow" in place of no opinion, to a host that may insist on it.
	SayAllow bool
	DryRun   bool
	// ByAgent means that an agent is installing. It may add hooks, but not loosen those that guard it.
	ByAgent bool
}

// A Report says what happened to one host's settings.
type Report struct {
	Files []FileChange
	// Notes are what is left for the person to do or to know.
	Notes []string
}

// A FileChange says what happened to one file. With Err set, the file is as it was.
type FileChange struct {
	Path    string
	Changes []string
	Backup  string
	Err     error
}

// Changed reports whether any file was changed.
func (r Report) Changed() bool {
	for _, f := range r.Files {
		if f.Err == nil {
			return true
		}
	}
	return false
}

// An edit is the work on one parsed file.
type edit struct {
	*confedit.Doc
	changes, notes []string
}

// step runs some edits and, if they changed anything, records what.
func (e *edit) step(what string, edits func()) {
	before := e.Edits()
	edits()
	if e.Edits() > before {
		e.changes = append(e.changes, what)
	}
}

// Install adds the hooks and the MCP entry to a host.
func (in *Installer) Install(h *host.Host) Report {
	var r Report
	if err := in.loosening(h); err != nil {
		return Report{Files: []FileChange{{Path: in.Places.HookFile(h, in.Scope).Path, Err: err}}}
	}
	servers := func(e *edit, f host.File) {
		if f.Primary {
			in.addServer(e, f)
		}
		if in.Wrap {
			in.wrapServers(e, f)
		}
	}
	if in.editFiles(&r, h, in.addPlugin(in.Places.HookFile(h, in.Scope)), in.addHooks, servers, true) {
		r.Notes = append(r.Notes, in.nextSteps(h, r.Changed())...)
	}
	return r
}

// loosening refuses an agent's install that would take the hooks from the person's policy and
// ledger, or have them answer for the host's own prompt.
func (in *Installer) loosening(h *host.Host) error {
	if !in.ByAgent {
		return nil
	}
	hooks, _ := in.Places.InstalledHooks(h, in.Scope) // a file that cannot be read is not edited either
	for _, hook := range hooks {
		if hook.DataDir() != in.DataDir {
			return errors.New("its hooks use another data folder, and only a person may change that: run this in a terminal of your own")
		}
	}
	if in.SayAllow && h.Replies.Allow != "" {
		return fmt.Errorf("only a person may use --%s-allow: run this in a terminal of your own", h)
	}
	return nil
}

// Uninstall removes what Install added, and takes the proxy away from wrapped servers.
func (in *Installer) Uninstall(h *host.Host) Report {
	var r Report
	in.editFiles(&r, h, removePlugin, removeHooks, func(e *edit, f host.File) {
		removeServer(e, f)
		unwrapServers(e, f)
	}, false)
	if in.Scope == host.User && in.Places.Project != in.Places.Home {
		if left, _ := in.Places.InstalledHooks(h, host.Project); len(left) > 0 {
			r.Notes = append(r.Notes, "This project has hooks of its own. To remove them: interlock uninstall --project")
		}
	}
	return r
}

// editFiles edits a host's hook file and then its MCP files, each once even where they are the
// same file. It reports whether the hook file could be edited; with needHooks it stops if not.
func (in *Installer) editFiles(r *Report, h *host.Host, plugin reviser, hooks, servers func(*edit, host.File), needHooks bool) (hooked bool) {
	hookFile, files := in.Places.HookFile(h, in.Scope), in.Places.ServerFiles(h, in.Scope)
	if hookFile.Source != "" {
		hooked = in.change(r, hookFile.Path, plugin)
	} else {
		hooked = in.editSettings(r, hookFile.Path, func(e *edit) {
			hooks(e, hookFile)
			if files[0].Path == hookFile.Path {
				servers(e, files[0])
			}
		})
	}
	if !hooked && needHooks {
		return false
	}
	for _, f := range files {
		if f.Path != hookFile.Path {
			in.editSettings(r, f.Path, func(e *edit) { servers(e, f) })
		}
	}
	return hooked
}

func (in *Installer) editSettings(r *Report, path string, edits func(*edit)) bool {
	return in.change(r, path, func(old []byte) (revision, error) {
		doc, err := confedit.Parse(path, old)
		if err != nil {
			return revision{}, fmt.Errorf("it cannot be parsed (%w); mend it and run this again", err)
		}
		e := &edit{Doc: doc}
		edits(e)
		content, err := doc.Bytes()
		empty := strings.Join(strings.Fields(string(content)), "")
		return revision{content: content, changes: e.changes, notes: e.notes, empty: empty == "" || empty == "{}" || empty == `{"version":1}`}, err
	})
}

func (in *Installer) nextSteps(h *host.Host, changed bool) []string {
	var steps []string
	if problem := in.Places.Inactive(h, in.Scope); problem != nil {
		steps = append(steps, problem.Cause+". "+problem.Fix+".")
	}
	if changed && in.Scope == host.Project {
		if note := h.Hooks.ProjectNote; note != "" {
			steps = append(steps, note)
		}
		steps = append(steps, "These files name this machine's interlock by its path: keep the entries out of commits.")
	}
	return steps
}

// Programs returns the absolute path of the running interlock, and that of the binary to use
// for hooks: interlock-hook, which starts faster, if it sits in the same folder.
func Programs() (program, hook string, err error) {
	if program, err = os.Executable(); err != nil {
		return "", "", fmt.Errorf("cannot find this program's path: %w", err)
	}
	if temporary(program) {
		return "", "", fmt.Errorf("%s is a temporary build, and hooks would stop working with it: run `go install ./cmd/...` and use that binary", program)
	}
	// A link on the PATH outlives the versioned file that it points to.
	if link, err := exec.LookPath("interlock"); err == nil && filepath.IsAbs(link) && sameFile(link, program) {
		program = link
	}
	hook = filepath.Join(filepath.Dir(program), "interlock-hook")
	if runtime.GOOS == "windows" {
		hook += ".exe"
	}
	if _, err := exec.LookPath(hook); err != nil {
		hook = program
	}
	return program, hook, nil
}

// temporary reports whether program is where "go run" puts it: in a work folder, go-build and
// digits, or in the build cache, go-build.
func temporary(program string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(filepath.Dir(program)), "/"), func(name string) bool {
		return strings.TrimRight(name, "0123456789") == "go-build"
	})
}

func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

func (in *Installer) dataFlags() []string {
	if in.DataDir == "" {
		return nil
	}
	return []string{"--data-dir", in.DataDir}
}
