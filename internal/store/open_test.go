package store_test

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
)

// use opens the store, writes to it and closes it.
func use(t *testing.T, cfg store.Config) error {
	s, err := store.Open(t.Context(), cfg)
	if err != nil {
		return err
	}
	defer s.Close()
	return appendRecord(t, s, "x")
}

func snapshot(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, e := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, e.Name()))
		files[e.Name()] = string(data)
	}
	return files
}

func TestABadFileIsRefusedAndLeftAsItWas(t *testing.T) {
	ours := func(statements string) func(*testing.T, store.Config) {
		return func(t *testing.T, cfg store.Config) {
			must(t, use(t, cfg))
			storetest.Exec(t, cfg, statements)
		}
	}
	foreign := func(statements string) func(*testing.T, store.Config) {
		return func(t *testing.T, cfg store.Config) { storetest.Exec(t, cfg, statements) }
	}
	edited := func(edit func([]byte) []byte) func(*testing.T, store.Config) {
		return func(t *testing.T, cfg store.Config) {
			must(t, use(t, cfg))
			data, err := os.ReadFile(cfg.Dirs.Database())
			must(t, err)
			must(t, os.WriteFile(cfg.Dirs.Database(), edit(data), 0o600))
		}
	}
	for name, tc := range map[string]struct {
		spoil  func(*testing.T, store.Config)
		kind   store.Kind
		advice string
	}{
		"not a database": {edited(func([]byte) []byte { return bytes.Repeat([]byte("text "), 100) }), store.Corrupt, "restore a backup"},
		"cut short":      {edited(func(b []byte) []byte { return b[:len(b)/2] }), store.Corrupt, "restore a backup"},
		"cut to nothing": {edited(func([]byte) []byte { return nil }), store.Corrupt, "held a ledger"},
		"cut to a byte":  {edited(func(b []byte) []byte { return b[:1] }), store.Corrupt, "held a ledger"},
		"overwritten":    {edited(func(b []byte) []byte { clear(b[4096:]); return b }), store.Corrupt, "restore a backup"},
		"partial schema": {ours("DROP TABLE entries"), store.Corrupt, "restore a backup"},
		"head changed":   {ours("UPDATE head SET time = 1"), store.Corrupt, "without the signing key"},
		"foreign":        {foreign("CREATE TABLE notes (text)"), store.Foreign, "move it away"},
		"foreign in WAL": {foreign("PRAGMA journal_mode=WAL; PRAGMA application_id=7"), store.Foreign, "move it away"},
		"newer":          {ours("PRAGMA user_version=1000"), store.Newer, "upgrade"},
		"a folder":       {func(t *testing.T, cfg store.Config) { must(t, os.Mkdir(cfg.Dirs.Database(), 0o700)) }, store.Foreign, "not a file"},
		"read-only": {func(t *testing.T, cfg store.Config) {
			must(t, use(t, cfg))
			must(t, os.Chmod(cfg.Dirs.Database(), 0o400))
		}, store.ReadOnly, "write access"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := storetest.SQLite(t)
			tc.spoil(t, cfg)
			before := snapshot(t, cfg.Dirs.State)
			err := use(t, cfg)
			if !store.Is(err, tc.kind) || !strings.Contains(err.Error(), tc.advice) || !strings.Contains(err.Error(), cfg.Dirs.Database()) {
				t.Errorf("got %v", err)
			}
			if !maps.Equal(before, snapshot(t, cfg.Dirs.State)) {
				t.Error("the folder was changed")
			}
		})
	}
}

func TestAReadOnlyFileCanStillBeRead(t *testing.T) {
	cfg := storetest.SQLite(t)
	must(t, use(t, cfg))
	must(t, os.Chmod(cfg.Dirs.Database(), 0o400))
	before := snapshot(t, cfg.Dirs.State)
	cfg.Existing = true
	s := storetest.Open(t, cfg)
	if got := subjects(t, s, store.Filter{}); len(got) != 1 {
		t.Errorf("read %v", got)
	}
	if err := appendRecord(t, s, "y"); !store.Is(err, store.ReadOnly) {
		t.Errorf("writing: %v", err)
	}
	if must(t, s.Close()); !maps.Equal(before, snapshot(t, cfg.Dirs.State)) {
		t.Error("the folder was changed")
	}
}

