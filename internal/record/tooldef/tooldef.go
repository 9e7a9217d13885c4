// Package tooldef compares the definitions of MCP tools.
//
// Two definitions are equal exactly when they say the same to a model: key
// order and spacing do not count, nor do _meta and icons, and everything else
// does (TestWhatCountsAsAChange). The package does no I/O.
package tooldef

import (
	"encoding/json"

	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

// A Definition is the JSON text of one tool in a list, in a form that can be
// compared with ==.
type Definition string

// New returns the definition of a tool, given as a valid JSON object.
func New(tool []byte) Definition {
	kept := canon.With(canon.With(tool, "_meta", nil), "icons", nil)
	if canonical, err := canon.Canonical(kept); err == nil {
		return Definition(canonical)
	}
	// Parsers would disagree on its meaning, so any change to its bytes counts.
	return Definition(kept)
}

func (d Definition) member(key string) json.RawMessage { return canon.Member([]byte(d), key) }

// Name returns the tool's name.
func (d Definition) Name() string { return canon.Text(d.member("name")) }

// Description returns the tool's description, if it has one.
func (d Definition) Description() string { return canon.Text(d.member("description")) }

// InputSchema returns the schema of the tool's arguments, or nil.
func (d Definition) InputSchema() json.RawMessage { return d.member("inputSchema") }

// Destructive reports whether the tool says outright that it is destructive.
func (d Definition) Destructive() bool {
	return string(canon.Member([]byte(d), "annotations", "destructiveHint")) == "true"
}

// Digest returns the SHA-256 of the definition, in hex.
func (d Definition) Digest() string { return ledger.Digest([]byte(d)) }
