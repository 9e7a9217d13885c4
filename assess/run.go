package assess

import (
	"slices"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/policy"
)

// Bounds on one assessment. Reaching one makes the action unreadable.
const (
	maxNeeds   = 512
	maxEffects = 4096
	// maxWork bounds what the shell reader's own limits do not: files, times the
	// earlier steps and facts that each is compared with. A unit is one comparison.
	maxWork  = 40_000_000
	pathWork = 500
)

// A run is one call of Assess.
type run struct {
	action Action
	facts  Facts
	env    Env
	policy *policy.Policy

	work  int
	needs []Need
	// waiting says that part of the action has been put off until needs are answered.
	waiting  bool
	effects  []Effect
	findings []finding
	// bound is content that a receipt binds although none of it would be lost.
	bound  []Item
	change *Change

	// commands is the command being read, after the ones that it runs inside.
	commands [][]string
	// files holds the script being read, after the ones that run it.
	files   []string
	overlay overlay
	// container is the new container that the command being read runs in, if any.
	container *container
	// each is what shell.Each stands for.
	each *shell.Selection
	// folders holds those that cd may have failed to enter, not yet asked about.
	folders []string
	// scratchFiles and scratchBytes count the conversation's own work let go so far.
	scratchFiles, scratchBytes int
	// arguments holds the scalar values in a tool call.
	arguments []argument
}

// spend reports whether judging may go on after n more units of work. Once it
// may not, the action is unreadable whatever else is found.
func (r *run) spend(n int) bool {
	r.work += n
	return r.work <= maxWork
}

// ask returns the answer to n. If there is none yet it notes the need and
// returns a failed fact, so that callers have one case for "not proven".
func (r *run) ask(n Need) *Fact {
	if r.env.Blind {
		return &Fact{Need: n, Failed: "the gate cannot see the caller's files"}
	}
	if !r.spend(len(r.facts.Found) + len(r.needs)) {
		return &notLookedUp
	}
	if f := r.known(n); f != nil {
		if (n.Kind == NeedText || n.Kind == NeedChange) && f.Text == "" && f.Digest != "" && f.Size > 0 && f.Failed == "" {
			return &Fact{Need: n, Failed: "its content was not kept"}
		}
		return f
	}
	if len(r.needs) < maxNeeds && !slices.ContainsFunc(r.needs, n.equal) {
		r.needs = append(r.needs, n)
	}
	return &notLookedUp
}

// known returns the answer to n, or nil, without asking for it.
func (r *run) known(n Need) *Fact {
	for i := range r.facts.Found {
		if f := &r.facts.Found[i]; f.Need.equal(n) {
			return f
		}
	}
	return nil
}

var notLookedUp = Fact{Failed: "it was not looked up"}

// awaits reports whether f stands for a cheap answer that is still to come and
// may make a dear look-up needless. Until it comes, the action is not allowed.
func (r *run) awaits(f *Fact) bool {
	r.waiting = r.waiting || f == &notLookedUp
	return f == &notLookedUp
}

// emit records an effect and applies the rules about it.
func (r *run) emit(e Effect) {
	if !r.spend(pathWork) && e.Kind != policy.Unreadable {
		return
	}
	if len(r.effects) < maxEffects {
		r.effects = append(r.effects, e)
	}
	for _, rule := range r.policy.RulesOn(e.Kind) {
		if r.matches(rule, &e) {
			r.breach(rule, e)
		}
	}
}

// unreadable records that some text could not be judged.
func (r *run) unreadable(what string) {
	e := Effect{Kind: policy.Unreadable, what: what}
	e.mark(policy.Established, r.established())
	r.emit(e)
}

// bind makes a receipt depend on content that was judged.
func (r *run) bind(name, digest string) {
	r.bound = append(r.bound, Item{Kind: ItemContent, Name: name, Digest: digest})
}

// path prepares a path for matching against the policy's patterns.
func (r *run) path(path string) policy.Path {
	return policy.Path{Path: path, Home: r.env.Home, Workspace: r.env.Workspace}
}
