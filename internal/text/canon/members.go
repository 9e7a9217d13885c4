package canon

import (
	"bytes"
	"encoding/json"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// Members yields the keys and raw values of a JSON object in the order they
// are written, without copying the values. Keys keep their exact case, which
// encoding/json does not respect. It yields nothing if data is not an object,
// and stops at the first syntax error: call [Check] first to learn of those.
// Values are not parsed, so one may be of any depth or hold Python's NaN.
func Members(data []byte) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		for quoted, rest := cutItem(data, '{'); quoted != nil; quoted, rest = cutItem(rest, ',') {
			key, err := jsontext.AppendUnquote(make([]byte, 0, 64), quoted)
			var value []byte
			if value, rest = cutItem(rest, ':'); err != nil || value == nil || !yield(string(key), value) {
				return
			}
		}
	}
}

// Elements is like [Members] for the values of an array.
func Elements(data []byte) iter.Seq2[int, json.RawMessage] {
	return func(yield func(int, json.RawMessage) bool) {
		value, rest := cutItem(data, '[')
		for i := 0; value != nil && yield(i, value); i++ {
			value, rest = cutItem(rest, ',')
		}
	}
}

// Member returns the value that a path of keys leads to, or nil. Of two members
// with one name it takes the first.
func Member(data []byte, path ...string) json.RawMessage {
	if len(path) == 0 {
		return data
	}
	for name, value := range Members(data) {
		if name == path[0] {
			return Member(value, path[1:]...)
		}
	}
	return nil
}

// Text returns the string that a path of keys leads to, or "" if anything else is there.
func Text(data []byte, path ...string) string {
	raw := Member(data, path...)
	if len(raw) < 2 || raw[0] != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, 64), raw) // bad Unicode becomes U+FFFD
	return string(text)
}

// Absent reports whether a member is missing or null.
func Absent(raw []byte) bool { return raw == nil || string(raw) == "null" }

// With returns a JSON object with key set to value, or left out if value is
// nil. Members keep their order, and the others their exact text.
func With(object []byte, key string, value []byte) json.RawMessage {
	out := append(make([]byte, 0, len(object)+len(key)+len(value)+8), '{')
	add := func(key string, value []byte) {
		if value == nil {
			return
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		quoted, _ := json.Marshal(key) // a string always encodes
		out = append(append(append(out, quoted...), ':'), value...)
	}
	for name, old := range Members(object) {
		if name == key {
			old, value = value, nil
		}
		add(name, old)
	}
	add(key, value)
	return append(out, '}')
}

// cutItem returns the key or value that follows the punctuation mark at the start
// of data, and the text after it. The item is nil if there is none or it is cut short.
func cutItem(data []byte, mark byte) (item, rest []byte) {
	if data = skipSpace(data); len(data) == 0 || data[0] != mark {
		return nil, nil
	}
	data = skipSpace(data[1:])
	for i, depth := 0, 0; i < len(data); i++ {
		switch c := data[i]; c {
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']', ',', ':', ' ', '\t', '\r', '\n':
			switch {
			case i == 0:
				return nil, nil
			case depth == 0:
				return data[:i:i], data[i:]
			case c == '}' || c == ']':
				depth--
			}
		}
	}
	return nil, nil
}

func skipSpace(data []byte) []byte {
	if len(data) > 0 && data[0] > ' ' {
		return data
	}
	return bytes.TrimLeft(data, " \t\r\n")
}
