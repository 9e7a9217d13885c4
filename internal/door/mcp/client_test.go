package mcp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/text/canon"
)

const tenFiles = `"signals":{"files_touched":10}`

// A reply is a tool's result, read as a client of the text would.
type reply struct {
	*mcp.CallToolResult
	t    testing.TB
	text string
}

// ask calls assess with the members of its arguments.
func ask(t testing.TB, s *mcp.ClientSession, members ...string) reply {
	t.Helper()
	return call(t, s, "assess", "{"+strings.Join(members, ",")+"}")
}

func call(t testing.TB, s *mcp.ClientSession, name, arguments string) reply {
	t.Helper()
	result, text := tooltest.Call(t, s, name, arguments)
	return reply{result, t, text}
}

// get returns the payload's value at a dotted path: a string bare, the rest as
// compact JSON, and "" if it is absent. Under "+" is the structured content.
func (r reply) get(path string) string {
	r.t.Helper()
	value := tooltest.Payload(r.t, r.text)
	for key := range strings.SplitSeq(path, ".") {
		if value = canon.Member(value, key); key == "+" {
			value, _ = json.Marshal(r.StructuredContent)
		}
	}
	var s string
	if value == nil || json.Unmarshal(value, &s) == nil {
		return s
	}
	compact, _ := canon.Canonical(value)
	return string(compact)
}

// want checks pairs of a path and its value.
func (r reply) want(pairs ...string) reply {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.get(pairs[i]); got != pairs[i+1] {
			r.t.Fatalf("%s is %q, want %q, in:\n%s", pairs[i], got, pairs[i+1], r.text)
		}
	}
	return r
}

// says checks that the text holds each part, in order.
func (r reply) says(parts ...string) reply {
	r.t.Helper()
	rest, found := r.text, false
	for _, part := range parts {
		if _, rest, found = strings.Cut(rest, part); !found {
			r.t.Fatalf("no %q at its place in:\n%.3000s", part, r.text)
		}
	}
	return r
}

// is checks everything that tells a client the verdict.
func (r reply) is(verdict string) reply {
	r.t.Helper()
	header, _, _ := strings.Cut(r.text, "\n")
	allowed := verdict == "ALLOW"
	if r.IsError == allowed || allowed == strings.HasPrefix(header, "Decision Guardrail: ") || !allowed && !strings.HasSuffix(header, verdict) {
		r.t.Fatalf("want %s; isError is %t for:\n%s", verdict, r.IsError, r.text)
	}
	return r.want("guardrail.action", verdict, "+.verdict", verdict)
}

func (r reply) rejected(code string) reply {
	r.t.Helper()
	return r.is("REQUIRE_CONFIRM").want("guardrail.executed", "false", "guardrail.confirmation.rejected", "true", "+.code", code)
}

// confirm is the member that redeems the reply's receipt.
func (r reply) confirm() string { return `"confirm":` + tooltest.Confirm(r.t, r.text) }

func shell(command string) string {
	quoted, _ := json.Marshal(command)
	return `"action":{"kind":"shell","command":` + string(quoted) + `}`
}

func serve(t testing.TB) (*testkit.Project, *mcp.ClientSession) {
	p := testkit.NewProject(t)
	return p, tooltest.Client{}.Serve(t, p)
}

func setPolicy(t testing.TB, p *testkit.Project, text string) {
	t.Helper()
	if err := os.MkdirAll(p.Data, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(p.Data, "policy.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// verifiedLog returns the ledger's entries, one a line, having verified it.
func verifiedLog(t testing.TB, p *testkit.Project) string {
	t.Helper()
	var out []byte
	for _, args := range [][]string{{"ledger", "verify"}, {"log", "--json"}} {
		var err error
		if out, err = p.Command(testkit.Binary(t), args...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", args, err, out)
		}
	}
	return string(out)
}
