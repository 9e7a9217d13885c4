package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/testkit"
)

// One version in which the server asks, and one in which the client calls again.
var versions = []string{"2025-06-18", "2026-07-28"}

var yes = &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}

// A person answers a client's forms, and keeps the questions.
type person struct {
	asked  []string
	answer func() (*mcp.ElicitResult, error)
}

func (p *person) says(result *mcp.ElicitResult) {
	p.answer = func() (*mcp.ElicitResult, error) { return result, nil }
}

func (p *person) client(version string) tooltest.Client {
	return tooltest.Client{Version: version, Options: &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			p.asked = append(p.asked, req.Params.Message)
			return p.answer()
		},
	}}
}

func TestExecuteAsksThePerson(t *testing.T) {
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			p, user := testkit.NewProject(t), new(person)
			s := user.client(version).Serve(t, p)
			p.Write("src/app.js", "an hour's work\n")
			reset := shell("git reset --hard")
			confirm := ask(t, s, reset).is("REQUIRE_CONFIRM").confirm()
			if user.asked != nil {
				t.Fatal("a plain assessment interrupted the person")
			}

			for _, refusal := range []*mcp.ElicitResult{
				{Action: "decline"}, {Action: "cancel"}, {Action: "accept"}, {Action: "accept", Content: map[string]any{"approve": false}},
			} {
				user.says(refusal)
				ask(t, s, reset, confirm).rejected("CONFIRMATION_DECLINED").says("interlock approve gr_")
			}

			user.answer = func() (*mcp.ElicitResult, error) {
				p.Write("src/app.js", "more work, done while the question was open\n")
				return yes, nil
			}
			confirm = ask(t, s, reset, confirm).rejected("STALE_RECEIPT_OR_PLAN_CHANGED").confirm()

			user.says(yes)
			ask(t, s, reset, confirm).is("ALLOW").want("+.confirmed_by", "person")
			ask(t, s, reset, confirm).rejected("REPLAY_DETECTED")
			if len(user.asked) != 6 || !strings.Contains(user.asked[0], "git reset --hard") || !strings.Contains(user.asked[0], "src/app.js") {
				t.Errorf("the person was asked %q", user.asked)
			}
			if log := verifiedLog(t, p); strings.Count(log, `"execute.accepted"`) != 1 || !strings.Contains(log, `"how":"elicitation"`) {
				t.Errorf("the ledger has:\n%s", log)
			}
		})
	}
}

func TestAClientThatFailsToAskReleasesNothing(t *testing.T) {
	user := &person{answer: func() (*mcp.ElicitResult, error) { return nil, errors.New("no display") }}
	s := user.client(versions[0]).Serve(t, testkit.NewProject(t))
	ask(t, s, tenFiles, ask(t, s, tenFiles).confirm()).rejected("CONFIRMATION_DECLINED")
}

func TestAnAnswerToNoQuestionReleasesNothing(t *testing.T) {
	user := new(person)
	s := user.client(versions[1]).Serve(t, testkit.NewProject(t))
	result, err := s.CallTool(t.Context(), &mcp.CallToolParams{
		Name: "assess", Arguments: json.RawMessage("{" + tenFiles + "," + ask(t, s, tenFiles).confirm() + "}"),
		RequestState: "guessed", InputResponses: mcp.InputResponseMap{"interlock": yes},
	})
	if err != nil || !result.IsError {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestPolicyCanRequireAPerson(t *testing.T) {
	p, s := serve(t)
	setPolicy(t, p, "confirm: {by: person}")
	first := ask(t, s, tenFiles)
	ask(t, s, tenFiles, first.confirm()).rejected("PERSON_REQUIRED").says("interlock approve gr_")

	p.Setenv()
	g := tooltest.Gate(t, gate.Options{})
	waiting, err := g.Review(t.Context(), first.get("guardrail.receipt.receipt_id"))
	if err == nil {
		_, err = g.Approve(t.Context(), waiting)
	}
	if err != nil {
		t.Fatal(err)
	}
	ask(t, s, tenFiles, first.confirm()).is("ALLOW").want("+.confirmed_by", "person")
}

func TestARaisedToolAsksAtOnce(t *testing.T) {
	p, user := testkit.NewProject(t), new(person)
	setPolicy(t, p, "rules: [{id: t.ask, server: interlock, tool: plan}]")
	for _, version := range versions {
		s := user.client(version).Serve(t, p)
		user.says(&mcp.ElicitResult{Action: "decline"})
		call(t, s, "plan", "{}").want("guardrail.executed", "false", "next_actions", "")
		user.says(yes)
		call(t, s, "plan", "{}").says("next_actions")
	}
}

func TestPolicyCanRaiseAssessItself(t *testing.T) {
	p, s := serve(t)
	setPolicy(t, p, "rules: [{id: t.ask, server: interlock, tool: assess}]")
	first := ask(t, s, shell("ls")).is("REQUIRE_CONFIRM").says("t.ask")
	ask(t, s, shell("pwd"), first.confirm()).rejected("STALE_RECEIPT_OR_PLAN_CHANGED")
	ask(t, s, shell("ls"), first.confirm()).is("ALLOW")
	ask(t, s, tenFiles).is("REQUIRE_CONFIRM").says("10 files")
	ask(t, s, shell("rm -rf /")).is("BLOCK")
}
