// Written by `interlock install` and removed by `interlock uninstall`; edits are overwritten.
// It hands each tool call of OpenCode 1 or 2 to `interlock hook opencode`.
import { spawn } from "node:child_process";

/** @type {string[]} */
const interlock = [];

/**
 * @typedef {object} Call
 * @property {"before" | "after"} event
 * @property {string} tool
 * @property {unknown} args
 * @property {string} session
 * @property {string} id
 * @property {string} cwd
 * @property {string} [status]
 * @property {number} [exit]
 */

/**
 * What OpenCode 1 tells a hook of a call.
 * @typedef {{tool: string, sessionID: string, callID: string, args?: unknown}} Input
 * @typedef {{args?: unknown, metadata?: {exit?: number}}} Output
 * @typedef {(input: Input, output: Output) => Promise<void>} Hook
 */

/**
 * What OpenCode 2 tells a hook of a call.
 * @typedef {{tool: string, input: unknown, sessionID: string, id: string, status?: string, result?: Output}} ToolEvent
 * @typedef {(name: string, hook: (e: ToolEvent) => Promise<void>) => Promise<unknown>} Register
 */

/**
 * Runs the hook. Anything but a clean exit counts as a refusal.
 * @param {Call} call
 * @returns {Promise<string>} why the call must not run, or "" if it may
 */
function refusal(call) {
  return new Promise((resolve) => {
    const failed = "interlock could not check this call. Ask the user to run: interlock doctor";
    const child = spawn(interlock[0], interlock.slice(1), {
      stdio: ["pipe", "ignore", "pipe"],
      timeout: 20000,
      windowsHide: true,
    });
    let reason = "";
    child.on("error", (error) => resolve(`${failed} (${error.message})`));
    child.on("close", (code) => resolve(code === 0 ? "" : reason.trim() || failed));
    child.stderr.setEncoding("utf8").on("data", (text) => (reason += text));
    child.stdin.on("error", () => {}); // an early exit is reported by "close"
    child.stdin.end(JSON.stringify(call));
  });
}

/**
 * @param {Call} call
 * @returns {Promise<void>}
 */
async function gate(call) {
  const reason = await refusal(call);
  if (reason && call.event === "before") throw new Error(reason);
}

export default {
  id: "interlock",

  /**
   * OpenCode 1.
   * @param {{directory: string}} context
   * @returns {Promise<Record<string, Hook>>}
   */
  async server({ directory: cwd }) {
    return {
      "tool.execute.before": (input, output) =>
        gate({ event: "before", tool: input.tool, args: output.args, session: input.sessionID, id: input.callID, cwd }),
      "tool.execute.after": (input, output) =>
        gate({ event: "after", tool: input.tool, args: input.args, session: input.sessionID, id: input.callID, cwd, exit: output?.metadata?.exit }),
    };
  },

  /**
   * OpenCode 2. Version 1 calls this too, without `tool`.
   * @param {{tool?: {hook: Register}, location: {directory: string}}} context
   * @returns {Promise<void>}
   */
  async setup(context) {
    if (!context.tool?.hook) return;
    for (const event of /** @type {const} */ (["before", "after"])) {
      await context.tool.hook(`execute.${event}`, (e) =>
        gate({ event, tool: e.tool, args: e.input, session: e.sessionID, id: e.id, cwd: context.location.directory, status: e.status, exit: e.result?.metadata?.exit }),
      );
    }
  },
};
