package assess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/programs/tools"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

// A finding is one rule and the effects that broke it.
type finding struct {
	rule    *policy.Rule
	waived  bool
	effects []command.Effect
	// keep stands for {keep} in the rule's text.
	keep string
}

// matches reports whether a rule about e's kind of effect applies to it.
func (r *run) matches(rule *policy.Rule, e *command.Effect) bool {
	for _, t := range rule.When {
		if !e.Has(t) {
			return false
		}
	}
	if slices.ContainsFunc(rule.Except, e.Has) {
		return false
	}
	if e.Kind == policy.Call && !r.matchesCall(rule) {
		return false
	}
	if !e.Kind.OnFile() {
		return len(rule.In) == 0 && (len(rule.Target) == 0 || cmdline.AnyWildcard(rule.Target, e.Target))
	}
	if len(rule.Target)+len(rule.In)+len(rule.NotIn) == 0 {
		return true
	}
	for _, set := range rule.NotIn {
		if r.world.In(set, e.Target) {
			return false
		}
	}
	return r.touches(e, func(path policy.Path) bool {
		in := func(set string) bool { return r.world.Policy.In(set, path) }
		return (len(rule.Target) == 0 || path.Matches(rule.Target...)) &&
			(len(rule.In) == 0 || slices.ContainsFunc(rule.In, in))
	})
}

// touches reports whether e's target, or a file at stake under it, passes test.
func (r *run) touches(e *command.Effect, test func(policy.Path) bool) bool {
	target := r.world.Path(e.Target)
	target.Glob, target.Tree = e.Glob, e.Has(policy.Recursive)
	return test(target) || slices.ContainsFunc(e.Stake, func(item Item) bool {
		return fact.IsFile(item) && test(r.world.Path(item.Name))
	})
}

func (r *run) matchesCall(rule *policy.Rule) bool {
	if len(rule.Server) > 0 && !cmdline.AnyWildcard(rule.Server, r.action.Server) ||
		len(rule.Tool) > 0 && !cmdline.AnyWildcard(rule.Tool, r.action.Tool) {
		return false
	}
	for _, want := range rule.Arguments {
		if !slices.ContainsFunc(r.arguments, func(a tools.Argument) bool {
			return cmdline.Wildcard(want.Name, a.Path) && cmdline.AnyWildcard(want.Patterns, a.Value)
		}) {
			return false
		}
	}
	return true
}

// Effect records e and applies the rules about it.
func (r *run) Effect(e command.Effect) {
	r.changes = r.changes || e.Kind != policy.Read && e.Kind != policy.Reveal
	const maxListed = 4096 // later ones are judged, but not listed in the Decision
	if len(r.effects) < maxListed {
		r.effects = append(r.effects, Effect{e.Kind, e.Target, e.Traits})
	}
	for _, rule := range r.world.Policy.RulesOn(e.Kind) {
		if r.matches(rule, &e) {
			r.Breach(rule, e)
		}
	}
}

// Breach records that e broke rule.
func (r *run) Breach(rule *policy.Rule, e command.Effect) {
	conceded := e.Conceded && slices.Contains(rule.When, policy.Unsaved)
	allowed := slices.ContainsFunc(r.world.Policy.Allows(), func(a policy.Allow) bool { return r.waives(a, rule, &e) })
	waived := rule.Verdict != "block" && (conceded || allowed)
	if conceded && !allowed {
		r.conceded = append(r.conceded, e.Stake...)
	}
	for i := range r.findings {
		if f := &r.findings[i]; f.rule.ID == rule.ID && f.waived == waived {
			f.effects = append(f.effects, e)
			return
		}
	}
	r.findings = append(r.findings, finding{rule: rule, waived: waived, effects: []command.Effect{e}})
}

func (r *run) waives(a policy.Allow, rule *policy.Rule, e *command.Effect) bool {
	isCall := r.action.Kind == KindTool
	return (a.Project == "" || r.inProject(a.Project)) &&
		(len(a.Rules) == 0 || slices.Contains(a.Rules, rule.ID)) &&
		(a.Exactly == "" || strings.TrimSpace(a.Exactly) == strings.TrimSpace(r.action.Command)) &&
		(a.Server == "" || isCall && cmdline.Wildcard(a.Server, r.action.Server)) &&
		(a.Tool == "" || isCall && cmdline.Wildcard(a.Tool, r.action.Tool)) &&
		(a.Path == "" || e.Kind.OnFile() && !e.Has(policy.Unknown) && r.allowsPath(a.Path, e.Target)) &&
		(a.Command == "" || slices.ContainsFunc(r.script.Commands, func(words []string) bool {
			return allowsCommand(a.Command, strings.Join(words, " "))
		}))
}

