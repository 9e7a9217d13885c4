package detail_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
)

func TestSecretsThatOnlyTheirSurroundingsGiveAway(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"args":["login","--password","k3xw9q2z","two words"]}`:  `{"args":["login","--password","MASKED_PASSWORD","two words"]}`,
		`{"argv":["mysql","-pk3xw9q2z",3]}`:                       `{"argv":["mysql","-pMASKED_PASSWORD",3]}`,
		`{"password":918273645}`:                                  `{"password":"MASKED_PASSWORD"}`,
		`{"password":{"value":"k3xw9q2z"}}`:                       `{"password":{"value":"MASKED_PASSWORD"}}`,
		`{"env":[{"value":"k3xw9q2z","name":"DB_PASSWORD"}]}`:     `{"env":[{"value":"MASKED_PASSWORD","name":"DB_PASSWORD"}]}`,
		`{"command":"mysql","args":["-pk3xw9q2z"]}`:               `{"command":"mysql","args":["-pMASKED_PASSWORD"]}`,
		`{"argv":["npm","config","set","_authToken","k3xw9q2z"]}`: `{"argv":["npm","config","set","_authToken","MASKED_TOKEN"]}`,
		`{"headers":{"Cookie":"sid=k3xw9q2z"}}`:                   `{"headers":{"Cookie":"MASKED_SECRET"}}`,
		`{"cookies":[{"name":"sid","value":"k3xw9q2z"}]}`:         `{"cookies":[{"name":"sid","value":"MASKED_SECRET"}]}`,
		`{"secrets":{"MAILER":"k3xw9q2z"}}`:                       `{"secrets":{"MAILER":"MASKED_SECRET"}}`,
		`{"element":"Password field","text":"k3xw9q2z"}`:          `{"element":"Password field","text":"MASKED_PASSWORD"}`,
		`{"selector":"#password","value":"k3xw9q2z"}`:             `{"selector":"#password","value":"MASKED_PASSWORD"}`,

		`{"title":"Reset the password","body":"It is refused"}`:   "",
		`{"args":["rm","-rf","","my files"],"max_tokens":100000}`: "",
		`{"env":[{"name":"REGION","value":"eu-west-1"}]}`:         "",
	} {
		got := detail.New(assess.Action{Arguments: []byte(arguments)}, assess.Facts{}, assess.Decision{}, "")
		if got.Masked != (want != "") || want == "" && string(got.Action.Arguments) != arguments || want != "" && string(got.Action.Arguments) != want {
			t.Errorf("%s is stored as %s", arguments, got.Action.Arguments)
		}
	}
}

func TestASecretVariableStaysMaskedWhereItIsExpanded(t *testing.T) {
	const path = "/srv/k3xw9q2z/releases"
	facts := assess.Facts{Found: []assess.Fact{{Need: assess.Need{Path: path}}}}
	d := assess.Decision{Reasons: []assess.Reason{{Message: "would delete " + path}}, Effects: []assess.Effect{{Target: path}}}
	for _, command := range []string{
		`export D=releases DB_PASSWORD=k3xw9q2z; rm -rf /srv/$DB_PASSWORD/$D`,
		`DB_PASSWORD='k3xw9q2z' && rm -rf "/srv/${DB_PASSWORD}/releases"`,
	} {
		a := assess.Action{Command: command}
		stored, err := detail.New(a, facts, d, "").Encode()
		if shown := detail.Mask(a, d).Reasons[0].Message; err != nil || strings.Contains(string(stored), "k3xw9q2z") ||
			shown != "would delete /srv/MASKED_PASSWORD/releases" {
			t.Errorf("shown as %q, and stored as %s, %v", shown, stored, err)
		}
	}
}

func TestAToolThatStoresASecretHasItsValueMasked(t *testing.T) {
	for tool, want := range map[string]string{"create_repo_secret": "MASKED_SECRET", "set_variable": "k3xw9q2z"} {
		a := assess.Action{Tool: tool, Arguments: []byte(`{"name":"MAILER","value":"k3xw9q2z"}`)}
		if got := detail.New(a, assess.Facts{}, assess.Decision{}, "").Action.Arguments; string(got) != `{"name":"MAILER","value":"`+want+`"}` {
			t.Errorf("%s is stored with %s", tool, got)
		}
	}
}

func TestASecretStaysMaskedWhereAMessageQuotesIt(t *testing.T) {
	a := assess.Action{Command: `gh secret set A --body "two words" && PGPASSWORD=postgres dropdb postgres`}
	d := assess.Decision{Reasons: []assess.Reason{{Message: "would delete: gh secret set A --body two words, dropdb postgres"}}}
	if shown := detail.Mask(a, d).Reasons[0].Message; shown != "would delete: gh secret set A --body MASKED_SECRET, dropdb postgres" {
		t.Errorf("shown as %q", shown)
	}
}
