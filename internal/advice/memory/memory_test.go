package memory

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
)

type client struct {
	*testing.T
	session *mcp.ClientSession
	cfg     store.Config
}

// each runs a test through the tools, on both databases.
func each(t *testing.T, test func(c client)) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		g := tooltest.Gate(t, gate.Options{DataDir: cfg.Dirs.State, Database: cfg.URL})
		test(client{t, tooltest.ConnectTo(t, tool.Options{Gate: g, Cwd: t.TempDir()}, Tools()...), cfg})
	})
}

func (c client) call(name, arguments string, result any) {
	c.Helper()
	reply, text := tooltest.Call(c, c.session, name, arguments)
	if err := json.Unmarshal([]byte(text), result); reply.IsError || err != nil {
		c.Fatalf("%s %s: %s", name, arguments, text)
	}
	tooltest.CheckOutput(c, c.session, name, reply)
}

func (c client) save(title, project string) {
	c.Helper()
	var result saveResult
	c.call("save_decision", fmt.Sprintf(`{"title":%s,"project":%s,"options":[{"name":"x"}],"criteria_matrix":{},"selected":"x","rationale":"y"}`,
		plainJSON(title), plainJSON(project)), &result)
	if !result.Saved {
		c.Fatal(result.Error)
	}
}

// titles recalls, with any further arguments, and returns the titles in order.
func (c client) titles(query, more string) string {
	c.Helper()
	var result struct {
		Results struct{ Decision []struct{ Decision Decision } }
	}
	c.call("memory_recall", fmt.Sprintf(`{"query":%s,"decisions_only":true%s}`, plainJSON(query), more), &result)
	var titles []string
	for _, hit := range result.Results.Decision {
		titles = append(titles, hit.Decision.Title)
	}
	return strings.Join(titles, "; ")
}

func (c client) equal(got, want any) {
	c.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		c.Errorf("got  %v\nwant %v", got, want)
	}
}

const cache = `{"title": "Cache for <sessions>", "selected": "Valkey", "rationale": "Sessions must outlive a deploy.",
	"options": [{"name": "In process", "cons": ["Lost on restart", "Per replica"], "unknowns": ["Heap size"]}, {"name": "Valkey", "pros": ["Shared"]}],
	"criteria_matrix": {"ops_burden": {"Valkey": "2.5", "In process": 5}}, "discarded": ["In process"], "project": "web", "tags": ["infra"], "importance": "high"}`

func TestSaveAndRecall(t *testing.T) {
	each(t, func(c client) {
		var first, second saveResult
		c.call("save_decision", cache, &first)
		c.call("save_decision", cache, &second)
		c.equal([]bool{first.Saved, first.Structured, first.ID > 0, second.ID > first.ID}, "[true true true true]")

		type hit = map[string]any
		var full struct {
			Total   int
			Results struct{ Decision []hit }
		}
		c.call("memory_recall", `{"query":"burdens","limit":1}`, &full)
		c.call("memory_recall", `{"query":"infra","limit":1,"rerank":true,"topics":["a"],"branch":"main"}`, &full)
		got := full.Results.Decision[0]
		c.equal([]any{full.Total, got["id"], got["project"], got["tags"], got["recall_count"]}, []any{1, second.ID, "web", "[infra structured]", 1})
		c.equal(got["content"], "DECISION: Cache for <sessions>\n\nSELECTED: Valkey\n\nOPTIONS CONSIDERED:\n"+
			"- In process: pros=-; cons=Lost on restart, Per replica\n  unknowns: Heap size\n- Valkey: pros=Shared; cons=-\n\n"+
			"RATIONALE: Sessions must outlive a deploy.\n\nDISCARDED: In process")
		c.equal(got["context"], `{"schema":"decision/v1","title":"Cache for <sessions>","options":[`+
			`{"name":"In process","pros":[],"cons":["Lost on restart","Per replica"],"unknowns":["Heap size"]},{"name":"Valkey","pros":["Shared"],"cons":[],"unknowns":[]}],`+
			`"criteria_matrix":{"ops_burden":{"In process":5,"Valkey":2.5}},"selected":"Valkey","rationale":"Sessions must outlive a deploy.","discarded":["In process"]}`)

		for detail, keys := range map[string]string{
			"full":    "[_tokens branch confidence content context created_at decay embedding_space id importance project recall_count score session_id tags via]",
			"summary": "[_tokens confidence content context created_at decay id importance project recall_count score session_id tags via]",
			"compact": "[_tokens created_at id importance project score title type]",
		} {
			full.Results.Decision = nil
			c.call("memory_recall", `{"query":"cache","detail":"`+detail+`"}`, &full)
			c.equal(slices.Sorted(maps.Keys(full.Results.Decision[0])), keys)
		}
		var index struct{ Results []hit }
		c.call("memory_recall", `{"query":"cache","mode":"index"}`, &index)
		c.equal([]any{slices.Sorted(maps.Keys(index.Results[0])), index.Results[0]["title"]}, "[[created_at id project score title type] DECISION: Cache for <sessions>]")

		var none hit
		c.call("memory_recall", `{"query":"cache","type":"lesson","detail":"auto"}`, &none)
		c.equal([]any{none["total"], none["results"], none["auto_detail"]}, "[0 map[] full]")
	})
}

