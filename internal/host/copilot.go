package host

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/confedit"
)

const (
	copilotHome = "${COPILOT_HOME:-~/.copilot}"
	vsCodeDir   = appConfig + "/Code/User"
)

// Copilot's CLI and VS Code share one hook file.
var copilot = Host{
	Name: "copilot", Title: "Copilot", Aliases: []string{"vscode"},
	Markers: []string{"COPILOT_CLI", "COPILOT_AGENT", "COPILOT_AGENT_SESSION_ID"},
	Dirs:    [2]string{copilotHome, "./.github"}, OtherDir: vsCodeDir,

	Hooks: Hooks{
		files: []File{{Path: "hooks/interlock.json", Key: "hooks"}},
		Events: []Event{
			{"preToolUse", Before, "", progressLine},
			{"postToolUse", After, "additionalContext", progressLine},
			{"postToolUseFailure", After, textWithExitBlock, ""},
			{"agentStop", TurnEnd, "", progressLine},
		},
		Version: 1, obstacle: copilotObstacle,
		switches: []string{
			copilotHome + "/settings.json", copilotHome + "/config.json",
			"./.github/copilot/settings.json", "./.github/copilot/settings.local.json",
		},
		entry: func(line string, _ Event, goos string) Members {
			if goos == "windows" {
				return Members{"type", "command", "powershell", line, "timeoutSec", timeout}
			}
			return Members{"type", "command", "command", line, "timeoutSec", timeout}
		},
	},
	MCP: MCP{
		files: []File{
			{Path: copilotHome + "/mcp-config.json", Key: "mcpServers"},
			{Path: vsCodeDir + "/mcp.json", Key: "servers", wanted: usesVSCode},
			{Path: "./.mcp.json", Key: "mcpServers"},
			{Path: "./.vscode/mcp.json", Key: "servers", wanted: usesVSCode},
		},
		namings:  []naming{{"mcp_", "_"}, {"", "-"}},
		Spelling: Spelling{Typed: true, ListsTools: "mcpServers"},
	},
	Tools: Tools{
		Run:  "bash powershell run_in_terminal runTerminalCommand",
		Type: "write_bash write_powershell send_to_terminal",
		Read: "view read_file", Search: "grep rg grep_search", Write: "create create_file", Patch: "apply_patch",
		Edit:   "edit replace_string_in_file multi_replace_string_in_file insert_edit_into_file edit_notebook_file",
		Editor: "str_replace_editor str_replace_based_edit_tool",
		// The last two query Copilot's own databases of its sessions.
		Inert: `glob list_dir file_search semantic_search task runSubagent write_agent skill update_todo manage_todo_list
			report_intent task_complete ask_user exit_plan_mode tool_search web_search sql session_store_sql`,
	},
	lends: true,
	Shell: Shell{KeepsFolder: true},

	sample: `{"sessionId":$SESSION,"cwd":$DIR,"toolName":"bash","toolArgs":{"command":$COMMAND}}`,
	sent:   func(p Object) bool { return p.Has("toolName", "timestamp") },
	decode: decodeCopilot, omitsIDs: true,
	Replies: Replies{
		// The CLI reads the flat form, and VS Code the nested one.
		refusal: func(s Stance, reason string) Members {
			return append(Members{"permissionDecision", s, "permissionDecisionReason", reason}, claudeRefusal(s, reason)...)
		},
		onlyStdout: true,
	},
}

func usesVSCode(p Places, f File) bool {
	return exists(p.expand(vsCodeDir)) || exists(filepath.Dir(f.Path))
}

func decodeCopilot(c *Call, p Object) {
	switch { // the CLI names no event
	case c.event != "":
	case p.Has("toolResult"):
		c.Phase = After
	case p.Has("error"):
		c.Phase, c.event = After, "postToolUseFailure"
	case p.Has("stopReason"):
		c.Phase = TurnEnd
	}
	vsCode := c.event != "" && p.Has("tool_use_id") || c.Phase == TurnEnd && !p.Has("stopReason", "stop_reason")
	if vsCode { // which reads Claude Code's replies
		c.notices = claude.event(c.event, c.Phase)
	}
	c.event = c.Host.event(c.event, c.Phase).Name
	result := p.object("toolResult", "tool_result")
	c.Failed = c.Failed || p.Has("error") || cmp.Or(result.Text("resultType", "result_type"), "success") != "success"
	if text := result.Text("textResultForLlm", "text_result_for_llm"); strings.HasSuffix(text, ">") {
		c.Exit = numberAfter(text, " completed with exit code ")
	}
}

func copilotObstacle(p Places, h *Host, s Scope) *Obstacle {
	user, project := p.Dir(h, User), filepath.Join(p.Dir(h, Project), "copilot")
	off := allHooksDisabled(p.HookFile(h, s).Path,
		filepath.Join(project, "settings.local.json"), filepath.Join(project, "settings.json"),
		filepath.Join(user, "settings.json"), filepath.Join(user, "config.json"))
	if off != nil || s == User {
		return off
	}
	var trusted []string
	settings(user, "config.json").Get(confedit.Path{"trustedFolders"}, &trusted)
	if slices.ContainsFunc(trusted, func(dir string) bool { return within(p.Project, dir) }) {
		return nil
	}
	return &Obstacle{
		Cause: "Copilot CLI ignores this project's hooks until the folder is trusted",
		Fix:   "Start `copilot` here and trust the folder for future sessions",
	}
}
