package undo_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/advice/undo"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/testkit/terminal"
)

const (
	notes = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\n"
	// token has the form of a GitHub token. It is in two parts so that no scanner takes it for one.
	token = "ghp_" + "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"
)

// A world is a project with unsaved work, and agents that are hooked as Claude Code is.
type world struct {
	*testkit.Project
	t     *testing.T
	calls int
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	_, err := exec.LookPath("sh")
	testkit.Require(t, err == nil, "a POSIX shell")
	w := &world{Project: testkit.NewProject(t), t: t}
	w.Env = append(w.Env, "PATH="+filepath.Dir(testkit.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	w.Write("notes.txt", notes)
	return w
}

func (w *world) hook(event, session, tool string, input any) string {
	w.t.Helper()
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": event, "session_id": session, "tool_use_id": fmt.Sprint("call", w.calls), "cwd": w.Dir, "tool_name": tool, "tool_input": input,
	})
	cmd := w.Command(testkit.Binary(w.t), "hook", "claude", "--deadline", "1m")
	cmd.Dir, cmd.Stdin = w.Home, strings.NewReader(string(payload))
	out, _ := cmd.CombinedOutput()
	return string(out)
}

// call has the hook judge a tool call, and calls do if it is let through. It returns why it was stopped, or "".
func (w *world) call(session, tool string, input any, do func()) (stop string) {
	w.t.Helper()
	w.calls++
	if reply := w.hook("PreToolUse", session, tool, input); strings.Contains(reply, "permissionDecision") {
		return reply
	}
	do()
	w.hook("PostToolUse", session, tool, input)
	return ""
}

func (w *world) sh(script string) string {
	w.t.Helper()
	out, err := w.Command("sh", "-c", script).CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// step has a session run a test suite that does what script says, and returns the step's number.
func (w *world) step(session, script string) string {
	w.t.Helper()
	if stop := w.call(session, "Bash", map[string]string{"command": "npm test"}, func() { w.sh(script) }); stop != "" {
		w.t.Fatal(stop)
	}
	records := w.changes()
	return fmt.Sprint(records[len(records)-1].Step)
}

// types has a session run a command, and checks that the hook stops it by this rule, or, for "", lets it through.
func (w *world) types(session, command, rule string) {
	w.t.Helper()
	stop := w.call(session, "Bash", map[string]string{"command": command}, func() { w.sh(command) })
	if (stop == "") != (rule == "") || !strings.Contains(stop, rule) {
		w.t.Fatalf("%s, in session %s: want a stop by %q, got %q", command, session, rule, stop)
	}
}

// run runs interlock with no terminal, and checks its exit status and that it printed each of wants.
func (w *world) run(status int, line string, wants ...string) string {
	w.t.Helper()
	cmd := w.Command(testkit.Binary(w.t), strings.Fields(line)...)
	if _, err := os.Stat(w.Dir); err != nil {
		cmd.Dir = w.Home
	}
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status {
		w.t.Fatalf("interlock %s exited %d, want %d:\n%s", line, got, status, out)
	}
	for _, want := range wants {
		if !strings.Contains(string(out), want) {
			w.t.Errorf("interlock %s does not say %q:\n%s", line, want, out)
		}
	}
	return string(out)
}

func (w *world) atTerminal(line string) *terminal.Session {
	return terminal.Start(w.t, w.Command(testkit.Binary(w.t), strings.Fields(line)...))
}

func (w *world) changes() (records []undo.Record) {
	w.t.Helper()
	for line := range strings.Lines(w.run(0, "changes --json --workspace "+w.Dir)) {
		var r undo.Record
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			w.t.Fatalf("%v: %s", err, line)
		}
		records = append(records, r)
	}
	return records
}

