package gate

import (
	"github.com/interlock/interlock/receipt"
)

// Two sessions that ask for the same plan get a receipt each, so that a yes to one
// is no yes to the other. Callers that name no session share one.

// standing returns the receipt that decides this session's request for its plan.
func (s *submission) standing() (receipt.Receipt, error) {
	now, plan, session := s.tx.Now(), s.result.PlanHash, s.stored.Conversation
	own, err := s.tx.NewestReceiptFor(plan, session)
	if err != nil || own.Approved && own.Live(now) || now.Before(own.DeniedUntil) {
		return own, err
	}
	// A no bars the plan for everyone.
	if newest, err := s.tx.NewestReceipt(plan); err != nil || now.Before(newest.DeniedUntil) {
		return newest, err
	}
	if inherited, err := s.inheritedApproval(); err != nil || inherited.State == receipt.Active {
		return inherited, err
	}
	return own, nil
}

// inheritedApproval returns another session's approved receipt, if this one began after
// that approval: it may be the same headless run, started again to finish the job.
func (s *submission) inheritedApproval() (receipt.Receipt, error) {
	none := receipt.Receipt{State: receipt.Missing}
	if s.stored.Conversation == "" {
		return none, nil
	}
	approved, err := s.tx.ApprovedReceipts(s.result.PlanHash)
	if err != nil || len(approved) == 0 {
		return none, err
	}
	session, seenBefore, err := s.tx.Session(s.stored.Conversation)
	if err != nil {
		return none, err
	}
	for _, r := range approved {
		if approval, err := approvalOf(s.tx, r); err != nil || !seenBefore || session.First > approval {
			return r, err
		}
	}
	return none, nil
}
