package gate_test

import (
	"context"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/signing"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/ledger"
)

// ridesOut checks that while a fault lasts nothing is released and the message names
// the cause, and that afterwards the same gate redeems the same receipt.
func (r *rig) ridesOut(cause string, during func(attempt func(patience time.Duration))) {
	r.t.Helper()
	req := r.change(gate.DoorMCP, 10)
	req = executing(req, r.stopped(req, "").Receipt)
	during(func(patience time.Duration) {
		for _, req := range []gate.Request{r.change(gate.DoorHook, 1), req} {
			ctx, cancel := context.WithTimeout(r.t.Context(), patience)
			defer cancel()
			if got, err := r.Submit(ctx, req); got.Released || err == nil || !strings.Contains(err.Error(), cause) {
				r.t.Errorf("released %t with error %v; want %q", got.Released, err, cause)
			}
		}
	})
	r.released(req, gate.ByExecute)
	r.wantEvents(ledger.DecisionAssessed, ledger.ReceiptIssued, ledger.DecisionAssessed, ledger.ReceiptConsumed, ledger.ExecuteAccepted)
	r.verify()
}

func TestMissingOrWrongKey(t *testing.T) {
	for cause, substitute := range map[string][]byte{
		"needs its signing key":        nil,
		"is the key of another store":  signing.NewKey().Encode(),
		"not an interlock signing key": []byte("junk"),
	} {
		onBoth(t, func(t *testing.T, r *rig) {
			r.ridesOut(cause, func(attempt func(time.Duration)) {
				key := r.cfg.Dirs.Key()
				noError(t, os.Rename(key, key+".kept"))
				if substitute != nil {
					noError(t, os.WriteFile(key, substitute, 0o600))
				}
				r.restart()
				attempt(time.Minute)
				noError(t, os.Rename(key+".kept", key))
			})
		})
	}
}

// A door with a deadline of its own, as a hook has, must still be told the cause.
func TestLockHeldPastTheCallersDeadline(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		r.ridesOut("is locked by another process", func(attempt func(time.Duration)) {
			noError(t, storetest.Open(t, r.cfg).Write(t.Context(), func(*store.Tx) error {
				attempt(200 * time.Millisecond)
				return nil
			}))
		})
	})
}

func TestAStoreRemovedUnderARunningGate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be removed")
	}
	r := newRig(t, storetest.SQLite(t))
	r.stopped(r.change(gate.DoorHook, 10), "")
	noError(t, os.RemoveAll(r.cfg.Dirs.State))
	r.released(r.change(gate.DoorHook, 1), "")
	r.restart()
	r.wantEvents(ledger.DecisionAssessed)
	r.verify()
}
