package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/stop"
	"github.com/interlock/interlock/internal/cli/person"
	"github.com/interlock/interlock/receipt"
)

// gated calls do only if the gate releases the action, asking at the terminal
// where a person is there to ask, and records how it ended. Otherwise it says
// why on standard error, and returns the verdict's exit status.
func (a *app) gated(cmd *cobra.Command, g *gate.Gate, action assess.Action, do func(entry int64) (gate.Outcome, error)) error {
	stderr := cmd.ErrOrStderr()
	result, asked, err := submitAtTerminal(cmd.Context(), stderr, g, action)
	if err != nil {
		return gateError(err)
	}
	printLine(stderr, result.Notice.Person)
	if !result.Released {
		if !asked {
			printDecision(stderr, result.Decision)
			printLine(stderr, result.Undo)
		}
		return &exitError{status: verdictStatus(result.Decision.Verdict), err: a.whyNotRun(result)}
	}
	if result.Paused {
		fmt.Fprintln(stderr, "interlock: the gate is paused, so this goes ahead despite:")
		printDecision(stderr, result.Decision)
	}
	outcome, err := do(result.Entry)
	if err != nil {
		outcome.Failed, outcome.Message = true, cmp.Or(outcome.Message, err.Error())
	}
	printLine(stderr, g.CloseEntry(context.WithoutCancel(cmd.Context()), result.Entry, outcome).Person)
	return err
}

// printLine writes text on a line of its own, if there is any.
func printLine(out io.Writer, text string) {
	if text != "" {
		fmt.Fprintln(out, text)
	}
}

// submitAtTerminal also reports whether the person has been shown the final decision.
func submitAtTerminal(ctx context.Context, stderr io.Writer, g *gate.Gate, action assess.Action) (result gate.Result, shown bool, err error) {
	request := gate.Request{Action: action, Door: gate.DoorRun}
	terminal, nobody := person.Find()
	if nobody == nil {
		request.Prompt = gate.ByTerminal
	}
	for {
		var refused *gate.Result
		var unasked error
		result, err = stop.Submit(ctx, g, request, func(question gate.Result) (yes, answered bool) {
			printDecision(stderr, question.Decision)
			printLine(stderr, question.Undo)
			if yes, unasked = terminal.Confirm(ctx, "Go ahead?"); errors.Is(unasked, person.ErrInterrupted) {
				unasked = nil
			}
			if !yes {
				refused = &gate.Result{Decision: question.Decision, Code: receipt.Declined}
			}
			return yes, unasked == nil
		})
		if refused != nil {
			return *refused, true, cmp.Or(err, unasked)
		}
		if lapsed := result.Code == receipt.Stale || result.Code == receipt.Expired; err != nil || !lapsed {
			return result, false, err
		}
		fmt.Fprintln(stderr, "interlock: that answer no longer fits what is at stake, so here it is again")
	}
}

func (a *app) whyNotRun(result gate.Result) error {
	switch {
	case result.Away:
		return errors.New("not run. " + stop.Wording{DataDir: a.dataDir}.Next(result))
	case result.Decision.Verdict == assess.Block:
		return errors.New("not run: no confirmation can release this")
	case result.Code == receipt.Denied:
		return errors.New("not run: a person denied this within the last hour")
	case result.Code == receipt.Declined || result.Receipt == nil:
		return errors.New("not run")
	}
	return errors.New("not run. " + stop.Wording{DataDir: a.dataDir}.Next(result))
}
