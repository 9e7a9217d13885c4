package confedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// maxOpen bounds the brackets open at once, because the parser recurses.
const maxOpen = 10_000

type jsonTree struct {
	text string
	root hujson.Value
}

func parseJSON(text string) (tree, error) {
	if tooDeep(text) {
		return nil, errors.New("it is nested too deeply")
	}
	root, err := hujson.Parse([]byte(text + "\n")) // a last comment may lack its line break
	if err != nil {
		// A file of blanks and comments holds no settings yet.
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += newline(text)
		}
		text += "{}" + newline(text)
		var emptyErr error
		if root, emptyErr = hujson.Parse([]byte(text)); emptyErr != nil || root.EndOffset-root.StartOffset != 2 {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it does not hold a JSON object")
	}
	return &jsonTree{text, root}, nil
}

func tooDeep(text string) bool {
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '[', '{':
			if open++; open > maxOpen {
				return true
			}
		case ']', '}':
			open = max(open-1, 0)
		}
	}
	return false
}

type jsonItem struct {
	key   string
	name  *hujson.Value // nil in a list
	value *hujson.Value
}

func jsonItems(v *hujson.Value) []jsonItem {
	if v == nil {
		return nil
	}
	var items []jsonItem
	switch c := v.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			m := &c.Members[i]
			name, _ := m.Name.Value.(hujson.Literal)
			items = append(items, jsonItem{name.String(), &m.Name, &m.Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			items = append(items, jsonItem{strconv.Itoa(i), nil, &c.Elements[i]})
		}
	}
	return items
}

// lastItem finds key as the hosts do: of two members with one name, the later counts.
func lastItem(items []jsonItem, key string) int {
	for i, item := range slices.Backward(items) {
		if item.key == key {
			return i
		}
	}
	return -1
}

func (t *jsonTree) find(p Path) *hujson.Value {
	v := &t.root
	for _, key := range p {
		items := jsonItems(v)
		i := lastItem(items, key)
		if i < 0 {
			return nil
		}
		v = items[i].value
	}
	return v
}

func jsonSpan(v *hujson.Value) span { return span{v.StartOffset, v.EndOffset} }

func jsonSequence(v *hujson.Value) sequence {
	q := sequence{span: jsonSpan(v)}
	for _, item := range jsonItems(v) {
		s := jsonSpan(item.value)
		if item.name != nil {
			s.start = item.name.StartOffset
		}
		q.items = append(q.items, s)
	}
	return q
}

func (t *jsonTree) get(p Path) json.RawMessage {
	v := t.find(p)
	if v == nil {
		return nil
	}
	standard := v.Clone()
	standard.Minimize()
	return standard.Pack()
}

func (t *jsonTree) keys(p Path) []string {
	var keys []string
	seen := map[string]bool{}
	for _, item := range jsonItems(t.find(p)) {
		if !seen[item.key] {
			seen[item.key] = true
			keys = append(keys, item.key)
		}
	}
	return keys
}

// indentStep returns one level of the file's own indentation.
func (t *jsonTree) indentStep() string {
	if items := jsonSequence(&t.root).items; len(items) > 0 {
		if step := indentAt(t.text, items[0].start); step != "" {
			return step
		}
	}
	return "  "
}

func (t *jsonTree) render(v any, indent string, ownLine bool) string {
	var b bytes.Buffer
	if !ownLine || json.Indent(&b, []byte(compact(v)), indent, t.indentStep()) != nil {
		return compact(v)
	}
	return strings.ReplaceAll(b.String(), "\n", newline(t.text))
}

// add puts label and v into an object or list at index.
func (t *jsonTree) add(container *hujson.Value, index int, label string, v any) string {
	q := jsonSequence(container)
	if len(q.items) > 0 {
		return q.insert(t.text, index, func(indent string, ownLine bool) string { return label + t.render(v, indent, ownLine) })
	}
	outer, nl := indentAt(t.text, q.start), newline(t.text)
	inner := outer + t.indentStep()
	closing := span{q.end - 1 - len(spaceBefore(t.text, q.end-1)), q.end - 1}
	tail := t.text[closing.start:closing.end]
	if !strings.Contains(tail, "\n") {
		tail = nl + outer
	}
	return closing.replace(t.text, nl+inner+label+t.render(v, inner, true)+tail)
}

func (t *jsonTree) set(p Path, v any) (string, error) {
	if old := t.find(p); old != nil {
		return jsonSpan(old).replace(t.text, t.render(v, indentAt(t.text, old.StartOffset), true)), nil
	}
	parent, key := p.split()
	object := t.find(parent)
	if object == nil || object.Value.Kind() == 'n' {
		return t.set(parent, map[string]any{key: v})
	}
	if object.Value.Kind() != '{' {
		return "", fmt.Errorf("%q should be an object", strings.Join(parent, "."))
	}
	return t.add(object, len(jsonItems(object)), compact(key)+": ", v), nil
}

func (t *jsonTree) insert(p Path, index int, item any) (string, error) {
	list := t.find(p)
	if list.Value.Kind() != '[' {
		return "", fmt.Errorf("%q should be a list", strings.Join(p, "."))
	}
	return t.add(list, index, "", item), nil
}

func (t *jsonTree) rename(p Path, to string) (string, error) {
	parent, key := p.split()
	items := jsonItems(t.find(parent))
	i := lastItem(items, key)
	if i < 0 || items[i].name == nil {
		return "", fmt.Errorf("%q is not there", strings.Join(p, "."))
	}
	return jsonSpan(items[i].name).replace(t.text, compact(to)), nil
}

func (t *jsonTree) remove(p Path) (string, error) {
	parent, key := p.split()
	container := t.find(parent)
	return jsonSequence(container).remove(t.text, lastItem(jsonItems(container), key)), nil
}
