package doctor

import (
	"bytes"
	"context"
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

func sendCanaries(ctx context.Context, h *host.Host, k host.Hook, dir string) error {
	reply, diagnostics, status := send(ctx, k, dir, h.Payload(hook.Canary, dir, harmless))
	if status != 0 || !h.Passes(reply) {
		said, _, _ := strings.Cut(strings.TrimSpace(diagnostics+"\n"+reply), "\n")
		return fmt.Errorf("the hook did not pass a harmless call (exit status %d): %s", status, said)
	}
	reply, _, status = send(ctx, k, dir, h.Payload(hook.Canary, dir, forbidden))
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
