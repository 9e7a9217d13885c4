package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
)

// The statuses that a shell gives a command that it cannot start, or that a signal ends.
const (
	exitCannotRun  = 126
	exitNotFound   = 127
	exitSignalBase = 128
)

func runCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run -- COMMAND...",
		Short: "Run a command if the gate lets it, asking first where something would be lost",
		Long: `Judge a command, ask at the terminal if it needs confirmation, run it, and record how
it ended. Away from a terminal, a person confirms with 'interlock approve' and the
command is tried again.

The words are run as they are, with no shell. A single quoted word with spaces in
it is a line for bash.

Exit status: the command's own (128 + N if signal N ended it); 3 if it was not
confirmed, 4 if it was blocked.`,
		Example: `  interlock run -- git reset --hard
  interlock run -- terraform destroy
  interlock run 'git clean -fd && make'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			action, child, err := planRun(args)
			if err != nil {
				return err
			}
			g, err := a.newGate()
			if err != nil {
				return err
			}
			err = a.gated(cmd, g, action, func(int64) (gate.Outcome, error) { return runChild(child) })
			if closeErr := g.Close(); closeErr != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "interlock: the outcome may not have been recorded:", closeErr)
			}
			return err
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// planRun returns what the gate is to judge, and the process that is exactly that.
func planRun(args []string) (action assess.Action, child *exec.Cmd, err error) {
	if len(args) == 0 {
		return action, nil, usagef("give a command, for example: interlock run -- git reset --hard")
	}
	action.Kind = assess.KindShell
	if info, err := os.Stdin.Stat(); err == nil {
		action.OpenStdin = info.Mode()&fs.ModeCharDevice == 0 // a pipe or file could feed an interpreter unseen
	}
	_, notAProgram := exec.LookPath(args[0])
	if isShellLine := len(args) == 1 && notAProgram != nil && strings.ContainsAny(args[0], " \t\n"); isShellLine {
		action.Command, args = args[0], []string{"bash", "-c", "--", args[0]}
	} else if action.Command, err = shellText(args); err != nil {
		return action, nil, err
	}
	child = exec.Command(args[0], args[1:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	return action, child, nil
}

// runChild runs the process to its end, passing on the signals that are meant to stop it.
func runChild(child *exec.Cmd) (gate.Outcome, error) {
	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup, which the child must inherit
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)

	if err := child.Start(); err != nil {
		status := exitCannotRun
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			status = exitNotFound
		}
		return gate.Outcome{Exit: &status}, &exitError{status: status, err: err}
	}
	done := make(chan error)
	go func() { done <- child.Wait() }()
	// A terminal sends its Ctrl-C to the child too, and many programs take a second one as "at once".
	atTerminal := term.IsTerminal(int(os.Stdin.Fd())) || term.IsTerminal(int(os.Stderr.Fd()))
	for {
		select {
		case s := <-signals:
			if !atTerminal || s != os.Interrupt && s != syscall.SIGQUIT {
				_ = child.Process.Signal(s) // it may have just ended
			}
		case err := <-done:
			if child.ProcessState == nil {
				return gate.Outcome{}, err
			}
			status := child.ProcessState.ExitCode()
			if wait, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
				status = exitSignalBase + int(wait.Signal())
			}
			outcome := gate.Outcome{Exit: &status}
			if err != nil {
				outcome.Message = err.Error()
			}
			return outcome, exitWith(status)
		}
	}
}
