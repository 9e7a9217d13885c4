package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/textfile"
)

// maxPayload is far above what a model can write. Cursor adds the whole of a file being read.
const maxPayload = 64 << 20

// An object is a JSON object. Its keys keep their exact case, as they do for the host:
// encoding/json would let a "Command" that the model added stand in for "command".
type object map[string]json.RawMessage

func readPayload(r io.Reader) (object, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxPayload+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the payload: %w", err)
	}
	if len(data) > maxPayload {
		return nil, fmt.Errorf("the payload is larger than %d MiB", maxPayload>>20)
	}
	if bytes.IndexByte(data[:min(len(data), 4)], 0) >= 0 { // Windows PowerShell pipes UTF-16
		data = []byte(textfile.Decode(data))
	}
	data = bytes.TrimSpace(bytes.TrimLeft(data, "\ufeff"))
	switch {
	case len(data) == 0:
		return nil, errors.New("the payload on standard input is empty")
	case data[0] != '{' || !json.Valid(data):
		return nil, errors.New("the payload on standard input is not a JSON object")
	}
	return parseObject(data)
}

// parseObject splits valid JSON into its members. It finds none in any other kind of value.
func parseObject(data []byte) (object, error) {
	o := object{}
	for key, value := range canon.Members(data) {
		if _, twice := o[key]; twice {
			return nil, fmt.Errorf("the payload has the key %q twice", key)
		}
		o[key] = value
	}
	return o, nil
}

// raw returns the value of the first of keys that has one.
func (o object) raw(keys ...string) json.RawMessage {
	for _, key := range keys {
		if v := o[key]; v != nil && string(v) != "null" {
			return v
		}
	}
	return nil
}

func (o object) has(keys ...string) bool { return o.raw(keys...) != nil }

// text returns the first of keys as a string, or "".
func (o object) text(keys ...string) string {
	s, _ := asText(o.raw(keys...))
	return s
}

// object returns the first of keys as an object, also where a string holds it.
func (o object) object(keys ...string) object {
	inner, _ := parseObject(unquoted(o.raw(keys...)))
	return inner
}

func asText(v json.RawMessage) (s string, ok bool) {
	if len(v) < 2 || v[0] != '"' {
		return "", false
	}
	err := json.Unmarshal(v, &s)
	return s, err == nil
}

// unquoted returns the JSON object that a string holds, and any other value as it is.
func unquoted(v json.RawMessage) json.RawMessage {
	if s, ok := asText(v); ok {
		if inner := bytes.TrimSpace([]byte(s)); bytes.HasPrefix(inner, []byte("{")) && json.Valid(inner) {
			return inner
		}
	}
	return v
}
