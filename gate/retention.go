package gate

import (
	"context"
	"time"
)

// expireDetails erases some of the details that the policy no longer keeps, but never
// that of a request which a person may still answer. The decision is already
// recorded, so a failure here stops nothing; doctor reports details that outstay their time.
func (g *Gate) expireDetails(ctx context.Context, keepFor time.Duration) {
	s := g.store.Load()
	if keepFor == 0 || s == nil {
		return
	}
	now := g.now()
	before := now.Add(-keepFor)
	if open := g.answerableFrom(now); open.Before(before) {
		before = open
	}
	_ = s.Expire(ctx, before)
}
