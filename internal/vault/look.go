package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/text/quantity"
	"github.com/interlock/interlock/internal/vault/catalog"
)

var errTooMany = errors.New("too many files have changed to record in a step's time; `interlock changes` takes as long as that needs")

// A view is what one look covers, and how long it may take.
type view struct {
	// whole covers the workspace, and named some paths in or beyond it.
	whole bool
	named []string
	// catchUp also copies what earlier looks could not.
	catchUp bool
	// unbounded lets the named paths go over the vault's size, for an undo that must keep what it replaces.
	unbounded bool
	// Bulk is copied until patience, and unsaved work until deadline.
	patience, deadline time.Time

	// running holds the steps that may have made the changes, the likeliest first.
	running []*Step
}

// lastFolderBy is when a scan stops going into folders that it has not seen before, so that
// it has time left to keep what it has found.
func (v view) lastFolderBy() time.Time { return v.patience.Add(v.deadline.Sub(v.patience) / 3) }

// include widens the view to what a step may change.
func (v *view) include(s *Step) {
	v.whole, v.named = v.whole || s.Whole, append(v.named, s.Named...)
}

// look brings the workspace's record up to date, and says what it could not keep. Nothing is
// committed, unless room had to be made.
func (w *Workspace) look(ctx context.Context, v view) (notKept string, err error) {
	s, err := w.lookOnce(ctx, v)
	if err != nil || s.wanted == (demand{}) || !s.wanted.fresh && w.recentlyFull() {
		return s.notKept(), err
	}
	freed, err := w.makeRoom(s.wanted, v.deadline)
	if err == nil && freed {
		v.catchUp = true
		s, err = w.lookOnce(ctx, v)
	}
	if err == nil && s.wanted != (demand{}) {
		w.noteFull()
	}
	return s.notKept(), err
}

func (w *Workspace) lookOnce(ctx context.Context, v view) (*scan, error) {
	w.listings = nil
	v.whole = v.whole && w.vault.Scans(w.Root)
	s, err := w.scan(v)
	if err == nil {
		err = s.copyAll(ctx)
	}
	if err != nil {
		return nil, err
	}
	if end, ok := ctx.Deadline(); ok && v.deadline.Before(end) { // a slow git must leave time to record the decision
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, v.deadline.Add(end.Sub(v.deadline)/4))
		defer cancel()
	}
	refs, err := s.refChanges(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.record(ctx, s.siftGitFiles(s.fileChanges(), refs), refs); err != nil {
		return nil, err
	}
	if s.objectsMoved {
		w.objectClaims() // to note the room that they take
	}
	return s, s.save()
}

func (s *scan) fileChanges() []Change {
	s.findings = slices.DeleteFunc(s.findings, func(f *finding) bool { return f.before == nil || !f.lostObjects && f.before.Same(f.entry.Version) })
	// A folder comes before what is in it.
	slices.SortFunc(s.findings, func(a, b *finding) int {
		return cmp.Or(strings.Compare(a.at.path, b.at.path), strings.Compare(a.entry.Name, b.entry.Name))
	})
	changes := make([]Change, len(s.findings))
	for i, f := range s.findings {
		changes[i] = Change{Path: f.path(), Before: *f.before, After: f.entry.Version, GitDir: f.gitDir()}
	}
	s.findings = nil
	return changes
}

// gitDir returns the git folder that the finding is, or is in.
func (f *finding) gitDir() string {
	if f.entry.Name == ".git" && (f.entry.Kind == catalog.Folder || f.before.Kind == catalog.Folder) {
		return f.path()
	}
	return f.at.gitDir
}

// record stores each change as that of the step that made it.
func (s *scan) record(ctx context.Context, files, refs []Change) error {
	between := &Step{Kind: catalog.Between, State: catalog.Reported, Began: s.began, Ended: s.began}
	judge := s.newJudge(ctx, files)
	changed := map[*Step]bool{}
	for _, list := range [][]Change{files, refs} {
		for i := range list {
			if i%1000 == 999 && ctx.Err() != nil {
				return errTooMany
			}
			c := &list[i]
			step := cmp.Or(s.author(c), between)
			if step.ID == 0 {
				if err := s.catalog.SaveStep(step); err != nil {
					return err
				}
			}
			if c.Step, c.Seen = step.ID, s.began; step.Kind == catalog.ByAgent && !step.Missed {
				judge.weigh(step, c)
			}
			if err := s.catalog.SaveChange(c); err != nil {
				return err
			}
			step.Changes, changed[step] = step.Changes+1, true
		}
	}
	for step := range changed {
		if err := s.catalog.SaveStep(step); err != nil {
			return err
		}
	}
	return nil
}

// author returns the running step that made a change, or nil. One that names the path is
// likelier than one that may write anywhere.
func (s *scan) author(c *Change) *Step {
	p := cmp.Or(c.Path, c.Root)
	var author *Step
	var others []*Step
	for _, step := range s.running {
		names := withinAny(step.Named, p)
		if !names && (!step.Whole || !within(s.Root, p) && c.GitDir == "") {
			continue
		}
		if others = append(others, step); author == nil || names && !withinAny(author.Named, p) {
			author = step
		}
	}
	if author != nil {
		c.Named = c.Path != "" && (slices.Contains(author.Named, p) || !c.After.Exists() && withinAny(author.Named, p))
		c.Shared = slices.ContainsFunc(others, func(o *Step) bool { return o.Session != author.Session }) || s.busyInside(p, author.Began)
	}
	return author
}

// busyInside reports whether p lies in a work tree that is a workspace of its own, and that
// has had steps since the given time.
func (s *scan) busyInside(p string, since time.Time) bool {
	for root, r := range s.repositories {
		if r != nil && r.Linked() && root != s.Root && within(root, p) && s.vault.lastUsed(s.vault.folderOf(root)).After(since) {
			return true
		}
	}
	return false
}

// gaps counts what is covered and yet could not be kept.
type gaps struct {
	count   map[catalog.Gap]int
	example map[catalog.Gap]string
	other   string
}

func (s *scan) missed(p string, gap catalog.Gap) {
	if gap == catalog.NoGap {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gaps.count == nil {
		s.gaps.count, s.gaps.example = map[catalog.Gap]int{}, map[catalog.Gap]string{}
	}
	if s.gaps.count[gap]++; s.gaps.count[gap] == 1 {
		s.gaps.example[gap] = p
	}
}

// notKept words the gaps: "data.csv and 2 more (it could not be read)".
func (s *scan) notKept() string {
	if s == nil {
		return ""
	}
	var parts []string
	for _, gap := range slices.Sorted(maps.Keys(s.gaps.count)) {
		what := Relative(s.Root, s.gaps.example[gap])
		if more := s.gaps.count[gap] - 1; more > 0 {
			what += " and " + quantity.Count(more, "other")
		}
		parts = append(parts, fmt.Sprintf("%s (%v)", what, gap))
	}
	if s.gaps.other != "" {
		parts = append(parts, s.gaps.other)
	}
	return strings.Join(parts, "; ")
}
