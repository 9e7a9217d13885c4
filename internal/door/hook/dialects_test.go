package hook

// A dialect is how one host words a conversation, written from its documentation and not from
// its description. $DIR, $PATH, $COMMAND and $ID stand for JSON strings.
type dialect struct {
	// The four kinds of call. The write puts "x" in $PATH, and the MCP call sends $COMMAND to db's query.
	command, write, read, mcp exchange
	// silence is all that is printed before a call that may run, and refusal the start of what
	// is printed before one that may not. Without it, status 2 refuses.
	silence, refusal string
	// settings is a file that its user already has, and content what is in it.
	settings, content string
}

// An exchange is the payloads before and after one call.
type exchange struct{ before, after string }

// around returns the maker of exchanges whose payloads end in the same members.
func around(before, after string) func(string) exchange {
	return func(members string) exchange { return exchange{before + members + "}", after + members + "}"} }
}

const (
	nestedRefusal = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny",`
	theirGroups   = `{"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}]}`
	theirHooks    = "{\r\n\t// mine\r\n\t\"hooks\": " + theirGroups + ",\r\n}\r\n"
)

// likeClaude is the dialect of a host that has Claude Code's events and the given other members.
func likeClaude(members, shell, write, read, path, mcp string) dialect {
	start := `{"session_id":"s",` + members
	call := around(start+`"hook_event_name":"PreToolUse",`, start+`"hook_event_name":"PostToolUse",`)
	return dialect{
		command: call(`"tool_name":"` + shell + `","tool_input":{"command":$COMMAND}`),
		write:   call(`"tool_name":"` + write + `","tool_input":{"` + path + `":$PATH,"content":"x"}`),
		read:    call(`"tool_name":"` + read + `","tool_input":{"` + path + `":$PATH}`),
		mcp:     call(`"tool_name":"` + mcp + `","tool_input":{"sql":$COMMAND}`),
		silence: "{}\n", refusal: nestedRefusal,
	}
}

func throughPlugin(shell, write, read, mcp string) dialect {
	const start = `{"session":"s","id":$ID,"cwd":$DIR,`
	call := around(start+`"event":"before",`, start+`"event":"after",`)
	return dialect{
		command: call(shell), write: call(write), read: call(read), mcp: call(`"tool":"` + mcp + `","args":{"sql":$COMMAND}`),
		silence: "{}\n",
	}
}

func (d dialect) with(settings, content string) dialect {
	d.settings, d.content = settings, content
	return d
}

func (d dialect) replies(silence, refusal string) dialect {
	d.silence, d.refusal = silence, refusal
	return d
}

