// Package report says what agents did, most important first.
//
// It reads the ledger through the index of sessions, so a report costs the same
// however much else is recorded (BenchmarkReport). What steps changed comes from the
// vault of each workspace. Text in a report is masked, but not escaped.
package report

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/quantity"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/policy"
)

// A Report is what happened in a scope. Its lists are never nil, and are oldest first unless they say otherwise.
type Report struct {
	Since    time.Time `json:"since,omitzero"`
	Sessions []Session `json:"sessions"`
	// Elsewhere counts the sessions of the same period that lie outside the scope's folder.
	Elsewhere int `json:"elsewhere,omitempty"`

	// Destroyed holds the steps that destroyed unsaved work and have not been undone.
	Destroyed []Loss  `json:"destroyed"`
	Waiting   []Event `json:"waiting"`
	// Blocked holds what was stopped, has not run since, and does not wait for an answer.
	Blocked []Event `json:"blocked"`
	// Irreversible holds what ran and no undo can take back, but for the calls in Reached.
	Irreversible []Event `json:"irreversible"`
	// Reached counts the calls to other machines and to tools, the most frequent first. Some may only have read.
	Reached []Count `json:"reached"`

	Files    Files    `json:"files"`
	Branches []Branch `json:"branches"`
	// NotKept says what the vault has no copy of, and before how many steps.
	NotKept []Count `json:"not_kept"`
	// Unseen says why something may be missing from this report.
	Unseen []string `json:"unseen,omitempty"`
}

// An Event is an action, however often it came. Its step and time are those of the last time.
type Event struct {
	Step      int64     `json:"step,omitempty"`
	Time      time.Time `json:"time"`
	Session   string    `json:"session,omitempty"`
	Workspace string    `json:"workspace"`
	Action    string    `json:"action"`
	// Why is the reason for a stop, or how the action came to run.
	Why   string `json:"why,omitempty"`
	Times int    `json:"times"`
	// Request is the id by which a waiting one is approved.
	Request string `json:"request,omitempty"`
}

// A Count is how often something came up.
type Count struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Empty returns the report on nothing.
func Empty() Report {
	return Report{
		Sessions: []Session{}, Destroyed: []Loss{}, Waiting: []Event{}, Blocked: []Event{}, Irreversible: []Event{},
		Reached: []Count{}, Files: Files{Folders: []Count{}}, Branches: []Branch{}, NotKept: []Count{},
	}
}

// Build reports on a scope. Of the requests that are waiting, it keeps those of the scope's session
// and those in its folder, however old.
func Build(ctx context.Context, s *store.Store, vaults Vaults, sc Scope, waiting []Event) (r Report, err error) {
	r = Empty()
	r.Since = sc.Since
	for _, w := range waiting {
		seat := store.Seat{Conversation: w.Session, Workspace: w.Workspace}
		if sc.holds(seat) || sc.Folder != "" && (Scope{Folder: sc.Folder}).holds(seat) {
			r.Waiting = append(r.Waiting, w)
		}
	}
	var parts []part
	t := tally{reached: map[string]int{}, notKept: map[string]int{}}
	err = read(ctx, s, func(tx *store.Tx) error {
		if parts, r.Elsewhere, err = partsIn(tx, sc, sc.Since); err != nil {
			return err
		}
		return t.read(tx, parts)
	})
	if err != nil {
		return r, err
	}
	for _, w := range waiting {
		t.blocked.drop(w)
	}
	r.Sessions, r.Blocked, r.Irreversible, r.Reached = merge(parts), t.blocked.list(), t.irreversible.list(), counts(t.reached)
	if t.erased > 0 {
		r.Unseen = append(r.Unseen, "details are erased for "+quantity.Count(t.erased, "decision")+" that would be listed")
	}
	r.addChanges(ctx, vaults, sc, parts, t.notKept)
	return r, nil
}

// A tally sorts the notable decisions by what came of them.
type tally struct {
	blocked, irreversible events
	reached, notKept      map[string]int
	erased                int
}

