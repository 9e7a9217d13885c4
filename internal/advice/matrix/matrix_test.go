package matrix

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func mustAnalyze(t fataler, d *Decision, settings Settings) *Analysis {
	t.Helper()
	a, err := Analyze(context.Background(), d, settings)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return a
}

func names(prefix string, n int) []string {
	out := make([]string, n)
	for i := range out {
		out[i] = fmt.Sprint(prefix, i)
	}
	return out
}

func criteria(weights ...float64) []Criterion {
	out := make([]Criterion, len(weights))
	for j, name := range names("c", len(weights)) {
		out[j] = Criterion{name, weights[j], true}
	}
	return out
}

// build makes a complete decision whose options are o0, o1, ...
func build(t fataler, cs []Criterion, scores ...[]float64) *Decision {
	t.Helper()
	d, err := New("Which?", names("o", len(scores)), cs)
	if err != nil {
		t.Fatalf("%v", err)
	}
	for i, row := range scores {
		for j, score := range row {
			if _, err := d.Put(CellRef{d.Options[i], cs[j].Name}, Cell{Score: score}); err != nil {
				t.Fatalf("%v", err)
			}
		}
	}
	return d
}

func largest(t fataler, n int) *Decision {
	scores := make([][]float64, MaxOptions)
	for i := range scores {
		for j := range n {
			scores[i] = append(scores[i], float64((i*i*31+j*j*17+i*j)%1001)/100)
		}
	}
	return build(t, criteria(slices.Repeat([]float64{1}, n)...), scores...)
}

