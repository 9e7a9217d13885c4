package store_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
)

// columns lists the store's tables and their columns.
func columns(t *testing.T, cfg store.Config) (list []string) {
	query := `SELECT m.name || '.' || c.name FROM sqlite_schema m, pragma_table_info(m.name) c
		WHERE m.type = 'table' AND m.name NOT LIKE 'memory_index%'`
	if cfg.URL != "" {
		query = `SELECT table_name || '.' || column_name FROM information_schema.columns
			WHERE table_schema = current_schema() AND is_generated = 'NEVER'`
	}
	db := storetest.Direct(t, cfg)
	defer db.Close()
	rows, err := db.Query(query)
	must(t, err)
	for rows.Next() {
		list = append(list, "")
		must(t, rows.Scan(&list[len(list)-1]))
	}
	must(t, rows.Err())
	slices.Sort(list)
	return list
}

func TestManyMeetAnOldStoreAtOnce(t *testing.T) {
	fresh := storetest.SQLite(t)
	must(t, use(t, fresh))
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		storetest.MakeFirstFormat(t, cfg)
		var wg sync.WaitGroup
		for range 16 {
			wg.Go(func() {
				if err := use(t, cfg); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		if got := subjects(t, storetest.Open(t, cfg), store.Filter{}); len(got) != 16 {
			t.Errorf("%d of 16 writes are there", len(got))
		}
		if got, want := columns(t, cfg), columns(t, fresh); !slices.Equal(got, want) {
			t.Errorf("the upgraded store has\n%v\nand a new SQLite store\n%v", got, want)
		}
	})
}

func TestAMigrationThatFailsHalfWayChangesNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		storetest.MakeFirstFormat(t, cfg)
		storetest.Exec(t, cfg, "CREATE TABLE session_entries (in_the_way TEXT)")
		before := columns(t, cfg)
		if err := use(t, cfg); err == nil || !strings.Contains(err.Error(), "session_entries") {
			t.Errorf("got %v", err)
		}
		if storetest.Format(t, cfg) != 1 || !slices.Equal(before, columns(t, cfg)) {
			t.Errorf("it left format %d with %v", storetest.Format(t, cfg), columns(t, cfg))
		}
		storetest.Exec(t, cfg, "DROP TABLE session_entries")
		must(t, use(t, cfg))
	})
}

func TestAReaderLeavesAnOldStoreAloneUntilItWrites(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		storetest.MakeFirstFormat(t, cfg)
		cfg.Existing = true
		s := storetest.Open(t, cfg)
		if subjects(t, s, store.Filter{}); storetest.Format(t, cfg) != 1 {
			t.Error("reading upgraded it")
		}
		if must(t, appendRecord(t, s, "x")); storetest.Format(t, cfg) != store.Format {
			t.Error("writing did not upgrade it")
		}
	})
}

func TestANewerStoreIsLeftAsItWasByEveryWayIn(t *testing.T) {
	cfg := storetest.SQLite(t)
	storetest.MakeFirstFormat(t, cfg)
	cfg.Existing = true
	s := storetest.Open(t, cfg)
	storetest.Exec(t, cfg, "PRAGMA user_version=1000; UPDATE head SET version = 1000")
	before := columns(t, cfg)
	for _, err := range []error{s.Upgrade(t.Context()), appendRecord(t, s, "x"), use(t, cfg)} {
		if !store.Is(err, store.Newer) {
			t.Errorf("got %v", err)
		}
	}
	if storetest.Format(t, cfg) != 1000 || !slices.Equal(before, columns(t, cfg)) {
		t.Error("it was changed")
	}
}

func TestReleasedMigrationsNeverChange(t *testing.T) {
	released := map[string]string{"0001": "b44e89bf76dc60de"}
	got := map[string]string{}
	for format := range released {
		names, _ := filepath.Glob("migrations/" + format + "_*.sql")
		h := sha256.New()
		for _, name := range names {
			script, err := os.ReadFile(name)
			must(t, err)
			h.Write([]byte(strings.ReplaceAll(string(script), "\r\n", "\n")))
		}
		got[format] = fmt.Sprintf("%.8x", h.Sum(nil))
	}
	if !maps.Equal(got, released) {
		t.Errorf("got %v; a change to the schema goes in a file of format %d", got, store.Format)
	}
}
