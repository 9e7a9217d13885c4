package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/policy"
)

// undoPromise says whether what a stopped action would lose could be brought back.
func (j *judgement) undoPromise(req Request, k *vault.Keeping) string {
	const cannot = "This cannot be undone"
	local := j.hasLocalDatabase() || !slices.ContainsFunc(j.decision.Reasons, func(r assess.Reason) bool {
		rule, _ := builtInRule(r.Rule)
		return !aboutLocalWork(rule)
	})
	switch {
	case j.action.Kind == assess.KindChange:
		return ""
	case !j.mayWrite(req) && slices.ContainsFunc(j.facts.Found, func(f assess.Fact) bool { return f.Need.Kind == assess.NeedUndo }):
		return "This can be undone: an undo keeps what it replaces."
	case !j.mayWrite(req):
		return cannot + "."
	case !j.policy.Undo.On():
		return cannot + ": undo.enabled is off."
	case k == nil:
		return cannot + ": nothing here is kept."
	}
	if what, why := j.unkept(k); why != "" {
		return display.Line(assess.Mask(fmt.Sprintf("%s: there is no copy of %s, since %s.", cannot, what, why)))
	}
	unknown := slices.ContainsFunc(j.decision.Effects, func(e assess.Effect) bool {
		return slices.Contains(e.Traits, policy.Unknown) && e.Kind != policy.Read || e.Kind == policy.Unreadable
	})
	switch unlisted := slices.ContainsFunc(j.facts.Found, func(f assess.Fact) bool { return f.Failed != "" }); {
	case !local && !unknown:
		return cannot + ": only files on this machine are kept."
	case unknown || unlisted || k.NotKept != "":
		return "This may not be undone in full: only what `interlock vault` shows as kept could be brought back."
	}
	return "This can be undone: it is kept first, for `interlock undo`."
}

// unkept returns the first thing at stake that has no copy, and why.
func (j *judgement) unkept(k *vault.Keeping) (what, why string) {
	var paths []string
	for _, e := range j.decision.Effects {
		if changesLocalFile(e) && slices.Contains(e.Traits, policy.Outside) {
			paths = append(paths, realPaths(e, true)...)
		}
	}
	for _, e := range j.localDatabases() {
		paths = append(paths, realPaths(e, true)...)
	}
	for _, item := range j.decision.Losses() {
		if isFile := item.Kind != assess.ItemCommit && item.Kind != assess.ItemStash; isFile && pathset.IsAbs(item.Name) {
			paths = append(paths, item.Name)
		} else if dir := j.foundIn(item); !isFile && !k.HoldsHistory(dir) {
			return "the history of " + dir, "that repository is outside the workspace, or too large"
		}
	}
	for _, p := range paths {
		if why := k.Missing(p); why != "" {
			return vault.Relative(j.facts.Env.Workspace, p), why
		}
	}
	return "", ""
}

// foundIn returns the folder whose look-up found an item.
func (j *judgement) foundIn(item assess.Item) string {
	for _, f := range j.facts.Found {
		if slices.ContainsFunc(f.Items, func(o assess.Item) bool { return o.Kind == item.Kind && o.Digest == item.Digest }) {
			return cmp.Or(f.Real, f.Need.Path)
		}
	}
	return j.facts.Env.Workspace
}

// beyondUndo lists what the action does that no copy can take back.
func (j *judgement) beyondUndo(stored detail.Decision) []string {
	if j.hasLocalDatabase() {
		return nil
	}
	var beyond []string
	for _, r := range slices.Concat(stored.Decision.Reasons, stored.Decision.Waived) {
		if rule, builtIn := builtInRule(r.Rule); builtIn && !aboutLocalWork(rule) {
			beyond = append(beyond, strings.TrimPrefix(r.Message, "would "))
		}
	}
	if len(beyond) > 0 {
		return beyond
	}
	for _, e := range stored.Outward {
		switch {
		case e.Kind == policy.Operate:
			beyond = append(beyond, e.Target)
		case detail.ChangesRemote(e):
			beyond = append(beyond, strings.TrimSpace(string(e.Kind)+" "+e.Target))
		}
	}
	return beyond
}

func (j *judgement) hasLocalDatabase() bool { return len(j.localDatabases()) > 0 }

// localDatabases returns an overwrite of each database file that the action opens, if it runs
// destructive SQL that can go nowhere else, and meets no rule about anything but that.
func (j *judgement) localDatabases() (files []assess.Effect) {
	has := func(kind policy.Effect) bool {
		return slices.ContainsFunc(j.decision.Effects, func(e assess.Effect) bool { return e.Kind == kind })
	}
	aboutMore := func(r assess.Reason) bool {
		rule, _ := builtInRule(r.Rule)
		return !slices.Contains(rule.Effect, policy.SQL)
	}
	if !has(policy.SQL) || has(policy.Operate) || slices.ContainsFunc(slices.Concat(j.decision.Reasons, j.decision.Waived), aboutMore) {
		return nil
	}
	for _, e := range j.decision.Effects {
		opened := assess.Effect{Kind: policy.Overwrite, Target: e.Target, Traits: e.Traits}
		if e.Kind.OnFile() && changesLocalFile(opened) && j.policy.In(policy.SetLive, policy.Path{Path: e.Target, Workspace: j.facts.Env.Workspace}) {
			files = append(files, opened)
		}
	}
	return files
}

func builtInRule(id string) (policy.Rule, bool) {
	for _, pack := range policy.Packs() {
		if i := slices.IndexFunc(pack.Rules, func(r policy.Rule) bool { return r.ID == id }); i >= 0 {
			return pack.Rules[i], true
		}
	}
	return policy.Rule{}, false
}

// aboutLocalWork reports whether a rule guards only what the vault can keep: files and refs on this machine.
func aboutLocalWork(r policy.Rule) bool {
	reachesOut := func(e policy.Effect) bool { return e != policy.Drop && !e.OnFile() || e == policy.Read }
	return len(r.Effect) > 0 && !slices.ContainsFunc(r.Effect, reachesOut) && !slices.Contains(r.When, policy.Remote)
}
