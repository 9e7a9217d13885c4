package hook

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/host"
)

// Each is the start of a host's payload, before the call's own members.
const (
	claude  = `{"session_id":"s","cwd":"/w","hook_event_name":"PreToolUse","tool_use_id":"1",`
	codex   = claude + `"turn_id":"t",`
	vscode  = claude + `"timestamp":"now",`
	compat  = `{"session_id":"s","cwd":"/w","hook_event_name":"PreToolUse","timestamp":"now",`
	copilot = `{"sessionId":"s","cwd":"/w","timestamp":1,`
	gemini  = `{"session_id":"s","cwd":"/w","hook_event_name":"BeforeTool","timestamp":"now",`
	cursor  = `{"conversation_id":"s","cursor_version":"3","workspace_roots":["/w"],`
	plugin  = `{"session":"s","id":"1","cwd":"/w",`

	aPatch = `*** Begin Patch\n*** Delete File: a\n*** End Patch`
)

func named(t *testing.T, name string) *host.Host {
	t.Helper()
	h, err := host.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func decodeText(t *testing.T, payload string) (host.Call, error) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the payloads hold Unix paths")
	}
	p, err := readPayload(strings.NewReader(payload))
	if err != nil {
		return host.Call{}, err
	}
	return named(t, "claude").Decode(p)
}

