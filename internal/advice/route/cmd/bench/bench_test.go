package main

import (
	"math"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/advice/engine/enginetest"
)

func TestMeasures(t *testing.T) {
	if p, r, f1 := agreement([]string{"a", "b", "c"}, []string{"a"}); p != 1.0/3 || r != 1 || f1 != 0.5 {
		t.Errorf("got %v %v %v", p, r, f1)
	}
	var c calibration
	for i := range 4 {
		c.add(0.75, i > 0) // exactly calibrated
		c.add(1, i > 1)    // half too sure
	}
	if got := c.expectedError(); math.Abs(got-0.25) > 1e-12 {
		t.Errorf("calibration error %v", got)
	}
}

func TestAFailingEngineGetsNoFigures(t *testing.T) {
	empty := t.TempDir()
	set := engine.NewSet(engine.Config{Dir: empty, Getenv: enginetest.Getenv(enginetest.Reply(t, 401, "no").Env())})
	got := routingTable(t.Context(), []contender{{"words", engine.Embedded, set, nil}, {"jev", engine.Jev, set, nil}}, empty)
	if len(got.Rows) != 1 || !strings.Contains(markdown([]*table{got}), "skipped: jev (it failed") {
		t.Errorf("got %+v", got)
	}
}
