package confedit

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/interlock/interlock/internal/text/canon"
)

// A tomlItem is a table header, a key with its value, or a string in a list.
type tomlItem struct {
	span
	path   Path
	header bool
	key    span      // the last part of a dotted key
	value  sequence  // with items only for a list of strings or an inline table
	owner  *tomlItem // the list or inline table that holds it
}

type tomlTree struct {
	text   string
	values map[string]any
	items  []*tomlItem
}

func parseTOML(text string) (tree, error) {
	t := &tomlTree{text: text}
	if err := toml.Unmarshal([]byte(text), &t.values); err != nil {
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := bad.Position()
			return nil, fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(bad.Error(), "toml: "))
		}
		return nil, err
	}
	var p unstable.Parser
	p.Reset([]byte(text))
	var table Path
	lists := tableLists{}
	for p.NextExpression() {
		if n := p.Expression(); n.Kind == unstable.KeyValue {
			t.index(n, table, nil)
		} else {
			header := keyed(n, nil)
			header.path = lists.place(header.path, n.Kind == unstable.ArrayTable)
			header.header, table = true, header.path
			closing := strings.TrimLeft(strings.TrimLeft(text[header.key.end:], " \t"), "]")
			header.span = span{lineStart(text, header.key.start), len(text) - len(closing)}
			t.items = append(t.items, header)
		}
	}
	return t, p.Error()
}

// tableLists counts the tables so far in each list that is written as [[name]].
type tableLists map[string]int

// place returns a header's path with the index of the table that it opens or extends.
func (counts tableLists) place(keys Path, opens bool) Path {
	var p Path
	for i, key := range keys {
		p = p.To(key)
		name := compact(p)
		if opens && i == len(keys)-1 {
			counts[name]++
		}
		if n := counts[name]; n > 0 {
			p = p.At(n - 1)
		}
	}
	return p
}

func tomlSpan(n *unstable.Node) span {
	return span{int(n.Raw.Offset), int(n.Raw.Offset + n.Raw.Length)}
}

func keyed(n *unstable.Node, table Path) *tomlItem {
	item := &tomlItem{span: tomlSpan(n), path: table}
	for key := n.Key(); key.Next(); {
		item.path, item.key = item.path.To(string(key.Node().Data)), tomlSpan(key.Node())
	}
	return item
}

func (t *tomlTree) index(n *unstable.Node, table Path, owner *tomlItem) *tomlItem {
	item := keyed(n, table)
	item.owner = owner
	item.value.span = span{len(t.text) - len(strings.TrimLeft(t.text[item.key.end:], " \t=")), item.end}
	t.items = append(t.items, item)
	for children := n.Value().Children(); children.Next(); {
		switch child := children.Node(); child.Kind {
		case unstable.KeyValue:
			item.value.items = append(item.value.items, t.index(child, item.path, item).span)
		case unstable.String:
			s := tomlSpan(child)
			t.items = append(t.items, &tomlItem{span: s, path: item.path.At(len(item.value.items)), value: sequence{span: s}, owner: item})
			item.value.items = append(item.value.items, s)
		default:
		}
	}
	return item
}

func (t *tomlTree) find(p Path) *tomlItem {
	if i := slices.IndexFunc(t.items, func(item *tomlItem) bool { return slices.Equal(item.path, p) }); i >= 0 {
		return t.items[i]
	}
	return nil
}

func (t *tomlTree) get(p Path) json.RawMessage {
	var v any = t.values
	for _, key := range p {
		switch c := v.(type) {
		case map[string]any:
			v = c[key]
		case []any:
			v = nil
			if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(c) {
				v = c[i]
			}
		default:
			return nil
		}
	}
	if v == nil {
		return nil
	}
	return json.RawMessage(compact(v))
}

func (t *tomlTree) keys(p Path) []string {
	var keys []string
	for _, item := range t.items {
		if len(item.path) > len(p) && item.path.within(p) && !slices.Contains(keys, item.path[len(p)]) {
			keys = append(keys, item.path[len(p)])
		}
	}
	return keys
}

func tomlKey(parts ...string) string {
	const bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	quoted := slices.Clone(parts)
	for i, part := range parts {
		if part == "" || strings.Trim(part, bare) != "" {
			quoted[i] = compact(part)
		}
	}
	return strings.Join(quoted, ".")
}

// tomlValue writes a string or a list of strings, for which JSON's spelling is valid TOML.
func tomlValue(v any) string {
	var list []string
	if json.Unmarshal([]byte(compact(v)), &list) != nil {
		return compact(v)
	}
	for i, s := range list {
		list[i] = compact(s)
	}
	return "[" + strings.Join(list, ", ") + "]"
}

// listedTable writes an object of strings and numbers as an item of a list of tables.
func (t *tomlTree) listedTable(list Path, object []byte) string {
	table := "[[" + tomlKey(list...) + "]]"
	for key, value := range canon.Members(object) {
		table += newline(t.text) + tomlKey(key) + " = " + tomlValue(value)
	}
	return table
}