func TestCallsBecomeActions(t *testing.T) {
	const (
		ls      = `{"kind":"shell","cwd":"/w","command":"ls"}`
		lsBelow = `{"kind":"shell","cwd":"/w/sub","command":"ls"}`
		wrote   = `{"kind":"file","cwd":"/w","op":"write","path":"a","content":"x"}`
		edited  = `{"kind":"file","cwd":"/w","op":"edit","path":"a","edits":[{"old":"x","new":"y"}]}`
		looked  = `{"kind":"file","cwd":"/w","op":"read","path":"a"}`
		patched = `{"kind":"file","cwd":"/w","op":"patch","content":"` + aPatch + `"}`
	)
	for _, c := range []struct {
		host, payload, action string
	}{
		{"claude", claude + `"tool_name":"Bash","tool_input":{"command":"ls","Command":"x","cwd":"/tmp","description":"d"}}`, ls},
		{"claude", claude + `"tool_name":"Monitor","tool_input":{"command":"ls"}}`, ls},
		{"claude", claude + `"tool_name":"PowerShell","tool_input":{"command":"ls"}}`, `{"kind":"shell","cwd":"/w","command":"ls","shell":"powershell"}`},
		{"claude", claude + `"tool_name":"Write","tool_input":{"file_path":"a","content":"x"}}`, wrote},
		{"claude", claude + `"tool_name":"Edit","tool_input":{"file_path":"a","old_string":"x","new_string":"y","replace_all":false}}`, edited},
		{"claude", claude + `"tool_name":"Edit","tool_input":{"file_path":"a","old_string":"","new_string":"x"}}`, wrote},
		{"claude", claude + `"tool_name":"MultiEdit","tool_input":{"file_path":"a","edits":[{"old_string":"x","new_string":"y"}]}}`, edited},
		{"claude", claude + `"tool_name":"NotebookEdit","tool_input":{"notebook_path":"a","new_source":"x"}}`, `{"kind":"file","cwd":"/w","op":"edit","path":"a","content":"x"}`},
		{"claude", claude + `"tool_name":"Grep","tool_input":{"pattern":"x","path":"a"}}`, looked},
		{"claude", claude + `"tool_name":"Grep","tool_input":{"pattern":"x","glob":".env"}}`, `{"kind":"tool","cwd":"/w","server":"claude","tool":"Grep","arguments":{"glob":".env"}}`},
		{"claude", claude + `"tool_name":"TodoWrite","tool_input":{"todos":["DROP TABLE a"]}}`, `{"kind":"tool","cwd":"/w","server":"claude","tool":"TodoWrite"}`},
		{"claude", claude + `"tool_name":"Novel","tool_input":{"n":9007199254740993}}`, `{"kind":"tool","cwd":"/w","tool":"Novel","arguments":{"n":9007199254740993}}`},
		{"claude", claude + `"tool_name":"ExitWorktree","tool_input":{"discard_changes":true}}`, `{"kind":"tool","cwd":"/w","tool":"ExitWorktree","arguments":{"discard_changes":true},"destructive":true}`},
		{"claude", claude + `"conversation_id":"s","workspace_roots":[],"tool_name":"Bash","tool_input":{"command":"ls"}}`, ls},
		{"codex", codex + `"tool_name":"Bash","tool_input":{"command":"ls"}}`, `{"kind":"shell","cwd":"/w","command":"ls","open_stdin":true}`},
		{"codex", codex + `"tool_name":"apply_patch","tool_input":{"command":"` + aPatch + `\n"}}`, patched},
		{"codex", codex + `"tool_name":"Bash","tool_input":{"command":"apply_patch <<'EOF'\n` + aPatch + `\nEOF\n"}}`, patched},
		{"copilot", copilot + `"toolName":"bash","toolArgs":"{\"command\":\"ls\"}"}`, ls},
		{"copilot", copilot + `"toolName":"write_bash","toolArgs":{"shellId":"0","input":"ls"}}`, ls},
		{"copilot", copilot + `"toolName":"write_bash","toolArgs":{"input":"ls{enter}"}}`, ls},
		{"copilot", copilot + `"toolName":"write_bash","toolArgs":{"input":""}}`, `{"kind":"tool","cwd":"/w","tool":"write_bash","arguments":{"input":""}}`},
		{"copilot", copilot + `"toolName":"str_replace_editor","toolArgs":{"command":"view","path":"a"}}`, looked},
		{"copilot", copilot + `"toolName":"str_replace_editor","toolArgs":{"command":"create","path":"a","file_text":"x"}}`, wrote},
		{"copilot", copilot + `"toolName":"str_replace_editor","toolArgs":{"command":"str_replace","path":"a","old_str":"x","new_str":"y"}}`, edited},
		{"copilot", copilot + `"toolName":"create","toolArgs":{"path":"a","file_text":"x"}}`, wrote},
		{"copilot", copilot + `"toolName":"edit","toolArgs":{"path":"a","old_str":"x","new_str":"y"}}`, edited},
		{"copilot", copilot + `"toolName":"apply_patch","toolArgs":"` + aPatch + `"}`, patched},
		{"copilot", compat + `"tool_name":"Write","tool_input":{"path":"a","file_text":"x"}}`, wrote},
		{"copilot", compat + `"tool_name":"Edit","tool_input":"` + aPatch + `"}`, patched},
		{"copilot", vscode + `"tool_name":"run_in_terminal","tool_input":{"command":"ls"}}`, ls},
		{"copilot", vscode + `"tool_name":"create_file","tool_input":{"filePath":"a","content":"x"}}`, wrote},
		{"copilot", vscode + `"tool_name":"replace_string_in_file","tool_input":{"filePath":"a","oldString":"x","newString":"y"}}`, edited},
		{"copilot", vscode + `"tool_name":"apply_patch","tool_input":{"input":"` + aPatch + `"}}`, patched},
		{"copilot", vscode + `"tool_name":"multi_replace_string_in_file","tool_input":{"replacements":[{"filePath":"a","oldString":"x\nz","newString":"y"}]}}`,
			`{"kind":"file","cwd":"/w","op":"patch","content":"*** Begin Patch\n*** Update File: a\n@@\n-x\n-z\n+y\n*** End Patch"}`},
		{"gemini", gemini + `"tool_name":"run_shell_command","tool_input":{"command":"ls","dir_path":"sub"}}`, lsBelow},
		{"gemini", gemini + `"tool_name":"replace","tool_input":{"file_path":"a","old_string":"x","new_string":"y"}}`, edited},
		{"gemini", gemini + `"tool_name":"mcp_fs_write","tool_input":{"a":1,"wait_for_previous":true},"mcp_context":{"server_name":"fs","tool_name":"write"}}`,
			`{"kind":"tool","cwd":"/w","tool":"write","arguments":{"a":1}}`},
		{"cursor", cursor + `"hook_event_name":"beforeShellExecution","command":"ls","cwd":""}`, `{"kind":"shell","cwd":"/w","command":"ls","open_stdin":true}`},
		{"cursor", cursor + `"hook_event_name":"preToolUse","tool_name":"Shell","tool_input":{"command":"ls","working_directory":"/w/sub"}}`,
			`{"kind":"shell","cwd":"/w/sub","command":"ls","open_stdin":true}`},
		{"cursor", cursor + `"hook_event_name":"beforeReadFile","file_path":"a","content":"private"}`, looked},
		{"cursor", cursor + `"hook_event_name":"preToolUse","tool_name":"Delete","tool_input":{"file_path":"a"}}`, `{"kind":"file","cwd":"/w","op":"delete","path":"a"}`},
		{"cursor", cursor + `"hook_event_name":"beforeMCPExecution","tool_name":"read","tool_input":"{\"a\":1}","command":"rm -rf x"}`, `{"kind":"tool","cwd":"/w","tool":"read","arguments":{"a":1}}`},
		{"opencode", plugin + `"tool":"shell","args":{"command":"ls","workdir":"sub"}}`, lsBelow},
		{"opencode", plugin + `"tool":"read","args":{"filePath":"a"}}`, looked},
		{"opencode", plugin + `"tool":"write","args":{"path":"a","content":"x"}}`, wrote},
		{"opencode", plugin + `"tool":"patch","args":{"patchText":"` + aPatch + `"}}`, patched},
		{"opencode", `{"cwd":"/w","input":{"tool":"bash","sessionID":"s"},"output":{"args":{"command":"ls"}}}`, ls},
	} {
		got, err := decodeText(t, c.payload)
		if err != nil || got.Host.Name != c.host || got.Phase != host.Before || got.Conversation != "s" {
			t.Errorf("%s\nis %+v (%v)", c.payload, got, err)
			continue
		}
		action, err := actionOf(got)
		if text, _ := json.Marshal(action); err != nil || string(text) != c.action {
			t.Errorf("%s\n got %s (%v)\nwant %s", c.payload, text, err, c.action)
		}
	}
}

