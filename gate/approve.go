package gate

import (
	"context"
	"errors"
	"fmt"
	"os/user"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/receipt"
)

// deniedFor is how long a denial bars its plan.
const deniedFor = time.Hour

// Approve records a person's yes to exactly what w shows. The next request for that
// plan is released, once, if it comes before the returned time, from the session
// that asked or from one that begins after the approval.
func (g *Gate) Approve(ctx context.Context, w Waiting) (until time.Time, err error) {
	if w.Decision.Verdict != assess.RequireConfirm {
		return until, fmt.Errorf("%w: the verdict on %s is now %s", ErrNotWaiting, w.ID, w.Decision.Verdict)
	}
	pol := g.policyOf(w)
	if w.fresh != nil {
		pol = w.fresh.policy
	}
	err = g.answer(ctx, w, pol, ledger.ReceiptApproved, func(tx *store.Tx, r *receipt.Receipt) (time.Time, error) {
		until = tx.Now().Add(pol.Receipts.ApprovedLifetime)
		return until, r.Approve(tx, until)
	})
	return until, err
}

// Deny records a person's no. It consumes the receipt, and until the returned time
// the plan cannot be confirmed by a caller or put to a person again.
func (g *Gate) Deny(ctx context.Context, w Waiting) (until time.Time, err error) {
	var pol *loadedPolicy
	if w.Changed = w.Changed && w.fresh != nil && w.Decision.Verdict == assess.RequireConfirm; w.Changed {
		pol = w.fresh.policy
	}
	err = g.answer(ctx, w, pol, ledger.ReceiptDenied, func(tx *store.Tx, r *receipt.Receipt) (time.Time, error) {
		until = tx.Now().Add(deniedFor)
		return until, r.Deny(tx, until)
	})
	return until, err
}

// Withdraw voids a waiting or approved receipt without barring its plan: its call
// was cancelled, or no longer needs confirmation. A receipt that is not active is left alone.
func (g *Gate) Withdraw(ctx context.Context, receiptID string) error {
	return g.write(ctx, func(tx *store.Tx) error {
		r, err := tx.Receipt(receiptID)
		if err != nil || r.State != receipt.Active {
			return err
		}
		return retire(tx, r, r.Entry, "withdrawn")
	})
}

// answer applies a person's answer to the receipt that stands for w now, and records it.
func (g *Gate) answer(ctx context.Context, w Waiting, pol *loadedPolicy, event ledger.Event,
	apply func(*store.Tx, *receipt.Receipt) (time.Time, error)) error {
	if w.receipt.ID == "" {
		return errors.New("gate: the request did not come from Pending or Review")
	}
	note := detail.Note{User: account()}.Encode()
	return g.write(ctx, func(tx *store.Tx) error {
		r, err := w.current(tx, pol)
		if err != nil {
			return err
		}
		until, err := apply(tx, &r)
		if err != nil {
			return err
		}
		e := receiptEntry(event, r, until)
		e.By, e.How = ByApprove.Who(), string(ByApprove)
		_, err = tx.Append(e, note)
		return err
	})
}

// current returns the active receipt for the plan that w shows. It issues one if the
// plan has changed, or if the person is taking back a denial.
func (w *Waiting) current(tx *store.Tx, pol *loadedPolicy) (receipt.Receipt, error) {
	shown, err := tx.Receipt(w.receipt.ID)
	if err != nil {
		return shown, err
	}
	if shown.State != w.receipt.State {
		return shown, fmt.Errorf("%w: %s was used or answered meanwhile", ErrNotWaiting, shown.ID)
	}
	planHash, decision := shown.PlanHash, shown.Entry
	if w.Changed {
		if planHash, decision, err = w.supersede(tx, shown); err != nil {
			return shown, err
		}
	}
	r, err := tx.NewestReceiptFor(planHash, w.Session)
	switch {
	case err != nil || r.State == receipt.Active:
		return r, err
	case !w.Changed && (pol == nil || r.DeniedUntil.IsZero()):
		return r, fmt.Errorf("%w: %s has been answered", ErrNotWaiting, shown.ID)
	}
	return issue(tx, planHash, w.Session, decision, pol.Receipts.Lifetime)
}

// supersede records the fresh assessment as a decision, and retires the receipt of the old one.
func (w *Waiting) supersede(tx *store.Tx, old receipt.Receipt) (planHash string, decision int64, err error) {
	if old.State == receipt.Active {
		if err := retire(tx, old, old.Entry, "superseded"); err != nil {
			return "", 0, err
		}
	}
	j := w.fresh
	stored := j.detail(w.stored.Conversation)
	stored.Action, stored.Content, stored.Binding = w.stored.Action, w.stored.Content, w.stored.Binding
	stored.Masked = stored.Masked || w.stored.Masked
	stored.ExactAction = stored.Masked && !w.Masked
	planHash = j.planHash(w.Door, stored.Binding)
	body, err := stored.Encode()
	if err != nil {
		return "", 0, err
	}
	decision, err = j.append(tx, ledger.Entry{Door: string(w.Door), Client: w.Client, PlanHash: planHash, Code: "reviewed"}, body)
	return planHash, decision, err
}

// approvalOf returns the entry that approved r. A receipt's row is believed only if the sealed ledger
// shows that approval, of that plan, for that long. So write access to the database approves nothing.
func approvalOf(tx *store.Tx, r receipt.Receipt) (int64, error) {
	sequel, err := tx.FollowUps(r.Entry)
	if err != nil {
		return 0, err
	}
	for _, e := range sequel {
		if e.Event == ledger.ReceiptApproved && e.ReceiptID == r.ID && e.PlanHash == r.PlanHash && !r.ExpiresAt.After(e.Expires) {
			return e.Seq, tx.Prove(e)
		}
	}
	return 0, fmt.Errorf("receipt %s is marked with an approval that the ledger does not show; run `interlock ledger verify`", r.ID)
}

// account names the user that this process runs as, if it can.
func account() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return ""
}
