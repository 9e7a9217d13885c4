package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/testkit"
)

type note struct {
	Title string          `json:"title" jsonschema:"What it is about"`
	Extra json.RawMessage `json:"extra,omitempty"`
	Tags  []string        `json:"tags,omitempty"`
}

// keeper returns a tool that appends to kept, and fails or panics when its title says to.
func keeper(spec tool.Spec, kept *[]note) tool.Tool {
	spec.Name = "keep"
	return tool.New(spec, func(_ context.Context, call *tool.Call, in note) (note, error) {
		switch {
		case call.Entry == 0:
			return in, errors.New("the call was not recorded")
		case in.Title == "fail":
			return in, errors.New("it failed")
		case in.Title == "panic":
			panic("a bug")
		}
		*kept = append(*kept, in)
		return in, nil
	})
}

// The SDK's servers take tools through AddTool alone.
func TestOnlyThisPackageAddsTools(t *testing.T) {
	var callers []string
	err := filepath.WalkDir(testkit.Root(), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testdata") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		ast.Inspect(file, func(n ast.Node) bool {
			if use, ok := n.(*ast.SelectorExpr); ok && use.Sel.Name == "AddTool" {
				name, _ := filepath.Rel(testkit.Root(), path)
				callers = append(callers, filepath.ToSlash(name))
			}
			return true
		})
		return nil
	})
	if err != nil || strings.Join(callers, " ") != "internal/advice/tool/server.go" {
		t.Errorf("AddTool is used in %q (%v); offer tools through tool.New", callers, err)
	}
}

func TestAHandlerRunsOnlyWhenReleased(t *testing.T) {
	data := t.TempDir()
	policy := "rules:\n- {id: t.ask, server: interlock, tool: keep, arguments: {title: ask*}}\n" +
		"- {id: t.never, server: interlock, tool: keep, arguments: {title: never}, verdict: block}\n"
	if err := os.WriteFile(filepath.Join(data, "policy.yaml"), []byte(policy), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("INTERLOCK_DB", "")
	var kept []note
	session := tooltest.ConnectTo(t, tool.Options{Gate: tooltest.Gate(t, gate.Options{DataDir: data}), Cwd: t.TempDir()}, keeper(tool.Spec{}, &kept))
	call := func(arguments, want string, runs int) string {
		t.Helper()
		result, text := tooltest.Call(t, session, "keep", arguments)
		if !strings.Contains(text, want) || len(kept) != runs || result.IsError == (result.StructuredContent != nil) {
			t.Fatalf("%s: ran %d times and gave %+v:\n%s", arguments, len(kept), result, text)
		}
		return text
	}
	call(`{"title":"plain"}`, `"title": "plain"`, 1)
	call(`{"title":"never"}`, "Decision Guardrail: BLOCK", 1)
	confirm := tooltest.Confirm(t, call(`{"title":"ask"}`, "Decision Guardrail: REQUIRE_CONFIRM", 1))
	call(`{"title":"ask again","confirm":`+confirm+`}`, "STALE_RECEIPT_OR_PLAN_CHANGED", 1)
	call(`{"title":"ask","confirm":true}`, "INVALID_CONFIRM_PAYLOAD", 1)
	call(`{"confirm":`+confirm+`,"title":"ask"}`, `"title": "ask"`, 2)
	call(`{"title":"ask","confirm":`+confirm+`}`, "REPLAY_DETECTED", 2)
}

func TestArguments(t *testing.T) {
	var kept []note
	strict := tooltest.Connect(t, keeper(tool.Spec{}, &kept))
	for arguments, want := range map[string]string{
		`{}`:                        "title is required",
		`{"title":null}`:            "title is required",
		`{"title":3}`:               "title must be a string",
		`{"title":"a","tag":["x"]}`: `did you mean "tags"`,
		`{"title":"a","title":"b"}`: "duplicate key",
		`["a"]`:                     "must be an object",
		`{"title":"fail"}`:          "it failed",
		`{"title":"panic"}`:         "internal error in keep: a bug",
	} {
		if result, text := tooltest.Call(t, strict, "keep", arguments); !result.IsError || !strings.Contains(text, want) {
			t.Errorf("%s: %s; want an error with %q", arguments, text, want)
		}
	}

	lenient := tooltest.Connect(t, keeper(tool.Spec{Lenient: true, Refuse: func(err error) tool.Reply {
		return tool.Reply{Text: "refused: " + err.Error()}
	}}, &kept))
	if result, text := tooltest.Call(t, lenient, "keep", `{"title":"a","Title":"b"}`); result.IsError || !strings.HasPrefix(text, "refused: ") {
		t.Errorf("a key in another case could override what the gate saw: %s", text)
	}
	const exact = `{"z":9007199254740993,"a":1}`
	tooltest.Call(t, lenient, "keep", `{"title":"a","mine":1,"extra":`+exact+`}`)
	if len(kept) != 1 || string(kept[0].Extra) != exact {
		t.Errorf("kept %s", kept)
	}
}

func TestASecretSentAwayNeedsConfirmation(t *testing.T) {
	var kept []note
	session := tooltest.Connect(t, tool.Sending(keeper(tool.Spec{}, &kept), func(in note) string { return strings.Join(in.Tags, "") }))
	key := "ghp_" + strings.Repeat("aB3dE9", 6)
	if result, text := tooltest.Call(t, session, "keep", `{"title":"`+key+`","tags":["https://example.com"]}`); !result.IsError || strings.Contains(text, key) {
		t.Errorf("sent away: %s", text)
	}
	if result, text := tooltest.Call(t, session, "keep", `{"title":"`+key+`"}`); result.IsError || len(kept) != 1 {
		t.Errorf("kept here: %s", text)
	}
}

func TestInferredSchema(t *testing.T) {
	list, err := tooltest.Connect(t, keeper(tool.Spec{}, nil)).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(list.Tools[0].InputSchema)
	const want = `{"properties":{"extra":{"description":"any value"},"tags":{"items":{"type":"string"},"type":"array"},` +
		`"title":{"description":"What it is about","type":"string"}},"required":["title"],"type":"object"}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}
