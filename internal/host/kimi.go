package host

const kimiHome = "${KIMI_CODE_HOME:-~/.kimi-code}"

// Kimi Code takes hooks from the user's file only. It reads nothing but a refusal from them, and
// does not wait for the one after a call.
var kimi = Host{
	Name: "kimi", Title: "Kimi Code", Aliases: []string{"kimi-code"},
	Dirs: [2]string{kimiHome, "./.kimi-code"},

	Hooks: Hooks{
		files:    []File{{Path: kimiHome + "/config.toml", Key: "hooks"}},
		Events:   []Event{{Name: "PreToolUse", Phase: Before}, {Name: "PostToolUse", Phase: After}, {Name: "PostToolUseFailure", Phase: After}},
		eventKey: "event", onWindows: cmdExe,
		entry: func(line string, e Event, _ string) Members {
			return Members{"event", e.Name, "command", line, "timeout", timeout} // any other key is invalid
		},
	},
	MCP: MCP{files: []File{{Path: "mcp.json", Key: "mcpServers"}}},
	Tools: Tools{
		Run: "Bash", Read: "Read ReadMediaFile", Search: "Grep", Write: "Write", Edit: "Edit",
		Inert: "AgentSwarm TodoList EnterPlanMode TaskList TaskOutput CronList CreateGoal GetGoal UpdateGoal",
	},
	Shell: Shell{DirArguments: []string{"cwd"}, BashOnWindows: true},

	sample: claudeSample,
	decode: func(c *Call, p Object) {
		c.ID, c.Exit = p.Text("tool_call_id"), numberAfter(p.object("error").Text("message"), "exit code: ")
		if c.Tool == "Write" && c.arguments().Text("mode") == "append" {
			c.Tool = "Edit"
		}
	},
	Replies: Replies{refusal: claudeRefusal}, // never to ask, which runs the call
}
