package tool

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/receipt"
)

// A Ruling is the gate's answer to a call.
type Ruling struct {
	gate.Result
	// Confirm is what the caller sent, if anything.
	Confirm *gate.Confirm
	// Note says what the gate could not take into account, if anything.
	Note string
}

// A Guardrail is the binding part of a reply, in the shape that clients of
// decision-assistant read. Its Action is ALLOW exactly when the action is released.
type Guardrail struct {
	Action       assess.Verdict `json:"action"`
	Reason       string         `json:"reason,omitempty"`
	Receipt      *wireReceipt   `json:"receipt,omitempty"`
	Executed     *bool          `json:"executed,omitempty"`
	Confirmation *confirmation  `json:"confirmation,omitempty"`
}

type claim struct {
	ReceiptID string `json:"receipt_id,omitempty"`
	PlanHash  string `json:"plan_hash,omitempty"`
	Nonce     string `json:"nonce,omitempty"`
}

type wireReceipt struct {
	claim
	Scope string `json:"scope"`
}

type confirmation struct {
	Required bool `json:"required"`

	Acknowledged bool   `json:"acknowledged,omitempty"`
	AckReceiptID string `json:"ack_receipt_id,omitempty"`

	Confirmed          bool   `json:"confirmed,omitempty"`
	ConfirmedPlanHash  string `json:"confirmed_plan_hash,omitempty"`
	ConfirmedReceiptID string `json:"confirmed_receipt_id,omitempty"`
	ConfirmedNonce     string `json:"confirmed_nonce,omitempty"`

	Rejected bool         `json:"rejected,omitempty"`
	Error    receipt.Code `json:"error,omitempty"`
	Provided claim        `json:"provided,omitzero"`
	Expected claim        `json:"expected,omitzero"`
}

// Guardrail returns the ruling in its wire form.
func (r Ruling) Guardrail() Guardrail {
	g := Guardrail{Action: r.Decision.Verdict, Reason: Grounds(r.Decision)}
	if r.Released {
		g.Action = assess.Allow
	}
	if r.Paused {
		g.Reason = "A person has paused the gate. Otherwise: " + g.Reason
	}
	if r.Paused || r.Decision.Verdict != assess.RequireConfirm {
		return g
	}
	var held claim
	if r.Receipt != nil {
		held = claim{r.Receipt.ID, r.Receipt.PlanHash, r.Receipt.Nonce}
		g.Receipt = &wireReceipt{held, "this_call_only"}
	}
	c := &confirmation{Required: !r.Released}
	g.Executed, g.Confirmation = &r.Released, c
	switch {
	case r.Released:
		g.Reason = "Confirmed by the " + r.Confirmed.Who() + " (" + string(r.Confirmed) + ") for plan_hash " + r.PlanHash + "."
		c.Confirmed, c.ConfirmedPlanHash, c.ConfirmedReceiptID, c.ConfirmedNonce = true, held.PlanHash, held.ReceiptID, held.Nonce
	case r.Code != "":
		c.Rejected, c.Error, c.Expected = true, r.Code, claim{PlanHash: r.PlanHash, Nonce: held.Nonce}
		if sent := r.Confirm; sent != nil && r.Code != receipt.InvalidConfirm {
			c.Provided = claim{sent.ReceiptID, sent.PlanHash, sent.Nonce}
		}
		switch r.Code {
		case receipt.Stale:
			g.Reason += " (confirmation rejected: receipt is stale or plan changed)"
			c.Expected.Nonce = ""
		case receipt.PersonRequired, receipt.Declined, receipt.Denied:
			c.Error = "" // the payload's list of codes is closed; the header names these
		}
	case r.Confirm != nil && r.Confirm.Mode == gate.ModeAck:
		c.Acknowledged, c.AckReceiptID = true, r.Confirm.ReceiptID
	}
	return g
}

// Grounds puts a decision's reasons on one line; it is empty for ALLOW. A change's
// size opens with the name of the threshold that it crossed, which clients match on.
func Grounds(d assess.Decision) string {
	var grounds []string
	for _, reason := range d.Reasons {
		text := reason.Rule + ": " + reason.Message
		if reason.Rule == "change.extreme" && d.Change != nil {
			text = fmt.Sprintf("Over the extreme threshold (files_touched=%d, diff_lines_total=%d): %s", d.Change.Files, d.Change.Lines, reason.Message)
		} else if reason.Rule == "change.size" && d.Change != nil {
			text = "Warning threshold exceeded: " + reason.Message
			if d.Change.Large {
				text = "Confirmation threshold exceeded: " + reason.Message
			}
			if signs := d.Change.Momentum; signs != nil {
				text += " | [latent:ai_momentum_override] " + strings.Join(signs, "；")
			}
		}
		grounds = append(grounds, text)
	}
	return strings.Join(grounds, " | ")
}
