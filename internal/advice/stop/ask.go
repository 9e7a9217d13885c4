package stop

import (
	"context"

	"github.com/interlock/interlock/gate"
)

// An Asker puts the decision in a result to the person. If answered is false,
// the question stays open: its answer comes with a later request, or never.
type Asker func(gate.Result) (yes, answered bool)

// Submit puts a request to the gate. If the gate wants the person asked, it asks,
// and submits the request again with their answer. A result whose Ask is set
// was not answered.
func Submit(ctx context.Context, g *gate.Gate, req gate.Request, ask Asker) (gate.Result, error) {
	result, err := g.Submit(ctx, req)
	if err != nil || result.Ask == "" {
		return result, err
	}
	yes, answered := ask(result)
	if !answered {
		return result, nil
	}
	req.Answer = &gate.Answer{State: result.Ask, Yes: yes}
	return g.Submit(ctx, req)
}
