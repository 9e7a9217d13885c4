package mcp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/version"
)

func listTools(t testing.TB, s *mcp.ClientSession) []*mcp.Tool {
	t.Helper()
	list, err := s.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return list.Tools
}

// leastArguments gives each required argument an empty value of its type.
func leastArguments(t *testing.T, tool *mcp.Tool) string {
	if tool.Name == "assess" {
		return `{"signals":{"files_touched":1}}`
	}
	var schema struct {
		Required   []string
		Properties map[string]struct{ Type json.RawMessage }
	}
	data, _ := json.Marshal(tool.InputSchema)
	if err := json.Unmarshal(data, &schema); err != nil {
		t.Fatalf("%s: %v", tool.Name, err)
	}
	empty := map[string]string{`"array"`: "[]", `"object"`: "{}", `"number"`: "1", `"integer"`: "1", `"boolean"`: "true"}
	var members []string
	for _, name := range schema.Required {
		value, ok := empty[string(schema.Properties[name].Type)]
		if !ok {
			value = `"x"`
		}
		members = append(members, `"`+name+`":`+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestEveryToolIsGated(t *testing.T) {
	p, s := serve(t)
	setPolicy(t, p, "rules: [{id: t.none, server: interlock, verdict: block}]")
	tools := listTools(t, s)
	for _, tool := range tools {
		call(t, s, tool.Name, leastArguments(t, tool)).says("Decision Guardrail: BLOCK\nReason: t.none")
	}
	if recorded := strings.Count(verifiedLog(t, p), `"event":"decision.assessed"`); recorded != len(tools) || recorded == 0 {
		t.Errorf("%d calls left %d decisions", len(tools), recorded)
	}
}

// contextBytes is what the tools cost a model: names, descriptions and input schemas.
func contextBytes(tools []*mcp.Tool) (n int) {
	for _, tool := range tools {
		schema, _ := json.Marshal(tool.InputSchema)
		n += len(tool.Name) + len(tool.Description) + len(schema)
	}
	return n
}

func TestToolListSuitsEveryHost(t *testing.T) {
	_, s := serve(t)
	tools := listTools(t, s)
	if n := contextBytes(tools); n >= 24000 {
		t.Errorf("%d tools take %d bytes of context", len(tools), n)
	}
	for _, tool := range tools {
		if !regexp.MustCompile(`^[a-z0-9_]{1,40}$`).MatchString(tool.Name) || tool.Description == "" || tool.OutputSchema == nil || tool.Annotations == nil {
			t.Errorf("%s lacks a plain name, a description, an output schema or annotations", tool.Name)
		}
		if tool.Title == "" {
			t.Errorf("%s has no title", tool.Name)
		}
		if input, _ := json.Marshal(tool.InputSchema); regexp.MustCompile(`"type":\[|"(any|one|all)Of"`).Match(input) {
			t.Errorf("%s: some hosts refuse a union of types, as in %s", tool.Name, input)
		}
		for _, schema := range []any{tool.InputSchema, tool.OutputSchema} {
			properties, _ := schema.(map[string]any)["properties"].(map[string]any)
			for name, property := range properties {
				if _, ok := property.(map[string]any); !ok {
					t.Errorf("%s: the schema of %s is no object, so the TypeScript SDK would refuse the list", tool.Name, name)
				}
			}
		}
	}
}

func TestToolsAndInstructionsFollowTheFlags(t *testing.T) {
	p := testkit.NewProject(t)
	plain := tooltest.Client{}.Serve(t, p, "--tools", "Gate,gate")
	var names []string
	for _, tool := range listTools(t, plain) {
		names = append(names, tool.Name)
	}
	if got := strings.Join(names, " "); got != "assess detect_triggers followup plan" {
		t.Errorf("--tools gate offers %s", got)
	}
	for s, want := range map[*mcp.ClientSession]string{
		plain: "Call assess before a command", tooltest.Client{}.Serve(t, p, "--hooked"): "do not call assess for them",
	} {
		if got := s.InitializeResult().Instructions; !strings.Contains(got, want) {
			t.Errorf("the instructions are %q, want %q", got, want)
		}
	}
	if got := (tooltest.Client{}).Serve(t, p, "--tools", "matrix").InitializeResult().Instructions; strings.Contains(got, "assess") {
		t.Errorf("the instructions name a tool that is not offered: %s", got)
	}
}

func TestDetectTriggersAgreesWithAssess(t *testing.T) {
	_, s := serve(t)
	for _, signals := range []string{`{"files_touched":2}`, `{"files_touched":10}`, `{"files_touched":40}`, `{"diff_lines_total":1000}`} {
		call(t, s, "detect_triggers", `{"signals":`+signals+`}`).want("signals", signals, "policy", ask(t, s, `"signals":`+signals).get("policy"))
	}
	for _, name := range []string{"filesTouched", "filesTouchedMedian", "files_touched_per_change_median"} {
		call(t, s, "detect_triggers", `{"signals":{"`+name+`":9}}`).
			want("policy.action", "WARN", "notes", "[]", "infraSignals", `[{"context":{"source":"TriggerSignals"},"kind":"files_touched","value":9}]`)
	}
	call(t, s, "detect_triggers", `{}`).want("signals", "{}", "policy.action", "ALLOW").says("No signals", "count is 0")
	call(t, s, "detect_triggers", `{"signals":{"filesTouched":"9"}}`).want("code", "INVALID_INPUT", "details.field", "signals.filesTouched")
	call(t, s, "detect_triggers", `{"signals":null}`).want("signals", "{}").says("No signals were given")
	call(t, s, "detect_triggers", `{"signals":7}`).want("code", "INVALID_INPUT")
}

func TestPlanAndFollowupAnswerFromTheDecision(t *testing.T) {
	p, s := serve(t)
	p.Write("src/app.js", "edited\n")
	reset, blocked := ask(t, s, shell("git reset --hard")), ask(t, s, `"signals":{"files_touched":40,"touched_paths":["api/","web/"]}`)
	stalled := ask(t, s, `"signals":{"refactor_days":14,"ship_gap_days":10}`)
	for _, c := range []struct {
		decision        string
		steps, followup []string
	}{
		{reset.get("+"), []string{"git stash", "src/app.js", "needs confirmation"}, []string{"git.discard", "src/app.js", "git stash"}},
		{reset.get("guardrail"), []string{"git stash", "src/app.js"}, []string{"src/app.js", "git stash"}},
		{string(tooltest.Payload(t, blocked.text)), []string{"api/, web/", "blocked", "change.extreme", "40 files"}, []string{"blocked", "api/, web/"}},
		{stalled.get("decision"), []string{"end this refactor", "(+25)"}, []string{"refactor is finished"}},
		{ask(t, s, shell("ls")).get("+"), []string{"Go ahead"}, nil},
		{`{"verdict":"BLOCK"}`, []string{"Do not retry"}, []string{"blocked"}},
		{`{}`, []string{"Call assess"}, nil},
	} {
		var plan struct {
			Steps     []string `json:"next_actions"`
			Questions []string
		}
		for name, want := range map[string][]string{"plan": c.steps, "followup": c.followup} {
			if err := json.Unmarshal([]byte(call(t, s, name, `{"decision":`+c.decision+`}`).says(want...).text), &plan); err != nil {
				t.Fatal(err)
			}
		}
		if len(plan.Steps) != 4 || len(plan.Questions) != 3 {
			t.Errorf("%s: %q", c.decision, plan)
		}
	}
}

func TestArraysAndObjectsMayComeAsStrings(t *testing.T) {
	p, s := serve(t)
	quoted := func(arguments string) string {
		out := json.RawMessage(arguments)
		for name, value := range canon.Members(out) {
			if value[0] == '[' || value[0] == '{' {
				text, _ := json.Marshal(" " + string(value))
				out = canon.With(out, name, text)
			}
		}
		return string(out)
	}
	const start = `{"question":"[1]","options":["a","b"],"criteria":[{"name":"x","weight":1},{"name":"y","weight":2}]}`
	started := call(t, s, "start_decision", quoted(start)).want("+.question", "[1]", "+.options", `["a","b"]`)
	call(t, s, "save_decision", quoted(`{"title":"t","options":[{"name":"a"},{"name":"b"}],"criteria_matrix":{"cost":{"a":1,"b":2}},
		"selected":"a","rationale":"cheap","tags":["db"],"discarded":"null"}`)).want("+.saved", "true")
	call(t, s, "decide", quoted(`{"state":"s","options":["same",{"label":"same"}]}`)).says("duplicate") // so both were read
	call(t, s, "decide_many", quoted(`{"state":"s","questions":{"q":{"type":"odd"}}}`)).says("type must be choice")
	id := `{"decision_id":"` + started.get("+.decision_id") + `"`
	call(t, s, "delete_decision", quoted(id+","+call(t, s, "delete_decision", id+"}").confirm()+"}")).want("+.remaining_decisions", "0")

	for _, wrong := range []string{`"a, b"`, `"{}"`, `"[\"a\""`} {
		call(t, s, "start_decision", string(canon.With([]byte(start), "options", []byte(wrong)))).says("options must be an array")
	}
	setPolicy(t, p, "rules: [{id: t.secret, tool: start_decision, arguments: {criteria.name: x}, verdict: block}]")
	call(t, s, "start_decision", start).says("BLOCK")
	call(t, s, "start_decision", quoted(start)).says("BLOCK")
}

func TestTheRegistryEntryNamesThisRelease(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(testkit.Root(), "server.json"))
	var entry struct{ Name, Description, Version string }
	if err != nil || json.Unmarshal(data, &entry) != nil {
		t.Fatalf("server.json: %v", err)
	}
	if entry.Version != version.Number || !strings.HasSuffix(entry.Name, "/interlock") || len(entry.Description) > 100 {
		t.Errorf("%+v: want version %s, and a description of at most 100 characters", entry, version.Number)
	}
}
