//go:build integration && unix

// Package upgrade builds the released commit, uses it as a person would, and then
// puts today's programs in its place.
package upgrade

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/testkit/terminal"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A user has a project with unsaved work, and has installed the release for Claude Code.
type user struct {
	*testkit.Project
	t        *testing.T
	store    store.Config
	bin      string
	hookLine string // as the release wrote it
	calls    atomic.Int64
}

func onBoth(t *testing.T, test func(*user)) {
	old := testkit.Released(t)
	t.Run("sqlite", func(t *testing.T) { test(newUser(t, old, "")) })
	t.Run("postgres", func(t *testing.T) {
		testkit.Require(t, os.Getenv("INTERLOCK_TEST_POSTGRES") != "", "PostgreSQL: export INTERLOCK_TEST_POSTGRES=$(.ci/setup/postgres.sh)")
		test(newUser(t, old, storetest.Postgres(t).URL))
	})
}

func newUser(t *testing.T, programs, database string) *user {
	u := &user{Project: testkit.NewProject(t), t: t}
	u.bin, u.store.URL, u.store.Dirs.State = filepath.Join(u.Home, "bin"), database, u.Data
	u.Env = slices.Clip(append(u.Env, "INTERLOCK_DB="+database, "CLAUDE_CODE_SESSION_ATTENDED=0", "CLAUDE_PROJECT_DIR="+u.Dir))
	u.Write("src/app.js", "an hour of work\n")
	u.Write("notes.txt", "mine\n")
	u.putInPlace(programs)
	u.expect(0, "add hooks", "install", "claude")

	var settings struct {
		Hooks struct {
			PreToolUse []struct{ Hooks []struct{ Command string } }
		}
	}
	text, err := os.ReadFile(filepath.Join(u.Home, ".claude", "settings.json"))
	must(t, err)
	must(t, json.Unmarshal(text, &settings))
	u.hookLine = settings.Hooks.PreToolUse[0].Hooks[0].Command
	return u
}

// putInPlace replaces the installed programs by renaming, as an installer does.
func (u *user) putInPlace(from string) {
	must(u.t, os.MkdirAll(u.bin, 0o755))
	for _, name := range []string{"interlock", "interlock-hook"} {
		path := filepath.Join(u.bin, name)
		must(u.t, exec.Command("cp", filepath.Join(from, name), path+".new").Run())
		must(u.t, os.Rename(path+".new", path))
	}
}

func (u *user) upgrade() { u.putInPlace(filepath.Dir(testkit.Binary(u.t))) }

func (u *user) interlock(args ...string) *exec.Cmd {
	return u.Command(filepath.Join(u.bin, "interlock"), args...)
}

// expect runs interlock, which must end with status and print want, and returns its output.
func (u *user) expect(status int, want string, args ...string) string {
	u.t.Helper()
	cmd := u.interlock(args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, _ := cmd.Output()
	if got := cmd.ProcessState.ExitCode(); got != status || !strings.Contains(string(out)+stderr.String(), want) {
		u.t.Fatalf("interlock %q exited %d, want %d and %q:\n%s%s", args, got, status, want, out, &stderr)
	}
	return string(out)
}

// hookCommand prepares the installed hook line for a command, which is never run.
func (u *user) hookCommand(command string) *exec.Cmd {
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "session_id": "night", "tool_use_id": fmt.Sprint("call", u.calls.Add(1)), "cwd": u.Dir,
		"tool_name": "Bash", "tool_input": map[string]string{"command": command},
	})
	cmd := u.Command("sh", "-c", "exec "+u.hookLine)
	cmd.Stdin = strings.NewReader(string(payload))
	return cmd
}

func (u *user) hook(command string) (passed bool, said string) {
	out, err := u.hookCommand(command).CombinedOutput()
	return err == nil && !strings.Contains(string(out), "deny"), string(out)
}

func (u *user) passes(command string) {
	u.t.Helper()
	if passed, said := u.hook(command); !passed {
		u.t.Fatalf("%s was stopped: %s", command, said)
	}
}

// stopped returns the id of the request that the command leaves waiting, if any.
func (u *user) stopped(command string) string {
	u.t.Helper()
	passed, said := u.hook(command)
	if passed {
		u.t.Fatalf("%s was let through: %s", command, said)
	}
	return regexp.MustCompile(`gr_[0-9a-f]+`).FindString(said)
}

func (u *user) approve(id string) {
	u.t.Helper()
	s := terminal.Start(u.t, u.interlock("approve", id))
	s.Expect("[y/n")
	s.Type("y")
	s.Expect("Approved")
	s.Wait()
}

func (u *user) serve() *mcp.ClientSession {
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(u.t.Context(), &mcp.CommandTransport{Command: u.interlock("serve")}, nil)
	must(u.t, err)
	u.t.Cleanup(func() { _ = session.Close() })
	return session
}

// call calls a tool whose answer must hold want, and returns its text.
func (u *user) call(session *mcp.ClientSession, tool, arguments, want string) string {
	u.t.Helper()
	result, text := tooltest.Call(u.t, session, tool, arguments)
	if structured, _ := json.Marshal(result.StructuredContent); !strings.Contains(text+string(structured), want) {
		u.t.Fatalf("%s: no %q in %s\n%s", tool, want, text, structured)
	}
	return text
}
