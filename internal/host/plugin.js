// Written by `interlock install` and removed by `interlock uninstall`; edits are overwritten.
// It hands each of the agent's tool calls to `interlock hook`.
import { spawn } from "node:child_process";

/** @type {string[]} */
const interlock = [];
/** @type {string} */
const missing = "";

/**
 * @typedef {object} Call
 * @property {"before" | "after" | "end"} event "end" is the end of a turn, and has no tool
 * @property {string} session
 * @property {string} cwd
 * @property {string} [tool]
 * @property {unknown} [args]
 * @property {string} [id]
 * @property {string} [status]
 * @property {number} [exit]
 */

/**
 * Why a call must not run, or else what to tell the agent and the person.
 * @typedef {{refusal?: string, agent?: string, person?: string}} Answer
 */

/**
 * Runs the hook. Anything but a clean exit counts as a refusal.
 * @param {Call} call
 * @param {number} [timeout] in milliseconds
 * @returns {Promise<Answer>}
 */
function ask(call, timeout = 20000) {
  const failed = "interlock could not check this call. Ask the user to run: interlock doctor";
  return new Promise((resolve) => {
    const child = spawn(interlock[0], interlock.slice(1), { timeout, windowsHide: true });
    let reply = "";
    let reason = "";
    child.on("error", (error) => resolve({ refusal: `${missing} (${error.message})` }));
    child.on("close", (code) => resolve(code === 0 ? reply : { refusal: reason.trim() || failed }));
    child.stdout.setEncoding("utf8").on("data", (text) => (reply += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (reason += text));
    child.stdin.on("error", () => {}); // an early exit is reported by "close"
    child.stdin.end(JSON.stringify(call));
  })
    .then((answer) => (typeof answer === "string" ? JSON.parse(answer) : answer))
    .catch((error) => ({ refusal: `${failed} (${error.message})` }));
}

/**
 * Notices for the agent from before a call, by its id, where they must wait for its result.
 * @type {Map<string | undefined, string>}
 */
const held = new Map();

/**
 * @param {string | undefined} id
 * @param {Answer} after
 * @returns {string} all that the agent is to be told of a call
 */
function withHeld(id, after) {
  const text = [held.get(id), after.agent].filter(Boolean).join("\n");
  held.delete(id);
  return text;
}
