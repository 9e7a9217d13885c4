package detail_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
)

func TestSecretsThatOnlyTheirSurroundingsGiveAway(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"args":["login","--password","k3xw9q2z","two words"]}`: `{"args":["login","--password","MASKED_PASSWORD","two words"]}`,
		`{"argv":["mysql","-pk3xw9q2z",3]}`:                      `{"argv":["mysql","-pMASKED_PASSWORD",3]}`,
		`{"password":918273645}`:                                 `{"password":"MASKED_PASSWORD"}`,
		`{"password":{"value":"k3xw9q2z"}}`:                      `{"password":{"value":"MASKED_PASSWORD"}}`,
		`{"env":[{"value":"k3xw9q2z","name":"DB_PASSWORD"}]}`:    `{"env":[{"value":"MASKED_PASSWORD","name":"DB_PASSWORD"}]}`,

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
