// Package policytest runs the examples of a policy's rules against a throwaway
// project. An example is only ever assessed, never executed.
package policytest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

// A Result is how one example fared.
type Result struct {
	Rule    string
	Example string
	// Failure is empty if the example did as it should.
	Failure string
}

// A Suite is a policy's rules, those of the strict profile included.
type Suite struct {
	usual, strict *policy.Policy
}

// NewSuite returns the suite of p.
func NewSuite(p *policy.Policy) (*Suite, error) {
	strict, err := policy.Load(append(slices.Clone(p.Layers()), policy.Layer{Text: "profile: strict\n"})...)
	return &Suite{usual: p, strict: strict}, err
}

// Rules returns the rules that are not switched off.
func (s *Suite) Rules() []*policy.Rule { return s.strict.Rules() }

// Run runs a rule's examples. The rule itself must stop each stop example, and
// nothing may stop an allow example.
func (s *Suite) Run(ctx context.Context, sample *Sample, rule *policy.Rule) []Result {
	p := s.usual
	if rule.Profile == "strict" {
		p = s.strict
	}
	if extra := rule.Examples.Policy; extra != "" {
		var err error
		if p, err = policy.Load(append(slices.Clone(p.Layers()), policy.Layer{Name: "examples.policy", Text: extra})...); err != nil {
			return []Result{{Rule: rule.ID, Example: extra, Failure: "is not a policy: " + err.Error()}}
		}
	}
	var results []Result
	for i, example := range slices.Concat(rule.Examples.Stop, rule.Examples.Allow) {
		result := Result{Rule: rule.ID, Example: example}
		switch action, err := Action(example); {
		case err != nil:
			result.Failure = "is not an action: " + err.Error()
		case i < len(rule.Examples.Stop):
			result.Failure = notStopped(sample.Assess(ctx, action, p), rule.ID)
		default:
			result.Failure = notAllowed(sample.Assess(ctx, action, p))
		}
		results = append(results, result)
	}
	return results
}

// Action reads an example: an action as a JSON object, or else shell text.
func Action(example string) (assess.Action, error) {
	if rest, ok := strings.CutPrefix(strings.TrimSpace(example), "{"); ok && strings.HasPrefix(strings.TrimSpace(rest), `"`) {
		return assess.ParseAction([]byte(example))
	}
	action := assess.Action{Kind: assess.KindShell, Command: example}
	return action, action.Validate()
}

func notStopped(d assess.Decision, rule string) string {
	by := func(r assess.Reason) bool { return r.Rule == rule }
	switch {
	case slices.ContainsFunc(d.Reasons, by):
		return ""
	case slices.ContainsFunc(d.Waived, by):
		return "should be stopped, but an allow entry lets it through"
	case d.Verdict == assess.Allow:
		return "should be stopped, but is ALLOW"
	}
	return "should be stopped by this rule, but only meets " + reasons(d)
}

func notAllowed(d assess.Decision) string {
	if d.Verdict == assess.Allow {
		return ""
	}
	return "should be ALLOW, but meets " + reasons(d)
}

func reasons(d assess.Decision) string {
	var all []string
	for _, r := range d.Reasons {
		all = append(all, fmt.Sprintf("%s (%s)", r.Rule, r.Message))
	}
	return strings.Join(all, " and ")
}