func TestABadSchemaIsRefused(t *testing.T) {
	foreign, newer, readOnly := storetest.Postgres(t), storetest.Postgres(t), storetest.Postgres(t)
	storetest.Exec(t, foreign, "CREATE TABLE entries (note text)")
	must(t, use(t, newer))
	storetest.Exec(t, newer, "UPDATE head SET version = 1000")
	must(t, use(t, readOnly))
	readOnly.URL += "&default_transaction_read_only=on"
	for kind, cfg := range map[store.Kind]store.Config{store.Foreign: foreign, store.Newer: newer, store.ReadOnly: readOnly} {
		if err := use(t, cfg); !store.Is(err, kind) {
			t.Errorf("want kind %d, got %v", kind, err)
		}
	}
}

// None of these URLs is valid, so nothing is dialled.
func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{
		"mysql://me:hunter2@localhost/db", "host=localhost password=hunter2", "postgres://me:hunter2@localhost:port/db",
		"postgres://localhost/db?password=hunter2&sslmode=sometimes",
	} {
		cfg := storetest.SQLite(t)
		cfg.URL = url
		if err := use(t, cfg); !store.Is(err, store.Unreachable) || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "URL") {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestReadersCreateNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		cfg.Existing = true
		if err := use(t, cfg); !store.Is(err, store.Absent) || len(snapshot(t, cfg.Dirs.State)) > 0 {
			t.Errorf("got %v, and files %v", err, snapshot(t, cfg.Dirs.State))
		}
	})
}

func TestFilesArePrivateInAFolderOfAnyName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("modes and these names are for Unix")
	}
	dir := filepath.Join(t.TempDir(), "a b?c#d%20é", "state")
	must(t, appendRecord(t, storetest.Open(t, store.Config{Dirs: home.Dirs{State: dir}}), "x"))
	for _, name := range []string{".", "interlock.db", "interlock.db-wal", "interlock.db-shm", "signing.key"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestManyOpenANewStoreAtOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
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
	})
}

func TestALockHeldTooLong(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		holder := storetest.Open(t, cfg)
		cfg.LockWait = 300 * time.Millisecond
		waiter := storetest.Open(t, cfg)
		must(t, holder.Write(t.Context(), func(*store.Tx) error {
			if err := appendRecord(t, waiter, "during"); !store.Is(err, store.Locked) {
				t.Errorf("got %v", err)
			}
			return nil
		}))
		must(t, appendRecord(t, waiter, "after"))
		if got := subjects(t, waiter, store.Filter{}); len(got) != 1 || got[0] != "after" {
			t.Errorf("kept %v", got)
		}
	})
}

func TestWriteSoonNeedsNoOtherWrite(t *testing.T) {
	s := storetest.Open(t, storetest.SQLite(t))
	ran := make(chan struct{})
	s.WriteSoon(func(*store.Tx) error {
		close(ran)
		return nil
	})
	select {
	case <-ran:
	case <-time.After(time.Minute):
		t.Error("it never ran")
	}
}

func TestAnEmptiedFileIsNotTakenForNoStore(t *testing.T) {
	cfg := storetest.SQLite(t)
	must(t, use(t, cfg))
	must(t, os.Truncate(cfg.Dirs.Database(), 0))
	if err := use(t, store.Config{Dirs: cfg.Dirs, Existing: true}); !store.Is(err, store.Corrupt) {
		t.Errorf("a reader got %v", err)
	}

	// Moving it away, as the message says, starts a new ledger under the old key.
	must(t, os.Remove(cfg.Dirs.Database()))
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			if err := use(t, cfg); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	must(t, os.Truncate(cfg.Dirs.Database(), 0))
	if err := use(t, cfg); !store.Is(err, store.Corrupt) {
		t.Errorf("emptied again: %v", err)
	}
}
