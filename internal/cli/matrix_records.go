package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/advice/matrix/lab"
	"github.com/interlock/interlock/internal/advice/matrix/matrixfile"
	"github.com/interlock/interlock/internal/advice/matrix/report"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/textfile"
)

func matrixList(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the stored matrices",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list := lab.EmptyList()
			err := a.withLab(cmd, func() error { return nil }, func(ctx context.Context, l lab.Lab) (err error) {
				list, err = l.List(ctx)
				return err
			})
			if err != nil {
				return err
			}
			if asJSON {
				return printIndentedJSON(cmd.OutOrStdout(), list)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), matrixTable(list))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print what list_decisions returns")
	return cmd
}

func matrixTable(list *lab.List) string {
	if list.Count == 0 {
		return "No decisions yet.\n"
	}
	rows := [][]string{{"ID", "STATUS", "CELLS", "RESULT", "QUESTION"}}
	for _, d := range list.Decisions {
		result := "-"
		if r := d.Result; r != nil && r.Winner == nil {
			result = "tie: " + display.Clip(strings.Join(r.Tied, ", "), 30)
		} else if r != nil {
			result = fmt.Sprintf("%s +%s, %s", display.Clip(*r.Winner, 24), matrix.Figure(r.Margin), r.Robustness)
		}
		rows = append(rows, []string{d.DecisionID, d.Status, fmt.Sprintf("%d/%d", d.CellsScored, d.CellsTotal), result, display.Clip(d.Question, 100)})
	}
	return report.Table(rows)
}

func matrixReport(a *app) *cobra.Command {
	var output recordOutput
	cmd := &cobra.Command{
		Use:   "report ID",
		Short: "Write the record of a matrix, or of a saved decision",
		Long:  "Write the record of a matrix (ID such as dec-34b5), or of a saved decision (ID is its number).",
		Args:  oneArgument("an id, which 'interlock matrix list' and 'interlock recall' show"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withLab(cmd, func() error { return lab.NotFound(args[0], nil) }, func(ctx context.Context, l lab.Lab) error {
				doc, err := l.Export(ctx, args[0])
				if err != nil {
					return err
				}
				return output.write(cmd, doc)
			})
		},
	}
	output.addFlags(cmd, "markdown")
	return cmd
}

func matrixVerify(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "verify FILE|ID...",
		Short: "Check that records are unchanged since their ledger entries",
		Long: `Check that exported records, in Markdown or JSON, or stored ones are unchanged since
their ledger entries. Exits 1 if one has changed, and 2 if one cannot be checked.`,
		Args: someArguments("the files or ids of the records to check"),
		RunE: func(cmd *cobra.Command, args []string) error {
			absent := func() error { return errors.New("there is no ledger here to check against; see --data-dir") }
			return a.withLab(cmd, absent, func(ctx context.Context, l lab.Lab) error {
				status := exitOK
				for _, name := range args {
					v, err := verifyRecord(ctx, cmd, l, name)
					if err != nil && !lab.IsRefusal(err) {
						return err
					}
					if outcome := printVerified(cmd, name, v, err); status != exitFailure {
						status = cmp.Or(outcome, status)
					}
				}
				return exitWith(status)
			})
		},
	}
}

func verifyRecord(ctx context.Context, cmd *cobra.Command, l lab.Lab, name string) (lab.Verified, error) {
	if _, err := os.Stat(name); err != nil && name != "-" && !strings.ContainsAny(name, `./\`) {
		return l.VerifyStored(ctx, name)
	}
	data, err := readMatrixFile(cmd, name)
	if err != nil {
		return lab.Verified{}, err
	}
	return l.VerifyExport(ctx, textfile.Decode(data))
}

func printVerified(cmd *cobra.Command, name string, v lab.Verified, err error) (status int) {
	out := cmd.OutOrStdout()
	paint := display.PainterFor(out)
	name = display.Line(name)
	if _, changed := errors.AsType[*lab.MismatchError](err); changed {
		fmt.Fprintf(out, "%s: %s\n%s\n", name, paint.Paint(display.Red, "CHANGED"), display.Block(err.Error(), "  "))
		return exitFailure
	}
	if err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: cannot be checked: %s\n", name, display.Line(err.Error()))
		return exitUsage
	}
	fmt.Fprintf(out, "%s: %s since ledger entry %d (%s)\n", name, paint.Paint(display.Green, "unchanged"), v.Entry.Seq, v.Entry.Time.Format(time.RFC3339))
	if v.Superseded {
		fmt.Fprintf(out, "  %s has been scored, analyzed again or deleted since then\n", v.Entry.Subject)
	}
	return exitOK
}

func matrixImport(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "import [FILE|DIR]",
		Short: "Import the decisions.json of mcp-decision-lab",
		Long: `Import the decisions.json of mcp-decision-lab, by default from $DECISION_LAB_DIR or else
~/.mcp-decision-lab. It imports every decision or none, only reads the file, and can be run again.`,
		Args: optionalArgument("decisions.json, or its folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, err := decisionLabFile(args)
			if err != nil {
				return err
			}
			data, err := readMatrixFile(cmd, name)
			if len(args) == 0 && errors.Is(err, os.ErrNotExist) {
				return usagef("there is no %s to import; if mcp-decision-lab ran with --data-dir, name that folder", name)
			} else if err != nil {
				return err
			}
			decisions, err := matrixfile.ReadStore(data)
			if err != nil {
				return usagef("%s: %w\nNothing was imported. Fix or delete the file.", name, err)
			}
			return a.withLab(cmd, nil, func(ctx context.Context, l lab.Lab) error {
				result, err := l.Import(ctx, decisions)
				if err != nil {
					return fmt.Errorf("nothing was imported: %w", err)
				}
				fmt.Fprintf(cmd.OutOrStdout(), "Imported %s: %d added, %d updated, %d already here.\n",
					display.Line(name), result.Added, result.Updated, result.Unchanged)
				for _, note := range result.Notes {
					fmt.Fprintln(cmd.OutOrStdout(), " ", display.Line(note))
				}
				return nil
			})
		},
	}
}

func decisionLabFile(args []string) (string, error) {
	name, err := home.Expand(cmp.Or(strings.Join(args, ""), os.Getenv("DECISION_LAB_DIR"), "~/.mcp-decision-lab"))
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(name); len(args) == 0 || err == nil && info.IsDir() {
		name = filepath.Join(name, "decisions.json")
	}
	return name, nil
}
