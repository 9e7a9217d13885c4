package matrix

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// An Override is a hypothetical score.
type Override struct {
	CellRef
	Score float64 `json:"score"`
}

// An AppliedOverride is an Override and the score that it replaced, if any.
type AppliedOverride struct {
	CellRef
	From *float64 `json:"from"`
	To   float64  `json:"to"`
}

// A Scenario is the outcome of a decision under other weights or scores.
// Baseline, WinnerChanged and TotalChanges are nil if the real one is incomplete.
type Scenario struct {
	DecisionID      string            `json:"decision_id"`
	Hypothetical    bool              `json:"hypothetical"`
	SessionModified bool              `json:"session_modified"`
	WeightsUsed     []Criterion       `json:"weights_used"`
	Overrides       []AppliedOverride `json:"score_overrides_applied"`
	Baseline        *Standing         `json:"baseline"`
	Standing
	Margin        float64             `json:"margin"`
	WinnerChanged *bool               `json:"winner_changed"`
	TotalChanges  *map[string]float64 `json:"total_changes"`
	Summary       string              `json:"summary"`
}

// WhatIf ranks a copy of d under other weights, scores or both. Weights for
// every criterion are relative. Weights for only some are exact shares, and
// the rest divide what remains in their present proportions.
func WhatIf(d *Decision, weights map[string]float64, overrides []Override) (*Scenario, error) {
	if weights == nil && len(overrides) == 0 {
		return nil, errors.New("nothing to try: give weights, score_overrides or both")
	}
	trial := d.MapText(strings.Clone)
	if weights != nil {
		if err := trial.reweigh(weights); err != nil {
			return nil, err
		}
	}
	s := &Scenario{DecisionID: d.ID, Hypothetical: true, WeightsUsed: trial.CriteriaView(), Overrides: []AppliedOverride{}}
	for _, o := range overrides {
		at, err := trial.Resolve(o.CellRef)
		if err != nil {
			return nil, err
		}
		previous, err := trial.Put(at, Cell{Score: o.Score})
		if err != nil {
			return nil, err
		}
		applied := AppliedOverride{CellRef: at, To: o.Score}
		if previous != nil {
			applied.From = &previous.Score
		}
		s.Overrides = append(s.Overrides, applied)
	}
	after, err := newGrid(trial)
	if err != nil {
		return nil, fmt.Errorf("%w; score them, or add them to score_overrides", err)
	}
	s.Standing, s.Margin = after.standing(), after.margin()
	s.Summary = fmt.Sprintf("Hypothetical winner: %s; the stored matrix is incomplete, so there is no baseline.", s.Leader())
	if before, err := newGrid(d); err == nil {
		s.compare(before, after)
	}
	if s.Winner != nil {
		s.Summary += " Hypothetical margin " + decimal(s.Margin) + "."
	}
	return s, nil
}

func (s *Scenario) compare(before, after *grid) {
	s.Baseline = new(before.standing())
	s.WinnerChanged = new(!slices.Equal(before.leaders, after.leaders))
	changes := map[string]float64{}
	for i, option := range before.Options {
		changes[option] = round4(after.total[i] - before.total[i])
	}
	s.TotalChanges = &changes
	s.Summary = fmt.Sprintf("Winner unchanged: %s.", s.Leader())
	if *s.WinnerChanged {
		s.Summary = fmt.Sprintf("Winner changes from %s to %s.", s.Baseline.Leader(), s.Leader())
	}
}

func (d *Decision) reweigh(weights map[string]float64) error {
	if len(weights) == 0 {
		return errors.New("weights is empty: name at least one criterion, or leave it out")
	}
	partial := len(weights) < len(d.Criteria)
	given, rest := make([]float64, len(d.Criteria)), d.weights()
	named := map[int]string{}
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		j, err := d.findCriterion(name)
		if err != nil {
			return err
		}
		w := weights[name]
		switch {
		case named[j] != "":
			return fmt.Errorf("weights names the criterion '%s' twice, as '%s' and '%s'", d.Criteria[j].Name, named[j], name)
		case !(w >= 0) || math.IsInf(w, 0):
			return fmt.Errorf("the weight of '%s' must be a finite number, 0 or more, not %g", name, w)
		case partial && w > 1:
			return fmt.Errorf("the weight of '%s' is %g, but a weight is a share from 0 to 1 unless every criterion is named", name, w)
		}
		named[j], given[j], rest[j] = name, w, 0
	}
	sum, others := exactSum(given), exactSum(rest)
	switch {
	case math.IsNaN(sum) || math.IsInf(sum, 0):
		return errors.New("the sum of the weights overflows; only their ratios matter, so scale them down")
	case partial && sum > 1+1e-12:
		return fmt.Errorf("the weights sum to %g, but shares may sum to 1 at most unless every criterion is named", sum)
	case !partial && sum == 0:
		return errors.New("the weights are all 0: at least one must be above 0")
	}
	for j := range d.Criteria {
		switch {
		case !partial:
			d.Criteria[j].Weight = given[j] / sum
		case named[j] != "":
			d.Criteria[j].Weight = given[j]
		default:
			d.Criteria[j].Weight = rest[j] / others * max(0, 1-sum)
		}
	}
	return nil
}