func (t *tally) read(tx *store.Tx, parts []part) error {
	var notable []store.SessionEntry
	for _, p := range parts {
		entries, err := tx.SessionEntries(p.Session, p.span.First, true)
		if err != nil {
			return err
		}
		notable = append(notable, entries...)
	}
	slices.SortFunc(notable, func(a, b store.SessionEntry) int { return cmp.Compare(a.Entry, b.Entry) })
	for _, e := range notable {
		row, _, err := tx.Entry(e.Entry)
		if err != nil {
			return err
		}
		story, err := audit.Tell(tx, row)
		if err != nil {
			return err
		}
		t.add(story, e.Released)
	}
	return nil
}

func (t *tally) add(s audit.Story, released bool) {
	d := s.Decision
	if d == nil {
		t.erased++
		return
	}
	e := Event{Step: s.Seq, Time: s.Time, Session: d.Conversation, Workspace: d.Facts.Env.Workspace, Action: detail.Describe(d.Action, d.Decision.Change)}
	if !released {
		e.Why = whyStopped(s)
		t.blocked.add(e)
		return
	}
	t.blocked.drop(e)
	if d.NotKept != "" {
		t.notKept[d.NotKept]++
	}
	if d.Lasting {
		e.Why = whyReleased(s)
		t.irreversible.add(e)
		return
	}
	for _, effect := range d.Outward {
		// A tool's call counts once, although it also sends its arguments.
		if effect.Kind == policy.Call || effect.Kind == policy.Send && d.Action.Kind != assess.KindTool {
			t.reached[cmp.Or(effect.Target, "an unknown host")]++
		}
	}
}

func whyStopped(s audit.Story) string {
	var abandoned detail.Note
	if outcome := s.Find(ledger.OutcomeRecorded); outcome != nil && outcome.DetailIntact() {
		_ = json.Unmarshal(outcome.DetailBody, &abandoned) // without its message, another case applies
	}
	switch {
	case abandoned.Message != "":
		return abandoned.Message
	case s.Find(ledger.ReceiptDenied) != nil:
		return "you denied it"
	case s.Find(ledger.ReceiptApproved) != nil:
		return "you approved it, but it has not been tried again"
	case s.Find(ledger.ExecuteHanded) != nil:
		return "left to the host's prompt, and not heard of since"
	case len(s.Decision.Decision.Reasons) > 0:
		return s.Decision.Decision.Reasons[0].Message
	}
	return "declined"
}

func whyReleased(s audit.Story) (why string) {
	accepted := s.Find(ledger.ExecuteAccepted)
	switch {
	case s.Code == "paused":
		why = "let through by the pause"
	case accepted != nil && accepted.By == "person":
		why = "you approved it"
	case accepted != nil:
		why = "the agent confirmed it"
	case len(s.Decision.Decision.Waived) > 0:
		why = "your policy allows it"
	}
	if s.Outcome() == "failed" && why != "" {
		return why + "; it failed"
	} else if s.Outcome() == "failed" {
		return "it failed"
	}
	return why
}

// events joins the repeats of an action in a workspace.
type events map[[2]string]Event

func (l *events) add(e Event) {
	if *l == nil {
		*l = events{}
	}
	key := [2]string{e.Workspace, e.Action}
	e.Times = (*l)[key].Times + 1
	(*l)[key] = e
}

func (l *events) drop(e Event) { delete(*l, [2]string{e.Workspace, e.Action}) }

func (l *events) list() []Event {
	list := []Event{}
	for _, e := range *l {
		list = append(list, e)
	}
	slices.SortFunc(list, func(a, b Event) int { return cmp.Compare(a.Step, b.Step) })
	return list
}

func counts(byName map[string]int) []Count {
	list := []Count{}
	for name, n := range byName {
		list = append(list, Count{name, n})
	}
	slices.SortFunc(list, func(a, b Count) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name)) })
	return list
}
