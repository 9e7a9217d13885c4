package elicit

import (
	"cmp"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/text/display"
)

// shownRunes bounds the action's text in a question. If it is cut, the question says so.
const shownRunes = 2000

// Message is the question for a person: what would run, and what is at stake.
// The action is masked here; the decision is as the gate returns it.
func Message(a assess.Action, result gate.Result) string {
	subject := display.Line(describe(detail.New(a, assess.Facts{}, assess.Decision{}, "").Action))
	if short := display.Clip(subject, shownRunes); short != subject {
		subject = short + " (cut short: `interlock approve` shows the rest)"
	}
	lines := []string{"An agent wants to " + subject, ""}
	for _, reason := range result.Decision.Reasons {
		lines = append(lines, display.Line(reason.Rule+": "+reason.Message))
		if reason.Instead != "" {
			lines = append(lines, "  instead: "+display.Line(reason.Instead))
		}
	}
	return strings.TrimSpace(strings.Join(append(lines, result.Undo), "\n"))
}

func describe(a assess.Action) string {
	switch a.Kind {
	case assess.KindShell:
		return "run, in " + cmp.Or(a.Cwd, "its own folder") + ": " + a.Command
	case assess.KindFile:
		return string(a.Op) + " " + cmp.Or(a.Path, "files")
	case assess.KindTool:
		return "call " + a.Server + "/" + a.Tool + " with " + cmp.Or(string(a.Arguments), "no arguments")
	}
	return "make a change in " + cmp.Or(a.Cwd, "its own folder")
}
