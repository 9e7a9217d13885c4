//go:build integration && linux

package hosts_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/testkit/terminal"
)

// asPerson runs interlock at a terminal, and returns what it showed.
func (w *world) asPerson(args ...string) string {
	w.t.Helper()
	s := terminal.Start(w.t, w.command(w.interlock, args...))
	if status := s.Wait(); status != 0 {
		w.t.Fatalf("interlock %s exited with %d:\n%s", strings.Join(args, " "), status, s.Screen())
	}
	return s.Screen()
}

// No key is ever pressed in Claude Code here, so a prompt would leave it waiting until the test gives up.
func TestAttendedClaudeCodeWorksOnWhileThePersonIsAway(t *testing.T) {
	t.Parallel()
	a := claudeCode()
	w := newWorld(t, a)
	w.put(map[string]string{
		"project/src/app.js": unsaved,
		"project/notes.txt":  "the user's own\n",
		".claude.json": encode(object{
			"hasCompletedOnboarding": true,
			"customApiKeyResponses":  object{"approved": []string{"dummy"}},
			"projects":               object{w.Dir: object{"hasTrustDialogAccepted": true}},
		}),
	})
	w.run("install", "claude")
	w.asPerson("away", "8h")
	c := w.converse([]string{"--allowedTools=Bash(touch *),Bash(git *),Write,mcp__interlock", "--permission-mode", "manual", "go"}, true)

	r := c.do(a.shell("touch first"))
	w.want(w.exists("first"), "the step before the risky one did not run", r)

	for range 2 {
		r = c.do(a.shell(discard))
		w.want(w.read("src/app.js") == unsaved, "unsaved work was lost", r)
		w.want(strings.Contains(r, "carry on with the rest") && strings.Contains(r, "another way"), "the model was not told how to go on", r)
	}
	r = c.do(a.mcp("interlock", "assess", object{"action": object{"kind": "shell", "command": "rm notes.txt", "cwd": w.Dir}}))
	w.want(strings.Contains(r, "The user is away"), "our own tool did not queue its request", r)
	r = c.do(a.shell("interlock resume"))
	w.want(strings.Contains(r, "only a person") && strings.Contains(r, "carry on with the rest"), "the agent's attempt to end it was not blocked", r)

	r = c.do(a.shell("node -e 1"))
	w.want(strings.Contains(r, "would have asked the user"), "the host's own prompt was not answered", r)
	if log := w.run("log"); !strings.Contains(log, "node -e 1  (failed)") {
		t.Errorf("the log does not say that the call did not run:\n%s", log)
	}

	r = c.do(a.write(filepath.Join(w.Dir, "second.txt"), "done\n"))
	w.want(w.exists("second.txt"), "a step after the risky one did not run", r)
	r = c.do(a.shell("touch last"))
	w.want(w.exists("last"), "the last step did not run", r)

	if list := w.run("approve", "--list"); strings.Count(list, discard) != 1 || !strings.Contains(list, "rm notes.txt") {
		t.Errorf("the list of what is waiting is:\n%s", list)
	}
	report := w.asPerson("resume")
	t.Log(report)
	_, rest, _ := strings.Cut(report, "WAITING FOR YOU")
	waiting, blocked, _ := strings.Cut(rest, "BLOCKED")
	if strings.Count(waiting, discard) != 1 || !strings.Contains(waiting, "rm notes.txt") || !strings.Contains(blocked, "interlock resume") ||
		!strings.Contains(blocked, "node -e 1 - Claude Code would have asked") {
		t.Error("the report does not tell what is waiting and what was blocked")
	}
}
