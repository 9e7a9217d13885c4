package proxy

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/tooldef"
	"github.com/interlock/interlock/internal/text/canon"
)

const (
	// listWait bounds how long a call waits for the server to list its tools.
	listWait = 3 * time.Second
	maxPages = 100
)

// A catalog holds the tools that one connection to the server offers, and knows
// whether they need listing again.
type catalog struct {
	*gate.ToolList
	listing sync.Mutex // held while the proxy itself lists them

	mu sync.Mutex
	// The catalog is fresh when its last whole list covers every change announced.
	changes, listed int
}

func (p *Proxy) newCatalog() *catalog {
	return &catalog{ToolList: p.Gate.NewToolList(p.Name), changes: 1}
}

// expire notes that the server's tools may have changed.
func (c *catalog) expire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changes++
}

// listBegins returns the function to call when a whole list has been read. A
// change announced in between leaves the catalog stale.
func (c *catalog) listBegins() (listed func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changes := c.changes
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.listed = max(c.listed, changes)
	}
}

func (c *catalog) fresh() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.listed == c.changes
}

// learn hands one page of tools to take, which puts them before the gate. It returns
// the page without the tools that a client must not see, or nil if those are none.
func (s *session) learn(result json.RawMessage, take func(context.Context, []json.RawMessage) error) (filtered []byte, err error) {
	page, err := fields(result, "tools", "nextCursor")
	if err != nil {
		return nil, err
	}
	hidden := s.proxy.hidden()
	var shown [][]byte
	var distinct []json.RawMessage
	tools, listed := map[string]tooldef.Definition{}, 0
	for _, raw := range canon.Elements(page[0]) {
		listed++
		v, err := fields(raw, "name")
		if err != nil {
			s.proxy.logf("left out a tool that cannot be pinned: %v", err)
			continue
		}
		name, definition := canon.Text(v[0]), tooldef.New(raw)
		switch twin := tools[name]; {
		case name == "" || strings.ContainsFunc(name, unicode.IsControl):
			s.proxy.logf("left out a tool that cannot be pinned: its name is %s", excerpt(v[0]))
		case twin != "" && twin != definition:
			s.proxy.logf("left out a second definition of the tool %q", name)
		case !hidden(name):
			shown = append(shown, raw)
			if twin == "" {
				tools[name], distinct = definition, append(distinct, raw)
			}
		}
	}
	if err := take(context.Background(), distinct); err != nil {
		// Each call to one of these tries again, and is refused while that fails.
		s.proxy.logf("could not pin the server's tools: %v", err)
	}
	if len(shown) == listed {
		return nil, nil
	}
	return canon.With(result, "tools", array(shown)), nil
}

// listed takes the response to a client's tools/list, and returns what the client is to see.
func (s *session) listed(r *request, m *message) []byte {
	firstPage := canon.Absent(r.param("cursor"))
	filtered, err := s.learn(m.result, func(ctx context.Context, page []json.RawMessage) error {
		return s.catalog.Show(ctx, page, firstPage)
	})
	if err != nil {
		return errorResponse(r.id, codeInternal, fmt.Sprintf("%s: the server's list of tools is malformed: %v", s.proxy.Name, err))
	}
	if firstPage && canon.Absent(canon.Member(m.result, "nextCursor")) {
		r.listed()
	}
	if filtered == nil {
		return m.raw
	}
	return canon.With(m.raw, "result", filtered)
}

// definition finds the tool that r calls, and says how it differs from its pin.
// A client can call from a list that it cached long ago, so if the catalog is
// not fresh the proxy asks the server itself, once it is r's turn.
func (s *session) definition(r *request, name string, t *turn) (redefined string, err error) {
	if !s.catalog.fresh() {
		t.wait()
		s.refresh(r)
	}
	r.definition, redefined, err = s.catalog.Find(context.Background(), name)
	return redefined, err
}

// refresh lists the server's tools on behalf of the call r. If the server is slow
// to say, calls are judged meanwhile by what is known; their client has seen no more.
func (s *session) refresh(r *request) {
	s.catalog.listing.Lock()
	defer s.catalog.listing.Unlock()
	if s.catalog.fresh() {
		return
	}
	defer s.catalog.listBegins()()
	done := make(chan struct{})
	go func() {
		defer close(done)
		if !s.list(r) {
			s.catalog.expire()
		}
	}()
	within(listWait, done)
}

// list asks for every page of tools, as r's client would. It reports false if the
// server refused, perhaps only because of r's headers or version; the next call then asks again.
func (s *session) list(r *request) (settled bool) {
	params := []byte("{}")
	if r.meta(metaVersion) != nil {
		var meta []byte
		for _, key := range []string{metaVersion, metaClientInfo, metaCapabilities} {
			meta = canon.With(meta, key, r.meta(key))
		}
		params = canon.With(params, "_meta", meta)
	}
	for range maxPages {
		m := s.ask(newMessage(s.proxy.newID(), methodList, params), r.header)
		if m == nil || m.result == nil {
			return m != nil && errorCode(m.raw) == strconv.Itoa(codeNoMethod)
		}
		cursor := canon.Member(m.result, "nextCursor")
		if _, err := s.learn(m.result, s.catalog.Note); err != nil || canon.Text(cursor) == "" {
			break
		}
		params = canon.With(params, "cursor", cursor)
	}
	return true
}

// ask sends the server a request of the proxy's own, and returns the response,
// or nil if the request fails.
func (s *session) ask(m *message, header http.Header) *message {
	r := &request{message: m, key: idKey(m.id), reply: make(chan *message, 1), header: header}
	s.mu.Lock()
	if s.cause != nil {
		s.mu.Unlock()
		return nil
	}
	s.addLocked(r)
	s.mu.Unlock()
	s.forward(single(m), []*request{r})
	return <-r.reply
}
