package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/policyfile"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/policy"
	"github.com/interlock/interlock/receipt"
)

// Allow adds entries to the person's own policy. Any other edit of the policy makes
// approvals and denials lapse; this one only waives rules, so they stay as they are.
func (g *Gate) Allow(ctx context.Context, entries []policy.Allow) error {
	answered, err := g.answered(ctx)
	if err != nil {
		return err
	}
	answered = slices.DeleteFunc(answered, func(w Waiting) bool { return !w.askedUnder(g.policyOf(w)) })
	if err := policyfile.AddAllow(g.cfg.Dirs.Policy(), entries); err != nil {
		return err
	}
	for _, w := range answered {
		if err := g.carryOver(ctx, w); err != nil && !errors.Is(err, ErrNotWaiting) {
			return fmt.Errorf("the entry was saved, but your answer to %s has lapsed: %w", w.ID, err)
		}
	}
	return nil
}

// answered returns the requests whose approval or denial is in force, oldest first.
func (g *Gate) answered(ctx context.Context) (answered []Waiting, err error) {
	err = g.recent(ctx, func(tx *store.Tx, receipts []receipt.Receipt, now time.Time) error {
		for _, r := range slices.Backward(receipts) {
			if inForce := r.Approved && r.Live(now) || now.Before(r.DeniedUntil); !inForce {
				continue
			}
			w, found, err := load(tx, r, now)
			if err != nil {
				return err
			}
			newest, err := tx.NewestReceiptFor(r.PlanHash, w.Session)
			if err != nil {
				return err
			}
			if takenBack := newest.ID != r.ID; found && !takenBack {
				answered = append(answered, w)
			}
		}
		return nil
	})
	return answered, err
}

// carryOver repeats a person's answer under the policy now in force. It covers the
// work that was at stake when they gave it, and ends when it would have.
func (g *Gate) carryOver(ctx context.Context, w Waiting) error {
	pol := g.policyOf(w)
	w.fresh, w.Changed = w.recordedUnder(pol), true
	if w.askedUnder(pol) || w.fresh.decision.Verdict != assess.RequireConfirm {
		return nil
	}
	old := w.receipt
	if !old.DeniedUntil.IsZero() {
		return g.answer(ctx, w, pol, ledger.ReceiptDenied, func(tx *store.Tx, r *receipt.Receipt) (time.Time, error) {
			return old.DeniedUntil, r.Deny(tx, old.DeniedUntil)
		})
	}
	return g.answer(ctx, w, pol, ledger.ReceiptApproved, func(tx *store.Tx, r *receipt.Receipt) (time.Time, error) {
		if _, err := approvalOf(tx, old); err != nil {
			return time.Time{}, err
		}
		return old.ExpiresAt, r.Approve(tx, old.ExpiresAt)
	})
}

// policyOf returns the policy that would judge w now.
func (g *Gate) policyOf(w Waiting) *loadedPolicy {
	pol, err := g.loadPolicy(&w.stored.Facts.Env)
	if err != nil {
		pol, _ = g.whatIsLeftOfPolicy()
	}
	return pol
}

func (w *Waiting) askedUnder(pol *loadedPolicy) bool {
	digest, _ := pol.stored()
	return digest == w.policy
}

// recordedUnder returns the request, on the facts of its day, under another policy.
// If the record is too incomplete to assess again, its decision stands.
func (w *Waiting) recordedUnder(pol *loadedPolicy) *judgement {
	j := &judgement{action: w.stored.Action, facts: w.stored.Facts, policy: pol, decision: w.stored.Decision}
	if !w.stored.Masked {
		j.decision, _ = assess.Assess(j.action, j.facts, pol.Policy)
	}
	return j
}
