package gate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/session/owner"
)

// maxRounds bounds how often an assessment may ask for more facts.
const maxRounds = 32

// A judgement is a decision with everything that it was made from. Nothing in it is masked.
type judgement struct {
	action assess.Action
	facts  assess.Facts
	// before holds the facts of the request that is being reviewed, if one is.
	before   []assess.Fact
	policy   *loadedPolicy
	decision assess.Decision
	door     Door          // empty for a mere check
	fault    *policyFault  // set if a part of the policy could not be read
	owners   *owner.Survey // set while it is judged by whose things are
}

// Check assesses an action as [Gate.Submit] would, but records nothing, creates no
// file, and takes no notice of a pause. Secrets in the decision are masked.
func (g *Gate) Check(ctx context.Context, action assess.Action) (assess.Decision, error) {
	j, err := g.prepare(action, g.opts.Blind)
	if err != nil {
		return assess.Decision{}, err
	}
	if err := g.judge(ctx, j, ""); err != nil {
		return assess.Decision{}, err
	}
	return detail.Mask(j.action, j.decision), nil
}

// prepare validates the action and finds its surroundings and its policy. If only
// the policy is at fault, it returns the rest with the error.
func (g *Gate) prepare(action assess.Action, blind bool) (*judgement, error) {
	if action.Cwd == "" && !blind {
		cwd, err := os.Getwd()
		if err != nil {
			return nil, fmt.Errorf("%w: it names no folder, and the current one is unknown: %w", ErrInvalidAction, err)
		}
		action.Cwd = filepath.ToSlash(cwd)
	}
	if err := action.Validate(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidAction, err)
	}
	j := &judgement{action: action, facts: assess.Facts{Env: g.environment(action.Cwd, blind)}}
	j.situate()
	var err error
	j.policy, err = g.loadPolicy(&j.facts.Env)
	return j, err
}

// judge assesses j, looking up what the assessment asks for.
func (g *Gate) judge(ctx context.Context, j *judgement, conversation string) error {
	until := lookDeadline(ctx)
	for round := 0; ; round++ {
		var needs []assess.Need
		j.decision, needs = assess.Assess(j.action, j.facts, j.policy.Policy)
		if len(needs) == 0 || round == maxRounds || j.facts.Env.Blind {
			return nil
		}
		found := g.look(ctx, until, j, conversation, needs)
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("looking at what is at stake: %w", err)
		}
		j.facts.Found = append(j.facts.Found, found...)
	}
}
