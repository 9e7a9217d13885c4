package mcp

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/jsonl"
)

// screen returns a line's message, or the error to answer it with. A tool's
// arguments are screened again, more strictly, when it is called.
func screen(l jsonl.Line) (jsonrpc.Message, *jsonrpc.Error) {
	refuse := func(code int64, why string) (jsonrpc.Message, *jsonrpc.Error) {
		return nil, &jsonrpc.Error{Code: code, Message: "message refused: " + assess.Mask(why)}
	}
	if l.TooLong() {
		return refuse(jsonrpc.CodeInvalidRequest, canon.SizeError(canon.MaxBytes).Error())
	}
	message, err := jsonrpc.DecodeMessage(l.Text)
	if err == nil && json.Valid(l.Text) { // the SDK overlooks text after the message
		return message, nil
	}
	if fault, ok := errors.AsType[*canon.Error](canon.Limits{Bytes: jsonl.MaxLine}.Check(l.Text)); ok {
		if fault.Fault == canon.Syntax {
			return refuse(jsonrpc.CodeParseError, fault.Message)
		}
		return refuse(jsonrpc.CodeInvalidRequest, fault.Message)
	}
	if l.Text[0] == '[' {
		return refuse(jsonrpc.CodeInvalidRequest, "batches are not supported; send one message a line")
	}
	return refuse(jsonrpc.CodeInvalidRequest, `not a JSON-RPC message: it needs "jsonrpc": "2.0" and a method`)
}

// errorLine is the answer to a refused line, under its id if it has a usable one.
func errorLine(l jsonl.Line, refusal *jsonrpc.Error) ([]byte, error) {
	id := l.ID()
	if id == nil || bytes.ContainsAny(id[:1], "{[tf") { // an object, a list or a boolean is no id
		id = json.RawMessage("null")
	}
	return json.Marshal(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   *jsonrpc.Error  `json:"error"`
	}{"2.0", id, refusal})
}
