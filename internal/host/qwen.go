package host

// Qwen Code has Gemini CLI's tools and Claude Code's hooks.
var qwen = Host{
	Name: "qwen", Title: "Qwen Code", Aliases: []string{"qwen-code"},
	Markers: []string{"QWEN_CODE"},
	Dirs:    [2]string{"${QWEN_HOME:-~/.qwen}", "./.qwen"},

	Hooks: Hooks{
		files: []File{{Path: "settings.json", Key: "hooks"}},
		Events: []Event{
			{"PreToolUse", Before, additionalContext, systemMessage},
			{"PostToolUse", After, additionalContext, systemMessage},
			{"PostToolUseFailure", After, additionalContext, systemMessage},
			{"Stop", TurnEnd, "", systemMessage},
		},
		Grouped: true,
		entry: func(line string, _ Event, goos string) Members {
			// Old versions count in milliseconds, and new ones take a number this large the same way.
			return namingShell(Members{"type", "command", "command", line, "timeout", timeout * 1000}, goos)
		},
		obstacle: func(p Places, h *Host, _ Scope) *Obstacle {
			return allHooksDisabled(p.HookFile(h, Project).Path, p.HookFile(h, User).Path)
		},
		ProjectNote: "Qwen Code runs a project's hooks only in a trusted folder.",
	},
	MCP: MCP{files: []File{{Path: "settings.json", Key: "mcpServers"}}, Spelling: Spelling{StreamURL: "httpUrl"}},
	Tools: Tools{
		Run: "run_shell_command", Type: "monitor", Read: "read_file", Search: "grep_search", Write: "write_file", Edit: "edit notebook_edit",
		Inert: "glob list_directory agent task skill todo_write enter_plan_mode exit_plan_mode ask_user_question tool_search web_search",
	},
	Shell: Shell{DirArguments: []string{"directory"}},

	sample:  `{"session_id":$SESSION,"cwd":$DIR,"hook_event_name":"PreToolUse","tool_name":"run_shell_command","tool_input":{"command":$COMMAND}}`,
	decode:  func(c *Call, p Object) { c.Exit = numberAfter(p.Text("error"), "Exit Code: ") },
	Replies: Replies{refusal: claudeRefusal},
}
