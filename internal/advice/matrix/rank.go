package matrix

import (
	"cmp"
	"slices"
	"strings"
)

// scoreEpsilon is the smallest difference between scores that counts as one.
const scoreEpsilon = 1e-8

// A Ranked is one line of a ranking. Options that tie share a rank.
type Ranked struct {
	Rank   int     `json:"rank"`
	Option string  `json:"option"`
	Total  float64 `json:"total"`
}

// A Standing is the order of the options. It has a winner or a tie, never both.
type Standing struct {
	Winner  *string  `json:"winner"`
	Tied    []string `json:"tied"`
	Ranking []Ranked `json:"ranking"`
}

// Leader names the winner, or the tie.
func (s Standing) Leader() string { return leader(s.Winner, s.Tied) }

// Leader names the winner, or the tie.
func (s Summary) Leader() string { return leader(s.Winner, s.Tied) }

func leader(winner *string, tied []string) string {
	if winner != nil {
		return *winner
	}
	return "a tie (" + strings.Join(tied, ", ") + ")"
}

// effective turns a raw score into one where higher is better, and back.
func (c Criterion) effective(score float64) float64 {
	if c.HigherIsBetter {
		return score
	}
	return MaxScore - score
}

// A grid is a complete decision as numbers, ranked.
type grid struct {
	*Decision
	weight  []float64
	score   [][]float64 // effective, by option and then criterion
	total   []float64
	order   []int // options, best first; input order among equals
	leaders []int // in input order
}

func newGrid(d *Decision) (*grid, error) {
	if err := d.requireComplete(); err != nil {
		return nil, err
	}
	g := &grid{Decision: d, weight: d.weights()}
	for i, option := range d.Options {
		row := make([]float64, len(d.Criteria))
		for j, c := range d.Criteria {
			row[j] = c.effective(d.Scores[option][c.Name].Score)
		}
		g.score = append(g.score, row)
		g.total = append(g.total, d.total(option))
		g.order = append(g.order, i)
	}
	slices.SortStableFunc(g.order, func(a, b int) int { return cmp.Compare(g.total[b], g.total[a]) })
	top := g.total[g.order[0]]
	for i, total := range g.total {
		if top-total <= tolerance(top) {
			g.leaders = append(g.leaders, i)
		}
	}
	return g, nil
}

// total is an option's weighted sum over its scored cells.
func (d *Decision) total(option string) float64 {
	terms := make([]float64, 0, len(d.Criteria))
	for _, c := range d.Criteria {
		if cell, ok := d.Scores[option][c.Name]; ok {
			terms = append(terms, c.Weight*c.effective(cell.Score))
		}
	}
	return exactSum(terms)
}

// tolerance is how close two totals must be to tie, given the highest.
func tolerance(top float64) float64 { return float64(1e-9 * max(top, 1)) }

func (g *grid) tie() bool     { return len(g.leaders) > 1 }
func (g *grid) winner() int   { return g.order[0] }
func (g *grid) runnerUp() int { return g.order[1] }

func (g *grid) margin() float64 {
	if g.tie() {
		return 0
	}
	return round4(g.total[g.winner()] - g.total[g.runnerUp()])
}

func (g *grid) standing() Standing {
	s := Standing{Tied: []string{}}
	if g.tie() {
		for _, i := range g.leaders {
			s.Tied = append(s.Tied, g.Options[i])
		}
	} else {
		s.Winner = new(g.Options[g.winner()])
	}
	tol := tolerance(g.total[g.order[0]])
	for place, i := range g.order {
		rank := place + 1
		if place > 0 && g.total[g.order[place-1]]-g.total[i] <= tol {
			rank = s.Ranking[place-1].Rank
		}
		s.Ranking = append(s.Ranking, Ranked{rank, g.Options[i], round4(g.total[i])})
	}
	return s
}
