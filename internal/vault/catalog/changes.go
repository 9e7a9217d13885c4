package catalog

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Change is one difference between two looks at a workspace.
type Change struct {
	// ID orders changes as they were seen. Step is the ID of the step that made it.
	ID, Step int64
	Seen     time.Time

	// Path is absolute, with forward slashes. For a ref it is empty.
	Path          string
	Before, After Version

	// Ref names a ref that changed from Was to Now, where "" is absent.
	Ref, Was, Now string
	// GitDir is the git folder that holds the ref, or the file if it is one of git's own.
	// Root is the work tree of a ref or an index.
	GitDir, Root string

	// Shared says that another session's step was running too, and may have made it.
	Shared bool
	// Named says that the action names the path, as opposed to running a program that wrote there.
	Named bool
	// Loss describes the unsaved work that the change destroyed, if any: "31 unsaved lines".
	// Foreseen says that this is no news: the verdict took it into account.
	Loss     string
	Foreseen bool
}

const changeColumns = "step, seen, path, ref, was, now, git_dir, root, shared, named, loss, foreseen"

// SaveChange adds a change and sets its ID, or updates the one that has its ID.
func (c *Catalog) SaveChange(ch *Change) (err error) {
	var id any
	verb := "INSERT OR FAIL" // for which SQLite need not note how to take back half a statement
	if ch.ID != 0 {
		id, verb = ch.ID, "REPLACE"
	}
	was, now := raw(ch.Was), raw(ch.Now)
	if ch.Ref == "" {
		was, now = ch.Before.appendTo(nil), ch.After.appendTo(nil)
	}
	ch.ID, err = c.insert(verb+" INTO changes (id, "+changeColumns+") VALUES (?"+strings.Repeat(", ?", 12)+")",
		id, ch.Step, ch.Seen.UnixNano(), raw(ch.Path), raw(ch.Ref), was, now, raw(ch.GitDir), raw(ch.Root), ch.Shared, ch.Named, ch.Loss, ch.Foreseen)
	return err
}

// LastChange returns the ID of the newest change.
func (c *Catalog) LastChange() (int64, error) {
	return c.number("SELECT coalesce(max(id), 0) FROM changes")
}

// A ChangeFilter selects changes. Its zero value selects all.
type ChangeFilter struct {
	Step int64 // a step's ID
	// Path selects the changes to one path, and Under those to a path or anything in it.
	Path, Under string
	// Refs selects the changes to refs, and Losses those that destroyed unsaved work.
	Refs, Losses bool
	// After leaves out the changes up to this ID, and Through those beyond this one.
	After, Through int64
	// Last, if set, limits the result to that many of the newest.
	Last int
}

// Changes returns the changes that f selects, oldest first.
func (c *Catalog) Changes(f ChangeFilter) ([]Change, error) {
	var changes []Change
	err := c.EachChange(f, func(ch Change) { changes = append(changes, ch) })
	return reversed(changes), err
}

// EachChange visits the changes that f selects, newest first. visit must not use the catalog.
func (c *Catalog) EachChange(f ChangeFilter, visit func(Change)) error {
	var w where
	w.add(f.Step != 0, "step = ?", f.Step)
	w.add(f.Path != "", "path = ?", raw(f.Path))
	w.add(f.Under != "", underPath, pathBounds(f.Under)...)
	w.add(f.Refs, "path = x''")
	w.add(f.Losses, "loss != ''")
	w.add(f.After != 0, "id > ?", f.After)
	w.add(f.Through != 0, "id <= ?", f.Through)
	var row Change
	var seen int64
	into := []any{&row.ID, &row.Step, &seen, &row.Path, &row.Ref, &row.Was, &row.Now, &row.GitDir, &row.Root, &row.Shared, &row.Named, &row.Loss, &row.Foreseen}
	return c.each("SELECT id, "+changeColumns+" FROM changes"+w.newestFirst(f.Last), w.args, into, func() error {
		ch := row
		if ch.Seen = time.Unix(0, seen); ch.Ref == "" {
			var before, after bool
			ch.Before, before = decodeVersion([]byte(ch.Was))
			ch.After, after = decodeVersion([]byte(ch.Now))
			if ch.Was, ch.Now = "", ""; !before || !after {
				return fmt.Errorf("%w: change %d cannot be read", ErrDamaged, ch.ID)
			}
		}
		visit(ch)
		return nil
	})
}

// underPath, with pathBounds, selects a path and all that is in it. "0" is the byte after "/".
const underPath = "(path = ? OR path > ? AND path < ?)"

func pathBounds(path string) []any { return []any{raw(path), raw(path + "/"), raw(path + "0")} }

// where collects the conditions of a query.
type where struct {
	conditions []string
	args       []any
}

func (w *where) add(wanted bool, condition string, args ...any) {
	if wanted {
		w.conditions, w.args = append(w.conditions, condition), append(w.args, args...)
	}
}

// newestFirst returns the end of a query for at most limit rows, or all if that is 0.
func (w *where) newestFirst(limit int) string {
	if limit == 0 {
		limit = -1
	}
	return fmt.Sprintf(" WHERE %s ORDER BY id DESC LIMIT %d", strings.Join(append(w.conditions, "1"), " AND "), limit)
}

func reversed[T any](list []T) []T {
	slices.Reverse(list)
	return list
}
