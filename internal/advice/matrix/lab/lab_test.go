package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/advice/memory"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/text/canon"
)

type client struct {
	*testing.T
	Lab
	session *mcp.ClientSession
	cfg     store.Config
	id      string // stands for $id in arguments
}

func connect(t *testing.T, cfg store.Config) *client {
	g := tooltest.Gate(t, gate.Options{DataDir: cfg.Dirs.State, Database: cfg.URL})
	session := tooltest.ConnectTo(t, tool.Options{Gate: g, Cwd: t.TempDir()}, append(Tools(), memory.Tools()...)...)
	return &client{T: t, Lab: Lab{Store: storetest.Open(t, cfg)}, session: session, cfg: cfg}
}

// each runs a test through the tools, on both databases.
func each(t *testing.T, test func(c *client)) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) { test(connect(t, cfg)) })
}

func (c *client) try(name, arguments string) (*mcp.CallToolResult, string) {
	c.Helper()
	return tooltest.Call(c, c.session, name, strings.ReplaceAll(arguments, "$id", `"decision_id":"`+c.id+`"`))
}

// call returns the canonical JSON of a result, which must hold each fragment.
func (c *client) call(name, arguments string, fragments ...string) []byte {
	c.Helper()
	result, text := c.try(name, arguments)
	body, err := canon.Canonical([]byte(text))
	if result.IsError || err != nil {
		c.Fatalf("%s %s: %s", name, arguments, text)
	}
	tooltest.CheckOutput(c, c.session, name, result)
	for _, fragment := range fragments {
		if !strings.Contains(string(body), fragment) {
			c.Errorf("%s: no %s in %s", name, fragment, body)
		}
	}
	return body
}

func (c *client) text(body []byte, key string) (s string) {
	c.Helper()
	c.must(json.Unmarshal(canon.Member(body, key), &s))
	return s
}

func (c *client) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// enter starts d through the tools, and scores the cells that it has.
func (c *client) enter(d *matrix.Decision) {
	c.Helper()
	start, _ := json.Marshal(map[string]any{"question": d.Question, "options": d.Options, "criteria": d.Criteria})
	c.id = c.text(c.call("start_decision", string(start), `"cells_scored":0`, `"weights_normalized":true`), "decision_id")
	for option, row := range d.Scores {
		for criterion, cell := range row {
			c.call("score_option", fmt.Sprintf(`{$id,"option":%q,"criterion":%q,"score":%v,"rationale":%q}`, option, criterion, cell.Score, cell.Rationale))
		}
	}
}

func (c *client) export(format string) string {
	c.Helper()
	return c.text(c.call("export_decision", `{$id,"format":"`+format+`"}`), "content")
}

const rescore = `{$id,"option":" postgres","criterion":"COST","score":5.6,"rationale":" Dearer than we thought "}`

func TestLifeOfADecision(t *testing.T) {
	each(t, func(c *client) {
		d := matrix.Demo()
		delete(d.Scores["MongoDB"], "cost")
		c.enter(d)
		if !regexp.MustCompile(`^dec-[0-9a-f]{4}$`).MatchString(c.id) {
			c.Errorf("id %s", c.id)
		}
		c.call("get_matrix", `{$id}`, `"status":"pending"`, `"MongoDB":{"cost":null`, `"missing_cells":[{"criterion":"cost","option":"MongoDB"}]`,
			`"effective_score":7,"rationale":"A small managed instance has a flat monthly price","score":3,"weighted_score":3.5`)
		c.call("export_decision", `{$id}`, `## Analysis`, `"format":"markdown"`)
		c.call("what_if", `{$id,"score_overrides":[{"option":"MongoDB","criterion":"cost","score":5}]}`, `"baseline":null`, `"total_changes":null`)
		c.call("score_option", `{$id,"option":"MongoDB","criterion":"cost","score":5,"rationale":"Middling price"}`, `"overwrote_previous":false`, `"missing_cells":[]`, "analyze")
		c.call("list_decisions", `{}`, `"status":"complete"`)
		c.call("memory_recall", `{"query":"database"}`, `"total":0`)

		c.call("analyze", `{$id,"simulations":10.0,"seed":123456789012345678901}`, `"seed":123456789012345678901`)
		c.call("analyze", `{$id}`, `"win_probability":0.929`, `"ledger":{"entry":`)
		c.call("what_if", `{$id,"weights":{"scalability":0.5}}`, `"margin":0.2143`, `"winner_changed":true`, `"session_modified":false`)
		c.call("list_decisions", `{}`, `"count":1`, `"status":"analyzed"`, `"margin":1.3,"robustness":"robust","tied":[],"winner":"Postgres"`)
		c.call("memory_recall", `{"query":"sharding","decisions_only":true}`, `"total":1`, `"selected":"Postgres"`, c.id)

		c.call("score_option", rescore, `"overwrote_previous":true`, `"recorded":{"criterion":"cost","option":"Postgres","rationale":"Dearer than we thought","score":5.6}`)
		if list := c.call("list_decisions", `{}`, `"status":"complete"`); strings.Contains(string(list), `"result"`) {
			c.Errorf("the summary outlived a score: %s", list)
		}
		c.call("memory_recall", `{"query":"database"}`, `"total":0`)
		c.call("analyze", `{$id,"simulations":0}`, `"robustness":"tie"`, `"monte_carlo":null`)
		c.call("memory_recall", `{"query":"database"}`, `"total":1`, "SELECTED: a tie (Postgres, DynamoDB)")

		_, stop := c.try("delete_decision", `{$id}`)
		c.call("list_decisions", `{}`, `"count":1`)
		c.call("delete_decision", `{$id,"confirm":`+tooltest.Confirm(c, stop)+`}`, `"deleted":"`+c.id+`"`, `"remaining_decisions":0`)
		c.call("list_decisions", `{}`, `"count":0`, `"decisions":[]`)
		c.call("memory_recall", `{"query":"database"}`, `"total":0`)
	})
}

