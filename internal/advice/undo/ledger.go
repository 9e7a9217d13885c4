package undo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/ledger"
)

// storePatience is how long an undo waits for a store that may be broken.
const storePatience = 5 * time.Second

// errNoEntry means that the ledger has no entry with a number.
var errNoEntry = errors.New("no such entry")

// story returns what the ledger has of the step that an entry is, or follows up. It creates no store.
func (p *Project) story(ctx context.Context, number int64) (story audit.Story, err error) {
	ctx, cancel := context.WithTimeout(ctx, storePatience)
	defer cancel()
	cfg := p.store
	cfg.Existing = true
	s, err := store.Open(ctx, cfg)
	if store.Is(err, store.Absent) {
		return story, errNoEntry
	} else if err != nil {
		return story, err
	}
	defer s.Close()
	err = s.Read(ctx, func(tx *store.Tx) error {
		row, found, err := tx.Entry(number)
		if found && row.Follows != 0 && row.Event != ledger.DecisionAssessed {
			row, found, err = tx.Entry(row.Follows)
		}
		if err != nil {
			return err
		} else if !found {
			return errNoEntry
		}
		story, err = audit.Tell(tx, row)
		return err
	})
	return story, err
}

// whyNoStep says what an entry is, of which the vault has nothing.
func (p *Project) whyNoStep(ctx context.Context, number int64) string {
	story, err := p.story(ctx, number)
	switch {
	case err != nil:
		return fmt.Sprintf("there is no step %d", number)
	case story.Seq != number:
		return fmt.Sprintf("entry %d is no step: it follows up step %d", number, story.Seq)
	case story.Event != ledger.DecisionAssessed && story.Event != ledger.UndoBegun:
		return fmt.Sprintf("entry %d is no step: it is %s", number, story.Event)
	}
	return fmt.Sprintf("the vault has nothing of step %d: %s", number, p.whyNotInVault(story))
}

func (p *Project) whyNotInVault(story audit.Story) string {
	released := story.Verdict == "ALLOW" || story.Code == "paused" || story.Event == ledger.UndoBegun ||
		story.Find(ledger.ExecuteAccepted) != nil || story.Find(ledger.ExecuteHanded) != nil
	switch {
	case !released:
		return "it was stopped, so it changed nothing"
	case time.Since(story.Time) > p.policy.Undo.KeepFor:
		return "it is older than undo.keep_for"
	case story.Decision != nil && story.Decision.NotKept != "":
		return "it could not keep " + story.Decision.NotKept
	case !p.policy.Undo.On():
		return "the policy has undo.enabled off"
	}
	if outcome := story.Find(ledger.OutcomeRecorded); outcome != nil && outcome.Digest != "" {
		return "its copies have been dropped, or are damaged"
	}
	return "no copies were made for it, as for any step that only reads"
}

// append adds an entry to the ledger and returns its number.
func (p *Project) append(ctx context.Context, e ledger.Entry, note detail.Note) (number int64, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storePatience)
	defer cancel()
	s, err := store.Of(ctx, p.opts.Gate)
	if err != nil {
		return 0, err
	}
	err = s.Write(ctx, func(tx *store.Tx) (err error) {
		number, err = tx.Append(e, note.Encode())
		return err
	})
	if err != nil {
		return 0, err
	}
	return number, nil
}

// recordBeginning gives an undo its number.
func (p *Project) recordBeginning(ctx context.Context, step vault.Step) (int64, error) {
	e := ledger.Entry{Event: ledger.UndoBegun, Client: step.Host}
	if p.opts.Person {
		e.By, e.How = "person", "terminal"
	}
	return p.append(ctx, e, detail.Note{Path: p.Root, Message: step.Action})
}

// recordOutcome says how an undo ended. It failed if anything was not put back.
func (p *Project) recordOutcome(ctx context.Context, number int64, end vault.Ending, failure error) error {
	e := ledger.Entry{Event: ledger.OutcomeRecorded, Follows: number, Code: "succeeded", Digest: end.Digest}
	note := detail.Note{Changes: end.Step.Changes}
	if failure != nil {
		e.Code, note.Message = "failed", failure.Error()
	}
	_, err := p.append(ctx, e, note)
	return err
}
