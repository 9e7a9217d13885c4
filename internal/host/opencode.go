package host

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
)

var openCode = Host{
	Name: "opencode", Title: "OpenCode",
	Markers: []string{"OPENCODE", "OPENCODE_SESSION_ID"},
	Dirs:    [2]string{xdgConfig + "/opencode", "./.opencode"},

	Hooks: Hooks{
		files:  []File{{Path: "plugins/interlock.js", Source: openCodePlugin}},
		Events: openCodeEvents,
	},
	MCP: MCP{
		files: []File{
			{Path: xdgConfig + "/opencode/opencode.json", Key: "mcp", wanted: inUse},
			{Path: xdgConfig + "/opencode/opencode.jsonc", Key: "mcp", wanted: inUse},
			{Path: "./opencode.json", Key: "mcp", wanted: inUse},
			{Path: "./opencode.jsonc", Key: "mcp", wanted: inUse},
		},
		layers: openCodeLayers, nested: "servers", namings: []naming{{"", "_"}},
		Spelling: Spelling{Typed: true, OneList: true, Env: "environment", RemoteType: "remote", LocalType: "local"},
	},
	Tools: Tools{
		Run: "bash shell", Read: "read", Search: "grep", Write: "write", Edit: "edit multiedit", Patch: "apply_patch patch",
		// The last is version 2's script of tool calls, each of which is hooked.
		Inert: "glob list task subagent skill todowrite question websearch execute",
	},
	lends: true,
	Shell: Shell{Login: true, DirArguments: []string{"workdir"}},

	sample: pluginSample,
	sent:   func(p Object) bool { return p.Has("tool") || p.object("input").Has("tool") },
	decode: decodeOpenCode,
}

// The plugin holds a notice from before a call until it can add it to the call's result.
var openCodeEvents = []Event{
	{"execute.before", Before, "agent", "person"},
	{"execute.after", After, "agent", "person"},
	{"session.idle", TurnEnd, "", "person"},
}

// inUse picks, of a .json file and its .jsonc twin, the first, unless only the second is there.
func inUse(_ Places, f File) bool {
	stem := f.Path[:len(f.Path)-len(filepath.Ext(f.Path))]
	onlyJSONC := exists(stem+".jsonc") && !exists(stem+".json")
	return onlyJSONC == (f.Path == stem+".jsonc")
}

// decodeOpenCode reads what our plugin sends, and either version's callback arguments as they are.
func decodeOpenCode(c *Call, p Object) {
	if input, output := p.object("input"), p.object("output"); !p.Has("tool", "event") {
		c.Tool, c.Conversation, c.ID = input.Text("tool"), input.Text("sessionID"), input.Text("callID")
		c.Args, c.Exit = output.Raw("args"), number(output.object("metadata").Raw("exit"))
		if input.Has("args") {
			c.Phase, c.Args = After, input.Raw("args")
		}
		return
	}
	decodePlugin(c, p)
}

func openCodeLayers(p Places, h *Host, cwd string) []File {
	var files []File
	add := func(path, text string) { files = append(files, File{Host: h, Key: "mcp", Path: path, Source: text}) }
	folders := func(dirs ...string) {
		for _, dir := range dirs {
			if dir != "" {
				add(filepath.Join(dir, "opencode.json"), "")
				add(filepath.Join(dir, "opencode.jsonc"), "")
			}
		}
	}
	under := func(variable string) string {
		if dir := p.Getenv(variable); dir != "" {
			return filepath.Join(dir, "opencode")
		}
		return ""
	}
	folders(p.Dir(h, User), under("APPDATA"), under("LOCALAPPDATA"))
	if file := p.Getenv("OPENCODE_CONFIG"); file != "" {
		add(file, "")
	}
	levels := p.Levels(cwd)
	slices.Reverse(levels)
	folders(levels...)
	for _, dir := range levels {
		folders(filepath.Join(dir, ".opencode"))
	}
	folders(p.Getenv("OPENCODE_CONFIG_DIR"))
	if text := p.Getenv("OPENCODE_CONFIG_CONTENT"); text != "" {
		add("OPENCODE_CONFIG_CONTENT", text)
	}
	managed := map[string]string{"darwin": "/Library/Application Support/opencode", "linux": "/etc/opencode"}
	folders(cmp.Or(managed[runtime.GOOS], under("ProgramData")))
	return files
}

const openCodePlugin = `
/**
 * @typedef {{tool: string, sessionID: string, callID: string, args?: unknown}} Input
 * @typedef {{args?: unknown, output?: unknown, content?: object[], metadata?: {exit?: number}}} Output
 * @typedef {{type: string, properties: {sessionID: string}}} BusEvent
 * @typedef {{tool: string, input: unknown, sessionID: string, id: string, status?: string, result?: Output}} ToolEvent
 * @typedef {(name: string, hook: (e: ToolEvent) => Promise<void>) => Promise<unknown>} Register
 */

/**
 * Throws if the call must not run, and adds the agent's notices to its result.
 * @param {Call} call
 * @param {Output} [result]
 * @returns {Promise<string | undefined>} the notice for the person
 */
async function gate(call, result) {
  const { refusal, agent, person } = await ask(call);
  if (call.event === "before") {
    if (refusal) throw new Error(refusal);
    if (agent) held.set(call.id, agent);
    return person;
  }
  const text = withHeld(call.id, { agent });
  if (text && Array.isArray(result?.content)) result.content.push({ type: "text", text });
  else if (text && typeof result?.output === "string") result.output += "\n\n" + text;
  return person;
}

export default {
  id: "interlock",

  /**
   * Version 1.
   * @param {{directory: string, client?: {tui: {showToast: (toast: object) => Promise<unknown>}}}} context
   * @returns {Promise<object>} the hooks
   */
  async server({ directory: cwd, client }) {
    /** @type {(message?: string) => void} */
    const show = (message) => {
      if (message) client?.tui?.showToast({ body: { message, variant: "warning", duration: 15000 } }).catch(() => {});
    };
    /** @type {(event: "before" | "after", input: Input, args: unknown) => Call} */
    const call = (event, input, args) => ({ event, tool: input.tool, args, session: input.sessionID, id: input.callID, cwd });
    return {
      /** @type {(input: Input, output: Output) => Promise<void>} */
      "tool.execute.before": (input, output) => gate(call("before", input, output.args)).then(show),
      /** @type {(input: Input, output: Output) => Promise<void>} */
      "tool.execute.after": (input, output) =>
        gate({ ...call("after", input, input.args), exit: output?.metadata?.exit }, output).then(show),
      /** @type {(input: {event: BusEvent}) => Promise<void>} */
      event: async ({ event }) => {
        if (event.type === "session.idle") show(await gate({ event: "end", session: event.properties.sessionID, cwd }));
      },
    };
  },

  /**
   * Version 2, which gives a plugin no way to tell the person. Version 1 calls this too, without tool.
   * @param {{tool?: {hook: Register}, location: {directory: string}}} context
   * @returns {Promise<void>}
   */
  async setup(context) {
    if (!context.tool?.hook) return;
    for (const event of /** @type {const} */ (["before", "after"])) {
      await context.tool.hook("execute." + event, async (e) => {
        const call = { event, tool: e.tool, args: e.input, session: e.sessionID, id: e.id, cwd: context.location.directory };
        await gate({ ...call, status: e.status, exit: e.result?.metadata?.exit }, e.result);
      });
    }
  },
};
`
