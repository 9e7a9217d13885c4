package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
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
	if r := send(ctx, h, k, dir, harmless); r.Status != 0 || h.Refuses(r) {
		said, _, _ := strings.Cut(strings.TrimSpace(r.Stderr+"\n"+r.Stdout), "\n")
		return fmt.Errorf("the hook did not pass a harmless call (exit status %d): %s", r.Status, said)
	}
	if !h.Refuses(send(ctx, h, k, dir, forbidden)) {
		return errors.New("the hook did not stop a forbidden call")
	}
	return nil
}

// send runs a hook as its host would before a command.
func send(ctx context.Context, h *host.Host, k host.Hook, dir, command string) host.Reply {
	ctx, cancel := context.WithTimeout(ctx, canaryTimeout)
	defer cancel()
	argv, env := h.Command(k, runtime.GOOS)
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append(os.Environ(), env...), time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(h.Payload(hook.Canary, dir, command)), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return host.Reply{Stderr: err.Error(), Status: -1}
	}
	return host.Reply{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}
