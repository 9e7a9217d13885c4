package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/receipt"
)

const (
	pendingFor = 24 * time.Hour // how long a request can be approved
	minShortID = 4              // the fewest characters that may stand for an id
)

// ErrNotWaiting is returned for an id that names no request open to approval.
var ErrNotWaiting = errors.New("no such request is waiting")

// A Waiting is a request that a person can approve or deny. Secrets in it are
// masked, and file content is left out. Escape its text before showing it.
type Waiting struct {
	ID     string // the receipt's
	Door   Door
	Client string
	// Session is the conversation that asked, if its door knows of one.
	Session   string
	Workspace string
	// MainFolder is as in [assess.Env].
	MainFolder string
	Action     assess.Action
	// ContentSize is the length of the content, edits or diff left out of Action.
	ContentSize int
	// Masked says that Action may not be the exact action.
	Masked   bool
	Decision assess.Decision
	// Undo is what [Result.Undo] said when it was asked. It is empty if the stakes have changed since.
	Undo    string
	AskedAt time.Time
	// Left is the receipt's remaining life. An expired request can still be approved.
	Left time.Duration
	// Changed says that [Gate.Review] found the stakes or the policy to be no longer as they were.
	Changed bool

	receipt receipt.Receipt
	stored  detail.Decision
	policy  string     // the digest of the policy that asked
	fresh   *judgement // set by Review
}

// Pending returns the unanswered requests as they were recorded, oldest first: those
// of the last 24 hours, and those held by [Gate.Away]. An action appears once, however
// often a session asked for it, or a run that was started again.
func (g *Gate) Pending(ctx context.Context) ([]Waiting, error) {
	var pending []Waiting
	err := g.recent(ctx, func(tx *store.Tx, receipts []receipt.Receipt, now time.Time) error {
		// An answered request matters only as the repeat of an older one.
		for len(receipts) > 0 && !unanswered(receipts[len(receipts)-1]) {
			receipts = receipts[:len(receipts)-1]
		}
		laterAskers := map[string][]string{} // by door and action
		for _, r := range receipts {
			w, found, err := load(tx, r, now)
			if err != nil {
				return err
			}
			key := string(w.Door) + w.stored.Binding
			if !found || slices.Contains(laterAskers[key], w.Session) {
				continue
			}
			repeated, err := startedAgain(tx, w.Session, laterAskers[key])
			if err != nil {
				return err
			}
			laterAskers[key] = append(laterAskers[key], w.Session)
			if unanswered(r) && !repeated {
				pending = append(pending, w)
			}
		}
		return nil
	})
	slices.Reverse(pending)
	return pending, err
}

func unanswered(r receipt.Receipt) bool { return r.State == receipt.Active && !r.Approved }

// startedAgain reports whether one of the other sessions began only after this one's last request.
func startedAgain(tx *store.Tx, session string, others []string) (bool, error) {
	if session == "" || len(others) == 0 {
		return false, nil
	}
	old, known, err := tx.Session(session)
	if err != nil || !known {
		return false, err
	}
	for _, other := range others {
		if next, _, err := tx.Session(other); err != nil || other != "" && next.First > old.Last {
			return err == nil, err
		}
	}
	return false, nil
}

// Review returns the request to put before a person, assessed afresh. The id may be
// shortened to a start or end that is unique. A denied request can be reviewed too.
// If the verdict is no longer REQUIRE_CONFIRM, there is nothing to approve.
func (g *Gate) Review(ctx context.Context, id string) (Waiting, error) {
	w, err := g.find(ctx, id)
	if err != nil {
		return Waiting{}, err
	}
	j, err := g.prepareDespiteFaults(w.Action, w.stored.Facts.Env.Blind)
	if w.Masked && errors.Is(err, ErrInvalidAction) {
		return w, nil
	}
	if err == nil {
		j.before = w.stored.Facts.Found
		err = g.judge(ctx, j, w.stored.Conversation)
	}
	if err == nil {
		err = g.reviewOwners(ctx, j, w.stored.Conversation)
	}
	if err == nil {
		err = j.heedFault()
	}
	if err != nil {
		return Waiting{}, err
	}
	if w.Masked && !w.improvedBy(j) {
		if w.askedUnder(j.policy) {
			return w, nil
		}
		j = w.recordedUnder(j.policy)
	}
	w.fresh, w.Decision = j, detail.Mask(j.action, j.decision)
	if w.Changed = j.planHash(w.Door, w.stored.Binding) != w.receipt.PlanHash; w.Changed {
		w.Undo = ""
	}
	return w, nil
}

