package main

import (
	"math"
	"testing"

	"github.com/interlock/interlock/internal/advice/engine/match"
)

func TestEstimateRecoversKnownOdds(t *testing.T) {
	var examples []example
	for i := range 4000 {
		examples = append(examples, example{[]match.Features{{1}, {}}, i % 4 / 3}) // right three times in four
	}
	if w := estimate(examples); math.Abs(w[0]-math.Log(3)) > 1e-3 || w[1] != 0 {
		t.Errorf("got %v", w)
	}
}
