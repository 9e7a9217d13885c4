package decide

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/text/canon"
)

// MaxOptions is the most options that one choice takes.
const MaxOptions = 20

// Limits, in characters where they bound text. Nothing is ever cut to fit.
const (
	maxState         = 32_000
	maxText          = 4_000 // an instruction, or an option's label and description
	maxTriageOptions = 5_000
	maxTriageText    = 1_000_000
	maxLevels        = 10
	maxQuestions     = 256
)

// A QuestionError is a fault in the arguments. No engine was asked.
type QuestionError struct{ Reason string }

func (e *QuestionError) Error() string { return e.Reason }

func badf(format string, args ...any) error { return &QuestionError{fmt.Sprintf(format, args...)} }

// Subject is what every question is about, and who is asked.
type Subject struct {
	State      json.RawMessage `json:"state"`
	StateLabel string          `json:"state_label,omitempty"`
	Backend    string          `json:"backend,omitempty"`
}

func (s Subject) label() string { return cmp.Or(s.StateLabel, "state") }

// state returns the state as an engine gets it: a text is wrapped in its label.
func (s Subject) state() (json.RawMessage, error) {
	var compact bytes.Buffer
	if json.Compact(&compact, s.State) != nil || compact.String() == "null" {
		return nil, badf("state is required: text, an object or an array")
	}
	if err := checkLength("state_label", s.StateLabel, maxText); err != nil {
		return nil, err
	}
	if text, ok := asString(s.State); ok {
		return engine.Labelled(s.label(), text), checkLength("state", text, maxState)
	}
	return compact.Bytes(), checkLength("state", compact.String(), maxState)
}

func checkLength(what, text string, limit int) error {
	if n := utf8.RuneCountInString(text); n > limit {
		return badf("%s has %d characters, over the limit of %d; shorten it", what, n, limit)
	}
	return nil
}

func checkText(what, text string) error {
	if strings.TrimSpace(text) == "" {
		return badf("%s must be text that is not blank", what)
	}
	return checkLength(what, text, maxText)
}

func checkFraction(what string, value *float64, usual float64) (float64, error) {
	if value == nil {
		return usual, nil
	}
	if *value >= 0 && *value <= 1 {
		return *value, nil
	}
	return 0, badf("%s must be from 0 to 1, not %v", what, *value)
}

func startsWith(raw json.RawMessage, c byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(raw), []byte{c})
}

func asString(raw json.RawMessage) (text string, ok bool) {
	return canon.Text(bytes.TrimSpace(raw)), startsWith(raw, '"')
}

// parseOptions reads a list of labels or of {label or id, description}.
func parseOptions(raw json.RawMessage, limit int) ([]engine.Option, error) {
	if !startsWith(raw, '[') {
		return nil, badf("options must be a list")
	}
	var options []engine.Option
	for i, item := range canon.Elements(raw) {
		label, description := item, canon.Member(item, "description")
		if startsWith(item, '{') {
			if label = canon.Member(item, "label"); canon.Absent(label) {
				label = canon.Member(item, "id")
			}
		}
		var o engine.Option
		var ok bool
		if o.Label, ok = asString(label); !ok {
			if _, err := strconv.ParseFloat(string(label), 64); err != nil {
				return nil, badf("option %d must be text, or an object with a label or an id", i+1)
			}
			o.Label = string(label)
		}
		if o.Description, ok = asString(description); !ok && !canon.Absent(description) {
			return nil, badf("the description of option %d must be text", i+1)
		}
		if strings.TrimSpace(o.Description) == "" {
			o.Description = o.Label
		}
		options = append(options, o)
	}
	return options, checkOptions(options, limit)
}

func checkOptions(options []engine.Option, limit int) error {
	switch n := len(options); {
	case n < 2:
		return badf("a choice needs at least 2 options, and this has %d", n)
	case n > limit && limit == MaxOptions:
		return badf("%d options is over the limit of %d; triage_options takes up to %d", n, limit, maxTriageOptions)
	case n > limit:
		return badf("%d options is over the limit of %d", n, limit)
	}
	seen, total := map[string]bool{}, 0
	for i, o := range options {
		what := fmt.Sprintf("option %d", i+1)
		if err := cmp.Or(checkText(what, o.Label), checkText("the description of "+what, o.Description)); err != nil {
			return err
		}
		if seen[o.Label] {
			return badf("labels must be unique, and %q is a duplicate", o.Label)
		}
		seen[o.Label] = true
		if total += utf8.RuneCountInString(o.Label + o.Description); total > maxTriageText {
			return badf("the options together are over the limit of %d characters", maxTriageText)
		}
	}
	return nil
}

func parseQuestions(raw json.RawMessage) ([]engine.Question, error) {
	var questions []engine.Question
	for name, body := range canon.Members(raw) {
		q, err := parseQuestion(name, body)
		if err != nil {
			return nil, badf("question %q: %v", name, err)
		}
		if questions = append(questions, q); len(questions) > maxQuestions {
			return nil, badf("there are more questions than the limit of %d", maxQuestions)
		}
	}
	if len(questions) == 0 {
		return nil, badf("questions must be an object that names at least one question")
	}
	return questions, nil
}

func parseQuestion(name string, body json.RawMessage) (q engine.Question, err error) {
	q = engine.Question{Name: name, Kind: engine.Kind(canon.Text(body, "type")), Instructions: canon.Text(body, "instructions")}
	criteria := canon.Member(body, "criteria")
	switch {
	case q.Kind == engine.Choice && startsWith(criteria, '['):
		q.Options, err = parseOptions(criteria, MaxOptions)
	case q.Kind == engine.Choice:
		for label, value := range canon.Members(criteria) {
			q.Options = append(q.Options, engine.Option{Label: label, Description: canon.Text(value)})
		}
		err = checkOptions(q.Options, MaxOptions)
	case q.Kind == engine.Score:
		q.Options, err = parseLevels(criteria)
	case q.Kind == engine.Noul:
		q.Options, err = parseOutcomes(criteria)
	default:
		err = badf("type must be choice, score or noul")
	}
	return q, cmp.Or(err, checkText("its name", name), checkText("instructions", q.Instructions))
}

func parseLevels(criteria json.RawMessage) (levels []engine.Option, err error) {
	for i, value := range canon.Elements(criteria) {
		text := canon.Text(value)
		levels = append(levels, engine.Option{Label: strconv.Itoa(i), Description: text})
		err = cmp.Or(err, checkText(fmt.Sprintf("level %d", i), text))
	}
	if len(levels) < 2 || len(levels) > maxLevels {
		return nil, badf("a score's criteria must be a list of 2 to %d levels, lowest first", maxLevels)
	}
	return levels, err
}

func parseOutcomes(criteria json.RawMessage) (outcomes []engine.Option, err error) {
	shape := badf(`a noul's criteria must be an object that describes "true" or "false"`)
	if !canon.Absent(criteria) && !startsWith(criteria, '{') {
		return nil, shape
	}
	for label, value := range canon.Members(criteria) {
		if label != "true" && label != "false" {
			return nil, shape
		}
		if text := canon.Text(value); !canon.Absent(value) {
			outcomes = append(outcomes, engine.Option{Label: label, Description: text})
			err = cmp.Or(err, checkText("the description of "+label, text))
		}
	}
	return outcomes, err
}
