// Package install adds interlock to the hosts' settings and takes it out again.
//
// It touches only its own entries, and a second run changes nothing. A file is replaced in one
// step after a backup, and one that cannot be parsed is left alone. The store and the policy are
// never opened, so uninstalling works when they are broken.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/home"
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
	// Skipped says why nothing was tried.
	Skipped string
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
	return slices.ContainsFunc(r.Files, func(f FileChange) bool { return f.Err == nil })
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
	hookFile := in.Places.HookFile(h, in.Scope)
	if hookFile.Path == "" {
		return Report{Skipped: "takes no hooks from a project; run interlock install " + h.Name}
	}
	servers := func(e *edit, f host.File) {
		if f.Primary {
			in.addServer(e, f)
		}
		if in.Wrap {
			in.wrapServers(e, f)
		}
	}
	hookFiles := slices.DeleteFunc(in.Places.HookFiles(h, in.Scope), func(f host.File) bool { return !f.Primary })
	for _, file := range byPath(hookFiles, in.Places.ServerFiles(h, in.Scope)) {
		if !in.revise(&r, file, in.addWhole, in.addHooks, servers) && file.hooks != nil {
			return r // without the hooks, the server's instructions would be untrue
		}
	}
	r.Notes = append(r.Notes, in.nextSteps(h, r.Changed())...)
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
	for _, file := range byPath(in.Places.HookFiles(h, in.Scope), in.Places.ServerFiles(h, in.Scope)) {
		in.revise(&r, file, removeWhole, removeHooks, func(e *edit, f host.File) {
			removeServer(e, f)
			unwrapServers(e, f)
		})
	}
	if in.Scope == host.User && in.Places.Project != in.Places.Home {
		if left, _ := in.Places.InstalledHooks(h, host.Project); len(left) > 0 {
			r.Notes = append(r.Notes, "This project has hooks of its own. To remove them: interlock uninstall --project")
		}
	}
	return r
}

// Absent reports whether a host is not on this machine, and has nothing to uninstall either.
func (in *Installer) Absent(h *host.Host) bool {
	trial := *in
	trial.DryRun = true
	r := trial.Uninstall(h)
	return len(r.Files)+len(r.Notes) == 0 && !in.Places.Present(h)
}

// A settingsFile is one file, in its role as the host's hook file, its list of servers, or both.
type settingsFile struct{ hooks, servers *host.File }

// byPath lists the hook files and then the server files, each once even where it is both.
func byPath(hooks, servers []host.File) []settingsFile {
	var files []settingsFile
	for _, f := range hooks {
		files = append(files, settingsFile{hooks: &f})
	}
	for _, f := range servers {
		if i := slices.IndexFunc(hooks, func(k host.File) bool { return k.Path == f.Path }); i >= 0 {
			files[i].servers = &f
		} else {
			files = append(files, settingsFile{servers: &f})
		}
	}
	return files
}

// revise changes one file, as a whole or entry by entry, and reports whether that worked.
func (in *Installer) revise(r *Report, file settingsFile, whole func(host.File) reviser, hooks, servers func(*edit, host.File)) bool {
	f := cmp.Or(file.hooks, file.servers)
	if f.Source != "" {
		return in.change(r, f.Path, whole(*f))
	}
	return in.change(r, f.Path, func(old []byte) (revision, error) {
		doc, err := confedit.Parse(f.Path, old)
		if err != nil {
			return revision{}, fmt.Errorf("it cannot be parsed (%w); mend it and run this again", err)
		}
		e := &edit{Doc: doc}
		if file.hooks != nil {
			hooks(e, *file.hooks)
		}
		if file.servers != nil {
			servers(e, *file.servers)
		}
		content, err := doc.Bytes()
		left := strings.Join(strings.Fields(string(content)), "")
		version, _ := host.Members{"version", f.Host.Hooks.Version}.MarshalJSON()
		noSettings := left == "" || left == "{}" || left == string(version)
		return revision{content: content, changes: e.changes, notes: e.notes, empty: noSettings}, err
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
	if link, err := exec.LookPath("interlock"); err == nil && filepath.IsAbs(link) && home.SameFile(link, program) {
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

func (in *Installer) dataFlags() []string {
	if in.DataDir == "" {
		return nil
	}
	return []string{"--data-dir", in.DataDir}
}
