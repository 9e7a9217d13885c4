package gate_test

import (
	"os"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/policy"
)

func TestRetention(t *testing.T) {
	const day = 24 * time.Hour
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ctx, p, now := t.Context(), testkit.NewProject(t), time.Now()
		g, err := gate.New(gate.Options{DataDir: cfg.Dirs.State, Database: cfg.URL, Now: func() time.Time { return now }})
		noError(t, err)
		defer g.Close()
		// erasedAfter lets time pass, has a command judged, and checks how many details are gone.
		erasedAfter := func(wait time.Duration, command string, want int64) {
			t.Helper()
			now = now.Add(wait)
			_, err := g.Submit(ctx, gate.Request{Door: gate.DoorHook, Conversation: "c", Action: assess.Action{Kind: assess.KindShell, Cwd: p.Dir, Command: command}})
			noError(t, err)
			s, err := store.Of(ctx, g)
			noError(t, err)
			if r, err := audit.Verify(ctx, s, ledger.BundleOptions{}); err != nil || r.Erased != want {
				t.Fatalf("%d are erased, want %d: %v", r.Erased, want, err)
			}
		}
		erasedAfter(0, "ls", 0)
		erasedAfter(400*day, "ls", 0)

		const keep = "ledger: {keep_details: 7d}\n"
		p.Write(".interlock.yaml", keep)
		noError(t, g.Trust(ctx, policy.Layer{Name: p.Dir + "/.interlock.yaml", Text: keep, Repository: true}))
		erasedAfter(0, "ls", 0)

		noError(t, os.WriteFile(cfg.Dirs.Policy(), []byte(keep), 0o600))
		erasedAfter(6*day, "ls", 1)
		erasedAfter(2*day, "ls", 4)

		// A request that waits for someone who is away keeps its detail.
		now = now.Add(5 * day)
		_, err = g.Away(ctx, 20*day)
		noError(t, err)
		erasedAfter(0, "git push --force origin main", 4)
		erasedAfter(15*day, "ls", 6)
		if pending, err := g.Pending(ctx); err != nil || len(pending) != 1 {
			t.Errorf("%d are waiting: %v", len(pending), err)
		}
	})
}
