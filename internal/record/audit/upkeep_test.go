package audit_test

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/ledger"
)

// files returns the bytes on disk in which a detail could linger.
func (h *history) files() (all []byte) {
	if h.cfg.URL != "" {
		storetest.Exec(h.t, h.cfg, "CHECKPOINT")
		db := storetest.Direct(h.t, h.cfg)
		defer db.Close()
		must(h.t, db.QueryRow("SELECT pg_read_binary_file(pg_relation_filepath('details'))").Scan(&all))
		return all
	}
	// Another process reads them: closing a descriptor here would drop SQLite's locks.
	paths, _ := filepath.Glob(h.cfg.Dirs.Database() + "*")
	all, err := exec.Command("cat", paths...).Output()
	must(h.t, err)
	return all
}

func TestPruneErasesFromTheFilesAndKeepsProofs(t *testing.T) {
	if _, err := exec.LookPath("cat"); err != nil {
		t.Skip("needs cat")
	}
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		h := newHistory(t, cfg)
		record := func(word string) {
			for i := range 30 {
				action := changeOf(1)
				action.Signals = fmt.Appendf(nil, `{"files_touched":1,"active_goal":"%s"}`, strings.Repeat(word+" ", 1+i*i%200))
				h.submit(gate.Request{Door: gate.DoorMCP, Action: action})
			}
		}
		record("forgettable")
		must(t, h.store.Write(t.Context(), func(tx *store.Tx) error {
			return tx.SaveTask(store.Task{ID: "a", Entry: 1, Project: "/forgettable"})
		}))
		cutoff := h.now.Add(time.Second)
		record("memorable")
		before := h.checkpoint()
		if !bytes.Contains(h.files(), []byte("forgettable")) {
			t.Fatal("the test cannot see details in the files")
		}

		through, details, err := h.store.Prunable(t.Context(), cutoff)
		must(t, err)
		must(t, h.store.Prune(t.Context(), through))
		must(t, h.store.Scrub(t.Context()))

		if files := h.files(); bytes.Contains(files, []byte("forgettable")) || !bytes.Contains(files, []byte("memorable")) {
			t.Error("the files hold the wrong details")
		}
		if r, err := h.verify(before); err != nil || details != 30 || r.Erased != 30 || r.Details != 30 || h.row(61).Through != 30 {
			t.Errorf("to erase %d; got %+v, %v", details, r, err)
		}
		for _, bundle := range []string{h.export(true), h.prove(1)} {
			_, err := verifyBundle(bundle, ledger.BundleOptions{})
			must(t, err)
		}
		h.tamper("DELETE FROM details WHERE seq = 31")
		_, err = h.verify(nil)
		wantFault(t, err, 31, "no pruning is recorded")
	})
}

// dump returns every row of every PostgreSQL table, as the database at cfg has it.
func dump(t *testing.T, schema, cfg store.Config) map[string][]string {
	tables := map[string][]string{}
	for _, table := range query(t, schema, `SELECT table_name::text, string_agg('"' || column_name || '"', ', ' ORDER BY ordinal_position)
		FROM information_schema.columns WHERE table_schema = current_schema() AND is_generated = 'NEVER' GROUP BY 1`) {
		name := table[0].(string)
		tables[name] = nil
		for _, row := range query(t, cfg, fmt.Sprintf("SELECT %s FROM %s", table[1], name)) {
			tables[name] = append(tables[name], fmt.Sprint(row...))
		}
		slices.Sort(tables[name])
	}
	return tables
}

func query(t *testing.T, cfg store.Config, statement string) (all [][]any) {
	db := storetest.Direct(t, cfg)
	defer db.Close()
	rows, err := db.Query(statement)
	must(t, err)
	columns, _ := rows.Columns()
	for rows.Next() {
		row, dest := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			dest[i] = &row[i]
		}
		must(t, rows.Scan(dest...))
		all = append(all, row)
	}
	must(t, rows.Err())
	return all
}

func TestMoveToPostgres(t *testing.T) {
	target := storetest.Postgres(t)
	h := everyTable(t, storetest.SQLite(t))
	for range 110 { // more than one batch
		h.change(1)
	}
	held, before := h.change(12).Receipt, h.checkpoint()

	occupied := usual(t, storetest.Postgres(t))
	if err := h.store.MoveTo(t.Context(), occupied.cfg.URL); err == nil || !strings.Contains(err.Error(), "already holds") {
		t.Fatalf("moving into another ledger: %v", err)
	}
	h.change(1)
	storetest.Open(t, target) // as a gateway started too early would

	// The last commit fails, which leaves what a crash between the two would.
	storetest.Exec(t, target, `CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';
		CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON head DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse()`)
	if err := h.store.MoveTo(t.Context(), target.URL); !errors.Is(err, store.ErrMoveCutShort) {
		t.Fatalf("a move whose last commit fails: %v", err)
	}
	if got, err := h.gate.Submit(t.Context(), redemption(12, held)); got.Released || !store.Is(err, store.Moved) {
		t.Errorf("while the copy may exist, the old store answered %+v, %v", got, err)
	}
	storetest.Exec(t, target, "DROP FUNCTION refuse CASCADE")
	must(t, h.store.MoveTo(t.Context(), target.URL))
	if err := h.store.MoveTo(t.Context(), target.URL); err == nil || !strings.Contains(err.Error(), "already holds") {
		t.Errorf("repeating a finished move: %v", err)
	}

	was, is := dump(t, target, h.cfg), dump(t, target, target)
	for table, rows := range was {
		if len(rows) == 0 || !slices.Equal(rows, is[table]) {
			t.Errorf("%s has %d rows in SQLite and %d in PostgreSQL; everyTable must fill it, and they must be equal", table, len(rows), len(is[table]))
		}
	}
	if got, err := h.gate.Submit(t.Context(), redemption(12, held)); got.Released || !store.Is(err, store.Moved) {
		t.Errorf("the old store answered %+v, %v", got, err)
	}
	if err := h.store.MoveTo(t.Context(), storetest.Postgres(t).URL); !store.Is(err, store.Moved) {
		t.Errorf("moving again: %v", err)
	}

	target.Dirs = h.cfg.Dirs
	moved := newHistory(t, target)
	if moved.now = h.now; !moved.redeem(12, held).Released {
		t.Error("a receipt did not survive the move")
	}
	_, err := moved.verify(before)
	must(t, err)
	moved.wantRecall()
}
