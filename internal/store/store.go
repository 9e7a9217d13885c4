// Package store holds all of interlock's SQL, for SQLite and PostgreSQL alike.
//
// Writes are serialized across every process that shares a store, and
// [Store.Write] returns only when its transaction is durable. A file that is not
// a sound interlock store, or is a later release's, is refused and left as it was.
//
// An area of the program brings migrations/FORMAT_AREA.sqlite.sql and its .postgres.sql,
// with the same tables and columns, and methods on [Tx] whose statements use
// $1, $2, ... and run on both databases.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/store/signing"
)

// Config says which store to open.
type Config struct {
	Dirs home.Dirs // where the SQLite file and the signing key are
	URL  string    // a PostgreSQL connection URL, or "" for SQLite

	// Existing makes Open take the store as it is. It fails with [Absent] instead of
	// creating one, and opens one that can only be read. An older format is left
	// alone until the first write or [Store.Upgrade].
	Existing bool

	LockWait time.Duration    // how long a write waits for its turn; 0 means 10 seconds
	Now      func() time.Time // replaces the database's clock
}

// Locate returns the configuration that dataDir, INTERLOCK_HOME and INTERLOCK_DB select.
func Locate(dataDir string) (Config, error) {
	dirs, err := home.Find(dataDir)
	return Config{Dirs: dirs, URL: os.Getenv("INTERLOCK_DB")}, err
}

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	cfg      Config
	name     string // for messages; holds no password
	postgres bool
	file     fs.FileInfo // the SQLite file that was opened
	db       *sql.DB
	pool     pool
	key      atomic.Pointer[signing.Key]
	outdated atomic.Bool // it has an older format

	turn    chan struct{} // held by the goroutine that is committing
	queueMu sync.Mutex
	queue   []*write
	flusher *time.Timer // runs while a WriteSoon may be in the queue
}

// Open opens the store. It creates one, with its signing key, if there is none, and
// upgrades an older one. Any number of processes may do so at once.
func Open(ctx context.Context, cfg Config) (*Store, error) {
	s := newStore(cfg)
	open := s.openSQLite
	if s.postgres {
		open = s.openPostgres
	}
	if err := open(ctx); err != nil {
		_ = s.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func newStore(cfg Config) *Store {
	cfg.LockWait = cmp.Or(cfg.LockWait, 10*time.Second)
	s := &Store{cfg: cfg, postgres: cfg.URL != "", turn: make(chan struct{}, 1)}
	s.pool.readers = make(chan struct{}, maxReaders)
	return s
}

// Close commits what is queued and releases the database.
func (s *Store) Close() error {
	if s.db == nil {
		return nil
	}
	err := s.flush()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.pool.drain()
	return errors.Join(err, s.db.Close())
}

// Name returns the store's path, or its URL without credentials.
func (s *Store) Name() string { return s.name }
