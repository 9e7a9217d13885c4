//go:build integration

// Package engines_test checks the engines against the real programs that they stand beside.
package engines_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/advice/engine/bert"
	"github.com/interlock/interlock/internal/advice/engine/enginetest"
	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/testkit"
)

func TestMain(m *testing.M) {
	// Three Python processes import PyTorch. Let the first leave its bytecode for the others.
	os.Unsetenv("PYTHONDONTWRITEBYTECODE")
	os.Exit(m.Run())
}

// installed returns the path of something that .ci/setup/engines.sh provides.
func installed(t *testing.T, name string) string {
	path := filepath.Join(testkit.Tools("engines"), name)
	_, err := os.Stat(path)
	testkit.Require(t, err == nil, path+", from .ci/setup/engines.sh")
	return path
}

func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, &stderr)
	}
	return out
}

func serve(t *testing.T, p *testkit.Project) *mcp.ClientSession {
	transport := &mcp.CommandTransport{Command: p.Command(testkit.Binary(t), "serve", "--tools", "decide,route")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func expect(t *testing.T, s *mcp.ClientSession, name, arguments string, parts ...string) {
	t.Helper()
	result, text := tooltest.Call(t, s, name, arguments)
	for _, part := range parts {
		if result.IsError || !strings.Contains(text, part) {
			t.Fatalf("%s: want %s in:\n%.2000s", name, part, text)
		}
	}
	tooltest.CheckOutput(t, s, name, result)
}

// thousandOptions hides one option about lawns among parts.
func thousandOptions() string {
	var options []string
	for i := range 1000 {
		options = append(options, fmt.Sprintf(`"part %d"`, i))
	}
	options[617] = `"lawn mower"`
	return "[" + strings.Join(options, ",") + "]"
}

func TestDoubleSatisfiesTheOfficialClient(t *testing.T) {
	server := enginetest.New(t, enginetest.ByLabel(map[string]float64{"returns": 0.75, "accounts": 0.25, "1": 0.5, "2": 0.5, "true": 0.125}))
	node := exec.Command("node", "testdata/sdk.cjs")
	node.Env = []string{"PATH=" + os.Getenv("PATH"), "NODE_PATH=" + installed(t, "node_modules"), "TYPESAFE_BASE_URL=" + server.URL, "TYPESAFE_API_KEY=" + enginetest.Key}
	if got := string(output(t, node)); got != "returns 0.75 1.5 0.125 10 AuthenticationError\n" {
		t.Errorf("the client read: %s", got)
	}

	// Asked the same, we send what it sends.
	p := testkit.NewProject(t)
	p.Env = append(p.Env, "TYPESAFE_BASE_URL="+server.URL, "TYPESAFE_API_KEY="+enginetest.Key)
	expect(t, serve(t, p), "decide_many", `{"state":"it arrived wet","state_label":"parcel","questions":{
		"desk":{"type":"choice","instructions":"Which desk?","criteria":{"returns":"damaged goods","accounts":"invoices"}},
		"harm":{"type":"score","instructions":"How bad?","criteria":["none","some","total"]},
		"late":{"type":"noul","instructions":"Was it late?"}}}`, `"value": "returns"`)
	shape := func(c enginetest.Call) string {
		var body map[string]any
		err := json.Unmarshal(c.Body, &body)
		return fmt.Sprint(c.Path, c.Header["Authorization"], c.Header["Content-Type"], c.Header["Accept"], body, err)
	}
	if theirs, ours := shape(server.Calls()[0]), shape(server.Calls()[2]); theirs != ours {
		t.Errorf("it sent %s\nwe sent %s", theirs, ours)
	}
}

func TestVectorsMatchTheReference(t *testing.T) {
	t.Parallel()
	python, p := installed(t, "venv/bin/python"), testkit.NewProject(t)
	setup := exec.Command(testkit.Binary(t), "engine", "setup", "embedded", "--data-dir", p.Data)
	output(t, setup)
	dir := filepath.Join(p.Data, "engines", "embedded")

	texts := []string{
		"", "Refund me", "Naïve CAFÉ owners don't e-mail—they “call”: +1 (555) 010-9999…", "日本語のテキストと 한국어, Ελληνικά, русский 🙂",
		"func main() {\n\tfmt.Println(a<b, `x_y`)\u200b\u00a0}", "pneumonoultramicroscopicsilicovolcanoconiosis " + strings.Repeat("z", 120),
		strings.Repeat("A long text about gardens and rain. ", 31),
	}
	input, _ := json.Marshal(texts)
	reference := exec.Command(python, "testdata/reference.py", dir)
	reference.Stdin = bytes.NewReader(input)
	var want [][]float32
	model, err := bert.Load(dir)
	if err = cmp.Or(err, json.Unmarshal(output(t, reference), &want)); err != nil {
		t.Fatal(err)
	}
	got, err := model.Embed(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	for i, text := range texts {
		worst := 0.0
		for j := range want[i] {
			worst = max(worst, math.Abs(float64(got[i][j]-want[i][j])))
		}
		if t.Logf("%.30q differs by at most %.1e", text, worst); len(got[i]) != len(want[i]) || !(worst < 1e-5) {
			t.Fail()
		}
	}

	// No word is shared here: only the model can match these.
	expect(t, serve(t, p), "triage_options", `{"state":"the grass needs cutting","options":`+thousandOptions()+`}`, `"recommendation": "lawn mower"`, "MiniLM")
}

func TestRealLayaServe(t *testing.T) {
	t.Parallel()
	venv, p, checkpoint := installed(t, "venv"), testkit.NewProject(t), t.TempDir()
	output(t, exec.Command(filepath.Join(venv, "bin", "python"), "testdata/checkpoint.py", checkpoint))

	// Setup finds the packages in place, so it needs no network.
	private := filepath.Join(p.Data, "engines", "laya")
	if err := cmp.Or(os.MkdirAll(private, 0o700), os.Symlink(venv, filepath.Join(private, "venv"))); err != nil {
		t.Fatal(err)
	}
	p.Env = append(p.Env, "PIP_NO_INDEX=1", "HF_HUB_OFFLINE=1", "LAYA_THREADS=1")
	program := testkit.Binary(t)
	t.Cleanup(func() { output(t, p.Command(program, "engine", "stop")) })
	output(t, p.Command(program, "engine", "setup", "laya", "--from", checkpoint))

	const laya, model = `"backend": "laya"`, `"laya-rl-agent"`
	s := serve(t, p)
	expect(t, s, "decide", `{"state":"it arrived wet","options":["returns","accounts"],"act_at":0,"margin":0}`, laya, model, `"act"`)
	expect(t, s, "decide", `{"state":"`+strings.Repeat("wet ", 2000)+`","options":["returns","accounts"],"act_at":0,"margin":0}`, `"escalate"`, "truncated")
	expect(t, s, "judge", `{"state":"it arrived wet","question":"Was it damaged?"}`, laya, `"probability": 0.`)
	expect(t, s, "decide_many", `{"state":["wet"],"questions":{"harm":{"type":"score","instructions":"How bad?","criteria":["none","total"]}}}`, laya, `"kind": "score"`)
	expect(t, s, "triage_options", `{"state":"grass","options":`+thousandOptions()+`}`, laya, `"stage1_groups": 50`, `"discarded"`)
	expect(t, s, "systemone_decide_tools", `{"user_query":"run the tests"}`, `"decision_source": "model"`, `"engine": "laya"`)
	expect(t, s, "backend_status", `{}`, `"default": "laya"`, `"verified": true`)
}
