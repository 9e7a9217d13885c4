package vault

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/vault/catalog"
)

const (
	// A step waits stepPatience for bulk to be copied, and stepDeadline for unsaved work.
	stepPatience = 1300 * time.Millisecond
	stepDeadline = 4500 * time.Millisecond
	// abandonedAfter is when a step with no outcome is no longer taken to be running.
	abandonedAfter = 30 * time.Minute
)

// stepView gives a look the time that a step can spare, and no more than most of what ctx has left.
func stepView(ctx context.Context) view {
	now, allowed := time.Now(), stepDeadline
	if end, ok := ctx.Deadline(); ok {
		allowed = min(allowed, end.Sub(now)*2/3)
	}
	return view{patience: now.Add(min(stepPatience, allowed)), deadline: now.Add(allowed)}
}

// A Keeping is a workspace that has been kept for a step which is not yet released.
// It holds the workspace's lock until Begin or Close.
type Keeping struct {
	// NotKept says what could not be kept, and why.
	NotKept string
	// Closed holds the earlier steps that never reported back, and that this one has closed.
	Closed []Ending
	// Renewed says that the workspace's earlier copies were damaged, and have been set aside.
	Renewed bool

	vault *Vault
	root  string
	step  Step
	w     *Workspace // nil if nothing was kept
}

// An Ending is what a step turned out to have done.
type Ending struct {
	Step Step
	Root string
	// Digest covers its changes, and is empty if there were none.
	Digest string
	// News holds the losses that nobody has foreseen or been told of.
	News []Loss
}

// Stale reports whether the step was closed so long after it began that its losses are more
// likely the person's own doing than news.
func (e Ending) Stale() bool {
	return e.Step.State == catalog.Unreported && e.Step.Ended.Sub(e.Step.Began) > abandonedAfter
}

// A Loss is unsaved work that a step destroyed.
type Loss struct {
	Change
	// NotKept says why it cannot be put back, if it cannot.
	NotKept string
}

// Keep copies what a step could change in the workspace at root. It does not fail: the
// result says what was not kept.
func (v *Vault) Keep(ctx context.Context, root string, step Step) *Keeping {
	step.Whole, step.Named = step.Whole && v.Scans(root), withNewFolders(step.Named)
	k := &Keeping{vault: v, root: root, step: step}
	times := stepView(ctx)
	var err error
	k.w, k.Renewed, err = v.use(root, times.deadline, func(w *Workspace) (err error) {
		look := times
		look.catchUp = true
		look.include(&step)
		closes := func(s *Step) bool { return s.Silent || s.Session == step.Session }
		k.NotKept, k.Closed, err = w.lookAndClose(ctx, look, nil, closes)
		return err
	})
	if err != nil {
		k.NotKept, k.Closed = fmt.Sprintf("anything (%v)", err), nil
	}
	return k
}

// withNewFolders adds to the paths the outermost folder that writing to each would create.
func withNewFolders(paths []string) []string {
	all := slices.Clone(paths)
	for _, p := range paths {
		top := p
		for top != path.Dir(top) && !exists(path.Dir(top)) {
			top = path.Dir(top)
		}
		if !slices.Contains(all, top) {
			all = append(all, top)
		}
	}
	return all
}

// Root returns the workspace's folder.
func (k *Keeping) Root() string { return k.root }

// Missing says why the file at p could not be put back as it is now, or gives "" if it could.
func (k *Keeping) Missing(p string) string {
	if k.w == nil {
		return "nothing could be kept"
	}
	return k.w.missingNow(p)
}

func (w *Workspace) missingNow(p string) string {
	v, known, err := w.Current(p)
	switch {
	case err != nil:
		return err.Error()
	case v.Gap == catalog.SideFile:
		return ""
	case known || v.Gap != catalog.NoGap:
		return w.Missing(v).String()
	}
	return "it lies outside the workspace"
}

// HoldsHistory reports whether the commits and stashes of the repository whose work tree
// holds dir are kept.
func (k *Keeping) HoldsHistory(dir string) bool { return k.w != nil && k.w.HoldsHistory(dir) }

// Begin records the step as running, under the number of its ledger entry, and makes its copies
// durable. It must return before the step is released. If it fails, nothing was kept.
func (k *Keeping) Begin(number int64) error {
	s := &k.step
	s.Number, s.NotKept, s.Began = number, k.NotKept, time.Now()
	s.Ended = s.Began
	defer k.w.Close()
	var err error
	if k.w != nil {
		if err = k.w.catalog.SaveStep(s); err == nil {
			err = k.w.commit()
		}
		if err == nil {
			_ = markerOf(k.root, s, running).write(k.vault.dir, nil) // without it, the next step closes this one
			k.w.tidy()
			return nil
		}
		k.NotKept, k.Closed = fmt.Sprintf("anything (%v)", err), nil
	}
	s.NotKept = k.NotKept
	described, _ := json.Marshal(s)
	_ = markerOf(k.root, s, missed).write(k.vault.dir, described) // the ledger says so too
	return err
}

// Close ends a keeping whose step will not run. The copies stay, for the next one.
// It does nothing after Begin, or on nil.
func (k *Keeping) Close() {
	if k == nil {
		return
	}
	if k.w != nil && k.w.catalog != nil && k.w.commit() != nil {
		k.Closed = nil
	}
	k.w.Close()
}

