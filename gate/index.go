package gate

import (
	"context"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
)

// recordAndIndex is the transaction of Submit: the decision, and its place in its session.
func (s *submission) recordAndIndex(tx *store.Tx) error {
	if err := s.record(tx); err != nil || s.result.Repeated || detail.IsCanary(string(s.req.Door), s.req.Client) {
		return err
	}
	metRule := s.decision.Verdict != assess.Allow || len(s.decision.Waived) > 0
	notable := metRule || len(s.stored.Outward) > 0 || s.stored.NotKept != ""
	onRecord := s.req.Conversation != "" && len(s.stored.Creates)+len(s.stored.Destroys) > 0 // for createdBy
	// Without a conversation there is no session, and only what a report must tell is
	// indexed. What goes ahead at the MCP door is advice, or one of our own tools.
	if s.req.Conversation == "" && (!notable || s.req.Door == DoorMCP && !metRule) {
		return nil
	}
	seat := store.Seat{Conversation: s.stored.Conversation, Host: clientName(s.req.Client), Workspace: s.stored.Facts.Env.Workspace}
	return tx.IndexDecision(seat, store.SessionEntry{Entry: s.result.Entry, Released: s.result.Released, Notable: notable || onRecord})
}

// AbandonCall is [Gate.FinishCall] for a released call that will not run after all, for the
// given reason. It is then no step, and a report lists it among what was stopped.
func (g *Gate) AbandonCall(ctx context.Context, req Request, why string) error {
	entry, err := g.FinishCall(ctx, req, Outcome{Failed: true, Message: why})
	if err != nil || entry == 0 {
		return err
	}
	return g.write(ctx, func(tx *store.Tx) error { return tx.MarkNotRun(entry) })
}
