package tool

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/elicit"
	"github.com/interlock/interlock/internal/advice/stop"
)

// FirstStateless is the first protocol version in which a server cannot send a
// request: it returns its question, and the client calls again with the answer.
const FirstStateless = "2026-07-28"

// submit puts a request to the gate, and to the person if the gate wants that. It
// returns the gate's result, or else the question to return to the client.
func submit(ctx context.Context, g *gate.Gate, req *mcp.CallToolRequest, request gate.Request, mayAsk bool) (gate.Result, *mcp.CallToolResult, error) {
	request.Client = clientName(req)
	if mayAsk && elicit.Offered(wire(req.ClientCapabilities())) {
		request.Prompt = gate.ByElicitation
	}
	if state := req.Params.RequestState; state != "" {
		request.Answer = &gate.Answer{State: state, Yes: isYes(req.Params.InputResponses[elicit.Key])}
	}
	form := func(r gate.Result) *mcp.ElicitParams { return elicit.Form(elicit.Message(request.Action, r)) }
	result, err := stop.Submit(ctx, g, request, func(r gate.Result) (yes, answered bool) {
		if version, _ := req.Params.Meta[mcp.MetaKeyProtocolVersion].(string); version >= FirstStateless {
			return false, false
		}
		reply, _ := req.Session.Elicit(ctx, form(r)) // a client that fails to ask has not said yes
		return isYes(reply), true
	})
	if err != nil || result.Ask == "" {
		return result, nil, err
	}
	return result, &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{elicit.Key: form(result)}, RequestState: result.Ask}, nil
}

// clientName avoids ClientInfo where it can, which encodes and decodes _meta again on every call.
func clientName(req *mcp.CallToolRequest) string {
	if sent, ok := req.Params.Meta[mcp.MetaKeyClientInfo].(map[string]any); ok {
		name, _ := sent["name"].(string)
		return name
	}
	if client := req.ClientInfo(); client != nil {
		return client.Name
	}
	return ""
}

func isYes(reply mcp.InputResponse) bool { return elicit.Answer(wire(reply)) == elicit.Yes }

// wire turns what the SDK has decoded back into JSON, or into nothing if it cannot.
func wire(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}
