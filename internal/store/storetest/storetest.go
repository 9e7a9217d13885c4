// Package storetest runs one test on both databases.
//
// SQLite is always tested. PostgreSQL is tested when INTERLOCK_TEST_POSTGRES
// holds the URL of a server, as .ci/setup/postgres.sh prints it.
package storetest

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the store's PostgreSQL driver

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/testkit"
)

// Each runs test as a subtest for each database, with the configuration of a
// store that does not exist yet.
func Each(t *testing.T, test func(t *testing.T, cfg store.Config)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns the configuration of a new store in a temporary folder.
func SQLite(t testing.TB) store.Config {
	t.Helper()
	dir := t.TempDir()
	return store.Config{Dirs: home.Dirs{State: dir, Config: dir}}
}

// Postgres returns the configuration of a new store in a schema of its own,
// which is dropped after the test. It skips the test if there is no server.
func Postgres(t testing.TB) store.Config {
	t.Helper()
	server := os.Getenv("INTERLOCK_TEST_POSTGRES")
	if server == "" {
		t.Skip("set INTERLOCK_TEST_POSTGRES=$(.ci/setup/postgres.sh) to test PostgreSQL")
	}
	u, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	Exec(t, store.Config{URL: server}, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { Exec(t, store.Config{URL: server}, "DROP SCHEMA "+schema+" CASCADE") })
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	cfg := SQLite(t)
	cfg.URL = u.String()
	return cfg
}

// Open opens the store for the rest of the test.
func Open(t testing.TB, cfg store.Config) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// Direct connects to the database behind the store's back. The caller closes it.
func Direct(t testing.TB, cfg store.Config) *sql.DB {
	t.Helper()
	driver, source := "pgx", cfg.URL
	if source == "" {
		driver, source = "sqlite", cfg.Dirs.Database()+"?_busy_timeout=10000"
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

// Exec runs statements behind the store's back.
func Exec(t testing.TB, cfg store.Config, statements string, args ...any) {
	t.Helper()
	db := Direct(t, cfg)
	defer func() { _ = db.Close() }()
	if _, err := db.Exec(statements, args...); err != nil { // no context: this also runs in cleanups
		t.Fatalf("%s: %v", statements, err)
	}
}

// MakeFirstFormat creates an empty store as the first release did.
func MakeFirstFormat(t testing.TB, cfg store.Config) {
	t.Helper()
	dialect := "postgres"
	if cfg.URL == "" {
		dialect = "sqlite"
		Exec(t, cfg, "PRAGMA journal_mode=WAL; PRAGMA application_id=0x494c434b; PRAGMA user_version=1")
	}
	scripts, _ := filepath.Glob(filepath.Join(testkit.Root(), "internal", "store", "migrations", "0001_*."+dialect+".sql"))
	for _, name := range scripts {
		script, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		Exec(t, cfg, string(script))
	}

	// The head and its key come from a new store, for they are the same in every format.
	donor := SQLite(t)
	Open(t, donor)
	db := Direct(t, donor)
	defer func() { _ = db.Close() }()
	var origin, verifier string
	var seal []byte
	err := db.QueryRow("SELECT origin, verifier, seal FROM head").Scan(&origin, &verifier, &seal)
	if err = errors.Join(err, os.Rename(donor.Dirs.Key(), cfg.Dirs.Key())); err != nil {
		t.Fatal(err)
	}
	Exec(t, cfg, "INSERT INTO head VALUES (1, $1, $2, 0, 0, $3, $4)", origin, verifier, []byte{}, seal)
}

// Format returns the format that the store's head gives.
func Format(t testing.TB, cfg store.Config) (format int) {
	t.Helper()
	db := Direct(t, cfg)
	defer func() { _ = db.Close() }()
	if err := db.QueryRow("SELECT version FROM head").Scan(&format); err != nil {
		t.Fatal(err)
	}
	return format
}
