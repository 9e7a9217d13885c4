package store

import (
	"database/sql"
	"fmt"

	"github.com/interlock/interlock/internal/text/skim"
)

// These types take a driver's value as it comes, for walks over the whole ledger.
// database/sql's own conversions use reflection, and pass an integer through text.

// A blob is valid until the next row. It is nil for NULL.
type blob []byte

func (b *blob) Scan(value any) error {
	switch v := value.(type) {
	case []byte:
		*b = v
	case string:
		*b = blob(v)
	case nil:
		*b = nil
	default:
		return fmt.Errorf("a %T where bytes belong", value)
	}
	return nil
}

type integer struct{ sql.NullInt64 }

func (i *integer) Scan(value any) error {
	if i.Int64, i.Valid = value.(int64); !i.Valid && value != nil {
		return fmt.Errorf("a %T where an integer belongs", value)
	}
	return nil
}

// is reports whether i is the member of an entry. NULL is one that is absent.
func (i integer) is(member []byte) bool {
	return i.Valid == (member != nil) && i.Int64 == skim.Number(member)
}

// A text refuses bytes: in SQLite they would read the same, but equal no text in a filter.
type text struct{ sql.NullString }

func (t *text) Scan(value any) error {
	if t.String, t.Valid = value.(string); !t.Valid && value != nil {
		return fmt.Errorf("a %T where text belongs", value)
	}
	return nil
}

func (t text) is(member []byte) bool { return t.Valid == (member != nil) && t.String == string(member) }
