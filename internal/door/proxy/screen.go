package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/interlock/interlock/internal/text/canon"
)

const (
	maxClientMessage = 64 << 20
	maxServerMessage = 512 << 20
	maxClientDepth   = 1000
)

// A refusal is the reason that a client's frame is not passed on.
type refusal struct {
	code   int
	reason string
}

func (r *refusal) Error() string { return r.reason }

// screen parses a frame from the client, and refuses it unless every parser
// would agree on whether it calls a tool, and on which tool with which
// arguments. Calls must come alone and with an id, so that each can be answered
// with its verdict.
func screen(data []byte) (frame, *refusal) {
	if err := (canon.Limits{Bytes: maxClientMessage, Depth: maxClientDepth}).Check(data); err != nil {
		if e, ok := errors.AsType[*canon.Error](err); ok && e.Fault == canon.Syntax {
			return frame{}, &refusal{codeParse, err.Error()}
		}
		return frame{}, &refusal{codeInvalidRequest, err.Error()}
	}
	f, err := parseFrame(data)
	if err != nil {
		return frame{}, &refusal{codeInvalidRequest, err.Error()}
	}
	for _, m := range f.messages {
		switch {
		case m.isRequest() && !validID(m.id):
			return frame{}, &refusal{codeInvalidRequest, "the id of a request must be a string or a number"}
		case m.method != methodCall && resemblesCall(m.method):
			return frame{}, &refusal{codeInvalidRequest, fmt.Sprintf("the method %.64q could be read as tools/call", m.method)}
		case m.method != methodCall:
		case f.batch:
			return frame{}, &refusal{codeInvalidRequest, "tools/call cannot be part of a batch: send each call alone"}
		case m.id == nil:
			return frame{}, &refusal{codeInvalidRequest, "tools/call cannot be a notification: give it an id"}
		default:
			if err := screenCall(m.params); err != nil {
				return frame{}, &refusal{codeInvalidParams, err.Error()}
			}
		}
	}
	return f, nil
}

func screenCall(params json.RawMessage) error {
	v, err := fields(params, "name", "arguments", "requestState", "inputResponses", "_meta")
	if err != nil {
		return fmt.Errorf("params: %w", err)
	}
	if name := canon.Text(v[0]); name == "" || strings.ContainsFunc(name, unicode.IsControl) {
		return errors.New(`params: "name" must be a tool's name`)
	}
	if !canon.Absent(v[1]) {
		if _, err := fields(v[1]); err != nil {
			return fmt.Errorf("arguments: %w", err)
		}
	}
	return nil
}

func validID(id json.RawMessage) bool {
	return len(id) > 0 && bytes.ContainsAny(id[:1], `"-0123456789`) // a string or a number
}

// resemblesCall reports whether a lenient router could take method for tools/call.
func resemblesCall(method string) bool {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, fold(method)) == "toolscall"
}

// response returns the errors owed for the refused frame data, under the ids
// that can still be made out in it, or nil if it held only notifications and
// responses.
func (r *refusal) response(data []byte) []byte {
	one := func(data []byte) []byte {
		id, method := canon.Member(data, "id"), canon.Member(data, "method")
		isNotification := method != nil && id == nil
		if r.code != codeParse && (isNotification || isResponse(data)) {
			return nil
		}
		if !validID(id) || !json.Valid(id) {
			id = nil
		}
		return errorResponse(id, r.code, "refused, and not sent to the server: "+r.reason)
	}
	var responses [][]byte
	for _, element := range canon.Elements(data) {
		if response := one(element); response != nil {
			responses = append(responses, response)
		}
	}
	if responses != nil {
		return array(responses)
	}
	return one(data)
}

// isResponse reports whether data, which may be malformed, was meant as a response.
func isResponse(data []byte) bool {
	return canon.Member(data, "method") == nil && (canon.Member(data, "result") != nil || canon.Member(data, "error") != nil)
}
