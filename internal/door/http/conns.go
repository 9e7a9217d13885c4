package http

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
)

// minStrangers keeps a small --max-conns from closing a burst of new connections unread.
const minStrangers = 256

// connLimit bounds the open connections.
//
// A connection takes one of the max places with its first authorized request; if none
// is left, it is told so and closed. Until then it is a stranger. Strangers have room
// of their own, in which the oldest gives way, so they cannot keep a client out.
type connLimit struct {
	max  int
	open *atomic.Int64

	mu        sync.Mutex
	strangers []net.Conn // oldest first
	placed    map[net.Conn]bool
}

type connKey struct{}

func (l *connLimit) arrive(ctx context.Context, c net.Conn) context.Context {
	l.open.Add(1)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.strangers = append(l.strangers, c); len(l.strangers) > max(l.max, minStrangers) {
		go l.strangers[0].Close() // closing TLS writes, and may wait
		l.strangers = l.strangers[1:]
	}
	return context.WithValue(ctx, connKey{}, c)
}

func (l *connLimit) leave(c net.Conn, state http.ConnState) {
	if state != http.StateClosed && state != http.StateHijacked {
		return
	}
	l.open.Add(-1)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.strangers = slices.DeleteFunc(l.strangers, func(s net.Conn) bool { return s == c })
	delete(l.placed, c)
}

// place reports whether c has a place, giving it one if one is left.
func (l *connLimit) place(c net.Conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.strangers, c); i >= 0 && len(l.placed) < l.max {
		l.strangers, l.placed[c] = slices.Delete(l.strangers, i, i+1), true
	}
	return l.placed[c]
}

// admit passes on an authorized request if its connection has a place.
func (l *connLimit) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c, _ := r.Context().Value(connKey{}).(net.Conn); !l.place(c) {
			w.Header().Set("Connection", "close")
			w.Header().Set("Retry-After", "1")
			http.Error(w, fmt.Sprintf("the server is at its limit of %d connections (--max-conns)", l.max), http.StatusServiceUnavailable)
			return
		}
		next.ServeHTTP(w, r)
	})
}
