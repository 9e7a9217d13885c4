package lab

import (
	"context"
	"fmt"
	"time"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

// An Imported says what became of the decisions of a file.
type Imported struct {
	Added, Updated, Unchanged int
	// Notes name each decision that was renamed, or left out because it changed
	// both here and in the file.
	Notes []string
}

// Import stores all of the decisions or none. Importing them again changes
// nothing, and never undoes work that was done on them here.
func (l Lab) Import(ctx context.Context, decisions []*matrix.Decision) (Imported, error) {
	ready := make([]*matrix.Decision, len(decisions))
	for i, d := range decisions {
		var err error
		if ready[i], err = prepareImport(ctx, d); err != nil {
			return Imported{}, fmt.Errorf("decision '%s': %w", d.ID, err)
		}
	}
	var result Imported
	err := l.Store.Write(ctx, func(tx *store.Tx) error {
		for _, d := range ready {
			if err := l.importOne(tx, d, &result); err != nil {
				return err
			}
		}
		return nil
	})
	return result, err
}

// prepareImport masks d, and gives it the summary that older files lack.
func prepareImport(ctx context.Context, d *matrix.Decision) (*matrix.Decision, error) {
	d, err := Masked(d)
	if err != nil || !d.Analyzed || d.Summary != nil {
		return d, err
	}
	a, err := analyze(ctx, d, matrix.DefaultSettings())
	if err != nil {
		return nil, err
	}
	d.Conclude(a, time.Time{})
	d.Summary.AnalyzedAt = d.UpdatedAt
	return d, nil
}

func (l Lab) importOne(tx *store.Tx, d *matrix.Decision, result *Imported) error {
	body, err := canon.Marshal(d)
	if err != nil {
		return err
	}
	original, digest := d.ID, ledger.Digest(body)
	k, err := place(tx, d)
	switch {
	case err != nil:
		return err
	case k == nil:
		result.Added++
		if d.ID != original {
			result.Notes = append(result.Notes, fmt.Sprintf("%s is %s here, because another decision has its id", original, d.ID))
		}
		k = new(kept)
	case k.row.Imported == digest:
		result.Unchanged++
		return nil
	case !k.untouched(original):
		result.Unchanged++
		result.Notes = append(result.Notes, fmt.Sprintf("%s has changed both here and in the file, and was left as it is here", d.ID))
		return nil
	case d.UpdatedAt < k.UpdatedAt:
		result.Unchanged++
		result.Notes = append(result.Notes, fmt.Sprintf("%s is older in the file, and was left as it is here", d.ID))
		return nil
	default:
		result.Updated++
	}
	k.Decision, k.row.Imported = d, digest
	return l.save(tx, k)
}

// untouched reports whether k is still as it was imported, under the given id.
func (k *kept) untouched(original string) bool {
	d := *k.Decision
	d.ID = original
	body, err := canon.Marshal(d)
	return err == nil && ledger.Digest(body) == k.row.Imported
}

// place finds an earlier import of d, if there is one. If another decision has
// d's id, it gives d a longer one that the next import will derive again.
func place(tx *store.Tx, d *matrix.Decision) (*kept, error) {
	original := d.ID
	suffix := ledger.Digest([]byte(d.CreatedAt + d.Question))
	var free string
	for _, id := range []string{original, original + "-" + suffix[:4], original + "-" + suffix[:16]} {
		k, err := find(tx, id)
		switch {
		case err != nil:
			return nil, err
		case k != nil && k.CreatedAt == d.CreatedAt && k.Question == d.Question:
			d.ID = id
			return k, nil
		case k == nil && free == "":
			free = id
		}
	}
	if free == "" {
		return nil, fmt.Errorf("decision '%s': its id and those derived from it are all taken", original)
	}
	d.ID = free
	return nil, nil
}
