package http

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
)

// connLimit bounds the open connections. One over the limit is told so and
// closed, rather than left waiting; past twice the limit, connections are
// closed unread.
type connLimit struct {
	max  int64
	open *atomic.Int64
}

type overLimit struct{}

func (l connLimit) admit(ctx context.Context, c net.Conn) context.Context {
	n := l.open.Add(1)
	if n > 2*l.max {
		_ = c.Close()
	}
	if n > l.max {
		return context.WithValue(ctx, overLimit{}, true)
	}
	return ctx
}

func (l connLimit) release(_ net.Conn, state http.ConnState) {
	if state == http.StateClosed || state == http.StateHijacked {
		l.open.Add(-1)
	}
}

func (l connLimit) refuse(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Context().Value(overLimit{}) != nil {
			w.Header().Set("Connection", "close")
			w.Header().Set("Retry-After", "1")
			http.Error(w, fmt.Sprintf("the server is at its limit of %d connections (--max-conns)", l.max), http.StatusServiceUnavailable)
			return
		}
		next.ServeHTTP(w, r)
	})
}
