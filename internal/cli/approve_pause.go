package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/cli/person"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/session/away"
)

func pauseCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "pause DURATION",
		Short: "Switch the gate off for a while",
		Long: `Lets every action through for up to 24 hours, even 'rm -rf ~', except one that tampers
with the gate. To leave agents working with the gate on, use 'interlock away' instead.

The pause, and what it lets through, go in the ledger. It works even when the store
or the policy is broken. Only a person at a terminal can pause.`,
		Example: "  interlock pause 15m\n  interlock resume",
		Args:    oneArgument("a time, such as 15m"),
		RunE: a.forPerson(func(cmd *cobra.Command, args []string, g *gate.Gate, _ *person.Terminal) error {
			d, ok := spanUpTo(args[0], 24*time.Hour)
			if !ok {
				return usagef("pause takes a time of at most 24h, such as 90s, 15m or 2h, not %q", args[0])
			}
			recorded, err := g.Pause(cmd.Context(), d)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "The gate is off until %s. 'interlock resume' ends that sooner.\n", clockTime(time.Now().Add(d)))
			fmt.Fprintln(cmd.OutOrStdout(), "Until then everything goes through, even what is blocked, such as 'rm -rf ~' or a forced push.")
			fmt.Fprintln(cmd.OutOrStdout(), "To leave agents working with no prompts and the gate on, use 'interlock away' instead.")
			noteUnrecorded(cmd, recorded)
			return nil
		}),
	}
}

func resumeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "End a time away, or a pause",
		Args:  noArguments,
		RunE: a.forPerson(func(cmd *cobra.Command, _ []string, g *gate.Gate, _ *person.Terminal) error {
			dirs, err := home.Find(a.dataDir)
			if err != nil {
				return err
			}
			absence, said := away.Read(dirs), "The gate is on. It was not paused, and you were not away."
			if absence.Open() {
				said = "Welcome back. The gate is on, and asks you again."
			} else if !g.PausedUntil().IsZero() {
				said = "The gate is on again."
			}
			recorded, err := g.Resume(cmd.Context())
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), said)
			noteUnrecorded(cmd, recorded)
			if !absence.Open() || !recorded {
				return nil
			}
			return a.report(cmd, reportRequest{workspace: "/", since: moment{absence.Since}})
		}),
	}
}

func noteUnrecorded(cmd *cobra.Command, recorded bool) {
	if !recorded {
		fmt.Fprintln(cmd.ErrOrStderr(), "The store is not working, so this will enter the ledger once it is. 'interlock doctor' says what to fix.")
	}
}
