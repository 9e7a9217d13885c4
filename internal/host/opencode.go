package host

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"runtime"
	"slices"
)

// OpenCode runs no hook commands, so a plugin runs ours.
var openCode = Host{
	Name: "opencode", Title: "OpenCode",
	Markers: []string{"OPENCODE", "OPENCODE_SESSION_ID"},
	Dirs:    [2]string{xdgConfig + "/opencode", "./.opencode"},

	Hooks: Hooks{
		files:  []File{{Path: "plugins/interlock.js", Source: openCodePlugin}},
		Events: []Event{{"execute.before", Before}, {"execute.after", After}},
	},
	MCP: MCP{
		files: []File{
			{Path: xdgConfig + "/opencode/opencode.json", Key: "mcp", wanted: inUse},
			{Path: xdgConfig + "/opencode/opencode.jsonc", Key: "mcp", wanted: inUse},
			{Path: "./opencode.json", Key: "mcp", wanted: inUse},
			{Path: "./opencode.jsonc", Key: "mcp", wanted: inUse},
		},
		layers: openCodeLayers, nested: "servers", namings: []naming{{"", "_"}},
		Spelling: Spelling{Typed: true, OneList: true, Env: "environment", RemoteType: "remote", LocalType: "local"},
	},
	Tools: Tools{
		Run: "bash shell", Read: "read", Search: "grep", Write: "write", Edit: "edit multiedit", Patch: "apply_patch patch",
		// The last is version 2's script of tool calls, each of which is hooked.
		Inert: "glob list task subagent skill todowrite question websearch execute",
	},
	Shell: Shell{DirArguments: []string{"workdir"}},

	sample: `{"session":$SESSION,"cwd":$DIR,"tool":"bash","args":{"command":$COMMAND}}`,
	sent:   func(p Object) bool { return p.Has("tool") || p.object("input").Has("tool") },
	decode: decodeOpenCode,
}

//go:embed opencode.js
var openCodePlugin string

// inUse picks, of a .json file and its .jsonc twin, the first, unless only the second is there.
func inUse(_ Places, f File) bool {
	stem := f.Path[:len(f.Path)-len(filepath.Ext(f.Path))]
	onlyJSONC := exists(stem+".jsonc") && !exists(stem+".json")
	return onlyJSONC == (f.Path == stem+".jsonc")
}

// decodeOpenCode reads what our plugin sends, and either version's callback arguments as they are.
func decodeOpenCode(c *Call, p Object) {
	if input, output := p.object("input"), p.object("output"); !p.Has("tool") {
		c.Tool, c.Conversation, c.ID = input.Text("tool"), input.Text("sessionID"), input.Text("callID")
		c.Args, c.Exit = output.Raw("args"), number(output.object("metadata").Raw("exit"))
		if input.Has("args") {
			c.Phase, c.Args = After, input.Raw("args")
		}
		return
	}
	c.Tool, c.Conversation, c.ID = p.Text("tool"), p.Text("session", "sessionID"), p.Text("id")
	c.Args, c.Exit = p.Raw("args", "input"), number(p.Raw("exit"))
	if p.Text("event") == "after" || p.Has("status") {
		c.Phase, c.Failed = After, cmp.Or(p.Text("status"), "completed") != "completed"
	}
}

func openCodeLayers(p Places, h *Host, cwd string) []File {
	var files []File
	add := func(path, text string) { files = append(files, File{Host: h, Key: "mcp", Path: path, Source: text}) }
	folders := func(dirs ...string) {
		for _, dir := range dirs {
			if dir != "" {
				add(filepath.Join(dir, "opencode.json"), "")
				add(filepath.Join(dir, "opencode.jsonc"), "")
			}
		}
	}
	under := func(variable string) string {
		if dir := p.Getenv(variable); dir != "" {
			return filepath.Join(dir, "opencode")
		}
		return ""
	}
	folders(p.Dir(h, User), under("APPDATA"), under("LOCALAPPDATA"))
	if file := p.Getenv("OPENCODE_CONFIG"); file != "" {
		add(file, "")
	}
	levels := p.Levels(cwd)
	slices.Reverse(levels)
	folders(levels...)
	for _, dir := range levels {
		folders(filepath.Join(dir, ".opencode"))
	}
	folders(p.Getenv("OPENCODE_CONFIG_DIR"))
	if text := p.Getenv("OPENCODE_CONFIG_CONTENT"); text != "" {
		add("OPENCODE_CONFIG_CONTENT", text)
	}
	managed := map[string]string{"darwin": "/Library/Application Support/opencode", "linux": "/etc/opencode"}
	folders(cmp.Or(managed[runtime.GOOS], under("ProgramData")))
	return files
}
