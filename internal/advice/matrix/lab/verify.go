package lab

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/interlock/interlock/internal/advice/matrix/report"
	"github.com/interlock/interlock/internal/advice/memory"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

// A Verified is a record that is as it was when its ledger entry was written.
type Verified struct {
	Entry ledger.Entry
	// Superseded says that the matrix has since been scored, analyzed again or deleted.
	Superseded bool
}

// A MismatchError says how a record differs from what the ledger holds.
type MismatchError struct{ Reason string }

func (e *MismatchError) Error() string { return e.Reason }

func mismatch(format string, args ...any) error { return &MismatchError{fmt.Sprintf(format, args...)} }

// VerifyStored checks a stored matrix or memory against its ledger entry.
func (l Lab) VerifyStored(ctx context.Context, id string) (v Verified, err error) {
	err = l.Store.Read(ctx, func(tx *store.Tx) error {
		s, err := current(tx, id)
		if err != nil {
			return err
		}
		if s.entry == 0 {
			return fmt.Errorf("%s has no ledger entry, because it has not been analyzed since its last score", s.subject)
		}
		if v, err = recordEntry(tx, s.entry); err == nil && !s.intact(v.Entry) {
			err = mismatch("the stored record differs from the one in ledger entry %d", s.entry)
		}
		return err
	})
	return v, err
}

// VerifyExport checks the text of an export. The record's data must have the
// hash that the cited entry holds, and writing that data out must give the text.
func (l Lab) VerifyExport(ctx context.Context, text string) (v Verified, err error) {
	export, err := report.ReadExport(text)
	if err != nil {
		return v, err
	}
	s := snapshot{entry: export.Ledger.Entry}
	err = l.Store.Read(ctx, func(tx *store.Tx) error {
		if v, err = recordEntry(tx, s.entry); err == nil {
			s.subject = v.Entry.Subject
			s.body, err = tx.Record(s.entry)
		}
		return err
	})
	switch {
	case err != nil:
		return v, err
	case export.Ledger.Hash != v.Entry.Digest:
		return v, mismatch("the hash that it cites is not the one in ledger entry %d; was it exported from another store?", s.entry)
	case export.JSON:
		s.body = canonical(export.Decision)
	case s.body == nil:
		return v, fmt.Errorf("%s was deleted, and Markdown does not carry the data to check; only a JSON export can be verified now", s.subject)
	}
	if !s.intact(v.Entry) {
		return v, mismatch("the decision's data differs from that in ledger entry %d", s.entry)
	}
	doc, err := s.document(ctx, export.Stamp)
	if err != nil {
		return v, err
	}
	if export.JSON {
		return v, compareJSON(text, doc)
	}
	return v, compareLines(text, doc.Markdown())
}

func recordEntry(tx *store.Tx, seq int64) (Verified, error) {
	entry, found, err := tx.ProvenEntry(seq)
	if err != nil {
		return Verified{}, err
	}
	if !found || entry.Event != ledger.RecordSaved {
		return Verified{}, mismatch("this ledger has no record at entry %d; was it exported from another store?", seq)
	}
	row, _, err := tx.Matrix(entry.Subject)
	return Verified{entry, !memory.IsSaved(entry.Subject) && row.Entry != seq}, err
}

// canonical returns nil for JSON that has no one meaning, so that it matches nothing.
func canonical(data []byte) []byte {
	body, _ := canon.Limits{Bytes: len(data)}.Canonical(data)
	return body
}

func compareJSON(text string, doc Document) error {
	want, err := doc.JSON()
	if err == nil && !bytes.Equal(canonical([]byte(text)), canonical([]byte(want))) {
		return mismatch("the decision is as recorded, but what stands beside it is not what its data gives")
	}
	return err
}

// compareLines ignores only the blanks that editors trim.
func compareLines(text, want string) error {
	got := strings.Split(strings.TrimRight(text, " \n")+"\n", "\n")
	wanted := strings.Split(want, "\n")
	for i := range max(len(got), len(wanted)) {
		switch {
		case i == len(wanted):
			return mismatch("there is more text after the end of the record, at line %d", i)
		case i == len(got):
			return mismatch("the record is cut short at line %d", i)
		case strings.TrimRight(got[i], " ") != strings.TrimRight(wanted[i], " "):
			return mismatch("line %d differs from the record\nfile:   %.300s\nrecord: %.300s", i+1, got[i], wanted[i])
		}
	}
	return nil
}
