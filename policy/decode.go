package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/interlock/interlock/internal/text/quantity"
	"github.com/interlock/interlock/internal/text/spell"
	"github.com/interlock/interlock/internal/text/textfile"
)

// Limits on one file. The largest built-in pack uses under a tenth of each.
const (
	maxFileBytes = 1 << 20
	maxNodes     = 200_000 // counting what aliases repeat
)

// An Error is a fault in a policy file.
type Error struct {
	File string
	// Line is 0 where the fault has no one line.
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Message)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Parse reads one policy file. Its error is an *Error.
func Parse(name, text string) (*File, error) {
	f, _, err := parse(name, text)
	return f, err
}

// parse also returns the decoder, which can place a later fault on its line.
func parse(name, text string) (*File, *decoder, error) {
	d := &decoder{file: name}
	if len(text) > maxFileBytes {
		return nil, nil, d.errorf(0, "larger than the limit of 1 MiB")
	}
	f := new(File)
	text = textfile.Decode([]byte(text))
	documents := yaml.NewDecoder(strings.NewReader(text))
	for filled := false; ; {
		var doc yaml.Node
		switch err := documents.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return f, d, nil
		case err != nil:
			return nil, nil, d.syntaxError(err, text)
		case len(doc.Content) == 0 || doc.Content[0].Tag == "!!null":
			continue
		case filled:
			return nil, nil, d.errorf(doc.Line, "a second YAML document; remove the --- line")
		}
		filled, d.root = true, doc.Content[0]
		if err := d.decode(d.root, reflect.ValueOf(f).Elem(), "the file"); err != nil {
			return nil, nil, err
		}
	}
}

// decoder fills the format's types from YAML nodes. The library's own decoder
// cannot suggest a key, or take one value where a list is allowed.
type decoder struct {
	file  string
	root  *yaml.Node
	nodes int
}

func (d *decoder) errorf(line int, format string, args ...any) error {
	return &Error{File: d.file, Line: line, Message: fmt.Sprintf(format, args...)}
}

func (d *decoder) syntaxError(err error, text string) error {
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 0
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		number, after, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		message = after
	}
	hint := "indent with spaces, and quote a value that starts with * or holds ': '"
	for _, pasted := range [][2]string{{"\u00a0", "replace the no-break space with a plain one"}, {"```", "remove the Markdown fence"}} {
		if before, _, ok := strings.Cut(text, pasted[0]); ok {
			line, hint = strings.Count(before, "\n")+1, pasted[1]
		}
	}
	unprintable := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) || r == '\v' || r == '\f' }
	if i := strings.IndexFunc(text, unprintable); i >= 0 {
		line, hint = strings.Count(text[:i], "\n")+1, "remove the control character, which may have been pasted from a terminal"
	}
	return d.errorf(line, "not valid YAML: %s (%s)", message, hint)
}

// lineOf returns the first line under n on which text is a key or a value.
func lineOf(n *yaml.Node, text string) int {
	if n.Kind == yaml.ScalarNode && strings.EqualFold(n.Value, text) {
		return n.Line
	}
	for _, child := range n.Content {
		if line := lineOf(child, text); line > 0 {
			return line
		}
	}
	return 0
}

// locate turns a fault found under n into an *Error.
func (d *decoder) locate(n *yaml.Node, f *fault) error {
	if f == nil {
		return nil
	}
	return d.errorf(cmp.Or(lineOf(n, f.at), n.Line), "%s", f.message)
}

func (d *decoder) decode(n *yaml.Node, v reflect.Value, key string) error {
	if d.nodes++; d.nodes > maxNodes {
		return d.errorf(n.Line, "more than the limit of %d values", maxNodes)
	}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n.Kind == yaml.ScalarNode && n.Tag == "!!null" {
		if n.Value != "~" || v.Kind() == reflect.Struct { // a bare ~ is the home folder
			return nil
		}
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.decode(n, v.Elem(), key)
	case reflect.Struct:
		return d.decodeStruct(n, v, key)
	case reflect.Slice:
		return d.decodeList(n, v, key)
	}
	if n.Kind != yaml.ScalarNode {
		return d.errorf(n.Line, "%s takes one value; quote it if it holds ': ' or starts with a bracket", key)
	}
	if n.Tag != "" && !strings.HasPrefix(n.Tag, "!!") {
		return d.errorf(n.Line, "quote %s: YAML takes a leading ! for a tag", n.Tag)
	}
	return d.decodeScalar(n, v, key)
}

