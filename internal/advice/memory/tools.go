package memory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/canon"
)

// Tools returns save_decision and memory_recall.
func Tools() []tool.Tool {
	return []tool.Tool{
		tool.New(tool.Spec{
			Name:        "save_decision",
			Title:       "Save a decision",
			Description: "Save a decision that was made, with its options and reasons, so that memory_recall finds it later.",
			Input: `{"type":"object","required":["title","options","criteria_matrix","selected","rationale"],"properties":{
				"title":{"type":"string"},
				"options":{"type":"array","items":{"type":"object","required":["name"],"properties":{"name":{"type":"string"},
					"pros":` + stringList + `,"cons":` + stringList + `,"unknowns":` + stringList + `}}},
				"criteria_matrix":{"type":"object","description":"{criterion: {option: rating 0-5}}; may be {}"},
				"selected":{"type":"string"},"rationale":{"type":"string"},"discarded":` + stringList + `,
				"project":{"type":"string"},"tags":` + stringList + `}}`,
			Lenient: true,
			Refuse:  refuseSave,
		}, saveDecision),
		tool.New(tool.Spec{
			Name:        "memory_recall",
			Title:       "Recall decisions",
			Description: "Search saved decisions and analyzed matrices in plain words. Use it before deciding something again.",
			Input: `{"type":"object","required":["query"],"properties":{"query":{"type":"string"},"project":{"type":"string"},
				"type":{"type":"string","enum":["all","decision","fact","solution","lesson","convention"]},"limit":{"type":"integer","default":10},
				"detail":{"type":"string","enum":["full","summary","compact","auto"]},"mode":{"type":"string","description":"search, index or timeline"},
				"neighbors":{"type":"integer","default":2},"decisions_only":{"type":"boolean"}}}`,
			Output: `{"type":"object","required":["query","total","results"],"properties":{
				"query":{"type":"string"},"mode":{"enum":["index","timeline"]},"total":{"type":"integer"},"detail":{"type":"string"},
				"auto_detail":{"type":"string"},"fusion":{"type":"string"},"total_tokens":{"type":"integer"},"tiers_used":` + stringList + `,
				"decisions_only":{"type":"boolean"},
				"results":{"anyOf":[{"type":"object","additionalProperties":{"$ref":"#/$defs/hits"}},{"$ref":"#/$defs/hits"}]}},
				"$defs":{"hits":{"type":"array","items":{"type":"object","required":["id","project","score","created_at"],"properties":{
					"id":{"type":"integer"},"title":{"type":"string"},"content":{"type":"string"},"context":{"type":"string"},
					"project":{"type":"string"},"tags":` + stringList + `,"score":{"type":"number"},"created_at":{"type":"string"},
					"recall_count":{"type":"integer"},"decision_id":{"type":"string"},"decision":{"type":"object"}}}}}}`,
			ReadOnly: true, Idempotent: true, Lenient: true,
		}, memoryRecall),
	}
}

const stringList = `{"type":"array","items":{"type":"string"}}`

type saveArguments struct {
	Title     string                     `json:"title"`
	Options   []Option                   `json:"options"`
	Ratings   map[string]json.RawMessage `json:"criteria_matrix"`
	Selected  string                     `json:"selected"`
	Rationale string                     `json:"rationale"`
	Discarded []string                   `json:"discarded"`
	Project   string                     `json:"project"`
	Tags      []string                   `json:"tags"`
}

type saveResult struct {
	Saved      bool   `json:"saved"`
	ID         int64  `json:"id,omitempty"`
	Structured bool   `json:"structured,omitempty"`
	Error      string `json:"error,omitempty"`
}

func saveDecision(ctx context.Context, call *tool.Call, in saveArguments) (saveResult, error) {
	s, err := store.Of(ctx, call.Gate)
	if err != nil {
		return saveResult{}, err
	}
	id, err := save(ctx, s, Record{Project: in.Project, Tags: in.Tags, Decision: Decision{
		Title: in.Title, Options: in.Options, Ratings: readRatings(in.Ratings),
		Selected: in.Selected, Rationale: in.Rationale, Discarded: in.Discarded,
	}}, call.Entry)
	return saveResult{Saved: true, ID: id, Structured: true}, err
}

// readRatings takes numbers and numeric strings. What is malformed becomes a
// nil row or a NaN, so that it is reported after the checks that come first.
func readRatings(raw map[string]json.RawMessage) map[string]map[string]float64 {
	ratings := map[string]map[string]float64{}
	for criterion, row := range raw {
		ratings[criterion] = nil
		if strings.HasPrefix(string(row), "{") {
			ratings[criterion] = map[string]float64{}
		}
		for name, value := range canon.Members(row) {
			rating, err := strconv.ParseFloat(strings.Trim(string(value), `" `), 64)
			if err != nil {
				rating = math.NaN()
			}
			ratings[criterion][name] = rating
		}
	}
	return ratings
}

// refuseSave reports an invalid decision as an ordinary result, as clients expect.
func refuseSave(err error) tool.Reply {
	if _, ok := errors.AsType[*tool.ArgumentError](err); ok {
		err = &InvalidError{err}
	}
	if _, ok := errors.AsType[*InvalidError](err); !ok {
		return tool.Reply{Text: err.Error(), IsError: true}
	}
	result := plainJSON(saveResult{Error: err.Error()})
	return tool.Reply{Text: string(result), Structured: json.RawMessage(result)}
}

type recallArguments struct {
	Query         string   `json:"query"`
	Project       string   `json:"project"`
	Type          string   `json:"type"`
	Limit         *float64 `json:"limit"`
	Detail        string   `json:"detail"`
	Mode          string   `json:"mode"`
	Neighbors     *float64 `json:"neighbors"`
	DecisionsOnly bool     `json:"decisions_only"`
	Fusion        string   `json:"fusion"`
}

func memoryRecall(ctx context.Context, call *tool.Call, in recallArguments) (*Result, error) {
	count := func(given *float64, otherwise int) int {
		if given == nil {
			return otherwise
		}
		return int(max(-maxHits, min(*given, maxHits)))
	}
	q := Query{Text: in.Query, Project: in.Project, Limit: count(in.Limit, DefaultLimit)}
	if in.Mode == "timeline" {
		q.Neighbors = count(in.Neighbors, 2)
	}
	layout := Layout{Mode: in.Mode, Detail: in.Detail, DecisionsOnly: in.DecisionsOnly, Fusion: in.Fusion}
	switch in.Type {
	case "", "all", memoryType:
	case "fact", "solution", "lesson", "convention":
		return layout.Present(in.Query, nil), nil // every memory is a decision
	default:
		return nil, fmt.Errorf("type must be all, decision, fact, solution, lesson or convention, not '%.40s'", in.Type)
	}
	s, err := store.Of(ctx, call.Gate)
	if err != nil {
		return nil, err
	}
	hits, err := Recall(ctx, s, q)
	if err != nil {
		return nil, err
	}
	return layout.Present(in.Query, hits), countRecalls(ctx, s, hits)
}
