//go:build integration && linux

package hosts_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/testkit"
)

// The lines that install writes on Windows are run as doctor runs them there, in the real PowerShell.
func TestWindowsLinesRunInPowerShell(t *testing.T) {
	t.Setenv("PATH", os.Getenv("PATH")+":"+filepath.Join(testkit.Tools("powershell"), "bin"))
	_, err := exec.LookPath("pwsh")
	testkit.Require(t, err == nil, "PowerShell, from .ci/setup/hosts.sh")
	p := testkit.NewProject(t)
	p.Env = append(p.Env, "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
		"DOTNET_ROOT="+filepath.Join(testkit.Tools("powershell"), "lib/dotnet"))
	p.Write("../dev's $tools ’24/.keep", "")
	program := filepath.Join(p.Home, "dev's $tools ’24", "interlock")
	if err := os.Symlink(testkit.Binary(t), program); err != nil {
		t.Fatal(err)
	}
	places := host.Places{Home: p.Home, Getenv: func(string) string { return "" }}
	run := func(h *host.Host, line, payload string) host.Reply {
		argv, _ := h.Command(host.Hook{Command: line, Shell: "powershell"}, "windows")
		var stdout, stderr bytes.Buffer
		cmd := p.Command(argv[0], argv[1:]...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(payload), &stdout, &stderr
		_ = cmd.Run() // the status is looked at by the caller
		return host.Reply{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
	}
	line := func(h *host.Host, program string, e host.Event) string {
		return places.HookFile(h, host.User).Line([]string{program, "hook", h.Name, "--data-dir", filepath.Dir(program) + "/data"}, e, "windows")
	}

	for _, name := range []string{"claude", "codex", "copilot", "cursor", "windsurf"} {
		h, _ := host.Parse(name)
		before := h.Hooks.Events[0]
		if r := run(h, line(h, program, before), h.Payload("s", p.Dir, "ls")); r.Status != 0 || h.Refuses(r) {
			t.Errorf("%s: ordinary work got %+v", h, r)
		}
		if r := run(h, line(h, program, before), h.Payload("s", p.Dir, "interlock pause 1h")); !h.Refuses(r) || !strings.Contains(r.Stdout+r.Stderr, "cannot be approved") {
			t.Errorf("%s: a forbidden call got %+v", h, r)
		}
		if r := run(h, line(h, program+"~", before), h.Payload("s", p.Dir, "ls")); !h.Refuses(r) || !strings.Contains(r.Stdout+r.Stderr, "moved or deleted") {
			t.Errorf("%s: without the program, a call got %+v", h, r)
		}
	}

	codex, _ := host.Parse("codex")
	end := codex.Hooks.Events[len(codex.Hooks.Events)-1]
	if r := run(codex, line(codex, program+"~", end), "{}"); r.Status != 0 || !strings.HasPrefix(r.Stdout, `{"systemMessage":`) {
		t.Errorf("without the program, the end of a turn got %+v", r)
	}
	// The first release wrote this, and doctor must now see it fail.
	if r := run(codex, `"`+testkit.Binary(t)+`" hook codex`, codex.Payload("s", p.Dir, "ls")); r.Status == 0 {
		t.Errorf("a line that starts with a quoted path got %+v", r)
	}
}
