package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
)

// What a step did to a file or a ref.
const (
	created  = "created"
	modified = "modified"
	deleted  = "deleted"
)

// A Record is a step with its changes. What changed between steps has the number 0 and no session.
type Record struct {
	Step    int64     `json:"step"`
	Time    time.Time `json:"time"`
	Session string    `json:"session,omitempty"`
	Host    string    `json:"host"`
	Action  string    `json:"action"`
	// Files holds files and links, and a folder only where it is empty or its mode changed.
	Files []File `json:"files"`
	Refs  []Ref  `json:"refs"`

	// Undone says that the step has been taken back, by the step UndoneBy if that has a number.
	Undone   bool  `json:"undone,omitempty"`
	UndoneBy int64 `json:"undone_by,omitempty"`
	// NotKept is what had no copy when the step began, and Beyond what no copy can take back.
	NotKept string   `json:"not_kept,omitempty"`
	Beyond  []string `json:"cannot_undo,omitempty"`

	step vault.Step
}

// A Fate is what a change did, and whether it can be taken back.
type Fate struct {
	Change string `json:"change"`
	Kept   bool   `json:"kept"`
	// NotKept says why not, and Loss describes the unsaved work that went.
	NotKept string `json:"not_kept,omitempty"`
	Loss    string `json:"loss,omitempty"`
	// Uncertain says that the change may be somebody else's.
	Uncertain bool `json:"uncertain,omitempty"`

	change vault.Change
}

// A File is a change to a path, which is relative to the workspace if it is in it.
type File struct {
	Path string `json:"path"`
	Fate
}

// A Ref is a change to a ref, to the "index", or to a "repository" as a whole.
type Ref struct {
	Ref        string `json:"ref"`
	Repository string `json:"repository"`
	Was        string `json:"was,omitempty"`
	Now        string `json:"now,omitempty"`
	Fate
}

// A Filter selects from the history. Its zero value selects all.
type Filter struct {
	// Path and Session are as the asker typed them.
	Path, Session string
	Since         time.Time
	// Last, if set, limits the result to that many of the newest steps.
	Last int
}

// ErrUnseen means that the history is empty because its path may be mistyped.
var ErrUnseen = errors.New("the vault has seen no change")

// History returns the steps that changed something, oldest first.
func (p *Project) History(ctx context.Context, f Filter) (records []Record, err error) {
	filter := catalog.StepFilter{Eventful: true, Since: f.Since, Under: p.under(f.Path)}
	err = p.read(ctx, func(w *vault.Workspace) (err error) {
		if f.Session != "" {
			if filter.Session, err = w.Session(f.Session); err != nil {
				return err
			}
		}
		steps, err := w.Steps(filter)
		for i := len(steps) - 1; i >= 0 && err == nil && (f.Last == 0 || len(records) < f.Last); i-- {
			var r Record
			if r, err = p.record(w, steps[i], filter.Under); len(r.Files)+len(r.Refs) > 0 {
				records = append(records, r)
			}
		}
		return err
	})
	slices.Reverse(records)
	switch {
	case errors.Is(err, vault.ErrNoSession):
		return nil, p.noSession(f.Session, err)
	case err == nil && len(records) == 0 && filter.Under != "" && f.Session == "" && f.Since.IsZero():
		if hint := p.pathHint(filter.Under); hint != "" {
			return nil, fmt.Errorf("%w to %s%s", ErrUnseen, p.name(filter.Under), hint)
		}
	}
	return records, err
}

// under returns the path that a filter names, or "" for the whole workspace.
func (p *Project) under(name string) string {
	if name == "" || p.Path(name) == p.Root {
		return ""
	}
	return p.Path(name)
}

// record describes a step's changes: all, or those at or under a path.
func (p *Project) record(w *vault.Workspace, s vault.Step, under string) (Record, error) {
	r := Record{
		Step: s.Number, Time: s.Began.UTC().Truncate(time.Millisecond), Session: s.Session, Host: s.Host, Action: s.Action,
		Files: []File{}, Refs: []Ref{}, Undone: s.UndoneBy != 0, NotKept: s.NotKept, Beyond: s.Beyond, step: s,
	}
	if r.Undone {
		if by, _ := w.Steps(catalog.StepFilter{ID: s.UndoneBy}); len(by) == 1 {
			r.UndoneBy = by[0].Number
		}
	}
	changes, err := w.Changes(catalog.ChangeFilter{Step: s.ID, Under: under})
	parents := map[string]bool{}
	for _, c := range changes {
		parents[path.Dir(c.Path)] = true
	}
	for _, c := range changes {
		notKept := w.NotKept(s, c)
		fate := Fate{
			Change: verb(c.Before.Exists(), c.After.Exists()), Kept: notKept == "", NotKept: notKept, Loss: c.Loss,
			Uncertain: s.Kind == catalog.ByAgent && !c.Named && mayBeOthers(s, c), change: c,
		}
		switch {
		case c.Ref != "":
			ref := Ref{Ref: c.Ref, Repository: p.name(c.Root), Fate: fate}
			if ref.Change = verb(c.Was != "", c.Now != ""); c.Ref != vault.WholeRepository {
				ref.Was, ref.Now = c.Was, c.Now
			}
			r.Refs = append(r.Refs, ref)
		case vault.IsIndex(c):
			r.Refs = append(r.Refs, Ref{Ref: vault.Index, Repository: p.name(c.Root), Fate: fate})
		case c.GitDir == "" && !isMereParent(c.Before, c.After, parents[c.Path]):
			r.Files = append(r.Files, File{p.name(c.Path), fate})
		}
	}
	slices.SortStableFunc(r.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return r, err
}

// mayBeOthers is [vault.Uncertain], except for a step that may yet report back.
func mayBeOthers(s vault.Step, c vault.Change) bool {
	if s.State == catalog.Running && !s.Silent {
		return c.Shared
	}
	return vault.Uncertain(s, c)
}

// isMereParent reports whether a change is that of a folder which came or went with what is in it.
func isMereParent(a, b vault.Version, hasChangesInside bool) bool {
	return hasChangesInside && (a.Kind == catalog.Folder && !b.Exists() || b.Kind == catalog.Folder && !a.Exists())
}

func verb(existed, exists bool) string {
	switch {
	case !existed:
		return created
	case !exists:
		return deleted
	}
	return modified
}
