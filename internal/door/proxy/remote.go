package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/interlock/interlock/internal/text/canon"
)

const (
	defaultRetry = time.Second
	maxResumes   = 5 // in a row, without a new event
	maxRetry     = 30 * time.Second
)

var errNoAnswer = errors.New("the server ended its response without an answer")

func newHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 256, 256
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// The headers are credentials for one origin.
		first := via[0]
		sameOrigin := next.URL.Scheme == first.URL.Scheme && next.URL.Host == first.URL.Host
		if !sameOrigin || next.Method != first.Method || len(via) > 3 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// A remote is a server that speaks Streamable HTTP.
type remote struct {
	s    *session
	ctx  context.Context
	stop context.CancelFunc

	renewing sync.Mutex
	mu       sync.Mutex
	hello    *message // the client's initialize
	id       string   // of the server's session
	version  string   // that the handshake settled on
}

func newRemote(s *session) *remote {
	u := &remote{s: s}
	u.ctx, u.stop = context.WithCancel(context.Background())
	return u
}

// send waits for the exchanges that later ones depend on: the handshake, and
// notifications, which are answered at once.
func (u *remote) send(f frame, rs []*request) error {
	switch m := f.messages[0]; {
	case m.method == methodCancelled && u.abandon(m):
	case len(rs) == 0:
		ctx, cancel := context.WithTimeout(u.ctx, briefTimeout)
		defer cancel()
		if err := u.exchange(ctx, f, nil); err != nil && u.ctx.Err() == nil {
			u.s.proxy.logf("could not deliver %s: %v", cmp.Or(m.method, "a response"), err)
		} else if m.method == methodInitialized {
			go u.listen()
		}
	case m.method == methodInitialize:
		u.mu.Lock()
		u.hello = m
		u.mu.Unlock()
		go u.request(f, rs)
		<-rs[0].ctx.Done()
	default:
		go u.request(f, rs)
	}
	return nil
}

// abandon cancels a stateless request in that version's way, by hanging up. It
// reports false if there is a session, which takes the notification itself.
func (u *remote) abandon(cancellation *message) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.version != "" {
		return false
	}
	u.s.failAll(context.Canceled, func(r *request) bool { return r.cancelled && r.key == idKey(cancellation.param("requestId")) })
	return true
}

func (u *remote) request(f frame, rs []*request) {
	ctx, cancel := context.WithCancel(u.ctx)
	defer cancel()
	if !f.batch {
		// The short delay lets a finished stream end, which keeps its connection.
		defer context.AfterFunc(rs[0].ctx, func() { time.AfterFunc(100*time.Millisecond, cancel) })()
	}
	err := cmp.Or(u.exchange(ctx, f, rs), errNoAnswer)
	for _, r := range rs {
		u.s.fail(r, err)
	}
}

// exchange posts f and relays the response. A call is never posted twice.
func (u *remote) exchange(ctx context.Context, f frame, rs []*request) error {
	var r *request
	if len(rs) > 0 {
		r = rs[0]
	}
	resp, err := u.do(ctx, http.MethodPost, f, r, "")
	if err != nil {
		return err
	}
	sessionID := resp.Request.Header.Get(headerSession)
	if sessionEnded := sessionID != "" && resp.StatusCode == http.StatusNotFound; sessionEnded && r != nil {
		_ = resp.Body.Close()
		if err := u.renew(ctx, sessionID); err != nil {
			return &unsentError{fmt.Errorf("the server ended its session, and a new one failed: %w", err)}
		}
		if r.method == methodCall {
			// It was assessed against the old session's tools.
			return &unsentError{errors.New("the server ended its session; a new one is ready, so repeat the call")}
		}
		if resp, err = u.do(ctx, http.MethodPost, f, r, ""); err != nil {
			return err
		}
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return u.rejected(resp, r)
	}
	if r == nil {
		return nil
	}
	var events eventStream
	relay := func(data []byte) {
		if r.method == methodInitialize {
			u.opened(resp, data)
		}
		u.s.fromServer(data, r)
	}
	err = readResponse(resp, &events, relay)
	worthResuming := func() bool { return events.lastID != "" && slices.ContainsFunc(rs, (*request).isOpen) }
	for tries := 0; tries < maxResumes && worthResuming() && sleep(ctx, cmp.Or(events.retry, defaultRetry)); tries++ {
		before := events.lastID
		if _, err = u.stream(ctx, &events, relay); events.lastID != before {
			tries = 0
		}
	}
	return err
}

// opened notes the session that a response to initialize begins.
func (u *remote) opened(resp *http.Response, data []byte) {
	if version := canon.Text(data, "result", "protocolVersion"); version != "" {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.id, u.version = resp.Header.Get(headerSession), version
	}
}

// renew repeats the handshake when the server has forgotten the session, which
// the client cannot do through us.
func (u *remote) renew(ctx context.Context, expired string) error {
	u.renewing.Lock()
	defer u.renewing.Unlock()
	u.mu.Lock()
	hello, current := u.hello, u.id
	u.mu.Unlock()
	if current != expired {
		return nil
	}
	u.s.catalog.expire()
	resp, err := u.do(ctx, http.MethodPost, single(hello), nil, "")
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return u.rejected(resp, nil)
	}
	if err := readResponse(resp, &eventStream{}, func(data []byte) { u.opened(resp, data) }); err != nil {
		return err
	}
	return u.send(single(newMessage(nil, methodInitialized, []byte("{}"))), nil)
}

