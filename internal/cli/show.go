package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/advice/undo"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/ledger"
)

// maxShownDiff bounds the diff of one step, which is held in memory while the pager runs.
const maxShownDiff = 16 << 20

func showCommand(a *app) *cobra.Command {
	s := setting{app: a}
	cmd := &cobra.Command{
		Use:   "show STEP [PATH]",
		Short: "Show one step: its action, verdict, outcome and diff",
		Long: `Show a step's action, its verdict, who confirmed it, how it ended, and the diff of what it
changed. Secrets are shown only to a person at a terminal.`,
		Example: `  interlock show 412
  interlock show 412 src/app.js        only this file's diff`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return errors.New("show takes a step's number, and at most one path")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			number, err := stepNumber(args[0])
			if err != nil {
				return err
			}
			return s.inProject(cmd, func(p *undo.Project) error {
				page := s.page(cmd)
				shown, err := looking(func() (*undo.Showing, error) {
					return p.Show(cmd.Context(), number, strings.Join(args[1:], ""), page.Paint, maxShownDiff)
				})
				if err != nil {
					return err
				}
				writeStepFacts(page, shown)
				page.WriteString("\n")
				page.Changes(shown)
				return printPaged(cmd.OutOrStdout(), pageText(page))
			})
		},
	}
	s.addFlags(cmd)
	return cmd
}

// writeStepFacts writes what the ledger says of a step, or else what the vault does.
func writeStepFacts(page *undo.Page, shown *undo.Showing) {
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(page, "%-10s %s\n", name, value)
		}
	}
	story := shown.Story
	if story == nil {
		page.Heading(shown)
		field("Workspace", display.Line(shown.Root))
		field("Ledger", display.Line(shown.Untold.Error()))
		return
	}
	action, workspace, session := describeStory(*story), shown.Root, ""
	if shown.Record != nil {
		session = shown.Record.Session
	}
	if d := story.Decision; d != nil {
		const indent = "           "
		action = display.Block(detail.Describe(d.Action, d.Decision.Change), indent)[len(indent):]
		workspace, session = d.Facts.Env.Workspace, d.Conversation
	} else if shown.Record != nil {
		action = display.Line(shown.Record.Action)
	}
	fmt.Fprintln(page, page.Paint.Paint(display.Bold, fmt.Sprintf("Step %d", story.Seq)))
	field("Action", page.Paint.Paint(display.Cyan, action))
	field("Time", story.Time.Local().Format("Mon 2 Jan 2006 15:04:05"))
	field("Workspace", display.Line(workspace))
	field("Host", display.Line(story.Client))
	field("Session", display.Line(session))
	if story.Verdict != "" {
		field("Verdict", page.Paint.Verdict(display.Line(story.Verdict)))
	}
	if d := story.Decision; d != nil {
		for _, r := range d.Decision.Reasons {
			field("", display.Line(r.Rule+": "+r.Message))
		}
		for _, r := range d.Decision.Waived {
			field("", display.Line("waived by the policy, "+r.Rule+": "+r.Message))
		}
	}
	field("Answer", strings.Join(answersOf(*story), "; "))
	field("Outcome", display.Line(outcomeOf(*story)))
}

// answersOf is sequelOf without the outcome.
func answersOf(story audit.Story) []string {
	notes := sequelOf(story)
	if last := len(notes) - 1; last >= 0 && story.Outcome() != "" && strings.HasSuffix(notes[last], story.Outcome()) {
		return notes[:last]
	}
	return notes
}

func outcomeOf(story audit.Story) string {
	row := story.Find(ledger.OutcomeRecorded)
	if row == nil {
		return story.Outcome()
	}
	var note detail.Note
	_ = json.Unmarshal(row.DetailBody, &note) // it may have none, or have been erased
	text := row.Code
	if note.Exit != nil {
		text += fmt.Sprintf(", with exit status %d", *note.Exit)
	} else if note.Message != "" {
		text += ": " + note.Message
	}
	if note.Unseen != "" {
		text += "; what it changed could not be looked at: " + note.Unseen
	}
	return text
}
