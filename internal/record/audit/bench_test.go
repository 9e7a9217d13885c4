package audit_test

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/ledger"
)

var entries = flag.Int("entries", 20_000, "the size of the large ledger in BenchmarkScale")

// An agent makes ordinary hook calls in a real repository.
type agent struct {
	b     *testing.B
	cfg   store.Config
	dir   string
	calls int
}

func (a *agent) open() *gate.Gate {
	g, err := gate.New(gate.Options{DataDir: a.cfg.Dirs.State, Database: a.cfg.URL})
	must(a.b, err)
	return g
}

func (a *agent) decide(g *gate.Gate) gate.Request {
	a.calls++
	req := gate.Request{
		Door: gate.DoorHook, Client: "claude", Conversation: "0d9c1c52-6f0b-4c55-9d3e-0a1b2c3d4e5f", CallID: fmt.Sprint("toolu_", a.calls),
		Action: assess.Action{Kind: assess.KindShell, Cwd: a.dir, Command: fmt.Sprintf("go test ./internal/pkg%d/... -run TestSomething 2>&1 | tail -n 40", a.calls)},
	}
	if result, err := g.Submit(a.b.Context(), req); err != nil || !result.Released {
		a.b.Fatalf("%+v, %v", result, err)
	}
	return req
}

// fill makes 500 real decisions with their outcomes, and copies them until there are n entries.
// PostgreSQL is filled by a move from SQLite, which takes a hundredth of the round trips.
func (a *agent) fill(n int) {
	url := a.cfg.URL
	a.cfg.URL = ""
	ctx, g := a.b.Context(), a.open()
	a.cfg.URL = url
	defer g.Close()
	for range 500 {
		_, err := g.FinishCall(ctx, a.decide(g), gate.Outcome{})
		must(a.b, err)
	}
	s, err := store.Of(ctx, g)
	must(a.b, err)
	var rows []store.Row
	must(a.b, s.Read(ctx, func(tx *store.Tx) error {
		return tx.Entries(store.Filter{}, func(row store.Row) error { rows = append(rows, row); return nil })
	}))
	for size := len(rows); size < n; size += len(rows) {
		must(a.b, s.Write(ctx, func(tx *store.Tx) error {
			for _, row := range rows {
				var detail []byte
				if _, rest, found := bytes.Cut(row.DetailBody, []byte(",")); found { // without its salt
					detail = append([]byte("{"), rest...)
				} else {
					row.Follows += int64(size)
				}
				if _, err := tx.Append(row.Entry, detail); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	if url != "" {
		must(a.b, s.MoveTo(ctx, url))
	}
}

// sideBySide runs two functions in turn, and reports their medians and the ratio.
func sideBySide(b *testing.B, what string, rounds int, base, other func()) {
	var times [2][]time.Duration
	for range rounds {
		for i, fn := range []func(){base, other} {
			start := time.Now()
			fn()
			times[i] = append(times[i], time.Since(start))
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	x, y := times[0][rounds/2], times[1][rounds/2]
	b.Logf("%-58s %12v / %-12v = %.2f", what, y.Round(time.Microsecond), x.Round(time.Microsecond), float64(y)/float64(x))
}

// BenchmarkScale compares a large ledger with one of 1,000 entries. Run it with -benchtime 1x.
func BenchmarkScale(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) { benchmarkScale(b, storetest.SQLite) })
	b.Run("postgres", func(b *testing.B) { benchmarkScale(b, storetest.Postgres) })
}

func benchmarkScale(b *testing.B, newStore func(testing.TB) store.Config) {
	b.Setenv("INTERLOCK_DB", "")
	ctx, dir := b.Context(), testkit.NewProject(b).Dir
	small, large := &agent{b: b, cfg: newStore(b), dir: dir}, &agent{b: b, cfg: newStore(b), dir: dir}
	must(b, storetest.Open(b, small.cfg).Close())
	empty, _ := os.Stat(small.cfg.Dirs.Database())
	small.fill(1000)
	start := time.Now()
	large.fill(*entries)
	filled := time.Since(start).Round(time.Second)
	if info, err := os.Stat(small.cfg.Dirs.Database()); err == nil && small.cfg.URL == "" {
		b.Logf("the file starts at %d bytes, and grows by %d for a decision with its outcome (target 1,500)", empty.Size(), (info.Size()-empty.Size())/500)
	}
	b.Logf("%d entries (filled in %v) against 1,000:", *entries, filled)

	firstPage := func(a *agent) func() {
		return func() {
			s, err := store.Open(ctx, a.cfg)
			must(b, err)
			defer s.Close()
			shown, q := 0, audit.Query{Filter: store.Filter{NewestFirst: true, Standalone: true}}
			must(b, s.Read(ctx, func(tx *store.Tx) error {
				return audit.Stories(tx, q, func(audit.Story) error {
					if shown++; shown == 20 {
						return store.ErrStop
					}
					return nil
				})
			}))
		}
	}
	sideBySide(b, "log's first page, from open to close (target 1.2)", 101, firstPage(small), firstPage(large))

	cold := func(a *agent) func() {
		return func() {
			g := a.open()
			a.decide(g)
			must(b, g.Close())
		}
	}
	sideBySide(b, "a decision, from open to close (target 1.2)", 101, cold(small), cold(large))

	gs, gl := small.open(), large.open()
	defer gs.Close()
	defer gl.Close()
	sideBySide(b, "a decision on an open gate (target 1.2)", 301, func() { small.decide(gs) }, func() { large.decide(gl) })

	s, db := storetest.Open(b, large.cfg), storetest.Direct(b, large.cfg)
	defer db.Close()
	sideBySide(b, "verify, against reading and hashing the rows (target 3)", 5, func() {
		for _, table := range []string{"entries", "details"} {
			rows, err := db.Query("SELECT body FROM " + table + " ORDER BY seq")
			must(b, err)
			for body := (sql.RawBytes{}); rows.Next(); sha256.Sum256(body) {
				if err := rows.Scan(&body); err != nil { // not must, whose cost would flatter the ratio
					b.Fatal(err)
				}
			}
			must(b, rows.Err())
		}
	}, func() {
		_, err := audit.Verify(ctx, s, ledger.BundleOptions{})
		must(b, err)
	})
}

// BenchmarkSkim shows what package skim saves: verification as it is, and the
// time that parsing each entry once with encoding/json would add to it.
func BenchmarkSkim(b *testing.B) {
	b.Setenv("INTERLOCK_DB", "")
	a := &agent{b: b, cfg: storetest.SQLite(b), dir: testkit.NewProject(b).Dir}
	a.fill(*entries)
	s := storetest.Open(b, a.cfg)
	var bodies [][]byte
	must(b, s.Read(b.Context(), func(tx *store.Tx) error {
		return tx.Leaves(func(l *store.Leaf) error { bodies = append(bodies, bytes.Clone(l.Body)); return nil })
	}))
	sideBySide(b, "parsing the entries, against all of verify", 5, func() {
		_, err := audit.Verify(b.Context(), s, ledger.BundleOptions{})
		must(b, err)
	}, func() {
		for _, body := range bodies {
			_, _ = ledger.Parse(body)
		}
	})
}
