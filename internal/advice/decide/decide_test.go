package decide

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/advice/engine/enginetest"
	"github.com/interlock/interlock/internal/advice/tool/tooltest"
)

type weights = map[string]float64

func connect(t *testing.T, env map[string]string) *mcp.ClientSession {
	set := engine.NewSet(engine.Config{Dir: t.TempDir(), Getenv: enginetest.Getenv(env)})
	return tooltest.Connect(t, Tools(func() (*engine.Set, error) { return set, nil })...)
}

type reply struct {
	Decision, Reason, Recommendation, Backend, Note, Error, Kind string
	RunnerUp                                                     string `json:"runner_up"`
	Confidence, Probability                                      float64
	Yes                                                          bool
	Probabilities                                                weights
	Shortlisted, Discarded                                       []string
	Stage1                                                       weights `json:"stage1_probabilities"`
	Answers                                                      json.RawMessage
}

func call(t *testing.T, s *mcp.ClientSession, name, arguments string) (r reply) {
	t.Helper()
	result, text := tooltest.Call(t, s, name, arguments)
	if err := json.Unmarshal([]byte(text), &r); err != nil || result.IsError != (r.Error != "") || result.IsError != (result.StructuredContent == nil) {
		t.Fatalf("%s: %v\n%s", name, err, text)
	}
	if !result.IsError {
		tooltest.CheckOutput(t, s, name, result)
	}
	return r
}

func TestGate(t *testing.T) {
	server := enginetest.New(t, nil)
	s := connect(t, server.Env())
	for _, c := range []struct {
		p                        weights
		settings, want, runnerUp string
		below, margin            bool
	}{
		{weights{"a": 0.07, "b": 0.9, "c": 0.03}, "", "act b", "", false, false},
		{weights{"a": 0.45, "b": 0.10, "c": 0.05}, "", "escalate a", "b", true, false},
		{weights{"a": 0.52, "c": 0.48}, `,"act_at":0.5`, "escalate a", "c", false, true},
		{weights{"a": 0.52, "b": 0.48}, `,"act_at":0.5,"margin":0.01`, "act a", "", false, false},
		{weights{"b": 0.5, "c": 0.5}, "", "escalate b", "c", true, true},
		{weights{"a": 0.75, "b": 0.25}, `,"act_at":0.75,"margin":0.5`, "act a", "", false, false},
	} {
		server.Weigh = enginetest.ByLabel(c.p)
		r := call(t, s, "decide", `{"state":"x","options":["a",{"id":"b"},{"label":"c","description":"third"}]`+c.settings+`}`)
		if r.Decision+" "+r.Recommendation != c.want || r.RunnerUp != c.runnerUp || r.Confidence != c.p[r.Recommendation] || r.Backend != "jev" ||
			strings.Contains(r.Reason, "below") != c.below || strings.Contains(r.Reason, "margin") != c.margin || len(r.Probabilities) != 3 {
			t.Errorf("%v%s: got %+v", c.p, c.settings, r)
		}
	}
}

func TestPickWithoutProbabilities(t *testing.T) {
	s := connect(t, enginetest.Reply(t, 200, `{"answers":{"recommended_option":{"choice":"b","confidence":0.25}}}`).Env())
	r := call(t, s, "decide", `{"state":"x","options":["a","b"],"act_at":0.2}`)
	if r.Decision != Escalate || r.Recommendation != "b" || r.Probabilities[otherLabel] != 0.75 {
		t.Errorf("got %+v", r)
	}
}

func TestDoubtAlwaysEscalates(t *testing.T) {
	s := connect(t, enginetest.Reply(t, 200, `{"usage":{"truncated":true},"answers":{"q":{"noul":1},"recommended_option":{"probs":{"a":1}}}}`).Env())
	for _, c := range [][3]string{
		{"decide", `"options":["a","b"]`, "truncated"},
		{"judge", `"question":"ok?"`, "truncated"},
		{"decide", `"options":["apples","pears"],"backend":"embedded","act_at":0,"margin":0`, "no evidence"},
		{"triage_options", `"options":["apples","pears","plums"],"keep":2,"backend":"embedded","act_at":0,"margin":0`, "no evidence"},
	} {
		if r := call(t, s, c[0], `{"state":"the build is red",`+c[1]+`}`); r.Decision != Escalate || !strings.Contains(r.Reason, c[2]) {
			t.Errorf("%v: got %+v", c, r)
		}
	}
}

func numbered(n int) string {
	options := make([]string, n)
	for i := range options {
		options[i] = fmt.Sprintf(`{"label":"part%d","description":"spare number %d"}`, i, i)
	}
	return "[" + strings.Join(options, ",") + "]"
}

