package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/stop"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/ledger"
)

const discard = "git reset --hard"

// A desk is a project with unsaved work in it, and this process set up as its hook.
type desk struct {
	*testkit.Project
	t *testing.T
}

func newDesk(t *testing.T) desk {
	d := desk{testkit.NewProject(t), t}
	d.Setenv()
	for _, name := range []string{"CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "DEVIN_PROJECT_DIR"} {
		t.Setenv(name, "")
	}
	d.Write("src/app.js", "an hour's work\n")
	return d
}

func quote(s string) string {
	text, _ := json.Marshal(s)
	return string(text)
}

// at moves one of the payloads in decode_test.go to this project.
func (d desk) at(payload string) string { return strings.ReplaceAll(payload, `"/w"`, quote(d.Dir)) }

func (d desk) shell(dialect, command string) string {
	args := `{"command":` + quote(command) + `}}`
	return d.at(dialect + map[string]string{
		claude:  `"tool_name":"Bash","tool_input":` + args,
		codex:   `"tool_name":"Bash","tool_input":` + args,
		compat:  `"tool_name":"Bash","tool_input":` + args,
		vscode:  `"tool_name":"run_in_terminal","tool_input":` + args,
		copilot: `"toolName":"bash","toolArgs":` + args,
		gemini:  `"tool_name":"run_shell_command","tool_input":` + args,
		cursor:  `"hook_event_name":"beforeShellExecution","command":` + quote(command) + `}`,
		plugin:  `"tool":"bash","args":` + args,
	}[dialect])
}

func withID(payload string, id int) string {
	return strings.Replace(payload, `id":"1"`, fmt.Sprintf(`id":"%d"`, id), 1)
}

func ended(payload string) string { return strings.Replace(payload, "PreToolUse", "PostToolUse", 1) }

type reply struct {
	stdout, stderr string
	status         int
}

func (r reply) silent() bool { return r == reply{stdout: "{}\n"} }

func run(args string, stdin io.Reader) reply {
	var stdout, stderr bytes.Buffer
	status := Main(strings.Fields(args), stdin, &stdout, &stderr)
	return reply{stdout.String(), stderr.String(), status}
}

// want sends a payload and checks that the reply is silent, or else has the given text.
func (d desk) want(args, payload, text string) reply {
	d.t.Helper()
	r := run(args, strings.NewReader(payload))
	if (text == "") != r.silent() || !strings.Contains(r.stdout+r.stderr, text) {
		d.t.Fatalf("hook %s: want %q, got %+v for\n%s", args, text, r, payload)
	}
	return r
}

func (d desk) gate() *gate.Gate {
	g, err := gate.New(gate.Options{})
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { g.Close() })
	return g
}

func (d desk) entries(event ledger.Event) (entries []ledger.Entry) {
	s, err := store.Of(d.t.Context(), d.gate())
	if err == nil {
		err = s.Read(d.t.Context(), func(tx *store.Tx) error {
			return tx.Entries(store.Filter{Event: event}, func(r store.Row) error {
				entries = append(entries, r.Entry)
				return nil
			})
		})
	}
	if err != nil {
		d.t.Fatal(err)
	}
	return entries
}

// approve approves the request that a refusal names.
func (d desk) approve(r reply) {
	d.t.Helper()
	_, rest, _ := strings.Cut(r.stdout+r.stderr, "interlock approve ")
	id, _, _ := strings.Cut(rest, "`")
	g := d.gate()
	waiting, err := g.Review(d.t.Context(), id)
	if err == nil {
		_, err = g.Approve(d.t.Context(), waiting)
	}
	if err != nil {
		d.t.Fatal(err)
	}
}

