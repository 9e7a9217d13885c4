package host

import (
	"encoding/json"
	"strings"
)

var pi = Host{
	Name: "pi", Title: "Pi", commonName: true,
	Markers: []string{"PI_CODING_AGENT", "PI_SESSION_ID"},
	Dirs:    [2]string{"${PI_CODING_AGENT_DIR:-~/.pi/agent}", "./.pi"},

	Hooks: Hooks{
		files: []File{{Path: "extensions/interlock.js", Source: piPlugin}},
		Events: []Event{
			{"tool_call", Before, "agent", "person"},
			{"tool_result", After, "agent", "person"},
			{"agent_settled", TurnEnd, "", "person"},
		},
		switches:    []string{"settings.json"},
		ProjectNote: "Pi loads a project's extensions only once you trust the project.",
	},
	MCP:       MCP{files: []File{{Path: "mcp.json", Key: "mcpServers"}}},
	Tools:     Tools{Run: "bash powershell", Read: "read", Search: "grep", Write: "write", Edit: "edit", Inert: "find ls"},
	spellings: "oldText=old_string newText=new_string",
	Shell:     Shell{BashOnWindows: true},

	sample: pluginSample,
	decode: decodePi,
}

// decodePi reads what our plugin sends, and an extension's event as it is.
func decodePi(c *Call, p Object) {
	if event := p.object("event"); event.Has("toolName") {
		c.Phase, c.Tool, c.ID = c.Host.phaseOf(event.Text("type")), event.Text("toolName"), event.Text("toolCallId")
		c.Args, c.Failed = event.Raw("input"), string(event.Raw("isError")) == "true"
	} else {
		decodePlugin(c, p)
	}
	// Pi's own tools drop these from the start of a path, after the hook has seen it.
	args := c.arguments()
	path := strings.TrimPrefix(strings.TrimPrefix(args.Text("path"), "@"), "file://")
	if path != args.Text("path") && c.Host.Tools.classOf(c.Tool) != Unknown {
		args["path"] = encode(path)
		c.Args, _ = json.Marshal(args)
	}
}

const piPlugin = `
/**
 * @typedef {{toolName: string, toolCallId: string, input: unknown, content: object[], structuredContent?: unknown, isError?: boolean}} ToolEvent
 * @typedef {{cwd: string, hasUI: boolean, ui: {notify: (text: string, level: string) => void}, sessionManager: {getSessionId: () => string}}} Context
 */

/**
 * Asks the hook, and shows its notice for the person.
 * @param {Call["event"]} event
 * @param {Context} context
 * @param {ToolEvent} [e]
 * @returns {Promise<Answer>}
 */
async function gate(event, context, e) {
  const call = { event, session: context.sessionManager.getSessionId(), cwd: context.cwd };
  const answer = await ask({ ...call, tool: e?.toolName, args: e?.input, id: e?.toolCallId, status: e?.isError ? "error" : undefined });
  if (answer.person && context.hasUI) context.ui.notify(answer.person, "warning");
  return answer;
}

/**
 * @param {{on: (name: string, handler: (e: ToolEvent, context: Context) => Promise<object | void>) => void}} pi
 * @returns {void}
 */
export default function (pi) {
  pi.on("tool_call", async (e, context) => {
    const { refusal, agent } = await gate("before", context, e);
    if (refusal) return { block: true, reason: refusal };
    if (agent) held.set(e.toolCallId, agent);
  });
  pi.on("tool_result", async (e, context) => {
    const text = withHeld(e.toolCallId, await gate("after", context, e));
    if (text) return { content: [...e.content, { type: "text", text }], structuredContent: e.structuredContent };
  });
  pi.on("agent_settled", async (_e, context) => {
    if (context.hasUI) await gate("end", context);
  });
}
`
