package canon

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Decode checks data as [Check] does and decodes it into v, which points to a
// struct. A key that is not exactly the name of a field is refused, at any
// depth, so "Command" can neither stand for "command" nor override it. Fields
// of type json.RawMessage take any value. Errors name the offending field.
func Decode(data []byte, v any) error { return decode(data, v, false) }

// DecodeKnown is like [Decode], but passes over keys that name no field. One
// that differs from a field only in letter case is still refused.
func DecodeKnown(data []byte, v any) error { return decode(data, v, true) }

func decode(data []byte, v any, lenient bool) error {
	if err := Check(data); err != nil {
		return err
	}
	if err := checkKeys(data, reflect.TypeOf(v), "", lenient); err != nil {
		return err
	}
	err := json.Unmarshal(data, v)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		subject := cmp.Or(wrong.Field, "the value")
		return &Error{Mismatch, fmt.Sprintf("%s must be %s, not %s", subject, describe(wrong.Type), article(wrong.Value))}
	}
	return err
}

func checkKeys(data []byte, t reflect.Type, path string, lenient bool) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Array {
		for _, element := range Elements(data) {
			if err := checkKeys(element, t.Elem(), path, lenient); err != nil {
				return err
			}
		}
	}
	if t.Kind() != reflect.Struct && t.Kind() != reflect.Map {
		return nil
	}
	for key, value := range Members(data) {
		inner, err := memberType(t, key, path)
		if err != nil && lenient && !slices.ContainsFunc(fieldsOf(t).names, func(name string) bool { return strings.EqualFold(name, key) }) {
			continue
		} else if err != nil {
			return err
		}
		if value[0] != '{' && value[0] != '[' {
			continue
		}
		if err := checkKeys(value, inner, path+key+".", lenient); err != nil {
			return err
		}
	}
	return nil
}

func memberType(t reflect.Type, key, path string) (reflect.Type, error) {
	if t.Kind() == reflect.Map {
		return t.Elem(), nil
	}
	known := fieldsOf(t)
	if i := slices.Index(known.names, key); i >= 0 {
		return known.types[i], nil
	}
	hint := "the fields are " + strings.Join(known.names, ", ")
	if near := Nearest(key, known.names); near != "" {
		hint = fmt.Sprintf("did you mean %q?", near)
	}
	return nil, &Error{Mismatch, fmt.Sprintf("unknown field %+.64q: %s", path+key, hint)}
}

type fields struct {
	names []string
	types []reflect.Type
}

var fieldCache sync.Map // reflect.Type to fields

func fieldsOf(t reflect.Type) fields {
	if known, ok := fieldCache.Load(t); ok {
		return known.(fields)
	}
	var known fields
	for _, f := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		embedded := f.Anonymous && name == "" // its own fields are listed too
		if name == "-" || !f.IsExported() || embedded {
			continue
		}
		known.names, known.types = append(known.names, cmp.Or(name, f.Name)), append(known.types, f.Type)
	}
	fieldCache.Store(t, known)
	return known
}

func describe(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[json.Number]():
		return "a number"
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case zero.CanInt() || zero.CanUint():
		return "a whole number in range"
	case zero.CanFloat():
		return "a finite number"
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return "an array"
	}
	return "an object"
}

// article words encoding/json's name for a value, such as "bool" or "number 1.5".
func article(value string) string {
	switch value {
	case "array", "object":
		return "an " + value
	case "bool":
		return "a boolean"
	case "string", "number":
		return "a " + value
	}
	return fmt.Sprintf("%.32s", strings.TrimPrefix(value, "number "))
}
