package cli

import (
	"github.com/spf13/cobra"
)

func restoreCommand(a *app) *cobra.Command {
	b := puttingBack{setting: setting{app: a}}
	var before string
	var at moment
	cmd := &cobra.Command{
		Use:   "restore PATH...",
		Short: "Get back a file or folder as it was",
		Long: `Give files, or all that is in folders, the content that they had: by default, before their last
change. It removes nothing, and keeps what it replaces, so a restore can be undone. It shows
what it will do, and asks; without a terminal it needs --yes.

Exit status: 1 if something was not put back.`,
		Example: `  interlock restore notes.txt
  interlock restore src --before 412
  interlock restore dev.db --at 2h --to old     writes old/dev.db, and leaves yours alone`,
		Args: someArguments("a file or folder; to take back a whole step, use: interlock undo"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("before") {
				if b.request.Step, err = stepNumber(before); err != nil {
					return usagef("--before: %w\nfor a time, use --at", err)
				}
			}
			if cmd.Flags().Changed("to") && b.request.To == "" {
				return usagef("--to is empty")
			}
			b.request.Paths, b.request.At = args, at.Time
			return b.run(cmd, "Restore these?")
		},
	}
	b.setting.addFlags(cmd)
	b.consent.addFlags(cmd)
	cmd.Flags().StringVar(&before, "before", "", "as it was just before this `STEP`")
	cmd.Flags().Var(&at, "at", "as it was at this date, or this long ago: '2026-03-01 14:30', 90m")
	cmd.Flags().StringVar(&b.request.To, "to", "", "write under this `folder` instead, by the paths in the workspace")
	cmd.MarkFlagsMutuallyExclusive("before", "at")
	return cmd
}
