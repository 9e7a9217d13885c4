package matrix

import (
	"context"
	"time"
)

// The verdicts of an analysis.
const (
	Robust  = "robust"
	Fragile = "fragile"
	Tie     = "tie"
)

// minWinShare is the share of simulations that a robust winner takes.
const minWinShare = 0.8

// An Analysis is the outcome of a complete decision and how firmly it holds.
type Analysis struct {
	DecisionID string `json:"decision_id"`
	Question   string `json:"question"`
	Standing
	RunnerUp         *string             `json:"runner_up"`
	Margin           float64             `json:"margin"`
	Sensitivity      []WeightSensitivity `json:"sensitivity"`
	DecisiveCriteria []string            `json:"decisive_criteria"`
	ScoreSensitivity ScoreSensitivity    `json:"score_sensitivity"`
	MonteCarlo       *MonteCarlo         `json:"monte_carlo"`
	Profiles         map[string]Profile  `json:"strengths_weaknesses"`
	Robustness       string              `json:"robustness"`
	Checks           *Checks             `json:"robustness_checks"`
	Recommendation   string              `json:"recommendation"`
}

// Checks are the three tests that a robust winner passes.
type Checks struct {
	Weights struct {
		Passed          bool     `json:"passed"`
		Rule            string   `json:"rule"`
		FailingCriteria []string `json:"failing_criteria"`
	} `json:"weights"`
	Scores struct {
		Passed       bool     `json:"passed"`
		Rule         string   `json:"rule"`
		FailingCells []string `json:"failing_cells"`
	} `json:"scores"`
	MonteCarlo struct {
		Passed         *bool    `json:"passed"` // nil when the simulation was skipped
		Rule           string   `json:"rule"`
		WinProbability *float64 `json:"win_probability"`
	} `json:"monte_carlo"`
}

// Analyze ranks a complete decision and tests the result. It lists every
// flippable cell; see Brief. It stops early when ctx is done.
func Analyze(ctx context.Context, d *Decision, settings Settings) (*Analysis, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	g, err := newGrid(d)
	if err != nil {
		return nil, err
	}
	a := &Analysis{
		DecisionID: d.ID, Question: d.Question, Standing: g.standing(), Margin: g.margin(),
		DecisiveCriteria: []string{}, Profiles: map[string]Profile{},
		ScoreSensitivity: ScoreSensitivity{CellsTotal: d.CellsTotal(), MostFragile: []ScoreFlip{}},
	}
	if settings.Simulations > 0 {
		if a.MonteCarlo, err = g.simulate(ctx, settings); err != nil {
			return nil, err
		}
	}
	for j := range d.Criteria {
		s := g.weightSensitivity(j)
		a.Sensitivity = append(a.Sensitivity, s)
		if s.Decisive {
			a.DecisiveCriteria = append(a.DecisiveCriteria, s.Criterion)
		}
	}
	for i, option := range d.Options {
		a.Profiles[option] = g.profile(i)
	}
	if g.tie() {
		a.ScoreSensitivity.Note = "The leaders are level, so any change to one of their scores separates them."
		a.Robustness, a.Recommendation = Tie, a.adviseTie()
		return a, nil
	}
	flips := g.scoreFlips()
	a.ScoreSensitivity.MostFragile, a.ScoreSensitivity.FlippableCells = flips, new(len(flips))
	a.RunnerUp = new(d.Options[g.runnerUp()])
	a.Checks = a.check()
	a.Robustness = Fragile
	if a.Checks.Weights.Passed && a.Checks.Scores.Passed && !a.Checks.simulationFailed() {
		a.Robustness = Robust
	}
	a.Recommendation = a.advise()
	return a, nil
}

func (a *Analysis) check() *Checks {
	c := &Checks{}
	c.Weights.Rule = "The winner holds when any one weight moves by up to half of its value."
	c.Weights.FailingCriteria = []string{}
	for _, s := range a.Sensitivity {
		if s.Flip != nil && s.Flip.WithinBand {
			c.Weights.FailingCriteria = append(c.Weights.FailingCriteria, s.Criterion)
		}
	}
	c.Weights.Passed = len(c.Weights.FailingCriteria) == 0

	c.Scores.Rule = "The winner holds when any one score moves by up to 1 point."
	c.Scores.FailingCells = []string{}
	for _, flip := range a.ScoreSensitivity.MostFragile {
		if flip.Within1pt {
			c.Scores.FailingCells = append(c.Scores.FailingCells, flip.String())
		}
	}
	c.Scores.Passed = len(c.Scores.FailingCells) == 0

	c.MonteCarlo.Rule = "The winner comes first in at least 80% of the simulations."
	if a.MonteCarlo != nil {
		share := a.MonteCarlo.Options[*a.Winner].WinProbability
		c.MonteCarlo.WinProbability, c.MonteCarlo.Passed = &share, new(share >= minWinShare)
	}
	return c
}

func (c *Checks) simulationFailed() bool { return c.MonteCarlo.Passed != nil && !*c.MonteCarlo.Passed }

// Brief returns the analysis with only its five most fragile cells.
func (a *Analysis) Brief() *Analysis {
	brief := *a
	cells := a.ScoreSensitivity.MostFragile
	brief.ScoreSensitivity.MostFragile = cells[:min(len(cells), 5)]
	return &brief
}

// Conclude marks d as analysed at the given time, with a as the outcome.
func (d *Decision) Conclude(a *Analysis, now time.Time) {
	d.Analyzed = true
	d.Summary = &Summary{a.Winner, a.Tied, a.Margin, a.Robustness, Timestamp(now)}
}
