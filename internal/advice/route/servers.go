package route

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"runtime"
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
		files := slices.Concat(p.ServerFiles(h, host.User), p.ServerFiles(h, host.Project))
		if h == host.OpenCode {
			files = openCodeLayers(p, cwd)
		}
		for _, f := range files {
			if doc := c.read(p, f.Path); doc != nil {
				c.apply(enabled, f, doc, p.Project)
			}
		}
		for name, on := range enabled {
			c.enabled[name] = c.enabled[name] || on
		}
	}
	return c
}

// inlineConfig stands for a file in OpenCode's layers: the variable holds the text itself.
const inlineConfig = "OPENCODE_CONFIG_CONTENT"

// read returns nil for a file that is absent or unreadable.
func (c *configured) read(p host.Places, path string) *confedit.Doc {
	data, name, err := []byte(p.Getenv(inlineConfig)), "inline.json", error(nil)
	if path != inlineConfig {
		data, err = host.ReadFile(path)
		name = path
	}
	if err == nil && len(data) == 0 {
		return nil
	}
	var doc *confedit.Doc
	if err == nil {
		doc, err = confedit.Parse(name, data)
	}
	if err != nil {
		c.problems = addNew(c.problems, "cannot read "+path+": "+shown(err.Error(), 200))
		return nil
	}
	c.files = addNew(c.files, path)
	return doc
}

func (c *configured) apply(enabled map[string]bool, f host.ServerFile, doc *confedit.Doc, project string) {
	for _, s := range f.Entries(doc) {
		if s.Ours() || s.Folder != "" && filepath.Clean(s.Folder) != project {
			continue
		}
		// OpenCode 1 merges an entry field by field, so a layer that is silent keeps the earlier switch.
		_, known := enabled[s.Name]
		merges := f.Host == host.OpenCode && len(s.At) == 2 && !doc.Has(s.At.To("enabled")) && !doc.Has(s.At.To("disabled"))
		if !known || !merges {
			enabled[s.Name] = !s.Disabled
		}
		if i := slices.Index(s.Command, "--name"); s.Wrapped() && i > 0 && i+1 < len(s.Command) {
			c.proxied[s.Command[i+1]] = s.Name
		}
	}
}

func (c *configured) names() []string { return slices.Sorted(maps.Keys(c.enabled)) }

// openCodeLayers lists OpenCode's settings in the order it merges them, later winning.
func openCodeLayers(p host.Places, cwd string) []host.ServerFile {
	var paths []string
	folders := func(dirs ...string) {
		for _, dir := range dirs {
			if dir != "" {
				paths = append(paths, filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"))
			}
		}
	}
	under := func(variable string) string {
		if dir := p.Getenv(variable); dir != "" {
			return filepath.Join(dir, "opencode")
		}
		return ""
	}
	folders(p.Dir(host.OpenCode, host.User), under("APPDATA"), under("LOCALAPPDATA"))
	if file := p.Getenv("OPENCODE_CONFIG"); file != "" {
		paths = append(paths, file)
	}
	levels := nearestFirst(p.Project, cwd)
	slices.Reverse(levels)
	folders(levels...)
	for _, dir := range levels {
		folders(filepath.Join(dir, ".opencode"))
	}
	folders(p.Getenv("OPENCODE_CONFIG_DIR"))
	paths = append(paths, inlineConfig)
	folders(cmp.Or(map[string]string{"darwin": "/Library/Application Support/opencode", "linux": "/etc/opencode"}[runtime.GOOS], under("ProgramData")))

	files := make([]host.ServerFile, len(paths))
	for i, path := range paths {
		files[i] = host.ServerFile{Host: host.OpenCode, Key: "mcp", Path: path}
	}
	return files
}

// nearestFirst lists the folders from cwd up to the project's root.
func nearestFirst(root, cwd string) []string {
	var levels []string
	for dir := cwd; dir != root && within(root, dir); dir = filepath.Dir(dir) {
		levels = append(levels, dir)
	}
	return append(levels, root)
}

func within(root, path string) bool {
	return path == root || strings.HasPrefix(path, strings.TrimSuffix(root, string(os.PathSeparator))+string(os.PathSeparator))
}

func addNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
