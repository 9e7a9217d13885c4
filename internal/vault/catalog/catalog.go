// Package catalog is one workspace's part of the vault on disk: a SQLite file with the
// copies, the workspace as it was last seen, and what each step changed.
//
// It is apart from the store because it is always local, and may be lost or thrown away
// without harm to the ledger. Whoever has a catalog open has it alone, and what they write
// takes effect, durably and all at once, at Commit.
package catalog

import (
	"context"
	"database/sql"
	_ "embed" // for the schema
	"errors"
	"fmt"
	"os"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/interlock/interlock/internal/vault/database"
)

// format is the version of the schema and of the encodings in this package.
const format = 1

//go:embed schema.sql
var schema string

// The errors that callers act on.
var (
	ErrDamaged = errors.New("the vault is damaged")
	ErrNewer   = errors.New("the vault was written by a newer interlock; upgrade to use it")
	ErrBusy    = errors.New("another process is using the vault")
)

// A Catalog is an open, locked catalog. It is not safe for concurrent use.
type Catalog struct {
	db       *sql.DB
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

// Open opens or creates the catalog at path, waiting at most wait for others to close it.
func Open(path string, wait time.Duration) (*Catalog, error) {
	info, err := os.Stat(path)
	isNew := err != nil || info.Size() == 0
	db, err := database.Open(path, fmt.Sprintf("_busy_timeout=%d", max(wait.Milliseconds(), 1)))
	if err != nil {
		return nil, err
	}
	c := &Catalog{db: db, prepared: map[string]*sql.Stmt{}}
	if c.conn, err = db.Conn(context.Background()); err == nil {
		err = c.lock(path, isNew)
	}
	if err != nil {
		_ = c.Close()
		return nil, explain(err)
	}
	return c, nil
}

func (c *Catalog) lock(path string, isNew bool) error {
	// The locking mode keeps the lock across commits. Set before BEGIN, it would have two
	// waiters each hold a read lock against the other.
	begin := "BEGIN EXCLUSIVE; PRAGMA locking_mode=EXCLUSIVE"
	// Making and removing the journal would cost more than the rest of a small commit.
	begin = "PRAGMA journal_mode=PERSIST; PRAGMA journal_size_limit=131072; " + begin
	begin = "PRAGMA synchronous=NORMAL; PRAGMA cache_size=-512; PRAGMA temp_store=MEMORY; " + begin
	if isNew {
		begin = "PRAGMA auto_vacuum=FULL; " + begin // so that the file shrinks when copies are dropped
	}
	if err := c.script(begin); err != nil {
		return err
	}
	version, err := c.number("PRAGMA user_version")
	switch {
	case err != nil || version == format:
		return err
	case version > format:
		return ErrNewer
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return err
	}
	if err := c.script(schema + fmt.Sprintf("PRAGMA user_version=%d", format)); err != nil {
		return err
	}
	return c.Commit()
}

// Commit makes what has been written durable. The catalog stays locked.
func (c *Catalog) Commit() error { return c.script("COMMIT; BEGIN") }

// Close unlocks the catalog, and drops what has not been committed.
func (c *Catalog) Close() error {
	for _, stmt := range c.prepared {
		_ = stmt.Close()
	}
	if c.conn != nil {
		_ = c.conn.Close()
	}
	return c.db.Close()
}

// Size returns the bytes that the file will hold after a commit.
func (c *Catalog) Size() (int64, error) {
	var figures [3]int64
	for i, name := range []string{"page_count", "freelist_count", "page_size"} {
		var err error
		if figures[i], err = c.number("PRAGMA " + name); err != nil {
			return 0, err
		}
	}
	return (figures[0] - figures[1]) * figures[2], nil
}

// Check has SQLite check the file's structure.
func (c *Catalog) Check() error {
	var verdict string
	if _, err := c.one("PRAGMA integrity_check(1)", nil, &verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", ErrDamaged, verdict)
}

// Rewrite commits and writes the file afresh, so that nothing deleted lingers in it.
func (c *Catalog) Rewrite() error {
	return c.script("COMMIT; PRAGMA journal_size_limit=0; PRAGMA temp_store=FILE; VACUUM; BEGIN")
}

func explain(err error) error {
	e, ok := errors.AsType[*sqlite.Error](err)
	if !ok || errors.Is(err, ErrDamaged) {
		return err
	}
	switch e.Code() & 0xff {
	case sqlite3.SQLITE_BUSY:
		return ErrBusy
	case sqlite3.SQLITE_FULL:
		return errors.New("the disk is full")
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR: // the last is a missing table or column
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return fmt.Errorf("the vault cannot be used: %w", err)
}

func (c *Catalog) script(text string) error {
	_, err := c.conn.ExecContext(context.Background(), text)
	return explain(err)
}

func (c *Catalog) prepare(query string) (stmt *sql.Stmt, err error) {
	if stmt = c.prepared[query]; stmt == nil {
		if stmt, err = c.conn.PrepareContext(context.Background(), query); err != nil {
			return nil, explain(err)
		}
		c.prepared[query] = stmt
	}
	return stmt, nil
}

// insert runs a statement and returns the id of the row that it added.
func (c *Catalog) insert(query string, args ...any) (int64, error) {
	stmt, err := c.prepare(query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.Exec(args...)
	if err != nil {
		return 0, explain(err)
	}
	return result.LastInsertId()
}

func (c *Catalog) exec(query string, args ...any) error {
	_, err := c.insert(query, args...)
	return err
}

// each calls visit after reading each row into the variables that into points to.
func (c *Catalog) each(query string, args, into []any, visit func() error) error {
	stmt, err := c.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return explain(rows.Err())
}

func (c *Catalog) one(query string, args []any, into ...any) (found bool, err error) {
	err = c.each(query, args, into, func() error { found = true; return nil })
	return found, err
}

func (c *Catalog) number(query string, args ...any) (n int64, err error) {
	_, err = c.one(query, args, &n)
	return n, err
}

// raw binds text that need not be UTF-8, such as a path. It is never nil, which would be NULL.
func raw(text string) []byte { return append([]byte{}, text...) }
