package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/pattern/signals"
	"github.com/interlock/interlock/internal/text/canon"
)

type triggersInput struct {
	Signals json.RawMessage `json:"signals"`
}

type triggers struct {
	Signals      json.RawMessage `json:"signals"`
	Notes        []string        `json:"notes"`
	Policy       policyVerdict   `json:"policy"`
	InfraSignals []infraSignal   `json:"infraSignals"`
}

func detectTriggersTool() tool.Tool {
	return tool.New(tool.Spec{
		Name:        "detect_triggers",
		Title:       "Preview a change's size",
		Description: "Preview whether a change of this size would be stopped. Issues no receipt: call assess before acting.",
		Input: `{"type":"object","properties":{"signals":{"type":"object","description":"As for assess",
			"properties":{"files_touched":{"type":"number"},"diff_lines_total":{"type":"number"}}}}}`,
		ReadOnly: true, Idempotent: true, Lenient: true, Literal: true,
		Refuse: refuser("detect_triggers"),
	}, detectTriggers)
}

func detectTriggers(ctx context.Context, call *tool.Call, in triggersInput) (triggers, error) {
	if string(in.Signals) == "null" {
		in.Signals = nil
	}
	out := triggers{Signals: masked(in.Signals), Notes: []string{}}
	if in.Signals == nil {
		out.Notes = append(out.Notes, "No signals were given, so this says nothing about your change.")
	}
	claims, files, err := withFileCount(in.Signals)
	if err != nil {
		return out, err
	}
	if files == 0 {
		out.Notes = append(out.Notes, "The file count is 0: give files_touched.")
	}
	d, err := call.Gate.Check(ctx, assess.Action{Kind: assess.KindChange, Cwd: call.Cwd, Signals: claims})
	out.Policy = newPolicyVerdict(d)
	out.InfraSignals = []infraSignal{newInfraSignal("files_touched", canon.Member(claims, "files_touched"))}
	return out, err
}

// withFileCount returns the signals with files_touched raised to the count under
// the older names, which this tool, unlike assess, has always taken.
func withFileCount(raw json.RawMessage) (claims json.RawMessage, files float64, err error) {
	older := [2]float64{}
	claims = raw
	for i, name := range [...]string{"filesTouchedMedian", "filesTouched"} {
		if value := canon.Member(raw, name); value != nil {
			if string(value) == "null" || json.Unmarshal(value, &older[i]) != nil || older[i] < 0 {
				return nil, 0, &signals.Error{Name: name, Problem: "must be a number of 0 or more"}
			}
			claims = canon.With(claims, name, nil)
		}
	}
	claimed, err := signals.Parse(claims)
	files = max(claimed.FilesTouched, cmp.Or(older[0], claimed.FilesPerChangeMedian, older[1]))
	return canon.With(claims, "files_touched", fmt.Append(nil, files)), files, err
}
