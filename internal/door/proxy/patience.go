package proxy

import (
	"fmt"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/text/canon"
)

const (
	// briefTimeout bounds the requests that no server has reason to be slow over.
	briefTimeout = time.Minute
	// personWait is the least time that a person gets to answer a question.
	personWait = 10 * time.Minute
)

// patience returns how long the server may stay silent about a request; zero
// means for ever.
func (p *Proxy) patience(method string) time.Duration {
	switch {
	case method == methodListen, method == "tasks/result":
		return 0
	case method == methodInitialize, method == "server/discover", method == "ping", strings.HasSuffix(method, "/list"):
		return min(p.Timeout, briefTimeout)
	}
	return p.Timeout
}

// armLocked restarts r's timeout. The caller holds s.mu.
func (s *session) armLocked(r *request) {
	switch d := s.proxy.patience(r.method); {
	case d == 0:
	case r.timer == nil:
		r.timer = time.AfterFunc(d, func() { s.expire(r, d) })
	default:
		r.timer.Reset(d)
	}
}

// expire gives up on r, unless it is a person or the client who is being slow.
func (s *session) expire(r *request, after time.Duration) {
	s.mu.Lock()
	open, held, forwarded, last := s.open[r.key] == r, r.held, r.forwarded, s.junk
	grace := s.graceLocked()
	if open && grace > 0 {
		r.timer.Reset(grace)
	}
	s.mu.Unlock()
	if !open || held || grace > 0 {
		return
	}
	err := fmt.Errorf("the server did not answer %s within %s (--timeout)", r.method, after)
	if last != nil {
		err = fmt.Errorf("%w; %w", err, last)
	}
	s.fail(r, err)
	if forwarded && r.method != methodInitialize {
		_ = s.up.send(single(cancellation(r.id, "timed out")), nil)
	}
}

// graceLocked returns how much longer the client has to answer the server's latest
// request. One that is never answered must not switch the timeout off for good.
func (s *session) graceLocked() (left time.Duration) {
	for _, asked := range s.serverAsks {
		left = max(left, s.proxy.answerWait-time.Since(asked))
	}
	return left
}

// askEndedLocked notes that a request of the server's no longer awaits the
// client, so that it is the server's turn again.
func (s *session) askEndedLocked(key string) {
	if _, asked := s.serverAsks[key]; asked {
		delete(s.serverAsks, key)
		for _, r := range s.open {
			s.armLocked(r)
		}
	}
}

// noteJunk keeps the latest output that was not MCP, or forgets it if err is nil.
// Many working servers print a banner or log to standard output, so junk fails
// nothing. It is only named if the answer then does not come.
func (s *session) noteJunk(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.junk = err
}

// brokenAnswer returns the id of the request that junk was meant to answer, or nil.
func brokenAnswer(data []byte) []byte {
	if canon.Member(data, "jsonrpc") == nil || canon.Member(data, "method") != nil {
		return nil
	}
	return canon.Member(data, "id")
}
