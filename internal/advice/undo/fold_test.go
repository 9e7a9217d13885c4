package undo

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFoldingAccountsForEveryFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var rows []row
		for _, name := range rapid.SliceOfNDistinct(rapid.StringMatching(`/?([ab]{1,2}/){0,4}[x-z]{1,2}`), 0, 60, rapid.ID).Draw(t, "names") {
			rows = append(rows, row{verb: rapid.SampledFrom([]string{created, deleted}).Draw(t, "verb"), name: name, loss: rapid.Bool().Draw(t, "loss")})
		}
		limit := rapid.IntRange(3, 20).Draw(t, "limit")
		folded, total := fold(rows, limit), 0
		for _, r := range folded {
			count := 1
			if r.verb == "" {
				_, _ = fmt.Sscanf(r.name, "and %d", &count)
			} else if _, err := fmt.Sscanf(r.note, "%d files", &count); err == nil && !strings.HasSuffix(r.name, "/") {
				t.Errorf("%q is no folder", r.name)
			}
			total += count
		}
		if len(folded) > limit || total != len(rows) {
			t.Errorf("%d files became %d rows that count %d: %v", len(rows), len(folded), total, folded)
		}
	})
}
