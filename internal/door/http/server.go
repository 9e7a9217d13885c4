// Package http is the HTTP front that `serve --http` and `proxy --http` share.
//
// It has three routes: the MCP endpoint, health and metrics. None of them can
// approve anything. It listens on loopback unless told otherwise, and refuses
// to start beyond loopback without a bearer token (TestListenRefuses). No
// request reaches the MCP handler before its Host, Origin, token and size have
// been checked (TestAccess).
package http

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/interlock/interlock/internal/pattern/loopback"
)

const (
	headerTimeout = 10 * time.Second
	bodyTimeout   = 2 * time.Minute
	idleTimeout   = 2 * time.Minute
	healthTimeout = 5 * time.Second
)

// A Service is what a Server exposes.
type Service struct {
	MCP    http.Handler
	Health func(context.Context) error // nil when decisions can be recorded
	Log    io.Writer
}

// A Server is a bound listener with its access rules.
type Server struct {
	opts     Options
	listener net.Listener
	tls      *tls.Config
	access   access
	exposed  bool
	metrics  Metrics
}

// Listen checks the options and binds the address. Bad options are reported as
// an *OptionError.
func Listen(o Options) (*Server, error) {
	s, addr, err := configure(o)
	if err != nil {
		return nil, &OptionError{err}
	}
	if s.listener, err = net.ListenTCP("tcp", addr); err != nil {
		return nil, fmt.Errorf("--http: %w", err)
	}
	return s, nil
}

func configure(o Options) (*Server, *net.TCPAddr, error) {
	if err := o.validate(); err != nil {
		return nil, nil, err
	}
	addr, err := o.listenAddr()
	if err != nil {
		return nil, nil, err
	}
	tokens, err := o.tokens()
	if err != nil {
		return nil, nil, err
	}
	o.MaxBody = cmp.Or(o.MaxBody, defaultMaxBody)
	o.MaxConns = cmp.Or(o.MaxConns, defaultMaxConns)
	o.Grace = cmp.Or(o.Grace, defaultGrace)
	s := &Server{opts: o}

	// A public name for a loopback listener means that something forwards to it.
	s.exposed = !addr.IP.IsLoopback() ||
		slices.ContainsFunc(o.AllowHosts, func(h string) bool { return !loopback.Is(hostName(h)) })
	if s.exposed && len(tokens) == 0 {
		return nil, nil, errors.New("a server that other machines can reach needs a bearer token: give --token-file or set " + TokenVariable)
	}
	if o.TLSCert != "" {
		cert, err := tls.LoadX509KeyPair(o.TLSCert, o.TLSKey)
		if err != nil {
			return nil, nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		s.tls = &tls.Config{Certificates: []tls.Certificate{cert}, MinVersion: tls.VersionTLS12}
	}
	s.access = newAccess(o, tokens, !addr.IP.IsLoopback(), s.tls)
	s.metrics = Metrics{started: time.Now(), requests: map[int]uint64{}, decisions: map[string]uint64{}}
	return s, addr, nil
}

// URL returns the address of the MCP endpoint.
func (s *Server) URL() string {
	scheme := "http"
	if s.tls != nil {
		scheme = "https"
	}
	return scheme + "://" + s.listener.Addr().String() + "/mcp"
}

// Remote reports whether callers may be on another machine, so that this
// machine's files say nothing about theirs.
func (s *Server) Remote() bool { return s.opts.Remote || s.exposed }

// Metrics returns the counters behind the metrics route.
func (s *Server) Metrics() *Metrics { return &s.metrics }

// Close releases the address of a server that will not be served.
func (s *Server) Close() error { return s.listener.Close() }

// Serve answers requests until ctx ends. It then stops accepting, ends the
// streams that only listen, and gives running calls the grace period to finish.
func (s *Server) Serve(ctx context.Context, svc Service) error {
	logger := log.New(cmp.Or(svc.Log, io.Discard), "interlock: ", 0)
	limit := &connLimit{max: s.opts.MaxConns, open: &s.metrics.connections, placed: map[net.Conn]bool{}}
	srv := &http.Server{
		Handler:           s.metrics.count(s.access.check(s.routes(ctx, svc, limit, logger))),
		TLSConfig:         s.tls,
		ConnContext:       limit.arrive,
		ConnState:         limit.leave,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       bodyTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          logger,
	}
	logger.Printf("listening on %s", s.URL())
	if s.access.anyAddress && s.tls == nil {
		logger.Print("warning: without --tls-cert the token and every call cross the network unencrypted")
	}
	failed := make(chan error, 1)
	go func() {
		if s.tls != nil {
			failed <- srv.ServeTLS(s.listener, "", "")
		} else {
			failed <- srv.Serve(s.listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.opts.Grace)
	defer cancel()
	if srv.Shutdown(grace) != nil {
		logger.Printf("cutting off the calls still running after %s", s.opts.Grace)
		return srv.Close()
	}
	return nil
}

func (s *Server) routes(stopping context.Context, svc Service, limit *connLimit, logger *log.Logger) http.Handler {
	mcp := s.access.authorize(limit.admit(limitBody(s.opts.MaxBody, endStreams(stopping, svc.MCP))))
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcp)
	mux.Handle("/{$}", mcp)
	mux.Handle("GET /metrics", s.access.authorize(limit.admit(&s.metrics)))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), healthTimeout)
		defer cancel()
		if svc.Health != nil {
			if err := svc.Health(ctx); err != nil {
				// This route needs no token, so the cause goes to the log only.
				logger.Printf("unhealthy: %v", err)
				http.Error(w, "unhealthy: see the server's log", http.StatusServiceUnavailable)
				return
			}
		}
		_, _ = io.WriteString(w, "ok\n")
	})
	return mux
}

// endStreams cancels, once the server is stopping, the requests that never
// finish by themselves. Shutdown would otherwise wait out its grace for them.
func endStreams(stopping context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || r.Header.Get("Mcp-Method") == "subscriptions/listen" {
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(stopping, cancel)()
			r = r.WithContext(ctx)
		}
		next.ServeHTTP(w, r)
	})
}

func limitBody(limit int64, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > limit {
			http.Error(w, "the request is over the limit of "+strconv.FormatInt(limit, 10)+" bytes (--max-body)", http.StatusRequestEntityTooLarge)
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, limit)
		next.ServeHTTP(w, r)
	})
}
