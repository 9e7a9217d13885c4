package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/text/canon"
)

type wireRequest struct {
	Model     string                `json:"model,omitempty"`
	State     json.RawMessage       `json:"state"`
	Questions Ordered[wireQuestion] `json:"questions"`
}

type wireQuestion struct {
	Type         Kind   `json:"type"`
	Instructions string `json:"instructions"`
	Criteria     any    `json:"criteria,omitempty"`
}

func encodeRequest(model string, r Request) ([]byte, error) {
	out := wireRequest{Model: model, State: r.State}
	for _, q := range r.Questions {
		var levels []string
		var named Ordered[string]
		for _, o := range q.Options {
			levels, named = append(levels, o.Description), append(named, Pair[string]{o.Label, o.Description})
		}
		wire := wireQuestion{Type: q.Kind, Instructions: q.Instructions}
		if q.Kind == Score {
			wire.Criteria = levels
		} else if named != nil {
			wire.Criteria = named
		}
		out.Questions = append(out.Questions, Pair[wireQuestion]{q.Name, wire})
	}
	return json.Marshal(out)
}

type wireResponse struct {
	Model   string                 `json:"model"`
	Answers map[string]*wireAnswer `json:"answers"`
	Usage   *wireUsage             `json:"usage"`
}

// wireUsage is read loosely: a host's way of writing its bill must not void an answer.
type wireUsage struct {
	InputTokens  json.RawMessage `json:"input_tokens"`
	OutputTokens json.RawMessage `json:"output_tokens"`
	Cost         json.RawMessage `json:"cost"`
	// Laya's additions: a flag or a count, and the questions whose options it could not tell apart.
	Truncated json.RawMessage `json:"truncated"`
	Collapsed json.RawMessage `json:"options"`
}

func (w *wireUsage) read() *Usage {
	input, _ := amount(w.InputTokens)
	output, _ := amount(w.OutputTokens)
	u := &Usage{InputTokens: int(input), OutputTokens: int(output)}
	if cost, ok := amount(w.Cost); ok {
		u.Cost = &cost
	}
	return u
}

// amount reads a plausible count or price, quoted or not.
func amount(raw json.RawMessage) (float64, bool) {
	if n, err := strconv.ParseFloat(strings.Trim(string(raw), `"`), 64); err == nil && n >= 0 && n <= math.MaxInt32 {
		return n, true
	}
	return 0, false
}

type wireAnswer struct {
	Type             Kind                `json:"type"`
	Choice           *string             `json:"choice"`
	Score            *float64            `json:"score"`
	Noul             *float64            `json:"noul"`
	Confidence       *float64            `json:"confidence"`
	AnswerConfidence *float64            `json:"answer_confidence"`
	Probabilities    map[string]*float64 `json:"probabilities"`
	Probs            map[string]*float64 `json:"probs"`
	Distribution     map[string]*float64 `json:"distribution"`
}

func decodeResponse(body []byte, r Request) (Response, error) {
	var wire wireResponse
	if err := cmp.Or(canon.Check(body), json.Unmarshal(body, &wire)); err != nil {
		return Response{}, fmt.Errorf("the reply is not a System One answer: %w", err)
	}
	out := Response{Model: wire.Model}
	for _, q := range r.Questions {
		a, err := wire.Answers[q.Name].read(q, r.Clamp)
		if err != nil {
			return Response{}, fmt.Errorf("question %q: %w", q.Name, err)
		}
		if u := wire.Usage; u != nil {
			out.Usage = u.read()
			if !slices.Contains([]string{"", "false", "0", "null"}, string(u.Truncated)) {
				a.Doubt = "the state was truncated to fit the model, which read only part of it"
			} else if canon.Member(u.Collapsed, q.Name) != nil {
				a.Doubt = "the options were truncated to fit the model, until some looked the same"
			}
		}
		out.Answers = append(out.Answers, a)
	}
	return out, nil
}

func isProbability(p *float64) bool { return p != nil && *p >= 0 && *p <= 1 }

func (w *wireAnswer) read(q Question, clamp bool) (Answer, error) {
	if w == nil {
		return Answer{}, errors.New("the reply has no answer to it")
	}
	if w.Type != "" && w.Type != q.Kind {
		return Answer{}, fmt.Errorf("a %s was answered as a %s", q.Kind, w.Type)
	}
	a := Answer{Confidence: w.Confidence, AnswerConfidence: w.AnswerConfidence}
	if q.Kind == Noul {
		if w.Noul == nil || !clamp && !isProbability(w.Noul) {
			return a, errors.New("the answer has no probability from 0 to 1")
		}
		a.Value = min(1, max(0, *w.Noul))
		return a, nil
	}

	var given map[string]*float64
	for _, candidate := range []map[string]*float64{w.Distribution, w.Probs, w.Probabilities} {
		if len(candidate) > 0 {
			given = candidate
		}
	}
	if sure := cmp.Or(w.AnswerConfidence, w.Confidence); given == nil && w.Choice != nil && sure != nil {
		given, a.Other = map[string]*float64{*w.Choice: sure}, new(1-*sure)
	}
	if given == nil && (q.Kind == Choice || w.Score == nil) {
		return a, errors.New("the answer has no probabilities")
	}
	if given != nil {
		if err := a.distribute(q.Options, given); err != nil {
			return a, err
		}
	}
	if q.Kind == Score && w.Score != nil {
		if a.Value = *w.Score; a.Value < 0 || a.Value > float64(len(q.Options)-1) {
			return a, fmt.Errorf("the score %v is outside its %d levels", a.Value, len(q.Options))
		}
	}
	return a, nil
}

// distribute puts the given probabilities in the options' order. An omitted option gets 0.
func (a *Answer) distribute(options []Option, given map[string]*float64) error {
	var sum float64
	a.Probabilities = make([]float64, len(options))
	for i, o := range options {
		p, ok := given[o.Label]
		if !ok {
			continue
		}
		if !isProbability(p) {
			return fmt.Errorf("the probability of %q is not a number from 0 to 1", o.Label)
		}
		delete(given, o.Label)
		a.Probabilities[i], a.Value, sum = *p, a.Value+float64(i)**p, sum+*p
	}
	if len(given) > 0 {
		return fmt.Errorf("the answer names %q, which was not offered", slices.Min(slices.Collect(maps.Keys(given))))
	}
	if rounding := 0.05 + 0.005*float64(len(options)); sum > 1+rounding {
		a.Doubt = fmt.Sprintf("the probabilities add up to %.2f", sum)
	}
	return nil
}

// errorText finds the message in an error reply, in each form that hosts use.
func errorText(body []byte) string {
	for _, path := range [][]string{{}, {"error"}, {"error", "message"}, {"message"}, {"detail"}, {"detail", "message"}} {
		var text string
		if json.Unmarshal(canon.Member(body, path...), &text) == nil && text != "" {
			return text
		}
	}
	var problems []string
	for _, item := range canon.Elements(canon.Member(body, "detail")) {
		var where []string
		for _, step := range canon.Elements(canon.Member(item, "loc")) {
			where = append(where, strings.Trim(string(step), `"`))
		}
		problems = append(problems, strings.Join(where, ".")+": "+errorText(canon.Member(item, "msg")))
	}
	return cmp.Or(strings.Join(problems, "; "), strings.TrimSpace(string(body)))
}
