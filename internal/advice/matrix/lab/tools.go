package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/advice/matrix/report"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/store"
)

// Pieces of the input schemas.
const (
	nameSchema  = `{"type":"string","minLength":1}`
	scoreSchema = `{"type":"number","minimum":0,"maximum":10}`
	idProperty  = `"decision_id":{"type":"string"}`
	onlyID      = `{"type":"object","required":["decision_id"],"properties":{` + idProperty + `}}`
)

// Tools returns the eight matrix tools.
func Tools() []tool.Tool {
	return []tool.Tool{
		define(tool.Spec{
			Name:        "start_decision",
			Title:       "Start a decision matrix",
			Description: "Open a weighted matrix to choose among options. Weights are relative. Then call score_option for every cell, and analyze.",
			Input: `{"type":"object","required":["question","options","criteria"],"properties":{"question":` + nameSchema + `,
				"options":{"type":"array","minItems":2,"maxItems":200,"items":` + nameSchema + `},
				"criteria":{"type":"array","minItems":2,"maxItems":100,"items":{"type":"object","required":["name","weight"],"additionalProperties":false,
					"properties":{"name":` + nameSchema + `,"weight":{"type":"number","exclusiveMinimum":0},
					"higher_is_better":{"type":"boolean","default":true,"description":"false for cost, risk and the like"}}}}}}`,
		}, Lab.startDecision),
		define(tool.Spec{
			Name:        "score_option",
			Title:       "Score an option",
			Description: "Score one cell, or replace its score. Give the raw quantity: where lower is better, a low score is good.",
			Input: `{"type":"object","required":["decision_id","option","criterion","score","rationale"],"properties":{` + idProperty + `,
				"option":` + nameSchema + `,"criterion":` + nameSchema + `,"score":` + scoreSchema + `,"rationale":{"type":"string","minLength":10}}}`,
			Idempotent: true,
		}, Lab.scoreOption),
		define(tool.Spec{
			Name:        "get_matrix",
			Title:       "Show a matrix",
			Description: "Show a decision's scores, totals and empty cells.",
			Input:       onlyID, ReadOnly: true, Idempotent: true,
		}, Lab.getMatrix),
		define(tool.Spec{
			Name:        "analyze",
			Title:       "Analyze a matrix",
			Description: "Rank a fully scored matrix, find the weights and scores at which the winner changes, and call the result robust, fragile or tie.",
			Input: `{"type":"object","required":["decision_id"],"properties":{` + idProperty + `,
				"simulations":{"type":"integer","minimum":0,"maximum":50000,"default":2000},"seed":{"type":"integer","default":7},
				"score_noise":{"type":"number","minimum":0,"maximum":10,"default":1},
				"weight_concentration":{"type":"number","exclusiveMinimum":0,"maximum":10000,"default":20,"description":"higher varies the weights less"}}}`,
			Idempotent: true,
		}, Lab.analyzeDecision),
		define(tool.Spec{
			Name:        "what_if",
			Title:       "Try other weights or scores",
			Description: "Rank a decision under other weights or scores, without changing it.",
			Input: `{"type":"object","required":["decision_id"],"properties":{` + idProperty + `,
				"weights":{"type":"object","additionalProperties":{"type":"number","minimum":0},"description":"by criterion: relative if all are named, else shares of 1"},
				"score_overrides":{"type":"array","items":{"type":"object","required":["option","criterion","score"],"additionalProperties":false,
					"properties":{"option":` + nameSchema + `,"criterion":` + nameSchema + `,"score":` + scoreSchema + `}}}}}`,
			ReadOnly: true, Idempotent: true,
		}, Lab.whatIf),
		define(tool.Spec{
			Name:        "export_decision",
			Title:       "Export a decision",
			Description: "Return a decision as a record for an ADR folder. Once analyzed, it cites its ledger entry.",
			Input:       `{"type":"object","required":["decision_id"],"properties":{` + idProperty + `,"format":{"type":"string","enum":["markdown","json"],"default":"markdown"}}}`,
			ReadOnly:    true, Idempotent: true,
		}, Lab.exportDecision),
		define(tool.Spec{
			Name:        "delete_decision",
			Title:       "Delete a matrix",
			Description: "Delete a matrix for good. Needs confirmation.",
			Input:       onlyID, Destructive: true, Idempotent: true, Confirmable: true,
		}, Lab.deleteDecision),
		define(tool.Spec{
			Name:        "list_decisions",
			Title:       "List the matrices",
			Description: "List the matrices with their status and result.",
			ReadOnly:    true, Idempotent: true,
		}, func(l Lab, ctx context.Context, _ struct{}) (*List, error) { return l.List(ctx) }),
	}
}

