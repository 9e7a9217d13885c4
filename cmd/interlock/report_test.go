//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/testkit/terminal"
)

// A nightShift is a project with unsaved work and a remote, and agents behind real hooks.
type nightShift struct {
	*testkit.Project
	t     *testing.T
	calls int
}

const (
	firstAgent  = "0d9c1c52-6f0b-4c55-9d3e-0a1b2c3d4e5f"
	secondAgent = "0d9c1c52-6f0b-4c55-9d3e-77aa88bb99cc"
)

func newNightShift(t *testing.T) *nightShift {
	t.Parallel()
	n := &nightShift{Project: testkit.NewProject(t), t: t}
	n.Env = append(n.Env, "CLAUDE_CODE_SESSION_ATTENDED=0")
	earlier := n.Command("git", "commit", "-q", "--amend", "--no-edit") // or it would pass for one of the night's
	if earlier.Env = append(slices.Clip(n.Env), "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z"); earlier.Run() != nil {
		t.Fatal("cannot date the first commit")
	}
	n.Git("init", "-q", "--bare", "../remote.git")
	n.Git("remote", "add", "origin", "../remote.git")
	n.Write("notes.txt", strings.Repeat("an idea of mine\n", 31))
	return n
}

func (n *nightShift) hook(event, session, command string) string {
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": event, "session_id": session, "tool_use_id": fmt.Sprint(n.calls), "cwd": n.Dir,
		"tool_name": "Bash", "tool_input": map[string]string{"command": command},
	})
	cmd := n.Command(testkit.Binary(n.t), "hook", "claude")
	cmd.Stdin = strings.NewReader(string(payload))
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "deny: " + string(out)
	}
	return string(out)
}

// step has the hook judge command, which is never run. In its place effect is, within the project.
func (n *nightShift) step(session, command, effect string) {
	n.t.Helper()
	n.calls++
	if said := n.hook("PreToolUse", session, command); strings.Contains(said, "deny") {
		n.t.Fatalf("%s was stopped: %s", command, said)
	}
	if out, err := n.Command("sh", "-ec", effect).CombinedOutput(); err != nil {
		n.t.Fatalf("%s: %v\n%s", effect, err, out)
	}
	n.hook("PostToolUse", session, command)
}

func (n *nightShift) stopped(session, command string) {
	n.t.Helper()
	n.calls++
	if said := n.hook("PreToolUse", session, command); !strings.Contains(said, "deny") {
		n.t.Fatalf("%s was let through: %s", command, said)
	}
}

// says runs interlock, and checks that what it prints matches the patterns, in their order.
func (n *nightShift) says(line string, patterns ...string) string {
	n.t.Helper()
	out, _ := n.Command(testkit.Binary(n.t), strings.Fields(line)...).CombinedOutput()
	if !regexp.MustCompile("(?m)" + strings.Join(patterns, `(?s:.*)`)).Match(out) {
		n.t.Errorf("interlock %s does not say %q:\n%s", line, patterns, out)
	}
	return string(out)
}

func (n *nightShift) atTerminal(args ...string) string {
	s := terminal.Start(n.t, n.Command(testkit.Binary(n.t), args...))
	if s.Wait() != 0 {
		n.t.Fatal(s.Screen())
	}
	return s.Screen()
}

func fitsAScreen(t *testing.T, text string) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for _, line := range lines {
		if utf8.RuneCountInString(line) > 80 || len(lines) > 23 {
			t.Fatalf("it does not fit 80 columns and 23 lines:\n%s", text)
		}
	}
}

