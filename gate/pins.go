package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/interlock/interlock/internal/record/tooldef"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
)

// PinTools notes the definitions that a server gives for its tools, each a JSON
// object from tools/list. One seen for the first time becomes the tool's pin. For
// each it returns how it differs from the pin, as [assess.Action.Redefined] takes
// it, or "" if it does not.
func (g *Gate) PinTools(ctx context.Context, server string, tools []json.RawMessage) (changes []string, err error) {
	if server == "" {
		return nil, errors.New("gate: pinned tools need the name of their server")
	}
	var unsaved []store.Pin
	compare := func(tx *store.Tx) error {
		pins, err := tx.Pins(server)
		known := make(map[string]store.Pin, len(pins))
		for _, p := range pins {
			known[p.Name] = p
		}
		changes, unsaved = make([]string, len(tools)), nil
		for i, raw := range tools {
			seen := tooldef.New(raw)
			before, found := known[seen.Name()]
			p := before
			switch p.Changed = ""; {
			case !found:
				p = store.Pin{Server: server, Name: seen.Name(), Definition: seen, PinnedAt: tx.Now()}
			case seen != p.Definition:
				p.Changed, changes[i] = seen, tooldef.Summary(p.Definition, seen)
			}
			if p != before {
				known[p.Name], unsaved = p, append(unsaved, p)
			}
		}
		return err
	}
	// Nearly every list is as it was, and that takes no write.
	if err = g.read(ctx, compare); err == nil && unsaved != nil {
		err = g.write(ctx, func(tx *store.Tx) error {
			err := compare(tx)
			for i := 0; err == nil && i < len(unsaved); i++ {
				err = tx.SavePin(unsaved[i])
			}
			return err
		})
	}
	if err != nil && !g.PausedUntil().IsZero() {
		return make([]string, len(tools)), nil
	}
	return changes, err
}

// SeenTool returns the definition that a server last gave for a tool, or nil.
func (g *Gate) SeenTool(ctx context.Context, server, name string) (tool json.RawMessage, err error) {
	err = g.read(ctx, func(tx *store.Tx) error {
		pins, err := tx.Pins(server)
		if i := slices.IndexFunc(pins, func(p store.Pin) bool { return p.Name == name }); i >= 0 {
			tool = json.RawMessage(cmp.Or(pins[i].Changed, pins[i].Definition))
		}
		return err
	})
	if err != nil && !g.PausedUntil().IsZero() {
		return nil, nil
	}
	return tool, err
}

// AcceptTool makes a changed definition the tool's pin, and records that a person
// accepted it by the given means. Like [Gate.Approve], it is not for an agent to call.
func (g *Gate) AcceptTool(ctx context.Context, server string, tool json.RawMessage, how Means) error {
	return g.write(ctx, func(tx *store.Tx) error { return acceptTool(tx, server, tooldef.New(tool), how) })
}

// acceptRedefinition moves the pin of a changed tool whose call a person has just
// confirmed: they were shown the difference, and said yes.
func (s *submission) acceptRedefinition(how Means) error {
	if s.req.Definition == nil || s.req.Action.Redefined == "" || how.Who() != "person" {
		return nil
	}
	return acceptTool(s.tx, s.req.Action.Server, tooldef.New(s.req.Definition), how)
}

func acceptTool(tx *store.Tx, server string, accepted tooldef.Definition, how Means) error {
	pins, err := tx.Pins(server)
	if err != nil || slices.ContainsFunc(pins, func(p store.Pin) bool { return p.Definition == accepted }) {
		return err
	}
	if err := tx.SavePin(store.Pin{Server: server, Name: accepted.Name(), Definition: accepted, PinnedAt: tx.Now()}); err != nil {
		return err
	}
	_, err = tx.Append(ledger.Entry{
		Event: ledger.ToolAccepted, Subject: clientName(server + "/" + accepted.Name()), Digest: accepted.Digest(),
		By: how.Who(), How: string(how),
	}, nil)
	return err
}
