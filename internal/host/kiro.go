package host

import "github.com/interlock/interlock/internal/text/canon"

// Kiro adds whatever a hook prints to the agent's context, and is refused by exit status only.
var kiro = Host{
	Name: "kiro", Title: "Kiro",
	Dirs: [2]string{"~/.kiro", "./.kiro"},

	Hooks: Hooks{
		files:   []File{{Path: "hooks/interlock.json", Key: "hooks"}},
		Events:  []Event{{"PreToolUse", Before, plainText, ""}, {"PostToolUse", After, plainText, ""}},
		Version: "v1", eventKey: "trigger", onWindows: cmdExe,
		entry: func(line string, e Event, _ string) Members {
			action := Members{"type", "command", "command", line}
			return Members{"name", "interlock-" + e.Name, "trigger", e.Name, "action", action, "timeout", timeout}
		},
	},
	MCP: MCP{files: []File{{Path: "settings/mcp.json", Key: "mcpServers"}}, namings: []naming{{"@", "/"}, {"mcp_", "_"}}},
	Tools: Tools{
		Run: "execute_bash execute_pwsh", Type: "control_bash_process control_pwsh_process", Read: "fs_read read_file read_files",
		Write: "fs_write", Edit: "str_replace fs_append", Remove: "delete_file",
	},
	spellings: "text=content oldStr=old_string newStr=new_string targetFile=path",
	Shell:     Shell{DirArguments: []string{"cwd"}, KeepsFolder: true},

	sample: `{"session_id":$SESSION,"cwd":$DIR,"hook_event_name":"PreToolUse","tool_name":"execute_bash","tool_input":{"command":$COMMAND}}`,
	decode: decodeKiro, omitsIDs: true,
	Replies: Replies{quiet: true},
}

func decodeKiro(c *Call, _ Object) {
	switch args := c.arguments(); {
	case c.Tool == "fs_write" && args.Has("command"): // the older CLI's form
		c.Tool = "str_replace_editor"
	case c.Tool == "read_files":
		c.readAll(args.texts("paths"))
	case c.Tool == "fs_read" && args.Has("operations"):
		var paths []string
		for _, item := range canon.Elements(args.Raw("operations")) {
			operation, _ := ParseObject(item)
			if paths = append(paths, operation.texts("image_paths")...); operation.Has("path") {
				paths = append(paths, operation.Text("path"))
			}
		}
		c.readAll(paths)
	}
}
