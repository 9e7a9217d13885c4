package gate

import (
	"context"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
)

// Explain is [Gate.Check], and also returns the facts that the decision rests on, masked.
func (g *Gate) Explain(ctx context.Context, action assess.Action) (assess.Decision, assess.Facts, error) {
	j, err := g.prepare(action, g.opts.Blind)
	if err == nil {
		err = g.judge(ctx, j, "")
	}
	if err != nil {
		return assess.Decision{}, assess.Facts{}, err
	}
	return detail.Mask(j.action, j.decision), detail.New(j.action, j.facts, j.decision, "").Facts, nil
}
