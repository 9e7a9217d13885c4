// Package elicit asks a person to confirm an action through their MCP client.
//
// Only one answer is a yes: the form accepted with its required boolean true.
// Some hosts accept a form that has no fields without showing it, and others
// decline or cancel when nobody is there (TestOnlyAnExplicitYesCounts).
package elicit

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/text/canon"
)

// Key names our question among a result's inputRequests and a call's inputResponses.
const Key = "interlock"

const field = "approve"

// Form returns the yes-or-no question. The field has no default, because a
// client may fill in defaults unasked.
func Form(message string) *mcp.ElicitParams {
	return &mcp.ElicitParams{
		Mode:    "form",
		Message: message,
		RequestedSchema: json.RawMessage(`{"type":"object","properties":{"` + field +
			`":{"type":"boolean","title":"Allow this once"}},"required":["` + field + `"]}`),
	}
}

// A Reply is what came back from a [Form].
type Reply int

// Only Yes releases anything.
const (
	Dismissed Reply = iota // cancelled, failed or not understood
	No
	Yes
)

// Answer reads an elicitation result as it came over the wire.
func Answer(result []byte) Reply {
	if canon.Check(result) != nil {
		return Dismissed
	}
	action, approve := string(canon.Member(result, "action")), string(canon.Member(result, "content", field))
	switch {
	case action == `"accept"` && approve == "true":
		return Yes
	case action == `"accept"` && approve == "false", action == `"decline"`:
		return No
	}
	return Dismissed
}

// Offered reports whether a client with these capabilities can show a form.
// One that names no mode can: forms came before modes did.
func Offered(capabilities []byte) bool {
	isObject := func(value []byte) bool { return len(value) > 0 && value[0] == '{' }
	modes := canon.Member(capabilities, "elicitation")
	return isObject(modes) && (isObject(canon.Member(modes, "form")) || !isObject(canon.Member(modes, "url")))
}
