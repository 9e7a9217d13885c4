package vault

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// A Plan is what an undo or a restore would do to the workspace as it is now. It is good
// only until the workspace is closed.
type Plan struct {
	// Steps holds the steps that it takes back, newest first.
	Steps []Step
	// Files is sorted by path.
	Files []Put
	Refs  []Move
	// Left is what it will not put back.
	Left []Left

	indexes []restaging
	// named holds the paths that it touches and that a look at the whole workspace may not cover.
	named []string
}

// A Put replaces what is at a path.
type Put struct {
	Path        string
	Now, Wanted Version
	// Merged says that Wanted also has the edits that were made after the step.
	Merged bool
	// Loss describes the unsaved work that this brings back.
	Loss string
	// GitDir is set for one of git's own files, which a person need not see.
	GitDir string

	step int64  // the number of the step that changed it
	from string // where it was, if it is restored to another place
}

// A Move changes a ref. Its Name may also be [WholeRepository], or [Index].
type Move struct {
	Root, Name  string
	Now, Wanted string
	Loss        string

	gitDir string
}

// Index is the Name of a Move that changes what is staged.
const Index = "index"

// A Left is something that a plan leaves as it is.
type Left struct {
	// Path is a file's, or the work tree of the ref.
	Path, Ref string
	Why       string
	// Step is the number of the step that changed it.
	Step int64
	// Kept says that the vault has the file as it was before that step, so that a restore can get it.
	Kept bool
	// Was is the commit that the ref had before that step.
	Was string
	// Doubted says that it is left only because the change may not be the step's.
	Doubted bool
}

// A restaging changes some entries of a repository's index.
type restaging struct {
	root        string
	old, wanted gitdir.Index
	// objects holds the ids that the index will need, and that git may have dropped.
	objects []string
}

// Empty reports whether the plan changes nothing.
func (p *Plan) Empty() bool { return len(p.Files)+len(p.Refs) == 0 }

// Same reports whether two plans would do the same, as when one is made again after a person has agreed to the other.
func (p *Plan) Same(o *Plan) bool {
	samePut := func(a, b Put) bool {
		return a.Path == b.Path && (a.GitDir != "" || a.Now.Same(b.Now) && a.Wanted.Same(b.Wanted))
	}
	return slices.EqualFunc(p.Files, o.Files, samePut) && slices.Equal(p.Refs, o.Refs)
}

// lookBeforeWriting takes all the time that it needs, since what an undo replaces must be kept.
func (w *Workspace) lookBeforeWriting(ctx context.Context, named []string, closes func(*Step) bool) error {
	v := view{whole: true, named: named, catchUp: true, unbounded: true}
	v.patience, v.deadline = time.Now().Add(time.Hour), time.Now().Add(time.Hour)
	if _, _, err := w.lookAndClose(ctx, v, nil, closes); err != nil {
		return err
	}
	return w.commit()
}

// settle turns the versions that paths should have into puts. It leaves out those that need
// nothing, and what would replace a file of which there is no copy.
func (w *Workspace) settle(plan *Plan, wanted map[string]*Put) {
	for _, p := range slices.Sorted(maps.Keys(wanted)) {
		put := wanted[p]
		if put.Now.Same(put.Wanted) && put.Wanted.Kind != catalog.Objects {
			continue
		}
		if gap := w.Missing(put.Now); gap != catalog.NoGap && put.Now.Kind != catalog.Objects && !put.Now.SameContent(put.Wanted) {
			why := "what is there now would be lost for good, since " + gap.String()
			plan.Left = append(plan.Left, Left{Path: p, Why: why, Step: put.step, Kept: put.Wanted.Kind.HasContent()})
			continue
		}
		plan.Files = append(plan.Files, *put)
	}
	slices.SortStableFunc(plan.Left, func(a, b Left) int { return strings.Compare(a.Path, b.Path) })
}
