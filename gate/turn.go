package gate

import "context"

// EndTurn notes that the agent in req.Conversation has ended its turn, and returns what
// the person should be told, if anything.
func (g *Gate) EndTurn(_ context.Context, _ Request) (Notice, error) {
	return Notice{}, nil
}
