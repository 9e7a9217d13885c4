package proxy

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/elicit"
	"github.com/interlock/interlock/internal/text/canon"
)

// A round is what the proxy keeps of a stateless call that its client is to
// repeat, with an answer for the proxy or for the server. The client holds only
// a random token that works once. The gate checks that the repeated call is the
// same action.
type round struct {
	CallID    string
	Redefined string
	Entries   []int64 // the decisions that await the call's outcome
	Ask       string  // set if the question is the proxy's own

	// State is the server's requestState. Responses is the client's input for the
	// server, set aside while the proxy asks. They are JSON, kept byte for byte.
	State, Responses []byte
}

func (m *message) stateless() bool { return canon.Text(m.meta(metaVersion)) >= statelessVersion }

func (p *Proxy) token(state round) []byte {
	kept, _ := json.Marshal(state)
	return quote(p.prefix + p.rounds.Issue(string(kept)))
}

// resume takes the proxy's own state and answer out of a call. It returns the
// call as the server is to see it. A token that is spent starts the call afresh.
func (p *Proxy) resume(m *message) (_ *message, state round, answer *gate.Answer) {
	token, ours := strings.CutPrefix(canon.Text(m.param("requestState")), p.prefix)
	if !ours {
		return m, round{}, nil
	}
	responses := m.param("inputResponses")
	if kept, ok := p.rounds.Take(token); !ok || json.Unmarshal([]byte(kept), &state) != nil {
		responses = nil
	}
	if state.Ask != "" {
		answer = &gate.Answer{State: state.Ask, Yes: elicit.Answer(canon.Member(responses, elicit.Key)) == elicit.Yes}
		responses = state.Responses
	}
	params := canon.With(canon.With(m.params, "requestState", state.State), "inputResponses", responses)
	state.Ask, state.State, state.Responses = "", nil, nil
	return m.withParams(params), state, answer
}

// askInResult returns the response that has a stateless client ask its person.
// m is the call r as the server would have seen it.
func (p *Proxy) askInResult(r *request, m *message, state round, result gate.Result, action assess.Action) []byte {
	state.Ask, state.State, state.Responses = result.Ask, m.param("requestState"), m.param("inputResponses")
	form, _ := json.Marshal(elicit.Form(elicit.Message(action, result)))
	return resultResponse(r.id, fmt.Appendf(nil,
		`{"resultType":"input_required","requestState":%s,"inputRequests":{%q:{"method":"elicitation/create","params":%s}}}`,
		p.token(state), elicit.Key, form))
}

// continueLater wraps the state of a server's request for input, so that the
// confirmed call can come back without being confirmed again.
func (p *Proxy) continueLater(response *message, state round) []byte {
	state.State = canon.Member(response.result, "requestState")
	return canon.With(response.raw, "result", canon.With(response.result, "requestState", p.token(state)))
}
