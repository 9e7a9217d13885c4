package host

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

var cursor = Host{
	Name: "cursor", Title: "Cursor",
	Markers: []string{"CURSOR_AGENT"},
	Dirs:    [2]string{"~/.cursor", "./.cursor"},

	Hooks: Hooks{
		files: []File{{Path: "hooks.json", Key: "hooks"}},
		Events: []Event{
			{Name: "beforeShellExecution", Phase: Before},
			{Name: "beforeMCPExecution", Phase: Before},
			{Name: "beforeReadFile", Phase: Before},
			{Name: "preToolUse", Phase: Before},
			{Name: "afterMCPExecution", Phase: After},
			{Name: "postToolUse", Phase: After, agent: "additional_context"},
			{Name: "postToolUseFailure", Phase: After, agent: "additional_context"},
		},
		Version: 1, ProjectNote: "Cursor runs a project's hooks only in a trusted workspace.",
		entry: func(line string, e Event, _ string) Members {
			if e.Phase == Before {
				return Members{"command", line, "timeout", timeout, "failClosed", true}
			}
			return Members{"command", line, "timeout", timeout}
		},
	},
	MCP:   MCP{files: []File{{Path: "mcp.json", Key: "mcpServers"}}},
	Tools: Tools{Run: "Shell", Read: "Read", Search: "Grep", Write: "Write", Edit: "StrReplace", Patch: "ApplyPatch", Remove: "Delete", Inert: "Task"},
	lends: true,
	Shell: Shell{DirArguments: []string{"cwd", "working_directory"}, KeepsFolder: true},

	sample: `{"conversation_id":$SESSION,"cwd":$DIR,"hook_event_name":"beforeShellExecution","cursor_version":"1","command":$COMMAND}`,
	sent: func(p Object) bool {
		return p.Has("cursor_version") || p.Has("workspace_roots") && !p.Has("session_id", "sessionId")
	},
	decode: decodeCursor, omitsIDs: true,
	Replies: Replies{
		refusal: func(s Stance, reason string) Members {
			return Members{"permission", s, "user_message", reason, "agent_message", reason}
		},
		Allow: `{"permission":"allow"}`,
	},
}

func decodeCursor(c *Call, p Object) {
	// Cursor runs a user's hooks in its own folder, and may report that as the call's.
	home, _ := os.UserHomeDir()
	noFolder := c.Cwd == "" || LocalPath(c.Cwd) == filepath.Join(home, ".cursor")
	if roots := p.texts("workspace_roots"); noFolder && len(roots) > 0 {
		c.Cwd = roots[0]
	}
	switch c.event {
	case "beforeShellExecution":
		c.Tool, c.Args = "Shell", p.Only("command")
	case "beforeReadFile":
		c.Tool, c.Args = "Read", p.Only("file_path")
	case "beforeMCPExecution", "afterMCPExecution":
		c.server, c.launch = cmp.Or(p.Text("mcp_server_name"), unknownServer), p.Text("command", "url")
	default:
		pairCursor(c)
		c.Exit = number(p.object("tool_output").Raw("exitCode"))
	}
}

// pairCursor notes the event that Cursor also sends for a shell, read or MCP call.
func pairCursor(c *Call) {
	var own map[Phase]string
	switch tool, mcp := strings.CutPrefix(c.Tool, "MCP:"); {
	case mcp:
		c.Tool, c.server = tool, unknownServer
		own = map[Phase]string{Before: "beforeMCPExecution", After: "afterMCPExecution"}
	case tool == "Shell":
		own = map[Phase]string{Before: "beforeShellExecution"}
	case tool == "Read":
		own = map[Phase]string{Before: "beforeReadFile"}
	default:
		return
	}
	c.ID = "" // their own events have none, and the outcome must find that decision
	if event := own[c.Phase]; event != "" {
		c.event, c.paired = event, true
	}
}
