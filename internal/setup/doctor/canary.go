package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/door/hook"
	"github.com/interlock/interlock/internal/host"
)

// The canaries. Every policy blocks the second, even in a pause, and it leaves no request waiting.
const (
	harmless  = "true"
	forbidden = "interlock pause 1s"
)

const canaryTimeout = 20 * time.Second

// payload is a host's event for a shell command, with no more than tells that host apart.
func payload(h host.Host, command, dir string) string {
	quoted, _ := json.Marshal(dir)
	args := fmt.Sprintf(`{"command":%q}`, command)
	var members string
	switch h {
	case host.Claude:
		members = `"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":` + args
	case host.Codex:
		members = `"hook_event_name":"PreToolUse","turn_id":"1","tool_name":"Bash","tool_input":` + args
	case host.Copilot:
		members = `"toolName":"bash","toolArgs":` + args
	case host.Cursor:
		members = fmt.Sprintf(`"hook_event_name":"beforeShellExecution","cursor_version":"1","command":%q`, command)
	case host.Gemini:
		members = `"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":` + args
	case host.OpenCode:
		members = fmt.Sprintf(`"session":%q,"tool":"bash","args":%s`, hook.Canary, args)
	}
	return fmt.Sprintf(`{"session_id":%q,"cwd":%s,%s}`, hook.Canary, quoted, members)
}

func sendCanaries(ctx context.Context, h host.Host, k host.Hook, dir string) error {
	reply, diagnostics, status := send(ctx, k, dir, payload(h, harmless, dir))
	if status != 0 || (reply != "{}" && reply != `{"permission":"allow"}`) {
		said, _, _ := strings.Cut(strings.TrimSpace(diagnostics+"\n"+reply), "\n")
		return fmt.Errorf("the hook did not pass a harmless call (exit status %d): %s", status, said)
	}
	reply, _, status = send(ctx, k, dir, payload(h, forbidden, dir))
	if status != 2 && (status != 0 || !strings.Contains(reply, `"deny"`)) {
		return errors.New("the hook did not stop a forbidden call")
	}
	return nil
}

// send runs a hook as its host would.
func send(ctx context.Context, k host.Hook, dir, payload string) (stdout, stderr string, status int) {
	argv := k.Argv
	switch {
	case argv != nil:
	case runtime.GOOS != "windows":
		argv = []string{"/bin/sh", "-c", k.Command}
	case strings.HasPrefix(k.Command, "& "):
		argv = []string{"powershell", "-NoProfile", "-Command", k.Command}
	default:
		argv = []string{"powershell", "-NoProfile", "-Command", "& " + k.Command + "; exit $LASTEXITCODE"}
	}
	ctx, cancel := context.WithTimeout(ctx, canaryTimeout)
	defer cancel()
	var out, diagnostics bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, strings.NewReader(payload), &out, &diagnostics, time.Second
	if err := cmd.Run(); cmd.ProcessState == nil {
		return "", err.Error(), -1
	}
	return strings.TrimSpace(out.String()), diagnostics.String(), cmd.ProcessState.ExitCode()
}
