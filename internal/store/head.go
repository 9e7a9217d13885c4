package store

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/store/signing"
	"github.com/interlock/interlock/ledger"
)

// Head is the one row that names the ledger and says where it ends. Every commit
// seals it with the signing key, so without the key nobody can shorten or
// rewrite the ledger and make the head agree.
type Head struct {
	Origin   string
	Verifier string
	Tree     ledger.Tree

	time time.Time // of the last entry
	seal []byte
}

func (h *Head) sealWith(key *signing.Key) []byte {
	return key.MAC("head", fmt.Appendf(nil, "%s\n%s\n%d\n%d\n%s", h.Origin, h.Verifier, h.Tree.Size(), millis(h.time), h.Tree.Edge()))
}

// Key returns the signing key from its file.
func (s *Store) Key() (*signing.Key, error) {
	if key := s.key.Load(); key != nil {
		return key, nil
	}
	path := s.cfg.Dirs.Key()
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, s.fail(BadKey, "%w", err)
	}
	key, err := signing.ParseKey(text)
	if err != nil {
		return nil, s.fail(BadKey, "%s: %w", path, err)
	}
	s.key.Store(key)
	return key, nil
}

// CheckSeal returns the signing key if it is this ledger's and has sealed h.
func (s *Store) CheckSeal(h *Head) (*signing.Key, error) {
	key, err := s.Key()
	if err != nil || hmac.Equal(h.seal, h.sealWith(key)) {
		return key, err
	}
	if verifier, _ := key.Verifier(h.Origin); verifier != h.Verifier {
		s.key.Store(nil)
		return nil, s.fail(BadKey, "%s is the key of another store", s.cfg.Dirs.Key())
	}
	return nil, s.fail(Corrupt, "the ledger's head was changed without the signing key")
}

// Key returns the signing key of a write, which has been checked against the head.
func (tx *Tx) Key() *signing.Key { return tx.store.key.Load() }

// createHead starts a ledger under a new origin. A key file that is already there is used.
func (tx *Tx) createHead() error {
	key, err := tx.store.Key()
	if errors.Is(err, fs.ErrNotExist) {
		key = signing.NewKey()
		err = home.WriteFile(tx.store.cfg.Dirs.Key(), key.Encode())
	}
	if err != nil {
		return err
	}
	h := Head{Origin: "interlock/" + strings.ToLower(rand.Text())}
	if h.Verifier, err = key.Verifier(h.Origin); err != nil {
		return err
	}
	return tx.command("INSERT INTO head (version, origin, verifier, size, time, edge, seal) VALUES ($1, $2, $3, 0, 0, $4, $5)",
		Format, h.Origin, h.Verifier, []byte{}, h.sealWith(key))
}

const selectHead = "SELECT version, origin, verifier, size, time, edge, seal FROM head"

// Head reads the head without checking its seal.
func (tx *Tx) Head() (Head, error) { return tx.readHead(selectHead) }

func (tx *Tx) readHead(query string) (Head, error) {
	var h Head
	var version, size, last int64
	var edge []byte
	found, err := tx.one(query, nil, &version, &h.Origin, &h.Verifier, &size, &last, &edge, &h.seal)
	if err != nil {
		return h, err
	}
	if !found {
		return h, tx.store.fail(Corrupt, "the ledger's head is missing")
	}
	if h.Tree, err = ledger.LoadTree(size, edge); err != nil {
		return h, tx.store.fail(Corrupt, "the ledger's head: %w", err)
	}
	h.time = fromMillis(last)
	return h, tx.store.checkFormat(version)
}

// lock starts a write: it waits for the write lock, and reads the head and the clock.
func (tx *Tx) lock() (err error) {
	query := selectHead
	if tx.postgres {
		query += " FOR UPDATE"
		err = tx.script(tx.store.beginPostgres())
	} else if err = tx.store.checkFile(); err == nil {
		err = tx.command("BEGIN IMMEDIATE")
		// Nothing waits from here on, and watching a context costs goroutines for every statement.
		tx.ctx = context.WithoutCancel(tx.ctx)
	}
	if err != nil {
		return err
	}
	if tx.head, err = tx.readHead(query); errors.Is(err, context.DeadlineExceeded) {
		// The server has just answered, so the time went on waiting for the row.
		return tx.store.fail(Locked, "%w", context.DeadlineExceeded)
	} else if err != nil {
		return err
	}
	if _, err := tx.store.CheckSeal(&tx.head); err != nil {
		return err
	}
	if tx.now, err = tx.Clock(); err != nil {
		return err
	}
	if setBack := tx.head.time.Sub(tx.now); setBack > 0 {
		return tx.shortenReceipts(setBack)
	}
	return nil
}

// Clock returns the present time by the database's clock, to the millisecond.
func (tx *Tx) Clock() (time.Time, error) {
	var ms int64
	var err error
	switch {
	case tx.store.cfg.Now != nil:
		ms = tx.store.cfg.Now().UnixMilli()
	case tx.postgres:
		_, err = tx.one("SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint", nil, &ms)
	default:
		ms = time.Now().UnixMilli()
	}
	return fromMillis(ms), err
}

func (tx *Tx) saveHead() error {
	h := &tx.head
	h.time = tx.now
	return tx.command("UPDATE head SET size = $1, time = $2, edge = $3, seal = $4",
		h.Tree.Size(), millis(h.time), h.Tree.Edge(), h.sealWith(tx.Key()))
}
