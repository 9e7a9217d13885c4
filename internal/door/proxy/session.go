package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/interlock/interlock/internal/text/canon"
)

// An upstream carries frames to the server.
type upstream interface {
	// send delivers f, which holds the requests rs.
	send(f frame, rs []*request) error
	close()
}

// An outlet carries messages to the client.
type outlet interface {
	// deliver sends data, which settles that many requests. A request that needs
	// no answer is settled with nil data. It reports false if the client is gone.
	deliver(data []byte, settles int) bool
}

// A request is a message that awaits its answer.
type request struct {
	*message
	key    string
	out    outlet        // nil in the proxy's own requests,
	reply  chan *message // which are answered here
	header http.Header   // if it came over HTTP
	order  int
	listed func()          // in a tools/list, from [catalog.listBegins]
	ctx    context.Context // ends when no answer is wanted any more
	stop   context.CancelFunc

	// These are set before the request is forwarded.
	definition json.RawMessage // of the tool that it calls
	release    *release

	// These are guarded by the session's lock.
	timer     *time.Timer
	held      bool // it waits for a person
	forwarded bool
	cancelled bool
}

func (r *request) isOpen() bool { return r.ctx.Err() == nil }

// A session joins one client to one connection to the server.
type session struct {
	proxy    *Proxy
	up       upstream
	idle     outlet // takes messages that belong to no request
	catalog  *catalog
	overHTTP bool
	ended    chan struct{}
	working  sync.WaitGroup // the calls that are using the gate

	mu         sync.Mutex
	cause      error                    // why it ended
	open       map[string]*request      // by idKey
	serverAsks map[string]time.Time     // the server's requests that the client has yet to answer, and when each came
	questions  map[string]chan *message // likewise the proxy's own
	requests   int
	hello      []byte        // the parameters of initialize
	junk       error         // what the server has printed since its latest message
	drained    chan struct{} // closed when nothing is left to wait for
}

func (p *Proxy) newSession(idle outlet, tools *catalog, overHTTP bool) *session {
	return &session{
		proxy: p, idle: idle, catalog: tools, overHTTP: overHTTP,
		ended:      make(chan struct{}),
		open:       map[string]*request{},
		serverAsks: map[string]time.Time{},
		questions:  map[string]chan *message{},
	}
}

// connect gives the session a connection of its own.
func (s *session) connect() (err error) {
	if s.proxy.URL != nil {
		s.up = newRemote(s)
		return nil
	}
	s.up, err = startChild(&s.proxy.Config, s)
	return err
}

// A turn is a frame's place in the order of forwarding. Calls are assessed at
// the same time, but reach the server in the order that the client sent them.
// The zero turn is unordered.
type turn struct {
	previous <-chan struct{}
	mine     chan struct{}
}

func (t *turn) wait() {
	if t.previous != nil {
		<-t.previous
	}
}

// pass lets the next frame go. It may be called more than once.
func (t *turn) pass() {
	if t.mine != nil {
		t.wait()
		close(t.mine)
		t.mine = nil
	}
}

// accept notes what a screened frame from the client opens, answers or cancels,
// and returns the rest of the work. It never waits for the server or the gate,
// so that a client's answers flow while its calls are held. Each request in f is
// settled on out exactly once.
func (s *session) accept(f frame, out outlet, header http.Header) (carry func(*turn)) {
	opened, err := s.register(f, out, header)
	if err != nil {
		return func(*turn) { refuse(f, out, err) }
	}
	if !s.notice(f) {
		return func(*turn) {}
	}
	return func(t *turn) {
		switch first := f.messages[0]; {
		case first.method == methodCall:
			defer s.working.Done()
			s.call(opened[0], t)
			return
		case first.method != "":
			t.wait()
		}
		s.forward(f, opened)
	}
}

func refuse(f frame, out outlet, err error) {
	code := codeInternal
	if r, ok := errors.AsType[*refusal](err); ok {
		code = r.code
	}
	var responses [][]byte
	for _, m := range f.messages {
		if m.isRequest() {
			responses = append(responses, errorResponse(m.id, code, err.Error()))
		}
	}
	switch {
	case responses == nil:
	case f.batch:
		out.deliver(array(responses), len(responses))
	default:
		out.deliver(responses[0], 1)
	}
}

// register opens all the requests in f, or none.
func (s *session) register(f frame, out outlet, header http.Header) ([]*request, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cause != nil {
		return nil, s.cause
	}
	var opened []*request
	for _, m := range f.messages {
		if !m.isRequest() {
			continue
		}
		r := &request{message: m, key: idKey(m.id), out: out, header: header}
		if s.open[r.key] != nil {
			for _, r := range opened {
				s.removeLocked(r)
			}
			return nil, &refusal{codeInvalidRequest, "the id " + r.key + " belongs to a request that is still open"}
		}
		s.addLocked(r)
		opened = append(opened, r)
		switch m.method {
		case methodInitialize:
			s.hello = m.params
		case methodList:
			r.listed = s.catalog.listBegins()
		case methodCall:
			s.working.Add(1)
		}
	}
	return opened, nil
}

func (s *session) addLocked(r *request) {
	s.requests++
	r.order = s.requests
	r.ctx, r.stop = context.WithCancel(context.Background())
	s.open[r.key] = r
	s.armLocked(r)
}

