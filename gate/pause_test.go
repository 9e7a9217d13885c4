package gate_test

import (
	"os"
	"testing"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/ledger"
)

func (r *rig) pause(d time.Duration, wantRecorded bool) {
	r.t.Helper()
	if recorded, err := r.Pause(r.t.Context(), d); err != nil || recorded != wantRecorded {
		r.t.Fatalf("pause: recorded %t, %v", recorded, err)
	}
}

func TestPauseIsRecordedAndEnds(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		req := r.change(gate.DoorHook, 40)
		r.pause(15*time.Minute, true)
		if got := r.released(req, ""); !got.Paused || r.stories(ledger.DecisionAssessed)[0].Code != "paused" {
			t.Errorf("while paused: %+v", got)
		}
		r.advance(15 * time.Minute)
		r.stopped(req, "")

		r.pause(time.Hour, true)
		for range 2 {
			_, err := r.Resume(t.Context())
			noError(t, err)
		}
		r.stopped(req, "")
		r.wantEvents(ledger.GatePaused, ledger.DecisionAssessed, ledger.DecisionAssessed, ledger.GatePaused, ledger.GateResumed, ledger.DecisionAssessed)

		for _, d := range []time.Duration{0, -time.Minute, 25 * time.Hour} {
			if _, err := r.Pause(t.Context(), d); err == nil {
				t.Errorf("a pause of %v was accepted", d)
			}
		}
	})
}

func TestBrokenStoreReleasesNothing(t *testing.T) {
	r := newRig(t, storetest.SQLite(t))
	noError(t, os.WriteFile(r.cfg.Dirs.Database(), []byte("this is no database, and is long enough to show it"), 0o600))
	harmless := r.change(gate.DoorHook, 1)
	if got, err := r.Submit(t.Context(), harmless); !store.Is(err, store.Corrupt) || got.Released {
		t.Fatalf("got %+v, %v", got, err)
	}

	r.setPolicy("rules: [")
	r.pause(time.Hour, false)
	if got := r.released(r.change(gate.DoorHook, 10), ""); got.Entry != 0 {
		t.Errorf("claims entry %d", got.Entry)
	}
	if recorded, err := r.Resume(t.Context()); recorded || err != nil {
		t.Fatalf("resume: recorded %t, %v", recorded, err)
	}
	noError(t, os.Remove(r.cfg.Dirs.Database()))
	if got, err := r.Submit(t.Context(), harmless); err == nil || got.Released {
		t.Fatalf("a broken policy gave %+v", got)
	}

	r.setPolicy("")
	r.released(harmless, "")
	r.wantEvents(ledger.GatePaused, ledger.GateResumed, ledger.DecisionAssessed, ledger.DecisionAssessed)
}

func TestAPauseNeverAllowsTampering(t *testing.T) {
	p := testkit.NewProject(t)
	p.Setenv()
	r := newRig(t, storetest.SQLite(t))
	r.pause(time.Hour, true)
	for _, policy := range []string{"", "rules: ["} {
		r.setPolicy(policy)
		for _, command := range []string{"interlock pause 24h", "touch -d tomorrow " + r.cfg.Dirs.Pause(), "rm " + r.cfg.Dirs.Database()} {
			r.stopped(inProject(p, gate.DoorHook, command), "")
		}
		r.released(inProject(p, gate.DoorHook, "git push --force origin main"), "")
	}
}
