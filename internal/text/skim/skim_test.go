package skim_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/interlock/interlock/internal/text/skim"
	"github.com/interlock/interlock/ledger"
)

func TestNoTextPassesForAMember(t *testing.T) {
	parts := rapid.SampledFrom([]string{`"`, `\`, `,`, `:`, `]`, `}`, `{`, `"seq":9`, `"detail":"`, `,"through":7`, "é"})
	tricky := rapid.Map(rapid.SliceOf(parts), func(p []string) string { return strings.Join(p, "") })
	rapid.Check(t, func(t *rapid.T) {
		want := ledger.Entry{
			Version: 1, Seq: rapid.Int64Range(1, 1<<53).Draw(t, "seq"), Policy: "p", Verdict: "BLOCK",
			Client: tricky.Draw(t, "client"), Subject: tricky.Draw(t, "subject"), Rules: rapid.SliceOf(tricky).Draw(t, "rules"),
		}
		data := want.Bytes()
		var e skim.Entry
		e.Read(data[:rapid.IntRange(0, len(data)).Draw(t, "cut")]) // must not panic
		e.Read(data)
		if skim.Number(e.Seq) != want.Seq || skim.Number(e.Version) != 1 || string(e.Policy) != "p" || string(e.Verdict) != "BLOCK" ||
			e.Detail != nil || e.Through != nil {
			t.Fatalf("%s was read as %q", data, e)
		}
	})
}
