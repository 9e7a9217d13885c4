package gate

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/vault"
)

// processName tells this process's steps from others', at the doors that know no conversation.
var processName = sync.OnceValue(func() string { return strings.ToLower(rand.Text()[:8]) })

// sessionOf names the session of a request for the vault.
func sessionOf(req Request) string {
	if req.Conversation == "" {
		return string(req.Door) + "-" + processName()
	}
	return assess.Mask(req.Conversation)
}

func (g *Gate) vaultOf(j *judgement) *vault.Vault {
	return vault.New(g.cfg.Dirs.Vault(), j.facts.Env, j.policy.Policy)
}

// surroundings returns the environment and the policy of a workspace, which may be gone.
func (g *Gate) surroundings(root string) (*judgement, error) {
	return g.prepareDespiteFaults(assess.Action{Kind: assess.KindShell, Command: ":", Cwd: root}, false)
}

// keep is step 3: it copies what the judged action could change, if it may go ahead. The
// result is nil if there is nothing to keep, and otherwise must be given to begin.
func (g *Gate) keep(ctx context.Context, s *submission, j *judgement) *vault.Keeping {
	mayRun := s.result.Released || s.needsConfirmation()
	var k *vault.Keeping
	if mayRun && j.mayWrite(s.req) && j.policy.Undo.On() {
		stored, v := s.stored, g.vaultOf(j)
		if j != s.judgement {
			stored = j.detail(s.req.Conversation)
		}
		root, step := v.Root(j.facts.Env.Workspace), j.step(s.req, sessionOf(s.req), stored)
		// Without its folder the action runs somewhere unknown, but it may name what it changes.
		if step.Whole = step.Whole && v.Scans(root) && !j.action.Elsewhere; step.Whole || len(step.Named) > 0 {
			k = v.Keep(ctx, root, step)
		}
	}
	return k
}

// noteKeeping puts into the record, and the result, what was and was not kept.
func (g *Gate) noteKeeping(ctx context.Context, s *submission, j *judgement, k *vault.Keeping) {
	if k != nil && k.NotKept != "" {
		s.stored.NotKept = strings.ToValidUTF8(assess.Mask(k.NotKept), "?")
		if body, err := s.stored.Encode(); err == nil {
			s.body = body
		}
	}
	if k == nil && s.req.Conversation != "" {
		s.result.Notice = g.closeRunning(ctx, s.req, false)
	}
	if s.needsConfirmation() {
		s.result.Undo = j.undoPromise(s.req, k)
		s.stored.Undo = s.result.Undo
	}
}

// begin ends the keeping, durably, before the answer is given.
func (g *Gate) begin(ctx context.Context, s *submission, k *vault.Keeping) {
	r := &s.result
	if goesAhead := (r.Released || r.Handed) && !r.Repeated; !goesAhead {
		k.Close()
	} else if err := k.Begin(r.Entry); err != nil && r.Handed {
		r.Undo = "This cannot be undone: " + display.Line(err.Error()) + "."
	} else if err == nil && s.req.Door == DoorRun {
		g.watched.Store(r.Entry, k.Root())
	}
	r.Notice = r.Notice.and(g.tell(s.policy.Policy, k.Closed...))
	if k.Renewed {
		r.Notice = r.Notice.and(Notice{Person: "interlock: this project's vault was damaged, so its earlier steps can no longer be undone. New ones can."})
	}
	if s.req.Door == DoorMCP || len(k.Closed) > 0 { // otherwise the outcome brings it, which every host passes on
		r.Notice = r.Notice.and(g.announce(ctx))
	}
}

// see looks at what a step has done. A look that fails is made up for by the next one.
func (g *Gate) see(ctx context.Context, root string, entry int64) (seen, Notice) {
	j, err := g.surroundings(root)
	if err != nil {
		return seen{fault: err.Error()}, Notice{}
	}
	end, err := g.vaultOf(j).See(ctx, root, entry)
	if err != nil {
		return seen{fault: err.Error()}, Notice{}
	}
	return seen{digest: end.Digest, changes: end.Step.Changes}, g.tell(j.policy.Policy, end).and(g.announce(ctx))
}

// seen is what the ledger is told of a step's changes.
type seen struct {
	digest  string
	changes int
	fault   string
}

// closeRunning closes the conversation's steps that are still open. reported says that req is their outcome.
func (g *Gate) closeRunning(ctx context.Context, req Request, reported bool) (n Notice) {
	for _, root := range vault.Unfinished(g.cfg.Dirs.Vault(), sessionOf(req)) {
		if j, err := g.surroundings(root); err == nil {
			endings, _ := g.vaultOf(j).Settle(ctx, root, sessionOf(req), reported)
			n = n.and(g.tell(j.policy.Policy, endings...))
		}
	}
	return n
}
