package proxy

import (
	"encoding/json"

	"github.com/interlock/interlock/internal/advice/stop"
	"github.com/interlock/interlock/internal/text/canon"
)

// A server's own question would hold the agent up all night, just as the gate's would.
// While the person is away, the proxy keeps such questions from the client.

const (
	methodElicit = "elicitation/create"
	// unansweredCall is what a stateless client is told in place of the server's question.
	unansweredCall = "This call did not finish: its server has a question for the user. Do not repeat it. " + stop.CarryOn
)

// asksAbsentPerson reports whether a request from the server, with this method, is a question that nobody is there to answer.
func (p *Proxy) asksAbsentPerson(method string) bool {
	return method == methodElicit && !p.Gate.AwayUntil().IsZero()
}

// needsAbsentPerson reports whether a stateless server's result holds such a request.
func (p *Proxy) needsAbsentPerson(result json.RawMessage) bool {
	for _, request := range canon.Members(canon.Member(result, "inputRequests")) {
		if p.asksAbsentPerson(canon.Text(request, "method")) {
			return true
		}
	}
	return false
}

// dismiss tells the server that its question was closed with no choice made.
func (s *session) dismiss(question *message) {
	result := []byte(`{"action":"cancel"}`)
	s.forward(single(&message{raw: resultResponse(question.id, result), id: question.id, result: result}), nil)
}
