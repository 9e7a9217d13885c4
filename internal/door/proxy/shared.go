package proxy

import (
	"encoding/json"
	"errors"
	"maps"
	"strconv"
	"sync"

	"github.com/interlock/interlock/internal/text/canon"
)

// A shared is the one child that serves all HTTP requests that have no session.
// Their callers choose ids and progress tokens without knowing of each other, so
// each request travels under a number of the proxy's, and gets its own back.
// The child starts with the first request, and again after it exits.
type shared struct {
	proxy   *Proxy
	catalog *catalog

	mu      sync.Mutex
	child   *child
	closed  bool
	last    int
	tickets map[string]ticket // by the proxy's number
}

type ticket struct {
	s *session
	r *request
}

// A lane is one session's way to the shared child.
type lane struct {
	*shared
	s *session
}

func (l lane) send(f frame, rs []*request) error {
	if f.batch {
		return &unsentError{errors.New("a batch needs a session: send initialize first")}
	}
	if len(rs) == 0 {
		// Without a session, nothing ties a notification or response to its caller.
		return nil
	}
	child, number, err := l.enter(ticket{l.s, rs[0]})
	if err != nil {
		return &unsentError{err}
	}
	m := f.messages[0]
	if m.meta("progressToken") != nil {
		m = m.withParams(canon.With(m.params, "_meta", canon.With(m.param("_meta"), "progressToken", number)))
	}
	return child.send(frame{raw: canon.With(m.raw, "id", number)}, nil)
}

func (h *shared) enter(t ticket) (_ *child, number json.RawMessage, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, nil, errClosed
	}
	if h.child == nil {
		if h.child, err = startChild(&h.proxy.Config, h); err != nil {
			return nil, nil, err
		}
	}
	h.last++
	number = strconv.AppendInt(nil, int64(h.last), 10)
	h.tickets[string(number)] = t
	return h.child, number, nil
}

// close cancels what the lane's caller left unanswered.
func (l lane) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for number, t := range l.tickets {
		if t.s == l.s {
			delete(l.tickets, number)
			go func(c *child) { _ = c.send(single(cancellation([]byte(number), "the client hung up")), nil) }(l.child)
		}
	}
}

func (h *shared) fromServer(data []byte, _ *request) {
	if data = trim(data); len(data) == 0 {
		return
	}
	f, err := parseServer(data)
	if err != nil {
		h.proxy.logf("%v", err)
		h.sawJunk(err, string(brokenAnswer(data)))
		return
	}
	for _, m := range f.messages {
		if m.method == methodToolsChanged {
			h.catalog.expire()
		}
		if t, ok := h.owner(m); ok {
			t.s.relay(single(restore(m, t.r)), t.r)
		}
	}
}

func (h *shared) sawJunk(err error, meantFor string) {
	for number, t := range h.waiting() {
		if number == meantFor {
			t.s.fail(t.r, err)
		} else {
			t.s.noteJunk(err)
		}
	}
}

func (h *shared) waiting() map[string]ticket {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.tickets)
}

// owner finds the request that m belongs to. A message that does not say goes
// to the only request in progress, and otherwise to nobody, rather than to the
// wrong caller.
func (h *shared) owner(m *message) (t ticket, ok bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m.method == "" {
		t, ok = h.tickets[string(m.id)]
		delete(h.tickets, string(m.id))
		return t, ok
	}
	for _, number := range []json.RawMessage{m.meta(metaSubscription), m.param("progressToken"), m.param("requestId")} {
		if number != nil {
			t, ok = h.tickets[string(number)]
			return t, ok
		}
	}
	running := 0
	for _, other := range h.tickets {
		if other.r.method != methodListen {
			t = other
			running++
		}
	}
	return t, running == 1
}

// restore puts r's own id and progress token back into a message about it.
func restore(m *message, r *request) *message {
	if m.method == "" {
		c := *m
		if meta := canon.Member(m.result, "_meta"); r.method == methodListen && canon.Member(meta, metaSubscription) != nil {
			c.raw = canon.With(c.raw, "result", canon.With(m.result, "_meta", canon.With(meta, metaSubscription, r.id)))
		}
		c.raw, c.id = canon.With(c.raw, "id", r.id), r.id
		return &c
	}
	switch {
	case m.meta(metaSubscription) != nil:
		return m.withParams(canon.With(m.params, "_meta", canon.With(m.param("_meta"), metaSubscription, r.id)))
	case m.param("progressToken") != nil:
		return m.withParams(canon.With(m.params, "progressToken", r.meta("progressToken")))
	case m.param("requestId") != nil:
		return m.withParams(canon.With(m.params, "requestId", r.id))
	}
	return m
}

func (h *shared) serverGone(cause error) {
	h.mu.Lock()
	tickets, expected := h.tickets, h.closed
	h.child, h.tickets = nil, map[string]ticket{}
	h.mu.Unlock()
	if !expected {
		h.proxy.logf("%v", cause)
	}
	h.catalog.expire()
	for _, t := range tickets {
		t.s.fail(t.r, cause)
	}
}

func (h *shared) shutDown() {
	h.mu.Lock()
	child := h.child
	h.closed = true
	h.mu.Unlock()
	if child != nil {
		child.close()
	}
}
