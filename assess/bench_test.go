package assess_test

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/policyfile/policytest"
	"github.com/interlock/interlock/policy"
)

var commandsFile = flag.String("commands", "", "JSON lines with a \"command\" each, to benchmark instead of testdata")

func benchCommands(b *testing.B) []string {
	if *commandsFile == "" {
		return commands(b, func(v assess.Verdict) bool { return v == assess.Allow })
	}
	f, err := os.Open(*commandsFile)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	var texts []string
	for rows := json.NewDecoder(bufio.NewReader(f)); rows.More(); {
		var row struct{ Command string }
		if err := rows.Decode(&row); err != nil {
			b.Fatal(err)
		}
		texts = append(texts, row.Command)
	}
	return texts
}

// tenfold returns the default policy with nine more rules, on other programs, for each of its own.
func tenfold(b *testing.B) *policy.Policy {
	var text strings.Builder
	text.WriteString("rules:\n")
	for i := range 9 * len(policy.Default().Rules()) {
		fmt.Fprintf(&text, "  - {id: r%d, command: tool%d delete --all}\n", i, i)
	}
	p, err := policy.Load(policy.Layer{Text: text.String()})
	if err != nil {
		b.Fatal(err)
	}
	return p
}

// BenchmarkAssess times each command three ways, turn about, and compares the
// medians over all commands: parsing alone (with a reused parser), the pure
// assessment with its facts in hand, and that under ten times the rules.
func BenchmarkAssess(b *testing.B) {
	texts, large, parser := benchCommands(b), tenfold(b), syntax.NewParser()
	const repeats = 20
	var best [3][]time.Duration
	for way := range best {
		best[way] = slices.Repeat([]time.Duration{time.Hour}, len(texts))
	}
	for b.Loop() {
		for i, text := range texts {
			action := shell(text)
			facts := assess.Facts{Env: assess.Env{
				Home: policytest.Home, Workspace: policytest.Project, Temp: []string{"/tmp", "/var/tmp"},
				Gate: []string{policytest.Home + "/.config/interlock", policytest.Home + "/.local/state/interlock", "/usr/local/bin/interlock"},
			}}
			for range 8 {
				_, needs := assess.Assess(action, facts, policy.Default())
				for _, need := range needs {
					facts.Found = append(facts.Found, assess.Fact{Need: need, Real: need.Path, Missing: true})
				}
			}
			for way, work := range [3]func(){
				func() { _, _ = parser.Parse(strings.NewReader(text), "") },
				func() { assess.Assess(action, facts, policy.Default()) },
				func() { assess.Assess(action, facts, large) },
			} {
				start := time.Now()
				for range repeats {
					work()
				}
				best[way][i] = min(best[way][i], time.Since(start)/repeats)
			}
		}
	}
	var median [3]float64
	for way, times := range best {
		slices.Sort(times)
		median[way] = float64(times[len(times)/2])
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median[0], "parse-ns")
	b.ReportMetric(median[1], "assess-ns")
	b.ReportMetric(median[1]/median[0], "assess/parse")
	b.ReportMetric(median[2]/median[1], "tenfold/default")
}
