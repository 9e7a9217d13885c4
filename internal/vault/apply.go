package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// Apply carries out a plan as a step of its own, which can be undone in turn. Of step it uses
// the Number, Session, Host and Action. What could not be done is moved to the plan's Left.
// progress, if set, is told how many files are done.
//
// Every file is replaced in one move, and planning again after a kill finds what remains.
func (w *Workspace) Apply(ctx context.Context, plan *Plan, step Step, progress func(done, all int)) (Ending, error) {
	step.ID, step.Kind, step.State, step.Began = 0, catalog.ByUndo, catalog.Running, time.Now()
	step.Ended, step.Whole, step.Named = step.Began, w.vault.Scans(w.Root), plan.named
	if err := cmp.Or(w.catalog.SaveStep(&step), w.commit()); err != nil {
		return Ending{}, err
	}
	a := &applying{Workspace: w, ctx: ctx, plan: plan, failed: map[string]bool{}, opened: map[string]fs.FileMode{}, checked: map[string]bool{}}
	a.files(progress)
	a.git()
	plan.Files = slices.DeleteFunc(plan.Files, func(p Put) bool { return a.failed[p.Path] })

	v := view{whole: true, named: plan.named, running: []*Step{&step}, patience: time.Now().Add(time.Hour), deadline: time.Now().Add(time.Hour)}
	ctx = context.WithoutCancel(ctx)
	if _, err := w.look(ctx, v); err != nil {
		return Ending{}, err
	}
	end, err := w.end(&step, catalog.Reported)
	if err == nil && len(plan.Left) == 0 {
		err = w.markUndone(plan.Steps, step.ID)
	}
	if err != nil {
		return end, err
	}
	return end, w.commit()
}

// markUndone notes that steps have been taken back, or, if by is 0, that they stand again.
// Taking back an undo has the opposite effect on the steps that it undid.
func (w *Workspace) markUndone(steps []Step, by int64) error {
	for _, s := range steps {
		if s.UndoneBy = by; by != 0 && s.Kind == catalog.ByUndo {
			undone, err := w.catalog.Steps(catalog.StepFilter{UndoneBy: s.ID})
			if err == nil {
				err = w.markUndone(undone, 0)
			}
			if err != nil {
				return err
			}
		}
		if err := w.catalog.SaveStep(&s); err != nil {
			return err
		}
	}
	return nil
}

// An applying is a plan being carried out.
type applying struct {
	*Workspace
	ctx    context.Context
	plan   *Plan
	failed map[string]bool
	// opened holds the modes to give folders at the end. Until then they must be writable.
	opened map[string]fs.FileMode
	// checked holds the folders that are known to be real and writable.
	checked map[string]bool
}

func (a *applying) fail(put Put, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	a.failed[put.Path] = true
	kept := put.Wanted.Kind.HasContent() && !errors.Is(err, catalog.ErrNoCopy)
	a.plan.Left = append(a.plan.Left, Left{Path: put.Path, Why: err.Error(), Step: put.step, Kept: kept})
}

func (a *applying) files(progress func(done, all int)) {
	for _, m := range a.plan.Refs {
		if m.Name == WholeRepository && m.Wanted == "" {
			// Without HEAD, what a kill leaves behind is not taken for a repository.
			_ = os.Remove(m.gitDir + "/HEAD")
			if err := os.RemoveAll(m.gitDir); err != nil {
				a.fail(Put{Path: m.gitDir}, err)
			}
		}
	}
	// Whatever is in the way goes first, from the inside out.
	puts := slices.Clone(a.plan.Files)
	for _, put := range slices.Backward(puts) {
		isFolder := func(v Version) bool { return v.Kind == catalog.Folder }
		if put.Now.Exists() && (!put.Wanted.Exists() || isFolder(put.Now) != isFolder(put.Wanted)) {
			if err := a.remove(put); err != nil {
				a.fail(put, err)
			}
		}
	}
	// A repository becomes one again with its HEAD, so that comes last.
	isHead := func(p Put) bool { return p.Path == p.GitDir+"/HEAD" }
	slices.SortStableFunc(puts, func(x, y Put) int { return int(bit(isHead(x)) - bit(isHead(y))) })
	mirrors := map[string]bool{}
	for i, put := range puts {
		var err error
		switch {
		case a.failed[put.Path] || !put.Wanted.Exists():
		case a.ctx.Err() != nil:
			err = errors.New("the undo was interrupted; run it again")
		case put.Wanted.Kind != catalog.Objects:
			err = a.write(put)
		case !mirrors[put.GitDir]:
			mirrors[put.GitDir] = true
			err = a.putObjectsBack(put)
			fallthrough
		default:
			err = cmp.Or(err, os.MkdirAll(put.Path, put.Wanted.Perm))
		}
		if err != nil {
			a.fail(put, err)
		}
		if progress != nil {
			progress(i+1, len(puts))
		}
	}
	a.closeFolders()
}

func bit(b bool) int8 {
	if b {
		return 1
	}
	return 0
}

// putObjectsBack fills a repository's objects folder from its mirror, or that of where it was restored from.
func (a *applying) putObjectsBack(put Put) error {
	if err := a.prepare(path.Dir(put.Path)); err != nil {
		return err
	}
	m := a.objects.Mirror(path.Dir(cmp.Or(put.from, put.Path)))
	m.Source = path.Dir(put.Path)
	return m.PutBack()
}

func (a *applying) git() {
	for _, change := range a.plan.indexes {
		r, err := a.repositoryWith(change.root, change.objects)
		if err == nil && len(change.old)+len(change.wanted) > 0 {
			err = r.Restage(a.ctx, change.old, change.wanted)
		}
		if err != nil {
			a.plan.Left = append(a.plan.Left, Left{Path: change.root, Ref: Index, Why: err.Error()})
		}
	}
	// A ref that goes may be in the way of one that comes back: refs/heads/a/b and refs/heads/a.
	moves := slices.Clone(a.plan.Refs)
	slices.SortStableFunc(moves, func(x, y Move) int { return int(bit(x.Wanted != "") - bit(y.Wanted != "")) })
	for _, m := range moves {
		if m.Name == Index || m.Name == WholeRepository {
			continue
		}
		r, err := a.repositoryWith(m.Root, gitdir.Commits(m.Wanted))
		if err == nil {
			err = r.Move(a.ctx, m.Name, m.Now, m.Wanted)
		}
		if err != nil {
			a.plan.Refs = slices.DeleteFunc(a.plan.Refs, func(o Move) bool { return o == m })
			a.plan.Left = append(a.plan.Left, Left{Path: m.Root, Ref: m.Name, Why: err.Error()})
		}
	}
}

// repositoryWith returns the repository at root, once it has the objects again.
func (a *applying) repositoryWith(root string, ids []string) (gitdir.Repository, error) {
	r, ok := gitdir.At(root)
	if !ok {
		return r, errors.New("its repository is gone")
	}
	if len(ids) == 0 || r.Whole(a.ctx, ids) {
		return r, nil
	}
	if err := a.objects.Mirror(r.Common + "/objects").PutBack(); err != nil {
		return r, err
	}
	if !r.Whole(a.ctx, ids) {
		return r, fmt.Errorf("%w of its commits any more", catalog.ErrNoCopy)
	}
	return r, nil
}

func splitPath(p string) []string { return strings.Split(p, "/") }
