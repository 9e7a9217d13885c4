package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"
)

// postgresPatience bounds a transaction once it has the lock, on both sides, so
// that neither a dead server nor a dead gateway holds up the others for long.
const postgresPatience = time.Minute

func (s *Store) openPostgres(ctx context.Context) error {
	if err := s.dialPostgres(); err != nil {
		return err
	}
	return s.withConn(ctx, (*Tx).adopt)
}

// dialPostgres finds pgx through database/sql. Merely linking it slows every start
// of a program, so each program chooses whether to.
func (s *Store) dialPostgres() error {
	s.name = "named by INTERLOCK_DB"
	u, err := url.Parse(s.cfg.URL)
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" {
		return s.fail(Unreachable, "that is not a URL of the form postgres://user@host/database")
	}
	if query := u.Query(); !query.Has("connect_timeout") && os.Getenv("PGCONNECT_TIMEOUT") == "" {
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&connect_timeout=10", "&")
	}
	// Named statements belong to a server's session, which a pooler may change between transactions.
	if !u.Query().Has("default_query_exec_mode") {
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&default_query_exec_mode=cache_describe", "&")
	}
	if s.db, err = sql.Open("pgx", u.String()); err != nil {
		return fmt.Errorf(`to use PostgreSQL, a program must import _ "github.com/jackc/pgx/v5/stdlib": %w`, err)
	}
	s.name = "postgres://" + u.Host + u.Path
	s.db.SetMaxIdleConns(0) // s.pool keeps them
	return nil
}

func (tx *Tx) postgresFormat() (format int64, err error) {
	var tables, ours int64
	_, err = tx.one(`SELECT count(*), count(*) FILTER (WHERE tablename IN ('head', 'entries'))
		FROM pg_tables WHERE schemaname = current_schema()`, nil, &tables, &ours)
	switch {
	case err != nil || tables == 0:
		return 0, err
	case ours < 2:
		return 0, tx.store.fail(Foreign, "its schema holds other tables; use an empty database, or add search_path=SCHEMA to the URL")
	}
	if _, err := tx.one("SELECT version FROM head", nil, &format); err != nil {
		return 0, err
	}
	return format, tx.store.checkFormat(format)
}

// beginPostgres starts a durable transaction, whatever the server's defaults are.
// A setting of synchronous_commit that waits for more than the local disk is kept.
func (s *Store) beginPostgres() string {
	return fmt.Sprintf(`BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = %d;
		SET LOCAL idle_in_transaction_session_timeout = %d;
		SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`,
		s.cfg.LockWait.Milliseconds(), postgresPatience.Milliseconds())
}

// explainPostgres keeps the driver's complaint about a URL from quoting the password.
func (s *Store) explainPostgres(err error) error {
	if text := err.Error(); strings.HasPrefix(text, "cannot parse `") {
		return s.fail(Unreachable, "its URL is not valid%s", text[strings.LastIndex(text, "`")+1:])
	}
	return &Error{Kind: postgresKind(err), Store: s.name, Err: err}
}

// A serverError is an answer from PostgreSQL, as opposed to a failure to get one.
type serverError interface {
	error
	SQLState() string
}

func postgresKind(err error) Kind {
	e, ok := errors.AsType[serverError](err)
	if !ok {
		return Unreachable
	}
	code := e.SQLState()
	switch code {
	case "55P03":
		return Locked
	case "53100":
		return Full
	case "58030":
		return IO
	case "25006", "42501":
		return ReadOnly
	case "42P01", "42703", "XX001", "XX002":
		return Corrupt
	}
	switch code[:min(2, len(code))] {
	case "08", "28", "3D", "53", "57":
		return Unreachable
	}
	return Failed
}