// listen keeps open the stream for messages that belong to no request.
func (u *remote) listen() {
	var events eventStream
	for wait := time.Duration(0); sleep(u.ctx, wait); {
		began := time.Now()
		status, _ := u.stream(u.ctx, &events, func(data []byte) { u.s.fromServer(data, nil) })
		if status >= http.StatusMultipleChoices && status < http.StatusInternalServerError {
			return // It offers no such stream, or the session is over.
		}
		if time.Since(began) > maxRetry {
			wait = 0
		}
		wait = max(cmp.Or(events.retry, defaultRetry), min(2*wait, maxRetry))
	}
}

func (u *remote) stream(ctx context.Context, events *eventStream, each func([]byte)) (status int, err error) {
	resp, err := u.do(ctx, http.MethodGet, frame{}, nil, events.lastID)
	if err != nil {
		// Not an unsentError: the request that this would resume was sent.
		return 0, errors.New(err.Error())
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK || mediaType(resp.Header) != "text/event-stream" {
		return max(resp.StatusCode, http.StatusBadRequest), fmt.Errorf("the server's stream broke, and it answered %s when asked to resume", resp.Status)
	}
	return resp.StatusCode, readResponse(resp, events, each)
}

func (u *remote) do(ctx context.Context, method string, f frame, r *request, lastEvent string) (*http.Response, error) {
	p := u.s.proxy
	req, err := http.NewRequestWithContext(ctx, method, p.URL.String(), bytes.NewReader(f.raw))
	if err != nil {
		return nil, &unsentError{err}
	}
	h := req.Header
	maps.Copy(h, p.Header)
	h.Set("Accept", "application/json, text/event-stream")
	u.mu.Lock()
	id, version := u.id, u.version
	u.mu.Unlock()
	if r != nil {
		version = cmp.Or(canon.Text(r.meta(metaVersion)), version, r.header.Get(headerVersion))
	}
	if method == http.MethodPost {
		h.Set("Content-Type", "application/json")
		if m := f.messages[0]; version >= statelessVersion && m.method != "" {
			setMirrors(h, append(messageMirrors(m), argumentMirrors(r)...))
		} else if m.method == methodInitialize {
			id, version = "", ""
		}
	}
	for name, value := range map[string]string{headerSession: id, headerVersion: version, "Last-Event-Id": lastEvent} {
		if value != "" {
			h.Set(name, value)
		}
	}
	resp, err := p.client.Do(req)
	if e, ok := errors.AsType[*url.Error](err); ok {
		// The URL's path and query may hold a key, so only its host is named.
		err = fmt.Errorf("the connection to %s failed: %w", p.URL.Host, e.Err)
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			err = &unsentError{err}
		}
	}
	return resp, err
}

// rejected handles an HTTP error. A JSON-RPC error in it reaches the client as
// the answer to r, which is how a client learns to fall back to an older version.
func (u *remote) rejected(resp *http.Response, r *request) error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, bufferSize))
	body = trim(body)
	err := fmt.Errorf("the server answered HTTP %s: %s", resp.Status, excerpt(body))
	switch status := resp.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return &unsentError{fmt.Errorf("%w; check the credentials given with --bearer-env or --header-env", err)}
	case status < http.StatusBadRequest:
		return fmt.Errorf("the server answered HTTP %s, and redirects are followed only within one origin; give --url the final address", resp.Status)
	}
	f, malformed := parseServer(body)
	oneError := malformed == nil && !f.batch && f.messages[0].failure != nil
	if oneError && r != nil {
		if idKey(f.messages[0].id) != r.key {
			body = canon.With(body, "id", r.id)
		}
		u.s.fromServer(body, r)
	}
	return err
}

func readResponse(resp *http.Response, events *eventStream, each func([]byte)) (err error) {
	if mediaType(resp.Header) == "text/event-stream" {
		err = events.read(resp.Body, each)
	} else {
		var body []byte
		if body, err = readAll(resp.Body, maxServerMessage); err == nil {
			if each(body); len(trim(body)) > 0 && resp.StatusCode == http.StatusOK && mediaType(resp.Header) != "application/json" {
				return fmt.Errorf("the server answered %s, which is not an MCP message", excerpt(body))
			}
		}
	}
	switch {
	case isTooLong(err):
		return fmt.Errorf("the server sent a message over the limit of %d MiB", maxServerMessage>>20)
	case err != nil:
		return fmt.Errorf("the server's response broke off: %w", err)
	}
	return nil
}

func mediaType(h http.Header) string {
	name, _, _ := mime.ParseMediaType(h.Get("Content-Type"))
	return name
}

func (u *remote) close() {
	u.stop()
	u.mu.Lock()
	id := u.id
	u.mu.Unlock()
	if id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), exitWait)
	defer cancel()
	if resp, err := u.do(ctx, http.MethodDelete, frame{}, nil, ""); err == nil {
		_ = resp.Body.Close()
	}
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	return ctx.Err() == nil && !within(d, ctx.Done())
}
