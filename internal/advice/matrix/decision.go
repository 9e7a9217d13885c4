// Package matrix is the maths of weighted decision matrices: ranking, exact
// sensitivity of the winner to each weight and score, and a seeded simulation.
//
// The package is pure. It has no I/O and no clock, and its only randomness is
// a generator seeded by the caller, so equal inputs give equal figures on every
// run (TestWorkedExample). A reported threshold is exact: just past it the
// winner changes, and just short of it the winner holds (TestWeightThresholds,
// TestScoreThresholds).
//
// Products are wrapped in float64(...) throughout, which stops the compiler
// from fusing them into the next addition on processors that can.
package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Limits on one matrix. Lengths count characters.
const (
	MaxOptions   = 200
	MaxCriteria  = 100
	MaxName      = 500
	MaxText      = 10_000
	MinRationale = 10
	MaxScore     = 10
)

// SchemaVersion is the version of the stored form of a Decision.
const SchemaVersion = 1

// The statuses of a decision.
const (
	Pending  = "pending"
	Complete = "complete"
	Analyzed = "analyzed"
)

// A Decision is a question, its options and criteria, and the cells scored so
// far. Its JSON form is what is stored, hashed, exported and imported.
type Decision struct {
	SchemaVersion int                        `json:"schema_version"`
	ID            string                     `json:"id"`
	Question      string                     `json:"question"`
	Options       []string                   `json:"options"`
	Criteria      []Criterion                `json:"criteria"`
	Scores        map[string]map[string]Cell `json:"scores"` // by option, then criterion
	Analyzed      bool                       `json:"analyzed"`
	CreatedAt     string                     `json:"created_at"`
	UpdatedAt     string                     `json:"updated_at"`
	Summary       *Summary                   `json:"analysis_summary,omitempty"`
}

// A Criterion is one axis of a decision. In a Decision the weights sum to 1.
type Criterion struct {
	Name           string  `json:"name"`
	Weight         float64 `json:"weight"`
	HigherIsBetter bool    `json:"higher_is_better"`
}

// A Cell is the raw score of one option on one criterion.
type Cell struct {
	Score     float64 `json:"score"`
	Rationale string  `json:"rationale"`
}

// A CellRef names a cell.
type CellRef struct {
	Option    string `json:"option"`
	Criterion string `json:"criterion"`
}

func (c CellRef) String() string { return c.Option + "/" + c.Criterion }

// A Summary is what a decision keeps of its last analysis.
type Summary struct {
	Winner     *string  `json:"winner"`
	Tied       []string `json:"tied"`
	Margin     float64  `json:"margin"`
	Robustness string   `json:"robustness"`
	AnalyzedAt string   `json:"analyzed_at"`
}

// Timestamp writes t as a Decision holds times.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05-07:00") }

// New returns an unscored decision, with its text trimmed and its weights
// normalised. The caller gives it an id and times.
func New(question string, options []string, criteria []Criterion) (*Decision, error) {
	d := &Decision{SchemaVersion: SchemaVersion, Question: question, Options: options, Criteria: criteria}
	d = d.MapText(strings.TrimSpace)
	if err := d.checkShape(); err != nil {
		return nil, err
	}
	// Dividing by the largest first keeps the sum finite for any finite weights.
	weights := d.weights()
	largest := slices.Max(weights)
	for j := range weights {
		weights[j] /= largest
	}
	sum := exactSum(weights)
	for j, c := range d.Criteria {
		d.Criteria[j].Weight = weights[j] / sum
		if d.Criteria[j].Weight == 0 {
			return nil, fmt.Errorf("the weight of '%s' (%g) vanishes beside the largest (%g): the ratio overflows; use closer weights", c.Name, c.Weight, largest)
		}
	}
	return d, nil
}