// define makes a tool of a method of the call's Lab.
func define[In, Out any](spec tool.Spec, method func(Lab, context.Context, In) (Out, error)) tool.Tool {
	return tool.New(spec, func(ctx context.Context, call *tool.Call, in In) (out Out, err error) {
		s, err := store.Of(ctx, call.Gate)
		if err != nil {
			return out, err
		}
		return method(Lab{s, call.Entry}, ctx, in)
	})
}

type decisionArgument struct {
	DecisionID string `json:"decision_id"`
}

type progress struct {
	CellsScored  int              `json:"cells_scored"`
	CellsTotal   int              `json:"cells_total"`
	MissingCells []matrix.CellRef `json:"missing_cells"`
	NextStep     string           `json:"next_step"`
}

func progressOf(d *matrix.Decision) progress {
	p := progress{d.CellsScored(), d.CellsTotal(), d.Missing(), "Every cell is scored. Call analyze."}
	if len(p.MissingCells) > 0 {
		next := p.MissingCells[0]
		p.NextStep = fmt.Sprintf("Call score_option for '%s' on '%s' (%d left).", next.Option, next.Criterion, len(p.MissingCells))
	}
	return p
}

type startArguments struct {
	Question string   `json:"question"`
	Options  []string `json:"options"`
	Criteria []struct {
		Name           string  `json:"name"`
		Weight         float64 `json:"weight"`
		HigherIsBetter *bool   `json:"higher_is_better"`
	} `json:"criteria"`
}

type started struct {
	DecisionID        string             `json:"decision_id"`
	Question          string             `json:"question"`
	Options           []string           `json:"options"`
	Criteria          []matrix.Criterion `json:"criteria"`
	WeightsNormalized bool               `json:"weights_normalized"`
	progress
}

func (l Lab) startDecision(ctx context.Context, in startArguments) (*started, error) {
	var criteria []matrix.Criterion
	for _, c := range in.Criteria {
		criteria = append(criteria, matrix.Criterion{Name: c.Name, Weight: c.Weight, HigherIsBetter: or(c.HigherIsBetter, true)})
	}
	d, err := matrix.New(in.Question, in.Options, criteria)
	if err == nil {
		d, err = Masked(d)
	}
	if err == nil {
		_, err = l.Keep(ctx, d, nil)
	}
	if err != nil {
		return nil, err
	}
	return &started{d.ID, d.Question, d.Options, d.CriteriaView(), true, progressOf(d)}, nil
}

