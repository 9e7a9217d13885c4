package host

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/confedit"
)

var codex = Host{
	Name: "codex", Title: "Codex",
	Markers: []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX"},
	Dirs:    [2]string{"${CODEX_HOME:-~/.codex}", "./.codex"},
	// Reported up to 0.153.3 (openai/codex#33986, #40348). The release that mended it is not
	// known, so this is the oldest that has been seen to pass the folder on.
	Least: Version{"0.177.3", "may not tell the hook which folder a command runs in, so that it is judged in the wrong one"},

	Hooks: Hooks{
		files: []File{{Path: "hooks.json", Key: "hooks"}},
		Events: []Event{
			{"PreToolUse", Before, "", systemMessage},
			{"PostToolUse", After, additionalContext, systemMessage},
			{"Stop", TurnEnd, "", systemMessage},
		},
		Grouped: true, entry: closedEntry, obstacle: codexObstacle, Reviewed: true,
	},
	MCP: MCP{
		files:    []File{{Path: "config.toml", Key: "mcp_servers"}},
		Spelling: Spelling{Headers: "http_headers", Bearer: "bearer_token_env_var", EnvHeaders: "env_http_headers", PassOn: "env_vars"},
	},
	Tools: Tools{Run: "Bash", Read: "view_image", Patch: "apply_patch", Inert: "list_dir spawn_agent update_plan request_user_input tool_search web_search"},
	lends: true,
	Shell: Shell{Login: true, OpenStdin: true},

	sample:  `{"session_id":$SESSION,"cwd":$DIR,"hook_event_name":"PreToolUse","turn_id":"1","tool_name":"Bash","tool_input":{"command":$COMMAND}}`,
	sent:    func(p Object) bool { return p.Has("turn_id") },
	decode:  decodeCodex,
	Replies: Replies{refusal: claudeRefusal},
}

// A patch that is typed into the shell comes a second time as that patch, under a new id.
// Both must be the same call and the same action.
func decodeCodex(c *Call, p Object) {
	if parent := p.Text("parent_tool_use_id"); parent != "" && c.Tool == "apply_patch" {
		c.ID = parent
	}
	if text, ok := heredocPatch(c.arguments().Text("command")); ok && c.Tool == "Bash" {
		c.Tool, c.Args = "apply_patch", Members{"command", text}.encode()
	}
}

// heredocPatch returns the patch of a command that does nothing but feed one to apply_patch.
func heredocPatch(command string) (string, bool) {
	first, rest, _ := strings.Cut(strings.TrimSpace(command), "\n")
	word, ok := strings.CutPrefix(first, "apply_patch <<")
	word = strings.TrimSpace(word)
	tag := strings.Trim(word, `'"`)
	if !ok || tag == "" || strings.Trim(tag, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
		return "", false
	}
	text, tail, closed := strings.Cut(rest+"\n", "\n"+tag+"\n")
	literal := word == "'"+tag+"'" || word == `"`+tag+`"` || (word == tag && !strings.ContainsAny(text, "$`\\"))
	return text, closed && tail == "" && literal && strings.HasPrefix(text, "*** Begin Patch")
}

func codexObstacle(p Places, h *Host, s Scope) *Obstacle {
	file := filepath.Join(p.Dir(h, User), "config.toml")
	if off := switchedOff(confedit.Path{"features", "hooks"}, false, file); off != nil {
		return off
	}
	config := settings(file)
	var level string
	if config.Get(confedit.Path{"projects", p.Project, "trust_level"}, &level); s == Project && level != "trusted" {
		return &Obstacle{
			Cause: "Codex ignores this project's hooks until the folder is trusted",
			Fix:   "Start `codex` here, trust the folder, and accept the hooks under \"Hooks need review\"",
		}
	}
	review := &Obstacle{
		Cause: "Codex skips a new or changed hook, without a word, until you accept it",
		Fix:   "Start `codex` and accept interlock's hooks under \"Hooks need review\"",
	}
	hooks, _ := p.InstalledHooks(h, s)
	i := slices.IndexFunc(hooks, func(k Hook) bool { return k.Event == "PreToolUse" })
	if i < 0 {
		return review
	}
	state := confedit.Path{"hooks", "state", fmt.Sprintf("%s:pre_tool_use:%s:%s", p.HookFile(h, s).Path, hooks[i].At[2], hooks[i].At[4])}
	if !config.Has(state.To("trusted_hash")) {
		return review
	}
	return switchedOff(state.To("enabled"), false, file)
}
