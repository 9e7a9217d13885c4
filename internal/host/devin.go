package host

import (
	"cmp"
	"os"
)

const devinDir = "${APPDATA:-~/.config}/devin"

// Devin's CLI and desktop app also run the hooks in Claude Code's settings.
var devin = Host{
	Name: "devin", Title: "Devin",
	Dirs: [2]string{devinDir, "./.devin"},

	Hooks: Hooks{
		files:   []File{{Path: devinDir + "/config.json", Key: "hooks"}, {Path: "./.devin/hooks.v1.json"}},
		Events:  []Event{{Name: "PreToolUse", Phase: Before}, {Name: "PostToolUse", Phase: After}},
		Grouped: true, entry: plainEntry, onWindows: cmdExe,
	},
	MCP: MCP{files: []File{{Path: "mcp_config.json", Key: "mcpServers"}}},
	Tools: Tools{
		Run: "exec", Type: "write_to_process", Read: "read", Search: "grep", Write: "write", Edit: "edit notebook_edit", Patch: "apply_patch",
		Inert: "glob skill todo_write web_search",
	},
	spellings: "text_input=input",
	Shell:     Shell{DirArguments: []string{"workdir"}, KeepsFolder: true},

	sample: `{"session_id":$SESSION,"cwd":$DIR,"hook_event_name":"PreToolUse","tool_name":"exec","tool_input":{"command":$COMMAND}}`,
	sent: func(p Object) bool {
		return !p.Has("transcript_path") && (os.Getenv("DEVIN_PROJECT_DIR") != "" || p.Has("prompt_id") && !p.Has("cwd"))
	},
	decode: func(c *Call, p Object) {
		c.Cwd = cmp.Or(c.Cwd, os.Getenv("DEVIN_PROJECT_DIR"))
		c.Failed = string(p.object("tool_response").Raw("success")) == "false"
	},
	omitsIDs: true,
	Replies:  Replies{quiet: true},
}
