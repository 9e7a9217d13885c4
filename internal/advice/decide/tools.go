package decide

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/version"
)

const (
	fraction = `{"type":"number","minimum":0,"maximum":1}`

	subjectInput = `"state":{"description":"The facts: text or JSON, up to 32,000 characters"},"state_label":{"type":"string"},
		"backend":{"type":"string","description":"auto, laya, jev or embedded"}`
	choiceInput = subjectInput + `,"instruction":{"type":"string","description":"The question"},
		"options":{"type":"array","items":{"description":"A label, or {label, description}"}},
		"act_at":` + fraction + `,"margin":` + fraction

	probabilities = `{"type":"object","additionalProperties":{"type":"number"}}`
	labels        = `{"type":"array","items":{"type":"string"}}`
	sourceOutput  = `"backend":{"type":"string"},"model":{"type":["string","null"]},"usage":{"type":"object"},"note":{"type":"string"}`
	verdictOutput = `"decision":{"type":"string","enum":["act","escalate"]},"reason":{"type":"string"},` + sourceOutput
	choiceOutput  = `{"type":"object","required":["decision","reason","probabilities","backend"],"properties":{` + verdictOutput + `,
		"recommendation":{"type":"string"},"runner_up":{"type":"string"},"confidence":{"type":"number"},"margin":{"type":"number"},
		"probabilities":` + probabilities + `,"state_label":{"type":"string"}`
)

// Report is the result of backend_status.
type Report struct {
	Version string `json:"version"`
	// Default is the engine that a call naming none would get.
	Default  *string         `json:"default"`
	Backends []engine.Status `json:"backends"`
}

// Status describes the engines, contacting none.
func Status(set *engine.Set) Report {
	r := Report{Version: version.Number, Backends: set.Statuses()}
	if e, err := set.Select(""); err == nil {
		r.Default = new(e.Traits().Name)
	}
	return r
}

// Tools returns the five probability tools. It calls engines only when one of them is used.
func Tools(engines func() (*engine.Set, error)) []tool.Tool {
	return []tool.Tool{
		asking(engines, Decide, tool.Spec{
			Name:  "decide",
			Title: "Choose an option",
			Description: "Choose among 2 to 20 options. Gives probabilities and `act` if the leader reaches act_at (0.65) " +
				"and leads by margin (0.15); otherwise `escalate`: ask the user. Advice, not permission.",
			Input:  `{"type":"object","required":["state","options"],"properties":{` + choiceInput + `}}`,
			Output: choiceOutput + `}}`,
		}),
		asking(engines, many, tool.Spec{
			Name:        "decide_many",
			Title:       "Ask several questions",
			Description: "Ask several questions about one state in one call. Gives probabilities and applies no threshold.",
			Input: `{"type":"object","required":["state","questions"],"properties":{` + subjectInput + `,"questions":{"type":"object",
				"description":"Name to {type, instructions, criteria}. Type choice: criteria is {label: text}; score: 2 to 10 levels, lowest first; noul (yes or no): none"}}}`,
			Output: `{"type":"object","required":["answers","backend"],"properties":{` + sourceOutput + `,"state_label":{"type":"string"},
				"answers":{"type":"object","additionalProperties":{"type":"object","required":["kind","value"],"properties":{
				"kind":{"enum":["choice","score","noul"]},"value":{"type":["string","number"]},"probabilities":` + probabilities + `}}}}}`,
		}),
		asking(engines, TriageOptions, tool.Spec{
			Name:        "triage_options",
			Title:       "Shortlist and choose",
			Description: "Like decide, for up to 5,000 options: shortlists `keep` (5) of them, decides among those, and lists what it discarded.",
			Input: `{"type":"object","required":["state","options"],"properties":{` + choiceInput +
				`,"keep":{"type":"integer","minimum":0,"maximum":20}}}`,
			Output: choiceOutput + `,"shortlisted":` + labels + `,"discarded":` + labels +
				`,"stage1_probabilities":` + probabilities + `,"stage1_groups":{"type":"integer"}}}`,
		}),
		asking(engines, Judge, tool.Spec{
			Name:  "judge",
			Title: "Judge yes or no",
			Description: "The probability that the answer to a question is yes. `act` only means yes (at least noul_act_at, 0.5), " +
				"even to \"is this unsafe?\". Needs the laya or jev engine.",
			Input: `{"type":"object","required":["state","question"],"properties":{` + subjectInput +
				`,"question":{"type":"string"},"noul_act_at":` + fraction + `,"act_at":` + fraction + `}}`,
			Output: `{"type":"object","required":["probability","decision","backend"],"properties":{` + verdictOutput +
				`,"probability":{"type":"number"},"yes":{"type":"boolean"},"threshold":{"type":"number"}}}`,
		}),
		tool.New(tool.Spec{
			Name:        "backend_status",
			Title:       "Show the engines",
			Description: "Which probability engines are set up, and which is the default. Contacts none.",
			ReadOnly:    true, Idempotent: true, Refuse: refuse,
		}, func(context.Context, *tool.Call, struct{}) (Report, error) {
			set, err := engines()
			if err != nil {
				return Report{}, err
			}
			return Status(set), nil
		}),
	}
}

// asking makes a tool of a function that asks an engine, and tells the gate where the state will go.
func asking[In interface{ SendsTo(Engines) string }, Out any](
	engines func() (*engine.Set, error), answer func(context.Context, Engines, In) (Out, error), spec tool.Spec,
) tool.Tool {
	spec.ReadOnly, spec.Idempotent, spec.OpenWorld, spec.Refuse = true, true, true, refuse
	t := tool.New(spec, func(ctx context.Context, _ *tool.Call, in In) (out Out, err error) {
		set, err := engines()
		if err != nil {
			return out, err
		}
		return answer(ctx, set, in)
	})
	return tool.Sending(t, func(in In) string {
		set, err := engines()
		if err != nil {
			return ""
		}
		return in.SendsTo(set)
	})
}

// Kind names the class of an error as clients know it.
func Kind(err error) string {
	switch {
	case errors.As(err, new(*QuestionError)), errors.As(err, new(*tool.ArgumentError)):
		return "QuestionError"
	case errors.As(err, new(*engine.Error)):
		return "BackendError"
	}
	return "InternalError"
}

func refuse(err error) tool.Reply {
	text, _ := json.Marshal(engine.Ordered[string]{{Key: "error", Value: err.Error()}, {Key: "kind", Value: Kind(err)}}) // strings always encode
	return tool.Reply{Text: string(text), IsError: true}
}
