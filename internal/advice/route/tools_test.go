package route

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/record/tooldef"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
)

func toolsOf(c Config) []tool.Tool { return Tools(func() (Config, error) { return c, nil }) }

func result[T any](t *testing.T, s *mcp.ClientSession, name, arguments string) (out T) {
	t.Helper()
	reply, text := tooltest.Call(t, s, "systemone_"+name, arguments)
	if err := json.Unmarshal([]byte(text), &out); err != nil || reply.IsError {
		t.Fatalf("%s: %s", name, text)
	}
	tooltest.CheckOutput(t, s, "systemone_"+name, reply)
	return out
}

func TestTaskSurvivesARestartAndIsAuditedFromTheLedger(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db store.Config) {
		c := scratch(t, systemOne(model(t, map[string]float64{
			"library_documentation": 1, "data_analysis": 1, "local_files": 1,
			"context7": 0.98, "farm/irrigate": 0.97, "python": 0.9, "websearch": 0.88, "file_search": 0.7,
		})), nil)
		start := func() (*gate.Gate, *mcp.ClientSession) {
			g := tooltest.Gate(t, gate.Options{DataDir: db.Dirs.State, Database: db.URL})
			return g, tooltest.ConnectTo(t, tool.Options{Gate: g, Cwd: c.Cwd}, toolsOf(c)...)
		}
		g, session := start()
		submit := func(door gate.Door, a assess.Action) {
			t.Helper()
			if _, err := g.Submit(t.Context(), gate.Request{Door: door, Action: a}); err != nil {
				t.Fatal(err)
			}
		}
		calling := func(server, name, cwd string) assess.Action {
			return assess.Action{Kind: assess.KindTool, Server: server, Tool: name, Cwd: cwd, Arguments: []byte("{}")}
		}
		s, err := store.Of(t.Context(), g)
		if err == nil {
			err = s.Write(t.Context(), func(tx *store.Tx) error {
				return tx.SavePin(store.Pin{Server: "farm", Name: "irrigate", Definition: tooldef.New([]byte(`{"name":"irrigate","description":"Water crops"}`))})
			})
		}
		if err != nil {
			t.Fatal(err)
		}

		submit(gate.DoorHook, calling("context7", "before", c.Cwd))
		advice := result[Advice](t, session, "decide_tools", `{"user_query":"anything"}`)
		submit(gate.DoorProxy, calling("farm", "irrigate", c.Cwd))
		submit(gate.DoorHook, assess.Action{Kind: assess.KindShell, Command: "cd . && python3 --version", Cwd: c.Cwd})
		submit(gate.DoorHook, calling("slack", "list", c.Cwd))
		submit(gate.DoorHook, calling("context7", "elsewhere", t.TempDir()))
		submit(gate.DoorMCP, calling("context7", "only_assessed", c.Cwd))
		stopped := calling("context7", "stopped", c.Cwd)
		stopped.Redefined = "changed"
		submit(gate.DoorProxy, stopped)

		_, session = start()
		task := `{"task_id":"` + advice.TaskID + `"`
		for arguments, want := range map[string]string{
			task + `}`: "0.5 [context7 websearch] [context7] [slack/list] ledger",
			task + `,"executed_tools":["mcp__context7__get_docs","Grep"]}`:                      "0.25 [farm/irrigate python websearch] [farm/irrigate] [] caller",
			task + `,"executed_tools":["mcp__farm__irrigate","context7","WebSearch","python"]}`: "1 [] [] [] caller",
			`{"task_id":"x","executed_tools":["a"],"recommended_tools":["a","b"]}`:              "0.5 [b] [] [] caller",
			`{"task_id":"x","executed_tools":["a"],"recommended_tools":[]}`:                     "1 [] [] [a] caller",
		} {
			a := result[Audit](t, session, "audit_execution", arguments)
			if got := fmt.Sprint(a.Utilization, a.Missed, a.MissedRequired, a.Unrecommended) + " " + a.ExecutedSource; got != want {
				t.Errorf("%s: got %s, want %s", arguments, got, want)
			}
		}
		for outcome, want := range map[string]string{"": "unknown", `,"user_reported_outcome":"failure"`: "failure"} {
			e := result[Evaluation](t, session, "evaluate_result", task+`,"final_answer":"All done"`+outcome+`}`)
			if e.TaskSuccess != want || e.AnswerCharacters != 8 || e.Audit.Utilization != 0.5 {
				t.Errorf("got %+v", e)
			}
		}
	})
}

func TestOtherTools(t *testing.T) {
	server := model(t, map[string]float64{"python": 0.9, "data_analysis": 0.7, "plots": 0.96})
	c := scratch(t, systemOne(server), files{
		".agents/skills/plots/SKILL.md": skill("plots", "Draw charts"),
		"project/opencode.json":         `{"mcp":{"slack":{"enabled":false,"environment":{"TOKEN":"hidden"}}}}`,
	})
	s := tooltest.Connect(t, toolsOf(c)...)
	if n := result[ToolNeed](t, s, "check_tool_need", `{"user_query":"x","tool_id":"python"}`); !n.Needed || n.Usage.OutputTokens != 1 {
		t.Errorf("one question: %+v", n)
	}
	if a := result[Analysis](t, s, "analyze_task", `{"user_query":"x"}`); fmt.Sprint(a.Capabilities.Needed) != "[data_analysis]" || len(server.Calls()) != 2 {
		t.Errorf("analysis: %+v", a)
	}
	if a := result[SkillAdvice](t, s, "recommend_skills", `{"user_query":"x"}`); a.Recommendations[0].Priority != Required || strings.Contains(string(server.Calls()[2].Body), "BODY") {
		t.Errorf("skills: %+v", a)
	}
	if l := result[Listing](t, s, "get_catalog", `{"availability":"disabled"}`); l.Count != 1 || l.Tools[0].ID != "slack" || strings.Contains(fmt.Sprint(l), "hidden") {
		t.Errorf("catalog: %+v", l)
	}
	if v := result[Inventory](t, s, "refresh_catalog", `{}`); v.Skills != 1 || len(v.ConfigFiles) != 1 {
		t.Errorf("refresh: %+v", v)
	}

	for _, bad := range [][3]string{
		{"decide_tools", `{"user_query":" "}`, "blank"},
		{"decide_tools", `{"user_query":"` + strings.Repeat("x", maxQuery+1) + `"}`, "limit"},
		{"decide_tools", `{"user_query":"deploy with ghp_` + "R8nK2vXq7LmT4wZc9YbD3fHj6GpS1aUe5NoV" + `"}`, "REQUIRE_CONFIRM"},
		{"check_tool_need", `{"user_query":"x","tool_id":"pyhton"}`, `"python"`},
		{"audit_execution", `{"task_id":"x\u0000"}`, "unknown task_id"},
		{"evaluate_result", `{"user_reported_outcome":"great"}`, "must be"},
		{"get_catalog", `{"type":"servers"}`, "must be"},
	} {
		if _, text := tooltest.Call(t, s, "systemone_"+bad[0], bad[1]); !strings.Contains(text, bad[2]) || len(server.Calls()) != 3 {
			t.Errorf("%s: %d calls, %.300s", bad[0], len(server.Calls()), text)
		}
	}

	remote := tooltest.ConnectTo(t, tool.Options{Gate: tooltest.Gate(t, gate.Options{DataDir: t.TempDir(), Blind: true})}, toolsOf(c)...)
	if v := result[Inventory](t, remote, "refresh_catalog", `{}`); v.Skills != 0 || len(v.ConfigFiles) != 0 {
		t.Errorf("a remote caller was shown this machine's: %+v", v)
	}
}
