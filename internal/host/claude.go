package host

import (
	"os"
	"path/filepath"
	"strings"
)

// Most hosts copy Claude Code's payloads and replies, in whole or in part.
var claude = Host{
	Name: "claude", Title: "Claude Code", Aliases: []string{"claude-code"},
	Markers:           []string{"CLAUDECODE", "CLAUDE_CODE_SESSION_ID"},
	Dirs:              [2]string{"${CLAUDE_CONFIG_DIR:-~/.claude}", "./.claude"},
	SkillNameOptional: true,
	Least:             Version{"2.1.295", "lets a call run if the hook crashes or cannot start"},

	Hooks: Hooks{
		files: []File{{Path: "settings.json", Key: "hooks"}},
		Events: []Event{
			{"PreToolUse", Before, additionalContext, systemMessage},
			{"PostToolUse", After, additionalContext, systemMessage},
			{"PostToolUseFailure", After, additionalContext, systemMessage},
			{"PermissionRequest", Prompting, "", ""},
			{"Stop", TurnEnd, "", systemMessage},
		},
		Grouped: true, shared: true,
		entry:    func(line string, e Event, goos string) Members { return namingShell(closedEntry(line, e, goos), goos) },
		switches: []string{"settings.local.json"},
		obstacle: func(p Places, h *Host, _ Scope) *Obstacle {
			local := filepath.Join(p.Dir(h, Project), "settings.local.json")
			return allHooksDisabled(local, p.HookFile(h, Project).Path, p.HookFile(h, User).Path)
		},
	},
	MCP: MCP{
		files:     []File{{Path: "${CLAUDE_CONFIG_DIR:-~}/.claude.json", Key: "mcpServers"}, {Path: "./.mcp.json", Key: "mcpServers"}},
		byProject: "projects", Spelling: Spelling{Typed: true},
	},
	Tools: Tools{
		Run: "Bash PowerShell", Type: "Monitor", Read: "Read", Search: "Grep", Write: "Write", Edit: "Edit MultiEdit NotebookEdit",
		Inert: `Glob LS Task Agent SendMessage Skill ToolSearch TodoWrite TaskCreate TaskUpdate ExitPlanMode AskUserQuestion
			Workflow ReportFindings ScheduleWakeup CronCreate CronDelete WebSearch`,
	},
	lends: true,
	Shell: Shell{Login: true, KeepsFolder: true, ReportsFolder: true, BashOnWindows: true},

	sample: claudeSample,
	sent:   func(p Object) bool { return p.Has("tool_name", "hook_event_name") },
	decode: decodeClaude,
	Replies: Replies{
		refusal:   claudeRefusal,
		dismissal: claudeDismissal,
		Attended:  func() bool { return os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") != "0" },
	},
}

const claudeSample = `{"session_id":$SESSION,"cwd":$DIR,"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":$COMMAND}}`

func plainEntry(line string, _ Event, _ string) Members {
	return Members{"type", "command", "command", line, "timeout", timeout}
}

// closedEntry has the host refuse a call whose hook fails.
func closedEntry(line string, e Event, goos string) Members {
	entry := plainEntry(line, e, goos)
	if e.Phase == Before {
		entry = append(entry, "onFailure", "block")
	}
	return entry
}

// namingShell asks for PowerShell on Windows, where the choice would depend on what is installed.
func namingShell(entry Members, goos string) Members {
	if goos == "windows" {
		return append(entry, "shell", "powershell")
	}
	return entry
}

func claudeRefusal(s Stance, reason string) Members {
	return Members{"hookSpecificOutput", Members{"hookEventName", "PreToolUse", "permissionDecision", s, "permissionDecisionReason", reason}}
}

func claudeDismissal(reason string) Members {
	return Members{"hookSpecificOutput", Members{"hookEventName", "PermissionRequest", "decision", Members{"behavior", "deny", "message", reason}}}
}

func decodeClaude(c *Call, p Object) {
	c.Exit = numberAfter(p.Text("error"), "Exit code ")
	// Claude Code itself refuses to remove a worktree that holds work, unless it is told this.
	c.Destructive = c.Tool == "ExitWorktree" && string(c.arguments().Raw("discard_changes")) == "true"

	mcp := p.object("mcp_server")
	if c.server = mcp.Text("name"); c.server == "" {
		return
	}
	if _, tool, split := strings.Cut(strings.TrimPrefix(c.Tool, "mcp__"), "__"); split {
		c.Tool = tool
	}
	if source := mcp.Text("source"); source != "" {
		c.listedIn = func(s Server) bool { return claudeSource(s) == source }
	}
}

// claudeSource returns Claude Code's word for the list that holds an entry.
func claudeSource(s Server) string {
	switch {
	case s.File.Scope == Project:
		return "project"
	case s.Folder != "":
		return "local"
	}
	return "user"
}
