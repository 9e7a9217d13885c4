package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/pattern/signals"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
)

// A failure is the payload of a call that got no verdict.
type failure struct {
	OK            bool    `json:"ok"`
	SchemaVersion string  `json:"schema_version"`
	Code          string  `json:"code"`
	Message       string  `json:"message"`
	Details       details `json:"details,omitzero"`
}

type details struct {
	Tool      string `json:"tool,omitempty"`
	Field     string `json:"field,omitempty"`
	Operation string `json:"operation,omitempty"`
}

func newFailure(code, message string, d details) failure {
	return failure{SchemaVersion: "decision-assistant/error/v1", Code: code, Message: assess.Mask(message), Details: d}
}

func (f failure) reply() tool.Reply {
	payload, _ := tool.JSON(f) // strings always encode
	// Clients take the payload from the first brace.
	message := strings.NewReplacer("{", "(", "}", ")").Replace(display.Line(f.Message))
	return tool.Reply{
		Text:    fmt.Sprintf("Decision Assistant Error: %s\nMessage: %s\n\nError payload:\n%s", f.Code, message, payload),
		IsError: true,
	}
}

// refuser returns the Refuse function of the named tool.
func refuser(name string) func(error) tool.Reply {
	return func(err error) tool.Reply {
		code, d := "INTERNAL_ERROR", details{}
		if mistake, ok := errors.AsType[*signals.Error](err); ok {
			code, d = "INVALID_INPUT", details{Tool: name, Field: assess.Mask(mistake.Field())}
		} else if mistake, ok := errors.AsType[*tool.ArgumentError](err); ok {
			code, d = "INVALID_INPUT", details{Tool: name, Field: mistake.Field}
		} else if errors.Is(err, gate.ErrInvalidAction) {
			code, d = "INVALID_INPUT", details{Tool: name, Field: "action"}
		} else if errors.As(err, new(*store.Error)) {
			code, d = "PERSISTENCE_FAILURE", details{Operation: "record"}
		}
		return newFailure(code, err.Error(), d).reply()
	}
}

func unknownTool(name string) tool.Reply {
	name = display.Clip(assess.Mask(name), 128)
	return newFailure("UNKNOWN_TOOL", fmt.Sprintf("this server has no tool named %q", name), details{Tool: name}).reply()
}

// StoreFailure is the line with which a server that cannot open its store ends.
func StoreFailure(err error) string {
	return newFailure("PERSISTENCE_FAILURE", err.Error(), details{Operation: "open"}).line()
}

// InternalFailure is the line with which a server ends after any other failure.
func InternalFailure(err error) string {
	return newFailure("INTERNAL_ERROR", err.Error(), details{}).line()
}

func (f failure) line() string {
	line, _ := json.Marshal(f) // strings always encode
	return string(line)
}