func TestInvalidDecisionIsAnOrdinaryResult(t *testing.T) {
	c := client{T: t, session: tooltest.Connect(t, Tools()...)}
	for _, edit := range [][3]string{
		{`"Cache for <sessions>"`, `" "`, "title must not be blank"},
		{`"title": "Cache for <sessions>",`, ``, "title is required"},
		{`"selected": "Valkey"`, `"selected": "valkey"`, "selected names 'valkey'"},
		{`"name": "In process"`, `"name": "Valkey"`, "duplicate"},
		{`["In process"]`, `["Valkey"]`, "both selected and discarded"},
		{`["In process"]`, `["Disk"]`, "discarded names 'Disk'"},
		{`"2.5"`, `5.1`, "from 0 to 5"},
		{`"2.5"`, `"NaN"`, "from 0 to 5"},
		{`"2.5"`, `true`, "from 0 to 5"},
		{`"In process": 5`, `"Disk": 5`, "names 'Disk'"},
		{`{"ops_burden"`, `{"a": 3, "ops_burden"`, "must be an object"},
	} {
		var result saveResult
		c.call("save_decision", strings.Replace(cache, edit[0], edit[1], 1), &result)
		if result.Saved || !strings.HasPrefix(result.Error, "invalid decision: ") || !strings.Contains(result.Error, edit[2]) {
			t.Errorf("%s: got %+v, want %q", edit[1], result, edit[2])
		}
	}
	c.equal(c.titles("cache", ""), "")
}

func TestAnyTextIsAQuery(t *testing.T) {
	each(t, func(c client) {
		for _, title := range []string{"Retrying queues", "Café Straße", "メールの配信基盤を選ぶ", "Выбор базы", "डेटाबेस चयन", "this AND that", "nul\x00byte 🚀"} {
			c.save(title, "p\x00")
		}
		for query, want := range map[string]string{
			"queue": "Retrying queues", "RETRIED": "Retrying queues", `"queue`: "Retrying queues", "queue AND NOT * (": "Retrying queues",
			"words:queue -x1 ^ 'a' \\ & | ! :* NEAR(": "Retrying queues", "what is that queue for?": "Retrying queues",
			"cafe": "Café Straße", "STRASSE": "Café Straße", "cafe\u0301": "Café Straße",
			"配信": "メールの配信基盤を選ぶ", "選": "メールの配信基盤を選ぶ", "ﾒｰﾙ": "メールの配信基盤を選ぶ", "ВЫБОР": "Выбор базы", "डेटाबेस": "डेटाबेस चयन",
			"AND": "this AND that", "\x00byte": "nul\x00byte 🚀", "🚀": "nul\x00byte 🚀",
			"": "", "*": "", `""`: "", "'; DROP TABLE memories; --": "", strings.Repeat("z", 5000): "",
		} {
			c.equal(query+": "+c.titles(query, `,"project":"p\u0000"`), query+": "+want)
		}
		var long strings.Builder
		for i := range 5000 {
			fmt.Fprintf(&long, "w%d ", i)
		}
		c.equal(c.titles("queue "+long.String(), ""), "Retrying queues")
	})
}

func TestMoreWordsRankHigher(t *testing.T) {
	each(t, func(c client) {
		c.save("zebra zebra zebra", "")
		c.save("email queue "+strings.Repeat("padding ", 20), "")
		for range 4 {
			c.save("email", "")
			c.save("queue", "")
		}
		// By BM25 alone, the one rare word would beat the two common ones.
		c.equal(c.titles("zebra email queue", `,"limit":2`), "email queue "+strings.Repeat("padding ", 20)+"; zebra zebra zebra")
	})
}

func TestFiltersApplyBeforeTheLimit(t *testing.T) {
	each(t, func(c client) {
		c.save("a long title that mentions a queue once", "rare")
		for range 3 {
			c.save("queue queue", "")
		}
		c.equal(c.titles("queue", `,"limit":1,"project":"rare"`), "a long title that mentions a queue once")
		c.equal(c.titles("queue", `,"limit":2,"project":"general"`), "queue queue; queue queue")
	})
}

func TestTimeline(t *testing.T) {
	each(t, func(c client) {
		for _, title := range []string{"one", "two", "three", "four", "five"} {
			c.save(title, "")
		}
		var result struct {
			Results []struct {
				Role     string
				Decision struct{ Title string }
			}
		}
		c.call("memory_recall", `{"query":"three","mode":"timeline","neighbors":1,"decisions_only":true}`, &result)
		c.equal(result.Results, "[{neighbor {two}} {hit {three}} {neighbor {four}}]")
	})
}

func TestSecretsAreMasked(t *testing.T) {
	secret := "ghp_" + "R8kQ2mZx7LpW4vNc9TbY3hJd6FsA1uEgK5oX"
	each(t, func(c client) {
		var result saveResult
		c.call("save_decision", strings.NewReplacer("Valkey", secret, "Cache", "Cache "+secret, "Shared", secret, "web", secret,
			"infra", secret, "ops_burden", secret, "deploy", secret).Replace(cache), &result)
		db := storetest.Direct(c, c.cfg)
		defer db.Close()
		var body, project, words string
		err := db.QueryRowContext(c.Context(), "SELECT body, project, words FROM records JOIN memories USING (entry)").Scan(&body, &project, &words)
		if stored := strings.ToLower(body + project + words); err != nil || strings.Contains(stored, strings.ToLower(secret[8:])) {
			c.Errorf("%v: %s", err, stored)
		}
	})
}
