package main

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/advice/route"
)

//go:embed cases.tsv
var caseText string

type routingCase struct {
	tools []string
	task  string
}

func routingCases() (cases []routingCase) {
	for line := range strings.Lines(caseText) {
		if tools, task, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			cases = append(cases, routingCase{strings.FieldsFunc(tools, func(r rune) bool { return r == ',' || r == '-' }), task})
		}
	}
	return cases
}

// agreement compares the tools recommended with those needed. Recommending nothing where nothing is needed is perfect.
func agreement(got, want []string) (precision, recall, f1 float64) {
	if len(got)+len(want) == 0 {
		return 1, 1, 1
	}
	right := float64(len(slices.DeleteFunc(slices.Clone(got), func(id string) bool { return !slices.Contains(want, id) })))
	return right / float64(max(len(got), 1)), right / float64(max(len(want), 1)), 2 * right / float64(len(got)+len(want))
}

func neededTools(a route.Advice) (ids []string) {
	for _, r := range a.Recommendations {
		if r.Needed() {
			ids = append(ids, r.ToolID)
		}
	}
	return ids
}

func routingTable(ctx context.Context, all []contender, empty string) *table {
	cases := routingCases()
	t := &table{
		Title:   fmt.Sprintf("Routing: means over %d model-labelled tasks, counting required and recommended tools", len(cases)),
		Columns: []string{"engine", "precision", "recall", "F1", "exact", "ms a task"},
	}
	for _, c := range all {
		if c.skip != nil {
			t.skip(c.name, c.skip)
		} else if means, err := measureRouting(ctx, c.router(empty), c.backend, cases); err != nil {
			t.skip(c.name, err)
		} else {
			t.add([]string{c.name}, means...)
		}
	}
	return t
}

func measureRouting(ctx context.Context, router *route.Router, backend string, cases []routingCase) ([]float64, error) {
	means := make([]float64, 5)
	for _, c := range cases {
		start := time.Now()
		advice, err := router.Decide(ctx, route.Task{Query: c.task, Backend: backend}, nil)
		if err != nil {
			return nil, err
		}
		// A fallback's answers must not be credited to the engine that failed.
		if i := slices.IndexFunc(advice.Warnings, func(w string) bool { return strings.HasPrefix(w, "fell back") }); i >= 0 {
			return nil, fmt.Errorf("it failed, and routing %s", advice.Warnings[i])
		}
		precision, recall, f1 := agreement(neededTools(advice), c.tools)
		for i, v := range []float64{precision, recall, f1, one(f1 == 1), time.Since(start).Seconds() * 1000} {
			means[i] += v / float64(len(cases))
		}
	}
	return means, nil
}

func one(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
