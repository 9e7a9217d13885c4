package host

// Kilo Code behaves as OpenCode 1, but reads none of its folders.
var kilo = Host{
	Name: "kilo", Title: "Kilo Code", Aliases: []string{"kilocode", "kilo-code"},
	Markers: []string{"KILO"},
	Dirs:    [2]string{xdgConfig + "/kilo", "./.kilo"},

	Hooks: Hooks{files: []File{{Path: "plugins/interlock.js", Source: openCodePlugin}}, Events: openCodeEvents},
	MCP: MCP{
		files: []File{
			{Path: xdgConfig + "/kilo/kilo.json", Key: "mcp", wanted: inUse},
			{Path: xdgConfig + "/kilo/kilo.jsonc", Key: "mcp", wanted: inUse},
			{Path: "./kilo.json", Key: "mcp", wanted: inUse},
			{Path: "./kilo.jsonc", Key: "mcp", wanted: inUse},
		},
		namings:  []naming{{"", "_"}},
		Spelling: Spelling{Typed: true, OneList: true, Env: "environment", RemoteType: "remote", LocalType: "local"},
	},
	Tools: Tools{
		Run: "bash", Type: "background_process", Read: "read", Search: "grep", Write: "write", Edit: "edit multiedit", Patch: "apply_patch",
		Inert: "glob list task skill todowrite question websearch",
	},
	Shell: Shell{DirArguments: []string{"workdir"}},

	sample: pluginSample,
	decode: decodeOpenCode,
}
