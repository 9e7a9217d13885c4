package mcp

import (
	"context"
	"runtime"
	"sync"
	"time"
)

const (
	// largeRequest is the size past which requests take turns. Decoding and judging
	// one takes over ten times its size, so turns are what bounds the server's memory.
	largeRequest = 256 << 10
	// longestTurn keeps a request that stalls, or waits for a person, from holding up the rest.
	longestTurn = 15 * time.Second
)

// turns lets large requests through one at a time. Make it with a capacity of 1.
type turns chan struct{}

// take waits for the next turn, or until ctx ends, and returns the function that ends the turn.
func (t turns) take(ctx context.Context) (end func()) {
	select {
	case t <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	pass := sync.OnceFunc(func() {
		runtime.GC() // or the next request's copies pile up on this one's
		<-t
	})
	timer := time.AfterFunc(longestTurn, pass)
	return func() { timer.Reset(0) }
}
