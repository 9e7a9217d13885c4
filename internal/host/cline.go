package host

import (
	"cmp"
	"encoding/json"
	"runtime"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/canon"
)

const (
	clineDocuments = "~/Documents/Cline"
	clineSettings  = "${CLINE_DATA_DIR:-${CLINE_DIR:-~/.cline}/data}/settings"
)

// Cline's CLI gets a plugin. Its VS Code extension runs only scripts that are named after
// their events. The CLI runs those too, but there a script's refusal ends the whole run.
var cline = Host{
	Name: "cline", Title: "Cline",
	Dirs: [2]string{"${CLINE_DIR:-~/.cline}", "./.cline"}, OtherDir: clineDocuments,

	Hooks: Hooks{
		files: []File{
			{Path: "plugins/interlock.js", Source: clinePlugin},
			{Path: clineDocuments + "/Hooks/PreToolUse", Source: shScript, script: Before, wanted: clineRunsScript},
			{Path: clineDocuments + "/Hooks/PostToolUse", Source: shScript, script: After, wanted: clineRunsScript},
			{Path: clineDocuments + "/Hooks/PreToolUse.ps1", Source: powerShellScript, script: Before, wanted: clineRunsScript},
			{Path: clineDocuments + "/Hooks/PostToolUse.ps1", Source: powerShellScript, script: After, wanted: clineRunsScript},
			{Path: "./.clinerules/hooks/PreToolUse", Source: shScript, script: Before, wanted: clineRunsScript},
			{Path: "./.clinerules/hooks/PostToolUse", Source: shScript, script: After, wanted: clineRunsScript},
			{Path: "./.clinerules/hooks/PreToolUse.ps1", Source: powerShellScript, script: Before, wanted: clineRunsScript},
			{Path: "./.clinerules/hooks/PostToolUse.ps1", Source: powerShellScript, script: After, wanted: clineRunsScript},
		},
		switches: []string{clineSettings + "/global-settings.json"},
		Events:   []Event{{"beforeTool", Before, "contextModification", ""}, {"afterTool", After, "contextModification", ""}},
	},
	MCP: MCP{
		files:   []File{{Path: clineSettings + "/cline_mcp_settings.json", Key: "mcpServers"}},
		namings: []naming{{"", "__"}},
	},
	Tools: Tools{
		Run: "run_commands execute_command", Read: "read_files", Write: "write_to_file", Edit: "editor", Patch: "apply_patch",
		Inert: "search_codebase skills ask_question spawn_agent submit_and_exit",
	},
	spellings: "old_text=old_string new_text=new_string",

	sample: `{"taskId":$SESSION,"workspaceRoots":[$DIR],"preToolUse":{"toolName":"run_commands","parameters":{"commands":$COMMAND}}}`,
	decode: decodeCline, omitsIDs: true,
	Replies: Replies{
		refusal:    func(_ Stance, reason string) Members { return Members{"cancel", true, "errorMessage", reason} },
		onlyStdout: true,
	},
}

// clineRunsScript holds for this platform's scripts, once the extension has made its folder.
func clineRunsScript(p Places, f File) bool {
	return exists(p.expand(clineDocuments)) && strings.HasSuffix(f.Path, ".ps1") == (runtime.GOOS == "windows")
}

func decodeCline(c *Call, p Object) {
	if p.Has("tool") {
		decodePlugin(c, p)
	} else {
		decodeClineScript(c, p)
	}
	// Cline hands a hook the input as the model wrote it, and takes it in many shapes.
	switch args := c.arguments(); c.Tool {
	case "run_commands":
		c.Args = Members{"command", together(clineItems(c.Args, "commands", "command", "cmd"))}.encode()
	case "read_files":
		c.readAll(clineItems(c.Args, "files", "paths", "file_paths", "path", "file_path", "filePath"))
	case "editor":
		if !args.Has("old_text", "insert_line") {
			c.Tool, c.Args = "write_to_file", Members{"path", args.Raw("path"), "content", args.Raw("new_text")}.encode()
		}
	}
}

