package route

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/advice/engine/match"
	"github.com/interlock/interlock/internal/text/display"
)

// The availabilities. Disabled and unavailable tools are never recommended.
const (
	Builtin     = "builtin"
	Available   = "available"
	Unverified  = "unverified"
	Disabled    = "disabled"
	Unavailable = "unavailable"
)

const maxDescription = 1024

// A SeenTool is a tool whose definition the proxy has pinned.
type SeenTool struct {
	Server, Name, Description string
}

func (e Entry) usable() bool { return e.Availability != Disabled && e.Availability != Unavailable }

// shown prepares text from other people's files and servers for a reply or a
// remote engine. The gate assesses only a call's arguments, so secrets are masked here.
func shown(text string, limit int) string {
	return display.Clip(assess.Mask(strings.Join(strings.Fields(text), " ")), limit)
}

// entries lists the catalog, then the proxy's tools, then servers known only
// by name. offered, unless nil, is the caller's own list of servers.
func (c *catalog) entries(config *configured, seen []SeenTool, offered []string) []Entry {
	names := config.names()
	for _, name := range offered {
		if !slices.ContainsFunc(names, func(have string) bool { return sameName(have, name) }) {
			names = append(names, name)
		}
	}
	all, described := slices.Clone(c.Tools), map[string]bool{}
	for i := range all {
		all[i].Servers = nil
	}
	for _, name := range names {
		for _, i := range c.servedBy(name) {
			all[i].Servers, described[name] = append(all[i].Servers, name), true
		}
	}
	for _, t := range seen {
		server := cmp.Or(config.proxied[t.Server], t.Server)
		described[server] = true
		all = append(all, Entry{ID: server + "/" + t.Name, Description: shown(cmp.Or(t.Description, t.Name), maxDescription), Servers: []string{server}, Source: fromProxy})
	}
	for _, name := range names {
		if !described[name] && nameKey(name) != "interlock" {
			all = append(all, Entry{ID: name, Description: nameKey(name), Servers: []string{name}, Source: fromServer})
		}
	}
	for i := range all {
		all[i].Availability, all[i].Reason = config.availability(all[i], offered)
		usersOwn := i < len(c.Tools) && all[i].Source == fromUser && !all[i].Builtin
		noServer := usersOwn && c.Tools[i].Servers == nil && all[i].Servers == nil
		if noServer && offered == nil {
			all[i].Availability, all[i].Reason = Unverified, "your catalog names no server for it"
		}
	}
	return all
}

// servedBy returns the catalog's tools that a server provides: those that name
// it exactly or, failing that, those whose server name is the longest part of it
// ("github" in "github-work", but not "memory" in "codebase-memory-dev").
func (c *catalog) servedBy(server string) []int {
	var best []int
	longest, key := 1, " "+nameKey(server)+" "
	for i, e := range c.Tools {
		length := 0
		for _, alias := range e.Servers {
			if alias = nameKey(alias); strings.Contains(key, " "+alias+" ") {
				length = max(length, len(alias))
			}
		}
		if sameName(e.ID, server) {
			length = len(key) - 2
		}
		if length > longest {
			best, longest = nil, length
		}
		if length == longest {
			best = append(best, i)
		}
	}
	return best
}

func (c *configured) availability(e Entry, offered []string) (state, reason string) {
	some := func(test func(server string) bool) bool { return slices.ContainsFunc(e.Servers, test) }
	switch {
	case e.Builtin:
		return Builtin, "part of the agent itself"
	case some(func(s string) bool {
		return slices.ContainsFunc(offered, func(o string) bool { return sameName(o, s) })
	}):
		return Available, "the caller listed its server"
	case offered != nil:
		return Unavailable, "its server is not among those the caller listed"
	case some(func(s string) bool { return c.enabled[s] }):
		return Available, "its server is configured and switched on"
	case some(func(s string) bool { _, known := c.enabled[s]; return known }):
		return Disabled, "its server is switched off"
	case len(c.files) > 0:
		return Unavailable, "no agent's settings have its server"
	}
	return Unverified, "no agent's settings were found, so it may not be installed"
}

// nameKey is a name's words, without those that only say that it is an MCP server.
func nameKey(name string) string {
	words := slices.DeleteFunc(match.Words(name), func(w string) bool { return w == "mcp" || w == "server" })
	return cmp.Or(strings.Join(words, " "), name)
}

// sameName ignores the differences that hosts introduce: case, separators and an "mcp" affix.
func sameName(a, b string) bool {
	return a == b || strings.ReplaceAll(nameKey(a), " ", "") == strings.ReplaceAll(nameKey(b), " ", "")
}
