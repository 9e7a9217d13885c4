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

// look answers the needs of one round.
func (g *Gate) look(ctx context.Context, j *judgement, conversation string, needs []assess.Need) []assess.Fact {
	found := facts.Look(ctx, j.facts.Env, j.policy.Policy, needs)
	g.lookAtUndos(ctx, j, conversation, found)
	if j.owners != nil {
		for i := range found {
			j.owners.Mark(&found[i])
		}
	}
	return found
}
