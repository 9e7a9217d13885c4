package undo

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/quantity"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
)

// maxActionText bounds the line that stands for an undo in the record.
const maxActionText = 200

// A Request asks for an undo or, if it has Paths, for a restore.
type Request struct {
	// Step or Session chooses what to undo. With neither, it is the newest step.
	Step    int64
	Session string
	// Uncertain also takes back the changes that may be somebody else's.
	Uncertain bool

	// Paths are restored as they were before Step, or else At a time, or else before their last
	// change. To is a folder to write them under instead. All are as the asker typed them.
	Paths []string
	At    time.Time
	To    string

	// Host and Asker name the host and session to record, unless a hook knows better.
	Host, Asker string
}

// A Plan is what a request would do, or has done.
type Plan struct {
	*vault.Plan
	// Number is the ledger's for a plan that was carried out, or else Unrecorded says why it has none.
	Number     int64
	Unrecorded error

	project *Project
	request Request
	// paths and to are the request's, in full.
	paths []string
	to    string
	// earlier is the step that a bare undo would come to next, if there is one.
	earlier int64
	// beyond is what the steps did that no copy can take back.
	beyond []string
	// firstSeen is set if a restore asks for a time before the vault's record, which starts then.
	firstSeen time.Time
}

// ErrChanged means that the workspace has changed since a plan was agreed to. Nothing was done.
var ErrChanged = errors.New("the workspace has changed meanwhile")

// Plan works out what a request would do now.
func (p *Project) Plan(ctx context.Context, r Request) (*Plan, error) {
	return p.withPlan(ctx, r, func(*vault.Workspace, *Plan) error { return nil })
}

// Do carries out a request as a recorded step. If agreed is set and the request would now do
// something else, it returns the new plan and [ErrChanged]. progress may be nil.
func (p *Project) Do(ctx context.Context, r Request, agreed *Plan, progress func(done, all int)) (*Plan, error) {
	if agreed != nil && !agreed.Empty() && len(r.Paths) == 0 && r.Session == "" {
		r.Step = agreed.Steps[0].Number // the agent may have gone on, which makes another step the newest
	}
	return p.withPlan(ctx, r, func(w *vault.Workspace, plan *Plan) error {
		if agreed != nil && !plan.Same(agreed.Plan) {
			return ErrChanged
		}
		// A step whose changes are gone already is still marked as undone, so that the next undo goes further.
		stands := slices.ContainsFunc(plan.Steps, func(s vault.Step) bool { return s.UndoneBy == 0 && s.Changes > 0 })
		if plan.Empty() && (len(plan.Left) > 0 || !stands) {
			return nil
		}
		return plan.apply(ctx, w, progress)
	})
}

func (p *Project) withPlan(ctx context.Context, r Request, then func(*vault.Workspace, *Plan) error) (*Plan, error) {
	plan := &Plan{project: p, request: r}
	if err := plan.placePaths(); err != nil {
		return nil, err
	}
	err := p.open(func(w *vault.Workspace) (err error) {
		if len(r.Paths) > 0 {
			err = plan.restore(ctx, w)
		} else {
			err = plan.undo(ctx, w)
		}
		if err != nil {
			return err
		}
		return then(w, plan)
	})
	noCopy, isNoCopy := errors.AsType[*vault.NoCopyError](err)
	switch {
	case err != nil && ctx.Err() != nil && plan.Plan == nil:
		return nil, errors.New("interrupted, so nothing was changed")
	case errors.Is(err, vault.ErrNoStep), errors.Is(err, ErrNoCopies) && r.Step != 0:
		return nil, p.noStep(r.Step, p.whyNoStep(ctx, r.Step))
	case errors.Is(err, vault.ErrNoSession):
		return nil, p.noSession(r.Session, err)
	case errors.Is(err, vault.ErrNothingToUndo):
		return nil, fmt.Errorf("nothing to undo in %s: %w\nfor all that has changed: %s", p.Root, err, p.Command("changes"))
	case isNoCopy:
		return nil, fmt.Errorf("%w%s", err, p.pathHint(vault.Place{Base: p.Root}.Path(noCopy.Path)))
	}
	return plan, err
}

// placePaths makes the request's paths absolute, and refuses those that would have a whole home folder copied.
func (plan *Plan) placePaths() error {
	p, r := plan.project, plan.request
	for _, name := range r.Paths {
		full := p.Path(name)
		if name == "" {
			return mistakef("a path is empty")
		} else if full != p.Root && within(full, p.Root) || !p.vault.Scans(full) {
			return mistakef("%s is more than a workspace; name the files or folders in it", full)
		}
		plan.paths = append(plan.paths, full)
	}
	if r.To == "" {
		return nil
	}
	if plan.to = p.Folder(r.To); slices.Contains(plan.paths, p.Root) && !p.vault.Scans(plan.to) {
		return mistakef("--to would spread the whole workspace over %s; name a new folder in it", plan.to)
	}
	return nil
}

func (plan *Plan) undo(ctx context.Context, w *vault.Workspace) error {
	r := plan.request
	if r.Step == 0 { // a step that never reported has no changes until somebody looks
		if err := w.Look(ctx); err != nil {
			return err
		}
	}
	steps, err := w.Choose(r.Step, r.Session)
	if err != nil {
		return err
	}
	if r.Step == 0 && r.Session == "" && plan.wasNotJudged(w, steps[0]) {
		return mistakef("the newest step is now %d, which is another session's; to undo that, give its number", steps[0].Number)
	}
	if plan.Plan, err = w.PlanUndo(ctx, steps, r.Uncertain); err != nil {
		return err
	}
	all, err := w.Steps(catalog.StepFilter{})
	for _, s := range all {
		// A session's push has changed no file, and so is none of the plan's steps.
		if chosen := s.ID == steps[0].ID || r.Session != "" && s.Session == steps[0].Session; chosen {
			plan.beyond = append(plan.beyond, s.Beyond...)
		}
		if s.ID < steps[0].ID && s.Kind == catalog.ByAgent && s.Changes > 0 && s.UndoneBy == 0 {
			plan.earlier = s.Number
		}
	}
	return err
}