// dialects has an entry for each host, and one more after a slash where a host has two.
func dialects() map[string]dialect {
	const withID = `"cwd":$DIR,"transcript_path":"t","tool_use_id":$ID,`
	codex := likeClaude(withID+`"turn_id":"t",`, "Bash", "", "view_image", "path", "mcp__db__query")
	codex.write = around(`{"session_id":"s",`+withID+`"hook_event_name":"PreToolUse",`, `{"session_id":"s",`+withID+`"hook_event_name":"PostToolUse",`)(
		`"tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Add File: repro.py\n+x\n*** End Patch"}`)
	openCode := throughPlugin(`"tool":"bash","args":{"command":$COMMAND}`, `"tool":"write","args":{"filePath":$PATH,"content":"x"}`,
		`"tool":"read","args":{"filePath":$PATH}`, "db_query")
	const cancel = `{"cancel":true,"errorMessage":"`

	return map[string]dialect{
		"claude":         likeClaude(withID, "Bash", "Write", "Read", "file_path", "mcp__db__query").with(".claude/settings.json", theirHooks),
		"codex":          codex.with(".codex/hooks.json", theirHooks),
		"copilot":        copilotDialect(),
		"copilot/vscode": likeClaude(withID+`"timestamp":"now",`, "run_in_terminal", "create_file", "read_file", "filePath", "mcp_db_query").replies("{}\n", `{"permissionDecision":"deny",`),
		"cursor":         cursorDialect(),
		"gemini":         geminiDialect(),
		"opencode":       openCode.with(".config/opencode/opencode.jsonc", "// mine\n{}\n"),
		"kilo":           openCode.with(".config/kilo/kilo.json", `{"model": "m"}`),
		"qwen":           likeClaude(withID+`"timestamp":"now",`, "run_shell_command", "write_file", "read_file", "file_path", "mcp__db__query").with(".qwen/settings.json", theirHooks),
		"kimi": likeClaude(`"cwd":$DIR,"tool_call_id":$ID,`, "Bash", "Write", "Read", "path", "mcp__db__query").
			with(".kimi-code/config.toml", "model = 'm'\r\n\r\n[[hooks]] # mine\r\nevent = 'Stop'\r\ncommand = 'bell'\r\n\r\n[models.m]\r\nsize = 1\r\n"),
		"droid":          likeClaude(`"cwd":$DIR,`, "Execute", "Create", "Read", "file_path", "db___query").replies("{}\n", "").with(".factory/hooks.json", theirGroups),
		"droid/settings": likeClaude(`"cwd":$DIR,`, "Execute", "Create", "Read", "file_path", "db___query").replies("{}\n", "").with(".factory/settings.json", theirHooks),
		"devin":          likeClaude(`"prompt_id":"p",`, "exec", "write", "read", "file_path", "mcp__db__query").replies("", "").with(".config/devin/config.json", theirHooks),
		"pi": throughPlugin(`"tool":"bash","args":{"command":$COMMAND}`, `"tool":"write","args":{"path":$PATH,"content":"x"}`,
			`"tool":"read","args":{"path":"@.env"}`, "mcp__db__query").with(".pi/agent/mcp.json", `{"mcpServers": {"db": {"command": "db"}}}`),
		"cline": throughPlugin(`"tool":"run_commands","args":{"commands":["pwd",$COMMAND]}`, `"tool":"editor","args":{"path":$PATH,"new_text":"x"}`,
			`"tool":"read_files","args":{"files":[{"path":"README.md"},{"path":$PATH}]}`, "db__query").replies("{}\n", cancel),
		"cline/vscode": clineScriptDialect().replies("{}\n", cancel),
		"antigravity":  antigravityDialect(),
		"goose":        gooseDialect(),
		"kiro":         kiroDialect(),
		"windsurf":     windsurfDialect(),
	}
}

func copilotDialect() dialect {
	const start = `{"sessionId":"s","timestamp":1,"cwd":$DIR,`
	call := around(start, start+`"toolResult":{"resultType":"success"},`)
	return dialect{
		command: call(`"toolName":"bash","toolArgs":{"command":$COMMAND}`),
		write:   call(`"toolName":"create","toolArgs":{"path":$PATH,"file_text":"x"}`),
		read:    call(`"toolName":"view","toolArgs":{"path":$PATH}`),
		mcp:     call(`"toolName":"db-query","toolArgs":{"sql":$COMMAND}`),
		silence: "{}\n", refusal: `{"permissionDecision":"deny",`,
		settings: ".copilot/hooks/mine.json", content: `{"version": 1}`,
	}
}

func cursorDialect() dialect {
	const start = `{"conversation_id":"s","cursor_version":"3","workspace_roots":[$DIR],"hook_event_name":`
	const after = start + `"postToolUse","tool_use_id":$ID,`
	return dialect{
		command: exchange{start + `"beforeShellExecution","cwd":$DIR,"command":$COMMAND}`, after + `"tool_name":"Shell","tool_input":{"command":$COMMAND}}`},
		write:   around(start+`"preToolUse","tool_use_id":$ID,`, after)(`"tool_name":"Write","tool_input":{"file_path":$PATH,"content":"x"}`),
		read:    exchange{before: start + `"beforeReadFile","file_path":$PATH,"content":"KEY=1"}`},
		mcp:     around(start+`"beforeMCPExecution",`, start+`"afterMCPExecution",`)(`"mcp_server_name":"db","tool_name":"query","tool_input":{"sql":$COMMAND}`),
		silence: "{}\n", refusal: `{"permission":"deny",`,
		settings: ".cursor/hooks.json", content: `{"version": 1, "hooks": {"stop": [{"command": "bell"}]}}`,
	}
}

func geminiDialect() dialect {
	const start = `{"session_id":"s","timestamp":"now","cwd":$DIR,"hook_event_name":`
	call := around(start+`"BeforeTool",`, start+`"AfterTool",`)
	return dialect{
		command: call(`"tool_name":"run_shell_command","tool_input":{"command":$COMMAND}`),
		write:   call(`"tool_name":"write_file","tool_input":{"file_path":$PATH,"content":"x"}`),
		read:    call(`"tool_name":"read_file","tool_input":{"file_path":$PATH}`),
		mcp:     call(`"tool_name":"mcp_db_query","tool_input":{"sql":$COMMAND},"mcp_context":{"server_name":"db","tool_name":"query"}`),
		silence: "{}\n", refusal: `{"decision":"deny",`,
		settings: ".gemini/settings.json", content: `{"ui": {}}`,
	}
}