// Check reports the first thing wrong with a decision that was read from
// outside instead of being built with New and Put.
func (d *Decision) Check() error {
	if err := d.checkShape(); err != nil {
		return err
	}
	if sum := exactSum(d.weights()); !(math.Abs(sum-1) <= 1e-3) {
		return fmt.Errorf("the weights sum to %g, but a stored decision's must sum to 1", sum)
	}
	for option, row := range d.Scores {
		if !slices.Contains(d.Options, option) {
			return unknown("option", "options", option, d.Options)
		}
		names := d.CriterionNames()
		for criterion, cell := range row {
			if !slices.Contains(names, criterion) {
				return unknown("criterion", "criteria", criterion, names)
			}
			if err := cell.check(CellRef{option, criterion}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Decision) checkShape() error {
	err := cmp.Or(
		checkText("question", d.Question, MaxText),
		checkNames("options", d.Options, MaxOptions),
		checkNames("criteria", d.CriterionNames(), MaxCriteria),
	)
	if err != nil {
		return err
	}
	for _, c := range d.Criteria {
		if !(c.Weight > 0) || math.IsInf(c.Weight, 0) {
			return fmt.Errorf("the weight of '%s' must be a finite number above 0, not %g", c.Name, c.Weight)
		}
	}
	return nil
}

func checkNames(field string, names []string, limit int) error {
	if len(names) < 2 {
		return fmt.Errorf("a decision needs at least 2 %s, and this one has %d", field, len(names))
	}
	if len(names) > limit {
		return fmt.Errorf("a decision takes at most %d %s, and this one has %d", limit, field, len(names))
	}
	seen := make(map[string]string, len(names))
	for i, name := range names {
		if err := checkText(fmt.Sprintf("name %d of the %s", i+1, field), name, MaxName); err != nil {
			return err
		}
		key := fold(name)
		if first, ok := seen[key]; ok {
			return fmt.Errorf("%s must be unique, ignoring case: '%s' repeats '%s'", field, name, first)
		}
		seen[key] = name
	}
	return nil
}

func checkText(field, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return errors.New(field + " must not be blank")
	}
	if n := utf8.RuneCountInString(text); n > limit {
		return fmt.Errorf("%s has %d characters; the limit is %d", field, n, limit)
	}
	return nil
}

func (c Cell) check(at CellRef) error {
	if !(c.Score >= 0 && c.Score <= MaxScore) {
		return fmt.Errorf("the score of %s must be a number from 0 to %d, not %g", at, MaxScore, c.Score)
	}
	if n := utf8.RuneCountInString(c.Rationale); n > MaxText {
		return fmt.Errorf("the rationale of %s has %d characters; the limit is %d", at, n, MaxText)
	}
	return nil
}

func fold(s string) string { return norm.NFC.String(cases.Fold().String(s)) }

// find returns the index of name: an exact match, or else one ignoring case.
func find(kind, plural, name string, names []string) (int, error) {
	name = strings.TrimSpace(name)
	if i := slices.Index(names, name); i >= 0 {
		return i, nil
	}
	folded := fold(name)
	if i := slices.IndexFunc(names, func(n string) bool { return fold(n) == folded }); i >= 0 {
		return i, nil
	}
	return 0, unknown(kind, plural, name, names)
}

func unknown(kind, plural, name string, names []string) error {
	//nolint:staticcheck,revive // Clients match this sentence as it is.
	return fmt.Errorf("Unknown %s '%s'. Valid %s: %s.", kind, name, plural, strings.Join(names, ", "))
}

func (d *Decision) findCriterion(name string) (int, error) {
	return find("criterion", "criteria", name, d.CriterionNames())
}

// Resolve returns the stored spelling of a cell's names.
func (d *Decision) Resolve(at CellRef) (CellRef, error) {
	i, err := find("option", "options", at.Option, d.Options)
	if err != nil {
		return CellRef{}, err
	}
	j, err := d.findCriterion(at.Criterion)
	if err != nil {
		return CellRef{}, err
	}
	return CellRef{d.Options[i], d.Criteria[j].Name}, nil
}

// Put scores the cell at, whose names come from Resolve, and returns what it
// held before, if anything. It voids any earlier analysis.
func (d *Decision) Put(at CellRef, cell Cell) (previous *Cell, err error) {
	if err := cell.check(at); err != nil {
		return nil, err
	}
	if old, ok := d.Scores[at.Option][at.Criterion]; ok {
		previous = &old
	}
	if d.Scores[at.Option] == nil {
		d.Scores[at.Option] = map[string]Cell{}
	}
	d.Scores[at.Option][at.Criterion] = cell
	d.Analyzed, d.Summary = false, nil
	return previous, nil
}

// MapText returns a copy of d with f applied to every piece of free text.
func (d *Decision) MapText(f func(string) string) *Decision {
	out := *d
	out.Question = f(d.Question)
	out.Options = mapStrings(d.Options, f)
	out.Criteria = slices.Clone(d.Criteria)
	for j, c := range d.Criteria {
		out.Criteria[j].Name = f(c.Name)
	}
	out.Scores = make(map[string]map[string]Cell, len(d.Scores))
	for option, row := range d.Scores {
		cells := make(map[string]Cell, len(row))
		for criterion, cell := range row {
			cells[f(criterion)] = Cell{cell.Score, f(cell.Rationale)}
		}
		out.Scores[f(option)] = cells
	}
	if d.Summary != nil {
		summary := *d.Summary
		summary.Tied = mapStrings(summary.Tied, f)
		if summary.Winner != nil {
			summary.Winner = new(f(*summary.Winner))
		}
		out.Summary = &summary
	}
	return &out
}

func mapStrings(in []string, f func(string) string) []string {
	out := make([]string, len(in))
	for i, s := range in {
		out[i] = f(s)
	}
	return out
}

// CriterionNames lists the criteria's names in order.
func (d *Decision) CriterionNames() []string {
	names := make([]string, len(d.Criteria))
	for j, c := range d.Criteria {
		names[j] = c.Name
	}
	return names
}

func (d *Decision) weights() []float64 {
	weights := make([]float64, len(d.Criteria))
	for j, c := range d.Criteria {
		weights[j] = c.Weight
	}
	return weights
}

// CellsTotal is the number of cells, scored or not.
func (d *Decision) CellsTotal() int { return len(d.Options) * len(d.Criteria) }

// CellsScored is the number of cells that hold a score.
func (d *Decision) CellsScored() int {
	n := 0
	for _, row := range d.Scores {
		n += len(row)
	}
	return n
}

// Missing lists the empty cells, option by option.
func (d *Decision) Missing() []CellRef {
	missing := []CellRef{}
	for _, option := range d.Options {
		for _, c := range d.Criteria {
			if _, ok := d.Scores[option][c.Name]; !ok {
				missing = append(missing, CellRef{option, c.Name})
			}
		}
	}
	return missing
}

// Status is Pending, Complete or Analyzed.
func (d *Decision) Status() string {
	switch {
	case d.CellsScored() < d.CellsTotal():
		return Pending
	case d.Analyzed:
		return Analyzed
	}
	return Complete
}

func (d *Decision) requireComplete() error {
	const shown = 6
	missing := d.Missing()
	if len(missing) == 0 {
		return nil
	}
	var names []string
	for _, at := range missing[:min(len(missing), shown)] {
		names = append(names, at.String())
	}
	if len(missing) > shown {
		names = append(names, "...")
	}
	//nolint:staticcheck // Clients match the opening words.
	return fmt.Errorf("Matrix incomplete: %d of %d cells still to score (%s)", len(missing), d.CellsTotal(), strings.Join(names, ", "))
}
