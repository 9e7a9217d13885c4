// These tests are what `make verify-machine-contracts` runs. The folder has no
// other Go file, so the validator is linked into nothing that is shipped.
package schema_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/policy"
)

// compile takes a schema's name, with a fragment if need be.
func compile(t *testing.T, name string) *jsonschema.Schema {
	t.Helper()
	name, fragment, _ := strings.Cut(name, "#")
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(name + ".schema.json#" + fragment)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func validate(schema *jsonschema.Schema, data []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func mustFit(t *testing.T, schema *jsonschema.Schema, data []byte) {
	t.Helper()
	if err := validate(schema, data); err != nil {
		t.Errorf("%v\n%s", err, data)
	}
}

// mustNeed checks that a valid sample stops being so without each member.
func mustNeed(t *testing.T, schema *jsonschema.Schema, sample []byte, members ...string) {
	t.Helper()
	mustFit(t, schema, sample)
	for _, member := range members {
		broken := canon.With(sample, member, nil)
		if outer, inner, nested := strings.Cut(member, "."); nested {
			broken = canon.With(sample, outer, canon.With(canon.Member(sample, outer), inner, nil))
		}
		if validate(schema, broken) == nil {
			t.Errorf("%s accepts a sample without %s", schema.Location, member)
		}
	}
}

func TestWhatTheServerSendsIsValid(t *testing.T) {
	p := testkit.NewProject(t)
	p.Write("src/app.js", "edited\n")
	session := tooltest.Client{}.Serve(t, p, "--tools", "gate")
	list, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	outputs := jsonschema.NewCompiler()
	for _, tool := range list.Tools {
		if err := outputs.AddResource(tool.Name, tool.OutputSchema); err != nil {
			t.Fatal(err)
		}
	}
	call := func(name, arguments string) string {
		result, text := tooltest.Call(t, session, name, arguments)
		structured, _ := json.Marshal(result.StructuredContent)
		mustFit(t, outputs.MustCompile(name), structured)
		return text
	}
	request, response := compile(t, "assess.request"), compile(t, "assess.response")
	ask := func(members string) string {
		mustFit(t, request, []byte("{"+members+"}"))
		text := call("assess", "{"+members+"}")
		mustFit(t, response, tooltest.Payload(t, text))
		return text
	}

	const large = `"signals":{"files_touched":14,"files_touched_per_change_median":6,"lines_added":900,"active_duration_ms":1,"input_source":"x",
		"active_goal":"y","touched_paths":["src/"],"touches_lockfile":true,"refactor_days":20,"churn_ratio":0.9,"ship_gap_days":4,"mine":1}`
	first := ask(large)
	confirm := tooltest.Confirm(t, first)
	for _, members := range []string{
		`"signals":{"files_touched":2}`, `"signals":{"files_touched":40}`, `"action":{"kind":"shell","command":"git reset --hard"}`,
		large + `,"confirm":{"mode":"ACK"}`, large + `,"confirm":true`, `"signals":{"files_touched":9},"confirm":` + confirm,
		large + `,"confirm":` + strings.Replace(confirm, "nonce_", "wrong_", 1), large + `,"confirm":` + confirm, large + `,"confirm":` + confirm,
	} {
		ask(members)
	}
	payload := tooltest.Payload(t, first)
	for _, name := range []string{"plan", "followup", "detect_triggers"} {
		call(name, `{"decision":`+string(payload)+`}`)
	}
	mustNeed(t, request, []byte("{"+large+`,"confirm":`+confirm+"}"), "signals", "confirm.nonce")
	mustNeed(t, response, payload, "risk", "guardrail", "guardrail.action", "guardrail.reason")
	mustNeed(t, compile(t, "receipt"), canon.Member(canon.Member(payload, "guardrail"), "receipt"), "receipt_id", "plan_hash", "nonce", "scope")
	for _, name := range []string{"assess", "no_such_tool"} {
		_, text := tooltest.Call(t, session, name, "{}")
		mustNeed(t, compile(t, "error"), tooltest.Payload(t, text), "code", "message")
	}
	session.Close()
	checkLedger(t, p)
}

func checkLedger(t *testing.T, p *testkit.Project) {
	out, err := p.Command(testkit.Binary(t), "log", "--json").Output()
	schema, seen := compile(t, "ledger-entry"), map[string]bool{}
	for line := range bytes.Lines(out) {
		event, needed := string(canon.Member(line, "event")), []string{"seq", "time", "event"}
		if seen[event] = true; strings.HasPrefix(event, `"receipt.`) {
			needed = append(needed, "receipt_id", "plan_hash")
		}
		mustNeed(t, schema, line, needed...)
	}
	if err != nil || len(seen) < 7 {
		t.Errorf("only these events were checked: %v (%v)", seen, err)
	}
}

func TestWhatCheckPrintsIsValid(t *testing.T) {
	p := testkit.NewProject(t)
	p.Write("src/app.js", "edited\n")
	actions := []string{
		`{"kind":"shell","command":"git reset --hard"}`, `{"kind":"shell","command":"rm -rf /"}`, `{"kind":"shell","command":"ls"}`,
		`{"kind":"file","op":"write","path":".env","content":"A=1"}`, `{"kind":"change","from":"worktree","signals":{"files_touched":20,"touches_lockfile":true}}`,
		`{"kind":"tool","server":"db","tool":"query","arguments":{"sql":"DROP TABLE users"}}`,
	}
	cmd := p.Command(testkit.Binary(t), "check", "--batch", "--explain")
	cmd.Stdin = strings.NewReader(strings.Join(actions, "\n"))
	out, err := cmd.Output()
	decisions := slices.Collect(bytes.Lines(out))
	if err != nil || len(decisions) != len(actions) {
		t.Fatalf("%v\n%s", err, out)
	}
	action, decision := compile(t, "action"), compile(t, "decision")
	for i := range actions {
		mustNeed(t, action, []byte(actions[i]), "kind")
		mustNeed(t, decision, decisions[i], "verdict", "reasons")
	}
}

func TestTheBuiltInPacksAreValid(t *testing.T) {
	packs, _ := filepath.Glob(filepath.Join(testkit.Root(), "policy", "packs", "*.yaml"))
	if len(packs) == 0 {
		t.Fatal("no packs")
	}
	schema := compile(t, "policy")
	for _, pack := range packs {
		text, err := os.ReadFile(pack)
		var value any
		if err == nil {
			err = yaml.Unmarshal(text, &value)
		}
		if err == nil {
			err = schema.Validate(value)
		}
		if err != nil {
			t.Errorf("%s: %v", pack, err)
		}
	}
}

func TestBrokenSamplesAreRefused(t *testing.T) {
	for name, samples := range map[string][]string{
		"action": {`{"kind":"shell"}`, `{"kind":"shell","command":"ls","Command":"rm"}`, `{"kind":"file","op":"write"}`,
			`{"kind":"change"}`, `{"kind":"change","from":"HEAD"}`, `{"kind":"change","signals":{"files_touched":-1}}`},
		"decision":       {`{"verdict":"MAYBE","reasons":[]}`, `{"verdict":"BLOCK","reasons":[]}`},
		"receipt":        {`{"receipt_id":"gr_1","plan_hash":"plan_0123456789ab","nonce":"n","scope":"this_call_only"}`},
		"ledger-entry":   {`{"v":1,"seq":0,"time":"2026-01-01T00:00:00.000Z","event":"gate.paused"}`, `{"v":1,"seq":1,"time":"noon","event":"gate.paused"}`},
		"policy":         {`{"rule":[]}`, `{"rules":[{"id":"a"}]}`, `{"rules":[{"id":"a","command":"x","verdict":"allow"}]}`, `{"change":{"confirm_files":0}}`},
		"assess.request": {`{"signals":{"files_touched":"40"}}`, `{"signals":{},"confirm":{"mode":"YES"}}`},
	} {
		schema := compile(t, name)
		for _, sample := range samples {
			if !json.Valid([]byte(sample)) || validate(schema, []byte(sample)) == nil {
				t.Errorf("%s accepts %s", name, sample)
			}
		}
	}
}

// A field that no sample happens to use must not go undescribed.
func TestSchemasHaveTheFieldsOfTheirTypes(t *testing.T) {
	for name, value := range map[string]any{
		"action": assess.Action{}, "ledger-entry": ledger.Entry{},
		"decision#/$defs/reason": assess.Reason{}, "decision#/$defs/item": assess.Item{}, "decision#/properties/change": assess.Change{},
		"policy": policy.File{}, "policy#/$defs/rule": policy.Rule{}, "policy#/$defs/program": policy.Program{}, "policy#/$defs/allow": policy.Allow{},
		"policy#/properties/change": policy.Change{}, "policy#/properties/confirm": policy.Confirm{}, "policy#/properties/scratch": policy.Scratch{},
		"policy#/properties/receipts": policy.Receipts{}, "policy#/properties/protect": policy.Protect{},
		"policy#/$defs/rule/properties/examples": policy.Examples{},
	} {
		var fields []string
		for field := range reflect.TypeOf(value).Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json")+field.Tag.Get("yaml"), ","); key != "" && key != "-" {
				fields = append(fields, key)
			}
		}
		slices.Sort(fields)
		if described := slices.Sorted(maps.Keys(compile(t, name).Properties)); !slices.Equal(described, fields) {
			t.Errorf("%s describes %q, but %T has %q", name, described, value, fields)
		}
	}
}

func TestTheValidatorIsNotShipped(t *testing.T) {
	cmd := exec.Command("go", "list", "-deps", "./cmd/...")
	cmd.Dir = testkit.Root()
	if out, err := cmd.Output(); err != nil || bytes.Contains(out, []byte("santhosh-tekuri")) {
		t.Errorf("its start-up work would slow every hook (%v)", err)
	}
}
