package gate

import (
	"time"

	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/receipt"
)

// confirm decides whether anything confirms the plan, and otherwise leaves a receipt waiting.
func (s *submission) confirm() error {
	r, err := s.standing()
	if err != nil {
		return err
	}
	claim := s.req.Confirm
	if claim != nil && claim.Mode == ModeAck {
		return s.wait(r, "")
	}
	if claim != nil {
		if code, named, err := s.checkClaim(r); err != nil {
			return err
		} else if code != "" {
			return s.reject(code, named, r)
		}
	}
	switch prompt := s.prompt(); {
	case r.Approved && r.Live(s.tx.Now()) && !s.req.declined():
		if _, err := approvalOf(s.tx, r); err != nil {
			return err
		}
		return s.release(r, ByApprove)
	case s.req.Answer != nil:
		return s.answer(r, s.offeredPrompt())
	case claim == nil || prompt != "":
		return s.wait(r, prompt)
	case s.req.Door == DoorMCP && s.policy.Confirm.By != "person" && !s.result.Away:
		// The caller's EXECUTE stands for a yes that it got from the person, so it needs one to be there.
		return s.release(r, ByExecute)
	}
	s.notify = true
	return s.reject(receipt.PersonRequired, r.ID, r)
}

// prompt returns how a person is to be asked now, if at all.
func (s *submission) prompt() Means {
	if s.result.Away {
		return ""
	}
	return s.offeredPrompt()
}

// offeredPrompt returns the request's way of asking a person, if the policy lets it count.
func (s *submission) offeredPrompt() Means {
	switch prompt := s.req.Prompt; {
	case prompt == ByElicitation && (!s.req.OverHTTP || s.policy.Confirm.HTTPElicitation),
		prompt == ByHostPrompt && s.policy.Confirm.Hooks != "approve",
		prompt == ByTerminal && !s.req.OverHTTP:
		return prompt
	}
	return ""
}

// checkClaim returns why the caller's claim fails, with the id of the receipt that
// it names if that exists. A claim that passes names the plan's newest receipt.
func (s *submission) checkClaim(newest receipt.Receipt) (code receipt.Code, named string, err error) {
	c := s.req.Confirm
	if c.Mode != ModeExecute || c.ReceiptID == "" || c.PlanHash == "" || c.Nonce == "" {
		return receipt.InvalidConfirm, "", nil
	}
	r, err := s.tx.Receipt(c.ReceiptID)
	if err != nil {
		return "", "", err
	}
	if s.req.Answer != nil && r.ID == newest.ID {
		r.ExpiresAt = s.answerableUntil(r)
	}
	code = c.Check(r, s.result.PlanHash, s.tx.Now())
	if code == "" && r.ID != newest.ID {
		code = receipt.Expired
	}
	return code, r.ID, nil
}

// answerableUntil gives a person who is looking at a question as long as an approval would last.
func (s *submission) answerableUntil(r receipt.Receipt) time.Time {
	return r.ExpiresAt.Add(s.policy.Receipts.ApprovedLifetime)
}

// answer acts on what the person said.
func (s *submission) answer(r receipt.Receipt, prompt Means) error {
	asked, err := r.Answer(s.tx, s.req.Answer.State)
	switch {
	case err != nil:
		return err
	case !asked || prompt != ByElicitation && prompt != ByTerminal:
		return s.reject(receipt.Stale, "", r)
	case !s.tx.Now().Before(s.answerableUntil(r)):
		return s.reject(receipt.Expired, r.ID, r)
	case s.req.Answer.Yes:
		return s.release(r, prompt)
	case prompt == ByTerminal:
		// This no is surely a person's, so there is nothing left to approve.
		s.result.Code = receipt.Declined
		if err := retire(s.tx, r, s.result.Entry, string(receipt.Declined)); err != nil {
			return err
		}
		return s.followUp(ledger.Entry{Event: ledger.ExecuteRejected, ReceiptID: r.ID, Code: string(receipt.Declined)})
	}
	s.notify = true
	return s.reject(receipt.Declined, r.ID, r)
}

