package store

import (
	"encoding/binary"
	"time"
)

// A Call ties a host's call to the decision on it, so that a second delivery and
// the outcome can find that decision. Both ids are keyed digests.
type Call struct {
	ID     []byte
	Action []byte
	Entry  int64
}

const (
	callLife   = 24 * time.Hour // how long a call can be found
	sweepEvery = 512            // about one call in this many removes the old ones
)

// SaveCall remembers c in place of any call with the same id and action.
func (tx *Tx) SaveCall(c Call) error {
	if binary.BigEndian.Uint16(c.ID)%sweepEvery == 0 { // a digest is as good as a random number
		if err := tx.command("DELETE FROM calls WHERE time < $1", millis(tx.now.Add(-callLife))); err != nil {
			return err
		}
	}
	return tx.command(`INSERT INTO calls (id, action, entry, time) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id, action) DO UPDATE SET entry = excluded.entry, time = excluded.time`,
		c.ID, c.Action, c.Entry, millis(tx.now))
}

// Calls returns the calls with the given id, one for each action.
func (tx *Tx) Calls(id []byte) ([]Call, error) {
	return collect(tx, "SELECT id, action, entry FROM calls WHERE id = $1 AND time >= $2", args{id, millis(tx.now.Add(-callLife))},
		func(scan scanner, c *Call) error { return scan(&c.ID, &c.Action, &c.Entry) })
}

// ReleasedAction reports whether entry released a call with this action. It reads all of a day's calls.
func (tx *Tx) ReleasedAction(entry int64, action []byte) (bool, error) {
	return tx.one("SELECT 1 FROM calls WHERE entry = $1 AND action = $2", args{entry, action}, new(integer))
}