// inProject counts all of a repository's worktrees as the one project.
func (r *run) inProject(project string) bool {
	env := &r.world.Env
	return pathset.IsProject(project, env.Home, env.Workspace) || pathset.IsProject(project, env.Home, env.MainFolder)
}

// allowsPath lets a pattern that names a file in a repository's main folder cover that file in its worktrees.
func (r *run) allowsPath(pattern, target string) bool {
	if r.world.Path(target).Matches(pattern) {
		return true
	}
	env := &r.world.Env
	rest, inside := pathset.Under(env.Workspace, target)
	return inside && env.MainFolder != "" && policy.Path{Path: env.MainFolder + "/" + rest, Home: env.Home, Workspace: env.MainFolder}.Matches(pattern)
}

// allowsCommand is Wildcard with letter case: "branch -d" must not allow "branch -D".
func allowsCommand(pattern, command string) bool {
	pieces := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(command, pieces[0])
	if len(pieces) == 1 || !ok {
		return ok && rest == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if _, rest, ok = strings.Cut(rest, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[len(pieces)-1])
}

// readOnly trusts only bash: a translation from another shell leaves out what it does not know.
func (r *run) readOnly() bool {
	a := r.action
	understood := a.Kind == KindFile && a.Op == OpRead || a.Kind == KindShell && (a.Shell == "" || a.Shell == "bash")
	return understood && !r.script.MayWrite && !r.changes
}

// advise works out each finding's advice, which may take one more look-up.
func (r *run) advise() {
	for i := range r.findings {
		if f := &r.findings[i]; strings.Contains(f.rule.Message+f.rule.Instead, "{keep}") {
			f.keep = command.HowToKeep(r.world, f.effects)
		}
	}
}

func (r *run) decide() Decision {
	d := Decision{Verdict: Allow, Reasons: []Reason{}, Effects: r.effects, Change: r.change, ReadOnly: r.readOnly()}
	d.TurnsOnOwners, d.Conceded = r.world.TurnsOnOwners(), distinct(r.conceded)
	d.Ends = r.endsIn
	for _, f := range r.findings {
		reason := r.reason(f)
		if f.waived {
			d.Waived = append(d.Waived, reason)
			continue
		}
		d.Reasons = append(d.Reasons, reason)
		for _, e := range f.effects {
			d.AtStake = append(d.AtStake, e.Stake...)
		}
	}
	if len(d.Reasons) == 0 {
		return d
	}
	slices.SortStableFunc(d.Reasons, func(a, b Reason) int { return b.Verdict.rank() - a.Verdict.rank() })
	d.Verdict = d.Reasons[0].Verdict
	d.AtStake = distinct(append(d.AtStake, r.world.Bound()...))
	return d
}

func (r *run) reason(f finding) Reason {
	var whats, targets []string
	var stake []Item
	for _, e := range f.effects {
		target := e.Target
		if e.Kind.OnFile() {
			target = r.world.Short(target)
		}
		targets = append(targets, target)
		stake = append(stake, e.Stake...)
		if e.What != "" || len(e.Stake) == 0 {
			whats = append(whats, cmp.Or(e.What, target))
		}
	}
	what := command.List(whats)
	if described := r.describe(distinct(stake)); described != "" {
		what = strings.TrimSuffix(described+"; "+what, "; ")
	}
	fill := strings.NewReplacer("{what}", what, "{target}", command.List(targets), "{keep}", f.keep)
	reason := Reason{
		Rule: f.rule.ID, Verdict: RequireConfirm,
		Message: fill.Replace(cmp.Or(f.rule.Message, "the policy does not let this run unasked: {what}")),
		Instead: fill.Replace(f.rule.Instead),
	}
	if f.rule.Verdict == "block" {
		reason.Verdict = Block
	}
	return reason
}

// distinct sorts items and drops repeats.
func distinct(items []Item) []Item {
	order := func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Digest, b.Digest))
	}
	slices.SortStableFunc(items, order)
	return slices.CompactFunc(items, func(a, b Item) bool { return order(a, b) == 0 })
}
