package policyfile

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

// maxPaths bounds the entries made for one file action.
const maxPaths = 5

// Narrow returns the narrowest entries that would let the action through from
// now on: that command, file or tool, in that project, for the rules it met.
// The action may have had its secrets masked, if masked is set.
func Narrow(a assess.Action, d assess.Decision, env assess.Env, masked bool) ([]policy.Allow, error) {
	if env.Workspace == "" {
		return nil, errors.New("it comes from no known project")
	}
	allow := policy.Allow{Project: ProjectOf(env)}
	for _, r := range d.Reasons {
		if !slices.Contains(allow.Rules, r.Rule) {
			allow.Rules = append(allow.Rules, r.Rule)
		}
	}
	switch a.Kind {
	case assess.KindShell:
		if masked {
			return nil, errors.New("it involves a secret, which is not kept")
		}
		if allow.Exactly = strings.TrimSpace(a.Command); allow.Exactly != "" {
			return []policy.Allow{allow}, nil
		}
	case assess.KindTool:
		if a.Redefined != "" {
			return nil, errors.New("the tool's definition has changed, and each change needs a look")
		}
		if allow.Server, allow.Tool = a.Server, a.Tool; a.Tool != "" && !strings.ContainsAny(a.Server+a.Tool, "*?|") {
			return []policy.Allow{allow}, nil
		}
	case assess.KindFile:
		if allows := forFiles(allow, env, d.Effects); len(allows) > 0 && len(allows) <= maxPaths {
			return allows, nil
		}
	}
	return nil, errors.New("no allow entry would cover only this")
}

// ProjectOf returns the value of project that names env's repository, with all its worktrees, and no other.
func ProjectOf(env assess.Env) string { return pathset.Literal(cmp.Or(env.MainFolder, env.Workspace)) }

func forFiles(allow policy.Allow, env assess.Env, effects []assess.Effect) []policy.Allow {
	var allows []policy.Allow
	for _, e := range effects {
		if !e.Kind.OnFile() {
			continue
		}
		if e.Target == "" || strings.ContainsAny(e.Target, `{}\`) {
			return nil
		}
		target := e.Target
		if rest, inside := pathset.Under(env.Workspace, target); inside && env.MainFolder != "" {
			target = path.Join(env.MainFolder, rest)
		}
		allow.Path = pathset.Literal(target) + "$"
		if !slices.ContainsFunc(allows, func(a policy.Allow) bool { return a.Path == allow.Path }) {
			allows = append(allows, allow)
		}
	}
	return allows
}
