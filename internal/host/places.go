package host

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/interlock/interlock/internal/text/bounded"
	"github.com/interlock/interlock/internal/text/confedit"
)

// maxSettings is far above the largest real file, Claude Code's history-laden .claude.json.
const maxSettings = 128 << 20

// A Scope says whose settings are meant.
type Scope int

// The scopes, in the order in which hosts read them.
const (
	User Scope = iota
	Project
)

// Two folders in the notation of [File.Path]. appConfig is where the platform keeps applications' settings.
const (
	xdgConfig = "${XDG_CONFIG_HOME:-~/.config}"
	appConfig = "%config"
)

// A File is one of a host's files. It need not exist.
type File struct {
	// Path is absolute once [Places] has located the file. In a description, a user's file
	// starts with "~/" or "${VARIABLE:-default}/", and a project's with "./". Any other is
	// there in both scopes, in the host's folder.
	Path string
	// Key is the top-level key that holds the hooks or the servers, if there is one.
	Key string
	// Source is set for a file that is wholly interlock's. Of a plugin, it is the host's own part.
	Source string
	// script is when the host runs the file, if it is itself the hook.
	script Phase
	// wanted decides whether install writes to the file. Without it, it does.
	wanted func(p Places, f File) bool

	// Places sets the rest. Primary marks the files that get interlock's entries.
	Host    *Host
	Scope   Scope
	Primary bool
}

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
		if exists(dir, ".git") {
			p.Project = dir
			break
		}
	}
	return p, nil
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// variable splits "${NAME:-otherwise}rest".
func variable(path string) (name, otherwise, rest string) {
	inner, ok := strings.CutPrefix(path, "${")
	if !ok {
		return "", "", path
	}
	end := strings.LastIndexByte(inner, '}')
	name, otherwise, _ = strings.Cut(inner[:end], ":-")
	return name, otherwise, inner[end+1:]
}

// expand resolves a path in the notation of [File.Path].
func (p Places) expand(path string) string {
	if name, otherwise, rest := variable(path); name != "" {
		return filepath.Join(cmp.Or(p.value(name), p.expand(otherwise)), rest)
	}
	switch first, rest, _ := strings.Cut(path, "/"); first {
	case "~":
		return filepath.Join(p.Home, rest)
	case ".":
		return filepath.Join(p.Project, rest)
	case appConfig:
		platforms := map[string]string{"darwin": "~/Library/Application Support", "windows": "${APPDATA:-~/AppData/Roaming}"}
		return filepath.Join(p.expand(cmp.Or(platforms[runtime.GOOS], xdgConfig)), rest)
	}
	return path
}

// value returns the folder that a variable names, or "".
func (p Places) value(name string) string {
	dir := p.Getenv(name)
	if strings.HasPrefix(dir, "~/") { // as when it is set in a settings file, which no shell reads
		return p.expand(dir)
	}
	return dir
}

// place returns where a described file is in a scope, still in its notation, if it belongs there.
func (h *Host) place(f File, s Scope) (string, bool) {
	switch {
	case strings.HasPrefix(f.Path, "./"):
		return f.Path, s == Project
	case strings.ContainsAny(f.Path[:1], "~$%"):
		return f.Path, s == User
	}
	return h.Dirs[s] + "/" + f.Path, true
}

// locate returns those of a host's files that belong to a scope.
func (p Places) locate(h *Host, s Scope, described []File) []File {
	var files []File
	for _, f := range described {
		if place, ok := h.place(f, s); ok {
			f.Path, f.Host, f.Scope = p.expand(place), h, s
			f.Primary = f.wanted == nil || f.wanted(p, f)
			files = append(files, f)
		}
	}
	return files
}

// Roots lists the folders that the user chose, under which all settings lie: the home, the
// project and those that variables name.
func (p Places) Roots() []string {
	roots := []string{filepath.Clean(p.Home), filepath.Clean(p.Project)}
	for _, move := range p.Moves() {
		roots = append(roots, filepath.Clean(move.Path))
	}
	return roots
}

// Dir returns the folder of a host's settings.
func (p Places) Dir(h *Host, s Scope) string { return p.expand(h.Dirs[s]) }

// Present reports whether the user has the host: its settings, or its program on the PATH.
func (p Places) Present(h *Host) bool {
	hasServers := slices.ContainsFunc(p.ServerFiles(h, User), func(f File) bool { return exists(f.Path) })
	if hasServers || exists(p.Dir(h, User)) || exists(p.expand(h.OtherDir)) {
		return true
	}
	_, err := exec.LookPath(h.Name)
	return err == nil && !h.commonName
}

// Levels lists the folders from cwd up to the project's root.
func (p Places) Levels(cwd string) []string {
	var levels []string
	for dir := cwd; dir != p.Project && within(dir, p.Project); dir = filepath.Dir(dir) {
		levels = append(levels, dir)
	}
	return append(levels, p.Project)
}

func within(dir, outer string) bool {
	rel, err := filepath.Rel(outer, dir)
	return err == nil && filepath.IsLocal(rel)
}

// ReadFile returns a settings file's bytes, or nil if it does not exist.
func ReadFile(path string) ([]byte, error) {
	data, err := bounded.ReadFile(path, maxSettings)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	return data, err
}

// ReadSettings parses a settings file. One that does not exist is empty.
func ReadSettings(path string) (*confedit.Doc, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	doc, err := confedit.Parse(path, data)
	if err != nil {
		return nil, fmt.Errorf("cannot parse %s: %w", path, err)
	}
	return doc, nil
}
