package host

import "strings"

// Goose takes hooks from a plugin folder. Its MCP servers are listed in YAML, which install
// does not edit.
var goose = Host{
	Name: "goose", Title: "Goose", commonName: true,
	Dirs: [2]string{xdgConfig + "/goose", "./.goose"},

	Hooks: Hooks{
		files: []File{
			{Path: "~/.agents/plugins/interlock/hooks/hooks.json", Key: "hooks"},
			{Path: "~/.agents/plugins/interlock/plugin.json", Source: gooseManifest},
			{Path: "./.agents/plugins/interlock/hooks/hooks.json", Key: "hooks"},
			{Path: "./.agents/plugins/interlock/plugin.json", Source: gooseManifest},
		},
		Events:  []Event{{Name: "PreToolUse", Phase: Before}, {Name: "PostToolUse", Phase: After}, {Name: "PostToolUseFailure", Phase: After}},
		Grouped: true, onWindows: cmdExe,
		switches: []string{xdgConfig + "/goose/settings.json"},
		entry: func(line string, e Event, goos string) Members {
			if e.Phase == Before {
				return append(plainEntry(line, e, goos), "on_failure", "block")
			}
			return plainEntry(line, e, goos)
		},
	},
	MCP:       MCP{namings: []naming{{"", "__"}}},
	Tools:     Tools{Run: "shell developer__shell", Read: "read_image", Write: "write", Edit: "edit", Editor: "developer__text_editor", Inert: "tree"},
	spellings: "before=old_string after=new_string source=path",
	Shell:     Shell{KeepsFolder: true},

	sample: `{"session_id":$SESSION,"working_dir":$DIR,"event":"PreToolUse","tool_name":"shell","tool_input":{"command":$COMMAND}}`,
	decode: func(c *Call, p Object) {
		c.event, c.ID, c.Cwd = p.Text("event"), p.Text("tool_call_id"), p.Text("working_dir")
		c.Phase, c.Failed = c.Host.phaseOf(c.event), strings.HasSuffix(c.event, "Failure")
	},
	Replies: Replies{
		refusal: func(_ Stance, reason string) Members { return Members{"decision", "block", "reason", reason} },
		quiet:   true, // {} counts as a failed hook, which on_failure turns into a refusal
	},
}

const gooseManifest = `{"name": "interlock", "version": "1.0.0", "description": "` + signature + `"}` + "\n"
