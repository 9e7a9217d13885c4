package proxy

import (
	"math"
	"sync"
)

const (
	// endless is what the stream for messages that belong to no request is owed.
	endless = math.MaxInt
	// A stream keeps this many bytes of messages that are unread, and of those
	// already written. The oldest give way, but never the newest unread.
	maxUnread  = 16 << 20
	maxWritten = 256 << 10
)

// A stream is the outlet of an HTTP client: the numbered messages of one
// response. It never makes the server wait, and it remembers the last messages
// written, so that a client whose connection broke can take it up again.
type stream struct {
	mu       sync.Mutex
	messages [][]byte
	dropped  int // messages before messages[0]
	written  int // counts the dropped ones too
	size     int
	owed     int // requests not yet settled
	closed   bool
	reader   chan struct{} // signalled on news, and closed when another reader takes over
}

func (s *stream) deliver(data []byte, settles int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	if s.owed -= settles; data != nil {
		s.forgetLocked(s.dropped+len(s.messages), maxUnread)
		s.messages, s.size = append(s.messages, data), s.size+len(data)
	}
	select {
	case s.reader <- struct{}{}:
	default:
	}
	return true
}

// forgetLocked drops messages up to the given number while more than limit bytes are kept.
func (s *stream) forgetLocked(upTo, limit int) {
	for s.size > limit && s.dropped < upTo {
		s.size -= len(s.messages[0])
		s.messages[0] = nil
		s.messages, s.dropped = s.messages[1:], s.dropped+1
	}
	s.written = max(s.written, s.dropped)
}

// attach makes the caller the only reader, from after the given message, or
// from the first unwritten one if that is negative.
func (s *stream) attach(after int) (reader chan struct{}, position int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reader != nil {
		close(s.reader)
	}
	if after >= 0 {
		s.written = max(s.dropped, min(after, s.written))
	}
	s.reader = make(chan struct{}, 1)
	return s.reader, s.written
}

// next returns reader's next message, if there is one yet, with its number, and
// whether more may follow.
func (s *stream) next(reader chan struct{}) (data []byte, number int, more bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if reader != s.reader {
		return nil, 0, false
	}
	s.forgetLocked(s.written, maxWritten)
	end := s.dropped + len(s.messages)
	if s.written < end {
		data = s.messages[s.written-s.dropped]
		s.written++
	}
	return data, s.written, s.written < end || s.owed > 0
}

func (s *stream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
}