func or[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

// A scoreArgument is a score that was perhaps not given. A missing one becomes
// NaN and is refused, where 0 would be taken for a score.
type scoreArgument struct {
	matrix.CellRef
	Score *float64 `json:"score"`
}

type scoreArguments struct {
	decisionArgument
	scoreArgument
	Rationale string `json:"rationale"`
}

type scored struct {
	DecisionID string `json:"decision_id"`
	Recorded   struct {
		matrix.CellRef
		matrix.Cell
	} `json:"recorded"`
	OverwrotePrevious bool `json:"overwrote_previous"`
	progress
}

func (l Lab) scoreOption(ctx context.Context, in scoreArguments) (*scored, error) {
	s, err := l.score(ctx, in.DecisionID, in.CellRef, matrix.Cell{Score: or(in.Score, math.NaN()), Rationale: in.Rationale})
	if err != nil {
		return nil, err
	}
	out := &scored{DecisionID: s.ID, OverwrotePrevious: s.overwrote, progress: progressOf(s.Decision)}
	out.Recorded.CellRef, out.Recorded.Cell = s.at, s.Scores[s.at.Option][s.at.Criterion]
	return out, nil
}

func (l Lab) getMatrix(ctx context.Context, in decisionArgument) (*matrix.View, error) {
	k, err := l.get(ctx, in.DecisionID)
	if err != nil {
		return nil, err
	}
	return k.View(), nil
}

type analyzeArguments struct {
	decisionArgument
	Simulations         *float64         `json:"simulations"` // JSON Schema counts 2000.0 as an integer
	Seed                *json.RawMessage `json:"seed"`
	ScoreNoise          *float64         `json:"score_noise"`
	WeightConcentration *float64         `json:"weight_concentration"`
}

type analyzed struct {
	matrix.Analysis
	Ledger *report.Citation `json:"ledger"`
}

func (l Lab) analyzeDecision(ctx context.Context, in analyzeArguments) (*analyzed, error) {
	s := matrix.DefaultSettings()
	runs := or(in.Simulations, float64(s.Simulations))
	if runs != math.Trunc(runs) || math.Abs(runs) > math.MaxInt32 {
		return nil, fmt.Errorf("simulations must be a whole number from 0 to %d, not %g", matrix.MaxSimulations, runs)
	}
	k, err := l.get(ctx, in.DecisionID)
	if err != nil {
		return nil, err
	}
	a, err := analyze(ctx, k.Decision, matrix.Settings{
		Simulations: int(runs), Seed: json.Number(or(in.Seed, json.RawMessage(s.Seed))),
		ScoreNoise: or(in.ScoreNoise, s.ScoreNoise), WeightConcentration: or(in.WeightConcentration, s.WeightConcentration),
	})
	if err != nil {
		return nil, err
	}
	citation, err := l.conclude(ctx, k.Decision, a)
	return &analyzed{*a.Brief(), citation}, err
}

type whatIfArguments struct {
	decisionArgument
	Weights   map[string]*float64 `json:"weights"`
	Overrides []scoreArgument     `json:"score_overrides"`
}

func (l Lab) whatIf(ctx context.Context, in whatIfArguments) (*matrix.Scenario, error) {
	k, err := l.get(ctx, in.DecisionID)
	if err != nil {
		return nil, err
	}
	var weights map[string]float64
	if in.Weights != nil {
		weights = map[string]float64{}
	}
	for name, weight := range in.Weights {
		weights[assess.Mask(name)] = or(weight, math.NaN())
	}
	var overrides []matrix.Override
	for _, o := range in.Overrides {
		overrides = append(overrides, matrix.Override{CellRef: maskRef(o.CellRef), Score: or(o.Score, math.NaN())})
	}
	return matrix.WhatIf(k.Decision, weights, overrides)
}

type exportArguments struct {
	decisionArgument
	Format *string `json:"format"`
}

type exported struct {
	DecisionID string `json:"decision_id"`
	Format     string `json:"format"`
	Status     string `json:"status"`
	Content    string `json:"content"`
}

func (l Lab) exportDecision(ctx context.Context, in exportArguments) (*exported, error) {
	out := &exported{DecisionID: strings.TrimSpace(in.DecisionID), Format: strings.TrimSpace(or(in.Format, "markdown")), Status: "saved"}
	if out.Format != "markdown" && out.Format != "json" {
		return nil, errors.New("format must be markdown or json")
	}
	doc, err := l.Export(ctx, in.DecisionID)
	if err != nil {
		return nil, err
	}
	if r, ok := doc.(*report.Record); ok {
		out.Status = r.Decision.Status()
	}
	if out.Format == "json" {
		out.Content, err = doc.JSON()
	} else {
		out.Content = doc.Markdown()
	}
	return out, err
}

type deleted struct {
	Deleted   string `json:"deleted"`
	Question  string `json:"question"`
	Remaining int    `json:"remaining_decisions"`
}

func (l Lab) deleteDecision(ctx context.Context, in decisionArgument) (*deleted, error) {
	k, remaining, err := l.remove(ctx, in.DecisionID)
	if err != nil {
		return nil, err
	}
	return &deleted{k.ID, k.Question, remaining}, nil
}
