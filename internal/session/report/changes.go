package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// vaultPatience is how long to wait for a step that is being kept.
const vaultPatience = 10 * time.Second

// A Loss is a step that destroyed unsaved work.
type Loss struct {
	Event
	Lost []Lost `json:"lost"`
	// Kept says that an undo of the step can put back at least some of it.
	Kept bool `json:"kept"`
	// Foreseen says that the verdict took all of it into account, so a person or their policy let it go.
	Foreseen bool `json:"foreseen"`
	// Uncertain says that another session or the person may have done it, at about the same time.
	Uncertain bool `json:"uncertain"`
}

// Lost is one file or ref of a Loss.
type Lost struct {
	Name string `json:"name"`
	What string `json:"what"` // "31 unsaved lines"
	// NotKept says why it cannot be put back, if it cannot.
	NotKept string `json:"not_kept,omitempty"`
}

// Files counts the files by how they differ between the first step that touched them and the last.
type Files struct {
	Created  int `json:"created"`
	Modified int `json:"modified"`
	Deleted  int `json:"deleted"`
	// Folders counts them by the first part of their path, the largest first.
	Folders []Count `json:"folders"`
}

// A Branch is one that steps moved.
type Branch struct {
	Name   string `json:"name"`
	Change string `json:"change"` // created, moved or deleted
	// Commits counts those that it gained and that were made since the first of the steps.
	Commits int `json:"commits"`
}

// observed is what some steps did in one workspace.
type observed struct {
	root     string
	losses   []Loss
	notKept  map[string]int
	began    time.Time
	files    map[string]vault.Change    // from the first Before to the last After
	branches map[[2]string]vault.Change // likewise, by git folder and name
}

// observe reads the agents' steps that f selects, from the given number on, and their changes.
func observe(w *vault.Workspace, f catalog.StepFilter, from int64) (observed, error) {
	o := observed{root: w.Root, notKept: map[string]int{}, files: map[string]vault.Change{}, branches: map[[2]string]vault.Change{}}
	f.Eventful = true
	steps, err := w.Steps(f)
	steps = slices.DeleteFunc(steps, func(s vault.Step) bool { return s.Kind != catalog.ByAgent || s.Number < from })
	if err != nil || len(steps) == 0 {
		return o, err
	}
	o.began = steps[0].Began
	byID, lost := map[int64]vault.Step{}, map[int64][]vault.Change{}
	for _, s := range steps {
		if byID[s.ID] = s; s.NotKept != "" {
			o.notKept[assess.Mask(s.NotKept)]++
		}
	}
	changes, err := w.Changes(catalog.ChangeFilter{After: steps[0].Mark})
	for _, c := range changes {
		if s, ours := byID[c.Step]; ours && s.UndoneBy == 0 {
			if o.add(c); c.Loss != "" && !isBack(w, c) {
				lost[s.ID] = append(lost[s.ID], c)
			}
		}
	}
	for _, s := range steps {
		if len(lost[s.ID]) == 0 {
			continue
		}
		loss := lossOf(w, s, lost[s.ID])
		o.losses = append(o.losses, loss)
		for _, l := range loss.Lost {
			if l.NotKept != "" && !s.Missed {
				o.notKept[l.Name+", since "+l.NotKept]++
			}
		}
	}
	return o, err
}

// isBack reports whether a file is again as it was before a change, as after a restore.
func isBack(w *vault.Workspace, c vault.Change) bool {
	if c.Ref != "" {
		return false
	}
	now, known, err := w.Current(c.Path)
	return err == nil && known && now.SameContent(c.Before)
}

func (o *observed) add(c vault.Change) {
	switch {
	case strings.HasPrefix(c.Ref, branchPrefix):
		key := [2]string{c.GitDir, c.Ref}
		if first, seen := o.branches[key]; seen {
			c.Was = first.Was
		}
		o.branches[key] = c
	case c.Ref == "" && c.GitDir == "":
		if first, seen := o.files[c.Path]; seen {
			c.Before = first.Before
		}
		o.files[c.Path] = c
	}
}

const branchPrefix = "refs/heads/"

func lossOf(w *vault.Workspace, s vault.Step, changes []vault.Change) Loss {
	loss := Loss{Foreseen: true, Event: Event{Step: s.Number, Time: s.Began.UTC(), Session: s.Session, Workspace: w.Root, Action: s.Action, Times: 1}}
	for _, c := range changes {
		name := vault.Relative(w.Root, cmp.Or(c.Path, c.GitDir))
		if c.Ref != "" && c.Ref != vault.WholeRepository {
			name = strings.TrimPrefix(strings.TrimPrefix(c.Ref, branchPrefix), "refs/")
		}
		lost := Lost{Name: assess.Mask(name), What: c.Loss, NotKept: w.NotKept(s, c)}
		loss.Lost, loss.Kept, loss.Foreseen = append(loss.Lost, lost), loss.Kept || lost.NotKept == "", loss.Foreseen && c.Foreseen
		loss.Uncertain = loss.Uncertain || vault.Uncertain(s, c)
	}
	if loss.Why = fmt.Sprintf("%s (%s)", loss.Lost[0].Name, loss.Lost[0].What); len(changes) > 1 {
		loss.Why = fmt.Sprintf("%s and %d more", loss.Lost[0].Name, len(changes)-1)
	}
	if loss.Uncertain {
		loss.Why = "perhaps " + loss.Why
	}
	return loss
}