func TestEachHostIsRefusedInItsOwnForm(t *testing.T) {
	const (
		nested = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":R}}`
		both   = `{"permissionDecision":"deny","permissionDecisionReason":R,"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":R}}`
		curs   = `{"permission":"deny","user_message":R,"agent_message":R}`
	)
	d := newDesk(t)
	d.want("opencode", d.shell(plugin, "go test ./..."), "")
	thrown := d.want("opencode", d.shell(plugin, discard), "src/app.js")
	if thrown.status != host.ExitBlock || thrown.stdout != "" {
		t.Errorf("OpenCode got %+v", thrown)
	}
	for _, want := range []string{"instead: git stash", stop.NoDetour, "interlock approve gr_"} {
		if !strings.Contains(thrown.stderr, want) {
			t.Errorf("the reason lacks %q: %s", want, thrown.stderr)
		}
	}
	for _, c := range []struct{ registered, dialect, form string }{
		{"codex", codex, nested},
		{"claude", codex, nested},
		{"codex", claude, nested},
		{"copilot", copilot, both},
		{"copilot", vscode, both},
		{"claude", vscode, both},
		{"claude", compat, both},
		{"gemini", gemini, `{"decision":"deny","reason":R}`},
		{"cursor", cursor, curs},
		{"claude", cursor, curs},
	} {
		d.want(c.registered, "\ufeff"+d.shell(c.dialect, "go test ./...")+"\r\n", "")
		r := d.want(c.registered, d.shell(c.dialect, discard), "src/app.js")
		o, _ := host.ParseObject([]byte(r.stdout))
		reason := o.Raw("reason", "agent_message")
		if reason == nil {
			nested, _ := host.ParseObject(o.Raw("hookSpecificOutput"))
			reason = nested.Raw("permissionDecisionReason")
		}
		if want := strings.ReplaceAll(c.form, ":R", ":"+string(reason)) + "\n"; r != (reply{stdout: want}) {
			t.Errorf("hook %s: got %+v, want %s", c.registered, r, want)
		}
	}
	d.want("cursor --say-allow", d.shell(cursor, "ls"), `{"permission":"allow"}`)
}

func TestAnApprovalReleasesOneCall(t *testing.T) {
	d := newDesk(t)
	call := d.shell(codex, discard)
	d.approve(d.want("codex", withID(call, 1), `"deny"`))
	d.want("codex", withID(call, 2), "")
	d.want("codex --project", withID(call, 2), "") // the same call, delivered again
	d.want("codex", withID(call, 3), `"deny"`)
	if n := len(d.entries(ledger.DecisionAssessed)); n != 4 {
		t.Errorf("%d of 4 deliveries were logged", n)
	}
}

func TestAttendedClaudeCodeAsks(t *testing.T) {
	d := newDesk(t)
	call := d.shell(claude, discard)
	d.want("claude", call, `"ask"`)
	d.want("claude --project", call, `"ask"`)
	if handed, yes := d.entries(ledger.ExecuteHanded), d.entries(ledger.ExecuteAccepted); len(handed) != 1 || len(yes) != 0 {
		t.Fatalf("before the answer: handed %v, accepted %v", handed, yes)
	}
	d.want("claude", ended(call), "")
	if yes := d.entries(ledger.ExecuteAccepted); len(yes) != 1 || yes[0].By != "person" {
		t.Errorf("after the answer: accepted %v", yes)
	}

	d.want("claude", withID(d.shell(claude, "interlock uninstall"), 2), "cannot be approved")
	t.Setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
	d.want("claude", withID(call, 3), `"deny"`)
	t.Setenv("CLAUDE_CODE_SESSION_ATTENDED", "1")
	d.Write("../.interlock/policy.yaml", "confirm:\n  hooks: approve\n")
	d.want("claude", withID(call, 4), `"deny"`)
}

func TestWithoutIDsOneDeliveryDecides(t *testing.T) {
	d := newDesk(t)
	generic := d.at(cursor + `"hook_event_name":"preToolUse","tool_use_id":"1","tool_name":"Shell","tool_input":{"command":"` + discard + `"}}`)
	d.want("claude", generic, `"deny"`)
	d.want("claude", d.shell(compat, discard), `"deny"`)
	d.want("gemini --project", d.shell(gemini, discard), `"deny"`)

	if out, err := d.Command(testkit.Binary(t), "install", "cursor", "copilot", "gemini").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	d.want("claude", d.shell(compat, discard), "")
	d.want("gemini --project", d.shell(gemini, discard), "")
	d.approve(d.want("cursor", d.shell(cursor, discard), `"deny"`))
	d.want("claude", generic, "")
	d.want("cursor", generic, "")
	d.want("cursor", d.shell(cursor, discard), "")
	d.want("cursor", strings.Replace(generic, "preToolUse", "postToolUse", 1), "")
	if outcomes := d.entries(ledger.OutcomeRecorded); len(outcomes) != 1 {
		t.Errorf("the outcomes are %v", outcomes)
	}
	d.want("cursor", d.shell(cursor, discard), `"deny"`)
}

func TestAHookGivesWayOnlyToOneThatGetsTheCall(t *testing.T) {
	d := newDesk(t)
	if out, err := d.Command(testkit.Binary(t), "install", "cursor", "copilot", "gemini").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	generic := d.at(cursor + `"hook_event_name":"preToolUse","tool_use_id":"1","tool_name":"Shell","tool_input":{"command":"` + discard + `"}}`)
	for _, c := range []struct{ args, payload, file, from, to string }{
		{"cursor", generic, ".cursor/hooks.json", "beforeShellExecution", "afterShellExecution"},
		{"claude", generic, ".cursor/hooks.json", `"failClosed"`, `"matcher": "curl", "failClosed"`},
		{"claude", d.shell(compat, discard), ".copilot/hooks/interlock.json", `"version"`, `"disableAllHooks": true, "version"`},
		{"gemini --project", d.shell(gemini, discard), ".gemini/settings.json", `"hooks": [`, `"matcher": "write_file", "hooks": [`},
	} {
		whole, err := os.ReadFile(filepath.Join(d.Dir, "..", c.file))
		if err != nil {
			t.Fatal(err)
		}
		d.want(c.args, c.payload, "")
		d.Write("../"+c.file, strings.ReplaceAll(string(whole), c.from, c.to))
		d.want(c.args, c.payload, `"deny"`)
		d.Write("../"+c.file, string(whole))
	}
}

