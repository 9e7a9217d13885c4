package store

import (
	"context"
	"time"

	"github.com/interlock/interlock/ledger"
)

// pruneBatch is how many entries' details one transaction erases, so that decisions go on meanwhile.
const pruneBatch = 5000

// Prunable returns the last entry up to which all were recorded before the given
// time, and how many details those entries still have.
func (s *Store) Prunable(ctx context.Context, before time.Time) (through, details int64, err error) {
	err = s.Read(ctx, func(tx *Tx) error {
		_, err := tx.one(`SELECT coalesce((SELECT seq - 1 FROM entries WHERE time >= $1 ORDER BY seq LIMIT 1), (SELECT size FROM head))`,
			args{before.UnixMilli()}, &through)
		if err == nil {
			_, err = tx.one("SELECT count(*) FROM details WHERE seq <= $1", args{through}, &details)
		}
		return err
	})
	return through, details, err
}

// Prune records that the details up to an entry are to go, and then erases them,
// oldest first. If it is interrupted the ledger still verifies, and running it
// again finishes the job. Their bytes stay in the files until [Store.Scrub].
func (s *Store) Prune(ctx context.Context, through int64) error {
	var from int64
	err := s.Write(ctx, func(tx *Tx) error {
		if _, err := tx.one("SELECT coalesce(min(seq), 1) FROM details", nil, &from); err != nil {
			return err
		}
		if err := tx.announcePrune(through); err != nil {
			return err
		}
		// The oldest goes at once, so that a role that may not erase records nothing.
		return tx.command("DELETE FROM details WHERE seq <= $1", min(from, through))
	})
	for ; err == nil && from <= through; from += pruneBatch {
		err = s.Write(ctx, func(tx *Tx) error {
			return tx.command("DELETE FROM details WHERE seq <= $1", min(from+pruneBatch-1, through))
		})
	}
	return err
}

// announcePrune records that the details up to an entry are to go, and removes the other rows that hold paths.
func (tx *Tx) announcePrune(through int64) error {
	if _, err := tx.Append(ledger.Entry{Event: ledger.LedgerPruned, Through: through}, nil); err != nil {
		return err
	}
	if err := tx.command("DELETE FROM route_tasks WHERE entry BETWEEN 1 AND $1", through); err != nil {
		return err
	}
	return tx.forgetSessions(through)
}

const (
	// expireSlack is how long a detail may outstay its time, so that not every decision erases one.
	expireSlack = time.Hour
	// expireBatch is the most entries whose details one call erases, since an agent is waiting.
	expireBatch = 1000
)

// Expire erases the oldest of the details that were recorded before the given time, and records
// that it did. It is cheap enough to follow every decision. Their space is reused, not scrubbed.
func (s *Store) Expire(ctx context.Context, before time.Time) error {
	due := func(u Usage) bool { return !u.Oldest.IsZero() && u.Oldest.Before(before.Add(-expireSlack)) }
	var u Usage
	if err := s.Read(ctx, u.readOldest); err != nil || !due(u) {
		return err
	}
	return s.Write(ctx, func(tx *Tx) error {
		if err := u.readOldest(tx); err != nil || !due(u) { // another process may have been first
			return err
		}
		var through int64
		_, err := tx.one(`SELECT coalesce(min(seq) FILTER (WHERE time >= $1) - 1, max(seq)) FROM entries WHERE seq BETWEEN $2 AND $3`,
			args{millis(before), u.oldestEntry, u.oldestEntry + expireBatch - 1}, &through)
		if err == nil {
			err = tx.announcePrune(through)
		}
		if err != nil {
			return err
		}
		return tx.command("DELETE FROM details WHERE seq <= $1", through)
	})
}

// Scrub rewrites the database's files, so that no deleted detail is left in them.
// Writers wait while it runs.
func (s *Store) Scrub(ctx context.Context) error {
	return s.withConn(ctx, func(tx *Tx) error {
		if s.postgres {
			return tx.scrubPostgres()
		}
		if err := tx.script("VACUUM"); err != nil {
			return err
		}
		var busy int64
		if _, err := tx.one("PRAGMA wal_checkpoint(TRUNCATE)", nil, &busy, new(int64), new(int64)); err != nil || busy == 0 {
			return err
		}
		return s.fail(Locked, "a reader keeps the erased details in the write-ahead log")
	})
}

// scrubPostgres checks that the table got a new file, because VACUUM only warns if the role may not run it.
func (tx *Tx) scrubPostgres() error {
	const file = "SELECT pg_relation_filenode('details')::bigint"
	if err := tx.outwaitSnapshots(); err != nil {
		return err
	}
	var before, after int64
	if _, err := tx.one(file, nil, &before); err != nil {
		return err
	}
	if err := tx.script("VACUUM (FULL, ANALYZE) details, route_tasks, sessions"); err != nil {
		return err
	}
	if _, err := tx.one(file, nil, &after); err != nil || after != before {
		return err
	}
	return tx.store.fail(ReadOnly, "only the owner of the tables can rewrite their files")
}

// outwaitSnapshots waits until no transaction can see the deleted rows, which a rewrite would keep.
func (tx *Tx) outwaitSnapshots() error {
	var now string
	if _, err := tx.one("SELECT pg_current_xact_id()::xid::text", nil, &now); err != nil {
		return err
	}
	for deadline := time.Now().Add(postgresPatience); ; time.Sleep(20 * time.Millisecond) {
		var pid int64
		older, err := tx.one(`SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND (age(backend_xid) > age($1::text::xid)
			OR coalesce(datname = current_database(), true) AND age(backend_xmin) > age($1::text::xid)) LIMIT 1`, args{now}, &pid)
		if err != nil || !older {
			return err
		}
		if time.Now().After(deadline) {
			return tx.store.fail(Locked, "an old transaction of server process %d keeps the erased details", pid)
		}
	}
}
