package undo

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/spell"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
)

// This file words the errors for what does not exist, each with the nearest thing that does.

// maxSuggested bounds the alternatives in an error.
const maxSuggested = 5

// A MistakeError says that the asker named a step, a session or a folder that will not do.
type MistakeError struct{ Text string }

func (e *MistakeError) Error() string { return e.Text }

func mistakef(format string, args ...any) error { return &MistakeError{fmt.Sprintf(format, args...)} }

// ErrNoCopies means that the vault has nothing of a workspace.
var ErrNoCopies = errors.New("the vault has no copies")

func (p *Project) noCopies() error {
	why := "they are made from the first step that an agent takes there, once `interlock install` has been run"
	if !p.policy.Undo.On() {
		why = "the policy has undo.enabled off"
	} else if !p.vault.Scans(p.Root) {
		why = "a home or root folder is never scanned, so only the paths that a step names there are kept"
	}
	// The likeliest to be meant is one in this folder, and then one that is gone.
	rank := func(root string) int {
		switch {
		case within(p.Root, root) && isGone(root):
			return 0
		case within(p.Root, root), isGone(root):
			return 1
		}
		return 2
	}
	roots := p.vault.Workspaces()
	slices.SortStableFunc(roots, func(a, b string) int { return rank(a) - rank(b) })
	if len(roots) > 0 {
		why += "\nit has these, which --workspace selects:"
	}
	for _, root := range roots[:min(len(roots), maxSuggested)] {
		if why += "\n  " + display.Line(home.Quote(root)); isGone(root) {
			why += " (removed)"
		}
	}
	if more := len(roots) - maxSuggested; more > 0 {
		why += fmt.Sprintf("\n  and %d more, which `interlock vault` lists", more)
	}
	return fmt.Errorf("%w of %s: %s", ErrNoCopies, p.Root, why)
}

func isGone(dir string) bool {
	_, err := os.Lstat(dir)
	return errors.Is(err, os.ErrNotExist)
}

// holderOf returns the workspace that has the step with this number, or nil.
func (p *Project) holderOf(number int64) *Project {
	has := func(o *Project) bool {
		return o.open(func(w *vault.Workspace) error { _, err := w.Step(number); return err }) == nil
	}
	if p.Known && has(p) {
		return p
	}
	others := p.others()
	if i := slices.IndexFunc(others, has); i >= 0 {
		return others[i]
	}
	return nil
}

// noStep explains why the workspace has no step with this number. what is the ledger's word on that entry.
func (p *Project) noStep(number int64, what string) error {
	if other := p.holderOf(number); other != nil {
		return mistakef("step %d is in another workspace; add: --workspace %s", number, home.Quote(other.Root))
	}
	if !p.Known {
		return p.noCopies()
	}
	var steps []vault.Step
	_ = p.open(func(w *vault.Workspace) (err error) {
		steps, err = w.Steps(catalog.StepFilter{Eventful: true})
		return err
	})
	steps = slices.DeleteFunc(steps, func(s vault.Step) bool { return s.Number == 0 || s.Changes == 0 })
	if len(steps) == 0 {
		return mistakef("%s, and no step has changed anything in %s", what, p.Root)
	}
	distance := func(s vault.Step) int64 { return max(s.Number-number, number-s.Number) }
	nearest := slices.MinFunc(steps, func(a, b vault.Step) int { return int(distance(a) - distance(b)) })
	return mistakef("%s\nthe nearest that changed something is step %d (%s); for all of them: %s",
		what, nearest.Number, display.Clip(display.Line(nearest.Action), 60), p.Command("changes"))
}

// noSession explains why part names none of the workspace's sessions.
func (p *Project) noSession(part string, cause error) error {
	text := fmt.Sprintf("no session %q has taken a step in %s", part, p.Root)
	if _, several, ok := strings.Cut(cause.Error(), ": "); ok {
		text = "more of the session's id is needed: " + several
	} else {
		for _, other := range p.others() {
			if other.open(func(w *vault.Workspace) error { _, err := w.Session(part); return err }) == nil {
				return mistakef("session %q is in another workspace; add: --workspace %s", part, home.Quote(other.Root))
			}
		}
	}
	var ids []string
	_ = p.open(func(w *vault.Workspace) (err error) {
		ids, err = w.Sessions()
		return err
	})
	if len(ids) > 0 {
		text += "\nthe latest here: " + display.Line(strings.Join(ids[:min(len(ids), maxSuggested)], ", "))
	}
	return &MistakeError{text}
}

// pathHint returns a line about the path that was probably meant by one with no copy, or "".
func (p *Project) pathHint(wanted string) string {
	if at := p.vault.Locate(path.Dir(wanted), ""); at.Known && at.Root != p.Root {
		return "\nit is in another workspace; add: --workspace " + home.Quote(at.Root)
	}
	var paths []string
	var before int64
	_ = p.open(func(w *vault.Workspace) (err error) {
		before = lastKeptBefore(w, wanted)
		paths, err = w.Paths()
		return err
	})
	if before != 0 {
		return "\nanother version is kept: " + p.Command("restore %s --before %d --to before-%[2]d", p.word(wanted), before)
	}
	if slices.Contains(paths, wanted) {
		return "\nfor its history: " + p.Command("changes %s", p.word(wanted))
	} else if !isGone(wanted) {
		return ""
	}
	names := make([]string, len(paths))
	for i, known := range paths {
		names[i] = path.Base(known)
	}
	const mostSlips = 3
	name, slips := spell.Nearest(path.Base(wanted), names)
	if slips < 0 || slips > min(mostSlips, len(name)/2) {
		return "\nfor the files that have changed: " + p.Command("changes")
	}
	var meant []string
	for _, known := range paths {
		if path.Base(known) == name && len(meant) < maxSuggested {
			meant = append(meant, display.Line(p.word(known)))
		}
	}
	return "\ndid you mean " + strings.Join(meant, " or ") + "?"
}

// lastKeptBefore returns the number of the newest step that changed a file of which there is a copy from before it, or 0.
func lastKeptBefore(w *vault.Workspace, file string) int64 {
	changes, _ := w.Changes(catalog.ChangeFilter{Path: file})
	for _, c := range slices.Backward(changes) {
		steps, _ := w.Steps(catalog.StepFilter{ID: c.Step})
		if len(steps) == 1 && steps[0].Number != 0 && c.Before.Kind.HasContent() && w.NotKept(steps[0], c) == "" {
			return steps[0].Number
		}
	}
	return 0
}
