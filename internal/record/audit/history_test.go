package audit_test

import (
	"fmt"
	"os"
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

const project = "/home/dev/project"

// A history is a gate and its store, with a clock that moves a minute for each decision.
type history struct {
	t     *testing.T
	cfg   store.Config
	gate  *gate.Gate
	store *store.Store
	now   time.Time
}

func newHistory(t *testing.T, cfg store.Config) *history {
	h := &history{t: t, cfg: cfg, now: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)}
	var err error
	h.gate, err = gate.New(gate.Options{DataDir: cfg.Dirs.State, Database: cfg.URL, Blind: true, Now: func() time.Time { return h.now }})
	must(t, err)
	t.Cleanup(func() { h.gate.Close() })
	h.store, err = store.Of(t.Context(), h.gate)
	must(t, err)
	return h
}

// usual makes these entries:
//
//	1, 2      allowed
//	3, 4      stopped, and issued a receipt
//	5, 6, 7   that receipt redeemed
//	8, 9      stopped, and still waiting
//	10        blocked
//	11        allowed
func usual(t *testing.T, cfg store.Config) *history {
	h := newHistory(t, cfg)
	h.change(1)
	h.change(2)
	h.redeem(10, h.change(10).Receipt)
	h.change(11)
	h.change(40)
	h.change(3)
	return h
}

func onBoth(t *testing.T, test func(*testing.T, *history)) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) { test(t, usual(t, cfg)) })
}

func changeOf(files int) assess.Action {
	return assess.Action{Kind: assess.KindChange, Cwd: project, Signals: fmt.Appendf(nil, `{"files_touched":%d}`, files)}
}

func (h *history) submit(req gate.Request) gate.Result {
	h.t.Helper()
	h.now = h.now.Add(time.Minute)
	result, err := h.gate.Submit(h.t.Context(), req)
	must(h.t, err)
	return result
}

func (h *history) change(files int) gate.Result {
	return h.submit(gate.Request{Door: gate.DoorMCP, Action: changeOf(files)})
}

func (h *history) redeem(files int, r *gate.Receipt) gate.Result {
	return h.submit(redemption(files, r))
}

func redemption(files int, r *gate.Receipt) gate.Request {
	claim := receipt.Claim{ReceiptID: r.ID, PlanHash: r.PlanHash, Nonce: r.Nonce}
	return gate.Request{Door: gate.DoorMCP, Action: changeOf(files), Confirm: &gate.Confirm{Mode: gate.ModeExecute, Claim: claim}}
}

func (h *history) setPolicy(text string) {
	must(h.t, os.WriteFile(h.cfg.Dirs.Policy(), []byte(text), 0o600))
}

func (h *history) checkpoint() []byte {
	h.t.Helper()
	signed, err := audit.Checkpoint(h.t.Context(), h.store)
	must(h.t, err)
	return []byte(signed)
}

func (h *history) verify(since []byte) (audit.Report, error) {
	return audit.Verify(h.t.Context(), h.store, ledger.BundleOptions{Since: since})
}

// tamper runs statements as an intruder would, with the database's own guards removed.
func (h *history) tamper(statements string, args ...any) {
	h.t.Helper()
	unguard := "DROP TRIGGER IF EXISTS entries_no_update; DROP TRIGGER IF EXISTS entries_no_delete"
	if h.cfg.URL != "" {
		unguard = "DROP TRIGGER IF EXISTS entries_no_change ON entries"
	}
	storetest.Exec(h.t, h.cfg, unguard)
	storetest.Exec(h.t, h.cfg, statements, args...)
}

func (h *history) row(seq int64) (row store.Row) {
	must(h.t, h.store.Read(h.t.Context(), func(tx *store.Tx) (err error) {
		row, _, err = tx.Entry(seq)
		return err
	}))
	return row
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
