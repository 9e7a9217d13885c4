package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/interlock/interlock/internal/text/canon"
)

const (
	methodInitialize   = "initialize"
	methodInitialized  = "notifications/initialized"
	methodCall         = "tools/call"
	methodList         = "tools/list"
	methodListen       = "subscriptions/listen"
	methodCancelled    = "notifications/cancelled"
	methodProgress     = "notifications/progress"
	methodToolsChanged = "notifications/tools/list_changed"

	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaClientInfo   = "io.modelcontextprotocol/clientInfo"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	metaSubscription = "io.modelcontextprotocol/subscriptionId"

	// From this version on there is no handshake and no session, and a server
	// asks for input by answering the call instead of sending a request.
	statelessVersion = "2026-07-28"
)

const (
	codeParse          = -32700
	codeInvalidRequest = -32600
	codeNoMethod       = -32601
	codeInvalidParams  = -32602
	codeInternal       = -32603
	codeHeaderMismatch = -32020
	codeNoCapability   = -32021
	codeBadVersion     = -32022
)

// A message is one JSON-RPC message. Its fields point into raw, which is what
// gets relayed: nothing is decoded and encoded again.
type message struct {
	raw     []byte
	id      json.RawMessage // nil in a notification
	method  string          // empty in a response
	params  json.RawMessage
	result  json.RawMessage
	failure json.RawMessage
}

func (m *message) isRequest() bool { return m.method != "" && m.id != nil }

func (m *message) param(key string) json.RawMessage { return canon.Member(m.params, key) }

func (m *message) meta(key string) json.RawMessage { return canon.Member(m.params, "_meta", key) }

// withParams returns a copy of m that has other parameters.
func (m *message) withParams(params []byte) *message {
	c := *m
	c.raw, c.params = canon.With(m.raw, "params", params), params
	return &c
}

// A frame is what a transport carries at once: one message, or a batch.
type frame struct {
	raw      []byte
	messages []*message
	batch    bool
}

func single(m *message) frame { return frame{raw: m.raw, messages: []*message{m}} }

// parseFrame splits valid JSON into messages. It overwrites line breaks, which
// can only be white space there, with spaces: a peer that also ends lines at a
// bare CR would otherwise find a second message inside the first.
func parseFrame(data []byte) (frame, error) {
	for _, lineBreak := range []byte("\r\n") {
		for rest := data; ; {
			i := bytes.IndexByte(rest, lineBreak)
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i+1:]
		}
	}
	if data[0] != '[' {
		m, err := parseMessage(data)
		if err != nil {
			return frame{}, err
		}
		return single(m), nil
	}
	f := frame{raw: data, batch: true}
	for _, element := range canon.Elements(data) {
		m, err := parseMessage(element)
		if err != nil {
			return frame{}, err
		}
		f.messages = append(f.messages, m)
	}
	if len(f.messages) == 0 {
		return frame{}, errors.New("the batch is empty")
	}
	return f, nil
}

func parseMessage(data []byte) (*message, error) {
	v, err := fields(data, "id", "method", "params", "result", "error")
	if err != nil {
		return nil, err
	}
	m := &message{raw: data, id: v[0], method: canon.Text(v[1]), params: v[2], result: v[3], failure: v[4]}
	if canon.Absent(m.result) && !canon.Absent(m.failure) {
		m.result = nil // Some servers write both members, one of them null.
	}
	answers := m.result != nil || m.failure != nil
	switch {
	case v[1] != nil && (m.method == "" || answers):
		return nil, errors.New(`"method" must be a name, and cannot come with "result" or "error"`)
	case v[1] == nil && !answers:
		return nil, errors.New(`it has no "method", "result" or "error"`)
	}
	return m, nil
}

// fields returns the values of the named keys of a valid JSON object. It fails
// if a parser that ignores letter case, prefers the last of two keys or ends a
// string at NUL could find other values there.
func fields(object []byte, names ...string) ([]json.RawMessage, error) {
	if len(object) == 0 || object[0] != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	values := make([]json.RawMessage, len(names))
	seen := make(map[string]bool, 8)
	last := object[:1]
	for key, value := range canon.Members(object) {
		folded := fold(key)
		if seen[folded] {
			return nil, fmt.Errorf("the key %.64q occurs twice, or in two spellings", key)
		}
		seen[folded], last = true, value
		for i, name := range names {
			if key == name {
				values[i] = value
			} else if folded == fold(name) {
				return nil, fmt.Errorf("the key %.64q could be read as %q", key, name)
			}
		}
	}
	// Members stops early at a key that is not valid Unicode, and then its last value is not the object's.
	body := bytes.TrimSpace(object[:len(object)-1])
	if reachedEnd := &body[len(body)-1] == &last[len(last)-1]; !reachedEnd {
		return nil, errors.New("a key is not valid Unicode")
	}
	return values, nil
}

// fold maps the spellings of a name that some parser confuses to one.
func fold(name string) string {
	name, _, _ = strings.Cut(name, "\x00")
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, name)
}

// trim removes what may surround a message: white space and a byte order mark.
func trim(data []byte) []byte {
	return bytes.Trim(bytes.TrimPrefix(data, []byte("\ufeff")), " \t\r\n")
}

func quote(s string) []byte {
	data, _ := json.Marshal(s)
	return data
}

// idKey is equal for two ids, or progress tokens, of equal value.
func idKey(id json.RawMessage) string {
	if canonical, err := canon.Canonical(id); err == nil {
		return string(canonical)
	}
	return string(id)
}

// sameDouble reports whether a peer that keeps numbers as doubles would confuse two ids.
func sameDouble(a, b json.RawMessage) bool {
	x, errX := strconv.ParseFloat(string(a), 64)
	y, errY := strconv.ParseFloat(string(b), 64)
	return errX == nil && errY == nil && x == y
}

func array(elements [][]byte) []byte {
	return append(append([]byte{'['}, bytes.Join(elements, []byte{','})...), ']')
}

// newMessage makes a request of the proxy's own, or a notification if id is nil.
func newMessage(id json.RawMessage, method string, params []byte) *message {
	raw := canon.With(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%s,"params":%s}`, quote(method), params), "id", id)
	return &message{raw: raw, id: id, method: method, params: params}
}

func cancellation(id json.RawMessage, reason string) *message {
	return newMessage(nil, methodCancelled, fmt.Appendf(nil, `{"requestId":%s,"reason":%s}`, id, quote(reason)))
}

func resultResponse(id json.RawMessage, result []byte) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, result)
}

func errorResponse(id json.RawMessage, code int, reason string) []byte {
	if id == nil {
		id = json.RawMessage("null")
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, quote("interlock: "+reason))
}
