package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/version"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/receipt"
)

// maxClient bounds the name that a client gives itself, which can never be erased.
const maxClient = 64

// A submission is one request on its way through the transaction.
type submission struct {
	*judgement
	req    Request
	print  fingerprint
	stored detail.Decision
	body   []byte // stored, encoded
	call   *call
	// awaySince is when the person left, if result.Away is set.
	awaySince time.Time

	tx     *store.Tx
	result Result
	notify bool // a request now waits for a person who has not been asked
}

// Submit assesses the action, records the decision durably, and says whether the
// action may go ahead. With an error, it may not.
func (g *Gate) Submit(ctx context.Context, req Request) (Result, error) {
	start := time.Now()
	switch req.Door {
	case DoorMCP, DoorHook, DoorProxy, DoorRun:
	default:
		return Result{}, fmt.Errorf("gate: unknown door %q", req.Door)
	}
	paused := !g.PausedUntil().IsZero()
	j, err := g.prepareDespiteFaults(req.Action, g.opts.Blind)
	if err == nil {
		g.startOpening() // in a new process, that takes as long as judging does
		j.door = req.Door
		err = g.judge(ctx, j, req.Conversation)
	}
	if err != nil {
		return Result{}, err
	}
	var refusal error // for want of a policy; it is recorded like any other
	if !paused {
		refusal = j.heedFault()
	}
	s, err := g.newSubmission(j, req, paused)
	if err != nil {
		return Result{}, err
	}

	kept := g.keep(ctx, s, j)
	defer kept.Close()
	judgedAgain, err := g.heedOwners(ctx, j, req.Conversation, kept)
	if judgedAgain && err == nil {
		s, err = g.newSubmission(j, req, paused)
	}
	if err != nil {
		return Result{}, err
	}
	g.noteKeeping(ctx, s, j, kept)
	unrecorded := s.result
	if paused {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, pausedPatience)
		defer cancel()
	}
	if err := g.write(ctx, s.recordAndIndex); err != nil {
		if !paused {
			return Result{}, errors.Join(refusal, fmt.Errorf("the decision could not be recorded, so the action is not allowed: %w", err))
		}
		s.result = unrecorded
	}
	if refusal != nil {
		return Result{}, refusal
	}
	if kept != nil {
		g.begin(ctx, s, kept)
	}
	if s.notify && s.result.Receipt != nil {
		notify(j.policy.Policy, "INTERLOCK_RECEIPT="+s.result.Receipt.ID, "INTERLOCK_REASON="+s.result.Decision.Reasons[0].Message)
	}
	if !paused {
		g.expireDetails(ctx, j.policy.Ledger.KeepDetails)
	}
	if g.opts.OnDecision != nil {
		g.opts.OnDecision(s.decision.Verdict, time.Since(start))
	}
	return s.result, nil
}

// newSubmission does all that can be done before the store is locked.
func (g *Gate) newSubmission(j *judgement, req Request, paused bool) (s *submission, err error) {
	if req.Via != nil {
		j = j.orStricter(*req.Via)
	}
	s = &submission{judgement: j, req: req, stored: j.detail(req.Conversation)}
	s.result.Decision = detail.Mask(j.action, j.decision)
	s.result.Paused = paused && j.decision.Verdict != assess.Allow && !tampers(j.decision) && !req.declined()
	s.result.Released = s.result.Paused || j.decision.Verdict == assess.Allow && !req.declined()
	if j.decision.Verdict == assess.Allow && req.declined() {
		s.result.Code = receipt.Declined
	}
	if req.Conversation != "" || s.needsConfirmation() {
		s.call, err = callOf(req)
	}
	if err == nil && s.needsConfirmation() {
		s.print, err = fingerprintOf(j.action) // its detail must wait for the store's key
	} else if err == nil {
		s.body, err = s.stored.Encode()
	}
	s.noteAbsence(g)
	return s, err
}

func (s *submission) needsConfirmation() bool {
	return s.decision.Verdict == assess.RequireConfirm && !s.result.Paused
}

// record is the transaction.
func (s *submission) record(tx *store.Tx) (err error) {
	s.tx = tx
	entry := ledger.Entry{Door: string(s.req.Door), Client: clientName(s.req.Client)}
	if s.result.Paused {
		entry.Code = "paused"
	} else if s.result.Away {
		entry.Code = "away"
	}
	if s.needsConfirmation() {
		s.stored.Binding = s.print.keyed(tx.Key())
		s.result.PlanHash = s.planHash(s.req.Door, s.stored.Binding)
		entry.PlanHash = s.result.PlanHash
		if s.body, err = s.stored.Encode(); err != nil {
			return err
		}
		if entry.Follows, err = s.repeatAnswer(); err != nil {
			return err
		}
		if s.result.Repeated {
			entry.Code = "repeated"
		}
	}
	if s.result.Entry, err = s.append(tx, entry, s.body); err != nil || s.result.Repeated {
		return err
	}
	if s.needsConfirmation() {
		if err := s.confirm(); err != nil {
			return err
		}
	} else if s.result.Code != "" {
		return s.followUp(ledger.Entry{Event: ledger.ExecuteRejected, Code: string(s.result.Code)})
	}
	if s.call != nil && (s.result.Released || s.result.Handed) {
		return tx.SaveCall(s.call.keyed(tx.Key(), s.result.Entry))
	}
	return nil
}

// append completes e as the entry of this decision, and records it with its detail and policy.
func (j *judgement) append(tx *store.Tx, e ledger.Entry, body []byte) (int64, error) {
	e.Event, e.Verdict, e.Rules = ledger.DecisionAssessed, string(j.decision.Verdict), detail.Rules(j.decision)
	digest, policy := j.policy.stored()
	e.Policy, e.Engine = digest, version.Number
	if err := tx.KeepPolicy(digest, policy); err != nil {
		return 0, err
	}
	return tx.Append(e, body)
}

func clientName(name string) string {
	if name == "" {
		return ""
	}
	name = assess.Mask(name)
	return strings.ToValidUTF8(name[:min(len(name), maxClient)], "")
}
