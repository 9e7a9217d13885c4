package store

import (
	"context"
	"errors"
	"fmt"
)

// A Kind is a cause for which the store fails.
type Kind int

// The kinds of failure.
const (
	Failed      Kind = iota // none of the following
	Absent                  // no store has been created yet
	Foreign                 // the database belongs to another program
	Newer                   // a later release made it
	Outdated                // an earlier release made it, and this user may not upgrade it
	Corrupt                 // it is damaged or has been tampered with
	ReadOnly                // it may not be written
	Full                    // the disk is full
	IO                      // the disk reported an error
	Locked                  // another process kept the write lock
	Unreachable             // the server cannot be reached
	BadKey                  // the signing key is missing or not this store's
	Moved                   // its ledger now lives in PostgreSQL
	Replaced                // its file was removed or replaced after it was opened
)

// An Error is a failure of the store. Its text names the cause and what to do.
type Error struct {
	Kind  Kind
	Store string
	Err   error
}

func (e *Error) Error() string {
	cause, advice := e.Kind.words()
	return fmt.Sprintf("the store %s %s (%v); %s", e.Store, cause, e.Err, advice)
}

func (e *Error) Unwrap() error { return e.Err }

func (k Kind) words() (cause, advice string) {
	switch k {
	case Absent:
		return "does not exist yet", "it is created with the first decision"
	case Foreign:
		return "is not an interlock store", "move it away, or point INTERLOCK_HOME or INTERLOCK_DB elsewhere"
	case Newer:
		return "was made by a newer interlock", "upgrade this program"
	case Outdated:
		return "needs an upgrade that this user may not make", "run `interlock ledger upgrade` as the owner of its file or tables"
	case Corrupt:
		return "is corrupt", "restore a backup, or move it away to start a new ledger"
	case ReadOnly:
		return "is read-only", "give this user write access to it, or point INTERLOCK_HOME or INTERLOCK_DB elsewhere"
	case Full:
		return "cannot grow because the disk is full", "free some space and try again"
	case IO:
		return "met a disk I/O error", "check the disk, its free space and any quota, and try again"
	case Locked:
		return "is locked by another process", "try again, or end the process that holds the lock"
	case Unreachable:
		return "cannot be reached", "check the PostgreSQL server and INTERLOCK_DB, and try again"
	case Moved:
		return "was moved to PostgreSQL", "set INTERLOCK_DB for this program too"
	case Replaced:
		return "was removed or replaced while in use", "try again, or restart this program"
	case BadKey:
		return "needs its signing key", "restore that file from a backup or from another gateway of this store"
	}
	return "failed", "run `interlock doctor`"
}

// Is reports whether err is a failure of the store of the given kind.
func Is(err error, kind Kind) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind == kind
}

func (s *Store) fail(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Store: s.name, Err: fmt.Errorf(format, args...)}
}

// explain turns an error from a driver or the file system into an [Error].
func (s *Store) explain(err error) error {
	if _, explained := errors.AsType[*Error](err); err == nil || explained || errors.Is(err, context.Canceled) {
		return err
	}
	if s.postgres {
		return s.explainPostgres(err)
	}
	return &Error{Kind: sqliteKind(err), Store: s.name, Err: err}
}
