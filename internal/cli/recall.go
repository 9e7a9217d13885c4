package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/advice/matrix/lab"
	"github.com/interlock/interlock/internal/advice/memory"
	"github.com/interlock/interlock/internal/text/display"
)

func recallCommand(a *app) *cobra.Command {
	var q memory.Query
	var full, asJSON bool
	cmd := &cobra.Command{
		Use:     "recall WORDS...",
		Short:   "Find saved decisions and analyzed matrices",
		Long:    "Find saved decisions and analyzed matrices. Any word may match, and more rank higher.",
		Example: "  interlock recall why did we pick this queue\n  interlock recall --project billing --full retries",
		Args:    someArguments("some words to look for"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if q.Limit < 1 {
				return usagef("--limit must be at least 1, not %d", q.Limit)
			}
			q.Text = strings.Join(args, " ")
			var hits []memory.Hit
			err := a.withLab(cmd, func() error { return nil }, func(ctx context.Context, l lab.Lab) (err error) {
				hits, err = memory.Recall(ctx, l.Store, q)
				return err
			})
			if err != nil {
				return err
			}
			if len(hits) == q.Limit {
				defer fmt.Fprintf(cmd.ErrOrStderr(), "showing the best %d; there may be more, which a larger -n shows\n", q.Limit)
			}
			out := cmd.OutOrStdout()
			if asJSON {
				return printIndentedJSON(out, memory.Layout{}.Present(q.Text, hits))
			}
			_, err = io.WriteString(out, hitsText(hits, full, display.PainterFor(out)))
			return err
		},
	}
	cmd.Flags().StringVar(&q.Project, "project", "", "search only this project")
	cmd.Flags().IntVarP(&q.Limit, "limit", "n", memory.DefaultLimit, "most results")
	cmd.Flags().BoolVar(&full, "full", false, "show every option with its pros and cons")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print what memory_recall returns")
	return cmd
}

func hitsText(hits []memory.Hit, full bool, paint display.Painter) string {
	if len(hits) == 0 {
		return "No decision has any of those words.\n"
	}
	var b strings.Builder
	for _, hit := range hits {
		day, _, _ := strings.Cut(hit.CreatedAt, "T")
		id := cmp.Or(hit.MatrixID, strconv.FormatInt(hit.ID, 10))
		fmt.Fprintln(&b, paint.Paint(display.Bold, display.Line(hit.Title)))
		fmt.Fprintf(&b, "  chose: %s\n  why:   %s\n", paint.Paint(display.Green, display.Line(hit.Selected)), display.Hanging(hit.Rationale, "         "))
		if full {
			writeOptions(&b, hit.Options)
		}
		fmt.Fprintf(&b, "  %s\n\n", paint.Paint(display.Dim, display.Line(day+", project "+hit.Project+"; interlock matrix report "+id)))
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func writeOptions(w io.Writer, options []memory.Option) {
	for _, o := range options {
		fmt.Fprintf(w, "  %s\n", display.Line(o.Name))
		for i, texts := range [][]string{o.Pros, o.Cons, o.Unknowns} {
			for _, text := range texts {
				fmt.Fprintf(w, "    %c %s\n", "+-?"[i], display.Line(text))
			}
		}
	}
}
