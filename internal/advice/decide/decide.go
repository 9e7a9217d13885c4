// Package decide turns an engine's probabilities into "act" or "escalate".
//
//   - Arguments are checked before any engine is touched (TestBadArgumentsReachNoEngine).
//   - Probabilities are reported as the engine gave them: never rounded or renormalised.
//   - An answer that its engine doubts is never "act", whatever the thresholds (TestDoubtAlwaysEscalates).
//
// "act" is advice to the caller. It releases nothing at the gate.
package decide

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/advice/engine"
)

// The two decisions.
const (
	Act      = "act"
	Escalate = "escalate"
)

// The thresholds that apply unless a caller sets others.
const (
	DefaultActAt     = 0.65
	DefaultMargin    = 0.15
	DefaultNoulActAt = 0.5
)

// otherLabel stands for the rest when an engine gave a figure for its pick alone.
const otherLabel = "__other__"

// Engines finds an engine by the name that a caller gave.
type Engines interface {
	Select(name string) (engine.Engine, error)
}

// Choice is the arguments of decide.
type Choice struct {
	Subject
	Options     json.RawMessage `json:"options"`
	Instruction *string         `json:"instruction,omitempty"`
	ActAt       *float64        `json:"act_at,omitempty"`
	Margin      *float64        `json:"margin,omitempty"`
}

// Source says who answered.
type Source struct {
	Backend string        `json:"backend"`
	Model   *string       `json:"model"`
	Usage   *engine.Usage `json:"usage,omitempty"`
	Note    string        `json:"note,omitempty"`
}

func sourceOf(e engine.Engine, r engine.Response) Source {
	s := Source{Backend: e.Traits().Name, Usage: r.Usage, Note: r.Note}
	if r.Model != "" {
		s.Model = &r.Model
	}
	return s
}

// Decision is the result of decide.
type Decision struct {
	Decision       string                  `json:"decision"`
	Reason         string                  `json:"reason"`
	Recommendation string                  `json:"recommendation"`
	RunnerUp       string                  `json:"runner_up,omitempty"`
	Confidence     float64                 `json:"confidence"`
	Margin         float64                 `json:"margin"`
	Probabilities  engine.Ordered[float64] `json:"probabilities"`
	Source
	StateLabel string `json:"state_label"`
	*Shortlist
}

// chooser is a Choice that has been checked.
type chooser struct {
	engine             engine.Engine
	state              json.RawMessage
	label, instruction string
	options            []engine.Option
	actAt, margin      float64
}

func (c Choice) check(engines Engines, limit int) (*chooser, error) {
	out := &chooser{label: c.label(), instruction: "Which option fits best?"}
	if c.Instruction != nil {
		out.instruction = *c.Instruction
	}
	var errs [4]error
	out.state, errs[0] = c.state()
	out.options, errs[1] = parseOptions(c.Options, limit)
	out.actAt, errs[2] = checkFraction("act_at", c.ActAt, DefaultActAt)
	out.margin, errs[3] = checkFraction("margin", c.Margin, DefaultMargin)
	err := cmp.Or(cmp.Or(errs[:]...), checkText("instruction", out.instruction))
	if err == nil {
		out.engine, err = engines.Select(c.Backend)
	}
	return out, err
}

// Decide chooses among up to 20 options.
func Decide(ctx context.Context, engines Engines, in Choice) (Decision, error) {
	c, err := in.check(engines, MaxOptions)
	if err != nil {
		return Decision{}, err
	}
	return c.decide(ctx, c.options, engine.Response{}, "")
}

// decide asks the final question, counting the usage and doubt of any earlier stage.
func (c *chooser) decide(ctx context.Context, options []engine.Option, earlier engine.Response, doubt string) (Decision, error) {
	res, err := c.engine.Ask(ctx, engine.Request{State: c.state, Questions: []engine.Question{c.question("recommended_option", options)}})
	if err != nil {
		return Decision{}, err
	}
	res.Usage, res.Answers[0].Doubt = res.Usage.Plus(earlier.Usage), cmp.Or(res.Answers[0].Doubt, doubt)
	return c.conclude(options, res.Answers[0], res), nil
}

func (c *chooser) question(name string, options []engine.Option) engine.Question {
	return engine.Question{Name: name, Kind: engine.Choice, Instructions: c.instruction, Options: options}
}

func (c *chooser) conclude(options []engine.Option, a engine.Answer, res engine.Response) Decision {
	order := engine.Ranked(a.Probabilities)
	first, second := a.Probabilities[order[0]], a.Probabilities[order[1]]
	runnerUp := options[order[1]].Label
	if a.Other != nil && *a.Other > second {
		second, runnerUp = *a.Other, otherLabel
	}
	d := Decision{
		Decision: Act, Recommendation: options[order[0]].Label, Confidence: first, Margin: first - second,
		Probabilities: distribution(options, a), Source: sourceOf(c.engine, res), StateLabel: c.label,
	}
	d.Reason = fmt.Sprintf("%q has %.3f (needs %.3f) and leads by %.3f (needs %.3f)", d.Recommendation, first, c.actAt, d.Margin, c.margin)

	var failed []string
	if a.Doubt != "" {
		failed = append(failed, a.Doubt)
	}
	if first < c.actAt {
		failed = append(failed, fmt.Sprintf("the top probability %.3f is below the threshold %.3f", first, c.actAt))
	}
	if d.Margin < c.margin {
		failed = append(failed, fmt.Sprintf("the margin %.3f over the runner-up is short of %.3f", d.Margin, c.margin))
	}
	if failed != nil {
		d.Decision, d.Reason, d.RunnerUp = Escalate, strings.Join(failed, "; "), runnerUp
	}
	return d
}

func distribution(options []engine.Option, a engine.Answer) (out engine.Ordered[float64]) {
	for i, p := range a.Probabilities {
		out = append(out, engine.Pair[float64]{Key: options[i].Label, Value: p})
	}
	if a.Other != nil && !slices.ContainsFunc(options, func(o engine.Option) bool { return o.Label == otherLabel }) {
		out = append(out, engine.Pair[float64]{Key: otherLabel, Value: *a.Other})
	}
	return out
}
