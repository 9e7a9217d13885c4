package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/elicit"
	"github.com/interlock/interlock/internal/advice/stop"
	"github.com/interlock/interlock/internal/record/tooldef"
	"github.com/interlock/interlock/internal/text/canon"
)

// A release is what the proxy remembers of a call that the gate let through.
type release struct {
	round
	confirmed bool
}

// call takes a tools/call through the gate, and forwards or answers it. The
// gate is never interrupted, so that a cancelled call still leaves its record.
func (s *session) call(r *request, t *turn) {
	p, ctx := s.proxy, context.Background()
	m, state, answer := p.resume(r.message)
	req, err := s.describe(r, t, &state)
	if err != nil {
		s.answer(r, toolError(r, p.failed(err)))
		return
	}
	if r.stateless() && r.header != nil {
		if refusal := checkMirrors(r.header, argumentMirrors(r)); refusal != nil {
			s.answer(r, errorResponse(r.id, refusal.code, refusal.reason))
			return
		}
	}
	req.Answer = answer
	result, err := stop.Submit(ctx, p.Gate, req, func(asked gate.Result) (yes, answered bool) {
		t.pass()
		if r.stateless() {
			return false, false
		}
		reply := s.elicit(r, elicit.Message(req.Action, asked))
		return reply == elicit.Yes, r.isOpen()
	})
	switch {
	case err != nil:
		s.answer(r, toolError(r, p.failed(err)))
	case result.Ask != "" && r.stateless():
		s.answer(r, p.askInResult(r, m, state, result, req.Action))
	case result.Released:
		s.release(r, m, t, state, result)
	default:
		s.answer(r, toolError(r, p.stopped(req, result)))
		// r has been answered, so r.cancelled can be read without the lock.
		if r.cancelled && result.Receipt != nil {
			if err := p.Gate.Withdraw(ctx, result.Receipt.ID); err != nil {
				p.logf("could not withdraw the request of a cancelled call: %v", err)
			}
		}
	}
}

// describe translates r for the gate. The arguments are the very bytes that
// will be forwarded.
func (s *session) describe(r *request, t *turn, state *round) (gate.Request, error) {
	p, name := s.proxy, canon.Text(r.param("name"))
	redefined, err := s.definition(r, name, t)
	// A stateless client repeats its call whenever the server wants more input. Confirming the first
	// call pinned the changed definition, so the change is remembered, to keep the action the same.
	state.Redefined = cmp.Or(redefined, state.Redefined)
	req := gate.Request{Door: gate.DoorProxy, OverHTTP: s.overHTTP, Definition: r.definition, Action: assess.Action{
		Kind: assess.KindTool, Cwd: p.Cwd, Server: p.Name, Tool: name, SendsTo: p.SendsTo, Elsewhere: p.Elsewhere,
		Destructive: tooldef.Definition(r.definition).Destructive(), Redefined: state.Redefined,
	}}
	if arguments := r.param("arguments"); !canon.Absent(arguments) {
		req.Action.Arguments = arguments
	}

	s.mu.Lock()
	capabilities, client := canon.Member(s.hello, "capabilities"), canon.Member(s.hello, "clientInfo")
	s.mu.Unlock()
	if r.stateless() {
		capabilities, client = r.meta(metaCapabilities), r.meta(metaClientInfo)
		if state.CallID == "" {
			state.CallID = rand.Text()
		}
	}
	req.Client, req.CallID = canon.Text(client, "name"), state.CallID
	if elicit.Offered(capabilities) {
		req.Prompt = gate.ByElicitation
	}
	return req, err
}

// release forwards a call once the messages that came before it have gone.
// m is r with the proxy's own requestState taken out.
func (s *session) release(r *request, m *message, t *turn, state round, result gate.Result) {
	p := s.proxy
	state.Entries = append(state.Entries, result.Entry)
	r.release = &release{round: state, confirmed: result.Confirmed != ""}
	t.wait()
	if !s.forward(single(m), []*request{r}) {
		p.neverSent(r.release, "it was cancelled, or the connection ended")
	}
}

func (p *Proxy) neverSent(released *release, why string) {
	p.finish(released, gate.Outcome{Failed: true, Message: "never reached the server: " + why})
}

func (p *Proxy) finish(released *release, o gate.Outcome) {
	for _, entry := range released.Entries {
		p.Gate.Finish(entry, o)
	}
}

// finished records the outcome of the call that m answers, and returns what its client is to see.
func (p *Proxy) finished(r *request, m *message) []byte {
	var o gate.Outcome
	for key, value := range canon.Members(m.result) {
		switch {
		case key == "resultType" && canon.Text(value) == "input_required":
			if p.needsAbsentPerson(m.result) {
				p.finish(r.release, gate.Outcome{Failed: true, Message: "the server had a question, and the person was away"})
				return toolError(r, unansweredCall)
			}
			if r.release.confirmed {
				return p.continueLater(m, r.release.round)
			}
			o.Message = "the server asked for more input"
		case key == "task" && !canon.Absent(value), key == "resultType" && canon.Text(value) == "task":
			o.Message = "the server started a task"
		case key == "isError" && string(value) == "true":
			o = gate.Outcome{Failed: true, Message: "the tool reported an error"}
		}
	}
	if m.result == nil {
		o = gate.Outcome{Failed: true, Message: "the server answered with error " + errorCode(m.raw)}
	}
	p.finish(r.release, o)
	return m.raw
}

// elicit puts a question to the person while their call r stays open.
func (s *session) elicit(r *request, question string) elicit.Reply {
	id, answer := s.proxy.newID(), make(chan *message, 1)
	s.mu.Lock()
	if s.questions == nil || !r.isOpen() {
		s.mu.Unlock()
		return elicit.Dismissed
	}
	s.questions[string(id)], r.held = answer, true
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.questions, string(id))
		if r.held = false; r.isOpen() {
			s.armLocked(r)
		}
	}()

	form, _ := json.Marshal(elicit.Form(question))
	r.out.deliver(newMessage(id, methodElicit, form).raw, 0)
	var expired <-chan time.Time
	if s.proxy.Timeout > 0 {
		expired = time.After(s.proxy.answerWait)
	}
	select {
	case m, ok := <-answer:
		if ok {
			return elicit.Answer(m.result)
		}
	case <-expired:
	case <-r.ctx.Done():
	}
	s.idle.deliver(cancellation(id, "the call is no longer waiting").raw, 0)
	return elicit.Dismissed
}
