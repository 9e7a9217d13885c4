package memory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/store"
)

// Limits on one recall. Asking for more gives this many.
const (
	maxHits      = 1000
	maxNeighbors = 20
)

// DefaultLimit is how many hits a recall returns unless told otherwise.
const DefaultLimit = 10

// A Query asks for memories.
type Query struct {
	Text string
	// Project, unless it is "", leaves out the other projects.
	Project string
	Limit   int
	// Neighbors adds this many memories from just before and just after each hit.
	Neighbors int
}

// A Hit is a memory that a query found.
type Hit struct {
	*Record
	// Score is the number of matching words plus a fraction for relevance. It is
	// 0 for a neighbour.
	Score   float64
	Recalls int64
}

// Recall returns the hits, best first, and after them any neighbours.
func Recall(ctx context.Context, s *store.Store, q Query) ([]Hit, error) {
	if q.Limit < 0 || q.Neighbors < 0 {
		return nil, fmt.Errorf("limit and neighbors must not be negative, and one is %d", min(q.Limit, q.Neighbors))
	}
	terms, project := queryWords(q.Text), assess.Mask(q.Project)
	if len(terms) == 0 {
		return nil, nil
	}
	var found []store.Memory
	err := s.Read(ctx, func(tx *store.Tx) (err error) {
		if found, err = tx.Search(terms, project, min(q.Limit, maxHits)); err != nil || q.Neighbors == 0 {
			return err
		}
		found, err = withNeighbors(tx, found, project, min(q.Neighbors, maxNeighbors))
		return err
	})
	if err != nil {
		return nil, err
	}
	hits := make([]Hit, len(found))
	for i, m := range found {
		r, err := parse(m)
		if err != nil {
			return nil, fmt.Errorf("the stored record %s is damaged: %w", m.Subject, err)
		}
		score := float64(m.Matched) + m.Relevance/(m.Relevance+1)
		hits[i] = Hit{r, math.Floor(score*1000) / 1000, m.Recalls}
	}
	return hits, nil
}

func withNeighbors(tx *store.Tx, hits []store.Memory, project string, n int) ([]store.Memory, error) {
	all, seen := slices.Clone(hits), map[int64]bool{}
	for _, m := range hits {
		seen[m.Entry] = true
	}
	for _, hit := range hits {
		near, err := tx.Neighbors(hit.Entry, project, n)
		if err != nil {
			return nil, err
		}
		for _, m := range near {
			if !seen[m.Entry] {
				all, seen[m.Entry] = append(all, m), true
			}
		}
	}
	return all, nil
}

// countRecalls raises the recall count of each hit that is not a neighbour.
func countRecalls(ctx context.Context, s *store.Store, hits []Hit) error {
	if len(hits) == 0 {
		return nil
	}
	return s.Write(ctx, func(tx *store.Tx) error {
		for _, hit := range hits {
			if hit.Score == 0 {
				break
			}
			if err := tx.CountRecall(hit.ID); err != nil {
				return err
			}
		}
		return nil
	})
}

func byTime(a, b Hit) int {
	return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.ID, b.ID))
}