// See looks at what the step with this number has done, and closes it. [Awaits] gives its root.
func (v *Vault) See(ctx context.Context, root string, number int64) (end Ending, err error) {
	times := stepView(ctx)
	w, _, err := v.use(root, times.deadline, func(w *Workspace) error {
		reporting := func(s *Step) bool { return s.Number == number }
		_, endings, err := w.lookAndClose(ctx, times, reporting, nil)
		for _, e := range endings {
			if reporting(&e.Step) {
				end = e
			}
		}
		if err != nil {
			return err
		}
		return w.commit()
	})
	if err != nil {
		return Ending{}, err
	}
	w.tidy()
	w.Close()
	return end, nil
}

// Settle closes the session's running steps in a workspace. reported says that an outcome has come,
// though its step's number is not known. Otherwise they never reported back.
func (v *Vault) Settle(ctx context.Context, root, session string, reported bool) (endings []Ending, err error) {
	times := stepView(ctx)
	closes := func(s *Step) bool { return s.Session == session && s.State == catalog.Running }
	var reports func(*Step) bool
	if reported {
		reports = closes
	}
	w, _, err := v.use(root, times.deadline, func(w *Workspace) (err error) {
		if _, endings, err = w.lookAndClose(ctx, times, reports, closes); err != nil {
			return err
		}
		return w.commit()
	})
	w.Close()
	return endings, err
}

// Look brings the record of the workspace, and of the named paths, up to date. It closes no
// step that may still be running, and waits no longer for bulk to be copied than a step does.
func (w *Workspace) Look(ctx context.Context, named ...string) error {
	v := stepView(ctx)
	v.whole, v.named, v.catchUp = true, named, true
	if _, hurried := ctx.Deadline(); !hurried {
		v.deadline = time.Now().Add(time.Hour)
	}
	if _, _, err := w.lookAndClose(ctx, v, nil, nil); err != nil {
		return err
	}
	return w.commit()
}

// lookAndClose looks at the view and at whatever the steps that it closes may have changed.
// reports picks the step whose outcome has come, and closes those that will get none.
// Either may be nil.
func (w *Workspace) lookAndClose(ctx context.Context, v view, reports, closes func(*Step) bool) (notKept string, endings []Ending, err error) {
	steps, err := w.unfinished(reports)
	if err != nil {
		return "", nil, err
	}
	ending := map[*Step]catalog.State{}
	for i := range slices.Backward(steps) {
		s := &steps[i]
		switch {
		case reports != nil && reports(s):
			ending[s] = catalog.Reported
			v.running = slices.Insert(v.running, 0, s)
			v.include(s)
			continue
		case closes != nil && closes(s), s.Kind == catalog.ByUndo, time.Since(s.Began) > abandonedAfter:
			ending[s] = catalog.Unreported // an undo that is not holding the lock was killed
			v.include(s)
		}
		v.running = append(v.running, s)
	}
	if notKept, err = w.look(ctx, v); err != nil {
		return "", nil, err
	}
	for i := range steps {
		if state, ends := ending[&steps[i]]; ends {
			e, err := w.end(&steps[i], state)
			if err != nil {
				return "", nil, err
			}
			endings = append(endings, e)
		}
	}
	return notKept, endings, nil
}

// unfinished returns the running steps, oldest first, and the one that reports although it was closed.
func (w *Workspace) unfinished(reports func(*Step) bool) ([]Step, error) {
	if err := w.adoptMissed(); err != nil {
		return nil, err
	}
	steps, err := w.catalog.Steps(catalog.StepFilter{Running: true})
	if err != nil || reports == nil || slices.ContainsFunc(steps, func(s Step) bool { return reports(&s) }) {
		return steps, err
	}
	const mostOvertaken = 500
	recent, err := w.catalog.Steps(catalog.StepFilter{Last: mostOvertaken})
	return append(steps, slices.DeleteFunc(recent, func(s Step) bool { return s.State != catalog.Unreported || !reports(&s) })...), err
}

// end closes a step.
func (w *Workspace) end(s *Step, state catalog.State) (Ending, error) {
	e := Ending{Root: w.Root}
	if told := s.Told; s.Changes > 0 {
		sum := sha256.New()
		err := w.catalog.EachChange(catalog.ChangeFilter{Step: s.ID}, func(c Change) {
			fmt.Fprintf(sum, "%s\x00%x %o %x %o %q %q %q\n", c.Path, c.Before.ID[:], c.Before.Perm, c.After.ID[:], c.After.Perm, c.Ref, c.Was, c.Now)
			if c.ID > told && c.Loss != "" && !c.Foreseen {
				e.News = append(e.News, Loss{Change: c})
			}
			s.Told = max(s.Told, c.ID)
		})
		if err != nil {
			return e, err
		}
		e.Digest = fmt.Sprintf("%x", sum.Sum(nil))
		slices.Reverse(e.News)
		for i := range e.News {
			e.News[i].NotKept = w.NotKept(*s, e.News[i].Change)
		}
	}
	dir, waiting, overtaken := w.vault.dir, markerOf(w.Root, s, running), markerOf(w.Root, s, late)
	outcomeMayCome := state == catalog.Unreported && !s.Silent
	w.afterCommit = append(w.afterCommit, func() {
		if !outcomeMayCome || os.Rename(waiting.file(dir), overtaken.file(dir)) != nil {
			_, _ = os.Remove(waiting.file(dir)), os.Remove(overtaken.file(dir))
		}
	})
	s.State, s.Ended = state, time.Now()
	e.Step = *s
	return e, w.catalog.SaveStep(s)
}

// commit makes all that has been recorded durable, and then brings the markers into line.
func (w *Workspace) commit() error {
	if err := w.catalog.Commit(); err != nil {
		return err
	}
	for _, update := range w.afterCommit {
		update()
	}
	w.afterCommit = nil
	return nil
}
