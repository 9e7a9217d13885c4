package store

import (
	"context"
	"time"
)

// Usage says how large a store has grown.
type Usage struct {
	Bytes int64
	// Oldest is the time of the oldest detail, or zero if there is none.
	Oldest time.Time

	oldestEntry int64
}

// Usage measures the store. It takes the same time at any size.
func (s *Store) Usage(ctx context.Context) (u Usage, err error) {
	size := "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
	if s.postgres {
		size = `SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
			WHERE relkind = 'r' AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'head'::regclass)`
	}
	err = s.Read(ctx, func(tx *Tx) error {
		if _, err := tx.one(size, nil, &u.Bytes); err != nil {
			return err
		}
		return u.readOldest(tx)
	})
	return u, err
}

func (u *Usage) readOldest(tx *Tx) error {
	var at int64
	_, err := tx.one("SELECT seq, time FROM entries WHERE seq = (SELECT min(seq) FROM details)", nil, &u.oldestEntry, &at)
	u.Oldest = fromMillis(at)
	return err
}
