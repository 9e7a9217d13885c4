package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/text/canon"
)

// A Handler serves Streamable HTTP. Each client that sends initialize gets a
// session with a connection to the server of its own, so that none sees another's
// state. A request outside any session gets one that lasts for that request.
type Handler struct {
	proxy       *Proxy
	maxSessions int
	shared      *shared
	closing     sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*httpSession
}

// Handler returns the proxy's HTTP side, which the caller must close.
func (p *Proxy) Handler(maxSessions int) *Handler {
	return &Handler{
		proxy:       p,
		maxSessions: maxSessions,
		shared:      &shared{proxy: p, catalog: p.newCatalog(), tickets: map[string]ticket{}},
		sessions:    map[string]*httpSession{},
	}
}

// Close ends every session, and returns when their servers are gone.
func (h *Handler) Close() {
	h.mu.Lock()
	h.maxSessions = 0
	for _, s := range h.sessions {
		h.endLocked(s)
	}
	h.mu.Unlock()
	h.shared.shutDown()
	h.closing.Wait()
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	var s *httpSession
	if id := req.Header.Get(headerSession); id != "" && req.Header.Get(headerVersion) < statelessVersion {
		if s = h.enter(id); s == nil {
			reject(w, http.StatusNotFound, nil, "there is no such session: send initialize again")
			return
		}
		defer h.leave(s)
	}
	switch {
	case req.Method == http.MethodPost:
		h.post(w, req, s)
	case req.Method == http.MethodGet && s != nil:
		listen(w, req, s)
	case req.Method == http.MethodDelete && s != nil:
		h.end(s)
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", http.MethodPost)
		reject(w, http.StatusMethodNotAllowed, nil, "send MCP messages by POST; GET and DELETE need a session")
	}
}

// beginsSession reports whether f is the handshake of a protocol version that has sessions.
func beginsSession(f frame, req *http.Request) bool {
	handshake := !f.batch && f.messages[0].isRequest() && f.messages[0].method == methodInitialize
	return handshake && req.Header.Get(headerVersion) < statelessVersion
}

// listen serves a GET: the stream that Last-Event-ID names, or else the one for
// messages that belong to no request.
func listen(w http.ResponseWriter, req *http.Request, s *httpSession) {
	name, number, _ := strings.Cut(cmp.Or(req.Header.Get("Last-Event-Id"), idleStream), "-")
	after, err := strconv.Atoi(number)
	if err != nil {
		after = -1
	}
	out := s.stream(name)
	if out == nil {
		reject(w, http.StatusBadRequest, nil, "that stream has ended, and cannot be resumed")
		return
	}
	_, complete := (&responder{w: w, req: req, name: name}).run(out, after, s.ended)
	s.left(name, complete)
}

func (h *Handler) post(w http.ResponseWriter, req *http.Request, s *httpSession) {
	f, ok := h.readFrame(w, req, s)
	if !ok {
		return
	}
	out, r := &stream{}, &responder{w: w, req: req}
	for _, m := range f.messages {
		if m.isRequest() {
			out.owed++
		}
	}
	switch m := f.messages[0]; {
	case s != nil && out.owed > 0 && takesEvents(req):
		r.name = s.keep(out)
		_, complete := s.exchange(f, out, r)
		s.left(r.name, complete)
	case s != nil:
		defer out.close()
		s.exchange(f, out, r)
	case beginsSession(f, req):
		s, err := h.begin()
		if err != nil {
			h.proxy.logf("%v", err)
			reject(w, http.StatusServiceUnavailable, m.id, err.Error())
			return
		}
		defer h.leave(s)
		w.Header().Set(headerSession, s.id)
		if response, _ := s.exchange(f, out, r); canon.Member(response, "result") == nil {
			h.end(s)
		}
	default:
		s := h.proxy.newSession(&stream{closed: true}, h.shared.catalog, true)
		if s.up = (lane{h.shared, s}); h.proxy.URL != nil {
			s.up = newRemote(s)
		}
		s.exchange(f, out, r)
		s.close()
	}
}

// readFrame reads and screens the body of a POST, or answers it with the reason why not.
func (h *Handler) readFrame(w http.ResponseWriter, req *http.Request, s *httpSession) (frame, bool) {
	if mediaType(req.Header) != "application/json" {
		reject(w, http.StatusUnsupportedMediaType, nil, "Content-Type must be application/json")
		return frame{}, false
	}
	body, err := readAll(req.Body, maxClientMessage)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		reject(w, http.StatusRequestEntityTooLarge, nil, fmt.Sprintf("the request is over the limit of %d bytes (--max-body)", tooLarge.Limit))
		return frame{}, false
	} else if isTooLong(err) {
		reject(w, http.StatusRequestEntityTooLarge, nil, canon.SizeError(maxClientMessage).Error())
		return frame{}, false
	} else if err != nil {
		reject(w, http.StatusBadRequest, nil, err.Error())
		return frame{}, false
	}
	body = trim(body)
	f, refusal := screen(body)
	for _, m := range f.messages {
		refusal = cmp.Or(refusal, checkHeaders(req.Header, m))
	}
	if refusal == nil {
		return f, true
	}
	response := refusal.response(body)
	if s != nil {
		response = s.refused(body, refusal)
	}
	if response == nil {
		response = errorResponse(nil, refusal.code, refusal.reason)
	}
	writeJSON(w, http.StatusBadRequest, response)
	return frame{}, false
}

// exchange takes f from an HTTP client, and writes the response as [responder.run] does.
func (s *session) exchange(f frame, out *stream, r *responder) (last []byte, complete bool) {
	expected := out.owed > 0
	carry := s.accept(f, out, r.req.Header)
	if !expected {
		carry(&turn{})
		r.w.WriteHeader(http.StatusAccepted)
		return nil, true
	}
	go carry(&turn{})
	if last, complete = r.run(out, -1, nil); !complete {
		// If the client hangs up, a call that has not been forwarded yet should not run.
		s.failAll(errHungUp, func(r *request) bool { return r.out == out && !r.forwarded })
	}
	return last, complete
}

var errHungUp = errors.New("the connection broke before the request was sent to the server")
