package canon

import (
	"encoding/json"
	"iter"
)

// Members yields the keys and raw values of a JSON object in the order they
// are written, without copying the values. Keys keep their exact case, which
// encoding/json does not respect. It yields nothing if data is not an object,
// and stops at the first syntax error: call [Check] first to learn of those.
// Only the object's own level is read closely, so a value may be of any depth.
func Members(data []byte) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		s := scanner{in: data}
		for more := s.punct('{'); more; more = s.punct(',') {
			if s.skipSpace(); s.peek() != '"' {
				return
			}
			key, err := s.text(true)
			if err != nil || !s.punct(':') {
				return
			}
			if value := s.skipValue(); value == nil || !yield(string(key), value) {
				return
			}
		}
	}
}

// Elements is like [Members] for the values of an array.
func Elements(data []byte) iter.Seq2[int, json.RawMessage] {
	return func(yield func(int, json.RawMessage) bool) {
		s := scanner{in: data}
		for i, more := 0, s.punct('['); more; i, more = i+1, s.punct(',') {
			if value := s.skipValue(); value == nil || !yield(i, value) {
				return
			}
		}
	}
}

// Member returns the value of the first member named key, or nil.
func Member(data []byte, key string) json.RawMessage {
	for name, value := range Members(data) {
		if name == key {
			return value
		}
	}
	return nil
}

// With returns a JSON object with key set to value, or left out if value is
// nil. The other members keep their order and their exact text.
func With(object []byte, key string, value []byte) json.RawMessage {
	out := append(make([]byte, 0, len(object)+len(value)), '{')
	add := func(key string, value []byte) {
		if len(out) > 1 {
			out = append(out, ',')
		}
		quoted, _ := json.Marshal(key) // a string always encodes
		out = append(append(append(out, quoted...), ':'), value...)
	}
	for name, old := range Members(object) {
		if name != key {
			add(name, old)
		}
	}
	if value != nil {
		add(key, value)
	}
	return append(out, '}')
}

// skipValue returns the text up to the end of the enclosing member or element,
// or nil if there is none or it is cut short.
func (s *scanner) skipValue() []byte {
	s.skipSpace()
	start, depth := s.pos, 0
	for ; s.pos < len(s.in); s.pos++ {
		switch c := s.in[s.pos]; c {
		case '"':
			for s.pos++; s.pos < len(s.in) && s.in[s.pos] != '"'; s.pos++ {
				if s.in[s.pos] == '\\' {
					s.pos++
				}
			}
		case '{', '[':
			depth++
		case '}', ']', ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				if s.pos == start {
					return nil
				}
				return s.in[start:s.pos:s.pos]
			}
			if c == '}' || c == ']' {
				depth--
			}
		}
	}
	return nil
}
