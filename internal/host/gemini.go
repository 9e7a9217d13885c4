package host

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/confedit"
)

var gemini = Host{
	Name: "gemini", Title: "Gemini CLI",
	Markers: []string{"GEMINI_CLI"},
	Dirs:    [2]string{"${GEMINI_CLI_HOME:-~}/.gemini", "./.gemini"},

	Hooks: Hooks{
		files: []File{{Path: "settings.json", Key: "hooks"}},
		Events: []Event{
			{"BeforeTool", Before, "", systemMessage},
			{"AfterTool", After, additionalContext, systemMessage},
			{"AfterAgent", TurnEnd, "", systemMessage},
		},
		Grouped: true, obstacle: geminiObstacle,
		entry: func(line string, _ Event, _ string) Members {
			return Members{"name", "interlock", "type", "command", "command", line, "timeout", timeout * 1000}
		},
	},
	MCP: MCP{
		files:   []File{{Path: "settings.json", Key: "mcpServers"}},
		namings: []naming{{"mcp_", "_"}}, Spelling: Spelling{StreamURL: "httpUrl"},
	},
	Tools: Tools{
		Run: "run_shell_command", Read: "read_file", Search: "grep_search search_file_content", Write: "write_file", Edit: "replace",
		Inert: "glob list_directory invoke_agent activate_skill write_todos update_topic enter_plan_mode exit_plan_mode ask_user google_web_search",
	},
	lends: true,
	Shell: Shell{DirArguments: []string{"dir_path"}},

	sample: `{"session_id":$SESSION,"cwd":$DIR,"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":$COMMAND}}`,
	sent: func(p Object) bool {
		return slices.Contains([]string{"BeforeTool", "AfterTool", "AfterAgent"}, p.Text("hook_event_name"))
	},
	decode: decodeGemini, omitsIDs: true,
	Replies: Replies{refusal: geminiRefusal},
}

func geminiRefusal(s Stance, reason string) Members { return Members{"decision", s, "reason", reason} }

func decodeGemini(c *Call, p Object) {
	if mcp := p.object("mcp_context"); mcp.Has("server_name") {
		c.server, c.Tool = mcp.Text("server_name"), cmp.Or(mcp.Text("tool_name"), c.Tool)
		c.launch = strings.Join(append([]string{mcp.Text("command", "url")}, mcp.texts("args")...), " ")
	}
	response := p.object("tool_response")
	c.Failed = response.Has("error")
	if c.Tool == "run_shell_command" {
		c.Exit = numberAfter(response.Text("llmContent"), "\nExit Code: ")
	}
	// Gemini offers the model this scheduling hint on every tool. It is no part of the action,
	// and a retry that drops it must still find its approval.
	if args := c.arguments(); args.Has("wait_for_previous") {
		delete(args, "wait_for_previous")
		c.Args, _ = json.Marshal(args)
	}
}

func geminiObstacle(p Places, h *Host, _ Scope) *Obstacle {
	user, project := p.HookFile(h, User).Path, p.HookFile(h, Project).Path
	if off := switchedOff(confedit.Path{"hooksConfig", "enabled"}, false, project, user); off != nil {
		return off
	}
	for _, file := range []string{user, project} {
		var disabled []string
		if settings(file).Get(confedit.Path{"hooksConfig", "disabled"}, &disabled); slices.Contains(disabled, "interlock") {
			return &Obstacle{Cause: "hooksConfig.disabled in " + file + " lists interlock", Fix: "Run `/hooks enable interlock` in Gemini CLI"}
		}
	}
	if p.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" || switchedOff(confedit.Path{"security", "folderTrust", "enabled"}, false, user) != nil {
		return nil
	}
	var rules map[string]string
	settings(p.Dir(h, User), "trustedFolders.json").Get(nil, &rules)
	nearest, trusted := "", false
	for dir, rule := range rules {
		covers := dir
		if rule == "TRUST_PARENT" {
			covers = filepath.Dir(dir)
		}
		if within(p.Project, covers) && len(dir) > len(nearest) {
			nearest, trusted = dir, rule != "DO_NOT_TRUST"
		}
	}
	if trusted {
		return nil
	}
	return &Obstacle{
		Cause:    "Gemini CLI runs no hook in a folder that is not trusted, and this one is not",
		Fix:      "Start `gemini` in each project and trust the folder",
		HostAsks: true,
	}
}
