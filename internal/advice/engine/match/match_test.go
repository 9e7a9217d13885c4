package match

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSpacedAndStem(t *testing.T) {
	for name, want := range map[string]string{"getHTTPStatus_code": "get HTTP Status code", "readPDFs": "read PDFs", "db/run-query": "db run query"} {
		if got := Spaced(name); got != want {
			t.Errorf("%s gives %q", name, got)
		}
	}
	for _, family := range [][]string{{"query", "queries", "queried"}, {"charge", "charges", "charged", "charging"}, {"run", "running"}, {"class", "classes"}} {
		for _, word := range family {
			if Stem(word) != Stem(family[0]) {
				t.Errorf("%s gives %s, but %s gives %s", word, Stem(word), family[0], Stem(family[0]))
			}
		}
	}
}

func index(texts ...string) *Index {
	var options []Document
	for _, text := range texts {
		options = append(options, Document{Text: text})
	}
	return NewIndex(options)
}

func TestRank(t *testing.T) {
	x := index("weather forecast for a city", "convert between currencies", "résumé review", "天气预报")
	for text, want := range map[string]int{
		"forecasts for Oslo": 0, "currency conversion": 1, "review my RESUME": 2, "明天的天气预报": 3, "tell me a joke": -1, "": -1,
	} {
		r := x.Rank(Document{Text: text})
		got := slices.Index(r.Options, slices.Max(r.Options))
		if r.None > r.Options[got] {
			got = -1
		}
		if got != want {
			t.Errorf("%q: got %d, want %d (%+v)", text, got, want, r)
		}
	}
}

func TestRankIsAlwaysADistribution(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := index(rapid.SliceOfN(rapid.String(), 1, 6).Draw(t, "options")...).Rank(Document{Text: rapid.String().Draw(t, "text")})
		sum := r.None
		for _, p := range r.Options {
			sum += math.Abs(p)
		}
		if !(math.Abs(sum-1) < 1e-9) {
			t.Fatalf("%+v", r)
		}
	})
}
