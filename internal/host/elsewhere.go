package host

import (
	"slices"
	"strings"
)

// This file says which calls a hook leaves to another hook, or to another door.

// unknownServer stands for the server of an MCP call whose payload does not name one.
const unknownServer = "mcp"

// DecidedElsewhere reports whether another event or registration of ours is sure to get a call
// that came to the hook in registered's settings. The gate recognises a repeat only by its id:
// without one, the first delivery would use up an approval and the second would ask for another.
func (c Call) DecidedElsewhere(registered *Host, s Scope) bool {
	if c.yields != nil {
		places, err := Locate(c.Project)
		return err == nil && c.yields(places)
	}
	native := registered == c.Host
	first := native && s == User && !c.paired // no other delivery comes before this one
	if !c.Host.omitsIDs || c.ID != "" || first || !native && !registered.Hooks.shared {
		return false
	}
	places, err := Locate(c.Project)
	if err != nil {
		return false
	}
	if places.delivers(c, User) {
		return true
	}
	// A host runs a project's hooks only once it trusts the folder, as it must if it runs this one.
	if s == Project && (!native || c.paired) && places.delivers(c, Project) {
		return true
	}
	if !native || !c.paired {
		return false
	}
	// A hook that is in none of the files known here is taken to be there for every event.
	own, err := places.InstalledHooks(c.Host, s)
	return err == nil && len(own) == 0
}

// delivers reports whether a hook file sends every call like c to interlock.
func (p Places) delivers(c Call, s Scope) bool {
	hooks, _ := p.InstalledHooks(c.Host, s)
	gets := func(k Hook) bool { return strings.EqualFold(k.Event, c.event) && !k.Narrowed }
	return slices.ContainsFunc(hooks, gets) && allHooksDisabled(p.HookFile(c.Host, s).Path) == nil
}

// A naming is how a host joins the names of an MCP server and its tool.
type naming struct{ prefix, separator string }

// Resolve finds the server and tool behind a name that is none of the host's known tools, and
// whether another door of interlock gates that server.
func (c Call) Resolve(places Places) (server, tool string, gated bool) {
	server, tool = c.server, c.Tool
	fits := func(s Server) bool { return s.Name == c.server && (c.listedIn == nil || c.listedIn(s)) }
	var joined, separator string
	if c.server == "" {
		namings := append([]naming{{"mcp__", "__"}}, c.Host.MCP.namings...)
		i := slices.IndexFunc(namings, func(n naming) bool { return strings.HasPrefix(c.Tool, n.prefix) })
		var split bool
		if i >= 0 {
			joined, separator = c.Tool[len(namings[i].prefix):], namings[i].separator
			server, tool, split = strings.Cut(joined, separator)
		}
		if !split {
			return c.Host.Name, c.Tool, false
		}
		// A server's name may hold the separator, so only the settings tell where it ends.
		fits = func(s Server) bool { return strings.HasPrefix(flatten(joined), flatten(s.Name+separator)) }
	}

	entries, err := places.Servers(c.Host)
	matches := slices.DeleteFunc(entries, func(s Server) bool { return !fits(s) })
	if len(matches) == 0 {
		return server, tool, server == ServerName
	}
	if c.server == "" {
		server = slices.MaxFunc(matches, func(a, b Server) int { return len(a.Name) - len(b.Name) }).Name
		tool = joined[len(server)+len(separator):]
	}
	// Of two entries that fit, either may be the one that runs. If the settings cannot be read,
	// the call is judged here.
	gated = err == nil && !slices.ContainsFunc(matches, c.bypasses)
	if server == ServerName && !gated {
		server = unknownServer // the rules trust that name
	}
	return server, tool, gated
}

// bypasses reports whether the call would reach s without passing interlock. A server that was
// started before it was wrapped shows in its command line, where the host gives that.
func (c Call) bypasses(s Server) bool {
	ours := s.Ours() || s.Wrapped() && !s.Disabled
	hasLine := c.launch != "" && c.launch != s.Name
	return !ours || hasLine && !strings.Contains(c.launch, s.Command[0])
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
