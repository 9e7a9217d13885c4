package cli

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/text/display"
)

// listWidth is the most of an action or a reason that the list shows. 'approve ID' shows all.
const listWidth = 160

// A waitingLine is one line of 'approve --list --json'.
type waitingLine struct {
	ID        string          `json:"id"`
	Time      time.Time       `json:"time"`
	Session   string          `json:"session,omitempty"`
	Host      string          `json:"host,omitempty"`
	Door      gate.Door       `json:"door"`
	Workspace string          `json:"workspace"`
	Action    assess.Action   `json:"action"`
	Reasons   []assess.Reason `json:"reasons"`
	AtStake   []assess.Item   `json:"at_stake,omitempty"`
}

// listWaiting prints the waiting requests as they were asked, oldest first. It needs no person.
func (a *app) listWaiting(cmd *cobra.Command, asJSON bool) error {
	g, err := a.newGate()
	if err != nil {
		return err
	}
	defer g.Close()
	pending, err := g.Pending(cmd.Context())
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if !asJSON {
		printWaiting(out, pending)
		return nil
	}
	for _, w := range pending {
		line := waitingLine{
			ID: w.ID, Time: w.AskedAt, Session: w.Session, Host: w.Client, Door: w.Door, Workspace: w.Workspace,
			Action: w.Action, Reasons: w.Decision.Reasons, AtStake: w.Decision.Losses(),
		}
		if err := printJSONLine(out, line); err != nil {
			return err
		}
	}
	return nil
}

// printWaiting gives each session a heading, with its requests under it.
func printWaiting(out io.Writer, pending []gate.Waiting) {
	if len(pending) == 0 {
		fmt.Fprintln(out, "Nothing is waiting.")
		return
	}
	var headings []string
	under := map[string][]gate.Waiting{}
	for _, w := range pending {
		heading := asker(w) + ", in " + display.Line(cmp.Or(w.Workspace, "an unknown folder"))
		if under[heading] == nil {
			headings = append(headings, heading)
		}
		under[heading] = append(under[heading], w)
	}
	paint := display.PainterFor(out)
	for _, heading := range headings {
		fmt.Fprintln(out, paint.Paint(display.Bold, heading))
		for _, w := range under[heading] {
			action := display.Clip(display.Line(detail.Describe(w.Action, w.Decision.Change)), listWidth)
			fmt.Fprintf(out, "  %s  %4s ago  %s\n", requestID(w), roughly(time.Since(w.AskedAt)), paint.Paint(display.Cyan, action))
			for _, reason := range w.Decision.Reasons {
				fmt.Fprintf(out, "      %s\n", display.Clip(display.Line(reason.Rule+": "+reason.Message), listWidth))
			}
		}
	}
	fmt.Fprintf(out, "%s waiting. A person can answer with 'interlock approve'.\n", counted(len(pending), "request is", "requests are"))
}

// asker names the host and the session that a request came from.
func asker(w gate.Waiting) string {
	name := cmp.Or(w.Client, string(w.Door))
	if w.Session != "" {
		name += " session " + w.Session
	}
	return display.Clip(display.Line(name), 100)
}
