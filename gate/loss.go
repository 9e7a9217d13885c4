package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/policy"
)

// Diff returns the work in one of a request's [assess.Decision.AtStake], as a unified diff
// that adds it. Secrets in it are masked. Escape it before showing it.
func (g *Gate) Diff(ctx context.Context, w Waiting, item assess.Item) (string, error) {
	known := w.stored.Facts
	if w.fresh != nil {
		known = w.fresh.facts
	}
	env := known.Env
	switch {
	case env.Blind:
		return "", errors.New("it is on another machine")
	case g.policyOf(w).In(policy.SetSecret, policy.Path{Path: item.Name, Home: env.Home, Workspace: env.Workspace}):
		return "", errors.New("it holds secrets")
	}
	dir := env.Cwd
	for _, fact := range known.Found {
		if slices.ContainsFunc(fact.Items, func(i assess.Item) bool { return i.Kind == item.Kind && i.Digest == item.Digest }) {
			dir = fact.Need.Path
		}
	}
	diff, err := facts.Diff(ctx, env, dir, item)
	return assess.Mask(diff), err
}
