package gate

import "context"

// A Notice is news that needs no answer. Either text may be empty. Both have their
// secrets masked and their control characters escaped.
type Notice struct {
	Agent  string // for the model
	Person string // for whoever is watching
}

// CloseCall is [Gate.FinishCall], and returns what should be said of the call's effects.
func (g *Gate) CloseCall(ctx context.Context, req Request, o Outcome) (Notice, error) {
	_, err := g.FinishCall(ctx, req, o)
	return Notice{}, err
}