// improvedBy reports whether j, made from a masked action, differs from the record
// because the world has changed, and not because of the masking. If in doubt the
// record stands: its approval opens nothing unless the plan is still the same.
func (w *Waiting) improvedBy(j *judgement) bool {
	now := detail.New(j.action, j.facts, j.decision, "")
	before, _ := detail.Decision{Facts: assess.Facts{Found: w.stored.Facts.Found}}.Encode()
	after, _ := detail.Decision{Facts: assess.Facts{Found: now.Facts.Found}}.Encode()
	moved := !bytes.Equal(before, after) || !w.askedUnder(j.policy)
	return moved && slices.Equal(detail.Rules(j.decision), detail.Rules(w.Decision))
}

func (g *Gate) find(ctx context.Context, id string) (w Waiting, err error) {
	err = g.recent(ctx, func(tx *store.Tx, receipts []receipt.Receipt, now time.Time) error {
		receipts = slices.DeleteFunc(receipts, func(r receipt.Receipt) bool {
			return len(id) < minShortID || !strings.HasPrefix(r.ID, id) && !strings.HasSuffix(r.ID, id)
		})
		switch {
		case len(receipts) == 0:
			return fmt.Errorf("%w: %q matches none, or one that has lapsed", ErrNotWaiting, id)
		case len(receipts) > 1:
			return fmt.Errorf("%w: %q matches %d requests; give more of the id", ErrNotWaiting, id, len(receipts))
		case receipts[0].State == receipt.Consumed && receipts[0].DeniedUntil.IsZero():
			return fmt.Errorf("%w: %s has been used", ErrNotWaiting, receipts[0].ID)
		}
		var found bool
		if w, found, err = load(tx, receipts[0], now); err == nil && !found {
			err = fmt.Errorf("%w: the detail of %s has been erased", ErrNotWaiting, receipts[0].ID)
		}
		return err
	})
	return w, err
}

// recent gives fn the receipts that are not too old to answer, newest first.
func (g *Gate) recent(ctx context.Context, fn func(*store.Tx, []receipt.Receipt, time.Time) error) error {
	return g.read(ctx, func(tx *store.Tx) error {
		now, err := tx.Clock()
		if err != nil {
			return err
		}
		receipts, err := tx.ReceiptsSince(g.answerableFrom(now))
		if err != nil {
			return err
		}
		return fn(tx, receipts, now)
	})
}

// load reports false if the request's detail has been erased.
func load(tx *store.Tx, r receipt.Receipt, now time.Time) (Waiting, bool, error) {
	row, _, err := tx.Entry(r.Entry)
	if err != nil || row.DetailBody == nil {
		return Waiting{}, false, err
	}
	if !row.DetailIntact() || row.PlanHash != r.PlanHash {
		return Waiting{}, false, fmt.Errorf("entry %d has been tampered with; run `interlock ledger verify`", row.Seq)
	}
	d, err := detail.Parse(row.DetailBody)
	w := Waiting{
		ID: r.ID, Door: Door(row.Door), Client: row.Client, Session: d.Conversation,
		Workspace: d.Facts.Env.Workspace, MainFolder: d.Facts.Env.MainFolder,
		Action: d.Action, Masked: d.ActionMasked(), Decision: d.Decision, Undo: d.Undo, AskedAt: r.IssuedAt, Left: max(r.ExpiresAt.Sub(now), 0),
		receipt: r, stored: d, policy: row.Policy,
	}
	if d.Content != nil {
		w.ContentSize = d.Content.Size
	}
	return w, err == nil, err
}
