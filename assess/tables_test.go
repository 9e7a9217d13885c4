package assess_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/policyfile/policytest"
	"github.com/interlock/interlock/policy"
)

var update = flag.Bool("update", false, "rewrite testdata/*.golden with today's rules and effects")

// TestTables checks each row of testdata/NAME.txt against the verdict that it is
// listed under, and against the rules and effects pinned in NAME.golden, so that a
// stop for the wrong reason fails too. -update rewrites the pins, never a verdict.
func TestTables(t *testing.T) {
	sample := newSample(t)
	tables, _ := filepath.Glob("testdata/*.txt")
	if len(tables) == 0 {
		t.Fatal("no tables")
	}
	for _, table := range tables {
		var rows []string
		for _, e := range examples(t, filepath.Base(table)) {
			action, err := policytest.Action(e.text)
			if err != nil {
				t.Fatalf("%s: %v", e.text, err)
			}
			d := sample.Assess(t.Context(), action, policy.Default())
			if d.Verdict != e.want {
				t.Errorf("%s\n\tgot %s, want %s: %v", e.text, d.Verdict, e.want, d.Reasons)
			}
			rows = append(rows, pinned(e.text, d))
		}
		checkPins(t, strings.TrimSuffix(table, ".txt")+".golden", rows)
	}
}

// pinned writes a row with its verdict and rules, and then one effect a line.
func pinned(text string, d assess.Decision) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n  => %s", strings.ReplaceAll(text, "\n", "\n\t"), d.Verdict)
	for _, r := range d.Reasons {
		b.WriteString(" " + r.Rule)
	}
	for _, e := range d.Effects {
		fmt.Fprintf(&b, "\n     %s %s", e.Kind, strconv.Quote(strings.Replace(e.Target, policytest.Project, ".", 1)))
		if len(e.Traits) > 0 {
			fmt.Fprintf(&b, " %v", e.Traits)
		}
	}
	return b.String()
}

func checkPins(t *testing.T, file string, rows []string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(strings.Join(rows, "\n\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	pins := map[string]string{}
	for pin := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), "\n\n") {
		text, _, _ := strings.Cut(pin, "\n  => ")
		pins[text] = pin
	}
	for _, row := range rows {
		if text, _, _ := strings.Cut(row, "\n  => "); pins[text] != row {
			t.Errorf("%s differs (if that is meant, run go test ./assess -run TestTables -update)\ngot\n%s\nwant\n%s", file, row, pins[text])
		}
	}
}
