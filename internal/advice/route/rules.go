package route

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/advice/engine/match"
)

// Each cue or hint that a task contains leaves this much of the remaining doubt.
const (
	cueDoubt  = 0.12
	hintDoubt = 0.34
	// Likeness to a capability's description counts this much. Shared words alone never pass the gate.
	meaningTrust = 0.9
	wordTrust    = 0.45
	// secondChoice discounts a capability that a tool lists under "also".
	secondChoice = 0.85
	// generalQuestion discounts mere mention of a topic in a question about concepts.
	generalQuestion = 0.45
	// ceiling keeps matching from claiming certainty.
	ceiling  = 0.98
	maxParts = 8
)

var (
	forbidden = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(without|do not|don['’]t|never|no need to) (us(e|ing)|search(ing)?|run(ning)?|brows(e|ing)|call(ing)?|look(ing)?)\b[^.,;\n]*`)
	})
	partBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)[.;?!]\s+|\n|,? (and then|then|and) `) })
)

// ruleScorer scores with the catalog's cues and the embedded engine. Its scores
// order tools and place them in bands; they are not probabilities.
type ruleScorer struct {
	*call
	matcher *engine.Matcher
	stems   string // the task's stems, each between spaces
	parts   []string
	model   string

	// Once known: the scores of capabilities, and of entries from outside the catalog.
	scores, described map[string]float64
}

func newRuleScorer(c *call, matcher *engine.Matcher) *ruleScorer {
	text := forbidden().ReplaceAllString(c.query, "")
	r := &ruleScorer{call: c, matcher: matcher, stems: stems(text), parts: []string{text}}
	// A task often asks for several things, and the whole of it matches none of them well.
	for _, part := range partBreak().Split(text, -1) {
		if part != text && len(strings.Fields(part)) >= 3 && len(r.parts) < maxParts {
			r.parts = append(r.parts, part)
		}
	}
	return r
}

func stems(text string) string {
	words := match.Words(text)
	for i, word := range words {
		words[i] = match.Stem(word)
	}
	return " " + strings.Join(words, " ") + " "
}

// has reports whether the task contains a cue: "a|b + c" needs a or b, and also c.
func (r *ruleScorer) has(cue string) bool {
	for group := range strings.SplitSeq(cue, " + ") {
		if !slices.ContainsFunc(strings.Split(group, "|"), func(phrase string) bool { return strings.Contains(r.stems, stems(phrase)) }) {
			return false
		}
	}
	return true
}

func (r *ruleScorer) asksAboutConcepts() bool {
	return r.has("what is|what are|what does|explain|define|definition|why|how does|difference between|meaning of|pros and cons") &&
		!r.has("my|our|this|these|here|current|latest|today")
}

func (r *ruleScorer) capabilities(ctx context.Context) (map[string]float64, error) {
	if r.scores != nil {
		return r.scores, nil
	}
	var options []engine.Option
	for _, c := range r.Capabilities {
		options = append(options, engine.Option{Label: c.ID, Description: c.Description})
	}
	likeness, err := r.relevance(ctx, options)
	if err != nil {
		return nil, err
	}
	scores, general, trust := map[string]float64{}, r.asksAboutConcepts(), meaningTrust
	if r.model == engine.LexicalModel {
		trust = wordTrust
	}
	for i, c := range r.Capabilities {
		topic := 1 - r.doubt(c.Hints, hintDoubt)*(1-likeness[i]*trust)
		if general {
			topic *= generalQuestion
		}
		scores[c.ID] = rounded(1 - r.doubt(c.Cues, cueDoubt)*(1-topic))
	}
	if r.described, err = r.outside(ctx); err != nil {
		return nil, err
	}
	for _, score := range r.described {
		scores[connectedService] = max(scores[connectedService], score)
	}
	r.scores = scores
	return scores, nil
}

func (r *ruleScorer) doubt(cues []string, each float64) float64 {
	doubt := 1.0
	for _, cue := range cues {
		if r.has(cue) {
			doubt *= each
		}
	}
	return doubt
}

// outside scores, by id, the usable entries that only their descriptions speak
// for. They compete with the catalog's, so that one of them is not the best merely by being alone.
func (r *ruleScorer) outside(ctx context.Context) (map[string]float64, error) {
	usable, scores := r.usable(), map[string]float64{}
	if !slices.ContainsFunc(usable, func(e Entry) bool { return e.Source != fromCatalog }) {
		return scores, nil
	}
	likeness, err := r.relevance(ctx, optionsOf(usable))
	for i, e := range usable {
		if e.Source != fromCatalog {
			scores[e.ID] = likeness[i]
		}
	}
	return scores, err
}

func (r *ruleScorer) tools(ctx context.Context, entries []Entry) ([]float64, error) {
	needs, err := r.capabilities(ctx)
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(entries))
	for i, e := range entries {
		scores[i] = r.described[e.ID]
		for _, id := range e.Capabilities {
			scores[i] = max(scores[i], needs[id])
		}
		for _, id := range e.Also {
			scores[i] = max(scores[i], rounded(needs[id]*secondChoice))
		}
	}
	return scores, nil
}

func (r *ruleScorer) skills(ctx context.Context, entries []Entry) ([]float64, error) {
	return r.relevance(ctx, optionsOf(entries))
}

// relevance scores each option by the part of the task that suits it best: by
// its odds against "none of these", and by how close it is to the leader. One
// that is as likely as none scores 0.5; one that is twice as likely, 0.8.
func (r *ruleScorer) relevance(ctx context.Context, options []engine.Option) ([]float64, error) {
	rankings, model, err := r.matcher.Rank(ctx, r.parts, options)
	r.model = model
	scores := make([]float64, len(options))
	for part, ranking := range rankings {
		leader, none := slices.Max(ranking.Options), ranking.None
		if part > 0 {
			none *= 2 // every further part is another chance of a match by accident
		}
		for i, p := range ranking.Options {
			scores[i] = max(scores[i], rounded(p*p/(p*p+none*none)*math.Sqrt(p/leader)))
		}
	}
	return scores, err
}

func rounded(score float64) float64 { return min(ceiling, math.Round(score*1e4)/1e4) }

func optionsOf(entries []Entry) []engine.Option {
	options := make([]engine.Option, len(entries))
	for i, e := range entries {
		options[i] = engine.Option{Label: e.ID, Description: e.Description}
	}
	return options
}

func (r *ruleScorer) report(o *Origin) {
	o.DecisionSource, o.Engine, o.ModelUsed = fromRules, engine.Embedded, r.model
}