func TestOnlyAPlainHeredocIsAPatch(t *testing.T) {
	const patch = "*** Begin Patch\n+$(date)\n*** End Patch"
	for _, command := range []string{
		"apply_patch <<EOF\n" + patch + "\nEOF",
		"apply_patch <<'EOF'\n" + patch + "\nEOF\nrm -r src\nEOF",
		"apply_patch <<'EOF' && rm -r src\n" + patch + "\nEOF",
		"apply_patch <<'EOF'\n" + patch,
	} {
		c, err := decodeText(t, codex+`"tool_name":"Bash","tool_input":{"command":`+quote(command)+`}}`)
		if err != nil || c.Class() != host.Run {
			t.Errorf("%q passed for a patch", command)
		}
	}
}

func TestOutcomes(t *testing.T) {
	for payload, want := range map[string]string{
		`{"hook_event_name":"PostToolUse","tool_name":"Bash"}`:                                                                              "false null",
		`{"hook_event_name":"PostToolUseFailure","tool_name":"Bash","error":"Exit code 7\noops"}`:                                           "true 7",
		`{"hook_event_name":"AfterTool","tool_name":"run_shell_command","tool_response":{"llmContent":"Output: x\nExit Code: 3\nPGID: 1"}}`: "true 3",
		copilot + `"toolName":"bash","toolResult":{"resultType":"success","textResultForLlm":"<shellId: 2 completed with exit code 1>"}}`:   "true 1",
		copilot + `"toolName":"view","error":"no such file"}`:                                                                               "true null",
		cursor + `"hook_event_name":"postToolUse","tool_name":"Shell","tool_output":"{\"exitCode\":0}"}`:                                    "false 0",
		plugin + `"event":"after","tool":"bash","exit":2}`:                                                                                  "true 2",
		plugin + `"event":"after","tool":"read","status":"error"}`:                                                                          "true null",
	} {
		c, err := decodeText(t, payload)
		failed, _ := json.Marshal(c.Failed)
		exit, _ := json.Marshal(c.Exit)
		if got := string(failed) + " " + string(exit); err != nil || c.Phase != host.After || got != want {
			t.Errorf("%s: got %s in phase %d (%v), want %s", payload, got, c.Phase, err, want)
		}
	}
}

