package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/cli/person"
)

func pauseCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "pause DURATION",
		Short: "Switch the gate off for a while",
		Long: `Lets every action through for up to 24 hours, except one that tampers with the gate.
The pause, and what it lets through, go in the ledger. It works even when the store
or the policy is broken. Only a person at a terminal can pause.`,
		Example: "  interlock pause 15m\n  interlock resume",
		Args:    oneArgument("a time, such as 15m"),
		RunE: a.forPerson(func(cmd *cobra.Command, args []string, g *gate.Gate, _ *person.Terminal) error {
			d, err := time.ParseDuration(strings.ToLower(args[0]))
			if err != nil || d <= 0 || d > 24*time.Hour {
				return usagef("pause takes a time of at most 24h, such as 90s, 15m or 2h, not %q", args[0])
			}
			recorded, err := g.Pause(cmd.Context(), d)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "The gate is off until %s. 'interlock resume' ends that sooner.\n", clockTime(time.Now().Add(d)))
			noteUnrecorded(cmd, recorded)
			return nil
		}),
	}
}

func resumeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "End a pause",
		Args:  noArguments,
		RunE: a.forPerson(func(cmd *cobra.Command, _ []string, g *gate.Gate, _ *person.Terminal) error {
			said := "The gate is on again."
			if g.PausedUntil().IsZero() {
				said = "The gate is on. It was not paused."
			}
			recorded, err := g.Resume(cmd.Context())
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), said)
			noteUnrecorded(cmd, recorded)
			return nil
		}),
	}
}

func noteUnrecorded(cmd *cobra.Command, recorded bool) {
	if !recorded {
		fmt.Fprintln(cmd.ErrOrStderr(), "The store is not working, so this will enter the ledger once it is. 'interlock doctor' says what to fix.")
	}
}
