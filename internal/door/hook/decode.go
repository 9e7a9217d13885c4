package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/canon"
)

// A phase is where an event stands to its tool call.
type phase int

const (
	unrelated phase = iota // an event that neither guards nor ends a call
	before
	after
)

// A call is one event about one tool call, in no host's dialect.
type call struct {
	host         host.Host
	phase        phase
	conversation string
	id           string
	cwd          string
	// project is a folder of the project that the host was started in.
	project string

	tool string
	args json.RawMessage
	// server is the MCP server, if the payload names it, and launch its command line, if it gives that.
	server, launch string
	// source is where the host got that server from, if it says.
	source string

	// event is the one of the host's own events that is meant to handle this.
	event string
	// paired marks a Cursor event whose call also has an event of its own, which is that one.
	paired bool

	failed bool
	exit   *int
}

// detect tells which host sent a payload. The name on the command line cannot: Cursor, Copilot
// and VS Code also run the hooks in Claude Code's settings.
func detect(p object) host.Host {
	event := p.text("hook_event_name")
	switch {
	case p.has("cursor_version"), p.has("workspace_roots") && !p.has("session_id", "sessionId"):
		return host.Cursor
	case p.has("toolName"):
		return host.Copilot
	case event == "BeforeTool" || event == "AfterTool":
		return host.Gemini
	case p.has("turn_id"):
		return host.Codex
	case p.has("timestamp"):
		return host.Copilot
	case p.has("tool") || p.object("input").has("tool"):
		return host.OpenCode
	case p.has("tool_name", "hook_event_name"):
		return host.Claude
	}
	return ""
}

func decode(h host.Host, p object) (call, error) {
	c := call{
		host:         h,
		phase:        phaseOf(p.text("hook_event_name", "hookEventName", "hookName")),
		event:        p.text("hook_event_name"),
		conversation: p.text("conversation_id", "session_id", "sessionId"),
		id:           p.text("tool_use_id"),
		cwd:          p.text("cwd"),
		tool:         p.text("tool_name", "toolName"),
		args:         unquoted(p.raw("tool_input", "toolArgs")),
		failed:       strings.HasSuffix(p.text("hook_event_name"), "Failure"),
	}
	switch h {
	case host.Claude:
		mcp := p.object("mcp_server")
		c.server, c.source = mcp.text("name"), mcp.text("source")
		c.exit = numberAfter(p.text("error"), "Exit code ")
	case host.Codex:
		// A patch typed into the shell comes again under a new id. It is still one call.
		if parent := p.text("parent_tool_use_id"); parent != "" && c.tool == "apply_patch" {
			c.id = parent
		}
	case host.Copilot:
		c.fromCopilot(p)
	case host.Cursor:
		c.fromCursor(p)
	case host.Gemini:
		c.fromGemini(p)
	case host.OpenCode:
		c.fromOpenCode(p)
	}
	if c.phase == unrelated {
		return c, nil
	}
	if c.tool == "" {
		return c, errors.New("the payload names no tool")
	}
	c.failed = c.failed || (c.exit != nil && *c.exit != 0)
	var err error
	c.cwd, err = filepath.Abs(localPath(c.cwd)) // without one, the folder that the host ran us in
	c.project = cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), c.cwd)
	return c, err
}

func phaseOf(event string) phase {
	switch strings.ToLower(event) {
	case "", "pretooluse", "beforetool", "beforeshellexecution", "beforemcpexecution", "beforereadfile":
		return before
	case "posttooluse", "posttoolusefailure", "aftertool", "aftermcpexecution":
		return after
	}
	return unrelated
}

func (c *call) fromCopilot(p object) {
	if c.phase == before && p.has("toolResult", "error") && !p.has("hook_event_name", "hookEventName") {
		c.phase = after
	}
	if c.event = "preToolUse"; c.phase == after {
		c.event = "postToolUse"
	}
	result := p.object("toolResult", "tool_result")
	c.failed = c.failed || p.has("error") || cmp.Or(result.text("resultType", "result_type"), "success") != "success"
	if text := result.text("textResultForLlm", "text_result_for_llm"); strings.HasSuffix(text, ">") {
		c.exit = numberAfter(text, " completed with exit code ")
	}
}

