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
	MCP: MCP{files: []File{{Path: "mcp.json", Key: "mcpServers"}}},
	Tools: Tools{
		Run: "Shell", Type: "WriteShellStdin", Read: "Read", Search: "Grep", Write: "Write", Edit: "StrReplace", Patch: "ApplyPatch", Remove: "Delete",
		Inert: "Task task List ReadLints ListMcpResources askQuestion createPlan updateTodos",
	},
	lends:     true,
	spellings: "file_path=path chars=input",
	// WriteShellStdin shows a hook how many characters it types, and not which.
	Shell: Shell{Login: true, DirArguments: []string{"cwd", "working_directory"}, KeepsFolder: true, Single: true, OpenStdin: true},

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
	// The payload's folder is the one that the call asks for, if it asks for any. Cursor runs a
	// user's hooks in its own folder, and may report that in its place.
	home, _ := os.UserHomeDir()
	isOwn := func(dir string) bool { return filepath.Clean(LocalPath(dir)) == filepath.Join(home, ".cursor") }
	named := c.Cwd
	if isOwn(named) {
		named = ""
	}
	c.Cwd = named
	switch c.event {
	case "beforeShellExecution":
		c.Tool, c.Args = "Shell", p.Only("command")
	case "beforeReadFile":
		c.Tool, c.Args = "Read", p.Only("file_path")
	case "beforeMCPExecution", "afterMCPExecution":
		c.launch = p.Text("command", "url")
		c.server = cmp.Or(p.Text("mcp_server_name"), bareName(c.launch), unknownServer)
		c.Failed = string(p.object("result_json").Raw("isError")) == "true"
	default:
		pairCursor(c)
		// Its own event could not tell a command that is really sent to that folder.
		c.paired = c.paired && !isOwn(c.NamedFolder())
		readCursorOutcome(c, p)
	}
	if c.Cwd == "" || c.Tool == "Shell" {
		c.Cwd = cmp.Or(p.first("workspace_roots"), named)
	}
	switch args := c.arguments(); {
	case c.server != "":
	case c.Tool == "Shell" && named != "" && c.NamedFolder() == "":
		c.Args = Members{"command", args.Raw("command"), "cwd", named}.encode()
	case c.Tool == "FetchMcpResource" && args.Text("download_path") != "":
		c.Tool, c.Args = "Write", Members{"file_path", args.Text("download_path"), "content", "the resource " + args.Text("uri")}.encode()
	}
}

// bareName returns launch if it is no command line or address. Cursor then means the server's name.
func bareName(launch string) string {
	if strings.ContainsAny(launch, `/\ `) {
		return ""
	}
	return launch
}

// pairCursor notes the event that Cursor also sends before a shell, read or MCP call.
// Of the two that follow an MCP call, whichever comes first records the outcome.
func pairCursor(c *Call) {
	var own string
	switch tool, mcp := strings.CutPrefix(c.Tool, "MCP:"); {
	case mcp:
		c.Tool, c.server, own = tool, unknownServer, "beforeMCPExecution"
	case tool == "Shell":
		own = "beforeShellExecution"
	case tool == "Read":
		own = "beforeReadFile"
	default:
		return
	}
	c.ID = "" // their own events have none, and the outcome must find that decision
	if c.Phase == Before {
		c.event, c.paired = own, true
	}
}

func readCursorOutcome(c *Call, p Object) {
	output, failure := p.object("tool_output"), p.Text("failure_type")
	c.Exit, c.Printed = number(output.Raw("exitCode")), output.Raw("stdout", "output")
	c.Apart = failure == "permission_denied" || output.Has("shell_id")
	c.CutShort = failure == "timeout" || string(p.Raw("is_interrupt")) == "true"
}