// Vaults returns the vault under a workspace's policy. If copies may not be made there now, it also says why.
type Vaults func(workspace string) (v *vault.Vault, off string)

// addChanges completes the report from the vault. What it cannot read goes in Unseen, so that the rest is still told.
// recorded is what the ledger says was not kept, which counts where the vault could not even note that.
func (r *Report) addChanges(ctx context.Context, vaults Vaults, sc Scope, parts []part, recorded map[string]int) {
	notKept, folders := map[string]int{}, map[string]int{}
	for _, root := range rootsOf(vaults, sc, parts) {
		v, off := vaults(root)
		if off != "" && !slices.Contains(r.Unseen, off) {
			r.Unseen = append(r.Unseen, off)
		}
		if !v.Has(root) {
			continue
		}
		var o observed
		w, err := v.Open(root, vaultPatience)
		if err == nil && off == "" {
			err = w.Look(ctx) // a step that never reported back has not been looked at yet
		}
		if err == nil {
			o, err = observe(w, catalog.StepFilter{Session: sc.Session, Since: sc.Since}, 0)
		}
		if w.Close(); err != nil {
			r.Unseen = append(r.Unseen, fmt.Sprintf("the vault of %s cannot be read: %v", root, err))
			continue
		}
		for what, steps := range o.notKept {
			notKept[what] += steps
		}
		r.Destroyed = append(r.Destroyed, o.losses...)
		r.Files.add(o, folders)
		r.Branches = append(r.Branches, o.movedBranches(ctx)...)
	}
	slices.SortFunc(r.Destroyed, func(a, b Loss) int { return a.Time.Compare(b.Time) })
	for what, steps := range recorded {
		notKept[what] = max(notKept[what], steps)
	}
	r.NotKept, r.Files.Folders = counts(notKept), counts(folders)
}

// rootsOf returns the workspaces, as the vault knows them, that steps in a scope may have changed.
func rootsOf(vaults Vaults, sc Scope, parts []part) []string {
	v, _ := vaults(sc.Folder)
	roots := map[string]bool{}
	for _, p := range parts {
		root, _ := v.Around(p.Workspace)
		roots[root] = true
	}
	for _, root := range v.Workspaces() { // the ordinary steps of a door without conversations are in no part
		if sc.holds(store.Seat{Workspace: root}) {
			roots[root] = true
		}
	}
	return slices.Sorted(maps.Keys(roots))
}

func (f *Files) add(o observed, folders map[string]int) {
	for path, c := range o.files {
		was, is := c.Before.Kind.HasContent(), c.After.Kind.HasContent()
		switch {
		case !was && !is || c.Before.Same(c.After):
			continue
		case !was:
			f.Created++
		case !is:
			f.Deleted++
		default:
			f.Modified++
		}
		first, _, inFolder := strings.Cut(vault.Relative(o.root, path), "/")
		if first == "" {
			first = "outside the workspace"
		} else if inFolder {
			first += "/"
		}
		folders[assess.Mask(first)]++
	}
}

func (o observed) movedBranches(ctx context.Context) (branches []Branch) {
	for _, c := range o.branches {
		b := Branch{Name: assess.Mask(strings.TrimPrefix(c.Ref, branchPrefix)), Change: "moved"}
		was, now := gitdir.Commits(c.Was), gitdir.Commits(c.Now)
		switch {
		case c.Was == c.Now:
			continue
		case len(now) == 0:
			b.Change = "deleted"
		case len(was) == 0:
			b.Change = "created"
		}
		if len(now) > 0 {
			// If the repository is gone, the branch is told without a count.
			args := append([]string{"rev-list", "--count", fmt.Sprint("--max-age=", o.began.Unix()), now[0], "--not"}, was...)
			out, _ := facts.GitCommand(ctx, c.GitDir, args...).Output()
			b.Commits, _ = strconv.Atoi(strings.TrimSpace(string(out)))
		}
		branches = append(branches, b)
	}
	slices.SortFunc(branches, func(a, b Branch) int { return cmp.Or(cmp.Compare(b.Commits, a.Commits), cmp.Compare(a.Name, b.Name)) })
	return branches
}

// LossesAfter returns the unsaved work that a session's steps destroyed in a workspace, from
// after the given step on. It does not look at the workspace.
func LossesAfter(v *vault.Vault, workspace, session string, step int64) ([]Loss, error) {
	root, found := v.Around(workspace)
	if !found {
		return nil, nil
	}
	w, err := v.Open(root, time.Second)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	o, err := observe(w, catalog.StepFilter{Session: session}, step+1)
	return o.losses, err
}

// StepsOn returns the numbers of the steps that were seen to change a file, or something in a folder.
func StepsOn(v *vault.Vault, path string) (map[int64]bool, error) {
	numbers := map[int64]bool{}
	for _, root := range v.Workspaces() { // a step may change a path outside its own workspace
		w, err := v.Open(root, vaultPatience)
		var steps []vault.Step
		if err == nil {
			steps, err = w.Steps(catalog.StepFilter{Under: path})
		}
		if w.Close(); err != nil {
			return nil, fmt.Errorf("the vault of %s: %w", root, err)
		}
		for _, s := range steps {
			numbers[s.Number] = true
		}
	}
	return numbers, nil
}
