package detail

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

// maxArgument is the longest string that is kept of an allowed tool call's arguments.
const maxArgument = 2048

// A masker returns masked copies of values, and notes whether any differed.
type masker struct {
	dropContent bool              // replace tool arguments that look like a file's content
	variables   *strings.Replacer // the action's secret variables, if it has any
	quoted      *strings.Replacer // its other secrets, while a decision is masked
	tool        string            // the name of the tool whose arguments are masked
	changed     bool
}

func (m *masker) text(fields ...*string) {
	for _, s := range fields {
		if *s == "" {
			continue
		}
		masked := *s
		for _, secrets := range [...]*strings.Replacer{m.variables, m.quoted} {
			if secrets != nil {
				masked = secrets.Replace(masked)
			}
		}
		if masked = assess.Mask(masked); masked != *s || !utf8.ValidString(masked) { // JSON cannot keep other bytes
			*s, m.changed = masked, true
		}
	}
}

func (m *masker) texts(list []string) []string {
	list = slices.Clone(list)
	for i := range list {
		m.text(&list[i])
	}
	return list
}

func (m *masker) action(a assess.Action) assess.Action {
	m.text(&a.Cwd, &a.Command, &a.Path, &a.Content, &a.Server, &a.Tool, &a.Redefined, &a.SendsTo)
	a.Folders, a.Roots, m.tool = m.texts(a.Folders), m.texts(a.Roots), a.Tool
	a.Arguments, a.Signals = m.json(nil, "", a.Arguments), m.json(nil, "", a.Signals)
	return a
}

func (m *masker) facts(f assess.Facts) assess.Facts {
	m.text(&f.Env.Workspace, &f.Env.MainFolder, &f.Env.Cwd)
	f.Env.Created, f.Found = m.texts(f.Env.Created), slices.Clone(f.Found)
	f.Env.Projects, f.Env.Links = m.texts(f.Env.Projects), slices.Clone(f.Env.Links)
	for i := range f.Env.Links {
		m.text(&f.Env.Links[i].Usual, &f.Env.Links[i].Path)
	}
	for i := range f.Found {
		fact := &f.Found[i]
		m.text(&fact.Need.Path, &fact.Need.Ref, &fact.Failed, &fact.Real)
		fact.Need.Args, fact.Matches, fact.Items = m.texts(fact.Need.Args), m.texts(fact.Matches), m.items(fact.Items)
		if fact.Text != "" {
			fact.Text, m.changed = "", true
		}
		if fact.Repository != nil {
			repository := *fact.Repository
			m.text(&repository.Branch)
			repository.Aliases = m.texts(repository.Aliases)
			repository.Worktrees, repository.Submodules = m.texts(repository.Worktrees), m.texts(repository.Submodules)
			fact.Repository = &repository
		}
	}
	return f
}

func (m *masker) items(items []assess.Item) []assess.Item {
	items = slices.Clone(items)
	for i := range items {
		m.text(&items[i].Name, &items[i].Repository)
	}
	return items
}

func (m *masker) reasons(reasons []assess.Reason) []assess.Reason {
	reasons = slices.Clone(reasons)
	for i := range reasons {
		m.text(&reasons[i].Message, &reasons[i].Instead)
	}
	return reasons
}

// json appends the JSON value raw, found under key, with every key and string masked.
func (m *masker) json(out []byte, key string, raw json.RawMessage) []byte {
	switch value := bytes.TrimSpace(raw); {
	case len(value) == 0:
		return append(out, raw...)
	case value[0] == '{':
		out = append(out, '{')
		for name, member := range canon.Members(raw) {
			masked := name
			m.text(&masked)
			switch {
			case isValueKey(name):
				name = m.valueKey(raw, key, name)
			case isSecretGroup(key) && !isNameKey(name):
				name = "secret"
			case name == "args":
				member = m.argv(member, cmp.Or(stringOf(canon.Member(raw, "command")), stringOf(canon.Member(raw, "program"))))
			}
			out = append(m.json(append(appendString(out, masked), ':'), name, member), ',')
		}
		return closeWith(out, '}')
	case value[0] == '[':
		out = append(out, '[')
		for _, element := range canon.Elements(m.argv(value, "")) {
			out = append(m.json(out, key, element), ',')
		}
		return closeWith(out, ']')
	case value[0] == '"':
		return appendString(out, m.argument(key, canon.Text(value)))
	case len(value) >= minVariable && len(value) <= maxArgument: // a number
		if masked := maskMember(key, string(value)); masked != string(value) {
			m.changed = true
			return appendString(out, masked)
		}
	}
	return append(out, raw...)
}

// argument masks a string by its own look and by the key that it stands under.
func (m *masker) argument(key, s string) string {
	if m.dropContent && s != "" && (len(s) > maxArgument || isContentKey(key)) {
		m.changed = true
		return fmt.Sprintf("[%d bytes, sha256 %s]", len(s), ledger.Digest([]byte(s)))
	}
	m.text(&s)
	if key == "" || len(s) > maxArgument {
		return s
	}
	masked := maskMember(key, s)
	m.changed = m.changed || masked != s
	return masked
}

func maskMember(key, s string) string { return maskBetween(`"`+key+`": "`, s, `"`) }

func isContentKey(key string) bool {
	switch strings.ToLower(strings.ReplaceAll(key, "_", "")) {
	case "content", "contents", "filetext", "oldtext", "newtext", "oldstring", "newstring", "newsource", "patch", "diff":
		return true
	}
	return false
}

func appendString(out []byte, s string) []byte {
	quoted, _ := canon.Plain(s) // a string always encodes
	return append(out, quoted...)
}

// closeWith ends an object or array whose every member is followed by a comma.
func closeWith(out []byte, bracket byte) []byte {
	if last := len(out) - 1; out[last] == ',' {
		out = out[:last]
	}
	return append(out, bracket)
}
