package decide

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/interlock/interlock/internal/advice/engine"
)

// Claim is the arguments of judge.
type Claim struct {
	Subject
	Question  string   `json:"question"`
	NoulActAt *float64 `json:"noul_act_at,omitempty"`
	ActAt     *float64 `json:"act_at,omitempty"`
}

// Judgement is the result of judge. Its decision is "act" for yes, whatever was asked.
type Judgement struct {
	Probability float64 `json:"probability"`
	Decision    string  `json:"decision"`
	Reason      string  `json:"reason"`
	Yes         bool    `json:"yes"`
	Threshold   float64 `json:"threshold"`
	Source
}

// Judge answers a yes-or-no question.
func Judge(ctx context.Context, engines Engines, in Claim) (Judgement, error) {
	threshold, err := checkFraction("the threshold (noul_act_at)", cmp.Or(in.NoulActAt, in.ActAt), DefaultNoulActAt)
	if err = cmp.Or(err, checkText("question", in.Question)); err != nil {
		return Judgement{}, err
	}
	answers, source, err := ask(ctx, engines, in.Subject, engine.Question{Name: "q", Kind: engine.Noul, Instructions: in.Question})
	if err != nil {
		return Judgement{}, err
	}
	a := answers[0]
	j := Judgement{Probability: a.Value, Decision: Escalate, Yes: a.Value >= threshold, Threshold: threshold, Source: source}
	switch {
	case a.Doubt != "":
		j.Reason = a.Doubt
	case j.Yes:
		j.Decision, j.Reason = Act, fmt.Sprintf("the probability %.3f reaches the threshold %.3f", a.Value, threshold)
	default:
		j.Reason = fmt.Sprintf("the probability %.3f is below the threshold %.3f", a.Value, threshold)
	}
	return j, nil
}

// Questions is the arguments of decide_many.
type Questions struct {
	Subject
	Questions json.RawMessage `json:"questions"`
}

// Answers is the result of decide_many.
type Answers struct {
	Answers engine.Ordered[Answer] `json:"answers"`
	Source
	StateLabel string `json:"state_label"`
}

// Answer is one question's answer. Its value is a label for a choice, and otherwise a number.
type Answer struct {
	Kind             engine.Kind             `json:"kind"`
	Value            any                     `json:"value"`
	Probabilities    engine.Ordered[float64] `json:"probabilities,omitempty"`
	Confidence       *float64                `json:"confidence,omitempty"`
	AnswerConfidence *float64                `json:"answer_confidence,omitempty"`
	Warning          string                  `json:"warning,omitempty"`
}

// many answers several questions about one state, and applies no threshold.
func many(ctx context.Context, engines Engines, in Questions) (Answers, error) {
	questions, err := parseQuestions(in.Questions)
	if err != nil {
		return Answers{}, err
	}
	answers, source, err := ask(ctx, engines, in.Subject, questions...)
	out := Answers{Source: source, StateLabel: in.label()}
	for i, a := range answers {
		q := questions[i]
		answer := Answer{q.Kind, a.Value, distribution(q.Options, a), a.Confidence, a.AnswerConfidence, a.Doubt}
		if q.Kind == engine.Choice {
			answer.Value = q.Options[engine.Ranked(a.Probabilities)[0]].Label
		}
		out.Answers = append(out.Answers, engine.Pair[Answer]{Key: q.Name, Value: answer})
	}
	return out, err
}

func ask(ctx context.Context, engines Engines, s Subject, questions ...engine.Question) ([]engine.Answer, Source, error) {
	state, err := s.state()
	if err != nil {
		return nil, Source{}, err
	}
	e, err := engines.Select(s.Backend)
	if err != nil {
		return nil, Source{}, err
	}
	res, err := e.Ask(ctx, engine.Request{State: state, Questions: questions})
	return res.Answers, sourceOf(e, res), err
}

// SendsTo returns where a question about s would go, or "" if nowhere but this machine.
func (s Subject) SendsTo(engines Engines) string {
	e, err := engines.Select(s.Backend)
	if err != nil {
		return ""
	}
	return e.Traits().Remote
}
