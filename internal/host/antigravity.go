package host

import (
	"cmp"

	"github.com/interlock/interlock/internal/text/confedit"
)

// Antigravity's app, IDE and CLI share their hooks.
var antigravity = Host{
	Name: "antigravity", Title: "Antigravity", Aliases: []string{"agy"},
	Dirs: [2]string{"~/.gemini/config", "./.agents"}, OtherDir: "~/.gemini/antigravity",

	Hooks: Hooks{
		files:   []File{{Path: "hooks.json", Key: "interlock"}}, // each top-level key names a set of hooks
		Events:  []Event{{Name: "PreToolUse", Phase: Before}, {Name: "PostToolUse", Phase: After}},
		Grouped: true, matcher: "*", entry: plainEntry, onWindows: cmdExe,
		obstacle: func(p Places, h *Host, s Scope) *Obstacle {
			return switchedOff(confedit.Path{"interlock", "enabled"}, false, p.HookFile(h, s).Path)
		},
	},
	MCP: MCP{files: []File{{Path: "mcp_config.json", Key: "mcpServers"}}},
	Tools: Tools{
		Run: "run_command", Type: "manage_task send_command_input", Read: "view_file", Search: "grep_search",
		Write: "write_to_file", Edit: "replace_file_content multi_replace_file_content",
		Inert: "list_dir find_by_name search_web ask_question",
	},
	spellings: `CommandLine=command Input=input TargetFile=path AbsolutePath=path SearchPath=path Includes=include
		CodeContent=content ReplacementChunks=edits TargetContent=old_string ReplacementContent=new_string AllowMultiple=replace_all`,
	Shell: Shell{DirArguments: []string{"Cwd"}}, // which every command names

	sample: `{"conversationId":$SESSION,"cwd":$DIR,"toolCall":{"name":"run_command","args":{"CommandLine":$COMMAND}}}`,
	decode: decodeAntigravity,
	Replies: Replies{
		refusal: geminiRefusal, onlyStdout: true,
		// {} denies the call. "allow" leaves it to the host's own policy; "auto_approve" would grant it.
		pass: `{"decision":"allow"}`,
	},
}

func decodeAntigravity(c *Call, p Object) {
	call := p.object("toolCall")
	c.Conversation, c.ID = p.Text("conversationId"), cmp.Or(call.Text("id"), string(p.Raw("stepIdx")))
	c.Cwd = cmp.Or(c.Cwd, p.first("workspacePaths"))
	c.Tool, c.Args, c.Failed = call.Text("name"), unquoted(call.Raw("args")), p.Text("error") != ""
	if c.event == "" && p.Has("error") { // older versions name no event
		c.Phase = After
	}
	if args := c.arguments(); c.Tool == "call_mcp_tool" {
		c.server, c.Tool, c.Args = cmp.Or(args.Text("ServerName"), unknownServer), args.Text("ToolName"), unquoted(args.Raw("Arguments"))
	}
}