// holds checks a file's content, where "" is no file.
func (w *world) holds(name, want string) {
	w.t.Helper()
	if got, _ := os.ReadFile(filepath.Join(w.Dir, name)); string(got) != want {
		w.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func TestChangesListsWhatAPersonWouldNotice(t *testing.T) {
	w := newWorld(t)
	w.step("a", "rm notes.txt; mkdir -p empty deep/er; echo x > deep/er/x; chmod 700 src; git add deep; git branch side")
	w.Write("mine.txt", "mine\n")
	var got []string
	for _, r := range w.changes() {
		got = append(got, fmt.Sprintf("%d %s:", r.Step, r.Session))
		for _, f := range r.Files {
			got = append(got, fmt.Sprint(f.Change, " ", f.Path, " ", f.Kept))
		}
		for _, ref := range r.Refs {
			got = append(got, ref.Change+" "+ref.Ref)
		}
	}
	want := "1 a:, created deep/er/x true, created empty true, deleted notes.txt true, modified src true, " +
		"modified index, created refs/heads/side, 0 :, created mine.txt true"
	if text := strings.Join(got, ", "); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func TestAnAgentMayUndoItsOwnStep(t *testing.T) {
	w := newWorld(t)
	step := w.step("a", "echo junk > notes.txt; echo made > made.txt; git commit -q --allow-empty -m x")
	w.types("b", "interlock undo "+step+" --yes", "files.overwrite")
	w.types("b", "interlock undo --yes", "files.delete")
	w.types("b", "interlock undo --session a -y --dry-run=false", "git.drop")
	w.types("b", "interlock undo "+step+" --dry-run", "")
	w.holds("notes.txt", "junk\n")

	w.types("a", "interlock undo "+step+" --yes", "")
	w.holds("notes.txt", notes)
	w.holds("made.txt", "")
	if undone := w.changes()[1]; undone.Session != "a" || undone.Action != "interlock undo "+step {
		t.Errorf("the undo is recorded as %+v", undone)
	}
}

func TestAnUndoInALoopStopsAtAnotherSessionsStep(t *testing.T) {
	w := newWorld(t)
	w.step("b", "echo theirs > theirs.txt")
	w.step("a", "echo 1 > one.txt")
	w.step("a", "echo 2 > two.txt")
	w.types("a", "while interlock undo --yes; do :; done", "")
	w.holds("one.txt", "")
	w.holds("theirs.txt", "theirs\n")
}

func TestARestoreOverSomebodysWorkAsks(t *testing.T) {
	w := newWorld(t)
	restore := "interlock restore notes.txt --yes --before " + w.step("a", "echo junk > notes.txt")
	w.types("b", restore, "files.overwrite")
	w.types("a", restore, "")
	w.holds("notes.txt", notes)

	w.Write("notes.txt", "an hour of the person's work\n")
	w.types("a", restore, "files.overwrite")
	w.Write("old/notes.txt", "more of it\n")
	w.types("a", restore+" --to old", "files.overwrite")
	w.types("a", restore+" --to new", "")
	w.holds("new/notes.txt", notes)
}

func TestTheToolsThroughARealClient(t *testing.T) {
	w := newWorld(t)
	step := w.step("a", "echo junk > notes.txt")
	client := tooltest.Client{}.Serve(t, w.Project, "--tools", "undo")
	says := func(tool, arguments, want string) {
		t.Helper()
		if _, text := tooltest.Call(t, client, tool, arguments); !strings.Contains(text, want) {
			t.Fatalf("%s %s does not say %q:\n%s", tool, arguments, want, text)
		}
	}
	says("list_changes", `{}`, "modified   notes.txt")
	says("list_changes", `{"step":`+step+`}`, "-eight\n+junk")
	says("undo_changes", `{"step":99}`, "there is no step 99")
	says("undo_changes", `{"dry_run":true}`, "dry run")
	says("undo_changes", `{}`, "REQUIRE_CONFIRM") // with no hook, the server cannot tell whose step it is

	undoIt := func() { says("undo_changes", `{}`, "1 file is back") }
	if stop := w.call("b", "mcp__interlock__undo_changes", struct{}{}, undoIt); !strings.Contains(stop, "files.overwrite") {
		t.Fatalf("another session's undo got %q", stop)
	}
	if stop := w.call("a", "mcp__interlock__undo_changes", struct{}{}, undoIt); stop != "" {
		t.Fatal(stop)
	}
	w.holds("notes.txt", notes)

	// A step that this server was asked about is its client's own.
	client = tooltest.Client{}.Serve(t, w.Project)
	says("assess", `{"action":{"kind":"shell","command":"make"}}`, "ALLOW")
	w.Write("notes.txt", "junk\n")
	undoIt()
	w.holds("notes.txt", notes)
}

func TestSecretsStayInTheVault(t *testing.T) {
	w := newWorld(t)
	w.Write(".env", "PLAIN=swordfish\n")
	w.Write("deploy.sh", "push --key "+token+"\n")
	step := w.step("a", "rm .env deploy.sh")
	_, listed := tooltest.Call(t, tooltest.Client{}.Serve(t, w.Project), "list_changes", `{"step":`+step+`}`)
	for _, text := range []string{w.run(0, "show "+step), listed} {
		if strings.Contains(text, "swordfish") || strings.Contains(text, token) || !strings.Contains(text, "-push --key MASKED") {
			t.Errorf("an agent is shown:\n%s", text)
		}
	}
	w.run(1, "restore . --yes --to copy --before "+step, ".env: it holds secrets")
	w.holds("copy/.env", "")
	w.types("a", "interlock restore .env --to /tmp/copy --yes", "secrets.reveal")
	w.types("a", "interlock vault forget .env --yes", "gate.commands")
	w.types("a", "cd ~/.interlock/vault && ./dump */catalog.db", "gate.files")
	w.types("a", "find ~/.interlock -type f -exec cat {} +", "secrets.reveal")
	w.run(1, "vault forget .env --yes", "only a person")

	w.atTerminal("show "+step).Expect("-PLAIN=swordfish", token)
	forget := w.atTerminal("vault forget .env")
	forget.Expect("Erase them?")
	forget.Type("y")
	forget.Expect("Erased 1 kept version")
	forget.Wait()
	w.run(1, "undo --yes "+step, "told to forget it", "1 file is back")
}

func TestThePersonIsAskedAgainIfThePlanChanges(t *testing.T) {
	w := newWorld(t)
	w.step("a", "sed s/two/2/ notes.txt > t; mv t notes.txt")
	declined := w.atTerminal("undo")
	declined.Expect("Put these back?")
	declined.Type("n")
	if status := declined.Wait(); status != 1 {
		t.Errorf("a no gave status %d", status)
	}

	s := w.atTerminal("undo")
	s.Expect("Step 1", "modified", "notes.txt", "Put these back?")
	w.step("b", "echo nine >> notes.txt") // the question holds up no step
	s.Type("y")
	s.Expect("changed meanwhile", "Step 1", "later edits stay", "Put these back?")
	s.Type("y")
	s.Expect("1 file is back. To reverse this: interlock undo")
	if status := s.Wait(); status != 0 {
		t.Errorf("a yes gave status %d", status)
	}
	w.holds("notes.txt", notes+"nine\n")
}

func TestWhatIsLeftComesWithAWayToGetIt(t *testing.T) {
	w := newWorld(t)
	w.Write("my -notes.txt", notes)
	w.step("a", "echo junk > 'my -notes.txt'; rm notes.txt")
	w.Write("my -notes.txt", "newer work\n")
	_, way, _ := strings.Cut(w.run(1, "undo --yes", "later edits clash", "1 file is back"), "to get the kept version: ")
	way, _, _ = strings.Cut(way, "\n")
	w.sh(way + " --yes")
	w.holds("before-1/my -notes.txt", notes)
	w.holds("my -notes.txt", "newer work\n")
}

func TestAStepThatNeverReported(t *testing.T) {
	w := newWorld(t)
	w.hook("PreToolUse", "a", "Bash", map[string]string{"command": "npm test"})
	w.sh("rm notes.txt; echo whose > new.txt")
	w.run(0, "changes", "notes.txt", "has not reported back")
	w.run(1, "undo --yes", "left       new.txt", "may be somebody else's", "interlock undo 1 --uncertain")
	w.holds("notes.txt", notes)
	w.holds("new.txt", "whose\n")
	w.types("a", "interlock undo 1 --uncertain --yes", "files.delete")
	w.run(0, "undo 1 --uncertain --yes")
	w.holds("new.txt", "")
}

func TestTheWholeProjectComesBack(t *testing.T) {
	w := newWorld(t)
	head := w.Git("rev-parse", "HEAD")
	w.step("a", `rm -rf "$PWD"`)
	w.run(1, "undo", w.Dir+" (removed)")
	w.run(0, "undo --yes --workspace project", "the git repository")
	if w.holds("notes.txt", notes); w.Git("rev-parse", "HEAD") != head {
		t.Error("HEAD has moved")
	}
	// By the agent, whose folder is gone.
	step := w.step("a", `rm -rf "$PWD"`)
	command := "undo " + step + " --workspace " + w.Dir + " --yes"
	if stop := w.call("a", "Bash", map[string]string{"command": "interlock " + command}, func() { w.run(0, command) }); stop != "" {
		t.Fatal(stop)
	}
	// By a server that was started there.
	client := tooltest.Client{}.Serve(t, w.Project)
	w.step("a", `rm -rf "$PWD"`)
	if _, text := tooltest.Call(t, client, "undo_changes", `{}`); !strings.Contains(text, "git's state is back") {
		t.Fatal(text)
	}
	// And from a shell that is still in the folder which is gone.
	w.hook("PreToolUse", "a", "Bash", map[string]string{"command": "make"})
	if out := w.sh(`rm -rf "$PWD"; export PWD; interlock undo --yes`); !strings.Contains(out, "To enter the new one: cd ") {
		t.Error(out)
	}
	w.holds("notes.txt", notes)
}

func TestASessionsUndoNamesItsPush(t *testing.T) {
	w := newWorld(t)
	w.step("session-one", "rm notes.txt")
	w.call("session-one", "Bash", map[string]string{"command": "git push origin main"}, func() {})
	w.step("session-two", "echo other > other.txt")
	w.step("session-one", "echo more >> README.md")
	w.run(2, "undo --yes --session session", "fits 2")
	w.run(0, "undo --yes --session one", "Cannot be undone: push main", "2 files are back")
	w.holds("notes.txt", notes)
	w.holds("other.txt", "other\n")
	w.run(0, "restore notes.txt --at 7d --dry-run", "does not go back that far")
}

func TestUndoWorksWhenAllElseIsBroken(t *testing.T) {
	w := newWorld(t)
	w.step("a", "rm notes.txt")
	for _, name := range []string{"interlock.db", "interlock.db-wal", "policy.yaml"} {
		w.Write("../.interlock/"+name, strings.Repeat("{broken", 1000))
	}
	w.run(0, "show 1", "npm test", "-eight")
	w.run(0, "undo --yes", "policy, which cannot be read", "the ledger could not record this")
	w.holds("notes.txt", notes)
	w.run(1, "vault prune --dry-run", "nothing is dropped")
}

func TestLongListsFoldAndGoThroughThePager(t *testing.T) {
	w := newWorld(t)
	w.step("a", "rm notes.txt; mkdir -p gen/a gen/b; for i in $(seq 30); do echo $i > gen/a/$i; echo $i > gen/b/$i; done")
	if out := w.run(0, "changes", "notes.txt  8 unsaved lines", "gen/a/     30 files", "--all"); strings.Count(out, "\n") > 6 {
		t.Errorf("it is not folded:\n%s", out)
	}
	w.run(0, "changes --all", "gen/b/30")
	w.sh(`for f in gen/a/*; do echo mine >> $f; done`)
	w.run(0, "undo --dry-run", "left       gen/a/  30 files\n    the step made it, but it has changed since")
	w.Env = append(w.Env, "PAGER=sed s/^/paged:/")
	w.atTerminal("show 1").Expect("paged:Step 1", "paged:diff --git a/gen/a/1 b/gen/a/1")
}

func TestDoctorNamesWhatIsNotCovered(t *testing.T) {
	w := newWorld(t)
	w.Write("../.interlock/policy.yaml", "undo: {max_file: 100KiB, exclude: [private]}\n")
	w.Write("big.bin", strings.Repeat("x", 200<<10))
	w.Write("private/diary", "x")
	w.Write("node_modules/a/a.js", "x")
	wants := []string{"undo.max_file: big.bin", "undo.exclude names it: private/", "build output: node_modules/"}
	w.run(1, "doctor", append(wants, "no copies yet")...)
	if _, err := os.Stat(filepath.Join(w.Data, "vault")); err == nil {
		t.Error("doctor started a vault")
	}
	w.step("a", "rm big.bin notes.txt")
	w.run(0, "changes", "not kept: it is larger than undo.max_file")
	w.run(1, "undo --yes", "big.bin: it was not kept", "1 file is back")
	w.run(1, "doctor", wants[1:]...)
}

func TestAPausedGateWithABrokenStoreStillTellsAndUndoes(t *testing.T) {
	w := newWorld(t)
	w.step("a", "echo first > first.txt")
	pause := w.atTerminal("pause 1h")
	pause.Wait()
	for _, name := range []string{"interlock.db", "interlock.db-wal"} {
		w.Write("../.interlock/"+name, strings.Repeat("{broken", 1000))
	}
	input := map[string]string{"command": "npm test"}
	w.calls++
	w.hook("PreToolUse", "a", "Bash", input)
	w.sh("rm notes.txt; echo made > made.txt")
	if reply := w.hook("PostToolUse", "a", "Bash", input); !strings.Contains(reply, "the last step (npm test) destroyed unsaved work") {
		t.Errorf("the agent is told: %s", reply)
	}
	w.run(0, "undo --yes")
	w.holds("notes.txt", notes)
	w.holds("made.txt", "")
}

func TestARestoreWithNoCopyNamesAnEarlierOne(t *testing.T) {
	w := newWorld(t)
	w.step("a", "rm notes.txt")
	w.Write("notes.txt", "afresh\n")
	w.run(1, "restore notes.txt --yes", "interlock restore notes.txt --before 1 --to before-1")
}

func TestAnUndoFromAnUnknownFolderMustSayWhichItMeans(t *testing.T) {
	w := newWorld(t)
	step := w.step("a", `rm -rf "$PWD"`)
	for command, asks := range map[string]bool{"undo " + step: false, "undo --workspace " + w.Dir: false, "undo": true, "undo 999": true, "restore notes.txt": true} {
		w.calls++
		reply := w.hook("PreToolUse", "a", "Bash", map[string]string{"command": "interlock " + command + " --yes"})
		if strings.Contains(reply, "permissionDecision") != asks {
			t.Errorf("%s: %s", command, reply)
		}
	}
}
