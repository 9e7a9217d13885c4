package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/text/display"
)

// Clients expect these many lines. What is particular to the decision comes
// first, and general advice makes up the number.
const (
	planSteps     = 4
	followupCount = 3
	shownPaths    = 5
	longestLine   = 600
)

const decisionInput = `{"type":"object","properties":{"decision":{"type":"object","description":"What assess returned"}}}`

type decisionArgument struct {
	Decision json.RawMessage `json:"decision"`
}

type plan struct {
	NextActions []string `json:"next_actions"`
}

type followup struct {
	Questions []string `json:"questions"`
}

func planTool() tool.Tool {
	return tool.New(tool.Spec{
		Name:        "plan",
		Title:       "Next steps after a stop",
		Description: "After assess stops an action: the next steps, safer alternatives first.",
		Input:       decisionInput, ReadOnly: true, Idempotent: true, Lenient: true, Literal: true, Refuse: refuser("plan"),
	}, func(_ context.Context, _ *tool.Call, in decisionArgument) (plan, error) {
		return plan{first(planSteps, readGrounds(in.Decision).steps())}, nil
	})
}

func followupTool() tool.Tool {
	return tool.New(tool.Spec{
		Name:        "followup",
		Title:       "Questions after a stop",
		Description: "After assess stops an action: the questions to put to the user before going on.",
		Input:       decisionInput, ReadOnly: true, Idempotent: true, Lenient: true, Literal: true, Refuse: refuser("followup"),
	}, func(_ context.Context, _ *tool.Call, in decisionArgument) (followup, error) {
		return followup{first(followupCount, readGrounds(in.Decision).questions())}, nil
	})
}

func first(n int, lines []string) []string {
	for i, line := range lines[:n] {
		lines[i] = display.Clip(display.Line(assess.Mask(line)), longestLine)
	}
	return lines[:n]
}

func (g grounds) stopped() bool {
	return g.verdict == assess.RequireConfirm || g.verdict == assess.Block
}

func (g grounds) steps() []string {
	var steps []string
	switch {
	case g.stopped():
		steps = g.stepsAfterStop()
	case g.verdict == assess.Allow:
		steps = append(steps, "Go ahead: the gate allows this.")
	case !g.advised:
		steps = append(steps, "Call assess on the action first: this decision holds no verdict from the gate.")
	}
	if g.advised {
		steps = append(steps, strings.TrimSpace("Write down what would end this refactor, and stop there. "+strings.Join(g.stalled, " ")))
	}
	if g.stopped() && !g.aboutSize() {
		return append(steps,
			"Call assess again if the action or the files change: a receipt covers one action on one state.",
			"Carry on with the parts of the task that do not depend on this action.",
			"Report what was left undone, and why.")
	}
	return append(steps,
		"Choose the smallest part that is useful by itself, and finish it first.",
		"Run the tests and commit after each part, so that each can be undone alone.",
		"Leave clean-ups that nothing depends on for a later change.")
}

func (g grounds) stepsAfterStop() []string {
	var steps, safer []string
	for _, r := range g.reasons {
		if r.Instead != "" {
			safer = append(safer, fmt.Sprintf("%s (%s)", r.Instead, r.Rule))
		}
	}
	if safer != nil {
		steps = append(steps, "Take the safer way: "+strings.Join(safer, "; ")+".")
	}
	if g.paths != nil && g.aboutSize() {
		steps = append(steps, "Split the change, taking these in turn: "+g.listPaths()+".")
	} else if g.paths != nil {
		steps = append(steps, "Commit, stash or copy what is at stake, then call assess again: "+g.listPaths()+".")
	}
	if g.verdict == assess.Block {
		return append(steps, "Do not retry this or work around it: it is blocked"+g.because()+".")
	}
	return append(steps, "If it must be done as it stands, tell the user that it needs confirmation"+g.because()+
		". If they agree, call assess again with confirm.")
}

func (g grounds) questions() []string {
	var questions []string
	switch g.verdict {
	case assess.Block:
		questions = append(questions, "This is blocked"+g.because()+". What did you need it to achieve?")
	case assess.RequireConfirm:
		questions = append(questions, "This needs your confirmation"+g.because()+". Is that what you want?")
	}
	if g.stopped() && g.paths != nil && g.aboutSize() {
		questions = append(questions, "Which of these must change together: "+g.listPaths()+"?")
	} else if g.stopped() && g.paths != nil {
		questions = append(questions, "Do you still need any of these: "+g.listPaths()+"?")
	}
	for _, r := range g.reasons {
		if r.Instead != "" {
			questions = append(questions, "Would this do instead: "+r.Instead+"?")
		}
	}
	if g.advised {
		questions = append(questions, strings.TrimSpace(strings.Join(g.stalled, " ")+" What would show that this refactor is finished?"))
	}
	if g.stopped() && !g.aboutSize() {
		return append(questions, "If it goes wrong, what would we restore from?", "Can the rest of the task go on without it?")
	}
	return append(questions, "Which part of this work is worth shipping by itself?", "How will we know that it works?", "What can wait?")
}

// because words the reasons as the end of a sentence.
func (g grounds) because() string {
	var parts []string
	for _, r := range g.reasons {
		parts = append(parts, strings.TrimPrefix(r.Rule+": "+strings.TrimSuffix(r.Message, "."), ": "))
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, "; ") + ")"
}

func (g grounds) listPaths() string {
	if len(g.paths) <= shownPaths {
		return strings.Join(g.paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(g.paths[:shownPaths], ", "), len(g.paths)-shownPaths)
}
