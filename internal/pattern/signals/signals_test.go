package signals_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/pattern/signals"
)

func TestMistakesAreNamed(t *testing.T) {
	for raw, want := range map[string]string{
		`{"files_touched":"40"}`:                                      "signals.files_touched must be a number of 0 or more, not a string",
		`{"files_touched":-1}`:                                        "not -1",
		`{"files_touched":null}`:                                      "not null",
		`{"diff_lines_total":1e999}`:                                  "signals.diff_lines_total must be a number",
		`{"touches_lockfile":1}`:                                      "signals.touches_lockfile must be true or false",
		`{"touched_paths":["a",2]}`:                                   "an array of strings",
		`{"filesTouched":40}`:                                         `signals.filesTouched is not a signal: did you mean "files_touched"?`,
		`{"files_tuoched":40}`:                                        `"files_touched"?`,
		`{"Files-Touched":40}`:                                        `"files_touched"?`,
		`{"filesChanged":40}`:                                         `"files_touched"?`,
		`{"files_touched":1,"diffLines":9000}`:                        `"diff_lines_total"?`,
		`{"files_touched":40,"files_touched":1}`:                      "duplicate key",
		`"files_touched=40"`:                                          "signals must be an object",
		`{"ticket":"A-1","lines_deleted":3,"todo_growth_ratio":-0.2}`: "",
	} {
		_, err := signals.Parse([]byte(raw))
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("Parse(%s): %v; want %q", raw, err, want)
		}
	}
}

func TestRisk(t *testing.T) {
	for _, c := range []struct {
		s      signals.Signals
		want   signals.Breakdown
		points string
		stalls int
	}{
		{signals.Signals{}, signals.Breakdown{}, "", 0},
		{signals.Signals{RefactorDays: 7, ShipGapDays: 3, RefactorCommitsRatio: 0.35, ChurnRatio: 0.2},
			signals.Breakdown{TimeSink: 10, Amplification: 6, Rework: 5}, "(+10)(+6)(+5)", 1},
		{signals.Signals{RefactorDays: 10, ShipGapDays: 7, RefactorCommitsRatio: 0.55, ChurnRatio: 0.375},
			signals.Breakdown{TimeSink: 23, Amplification: 16, Rework: 10}, "(+18)(+12)(+10)(+5)(+4)", 3},
		{signals.Signals{RefactorDays: 14, ShipGapDays: 10, DecisionFileMissing: true, RefactorCommitsRatio: 1, ChurnRatio: 2, TodoGrowthRatio: 0.3},
			signals.Breakdown{TimeSink: 35, Amplification: 25, Rework: 15, Smells: 8}, "(+25)(+18)(+15)(+10)(+10)", 4},
	} {
		risk, points := c.s.Risk(), ""
		for _, reason := range risk.Reasons {
			points += reason[strings.LastIndex(reason, "("):]
		}
		sum := c.want.TimeSink + c.want.Amplification + c.want.Rework + c.want.Smells
		if risk.Breakdown != c.want || risk.Score != sum || points != c.points || len(c.s.Stalls()) != c.stalls {
			t.Errorf("%+v: got %+v and stalls %q", c.s, risk, c.s.Stalls())
		}
	}
}
