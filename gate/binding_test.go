package gate_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/store/storetest"
)

const confirmEveryCall = "rules: [{id: every.call, server: ['db*'], message: a call}]"

func (r *rig) toolCall(server, tool, arguments string) gate.Request {
	return gate.Request{Door: gate.DoorProxy, Action: assess.Action{
		Kind: assess.KindTool, Cwd: r.dir, Server: server, Tool: tool, Arguments: []byte(arguments),
	}}
}

func TestDifferentActionsNeverShareAPlan(t *testing.T) {
	r := newRig(t, storetest.SQLite(t))
	r.setPolicy(confirmEveryCall)
	token := func(last string) string { return `{"token":"ghp_` + strings.Repeat("aB3dE", 7) + last + `"}` }
	seen := map[string][3]string{}
	for _, call := range [][3]string{
		{"db", "t", `{"id":9007199254740992}`}, {"db", "t", `{"id":9007199254740993}`},
		{"db", "t", `{"id":0.1}`}, {"db", "t", `{"id":0.10000000000000000001}`},
		{"db", "t", `{"id":1}`}, {"db", "t", `{"id":"1"}`}, {"db", "t", `{"ID":1}`}, {"db", "t", `{"id":1,"ID":2}`},
		{"db", "t", `{"s":"\u00e9"}`}, {"db", "t", `{"s":"e\u0301"}`},
		{"db", "t", token("1")}, {"db", "t", token("2")},
		{"db", "t\xfe", `{}`}, {"db", "t\xff", `{}`}, {"db", "t\ufffd", `{}`},
		{"db", "xt", `{}`}, {"dbx", "t", `{}`},
	} {
		plan := r.stopped(r.toolCall(call[0], call[1], call[2]), "").PlanHash
		if other, taken := seen[plan]; taken {
			t.Errorf("%q shares a plan with %q", call, other)
		}
		seen[plan] = call
	}
	a, b := r.toolCall("db", "t", `{"a":"x","b":[1]}`), r.toolCall("db", "t", ` {"b": [1], "a": "\u0078"}`)
	b.Conversation, b.CallID, b.Client = "c", "1", "host"
	if r.stopped(a, "").PlanHash != r.stopped(b, "").PlanHash {
		t.Error("the spelling of JSON, or who asked, changed the plan")
	}
	r.verify()
}

func TestAmbiguousOrHugeActionsAreRefused(t *testing.T) {
	r := newRig(t, storetest.SQLite(t))
	for arguments, want := range map[string]string{
		`{"id":1,"id":2}`:    "id",
		`{"a":1,"\u0061":2}`: "a",
		`{"s":"\ud800"}`:     "surrogate",
		`{"a":` + strings.Repeat("[", 201) + strings.Repeat("]", 201) + `}`: "200",
		`{"a":"` + strings.Repeat("x", 8<<20) + `"}`:                        "8 MiB",
	} {
		got, err := r.Submit(t.Context(), r.toolCall("db", "t", arguments))
		if got.Released || !errors.Is(err, gate.ErrInvalidAction) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: released %t, %v", arguments, got.Released, err)
		}
	}
}

// With the same action in two stores, the hashes differ: a secret cannot be guessed from one.
func TestAPlanHashDependsOnTheKey(t *testing.T) {
	a, b := newRig(t, storetest.SQLite(t)), newRig(t, storetest.SQLite(t))
	req := a.change(gate.DoorHook, 10)
	if a.stopped(req, "").PlanHash == b.stopped(req, "").PlanHash {
		t.Error("two keys gave one plan hash")
	}
}

func TestWhereAnActionMayRunIsPartOfItsPlan(t *testing.T) {
	r := newRig(t, storetest.SQLite(t))
	r.setPolicy(confirmEveryCall)
	plan := func(folders, roots []string) string {
		req := r.toolCall("db", "t", `{}`)
		req.Action.Folders, req.Action.Roots = folders, roots
		return r.stopped(req, "").PlanHash
	}
	both := []string{r.dir, t.TempDir()}
	plain, inFolders, inRoots := plan(nil, nil), plan(both, nil), plan(nil, both)
	if plain == inFolders || plain == inRoots || inFolders == inRoots {
		t.Error("two of them share a plan")
	}
	if plan(nil, []string{r.dir}) != plain {
		t.Error("naming the project that it is in changed the plan")
	}
}
