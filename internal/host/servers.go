package host

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/interlock/interlock/internal/text/confedit"
)

// ServerName is the name of interlock's own MCP server in a host's settings.
const ServerName = "interlock"

// MCP describes how a host lists MCP servers and names their tools.
type MCP struct {
	files []File
	// layers lists all the settings that it merges, later winning, if they are more than files.
	layers func(p Places, h *Host, cwd string) []File
	// nested is a key below the file's Key that may hold the servers in its place.
	nested string
	// byProject is a key of the user's file that holds a table of servers for each project.
	byProject string
	// namings are the ways, besides mcp__server__tool, in which it names a server's tool.
	namings []naming

	Spelling
}

// A Spelling is how a host writes a server's entry.
type Spelling struct {
	// Typed means that a new entry must state its type.
	Typed bool
	// ListsTools is the Key of the files in which an entry must also list the tools to offer.
	ListsTools string
	// OneList means that "command" holds the program and its arguments, and there is no "args".
	OneList bool
	// The keys of the headers and the environment, and the types of a remote and a local server.
	Headers, Env, RemoteType, LocalType string
	// StreamURL replaces "url" for Streamable HTTP in an entry that has no type.
	StreamURL string
	// The keys for credentials that the host takes from its own environment, and for passing
	// those variables on to a local server.
	Bearer, EnvHeaders, PassOn string
}

// Spelling returns how the file's entries are written, with the usual words filled in.
func (f File) Spelling() Spelling {
	s := f.Host.MCP.Spelling
	s.Headers, s.Env = cmp.Or(s.Headers, "headers"), cmp.Or(s.Env, "env")
	s.RemoteType, s.LocalType = cmp.Or(s.RemoteType, "http"), cmp.Or(s.LocalType, "stdio")
	return s
}

// ServerFiles lists where a host looks for MCP servers.
func (p Places) ServerFiles(h *Host, s Scope) []File { return p.locate(h, s, h.MCP.files) }

// ServerLayers lists all that a host started in cwd takes servers from, later winning. A layer
// that a variable holds has that variable's name as its Path, and the text as its Source.
func (p Places) ServerLayers(h *Host, cwd string) []File {
	if h.MCP.layers != nil {
		return h.MCP.layers(p, h, cwd)
	}
	return slices.Concat(p.ServerFiles(h, User), p.ServerFiles(h, Project))
}

// A Server is one MCP server in a host's settings. It holds no environment or header, since
// those carry credentials.
type Server struct {
	Name string
	File File
	// At is the entry's place in the file.
	At confedit.Path
	// Command is the program and its arguments; a remote server has URL instead.
	Command  []string
	URL      string
	Type     string
	Disabled bool
	// Inherits means that the entry is on or off as an earlier layer left it.
	Inherits bool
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

// Table returns where a parsed file keeps its servers.
func (f File) Table(doc *confedit.Doc) confedit.Path {
	nested := confedit.Path{f.Key, f.Host.MCP.nested}
	var typ string // a server that happens to bear the nested table's name has one
	if f.Host.MCP.nested != "" && doc.Has(nested) && !doc.Get(nested.To("type"), &typ) {
		return nested
	}
	return confedit.Path{f.Key}
}

// Servers lists the servers in a parsed file, in its order. If a project is given, it leaves
// out those for any other.
func (f File) Servers(doc *confedit.Doc, project string) []Server {
	var servers []Server
	read := func(table confedit.Path, folder string) {
		for _, name := range doc.Keys(table) {
			if at := table.To(name); !slices.Equal(at, f.Table(doc)) {
				servers = append(servers, f.server(doc, at, folder))
			}
		}
	}
	read(confedit.Path{f.Key}, "")
	if table := f.Table(doc); len(table) > 1 {
		read(table, "")
	}
	if projects := (confedit.Path{f.Host.MCP.byProject}); f.Scope == User {
		for _, folder := range doc.Keys(projects) {
			if project == "" || filepath.Clean(folder) == project {
				read(projects.To(folder, f.Key), folder)
			}
		}
	}
	return servers
}

func (f File) server(doc *confedit.Doc, at confedit.Path, folder string) Server {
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
	doc.Get(at.To(f.Host.MCP.StreamURL), &s.URL)
	doc.Get(at.To("type"), &s.Type)
	enabled := true
	doc.Get(at.To("enabled"), &enabled)
	doc.Get(at.To("disabled"), &s.Disabled)
	s.Disabled = s.Disabled || !enabled
	// Layers are merged field by field, except in the nested form.
	merged := f.Host.MCP.layers != nil && len(at) == 2
	s.Inherits = merged && !doc.Has(at.To("enabled")) && !doc.Has(at.To("disabled"))
	return s
}

// Servers lists the MCP servers that a host has in this project, the user's first. A file that
// cannot be read is reported in the error, and the other files' servers are still returned.
func (p Places) Servers(h *Host) ([]Server, error) {
	var servers []Server
	var errs []error
	for _, f := range slices.Concat(p.ServerFiles(h, User), p.ServerFiles(h, Project)) {
		doc, err := ReadSettings(f.Path)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		servers = append(servers, f.Servers(doc, p.Project)...)
	}
	return servers, errors.Join(errs...)
}
