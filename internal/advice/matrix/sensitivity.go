package matrix

import (
	"cmp"
	"math"
	"slices"
)

// A WeightSensitivity says how the outcome depends on one criterion's weight,
// with the other weights keeping their proportions.
type WeightSensitivity struct {
	Criterion string  `json:"criterion"`
	Weight    float64 `json:"weight"`
	Decisive  bool    `json:"decisive"`
	// Flip is the nearer of Below and Above.
	Flip *WeightFlip `json:"flip"`
	// TieBreak is absent with a winner, and null in a tie that this weight cannot break.
	TieBreak **TieBreak `json:"tie_break,omitempty"`
	// Below and Above bound the weights at which the winner holds; nil is no bound.
	Below *WeightFlip `json:"-"`
	Above *WeightFlip `json:"-"`
}

// A WeightFlip is a weight at which another option takes over.
type WeightFlip struct {
	FlipWeight   float64 `json:"flip_weight"`
	Direction    string  `json:"direction"`
	NewWinner    string  `json:"new_winner"`
	WeightChange float64 `json:"weight_change"`
	WithinBand   bool    `json:"within_50pct_band"`

	distance float64 // unrounded
}

// A TieBreak says which leaders gain when a weight moves.
type TieBreak struct {
	RaiseFavors     []string           `json:"raise_weight_favors"`
	LowerFavors     []string           `json:"lower_weight_favors"`
	EffectiveScores map[string]float64 `json:"effective_scores"`
}

// A ScoreSensitivity lists the cells that could change the winner alone.
type ScoreSensitivity struct {
	FlippableCells *int        `json:"flippable_cells"`
	CellsTotal     int         `json:"cells_total"`
	MostFragile    []ScoreFlip `json:"most_fragile"`
	Note           string      `json:"note,omitempty"`
}

// A ScoreFlip is a raw score at which another option takes over.
type ScoreFlip struct {
	CellRef
	CurrentScore float64 `json:"current_score"`
	FlipScore    float64 `json:"flip_score"`
	Direction    string  `json:"direction"`
	ChangeNeeded float64 `json:"change_needed"`
	NewWinner    string  `json:"new_winner"`
	Within1pt    bool    `json:"within_1pt"`
	Rationale    string  `json:"rationale"`

	distance float64 // to 9 decimals, so that float noise does not decide the order
}

// A Profile is an option's best and worst criterion, unless all are equal.
type Profile struct {
	Uniform        bool        `json:"uniform"`
	EffectiveScore *float64    `json:"effective_score,omitempty"`
	Best           *NamedScore `json:"best_criterion"`
	Worst          *NamedScore `json:"worst_criterion"`
}

// A NamedScore is an effective score on a criterion.
type NamedScore struct {
	Name           string  `json:"name"`
	EffectiveScore float64 `json:"effective_score"`
}

func (g *grid) weightSensitivity(j int) WeightSensitivity {
	s := WeightSensitivity{Criterion: g.Criteria[j].Name, Weight: round4(g.weight[j])}
	if g.tie() {
		tieBreak := g.tieBreak(j)
		s.TieBreak, s.Decisive = &tieBreak, tieBreak != nil
		return s
	}
	keepNearer := func(kept **WeightFlip, flip *WeightFlip) {
		if *kept == nil || flip.distance < (*kept).distance {
			*kept = flip
		}
	}
	for rival := range g.Options {
		flip := g.weightFlip(j, rival)
		if flip == nil {
			continue
		}
		keepNearer(&s.Flip, flip)
		if flip.Direction == "decrease" {
			keepNearer(&s.Below, flip)
		} else {
			keepNearer(&s.Above, flip)
		}
	}
	s.Decisive = s.Flip != nil
	return s
}

