package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/policyfile"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/policy"
	"github.com/interlock/interlock/receipt"
)

// habit is how many approvals, and nothing else, make a rule one that is always approved.
const habit = 3

// A Tally counts one rule's interruptions by how they ended. A request counts once,
// however often it was retried.
type Tally struct {
	Rule       string `json:"rule"`
	Stops      int    `json:"stops"`
	Blocked    int    `json:"blocked"`
	Approved   int    `json:"approved"` // by a person
	ByCaller   int    `json:"by_caller"`
	Refused    int    `json:"refused"`
	Unanswered int    `json:"unanswered"`
	// Quiet is the narrowest allow entry that covers them all, if a person approved every one.
	Quiet *policy.Allow `json:"-"`
}

// An ending is how a stop ended. A later one in this list overrides an earlier one.
type ending int

const (
	unanswered ending = iota
	byCaller
	refused
	approved
	blocked
)

type stop struct {
	rules  []string
	scope  policy.Allow // the narrowest entry that would have waived it
	ending ending
}

// Summarize tallies the stops that q selects, by rule, the most frequent first.
func Summarize(ctx context.Context, s *store.Store, q Query) ([]Tally, error) {
	if len(q.Verdicts) == 0 {
		q.Verdicts = []string{string(assess.RequireConfirm), string(assess.Block)}
	}
	var stops []*stop
	byReceipt := map[string]*stop{}
	err := s.Read(ctx, func(tx *store.Tx) error {
		return Stories(tx, q, func(story Story) error {
			if detail.IsCanary(story.Door, story.Client) {
				return nil
			}
			if story.Verdict == string(assess.Block) && story.Code != "paused" {
				stops = append(stops, &stop{rules: story.strictestRules(), ending: blocked})
			}
			for _, e := range story.Sequel {
				if e.Event == ledger.ReceiptIssued {
					byReceipt[e.ReceiptID] = &stop{rules: story.Rules, scope: story.scope()}
					stops = append(stops, byReceipt[e.ReceiptID])
				} else if st := byReceipt[e.ReceiptID]; st != nil {
					st.ending = max(st.ending, endingOf(e.Entry))
					if e.Code == "superseded" { // the fresh assessment counts instead
						st.rules = nil
					}
				}
			}
			return nil
		})
	})
	return tally(stops), err
}

func endingOf(e ledger.Entry) ending {
	switch {
	case e.Event == ledger.ReceiptDenied, e.Code == string(receipt.Declined):
		return refused
	case e.By == "person":
		return approved
	case e.By == "caller":
		return byCaller
	}
	return unanswered
}

// strictestRules leaves out the rules that would only have asked for confirmation.
func (s Story) strictestRules() []string {
	if s.Decision == nil {
		return s.Rules
	}
	return slices.DeleteFunc(slices.Clone(s.Rules), func(id string) bool {
		return !slices.ContainsFunc(s.Decision.Decision.Reasons, func(r assess.Reason) bool { return r.Rule == id && r.Verdict == assess.Block })
	})
}

func (s Story) scope() policy.Allow {
	if s.Decision == nil {
		return policy.Allow{}
	}
	d, env := s.Decision, s.Decision.Facts.Env
	if allows, err := policyfile.Narrow(d.Action, d.Decision, env, d.ActionMasked()); err == nil && len(allows) == 1 {
		return allows[0]
	}
	return policy.Allow{Project: policyfile.ProjectOf(env), Server: d.Action.Server, Tool: d.Action.Tool}
}

func tally(stops []*stop) []Tally {
	tallies := map[string]*Tally{}
	for _, st := range stops {
		for _, rule := range st.rules {
			t := tallies[rule]
			if t == nil {
				scope := st.scope
				scope.Rules = []string{rule}
				t = &Tally{Rule: rule, Quiet: &scope}
				tallies[rule] = t
			}
			t.Stops++
			counters := [...]*int{unanswered: &t.Unanswered, byCaller: &t.ByCaller, refused: &t.Refused, approved: &t.Approved, blocked: &t.Blocked}
			*counters[st.ending]++
			widen(t.Quiet, st.scope)
		}
	}
	var sorted []Tally
	for _, t := range tallies {
		if t.Approved < habit || t.Approved != t.Stops {
			t.Quiet = nil
		}
		sorted = append(sorted, *t)
	}
	slices.SortFunc(sorted, func(a, b Tally) int { return cmp.Or(cmp.Compare(b.Stops, a.Stops), cmp.Compare(a.Rule, b.Rule)) })
	return sorted
}

// widen keeps of a only what it has in common with b.
func widen(a *policy.Allow, b policy.Allow) {
	for field, other := range map[*string]string{&a.Project: b.Project, &a.Exactly: b.Exactly, &a.Path: b.Path, &a.Server: b.Server, &a.Tool: b.Tool} {
		if *field != other {
			*field = ""
		}
	}
}
