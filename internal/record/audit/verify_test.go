package audit_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/receipt"
)

func wantFault(t *testing.T, err error, seq int64, problem string) {
	t.Helper()
	if f, ok := errors.AsType[*ledger.Fault](err); !ok || f.Seq != seq || !strings.Contains(f.Problem, problem) {
		t.Errorf("got %v; want entry %d blamed with %q", err, seq, problem)
	}
}

// rehash makes the stored hashes fit the entries as they now are, as a careful forger would.
func (h *history) rehash() (tree ledger.Tree) {
	for seq := int64(1); ; seq++ {
		body := h.row(seq).Body
		if body == nil {
			return tree
		}
		h.tamper("UPDATE entries SET hashes = $1 WHERE seq = $2", tree.Append(body), seq)
	}
}

// whitewash turns the block at entry 10 into an allowed action.
func (h *history) whitewash() {
	e := h.row(10).Entry
	e.Verdict, e.Rules = "ALLOW", nil
	h.tamper("UPDATE entries SET body = $1, verdict = 'ALLOW' WHERE seq = 10", e.Bytes())
}

func TestEveryKindOfTamperingIsCaught(t *testing.T) {
	run := func(statements string) func(*history) { return func(h *history) { h.tamper(statements) } }
	const waiting = " WHERE state = 'active'"
	for name, tc := range map[string]struct {
		tamper  func(*history)
		seq     int64
		problem string
	}{
		"change":            {(*history).whitewash, 10, "changed"},
		"change and rehash": {func(h *history) { h.whitewash(); h.rehash() }, 0, "rewritten"},
		"change, rehash and a new head": {func(h *history) {
			h.whitewash()
			tree := h.rehash()
			h.tamper("UPDATE head SET edge = $1", tree.Edge())
		}, 0, "seal is broken"},
		"delete": {run("DELETE FROM entries WHERE seq = 6"), 6, "missing"},
		"insert in the middle": {run(`UPDATE entries SET seq = seq + 100 WHERE seq > 2; UPDATE entries SET seq = seq - 99 WHERE seq > 100;
			INSERT INTO entries SELECT 3, time, event, verdict, follows, receipt, body, hashes FROM entries WHERE seq = 2`), 3, "out of order"},
		"insert at the end": {func(h *history) {
			e := ledger.Entry{Version: 1, Seq: 12, Time: h.now, Event: ledger.GateResumed}
			h.tamper("INSERT INTO entries (seq, time, event, body, hashes) VALUES (12, $1, 'gate.resumed', $2, $2)", h.now.UnixMilli(), e.Bytes())
			h.rehash()
		}, 12, "inserted"},
		"reorder": {run(`UPDATE entries SET seq = 100 WHERE seq = 1; UPDATE entries SET seq = 1 WHERE seq = 2;
			UPDATE entries SET seq = 2 WHERE seq = 100`), 1, "out of order"},
		"truncate": {run("DELETE FROM entries WHERE seq > 9; DELETE FROM details WHERE seq > 9"), 10, "truncated"},
		"truncate, with a new head": {func(h *history) {
			h.tamper("DELETE FROM entries WHERE seq > 9; DELETE FROM details WHERE seq > 9")
			tree := h.rehash()
			h.tamper("UPDATE head SET size = 9, edge = $1", tree.Edge())
		}, 0, "seal is broken"},
		"hide from a filter":     {run("UPDATE entries SET verdict = 'ALLOW' WHERE seq = 10"), 10, "columns"},
		"hide in time":           {run("UPDATE entries SET time = 1 WHERE seq = 10"), 10, "columns"},
		"detach a follow-up":     {run("UPDATE entries SET follows = NULL WHERE seq = 7"), 7, "columns"},
		"drop inner hashes":      {run("UPDATE entries SET hashes = substr(hashes, 1, 32) WHERE seq = 8"), 8, "hashes"},
		"swap a detail":          {run("UPDATE details SET body = (SELECT body FROM details WHERE seq = 1) WHERE seq = 10"), 10, "swapped"},
		"delete a detail":        {run("DELETE FROM details WHERE seq = 10"), 10, "deleted"},
		"delete the oldest":      {run("DELETE FROM details WHERE seq < 3"), 1, "no pruning is recorded"},
		"give an entry a detail": {run("INSERT INTO details SELECT 4, body FROM details WHERE seq = 1"), 4, "swapped"},
		"plant a detail":         {run("INSERT INTO details SELECT 99, body FROM details WHERE seq = 1"), 0, "belong to no entry"},
		"change a saved record": {func(h *history) {
			must(h.t, h.store.Write(h.t.Context(), func(tx *store.Tx) error {
				_, err := tx.KeepRecord("dec_1", []byte("{}"), 0)
				return err
			}))
			h.tamper("UPDATE records SET body = $1", []byte("[]"))
		}, 12, "record"},
		"change a policy":          {run("UPDATE policies SET body = substr(body, 2)"), 1, "policy"},
		"plant a policy":           {run("INSERT INTO policies SELECT '0', body FROM policies"), 0, "cited by no entry"},
		"revive a receipt":         {run("UPDATE receipts SET state = 'active'"), 6, "revived"},
		"extend a receipt":         {run("UPDATE receipts SET expires_at = expires_at + 1" + waiting), 9, "extended"},
		"approve a receipt":        {run("UPDATE receipts SET approved = 1" + waiting), 9, "nobody approved"},
		"point it at another plan": {run("UPDATE receipts SET plan_hash = 'plan_0'" + waiting), 9, "changed"},
		"delete a receipt":         {run("DELETE FROM receipts" + waiting), 9, "deleted"},
		"forge a receipt": {run(`INSERT INTO receipts SELECT 'gr_0', plan_hash, nonce, state, entry, issued_at, expires_at, 1, 0, '', place, conversation
			FROM receipts` + waiting), 0, "never issued"},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, h *history) {
				if r, err := h.verify(nil); err != nil || r.Size != 11 || r.Details != 7 || r.Receipts != 2 {
					t.Fatalf("before: %+v, %v", r, err)
				}
				tc.tamper(h)
				_, err := h.verify(nil)
				wantFault(t, err, tc.seq, tc.problem)
			})
		})
	}
}

func TestARevivedReceiptStillReleasesNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		h := newHistory(t, cfg)
		r := h.change(10).Receipt
		h.redeem(10, r)
		h.tamper("UPDATE receipts SET state = 'active'")
		if got, err := h.gate.Submit(t.Context(), redemption(10, r)); got.Released || err == nil {
			t.Errorf("got %+v, %v", got, err)
		}
		h.tamper("UPDATE receipts SET state = 'consumed'")
		if got := h.redeem(10, r); got.Code != receipt.Replay {
			t.Errorf("got %+v", got)
		}
	})
}

func TestOnlyTheLedgerCanShowAnApproval(t *testing.T) {
	for name, forge := range map[string]func(h *history, approved, other *gate.Receipt){
		"marked approved": func(h *history, _, other *gate.Receipt) {
			h.tamper("UPDATE receipts SET approved = 1 WHERE id = $1", other.ID)
		},
		"another plan's approval": func(h *history, approved, other *gate.Receipt) {
			h.tamper("UPDATE receipts SET plan_hash = $1, place = 99 WHERE id = $2", other.PlanHash, approved.ID)
		},
		"with a forged entry": func(h *history, _, other *gate.Receipt) {
			h.tamper("UPDATE receipts SET approved = 1 WHERE id = $1", other.ID)
			e := h.row(4).Entry // its issue
			e.Event = ledger.ReceiptApproved
			h.tamper("UPDATE entries SET body = $1 WHERE seq = 4", e.Bytes())
			h.rehash()
		},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, cfg store.Config) {
				h := newHistory(t, cfg)
				approved, other := h.change(10).Receipt, h.change(11).Receipt
				w, err := h.gate.Review(t.Context(), approved.ID)
				must(t, err)
				_, err = h.gate.Approve(t.Context(), w)
				must(t, err)
				forge(h, approved, other)
				req := redemption(11, other)
				req.Confirm = nil
				if got, err := h.gate.Submit(t.Context(), req); got.Released || err == nil || !strings.Contains(err.Error(), "ledger") {
					t.Errorf("got %+v, %v", got, err)
				}
			})
		})
	}
}