func TestRefusals(t *testing.T) {
	each(t, func(c *client) {
		c.enter(&matrix.Decision{Question: "q", Options: []string{"A", "B"}, Criteria: matrix.Demo().Criteria})
		const start, score = `{"question":"q","options":["A","B"],"criteria":[{"name":"x","weight":1},{"name":"y",`, `{$id,"option":"A","criterion":"cost",`
		for _, r := range [][3]string{
			{"start_decision", start + `"weight":1e999}]}`, "weight must be a finite number"},
			{"start_decision", start + `"weight":"NaN"}]}`, "weight must be a finite number"},
			{"start_decision", start + `"weight":true}]}`, "weight must be a finite number"},
			{"start_decision", start + `"weight":1,"lower_is_better":true}]}`, "lower_is_better"},
			{"score_option", score + `"score":1,"rationale":"  too short "}`, "at least 10 characters"},
			{"score_option", score + `"score":null,"rationale":"long enough"}`, "score is required"},
			{"get_matrix", `{"decision_id":"dec-\u0000"}`, "not found. Known ids: " + c.id},
			{"analyze", `{$id}`, "Matrix incomplete"},
			{"analyze", `{$id,"simulations":1.5}`, "simulations must be a whole number"},
			{"analyze", `{$id,"seed":true}`, "seed must be an integer, not true"},
			{"what_if", `{$id,"score_overrides":[]}`, "nothing to try"},
			{"what_if", `{$id,"weights":{}}`, "weights is empty"},
			{"what_if", `{$id,"weights":{"cost":null}}`, "must be a finite number"},
			{"what_if", `{$id,"score_overrides":[{"option":"A","criterion":"cost"}]}`, "the score of A/cost"},
			{"export_decision", `{$id,"format":"pdf"}`, "markdown or json"},
		} {
			if result, text := c.try(r[0], r[1]); !result.IsError || !strings.Contains(text, r[2]) {
				c.Errorf("%s: got %s, want %q", r[1], text, r[2])
			}
		}
		c.call("list_decisions", `{}`, `"count":1`, `"cells_scored":0`)
	})
}

func TestScoreDuringAnalysisVoidsIt(t *testing.T) {
	each(t, func(c *client) {
		c.enter(matrix.Demo())
		k, err := c.get(c.Context(), c.id)
		c.must(err)
		a, err := analyze(c.Context(), k.Decision, matrix.DefaultSettings())
		c.must(err)
		c.call("score_option", rescore)
		if citation, err := c.conclude(c.Context(), k.Decision, a); citation != nil || err != nil {
			c.Errorf("got %v, %v", citation, err)
		}
		c.call("get_matrix", `{$id}`, `"status":"complete"`)
	})
}

func TestSecretsAreMasked(t *testing.T) {
	secret := "ghp_" + "R8kQ2mZx7LpW4vNc9TbY3hJd6FsA1uEgK5oX"
	each(t, func(c *client) {
		leaky := matrix.Demo().MapText(func(s string) string { return s + " " + secret })
		c.enter(leaky)
		c.call("analyze", `{$id}`)
		leaky.ID = "dec-imported"
		_, err := c.Import(c.Context(), []*matrix.Decision{leaky})
		c.must(err)
		db := storetest.Direct(c, c.cfg)
		defer db.Close()
		for _, query := range []string{"body FROM matrices", "body FROM records", "words FROM memories", "body FROM details"} {
			rows, err := db.QueryContext(c.Context(), "SELECT "+query)
			c.must(err)
			for rows.Next() {
				var text string
				if c.must(rows.Scan(&text)); strings.Contains(strings.ToLower(text), strings.ToLower(secret[8:])) {
					c.Errorf("%s: %s", query, text)
				}
			}
			c.must(errors.Join(rows.Err(), rows.Close()))
		}
	})
}
