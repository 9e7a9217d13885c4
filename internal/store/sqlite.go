package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// applicationID marks a SQLite file as ours: "ILCK".
const applicationID = 0x494c434b

const (
	sqliteHeader = 100    // bytes; SQLite takes the shortest files for new ones
	newMark      = "-new" // ends the name of a file that says that the database is being created
)

// creating keeps a new file's descriptor from being closed while this process
// has SQLite locks on the file, because POSIX would drop them.
var creating sync.Mutex

func (s *Store) openSQLite(ctx context.Context) error {
	s.name = s.cfg.Dirs.Database()
	writable, err := s.prepareFile()
	if err != nil {
		return err
	}
	if s.file, err = os.Stat(s.name); err != nil {
		return err
	}
	// Appends touch few pages. The default cache would only hold 4 MiB of old ledger in every server.
	query := fmt.Sprintf("mode=rw&_busy_timeout=%d&_synchronous=FULL&_pragma=cache_size(-256)", s.cfg.LockWait.Milliseconds())
	if !writable {
		// Without "immutable", a reader would leave read-only side files behind.
		query = "mode=ro&immutable=1"
		if _, err := os.Stat(s.name + "-wal"); err == nil {
			query = "mode=ro"
		}
	}
	path := "/" + strings.TrimPrefix(filepath.ToSlash(s.name), "/")
	connector, err := sqlite.NewConnector((&url.URL{Scheme: "file", Path: path, RawQuery: query}).String())
	if err != nil {
		return err
	}
	s.db = sql.OpenDB(connector)
	s.db.SetMaxIdleConns(0) // s.pool keeps them

	// SQLite does not wait for the lock that a change of journal mode needs.
	for deadline := time.Now().Add(s.cfg.LockWait); ; {
		err := s.explain(s.withConn(ctx, (*Tx).adopt))
		if err == nil && writable {
			_ = os.Remove(s.name + newMark)
		}
		if !Is(err, Locked) || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(time.Millisecond + rand.N(4*time.Millisecond))
	}
}

// prepareFile makes sure that the file exists, private to the user.
func (s *Store) prepareFile() (writable bool, err error) {
	creating.Lock()
	defer creating.Unlock()
	info, err := os.Stat(s.name)
	switch {
	case err == nil && !info.Mode().IsRegular():
		return false, s.fail(Foreign, "it is not a file")
	case err == nil && info.Mode()&0o200 == 0 && !s.cfg.Existing:
		return false, s.fail(ReadOnly, "its mode is %v", info.Mode())
	case err == nil && info.Size() < sqliteHeader && s.wasEmptied():
		return false, s.fail(Corrupt, "the file has %d bytes, but its signing key shows that it held a ledger", info.Size())
	case err == nil:
		return info.Mode()&0o200 != 0, nil
	case !errors.Is(err, fs.ErrNotExist):
		return false, err
	case s.cfg.Existing:
		return false, s.fail(Absent, "no such file")
	}
	if err := os.MkdirAll(s.cfg.Dirs.State, 0o700); err != nil {
		return false, err
	}
	if err := os.WriteFile(s.name+newMark, nil, 0o600); err != nil {
		return false, err
	}
	f, err := os.OpenFile(s.name, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return false, err
	}
	return true, f.Close()
}

// wasEmptied tells a file that lost its content from a new one. A new file has no key
// beside it, or else a mark, which goes only when the file has its tables. So the
// size is looked at again last.
func (s *Store) wasEmptied() bool {
	_, keyErr := os.Stat(s.cfg.Dirs.Key())
	_, markErr := os.Stat(s.name + newMark)
	heldLedger := keyErr == nil && markErr != nil
	info, err := os.Stat(s.name)
	return heldLedger && err == nil && info.Size() < sqliteHeader
}

// checkFile keeps a long-lived process from recording into a file that nobody else can find.
func (s *Store) checkFile() error {
	if info, err := os.Stat(s.name); err != nil || !os.SameFile(info, s.file) {
		return s.fail(Replaced, "it is not the file that was opened")
	}
	return nil
}

func (tx *Tx) sqliteFormat() (int64, error) {
	var id, tables, format int64
	if _, err := tx.one("PRAGMA application_id", nil, &id); err != nil {
		return 0, err
	}
	if id != applicationID {
		// One statement, because another process may be creating the tables.
		_, err := tx.one("SELECT application_id, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id", nil, &id, &tables)
		if err != nil || id == 0 && tables == 0 {
			return 0, err
		}
	}
	if id != applicationID {
		return 0, tx.store.fail(Foreign, "it is another program's SQLite database")
	}
	if _, err := tx.one("PRAGMA user_version", nil, &format); err != nil {
		return 0, err
	}
	return format, tx.store.checkFormat(format)
}

func sqliteKind(err error) Kind {
	e, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			return Locked
		case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
			return ReadOnly
		case errors.Is(err, syscall.ENOSPC):
			return Full
		}
		return Failed
	}
	if e.Code() == sqlite3.SQLITE_IOERR_SHMSIZE { // the index beside the file could not grow
		return Full
	}
	switch e.Code() & 0xff {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL:
		return Locked
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return Corrupt
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM, sqlite3.SQLITE_CANTOPEN:
		return ReadOnly
	case sqlite3.SQLITE_FULL:
		return Full
	case sqlite3.SQLITE_IOERR:
		return IO
	}
	switch text := e.Error(); {
	case strings.Contains(text, "no such table"), strings.Contains(text, "no such column"):
		return Corrupt
	case strings.Contains(text, movedMark):
		return Moved
	}
	return Failed
}
