package memory

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
)

// filled returns a store of n decisions in words of Zipf's distribution. Ten of
// them, spread evenly, are about the subject of the benchmark's query.
func filled(b *testing.B, cfg store.Config, n int) *store.Store {
	s := storetest.Open(b, cfg)
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 50_000)
	text := func(words int) string {
		var t strings.Builder
		for range words {
			fmt.Fprintf(&t, "w%d ", zipf.Uint64())
		}
		return t.String()
	}
	for done := 0; done < n; done += 1000 {
		err := s.Write(b.Context(), func(tx *store.Tx) error {
			for i := done; i < done+1000; i++ {
				r := Record{Project: defaultProject, Decision: Decision{Title: text(5), Rationale: text(15), Options: []Option{{Name: text(1), Pros: []string{text(4)}}}}}
				if i%(n/10) == 0 {
					r.Title += "retrying the webhook queue"
				}
				if err := r.keep(tx, 0); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			b.Fatal(err)
		}
	}
	return s
}

// BenchmarkRecall sets a selective query among 100,000 records beside the same
// among 1,000, in turns, and reports the medians.
func BenchmarkRecall(b *testing.B) {
	for name, config := range map[string]func(testing.TB) store.Config{"sqlite": storetest.SQLite, "postgres": storetest.Postgres} {
		b.Run(name, func(b *testing.B) {
			stores := []*store.Store{filled(b, config(b), 1000), filled(b, config(b), 100_000)}
			var took [2][]float64
			for b.Loop() {
				for i, s := range stores {
					start := time.Now()
					hits, err := Recall(b.Context(), s, Query{Text: "why do the webhooks retry?", Limit: DefaultLimit})
					if err != nil || len(hits) != 10 {
						b.Fatal(len(hits), err)
					}
					took[i] = append(took[i], time.Since(start).Seconds()*1000)
				}
			}
			median := func(ms []float64) float64 { return slices.Sorted(slices.Values(ms))[len(ms)/2] }
			b.ReportMetric(median(took[0]), "ms/1,000")
			b.ReportMetric(median(took[1]), "ms/100,000")
			b.ReportMetric(median(took[1])/median(took[0]), "times-the-cost")
		})
	}
}
