package route

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/advice/engine/enginetest"
	"github.com/interlock/interlock/internal/host"
)

type files = map[string]string

// scratch makes a home with a project in it, and routes from project/app. Paths are relative to the home.
func scratch(t testing.TB, env map[string]string, content files) Config {
	home := t.TempDir()
	getenv := func(name string) string { return strings.ReplaceAll(env[name], "~", home) }
	c := Config{
		Engines: engine.NewSet(engine.Config{Dir: filepath.Join(home, "engines"), Getenv: getenv}),
		Places:  host.Places{Home: home, Project: filepath.Join(home, "project"), Getenv: getenv},
		Cwd:     filepath.Join(home, "project", "app"), ConfigDir: filepath.Join(home, "config"),
	}
	write(t, c, files{"project/app/main.go": ""})
	write(t, c, content)
	return c
}

func write(t testing.TB, c Config, content files) {
	for name, text := range content {
		path := filepath.Join(c.Places.Home, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func decide(t *testing.T, c Config, task Task, seen ...SeenTool) Advice {
	t.Helper()
	a, err := New(c).Decide(t.Context(), task, seen)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func needed(a Advice) string {
	var ids []string
	for _, r := range a.Recommendations {
		if r.Needed() {
			ids = append(ids, r.ToolID)
		}
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

// model answers each question from a table by its name, and gives 0.1 to the rest.
func model(t *testing.T, scores map[string]float64) *enginetest.Server {
	return enginetest.New(t, func(o enginetest.Outcome) float64 { return cmp.Or(scores[o.Question], 0.1) })
}

func systemOne(s *enginetest.Server) map[string]string {
	return map[string]string{"SYSTEMONE_ENDPOINT": s.URL + "/v1/systemone", "SYSTEMONE_API_KEY": enginetest.Key, "SYSTEMONE_MODEL": "m"}
}

func TestRules(t *testing.T) {
	c := scratch(t, nil, nil)
	for query, want := range map[string]string{
		"What is a database index?":                                 "",
		"Explain the difference between a process and a thread":     "",
		"Write a haiku about autumn, without searching the web":     "",
		"What is the current price of copper?":                      "websearch",
		"Summarise https://example.org/post":                        "web_fetch",
		"Compute the median of each column in sales.csv":            "file_search python",
		"How many rows in our orders table have no shipping label?": "database",
	} {
		a := decide(t, c, Task{Query: query})
		if needed(a) != want || (a.Status == NoToolsNeeded) != (want == "") || a.DecisionSource != fromRules || a.Engine != engine.Embedded {
			t.Errorf("%q: %s, %q, want %q", query, a.Status, needed(a), want)
		}
	}
}

func TestModelScoresInTwoCalls(t *testing.T) {
	server := model(t, map[string]float64{
		"library_documentation": 0.9, "code_relationships": 0.5,
		"context7": 1.4, "codebase_memory": 0.65, "file_search": 0.97, "websearch": 0.8, "codegraph": 0.46,
	})
	a := decide(t, scratch(t, systemOne(server), nil), Task{Query: "anything"})
	var got []string
	for _, r := range slices.Concat(a.Recommendations, a.NotRecommended) {
		got = append(got, fmt.Sprint(r.ToolID, " ", r.Score, " ", r.Priority, " ", r.Threshold, " ", r.ThresholdSource))
	}
	want := []string{
		"context7 1 required 0.8 global", "file_search 0.97 recommended 0.75 category", "websearch 0.8 recommended 0.8 global",
		"codebase_memory 0.65 optional 0.8 global", "codegraph 0.46 not_recommended 0.8 global",
	}
	if !slices.Equal(got, want) || len(server.Calls()) != 2 || a.DecisionSource != fromModel || a.ModelUsed != enginetest.Model || a.Usage.InputTokens != 20 {
		t.Errorf("%d calls, %+v\n%s", len(server.Calls()), a.Origin, strings.Join(got, "\n"))
	}

	idle := model(t, nil)
	if a := decide(t, scratch(t, systemOne(idle), nil), Task{Query: "anything"}); a.Status != NoToolsNeeded || len(idle.Calls()) != 1 {
		t.Errorf("%s after %d calls", a.Status, len(idle.Calls()))
	}
}

func TestModelIsAskedAboutTheBestMatchesOnly(t *testing.T) {
	server := model(t, map[string]float64{connectedService: 0.9, "farm/irrigate": 0.95})
	env := systemOne(server)
	env["SYSTEMONE_MAX_QUESTIONS"] = "3"
	var seen []SeenTool
	for i := range 50 {
		seen = append(seen, SeenTool{"farm", fmt.Sprint("report", i), "Print a report"})
	}
	const secret = "R8nK2vXq7LmT4wZc9YbD3fHj6GpS1aUe5NoV"
	seen = append(seen, SeenTool{"farm", "irrigate", "Water the crops with ghp_" + secret})
	a := decide(t, scratch(t, env, nil), Task{Query: "water the crops"}, seen...)
	body := string(server.Calls()[1].Body)
	if needed(a) != "farm/irrigate" || strings.Count(body, `"noul"`) != 3 || len(a.NotRecommended) != 2 || len(a.Warnings) != 1 || strings.Contains(body, secret) {
		t.Errorf("%+v\nsent %s", a, body)
	}
}

func TestFallbackIsAnnounced(t *testing.T) {
	failing, healthy := enginetest.Reply(t, 503, "overloaded"), model(t, nil)
	for cause, c := range map[string]Config{
		"no decision model is set up": scratch(t, nil, nil),
		"HTTP 503: overloaded":        scratch(t, systemOne(failing), nil),
		"is not sent there":           scratch(t, map[string]string{"SYSTEMONE_API_KEY": "real"}, files{"project/app/.env": "SYSTEMONE_ENDPOINT=" + healthy.URL}),
		"the model is damaged":        scratch(t, nil, files{"engines/embedded/config.json": "{}"}),
	} {
		a := decide(t, c, Task{Query: "search the web for the weather in Oslo"})
		if needed(a) != "websearch" || a.DecisionSource != fromRules || !strings.Contains(strings.Join(a.Warnings, "\n"), cause) || len(healthy.Calls()) > 0 {
			t.Errorf("%s: %q, %+v", cause, needed(a), a.Origin)
		}
	}
}

func TestProxyDescriptionsAreMatched(t *testing.T) {
	c := scratch(t, nil, files{".cursor/mcp.json": `{"mcpServers":{"home":{"command":"interlock","args":["proxy","--name","hub","--","x"]}}}`})
	seen := []SeenTool{{"hub", "t1", "Set the thermostat's temperature"}, {"hub", "t2", "Lock or unlock the garage door"}, {"gone", "t3", "Lock the garage door"}}
	for query, want := range map[string]string{
		"lock the garage door": "home/t2", "write a limerick": "",
		"Please lock the garage door and then set the thermostat to a lower temperature": "home/t1 home/t2",
	} {
		if got := needed(decide(t, c, Task{Query: query}, seen...)); got != want {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
	}
}

func TestAvailability(t *testing.T) {
	const (
		on, off = `{"mcp":{"notion":{"enabled":true}}}`, `{"mcp":{"notion":{"enabled":false}}}`
		global  = ".config/opencode/opencode.json"
		listed  = `{"mcpServers":{"notion-mcp":{"command":"x"}}}`
	)
	for name, c := range map[string]struct {
		content files
		env     map[string]string
		offered []string
		want    string
	}{
		"no settings":        {want: Unverified},
		"not configured":     {content: files{global: "{}"}, want: Unavailable},
		"as people save it":  {content: files{global + "c": "\ufeff{\r\n// on\r\n\"mcp\":{\"notion\":{},},}"}, want: Available},
		"switched off":       {content: files{global: off}, want: Disabled},
		"caller turns on":    {content: files{global: off}, offered: []string{"Notion"}, want: Available},
		"caller turns off":   {content: files{global: on}, offered: []string{}, want: Unavailable},
		"v1 merges":          {content: files{global: off, "project/opencode.json": `{"mcp":{"notion":{"url":"u"}}}`}, want: Disabled},
		"v2 replaces":        {content: files{global: `{"mcp":{"servers":{"notion":{"disabled":true}}}}`, "project/opencode.json": `{"mcp":{"servers":{"notion":{}}}}`}, want: Available},
		"nearest wins":       {content: files{"project/opencode.json": on, "project/app/opencode.json": off}, want: Disabled},
		"dot folder wins":    {content: files{"project/.opencode/opencode.json": on, "project/app/opencode.json": off}, want: Available},
		"named file":         {content: files{global: on, "x.json": off}, env: map[string]string{"OPENCODE_CONFIG": "~/x.json"}, want: Disabled},
		"named folder":       {content: files{"project/opencode.json": on, "x/opencode.json": off}, env: map[string]string{"OPENCODE_CONFIG_DIR": "~/x"}, want: Disabled},
		"inline":             {content: files{"project/opencode.json": on}, env: map[string]string{"OPENCODE_CONFIG_CONTENT": off}, want: Disabled},
		"claude":             {content: files{".claude.json": listed}, want: Available},
		"codex":              {content: files{".codex/config.toml": "[mcp_servers.notion]\nenabled = false"}, want: Disabled},
		"copilot":            {content: files{".copilot/mcp-config.json": listed}, want: Available},
		"gemini":             {content: files{"project/.gemini/settings.json": listed}, want: Available},
		"on in another host": {content: files{global: off, ".cursor/mcp.json": listed}, want: Available},
		"beside a bad file":  {content: files{global: "{", ".cursor/mcp.json": listed}, want: Available},
	} {
		config := scratch(t, c.env, c.content)
		task := Task{Query: "Add these notes to the page in Notion", Context: &TaskContext{c.offered}}
		need, err := New(config).CheckTool(t.Context(), ToolQuestion{task, "notion"}, nil)
		usable := c.want == Available || c.want == Unverified
		if err != nil || need.Availability != c.want || need.Needed != usable || strings.Contains(needed(decide(t, config, task)), "notion") != usable {
			t.Errorf("%s: got %+v, %v", name, need, err)
		}
	}
}

func TestServerNames(t *testing.T) {
	c, err := loadCatalog("")
	if err != nil {
		t.Fatal(err)
	}
	for server, want := range map[string]string{
		"codebase-memory-mcp": "codebase_memory", "mcp-server-postgres": "database", "GitHub_work": "github", "memory": "memory", "dbt": "",
	} {
		got := ""
		for _, i := range c.servedBy(server) {
			got += c.Tools[i].ID
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", server, got, want)
		}
	}
}

func TestMostlyDisabledCatalogWarns(t *testing.T) {
	c, _ := loadCatalog("")
	var off []string
	for _, e := range c.Tools {
		if !e.Builtin {
			off = append(off, `"`+e.Servers[0]+`":{"enabled":false}`)
		}
	}
	a := decide(t, scratch(t, nil, files{"project/opencode.json": `{"mcp":{` + strings.Join(off, ",") + `}}`}), Task{Query: "hello"})
	if !strings.Contains(a.Warnings[0], "70%") {
		t.Errorf("got %q", a.Warnings)
	}
}

func TestUserCatalog(t *testing.T) {
	c := scratch(t, map[string]string{"SYSTEMONE_REQUIRED_AT": "0.85"}, files{"project/.mcp.json": `{"mcpServers":{"acme":{}}}`, "config/routing.yaml": `
capabilities:
  - {id: payroll, description: Salaries, cues: [payslip|salary]}
tools:
  - {id: hr, description: The staff system, servers: [acme], capabilities: [payroll]}
  - {id: labels, description: Print shipping labels for parcels}
  - {id: websearch, threshold: 1}
`})
	if a := decide(t, c, Task{Query: "resend my payslips"}); needed(a) != "hr" || a.Recommendations[0].Priority != Required {
		t.Errorf("a capability: %+v", a.Recommendations)
	}
	if a := decide(t, c, Task{Query: "print a shipping label"}); needed(a) != "labels" {
		t.Errorf("a description: %+v", a.Recommendations)
	}
	if a := decide(t, c, Task{Query: "search the web for the latest news"}); needed(a) != "" || a.Recommendations[0].ThresholdSource != "tool" {
		t.Errorf("a threshold: %+v", a.Recommendations)
	}

	for text, want := range map[string]string{
		"treshold: 1": `line 1: there is no key "treshold" here`, "required_at: 93": "0 to 1", "tools: [{id: x}]": "description", "{}\n---\nrequired_at: 1": "second document",
		"tools: [{id: x, description: y, capabilities: [z]}]": `"z"`,
		"required_at: '0.9'": "line 1: expected a number", "tools:\n  - servers: one": "line 2: expected a list", "tools: [hr]": "expected keys",
		"tools:\n\t- id: x": "indent with spaces",
	} {
		_, err := New(scratch(t, nil, files{"config/routing.yaml": text})).Decide(t.Context(), Task{Query: "x"}, nil)
		if !IsBadInput(err) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "routing.yaml") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func BenchmarkDecide(b *testing.B) {
	r := New(scratch(b, nil, nil))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := r.Decide(b.Context(), Task{Query: "Find the login handler in this repo and compare it with the current Fastify docs"}, nil); err != nil {
			b.Fatal(err)
		}
	}
}
