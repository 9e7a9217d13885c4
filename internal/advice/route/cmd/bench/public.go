package main

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/interlock/interlock/internal/advice/decide"
	"github.com/interlock/interlock/internal/advice/engine/corpus"
	"github.com/interlock/interlock/internal/advice/route"
)

func publicTables(ctx context.Context, dir string, embedded []contender, empty string) ([]*table, error) {
	data, err := corpus.Load(dir)
	if err != nil {
		return nil, err
	}
	choices := &table{
		Title:   "triage_options over a set's every option, on held-out rows; first and top 5 leave out queries that no option fits",
		Columns: []string{"engine", "set", "queries", "first", "top 5", "acts", "right when it acts", "calibration error"},
	}
	needs := &table{
		Title:   "Routing among the built-in catalog and MetaTool's tools, on held-out MetaTool awareness rows",
		Columns: []string{"engine", "needs a tool", "queries", "says no_tools_needed", "recommends nothing"},
	}
	for _, c := range embedded {
		if c.skip != nil {
			choices.skip(c.name, c.skip)
			needs.skip(c.name, c.skip)
			continue
		}
		for _, set := range data.Sets {
			figures, err := measureChoices(ctx, c, set)
			if err != nil {
				return nil, err
			}
			choices.add([]string{c.name, set.Name, strconv.Itoa(len(set.HeldOut))}, figures...)
		}
		if err := measureNeeds(ctx, c, data, empty, needs); err != nil {
			return nil, err
		}
	}
	return []*table{choices, needs}, nil
}

func measureChoices(ctx context.Context, c contender, set corpus.Set) ([]float64, error) {
	var options []map[string]string
	for _, o := range set.Options {
		options = append(options, map[string]string{"label": o.Name, "description": o.Description})
	}
	var in decide.Triage
	in.Backend = c.backend
	in.Options, _ = json.Marshal(options) // strings always encode

	var answerable, first, top5, acts, actsRight float64
	var bins calibration
	for _, q := range set.HeldOut {
		in.State, _ = json.Marshal(q.Text)
		d, err := decide.TriageOptions(ctx, c.set, in)
		if err != nil {
			return nil, err
		}
		right := false
		if q.Answer != corpus.None {
			want := set.Options[q.Answer].Name
			right = d.Recommendation == want
			answerable, first, top5 = answerable+1, first+one(right), top5+one(slices.Contains(d.Shortlisted, want))
		}
		acted := d.Decision == decide.Act
		acts, actsRight = acts+one(acted), actsRight+one(acted && right)
		bins.add(d.Confidence, right)
	}
	return []float64{first / answerable, top5 / answerable, acts / bins.count, actsRight / cmp.Or(acts, 1), bins.expectedError()}, nil
}

// calibration compares the leader's probability with how often it is right, in ten equal bins.
type calibration struct {
	gaps  [10]float64
	count float64
}

func (c *calibration) add(p float64, right bool) {
	c.gaps[min(9, int(p*10))] += p - one(right)
	c.count++
}

func (c *calibration) expectedError() (sum float64) {
	for _, gap := range c.gaps {
		sum += math.Abs(gap) / c.count
	}
	return sum
}

func measureNeeds(ctx context.Context, c contender, data *corpus.Corpus, empty string, t *table) error {
	var seen []route.SeenTool
	for _, o := range data.Sets[0].Options {
		seen = append(seen, route.SeenTool{Server: "plugins", Name: o.Name, Description: o.Description})
	}
	router := c.router(empty)
	for _, needsTool := range []bool{false, true} {
		var count, saysNone, recommendsNone float64
		for _, need := range data.HeldOutNeeds {
			if need.NeedsTool != needsTool {
				continue
			}
			a, err := router.Decide(ctx, route.Task{Query: need.Query, Backend: c.backend}, seen)
			if err != nil {
				return err
			}
			count, saysNone, recommendsNone = count+1, saysNone+one(a.Status == route.NoToolsNeeded), recommendsNone+one(neededTools(a) == nil)
		}
		t.add([]string{c.name, strconv.FormatBool(needsTool), strconv.Itoa(int(count))}, saysNone/count, recommendsNone/count)
	}
	return nil
}
