package report_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/ledger"
)

var (
	steps   = flag.Int("steps", 1000, "the length of the session in BenchmarkReport")
	entries = flag.Int("entries", 50_000, "the size of the large store in BenchmarkReport")
)

func must(b testing.TB, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// work takes one session through the gate. No command is run: the edits are made here.
func work(b *testing.B, p *testkit.Project) {
	g, err := gate.New(gate.Options{DataDir: p.Data})
	must(b, err)
	defer g.Close()
	for i, done := 0, 0; done < *steps; i++ {
		command, file := "git status", fmt.Sprintf("src/part%d/file%d.js", i%7, i%300)
		switch {
		case i%500 == 250:
			command = fmt.Sprint("git push --force origin main # ", i)
		case i%500 == 499:
			command = fmt.Sprint("rm -rf ~ # ", i)
		case i%200 == 100:
			command = fmt.Sprint("git push origin topic", i)
		case i%50 == 25:
			command = fmt.Sprintf("curl https://api%d.example.com", i%9)
		case i%3 == 0:
			command = "npm test"
		}
		loses := command == "npm test" && i%333 == 0
		if loses {
			p.Write(fmt.Sprint("notes", i), fmt.Sprintln("an idea of mine, number", i))
		}
		req := gate.Request{
			Door: gate.DoorHook, Client: "claude", Conversation: "night", CallID: fmt.Sprint(i),
			Action: assess.Action{Kind: assess.KindShell, Cwd: p.Dir, Command: command},
		}
		result, err := g.Submit(b.Context(), req)
		if must(b, err); !result.Released {
			continue
		}
		if loses {
			must(b, os.Remove(filepath.Join(p.Dir, fmt.Sprint("notes", i))))
		} else if command == "npm test" {
			p.Write(file, fmt.Sprintln("let n =", i))
		}
		_, err = g.FinishCall(b.Context(), req, gate.Outcome{})
		must(b, err)
		done++
	}
}

// crowd adds later sessions of 200 steps, in other workspaces, until the store has enough entries.
func crowd(b *testing.B, dir string) {
	s := storetest.Open(b, store.Config{Dirs: home.Dirs{State: dir}})
	defer s.Close()
	detail := fmt.Appendf(nil, `{"action":{"kind":"shell","command":%q}}`, strings.Repeat("ls ", 150))
	for size := int64(0); size < int64(*entries); {
		seat := store.Seat{Conversation: fmt.Sprint("other-", size), Host: "codex", Workspace: fmt.Sprint("/home/dev/project", size%7)}
		must(b, s.Write(b.Context(), func(tx *store.Tx) error {
			for range 200 {
				entry, err := tx.Append(ledger.Entry{Event: ledger.DecisionAssessed, Verdict: "ALLOW", Door: "hook"}, detail)
				if err == nil {
					err = tx.IndexDecision(seat, store.SessionEntry{Entry: entry, Released: true})
				}
				if err == nil {
					size, err = tx.Append(ledger.Entry{Event: ledger.OutcomeRecorded, Follows: entry, Code: "succeeded"}, nil)
				}
				if err != nil {
					return err
				}
			}
			return nil
		}))
	}
}

// BenchmarkReport runs `interlock report` on one long session, in a store that holds nothing else
// and in a crowded copy of it, in turn. Run it with -benchtime 1x.
func BenchmarkReport(b *testing.B) {
	p := testkit.NewProject(b)
	p.Setenv()
	work(b, p)
	crowded := filepath.Join(p.Home, "crowded")
	must(b, os.CopyFS(crowded, os.DirFS(p.Data)))
	crowd(b, crowded)

	const rounds = 21
	var times [2][]time.Duration
	var texts [2]string
	for range rounds {
		for i, dir := range []string{p.Data, crowded} {
			cmd := p.Command(testkit.Binary(b), "report")
			cmd.Env = append(cmd.Environ(), "INTERLOCK_HOME="+dir)
			start := time.Now()
			out, err := cmd.Output()
			must(b, err)
			times[i], texts[i] = append(times[i], time.Since(start)), string(out)
		}
	}
	if texts[0] != texts[1] {
		b.Errorf("the reports differ:\n%s\n%s", texts[0], texts[1])
	}
	fmt.Print(texts[0])
	fresh, large := slices.Sorted(slices.Values(times[0]))[rounds/2], slices.Sorted(slices.Values(times[1]))[rounds/2]
	b.ReportMetric(float64(strings.Count(texts[0], "\n")), "lines")
	b.ReportMetric(fresh.Seconds()*1000, "fresh-ms")
	b.ReportMetric(float64(large)/float64(fresh), "large/fresh")
	b.ReportMetric(0, "ns/op")
}
