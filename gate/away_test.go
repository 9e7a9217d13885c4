package gate_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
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

func TestARequestIsAnnouncedOnceWhileAway(t *testing.T) {
	_, err := exec.LookPath("sh")
	testkit.Require(t, err == nil, "a POSIX shell")
	r := newRig(t, storetest.SQLite(t))
	heard := filepath.Join(t.TempDir(), "heard")
	r.setPolicy(`confirm: {notify: [sh, -c, 'echo "$INTERLOCK_RECEIPT" >> "$0"', '` + heard + `']}`)
	r.away(8 * time.Hour)
	retried := r.change(gate.DoorMCP, 10)
	want := []string{r.stopped(retried, "").Receipt.ID}
	r.advance(time.Hour)
	r.stopped(executing(retried, r.stopped(retried, "").Receipt), receipt.PersonRequired)
	want = append(want, r.stopped(r.change(gate.DoorHook, 10), "").Receipt.ID)

	var got []string
	for deadline := time.Now().Add(30 * time.Second); !slices.Contains(got, want[1]) || len(got) < len(want); time.Sleep(10 * time.Millisecond) {
		text, _ := os.ReadFile(heard)
		if got = slices.Sorted(strings.FieldsSeq(string(text))); time.Now().After(deadline) {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("notified of %v, want %v", got, want)
	}
}
