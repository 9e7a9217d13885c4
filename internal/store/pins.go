package store

import (
	"context"
	"time"

	"github.com/interlock/interlock/internal/record/tooldef"
)

// A Pin is the definition that a proxied tool had when it was first seen, or
// when a person last accepted it.
type Pin struct {
	Server     string
	Name       string
	Definition tooldef.Definition
	// Changed is the definition that the server last gave, if it differs.
	Changed  tooldef.Definition
	PinnedAt time.Time
}

// Pins returns the pins of one server, or of all if server is empty, by server and name.
func (tx *Tx) Pins(server string) ([]Pin, error) {
	return collect(tx, `SELECT server, name, definition, changed, pinned_at FROM tool_pins
		WHERE server = $1 OR $1 = '' ORDER BY server, name`, args{server}, func(scan scanner, p *Pin) error {
		var definition, changed []byte
		var pinnedAt int64
		err := scan(&p.Server, &p.Name, &definition, &changed, &pinnedAt)
		p.Definition, p.Changed, p.PinnedAt = tooldef.Definition(definition), tooldef.Definition(changed), fromMillis(pinnedAt)
		return err
	})
}

// AllPins returns every server's pins.
func (s *Store) AllPins(ctx context.Context) (pins []Pin, err error) {
	err = s.Read(ctx, func(tx *Tx) (err error) {
		pins, err = tx.Pins("")
		return err
	})
	return pins, err
}

// SavePin stores p in place of any pin of the same tool.
func (tx *Tx) SavePin(p Pin) error {
	return tx.command(`INSERT INTO tool_pins (server, name, definition, changed, pinned_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (server, name) DO UPDATE
		SET definition = excluded.definition, changed = excluded.changed, pinned_at = excluded.pinned_at`,
		p.Server, p.Name, []byte(p.Definition), []byte(p.Changed), millis(p.PinnedAt))
}
