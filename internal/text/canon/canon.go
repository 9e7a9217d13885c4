// Package canon screens JSON and writes it in one canonical form.
//
// Two texts get the same canonical bytes exactly when they denote the same
// value (TestDistinctValuesNeverCollide, TestSpellingDoesNotMatter). To keep
// that true, everything that readers of JSON disagree about is refused:
// duplicate keys, lone surrogates and invalid UTF-8.
//
// The form is RFC 8785 with one change: a number keeps all its digits instead
// of being rounded to a double, so 9007199254740993 and 9007199254740992 stay
// apart. A number written in its shortest round-trip form, as JSON encoders
// write them, comes out as the RFC says.
//
// The package does no I/O and reads no clock.
package canon

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// The limits on an action, and so on any JSON that this package accepts by default.
const (
	MaxBytes = 8 << 20
	MaxDepth = 200
)

// Limits bounds a JSON text. A zero field means MaxBytes or MaxDepth.
type Limits struct {
	Bytes int
	Depth int
}

// A Fault is the reason that a text was refused.
type Fault int

// The faults that an [Error] can carry.
const (
	Syntax Fault = iota + 1
	TooLarge
	TooDeep
	DuplicateKey
	BadUnicode
	Mismatch // well-formed, but not of the shape that Decode was asked for
)

// An Error says why a text was refused.
type Error struct {
	Fault   Fault
	Message string
}

func (e *Error) Error() string { return e.Message }

// Check reports whether data is one unambiguous JSON value within the default
// limits. Any error is an [*Error].
func Check(data []byte) error { return Limits{}.Check(data) }

// Check is like the function [Check], under these limits.
func (l Limits) Check(data []byte) error { return l.scan(data, func(_, _ int) {}) }

// Canonical checks data as [Check] does and returns its canonical form.
func Canonical(data []byte) ([]byte, error) { return Limits{}.Canonical(data) }

// Canonical is like the function [Canonical], under these limits.
func (l Limits) Canonical(data []byte) ([]byte, error) {
	// jsontext would round numbers to doubles, so they are rewritten first.
	exact, copied := make([]byte, 0, len(data)), 0
	err := l.scan(data, func(start, end int) {
		exact, copied = appendNumber(append(exact, data[copied:start]...), data[start:end]), end
	})
	if err != nil {
		return nil, err
	}
	exact = append(exact, data[copied:]...)
	return jsontext.AppendFormat(exact[:0], exact, jsontext.ReorderRawObjects(true))
}

// Marshal returns the canonical form of v's JSON encoding.
//
// The value is the program's own, and may wrap an action that is itself at the
// limits, so its size is not limited and it may nest twice as deep. As in
// encoding/json, invalid UTF-8 in a Go string becomes U+FFFD: a caller that
// hashes strings from outside JSON must check them or encode them as []byte.
func Marshal(v any) ([]byte, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return Limits{Bytes: len(data), Depth: 2 * MaxDepth}.Canonical(data)
}

// SizeError is the error for a text longer than limit bytes, for readers that
// stop before they hold the whole of it.
func SizeError(limit int) error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return &Error{TooLarge, "larger than the size limit of " + size}
}

// Plain returns v as JSON on one line, not in canonical form. Unlike json.Marshal,
// it leaves <, > and & as they are, so that a shell command stays readable.
func Plain(v any) ([]byte, error) { return encode(v, "") }

// Indented is [Plain] for people to read: indented by two spaces, and ending in a newline.
func Indented(v any) (string, error) {
	data, err := encode(v, "  ")
	return string(data) + "\n", err
}

func encode(v any, indent string) ([]byte, error) {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	e.SetIndent("", indent)
	err := e.Encode(v)
	return bytes.TrimSpace(b.Bytes()), err
}
