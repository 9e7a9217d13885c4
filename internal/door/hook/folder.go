package hook

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/session/shell"
	"github.com/interlock/interlock/internal/text/display"
)

// A standing is where a call would run.
type standing struct {
	call host.Call
	// shell is set if the call goes to a shell that has to be followed.
	shell *shell.Shell
}

func (k *hook) shellOf(c host.Call) standing {
	kind, class := c.Host.Shell, c.Class()
	followed := kind.KeepsFolder && !kind.ReportsFolder && (class == host.Run || class == host.Type)
	if !followed || c.Conversation == Canary {
		return standing{call: c}
	}
	return standing{c, shell.Of(k.dirs, c.Host.Name, c.Conversation, realFolder(c.Cwd))}
}

// realFolder returns the name that a shell which is started in dir has for it.
func realFolder(dir string) string {
	if resolved := facts.Resolve(dir); resolved != "" {
		return resolved
	}
	return filepath.ToSlash(dir)
}

// place says in which folders a is to be judged, and for which projects.
func (s standing) place(a assess.Action) assess.Action {
	c := s.call
	followed := s.shell != nil && a.Kind == assess.KindShell
	var named string
	if a.Kind == assess.KindShell {
		named = c.NamedFolder()
	}
	switch {
	case filepath.IsAbs(named) && followed:
		a.Folders = []string{realFolder(a.Cwd)}
	case filepath.IsAbs(named):
	case followed && named == "":
		a.Folders = s.folders()
		if likeliest := a.Folders[0]; isKnown(likeliest) && likeliest != realFolder(a.Cwd) {
			a.Cwd = filepath.FromSlash(likeliest)
		}
	case followed, c.Guessed: // a relative name may start from wherever the shell is
		a.Folders = []string{realFolder(a.Cwd), assess.Anywhere}
	}

	if a.Roots = c.Roots; len(a.Roots) == 0 {
		a.Roots = []string{c.Cwd}
	}
	if len(a.Roots) == 1 && a.Roots[0] == a.Cwd {
		a.Roots = nil
	}
	return a
}

// folders lists where the shell may be. Scripts are read from the first, and an unknown folder
// may well be the project, so that one comes first if no other is known.
func (s standing) folders() []string {
	start, folders := realFolder(s.call.Cwd), s.shell.Folders()
	unknown := s.call.Guessed || slices.Contains(folders, assess.Anywhere)
	folders = slices.DeleteFunc(folders, func(f string) bool { return f == assess.Anywhere })
	if !s.call.Host.Shell.Single || len(folders) == 0 {
		folders = append([]string{start}, slices.DeleteFunc(folders, func(f string) bool { return f == start })...)
	}
	if unknown {
		folders = append(folders, assess.Anywhere)
	}
	return folders
}

func isKnown(folder string) bool { return !strings.Contains(folder, assess.Anywhere) }

// expect notes where a command that has been released may take the shell.
func (s standing) expect(a assess.Action, ends assess.Ends) error {
	if s.shell == nil || a.Kind != assess.KindShell {
		return nil
	}
	if err := s.shell.Expect(a.Command, ends); err != nil {
		return fmt.Errorf("noting which folder the shell goes to: %w", err)
	}
	return nil
}

// settle notes where a command has taken the shell.
func (s standing) settle(a assess.Action) error {
	if s.shell == nil || a.Kind != assess.KindShell {
		return nil
	}
	ending := endingOf(s.call)
	if strings.TrimSpace(a.Command) == "pwd" && ending == shell.Succeeded {
		printed, _ := host.AsText(s.call.Printed)
		if folder := host.LocalPath(strings.TrimSpace(printed)); filepath.IsAbs(folder) {
			return s.shell.Seen(filepath.ToSlash(folder))
		}
	}
	return s.shell.Settle(a.Command, ending)
}

func endingOf(c host.Call) shell.Ending {
	switch {
	case c.Apart:
		return shell.Apart
	case c.CutShort, c.Class() == host.Type:
		return shell.Unsure
	case c.Exit != nil && *c.Exit == 0:
		return shell.Succeeded
	case c.Exit != nil, c.Failed && c.Host.Shell.Single:
		return shell.Failed
	case c.Failed: // other hosts do not tell this from a call that they refused
		return shell.Unsure
	}
	return shell.Finished
}

// doubt tells an agent that was stopped in a folder that is in doubt how to end the doubt.
func doubt(a assess.Action, r gate.Result) string {
	if len(a.Folders) < 2 || r.Released || r.Decision.Verdict != assess.RequireConfirm || a.Kind != assess.KindShell {
		return ""
	}
	return "The shell may be in " + display.Line(assess.Mask(detail.Folder(a))) +
		". If that is why this was stopped, you may send it again after `cd /the/full/path &&`."
}
