package gate

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/signing"
	"github.com/interlock/interlock/ledger"
)

// redeliveredWithin is how soon a host delivers one call to a second registration of the
// hook, which has 8 seconds to answer. Some hosts use an id again for a new call, and some
// report no outcome, so after that the same id proves nothing.
const redeliveredWithin = 10 * time.Second

// A call identifies a request across its deliveries and its outcome.
type call struct {
	id     []byte
	action fingerprint
	// unnamedIn is the masked conversation of a request that came with no call id.
	unnamedIn string
}

// callOf returns nil for a request that nothing later could refer to.
func callOf(req Request) (*call, error) {
	if req.Conversation == "" && req.CallID == "" {
		return nil, nil
	}
	// The folder is left out because a command may change it before its outcome is reported.
	req.Action.Cwd, req.Action.Folders, req.Action.Roots = "", nil, nil
	if req.CallID == "" {
		req.Action.Server = "" // a host may name it before the call, and not after
	}
	action, err := fingerprintOf(req.Action)
	c := &call{id: fmt.Appendf(nil, "%s %q %q", req.Door, req.Conversation, req.CallID), action: action}
	if req.CallID == "" {
		c.id, c.unnamedIn = append(c.id, action[:]...), assess.Mask(req.Conversation)
	}
	return c, err
}

func (c *call) keyed(key *signing.Key, entry int64) store.Call {
	return store.Call{ID: key.MAC("call", c.id)[:16], Action: key.MAC("call action", c.action[:])[:16], Entry: entry}
}

// decision returns the entry that last released this call, or 0. Another action
// under the same call id will do when there is no exact match.
func (c *call) decision(tx *store.Tx) (int64, error) {
	want := c.keyed(tx.Key(), 0)
	calls, err := tx.Calls(want.ID)
	if i := slices.IndexFunc(calls, func(c store.Call) bool { return bytes.Equal(c.Action, want.Action) }); i >= 0 {
		return calls[i].Entry, err
	}
	if len(calls) == 1 {
		return calls[0].Entry, err
	}
	if err != nil || c.unnamedIn == "" {
		return 0, err
	}
	// A host may leave the id out of one event only. That is about its session's last call, if the action is the same.
	session, _, err := tx.Session(c.unnamedIn)
	if err != nil {
		return 0, err
	}
	if same, err := tx.ReleasedAction(session.Last, want.Action); err != nil || !same {
		return 0, err
	}
	return session.Last, nil
}

// latestDecision returns the entry that last released a call with this id, if that was for this action, or else 0.
func (c *call) latestDecision(tx *store.Tx) (int64, error) {
	want := c.keyed(tx.Key(), 0)
	calls, err := tx.Calls(want.ID)
	if err != nil || len(calls) == 0 {
		return 0, err
	}
	latest := slices.MaxFunc(calls, func(a, b store.Call) int { return cmp.Compare(a.Entry, b.Entry) })
	if !bytes.Equal(latest.Action, want.Action) {
		return 0, nil
	}
	return latest.Entry, nil
}

// repeatAnswer fills in the result if this call was already released on the same
// plan and has not finished. It returns the decision that released it, or 0.
//
// A call that was stopped needs no memory: it meets the same receipt again.
func (s *submission) repeatAnswer() (int64, error) {
	if s.req.CallID == "" || s.req.Confirm != nil || s.req.declined() {
		return 0, nil
	}
	first, err := s.call.latestDecision(s.tx)
	if err != nil || first == 0 {
		return 0, err
	}
	sequel, err := s.tx.FollowUps(first)
	if err != nil || has(sequel, ledger.OutcomeRecorded) {
		return 0, err
	}
	if r, err := s.tx.NewestReceipt(s.result.PlanHash); err != nil || s.tx.Now().Before(r.DeniedUntil) {
		return 0, err // a person's later no outweighs their yes
	}
	window := s.policy.Receipts.ApprovedLifetime // the other doors make their own ids
	if s.req.Door == DoorHook {
		window = min(window, redeliveredWithin)
	}
	for _, e := range sequel {
		age := s.tx.Now().Sub(e.Time)
		if e.PlanHash != s.result.PlanHash || age < 0 || age >= window {
			continue
		}
		switch e.Event {
		case ledger.ExecuteAccepted:
			s.result.Released, s.result.Confirmed = true, Means(e.How)
		case ledger.ExecuteHanded:
			if s.prompt() != ByHostPrompt {
				continue
			}
			s.result.Handed = true
		default:
			continue
		}
		s.result.Repeated = true
		s.result.Receipt = &Receipt{ID: e.ReceiptID, PlanHash: e.PlanHash}
		return first, s.tx.Prove(e)
	}
	return 0, nil
}

func has(rows []store.Row, event ledger.Event) bool {
	return slices.ContainsFunc(rows, func(r store.Row) bool { return r.Event == event })
}
