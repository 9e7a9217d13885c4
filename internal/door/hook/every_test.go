package hook

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/ledger"
)

// A talk is one host's conversation at a desk.
type talk struct {
	desk
	dialect
	host  *host.Host
	calls int
}

func (k *talk) fill(payload, subject string) string {
	return strings.NewReplacer("$DIR", quote(k.Dir), "$ID", quote(strconv.Itoa(k.calls)),
		"$PATH", quote(filepath.Join(k.Dir, subject)), "$COMMAND", quote(subject)).Replace(payload)
}

func (k *talk) send(payload, subject string) reply {
	return run(k.host.Name, strings.NewReader(k.fill(payload, subject)))
}

// passes sends a call that must pass in silence, does its work, and returns the reply to its outcome.
func (k *talk) passes(call exchange, subject string, work func()) reply {
	k.t.Helper()
	k.calls++
	if r := k.send(call.before, subject); r != (reply{stdout: k.silence}) {
		k.t.Fatalf("%s did not pass in silence: %+v", subject, r)
	}
	work()
	r := k.send(call.after, subject)
	if r.status != 0 || r.stderr != "" {
		k.t.Fatalf("after %s: %+v", subject, r)
	}
	return r
}

func (k *talk) stops(call exchange, subject, why string) reply {
	k.t.Helper()
	k.calls++
	r := k.send(call.before, subject)
	k.refused(r, why)
	return r
}

func (k *talk) refused(r reply, why string) {
	k.t.Helper()
	ignoresStatus := k.host.Name == "antigravity" || k.host.Name == "cline"
	printed := k.refusal != "" && r.status == 0 && strings.HasPrefix(r.stdout, k.refusal) && strings.Contains(r.stdout, why)
	byStatus := !ignoresStatus && r.status == 2 && strings.Contains(r.stderr, why)
	if !printed && !byStatus {
		k.t.Fatalf("want a refusal that says %q, got %+v", why, r)
	}
}

func (d desk) interlock(args ...string) string {
	d.t.Helper()
	out, err := d.Command(testkit.Binary(d.t), args...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("interlock %s: %v: %s", args, err, out)
	}
	return string(out)
}

// settingsFiles returns the files in the home, other than the project's, the gate's and backups.
func (d desk) settingsFiles() map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(d.Home, func(path string, entry fs.DirEntry, err error) error {
		if path == d.Dir || filepath.Base(path) == ".interlock" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, ".interlock-backup") {
			content, _ := os.ReadFile(path)
			files[path] = string(content)
		}
		return err
	})
	if err != nil {
		d.t.Fatal(err)
	}
	return files
}

type crashingInput struct{}

func (crashingInput) Read([]byte) (int, error) { panic("a bug") }

func TestEveryHost(t *testing.T) {
	all := dialects()
	for _, name := range host.Names() {
		if _, ok := all[name]; !ok {
			t.Errorf("%s has no dialect here", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			first, _, _ := strings.Cut(name, "/")
			k := &talk{desk: newDesk(t), dialect: all[name], host: named(t, first)}
			t.Chdir(k.Dir) // for the hosts that send no folder
			if k.host.Name == "devin" {
				t.Setenv("DEVIN_PROJECT_DIR", k.Dir)
			}
			t.Setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
			k.Env = append(k.Env, "CLAUDE_CODE_SESSION_ATTENDED=0")
			k.Write(".env", "KEY=1\n")
			if k.settings != "" {
				k.Write("../"+k.settings, k.content)
			}
			before := k.settingsFiles()
			k.interlock("install", first)

			k.converse()
			k.undoes()
			k.refused(run(first, strings.NewReader("junk")), "not a JSON object")
			k.refused(run(first, strings.NewReader("{}")), "names no tool")
			k.refused(run(first, crashingInput{}), "internal error")
			k.failsClosed()

			k.interlock("uninstall", first)
			if after := k.settingsFiles(); !maps.Equal(after, before) {
				t.Errorf("uninstall left\n%q\nwant\n%q", after, before)
			}
		})
	}
}

func (k *talk) converse() {
	k.passes(k.command, "go test ./...", func() {})
	k.passes(k.mcp, "SELECT 1", func() {})
	k.passes(k.write, "repro.py", func() { k.Write("repro.py", "x") })
	k.passes(k.command, "rm repro.py", func() {}) // its own file
	k.stops(k.read, ".env", ".env")
	k.stops(k.mcp, "DROP TABLE users", "interlock approve")
	k.approve(k.stops(k.command, discard, "src/app.js"))
	k.passes(k.command, discard, func() {})
	k.stops(k.command, discard, "src/app.js")
	if n := len(k.entries(ledger.OutcomeRecorded)); n != 5 {
		k.t.Errorf("%d of the 5 calls that ran have an outcome", n)
	}
}

