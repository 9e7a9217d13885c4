package route

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/advice/engine"
)

// notScored is the score of an entry that a model was not asked about.
const notScored = -1

// modelScorer asks a decision model one yes-or-no question for each score.
type modelScorer struct {
	*call
	engine engine.Engine
	// rules picks what to ask about when there are more entries than questions allowed.
	rules *ruleScorer

	model string
	usage *engine.Usage
	notes []string
}

func (m *modelScorer) capabilities(ctx context.Context) (map[string]float64, error) {
	var questions []engine.Question
	for _, c := range m.Capabilities {
		questions = append(questions, noul(c.ID, "Does doing this task well take the following ability, beyond general knowledge and reasoning? "+c.Description))
	}
	values, err := m.ask(ctx, questions)
	scores := map[string]float64{}
	for i, v := range values {
		scores[m.Capabilities[i].ID] = v
	}
	return scores, err
}

func (m *modelScorer) tools(ctx context.Context, entries []Entry) ([]float64, error) {
	return m.each(ctx, entries, "Does this task need the tool %s? %s", m.rules.tools)
}

func (m *modelScorer) skills(ctx context.Context, entries []Entry) ([]float64, error) {
	return m.each(ctx, entries, "Would the skill %s help with this task? %s", m.rules.skills)
}

func (m *modelScorer) each(ctx context.Context, entries []Entry, wording string, estimate func(context.Context, []Entry) ([]float64, error)) ([]float64, error) {
	scores := make([]float64, len(entries))
	if len(entries) > m.maxQuestions {
		var err error
		if scores, err = estimate(ctx, entries); err != nil {
			return nil, err
		}
		m.notes = append(m.notes, fmt.Sprintf("the model scored the %d best text matches of %d candidates; SYSTEMONE_MAX_QUESTIONS raises that", m.maxQuestions, len(entries)))
	}
	asked := engine.Ranked(scores)[:min(len(entries), m.maxQuestions)]
	var questions []engine.Question
	for _, i := range asked {
		questions = append(questions, noul(entries[i].ID, fmt.Sprintf(wording, entries[i].ID, shown(entries[i].Description, maxDescription))))
	}
	values, err := m.ask(ctx, questions)
	for i := range scores {
		scores[i] = notScored
	}
	for n, v := range values {
		scores[asked[n]] = v
	}
	return scores, err
}

func noul(name, instructions string) engine.Question {
	return engine.Question{Name: name, Kind: engine.Noul, Instructions: instructions}
}

func (m *modelScorer) ask(ctx context.Context, questions []engine.Question) ([]float64, error) {
	if len(questions) == 0 {
		return nil, nil
	}
	res, err := m.engine.Ask(ctx, engine.Request{State: engine.Labelled("user_query", m.query), Questions: questions, Clamp: true})
	m.model, m.usage = res.Model, m.usage.Plus(res.Usage)
	var values []float64
	for _, a := range res.Answers {
		if values = append(values, a.Value); a.Doubt != "" {
			m.notes = addNew(m.notes, a.Doubt)
		}
	}
	return values, err
}

func (m *modelScorer) report(o *Origin) {
	o.DecisionSource, o.Engine, o.ModelUsed, o.Usage = fromModel, m.engine.Traits().Name, m.model, m.usage
	o.Warnings = append(o.Warnings, m.notes...)
}
