package gate_test

import (
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/receipt"
)

// A rig is a gate on a store of its own, with a clock that the test moves.
type rig struct {
	*gate.Gate
	t   *testing.T
	cfg store.Config
	dir string // the folder of its actions
	now *atomic.Int64
}

// onBoth runs test on both databases, and then verifies the ledger that it leaves.
func onBoth(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		r := newRig(t, cfg)
		test(t, r)
		r.verify()
	})
}

func newRig(t *testing.T, cfg store.Config) *rig {
	r := &rig{t: t, cfg: cfg, dir: t.TempDir(), now: new(atomic.Int64)}
	r.now.Store(time.Now().UnixNano())
	r.restart()
	t.Cleanup(func() { r.Close() })
	return r
}

func (r *rig) restart() {
	if r.Gate != nil {
		noError(r.t, r.Close())
	}
	var err error
	r.Gate, err = gate.New(gate.Options{DataDir: r.cfg.Dirs.State, Database: r.cfg.URL, Now: func() time.Time { return time.Unix(0, r.now.Load()) }})
	noError(r.t, err)
}

func (r *rig) advance(d time.Duration) { r.now.Add(int64(d)) }

func (r *rig) setPolicy(text string) {
	noError(r.t, os.WriteFile(r.cfg.Dirs.Policy(), []byte(text), 0o600))
}

// change asks about a change of so many files: 8 need confirmation, and 32 are blocked.
func (r *rig) change(door gate.Door, files int) gate.Request { return changeIn(r.dir, door, files) }

func changeIn(dir string, door gate.Door, files int) gate.Request {
	signals := fmt.Appendf(nil, `{"files_touched":%d}`, files)
	return gate.Request{Door: door, Action: assess.Action{Kind: assess.KindChange, Cwd: dir, Signals: signals}}
}

func (r *rig) submit(req gate.Request) gate.Result {
	r.t.Helper()
	result, err := r.Submit(r.t.Context(), req)
	noError(r.t, err)
	return result
}

// stopped submits a request that must not be released, for the reason code.
func (r *rig) stopped(req gate.Request, code receipt.Code) gate.Result {
	r.t.Helper()
	result := r.submit(req)
	if result.Released || result.Handed || result.Code != code {
		r.t.Fatalf("want a stop with code %q, got %+v", code, result)
	}
	return result
}

// released submits a request that must be released, confirmed by the given means.
func (r *rig) released(req gate.Request, means gate.Means) gate.Result {
	r.t.Helper()
	result := r.submit(req)
	if !result.Released || result.Confirmed != means || result.Code != "" {
		r.t.Fatalf("want a release by %q, got %+v", means, result)
	}
	return result
}

func (r *rig) review(id string) gate.Waiting {
	r.t.Helper()
	w, err := r.Review(r.t.Context(), id)
	noError(r.t, err)
	return w
}

func (r *rig) approve(id string) {
	r.t.Helper()
	_, err := r.Approve(r.t.Context(), r.review(id))
	noError(r.t, err)
}

func (r *rig) wantPending(ids ...string) {
	r.t.Helper()
	pending, err := r.Pending(r.t.Context())
	noError(r.t, err)
	var got []string
	for _, w := range pending {
		got = append(got, w.ID)
	}
	if !slices.Equal(got, ids) {
		r.t.Fatalf("pending: %v, want %v", got, ids)
	}
}

func (r *rig) verify() {
	r.t.Helper()
	s, err := store.Of(r.t.Context(), r)
	noError(r.t, err)
	_, err = audit.Verify(r.t.Context(), s, ledger.BundleOptions{})
	noError(r.t, err)
}

func (r *rig) stories(event ledger.Event) (stories []audit.Story) {
	r.t.Helper()
	s, err := store.Of(r.t.Context(), r)
	noError(r.t, err)
	noError(r.t, s.Read(r.t.Context(), func(tx *store.Tx) error {
		return audit.Stories(tx, audit.Query{Filter: store.Filter{Event: event}}, func(s audit.Story) error {
			stories = append(stories, s)
			return nil
		})
	}))
	return stories
}

func (r *rig) wantEvents(want ...ledger.Event) {
	r.t.Helper()
	var got []ledger.Event
	for _, s := range r.stories("") {
		got = append(got, s.Event)
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("events:\n got %v\nwant %v", got, want)
	}
}

func executing(req gate.Request, r *gate.Receipt) gate.Request {
	req.Confirm = &gate.Confirm{Mode: gate.ModeExecute, Claim: receipt.Claim{ReceiptID: r.ID, PlanHash: r.PlanHash, Nonce: r.Nonce}}
	return req
}

func answering(req gate.Request, state string, yes bool) gate.Request {
	req.Answer = &gate.Answer{State: state, Yes: yes}
	return req
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
