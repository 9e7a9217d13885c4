package matrix

import (
	"encoding/json"
	"os/exec"
	"slices"
	"testing"
	"time"
)

// BenchmarkSimulation sets the worked example's whole analysis beside its
// simulation alone in plain Python, taking the fastest round of each.
func BenchmarkSimulation(b *testing.B) {
	out, err := exec.CommandContext(b.Context(), "python3", "testdata/simulate.py", "40").Output()
	if err != nil {
		b.Skipf("needs python3: %v", err)
	}
	var python struct {
		Seconds float64
		Results [][]float64
	}
	if err := json.Unmarshal(out, &python); err != nil {
		b.Fatal(err)
	}
	d, fastest := Demo(), time.Hour
	var a *Analysis
	for b.Loop() {
		start := time.Now()
		a = mustAnalyze(b, d, DefaultSettings())
		fastest = min(fastest, time.Since(start))
	}
	for i, option := range d.Options {
		o := a.MonteCarlo.Options[option]
		if got := slices.Concat(o.RankAcceptability, []float64{o.TotalP05, o.TotalMedian, o.TotalP95}); !slices.Equal(got, python.Results[i]) {
			b.Fatalf("%s: %v here, %v in Python", option, got, python.Results[i])
		}
	}
	b.ReportMetric(fastest.Seconds()*1000, "go-ms")
	b.ReportMetric(python.Seconds*1000, "python-ms")
	b.ReportMetric(python.Seconds/fastest.Seconds(), "times-faster")
}

// BenchmarkLimits analyses the largest matrix with the most simulations.
func BenchmarkLimits(b *testing.B) {
	d, settings := largest(b, MaxCriteria), DefaultSettings()
	settings.Simulations = MaxSimulations
	b.ReportAllocs()
	for b.Loop() {
		mustAnalyze(b, d, settings)
	}
}
