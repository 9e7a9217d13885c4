package gate

import (
	"context"
	"slices"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/session/owner"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/ledger"
)

// An action is first judged without knowing whose anything is, which settles most. If the
// decision turns on that, the action is judged again once the workspace has been kept.

// turnsOnOwners reports whether knowing owners and copies could change the decision for a conversation, or for none.
func (j *judgement) turnsOnOwners(conversation string) bool {
	anyGain := conversation != "" || j.policy.Confirm.Kept == "allow"
	return j.decision.TurnsOnOwners && anyGain && j.decision.Verdict != assess.Block && j.fault == nil
}

// judgeByOwners judges j again with what is known of whose its stakes are, and reports whether
// it did. w must hold, durably, the workspace as it is now; it is nil if nothing is kept.
func (g *Gate) judgeByOwners(ctx context.Context, j *judgement, conversation string, w *vault.Workspace) (bool, error) {
	env := &j.facts.Env
	if conversation != "" && len(j.decision.Destroys) > 0 && j.fault == nil && g.PausedUntil().IsZero() {
		env.Created = g.createdBy(ctx, assess.Mask(conversation), j.decision.Destroys)
	}
	if w != nil {
		j.owners = owner.New(ctx, w, assess.Mask(conversation))
		defer func() { j.owners.Close(); j.owners = nil }()
		env.Observed, env.Away = true, !g.AwayUntil().IsZero()
		for i := range j.facts.Found {
			j.owners.Mark(&j.facts.Found[i])
		}
	} else if len(env.Created) == 0 {
		return false, nil
	}
	return true, g.judge(ctx, j, conversation)
}

// heedOwners is judgeByOwners for a step that has been kept, if k is not nil.
func (g *Gate) heedOwners(ctx context.Context, j *judgement, conversation string, k *vault.Keeping) (judged bool, err error) {
	var w *vault.Workspace
	if j.turnsOnOwners(conversation) {
		w = k.Durable()
	}
	if judged, err = g.judgeByOwners(ctx, j, conversation, w); len(j.decision.Conceded) > 0 {
		var paths []string
		for _, item := range j.decision.Conceded {
			if !item.Own && item.Kind != assess.ItemCommit && item.Kind != assess.ItemStash {
				paths = append(paths, item.Name)
			}
		}
		k.Concede(paths)
	}
	return judged, err
}

// reviewOwners is judgeByOwners for a request that a person is about to see.
func (g *Gate) reviewOwners(ctx context.Context, j *judgement, conversation string) error {
	const wait = 5 * time.Second
	v := g.vaultOf(j)
	var seen *vault.Workspace
	if root := v.Root(j.facts.Env.Workspace); j.turnsOnOwners(conversation) && !j.facts.Env.Blind && j.policy.Undo.On() && v.Has(root) {
		if w, err := v.Open(root, wait); err == nil {
			defer w.Close()
			if w.Look(ctx, j.step(Request{}, "", detail.Decision{}).Named...) == nil {
				seen = w
			}
		}
	}
	_, err := g.judgeByOwners(ctx, j, conversation, seen)
	return err
}

// createdBy returns those of the named volumes and databases that the session is on record as
// having made, with success, and not removed since. If the store cannot say, it made none.
func (g *Gate) createdBy(ctx context.Context, session string, names []string) (created []string) {
	err := g.read(ctx, func(tx *store.Tx) error {
		seats, err := tx.Seats(session)
		var entries []store.SessionEntry
		for _, seat := range seats {
			notable, err := tx.SessionEntries(seat, 0, true)
			if err != nil {
				return err
			}
			entries = append(entries, notable...)
		}
		slices.SortFunc(entries, func(a, b store.SessionEntry) int { return int(b.Entry - a.Entry) })
		open := slices.Clone(names)
		for _, e := range entries {
			if !e.Released || len(open) == 0 {
				continue
			}
			d, succeeded, err := decisionAndOutcome(tx, e.Entry)
			if err != nil {
				return err
			}
			open = slices.DeleteFunc(open, func(name string) bool {
				made := succeeded && slices.Contains(d.Creates, name)
				if made {
					created = append(created, name)
				}
				return made || slices.Contains(d.Destroys, name)
			})
		}
		return err
	})
	if err != nil {
		return nil
	}
	return created
}

func decisionAndOutcome(tx *store.Tx, entry int64) (d detail.Decision, succeeded bool, err error) {
	row, _, err := tx.Entry(entry)
	if err != nil {
		return d, false, err
	}
	if d, err = detail.Parse(row.DetailBody); err != nil || len(d.Creates) == 0 {
		return d, false, err
	}
	sequel, err := tx.FollowUps(entry)
	return d, slices.ContainsFunc(sequel, func(r store.Row) bool { return r.Event == ledger.OutcomeRecorded && r.Code == "succeeded" }), err
}
