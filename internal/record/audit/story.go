package audit

import (
	"context"
	"encoding/json"

	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
)

// A Story is an entry with its detail read and its follow-ups gathered.
type Story struct {
	store.Row
	Decision *detail.Decision // nil unless the entry is a decision whose detail is kept
	Note     *detail.Note     // the detail of any other entry
	Sequel   []store.Row      // the follow-ups of a decision
}

// Stories visits what q selects. visit may use tx, and may return [store.ErrStop].
func Stories(tx *store.Tx, q Query, visit func(Story) error) error {
	return q.rows(tx, func(row store.Row) error {
		s, err := Tell(tx, row)
		if err != nil {
			return err
		}
		return visit(s)
	})
}

// Tell reads an entry's detail and gathers its follow-ups.
func Tell(tx *store.Tx, row store.Row) (Story, error) {
	s, err := storyOf(row)
	if err == nil && (row.Event == ledger.DecisionAssessed || row.Event == ledger.UndoBegun) {
		s.Sequel, err = tx.FollowUps(row.Seq)
	}
	return s, err
}

// Last shows the last stories that q selects, or all if limit is 0, oldest first, and
// reports whether there are earlier ones. It holds one story at a time.
func Last(ctx context.Context, s *store.Store, q Query, limit int, show func(Story) error) (earlier bool, err error) {
	err = s.Read(ctx, func(tx *store.Tx) error {
		if limit == 0 {
			return Stories(tx, q, show)
		}
		back, seen := q, 0
		back.NewestFirst = true
		err := back.rows(tx, func(row store.Row) error {
			if seen++; seen <= limit {
				return nil
			}
			earlier, q.After = true, row.Seq
			return store.ErrStop
		})
		if err != nil {
			return err
		}
		return Stories(tx, q, show)
	})
	return earlier, err
}

func storyOf(row store.Row) (Story, error) {
	s := Story{Row: row}
	switch {
	case row.DetailBody == nil:
		return s, nil
	case !row.DetailIntact():
		return s, ledger.Faultf(row.Seq, "its detail was changed or swapped")
	case row.Event != ledger.DecisionAssessed:
		return s, json.Unmarshal(row.DetailBody, &s.Note)
	}
	d, err := detail.Parse(row.DetailBody)
	s.Decision = &d
	return s, err
}

// Find returns the decision's last follow-up with the given event, or nil.
func (s Story) Find(event ledger.Event) *store.Row {
	for i := len(s.Sequel) - 1; i >= 0; i-- {
		if s.Sequel[i].Event == event {
			return &s.Sequel[i]
		}
	}
	return nil
}

// Outcome returns "succeeded" or "failed" for a decision whose outcome is recorded,
// "unknown" for one that released an action of which nothing more was heard, and
// otherwise "".
func (s Story) Outcome() string {
	if outcome := s.Find(ledger.OutcomeRecorded); outcome != nil {
		return outcome.Code
	}
	// The assess tool only advises, and a host reports only on some of its tools.
	runsIt := s.Door == "proxy" || s.Door == "run"
	released := s.Verdict == "ALLOW" && s.Find(ledger.ExecuteRejected) == nil || s.Code == "paused"
	confirmed := s.Find(ledger.ExecuteAccepted) != nil || s.Find(ledger.ExecuteHanded) != nil
	if runsIt && released || s.Door != "mcp" && confirmed || s.Event == ledger.UndoBegun {
		return "unknown"
	}
	return ""
}
