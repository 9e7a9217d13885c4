package vault

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/vault/catalog"
)

// A Moment says which version a restore wants: the one from just before a step, or the one
// at a time. The zero value means the one before each path's last change.
type Moment struct {
	Before *Step
	At     time.Time
}

// A NoCopyError says that the vault has nothing to restore for a path.
type NoCopyError struct{ Path, Why string }

func (e *NoCopyError) Error() string { return fmt.Sprintf("no copy of %s: %s", e.Path, e.Why) }

// PlanRestore looks at the workspace and works out how to give files, or all that is in folders,
// the content that they had at a moment. It removes nothing. If to is set, they are written
// under that folder instead, by their paths in the workspace.
func (w *Workspace) PlanRestore(ctx context.Context, paths []string, when Moment, to string) (*Plan, error) {
	plan := &Plan{named: withNewFolders(paths)}
	target := func(p string) string {
		if to == "" {
			return p
		} else if !within(w.Root, p) {
			i := slices.IndexFunc(paths, func(asked string) bool { return within(asked, p) })
			return path.Join(to, Relative(path.Dir(paths[i]), p))
		}
		return path.Join(to, Relative(w.Root, p))
	}
	if err := w.lookBeforeWriting(ctx, plan.named, nil); err != nil {
		return nil, err
	}
	wanted := map[string]*Put{}
	for _, p := range paths {
		versions, err := w.versionsAt(p, when, to != "")
		if err != nil {
			return nil, err
		}
		why, found := "it was not there then", false
		for name, old := range versions {
			if old.notKept != "" {
				plan.Left, why = append(plan.Left, Left{Path: name, Why: "it was not kept: " + old.notKept}), old.notKept
			} else if old.Exists() {
				wanted[target(name)], found = &Put{Path: target(name), Wanted: old.Version, Loss: old.loss, from: name}, true
			}
		}
		unchanged, lastChange := len(versions) == 0, when == Moment{}
		switch now, known, _ := w.Current(p); {
		case unchanged && now.Gap != catalog.NoGap:
			why = now.Gap.String()
		case unchanged && (!known || !now.Exists()):
			why = "the vault has never seen it"
		case unchanged && lastChange:
			why = "it has not changed since the vault first saw it"
		case lastChange && len(plan.Left) == 0:
			why = "its last change was its making"
		case unchanged:
			found = true // it is as it was then
		}
		if !found {
			return nil, &NoCopyError{Relative(w.Root, p), why}
		}
		if to != "" {
			plan.named = append(plan.named, withNewFolders([]string{target(p)})...)
		}
	}
	if to != "" { // what is about to be replaced there must be kept too
		plan.named = slices.DeleteFunc(plan.named, func(p string) bool { return !within(to, p) && !within(p, to) })
		if err := w.lookBeforeWriting(ctx, plan.named, nil); err != nil {
			return nil, err
		}
	}
	u := &undoing{Workspace: w, files: map[string]*Put{}}
	for p, put := range wanted {
		there, err := u.put(p)
		if err != nil {
			return nil, err
		}
		put.Now = there.Now
	}
	w.settle(plan, wanted)
	return plan, nil
}

// An oldVersion is what was at a path at some moment.
type oldVersion struct {
	Version
	notKept, loss string
}

// versionsAt returns what was at p, and in it, at a moment. It leaves out what has not changed
// since, unless asked for all.
func (w *Workspace) versionsAt(p string, when Moment, all bool) (map[string]oldVersion, error) {
	changes, err := w.catalog.Changes(catalog.ChangeFilter{Under: p})
	if err != nil {
		return nil, err
	}
	// Git's own files come back only if they are what is asked for, or the repository is gone.
	changes = slices.DeleteFunc(changes, func(c Change) bool {
		return c.GitDir != "" && (c.After.Exists() || !within(c.GitDir, p) && exists(c.GitDir+"/HEAD"))
	})
	steps := map[int64]Step{}
	under, err := w.catalog.Steps(catalog.StepFilter{Under: p})
	for _, s := range under {
		steps[s.ID] = s
	}
	lastChange := when == Moment{}
	if lastChange && len(changes) > 0 {
		last := changes[len(changes)-1]
		changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Step != last.Step })
	}
	versions := map[string]oldVersion{}
	for _, c := range changes {
		if _, settled := versions[c.Path]; !settled && when.precedes(steps[c.Step], c) {
			versions[c.Path] = oldVersion{c.Before, w.NotKept(steps[c.Step], c), c.Loss}
		}
	}
	if err != nil || !all || lastChange && len(versions) == 0 {
		return versions, err
	}
	err = w.editListings(func(dir string, e *catalog.Entry) {
		name := child(dir, e.Name)
		_, changed := versions[name]
		if !changed && within(p, name) && e.Exists() && !e.Gap.LeftOut() && !slices.Contains(splitPath(Relative(p, name)), ".git") {
			versions[name] = oldVersion{Version: e.Version, notKept: e.Gap.String()}
		}
	})
	return versions, err
}

// precedes reports whether the moment lies before a change of step s.
func (m Moment) precedes(s Step, c Change) bool {
	// A change between steps is seen only at the next look, but the file says when it was written.
	happened := c.Seen
	if written := time.Unix(0, c.After.Modified); c.After.Kind.HasContent() && written.Before(happened) && c.After.Modified > c.Before.Modified {
		happened = written
	}
	switch {
	case m.Before == nil:
		return happened.After(m.At)
	case s.Kind == catalog.Between && !m.Before.Whole && c.ID > m.Before.Mark:
		return happened.After(m.Before.Began) // the step looked only at its own paths
	}
	return c.ID > m.Before.Mark
}