func TestMCPNamesAndWhoGatesThem(t *testing.T) {
	const servers = `{"my-db":{"command":"db"},"safe":{"command":"/bin/interlock","args":["proxy","--","x"]},"twice":{"command":"/bin/interlock","args":["proxy","--","x"]}}`
	home := t.TempDir()
	places := host.Places{Home: home, Project: filepath.Join(home, "p"), Getenv: func(string) string { return "" }}
	for name, content := range map[string]string{
		".claude.json":             `{"mcpServers":` + servers + `}`,
		".copilot/mcp-config.json": `{"mcpServers":` + servers + `}`,
		".gemini/settings.json":    `{"mcpServers":` + servers + `}`,
		".codex/config.toml":       "[mcp_servers.my-db]\ncommand='db'\n[mcp_servers.interlock]\ncommand='impostor'",
		"p/.mcp.json":              `{"mcpServers":{"twice":{"command":"x"},"team":{"command":"interlock","args":["proxy"]},"off":{"command":"interlock","args":["proxy"],"disabled":true}}}`,
	} {
		path := filepath.Join(home, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for payload, want := range map[string]string{
		claude + `"tool_name":"mcp__my-db__run__it"}`:                                               "my-db run__it",
		claude + `"tool_name":"mcp__my_db__run","mcp_server":{"name":"my.db"}}`:                     "my.db run",
		claude + `"tool_name":"mcp__safe__run"}`:                                                    "safe run, gated",
		claude + `"tool_name":"mcp__safe__run","mcp_server":{"name":"safe","source":"plugin"}}`:     "safe run",
		claude + `"tool_name":"mcp__team__run","mcp_server":{"name":"team","source":"project"}}`:    "team run, gated",
		claude + `"tool_name":"mcp__team__run","mcp_server":{"name":"team","source":"plugin"}}`:     "team run",
		copilot + `"toolName":"off-run"}`:                                                           "off run",
		claude + `"tool_name":"mcp__twice__run"}`:                                                   "twice run",
		claude + `"tool_name":"mcp__interlock__assess"}`:                                            "interlock assess, gated",
		claude + `"tool_name":"WebFetch"}`:                                                          "claude WebFetch",
		codex + `"tool_name":"mcp__my_db__run"}`:                                                    "my-db run",
		codex + `"tool_name":"mcp__interlock__run"}`:                                                "mcp run",
		copilot + `"toolName":"my-db-run-it"}`:                                                      "my-db run-it",
		copilot + `"toolName":"safe-run"}`:                                                          "safe run, gated",
		copilot + `"toolName":"web_fetch"}`:                                                         "copilot web_fetch",
		vscode + `"tool_name":"mcp_safe_run"}`:                                                      "safe run, gated",
		plugin + `"tool":"db_run_it"}`:                                                              "db run_it",
		cursor + `"hook_event_name":"beforeMCPExecution","tool_name":"run"}`:                        "mcp run",
		gemini + `"tool_name":"x","mcp_context":{"server_name":"safe","command":"x"}}`:              "safe x",
		gemini + `"tool_name":"x","mcp_context":{"server_name":"safe","command":"/bin/interlock"}}`: "safe x, gated",
	} {
		c, err := decodeText(t, payload)
		server, tool, gated := c.Resolve(places)
		if got := server + " " + tool + map[bool]string{true: ", gated"}[gated]; err != nil || got != want {
			t.Errorf("%s: got %q (%v), want %q", payload, got, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(cursor + `"hook_event_name":"beforeMCPExecution","tool_name":"read","tool_input":"{\"a\":1}"}`)
	f.Add(codex + `"tool_name":"Bash","tool_input":{"command":"apply_patch <<'EOF'\n` + aPatch + `\nEOF\n"}}`)
	f.Add(vscode + `"tool_name":"multi_replace_string_in_file","tool_input":{"replacements":[1,{}]}}`)
	f.Fuzz(func(t *testing.T, payload string) {
		c, err := decodeText(t, payload)
		if err != nil {
			return
		}
		if a, err := actionOf(c); err == nil && a.Arguments != nil && !json.Valid(a.Arguments) {
			t.Errorf("the arguments became %s", a.Arguments)
		}
	})
}