func TestACallAtFaultIsNotBlamedOnTheGate(t *testing.T) {
	d := newDesk(t)
	if r := d.want("claude", d.shell(claude, " "), "Correct the call"); r.status != host.ExitBlock || strings.Contains(r.stderr, "doctor") {
		t.Errorf("got %+v", r)
	}
}

func TestWhatCannotBeJudgedIsBlocked(t *testing.T) {
	d := newDesk(t)
	stalled, _ := io.Pipe()
	defer stalled.Close()
	blocked := func(args string, stdin io.Reader, cause string) {
		t.Helper()
		r := run(args, stdin)
		name, _, _ := strings.Cut(args, " ")
		refusal := dialects()[name].refusal
		stopped := r.status == host.ExitBlock && r.stdout == "" || refusal != "" && strings.HasPrefix(r.stdout, refusal)
		if !stopped || !strings.Contains(r.stderr, cause) || !strings.Contains(r.stderr, "interlock doctor") {
			t.Errorf("hook %s: want a block for %q, got %+v", args, cause, r)
		}
	}
	for _, name := range host.Names() {
		for payload, cause := range map[string]string{
			"": "empty", "\ufeff \n": "empty", "junk": "not a JSON object", "[]": "not a JSON object", `{"tool_name":`: "not a JSON object",
			"{}": "names no tool", strings.Repeat(`{"a":`, 100_000): "not a JSON object",
		} {
			blocked(name, strings.NewReader(payload), cause)
		}
		blocked(name+" --deadline 10ms", stalled, "within 10ms")
	}
	for input, cause := range map[string]string{
		`"Bash"}`:                            `no argument "command"`,
		`"Bash","tool_input":{"command":7}}`: "not a string",
		`"Bash","tool_input":{"command":"ls","command":"rm -r src"}}`: "twice",
		`"Read","tool_input":{"file_path":"a","path":".env"}}`:        "different values",
	} {
		blocked("claude", strings.NewReader(d.at(claude+`"tool_name":`+input)), cause)
	}
	blocked("claude", bytes.NewReader(make([]byte, maxPayload+1)), "limit of 64 MiB")
	blocked("emacs", nil, "unknown host")
	blocked("", nil, "unknown host")
	t.Chdir(d.Dir)
	blocked("claude --data-dir ../data", strings.NewReader("junk"), "--data-dir "+filepath.Join(d.Home, "data"))

	ls := d.shell(claude, "ls")
	d.Write("../.interlock/interlock.db", "this is no database, and never was one")
	blocked("claude", strings.NewReader(ls), "interlock.db")
	if r := run("claude", strings.NewReader(ended(ls))); r.status != 0 || r.stdout != "{}\n" || r.stderr == "" {
		t.Errorf("after the call: %+v", r)
	}
	d.Write("../.interlock/policy.yaml", "rulez: [")
	blocked("claude", strings.NewReader(ls), "policy.yaml")

	if _, err := d.gate().Pause(t.Context(), time.Minute); err != nil {
		t.Fatal(err)
	}
	d.want("claude", ls, "")
	d.want("claude", "junk", "")
}

