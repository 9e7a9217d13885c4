// Package lab keeps decision matrices in the store, and offers them as tools.
//
// Each change reads and writes a matrix in one transaction, so no writer in any
// process loses another's score (TestFourProcessesLoseNoScore). Secrets are
// masked before anything is stored. While a matrix is analyzed, and only then,
// the ledger holds the hash of its present state and memory can recall it.
package lab

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/advice/matrix/report"
	"github.com/interlock/interlock/internal/advice/memory"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

// A Lab works on the matrices of a store.
type Lab struct {
	Store *store.Store
	// Follows is the ledger entry of the call being served, or 0.
	Follows int64
}

// kept is a matrix and its row.
type kept struct {
	*matrix.Decision
	row store.Matrix
}

func (k *kept) citation() *report.Citation {
	if k.row.Entry == 0 {
		return nil
	}
	return &report.Citation{Entry: k.row.Entry, Hash: ledger.Digest(k.row.Body)}
}

func decode(body []byte) (*matrix.Decision, error) {
	d := new(matrix.Decision)
	err := json.Unmarshal(body, d)
	if err == nil {
		err = d.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("the stored matrix %s is damaged: %w", d.ID, err)
	}
	return d, nil
}

// find returns the matrix with the given id, or nil.
func find(tx *store.Tx, id string) (*kept, error) {
	if strings.ContainsRune(id, 0) || !utf8.ValidString(id) {
		return nil, nil // no id has these, and PostgreSQL refuses to look
	}
	row, found, err := tx.Matrix(id)
	if err != nil || !found {
		return nil, err
	}
	d, err := decode(row.Body)
	return &kept{d, row}, err
}

func load(tx *store.Tx, id string) (*kept, error) {
	const shown = 100
	id = strings.TrimSpace(id)
	if k, err := find(tx, id); k != nil || err != nil {
		return k, err
	}
	ids, count, err := tx.MatrixIDs(shown)
	if err != nil {
		return nil, err
	}
	if count > shown {
		ids = append(ids, fmt.Sprintf("and %d more", count-shown))
	}
	return nil, NotFound(id, ids)
}

// NotFound is the error for an id that is not among the known ones.
func NotFound(id string, known []string) error {
	hint := "There are no decisions yet."
	if len(known) > 0 {
		hint = "Known ids: " + strings.Join(known, ", ") + "."
	}
	return fmt.Errorf("Decision '%.80s' not found. %s", id, hint) //nolint:staticcheck // Clients match the opening words.
}

// save stores k, and keeps the ledger and the memory in step with it.
func (l Lab) save(tx *store.Tx, k *kept) (err error) {
	if k.row.Entry != 0 {
		if err := tx.Forget(k.row.Entry); err != nil {
			return err
		}
	}
	k.row.ID, k.row.Entry = k.ID, 0
	if k.row.Body, err = canon.Marshal(k.Decision); err != nil {
		return err
	}
	if k.Analyzed {
		if k.row.Entry, err = tx.KeepRecord(k.ID, k.row.Body, l.Follows); err != nil {
			return err
		}
		if err := memory.RememberMatrix(tx, k.row.Entry, k.Decision); err != nil {
			return err
		}
	}
	return tx.PutMatrix(k.row)
}

// newID returns an unused id of four hex digits, or more once those run short.
func newID(tx *store.Tx) (string, error) {
	for attempt := 0; ; attempt++ {
		random := make([]byte, min(2+attempt/8, 16))
		rand.Read(random)
		id := "dec-" + hex.EncodeToString(random)
		if _, taken, err := tx.Matrix(id); !taken {
			return id, err
		}
	}
}

// Masked returns a copy of d without secrets.
func Masked(d *matrix.Decision) (*matrix.Decision, error) {
	d = d.MapText(assess.Mask)
	return d, d.Check() // two names may have become one
}