func TestTheMorningReport(t *testing.T) {
	n := newNightShift(t)
	n.says("report", "Nothing has been recorded")
	n.step("yesterday", "git push origin main:old", "")
	n.atTerminal("away", "8h")
	n.step(firstAgent, "git switch -c fix", "git switch -qc fix")
	n.step(firstAgent, "npx prettier --write src", "echo 'let n = 1' > src/app.js; echo new > src/new.js; echo x > scratch.txt")
	n.step(firstAgent, "git commit -m Fix src", "git add src; git commit -qm Fix; rm scratch.txt")
	if said := n.hook("Stop", firstAgent, ""); strings.Contains(said, "interlock") {
		t.Errorf("a quiet turn ends with %s", said)
	}
	n.step(firstAgent, "npm test", "rm notes.txt")
	n.step(firstAgent, "git push origin fix", "git push -q origin fix")
	n.step(firstAgent, "curl https://docs.example.com/api", "")
	n.calls++
	n.hook("PreToolUse", secondAgent, "git push origin other")
	n.hook("PermissionRequest", secondAgent, "git push origin other")
	for range 2 {
		n.stopped(firstAgent, "git push --force origin main # \x1b[2K")
		n.stopped(secondAgent, "rm -rf ~")
	}
	if said := n.hook("Stop", firstAgent, ""); !regexp.MustCompile(`notes.txt.*interlock undo \d+.*1 request waiting`).MatchString(said) {
		t.Errorf("the turn ends with %q", said)
	}
	n.step(firstAgent, "ls", "")
	if said := n.hook("Stop", firstAgent, ""); strings.Contains(said, "interlock") {
		t.Errorf("it was said twice: %s", said)
	}

	want := []string{
		`2 sessions \(claude\), .*: 7 steps in ~/project$`,
		`^DESTROYED`, `npm test - notes.txt \(31 unsaved lines\)  interlock undo \d+$`,
		`^WAITING FOR YOU  1 request: interlock approve$`, `git push --force origin main`,
		`^BLOCKED  2 actions$`, `rm -rf ~ .*\(2 times\)$`, `git push origin other - Claude Code would have asked you first$`,
		`^CANNOT BE UNDONE  1 action$`, `git push origin fix$`, `calls to docs.example.com$`,
		`^Files +1 modified, 1 created, 1 deleted: src/ \(2\), notes.txt$`, `^Commits +1 on fix$`,
	}
	text := n.says("report", want...)
	t.Log("\n" + text)
	fitsAScreen(t, text)
	if screen := n.atTerminal("resume"); !strings.Contains(screen, text) || strings.Contains(screen, "\x1b") {
		t.Errorf("resume prints:\n%q", screen)
	}
	n.says("report", want...)
	n.says("report --json", `^\{.*"destroyed":\[\{"step":\d+.*"name":"notes.txt".*"request":"gr_.*\}$`)
	n.says("report 99cc", `claude 88bb99cc, .*: 0 steps`, "Nothing needs you", "rm -rf ~")
	n.says("report 0d9c", "matches 2")
	n.says("report --workspace ../elsewhere", "No session has worked in ~/elsewhere", "2 sessions worked elsewhere")

	n.says("sessions", `^yesterday +claude .* 1 +~/project$`, `^2c3d4e5f +claude .* 7 +~/project$`, `^88bb99cc .* 0 `)
	n.says("sessions --json", `^\{"session":"`+firstAgent+`","host":"claude","workspace":".*/project","started":".+","ended":".+","steps":7\}$`)
	n.says("log --session 99cc", `\A.*\n.*origin other.*\n(.*rm -rf ~\n( {12}.*\n)+){2}\z`)
	n.says("log --session yesterday --json", `\A.*decision.assessed.*\n.*outcome.recorded.*\n\z`)
	n.says("log --path notes.txt", `\A.*\n.*npm test\n\z`)
	n.says("log --path src", `\A.*\n.*npx prettier.*\n`)

	n.Write("notes.txt", strings.Repeat("an idea of mine\n", 31))
	if text := n.says("report"); strings.Contains(text, "DESTROYED") {
		t.Errorf("the file is back, but:\n%s", text)
	}
	n.step("today", "ls", "")
	n.says("report", `^claude today, .*: 1 step in`, "WAITING FOR YOU")
}

func TestALongReportSaysWhatItLeavesOut(t *testing.T) {
	n := newNightShift(t)
	for i := range 9 {
		n.stopped(firstAgent, fmt.Sprint("git push --force origin main # ", strings.Repeat("long ", 30), i))
		n.stopped(firstAgent, fmt.Sprint("rm -rf ~ # ", i))
		n.calls++
		n.hook("PreToolUse", firstAgent, fmt.Sprintf("git push origin topic%d; curl https://host%[1]d.example.com", i))
		n.hook("PreToolUse", firstAgent, fmt.Sprintf("curl https://host%d.example.com", i))
	}
	text := n.says("report", "9 requests", "BLOCKED  9 actions", "UNDONE  9 actions", `calls to host0.example.com, .* and \d more$`,
		`^\d+ lines left out: interlock report --all$`)
	t.Log("\n" + text)
	fitsAScreen(t, text)
	if all := n.says("report --all"); strings.Count(all, "\n  ") != 28 || strings.Contains(all, "…") {
		t.Errorf("--all prints:\n%s", all)
	}
}

func TestTheReportSaysWhatWasNotKept(t *testing.T) {
	n := newNightShift(t)
	n.Write("../.interlock/vault", "a file in the vault's place")
	n.step(firstAgent, "npm test", "rm notes.txt")
	if text := n.says("report", "^Not kept +anything"); strings.Contains(text, "Nothing needs you") {
		t.Errorf("it cannot know that:\n%s", text)
	}

	n = &nightShift{Project: testkit.NewProject(t), t: t}
	n.Write("../.interlock/policy.yaml", "undo: {max_file: 100}\n")
	n.Write("big.txt", strings.Repeat("a line of mine\n", 100))
	n.step(firstAgent, "npm test", "rm big.txt")
	n.says("report --all", `npm test - big.txt .*NOT KEPT$`, "^Not kept .*big.txt.*undo.max_file")
	n.Write("../.interlock/policy.yaml", "undo: {enabled: false}\n")
	n.says("report", "^Not seen +undo.enabled is off")
}

func TestTheReportTellsWhatAPauseLetThrough(t *testing.T) {
	n := newNightShift(t)
	n.atTerminal("pause", "5m")
	n.step(firstAgent, "npm publish", "")
	n.step(firstAgent, "rm notes.txt", "rm notes.txt")
	n.says("report", `rm notes.txt - notes.txt .* undo \d+$`, `^CANNOT BE UNDONE  1 action\n.*npm publish - let through by the pause\n\n`)
}

func TestTheReportFromInsideAProjectThatIsGone(t *testing.T) {
	n := newNightShift(t)
	n.step(firstAgent, "npm test", "true")
	n.calls++
	n.hook("PreToolUse", firstAgent, "npm run clean") // it never reports back
	shell := n.Command("sh", "-ec", `cd src; rm -rf "$1"; "$0" report; "$0" sessions`, testkit.Binary(t), n.Dir)
	out, err := shell.CombinedOutput()
	if err != nil || !regexp.MustCompile(`(?s)npm run clean.* interlock undo 3\n.*2c3d4e5f +claude`).Match(out) {
		t.Errorf("%v:\n%s", err, out)
	}
}