func (d *decoder) decodeScalar(n *yaml.Node, v reflect.Value, key string) error {
	word := strings.ToLower(strings.TrimSpace(n.Value))
	switch v.Interface().(type) {
	case time.Duration:
		span, err := quantity.ParseSpan(word)
		if err != nil || span <= 0 {
			return d.errorf(n.Line, "%s takes a time such as 90s, 15m, 2h or 14d, not %q", key, n.Value)
		}
		v.SetInt(int64(span))
	case Size:
		size, err := quantity.ParseBytes(word)
		if err != nil || size == 0 {
			return d.errorf(n.Line, "%s takes a size such as 500MB or 2GiB, not %q", key, n.Value)
		}
		v.SetInt(size)
	case int:
		number, err := strconv.Atoi(strings.ReplaceAll(word, "_", ""))
		if err != nil || number < 0 {
			return d.errorf(n.Line, "%s takes a whole number, in digits alone, not %q", key, n.Value)
		}
		if number == 0 && !strings.HasPrefix(key, "max_") {
			return d.errorf(n.Line, "%s must be at least 1", key)
		}
		v.SetInt(int64(number))
	case bool:
		switch word {
		case "true", "on", "yes":
			v.SetBool(true)
		case "false", "off", "no":
		default:
			return d.errorf(n.Line, "%s takes on or off, not %q", key, n.Value)
		}
	case Effect, Trait:
		v.SetString(word)
	default:
		v.SetString(n.Value)
	}
	return nil
}

func (d *decoder) decodeList(n *yaml.Node, v reflect.Value, key string) error {
	element := reflect.Zero(v.Type().Elem())
	switch element.Interface().(type) {
	case Switch, Named:
		return d.eachPair(n, key, func(name, value *yaml.Node) error {
			v.Set(reflect.Append(v, element))
			pair := v.Index(v.Len() - 1)
			pair.Field(0).SetString(name.Value)
			return d.decode(value, pair.Field(1), name.Value)
		})
	}
	items := n.Content
	if n.Kind != yaml.SequenceNode {
		items = []*yaml.Node{n}
	}
	for _, item := range items {
		if item.Tag == "!!null" && item.Value != "~" {
			continue
		}
		v.Set(reflect.Append(v, element))
		if err := d.decode(item, v.Index(v.Len()-1), "an entry of "+key); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) decodeStruct(n *yaml.Node, v reflect.Value, key string) error {
	keys := make([]string, v.NumField())
	for i := range keys {
		keys[i] = v.Type().Field(i).Tag.Get("yaml")
	}
	if n.Kind != yaml.MappingNode {
		return d.errorf(n.Line, "%s must hold 'key: value' lines; its keys are %s", key, strings.Join(keys, ", "))
	}
	seen := make([]bool, len(keys))
	err := d.eachPair(n, key, func(name, value *yaml.Node) error {
		nearest, edits := spell.Nearest(name.Value, keys)
		if edits > 0 {
			return d.errorf(name.Line, "unknown key %q; the nearest is %q", name.Value, nearest)
		}
		i := slices.Index(keys, nearest)
		if seen[i] {
			return d.errorf(name.Line, "%q is given twice; merge the two", nearest)
		}
		seen[i] = true
		return d.decode(value, v.Field(i), nearest)
	})
	if c, ok := v.Addr().Interface().(checker); ok && err == nil {
		return d.locate(n, c.check())
	}
	return err
}

func (d *decoder) eachPair(n *yaml.Node, key string, visit func(name, value *yaml.Node) error) error {
	if n.Kind != yaml.MappingNode {
		return d.errorf(n.Line, "%s must hold 'name: value' lines", key)
	}
	for i := 0; i+1 < len(n.Content); i += 2 {
		if err := visit(n.Content[i], n.Content[i+1]); err != nil {
			return err
		}
	}
	return nil
}
