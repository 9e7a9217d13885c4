package audit

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
)

// A Query selects entries.
type Query struct {
	store.Filter
	// Workspace keeps the decisions whose workspace is this folder or lies under
	// it, and their follow-ups.
	Workspace string
}

// A Story is an entry with its detail read and its follow-ups gathered.
type Story struct {
	store.Row
	Decision *detail.Decision // nil unless the entry is a decision whose detail is kept
	Note     *detail.Note     // the detail of any other entry
	Sequel   []store.Row      // the follow-ups of a decision
}

// Stories visits what q selects. visit may use tx, and may return [store.ErrStop].
func Stories(tx *store.Tx, q Query, visit func(Story) error) error {
	return tx.Entries(q.Filter, func(row store.Row) error {
		s, err := storyOf(row)
		if err != nil {
			return err
		}
		if q.Workspace != "" {
			if in, err := s.within(tx, filepath.ToSlash(q.Workspace)); err != nil || !in {
				return err
			}
		}
		if row.Event == ledger.DecisionAssessed {
			if s.Sequel, err = tx.FollowUps(row.Seq); err != nil {
				return err
			}
		}
		return visit(s)
	})
}

// Last shows the last stories that q selects, or all if limit is 0, oldest first.
func Last(ctx context.Context, s *store.Store, q Query, limit int, show func(Story) error) (shown int, err error) {
	var held []Story
	q.NewestFirst = limit > 0
	err = s.Read(ctx, func(tx *store.Tx) error {
		return Stories(tx, q, func(story Story) error {
			if shown++; limit == 0 {
				return show(story)
			}
			if held = append(held, story); shown == limit {
				return store.ErrStop
			}
			return nil
		})
	})
	for _, story := range slices.Backward(held) {
		if err == nil {
			err = show(story)
		}
	}
	return shown, err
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

func (s Story) within(tx *store.Tx, folder string) (bool, error) {
	if s.Event != ledger.DecisionAssessed && s.Follows != 0 {
		row, _, err := tx.Entry(s.Follows)
		if err == nil {
			s, err = storyOf(row)
		}
		if err != nil {
			return false, err
		}
	}
	if s.Decision == nil {
		return false, nil
	}
	return under(s.Decision.Facts.Env.Workspace, folder), nil
}

func under(path, folder string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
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
	if runsIt && released || s.Door != "mcp" && confirmed {
		return "unknown"
	}
	return ""
}
