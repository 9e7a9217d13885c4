package tool

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/advice/stop"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/receipt"
)

// payloadMarker is what clients look for, from the end, to find the JSON. Without
// it they take the first "{", so the header of a released action holds none.
const payloadMarker = "Full decision payload:"

// Text returns the ruling for an agent to read, followed by payload as JSON.
// arguments stands for the call's other arguments in the hint on how to confirm.
func (r Ruling) Text(arguments string, payload any) (string, error) {
	body, err := JSON(payload)
	if err != nil {
		return "", err
	}
	switch {
	case r.Confirmed != "":
		return "[confirmed] Guardrail receipt EXECUTE accepted (plan_hash=" + r.PlanHash + ")\n\n" + body, nil
	case r.Released:
		return "[allowed] Guardrail ALLOW\n\n" + body, nil
	}

	reason := display.Line(r.Guardrail().Reason)
	if r.Code != "" && r.Code != receipt.Stale {
		reason += " (confirmation rejected: " + strings.ToLower(string(r.Code)) + ")"
	}
	lines := []string{"Decision Guardrail: " + string(r.Decision.Verdict), "Reason: " + reason}
	for _, reason := range r.Decision.Reasons {
		if reason.Instead != "" {
			lines = append(lines, "Instead: "+display.Line(reason.Instead))
		}
	}
	if r.Undo != "" {
		lines = append(lines, "Undo: "+r.Undo)
	}
	lines = append(append(lines, r.nextSteps(arguments)...), payloadMarker, body)
	return strings.Join(lines, "\n"), nil
}

func (r Ruling) nextSteps(arguments string) []string {
	const log = "Local-only log: interlock log"
	switch {
	case r.Away:
		return []string{"No confirm argument can release this now. " + stop.Wording{}.Next(r.Result), log}
	case r.Decision.Verdict == assess.Block:
		return []string{"No confirmation can release this. Do not work around it: take a smaller or safer step, or tell the user."}
	case r.Code == receipt.NonceMismatch:
		return []string{"The nonce is not this receipt's. Nothing was released; ask again without confirm.", log}
	case r.Receipt == nil:
		return []string{"A person has denied this. Do not retry it or work around it.", log}
	case r.Code == receipt.Declined:
		return []string{"The user was asked and did not say yes, so do not go ahead. If no question appeared, they can run `interlock approve " +
			r.Receipt.ID + "` in their own terminal; then call again.", log}
	case r.Code == receipt.PersonRequired:
		return []string{"Only a person can confirm this. Ask the user to run `interlock approve " + r.Receipt.ID +
			"` in their own terminal; then call again.", log}
	}
	notice := "This waits for confirmation. Tell the user what is at stake, and confirm only if they agree."
	if r.Code == receipt.InvalidConfirm {
		notice += ` "confirm: true" is not accepted: confirm takes a mode and, for EXECUTE, the receipt's three values.`
	}
	hint := fmt.Sprintf(`Re-run the tool with: { %s, confirm: { mode: "EXECUTE", receipt_id: %q, plan_hash: %q, nonce: %q } }`,
		arguments, r.Receipt.ID, r.Receipt.PlanHash, r.Receipt.Nonce)
	return []string{notice, hint, log}
}

// stop is the reply to a call that was not released. It has no structured
// content, because clients hold that to the tool's own output schema.
func (r Ruling) stop() (Reply, error) {
	text, err := r.Text("...", struct {
		Guardrail Guardrail       `json:"guardrail"`
		Reasons   []assess.Reason `json:"reasons"`
	}{r.Guardrail(), r.Decision.Reasons})
	return Reply{Text: text, IsError: true}, err
}
