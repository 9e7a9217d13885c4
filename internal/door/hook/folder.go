package hook

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/host"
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
	c, named := s.call, ""
	if a.Kind == assess.KindShell {
		named = c.NamedFolder()
	}
	unknown := c.Guessed
	switch {
	case filepath.IsAbs(named):
		if unknown = false; s.shell != nil {
			a.Folders = []string{realFolder(named)}
		}
	case s.shell == nil || a.Kind != assess.KindShell:
	case named != "": // relative, perhaps to wherever the shell is
		unknown = true
		if dir, err := home.Expand(named); err == nil && filepath.IsAbs(dir) {
			a.Cwd = dir
		}
	case c.Host.Shell.Single:
		a.Folders = s.shell.Folders()
	default:
		start := realFolder(c.Cwd)
		a.Folders = append([]string{start}, slices.DeleteFunc(s.shell.Folders(), func(f string) bool { return f == start })...)
	}
	if i := slices.IndexFunc(a.Folders, isKnown); i >= 0 && named == "" && a.Folders[i] != realFolder(a.Cwd) {
		a.Cwd = filepath.FromSlash(a.Folders[i])
	}
	if unknown && len(a.Folders) == 0 {
		a.Folders = []string{realFolder(a.Cwd)}
	}
	if unknown && !slices.Contains(a.Folders, assess.Anywhere) {
		a.Folders = append(a.Folders, assess.Anywhere)
	}

	if a.Roots = c.Roots; len(a.Roots) == 0 {
		a.Roots = []string{c.Cwd}
	}
	if len(a.Roots) == 1 && a.Roots[0] == a.Cwd {
		a.Roots = nil
	}
	return a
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
	inDoubt := len(a.Folders) > 1 || len(a.Folders) == 1 && a.Folders[0] == assess.Anywhere
	if !inDoubt || r.Released || r.Decision.Verdict != assess.RequireConfirm || a.Kind != assess.KindShell {
		return ""
	}
	folders := slices.Clone(a.Folders)
	if i := slices.Index(folders, assess.Anywhere); i >= 0 {
		folders[i] = "a folder that interlock cannot work out"
	}
	return "The shell may be in " + display.Line(assess.Mask(strings.Join(folders, ", or in "))) +
		". If that is why this was stopped, you may send it again after `cd /the/full/path &&`."
}
