// Package database copies and restores the SQLite files in a workspace, which another
// process may have open.
//
// A copy of the file alone is often stale and sometimes corrupt, because recent commits
// sit in a side file. Merely opening the database would leave side files in the workspace,
// so it is opened only when it is in use, and they are there anyway.
package database

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
)

// Header starts every SQLite file.
const Header = "SQLite format 3\x00"

// The endings of a database's side files.
const (
	Log     = "-wal"
	Journal = "-journal"
	shared  = "-shm"
)

// patience is how long to wait for a lock that the database's own program holds.
const patience = "_busy_timeout=1000"

// Owner returns the database of which name would be a side file, or "".
func Owner(name string) string {
	for _, ending := range []string{Log, Journal, shared} {
		if owner, ok := strings.CutSuffix(name, ending); ok {
			return owner
		}
	}
	return ""
}

func uri(path, query string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query}).String()
}

// Open opens the SQLite file at an absolute path, with the options of a "file:" address.
func Open(path, query string) (*sql.DB, error) {
	connector, err := sqlite.NewConnector(uri(path, query))
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

// Settle folds the side files of a private copy of a database into it.
func Settle(path string) error {
	db, err := Open(path, "mode=rw&_synchronous=OFF")
	if err != nil {
		return err
	}
	_, err = db.Exec("SELECT count(*) FROM sqlite_schema; PRAGMA wal_checkpoint(TRUNCATE)")
	return errors.Join(err, db.Close())
}

// Transfer replaces the content of the database at to with that of the one at from, through
// SQLite. It is one transaction, and safe while other processes use either.
func Transfer(to, from string) error {
	db, err := Open(to, patience)
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(context.Background())
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(driver any) error {
		backup, err := driver.(interface {
			NewRestore(string) (*sqlite.Backup, error)
		}).NewRestore(uri(from, "mode=ro&"+patience))
		if err != nil {
			return err
		}
		_, err = backup.Step(-1)
		return errors.Join(err, backup.Finish())
	})
}

// InUse reports whether some process seems to have the database open. Putting another file
// in its place would then leave that process with the old one.
func InUse(path string) bool {
	_, err := os.Lstat(path + shared)
	return err == nil || heldOpen(path)
}

// RemoveSideFiles removes a database's side files, which would corrupt another file put in its place.
func RemoveSideFiles(path string) error {
	for _, ending := range []string{Log, Journal, shared} {
		if err := os.Remove(path + ending); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Equal reports whether two database files differ in nothing but the counters in their
// headers, which Transfer changes.
func Equal(a, b io.Reader) bool {
	x, y := make([]byte, 64<<10), make([]byte, 64<<10)
	for first := true; ; first = false {
		n, err := io.ReadFull(a, x)
		m, _ := io.ReadFull(b, y)
		if first {
			for _, counter := range [][2]int{{18, 20}, {24, 28}, {40, 44}, {92, 100}} { // journal mode, changes, schema, writer
				clear(x[counter[0]:counter[1]])
				clear(y[counter[0]:counter[1]])
			}
		}
		if same := bytes.Equal(x[:n], y[:m]); !same || err != nil {
			return same
		}
	}
}

// Census counts the rows of each table, for [Shrinkage]. It takes no lock and makes no side
// file. What cannot be counted is left out.
func Census(ctx context.Context, path string) string {
	db, err := Open(path, "mode=ro&immutable=1")
	if err != nil {
		return ""
	}
	defer db.Close()
	var names sql.NullString
	const tables = `SELECT group_concat(name, char(10)) FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`
	_ = db.QueryRowContext(ctx, tables).Scan(&names)
	var census strings.Builder
	for name := range strings.SplitSeq(names.String, "\n") {
		var rows int64
		if db.QueryRowContext(ctx, `SELECT count(*) FROM "`+strings.ReplaceAll(name, `"`, `""`)+`"`).Scan(&rows) == nil {
			fmt.Fprintf(&census, "%d %q\n", rows, name)
		}
	}
	return census.String()
}

// Shrinkage compares two censuses. It returns the tables that lost at least four fifths of
// their rows, and how many rows those lost. Rows that turn up in a new table have only moved.
func Shrinkage(before, after string) (tables []string, rows int64) {
	old, now := parseCensus(before), parseCensus(after)
	left, moved := map[string]int64{}, map[int64]bool{}
	for _, t := range now {
		left[t.name] = t.rows
		moved[t.rows] = moved[t.rows] || !strings.Contains(before, fmt.Sprintf(" %q\n", t.name))
	}
	for _, t := range old {
		if _, stays := left[t.name]; t.rows > 0 && left[t.name]*5 <= t.rows && (stays || !moved[t.rows]) {
			tables, rows = append(tables, t.name), rows+t.rows-left[t.name]
		}
	}
	return tables, rows
}

type table struct {
	name string
	rows int64
}

func parseCensus(census string) []table {
	var tables []table
	for line := range strings.Lines(census) {
		var t table
		if _, err := fmt.Sscanf(line, "%d %q", &t.rows, &t.name); err == nil {
			tables = append(tables, t)
		}
	}
	return tables
}
