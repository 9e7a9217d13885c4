//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/testkit/terminal"
)

// An approvalDesk is a project with unsaved work, an agent behind a hook, and a person.
type approvalDesk struct {
	*testkit.Project
	t       *testing.T
	binary  string
	calls   int
	session string
}

func newApprovalDesk(t *testing.T) *approvalDesk {
	t.Parallel()
	d := &approvalDesk{Project: testkit.NewProject(t), t: t, binary: testkit.Binary(t), session: "s"}
	d.Write("src/app.js", "let n = 1\n")
	d.Write("notes.txt", "mine\n")
	return d
}

// agent has the hook judge a command, which is never run, and checks whether it is let through.
func (d *approvalDesk) agent(command string, passes bool) {
	d.t.Helper()
	d.calls++
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "session_id": d.session, "tool_use_id": fmt.Sprint(d.calls), "cwd": d.Dir,
		"tool_name": "Bash", "tool_input": map[string]string{"command": command},
	})
	cmd := d.Command(d.binary, "hook", "claude")
	cmd.Stdin, cmd.Env = strings.NewReader(string(payload)), append(cmd.Environ(), "CLAUDE_CODE_SESSION_ATTENDED=0")
	out, err := cmd.CombinedOutput()
	if got := err == nil && !strings.Contains(string(out), "deny"); got != passes {
		d.t.Fatalf("%s: passes is %t: %s", command, got, out)
	}
}

func (d *approvalDesk) person(args ...string) *terminal.Session {
	return terminal.Start(d.t, d.Command(d.binary, args...))
}

// ends waits for the texts, and then for the program to end with status.
func (d *approvalDesk) ends(s *terminal.Session, status int, texts ...string) {
	d.t.Helper()
	s.Expect(texts...)
	if got := s.Wait(); got != status {
		d.t.Fatalf("exit status %d, want %d:\n%s", got, status, s.Screen())
	}
}

func answerWith(s *terminal.Session, key string, shown ...string) *terminal.Session {
	s.Expect(append(shown, "[y/n] ")...)
	s.Type(key)
	return s
}

func TestApproveReleasesOnce(t *testing.T) {
	d := newApprovalDesk(t)
	d.ends(d.person("approve"), 0, "Nothing is waiting")
	const command = "git reset --hard # \x1b[2K\u202e"
	d.agent(command, false)
	s := answerWith(d.person("approve"), "y", "from claude", "s ago", "git reset --hard", d.Dir, "git.discard", "src/app.js (+1 -1)")
	d.ends(s, 0, "Approved")
	if strings.ContainsAny(s.Screen(), "\x1b\u202e") {
		t.Errorf("control characters reached the terminal: %q", s.Screen())
	}
	d.agent(command, true)
	d.agent(command, false)
}

func TestApproveShowsTheStakesAsTheyAreNow(t *testing.T) {
	d := newApprovalDesk(t)
	d.agent("rm notes.txt", false)
	d.agent("git reset --hard", false)
	d.Write("README.md", "more work\n")
	d.Git("add", "notes.txt")
	d.Git("commit", "-qm", "Keep the notes")
	d.ends(answerWith(d.person("approve"), "y", "1 more waiting", "README.md", "has changed since"), 0, "Approved", "rm notes.txt is now ALLOW")
	d.agent("git reset --hard", true)
}

func TestSkipDenyAndChangeOfMind(t *testing.T) {
	d := newApprovalDesk(t)
	d.agent("rm notes.txt", false)
	d.ends(answerWith(d.person("approve"), "\x03"), 1)
	s := answerWith(d.person("approve"), "s")
	d.ends(s, 0)
	id := regexp.MustCompile(`Request (\w+)`).FindStringSubmatch(s.Screen())[1]

	d.ends(answerWith(d.person("approve"), "n"), 0, "Denied "+id)
	d.agent("rm notes.txt", false)
	d.ends(d.person("approve"), 0, "Nothing is waiting")
	d.ends(answerWith(d.person("approve", id), "Y"), 0, "Approved")
	d.agent("rm notes.txt", true)

	d.agent("git reset --hard", false)
	s = answerWith(d.person("approve"), "y")
	d.ends(s, 0)
	d.ends(d.person("deny", regexp.MustCompile(`Request (\w+)`).FindStringSubmatch(s.Screen())[1]), 0, "Denied")
	d.agent("git reset --hard", false)
	d.ends(d.person("deny", "nonesuch"), 2, "no such request")
}

