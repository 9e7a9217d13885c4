package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

// Format is the number of the newest migration, and so of the schema that this program writes.
const Format = 2

// A format is every file that starts with its number, in order of name. Those of a
// released format never change. A hook may be the first to meet an old store, so a
// migration must be quick at any size: it may not rewrite or index the ledger's tables.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Upgrade brings a store that was opened as it is ([Config.Existing]) to the present format.
func (s *Store) Upgrade(ctx context.Context) error {
	if !s.outdated.Load() {
		return nil
	}
	return s.withConn(ctx, (*Tx).upgrade)
}

// adopt checks that the database is ours, and creates or upgrades it if it may.
func (tx *Tx) adopt() error {
	s := tx.store
	format, err := tx.format()
	switch {
	case err != nil || format == Format:
		return err
	case format == 0 && s.cfg.Existing:
		return s.fail(Absent, "it has no tables")
	case s.cfg.Existing:
		s.outdated.Store(true)
		return nil
	}
	return tx.upgrade()
}

// upgrade runs the missing migrations in one transaction, so a process that dies
// meanwhile leaves the store as it was. Of several that try at once, one does it.
func (tx *Tx) upgrade() error {
	from, err := tx.lockSchema()
	if err == nil {
		err = tx.migrate(from)
	}
	if err == nil && from == 0 {
		err = tx.createHead()
	}
	if err == nil {
		err = tx.script("COMMIT")
	}
	if e, ok := errors.AsType[*Error](err); ok && e.Kind == ReadOnly && from > 0 {
		e.Kind = Outdated
	}
	if err == nil {
		tx.store.outdated.Store(false)
	}
	return err
}

// lockSchema starts the only transaction that may change the tables, and returns their format.
func (tx *Tx) lockSchema() (int64, error) {
	lock := "PRAGMA journal_mode=WAL; BEGIN IMMEDIATE"
	if tx.postgres {
		lock = fmt.Sprintf("%s; SELECT pg_advisory_xact_lock(%d, hashtext(current_schema()))", tx.store.beginPostgres(), applicationID)
	}
	if err := tx.script(lock); err != nil {
		return 0, err
	}
	return tx.format()
}

// format returns the format of a store that this program can read, or 0 for an empty database.
func (tx *Tx) format() (int64, error) {
	if tx.postgres {
		return tx.postgresFormat()
	}
	return tx.sqliteFormat()
}

func (s *Store) checkFormat(format int64) error {
	switch {
	case format > Format:
		return s.fail(Newer, "its format is %d, and this program reads up to %d", format, Format)
	case format < 1:
		return s.fail(Corrupt, "no release wrote format %d", format)
	}
	return nil
}

// migrate runs the migrations after the given format.
func (tx *Tx) migrate(from int64) error {
	if from == Format {
		return nil
	}
	if from > 0 {
		// This comes first: every write starts with the head, so none is under way after it.
		if err := tx.command("UPDATE head SET version = $1", Format); err != nil {
			return err
		}
	}
	dialect, last := "sqlite", fmt.Sprintf("PRAGMA application_id=%d; PRAGMA user_version=%d", applicationID, Format)
	if tx.postgres {
		dialect, last = "postgres", grantNewTables
	}
	for format := from + 1; format <= Format; format++ {
		names, _ := fs.Glob(migrations, fmt.Sprintf("migrations/%04d_*.%s.sql", format, dialect)) // the pattern is valid
		for _, name := range names {
			script, err := migrations.ReadFile(name)
			if err == nil {
				err = tx.script(string(script))
			}
			if err != nil {
				return err
			}
		}
	}
	return tx.script(last)
}

// grantNewTables gives each role, on the tables that this transaction made, the rights
// that it has on calls. So gateways and auditors go on working after an upgrade.
const grantNewTables = `DO $$ DECLARE g record; BEGIN
	FOR g IN SELECT made.relname, acl.privilege_type, CASE acl.grantee WHEN 0 THEN 'PUBLIC' ELSE acl.grantee::regrole::text END AS role
		FROM pg_class model, aclexplode(model.relacl) acl, pg_class made JOIN pg_type t ON t.oid = made.reltype
		WHERE model.oid = 'calls'::regclass AND made.relnamespace = model.relnamespace AND made.relkind = 'r'
			AND t.xmin = pg_current_xact_id()::xid
	LOOP EXECUTE format('GRANT %s ON %I TO %s', g.privilege_type, g.relname, g.role); END LOOP;
END $$`
