package tools

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/secret"
	"github.com/interlock/interlock/assess/internal/programs/verbs"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/internal/text/canon"
)

// An Argument is one scalar in a tool call, under its dotted path.
type Argument struct{ Path, Value string }

// key returns the words of an argument's own name.
func (a Argument) key() verbs.Words {
	return verbs.Split(a.Path[strings.LastIndexByte(a.Path, '.')+1:])
}

// is reports whether the argument's name, or its last word, is in list.
func (a Argument) is(list wordlist.List) bool {
	key := a.key()
	return len(key) > 0 && (list.Has(key[len(key)-1]) || list.Has(strings.Join(key, "")))
}

// argumentNamed returns the first value whose name is in list.
func (r *reader) argumentNamed(list wordlist.List) (string, bool) {
	if i := slices.IndexFunc(r.call.Arguments, func(a Argument) bool { return a.is(list) }); i >= 0 {
		return r.call.Arguments[i].Value, true
	}
	return "", false
}

// Flatten returns the scalars in JSON that has been checked. An array's elements share its path.
func Flatten(raw json.RawMessage) []Argument { return flatten(nil, bytes.TrimSpace(raw), "") }

func flatten(all []Argument, raw json.RawMessage, path string) []Argument {
	switch {
	case len(raw) == 0:
	case raw[0] == '{':
		for key, value := range canon.Members(raw) {
			all = flatten(all, value, strings.TrimPrefix(path+"."+key, "."))
		}
	case raw[0] == '[':
		for _, value := range canon.Elements(raw) {
			all = flatten(all, value, path)
		}
	default:
		value := string(raw)
		if raw[0] == '"' {
			_ = json.Unmarshal(raw, &value) // it has been checked
		}
		all = append(all, Argument{path, value})
	}
	return all
}

// subjects names what a call acts on, in brackets, or returns "".
func (r *reader) subjects() string {
	var named []string
	for _, arg := range r.call.Arguments {
		if len(named) < 3 && arg.is(wordlist.SubjectKeys) {
			named = append(named, command.Clip(secret.Mask(arg.Path+"="+arg.Value)))
		}
	}
	if named == nil {
		return ""
	}
	return " (" + strings.Join(named, ", ") + ")"
}
