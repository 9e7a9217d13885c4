package vault

import (
	"maps"
	"path"
	"slices"

	"github.com/interlock/interlock/internal/vault/catalog"
)

// A Stake is what an undo or a restore would take back that is not the asking session's own
// doing. It is read from the record alone, with no plan, so it may name more than would change.
type Stake struct {
	// Replaced and Removed hold files, and Refs the names of refs that would move or go.
	Replaced, Removed, Refs []string
}

// UndoStake returns the stake in taking back some steps. doubted is as for [Workspace.PlanUndo].
func (w *Workspace) UndoStake(session string, steps []Step, doubted bool) (Stake, error) {
	var changes []Change
	for _, s := range steps {
		err := w.catalog.EachChange(catalog.ChangeFilter{Step: s.ID}, func(c Change) {
			// Of an uncertain change, only what it removed goes back unless that is asked for.
			if !madeBy(session, s) || doubted && !surelyMadeBy(session, s, c) {
				changes = append(changes, c)
			}
		})
		if err != nil {
			return Stake{}, err
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return int(a.ID - b.ID) })
	return stakeIn(changes), nil
}

// RestoreStake returns the stake in restoring a path in place. For a moment that is a time,
// any time will do: every change that the vault has is counted.
func (w *Workspace) RestoreStake(session, p string, when Moment) (Stake, error) {
	filter := catalog.ChangeFilter{Under: p}
	if when.Before != nil {
		filter.After = when.Before.Mark
	}
	changes, err := w.catalog.Changes(filter)
	if err != nil {
		return Stake{}, err
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.GitDir != "" })
	if when == (Moment{}) && len(changes) > 0 {
		last := changes[len(changes)-1].Step
		changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Step != last })
	}
	under, err := w.catalog.Steps(catalog.StepFilter{Under: p})
	steps := map[int64]Step{}
	for _, s := range under {
		steps[s.ID] = s
	}
	touchedByOthers := map[string]bool{}
	for _, c := range changes {
		touchedByOthers[c.Path] = touchedByOthers[c.Path] || !surelyMadeBy(session, steps[c.Step], c)
	}
	stake := stakeIn(slices.DeleteFunc(changes, func(c Change) bool { return !touchedByOthers[c.Path] }))
	if when.At.IsZero() { // a restore removes nothing
		return Stake{Replaced: stake.Replaced}, err
	}
	return Stake{Replaced: append(stake.Replaced, stake.Removed...)}, err
}

func madeBy(session string, s Step) bool { return session != "" && s.Session == session }

func surelyMadeBy(session string, s Step, c Change) bool {
	return madeBy(session, s) && (c.Named || !Uncertain(s, c))
}

// stakeIn returns what taking back some changes, oldest first, would touch.
func stakeIn(changes []Change) (stake Stake) {
	oldest, refs := map[string]Change{}, map[string]bool{}
	for _, c := range slices.Backward(changes) {
		switch {
		case c.Ref != "" && c.Now != "":
			refs[c.Ref] = true
		case c.Path != "" && c.GitDir == "" && (c.Before.Kind.HasContent() || c.After.Kind.HasContent()):
			oldest[c.Path] = c
		}
	}
	for _, p := range slices.Sorted(maps.Keys(oldest)) {
		if oldest[p].Before.Exists() {
			stake.Replaced = append(stake.Replaced, p)
		} else {
			stake.Removed = append(stake.Removed, p)
		}
	}
	stake.Refs = slices.Sorted(maps.Keys(refs))
	return stake
}

// Beside returns where a restore to another folder writes a path that was asked for.
func (at Place) Beside(to, p string) string {
	if !within(at.Root, p) {
		return path.Join(to, path.Base(p))
	}
	return path.Join(to, Relative(at.Root, p))
}

// Steady reports whether what is at a path is still what the last look saw there.
func (w *Workspace) Steady(p string) bool {
	now, _, err := w.Current(p)
	return err == nil && unchanged(Put{Path: p, Now: now}) == nil
}
