// Package host knows the coding agents that interlock guards: where each keeps its settings,
// and how a hook or an MCP server is written there. It only reads.
package host

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Host is a coding agent, named as on the command line.
type Host string

// The hosts. Copilot covers its CLI and VS Code, which share one hook file.
const (
	Claude   Host = "claude"
	Codex    Host = "codex"
	Copilot  Host = "copilot"
	Cursor   Host = "cursor"
	Gemini   Host = "gemini"
	OpenCode Host = "opencode"
)

// All lists the hosts.
func All() []Host { return []Host{Claude, Codex, Copilot, Cursor, Gemini, OpenCode} }

// Names lists the hosts' names.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(names, string(h))
	}
	return names
}

// Parse finds a host by its name or its product's.
func Parse(name string) (Host, error) {
	switch h := Host(strings.TrimSuffix(strings.ToLower(name), "-cli")); {
	case slices.Contains(All(), h):
		return h, nil
	case h == "vscode":
		return Copilot, nil
	case h == "claude-code":
		return Claude, nil
	}
	return "", fmt.Errorf("unknown host %q: use one of %s", name, strings.Join(Names(), ", "))
}

// Title returns the product's name.
func (h Host) Title() string {
	switch h {
	case Claude:
		return "Claude Code"
	case Codex:
		return "Codex"
	case Copilot:
		return "Copilot"
	case Cursor:
		return "Cursor"
	case Gemini:
		return "Gemini CLI"
	case OpenCode:
		return "OpenCode"
	}
	return string(h)
}

// A Scope says whose settings are meant.
type Scope int

// The scopes, in the order in which hosts read them.
const (
	User Scope = iota
	Project
)

// Places locates settings files.
type Places struct {
	Home    string
	Project string
	// Getenv supplies the variables that move a host's folder.
	Getenv func(string) string
}

// Locate returns the places of the current user, and of the project that dir lies in: the
// enclosing git repository, or else dir itself.
func Locate(dir string) (Places, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Places{}, fmt.Errorf("cannot find the agents' settings: %w", err)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return Places{}, err
	}
	p := Places{Home: home, Project: dir, Getenv: os.Getenv}
	for ; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			p.Project = dir
			break
		}
	}
	return p, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (p Places) env(name string, otherwise ...string) string {
	if dir := p.Getenv(name); dir != "" {
		return dir
	}
	return filepath.Join(otherwise...)
}

// Roots lists the folders that the user chose, under which all settings lie: the home, the
// project and those that variables name.
func (p Places) Roots() []string {
	roots := []string{filepath.Clean(p.Home), filepath.Clean(p.Project)}
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "APPDATA"} {
		if dir := p.Getenv(name); dir != "" {
			roots = append(roots, filepath.Clean(dir))
		}
	}
	return roots
}

// Dir returns the folder of a host's settings.
func (p Places) Dir(h Host, s Scope) string {
	switch {
	case s == Project && h == Copilot:
		return filepath.Join(p.Project, ".github")
	case s == Project:
		return filepath.Join(p.Project, "."+string(h))
	case h == Claude:
		return p.env("CLAUDE_CONFIG_DIR", p.Home, ".claude")
	case h == Codex:
		return p.env("CODEX_HOME", p.Home, ".codex")
	case h == Copilot:
		return p.env("COPILOT_HOME", p.Home, ".copilot")
	case h == Gemini:
		return filepath.Join(p.env("GEMINI_CLI_HOME", p.Home), ".gemini")
	case h == OpenCode:
		return filepath.Join(p.env("XDG_CONFIG_HOME", p.Home, ".config"), "opencode")
	}
	return filepath.Join(p.Home, "."+string(h))
}

func (p Places) vsCodeDir() string {
	config := p.env("XDG_CONFIG_HOME", p.Home, ".config")
	switch runtime.GOOS {
	case "darwin":
		config = filepath.Join(p.Home, "Library", "Application Support")
	case "windows":
		config = p.env("APPDATA", p.Home, "AppData", "Roaming")
	}
	return filepath.Join(config, "Code", "User")
}

// Present reports whether the user has the host: its settings, or its program on the PATH.
func (p Places) Present(h Host) bool {
	if exists(p.Dir(h, User)) || slices.ContainsFunc(p.ServerFiles(h, User), func(f ServerFile) bool { return exists(f.Path) }) {
		return true
	}
	if h == Copilot && exists(p.vsCodeDir()) {
		return true
	}
	_, err := exec.LookPath(string(h))
	return err == nil
}
