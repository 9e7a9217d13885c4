package audit

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
)

// A Query selects entries. Its own fields select decisions, together with their follow-ups.
type Query struct {
	store.Filter
	// Workspace keeps the decisions whose workspace is this folder or lies under it.
	Workspace string
	// Session is a conversation's whole id.
	Session string
	// Path keeps the decisions that name this file or something in this folder, and those in
	// ChangedPath: the steps that were seen to change it.
	Path        string
	ChangedPath map[int64]bool
}

// rows visits the entries that q selects. visit may use tx, and may return [store.ErrStop].
func (q Query) rows(tx *store.Tx, visit func(store.Row) error) error {
	covered := func(row store.Row) error {
		if in, err := q.covers(tx, row); err != nil || !in {
			return err
		}
		return visit(row)
	}
	if q.Session == "" {
		return tx.Entries(q.Filter, covered)
	}
	numbers, err := tx.EntriesOf(q.Session)
	if err != nil {
		return err
	}
	return tx.Among(numbers, q.Filter, covered)
}

// covers applies the part of q that only a detail can answer.
func (q Query) covers(tx *store.Tx, row store.Row) (in bool, err error) {
	if q.Workspace == "" && q.Path == "" {
		return true, nil
	}
	if row.Event != ledger.DecisionAssessed && row.Follows != 0 {
		if row, _, err = tx.Entry(row.Follows); err != nil {
			return false, err
		}
	}
	s, err := storyOf(row)
	switch {
	case err != nil:
		return false, err
	case s.Event == ledger.UndoBegun && s.Note != nil && q.Workspace != "":
		return Under(s.Note.Path, filepath.ToSlash(q.Workspace)) && (q.Path == "" || q.ChangedPath[row.Seq]), nil
	case s.Decision == nil:
		return q.Workspace == "" && q.ChangedPath[row.Seq], nil
	case q.Workspace != "" && !Under(s.Decision.Facts.Env.Workspace, filepath.ToSlash(q.Workspace)):
		return false, nil
	}
	return q.Path == "" || q.ChangedPath[row.Seq] || names(s.Decision, filepath.ToSlash(q.Path)), nil
}

// names reports whether a decision is about path or something in it. Of an allowed
// command, the record holds only the paths that were looked up.
func names(d *detail.Decision, path string) bool {
	file := d.Action.Path
	if file != "" && !filepath.IsAbs(file) {
		file = filepath.Join(d.Facts.Env.Cwd, file)
	}
	return file != "" && Under(filepath.ToSlash(filepath.Clean(file)), path) ||
		slices.ContainsFunc(d.Decision.AtStake, func(i assess.Item) bool { return Under(i.Name, path) }) ||
		slices.ContainsFunc(d.Decision.Effects, func(e assess.Effect) bool { return e.Kind.OnFile() && Under(e.Target, path) }) ||
		slices.ContainsFunc(d.Facts.Found, func(f assess.Fact) bool { return Under(f.Need.Path, path) })
}

// Under reports whether path is folder or lies in it. Both have forward slashes.
func Under(path, folder string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}