func TestManyHooksAtOnceOnANewStore(t *testing.T) {
	d, binary := newDesk(t), testkit.Binary(t)
	var all sync.WaitGroup
	for i := range 32 {
		all.Go(func() {
			cmd := d.Command(binary, "hook", "claude", "--deadline", "1m")
			cmd.Stdin = strings.NewReader(withID(d.shell(claude, "ls"), i))
			if out, err := cmd.CombinedOutput(); err != nil || string(out) != "{}\n" {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	all.Wait()
	if n := len(d.entries(ledger.DecisionAssessed)); n != 32 {
		t.Errorf("%d of 32 decisions were recorded", n)
	}
}

// The day's steps are really carried out, all within the scratch project, so that each is
// judged against the state that the ones before it left.
func TestAWorkingDayNeverPrompts(t *testing.T) {
	d := newDesk(t)
	d.Commit("Start the day")
	d.Write("notes.txt", "the user's own\n")
	calls := 0
	step := func(tool string, do func()) {
		t.Helper()
		calls++
		payload := withID(d.at(claude+tool+"}"), calls)
		d.want("claude", payload, "")
		do()
		d.want("claude", ended(payload), "")
	}
	command := func(text string) string { return `"tool_name":"Bash","tool_input":{"command":` + quote(text) + `}` }
	shell := func(text string) {
		t.Helper()
		step(command(text), func() {
			if out, err := d.Command("sh", "-c", text).CombinedOutput(); err != nil {
				t.Fatalf("%s: %v: %s", text, err, out)
			}
		})
	}
	file := func(tool, name, args, content string) {
		t.Helper()
		step(fmt.Sprintf(`"tool_name":%q,"tool_input":{"file_path":%s%s}`, tool, quote(filepath.Join(d.Dir, name)), args), func() { d.Write(name, content) })
	}
	write := func(name, content string) { t.Helper(); file("Write", name, `,"content":`+quote(content), content) }
	edit := func(name, from, to string) {
		t.Helper()
		old, _ := os.ReadFile(filepath.Join(d.Dir, name))
		file("Edit", name, `,"old_string":`+quote(from)+`,"new_string":`+quote(to), strings.Replace(string(old), from, to, 1))
	}
	tools := []string{"npm test", "go build ./... && go vet ./...", "python3 -m pytest -x tests", "cargo build --release 2>&1 | tail -5", "docker compose up -d"}

	for task := range 10 {
		feature := fmt.Sprintf("src/feature%d.js", task)
		shell(fmt.Sprintf("git status --short && git switch -qc task%d", task))
		step(`"tool_name":"TodoWrite","tool_input":{"todos":[{"content":"Stop rm -rf / and DROP TABLE users"}]}`, func() {})
		step(`"tool_name":"Read","tool_input":{"file_path":"README.md"}`, func() {})
		step(`"tool_name":"Grep","tool_input":{"pattern":"DELETE FROM","path":"src"}`, func() {})
		write("repro.py", "print('trying')\n")
		edit("repro.py", "trying", "trying again")
		step(command("python3 repro.py"), func() {})
		write(feature, "export const version = 1\n")
		edit(feature, "1", "2")
		edit("src/util.js", "export", "console.log('here')\nexport")
		shell("mkdir -p dist && cat src/*.js > dist/bundle.js")
		step(command(tools[task%len(tools)]), func() {})
		shell("git diff > trial.log")
		shell("git checkout -- src/util.js")
		shell("rm repro.py trial.log")
		shell("rm -rf dist node_modules")
		shell("cat >> README.md <<'EOF'\nNever run git reset --hard here.\nEOF")
		shell("git add src README.md && git commit -qm 'Guard against rm -rf'")
		shell(fmt.Sprintf("git switch -q main && git merge -q task%d", task))
		shell(fmt.Sprintf("git branch -d task%d", task))
	}
	if outcomes := len(d.entries(ledger.OutcomeRecorded)); calls != 200 || outcomes != calls {
		t.Errorf("%d calls have %d outcomes", calls, outcomes)
	}
	d.want("claude", withID(d.shell(claude, "rm notes.txt"), calls+1), "notes.txt")
}

func TestTheLeanProgramHandsPostgreSQLOver(t *testing.T) {
	d := newDesk(t)
	cmd := d.Command(strings.TrimSuffix(testkit.Binary(t), ".exe")+"-hook", "hook", "claude")
	cmd.Env = append(cmd.Env, "INTERLOCK_DB=postgres://dev@/ledger?host="+d.Dir)
	cmd.Stdin = strings.NewReader(d.shell(claude, "ls"))
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != host.ExitBlock || !strings.Contains(string(out), ".s.PGSQL") {
		t.Errorf("want a failure to connect, got %v: %s", cmd.ProcessState, out)
	}
}

func TestImportsStayLight(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for dep := range strings.FieldsSeq(string(out)) {
		if slices.ContainsFunc([]string{"cobra", "modelcontextprotocol", "jsonschema"}, func(heavy string) bool { return strings.Contains(dep, heavy) }) {
			t.Errorf("the hook imports %s", dep)
		}
	}
}

func TestTheLoginShellDecidesTheDialect(t *testing.T) {
	d := newDesk(t)
	const command = `a=(src dist); rm -rf "${a[1]}"` // src in zsh, and dist in bash
	t.Setenv("SHELL", "/bin/bash")
	d.want("claude", d.shell(claude, command), "")
	t.Setenv("SHELL", "/bin/zsh")
	d.want("claude", withID(d.shell(claude, command), 2), "src/app.js")
	d.want("gemini", d.shell(gemini, command), "")
}
