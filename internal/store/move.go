package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/interlock/interlock/ledger"
)

const (
	copyBatch = 100
	movedMark = "this ledger was moved"
)

// ErrMoveCutShort marks a move that closed the SQLite file, and then did not hear
// that PostgreSQL had kept the copy.
var ErrMoveCutShort = errors.New("the move was cut short, and the file takes no more entries; run the same command again")

// MoveTo copies this SQLite store into the empty PostgreSQL schema at url, all or
// nothing. The ledger keeps its origin, key and hashes.
//
// The file stops taking entries before the copy is committed, so that even after a
// crash the ledger cannot fork and no receipt can be redeemed in both places. A move
// that was cut short there can be repeated, but only into the same schema.
func (s *Store) MoveTo(ctx context.Context, url string) error {
	if s.postgres {
		return errors.New("only a SQLite store can be moved")
	}
	target := newStore(Config{Dirs: s.cfg.Dirs, URL: url})
	defer target.Close()
	if err := target.dialPostgres(); err != nil {
		return err
	}
	return target.withConn(ctx, func(to *Tx) error {
		var schema string
		if _, err := to.one("SELECT coalesce(current_schema(), '')", nil, &schema); err != nil {
			return err
		}
		err := s.Write(ctx, func(from *Tx) error {
			if err := from.markMoved(target.name + " " + schema); err != nil {
				return err
			}
			return to.copyFrom(from)
		})
		if err != nil {
			return err
		}
		if err := to.script("COMMIT"); err != nil {
			return fmt.Errorf("%w: %w", ErrMoveCutShort, err)
		}
		return nil
	})
}

// markMoved makes the file refuse new entries, unless it was moved somewhere else.
func (tx *Tx) markMoved(destination string) error {
	mark := ledger.Digest([]byte(destination))
	var trigger string
	moved, err := tx.one("SELECT sql FROM sqlite_schema WHERE name = 'entries_moved'", nil, &trigger)
	switch {
	case err != nil || strings.Contains(trigger, mark):
		return err
	case moved:
		return tx.store.fail(Moved, "it cannot be moved to a second place")
	}
	return tx.script("CREATE TRIGGER entries_moved BEFORE INSERT ON entries BEGIN /* " + mark + " */ SELECT RAISE(ABORT, '" + movedMark + "'); END")
}

// copyFrom leaves its transaction open.
func (tx *Tx) copyFrom(from *Tx) error {
	format, err := tx.lockSchema()
	if err == nil {
		err = tx.migrate(format)
	}
	if err != nil {
		return err
	}
	// A gateway may have made the tables already; that is no loss if it recorded nothing.
	if err := tx.script("LOCK TABLE head; DELETE FROM head WHERE size = 0"); err != nil {
		return err
	}
	tables, err := tx.tables()
	if err != nil {
		return err
	}
	for _, t := range tables {
		if used, err := tx.one("SELECT 1 FROM "+quote(t.name)+" LIMIT 1", nil, new(int64)); err != nil {
			return err
		} else if used {
			return fmt.Errorf("%s already holds a ledger; move into an empty database or schema", tx.store.name)
		}
	}
	for _, t := range tables {
		if err := tx.copyTable(from, t); err != nil {
			return fmt.Errorf("copying %s: %w", t.name, err)
		}
	}
	// Until the server has statistics, it may scan a whole table to find one decision's follow-ups.
	return tx.script("ANALYZE entries, details, receipts")
}

type table struct {
	name    string
	columns []string
}

// tables lists what the schema holds, in order of creation, so that a table comes
// after those it refers to. Generated columns fill themselves.
func (tx *Tx) tables() ([]table, error) {
	var tables []table
	err := tx.each(`SELECT c.relname::text, a.attname::text FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
		JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = current_schema() AND c.relkind = 'r' AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
		ORDER BY c.oid, a.attnum`, nil, func(scan scanner) error {
		var name, column string
		err := scan(&name, &column)
		if len(tables) == 0 || tables[len(tables)-1].name != name {
			tables = append(tables, table{name: name})
		}
		last := &tables[len(tables)-1]
		last.columns = append(last.columns, column)
		return err
	})
	return tables, err
}

func (tx *Tx) copyTable(from *Tx, t table) error {
	columns := make([]string, len(t.columns))
	for i, column := range t.columns {
		columns[i] = quote(column)
	}
	var batch args
	// Qualified, a column that SQLite lacks is an error and not a string.
	err := from.each("SELECT t."+strings.Join(columns, ", t.")+" FROM "+quote(t.name)+" t", nil, func(scan scanner) error {
		row, dest := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			dest[i] = &row[i]
		}
		if err := scan(dest...); err != nil {
			return err
		}
		for _, value := range row {
			if b, ok := value.([]byte); ok && b == nil { // an empty blob, which pgx would take for NULL
				value = []byte{}
			}
			batch = append(batch, value)
		}
		if len(batch) < copyBatch*len(columns) {
			return nil
		}
		defer func() { batch = batch[:0] }()
		return tx.insertRows(t.name, columns, batch)
	})
	if err == nil && len(batch) > 0 {
		err = tx.insertRows(t.name, columns, batch)
	}
	if err != nil {
		return err
	}
	return tx.advanceSequences(t)
}

func (tx *Tx) insertRows(table string, columns []string, values args) error {
	query := fmt.Appendf(nil, "INSERT INTO %s (%s) VALUES ($1", quote(table), strings.Join(columns, ", "))
	for i := 1; i < len(values); i++ {
		if i%len(columns) == 0 {
			query = fmt.Appendf(query, "), ($%d", i+1)
		} else {
			query = fmt.Appendf(query, ", $%d", i+1)
		}
	}
	return tx.command(string(query)+")", values...)
}

// advanceSequences keeps a column that numbers itself from handing out a copied number.
func (tx *Tx) advanceSequences(t table) error {
	for _, column := range t.columns {
		var sequence string
		found, err := tx.one("SELECT s FROM pg_get_serial_sequence($1, $2) s WHERE s IS NOT NULL", args{quote(t.name), column}, &sequence)
		if err == nil && found {
			err = tx.command("SELECT setval($1::text::regclass, max("+quote(column)+")) FROM "+quote(t.name), sequence)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
