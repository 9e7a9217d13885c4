package mcp

import (
	"encoding/json"
	"slices"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/pattern/signals"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/text/canon"
)

// The risk scores from which the advice is to scope a refactor, or to rethink it.
const (
	scopedRisk = 35
	hardRisk   = 60
)

// A payload is the JSON in the text of assess. Clients check it against a closed
// schema, so it can gain no key. Only Guardrail is binding.
type payload struct {
	RuleHit      ruleHit        `json:"rule_hit"`
	Risk         signals.Risk   `json:"risk"`
	Decision     advice         `json:"decision"`
	InfraSignals []infraSignal  `json:"infraSignals"`
	Policy       policyVerdict  `json:"policy"`
	Guardrail    tool.Guardrail `json:"guardrail"`
}

type ruleHit struct {
	RuleID  string          `json:"rule_id"`
	Hit     bool            `json:"hit"`
	Reasons []string        `json:"reasons"`
	Signals json.RawMessage `json:"signals"`
}

type advice struct {
	Decision  string   `json:"decision"`
	RiskScore int      `json:"risk_score"`
	Reasons   []string `json:"reasons"`
}

type infraSignal struct {
	Kind    string          `json:"kind"`
	Value   json.RawMessage `json:"value"`
	Context struct {
		Source string `json:"source"`
	} `json:"context"`
}

// A policyVerdict is the verdict before any confirmation.
type policyVerdict struct {
	Action         string   `json:"action"`
	Reason         string   `json:"reason"`
	SuggestedExits []string `json:"suggestedExits,omitempty"`
}

func newPayload(claims json.RawMessage, d assess.Decision, guardrail tool.Guardrail) (payload, error) {
	claimed, err := signals.Parse(claims)
	if err != nil {
		return payload{}, err
	}
	echo, stalls, risk := masked(claims), claimed.Stalls(), claimed.Risk()
	p := payload{
		RuleHit:      ruleHit{"refactor_time_blackhole", len(stalls) >= 2, stalls, echo},
		Risk:         risk,
		Decision:     advice{"ALLOW", risk.Score, risk.Reasons},
		InfraSignals: infraSignals(echo),
		Policy:       newPolicyVerdict(d),
		Guardrail:    guardrail,
	}
	switch {
	case risk.Score >= hardRisk:
		p.Decision.Decision = "HARD_REFACTOR"
	case risk.Score >= scopedRisk:
		p.Decision.Decision = "SCOPED_REFACTOR"
	case p.RuleHit.Hit:
		p.Decision.Decision = "SCOPED_REFACTOR"
		p.Decision.Reasons = append(slices.Clone(risk.Reasons), "[rule_override] The score is low, but the work shows signs of having stalled.")
	}
	return p, nil
}

// masked returns the signals as they may be shown.
func masked(claims json.RawMessage) json.RawMessage {
	if claims == nil {
		return json.RawMessage("{}")
	}
	return detail.New(assess.Action{Signals: claims}, assess.Facts{}, assess.Decision{}, "").Action.Signals
}

func infraSignals(claims json.RawMessage) []infraSignal {
	var list []infraSignal
	for _, s := range [...]struct{ kind, absent string }{
		{"files_touched", ""}, {"files_touched_per_change_median", ""}, {"lines_added", ""}, {"active_duration_ms", ""},
		{"input_source", ""}, {"active_goal", ""}, {"touched_paths", ""},
		{"diff_lines_total", "0"}, {"touches_package_json", "false"}, {"touches_lockfile", "false"},
	} {
		if value := canon.Member(claims, s.kind); value != nil {
			list = append(list, newInfraSignal(s.kind, value))
		} else if s.absent != "" {
			list = append(list, newInfraSignal(s.kind, json.RawMessage(s.absent)))
		}
	}
	return list
}

func newInfraSignal(kind string, value json.RawMessage) infraSignal {
	s := infraSignal{Kind: kind, Value: value}
	s.Context.Source = "TriggerSignals"
	return s
}

func newPolicyVerdict(d assess.Decision) policyVerdict {
	switch d.Verdict {
	case assess.Allow:
		return policyVerdict{Action: "ALLOW", Reason: "Nothing here needs confirmation."}
	case assess.RequireConfirm:
		return policyVerdict{"WARN", tool.Grounds(d), []string{"TIMEBOX_10", "VALIDATE_FIRST"}}
	}
	return policyVerdict{"BLOCK", tool.Grounds(d), []string{"STOP", "TIMEBOX_10", "VALIDATE_FIRST"}}
}
