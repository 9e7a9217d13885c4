package proxy

import (
	"testing"
	"time"
)

func TestNoQuestionReachesTheClientWhileAway(t *testing.T) {
	r := newRig(t).stdio().handshake(canElicit)
	_, err := r.config.Gate.Away(t.Context(), time.Hour)
	must(t, err)
	risky := call(1, "run", "risky")
	r.client.say(risky)
	reply := r.client.hear(`"isError":true`, "is away", "carry on")

	r.server.say(`{"jsonrpc":"2.0","id":7,"method":"elicitation/create","params":{"message":"Which one?"}}`)
	r.server.hearExactly(`{"jsonrpc":"2.0","id":7,"result":{"action":"cancel"}}`)

	r.client.say(stateless(call(2, "run", "safe"), canElicit))
	r.server.answer(r.server.hear(`"safe"`), `{"resultType":"input_required","inputRequests":{"q":{"method":"elicitation/create"}}}`)
	r.client.hear(`"isError":true`, "a question for the user")
	r.quiet()

	r.approve(reply)
	r.passes(risky)
}
