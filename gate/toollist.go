package gate

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/interlock/interlock/internal/record/tooldef"
)

// A ToolList follows the tools that one connection to a server offers. It pins
// them, and knows by which definition a call must be judged: the one that the
// client has read. It is safe for concurrent use.
type ToolList struct {
	gate   *Gate
	server string

	mu       sync.Mutex
	tools    map[string]*listedTool
	listings int // how many times clients have begun to read the list
}

type listedTool struct {
	definition tooldef.Definition
	pinned     bool // known to equal its pin
	readIn     int  // the listing in which a client last read a tool of this name, or 0
}

// NewToolList returns an empty list for a connection to the named server.
func (g *Gate) NewToolList(server string) *ToolList {
	return &ToolList{gate: g, server: server, tools: map[string]*listedTool{}}
}

// Show takes in a page of tools/list that a client is about to read. After an
// error the tools are still listed, and [ToolList.Find] tries again to pin them.
func (l *ToolList) Show(ctx context.Context, page []json.RawMessage, firstPage bool) error {
	return l.add(ctx, page, true, firstPage)
}

// Note is [ToolList.Show] for a page that the door fetched for itself.
func (l *ToolList) Note(ctx context.Context, page []json.RawMessage) error {
	return l.add(ctx, page, false, false)
}

func (l *ToolList) add(ctx context.Context, page []json.RawMessage, shown, firstPage bool) error {
	tools := make([]*listedTool, len(page))
	for i, raw := range page {
		tools[i] = &listedTool{definition: tooldef.New(raw)}
	}
	_, err := l.pin(ctx, tools...)

	l.mu.Lock()
	defer l.mu.Unlock()
	if shown && (firstPage || l.listings == 0) {
		l.listings++
	}
	for _, t := range tools {
		name := t.definition.Name()
		if old := l.tools[name]; old != nil {
			// A changed definition gives way to the pinned one only when a client lists anew.
			// A server could otherwise show the model one text, and the gate another after it.
			stillRead := old.readIn != 0 && (!shown || old.readIn == l.listings)
			changedBack := !old.pinned && t.pinned && old.definition != t.definition
			if stillRead && changedBack {
				continue
			}
			t.readIn = old.readIn
		}
		if shown {
			t.readIn = l.listings
		}
		l.tools[name] = t
	}
	return err
}

// Find returns a tool's definition, for [Request.Definition], and how it differs from
// its pin, for [assess.Action.Redefined]. Both are empty for a tool that was never listed.
func (l *ToolList) Find(ctx context.Context, name string) (definition json.RawMessage, change string, err error) {
	l.mu.Lock()
	t := l.tools[name]
	pinned := t != nil && t.pinned
	l.mu.Unlock()
	if pinned {
		return json.RawMessage(t.definition), "", nil
	}
	if t == nil {
		// The server does not list it now, but its client may have read it before.
		seen, err := l.gate.SeenTool(ctx, l.server, name)
		if seen == nil {
			return nil, "", err
		}
		t = &listedTool{definition: tooldef.New(seen)}
	}
	changes, err := l.pin(ctx, t) // a person may have accepted the change since it was seen
	if err != nil {
		return nil, "", err
	}
	return json.RawMessage(t.definition), changes[0], nil
}

// pin is [Gate.PinTools], and remembers which of the tools equal their pins.
func (l *ToolList) pin(ctx context.Context, tools ...*listedTool) (changes []string, err error) {
	definitions := make([]json.RawMessage, len(tools))
	for i, t := range tools {
		definitions[i] = json.RawMessage(t.definition)
	}
	paused := !l.gate.PausedUntil().IsZero() // then no change is reported even if the store is broken
	if changes, err = l.gate.PinTools(ctx, l.server, definitions); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, t := range tools {
		t.pinned = changes[i] == "" && !paused
	}
	return changes, nil
}
