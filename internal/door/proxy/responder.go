package proxy

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// keepAlive is how often a quiet stream shows that it is alive, so that
	// nothing between the client and the proxy takes it for dead.
	keepAlive = 15 * time.Second
	// writeTimeout is how long a client may take to read one message.
	writeTimeout = 5 * time.Minute
	// primingVersion is the first in which a client expects an event without data.
	primingVersion = "2025-11-25"
)

// A responder writes a stream as an HTTP response.
type responder struct {
	w         http.ResponseWriter
	req       *http.Request
	name      string // of the stream in event ids, if it can be resumed
	streaming bool
}

// run writes the stream's messages after the given one, until it ends, the
// client leaves or ended is closed. It returns the last message of a stream that
// was written to its end.
func (r *responder) run(s *stream, after int, ended <-chan struct{}) (last []byte, complete bool) {
	reader, position := s.attach(after)
	if r.name != "" {
		r.open(position)
	}
	tick := time.NewTicker(keepAlive)
	defer tick.Stop()
	for r.req.Context().Err() == nil {
		data, number, more := s.next(reader)
		onlyMessage := data != nil && !more && !r.streaming
		switch status := r.status(data); {
		case data == nil && !more:
			r.write("", nil, "")
			return nil, false
		case onlyMessage && (status != http.StatusOK || !takesEvents(r.req)):
			writeJSON(r.w, status, data)
			return data, true
		case data != nil:
			if r.write(r.id(number)+"event: message\ndata: ", data, "\n\n"); !more {
				return data, r.req.Context().Err() == nil
			}
			continue
		}
		if r.streaming {
			_ = http.NewResponseController(r.w).Flush()
		}
		select {
		case <-reader:
		case <-tick.C:
			r.write(":", nil, "\n\n")
		case <-r.req.Context().Done():
		case <-ended:
			return nil, false
		}
	}
	return nil, false
}

func takesEvents(req *http.Request) bool {
	return strings.Contains(strings.Join(req.Header.Values("Accept"), ","), "text/event-stream")
}

// open starts a resumable stream, and tells a client that can take it where it stands.
func (r *responder) open(number int) {
	if r.req.Header.Get(headerVersion) < primingVersion {
		r.write(":", nil, "\n\n")
		return
	}
	r.write(fmt.Sprintf("%sretry: %d\ndata: ", r.id(number), defaultRetry.Milliseconds()), nil, "\n\n")
}

func (r *responder) id(number int) string {
	if r.name == "" {
		return ""
	}
	return "id: " + r.name + "-" + strconv.Itoa(number) + "\n"
}

// write adds to the stream of events. A failure also ends the request's context.
func (r *responder) write(before string, data []byte, after string) {
	if !r.streaming {
		r.streaming = true
		r.w.Header().Set("Content-Type", "text/event-stream")
		r.w.Header().Set("Cache-Control", "no-cache, no-transform")
		r.w.Header().Set("X-Accel-Buffering", "no")
	}
	_ = http.NewResponseController(r.w).SetWriteDeadline(time.Now().Add(writeTimeout))
	_, _ = io.WriteString(r.w, before)
	_, _ = r.w.Write(data)
	_, _ = io.WriteString(r.w, after)
}

// status returns the HTTP status that the protocol gives a response that comes first.
func (r *responder) status(response []byte) int {
	if r.streaming {
		return http.StatusOK
	}
	code, _ := strconv.Atoi(errorCode(response))
	switch stateless := r.req.Header.Get(headerVersion) >= statelessVersion; {
	case code == codeBadVersion, code == codeHeaderMismatch:
		return http.StatusBadRequest
	case stateless && code == codeNoMethod:
		return http.StatusNotFound
	case stateless && (code == codeInvalidParams || code == codeNoCapability):
		return http.StatusBadRequest
	}
	return http.StatusOK
}

func writeJSON(w http.ResponseWriter, status int, data []byte) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	w.WriteHeader(status)
	_, _ = w.Write(data)
}

func reject(w http.ResponseWriter, status int, id []byte, reason string) {
	writeJSON(w, status, errorResponse(id, codeInvalidRequest, reason))
}