// sameJSON compares got, as JSON, with the JSON text want.
func sameJSON(t *testing.T, got any, want string) {
	t.Helper()
	text, err := json.Marshal(got)
	var a, b any
	if err := errors.Join(err, json.Unmarshal(text, &a), json.Unmarshal([]byte(want), &b)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(a, b) {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func TestWorkedExample(t *testing.T) {
	a := mustAnalyze(t, Demo(), DefaultSettings())
	sameJSON(t, a.Standing, `{"winner":"Postgres","tied":[],"ranking":[{"rank":1,"option":"Postgres","total":7.1},
		{"rank":2,"option":"DynamoDB","total":5.8},{"rank":3,"option":"MongoDB","total":5.6}]}`)
	sameJSON(t, []any{a.RunnerUp, a.Margin, a.Robustness, a.DecisiveCriteria, a.Checks.Weights.Passed, a.Checks.Scores.Passed, a.Checks.MonteCarlo.Passed},
		`["DynamoDB",1.3,"robust",["cost","scalability"],true,true,true]`)
	sameJSON(t, a.Sensitivity, `[
		{"criterion":"cost","weight":0.5,"decisive":true,"flip":
			{"flip_weight":0.1176,"direction":"decrease","new_winner":"DynamoDB","weight_change":-0.3824,"within_50pct_band":false}},
		{"criterion":"scalability","weight":0.3,"decisive":true,"flip":
			{"flip_weight":0.4717,"direction":"increase","new_winner":"DynamoDB","weight_change":0.1717,"within_50pct_band":false}},
		{"criterion":"team-familiarity","weight":0.2,"decisive":false,"flip":null}]`)

	var cells []string
	for _, f := range a.ScoreSensitivity.MostFragile {
		cells = append(cells, fmt.Sprint(f.String(), " ", f.CurrentScore, " ", f.Direction, " ", f.FlipScore, f.ChangeNeeded, " ", f.NewWinner))
	}
	sameJSON(t, []any{a.ScoreSensitivity.FlippableCells, a.ScoreSensitivity.CellsTotal, cells}, `[5,9,[
		"Postgres/cost 3 above 5.6 2.6 DynamoDB","DynamoDB/cost 6 below 3.4 2.6 DynamoDB","MongoDB/cost 5 below 2 3 MongoDB",
		"Postgres/scalability 6 below 1.6667 4.3333 DynamoDB","Postgres/team-familiarity 9 below 2.5 6.5 DynamoDB"]]`)
	sameJSON(t, a.MonteCarlo, `{"simulations":2000,"seed":7,"score_noise":1,"weight_concentration":20,"most_likely_winner":"Postgres",
		"weight_spread_sd":{"cost":0.1091,"scalability":0.1,"team-familiarity":0.0873},"options":{
		"Postgres":{"rank_acceptability":[0.929,0.058,0.013],"win_probability":0.929,"expected_rank":1.084,"total_p05":6.3832,"total_median":7.0878,"total_p95":7.8161},
		"MongoDB":{"rank_acceptability":[0.003,0.418,0.579],"win_probability":0.003,"expected_rank":2.576,"total_p05":4.9094,"total_median":5.6099,"total_p95":6.2683},
		"DynamoDB":{"rank_acceptability":[0.068,0.524,0.408],"win_probability":0.068,"expected_rank":2.34,"total_p05":4.6742,"total_median":5.7168,"total_p95":6.8627}}}`)
	sameJSON(t, a.Profiles["DynamoDB"], `{"uniform":false,"best_criterion":{"name":"scalability","effective_score":10},"worst_criterion":{"name":"cost","effective_score":4}}`)
	for _, part := range []string{"Choose Postgres (7.1 weighted) over DynamoDB (5.8); margin 1.3. ", "robust", "2.6", "0.1176", "0.4717", "flat monthly price", "92.9%", "6.8%"} {
		if !strings.Contains(a.Recommendation, part) {
			t.Errorf("no %q in %q", part, a.Recommendation)
		}
	}

	loose := DefaultSettings()
	loose.WeightConcentration = 2 // takes the branch for shapes below 1
	a = mustAnalyze(t, Demo(), loose)
	var figures []float64
	for _, option := range Demo().Options {
		figures = append(figures, a.MonteCarlo.Options[option].WinProbability, a.MonteCarlo.Options[option].ExpectedRank)
	}
	sameJSON(t, []any{figures, a.Robustness}, `[[0.741,1.3765,0.0055,2.3875,0.2535,2.236],"fragile"]`)
}

func TestDrawOrder(t *testing.T) {
	g, _ := newGrid(Demo())
	drawsAfter := func(runs int) (*simulation, int) {
		settings := DefaultSettings()
		s, err := g.newSimulation(settings)
		if err != nil {
			t.Fatal(err)
		}
		for run := range runs {
			s.drawWeights()
			s.drawTotals(run)
		}
		next, fresh, draws := s.random.uniform(), newGenerator([]uint32{7}), 0
		for fresh.uniform() != next {
			draws++
		}
		return s, draws
	}
	s, draws := drawsAfter(1)
	const want = "18 [0.5911515891 0.2504508407 0.1583975701] [6.6427731104 5.4562035473 5.3173216099]"
	if got := fmt.Sprintf("%d %.10f %.10f", draws, s.drawn, s.sums); got != want {
		t.Errorf("first run: %s, want %s", got, want)
	}
	if _, draws := drawsAfter(2000); draws != 36102 {
		t.Errorf("%d draws in all", draws)
	}
}

// The expected values are CPython's random.Random(seed).random().
func TestSeeds(t *testing.T) {
	for seed, want := range map[json.Number][]float64{
		"7":  {0.32383276483316237, 0.15084917392450192, 0.6509344730398537},
		"-7": {0.32383276483316237}, "7.0": {0.32383276483316237}, "0": {0.8444218515250481},
		"9007199254740993": {0.35215327374545125}, "1000000000000000000000000000000": {0.9341508484568806},
	} {
		n, err := parseSeed(seed)
		if err != nil {
			t.Fatal(err)
		}
		g := newGenerator(seedKey(n))
		for i, w := range want {
			if got := g.uniform(); got != w {
				t.Errorf("seed %s, draw %d: %v, want %v", seed, i, got, w)
			}
		}
	}
}

func TestTie(t *testing.T) {
	// The first two totals differ by rounding alone.
	d := build(t, criteria(1, 1, 1), []float64{0.1, 0.7, 5}, []float64{0.3, 0.5, 5}, []float64{1, 1, 1})
	a := mustAnalyze(t, d, Settings{Simulations: 10, Seed: "1", WeightConcentration: 1e-300})
	sameJSON(t, []any{a.Winner, a.RunnerUp, a.Tied, a.Margin, a.Robustness, a.Checks, a.DecisiveCriteria, a.ScoreSensitivity.FlippableCells},
		`[null,null,["o0","o1"],0,"tie",null,["c0","c1"],null]`)
	sameJSON(t, []int{a.Ranking[0].Rank, a.Ranking[1].Rank, a.Ranking[2].Rank}, `[1,1,3]`)
	sameJSON(t, a.Sensitivity[1:], `[{"criterion":"c1","weight":0.3333,"decisive":true,"flip":null,"tie_break":
		{"raise_weight_favors":["o0"],"lower_weight_favors":["o1"],"effective_scores":{"o0":0.7,"o1":0.5}}},
		{"criterion":"c2","weight":0.3333,"decisive":false,"flip":null,"tie_break":null}]`)
	// Every gamma variate underflows, so each run keeps the stated weights and ties.
	sameJSON(t, a.MonteCarlo.Options["o1"].RankAcceptability, `[0.5,0.5,0]`)
	sameJSON(t, a.Profiles["o2"], `{"uniform":true,"effective_score":1,"best_criterion":null,"worst_criterion":null}`)
	if !strings.HasPrefix(a.Recommendation, "No single winner: o0 and o1 tie at 1.9333.") {
		t.Error(a.Recommendation)
	}
}

func TestFragile(t *testing.T) {
	settings := DefaultSettings()
	settings.Simulations = 0
	a := mustAnalyze(t, build(t, criteria(1, 1, 1), []float64{6, 5, 5}, []float64{5, 5.5, 5}), settings)
	sameJSON(t, []any{a.Robustness, a.MonteCarlo, a.Checks.MonteCarlo.Passed, a.Checks.Weights.FailingCriteria, len(a.Checks.Scores.FailingCells), len(a.Brief().ScoreSensitivity.MostFragile)},
		`["fragile",null,null,["c0","c1"],6,5]`)
	if !strings.Contains(a.Recommendation, "FRAGILE") || !strings.Contains(a.Recommendation, "o0/c2 or 3 more") {
		t.Error(a.Recommendation)
	}
}

func TestThresholdAtTheEndOfTheScale(t *testing.T) {
	// At 0 on c1 the winner only ties, however the same weights are written.
	for _, cs := range [][]Criterion{criteria(3, 2), criteria(0.6, 0.4)} {
		a := mustAnalyze(t, build(t, cs, []float64{4, 7.5}, []float64{9, 5}), DefaultSettings())
		sameJSON(t, a.ScoreSensitivity.FlippableCells, `2`)
	}
}

func TestWhatIf(t *testing.T) {
	d := Demo()
	for _, c := range []struct {
		weights   map[string]float64
		overrides []Override
		want      string
	}{
		{map[string]float64{"scalability": 0.5}, nil, "Winner changes from Postgres to DynamoDB. Hypothetical margin 0.2143."},
		{nil, []Override{{CellRef{"postgres", " COST"}, 6}}, "Winner changes from Postgres to DynamoDB. Hypothetical margin 0.2."},
		{map[string]float64{"cost": 9, "scalability": 0, "team-familiarity": 0}, nil, "Winner unchanged: Postgres. Hypothetical margin 2.0."},
		{nil, []Override{{CellRef{"Postgres", "cost"}, 5.6}}, "Winner changes from Postgres to a tie (Postgres, DynamoDB)."},
	} {
		s, err := WhatIf(d, c.weights, c.overrides)
		if err != nil || s.Summary != c.want || *s.WinnerChanged != strings.Contains(c.want, "changes") {
			t.Errorf("got %+v, %v; want %s", s, err, c.want)
		}
	}
	if !reflect.DeepEqual(d, Demo()) {
		t.Error("the decision was changed")
	}
	delete(d.Scores["MongoDB"], "cost")
	s, err := WhatIf(d, nil, []Override{{CellRef{"MongoDB", "cost"}, 9}, {CellRef{"MongoDB", "cost"}, 0}})
	if err != nil {
		t.Fatal(err)
	}
	sameJSON(t, []any{s.Winner, s.Baseline, s.WinnerChanged, s.TotalChanges, s.Overrides[0].From, s.Overrides[1].From}, `["MongoDB",null,null,null,null,9]`)
}

func TestRefusals(t *testing.T) {
	start := func(options []string, cs []Criterion) error { _, err := New("q", options, cs); return err }
	whatIf := func(weights map[string]float64) error { _, err := WhatIf(Demo(), weights, nil); return err }
	put := func(score float64) error {
		_, err := Demo().Put(CellRef{"Postgres", "cost"}, Cell{Score: score})
		return err
	}
	_, unknown := Demo().Resolve(CellRef{"Oracle", "cost"})
	_, incomplete := Analyze(t.Context(), build(t, criteria(1, 1, 1, 1), nil, []float64{1}), DefaultSettings())
	two := names("o", 2)
	for want, err := range map[string]error{
		"at least 2 options":                  start(two[:1], criteria(1, 1)),
		"at most 200 options":                 start(names("o", 201), criteria(1, 1)),
		"at most 100 criteria":                start(two, criteria(slices.Repeat([]float64{1}, 101)...)),
		"'STRASSE' repeats 'Straße'":          start([]string{"Straße", " STRASSE "}, criteria(1, 1)),
		"name 2 of the options must not be":   start([]string{"a", " "}, criteria(1, 1)),
		"'c1' must be a finite number above":  start(two, criteria(1, math.NaN())),
		"above 0, not +Inf":                   start(two, criteria(1, math.Inf(1))),
		"above 0, not 0":                      start(two, criteria(1, 0)),
		"'c1' (1e-300) vanishes":              start(two, criteria(1e300, 1e-300)),
		"Postgres/cost must be a number from": put(math.NaN()),
		"not 10.01":                           put(10.01),
		"nothing to try":                      whatIf(nil),
		"weights is empty":                    whatIf(map[string]float64{}),
		"'cost' twice":                        whatIf(map[string]float64{"cost": 0.1, "Cost": 0.1}),
		"share from 0 to 1":                   whatIf(map[string]float64{"cost": 2}),
		"sum to 1.2":                          whatIf(map[string]float64{"cost": 0.6, "scalability": 0.6}),
		"all 0":                               whatIf(map[string]float64{"cost": 0, "scalability": 0, "team-familiarity": 0}),
		"overflows":                           whatIf(map[string]float64{"cost": 1e308, "scalability": 1e308, "team-familiarity": 1}),
		"simulations must be":                 Settings{Simulations: 50001}.Check(),
		"score_noise must be":                 Settings{ScoreNoise: math.NaN()}.Check(),
		"weight_concentration must be":        Settings{}.Check(),
		"seed must be an integer":             Settings{WeightConcentration: 1, Seed: "1.5"}.Check(),

		"Unknown option 'Oracle'. Valid options: Postgres, MongoDB, DynamoDB.":                           unknown,
		"Matrix incomplete: 7 of 8 cells still to score (o0/c0, o0/c1, o0/c2, o0/c3, o1/c1, o1/c2, ...)": incomplete,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	sameJSON(t, build(t, criteria(1e308, 1e308), nil, nil).weights(), `[0.5,0.5]`)
}

// expiring is a context that is cancelled once it has been asked a few times.
type expiring struct {
	context.Context
	asked int
}

func (c *expiring) Err() error {
	if c.asked++; c.asked > 3 {
		return context.Canceled
	}
	return nil
}

func TestCancelStopsSimulation(t *testing.T) {
	settings := DefaultSettings()
	settings.Simulations = MaxSimulations
	if _, err := Analyze(&expiring{Context: t.Context()}, largest(t, MaxCriteria), settings); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

// Memory grows with options times runs, and with the cells, never with their
// product. BenchmarkLimits measures both limits at once.
func TestMemoryIsBounded(t *testing.T) {
	for _, c := range []struct{ criteria, runs, megabytes int }{{2, MaxSimulations, 85}, {MaxCriteria, 200, 50}} {
		d := largest(t, c.criteria)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		mustAnalyze(t, d, Settings{Simulations: c.runs, Seed: "1", ScoreNoise: 0.01, WeightConcentration: MaxConcentration})
		runtime.ReadMemStats(&after)
		if used := int((after.TotalAlloc - before.TotalAlloc) / 1e6); used > c.megabytes {
			t.Errorf("%+v allocated %d MB", c, used)
		}
	}
}
