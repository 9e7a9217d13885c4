package audit

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/version"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/policy"
)

// A Likeness says how a replayed decision compares with the recorded one.
type Likeness int

// The likenesses. Only Unexplained casts doubt on the record or the engine.
const (
	Same        Likeness = iota
	Erased               // the detail is gone, so it could not be replayed
	OtherEngine          // differs, and another engine or other built-in packs made it
	Masked               // differs, and a secret or content that it rested on was not stored
	Unexplained          // differs on the same inputs
)

// Replay assesses each recorded decision again, from its recorded action, facts and policy.
// The new decision is zero if none could be made.
func Replay(ctx context.Context, s *store.Store, q Query, visit func(Story, assess.Decision, Likeness) error) error {
	return eachDecision(ctx, s, q, func(story Story, p *recordedPolicy) error {
		if story.Decision == nil {
			return visit(story, assess.Decision{}, Erased)
		}
		var again assess.Decision
		if p.loaded != nil {
			again, _ = assess.Assess(story.Decision.Action, story.Decision.Facts, p.loaded)
		}
		likeness := Unexplained
		switch {
		case p.loaded != nil && story.agreesWith(again):
			likeness = Same
		case story.Engine != version.Number || p.Builtin != policy.BuiltinDigest():
			likeness = OtherEngine
		case story.Decision.Masked || p.Masked:
			likeness = Masked
		}
		return visit(story, again, likeness)
	})
}

func (s Story) agreesWith(d assess.Decision) bool {
	was, _ := detail.Decision{Decision: s.Decision.Decision}.Encode()
	is, _ := detail.Decision{Decision: detail.New(assess.Action{}, assess.Facts{}, d, "").Decision}.Encode()
	return s.Verdict == string(d.Verdict) && slices.Equal(s.Rules, detail.Rules(d)) && bytes.Equal(was, is)
}

// A Trial is one past decision under the policy of its day and under a proposed one.
// Both are made by today's engine from the stored inputs, so they differ only by the policy.
type Trial struct {
	Story
	Before, After assess.Decision
	// Skipped says that the record is too incomplete to assess.
	Skipped bool
	// Unsure says that the proposal asked for facts that were never looked up, so After assumes the worst.
	Unsure bool
}

// Backtest tries a proposed layer on recorded decisions, in place of the user's
// layer, or of the repository's if the proposal is a repository's.
func Backtest(ctx context.Context, s *store.Store, q Query, proposal policy.Layer, visit func(Trial) error) error {
	proposed := map[*recordedPolicy]*policy.Policy{}
	return eachDecision(ctx, s, q, func(story Story, p *recordedPolicy) error {
		if _, tried := proposed[p]; !tried {
			layers := slices.DeleteFunc(slices.Clone(p.Layers), func(l policy.Layer) bool { return l.Repository == proposal.Repository })
			if proposal.Repository {
				layers = append(layers, proposal)
			} else {
				layers = slices.Insert(layers, 0, proposal)
			}
			proposed[p], _ = policy.Load(layers...) // nil if it clashes with the other layer of that day
		}
		t := Trial{Story: story, Skipped: true}
		if story.Decision == nil || p.loaded == nil || proposed[p] == nil {
			return visit(t)
		}
		action := standIn(story.Decision)
		if t.Skipped = action.Validate() != nil; !t.Skipped {
			var lacked, lacks []assess.Need
			t.Before, lacked = assess.Assess(action, story.Decision.Facts, p.loaded)
			t.After, lacks = assess.Assess(action, story.Decision.Facts, proposed[p])
			t.Unsure = len(lacks) > len(lacked)
		}
		return visit(t)
	})
}

// standIn replaces a diff, which is not stored, by its measured size.
func standIn(d *detail.Decision) assess.Action {
	a := d.Action
	if size := d.Decision.Change; size != nil && a.Kind == assess.KindChange && (a.From != "" || d.Content != nil) {
		a.From, a.Signals = "", fmt.Appendf(nil, `{"files_touched":%d,"diff_lines_total":%d}`, size.Files, size.Lines)
	}
	return a
}

// A recordedPolicy's loaded is nil if this release cannot load it.
type recordedPolicy struct {
	detail.Policy
	loaded *policy.Policy
}

func eachDecision(ctx context.Context, s *store.Store, q Query, visit func(Story, *recordedPolicy) error) error {
	q.Event = ledger.DecisionAssessed
	policies := map[string]*recordedPolicy{}
	return s.Read(ctx, func(tx *store.Tx) error {
		return Stories(tx, q, func(story Story) error {
			p := policies[story.Policy]
			if p == nil {
				body, err := tx.Policy(story.Policy)
				if err != nil {
					return err
				}
				p = new(recordedPolicy)
				if p.Policy, err = detail.ParsePolicy(body); err != nil || ledger.Digest(body) != story.Policy {
					return ledger.Faultf(story.Seq, "the policy that it cites is missing or changed")
				}
				p.loaded, _ = policy.Load(p.Layers...)
				policies[story.Policy] = p
			}
			return visit(story, p)
		})
	})
}
