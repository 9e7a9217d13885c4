package gate

import (
	"context"
	"errors"
	"fmt"

	"github.com/interlock/interlock/internal/store"
)

// An opening is one attempt to open the store, shared by all who need it meanwhile.
type opening struct {
	cancel context.CancelFunc
	done   chan struct{}
	store  *store.Store
	err    error
}

// open returns the store, which it opens if need be.
func (g *Gate) open(ctx context.Context) (*store.Store, error) {
	if s := g.store.Load(); s != nil {
		return s, nil
	}
	o := g.startOpening()
	if o == nil {
		return nil, errors.New("the gate is closed")
	}
	select {
	case <-o.done:
		return o.store, o.err
	case <-ctx.Done():
		return nil, fmt.Errorf("the store did not open in time, so it may be locked or unreachable: %w", ctx.Err())
	}
}

// startOpening returns the attempt that succeeded or is under way, or else starts
// one. It returns nil if the gate is closed.
func (g *Gate) startOpening() *opening {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.opening != nil || g.closed {
		return g.opening
	}
	ctx, cancel := context.WithCancel(context.Background())
	o := &opening{cancel: cancel, done: make(chan struct{})}
	g.opening = o
	go func() {
		defer close(o.done)
		defer cancel()
		o.store, o.err = store.Open(ctx, g.cfg)
		g.mu.Lock()
		defer g.mu.Unlock()
		if o.err != nil {
			g.opening = nil
		} else if !g.closed {
			g.store.Store(o.store)
		}
	}()
	return o
}

// forget closes s, so that the next call opens the store afresh.
func (g *Gate) forget(s *store.Store) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.store.CompareAndSwap(s, nil) {
		g.opening = nil
		_ = s.Close()
	}
}

// Close records the outcomes still in hand and releases the store.
func (g *Gate) Close() error {
	g.mu.Lock()
	o := g.opening
	g.opening, g.closed = nil, true
	g.store.Store(nil)
	g.mu.Unlock()
	if o == nil {
		return nil
	}
	o.cancel()
	if <-o.done; o.err != nil {
		return nil
	}
	return o.store.Close()
}
