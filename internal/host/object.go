package host

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/interlock/interlock/internal/text/canon"
)

// An Object is a JSON object that a host sent. Its keys keep their exact case, as they do for
// the host: encoding/json would let a "Command" that the model added stand in for "command".
type Object map[string]json.RawMessage

// ParseObject splits valid JSON into its members. It finds none in any other kind of value.
func ParseObject(data []byte) (Object, error) {
	o := Object{}
	for key, value := range canon.Members(data) {
		if _, twice := o[key]; twice {
			return nil, fmt.Errorf("the payload has the key %q twice", key)
		}
		o[key] = value
	}
	return o, nil
}

// Raw returns the value of the first of keys that has one.
func (o Object) Raw(keys ...string) json.RawMessage {
	for _, key := range keys {
		if v := o[key]; v != nil && string(v) != "null" {
			return v
		}
	}
	return nil
}

// Has reports whether any of keys has a value.
func (o Object) Has(keys ...string) bool { return o.Raw(keys...) != nil }

// Text returns the first of keys as a string, or "".
func (o Object) Text(keys ...string) string {
	s, _ := AsText(o.Raw(keys...))
	return s
}

// texts returns the strings in the list at key.
func (o Object) texts(key string) []string {
	var list []string
	for _, item := range canon.Elements(o.Raw(key)) {
		s, _ := AsText(item)
		list = append(list, s)
	}
	return list
}

// first returns the first string in the list at key, or "".
func (o Object) first(key string) string { return append(o.texts(key), "")[0] }

// object returns the first of keys as an object, also where a string holds it.
func (o Object) object(keys ...string) Object {
	inner, _ := ParseObject(unquoted(o.Raw(keys...)))
	return inner
}

// Only returns an object of some of the members, or nil if it has none of them.
func (o Object) Only(keys ...string) json.RawMessage {
	var kept Members
	for _, key := range keys {
		if o.Has(key) {
			kept = append(kept, key, o[key])
		}
	}
	if kept == nil {
		return nil
	}
	return kept.encode()
}

// AsText returns the string that a JSON value is.
func AsText(v json.RawMessage) (s string, ok bool) {
	if len(v) < 2 || v[0] != '"' {
		return "", false
	}
	err := json.Unmarshal(v, &s)
	return s, err == nil
}

// unquoted returns the JSON object that a string holds, and any other value as it is.
func unquoted(v json.RawMessage) json.RawMessage {
	if s, ok := AsText(v); ok {
		if inner := bytes.TrimSpace([]byte(s)); bytes.HasPrefix(inner, []byte("{")) && json.Valid(inner) {
			return inner
		}
	}
	return v
}

// Members is a JSON object for a host to read: keys and values by turns, kept in that order.
type Members []any

// MarshalJSON writes the object, leaving the shell's < > & readable.
func (m Members) MarshalJSON() ([]byte, error) { return m.encode(), nil }

func (m Members) encode() []byte {
	b := []byte{'{'}
	for i, item := range m {
		if i > 0 {
			b = append(b, ",:"[i%2])
		}
		b = append(b, encode(item)...)
	}
	return append(b, '}')
}

func encode(v any) []byte {
	data, _ := canon.Plain(v) // strings, numbers and valid JSON always encode
	return data
}
