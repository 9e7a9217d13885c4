package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/cli/person"
	"github.com/interlock/interlock/internal/session/away"
	"github.com/interlock/interlock/internal/text/quantity"
)

func awayCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "away DURATION",
		Short: "Let agents work on while you are gone, with no prompts",
		Long: `Keeps the gate on, but asks nobody. What needs you is refused at once and waits for your
return, and the agent is told to carry on with the rest. What is blocked stays blocked.

'interlock resume' ends it. Only a person at a terminal can begin or end it.`,
		Example: "  interlock away 10h\n  interlock away 3d\n  interlock resume",
		Args:    oneArgument("a time, such as 10h"),
		RunE: a.forPerson(func(cmd *cobra.Command, args []string, g *gate.Gate, _ *person.Terminal) error {
			d, ok := spanUpTo(args[0], away.Longest)
			if !ok {
				return usagef("away takes a time of at most 30d, such as 45m, 10h or 3d, not %q", args[0])
			}
			wasPaused := !g.PausedUntil().IsZero()
			recorded, err := g.Away(cmd.Context(), d)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if wasPaused {
				fmt.Fprintln(out, "The pause is over, and the gate is on again.")
			}
			fmt.Fprintf(out, "You are away until %s. What needs you is refused and waits for you; the rest goes on.\n", clockTime(time.Now().Add(d)))
			fmt.Fprintln(out, "An agent's own permission prompts are refused in Claude Code and left waiting elsewhere, so start it in a mode that shows none.")
			fmt.Fprintln(out, "Run 'interlock resume' when you are back.")
			noteUnrecorded(cmd, recorded)
			return nil
		}),
	}
}

// spanUpTo reads a time such as 90s, 1h30m or 3d.
func spanUpTo(text string, longest time.Duration) (time.Duration, bool) {
	d, err := quantity.ParseSpan(text)
	return d, err == nil && d > 0 && d <= longest
}
