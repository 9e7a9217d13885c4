// Package cli is the interlock command. Results go to standard output and
// everything else to standard error.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/version"
)

// app holds what every command shares.
type app struct {
	// dataDir is --data-dir; empty means INTERLOCK_HOME or the platform's folders.
	dataDir string
}

// Main runs the command line in os.Args and returns its exit status.
func Main() int {
	args := os.Args[1:]
	if len(args) == 0 && !term.IsTerminal(int(os.Stdin.Fd())) {
		args = []string{"serve"}
	}
	root := newRoot()
	root.SetArgs(args)

	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return exitOK
	}
	exit := &exitError{status: exitFailure, err: err}
	if !errors.As(err, &exit) && !started {
		exit.status = exitUsage
		exit.err = fmt.Errorf("%w\nsee '%s --help'", err, cmd.CommandPath())
	}
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, "interlock:", display.Hanging(exit.err.Error(), "  "))
	}
	return exit.status
}

func newRoot() *cobra.Command {
	a := new(app)
	root := &cobra.Command{
		Use:   "interlock",
		Short: "A gate between a coding agent and what it can break",
		Long: `interlock judges what an action would do here and now. It lets ordinary work through,
asks a person before anything is lost, keeps copies so that a step can be undone, and
records each decision in a ledger.

Exit status: 0 allowed or fine, 1 failure, 2 usage or bad input,
3 needs confirmation or escalate, 4 blocked.`,
		Example: `  interlock check 'git reset --hard'   what would this lose, here and now?
  interlock install                    put the gate in front of your agents
  interlock approve                    see what is waiting, and answer with one key
  interlock undo                       take back the agent's last step
  interlock away 10h                   leave agents working, with no prompts
  interlock report                     see what they did, on one screen
  interlock log                        see what was decided`,
		Version:       version.Number,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&a.dataDir, "data-dir", "",
		"folder for the store, key and policy (default $INTERLOCK_HOME, else the platform's)")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Judge actions:", []*cobra.Command{checkCommand(a), runCommand(a), serveCommand(a), proxyCommand(a), pinsCommand(a)}},
		{"Guard your agents:", []*cobra.Command{
			installCommand(a), uninstallCommand(a), doctorCommand(a), hookCommand(),
			approveCommand(a), denyCommand(a), awayCommand(a), pauseCommand(a), resumeCommand(a), policyCommand(a),
		}},
		{"Take work back:", []*cobra.Command{changesCommand(a), showCommand(a), undoCommand(a), restoreCommand(a), vaultCommand(a)}},
		{"Read the record:", []*cobra.Command{reportCommand(a), sessionsCommand(a), logCommand(a), ledgerCommand(a)}},
		{"Weigh decisions:", []*cobra.Command{matrixCommand(a), recallCommand(a), decideCommand(a), judgeCommand(a), routeCommand(a), engineCommand(a)}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
	for _, cmd := range root.Commands() {
		refuseUnknownSubcommands(cmd)
	}
	return root
}

// refuseUnknownSubcommands makes a mistyped subcommand a usage error. Cobra
// would print the help and exit 0, which a script takes for success.
func refuseUnknownSubcommands(cmd *cobra.Command) {
	if !cmd.Runnable() {
		cmd.Args = cobra.NoArgs
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, sub := range cmd.Commands() {
		refuseUnknownSubcommands(sub)
	}
}