func TestApproveAlways(t *testing.T) {
	d := newApprovalDesk(t)
	d.Write("../.interlock/policy.yaml", "# mine\nprofile: default\n")
	d.agent("rm notes.txt", false)
	d.ends(answerWith(d.person("approve", "--always"), "y", `exactly: "rm notes.txt"`, d.Dir), 0, "added the entry")
	d.agent("rm notes.txt", true)
	d.agent("rm notes.txt", true)

	secret := "ghp_" + strings.Repeat("a1B2", 9)
	d.agent("TOKEN="+secret+" git reset --hard", false)
	d.ends(answerWith(d.person("approve", "--always"), "y", "only once"), 0, "It can run once")
	text, _ := os.ReadFile(filepath.Join(d.Data, "policy.yaml"))
	if !strings.HasPrefix(string(text), "# mine\n") || strings.Contains(string(text), "TOKEN") {
		t.Errorf("the policy is now:\n%s", text)
	}
}

func TestWatchAndNotify(t *testing.T) {
	d := newApprovalDesk(t)
	d.Write("../.interlock/policy.yaml", `confirm: {notify: [sh, -c, 'echo "$INTERLOCK_REASON" > told']}`)
	s := d.person("approve", "--watch")
	s.Expect("Waiting for requests")
	s.Type("y\n") // before there is a question, so it must not answer one
	d.agent("rm notes.txt", false)
	answerWith(s, "n", "\a", "rm notes.txt").Expect("Denied", "Waiting for requests")
	d.agent("git reset --hard", false)
	answerWith(s, "y", "\a", "git reset --hard").Expect("Approved")
	d.agent("git reset --hard", true)

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if told, _ := os.ReadFile(filepath.Join(d.Home, "told")); strings.Contains(string(told), "src/app.js") {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("the notification was %q", told)
		}
	}
}

func TestPauseAndResume(t *testing.T) {
	d := newApprovalDesk(t)
	d.ends(d.person("pause", "15"), 2, "15m")
	d.Write("../.interlock/policy.yaml", "broken: [")
	d.agent("ls", false)
	d.ends(d.person("pause", "15m"), 0, "The gate is off until")
	d.agent("rm notes.txt", true)
	d.agent("interlock pause 24h", false)
	d.ends(d.person("resume"), 0, "on again")
	d.agent("rm notes.txt", false)
	d.ends(d.person("resume"), 0, "not paused")
	d.ends(d.person("log", "--json"), 0, "gate.paused", "gate.resumed")
}

func TestTrustCoversOneText(t *testing.T) {
	d := newApprovalDesk(t)
	d.ends(d.person("policy", "trust"), 2, "there is no .interlock.yaml")
	d.Write(".interlock.yaml", "allow: [{command: rm notes.txt}]\n")
	d.ends(answerWith(d.person("policy", "trust"), "n", "rm notes.txt", "loosen your policy: allow"), 1, "Not trusted")
	d.agent("rm notes.txt", false)
	d.ends(answerWith(d.person("policy", "trust"), "y"), 0, "Trusted")
	d.agent("rm notes.txt", true)
	d.Write(".interlock.yaml", "allow: [{command: rm *}]\n")
	d.agent("rm notes.txt", false)
}

func TestOnlyAPerson(t *testing.T) {
	d := newApprovalDesk(t)
	for _, args := range [][]string{{"approve"}, {"deny", "abcd"}, {"away", "1h"}, {"pause", "1m"}, {"resume"}, {"policy", "trust"}} {
		piped := d.Command(d.binary, args...)
		piped.Stdin = strings.NewReader("y\n")
		if out, err := piped.CombinedOutput(); err == nil || !strings.Contains(string(out), "no terminal") {
			t.Errorf("%v: %v: %s", args, err, out)
		}
	}
	for _, marker := range host.Markers() {
		cmd := d.Command(d.binary, "pause", "1m")
		cmd.Env = append(cmd.Environ(), marker+"=1")
		d.ends(terminal.Start(t, cmd), 1, "belongs to an agent ("+marker)
	}
	d.agent("rm notes.txt", false)
}
