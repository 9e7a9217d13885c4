package gate

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/policy"
)

// A policy file that cannot be read might have forbidden anything, so actions are
// refused, and the refusals recorded. But an agent must be able to find and mend a typo
// in a repository's file: reading goes on, and a change to that file asks a person.

// ruleBrokenPolicy stands in the record for the rules that could not be read.
const ruleBrokenPolicy = "policy.unreadable"

// A policyFault is why a judgement was made without a part of the policy.
type policyFault struct {
	err error
	// mendable says that only the repository's file is at fault.
	mendable bool
}

// whatIsLeftOfPolicy returns the person's own policy and true, or else the built-in one.
func (g *Gate) whatIsLeftOfPolicy() (pol *loadedPolicy, ownIsSound bool) {
	if pol, err := g.loadPolicy(&assess.Env{}); err == nil {
		return pol, true
	}
	pol, _ = g.policies.load(nil) // the built-in packs always load
	return pol, false
}

// prepareDespiteFaults is prepare, except that a broken policy is no error. It is noted for [judgement.heedFault].
func (g *Gate) prepareDespiteFaults(action assess.Action, blind bool) (*judgement, error) {
	j, err := g.prepare(action, blind)
	if err == nil || j == nil {
		return j, err
	}
	j.fault = &policyFault{err: err}
	j.policy, j.fault.mendable = g.whatIsLeftOfPolicy()
	j.facts.Env.TrustedPolicy = false
	return j, nil
}

// heedFault raises the verdict of a judgement that lacked a part of the policy.
// If that refuses the action, it returns the error to give the caller.
func (j *judgement) heedFault() error {
	switch {
	case j.fault == nil, j.fault.mendable && j.decision.ReadOnly:
		return nil
	case !j.fault.mendable:
		j.raise(assess.Block, "mend the policy; 'interlock policy check' shows the fault")
		return j.fault.err
	case j.changesRepositoryPolicy():
		j.raise(assess.RequireConfirm, "")
		return nil
	}
	name := path.Base(j.repositoryPolicy())
	j.raise(assess.Block, "mend "+name)
	return fmt.Errorf("%w\nUntil %s is mended, files can only be read; an edit of that file will ask a person", j.fault.err, name)
}

// raise adds the fault as a reason, keeping the strictest first.
func (j *judgement) raise(verdict assess.Verdict, instead string) {
	d := &j.decision
	reason := assess.Reason{Rule: ruleBrokenPolicy, Verdict: verdict, Message: "the policy cannot be read: " + j.fault.err.Error(), Instead: instead}
	at := len(d.Reasons)
	if verdict == assess.Block {
		at = 0
	}
	d.Reasons = slices.Insert(d.Reasons, at, reason)
	d.Verdict = d.Reasons[0].Verdict
}

func (j *judgement) repositoryPolicy() string {
	return filepath.ToSlash(home.ProjectPolicy(j.facts.Env.Workspace))
}

func (j *judgement) changesRepositoryPolicy() bool {
	file := j.repositoryPolicy()
	return slices.ContainsFunc(j.decision.Effects, func(e assess.Effect) bool {
		return e.Target == file && e.Kind.OnFile() && e.Kind != policy.Read && e.Kind != policy.Stage
	})
}

// detail returns what may be stored of j. A broken file is not stored, so a decision
// that rests on one is marked as having inputs that a replay lacks.
func (j *judgement) detail(conversation string) detail.Decision {
	stored := detail.New(j.action, j.facts, j.decision, conversation)
	stored.Lasting = stored.Lasting && !j.hasLocalDatabase()
	if j.fault != nil {
		stored.Masked, stored.ExactAction = true, !stored.ActionMasked()
	}
	return stored
}
