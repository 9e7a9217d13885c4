package matrix

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
)

// Limits on a simulation.
const (
	MaxSimulations   = 50_000
	MaxConcentration = 10_000
)

// Settings control the Monte Carlo simulation.
type Settings struct {
	// Simulations is how many runs to make; 0 skips the simulation.
	Simulations int `json:"simulations"`
	// Seed is an integer of any size.
	Seed json.Number `json:"seed"`
	// ScoreNoise is the most that a run moves each score, up or down.
	ScoreNoise float64 `json:"score_noise"`
	// WeightConcentration is the Dirichlet concentration: higher keeps a run's
	// weights closer to the stated ones.
	WeightConcentration float64 `json:"weight_concentration"`
}

// DefaultSettings are the settings behind every exported record.
func DefaultSettings() Settings {
	return Settings{Simulations: 2000, Seed: "7", ScoreNoise: 1, WeightConcentration: 20}
}

// Check names the first setting that is out of range.
func (s Settings) Check() error {
	switch {
	case s.Simulations < 0 || s.Simulations > MaxSimulations:
		return fmt.Errorf("simulations must be from 0 to %d, not %d", MaxSimulations, s.Simulations)
	case !(s.ScoreNoise >= 0 && s.ScoreNoise <= MaxScore):
		return fmt.Errorf("score_noise must be a number from 0 to %d, not %g", MaxScore, s.ScoreNoise)
	case !(s.WeightConcentration > 0 && s.WeightConcentration <= MaxConcentration):
		return fmt.Errorf("weight_concentration must be a number above 0 and at most %d, not %g", MaxConcentration, s.WeightConcentration)
	}
	_, err := parseSeed(s.Seed)
	return err
}

// A MonteCarlo is how the options fared with weights and scores perturbed.
type MonteCarlo struct {
	Settings
	WeightSpread     map[string]float64   `json:"weight_spread_sd"`
	Options          map[string]Simulated `json:"options"`
	MostLikelyWinner string               `json:"most_likely_winner"`
}

// A Simulated is one option's results over all runs.
type Simulated struct {
	RankAcceptability []float64 `json:"rank_acceptability"`
	WinProbability    float64   `json:"win_probability"`
	ExpectedRank      float64   `json:"expected_rank"`
	TotalP05          float64   `json:"total_p05"`
	TotalMedian       float64   `json:"total_median"`
	TotalP95          float64   `json:"total_p95"`
}

// A simulation holds the state of the runs. The order of its draws is fixed:
// each run takes one gamma variate per criterion, then one uniform per cell,
// option by option. Its memory is one float64 per option per run.
type simulation struct {
	*grid
	random   *generator
	settings Settings
	gammas   []gamma
	drawn    []float64   // this run's weights
	sums     []float64   // this run's totals
	places   []int       // this run's options, best first
	totals   [][]float64 // by option, then run
	credit   [][]float64 // by option, then place
}

func (g *grid) newSimulation(settings Settings) (*simulation, error) {
	seed, err := parseSeed(settings.Seed)
	if err != nil {
		return nil, err
	}
	settings.Seed = json.Number(seed.String())
	m := len(g.Options)
	s := &simulation{
		grid: g, random: newGenerator(seedKey(seed)), settings: settings,
		drawn: make([]float64, len(g.weight)), sums: make([]float64, m), places: append([]int(nil), g.order...),
	}
	for _, w := range g.weight {
		s.gammas = append(s.gammas, newGamma(settings.WeightConcentration*w))
	}
	for range m {
		s.totals = append(s.totals, make([]float64, settings.Simulations))
		s.credit = append(s.credit, make([]float64, m))
	}
	return s, nil
}

func (g *grid) simulate(ctx context.Context, settings Settings) (*MonteCarlo, error) {
	s, err := g.newSimulation(settings)
	if err != nil {
		return nil, err
	}
	for run := range settings.Simulations {
		if run%64 == 0 && ctx.Err() != nil {
			return nil, fmt.Errorf("the analysis was stopped: %w", ctx.Err())
		}
		s.drawWeights()
		s.drawTotals(run)
		s.creditPlaces()
	}
	return s.result(), nil
}

func (s *simulation) drawWeights() {
	for j, ga := range s.gammas {
		s.drawn[j] = ga.draw(s.random)
	}
	sum := exactSum(s.drawn)
	if !(sum > 0) || math.IsInf(sum, 0) {
		copy(s.drawn, s.weight)
		return
	}
	for j := range s.drawn {
		s.drawn[j] /= sum
	}
}

func (s *simulation) drawTotals(run int) {
	random, noise, weights := s.random, s.settings.ScoreNoise, s.drawn
	for i, row := range s.score {
		total := 0.0
		for j, score := range row {
			if noise > 0 {
				score += float64(noise * (float64(2*random.uniform()) - 1))
				score = min(max(score, 0), MaxScore)
			}
			total += float64(weights[j] * score)
		}
		s.sums[i], s.totals[i][run] = total, total
	}
}

// creditPlaces shares each place equally among the options that tie for it.
func (s *simulation) creditPlaces() {
	places, sums := s.places, s.sums
	// Insertion sort: the order of the previous run is nearly right.
	for p, i := range places {
		for ; p > 0 && sums[places[p-1]] < sums[i]; p-- {
			places[p] = places[p-1]
		}
		places[p] = i
	}
	tol := tolerance(sums[places[0]])
	for first, end := 0, 0; first < len(places); first = end {
		for end = first + 1; end < len(places) && sums[places[first]]-sums[places[end]] <= tol; {
			end++
		}
		share := 1 / float64(end-first)
		for _, i := range places[first:end] {
			for p := first; p < end; p++ {
				s.credit[i][p] += share
			}
		}
	}
}

func (s *simulation) result() *MonteCarlo {
	settings := s.settings
	mc := &MonteCarlo{Settings: settings, WeightSpread: map[string]float64{}, Options: map[string]Simulated{}}
	for _, c := range s.Criteria {
		mc.WeightSpread[c.Name] = round4(math.Sqrt(max(0, c.Weight*(1-c.Weight)) / (settings.WeightConcentration + 1)))
	}
	best := -1.0
	for i, option := range s.Options {
		shares, expected := s.credit[i], 0.0
		for p, credit := range shares {
			share := credit / float64(settings.Simulations)
			expected += float64(float64(p+1) * share)
			shares[p] = round4(share)
		}
		mc.Options[option] = Simulated{
			RankAcceptability: shares,
			WinProbability:    shares[0],
			ExpectedRank:      round4(expected),
			TotalMedian:       round4(quantile(s.totals[i], 0.5)),
			TotalP05:          round4(quantile(s.totals[i], 0.05)),
			TotalP95:          round4(quantile(s.totals[i], 0.95)),
		}
		if shares[0] > best {
			best, mc.MostLikelyWinner = shares[0], option
		}
	}
	return mc
}
