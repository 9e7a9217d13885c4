package tool

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/text/canon"
)

const confirmSchema = `{"type":"object","description":"Only after REQUIRE_CONFIRM, with the receipt's values",
"properties":{"mode":{"type":"string","enum":["EXECUTE","ACK"]},"receipt_id":{"type":"string"},"plan_hash":{"type":"string"},"nonce":{"type":"string"}},
"required":["mode"]}`

// inputRules is what is read from a tool's input schema to check its calls.
type inputRules struct {
	required []string
	opens    map[string]byte // '[' or '{', for each argument that is an array or an object
}

func rulesOf(schema json.RawMessage) (rules inputRules, err error) {
	rules.opens = map[string]byte{}
	for name, property := range canon.Members(canon.Member(schema, "properties")) {
		switch string(canon.Member(property, "type")) {
		case `"array"`:
			rules.opens[name] = '['
		case `"object"`:
			rules.opens[name] = '{'
		}
	}
	if list := canon.Member(schema, "required"); list != nil {
		err = json.Unmarshal(list, &rules.required)
	}
	return rules, err
}

// unquote replaces each array or object that came as a string by what the string holds.
// Any other string stays, to be refused as of the wrong type.
func (r inputRules) unquote(arguments json.RawMessage) json.RawMessage {
	for name, value := range canon.Members(arguments) {
		if r.opens[name] == 0 {
			continue
		}
		held := []byte(strings.TrimSpace(canon.Text(value)))
		if canon.Check(held) == nil && (held[0] == r.opens[name] || string(held) == "null") {
			arguments = canon.With(arguments, name, held)
		}
	}
	return arguments
}

// definition returns what tools/list says of t.
func (t Tool) definition() (*mcp.Tool, inputRules, error) {
	input, err := schemaOf(t.spec.Input, t.in, true)
	if err == nil && t.spec.Confirmable {
		input, err = withConfirm(input)
	}
	rules, unread := rulesOf(input)
	if err = cmp.Or(err, unread); err != nil {
		return nil, rules, fmt.Errorf("input schema: %w", err)
	}
	output, err := schemaOf(t.spec.Output, t.out, false)
	if err != nil {
		return nil, rules, fmt.Errorf("output schema: %w", err)
	}
	hints := &mcp.ToolAnnotations{
		Title:        t.spec.Title, // where clients of 2025-03-26 look
		ReadOnlyHint: t.spec.ReadOnly, DestructiveHint: &t.spec.Destructive,
		IdempotentHint: t.spec.Idempotent, OpenWorldHint: &t.spec.OpenWorld,
	}
	return &mcp.Tool{
		Name: t.spec.Name, Title: t.spec.Title, Description: t.spec.Description,
		InputSchema: input, OutputSchema: output, Annotations: hints,
	}, rules, nil
}

// schemaOf returns written, or else the schema of typ. Either describes an object.
func schemaOf(written string, typ reflect.Type, isInput bool) (json.RawMessage, error) {
	if written != "" {
		if string(canon.Member([]byte(written), "type")) != `"object"` {
			return nil, errors.New(`it lacks "type": "object"`)
		}
		return json.Marshal(json.RawMessage(written))
	}
	for typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	schema, err := jsonschema.ForType(typ, &jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[json.RawMessage](): {},
			reflect.TypeFor[json.Number]():     {Type: "number"},
		},
	})
	if err != nil {
		return nil, err
	}
	trim(schema, isInput, false)
	schema.Type, schema.Types = "object", nil
	return json.Marshal(schema)
}

// trim drops what costs an agent's context and tells it nothing. An input need
// not offer null, an output leaves an optional field out instead of making it
// null, and both stay open so that they can gain fields.
func trim(s *jsonschema.Schema, isInput, optional bool) {
	if s == nil {
		return
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
		s.AdditionalProperties = nil
	}
	needsNoNull := isInput || optional || len(s.Types) == 1
	if i := slices.Index(s.Types, "null"); i >= 0 && needsNoNull {
		s.Types = slices.Delete(s.Types, i, i+1)
	}
	switch len(s.Types) {
	case 0:
		s.Types = nil
	case 1:
		s.Type, s.Types = s.Types[0], nil
	}
	if s.Type == "" && s.Types == nil && s.Description == "" {
		// An empty schema is written as true, for which some clients refuse the whole list.
		s.Description = "any value"
	}
	trim(s.Items, isInput, false)
	trim(s.AdditionalProperties, isInput, false)
	for name, property := range s.Properties {
		trim(property, isInput, !slices.Contains(s.Required, name))
	}
}

// withConfirm adds confirm to an input schema, after the tool's own properties.
func withConfirm(schema json.RawMessage) (json.RawMessage, error) {
	properties := canon.With(canon.Member(schema, "properties"), "confirm", []byte(confirmSchema))
	return json.Marshal(canon.With(schema, "properties", properties))
}
