package gate

import (
	"context"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
)

// environment returns what is known of the folder cwd before anything is looked up.
func (g *Gate) environment(cwd string, blind bool) assess.Env {
	env := facts.Environment(cwd, g.cfg.Dirs.State, g.cfg.Dirs.Config)
	if blind { // the caller's folder is not ours to resolve
		env.Cwd, env.Workspace, env.MainFolder, env.Blind = cwd, cwd, "", true
	}
	return env
}

// look answers the needs of one round. Without a conversation it must not open the store.
func (g *Gate) look(ctx context.Context, j *judgement, conversation string, needs []assess.Need) []assess.Fact {
	found, bases := facts.LookWithBases(ctx, j.facts.Env, j.policy.Policy, needs)
	g.lookAtUndos(ctx, j, conversation, found)
	if conversation != "" && g.PausedUntil().IsZero() { // a pause must not wait on a broken store
		g.markOwn(ctx, conversation, found, bases)
	}
	return found
}
