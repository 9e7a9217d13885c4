//go:build integration && linux

// Package undo_test tries the vault through the built hook, under load and on a full disk, and measures it.
package undo_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/interlock/interlock/internal/testkit"
)

type object = map[string]any

// An agent sends a project's steps to one build of the hook, as Claude Code does.
type agent struct {
	*testkit.Project
	t       testing.TB
	hook    []string
	session string
}

var calls atomic.Int64

func newAgent(t testing.TB, p *testkit.Project, interlock, data string) *agent {
	return &agent{p, t, []string{interlock + "-hook", "hook", "claude", "--data-dir", data}, "s"}
}

// A call is one use of a tool.
type call struct {
	tool  string
	input object
	id    int64
}

func shell(command string) call { return call{"Bash", object{"command": command}, calls.Add(1)} }

func (a *agent) payload(event string, c call) string {
	data, _ := json.Marshal(object{
		"session_id": a.session, "cwd": a.Dir, "hook_event_name": event, "tool_use_id": fmt.Sprint(c.id), "tool_name": c.tool, "tool_input": c.input,
	})
	return string(data)
}

func (a *agent) prepare(event string, c call) *exec.Cmd {
	cmd := a.Command(a.hook[0], a.hook[1:]...)
	cmd.Dir, cmd.Stdin = a.Home, strings.NewReader(a.payload(event, c))
	return cmd
}

// send returns the hook's reply, which is empty if it has nothing to say.
func (a *agent) send(event string, c call) string {
	out, err := a.prepare(event, c).CombinedOutput()
	if err != nil {
		a.t.Errorf("%s: %v: %s", event, err, out)
	}
	return strings.TrimPrefix(strings.TrimSpace(string(out)), "{}")
}

// step does work between the two hooks of a call, which must go ahead, and returns the second one's reply.
func (a *agent) step(c call, work func()) string {
	if reply := a.send("PreToolUse", c); strings.Contains(reply, "permissionDecision") {
		a.t.Errorf("the step was stopped: %s", reply)
	}
	work()
	return a.send("PostToolUse", c)
}

// sh runs a script in the project, which the test made.
func (a *agent) sh(script string) string {
	a.t.Helper()
	out, err := a.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		a.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}
