package gate_test

import (
	"testing"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/receipt"
)

func (r *rig) away(d time.Duration) {
	r.t.Helper()
	if recorded, err := r.Away(r.t.Context(), d); err != nil || !recorded {
		r.t.Fatalf("away: recorded %t, %v", recorded, err)
	}
}

func (r *rig) resume() {
	r.t.Helper()
	_, err := r.Resume(r.t.Context())
	noError(r.t, err)
}

func TestNobodyIsAskedWhileAway(t *testing.T) {
	prompts := map[gate.Door]gate.Means{
		gate.DoorHook: gate.ByHostPrompt, gate.DoorMCP: gate.ByElicitation, gate.DoorProxy: gate.ByElicitation, gate.DoorRun: gate.ByTerminal,
	}
	onBoth(t, func(t *testing.T, r *rig) {
		for door, prompt := range prompts {
			r.away(time.Hour)
			r.released(r.change(door, 1), "")
			if blocked := r.stopped(r.change(door, 40), ""); !blocked.Away || blocked.Receipt != nil {
				t.Errorf("%s: blocked as %+v", door, blocked)
			}
			req := r.change(door, 10)
			req.Prompt = prompt
			queued := r.stopped(req, "")
			if !queued.Away || queued.Ask != "" {
				t.Errorf("%s: stopped as %+v", door, queued)
			}
			r.approve(queued.Receipt.ID)
			r.released(req, gate.ByApprove)

			r.resume()
			if got := r.submit(req); got.Away || got.Ask == "" && !got.Handed {
				t.Errorf("%s: after resuming: %+v", door, got)
			}
		}
	})
}

func TestACallerCannotConfirmForAnAbsentPerson(t *testing.T) {
	onBoth(t, func(_ *testing.T, r *rig) {
		req := r.change(gate.DoorMCP, 10)
		held := r.stopped(req, "").Receipt
		r.away(time.Minute)
		for _, req.Prompt = range []gate.Means{gate.ByElicitation, ""} {
			r.stopped(executing(req, held), receipt.PersonRequired)
		}
		r.wantPending(held.ID)
		r.advance(time.Minute)
		r.released(executing(req, held), gate.ByExecute)
	})
}

func TestRequestsWaitUntilThePersonIsBack(t *testing.T) {
	const day = 24 * time.Hour
	onBoth(t, func(_ *testing.T, r *rig) {
		before := r.stopped(r.change(gate.DoorHook, 10), "").Receipt.ID
		r.advance(20 * time.Hour)
		r.away(8 * time.Hour)
		during := r.stopped(r.change(gate.DoorHook, 11), "").Receipt.ID
		r.advance(day)
		after := r.stopped(r.change(gate.DoorHook, 12), "").Receipt.ID
		r.advance(90 * day)
		r.resume()
		r.advance(23 * time.Hour)
		r.wantPending(before, during, after)
		r.approve(before)
		r.released(r.change(gate.DoorHook, 10), gate.ByApprove)

		r.away(8 * time.Hour)
		r.advance(2 * day)
		r.resume()
		r.wantPending(during, after)
		r.advance(day + time.Minute)
		r.wantPending()
	})
}

func TestGoingAwayEndsAPause(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		r.pause(time.Hour, true)
		r.away(time.Hour)
		r.stopped(r.change(gate.DoorHook, 40), "")
		r.advance(time.Minute)
		r.resume()
		r.wantEvents(ledger.GatePaused, ledger.GateResumed, ledger.GateAway, ledger.DecisionAssessed, ledger.GateResumed)
		for _, d := range []time.Duration{0, 31 * 24 * time.Hour} {
			if _, err := r.Away(t.Context(), d); err == nil || !r.AwayUntil().IsZero() {
				t.Errorf("an absence of %v was accepted", d)
			}
		}
	})
}
