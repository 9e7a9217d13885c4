package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/ledger"
)

// A storyPrinter writes a line for each story, under a heading for each day and workspace.
type storyPrinter struct {
	w              io.Writer
	paint          display.Painter
	width          int
	day, workspace string
}

func (p *storyPrinter) print(s audit.Story) error {
	when, workspace := s.Time.Local(), p.workspace
	if s.Decision != nil {
		workspace = s.Decision.Facts.Env.Workspace
	}
	if day := when.Format("Mon 2 Jan 2006"); day != p.day || workspace != p.workspace {
		p.day, p.workspace = day, workspace
		fmt.Fprintln(p.w, p.paint.Paint(display.Bold, strings.TrimSpace(day+"  "+display.Line(workspace))))
	}
	lead := fmt.Sprintf("%6d %s  ", s.Seq, when.Format(time.TimeOnly))
	if s.Event != ledger.DecisionAssessed {
		_, err := fmt.Fprintln(p.w, p.paint.Paint(display.Dim, lead)+p.paint.Paint(display.Cyan, describeStory(s)))
		return err
	}
	verdict := fmt.Sprintf("%-15s ", display.Line(s.Verdict))
	source := fmt.Sprintf("%-8s ", display.Clip(display.Line(cmp.Or(s.Client, s.Door)), 12))
	notes := sequelOf(s)
	tail := ""
	if s.Verdict == string(assess.Allow) && len(notes) > 0 {
		tail, notes = "  ("+strings.Join(notes, "; ")+")", nil
	}
	room := max(p.width-len(lead+verdict+source+tail), 20)
	_, err := fmt.Fprintln(p.w, p.paint.Paint(display.Dim, lead)+p.paint.Verdict(verdict)+p.paint.Paint(display.Dim, source)+
		display.Clip(describeStory(s), room)+p.paint.Paint(display.Dim, tail))

	indent := strings.Repeat(" ", len(lead)+2)
	if s.Decision == nil && len(s.Rules) > 0 {
		fmt.Fprintln(p.w, indent+display.Line(strings.Join(s.Rules, ", ")))
	} else if s.Decision != nil && len(s.Decision.Decision.Reasons) > 0 {
		reasons, more := s.Decision.Decision.Reasons, ""
		if len(reasons) > 1 {
			more = fmt.Sprintf(" (+%d more)", len(reasons)-1)
		}
		fmt.Fprintln(p.w, indent+display.Clip(display.Line(reasons[0].Rule+": "+reasons[0].Message), p.width-len(indent+more))+more)
	}
	if len(notes) > 0 {
		fmt.Fprintln(p.w, indent+"-> "+strings.Join(notes, "; "))
	}
	return err
}

// describeStory returns one escaped line that says what an entry is about.
func describeStory(s audit.Story) string {
	text := strings.TrimSpace(fmt.Sprintf("%s %s", s.Event, s.Subject))
	switch s.Event {
	case ledger.DecisionAssessed:
		text = "(detail erased)"
		if s.Decision != nil {
			text = detail.Describe(s.Decision.Action, s.Decision.Decision.Change)
		}
	case ledger.GatePaused:
		text = "gate paused until " + s.Expires.Local().Format("Mon 15:04")
	case ledger.GateAway:
		text = "away until " + s.Expires.Local().Format("Mon 15:04")
	case ledger.GateResumed:
		text = "gate resumed"
	case ledger.PolicyTrusted:
		text = "policy trusted"
	case ledger.ToolAccepted:
		text = "changed definition of " + s.Subject + " accepted"
	case ledger.UndoBegun:
		return describeUndo(s)
	case ledger.LedgerPruned:
		text = fmt.Sprintf("details erased up to entry %d", s.Through)
	}
	if s.Note != nil && s.Note.Path != "" {
		text += ": " + s.Note.Path
	}
	if s.Note != nil && s.Note.User != "" {
		text += ", by " + s.Note.User
	}
	return display.Line(text[:min(len(text), 2000)])
}

func describeUndo(s audit.Story) string {
	text := "an undo (detail erased)"
	if s.Note != nil {
		text = s.Note.Message + ", in " + s.Note.Path
	}
	if s.Client != "" {
		text += ", by " + s.Client
	}
	return display.Line(text + " (" + s.Outcome() + ")")
}

// sequelOf says what came of a decision, in escaped phrases.
func sequelOf(s audit.Story) []string {
	var notes []string
	switch s.Code {
	case "paused":
		notes = append(notes, "let through: the gate was paused")
	case "away":
		notes = append(notes, "the person was away")
	case "repeated":
		notes = append(notes, fmt.Sprintf("the same call as entry %d, with the same answer", s.Follows))
	case "reviewed":
		notes = append(notes, "assessed afresh for a person")
	}
	handed := s.Find(ledger.ExecuteHanded) != nil
	for _, e := range s.Sequel {
		if note := followUpPhrase(e, handed); note != "" {
			notes = append(notes, display.Line(note))
		}
	}
	switch outcome := s.Outcome(); {
	case outcome == "unknown":
		notes = append(notes, "outcome unknown")
	case outcome == "failed", outcome != "" && s.Verdict != string(assess.Allow):
		notes = append(notes, display.Line(outcome))
	}
	return notes
}

func followUpPhrase(e store.Row, handed bool) string {
	switch e.Event {
	case ledger.ReceiptIssued, ledger.ReceiptReused:
		if !handed {
			return "held as " + e.ReceiptID
		}
	case ledger.ReceiptApproved:
		return "approved by a person"
	case ledger.ReceiptDenied:
		return "denied by a person"
	case ledger.ReceiptConsumed:
		if e.Code == "withdrawn" || e.Code == "superseded" {
			return e.Code
		}
	case ledger.ExecuteHanded:
		return "left to the host's prompt"
	case ledger.ExecuteAccepted:
		return fmt.Sprintf("released: confirmed by the %s (%s)", e.By, strings.ReplaceAll(e.How, "_", " "))
	case ledger.ExecuteRejected:
		return "rejected: " + e.Code
	case ledger.RecordSaved:
		return fmt.Sprintf("saved %s in entry %d", e.Subject, e.Seq)
	}
	return ""
}
