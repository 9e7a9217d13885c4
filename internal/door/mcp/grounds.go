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
	switch v := assess.Verdict(cmp.Or(canon.Text(decision, "verdict"), canon.Text(guardrail, "action"), canon.Text(decision))); v {
	case assess.Allow, assess.RequireConfirm, assess.Block:
		g.verdict = v
	case "WARN":
		g.verdict = assess.RequireConfirm
	}

	for _, r := range canon.Elements(canon.Member(decision, "reasons")) {
		if message := canon.Text(r, "message"); message != "" {
			g.reasons = append(g.reasons, assess.Reason{Rule: canon.Text(r, "rule"), Message: message, Instead: canon.Text(r, "instead")})
		}
	}
	if g.reasons == nil && g.verdict != assess.Allow {
		g.reasons = splitReason(canon.Text(guardrail, "reason"))
	}

	for _, item := range canon.Elements(canon.Member(decision, "at_stake")) {
		if name := canon.Text(item, "name"); name != "" && canon.Text(item, "kind") != string(assess.ItemContent) {
			g.paths = append(g.paths, name)
		}
	}
	g.paths = append(g.paths, texts(canon.Member(decision, "rule_hit", "signals", "touched_paths"))...)

	advice := decision
	if canon.Member(decision, "decision", "decision") != nil {
		advice = canon.Member(decision, "decision")
	}
	g.advised = strings.HasSuffix(canon.Text(advice, "decision"), "_REFACTOR")
	g.stalled = slices.Concat(texts(canon.Member(decision, "rule_hit", "reasons")), texts(canon.Member(advice, "reasons")))
	return g
}

// howToKeep stands for {keep} in a rule's safer way, where the files at stake are not known.
const howToKeep = "keep the work first: commit it, git stash it, or copy it somewhere safe"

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
			if known.ID != rule {
				continue
			}
			if instead := strings.ReplaceAll(known.Instead, "{keep}", howToKeep); !strings.Contains(instead, "{") {
				reason.Instead = instead
			}
		}
		reasons = append(reasons, reason)
	}
	return reasons
}

func (g grounds) aboutSize() bool {
	return slices.ContainsFunc(g.reasons, func(r assess.Reason) bool { return r.Rule == "change.size" || r.Rule == "change.extreme" })
}

func texts(array json.RawMessage) (list []string) {
	for _, element := range canon.Elements(array) {
		if s := canon.Text(element); s != "" {
			list = append(list, s)
		}
	}
	return list
}
