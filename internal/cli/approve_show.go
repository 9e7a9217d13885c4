package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/text/display"
)

// maxStakesShown keeps a long list from pushing the action off the screen.
const maxStakesShown = 12

// showRequest writes all that a person needs to answer a request. The action is never cut short.
func showRequest(out io.Writer, w gate.Waiting, place string) {
	paint := display.PainterFor(out)
	// The receipt's remaining life is not shown: the request waits for the person after it ends.
	about := []string{"from " + asker(w), "asked " + roughly(time.Since(w.AskedAt)) + " ago"}
	if place != "" {
		about = append(about, place)
	}
	fmt.Fprintf(out, "\n%s  %s\n\n", paint.Paint(display.Bold, "Request "+requestID(w)), strings.Join(about, ", "))
	fmt.Fprintf(out, "%s\n\n", paint.Paint(display.Cyan, indented(actionText(w))))
	fmt.Fprintf(out, "in %s\n", display.Line(cmp.Or(detail.Folder(w.Action), w.Workspace, "an unknown folder")))
	printDecision(out, w.Decision)
	items := w.Decision.Losses()
	for i, item := range items {
		if i == 0 {
			fmt.Fprintln(out, "at stake:")
		}
		if i == maxStakesShown {
			fmt.Fprintf(out, "  and %d more\n", len(items)-i)
			break
		}
		fmt.Fprintf(out, "  %-11s %s\n", item.Kind, display.Line(stakeText(item, w.Workspace)))
	}
	printLine(out, display.Line(w.Undo))
	if w.Changed {
		fmt.Fprintln(out, paint.Paint(display.Yellow, "The work at stake or the policy has changed since it was asked. This is how it stands now."))
	}
	fmt.Fprintln(out)
}

// requestID is the random end of the receipt's id, which the commands accept for the whole.
func requestID(w gate.Waiting) string { return w.ID[max(0, len(w.ID)-8):] }

func indented(text string) string { return display.Block(text, "    ") }

func actionText(w gate.Waiting) string {
	a := w.Action
	var text string
	switch a.Kind {
	case assess.KindShell:
		text = a.Command
	case assess.KindFile:
		text = strings.TrimSpace(fmt.Sprintf("%s %s\n%s", a.Op, a.Path, a.Content))
	case assess.KindTool:
		var arguments bytes.Buffer
		if json.Indent(&arguments, a.Arguments, "", "  ") != nil {
			arguments.Write(a.Arguments)
		}
		text = strings.TrimSpace(fmt.Sprintf("call %s/%s %s", a.Server, a.Tool, &arguments))
		if a.SendsTo != "" {
			text += "\nsending it to " + a.SendsTo
		}
		if a.Redefined != "" {
			text += "\nwhose definition has changed:\n" + a.Redefined
		}
	default:
		text = strings.Join(strings.Fields(fmt.Sprintf("a %s change %s", a.From, a.Signals)), " ")
	}
	if w.ContentSize > 0 {
		text += fmt.Sprintf("\n(%d bytes of content, which are not kept)", w.ContentSize)
	}
	return text
}

func stakeText(item assess.Item, workspace string) string {
	name := item.Name
	if rest, ok := pathset.Under(workspace, name); ok && rest != "" {
		name = rest
	}
	switch {
	case item.Kind == assess.ItemCommit:
		return fmt.Sprintf("%.7s %s", item.Digest, item.Name)
	case item.Added+item.Removed > 0:
		return fmt.Sprintf("%s (+%d -%d)", name, item.Added, item.Removed)
	case item.Size > 0:
		return fmt.Sprintf("%s (%d bytes)", name, item.Size)
	}
	return name
}

// roughly gives a duration in its one largest unit.
func roughly(d time.Duration) string {
	switch {
	case d >= 2*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d >= time.Minute:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%ds", max(d, 0)/time.Second)
}

// clockTime gives the day too, if it is not today.
func clockTime(t time.Time) string {
	if t = t.Local(); t.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return t.Format("15:04 on 2 January")
	}
	return t.Format("15:04")
}
