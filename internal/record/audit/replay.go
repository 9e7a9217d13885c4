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
	Abridged             // its facts were too large to store, so it could not be replayed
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
		if story.Decision.Abridged {
			return visit(story, assess.Decision{}, Abridged)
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
	was, _ := detail.Decision{Decision: detail.Bounded(s.Decision.Decision)}.Encode()
	is, _ := detail.Decision{Decision: detail.New(assess.Action{}, assess.Facts{}, d, "").Decision}.Encode()
	return s.Verdict == string(d.Verdict) && slices.Equal(s.Rules, detail.Rules(d)) && bytes.Equal(was, is)
}

// A Trial is one past decision under the policy of its day and under a proposed one.
// Both are made by today's engine from the stored inputs, so they differ only by the policy.
type Trial struct {
	Story
	Before, After assess.Decision
	// Gap says what the record lacks, if anything. Unless it is NoGap or TextGone, there are no decisions.
	Gap Gap
	// Unsure says that the proposal asked for facts that were never looked up, so After assumes the worst.
	Unsure bool
}

// A Gap is something that a trial needed and the record does not hold.
type Gap int

// The gaps.
const (
	NoGap      Gap = iota
	TextGone       // it rested on a script or on content that is not stored, so only the rest was tried
	DetailGone     // the detail is erased, abridged, or masked beyond use
	Clash          // the proposal does not load together with the other layer of that day
)

// A TextSource returns the text that a fact was about, if it can still be had.
type TextSource func(assess.Env, *policy.Policy, assess.Fact) (text string, ok bool)

// Backtest tries a proposed layer on recorded decisions, in place of the user's
// layer, or of the repository's if the proposal is a repository's.
func Backtest(ctx context.Context, s *store.Store, q Query, proposal policy.Layer, source TextSource, visit func(Trial) error) error {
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
		switch {
		case story.Decision == nil || story.Decision.Abridged || standIn(story.Decision).Validate() != nil:
			return visit(Trial{Story: story, Gap: DetailGone})
		case p.loaded == nil || proposed[p] == nil:
			return visit(Trial{Story: story, Gap: Clash})
		}
		return visit(try(story, p.loaded, proposed[p], source))
	})
}

func try(story Story, then, proposed *policy.Policy, source TextSource) Trial {
	t, action, facts := Trial{Story: story}, standIn(story.Decision), story.Decision.Facts
	facts.Found = slices.Clone(facts.Found)
	for i, fact := range facts.Found {
		if hadText := fact.Need.Kind == assess.NeedText && fact.Size > 0 && fact.Digest != ""; !hadText {
			continue
		}
		var ok bool
		if facts.Found[i].Text, ok = source(facts.Env, then, fact); !ok && action.Kind == assess.KindShell {
			t.Gap = TextGone
		}
	}
	var lacked, lacks []assess.Need
	t.Before, lacked = assess.Assess(action, facts, then)
	t.After, lacks = assess.Assess(action, facts, proposed)
	t.Unsure = len(lacks) > len(lacked)
	if story.Decision.Content != nil && string(t.Before.Verdict) != story.Verdict {
		t.Gap = TextGone
	}
	return t
}

// standIn replaces a diff, which is not stored, by its measured size.
func standIn(d *detail.Decision) assess.Action {
	a := d.Action
	hadDiff := a.Kind == assess.KindChange && (a.From != "" || d.Content != nil)
	if size := d.Decision.Change; hadDiff && size != nil {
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