// appendTable puts a table before the last line break, which removeLine leaves.
func (t *tomlTree) appendTable(table string) string {
	nl := newline(t.text)
	if t.text == "" {
		return table + nl
	}
	return insertAt(t.text, len(trimBreak(t.text)), nl+nl+table)
}

func (t *tomlTree) set(p Path, v any) (string, error) {
	old, value := t.find(p), compact(v)
	switch {
	case old != nil && !old.header:
		return old.value.replace(t.text, tomlValue(v)), nil
	case old != nil && value[0] == '{':
		whole := old.span
		for _, item := range t.items {
			if item.path.within(p) {
				whole.end = max(whole.end, item.end)
			}
		}
		return whole.replace(t.text, t.listedTable(p[:len(p)-1], []byte(value))), nil
	case strings.HasPrefix(value, "[{"): // a new list, of one table
		return t.appendTable(t.listedTable(p, []byte(value[1:len(value)-1]))), nil
	}
	parent, key := p.split()
	line, nl := tomlKey(key)+" = "+tomlValue(v), newline(t.text)
	for _, sibling := range slices.Backward(t.items) {
		if sibling.header || len(sibling.path) != len(p) || !sibling.path.within(parent) {
			continue
		}
		line = t.text[sibling.start:sibling.key.start] + line // the same dotted prefix
		if sibling.owner != nil {
			return t.appendTo(sibling.owner, line), nil
		}
		return insertAt(t.text, lineEnd(t.text, sibling.end), nl+indentAt(t.text, sibling.start)+line), nil
	}
	for outer := parent; len(outer) > 0; outer, _ = outer.split() {
		switch table := t.find(outer); {
		case table == nil:
		case !table.header: // an inline table cannot be extended from outside
			return t.appendTo(table, tomlKey(p[len(outer):]...)+" = "+tomlValue(v)), nil
		case len(outer) == len(parent):
			return insertAt(t.text, lineEnd(t.text, table.end), nl+line), nil
		}
	}
	return t.appendTable("[" + tomlKey(parent...) + "]" + nl + line), nil
}

func (t *tomlTree) appendTo(table *tomlItem, member string) string {
	return table.value.insert(t.text, len(table.value.items), func(string, bool) string { return member })
}

func (t *tomlTree) insert(p Path, index int, item any) (string, error) {
	list := t.find(p)
	if object := compact(item); object[0] == '{' {
		switch {
		case list == nil && t.find(p.At(0)) != nil:
		case list != nil && string(t.get(p)) == "[]":
			t = &tomlTree{text: t.removeLine(list)}
		default:
			return "", fmt.Errorf("%q should be written as [[%s]] tables", strings.Join(p, "."), tomlKey(p...))
		}
		return t.appendTable(t.listedTable(p, []byte(object))), nil
	}
	if list == nil || list.header || t.text[list.value.start] != '[' {
		return "", fmt.Errorf("%q should be a list", strings.Join(p, "."))
	}
	return list.value.insert(t.text, index, func(string, bool) string { return tomlValue(item) }), nil
}

func (t *tomlTree) rename(p Path, to string) (string, error) {
	item := t.find(p)
	if item == nil {
		return "", fmt.Errorf("%q is not there", strings.Join(p, "."))
	}
	return item.key.replace(t.text, tomlKey(to)), nil
}

// remove takes out the last statement under p and repeats, since a table may be spread over several.
func (t *tomlTree) remove(p Path) (string, error) {
	for _, item := range slices.Backward(t.items) {
		if !item.path.within(p) || (item.owner != nil && item.owner.path.within(p)) {
			continue
		}
		if item.owner != nil {
			text := item.owner.value.remove(t.text, slices.Index(item.owner.value.items, item.span))
			if t.text[item.owner.value.start] == '[' { // the next item now has this path
				return text, nil
			}
			return removeRest(text, p)
		}
		if listed := strings.HasPrefix(strings.TrimSpace(t.text[item.start:item.end]), "[["); listed && slices.Equal(item.path, p) {
			return t.removeLine(item), nil // the next table now has this path
		}
		return removeRest(t.removeLine(item), p)
	}
	return t.text, nil
}

func removeRest(text string, p Path) (string, error) {
	rest, err := parseTOML(text)
	if err != nil {
		return "", err
	}
	return rest.remove(p)
}

func (t *tomlTree) removeLine(item *tomlItem) string {
	text := t.text
	end := lineEnd(text, item.end)
	if comment := strings.TrimLeft(text[item.end:end], blank); comment != "" {
		return span{item.start, end}.replace(text, comment)
	}
	before := text[:lineStart(text, item.start)]
	if before == "" && item.header {
		return strings.TrimLeft(text[end:], "\r\n")
	}
	if before == "" {
		return strings.TrimPrefix(strings.TrimPrefix(text[end:], "\r"), "\n")
	}
	before = trimBreak(before)
	if item.header {
		before = trimBreak(before)
	}
	return before + text[end:]
}
