package proxy

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

// TestACrowdOfCalls mixes calls, questions, cancellations and changes of the
// tool list. It is most telling under the race detector.
func TestACrowdOfCalls(t *testing.T) {
	const calls = 120
	r := newRig(t).stdio().handshake(`{"elicitation":{}}`)
	// A call's id decides its fate, and is part of its job.
	const allowed, blocked, confirmed, declined, cancelled, fates = 0, 1, 2, 3, 4, 5
	var (
		running sync.WaitGroup
		arrived = map[string]int{}
	)
	running.Go(func() {
		for id := range calls {
			switch id % fates {
			case allowed, cancelled:
				r.client.say(call(id, "run", fmt.Sprint("safe", id)))
			case blocked:
				r.client.say(call(id, "never", ""))
			case confirmed:
				r.client.say(call(id, "run", fmt.Sprint("risky-yes", id)))
			case declined:
				r.client.say(call(id, "run", fmt.Sprint("risky-no", id)))
			}
			if id%fates == cancelled {
				r.client.say(string(cancellation(fmt.Append(nil, id), "").raw))
			}
		}
	})
	running.Go(func() {
		for line := range r.server.lines {
			switch at(line, "method") {
			case `"ping"`:
				return
			case `"tools/call"`:
				arrived[at(line, "id")]++
				r.server.say(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
				r.server.answer(line, `{"content":[]}`)
			}
		}
	})
	answers := map[int]int{}
	for owed := calls - calls/fates; owed > 0; {
		switch line := r.client.hear(); at(line, "method") {
		case `"elicitation/create"`:
			r.client.answer(line, strings.Replace(yes, "true", fmt.Sprint(strings.Contains(line, "risky-yes")), 1))
		case "":
			id := decode[int](t, at(line, "id"))
			if answers[id]++; id%fates != cancelled {
				owed--
			}
		}
	}
	r.client.say(`{"jsonrpc":"2.0","id":"end","method":"ping"}`)
	running.Wait()
	for id := range calls {
		got, want := arrived[fmt.Sprint(id)], 0
		switch id % fates {
		case allowed, confirmed:
			want = 1
		case cancelled:
			want = min(got, 1)
		}
		if got != want || answers[id] > 1 {
			t.Errorf("call %d reached the server %d times, want %d; it got %d answers", id, got, want, answers[id])
		}
	}
}
