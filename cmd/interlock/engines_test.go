package main

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/advice/engine/enginetest"
	"github.com/interlock/interlock/internal/testkit"
)

func TestCommandsWithARemoteEngine(t *testing.T) {
	server := enginetest.New(t, enginetest.ByLabel(map[string]float64{"true": 0.8123}))
	p := testkit.NewProject(t)
	p.Env = append(p.Env, "JEV_BASE_URL="+server.URL)
	const secret, wrongKey = "use ghp_" + "R8nK2vXq7LmT4wZc9YbD3fHj6GpS1aUe5NoV", "revoked-key-77"
	for _, c := range []struct {
		key           string
		args          []string
		status, calls int
		want          string
	}{
		{enginetest.Key, []string{"judge", "--state", "x", "--question", "ok?"}, 0, 1, "P(true) = 0.8123   (threshold 0.5) -> YES"},
		{enginetest.Key, []string{"judge", "--state", "x", "--question", "ok?", "--threshold", "0.9"}, 3, 1, "-> NO"},
		{enginetest.Key, []string{"judge", "--state", secret, "--question", "ok?"}, 3, 0, "REQUIRE_CONFIRM"},
		{enginetest.Key, []string{"decide", "--state", "x", "--instruction", "?", "--option", "a", "--option", secret}, 3, 0, "REQUIRE_CONFIRM"},
		{enginetest.Key, []string{"route", secret}, 3, 0, "REQUIRE_CONFIRM"},
		{enginetest.Key, []string{"engine", "status", "--check"}, 0, 1, "answered its last call"},
		{wrongKey, []string{"judge", "--state", "x", "--question", "ok?"}, 2, 1, "HTTP 401"},
		{wrongKey, []string{"route", "run the tests"}, 0, 1, "fell back"},
		{wrongKey, []string{"engine", "status", "--check"}, 1, 1, "HTTP 401"},
		{wrongKey, []string{"doctor", "claude"}, 1, 1, "HTTP 401"},
	} {
		before, cmd := len(server.Calls()), p.Command(testkit.Binary(t), c.args...)
		cmd.Env = append(cmd.Env, "TYPESAFE_API_KEY="+c.key)
		out, _ := cmd.CombinedOutput()
		if calls := len(server.Calls()) - before; cmd.ProcessState.ExitCode() != c.status || calls != c.calls ||
			!strings.Contains(string(out), c.want) || strings.Contains(string(out), c.key) {
			t.Errorf("%q: %v after %d calls:\n%s", c.args, cmd.ProcessState, calls, out)
		}
	}
	stored, err := os.ReadFile(filepath.Join(p.Data, "interlock.db"))
	if err != nil || bytes.Contains(stored, []byte(wrongKey)) || bytes.Contains(stored, []byte(enginetest.Key)) {
		t.Errorf("the store holds a key, or cannot be read: %v", err)
	}
}

func TestInterruptEndsAWaitForTheState(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot interrupt another process")
	}
	cmd := testkit.NewProject(t).Command(testkit.Binary(t), "judge", "--state-file", "-", "--question", "ok?")
	stdin, err := cmd.StdinPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	// This is more than a pipe holds, so the command is reading by the time it is written.
	_, err = stdin.Write(make([]byte, 2<<20))
	if err = cmp.Or(err, cmd.Process.Signal(os.Interrupt)); err != nil {
		t.Error(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("got %v, want exit 130", err)
	}
}