func (plan *Plan) restore(ctx context.Context, w *vault.Workspace) (err error) {
	p, when := plan.project, vault.Moment{At: plan.request.At}
	if number := plan.request.Step; number != 0 {
		step, err := w.Step(number)
		if err != nil {
			return err
		}
		when.Before = &step
	}
	// Planning copies the paths that it is given, so what lies outside must be known already.
	for _, full := range plan.paths {
		if !within(p.Root, full) && !w.Knows(full) {
			return &vault.NoCopyError{Path: full, Why: "it is outside the workspace, and no step there has named it"}
		}
	}
	if plan.Plan, err = w.PlanRestore(ctx, plan.paths, when, plan.to); err != nil {
		return err
	}
	if steps, _ := w.Steps(catalog.StepFilter{}); !when.At.IsZero() && len(steps) > 0 && when.At.Before(steps[0].Began) {
		plan.firstSeen = steps[0].Began
	}
	if plan.to == "" || p.opts.Person {
		return nil
	}
	// In another place, a secret may no longer be taken for one.
	plan.Files = slices.DeleteFunc(plan.Files, func(put vault.Put) bool {
		secret := put.Wanted.Kind.HasContent() && p.isSecret(put.Source())
		if secret {
			plan.Left = append(plan.Left, vault.Left{Path: put.Source(), Why: "it holds secrets, which only a person at a terminal may copy to another place"})
		}
		return secret
	})
	return nil
}

// caller returns the agent's step that is asking, if it is an agent's. Where nothing else shows
// an agent, that step must be the last one taken, or else it is one that never ran.
func (plan *Plan) caller(w *vault.Workspace) (vault.Step, bool) {
	caller, found := w.Caller()
	if opts := plan.project.opts; opts.Person || opts.Agent || !found {
		return caller, found && !opts.Person
	}
	return caller, !anySince(w, caller, catalog.ByAgent)
}

// wasNotJudged reports whether an agent's bare undo has come to another session's step that was
// not the newest when the gate judged it: that step has ended since, or this undo is in a loop.
func (plan *Plan) wasNotJudged(w *vault.Workspace, newest vault.Step) bool {
	caller, ok := plan.caller(w)
	return ok && newest.Session != caller.Session && (newest.Ended.After(caller.Began) || anySince(w, caller, catalog.ByUndo))
}

func anySince(w *vault.Workspace, s vault.Step, kind catalog.StepKind) bool {
	steps, _ := w.Steps(catalog.StepFilter{Since: s.Began})
	return slices.ContainsFunc(steps, func(o vault.Step) bool { return o.ID > s.ID && o.Kind == kind })
}

func (plan *Plan) apply(ctx context.Context, w *vault.Workspace, progress func(done, all int)) error {
	p := plan.project
	step := vault.Step{Host: plan.request.Host, Session: plan.request.Asker, Action: plan.action()}
	if caller, ok := plan.caller(w); ok {
		step.Host, step.Session = caller.Host, caller.Session
	}
	plan.Number, plan.Unrecorded = p.recordBeginning(ctx, step)
	step.Number = plan.Number
	end, err := w.Apply(ctx, plan.Plan, step, progress)
	if failure := err; plan.Number != 0 {
		if failure == nil && len(plan.Left) > 0 {
			failure = errors.New(quantity.Count(len(plan.Left), "thing") + " not put back")
		}
		plan.Unrecorded = p.recordOutcome(ctx, plan.Number, end, failure)
	}
	return err
}

// action spells the request for the record.
func (plan *Plan) action() string {
	r, words := plan.request, []string{"interlock", "undo"}
	switch {
	case len(r.Paths) > 0:
		words[1] = "restore"
		for _, full := range plan.paths {
			words = append(words, home.Quote(plan.project.name(full)))
		}
		if r.Step != 0 {
			words = append(words, "--before", fmt.Sprint(r.Step))
		} else if !r.At.IsZero() {
			words = append(words, "--at", r.At.Format(time.RFC3339))
		}
		if plan.to != "" {
			words = append(words, "--to", home.Quote(plan.project.name(plan.to)))
		}
	case r.Session != "":
		words = append(words, "--session", plan.Steps[0].Session)
	case plan.Steps[0].Number != 0:
		words = append(words, fmt.Sprint(plan.Steps[0].Number))
	}
	if r.Uncertain {
		words = append(words, "--uncertain")
	}
	return display.Clip(assess.Mask(strings.Join(words, " ")), maxActionText)
}

// shown returns the puts that a person needs to see.
func (plan *Plan) shown() []vault.Put {
	parents := map[string]bool{}
	for _, put := range plan.Files {
		parents[path.Dir(put.Path)] = true
	}
	for _, left := range plan.Left {
		parents[path.Dir(left.Path)] = true
	}
	return slices.DeleteFunc(slices.Clone(plan.Files), func(put vault.Put) bool {
		return put.GitDir != "" || isMereParent(put.Now, put.Wanted, parents[put.Path])
	})
}

// RemakesCwd reports whether the plan makes the asker's own folder anew.
func (plan *Plan) RemakesCwd() bool {
	return slices.ContainsFunc(plan.Files, func(put vault.Put) bool {
		return put.Wanted.Kind == catalog.Folder && !put.Now.Exists() && within(put.Path, plan.project.Cwd)
	})
}