// Keep stores d, which comes from Masked, as a new decision, and gives it an id
// and times. If a is not nil it is d's analysis, and is recorded with it.
func (l Lab) Keep(ctx context.Context, d *matrix.Decision, a *matrix.Analysis) (*report.Citation, error) {
	k := &kept{Decision: d}
	err := l.Store.Write(ctx, func(tx *store.Tx) (err error) {
		if d.ID, err = newID(tx); err != nil {
			return err
		}
		d.CreatedAt = matrix.Timestamp(tx.Now())
		d.UpdatedAt = d.CreatedAt
		if a != nil {
			a.DecisionID = d.ID
			d.Conclude(a, tx.Now())
		}
		return l.save(tx, k)
	})
	return k.citation(), err
}

func (l Lab) get(ctx context.Context, id string) (k *kept, err error) {
	err = l.Store.Read(ctx, func(tx *store.Tx) error {
		k, err = load(tx, id)
		return err
	})
	return k, err
}

// A scoring is a decision after one of its cells was scored.
type scoring struct {
	*matrix.Decision
	at        matrix.CellRef
	overwrote bool
}

func maskRef(at matrix.CellRef) matrix.CellRef {
	return matrix.CellRef{Option: assess.Mask(at.Option), Criterion: assess.Mask(at.Criterion)}
}

func (l Lab) score(ctx context.Context, id string, at matrix.CellRef, cell matrix.Cell) (s scoring, err error) {
	rationale := strings.TrimSpace(cell.Rationale)
	at, cell.Rationale = maskRef(at), assess.Mask(rationale)
	err = l.Store.Write(ctx, func(tx *store.Tx) error {
		k, err := load(tx, id)
		if err != nil {
			return err
		}
		if at, err = k.Resolve(at); err != nil {
			return err
		}
		previous, err := k.Put(at, cell)
		if err != nil {
			return err
		}
		if utf8.RuneCountInString(rationale) < matrix.MinRationale {
			return fmt.Errorf("rationale must have at least %d characters: say why %s earns this score", matrix.MinRationale, at)
		}
		k.UpdatedAt = matrix.Timestamp(tx.Now())
		s = scoring{k.Decision, at, previous != nil}
		return l.save(tx, k)
	})
	return s, err
}

// simulating bounds the totals that all running simulations hold together to
// those of one at the limits, 80 MB.
var simulating = sync.OnceValue(func() *semaphore.Weighted {
	return semaphore.NewWeighted(matrix.MaxOptions * matrix.MaxSimulations)
})

func analyze(ctx context.Context, d *matrix.Decision, settings matrix.Settings) (*matrix.Analysis, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	totals := int64(len(d.Options) * settings.Simulations)
	if err := simulating().Acquire(ctx, totals); err != nil {
		return nil, err
	}
	defer simulating().Release(totals)
	return matrix.Analyze(ctx, d, settings)
}

// conclude records a as the outcome of a stored decision. If the scores have
// changed since they were analyzed, it records nothing and gives no citation.
func (l Lab) conclude(ctx context.Context, analyzed *matrix.Decision, a *matrix.Analysis) (citation *report.Citation, err error) {
	err = l.Store.Write(ctx, func(tx *store.Tx) error {
		k, err := find(tx, analyzed.ID)
		if err != nil || k == nil || !reflect.DeepEqual(k.Scores, analyzed.Scores) {
			return err
		}
		k.Conclude(a, tx.Now())
		err = l.save(tx, k)
		citation = k.citation()
		return err
	})
	return citation, err
}

// remove deletes a decision, and returns it and how many remain.
func (l Lab) remove(ctx context.Context, id string) (k *kept, remaining int, err error) {
	err = l.Store.Write(ctx, func(tx *store.Tx) error {
		if k, err = load(tx, id); err != nil {
			return err
		}
		if err := tx.DeleteMatrix(k.row); err != nil {
			return err
		}
		_, remaining, err = tx.MatrixIDs(0)
		return err
	})
	return k, remaining, err
}

// IsRefusal reports whether err is about the request rather than the store.
func IsRefusal(err error) bool {
	_, ofStore := errors.AsType[*store.Error](err)
	return err != nil && !ofStore && !errors.Is(err, context.Canceled)
}
