package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/text/canon"
)

// parseServer parses what the server sent. It is more lenient than screen,
// because a result may hold anything that its client can read.
func parseServer(data []byte) (f frame, err error) {
	if err = errNotJSON; json.Valid(data) {
		f, err = parseFrame(data)
	}
	if err != nil {
		return frame{}, fmt.Errorf("the server printed %s, which is not an MCP message: %w", excerpt(data), err)
	}
	return f, nil
}

var errNotJSON = errors.New("it is not JSON")

// fromServer relays a frame from the server to the client.
func (s *session) fromServer(data []byte, via *request) {
	if data = trim(data); len(data) == 0 {
		return
	}
	f, err := parseServer(data)
	if err != nil {
		s.proxy.logf("%v", err)
		key := idKey(brokenAnswer(data))
		s.failAll(err, func(r *request) bool { return r.forwarded && r.key == key })
		s.noteJunk(err)
		return
	}
	s.relay(f, via)
}

func (s *session) relay(f frame, via *request) {
	s.noteJunk(nil)
	var (
		parts   [][]byte
		to      outlet
		settled int
		intact  = true
	)
	for _, m := range f.messages {
		if m.isRequest() && s.proxy.asksAbsentPerson(m.method) {
			go s.dismiss(m) // the server may not read until what it wrote has been read
			intact = false
			continue
		}
		part, r := m.raw, via
		if m.method == "" {
			part, r = s.response(m)
		} else {
			r = s.event(m, via)
		}
		intact = intact && bytes.Equal(part, m.raw)
		if part == nil {
			continue
		}
		parts = append(parts, part)
		if r != nil && r.out != nil {
			to = r.out
			if m.method == "" && !r.cancelled {
				settled++
			}
		}
	}
	data := f.raw
	switch {
	case parts == nil:
		return
	case !f.batch:
		data = parts[0]
	case !intact:
		data = array(parts)
	}
	if to != nil && to.deliver(data, settled) {
		return
	}
	// Over HTTP, a response has no stream but its own request's.
	if f.messages[0].method != "" || !s.overHTTP {
		s.idle.deliver(data, 0)
	}
}

// response closes the request that m answers, and returns it with what its
// client is to see, which may be nothing.
func (s *session) response(m *message) ([]byte, *request) {
	if canon.Absent(m.id) && m.result == nil {
		return m.raw, nil
	}
	r := s.claim(m.id)
	switch {
	case r == nil:
		// Some clients take "1" for 1, so passing this on could show them a list
		// of tools that was never pinned.
		if !strings.HasPrefix(canon.Text(m.id), s.proxy.prefix) {
			s.proxy.logf("dropped the server's answer to request %s, which is not open", excerpt(m.id))
		}
		return nil, nil
	case r.out == nil:
		r.reply <- m
		return nil, nil
	case r.method == methodList && m.result != nil:
		return s.listed(r, m), r
	case r.method == methodCall:
		return s.proxy.finished(r, m), r
	}
	return m.raw, r
}

// claim removes and returns the forwarded request that has this id.
func (s *session) claim(id json.RawMessage) *request {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.open[idKey(id)]
	if r == nil {
		// A JavaScript server rounds an id past 2^53.
		for _, other := range s.open {
			oldest := r == nil || other.order < r.order
			if oldest && other.forwarded && sameDouble(other.id, id) {
				r = other
			}
		}
	}
	if r == nil || !r.forwarded {
		return nil
	}
	s.removeLocked(r)
	return r
}

// event notes a request or notification from the server, and returns the
// client's request that it belongs with, if any. A server on stdio does not
// say which that is, but over HTTP the message has to travel on some stream.
func (s *session) event(m *message, via *request) *request {
	if m.method == methodToolsChanged {
		s.catalog.expire()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case m.isRequest():
		s.serverAsks[idKey(m.id)] = time.Now()
	case m.method == methodCancelled:
		s.askEndedLocked(idKey(m.param("requestId")))
	case m.method == methodProgress:
		token := m.param("progressToken")
		for _, r := range s.open {
			if token != nil && r.forwarded && bytes.Equal(r.meta("progressToken"), token) {
				s.armLocked(r)
				return r
			}
		}
	}
	// A request or a log line from a server on stdio is taken to belong to the newest open request.
	partOfARequest := m.isRequest() || m.method == "notifications/message"
	if via != nil || s.proxy.URL != nil || !partOfARequest {
		return via
	}
	for _, r := range s.open {
		clientWaits := r.forwarded && r.out != nil && !r.cancelled
		if clientWaits && (via == nil || r.order > via.order) {
			via = r
		}
	}
	return via
}

// excerpt quotes the beginning of something that the server sent.
func excerpt(data []byte) string {
	const limit = 200
	if len(data) > limit {
		return fmt.Sprintf("%q...", data[:limit])
	}
	return fmt.Sprintf("%q", data)
}

// errorCode returns the code of an error response, or "".
func errorCode(response []byte) string {
	return string(canon.Member(response, "error", "code"))
}
