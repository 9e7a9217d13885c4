package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/display"
)

// logPage is how many lines of history log shows unasked.
const logPage = 20

func logCommand(a *app) *cobra.Command {
	var filter logFilter
	var asJSON, summary bool
	var limit int
	var session, path string
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what was decided, and what came of it",
		Example: `  interlock log                               the last 20, newest at the bottom
  interlock log --verdict confirm,block --since 7d
  interlock log --workspace . -n 100
  interlock log --session 2c3d4e5f            all that one agent did
  interlock log --path src/app.js             what touched this file
  interlock log --summary                     which rules interrupt you, and how to quiet them
  interlock log --json                        every entry, one a line, oldest first`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			q, err := filter.query()
			switch limited := cmd.Flags().Changed("limit"); {
			case err != nil:
				return err
			case limit < 0:
				return usagef("--limit cannot be negative")
			case cmd.Flags().Changed("path") && path == "":
				return usagef("--path is empty")
			case limited && summary:
				return usagef("--summary takes --since, not --limit")
			case !limited && !asJSON && filter.since.IsZero() && session == "":
				limit = logPage
			}
			w := bufio.NewWriter(cmd.OutOrStdout())
			show := func(s audit.Story) error { return writeStoryJSON(w, s) }
			if !asJSON {
				page := storyPrinter{w: w, paint: display.PainterFor(cmd.OutOrStdout()), width: outputWidth(cmd.OutOrStdout(), 200)}
				q.Standalone, show = true, page.print
			}
			err = a.withLedger(cmd, func(s *store.Store) error {
				if cmd.Flags().Changed("session") {
					if q.Session, err = wholeSessionID(cmd, s, session); err != nil {
						return err
					}
				}
				if path != "" {
					if q.Path, q.ChangedPath, err = a.stepsOnPath(path); err != nil {
						return err
					}
				}
				if summary {
					return printSummary(cmd, s, q, asJSON)
				}
				shown := 0
				earlier, err := audit.Last(cmd.Context(), s, q, limit, func(s audit.Story) error {
					shown++
					return show(s)
				})
				if err = cmp.Or(err, w.Flush()); err == nil && shown == 0 {
					fmt.Fprintln(cmd.ErrOrStderr(), "no entry matches")
				} else if err == nil && earlier {
					fmt.Fprintf(cmd.ErrOrStderr(), "showing the last %d; there are earlier ones, and -n 0 shows all\n", shown)
				}
				return err
			})
			if store.Is(err, store.Absent) {
				fmt.Fprintln(cmd.ErrOrStderr(), "nothing has been recorded yet")
				return nil
			}
			return err
		},
	}
	filter.addFlags(cmd)
	cmd.Flags().IntVarP(&limit, "limit", "n", 0, "show only the last `N`, or all with 0 (default 20; all with --since, --session or --json)")
	cmd.Flags().StringVar(&session, "session", "", "only the session with this `id`, or any unique start or end of it")
	cmd.Flags().StringVar(&path, "path", "", "only what changed or named this `file`, or something in this folder")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, one object a line")
	cmd.Flags().BoolVar(&summary, "summary", false, "count the interruptions by rule")
	return cmd
}

// writeStoryJSON writes the entry's own members, followed by the readable parts of its detail.
func writeStoryJSON(w io.Writer, s audit.Story) error {
	extra := struct {
		Workspace string          `json:"workspace,omitempty"`
		Action    *assess.Action  `json:"action,omitempty"`
		Content   *detail.Content `json:"content,omitempty"`
		Reasons   []assess.Reason `json:"reasons,omitempty"`
		Outcome   string          `json:"outcome,omitempty"`
		Note      *detail.Note    `json:"note,omitempty"`
		Erased    bool            `json:"erased,omitempty"`
	}{Outcome: s.Outcome(), Note: s.Note, Erased: s.Detail != "" && s.DetailBody == nil}
	if d := s.Decision; d != nil {
		extra.Workspace, extra.Action, extra.Content, extra.Reasons = d.Facts.Env.Workspace, &d.Action, d.Content, d.Decision.Reasons
	}
	members, err := canon.Plain(extra)
	if err != nil {
		return err
	}
	line := s.Bytes()
	if len(members) > len("{}") {
		line = append(append(line[:len(line)-1], ','), members[1:]...)
	}
	_, err = w.Write(append(line, '\n'))
	return err
}

// outputWidth returns the columns that a line may take: a terminal's, or else the given number.
func outputWidth(w io.Writer, otherwise int) int {
	if f, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width >= 60 {
			return width
		}
	}
	return otherwise
}