// remove closes r and reports whether it was open. Only the caller that gets
// true may answer it.
func (s *session) remove(r *request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.removeLocked(r)
}

func (s *session) removeLocked(r *request) bool {
	if s.open[r.key] != r {
		return false
	}
	delete(s.open, r.key)
	r.stop()
	if r.timer != nil {
		r.timer.Stop()
	}
	s.checkDrainedLocked()
	return true
}

// notice acts on the responses and cancellations in f, and reports whether the
// server is to see the frame.
func (s *session) notice(f frame) (forward bool) {
	for _, m := range f.messages {
		answersUs := m.method == "" && s.answered(m)
		cancelledHere := m.method == methodCancelled && s.cancel(m)
		if !answersUs && !cancelledHere {
			forward = true
		}
	}
	return forward
}

// answered takes a response from the client, and reports whether it was to the proxy.
func (s *session) answered(m *message) bool {
	key := idKey(m.id)
	s.mu.Lock()
	defer s.mu.Unlock()
	if question := s.questions[key]; question != nil {
		delete(s.questions, key)
		question <- m
	}
	if _, asked := s.serverAsks[key]; asked {
		s.askEndedLocked(key)
		return false
	}
	return strings.HasPrefix(canon.Text(m.id), s.proxy.prefix)
}

// cancel takes a cancellation from the client, and reports whether it dropped a
// call that the server has not seen.
func (s *session) cancel(m *message) bool {
	s.mu.Lock()
	r := s.open[idKey(m.param("requestId"))]
	if r == nil || r.out == nil || r.cancelled {
		s.mu.Unlock()
		return false
	}
	r.cancelled = true
	dropped := r.method == methodCall && !r.forwarded && s.removeLocked(r)
	s.checkDrainedLocked()
	s.mu.Unlock()
	r.out.deliver(nil, 1)
	return dropped
}

// forward sends f, which holds the requests rs, and reports false if they had
// all been closed, so that it was not sent.
func (s *session) forward(f frame, rs []*request) bool {
	wanted := len(rs) == 0
	s.mu.Lock()
	for _, r := range rs {
		if s.open[r.key] == r {
			r.forwarded, wanted = true, true
		}
	}
	s.mu.Unlock()
	if !wanted {
		return false
	}
	if err := s.up.send(f, rs); err != nil {
		for _, r := range rs {
			s.fail(r, err)
		}
	}
	return true
}

// answer settles r with a response that the proxy made.
func (s *session) answer(r *request, response []byte) {
	if s.remove(r) && r.out != nil && !r.cancelled {
		r.out.deliver(response, 1)
	}
}

// fail settles r with an error. A call that was forwarded gets no outcome in
// the ledger, because nobody knows it.
func (s *session) fail(r *request, err error) {
	if !s.remove(r) || r.cancelled {
		return
	}
	if r.out == nil {
		close(r.reply)
		return
	}
	reason := s.proxy.Name + ": " + err.Error()
	if r.method == methodCall {
		if _, unsent := errors.AsType[*unsentError](err); unsent && r.forwarded {
			s.proxy.neverSent(r.release, err.Error())
			reason += ". The call did not run"
		} else if r.forwarded {
			reason += ". The call may have run, so check before repeating it"
		}
	}
	r.out.deliver(errorResponse(r.id, codeInternal, reason), 1)
}

// An unsentError is a failure after which the server cannot have acted.
type unsentError struct{ error }

// serverGone ends the session, failing all that is open.
func (s *session) serverGone(cause error) {
	s.mu.Lock()
	if s.cause != nil {
		s.mu.Unlock()
		return
	}
	s.cause = cause
	s.mu.Unlock()
	s.failAll(cause, func(*request) bool { return true })
	close(s.ended)
}

// failAll fails the open requests that match, which is called under the lock.
func (s *session) failAll(err error, match func(*request) bool) {
	var failed []*request
	s.mu.Lock()
	for _, r := range s.open {
		if match(r) {
			failed = append(failed, r)
		}
	}
	s.mu.Unlock()
	for _, r := range failed {
		s.fail(r, err)
	}
}

var errClosed = errors.New("the proxy closed the connection to the server")

// close ends the session and its connection, and returns when both are done.
func (s *session) close() {
	s.up.close()
	s.settle()
}

// settle answers what was open when the connection was closed.
func (s *session) settle() {
	if _, own := s.up.(*child); own {
		within(2*outputWait, s.ended) // for what it printed last
	}
	s.serverGone(errClosed)
	<-s.ended
	s.working.Wait()
}

// closeWithin is close for a client that may have stopped reading. The connection
// always ends, but what is left to tell the client is abandoned after d.
func (s *session) closeWithin(d time.Duration) {
	s.up.close()
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		s.settle()
	}()
	within(d, closed)
}

// drain is for a client that will send no more. It turns away the calls that
// wait for that client's answer, and returns a channel that is closed when the
// other requests have been answered.
func (s *session) drain() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, question := range s.questions {
		close(question)
	}
	s.questions = nil
	drained := make(chan struct{})
	s.drained = drained
	s.checkDrainedLocked()
	return drained
}

func (s *session) checkDrainedLocked() {
	if s.drained == nil {
		return
	}
	for _, r := range s.open {
		if r.out != nil && !r.cancelled && r.method != methodListen {
			return
		}
	}
	close(s.drained)
	s.drained = nil
}
