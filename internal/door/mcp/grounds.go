package mcp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/policy"
)

// grounds is what plan and followup can learn from a decision. Callers hand over
// whichever part they kept: the structured content of assess, its payload, the
// payload's guardrail or decision, or the output of `interlock check --json`.
type grounds struct {
	verdict assess.Verdict // "" if the decision has none
	reasons []assess.Reason
	paths   []string
	stalled []string // advisory signs of a refactor that is not shipping
	advised bool     // the advice is to scope or rethink a refactor
}

func readGrounds(decision json.RawMessage) grounds {
	var g grounds
	guardrail := decision
	if inner := canon.Member(decision, "guardrail"); inner != nil {
		guardrail = inner
	}
	switch v := assess.Verdict(cmp.Or(text(decision, "verdict"), text(guardrail, "action"), text(decision))); v {
	case assess.Allow, assess.RequireConfirm, assess.Block:
		g.verdict = v
	case "WARN":
		g.verdict = assess.RequireConfirm
	}

	for _, r := range canon.Elements(member(decision, "reasons")) {
		if message := text(r, "message"); message != "" {
			g.reasons = append(g.reasons, assess.Reason{Rule: text(r, "rule"), Message: message, Instead: text(r, "instead")})
		}
	}
	if g.reasons == nil && g.verdict != assess.Allow {
		g.reasons = splitReason(text(guardrail, "reason"))
	}

	for _, item := range canon.Elements(member(decision, "at_stake")) {
		if name := text(item, "name"); name != "" && text(item, "kind") != string(assess.ItemContent) {
			g.paths = append(g.paths, name)
		}
	}
	g.paths = append(g.paths, texts(member(decision, "rule_hit", "signals", "touched_paths"))...)

	advice := decision
	if inner := member(decision, "decision", "decision"); inner != nil {
		advice = member(decision, "decision")
	}
	g.advised = strings.HasSuffix(text(advice, "decision"), "_REFACTOR")
	g.stalled = slices.Concat(texts(member(decision, "rule_hit", "reasons")), texts(member(advice, "reasons")))
	return g
}

// splitReason undoes tool.Grounds, and finds each built-in rule's safer way.
func splitReason(line string) []assess.Reason {
	var reasons []assess.Reason
	for part := range strings.SplitSeq(line, " | ") {
		rule, message, _ := strings.Cut(part, ": ")
		switch {
		case part == "" || strings.HasPrefix(part, "[latent:"):
			continue
		case strings.Contains(rule, " extreme threshold"):
			rule = "change.extreme"
		case strings.HasSuffix(rule, " threshold exceeded"):
			rule = "change.size"
		case strings.Contains(rule, " "):
			rule, message = "", part
		}
		reason := assess.Reason{Rule: rule, Message: cmp.Or(message, part)}
		for _, known := range policy.Default().Rules() {
			if known.ID == rule && !strings.Contains(known.Instead, "{") {
				reason.Instead = known.Instead
			}
		}
		reasons = append(reasons, reason)
	}
	return reasons
}

func (g grounds) aboutSize() bool {
	return slices.ContainsFunc(g.reasons, func(r assess.Reason) bool { return r.Rule == "change.size" || r.Rule == "change.extreme" })
}

func member(value json.RawMessage, path ...string) json.RawMessage {
	for _, key := range path {
		value = canon.Member(value, key)
	}
	return value
}

// text returns the string at path, or "" if something else is there.
func text(value json.RawMessage, path ...string) string {
	return canon.Text(member(value, path...))
}

func texts(array json.RawMessage) (list []string) {
	for _, element := range canon.Elements(array) {
		if s := text(element); s != "" {
			list = append(list, s)
		}
	}
	return list
}
