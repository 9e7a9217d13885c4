// Package gate is the one path from a planned action to its release.
//
// [Gate.Submit] assesses the action, looking up the facts that the assessment
// asks for, and copies what the action could change into the vault. Then, in one
// durable transaction, it issues, reuses or consumes a receipt and appends to the
// ledger. Only then does it answer. The outcome records what really changed. So:
//
//   - An action that cannot be recorded is not released, unless a person has
//     paused the gate (TestBrokenStoreReleasesNothing).
//   - A confirmation covers one action on one state of the work at stake, and
//     releases it at most once (TestProcessesRace, TestApprovalLapsesWithTheWork).
//   - No secret is stored or returned unmasked.
//
// A caller goes ahead only if [Result.Released] is true.
//
// [Gate.Approve], [Gate.Deny], [Gate.Allow], [Gate.Away], [Gate.Pause], [Gate.Resume] and [Gate.Trust]
// act for a person. It is the embedding program's duty to keep an agent from calling them.
package gate

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/store"
)

// Options configure a gate. The zero value is the gate that the interlock command uses.
type Options struct {
	// DataDir holds the store, the key and the user's policy. The default is
	// INTERLOCK_HOME, or else the platform's folders.
	DataDir string
	// Database is a PostgreSQL URL. The default is INTERLOCK_DB, or else SQLite.
	// To use one, the program must import _ "github.com/jackc/pgx/v5/stdlib".
	Database string
	// Blind says that callers are on another machine. Nothing is looked up, so no
	// fact can prove an action harmless.
	Blind bool
	// Now replaces the database's clock.
	Now func() time.Time
	// OnDecision, if set, is told of each decision that Submit returns.
	OnDecision func(verdict assess.Verdict, took time.Duration)
}

// A Gate judges and records actions. It is safe for concurrent use, and any
// number of processes may share its store.
type Gate struct {
	lender
	opts     Options
	cfg      store.Config
	policies policyCache
	// watched holds, by entry, the workspace of each step that DoorRun has released and not finished.
	watched sync.Map

	store   atomic.Pointer[store.Store]
	mu      sync.Mutex // guards the two below
	opening *opening
	closed  bool
}

// lender lets [store.Of] reach the store, for the tools in this module that keep their own tables.
type lender = store.Lender

// ErrInvalidAction marks an action that is malformed or beyond a limit.
var ErrInvalidAction = errors.New("invalid action")

// New returns a gate without touching any file. The store is opened, or created,
// by the first call that needs it, and a failure to do so is not remembered.
func New(opts Options) (*Gate, error) {
	cfg, err := store.Locate(opts.DataDir)
	if err != nil {
		return nil, err
	}
	if opts.Database != "" {
		cfg.URL = opts.Database
	}
	cfg.Now = opts.Now
	g := &Gate{opts: opts, cfg: cfg}
	g.lender = store.Lend(g.open)
	return g, nil
}

// Ready reports why the gate could not record a decision now, if it could not.
func (g *Gate) Ready(ctx context.Context) error {
	return g.write(ctx, func(*store.Tx) error { return nil })
}

// write runs fn in a durable transaction, after anything that happened while the store was broken.
func (g *Gate) write(ctx context.Context, fn func(*store.Tx) error) error {
	for retried := false; ; retried = true {
		s, err := g.open(ctx)
		if err == nil {
			err = g.recordBacklog(ctx, s)
		}
		if err == nil {
			err = s.Write(ctx, fn)
		}
		if retried || !store.Is(err, store.Replaced) { // in which case fn has not run
			return err
		}
		g.forget(s)
	}
}

func (g *Gate) read(ctx context.Context, fn func(*store.Tx) error) error {
	s, err := g.open(ctx)
	if err != nil {
		return err
	}
	return s.Read(ctx, fn)
}

func (g *Gate) now() time.Time {
	if g.opts.Now != nil {
		return g.opts.Now()
	}
	return time.Now()
}
