package store

import (
	"context"
	"database/sql"
	"strings"
	"time"
)

// A Tx is one transaction. It is valid only inside the function that received it.
type Tx struct {
	store    *Store
	postgres bool
	conn     *conn
	ctx      context.Context

	// The rest is set in a write.
	now  time.Time
	head Head
}

// Now returns the time of a write by the database's clock, to the millisecond.
func (tx *Tx) Now() time.Time { return tx.now }

// Read runs fn on one consistent view of the store. It holds up no writer.
func (s *Store) Read(ctx context.Context, fn func(*Tx) error) error {
	select {
	case s.pool.readers <- struct{}{}:
		defer func() { <-s.pool.readers }()
	case <-ctx.Done():
		return ctx.Err()
	}
	start := "BEGIN"
	if s.postgres {
		start = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	}
	tx, err := s.begin(ctx, func(tx *Tx) error { return tx.command(start) })
	if err != nil {
		return err
	}
	defer tx.rollback()
	return fn(tx)
}

// rollback ends the transaction and gives up its connection.
//
// After a disk error SQLite has rolled back by itself. That connection is kept,
// because the next one to open alone would recover from the write-ahead log a
// commit whose sync failed.
func (tx *Tx) rollback() {
	if err := tx.command("ROLLBACK"); err != nil && !strings.Contains(err.Error(), "no transaction is active") {
		tx.conn.discard()
		return
	}
	tx.store.pool.put(tx.conn)
}

// args are the values of a statement's $1, $2, ...
type args []any

// A scanner copies the columns of the current row into dest.
type scanner func(dest ...any) error

// statement returns query prepared on the connection. It is for SQLite only.
func (tx *Tx) statement(query string) (*sql.Stmt, error) {
	if stmt, ok := tx.conn.prepared[query]; ok {
		return stmt, nil
	}
	stmt, err := tx.conn.PrepareContext(tx.ctx, query)
	if err == nil {
		tx.conn.prepared[query] = stmt
	}
	return stmt, err
}

// script runs statements that take no arguments, without keeping them prepared.
func (tx *Tx) script(statements string) error {
	_, err := tx.conn.ExecContext(tx.ctx, statements)
	return tx.store.explain(err)
}

// command runs one statement whose count of rows is of no interest.
func (tx *Tx) command(query string, values ...any) error {
	_, err := tx.exec(query, values...)
	return err
}

// exec runs one statement and returns the number of rows that it changed.
func (tx *Tx) exec(query string, values ...any) (int64, error) {
	var result sql.Result
	var stmt *sql.Stmt
	var err error
	if tx.postgres {
		result, err = tx.conn.ExecContext(tx.ctx, query, values...)
	} else if stmt, err = tx.statement(query); err == nil {
		result, err = stmt.ExecContext(tx.ctx, values...)
	}
	if err != nil {
		return 0, tx.store.explain(err)
	}
	n, err := result.RowsAffected()
	return n, tx.store.explain(err)
}

// each calls row for every row of a query. It must not start another statement.
func (tx *Tx) each(query string, values args, row func(scanner) error) error {
	var rows *sql.Rows
	var stmt *sql.Stmt
	var err error
	if tx.postgres {
		rows, err = tx.conn.QueryContext(tx.ctx, query, values...)
	} else if stmt, err = tx.statement(query); err == nil {
		rows, err = stmt.QueryContext(tx.ctx, values...)
	}
	if err != nil {
		return tx.store.explain(err)
	}
	defer func() { _ = rows.Close() }()
	scan := func(dest ...any) error {
		if err := rows.Scan(dest...); err != nil {
			if tx.ctx.Err() != nil {
				return tx.ctx.Err()
			}
			return tx.store.fail(Corrupt, "%w", err)
		}
		return nil
	}
	for rows.Next() {
		if err := row(scan); err != nil {
			return err
		}
	}
	return tx.store.explain(rows.Err())
}

// one scans a query of at most one row into dest, and reports whether there was one.
func (tx *Tx) one(query string, values args, dest ...any) (found bool, err error) {
	err = tx.each(query, values, func(scan scanner) error {
		found = true
		return scan(dest...)
	})
	return found, err
}

// collect returns a value for each row of a query. read fills it in from the row.
func collect[T any](tx *Tx, query string, values args, read func(scanner, *T) error) (list []T, err error) {
	err = tx.each(query, values, func(scan scanner) error {
		var value T
		err := read(scan, &value)
		list = append(list, value)
		return err
	})
	return list, err
}

// column is collect for a query of one column.
func column[T any](tx *Tx, query string, values ...any) ([]T, error) {
	return collect(tx, query, values, func(scan scanner, v *T) error { return scan(v) })
}

// millis is how a time is stored. The zero time is 0.
func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// fromMillis undoes millis.
func fromMillis(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}

// orNull stores the zero value as NULL.
func orNull[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}
