// Package facts answers an assessment's questions about files and repositories.
//
// A look-up only reads. It takes no git lock and runs nothing that a repository
// configures (TestRunsNothingConfigured), never waits on a pipe or a device
// (TestSpecialFiles), and gives the same bytes for the same state
// (TestSameStateSameBytes). One that fails or reaches a bound says so in
// Fact.Failed, and proves nothing. What lies past a bound still enters a digest, by
// name, size and time, so that an approval lapses when it changes (TestPastEveryBound).
package facts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

// Bounds. The first is on a call of Look, the others on each need.
const (
	maxTime         = 10 * time.Second
	maxEntries      = 200_000 // names read from folders
	maxRepositories = 100
	maxCommits      = 5_000
	maxCounted      = 1_000 // edited files whose lines are counted
	maxHashed       = 512 << 20
	maxText         = 8 << 20
	maxOutput       = 256 << 20 // of one git command
	maxUnpacked     = 256 << 20
	maxZipNames     = 32 << 20
	maxDiff         = 64 << 20
)

// maxItems bounds the items of each kind that a need lists. Tests lower it.
var maxItems = 20_000

var errTime = errors.New("looking took too long")

// A look is one call of Look. It remembers what its needs have in common.
type look struct {
	ctx    context.Context
	env    assess.Env
	policy *policy.Policy

	resolved     map[string]string      // folder as written -> real path
	around       map[string]*repository // folder -> the repository around it, or nil
	repositories map[string]*repository // by git folder
	contents     map[string]content
	stamps       map[string]string // by folder
}

// Look answers each need, in order, before ctx's deadline. No process outlives it.
func Look(ctx context.Context, env assess.Env, p *policy.Policy, needs []assess.Need) []assess.Fact {
	return LookAgain(ctx, env, p, needs, nil)
}

// LookAgain is Look for a request that is being reviewed. What took too long before is only
// stamped, however much time there is now: the retry that is approved will be as hurried.
func LookAgain(ctx context.Context, env assess.Env, p *policy.Policy, needs []assess.Need, before []assess.Fact) []assess.Fact {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	// The last quarter of the time is for stamping what could not be looked at.
	end, _ := ctx.Deadline()
	looking, stop := context.WithTimeout(ctx, time.Until(end)*3/4)
	defer stop()
	l := newLook(looking, env, p)

	// Every need names its paths before any is answered, so that one git status serves them all.
	facts := make([]assess.Fact, len(needs))
	answers := make([]func() error, len(needs))
	for i, need := range needs {
		facts[i].Need = need
		answers[i] = l.plan(&facts[i])
		for _, was := range before {
			switch late := strings.HasPrefix(was.Failed, errTime.Error()) && reflect.DeepEqual(was.Need, need); {
			case late && was.Digest != "":
				answers[i] = settled(errTime)
			case late: // there was no time for a stamp either
				answers[i] = settled(errors.New(was.Failed))
			}
		}
	}
	for i, answer := range answers {
		if err := answer(); err != nil {
			facts[i].Failed = reason(err)
			l.stampUnlisted(ctx, &facts[i], err)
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
		stamps:       map[string]string{},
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
	case assess.NeedCopies:
		return settled(l.copies(f))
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
		return l.inTime(f, r.stranded)
	case assess.NeedUnmerged:
		return l.inTime(f, r.unmerged)
	case assess.NeedUnseen:
		return l.inTime(f, r.unseen)
	case assess.NeedRepository:
		return l.inTime(f, r.describe)
	case assess.NeedChange:
		return l.inTime(f, r.change)
	case assess.NeedTracked:
		return l.inTime(f, r.trackedFolders)
	case assess.NeedStashable:
		return l.inTime(f, r.stashable)
	case assess.NeedUnignored:
		r.wanted, r.exact = append(r.wanted, r.root), true
		return l.inTime(f, r.unignored)
	}
	return settled(fmt.Errorf("there is no look-up %q", f.Need.Kind))
}

func settled(err error) func() error { return func() error { return err } }

// inTime puts off an answer that needs git. One that is cut short is dropped whole: how
// far it got differs from one try to the next, and no approval would ever match it.
func (l *look) inTime(f *assess.Fact, answer func(*assess.Fact) error) func() error {
	return func() error {
		err := answer(f)
		if late := l.expired(); late != nil {
			f.Items, f.Digest, f.Text, f.Clean = nil, "", "", false
			return late
		}
		return err
	}
}

// reason words an error for a person, without the name of the system call.
func reason(err error) string {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Sprintf("%s cannot be read: %v", e.Path, e.Err)
	}
	return err.Error()
}

// expired returns why the look must stop, if it must.
func (l *look) expired() error {
	err := l.ctx.Err()
	if errors.Is(err, context.DeadlineExceeded) {
		return errTime
	}
	return err
}

func (l *look) in(set, path, base string) bool {
	return l.policy.In(set, policy.Path{Path: path, Home: l.env.Home, Workspace: base})
}