// weightFlip finds the weight of criterion j at which rival draws level with
// the winner. At weight w the winner leads by w*here + (1-w)*elsewhere.
func (g *grid) weightFlip(j, rival int) *WeightFlip {
	ours, theirs := g.score[g.winner()], g.score[rival]
	terms := slices.Clone(g.weight)
	terms[j] = 0
	others := exactSum(terms) // 1-weight[j] would lose a small remainder
	for k := range terms {
		terms[k] = terms[k] / others * (ours[k] - theirs[k])
	}
	here, elsewhere := ours[j]-theirs[j], exactSum(terms)

	var direction string
	switch {
	case elsewhere < -scoreEpsilon:
		direction = "decrease"
	case here < -scoreEpsilon:
		direction = "increase"
	default:
		return nil
	}
	level := min(max(elsewhere/(elsewhere-here), 0), 1)
	change := level - g.weight[j]
	return &WeightFlip{
		FlipWeight:   round4(level),
		Direction:    direction,
		NewWinner:    g.Options[rival],
		WeightChange: round4(change),
		WithinBand:   math.Abs(change) <= float64(0.5*g.weight[j])+1e-12,
		distance:     math.Abs(change),
	}
}

func (g *grid) tieBreak(j int) *TieBreak {
	lowest, highest := math.Inf(1), math.Inf(-1)
	for _, i := range g.leaders {
		lowest, highest = min(lowest, g.score[i][j]), max(highest, g.score[i][j])
	}
	if highest-lowest <= scoreEpsilon {
		return nil
	}
	t := &TieBreak{EffectiveScores: map[string]float64{}}
	for _, i := range g.leaders {
		score := g.score[i][j]
		t.EffectiveScores[g.Options[i]] = round4(score)
		if highest-score <= scoreEpsilon {
			t.RaiseFavors = append(t.RaiseFavors, g.Options[i])
		}
		if score-lowest <= scoreEpsilon {
			t.LowerFavors = append(t.LowerFavors, g.Options[i])
		}
	}
	return t
}

// scoreFlips lists every flippable cell: the smallest change first, and among
// equal changes the winner's cells, then input order.
func (g *grid) scoreFlips() []ScoreFlip {
	flips := g.appendScoreFlips([]ScoreFlip{}, g.winner())
	for i := range g.Options {
		if i != g.winner() {
			flips = g.appendScoreFlips(flips, i)
		}
	}
	slices.SortStableFunc(flips, func(a, b ScoreFlip) int { return cmp.Compare(a.distance, b.distance) })
	return flips
}

func (g *grid) appendScoreFlips(flips []ScoreFlip, i int) []ScoreFlip {
	// A rival must gain its gap to the winner; the winner must lose its margin.
	rises, successor, gap := true, i, g.total[g.winner()]-g.total[i]
	if i == g.winner() {
		rises, successor, gap = false, g.runnerUp(), g.total[g.runnerUp()]-g.total[i]
	}
	for j, c := range g.Criteria {
		level := g.score[i][j] + gap/g.weight[j]
		// No score lies past the end of the scale, on whichever side rounding puts it.
		pastTop, pastBottom := level >= MaxScore-scoreEpsilon, level <= scoreEpsilon
		if rises && pastTop || !rises && pastBottom {
			continue
		}
		direction := "below"
		if rises == c.HigherIsBetter {
			direction = "above"
		}
		cell := g.Scores[g.Options[i]][c.Name]
		threshold := c.effective(level)
		change := math.Abs(threshold - cell.Score)
		flips = append(flips, ScoreFlip{
			CellRef:      CellRef{g.Options[i], c.Name},
			CurrentScore: round4(cell.Score),
			FlipScore:    round4(threshold),
			Direction:    direction,
			ChangeNeeded: round4(change),
			NewWinner:    g.Options[successor],
			Within1pt:    change <= 1+1e-12,
			Rationale:    cell.Rationale,
			distance:     round(change, 9),
		})
	}
	return flips
}

func (g *grid) profile(i int) Profile {
	row := g.score[i]
	highest, lowest := slices.Max(row), slices.Min(row)
	if highest-lowest <= scoreEpsilon {
		return Profile{Uniform: true, EffectiveScore: new(round4(row[0]))}
	}
	named := func(score float64) *NamedScore {
		return &NamedScore{g.Criteria[slices.Index(row, score)].Name, round4(score)}
	}
	return Profile{Best: named(highest), Worst: named(lowest)}
}
