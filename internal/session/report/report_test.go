package report_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/session/report"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/policy"
)

func TestTheIndexOfSessionsOnBothDatabases(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ctx, now := t.Context(), time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
		g, err := gate.New(gate.Options{DataDir: cfg.Dirs.State, Database: cfg.URL, Blind: true, Now: func() time.Time { return now }})
		must(t, err)
		defer g.Close()
		submit := func(session, folder, command string) gate.Request {
			now = now.Add(time.Minute)
			req := gate.Request{
				Door: gate.DoorHook, Client: "claude", Conversation: session, Prompt: gate.ByHostPrompt,
				Action: assess.Action{Kind: assess.KindShell, Cwd: folder, Command: command},
			}
			_, err := g.Submit(ctx, req)
			must(t, err)
			return req
		}
		const odd = "it's 100%\x00odd"
		submit(odd, "/work/shop", "git push origin one")
		submit("other", "/work/shopping", "ls")
		halfWay := now.Add(time.Second)
		submit(odd, "/work/lib", "git push --force origin main") // left to the host's prompt, and refused there
		_, err = g.FinishCall(ctx, submit(odd, "/work/shop", "npm publish"), gate.Outcome{})
		must(t, err)
		must(t, g.AbandonCall(ctx, submit(odd, "/work/shop", "git push origin two"), "nobody was there"))

		s, err := store.Of(ctx, g)
		must(t, err)
		builtIn, err := policy.Load()
		must(t, err)
		vaults := func(string) (*vault.Vault, string) { return vault.New(cfg.Dirs.Vault(), assess.Env{}, builtIn), "" }
		for scope, want := range map[report.Scope]string{
			{Session: odd}:                         "2 steps; stopped [git push --force origin main git push origin two]; ran [git push origin one npm publish]",
			{Folder: "/work/shop", Since: halfWay}: "1 steps; stopped [git push origin two]; ran [npm publish]",
		} {
			r, err := report.Build(ctx, s, vaults, scope, nil)
			if err != nil || len(r.Sessions) != 1 {
				t.Fatalf("%+v: %+v, %v", scope, r.Sessions, err)
			}
			if got := fmt.Sprintf("%d steps; stopped %v; ran %v", r.Sessions[0].Steps, actions(r.Blocked), actions(r.Irreversible)); got != want {
				t.Errorf("%+v: %s", scope, got)
			}
		}

		if id, err := report.Resolve(ctx, s, "it's"); id != odd {
			t.Errorf("resolved to %q, %v", id, err)
		}
		if _, err := report.Resolve(ctx, s, "100%"); !errors.Is(err, report.ErrNoSession) {
			t.Errorf("the middle of an id: %v", err)
		}
		var last []string
		earlier, err := audit.Last(ctx, s, audit.Query{Session: odd, Filter: store.Filter{Standalone: true}}, 2, func(s audit.Story) error {
			last = append(last, s.Decision.Action.Command)
			return nil
		})
		if err != nil || !earlier || fmt.Sprint(last) != "[npm publish git push origin two]" {
			t.Errorf("the log ends with %v, %t, %v", last, earlier, err)
		}

		must(t, s.Prune(ctx, 2))
		if left, err := report.Sessions(ctx, s, report.Scope{}); err != nil || len(left) != 1 {
			t.Errorf("after a prune: %+v, %v", left, err)
		}
		if r, err := report.Build(ctx, s, vaults, report.Scope{Session: odd}, nil); err != nil || len(r.Unseen) != 1 {
			t.Errorf("the report does not say that a push is erased: %v, %v", r.Unseen, err)
		}
	})
}

func actions(events []report.Event) (list []string) {
	for _, e := range events {
		list = append(list, e.Action)
	}
	return list
}