// The ledger is several times longer than what is read ahead.
func TestALongLedgerIsVerifiedInOrder(t *testing.T) {
	h := usual(t, storetest.SQLite(t))
	must(t, h.store.Write(t.Context(), func(tx *store.Tx) (err error) {
		for i := 0; i < 3000 && err == nil; i++ {
			_, err = tx.Append(ledger.Entry{Event: ledger.GateResumed}, []byte(`{"user":"`+strings.Repeat("u", i/2)+`"}`))
		}
		return err
	}))
	if r, err := h.verify(nil); err != nil || r.Size != 3011 || r.Details != 3007 {
		t.Fatalf("got %+v, %v", r, err)
	}
	h.tamper("UPDATE details SET body = '' WHERE seq = 700; UPDATE entries SET time = 'unreadable' WHERE seq = 701")
	_, err := h.verify(nil)
	wantFault(t, err, 700, "detail")
}

func TestAGatewayOutlivesARestore(t *testing.T) {
	onBoth(t, func(t *testing.T, h *history) {
		h.tamper("CREATE TABLE kept AS SELECT * FROM head; CREATE TABLE kept_policies AS SELECT * FROM policies")
		h.setPolicy("change: {confirm_files: 7}")
		h.change(1)
		h.tamper(`DELETE FROM entries WHERE seq > 11; DELETE FROM details WHERE seq > 11; DELETE FROM head; INSERT INTO head SELECT * FROM kept;
			DELETE FROM policies; INSERT INTO policies SELECT * FROM kept_policies`)
		h.change(1)
		_, err := h.verify(nil)
		must(t, err)
	})
}

// In SQLite a blob reads like the same text, but no filter would find it.
func TestAColumnOfAnotherTypeIsCaught(t *testing.T) {
	h := usual(t, storetest.SQLite(t))
	h.tamper("UPDATE entries SET verdict = CAST(verdict AS BLOB) WHERE seq = 10")
	if _, err := h.verify(nil); !store.Is(err, store.Corrupt) {
		t.Errorf("got %v", err)
	}
}

// The holder of the key can roll the store back and carry on. Only a checkpoint kept elsewhere tells.
func TestSinceCatchesTheKeyHolder(t *testing.T) {
	onBoth(t, func(t *testing.T, h *history) {
		early := h.checkpoint()
		h.tamper("CREATE TABLE kept AS SELECT * FROM head")
		h.change(40)
		late := h.checkpoint()
		h.change(1)
		for _, since := range [][]byte{early, late, h.checkpoint()} {
			_, err := h.verify(since)
			must(t, err)
		}

		h.tamper("DELETE FROM entries WHERE seq > 11; DELETE FROM details WHERE seq > 11; DELETE FROM head; INSERT INTO head SELECT * FROM kept")
		_, err := h.verify(late)
		wantFault(t, err, 12, "truncated")
		h.change(2)
		h.change(1)
		_, err = h.verify(late)
		wantFault(t, err, 0, "rewritten")
		_, err = h.verify(early)
		must(t, err)

		_, err = h.verify(newHistory(t, storetest.SQLite(t)).checkpoint())
		wantFault(t, err, 0, "not signed by")
	})
}

func TestAnAuditorNeedsNoKey(t *testing.T) {
	onBoth(t, func(t *testing.T, h *history) {
		since := h.checkpoint()
		must(t, os.Remove(h.cfg.Dirs.Key()))
		h.store = storetest.Open(t, h.cfg)
		if r, err := h.verify(since); err != nil || r.Unsealed == nil {
			t.Errorf("got %+v, %v", r, err)
		}
		if _, err := audit.Checkpoint(t.Context(), h.store); !store.Is(err, store.BadKey) {
			t.Errorf("signing without the key: %v", err)
		}
	})
}