func decodeClineScript(c *Call, p Object) {
	use, fromCLI := p.object("preToolUse", "postToolUse"), p.object("tool_call", "tool_result")
	c.Conversation, c.ID, c.Cwd = p.Text("taskId"), fromCLI.Text("id"), p.first("workspaceRoots")
	c.Tool, c.Args = cmp.Or(fromCLI.Text("name"), use.Text("toolName")), fromCLI.Raw("input")
	if parameters := use.object("parameters"); c.Args == nil {
		for key := range parameters { // each is a string, and a list is JSON in one
			list := []byte(parameters.Text(key))
			if takesLists := c.Tool == "run_commands" || c.Tool == "read_files"; takesLists && json.Valid(list) && list[0] == '[' {
				parameters[key] = list
			}
		}
		c.Args = encode(parameters)
	}
	if c.event = "beforeTool"; p.Has("postToolUse", "tool_result") {
		c.event, c.Phase, c.Failed = "afterTool", After, string(use.Raw("success")) == "false"
	}
	if len(fromCLI) > 0 {
		c.yields = func(p Places) bool {
			files := slices.Concat(p.HookFiles(c.Host, User), p.HookFiles(c.Host, Project))
			plugin := slices.ContainsFunc(files, func(f File) bool { return f.script == Unrelated && f.written() })
			return plugin && slices.ContainsFunc(files, func(f File) bool { return f.script == Before && f.written() })
		}
	}
}

// clineItems collects the commands or paths in a string, a list, or an object's keys.
func clineItems(v json.RawMessage, keys ...string) []string {
	if text, ok := AsText(v); ok {
		return []string{text}
	}
	var items []string
	for _, element := range canon.Elements(v) {
		items = append(items, clineItems(element, keys...)...)
	}
	object, _ := ParseObject(v)
	if object.Has("command") && object.Has("args") { // run without a shell
		object["command"] = encode(quoteAll(append([]string{object.Text("command")}, object.texts("args")...)))
	}
	for _, key := range keys {
		if object.Has(key) {
			items = append(items, clineItems(object.Raw(key), keys...)...)
		}
	}
	return items
}

// together makes one command of several that run at once, each in a shell of its own.
func together(commands []string) string {
	if len(commands) < 2 || runtime.GOOS == "windows" {
		return strings.Join(commands, "\n")
	}
	for i, command := range commands {
		commands[i] = "bash -c " + posix.quote(command)
	}
	return strings.Join(commands, " & ")
}

const clinePlugin = `
/**
 * @typedef {{conversationId?: string, agentId?: string}} Snapshot
 * @typedef {{snapshot: Snapshot, toolCall: {toolCallId: string, toolName: string}, input: unknown, result?: {isError?: boolean}}} Context
 * @typedef {Answer & {errorMessage?: string, contextModification?: string}} ClineAnswer
 */

/** @type {string} */
let cwd = process.cwd();

/**
 * Cline runs a call whose hook takes 3 seconds, so this answers sooner, and leaves the hook to finish.
 * @param {"before" | "after"} event
 * @param {Context} context
 * @returns {Promise<ClineAnswer>}
 */
function askInTime(event, { snapshot, toolCall, input, result }) {
  const session = snapshot.conversationId ?? snapshot.agentId ?? "";
  const status = result?.isError ? "error" : undefined;
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, 2500, { refusal: "interlock needed more time for this call, so it did not run. Repeat it." });
    ask({ event, tool: toolCall.toolName, args: input, session, id: toolCall.toolCallId, cwd, status })
      .then(resolve)
      .finally(() => clearTimeout(timer));
  });
}

export default {
  name: "interlock",
  manifest: { capabilities: ["hooks"] },

  /** @type {(api: unknown, context?: {workspaceInfo?: {rootPath?: string}}) => void} */
  setup(_api, context) {
    cwd = context?.workspaceInfo?.rootPath ?? cwd;
  },

  hooks: {
    /** @type {(context: Context) => Promise<object>} */
    async beforeTool(context) {
      const { refusal, errorMessage, contextModification } = await askInTime("before", context);
      const reason = refusal ?? errorMessage;
      return reason ? { skip: true, reason } : { appendContext: contextModification };
    },
    /** @type {(context: Context) => Promise<object>} */
    async afterTool(context) {
      return { appendContext: (await askInTime("after", context)).contextModification };
    },
  },
};
`
