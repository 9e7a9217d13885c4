package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/policy"
)

// newGate returns the gate of the chosen data folder. It touches no file yet.
func (a *app) newGate() (*gate.Gate, error) {
	return gate.New(gate.Options{DataDir: a.dataDir})
}

// gateError gives a fault in the action or the policy the status of bad input.
func gateError(err error) error {
	if errors.Is(err, gate.ErrInvalidAction) || errors.As(err, new(*policy.Error)) {
		return usagef("%s", assess.Mask(err.Error()))
	}
	return err
}

func verdictStatus(v assess.Verdict) int {
	switch v {
	case assess.Allow:
		return exitOK
	case assess.RequireConfirm:
		return exitConfirm
	}
	return exitBlocked
}

// shellText quotes words so that a shell would read them back as they are.
func shellText(words []string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return "", usagef("word %d of the command: %w", i+1, err)
		}
	}
	return strings.Join(quoted, " "), nil
}

// printDecision writes a line for each reason, or one for ALLOW.
func printDecision(w io.Writer, d assess.Decision) {
	paint := display.PainterFor(w)
	if d.Verdict == assess.Allow {
		fmt.Fprintf(w, "%s  %s\n", paint.Verdict(string(d.Verdict)), display.Line(whyAllowed(d)))
	}
	for _, r := range d.Reasons {
		fmt.Fprintf(w, "%s  %s: %s\n", paint.Verdict(string(r.Verdict)), paint.Paint(display.Bold, display.Line(r.Rule)), display.Line(r.Message))
		if r.Instead != "" {
			fmt.Fprintf(w, "  instead: %s\n", display.Line(r.Instead))
		}
	}
}

// whyAllowed claims no more than the gate knows: of a program that it cannot see
// into, only that no rule objects.
func whyAllowed(d assess.Decision) string {
	destroys := func(e assess.Effect) bool {
		return slices.Contains([]policy.Effect{policy.Delete, policy.Overwrite, policy.Discard, policy.Drop}, e.Kind)
	}
	switch c := d.Change; {
	case len(d.Waived) > 0:
		return "the policy allows it, despite " + d.Waived[0].Rule + ": " + d.Waived[0].Message
	case c != nil && c.Uncounted > 0:
		return fmt.Sprintf("within the thresholds: files %d, lines %d (lockfiles, generated files and renames not counted: %d)", c.Files, c.Lines, c.Uncounted)
	case c != nil:
		return fmt.Sprintf("within the thresholds: files %d, lines %d", c.Files, c.Lines)
	case slices.ContainsFunc(d.Effects, destroys):
		return "nothing would be lost"
	}
	return "no rule objects"
}
