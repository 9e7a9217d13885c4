package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/pattern/pathset"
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
		if changesLocalFile(e) && (slices.Contains(e.Traits, policy.Outside) || e.Kind == policy.Write && j.hasLocalDatabase()) {
			paths = append(paths, realPaths(e, true)...)
		}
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
