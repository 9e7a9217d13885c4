// Package audit reads a store's ledger back: to verify it, to export and prove
// it, to replay its decisions, and to tell its story. It changes nothing.
package audit

import (
	"context"
	"errors"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/receipt"
)

// A Report says what Verify checked.
type Report struct {
	ledger.Report
	Receipts int64
	// Unsealed says why the head's seal could not be checked, if it could not.
	Unsealed error

	// receiptEntries goes up for each entry that changes a receipt, and down when the
	// database's index finds that entry. It ends at 0 unless the index hides one.
	receiptEntries int64
}

// Verify rehashes every entry, detail, policy and saved record, and checks the receipts
// and the head against them. What it finds wrong is a [*ledger.Fault].
func Verify(ctx context.Context, s *store.Store, opts ledger.BundleOptions) (r Report, err error) {
	err = s.Read(ctx, func(tx *store.Tx) error {
		head, err := tx.Head()
		if err != nil {
			return err
		}
		r.Checkpoint, r.Verifier = checkpointOf(&head), head.Verifier
		if opts.Verifier != "" && opts.Verifier != head.Verifier {
			return ledger.Faultf(0, "the ledger has another key: %s", head.Verifier)
		}
		if opts.Since != nil {
			since, err := ledger.OpenCheckpoint(opts.Since, head.Verifier)
			if err != nil {
				return ledger.Faultf(0, "%v", err)
			}
			r.Since = &since
		}
		if err := r.checkEntries(tx, opts.Progress); err != nil {
			return err
		}
		if err := r.checkSeal(s, &head); err != nil {
			return err
		}
		if err := tx.Records(checkRecord); err != nil {
			return err
		}
		return r.checkReceipts(tx)
	})
	return r, err
}

func (r *Report) checkEntries(tx *store.Tx, progress func(done, total int64)) error {
	intact, cited := map[string]bool{}, map[string]bool{}
	err := tx.Policies(func(digest string, body []byte) error {
		intact[digest] = ledger.Digest(body) == digest
		return nil
	})
	if err != nil {
		return err
	}
	a := ledger.Auditor{Since: r.Since, HasPolicy: func(digest string) bool { cited[digest] = true; return intact[digest] }}
	var seq int64
	err = tx.Leaves(func(l *store.Leaf) error {
		seq++
		if err := a.Add(l.Body, l.Detail, l.Hashes); err != nil {
			return err
		}
		if len(l.Hashes) != (bits.TrailingZeros64(uint64(seq))+1)*tlog.HashSize {
			return ledger.Faultf(seq, "some of its stored hashes were removed")
		}
		if !l.Indexed() {
			return ledger.Faultf(seq, "the columns of its row were changed")
		}
		if l.ChangesReceipt() {
			r.receiptEntries++
		}
		if progress != nil {
			progress(seq, r.Size)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := a.Finish(r.Checkpoint); err != nil {
		return err
	}
	if len(intact) > len(cited) {
		return ledger.Faultf(0, "a stored policy is cited by no entry")
	}
	r.Details, r.Erased = a.Details, a.Erased
	stray, err := tx.StrayDetails(r.Size)
	if stray > 0 {
		return ledger.Faultf(0, "%d details belong to no entry", stray)
	}
	return err
}

// checkSeal passes over a key that is absent, as it is for an auditor with a copy of
// the database. A key that is present must fit: a forger would sign with their own.
func (r *Report) checkSeal(s *store.Store, head *store.Head) error {
	if _, r.Unsealed = s.Key(); r.Unsealed != nil {
		return nil
	}
	_, err := s.CheckSeal(head)
	if e, ok := errors.AsType[*store.Error](err); ok {
		return ledger.Faultf(0, "the ledger's seal is broken: %v", e.Err)
	}
	return err
}

func checkRecord(seq int64, subject string, record, entry []byte) error {
	if e, _ := ledger.Parse(entry); e.Subject != subject || e.Digest != ledger.Digest(record) {
		return ledger.Faultf(seq, "the record saved with it was changed")
	}
	return nil
}

// checkReceipts rebuilds each receipt from the ledger and compares it with its row.
func (r *Report) checkReceipts(tx *store.Tx) error {
	var want, row receipt.Receipt
	var last int64 // the entry that last changed it
	compare := func() error {
		problem := ""
		switch {
		case row.State == receipt.Missing:
			problem = "was deleted"
		case row.State == receipt.Active && want.State == receipt.Consumed:
			problem = "was consumed, and has been revived"
		case row.ExpiresAt.After(want.ExpiresAt): // a clock set back makes it earlier
			problem = "has had its life extended"
		case row.Approved && !want.Approved:
			problem = "is marked approved, but nobody approved it"
		default:
			if row.ExpiresAt = want.ExpiresAt; row == want {
				return nil
			}
			problem = "was changed"
		}
		return ledger.Faultf(last, "receipt %s %s", row.ID, problem)
	}
	err := tx.ReceiptHistories(func(e ledger.Entry, current receipt.Receipt) error {
		if e.ReceiptID != want.ID {
			if err := compare(); err != nil {
				return err
			}
			want, row = receipt.Receipt{ID: e.ReceiptID, State: receipt.Missing}, current
			r.Receipts++
		}
		last = e.Seq
		r.receiptEntries--
		return advance(&want, e)
	})
	if err == nil {
		err = compare()
	}
	if err != nil {
		return err
	}
	if r.receiptEntries != 0 {
		return ledger.Faultf(0, "the database's index of receipts does not agree with the entries")
	}
	id, err := tx.UnissuedReceipt()
	if id != "" {
		return ledger.Faultf(0, "receipt %s was never issued", id)
	}
	return err
}

// advance applies an entry to the receipt that it is about.
func advance(r *receipt.Receipt, e ledger.Entry) error {
	needs := receipt.Active
	if e.Event == ledger.ReceiptIssued {
		needs = receipt.Missing
	}
	if r.State != needs {
		return ledger.Faultf(e.Seq, "%s for receipt %s, which was %s", e.Event, r.ID, r.State)
	}
	switch e.Event {
	case ledger.ReceiptIssued:
		r.State, r.PlanHash, r.Entry, r.IssuedAt, r.ExpiresAt = receipt.Active, e.PlanHash, e.Follows, e.Time, e.Expires
	case ledger.ReceiptApproved:
		r.Approved, r.ExpiresAt = true, e.Expires
	default:
		r.State, r.DeniedUntil = receipt.Consumed, e.Expires
	}
	return nil
}
