package proxy

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/interlock/interlock/internal/record/tooldef"
	"github.com/interlock/interlock/internal/text/canon"
)

const (
	// listWait bounds how long a call waits for the server to list its tools.
	listWait = 3 * time.Second
	maxPages = 100
)

// A tool is one version of a tool's definition, as the server gave it.
type tool struct {
	definition  tooldef.Definition
	destructive bool
	headers     []headerParameter

	// These are guarded by the catalog's lock.
	pinned bool // known to equal its pin
	readIn int  // the client's listing that last showed a tool of this name, or 0
}

func newTool(d tooldef.Definition) *tool {
	return &tool{definition: d, destructive: d.Destructive(), headers: headerParameters(d.InputSchema(), nil)}
}

// A catalog holds the tools that one connection to the server offers.
type catalog struct {
	listing sync.Mutex // held while the proxy itself lists them

	mu    sync.Mutex
	tools map[string]*tool
	// The catalog is fresh when its last whole list covers every change announced.
	changes, listed int
	listings        int // that clients have begun to read
}

// An audience says for whom a page of tools was listed.
type audience int

const (
	forProxy audience = iota
	forClientFirstPage
	forClientLaterPage
)

func newCatalog() *catalog { return &catalog{tools: map[string]*tool{}, changes: 1} }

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

// find returns a tool, or nil, and whether it is known to equal its pin.
func (c *catalog) find(name string) (t *tool, pinned, fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t = c.tools[name]
	return t, t != nil && t.pinned, c.listed == c.changes
}

// add takes in a page of tools that the gate has seen. A changed definition that
// a client has read gives way to the pinned one only when a client lists anew: a
// server could otherwise show the model one text, and the gate another after it.
func (c *catalog) add(tools []*tool, a audience) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a == forClientFirstPage || a == forClientLaterPage && c.listings == 0 {
		c.listings++
	}
	for _, t := range tools {
		name := t.definition.Name()
		if old := c.tools[name]; old != nil {
			stillRead := old.readIn != 0 && (a == forProxy || old.readIn == c.listings)
			if stillRead && !old.pinned && t.pinned && old.definition != t.definition {
				continue
			}
			t.readIn = old.readIn
		}
		if c.tools[name] = t; a != forProxy {
			t.readIn = c.listings
		}
	}
}

// pin shows tools to the gate, and returns how each differs from its pin.
func (s *session) pin(tools ...*tool) (changes []string, err error) {
	definitions := make([]json.RawMessage, len(tools))
	for i, t := range tools {
		definitions[i] = json.RawMessage(t.definition)
	}
	// A paused gate reports no change even if it could not look.
	paused := !s.proxy.Gate.PausedUntil().IsZero()
	if changes, err = s.proxy.Gate.PinTools(context.Background(), s.proxy.Name, definitions); err != nil {
		return nil, err
	}
	s.catalog.mu.Lock()
	defer s.catalog.mu.Unlock()
	for i, t := range tools {
		t.pinned = changes[i] == "" && !paused
	}
	return changes, nil
}

// learn takes one page of tools into the catalog and pins them. It returns the
// page without the tools that a client must not see, or nil if those are none.
func (s *session) learn(result json.RawMessage, a audience) (filtered []byte, err error) {
	page, err := fields(result, "tools", "nextCursor")
	if err != nil {
		return nil, err
	}
	hidden := s.proxy.hidden()
	var shown [][]byte
	tools, listed := map[string]*tool{}, 0
	for _, raw := range canon.Elements(page[0]) {
		listed++
		v, err := fields(raw, "name")
		if err != nil {
			s.proxy.logf("left out a tool that cannot be pinned: %v", err)
			continue
		}
		name, definition := text(v[0]), tooldef.New(raw)
		switch twin := tools[name]; {
		case name == "" || strings.ContainsFunc(name, unicode.IsControl):
			s.proxy.logf("left out a tool that cannot be pinned: its name is %s", excerpt(v[0]))
		case twin != nil && twin.definition != definition:
			s.proxy.logf("left out a second definition of the tool %q", name)
		case !hidden(name):
			shown = append(shown, raw)
			tools[name] = newTool(definition)
		}
	}
	seen := slices.Collect(maps.Values(tools))
	if _, err := s.pin(seen...); err != nil {
		// Each call to one of these tries again, and is refused while that fails.
		s.proxy.logf("could not pin the server's tools: %v", err)
	}
	s.catalog.add(seen, a)
	if len(shown) == listed {
		return nil, nil
	}
	return with(result, "tools", array(shown)), nil
}

// listed takes the response to a client's tools/list, and returns what the client is to see.
func (s *session) listed(r *request, m *message) []byte {
	a := forClientLaterPage
	if isNull(r.param("cursor")) {
		a = forClientFirstPage
	}
	filtered, err := s.learn(m.result, a)
	if err != nil {
		return errorResponse(r.id, codeInternal, fmt.Sprintf("%s: the server's list of tools is malformed: %v", s.proxy.Name, err))
	}
	if a == forClientFirstPage && isNull(canon.Member(m.result, "nextCursor")) {
		r.listed()
	}
	if filtered == nil {
		return m.raw
	}
	return with(m.raw, "result", filtered)
}

// definition finds the tool that r calls, and says how it differs from its pin.
// A client can call from a list that it cached long ago, so if the catalog is
// not fresh the proxy asks the server itself, once it is r's turn.
func (s *session) definition(r *request, name string, t *turn) (redefined string, err error) {
	if _, _, fresh := s.catalog.find(name); !fresh {
		t.wait()
		s.refresh(r)
	}
	found, pinned, _ := s.catalog.find(name)
	if found == nil {
		// The server does not list it now, but its client may have read it before.
		seen, err := s.proxy.Gate.SeenTool(context.Background(), s.proxy.Name, name)
		if seen == nil {
			return "", err
		}
		found = newTool(tooldef.New(seen))
	}
	if r.tool = found; pinned {
		return "", nil
	}
	// A person may have accepted the change since it was seen.
	changes, err := s.pin(found)
	if err != nil {
		return "", err
	}
	return changes[0], nil
}

// refresh lists the server's tools on behalf of the call r. If the server is slow
// to say, calls are judged meanwhile by what is known; their client has seen no more.
func (s *session) refresh(r *request) {
	s.catalog.listing.Lock()
	defer s.catalog.listing.Unlock()
	if _, _, fresh := s.catalog.find(""); fresh {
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

// list asks for every page of tools, as r's client would. It reports false after
// a failure that may be r's own, so that the next call should ask again.
func (s *session) list(r *request) (settled bool) {
	params := []byte("{}")
	if r.meta(metaVersion) != nil {
		var meta []byte
		for _, key := range []string{metaVersion, metaClientInfo, metaCapabilities} {
			meta = with(meta, key, r.meta(key))
		}
		params = with(params, "_meta", meta)
	}
	for range maxPages {
		m := s.ask(newMessage(s.proxy.newID(), methodList, params), r.header)
		if m == nil || m.result == nil {
			return m != nil && errorCode(m.raw) == strconv.Itoa(codeNoMethod)
		}
		cursor := canon.Member(m.result, "nextCursor")
		if _, err := s.learn(m.result, forProxy); err != nil || text(cursor) == "" {
			break
		}
		params = with(params, "cursor", cursor)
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
