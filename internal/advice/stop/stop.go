// Package stop is what every door does with an action that the gate holds back:
// it asks the person if the gate wants that, and tells the agent why the action
// did not run and what to do next.
package stop

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/receipt"
)

// NoDetour keeps an agent from trying the same thing in other words.
const NoDetour = "Do not look for another way to the same effect."

// CarryOn keeps an agent working while there is nobody to answer it.
const CarryOn = "The user is away, so do not wait or ask: carry on with the rest of the task, " +
	"leave out what depends on this step, and say at the end what was left undone."

// Bounds on what goes into an agent's context.
const (
	maxReasons = 5
	// MaxMessage is the most characters that are shown of one reason.
	MaxMessage = 600
)

// Wording words a stop for an agent. The zero value fits a gate on this machine
// with the usual data folder.
type Wording struct {
	// DataDir is the door's --data-dir, which the person must name too.
	DataDir string
	// OverHTTP says that the agent may be on another machine than the gate.
	OverHTTP bool
}

// Text says that the call was stopped, why, and what to do next.
func (w Wording) Text(r gate.Result) string {
	headline := "interlock stopped this call until a person approves it"
	switch {
	case r.Decision.Verdict == assess.Block:
		headline = "interlock blocked this call, and it cannot be approved"
	case r.Receipt == nil:
		headline = "interlock stopped this call, which the user has refused"
	case r.Away:
		headline = "interlock stopped this call, and queued it for when the user is back"
	}
	return headline + ":\n" + Reasons(r) + "\n" + w.Next(r)
}

// Next tells the agent what to do about a result that did not release its call.
func (w Wording) Next(r gate.Result) string {
	var why string
	switch {
	case r.Away && r.Receipt == nil:
		return NoDetour + " Do not repeat it. " + CarryOn
	case r.Away:
		return fmt.Sprintf("%s Do not repeat it. %s Once back, they can run `%s`, and then this call will pass once.",
			NoDetour, CarryOn, w.Command("approve "+r.Receipt.ID))
	case r.Decision.Verdict == assess.Block:
		return NoDetour + " If it is really needed, tell the user, who can do it by hand."
	case r.Receipt == nil:
		return NoDetour + " Do not repeat it; ask the user what they want."
	case r.Code == receipt.Declined:
		why = "The confirmation was not given; if the person refused, leave it at that. "
	case r.Code != "":
		why = "The confirmation no longer applies (" + string(r.Code) + "). "
	}
	where := "in their own terminal"
	if w.OverHTTP {
		where = "on the gate's machine, as the gate's user"
	}
	return fmt.Sprintf("%s%s Take the safer way if there is one. "+
		"Otherwise tell the user what is at stake and that they can run `%s` %s. "+
		"Once they have, repeat exactly this call: it will pass once.",
		why, NoDetour, w.Command("approve "+r.Receipt.ID), where)
}

// Command spells an interlock command for the person, who must reach the same store as the door.
func (w Wording) Command(words string) string {
	return home.Command(w.DataDir, words)
}

// Reasons lists a decision's first reasons, each with its safer alternative, and says whether
// the loss could be undone.
func Reasons(result gate.Result) string {
	d := result.Decision
	var lines []string
	for _, r := range d.Reasons[:min(len(d.Reasons), maxReasons)] {
		lines = append(lines, "- "+display.Line(r.Rule+": "+display.Clip(r.Message, MaxMessage)))
		if r.Instead != "" {
			lines = append(lines, "  instead: "+display.Line(display.Clip(r.Instead, MaxMessage)))
		}
	}
	if more := len(d.Reasons) - maxReasons; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return strings.TrimSpace(strings.Join(append(lines, result.Undo), "\n"))
}