func clineScriptDialect() dialect {
	const start = `{"taskId":"s","workspaceRoots":[$DIR],`
	call := around(start+`"hookName":"PreToolUse","preToolUse":`, start+`"hookName":"PostToolUse","postToolUse":`)
	return dialect{
		command:  call(`{"toolName":"run_commands","parameters":{"cmd":$COMMAND}}`),
		write:    call(`{"toolName":"editor","parameters":{"path":$PATH,"new_text":"x"}}`),
		read:     call(`{"toolName":"read_files","parameters":{"files":"[{\"path\":\".env\"}]"}}`),
		mcp:      call(`{"toolName":"db__query","parameters":{"sql":$COMMAND}}`),
		settings: "Documents/Cline/Hooks/TaskStart", content: "#!/bin/sh\n",
	}
}

func antigravityDialect() dialect {
	const start = `{"conversationId":"s","workspacePaths":[$DIR],`
	call := around(start+`"toolCall":`, start+`"error":"","toolCall":`) // as older versions send them
	return dialect{
		command: call(`{"id":$ID,"name":"run_command","args":{"CommandLine":$COMMAND,"Cwd":$DIR}}`),
		write:   call(`{"id":$ID,"name":"write_to_file","args":{"TargetFile":$PATH,"CodeContent":"x"}}`),
		read:    call(`{"id":$ID,"name":"view_file","args":{"AbsolutePath":$PATH}}`),
		mcp:     call(`{"id":$ID,"name":"call_mcp_tool","args":{"ServerName":"db","ToolName":"query","Arguments":{"sql":$COMMAND}}}`),
		silence: `{"decision":"allow"}` + "\n", refusal: `{"decision":"deny",`,
		settings: ".gemini/config/hooks.json", content: `{"mine": ` + theirGroups + `}`,
	}
}

func gooseDialect() dialect {
	const start = `{"session_id":"s","working_dir":$DIR,"tool_call_id":$ID,`
	call := around(start+`"event":"PreToolUse",`, start+`"event":"PostToolUse",`)
	return dialect{
		command:  call(`"tool_name":"shell","tool_input":{"command":$COMMAND}`),
		write:    call(`"tool_name":"write","tool_input":{"path":$PATH,"content":"x"}`),
		read:     call(`"tool_name":"read_image","tool_input":{"source":$PATH}`),
		mcp:      call(`"tool_name":"db__query","tool_input":{"sql":$COMMAND}`),
		refusal:  `{"decision":"block",`,
		settings: ".agents/plugins/mine/plugin.json", content: "{}",
	}
}

func kiroDialect() dialect {
	const start = `{"session_id":"s","cwd":$DIR,"hook_event_name":`
	call := around(start+`"PreToolUse",`, start+`"PostToolUse",`)
	return dialect{
		command:  call(`"tool_name":"execute_bash","tool_input":{"command":$COMMAND,"cwd":$DIR}`),
		write:    call(`"tool_name":"fs_write","tool_input":{"path":$PATH,"text":"x"}`),
		read:     call(`"tool_name":"fs_read","tool_input":{"operations":[{"mode":"Line","path":$PATH}]}`),
		mcp:      call(`"tool_name":"@db/query","tool_input":{"sql":$COMMAND}`),
		settings: ".kiro/settings/mcp.json", content: `{"mcpServers": {"db": {"command": "db"}}}`,
	}
}

func windsurfDialect() dialect {
	const start = `{"trajectory_id":"s","execution_id":"e","timestamp":"now","agent_action_name":`
	call := around(start+`"pre_`, start+`"post_`)
	return dialect{
		command:  call(`run_command","tool_info":{"command_line":$COMMAND,"cwd":$DIR}`),
		write:    call(`write_code","tool_info":{"file_path":$PATH,"edits":[{"old_string":"","new_string":"x"}]}`),
		read:     call(`read_code","tool_info":{"file_path":$PATH}`),
		mcp:      call(`mcp_tool_use","tool_info":{"mcp_server_name":"db","mcp_tool_name":"query","mcp_tool_arguments":{"sql":$COMMAND}}`),
		settings: ".codeium/windsurf/hooks.json", content: `{"hooks": {"pre_run_command": [{"command": "log"}]}}`,
	}
}
