package hook

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/host"
)

// unknownServer stands for the server of an MCP call whose payload does not name one.
const unknownServer = "mcp"

// resolve finds the server and tool behind a name that is none of the host's known tools, and
// whether another door of interlock gates that server.
func (c call) resolve(places host.Places) (server, tool string, gated bool) {
	prefix, separator := c.naming()
	joined, marked := strings.CutPrefix(c.tool, prefix)
	server, tool, split := strings.Cut(joined, separator)
	switch {
	case c.server != "" && c.host == host.Claude && split:
		server = c.server
	case c.server != "":
		server, tool = c.server, c.tool
	case !marked || !split:
		return string(c.host), c.tool, false
	}

	// A server's name may hold the separator, so only the settings tell where it ends. If they
	// cannot be read, the call is judged here.
	entries, err := places.Servers(c.host)
	matches := slices.DeleteFunc(entries, func(s host.Server) bool {
		if c.server != "" {
			return s.Name != c.server || (c.source != "" && c.source != sourceOf(s))
		}
		return !strings.HasPrefix(flatten(joined), flatten(s.Name+separator))
	})
	if len(matches) == 0 {
		return server, tool, server == host.ServerName
	}
	if c.server == "" {
		server = slices.MaxFunc(matches, func(a, b host.Server) int { return len(a.Name) - len(b.Name) }).Name
		tool = joined[len(server)+len(separator):]
	}
	// Of two entries that fit, either may be the one that runs. A server started before it was
	// wrapped shows in its command line, where the host gives that.
	gated = err == nil && !slices.ContainsFunc(matches, func(s host.Server) bool {
		return (!s.Ours() && (!s.Wrapped() || s.Disabled)) || (c.launch != "" && !strings.Contains(c.launch, s.Command[0]))
	})
	if server == host.ServerName && !gated {
		server = unknownServer // the rules trust that name
	}
	return server, tool, gated
}

// sourceOf returns Claude Code's word for the list that holds an entry.
func sourceOf(s host.Server) string {
	switch {
	case s.File.Scope == host.Project:
		return "project"
	case s.Folder != "":
		return "local"
	}
	return "user"
}

// naming returns how the host joins the names of an MCP server and its tool.
func (c call) naming() (prefix, separator string) {
	switch {
	case strings.HasPrefix(c.tool, "mcp__"):
	case c.host == host.Gemini, c.host == host.Copilot && strings.HasPrefix(c.tool, "mcp_"):
		return "mcp_", "_"
	case c.host == host.Copilot:
		return "", "-"
	case c.host == host.OpenCode:
		return "", "_"
	}
	return "mcp__", "__"
}

// flatten hides the differences that the hosts make when they clean up a server's name.
func flatten(name string) string {
	b := []byte(name)
	for i, c := range b {
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') {
			b[i] = '_'
		}
	}
	return string(b)
}
