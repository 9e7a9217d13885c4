// Package skim reads the members of a ledger entry that verification needs, in
// one pass that allocates nothing. It is exact for canonical JSON, and only hashes
// vouch for an entry: on other bytes it returns something, and never panics.
package skim

import "bytes"

// An Entry holds members as they are written, a string without its quotes. One that is absent is nil.
type Entry struct {
	Detail, Event, Follows, Policy, ReceiptID, Seq, Through, Time, Version, Verdict []byte
}

// Read sets e from the bytes of an entry, which it goes on referring to.
func (e *Entry) Read(data []byte) {
	*e = Entry{}
	for len(data) > 1 && data[1] == '"' { // after { or a comma
		var name, value []byte
		if name, data = cutString(data[2:]); len(data) < 2 {
			return
		}
		if data[1] == '"' {
			value, data = cutString(data[2:])
		} else {
			value, data = cutOther(data[1:])
		}
		switch string(name) {
		case "detail":
			e.Detail = value
		case "event":
			e.Event = value
		case "follows":
			e.Follows = value
		case "policy":
			e.Policy = value
		case "receipt_id":
			e.ReceiptID = value
		case "seq":
			e.Seq = value
		case "through":
			e.Through = value
		case "time":
			e.Time = value
		case "v":
			e.Version = value
		case "verdict":
			e.Verdict = value
		}
	}
}

// cutString cuts data, which starts inside a string, around the closing quote.
func cutString(data []byte) (inside, rest []byte) {
	end := bytes.IndexByte(data, '"')
	if end > 0 && data[end-1] == '\\' {
		for end = 0; end < len(data) && data[end] != '"'; end++ {
			if data[end] == '\\' {
				end++
			}
		}
	}
	if end < 0 || end >= len(data) {
		return nil, nil
	}
	return data[:end], data[end+1:]
}

// cutOther cuts data after its first value, which is not a string.
func cutOther(data []byte) (value, rest []byte) {
	depth := 0
	for rest = data; len(rest) > 0; {
		c := rest[0]
		if depth == 0 && (c == ',' || c == '}') {
			return data[:len(data)-len(rest)], rest
		}
		switch rest = rest[1:]; c {
		case '"':
			_, rest = cutString(rest)
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
	}
	return nil, nil
}

// Number returns the value of a member that is a count, or else 0.
func Number(member []byte) (n int64) {
	for i, c := range member {
		if c < '0' || c > '9' || i == 18 {
			return 0
		}
		n = n*10 + int64(c-'0')
	}
	return n
}
