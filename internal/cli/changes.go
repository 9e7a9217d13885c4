package cli

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/advice/undo"
	"github.com/interlock/interlock/internal/text/display"
)

func changesCommand(a *app) *cobra.Command {
	s := setting{app: a}
	var filter undo.Filter
	var since moment
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "changes [PATH]",
		Short: "List the steps that changed something, and what they changed",
		Long: `List the steps that changed something in this workspace, oldest first, with what changed
between them. With a path, only the changes to that file or folder.`,
		Example: `  interlock changes --since 2h
  interlock changes notes.txt          what happened to this file?
  interlock changes --session 3f2a     any unique start or end of a session's id`,
		Args: optionalArgument("a file or folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if filter.Since = since.Time; len(args) == 1 {
				filter.Path = args[0]
			}
			return s.inProject(cmd, func(p *undo.Project) error {
				records, err := looking(func() ([]undo.Record, error) { return p.History(cmd.Context(), filter) })
				switch {
				case errors.Is(err, undo.ErrNoCopies), errors.Is(err, undo.ErrUnseen):
					fmt.Fprintln(cmd.ErrOrStderr(), display.Block(err.Error(), ""))
					return nil
				case err != nil:
					return err
				case len(records) == 0:
					fmt.Fprintln(cmd.ErrOrStderr(), "no change matches in", display.Line(p.Root))
					return nil
				case asJSON:
					w := bufio.NewWriter(cmd.OutOrStdout())
					for _, r := range records {
						if err := printJSONLine(w, r); err != nil {
							return err
						}
					}
					return w.Flush()
				}
				page := s.page(cmd)
				page.History(records)
				return printPaged(cmd.OutOrStdout(), pageText(page))
			})
		},
	}
	s.addFlags(cmd)
	cmd.Flags().StringVar(&filter.Session, "session", "", "only the steps of the session with this `ID`")
	cmd.Flags().Var(&since, "since", "from this date, or this long ago: 2026-03-01, yesterday, 90m, 7d")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, one step a line")
	return cmd
}
