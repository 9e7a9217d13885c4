package vault

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/vault/catalog"
)

// The errors of a choice that names nothing in the workspace.
var (
	ErrNoStep    = errors.New("no such step")
	ErrNoSession = errors.New("no such session")
)

// UndoCall is the Action of a step that calls our own undo tool.
const UndoCall = "call interlock/undo_changes"

// Step returns the step with this number. Of two, as after the ledger was started afresh, it is the newer.
func (w *Workspace) Step(number int64) (Step, error) {
	steps, err := w.catalog.Steps(catalog.StepFilter{Number: number, Last: 1})
	if err == nil && (number == 0 || len(steps) == 0) {
		err = ErrNoStep
	}
	if err != nil {
		return Step{}, err
	}
	return steps[0], nil
}

// Sessions returns the ids of the workspace's sessions, the most recently active first.
func (w *Workspace) Sessions() ([]string, error) {
	steps, err := w.catalog.Steps(catalog.StepFilter{})
	var ids []string
	seen := map[string]bool{"": true}
	for _, s := range slices.Backward(steps) {
		if !seen[s.Session] {
			ids, seen[s.Session] = append(ids, s.Session), true
		}
	}
	return ids, err
}

// Session returns the one session whose id is, starts with or ends in part.
func (w *Workspace) Session(part string) (string, error) {
	ids, err := w.Sessions()
	if err != nil || slices.Contains(ids, part) {
		return part, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, part) && !strings.HasSuffix(id, part) })
	switch len(ids) {
	case 0:
		return "", ErrNoSession
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("%w: %q fits %d of them", ErrNoSession, part, len(ids))
}

// Choose returns the steps that an undo means: the one with this number, or else all of a
// session's that still stand, or else the [Workspace.LastStep].
func (w *Workspace) Choose(number int64, session string) ([]Step, error) {
	if number != 0 {
		s, err := w.Step(number)
		return []Step{s}, err
	}
	if session == "" {
		s, err := w.LastStep()
		return []Step{s}, err
	}
	id, err := w.Session(session)
	if err != nil {
		return nil, err
	}
	steps, err := w.catalog.Steps(catalog.StepFilter{Session: id, Eventful: true})
	// A step and the undo of it cancel out.
	undoes := map[int64]bool{}
	for _, s := range steps {
		undoes[s.UndoneBy] = true
	}
	steps = slices.DeleteFunc(steps, func(s Step) bool { return s.Changes == 0 || s.UndoneBy != 0 || undoes[s.ID] })
	if err == nil && len(steps) == 0 {
		err = ErrNothingToUndo
	}
	return steps, err
}

// Caller returns the running step in which an agent asks for an undo or a restore. The hook
// that released it knew the agent's session; the command and the MCP server learn it from here.
// Of several it is the newest, since a step that a person refused at the host's prompt stays open.
func (w *Workspace) Caller() (caller Step, found bool) {
	running, _ := w.catalog.Steps(catalog.StepFilter{Running: true})
	for _, s := range slices.Backward(running) {
		_, arguments, ours := strings.Cut(s.Action, "interlock")
		if ours && !s.Silent && (strings.Contains(arguments, "undo") || strings.Contains(arguments, "restore")) {
			return s, true
		}
	}
	return Step{}, false
}

// Knows reports whether the vault has seen a path, or anything in it.
func (w *Workspace) Knows(p string) bool {
	changes, _ := w.catalog.Changes(catalog.ChangeFilter{Under: p, Last: 1})
	now, _, _ := w.Current(p)
	return len(changes) > 0 || now.Exists() || within(p, w.Root)
}

// Source returns the path whose content the put writes, which a restore to another folder makes differ from Path.
func (p Put) Source() string { return cmp.Or(p.from, p.Path) }
