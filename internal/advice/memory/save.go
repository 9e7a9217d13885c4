package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/canon"
)

// An InvalidError says why a decision cannot be saved.
type InvalidError struct{ Reason error }

func (e *InvalidError) Error() string { return "invalid decision: " + e.Reason.Error() }

// save stores r and returns its id. follows is the ledger entry of the call
// that asked for it, or 0.
func save(ctx context.Context, s *store.Store, r Record, follows int64) (int64, error) {
	r, err := r.prepared()
	if err != nil {
		return 0, &InvalidError{err}
	}
	err = s.Write(ctx, func(tx *store.Tx) error { return r.keep(tx, follows) })
	return r.ID, err
}

func (r Record) prepared() (Record, error) {
	if err := r.check(); err != nil {
		return r, err
	}
	r = r.mapText(assess.Mask)
	r.Schema, r.Project = schema, cmp.Or(r.Project, defaultProject)
	if !slices.Contains(r.Tags, structuredTag) {
		r.Tags = append(r.Tags, structuredTag)
	}
	return r, r.check() // two names may have become one
}

func (r *Record) keep(tx *store.Tx, follows int64) error {
	r.ID, r.CreatedAt = tx.NextEntry(), tx.Now().Format(time.RFC3339)
	body, err := canon.Marshal(r)
	if err != nil {
		return err
	}
	if _, err := tx.KeepRecord(strconv.FormatInt(r.ID, 10), body, follows); err != nil {
		return err
	}
	return r.index(tx)
}

func (r *Record) index(tx *store.Tx) error {
	text := slices.Concat([]string{r.Content(), r.MatrixID}, r.Criteria(), r.Tags)
	return tx.Remember(r.ID, r.Project, words(strings.Join(text, "\n"), true))
}

// RememberMatrix makes an analysed matrix, kept with the given entry, searchable.
func RememberMatrix(tx *store.Tx, entry int64, d *matrix.Decision) error {
	return fromMatrix(entry, d).index(tx)
}

// IsSaved tells the subject of a saved decision, which is its number, from the
// id of a matrix, which starts with a letter.
func IsSaved(subject string) bool { return subject != "" && strings.Trim(subject, "0123456789") == "" }

// parse reads the kept body of a memory.
func parse(m store.Memory) (*Record, error) {
	if IsSaved(m.Subject) {
		r := new(Record)
		return r, json.Unmarshal(m.Body, r)
	}
	var d matrix.Decision
	if err := json.Unmarshal(m.Body, &d); err != nil {
		return nil, err
	}
	return fromMatrix(m.Entry, &d), nil
}

// fromMatrix restates a matrix as a decision. A cell in the better half of the
// scale is a pro, and its rating is half its effective score.
func fromMatrix(entry int64, d *matrix.Decision) *Record {
	r := &Record{ID: entry, Project: defaultProject, Tags: []string{"matrix", structuredTag}, Decision: Decision{
		Schema: schema, Title: d.Question, MatrixID: d.ID, Ratings: map[string]map[string]float64{}, Discarded: []string{},
	}}
	for _, c := range d.Criteria {
		r.Ratings[c.Name] = map[string]float64{}
	}
	view := d.View()
	for _, name := range d.Options {
		o := Option{name, []string{}, []string{}, []string{}}
		for _, c := range d.Criteria {
			cell := view.Matrix[name][c.Name]
			if cell == nil {
				continue
			}
			r.Ratings[c.Name][name] = cell.EffectiveScore / 2
			text := fmt.Sprintf("%s %s/10", c.Name, matrix.Figure(cell.Score))
			if cell.Rationale != "" {
				text += " (" + cell.Rationale + ")"
			}
			if cell.EffectiveScore > matrix.MaxScore/2 {
				o.Pros = append(o.Pros, text)
			} else {
				o.Cons = append(o.Cons, text)
			}
		}
		r.Options = append(r.Options, o)
	}
	if s := d.Summary; s != nil {
		r.Selected, r.CreatedAt = s.Leader(), strings.Replace(s.AnalyzedAt, "+00:00", "Z", 1)
		r.Rationale = fmt.Sprintf("The weighted matrix %s has no single winner.", d.ID)
		if s.Winner != nil {
			r.Rationale = fmt.Sprintf("It leads the weighted matrix %s by %s, and the result is %s.", d.ID, matrix.Figure(s.Margin), s.Robustness)
		}
	}
	return r
}
