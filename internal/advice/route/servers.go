package route

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/confedit"
)

// configured is what the hosts' settings say about MCP servers: names, and on or off.
type configured struct {
	files    []string
	enabled  map[string]bool   // by server name; on in any host is on
	proxied  map[string]string // the proxy's name for a server, to the host's
	problems []string
}

func readServers(p host.Places, cwd string) *configured {
	c := &configured{enabled: map[string]bool{}, proxied: map[string]string{}}
	for _, h := range host.All() {
		enabled := map[string]bool{}
		for _, f := range p.ServerLayers(h, cwd) {
			if doc := c.read(f); doc != nil {
				c.apply(enabled, f, doc, p.Project)
			}
		}
		for name, on := range enabled {
			c.enabled[name] = c.enabled[name] || on
		}
	}
	return c
}

// read returns nil for a file that is absent or unreadable.
func (c *configured) read(f host.File) *confedit.Doc {
	data, path, err := []byte(f.Source), f.Path, error(nil)
	if f.Source == "" {
		data, err = host.ReadFile(path)
	}
	if err == nil && len(data) == 0 {
		return nil
	}
	var doc *confedit.Doc
	if err == nil {
		doc, err = confedit.Parse(path, data)
	}
	if err != nil {
		c.problems = addNew(c.problems, "cannot read "+path+": "+shown(err.Error(), 200))
		return nil
	}
	c.files = addNew(c.files, path)
	return doc
}

func (c *configured) apply(enabled map[string]bool, f host.File, doc *confedit.Doc, project string) {
	for _, s := range f.Servers(doc, project) {
		if s.Ours() {
			continue
		}
		if _, known := enabled[s.Name]; !known || !s.Inherits {
			enabled[s.Name] = !s.Disabled
		}
		if i := slices.Index(s.Command, "--name"); s.Wrapped() && i > 0 && i+1 < len(s.Command) {
			c.proxied[s.Command[i+1]] = s.Name
		}
	}
}

func (c *configured) names() []string { return slices.Sorted(maps.Keys(c.enabled)) }

func within(root, path string) bool {
	return path == root || strings.HasPrefix(path, strings.TrimSuffix(root, string(os.PathSeparator))+string(os.PathSeparator))
}

func addNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