func (c *call) fromCursor(p object) {
	// Cursor runs a user's hooks in its own folder, and may report that as the call's.
	if home, _ := os.UserHomeDir(); c.cwd == "" || localPath(c.cwd) == filepath.Join(home, ".cursor") {
		for _, root := range canon.Elements(p.raw("workspace_roots")) {
			c.cwd, _ = asText(root)
			break
		}
	}
	switch p.text("hook_event_name") {
	case "beforeShellExecution":
		c.tool, c.args = "Shell", only(p, "command")
	case "beforeReadFile":
		c.tool, c.args = "Read", only(p, "file_path")
	case "beforeMCPExecution", "afterMCPExecution":
		c.server, c.launch = cmp.Or(p.text("mcp_server_name"), unknownServer), p.text("command", "url")
	default:
		tool, mcp := strings.CutPrefix(c.tool, "MCP:")
		if mcp {
			c.tool, c.server = tool, unknownServer
		}
		if c.tool == "Shell" || c.tool == "Read" || mcp {
			c.pair(mcp)
			c.id = "" // their own events have none, and the outcome must find that decision
		}
		c.exit = number(p.object("tool_output").raw("exitCode"))
	}
}

// pair notes the event that Cursor also sends for a shell, read or MCP call.
func (c *call) pair(mcp bool) {
	switch {
	case mcp && c.phase == after:
		c.event = "afterMCPExecution"
	case c.phase != before:
		return
	case mcp:
		c.event = "beforeMCPExecution"
	case c.tool == "Shell":
		c.event = "beforeShellExecution"
	default:
		c.event = "beforeReadFile"
	}
	c.paired = true
}

// only makes an arguments object of some of p's members.
func only(p object, keys ...string) json.RawMessage {
	var members []string
	for _, key := range keys {
		if p.has(key) {
			members = append(members, `"`+key+`":`+string(p[key]))
		}
	}
	if members == nil {
		return nil
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

func (c *call) fromGemini(p object) {
	if mcp := p.object("mcp_context"); mcp.has("server_name") {
		c.server, c.tool = mcp.text("server_name"), cmp.Or(mcp.text("tool_name"), c.tool)
		c.launch = mcp.text("command", "url")
		for _, arg := range canon.Elements(mcp.raw("args")) {
			word, _ := asText(arg)
			c.launch += " " + word
		}
	}
	response := p.object("tool_response")
	c.failed = response.has("error")
	if c.tool == "run_shell_command" {
		c.exit = numberAfter(response.text("llmContent"), "\nExit Code: ")
	}
	// Gemini offers the model this scheduling hint on every tool. It is no part of the action,
	// and a retry that drops it must still find its approval.
	if args, _ := parseObject(c.args); args.has("wait_for_previous") {
		delete(args, "wait_for_previous")
		c.args, _ = json.Marshal(args)
	}
}

// fromOpenCode reads what our plugin sends, and either version's callback arguments as they are.
func (c *call) fromOpenCode(p object) {
	if input := p.object("input"); !p.has("tool") {
		c.tool, c.conversation, c.id = input.text("tool"), input.text("sessionID"), input.text("callID")
		c.args, c.exit = p.object("output").raw("args"), number(p.object("output").object("metadata").raw("exit"))
		if input.has("args") {
			c.phase, c.args = after, input.raw("args")
		}
		return
	}
	c.tool, c.conversation, c.id = p.text("tool"), p.text("session", "sessionID"), p.text("id")
	c.args, c.exit = p.raw("args", "input"), number(p.raw("exit"))
	if p.text("event") == "after" || p.has("status") {
		c.phase, c.failed = after, cmp.Or(p.text("status"), "completed") != "completed"
	}
}

func number(digits []byte) *int {
	n, err := strconv.Atoi(string(digits))
	if err != nil {
		return nil
	}
	return &n
}

// numberAfter finds an exit status that a host reports only in prose.
func numberAfter(text, label string) *int {
	i := strings.LastIndex(text, label)
	if i < 0 {
		return nil
	}
	rest := text[i+len(label):]
	return number([]byte(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]))
}

// localPath undoes the URL form, /C:/Users, that Cursor gives Windows paths.
func localPath(path string) string {
	if runtime.GOOS == "windows" && len(path) > 2 && path[0] == '/' && path[2] == ':' {
		return filepath.FromSlash(path[1:])
	}
	return path
}
