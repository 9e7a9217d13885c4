package lab

import (
	"cmp"
	"context"
	"slices"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/store"
)

// A List is every stored decision, oldest first.
type List struct {
	Count     int               `json:"count"`
	Decisions []Listed          `json:"decisions"`
	Statuses  map[string]string `json:"statuses"`
}

// A Listed is a decision in brief.
type Listed struct {
	DecisionID  string          `json:"decision_id"`
	Question    string          `json:"question"`
	Status      string          `json:"status"`
	Options     []string        `json:"options"`
	Criteria    []string        `json:"criteria"`
	CellsScored int             `json:"cells_scored"`
	CellsTotal  int             `json:"cells_total"`
	CreatedAt   string          `json:"created_at"`
	UpdatedAt   string          `json:"updated_at"`
	Result      *matrix.Summary `json:"result,omitempty"`
}

// EmptyList is the list of a store that holds no decision.
func EmptyList() *List {
	return &List{Decisions: []Listed{}, Statuses: map[string]string{
		matrix.Pending:  "Some cells have no score.",
		matrix.Complete: "Every cell is scored, and no analysis has run since the last score.",
		matrix.Analyzed: "Analyzed since the last score.",
	}}
}

// List lists the stored decisions.
func (l Lab) List(ctx context.Context) (*List, error) {
	list := EmptyList()
	err := l.Store.Read(ctx, func(tx *store.Tx) error {
		return tx.Matrices(func(body []byte) error {
			d, err := decode(body)
			if err != nil {
				return err
			}
			list.Decisions = append(list.Decisions, Listed{
				d.ID, d.Question, d.Status(), d.Options, d.CriterionNames(),
				d.CellsScored(), d.CellsTotal(), d.CreatedAt, d.UpdatedAt, d.Summary,
			})
			return nil
		})
	})
	slices.SortStableFunc(list.Decisions, func(a, b Listed) int { return cmp.Compare(a.CreatedAt, b.CreatedAt) })
	list.Count = len(list.Decisions)
	return list, err
}
