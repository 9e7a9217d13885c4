package proxy

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"sync"
	"time"
)

const (
	// sessionIdle is how long a session is kept with no request and no stream.
	sessionIdle = 30 * time.Minute
	// maxBroken is how many interrupted streams a session keeps for its client to resume.
	maxBroken = 32
	// idleStream names the stream for messages that belong to no request.
	idleStream = "0"
)

// An httpSession is a session that outlasts its HTTP requests.
type httpSession struct {
	*session
	id string

	streamsMu sync.Mutex
	streams   map[string]*stream // by name
	named     int
	broken    []string

	// These are guarded by the handler's lock.
	users    int // HTTP requests in progress
	lastUsed time.Time
	expiry   *time.Timer
}

// keep makes out resumable, under the name returned.
func (s *httpSession) keep(out *stream) string {
	s.streamsMu.Lock()
	defer s.streamsMu.Unlock()
	s.named++
	name := strconv.Itoa(s.named)
	s.streams[name] = out
	return name
}

func (s *httpSession) stream(name string) *stream {
	s.streamsMu.Lock()
	defer s.streamsMu.Unlock()
	return s.streams[name]
}

// left notes that a stream's reader has gone, having read all of it or not.
func (s *httpSession) left(name string, complete bool) {
	s.streamsMu.Lock()
	defer s.streamsMu.Unlock()
	if name == idleStream {
		return
	}
	if !complete {
		if s.broken = append(s.broken, name); len(s.broken) <= maxBroken {
			return
		}
		name, s.broken = s.broken[0], s.broken[1:]
	}
	if out := s.streams[name]; out != nil {
		out.close()
		delete(s.streams, name)
	}
}

// begin opens a session. At the limit, the one that has been idle longest makes
// room: clients seldom say that they are leaving, and one that returns starts anew.
func (h *Handler) begin() (*httpSession, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.sessions) >= h.maxSessions {
		var oldest *httpSession
		for _, s := range h.sessions {
			if s.users == 0 && (oldest == nil || s.lastUsed.Before(oldest.lastUsed)) {
				oldest = s
			}
		}
		if oldest == nil {
			return nil, fmt.Errorf("all %d sessions are in use (--max-sessions)", h.maxSessions)
		}
		h.endLocked(oldest)
	}
	idle := &stream{owed: endless}
	s := &httpSession{id: rand.Text(), streams: map[string]*stream{idleStream: idle}, users: 1}
	s.session = h.proxy.newSession(idle, h.proxy.newCatalog(), true)
	if err := s.connect(); err != nil {
		return nil, err
	}
	h.sessions[s.id] = s
	s.expiry = time.AfterFunc(sessionIdle, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if s.users == 0 {
			h.endLocked(s)
		}
	})
	go func() {
		<-s.ended
		if h.end(s) {
			h.proxy.logf("%v", s.cause)
		}
	}()
	return s, nil
}

func (h *Handler) enter(id string) *httpSession {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.sessions[id]
	if s != nil {
		s.users++
	}
	return s
}

func (h *Handler) leave(s *httpSession) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s.users--; s.users == 0 && h.sessions[s.id] == s {
		s.lastUsed = time.Now()
		s.expiry.Reset(sessionIdle)
	}
}

// end closes s in the background, and reports whether it was still open.
func (h *Handler) end(s *httpSession) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.endLocked(s)
}

func (h *Handler) endLocked(s *httpSession) bool {
	if h.sessions[s.id] != s {
		return false
	}
	delete(h.sessions, s.id)
	s.expiry.Stop()
	h.closing.Go(s.close)
	return true
}
