package catalog

import (
	"strings"
	"time"
)

// A StepKind says whose a step is.
type StepKind uint8

// The kinds of step. Their numbers are stored.
const (
	ByAgent StepKind = iota // a released action
	Between                 // what changed while no step ran, which is the person's doing
	ByUndo                  // an undo or a restore
)

// A State says whether a step has ended.
type State uint8

// The states. Their numbers are stored.
const (
	Running    State = iota
	Reported         // its outcome came
	Unreported       // it was closed without one, so its changes may include the person's
)

// A Step is one released action, from its decision to its outcome.
type Step struct {
	// ID orders a workspace's steps. Number is the step's ledger entry, which people use;
	// it is 0 between steps, and if the ledger could not be written.
	ID, Number int64
	Kind       StepKind
	State      State
	// Action is one line, with secrets masked.
	Session, Host, Action string
	Began, Ended          time.Time

	// Silent says that no outcome will come, so that whichever step is next closes this one.
	Silent bool
	// Whole says that the step may write anywhere in the workspace.
	Whole bool
	// Named holds the paths that the action is known to change.
	Named []string
	// Foreseen holds the paths whose loss the verdict took into account, and DropsRefs
	// says that it did so for refs.
	Foreseen  []string
	DropsRefs bool
	// Conceded holds, sorted, the files of others that it may destroy only because they are kept.
	Conceded []string
	// Typed is the most lines that the action's own text could have written.
	Typed int
	// Beyond describes what the action does that no copy can take back.
	Beyond []string

	// NotKept says what was not kept before the step, and why. Missed says that nothing
	// was, so that what its changes show as "before" may be older than the step.
	NotKept string
	Missed  bool

	// Mark is the id of the last change seen before the step began, and Told that of the last
	// one that has been looked at for a notice.
	Mark, Told int64
	// Changes counts its changes, and UndoneBy is the ID of the undo that took them back.
	Changes  int
	UndoneBy int64
}

const stepColumns = `number, kind, state, session, host, action, began, ended, silent, whole, named, foreseen, drops_refs, beyond,
	not_kept, missed, mark, told, changes, undone_by, typed, conceded`

// SaveStep adds a step and sets its ID and Mark, or updates the one that has its ID.
func (c *Catalog) SaveStep(s *Step) (err error) {
	var id any
	if s.ID != 0 {
		id = s.ID
	} else if s.Mark, err = c.LastChange(); err != nil {
		return err
	}
	s.ID, err = c.insert("REPLACE INTO steps (id, "+stepColumns+") VALUES (?"+strings.Repeat(", ?", 22)+")",
		id, s.Number, int(s.Kind), int(s.State), s.Session, s.Host, s.Action, s.Began.UnixNano(), s.Ended.UnixNano(),
		s.Silent, s.Whole, joinList(s.Named), joinList(s.Foreseen), s.DropsRefs, joinList(s.Beyond),
		s.NotKept, s.Missed, s.Mark, s.Told, s.Changes, s.UndoneBy, s.Typed, joinList(s.Conceded))
	return err
}

// A StepFilter selects steps. Its zero value selects all.
type StepFilter struct {
	ID, Number int64
	Session    string
	// Since leaves out the steps that ended before it.
	Since time.Time
	// Under selects the steps that changed this path or something in it.
	Under string
	// Running selects the steps that have not ended, and Eventful those that changed
	// something or were not wholly kept.
	Running, Eventful bool
	UndoneBy          int64
	// Last, if set, limits the result to that many of the newest.
	Last int
}

// Steps returns the steps that f selects, oldest first.
func (c *Catalog) Steps(f StepFilter) ([]Step, error) {
	var w where
	w.add(f.ID != 0, "id = ?", f.ID)
	w.add(f.Number != 0, "number = ?", f.Number)
	w.add(f.Session != "", "session = ?", f.Session)
	w.add(!f.Since.IsZero(), "(ended >= ? OR state = 0)", f.Since.UnixNano())
	w.add(f.Under != "", "id IN (SELECT step FROM changes WHERE "+underPath+")", pathBounds(f.Under)...)
	w.add(f.Running, "state = 0")
	w.add(f.Eventful, "(changes > 0 OR not_kept != '')")
	w.add(f.UndoneBy != 0, "undone_by = ?", f.UndoneBy)
	var (
		steps                             []Step
		s                                 Step
		began, ended                      int64
		named, foreseen, beyond, conceded string
	)
	into := []any{&s.ID, &s.Number, &s.Kind, &s.State, &s.Session, &s.Host, &s.Action, &began, &ended, &s.Silent, &s.Whole, &named, &foreseen,
		&s.DropsRefs, &beyond, &s.NotKept, &s.Missed, &s.Mark, &s.Told, &s.Changes, &s.UndoneBy, &s.Typed, &conceded}
	err := c.each("SELECT id, "+stepColumns+" FROM steps"+w.newestFirst(f.Last), w.args, into, func() error {
		s.Began, s.Ended = time.Unix(0, began), time.Unix(0, ended)
		s.Named, s.Foreseen, s.Beyond, s.Conceded = splitList(named), splitList(foreseen), splitList(beyond), splitList(conceded)
		steps = append(steps, s)
		return nil
	})
	return reversed(steps), err
}

// DropSteps deletes the steps up to and including the given ID, with their changes.
func (c *Catalog) DropSteps(through int64) error {
	if err := c.exec("DELETE FROM changes WHERE step <= ?", through); err != nil {
		return err
	}
	return c.exec("DELETE FROM steps WHERE id <= ?", through)
}

func joinList(list []string) []byte { return raw(strings.Join(list, "\x00")) }

func splitList(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "\x00")
}