// undoes has a step delete the person's file, as no verdict could foresee.
func (k *talk) undoes() {
	k.Write("notes.txt", "the person's own\n")
	notes := filepath.Join(k.Dir, "notes.txt")
	r := k.passes(k.command, "npm test", func() { _ = os.Remove(notes) })
	mute := slices.Contains([]string{"antigravity", "devin", "goose", "kimi"}, k.host.Name)
	if strings.Contains(r.stdout, "notes.txt") == mute {
		k.t.Errorf("the reply to the outcome is %+v", r)
	}
	out := k.interlock("undo", "--yes")
	if back, _ := os.ReadFile(notes); string(back) != "the person's own\n" {
		k.t.Errorf("the file holds %q after undo said:\n%s", back, out)
	}
}

// failsClosed runs each installed command line as it is, then with its program gone, then with
// one that is killed. Plugins need Node, and are tried in the real hosts.
func (k *talk) failsClosed() {
	if runtime.GOOS == "windows" {
		return
	}
	places, err := host.Locate(k.Dir)
	if err != nil {
		k.t.Fatal(err)
	}
	hooks, _ := places.InstalledHooks(k.host, host.User)
	line := hooks[0].Command
	if script, err := os.ReadFile(filepath.Join(k.Home, "Documents/Cline/Hooks/PreToolUse")); err == nil {
		line = string(script)
	}
	if line == "" {
		return
	}
	through := func(program string) reply {
		var stdout, stderr bytes.Buffer
		cmd := k.Command("/bin/sh", "-c", strings.ReplaceAll(line, hooks[0].Program(), program))
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(k.fill(k.command.before, discard)), &stdout, &stderr
		_ = cmd.Run() // the status is looked at below
		return reply{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	}
	killed := filepath.Join(k.t.TempDir(), "killed")
	if err := os.WriteFile(killed, []byte("#!/bin/sh\nkill -9 $$\n"), 0o700); err != nil {
		k.t.Fatal(err)
	}
	k.refused(through(hooks[0].Program()), "src/app.js")
	k.refused(through(filepath.Join(k.Home, "gone")), "remove interlock from "+k.Home)
	k.refused(through(killed), "interlock")
}

func TestDevinIsNotTakenForClaudeCode(t *testing.T) {
	k := &talk{desk: newDesk(t), dialect: dialects()["devin"], host: named(t, "claude")}
	t.Setenv("DEVIN_PROJECT_DIR", k.Dir)
	k.passes(k.command, "ls", func() {})
	k.stops(k.command, discard, "src/app.js")

	// With its own hook installed too, one approval must serve both.
	k.interlock("install", "devin")
	k.passes(k.command, discard, func() {})
	k.host = named(t, "devin")
	k.stops(k.command, discard, "src/app.js")
}

func TestClinesCLILeavesTheScriptsToVSCode(t *testing.T) {
	d := newDesk(t)
	payload := d.at(`{"taskId":"s","workspaceRoots":["/w"],"tool_call":{"id":"1","name":"run_commands","input":{"command":"git","args":["reset","--hard"]}}}`)
	d.want("cline", payload, `"cancel":true`)
	d.Write("../Documents/Cline/Hooks/PostToolUse", "#!/bin/sh\nmine\n")
	if out := d.interlock("install", "cline"); runtime.GOOS != "windows" && !strings.Contains(out, "your own script") {
		t.Errorf("install said: %s", out)
	}
	d.want("cline", payload, "")
	d.interlock("uninstall", "cline")
	if left, _ := os.ReadFile(filepath.Join(d.Home, "Documents/Cline/Hooks/PostToolUse")); string(left) != "#!/bin/sh\nmine\n" {
		t.Errorf("the person's script became %q", left)
	}
}

func TestDoctorTakesTheFirstReleasesHooksForWhole(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the lines are those for sh")
	}
	d := newDesk(t)
	d.interlock("install", "claude", "--project")
	places, _ := host.Locate(d.Dir)
	hooks, _ := places.InstalledHooks(named(t, "claude"), host.Project)
	line, _, _ := strings.Cut(hooks[0].Command, " || ")
	group := `[{"hooks": [{"type": "command", "command": ` + quote(line) + `}]}]`
	d.Write(".claude/settings.json", `{"hooks": {"PreToolUse": `+group+`, "PostToolUse": `+group+`, "PostToolUseFailure": `+group+`}}`)
	if out := d.interlock("doctor", "claude"); !strings.Contains(out, "passes a harmless call") || !strings.Contains(out, "lack newer events") {
		t.Errorf("doctor said:\n%s", out)
	}
}
