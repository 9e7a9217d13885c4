package audit_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/record/tooldef"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/policy"
)

var regenerate = flag.Bool("regenerate", false, "make the fixture of the present format, when that is released")

var newestFixture = fmt.Sprint("testdata/store-v", store.Format)

// everyTable makes a history with every kind of entry that the gate writes, and a row in every table.
func everyTable(t *testing.T, cfg store.Config) *history {
	h, ctx := usual(t, cfg), t.Context()
	must(t, h.store.Prune(ctx, 1))
	h.setPolicy("protect: {branches: [release]}\n")
	hook := func(command string) gate.Request {
		action := assess.Action{Kind: assess.KindShell, Cwd: project, Command: command}
		return gate.Request{Door: gate.DoorHook, Client: "claude", Conversation: "c1", CallID: command, Action: action}
	}
	handed := hook("git reset --hard")
	handed.Prompt = gate.ByHostPrompt
	h.submit(handed)
	_, err := h.gate.FinishCall(ctx, handed, gate.Outcome{Exit: new(0)})
	must(t, err)
	for i, answer := range []func(*gate.Gate, context.Context, gate.Waiting) (time.Time, error){(*gate.Gate).Approve, (*gate.Gate).Deny} {
		w, err := h.gate.Review(ctx, h.submit(hook(fmt.Sprint("git push --force origin main", i))).Receipt.ID)
		must(t, err)
		_, err = answer(h.gate, ctx, w)
		must(t, err)
	}
	_, err = h.gate.Pause(ctx, time.Minute)
	must(t, err)
	_, err = h.gate.Resume(ctx)
	must(t, err)
	must(t, h.gate.Trust(ctx, policy.Layer{Name: project + "/.interlock.yaml", Text: "profile: default\n", Repository: true}))

	must(t, h.store.Write(ctx, func(tx *store.Tx) error {
		body := []byte(`{"title":"Caching the queues"}`)
		entry, err := tx.KeepRecord("dec_1", body, 0)
		return errors.Join(err,
			tx.Remember(entry, "", []string{"caching", "the", "queues"}),
			tx.SaveTask(store.Task{ID: "6f1c2a9e-0b7d-4c35-9a41-5d8e7f203b6c", Entry: entry, Project: project}),
			tx.PutMatrix(store.Matrix{ID: "dec_1", Body: body, Entry: entry}),
			tx.SavePin(store.Pin{Server: "db", Name: "query", Definition: tooldef.Definition(`{"name":"query"}`), PinnedAt: tx.Now()}))
	}))
	storetest.Exec(t, cfg, "INSERT INTO before_vault VALUES (1)") // only a migration writes it
	return h
}

// wantRecall finds the memory that everyTable saved, by another form of its word.
func (h *history) wantRecall() {
	must(h.t, h.store.Read(h.t.Context(), func(tx *store.Tx) error {
		found, err := tx.Search([]string{"queue"}, "", 5)
		if len(found) != 1 {
			h.t.Errorf("recalled %d memories", len(found))
		}
		return err
	}))
}

// TestReleasedStores opens a copy of the store that each release made. Their keys sign nothing else.
func TestReleasedStores(t *testing.T) {
	if *regenerate {
		makeFixture(t)
	}
	fixtures, _ := filepath.Glob("testdata/store-v*")
	if len(fixtures) == 0 {
		t.Fatal("no fixture")
	}
	for _, dir := range fixtures {
		cfg := storetest.SQLite(t)
		must(t, os.CopyFS(cfg.Dirs.State, os.DirFS(dir)))
		checkpoint, err := os.ReadFile(filepath.Join(dir, "checkpoint.txt"))
		must(t, err)
		bundle, err := os.ReadFile(filepath.Join(dir, "bundle.jsonl"))
		must(t, err)
		_, err = verifyBundle(string(bundle), ledger.BundleOptions{Since: checkpoint})
		must(t, err)

		// An auditor's copy is read as it is.
		s := storetest.Open(t, store.Config{Dirs: cfg.Dirs, Existing: true})
		_, err = audit.Verify(t.Context(), s, ledger.BundleOptions{Since: checkpoint})
		must(t, err)

		h := newHistory(t, cfg)
		h.now = h.now.Add(time.Hour)
		if pending, err := h.gate.Pending(t.Context()); err != nil || len(pending) != 1 {
			t.Errorf("%s: %d pending, %v", dir, len(pending), err)
		}
		if !h.redeem(10, h.change(10).Receipt).Released {
			t.Errorf("%s: a new receipt was not redeemed", dir)
		}
		h.wantRecall()
		must(t, audit.Replay(t.Context(), h.store, audit.Query{}, func(audit.Story, assess.Decision, audit.Likeness) error { return nil }))
		_, err = h.verify(checkpoint)
		must(t, err)

		const schema = "SELECT name, sql FROM sqlite_schema ORDER BY name"
		if fresh := newHistory(t, storetest.SQLite(t)); !reflect.DeepEqual(query(t, cfg, schema), query(t, fresh.cfg, schema)) {
			t.Errorf("%s does not have today's schema once opened: a released format needs a migration, and one not yet released needs -regenerate", dir)
		}
	}
}

func makeFixture(t *testing.T) {
	// Details name the gate's own folder, so it should look like anybody's.
	cfg := store.Config{Dirs: home.Dirs{State: filepath.Join(os.TempDir(), "interlock-fixture")}}
	cfg.Dirs.Config = cfg.Dirs.State
	must(t, os.Mkdir(cfg.Dirs.State, 0o700))
	defer os.RemoveAll(cfg.Dirs.State)
	t.Setenv("HOME", "/home/dev")
	h := everyTable(t, cfg)
	files := map[string][]byte{"checkpoint.txt": h.checkpoint(), "bundle.jsonl": []byte(h.export(true))}
	must(t, h.gate.Close())
	for _, path := range []string{cfg.Dirs.Database(), cfg.Dirs.Key()} {
		data, err := os.ReadFile(path)
		must(t, err)
		files[filepath.Base(path)] = data
	}
	for name, data := range files {
		must(t, home.WriteFile(filepath.Join(newestFixture, name), data))
	}
}
