package host

import (
	"cmp"
	"strings"
)

// Windsurf became Devin's desktop app. These are the hooks of its older agent, Cascade, which
// has an event for each kind of call and shows the person what a hook prints.
var windsurf = Host{
	Name: "windsurf", Title: "Windsurf", Aliases: []string{"cascade"},
	Dirs: [2]string{"~/.codeium/windsurf", "./.windsurf"},

	Hooks: Hooks{
		files: []File{{Path: "hooks.json", Key: "hooks"}},
		Events: []Event{
			{"pre_run_command", Before, "", plainText}, {"post_run_command", After, "", plainText},
			{"pre_write_code", Before, "", plainText}, {"post_write_code", After, "", plainText},
			{"pre_read_code", Before, "", plainText}, {"post_read_code", After, "", plainText},
			{"pre_mcp_tool_use", Before, "", plainText}, {"post_mcp_tool_use", After, "", plainText},
		},
		entry: func(line string, _ Event, _ string) Members { return Members{"command", line, "show_output", true} },
	},
	MCP:       MCP{files: []File{{Path: "~/.codeium/windsurf/mcp_config.json", Key: "mcpServers"}}},
	Tools:     Tools{Run: "run_command", Read: "read_code", Edit: "write_code"},
	spellings: "command_line=command",
	Shell:     Shell{}, // each command comes with its folder

	sample: `{"trajectory_id":$SESSION,"agent_action_name":"pre_run_command","tool_info":{"cwd":$DIR,"command_line":$COMMAND}}`,
	decode: func(c *Call, p Object) {
		info := p.object("tool_info")
		c.event, c.Conversation, c.Cwd, c.Args = p.Text("agent_action_name"), p.Text("trajectory_id"), info.Text("cwd"), p.Raw("tool_info")
		c.Phase = c.Host.phaseOf(c.event)
		if _, c.Tool, _ = strings.Cut(c.event, "_"); c.Tool == "mcp_tool_use" {
			c.server, c.Tool = cmp.Or(info.Text("mcp_server_name"), unknownServer), info.Text("mcp_tool_name")
			c.Args = unquoted(info.Raw("mcp_tool_arguments"))
		}
	},
	omitsIDs: true,
	Replies:  Replies{quiet: true},
}
