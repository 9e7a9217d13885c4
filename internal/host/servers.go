package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/interlock/interlock/internal/text/confedit"
)

// ServerName is the name of interlock's own MCP server in a host's settings.
const ServerName = "interlock"

// maxSettings is far above the largest real file, Claude Code's history-laden .claude.json.
const maxSettings = 128 << 20

// A ServerFile is a settings file that may list MCP servers.
type ServerFile struct {
	Host  Host
	Scope Scope
	Path  string
	// Key is the top-level key that holds the servers.
	Key string
	// Primary marks the files that get interlock's own entry.
	Primary bool
}

// ServerFiles lists where a host looks for MCP servers. The files need not exist.
func (p Places) ServerFiles(h Host, s Scope) []ServerFile {
	dir := p.Dir(h, s)
	file := func(key string, primary bool, path ...string) ServerFile {
		return ServerFile{h, s, filepath.Join(path...), key, primary}
	}
	switch h {
	case Claude:
		if s == Project {
			return []ServerFile{file("mcpServers", true, p.Project, ".mcp.json")}
		}
		return []ServerFile{file("mcpServers", true, p.env("CLAUDE_CONFIG_DIR", p.Home), ".claude.json")}
	case Codex:
		return []ServerFile{file("mcp_servers", true, dir, "config.toml")}
	case Copilot:
		vsCode := exists(p.vsCodeDir())
		if s == Project {
			vsCode = vsCode || exists(filepath.Join(p.Project, ".vscode"))
			return []ServerFile{file("mcpServers", true, p.Project, ".mcp.json"), file("servers", vsCode, p.Project, ".vscode", "mcp.json")}
		}
		return []ServerFile{file("mcpServers", true, dir, "mcp-config.json"), file("servers", vsCode, p.vsCodeDir(), "mcp.json")}
	case Cursor:
		return []ServerFile{file("mcpServers", true, dir, "mcp.json")}
	case Gemini:
		return []ServerFile{file("mcpServers", true, dir, "settings.json")}
	case OpenCode:
		if s == Project {
			dir = p.Project
		}
		jsonc := exists(filepath.Join(dir, "opencode.jsonc")) && !exists(filepath.Join(dir, "opencode.json"))
		return []ServerFile{file("mcp", !jsonc, dir, "opencode.json"), file("mcp", jsonc, dir, "opencode.jsonc")}
	}
	return nil
}

// A Server is one MCP server in a host's settings. It holds no environment or header, since
// those carry credentials.
type Server struct {
	Name string
	File ServerFile
	// At is the entry's place in the file.
	At confedit.Path
	// Command is the program and its arguments; a remote server has URL instead.
	Command  []string
	URL      string
	Type     string
	Disabled bool
	// Folder is the one project that the entry applies to, where a user's file says so.
	Folder string
}

// Ours reports whether the server is interlock's own.
func (s Server) Ours() bool {
	return s.runs("serve") || (len(s.Command) == 1 && isProgram(s.Command[0]))
}

// Wrapped reports whether the server runs behind interlock's proxy.
func (s Server) Wrapped() bool { return s.runs("proxy") }

func (s Server) runs(subcommand string) bool {
	return len(s.Command) > 1 && isProgram(s.Command[0]) && s.Command[1] == subcommand
}

// Table returns where a parsed file keeps its servers. OpenCode 2 may nest them one level deeper.
func (f ServerFile) Table(doc *confedit.Doc) confedit.Path {
	var typ string
	if nested := (confedit.Path{f.Key, "servers"}); f.Host == OpenCode && doc.Has(nested) && !doc.Get(nested.To("type"), &typ) {
		return nested
	}
	return confedit.Path{f.Key}
}

// Entries lists the servers in a parsed file, in its order.
func (f ServerFile) Entries(doc *confedit.Doc) []Server { return f.entries(doc, "") }

// entries leaves out those for any folder but project, if that is given.
func (f ServerFile) entries(doc *confedit.Doc, project string) []Server {
	var servers []Server
	read := func(table confedit.Path, folder string) {
		for _, name := range doc.Keys(table) {
			if at := table.To(name); !slices.Equal(at, f.Table(doc)) {
				servers = append(servers, f.entry(doc, at, folder))
			}
		}
	}
	read(confedit.Path{f.Key}, "")
	if table := f.Table(doc); len(table) > 1 {
		read(table, "")
	}
	if f.Host == Claude && f.Scope == User {
		for _, folder := range doc.Keys(confedit.Path{"projects"}) {
			if project == "" || filepath.Clean(folder) == project {
				read(confedit.Path{"projects", folder, f.Key}, folder)
			}
		}
	}
	return servers
}

func (f ServerFile) entry(doc *confedit.Doc, at confedit.Path, folder string) Server {
	s := Server{Name: at[len(at)-1], File: f, At: at, Folder: folder}
	var program string
	if doc.Get(at.To("command"), &program) {
		var args []string
		doc.Get(at.To("args"), &args)
		s.Command = append([]string{program}, args...)
	} else {
		doc.Get(at.To("command"), &s.Command)
	}
	doc.Get(at.To("url"), &s.URL)
	doc.Get(at.To("httpUrl"), &s.URL)
	doc.Get(at.To("type"), &s.Type)
	enabled := true
	doc.Get(at.To("enabled"), &enabled)
	doc.Get(at.To("disabled"), &s.Disabled)
	s.Disabled = s.Disabled || !enabled
	return s
}

// Servers lists the MCP servers that a host has in this project, the user's first. A file that
// cannot be read is reported in the error, and the other files' servers are still returned.
func (p Places) Servers(h Host) ([]Server, error) {
	var servers []Server
	var errs []error
	for _, f := range slices.Concat(p.ServerFiles(h, User), p.ServerFiles(h, Project)) {
		doc, err := ReadSettings(f.Path)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		servers = append(servers, f.entries(doc, p.Project)...)
	}
	return servers, errors.Join(errs...)
}

// ReadFile returns a settings file's bytes, or nil if it does not exist.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxSettings:
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxSettings>>20)
	}
	return os.ReadFile(path)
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