// release consumes the receipt for a confirmation by the given means.
func (s *submission) release(r receipt.Receipt, means Means) error {
	last := ledger.Entry{Event: ledger.ExecuteAccepted, ReceiptID: r.ID, By: means.Who(), How: string(means)}
	if means == ByHostPrompt {
		last.Event, last.By = ledger.ExecuteHanded, ""
		s.result.Handed = true
	} else {
		s.result.Released, s.result.Confirmed = true, means
	}
	s.show(r)
	if err := retire(s.tx, r, s.result.Entry, ""); err != nil {
		return err
	}
	if err := s.followUp(last); err != nil {
		return err
	}
	return s.acceptRedefinition(s.result.Confirmed)
}

// reject records a failed confirmation, and offers a usable receipt for the plan as it is now.
func (s *submission) reject(code receipt.Code, named string, newest receipt.Receipt) error {
	s.result.Code = code
	err := s.followUp(ledger.Entry{Event: ledger.ExecuteRejected, ReceiptID: named, Code: string(code)})
	if err != nil || code == receipt.NonceMismatch {
		return err
	}
	return s.wait(newest, "")
}

// wait reuses or issues the plan's receipt, and starts the prompt if there is one.
func (s *submission) wait(r receipt.Receipt, prompt Means) (err error) {
	now := s.tx.Now()
	if now.Before(r.DeniedUntil) {
		if s.result.Code != "" {
			return nil
		}
		s.result.Code = receipt.Denied
		return s.followUp(ledger.Entry{Event: ledger.ExecuteRejected, ReceiptID: r.ID, Code: string(receipt.Denied), Expires: r.DeniedUntil})
	}
	if s.result.Away {
		s.notify = !s.queuedAlready(r) // an agent may try again all night
	} else if !r.Live(now) && prompt == "" && s.req.Door != DoorMCP {
		s.notify = true
	}
	if r.Live(now) {
		err = s.followUp(ledger.Entry{Event: ledger.ReceiptReused, ReceiptID: r.ID})
	} else {
		r, err = issue(s.tx, s.result.PlanHash, s.stored.Conversation, s.result.Entry, s.policy.Receipts.Lifetime)
	}
	if err != nil {
		return err
	}
	s.show(r)
	switch prompt {
	case ByHostPrompt:
		return s.release(r, prompt)
	case ByElicitation, ByTerminal:
		s.result.Ask, err = r.Ask(s.tx)
	}
	return err
}

func (s *submission) show(r receipt.Receipt) {
	s.result.Receipt = &Receipt{ID: r.ID, PlanHash: r.PlanHash, ExpiresAt: r.ExpiresAt}
	if s.req.Door == DoorMCP {
		s.result.Receipt.Nonce = r.Nonce
	}
}

func (s *submission) followUp(e ledger.Entry) error {
	e.Follows, e.PlanHash = s.result.Entry, s.result.PlanHash
	_, err := s.tx.Append(e, nil)
	return err
}

// issue makes and records a receipt for a session's decision.
func issue(tx *store.Tx, planHash, session string, decision int64, life time.Duration) (receipt.Receipt, error) {
	r, err := receipt.Issue(tx, planHash, decision, tx.Now(), life)
	if err == nil && session != "" {
		err = tx.AssignReceipt(r.ID, session)
	}
	if err == nil {
		_, err = tx.Append(receiptEntry(ledger.ReceiptIssued, r, r.ExpiresAt), nil)
	}
	return r, err
}

// retire consumes a receipt and records it. The code says why, if it releases nothing.
func retire(tx *store.Tx, r receipt.Receipt, decision int64, code string) error {
	if err := r.Consume(tx); err != nil {
		return err
	}
	e := receiptEntry(ledger.ReceiptConsumed, r, time.Time{})
	e.Follows, e.Code = decision, code
	_, err := tx.Append(e, nil)
	return err
}

func receiptEntry(event ledger.Event, r receipt.Receipt, expires time.Time) ledger.Entry {
	return ledger.Entry{Event: event, Follows: r.Entry, ReceiptID: r.ID, PlanHash: r.PlanHash, Expires: expires}
}