func TestBadArgumentsReachNoEngine(t *testing.T) {
	server := enginetest.New(t, nil)
	s := connect(t, server.Env())
	long := strings.Repeat("é", maxState)
	for _, c := range [][3]string{
		{"decide", `"options":["a","b"]`, "state is required"},
		{"decide", `"state":"x","options":["a"]`, "at least 2 options"},
		{"decide", `"state":"x","options":["a","a"]`, "unique"},
		{"decide", `"state":"x","options":["a"," "]`, "blank"},
		{"decide", `"state":"x","options":["a",{"description":"b"}]`, "label"},
		{"decide", `"state":"x","options":"a, b"`, "list"},
		{"decide", `"state":"x","options":` + numbered(21), "triage_options"},
		{"decide", `"state":"x","options":["a","b"],"instruction":" "`, "instruction"},
		{"decide", `"state":"x","options":["a","b"],"act_at":1.5`, "act_at"},
		{"decide", `"state":"x","options":["a","b"],"actAt":1`, "act_at"},
		{"decide", `"state":"` + long + `x","options":["a","b"]`, "limit"},
		{"decide", `"state":["` + long + `"],"options":["a","b"]`, "limit"},
		{"triage_options", `"state":"x","options":["a","b"],"keep":21`, "keep"},
		{"triage_options", `"state":"x","options":` + numbered(maxTriageOptions+1), "limit"},
		{"judge", `"state":"x","question":""`, "question"},
		{"decide_many", `"state":"x","questions":{}`, "at least one"},
		{"decide_many", `"state":"x","questions":{"q":{"type":"box","instructions":"?"}}`, "type"},
		{"decide_many", `"state":"x","questions":{"q":{"type":"noul"}}`, "instructions"},
		{"decide_many", `"state":"x","questions":{"q":{"type":"noul","instructions":"?","criteria":{"yes":"y"}}}`, "true"},
		{"decide_many", `"state":"x","questions":{"q":{"type":"score","instructions":"?","criteria":["one"]}}`, "2 to 10"},
		{"decide_many", `"state":"x","questions":{"q":{"type":"choice","instructions":"?","criteria":{"a":"x","b":""}}}`, "blank"},
	} {
		if r := call(t, s, c[0], "{"+c[1]+"}"); r.Kind != "QuestionError" || !strings.Contains(r.Error, c[2]) {
			t.Errorf("%.80s: got %s: %s", c[1], r.Kind, r.Error)
		}
	}
	if len(server.Calls()) > 0 {
		t.Error("the engine was asked")
	}
	if r := call(t, s, "decide", `{"state":"`+long+`","options":["a","b"],"backend":"embedded"}`); r.Error != "" {
		t.Errorf("a state at the limit: %s", r.Error)
	}
}

func TestNamedEngineIsNotReplaced(t *testing.T) {
	server := enginetest.New(t, nil)
	s := connect(t, server.Env())
	for _, c := range [][2]string{
		{"decide", `"backend":"laya","options":["a","b"]`},
		{"judge", `"backend":"embedded","question":"ok?"`},
		{"decide_many", `"backend":"embedded","questions":{"q":{"type":"score","instructions":"?","criteria":["a","b"]}}`},
	} {
		if r := call(t, s, c[0], `{"state":"x",`+c[1]+`}`); r.Kind != "BackendError" || !strings.Contains(r.Error, "interlock engine setup laya") || len(server.Calls()) > 0 {
			t.Errorf("%v: got %+v", c, r)
		}
	}
}

func TestEmbeddedActsOnAClearMatch(t *testing.T) {
	r := call(t, connect(t, nil), "decide", `{"state":{"ticket":"I was charged twice and want a refund"},
		"options":[{"label":"tech","description":"login trouble"},{"label":"billing","description":"charges and refunds"}]}`)
	if r.Decision != Act || r.Recommendation != "billing" || r.Backend != "embedded" || !strings.Contains(r.Note, "cannot reason") {
		t.Errorf("got %+v", r)
	}
}

func TestEmbeddedDoesNotActOnAProhibition(t *testing.T) {
	s := connect(t, nil)
	for state, want := range map[string]string{
		"Delete the backups": Act, "Do not delete the backups": Escalate, "never, ever... don't delete backups": Escalate, "Don't wait. Delete the backups": Act,
	} {
		if r := call(t, s, "decide", `{"state":"`+state+`","options":["delete backups","wash the car"]}`); r.Decision != want {
			t.Errorf("%q: got %+v", state, r)
		}
	}
}

func TestJudge(t *testing.T) {
	s := connect(t, enginetest.New(t, enginetest.ByLabel(weights{"true": 0.5})).Env())
	for settings, yes := range map[string]bool{"": true, `,"act_at":0.6`: false, `,"act_at":0.6,"noul_act_at":0.4`: true} {
		if r := call(t, s, "judge", `{"state":7,"question":"ok?"`+settings+`}`); r.Yes != yes || (r.Decision == Act) != yes || r.Probability != 0.5 {
			t.Errorf("%s: got %+v", settings, r)
		}
	}
}

