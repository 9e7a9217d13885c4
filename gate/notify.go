package gate

import (
	"os"
	"os/exec"

	"github.com/interlock/interlock/policy"
)

// notify starts the user's notification command, if there is one, and does not
// wait for it. The request stands whether or not it works. Text from the action
// reaches it only in the environment, never in its arguments.
func notify(pol *policy.Policy, variables ...string) {
	argv := pol.Confirm.Notify
	if len(argv) == 0 {
		return
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	// The folder of a hook is the agent's, where a relative name could find its program.
	cmd.Dir, _ = os.UserHomeDir()
	cmd.Env = append(os.Environ(), variables...)
	if cmd.Start() == nil {
		go func() { _ = cmd.Wait() }()
	}
}
