package vault

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"

	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/database"
)

// ErrNothingToUndo means that no agent's step has changes that are not yet undone.
var ErrNothingToUndo = errors.New("no step has changed anything that is not already undone")

// LastStep returns the newest agent step that changed something and is not yet undone.
func (w *Workspace) LastStep() (Step, error) {
	steps, err := w.catalog.Steps(catalog.StepFilter{Eventful: true})
	for _, s := range slices.Backward(steps) {
		if s.Kind == catalog.ByAgent && s.Changes > 0 && s.UndoneBy == 0 {
			return s, nil
		}
	}
	if err != nil {
		return Step{}, err
	}
	return Step{}, ErrNothingToUndo
}

// An undoing works out a plan. It takes the changes back one by one, newest first, on a
// picture of the workspace.
type undoing struct {
	*Workspace
	ctx  context.Context
	plan *Plan
	// doubted says to take back even the changes that may not be the step's.
	doubted bool

	files   map[string]*Put
	refs    map[string]*refState   // by git folder
	indexes map[string]*indexState // by git folder
}

// PlanUndo looks at the workspace and works out how to take back some steps.
//
// Where a change may be somebody else's (see [Uncertain]), only what it removed is put back,
// since that costs nobody anything. With doubted, all of it is.
func (w *Workspace) PlanUndo(ctx context.Context, steps []Step, doubted bool) (*Plan, error) {
	plan, ids := &Plan{}, map[int64]bool{}
	var touched []string
	for _, s := range steps {
		plan.named, ids[s.ID] = append(plan.named, s.Named...), true
		err := w.catalog.EachChange(catalog.ChangeFilter{Step: s.ID}, func(c Change) {
			if c.After.Gap == catalog.NoRoom {
				touched = append(touched, c.Path)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if err := w.lookBeforeWriting(ctx, append(touched, plan.named...), func(s *Step) bool { return ids[s.ID] }); err != nil {
		return nil, err
	}
	type stepChange struct {
		step *Step
		Change
	}
	var changes []stepChange
	for id := range ids {
		found, err := w.catalog.Steps(catalog.StepFilter{ID: id}) // the look may have closed it
		if err != nil || len(found) == 0 {
			return nil, errors.Join(err, errors.New("the step is no longer in the vault"))
		}
		plan.Steps = append(plan.Steps, found[0])
		err = w.catalog.EachChange(catalog.ChangeFilter{Step: id}, func(c Change) { changes = append(changes, stepChange{&found[0], c}) })
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(plan.Steps, func(a, b Step) int { return int(b.ID - a.ID) })
	slices.SortFunc(changes, func(a, b stepChange) int { return int(b.ID - a.ID) })

	u := &undoing{
		Workspace: w, ctx: ctx, plan: plan, doubted: doubted,
		files: map[string]*Put{}, refs: map[string]*refState{}, indexes: map[string]*indexState{},
	}
	for _, c := range changes {
		var err error
		switch {
		case c.Ref != "":
			u.ref(c.step, c.Change)
		case c.Path == c.GitDir+"/HEAD" && !c.Before.Exists(): // a repository goes as a whole, or not at all
		case IsIndex(c.Change):
			err = u.index(c.step, c.Change)
		default:
			err = u.file(c.step, c.Change)
		}
		if err != nil {
			return nil, err
		}
	}
	u.spareNewRepositories()
	w.settle(plan, u.files)
	u.settleGit()
	return plan, nil
}

// put returns the picture's entry for a path, which starts out as what is there now.
func (u *undoing) put(p string) (*Put, error) {
	if put := u.files[p]; put != nil {
		return put, nil
	}
	now, known, err := u.Current(p)
	if !known && exists(p) { // it is in a folder that is left out now
		now = Version{Kind: catalog.File, Gap: max(now.Gap, catalog.Unreadable)}
	} else if !now.Exists() {
		now = Version{}
	}
	u.files[p] = &Put{Path: p, Now: now, Wanted: now}
	return u.files[p], err
}

func (u *undoing) leave(s *Step, c Change, why string) *Left {
	kept := c.Before.Kind.HasContent() && u.NotKept(*s, c) == ""
	u.plan.Left = append(u.plan.Left, Left{Path: c.Path, Why: why, Step: s.Number, Kept: kept})
	return &u.plan.Left[len(u.plan.Left)-1]
}

const doubt = "the change may be somebody else's, since the step never reported back or another ran beside it"

// doubts reports whether to put back only what a change removed.
func (u *undoing) doubts(s *Step, c Change) bool {
	return Uncertain(*s, c) && !u.doubted && !c.Named && s.Kind == catalog.ByAgent
}

func (u *undoing) file(s *Step, c Change) error {
	put, err := u.put(c.Path)
	if err != nil {
		return err
	}
	put.GitDir, put.step = c.GitDir, s.Number
	have, want := put.Wanted, c.Before
	if want.Kind == catalog.Objects {
		put.Wanted = want
	}
	if want.Kind == catalog.Objects || c.After.Kind == catalog.Objects || u.alike(have, want) && have.Perm == want.Perm {
		return nil
	}
	contentChanged := !want.SameContent(c.After) && !u.alike(have, want)
	switch notKept := u.NotKept(*s, c); {
	case !contentChanged && !have.Exists():
		return nil
	case !contentChanged:
		want = have
	case notKept != "" && (want.Kind != catalog.Folder || s.Missed):
		u.leave(s, c, "it was not kept: "+notKept)
		return nil
	case u.doubts(s, c) && !u.removes(c):
		if c.GitDir == "" && c.After.Kind != catalog.Folder {
			u.leave(s, c, doubt).Doubted = true
		}
		return nil
	case u.alike(have, c.After):
	case have.Kind == catalog.Folder && !want.Exists():
		return nil
	case !want.Exists():
		u.leave(s, c, "the step made it, but it has changed since")
		return nil
	case !have.Exists():
		u.leave(s, c, "it has been deleted since")
		return nil
	case !c.After.Exists():
		u.leave(s, c, "something new is there now")
		return nil
	default:
		merged, why, err := u.merge(c.After, have, want)
		if why != "" {
			u.leave(s, c, why)
		}
		if why != "" || err != nil {
			return err
		}
		want, put.Merged = merged, true
	}
	// The mode goes back only if the step changed it, and nobody has since.
	if sameKind := have.Kind.HasContent() == want.Kind.HasContent() && (have.Kind == catalog.Link) == (want.Kind == catalog.Link); sameKind && have.Exists() && want.Exists() {
		if want.Perm = have.Perm; have.Perm == c.After.Perm && c.Before.Exists() && !s.Missed {
			want.Perm = c.Before.Perm
		}
	}
	if lostUnseen(c) {
		u.leave(s, c, "what was in it was not kept: "+c.Before.Gap.String())
	}
	if put.Wanted = want; c.Loss != "" {
		put.Loss = c.Loss
	}
	return nil
}

// removes reports whether a change deleted a file, or took out most of what was in it.
func (u *undoing) removes(c Change) bool {
	if !c.Before.Exists() {
		return false
	}
	if !c.After.Exists() || c.Loss != "" {
		return true
	}
	before, wasText := u.Text(c.Before)
	after, isText := u.Text(c.After)
	lost, all := lostLines(before, nil, after)
	return wasText && isText && lost > 0 && lost*2 >= all
}

// alike reports whether two versions hold the same. Putting a database back through SQLite
// changes counters in its header, which is no difference.
func (u *undoing) alike(a, b Version) bool {
	if same := a.SameContent(b); same || a.Kind != catalog.Database || b.Kind != catalog.Database || a.Size != b.Size {
		return same
	}
	temp, err := u.Temp()
	if err != nil {
		return false
	}
	defer os.RemoveAll(temp)
	var files []io.Reader
	for _, v := range []Version{a, b} {
		f, err := os.Create(temp + "/" + v.ID.String())
		if err != nil {
			return false
		}
		defer f.Close()
		if u.Copy(f, v) != nil {
			return false
		}
		files = append(files, io.NewSectionReader(f, 0, v.Size))
	}
	return database.Equal(files[0], files[1])
}

// merge takes the edit from base to wanted into now, as git merges. If it cannot, it says why.
func (u *undoing) merge(base, now, wanted Version) (merged Version, why string, err error) {
	temp, err := u.Temp()
	if err != nil {
		return merged, "", err
	}
	defer os.RemoveAll(temp)
	names := []string{"now", "base", "wanted"}
	for i, v := range []Version{now, base, wanted} {
		text, ok := u.Text(v)
		if !ok {
			return merged, "it has changed since, and cannot be merged as text", nil
		}
		if err := os.WriteFile(path.Join(temp, names[i]), text, 0o600); err != nil {
			return merged, "", err
		}
	}
	git := facts.GitCommand(u.ctx, temp+"/no-repository", append([]string{"merge-file", "--stdout", "--quiet"}, names...)...)
	git.Dir = temp
	text, err := git.Output()
	if err != nil && git.ProcessState == nil {
		return merged, "it has changed since, and git is not there to merge it", nil
	} else if err != nil {
		return merged, "later edits clash with taking this one back", nil
	}
	merged = Version{Kind: catalog.File, Size: int64(len(text)), Perm: now.Perm}
	merged.ID, err = u.catalog.Put(bytes.NewReader(text), merged.Size, "", func(int64) error { return nil })
	return merged, "", err
}
