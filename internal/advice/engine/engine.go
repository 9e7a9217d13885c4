// Package engine answers typed questions about a state with probabilities.
//
// Three engines share one interface: laya (a local model server), jev (any
// System One endpoint) and embedded (text matching, in process).
//
//   - An engine that was named is never replaced by another (TestSelect).
//   - Ask answers every question with finite numbers, or fails (TestBadAnswersAreErrors).
//   - No error or status holds a key (TestKeyStaysOutOfErrors), and a key goes
//     only to the endpoint it was set for (TestProjectEndpointGetsOnlyItsOwnKey).
//   - Nothing is read, loaded or started before it is needed.
//
// No verdict of the gate depends on this package.
package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
)

// The engines, in the order that "auto" tries them.
const (
	Laya     = "laya"
	Jev      = "jev"
	Embedded = "embedded"
)

// An Engine answers questions.
type Engine interface {
	Traits() Traits
	Ask(ctx context.Context, r Request) (Response, error)
}

// Traits is what a caller must know about an engine before asking it.
type Traits struct {
	Name string
	// Remote is where the state goes, or "" if it stays on this machine.
	Remote string
	// MaxOptions is the most options that one choice should have. Zero means
	// any number, with probabilities that a second pass would only distort.
	MaxOptions int
}

// Kind is the type of a question.
type Kind string

// A choice picks an option, a score picks a level, and a noul is true or false.
const (
	Choice Kind = "choice"
	Score  Kind = "score"
	Noul   Kind = "noul"
)

// An Option is one outcome. A score's labels count from "0"; a noul's are "true" and "false".
type Option struct {
	Label, Description string
}

// A Question has a name that is unique within its request.
type Question struct {
	Name         string
	Kind         Kind
	Instructions string
	Options      []Option
}

// A Request asks questions about one state.
type Request struct {
	State     json.RawMessage
	Questions []Question
	// Clamp brings a noul outside 0 to 1 into range, where it would be an error.
	Clamp bool
}

// An Answer belongs to the question at the same index.
type Answer struct {
	// Probabilities has one entry for each option of a choice or score.
	Probabilities []float64
	// Other is what remains when the engine gave a figure for its pick alone.
	Other *float64
	// Value is a score's expected level, or a noul's probability of true.
	Value float64
	// Confidence and AnswerConfidence are the engine's own, and not probabilities.
	Confidence, AnswerConfidence *float64
	// Doubt, if set, is why nobody should act on this answer whatever its figures.
	Doubt string
}

// Ranked returns indexes from the most probable down, in offered order on equality.
func Ranked(p []float64) []int {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p[b], p[a]) })
	return order
}

// A Response holds an answer for every question.
type Response struct {
	Answers []Answer
	Model   string
	Usage   *Usage
	// Note is a limit of the engine that should be shown with its answers.
	Note string
}

// Usage is what an engine says that a call took.
type Usage struct {
	InputTokens  int      `json:"input_tokens"`
	OutputTokens int      `json:"output_tokens"`
	Cost         *float64 `json:"cost,omitempty"`
}

// Plus returns the sum of two usages, either of which may be nil.
func (u *Usage) Plus(v *Usage) *Usage {
	if u == nil || v == nil {
		return cmp.Or(u, v)
	}
	sum := &Usage{u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens, cmp.Or(u.Cost, v.Cost)}
	if u.Cost != nil && v.Cost != nil {
		sum.Cost = new(*u.Cost + *v.Cost)
	}
	return sum
}

// An Error is a failure of an engine, as opposed to a fault in the question.
type Error struct {
	Engine, Reason string
}

func (e *Error) Error() string { return e.Engine + ": " + e.Reason }

// A Pair is one member of an Ordered object.
type Pair[T any] struct {
	Key   string
	Value T
}

// Ordered is a JSON object that keeps its order, as a map would not.
type Ordered[T any] []Pair[T]

// MarshalJSON writes the members in order.
func (o Ordered[T]) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, p := range o {
		key, _ := json.Marshal(p.Key) // a string always encodes
		value, err := json.Marshal(p.Value)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, key...), ':'), value...)
	}
	return append(out, '}'), nil
}

// Labelled wraps a text as the state {label: text}.
func Labelled(label, text string) json.RawMessage {
	state, _ := Ordered[string]{{label, text}}.MarshalJSON() // strings always encode
	return state
}