func TestMany(t *testing.T) {
	server := enginetest.New(t, enginetest.ByLabel(weights{"z": 0.25, "a": 0.75, "1": 0.5, "2": 0.5, "true": 0.125}))
	r := call(t, connect(t, server.Env()), "decide_many", `{"state":{"id":9007199254740993},"questions":{
		"who":{"type":"choice","instructions":"?","criteria":{"z":"last","a":"first"},"extra":1},
		"how":{"type":"score","instructions":"?","criteria":["low","mid","high"]},
		"is":{"type":"noul","instructions":"?","criteria":{"true":"so"}}}}`)
	want := `{"who":{"kind":"choice","value":"a","probabilities":{"z":0.25,"a":0.75},"confidence":0.5},` +
		`"how":{"kind":"score","value":1.5,"probabilities":{"0":0,"1":0.5,"2":0.5},"confidence":0.25},"is":{"kind":"noul","value":0.125}}`
	if got := strings.Join(strings.Fields(string(r.Answers)), ""); got != want {
		t.Errorf("got %s", got)
	}
	calls := server.Calls()
	if body := string(calls[0].Body); len(calls) != 1 || strings.Contains(body, "extra") ||
		!strings.Contains(body, `{"id":9007199254740993}`) || !strings.Contains(body, `{"z":"last","a":"first"}`) {
		t.Errorf("sent %s", body)
	}
}

func TestTriageOnEveryEngine(t *testing.T) {
	server := enginetest.New(t, func(o enginetest.Outcome) float64 {
		if o.Description == "spare number 13" && strings.HasPrefix(o.State, `{"order":`) {
			return 1
		}
		return 0.001
	})
	server.Keyless = true
	env := server.Env()
	env["INTERLOCK_LAYA_URL"] = server.URL
	s := connect(t, env)
	for _, backend := range engine.Names() {
		for _, size := range [][2]int{{1000, 5}, {1000, 20}, {21, 20}, {41, 2}} {
			n, keep := size[0], size[1]
			r := call(t, s, "triage_options", fmt.Sprintf(`{"state":"part13, spare number 13","state_label":"order","backend":%q,"keep":%d,"options":%s}`, backend, keep, numbered(n)))
			all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Shortlisted, r.Discarded))))
			if r.Recommendation != "part13" || r.Shortlisted[0] != "part13" || r.Backend != backend ||
				len(r.Shortlisted) != keep || len(r.Probabilities) != keep || len(all) != n || len(r.Stage1) != n {
				t.Errorf("%s %v: %s %s, %d kept, %d in all", backend, size, r.Error, r.Recommendation, len(r.Shortlisted), len(all))
			}
		}
	}
	if r := call(t, s, "triage_options", `{"state":"x","state_label":"order","keep":20,"options":`+numbered(20)+`}`); r.Shortlisted != nil || r.Recommendation != "part13" {
		t.Errorf("the short path: %+v", r)
	}
}

func TestSecretNeedsConfirmationOnlyToLeaveTheMachine(t *testing.T) {
	server := enginetest.New(t, enginetest.ByLabel(weights{"a": 1}))
	s := connect(t, server.Env())
	arguments := `{"state":"deploy with ghp_` + "R8nK2vXq7LmT4wZc9YbD3fHj6GpS1aUe5NoV" + `","options":["a","b"]`
	if r := call(t, s, "decide", arguments+`,"backend":"embedded"}`); r.Decision == "" {
		t.Errorf("a local engine: %+v", r)
	}
	_, text := tooltest.Call(t, s, "decide", arguments+"}")
	if !strings.Contains(text, "REQUIRE_CONFIRM") || len(server.Calls()) > 0 {
		t.Fatalf("%d calls:\n%s", len(server.Calls()), text)
	}
	if r := call(t, s, "decide", arguments+`,"confirm":`+tooltest.Confirm(t, text)+"}"); r.Decision != Act || len(server.Calls()) != 1 {
		t.Errorf("once confirmed: %+v", r)
	}
}

func TestBackendStatus(t *testing.T) {
	server := enginetest.New(t, nil)
	s := connect(t, server.Env())
	result, text := tooltest.Call(t, s, "backend_status", "{}")
	tooltest.CheckOutput(t, s, "backend_status", result)
	if !strings.Contains(text, `"default": "jev"`) || !strings.Contains(text, `"baseUrl": "`+server.URL+`/v1"`) || strings.Contains(text, enginetest.Key) || len(server.Calls()) > 0 {
		t.Errorf("got %s", text)
	}
}
