package hook

import (
	"context"

	"github.com/interlock/interlock/internal/advice/stop"
	"github.com/interlock/interlock/internal/host"
)

// ownPrompt answers a host that is about to ask the person, under its own permissions, about a
// call that the gate let through. While they are away that would hold the agent up, so it is a no.
func (k *hook) ownPrompt(ctx context.Context, c host.Call) host.Answer {
	if k.gate.AwayUntil().IsZero() {
		return host.Answer{}
	}
	// No outcome will be reported, and the record must not suggest that the call ran.
	c.Phase, c.Failed, k.abandoned = host.After, true, c.Host.Title+" would have asked you first"
	_, _ = k.judge(ctx, c) // the answer is the same if that cannot be recorded
	return host.Answer{Stance: host.Deny, Reason: "interlock refused this call, because " + c.Host.Title +
		" would have asked the user first. " + stop.NoDetour + " Do not repeat it. " + stop.CarryOn}
}
