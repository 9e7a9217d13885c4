// Package assess judges an action: what it would do, here and now, and whether
// that needs a person.
//
// Assess is a pure function. It reaches no file, process, network, clock or
// random source (TestPurity), and the same action, facts and policy always give
// the same decision (TestDeterministic). What it cannot see it asks for, and
// until it is told, it assumes the worst: only a fact can lower a verdict.
package assess

import (
	"github.com/interlock/interlock/assess/internal/lang/secret"
	"github.com/interlock/interlock/policy"
)

// Assess judges a under p. If it also returns needs, the decision is the one
// that holds should they go unanswered; add their answers to facts and call
// again for the final one. An action that fails Validate is never allowed.
func Assess(a Action, facts Facts, p *policy.Policy) (Decision, []Need) {
	r := &run{action: a, facts: facts, env: facts.Env, policy: p}
	r.env.Blind = r.env.Blind || a.Elsewhere
	if r.env.Cwd == "" {
		r.env.Cwd = slashed(a.Cwd)
	}
	if err := a.Validate(); err != nil {
		r.unreadable("the action (" + err.Error() + ")")
		return r.decide(), nil
	}
	switch a.Kind {
	case KindShell:
		r.readShell()
	case KindFile:
		r.readFile()
	case KindTool:
		r.readTool()
	}
	if a.Kind == KindChange || a.Signals != nil {
		r.readChange()
	}
	if !r.spend(0) {
		r.files, r.needs = nil, nil
		r.unreadable("an action that does so much to so many files")
	} else if r.waiting {
		r.files = nil
		r.unreadable("the action within the limits on look-ups")
	}
	return r.decide(), r.needs
}

// Mask returns text with the keys, tokens and passwords in it hidden.
func Mask(text string) string { return secret.Mask(text) }
