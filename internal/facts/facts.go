// Package facts answers an assessment's questions about files and repositories.
//
// A look-up only reads. It takes no git lock and runs nothing that a repository
// configures (TestRunsNothingConfigured), never waits on a pipe or a device
// (TestSpecialFiles), and gives the same bytes for the same state
// (TestSameStateSameBytes). One that fails or reaches a bound says so in
// Fact.Failed, and proves nothing.
package facts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

// Bounds. The first is on a call of Look, the others on each need.
const (
	maxTime         = 10 * time.Second
	maxItems        = 20_000
	maxEntries      = 200_000 // names read from folders
	maxRepositories = 100
	maxCommits      = 5_000
	maxHashed       = 512 << 20
	maxText         = 8 << 20
	maxOutput       = 256 << 20 // of one git command
	maxUnpacked     = 256 << 20
	maxZipNames     = 32 << 20
	maxDiff         = 64 << 20
)

var errTime = fmt.Errorf("looking took more than %s", maxTime)

// A look is one call of Look. It remembers what its needs have in common.
type look struct {
	ctx    context.Context
	env    assess.Env
	policy *policy.Policy

	resolved     map[string]string      // folder as written -> real path
	around       map[string]*repository // folder -> the repository around it, or nil
	repositories map[string]*repository // by git folder
	contents     map[string]content
}

// Look answers each need, in order.
func Look(ctx context.Context, env assess.Env, p *policy.Policy, needs []assess.Need) []assess.Fact {
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, errTime)
	defer cancel()
	l := newLook(ctx, env, p)

	// Every need names its paths before any is answered, so that one git status serves them all.
	facts := make([]assess.Fact, len(needs))
	answers := make([]func() error, len(needs))
	for i, need := range needs {
		facts[i].Need = need
		answers[i] = l.plan(&facts[i])
	}
	for i, answer := range answers {
		if err := answer(); err != nil {
			facts[i].Failed = reason(err)
		}
	}
	return facts
}

func newLook(ctx context.Context, env assess.Env, p *policy.Policy) *look {
	return &look{
		ctx: ctx, env: env, policy: p,
		resolved:     map[string]string{env.Home: env.Home, env.Workspace: env.Workspace, env.Cwd: env.Cwd},
		around:       map[string]*repository{},
		repositories: map[string]*repository{},
		contents:     map[string]content{},
	}
}

// plan returns the function that fills f in.
func (l *look) plan(f *assess.Fact) func() error {
	if !isAbs(f.Need.Path) {
		return settled(fmt.Errorf("%q is not an absolute path on this machine", f.Need.Path))
	}
	switch f.Need.Kind {
	case assess.NeedStat:
		_, err := l.stat(f)
		return settled(err)
	case assess.NeedText:
		return settled(l.text(f))
	case assess.NeedArchive:
		return settled(l.archive(f))
	case assess.NeedUndo:
		return settled(errors.New("only the vault can say"))
	case assess.NeedHoldings:
		return l.planHoldings(f)
	}

	dir, err := l.resolve(f.Need.Path)
	if err != nil {
		return settled(err)
	}
	r := l.repositoryAround(dir)
	if r == nil {
		f.Missing = true
		return settled(nil)
	}
	f.Real = r.root
	switch f.Need.Kind {
	case assess.NeedStatus:
		return l.planStatus(f, r, dir)
	case assess.NeedCommits:
		return func() (err error) { f.Items, err = r.stranded(f.Need.Args, f.Need.Ref); return err }
	case assess.NeedRepository:
		return func() error { return r.describe(f) }
	case assess.NeedChange:
		return func() error { return r.change(f) }
	}
	return settled(fmt.Errorf("there is no look-up %q", f.Need.Kind))
}

func settled(err error) func() error { return func() error { return err } }

// reason words an error for a person, without the name of the system call.
func reason(err error) string {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Sprintf("%s cannot be read: %v", e.Path, e.Err)
	}
	return err.Error()
}

// expired returns why the look must stop, if it must.
func (l *look) expired() error { return context.Cause(l.ctx) }

func (l *look) in(set, path, base string) bool {
	return l.policy.In(set, policy.Path{Path: path, Home: l.env.Home, Workspace: base})
}
