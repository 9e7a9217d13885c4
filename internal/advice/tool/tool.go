// Package tool is the one way in which interlock offers an MCP tool.
//
// A Tool's handler is out of reach of other packages, and the server that
// [NewServer] builds calls it only after the gate has recorded and released that
// very call. So no tool can be offered ungated (TestOnlyThisPackageAddsTools,
// and TestEveryToolIsGated in door/mcp), and policy can raise any of
// them with a rule on the server "interlock".
package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/text/canon"
)

// ServerName is the server that our own tools have in actions and in policy.
const ServerName = "interlock"

// A Spec describes a tool to its callers.
type Spec struct {
	Name        string
	Title       string // for people, in a host's lists and prompts
	Description string
	// Input and Output are JSON Schemas. An empty one is inferred from the
	// handler's type, with descriptions from `jsonschema` tags. Of Input, only
	// the top-level "required" is enforced: types are checked by decoding, and
	// the rest is the handler's to check and explain.
	Input, Output string

	// These become the tool's annotations. Destructive is also told to the gate.
	ReadOnly, Destructive, Idempotent, OpenWorld bool

	// Confirmable lists the confirm argument in Input. Every tool accepts it.
	Confirmable bool
	// Lenient ignores unknown arguments instead of refusing them.
	Lenient bool
	// Literal takes a string for a string. Otherwise an array or object may come as
	// a string that holds its JSON, which is how models often send one.
	Literal bool
	// Refuse words an error for the caller: the handler's, an [*ArgumentError],
	// or the gate's failure. By default the reply is the message, as an error.
	Refuse func(error) Reply
}

// A Reply is a tool's result. Structured, if set, must fit the output schema.
type Reply struct {
	Text       string
	Note       string // follows Text as a part of its own, because clients parse Text
	Structured any
	IsError    bool
}

// A Call is a call that the gate has released.
type Call struct {
	Gate *gate.Gate
	// Entry is the decision's place in the ledger.
	Entry int64
	// Cwd is the caller's folder, or "" if the caller is on another machine.
	Cwd string
}

// An ArgumentError is a mistake in a call's arguments.
type ArgumentError struct {
	// Field is the argument at fault, if that is known.
	Field string
	Err   error
}

func (e *ArgumentError) Error() string { return e.Err.Error() }
func (e *ArgumentError) Unwrap() error { return e.Err }

// A Tool is made by [New] or [Asking].
type Tool struct {
	spec    Spec
	in, out reflect.Type
	decode  func(arguments []byte) (in any, err error)

	// A tool either runs once it is released,
	run     func(ctx context.Context, call *Call, in any) (any, error)
	sendsTo func(in any) string
	// or only reports what the gate makes of another action.
	subject func(in any) (assess.Action, error)
	report  func(in any, ruling Ruling) (Reply, error)
}

// New returns a tool whose handler runs when the gate has released the call.
// Its result is sent as structured content and as indented JSON, or as the
// text that its method Text() string returns, if it has one.
func New[In, Out any](spec Spec, handler func(context.Context, *Call, In) (Out, error)) Tool {
	t := typed[In, Out](spec)
	t.run = func(ctx context.Context, call *Call, in any) (any, error) { return handler(ctx, call, in.(In)) }
	return t
}

// Asking returns a tool that does nothing but put another action to the gate and
// report the ruling, with structured content of type Out. If the policy is
// stricter about calling the tool than about that action, the call is what is
// ruled on. Either way one decision is recorded.
func Asking[In, Out any](spec Spec, subject func(In) (assess.Action, error), report func(In, Ruling) (Reply, error)) Tool {
	t := typed[In, Out](spec)
	t.subject = func(in any) (assess.Action, error) { return subject(in.(In)) }
	t.report = func(in any, ruling Ruling) (Reply, error) { return report(in.(In), ruling) }
	return t
}

// Sending returns t with the gate told, call by call, which remote endpoint will
// receive the arguments. An empty endpoint means that they stay on this machine.
func Sending[In any](t Tool, endpoint func(In) string) Tool {
	if t.in != reflect.TypeFor[In]() {
		panic(fmt.Sprintf("tool %s takes %v, not %v", t.spec.Name, t.in, reflect.TypeFor[In]()))
	}
	t.sendsTo = func(in any) string { return endpoint(in.(In)) }
	return t
}

func typed[In, Out any](spec Spec) Tool {
	decode := canon.Decode
	if spec.Lenient {
		decode = canon.DecodeKnown
	}
	return Tool{
		spec: spec, in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](),
		decode: func(arguments []byte) (any, error) {
			var in In
			err := decode(arguments, &in)
			return in, err
		},
	}
}

// An invocation is one call with its arguments read.
type invocation struct {
	arguments json.RawMessage // without confirm
	confirm   *gate.Confirm
	in        any
}

// read checks and decodes a call's arguments. Its error is an *ArgumentError.
func (t Tool) read(raw json.RawMessage, input inputRules) (invocation, error) {
	if len(raw) == 0 || string(raw) == "null" {
		raw = json.RawMessage("{}")
	}
	if err := canon.Check(raw); err != nil {
		return invocation{}, &ArgumentError{Err: fmt.Errorf("the arguments are refused: %w", err)}
	}
	if !t.spec.Literal {
		raw = input.unquote(raw)
	}
	call := invocation{arguments: raw}
	if confirm := canon.Member(raw, "confirm"); confirm != nil {
		call.arguments, call.confirm = canon.With(raw, "confirm", nil), readConfirm(confirm)
	}
	var err error
	if call.in, err = t.decode(call.arguments); err != nil {
		return invocation{}, &ArgumentError{Err: err}
	}
	for _, name := range input.required {
		if canon.Absent(canon.Member(raw, name)) {
			return invocation{}, &ArgumentError{name, fmt.Errorf("%s is required", name)}
		}
	}
	return call, nil
}

// readConfirm gives a malformed confirm no mode, which the gate rejects with its own code.
func readConfirm(raw json.RawMessage) *gate.Confirm {
	if string(raw) == "false" {
		return nil
	}
	var sent struct {
		Mode string `json:"mode"`
		claim
	}
	if canon.DecodeKnown(raw, &sent) != nil {
		return &gate.Confirm{}
	}
	confirm := &gate.Confirm{Mode: sent.Mode}
	confirm.ReceiptID, confirm.PlanHash, confirm.Nonce = sent.ReceiptID, sent.PlanHash, sent.Nonce
	return confirm
}
