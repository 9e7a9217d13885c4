package matrix

import (
	"flag"
	"math"
	"math/big"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "300")
	os.Exit(m.Run())
}

// step is just over the error of a threshold that is reported to 4 decimals.
const step = 6e-5

// won draws a decision that has a winner, and analyses it.
func won(t *rapid.T) (*Decision, *Analysis) {
	cs := criteria(rapid.SliceOfN(rapid.Float64Range(0.05, 10), 2, 6).Draw(t, "weights")...)
	for j := range cs {
		cs[j].HigherIsBetter = rapid.Bool().Draw(t, "higher")
	}
	score := rapid.Map(rapid.IntRange(0, 100), func(n int) float64 { return float64(n*37%101) / 10 })
	d := build(t, cs, rapid.SliceOfN(rapid.SliceOfN(score, len(cs), len(cs)), 2, 6).Draw(t, "scores")...)
	a := mustAnalyze(t, d, Settings{Seed: "0", WeightConcentration: 1})
	if a.Winner == nil {
		t.Skip("a tie")
	}
	return d, a
}

// lead is how far winner is ahead of rival, by plain arithmetic that shares
// nothing with the code under test. With rival "" it is the lead over them all.
func lead(d *Decision, winner, rival string) float64 {
	total := func(option string) (sum float64) {
		for _, c := range d.Criteria {
			score := d.Scores[option][c.Name].Score
			if !c.HigherIsBetter {
				score = 10 - score
			}
			sum += c.Weight * score
		}
		return sum
	}
	least := math.Inf(1)
	for _, option := range d.Options {
		if option == rival || rival == "" && option != winner {
			least = min(least, total(winner)-total(option))
		}
	}
	return least
}

func withWeight(d *Decision, j int, w float64) *Decision {
	moved := *d
	moved.Criteria = slices.Clone(d.Criteria)
	for k := range moved.Criteria {
		moved.Criteria[k].Weight *= (1 - w) / (1 - d.Criteria[j].Weight)
	}
	moved.Criteria[j].Weight = w
	return &moved
}

func TestWeightThresholds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, a := won(t)
		for j, s := range a.Sensitivity {
			if s.Flip != s.Below && s.Flip != s.Above || s.Decisive != (s.Below != nil || s.Above != nil) {
				t.Fatalf("%+v: the flip is not one of the bounds", s)
			}
			for side, flip := range []*WeightFlip{s.Below, s.Above} {
				if flip == nil {
					if lead(withWeight(d, j, float64(side)), *a.Winner, "") < -1e-7 {
						t.Fatalf("%s flips by weight %d, unreported", s.Criterion, side)
					}
					continue
				}
				outward := float64(2*side-1) * step
				if lead(withWeight(d, j, flip.FlipWeight+outward), *a.Winner, flip.NewWinner) >= 0 {
					t.Fatalf("%s: the winner holds past %+v", s.Criterion, flip)
				}
				if flip.distance > 2*step && lead(withWeight(d, j, flip.FlipWeight-outward), *a.Winner, "") <= 0 {
					t.Fatalf("%s: the winner falls short of %+v", s.Criterion, flip)
				}
				if flip.distance < s.Flip.distance {
					t.Fatalf("%s: %+v is nearer than %+v", s.Criterion, flip, s.Flip)
				}
			}
		}
	})
}

func TestScoreThresholds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, a := won(t)
		leadWith := func(at CellRef, score float64, winner string) float64 {
			defer func(old Cell) { d.Scores[at.Option][at.Criterion] = old }(d.Scores[at.Option][at.Criterion])
			d.Scores[at.Option][at.Criterion] = Cell{Score: score}
			return lead(d, winner, "")
		}
		reported := map[CellRef]bool{}
		for _, f := range a.ScoreSensitivity.MostFragile {
			reported[f.CellRef] = true
			if f.FlipScore == 0 && f.Direction == "below" || f.FlipScore == 10 && f.Direction == "above" {
				if math.Abs(leadWith(f.CellRef, f.FlipScore, *a.Winner)) < 1e-12 {
					t.Fatalf("no score lies past %+v", f)
				}
			}
			outward := step
			if f.Direction == "below" {
				outward = -step
			}
			if leadWith(f.CellRef, f.FlipScore+outward, *a.Winner) >= 0 || leadWith(f.CellRef, f.FlipScore+outward, f.NewWinner) < -1e-9 {
				t.Fatalf("no change of winner past %+v", f)
			}
			if leadWith(f.CellRef, f.FlipScore-outward, *a.Winner) <= 0 {
				t.Fatalf("the winner falls short of %+v", f)
			}
		}
		for _, option := range d.Options {
			for _, c := range d.Criteria {
				at := CellRef{option, c.Name}
				if !reported[at] && min(leadWith(at, 0, *a.Winner), leadWith(at, 10, *a.Winner)) < -1e-9 {
					t.Fatalf("%s can flip, unreported", at)
				}
			}
		}
	})
}

func TestExactSum(t *testing.T) {
	if got := exactSum([]float64{1e16, 1, 1e-16}); got != 1e16+2 {
		t.Errorf("a halfway case gave %f", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.Float64Range(-1e30, 1e30)).Draw(t, "values")
		exact := new(big.Float).SetPrec(2200)
		for _, v := range values {
			exact.Add(exact, big.NewFloat(v))
		}
		if want, _ := exact.Float64(); exactSum(values) != want {
			t.Fatalf("got %v, want %v", exactSum(values), want)
		}
	})
}

func TestQuantile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Map(rapid.IntRange(0, 30), func(n int) float64 { return float64(n) })
		values, q := rapid.SliceOfN(value, 1, 200).Draw(t, "values"), rapid.Float64Range(0, 1).Draw(t, "q")
		sorted, h := slices.Sorted(slices.Values(values)), float64(len(values)-1)*q
		low, high := sorted[int(h)], sorted[int(math.Ceil(h))]
		if got, want := quantile(values, q), low+(high-low)*(h-math.Floor(h)); math.Abs(got-want) > 1e-9 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
