package decide

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/advice/engine"
)

const (
	defaultKeep = 5
	// groupBytes keeps one question, with the largest state, inside Jev's 32,000 tokens.
	groupBytes = 56_000
)

// Triage is the arguments of triage_options.
type Triage struct {
	Choice
	Keep int `json:"keep,omitempty"`
}

// Shortlist is what the first stage of a triage did.
type Shortlist struct {
	Shortlisted []string `json:"shortlisted"`
	Discarded   []string `json:"discarded"`
	// Stage1 has each option's probability within its group of the first round.
	Stage1 engine.Ordered[float64] `json:"stage1_probabilities"`
	Groups int                     `json:"stage1_groups"`
}

// entrant is an option and how it did in the last round.
type entrant struct {
	index, place int
	p            float64
}

// TriageOptions narrows many options to a few, then decides among those.
//
// Options that do not fit one question meet in groups, round after round, and
// each group's leaders go on. Probabilities are compared only within a group.
func TriageOptions(ctx context.Context, engines Engines, in Triage) (Decision, error) {
	keep := cmp.Or(in.Keep, defaultKeep)
	if keep < 2 || keep > MaxOptions {
		return Decision{}, badf("keep must be from 2 to %d, not %d", MaxOptions, keep)
	}
	c, err := in.check(engines, maxTriageOptions)
	if err != nil {
		return Decision{}, err
	}
	if len(c.options) <= keep {
		return c.decide(ctx, c.options, engine.Response{}, "")
	}

	field := make([]entrant, len(c.options))
	for i := range field {
		field[i].index = i
	}
	var list Shortlist
	var stage engine.Response
	var doubt string
	for len(field) > keep {
		res, err := c.round(ctx, field)
		if err != nil {
			return Decision{}, err
		}
		res.Usage = res.Usage.Plus(stage.Usage)
		stage = res
		for _, a := range res.Answers {
			doubt = cmp.Or(doubt, a.Doubt)
		}
		if list.Groups == 0 {
			list.Groups = len(res.Answers)
			for _, e := range field {
				list.Stage1 = append(list.Stage1, engine.Pair[float64]{Key: c.options[e.index].Label, Value: e.p})
			}
		}
		slices.SortStableFunc(field, func(a, b entrant) int { return cmp.Or(cmp.Compare(a.place, b.place), cmp.Compare(b.p, a.p)) })
		field = field[:max(keep, min(len(field)/2, keep*len(res.Answers)))]
	}

	var finalists []engine.Option
	first := engine.Answer{Doubt: doubt}
	for _, e := range field {
		finalists, first.Probabilities = append(finalists, c.options[e.index]), append(first.Probabilities, e.p)
		list.Shortlisted = append(list.Shortlisted, c.options[e.index].Label)
	}
	for _, o := range c.options {
		if !slices.Contains(list.Shortlisted, o.Label) {
			list.Discarded = append(list.Discarded, o.Label)
		}
	}
	var d Decision
	if c.engine.Traits().MaxOptions == 0 {
		// Asking again would treat the best of many as a random few, and overstate them.
		d = c.conclude(finalists, first, stage)
	} else if d, err = c.decide(ctx, finalists, stage, doubt); err != nil {
		return Decision{}, err
	}
	d.Shortlist = &list
	return d, nil
}

// round splits the field into even groups, asks about each, and records the places.
func (c *chooser) round(ctx context.Context, field []entrant) (engine.Response, error) {
	size := len(field)
	if limit := c.engine.Traits().MaxOptions; limit > 0 {
		longest := 0
		for _, e := range field {
			longest = max(longest, len(c.options[e.index].Label)+len(c.options[e.index].Description))
		}
		size = min(limit, max(3, groupBytes/longest))
	}
	groups := make([][]entrant, (len(field)+size-1)/size)
	request := engine.Request{State: c.state}
	for g := range groups {
		groups[g] = field[g*len(field)/len(groups) : (g+1)*len(field)/len(groups)]
		q := c.question("shortlist", nil)
		if len(groups) > 1 {
			q.Name = fmt.Sprintf("shortlist_%d", g+1)
		}
		for _, e := range groups[g] {
			q.Options = append(q.Options, c.options[e.index])
		}
		request.Questions = append(request.Questions, q)
	}
	res, err := c.engine.Ask(ctx, request)
	for g, a := range res.Answers {
		for place, i := range engine.Ranked(a.Probabilities) {
			groups[g][i].place, groups[g][i].p = place, a.Probabilities[i]
		}
	}
	return res, err
}
