package signals

import (
	"fmt"
	"math"
	"slices"
)

// Stalls returns one sentence for each sign that a refactor has stopped
// shipping. Two or more make a stalled refactor. They never change a verdict.
func (s Signals) Stalls() []string {
	found := []string{}
	for _, sign := range []struct {
		value, limit float64
		text         string
	}{
		{s.ShipGapDays, 3, "Nothing has shipped for %g days (>= %g)."},
		{s.RefactorCommitsRatio, 0.55, "The share of commits that only refactor is %g (>= %g)."},
		{s.TodoGrowthRatio, 0.3, "TODOs have grown by a ratio of %g (>= %g)."},
		{s.ChurnRatio, 0.35, "The share of code being rewritten is %g (>= %g)."},
	} {
		if sign.value >= sign.limit {
			found = append(found, fmt.Sprintf(sign.text, sign.value, sign.limit))
		}
	}
	return found
}

// Risk is an advisory score, from 0 to 100, of time going into work that does not ship.
type Risk struct {
	Score int `json:"score"`
	// Reasons holds the five largest contributions, largest first.
	Reasons   []string  `json:"reasons"`
	Breakdown Breakdown `json:"breakdown"`
}

// Breakdown holds the parts that add up to a Risk's score.
type Breakdown struct {
	TimeSink      int `json:"timeSink"`
	Amplification int `json:"amplification"`
	Rework        int `json:"rework"`
	Smells        int `json:"smells"`
	// Adjust is always 0; clients expect the key.
	Adjust int `json:"adjust"`
}

type step struct {
	from   float64
	points int
}

// reached returns the points of the first step that value reaches.
func reached(value float64, steps ...step) int {
	for _, s := range steps {
		if value >= s.from {
			return s.points
		}
	}
	return 0
}

// Risk scores the signals.
func (s Signals) Risk() Risk {
	type row struct {
		part   *int
		limit  int
		points int
		text   string
	}
	var b Breakdown
	undecided := 0
	if s.DecisionFileMissing {
		undecided = 8
	}
	rows := []row{
		{&b.TimeSink, 35, reached(s.RefactorDays, step{14, 25}, step{10, 18}, step{7, 10}), "The refactor has run for a long time"},
		{&b.TimeSink, 35, reached(s.ShipGapDays, step{10, 10}, step{7, 5}), "Nothing has shipped for a long time"},
		{&b.TimeSink, 35, undecided, "No decision record sets the scope"},
		{&b.Amplification, 25, reached(math.Round(10*s.RefactorCommitsRatio), step{8, 18}, step{6, 12}, step{4, 6}), "Many commits only refactor"},
		{&b.Amplification, 25, reached(math.Round(20*s.ChurnRatio), step{16, 10}, step{12, 7}, step{8, 4}), "Changes spread widely"},
		{&b.Rework, 15, reached(s.ChurnRatio, step{0.5, 15}, step{0.35, 10}, step{0.2, 5}), "The same code keeps being rewritten"},
		{&b.Smells, 10, reached(s.TodoGrowthRatio, step{0.3, 3}) + reached(s.RefactorCommitsRatio, step{0.6, 3}) +
			reached(s.ChurnRatio, step{0.4, 2}), "Loose ends are piling up"},
	}
	slices.SortStableFunc(rows, func(x, y row) int { return y.points - x.points })
	reasons := []string{}
	for _, r := range rows {
		*r.part = min(*r.part+r.points, r.limit)
		if r.points > 0 && len(reasons) < 5 {
			reasons = append(reasons, fmt.Sprintf("%s (+%d)", r.text, r.points))
		}
	}
	return Risk{b.TimeSink + b.Amplification + b.Rework + b.Smells, reasons, b}
}
