package gate

import (
	"context"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
)

// maxLooking bounds all the look-ups for one action.
const maxLooking = 10 * time.Second

// environment returns what is known of the folder cwd before anything is looked up.
func (g *Gate) environment(cwd string, blind bool) assess.Env {
	env := facts.Environment(cwd, g.cfg.Dirs.State, g.cfg.Dirs.Config)
	if blind { // the caller's folder is not ours to resolve
		env.Cwd, env.Workspace, env.MainFolder, env.Blind = cwd, cwd, "", true
	}
	return env
}

// lookDeadline leaves part of ctx's time for keeping the work and recording the
// decision, so that a slow look-up ends in a request like any other.
func lookDeadline(ctx context.Context) time.Time {
	now := time.Now()
	if end, ok := ctx.Deadline(); ok {
		return now.Add(min(maxLooking, end.Sub(now)*5/8))
	}
	return now.Add(maxLooking)
}

// look answers the needs of one round.
func (g *Gate) look(ctx context.Context, until time.Time, j *judgement, conversation string, needs []assess.Need) []assess.Fact {
	looking, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	found := facts.LookAgain(looking, j.facts.Env, j.policy.Policy, needs, j.before)
	g.lookAtUndos(ctx, j, conversation, found)
	if j.owners != nil {
		for i := range found {
			j.owners.Mark(&found[i])
		}
	}
	return found
}
