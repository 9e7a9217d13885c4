package matrixfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/text/spell"
)

// readYAML reads a matrix in YAML, or in JSON, which YAML includes. Criteria
// and options may each be a mapping by name or a list, and scores may sit under
// their option or apart, under "scores".
func readYAML(text string) (*draft, error) {
	root, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	top, err := keyed(root, "a matrix", "question|title", "criteria", "options", "scores")
	if err != nil {
		return nil, err
	}
	dr := new(draft)
	question, err := scalar(top["question"].value, "the question")
	if err != nil {
		return nil, err
	}
	dr.question = question.text
	for _, part := range []struct {
		key  string
		read func(member) error
	}{{"criteria", dr.addCriterion}, {"options", dr.addOption}, {"scores", dr.addScores}} {
		items, err := named(top[part.key].value, part.key)
		if err != nil {
			return nil, err
		}
		if len(items) > matrix.MaxOptions && part.key != "criteria" {
			return nil, fmt.Errorf("a decision takes at most %d options, and this one has %d", matrix.MaxOptions, len(items))
		}
		for _, item := range items {
			if err := part.read(item); err != nil {
				return nil, err
			}
		}
	}
	if top["options"].value == nil {
		items, _ := named(top["scores"].value, "scores")
		for _, item := range items {
			dr.options = append(dr.options, item.key.text)
		}
	}
	return dr, nil
}

func parseYAML(text string) (*yaml.Node, error) {
	// Text copied from a chat or a web page brings fences and no-break spaces.
	text = regexp.MustCompile("(?m)^```\\w*$").ReplaceAllString(text, "")
	text = jsonAsYAML(regexp.MustCompile(`(?m)^[ \x{a0}]+|[:-]\x{a0}`).ReplaceAllStringFunc(text, func(s string) string {
		return strings.ReplaceAll(s, "\u00a0", " ")
	}))
	var root *yaml.Node
	for dec := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := dec.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("the file holds no matrix")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && strings.Contains(text, "\n\t"):
			return nil, fmt.Errorf("%w (YAML is indented with spaces, not tabs)", err)
		case err != nil:
			return nil, err
		case resolve(doc.Content[0]) == nil:
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document starts here; put one matrix in a file", doc.Line)
		default:
			root = doc.Content[0]
		}
	}
}

// jsonAsYAML rewrites what JSON allows and YAML does not: comments, tabs and the
// escapes for "/" and surrogate pairs. Text that is not JSON is left as it is.
func jsonAsYAML(text string) string {
	doc, err := parseLooseJSON(text)
	if err != nil {
		return text
	}
	for v := range doc.All() {
		if literal, ok := v.Value.(hujson.Literal); ok && literal.Kind() == '"' {
			v.Value = hujson.Literal(strconv.Quote(literal.String()))
		}
	}
	return strings.ReplaceAll(doc.String(), "\t", " ")
}

// resolve follows aliases, and returns nil for a missing or null value.
func resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n == nil || n.Tag == "!!null" {
		return nil
	}
	return n
}

func scalar(n *yaml.Node, what string) (field, error) {
	if n = resolve(n); n == nil {
		return field{}, nil
	}
	f := field{strings.TrimSpace(n.Value), n.Line}
	if n.Kind != yaml.ScalarNode {
		return f, f.errorf("%s must be a single value; quote it if it holds a colon or starts with a bracket", what)
	}
	return f, nil
}

// A member is a key and its value, which is nil if there is none.
type member struct {
	key   field
	value *yaml.Node
}

// members lists a mapping in order, with what "<<" merges in after its own keys.
func members(n *yaml.Node, what string) ([]member, error) {
	if n = resolve(n); n == nil {
		return nil, nil
	}
	if n.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: %s must be written as \"name: value\" pairs", n.Line, what)
	}
	var own []member
	var merged []*yaml.Node
	for pair := range slices.Chunk(n.Content, 2) {
		switch value := resolve(pair[1]); {
		case pair[0].Tag != "!!merge":
			own = append(own, member{field{strings.TrimSpace(pair[0].Value), pair[0].Line}, value})
		case value != nil && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	// Merging once, in place, keeps nested and circular merges from multiplying.
	n.Content = nil
	seen := map[string]bool{}
	for _, m := range own {
		seen[m.key.text] = true
	}
	for _, source := range merged {
		inherited, err := members(source, what)
		if err != nil {
			return nil, err
		}
		for _, m := range inherited {
			if !seen[m.key.text] {
				own, seen[m.key.text] = append(own, m), true
			}
		}
	}
	for _, m := range own {
		n.Content = append(n.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: m.key.text, Line: m.key.line}, m.value)
	}
	return own, nil
}

// keyed reads a mapping with known keys. Each key lists its spellings, separated
// by "|", and the result is indexed by the first.
func keyed(n *yaml.Node, what string, keys ...string) (map[string]member, error) {
	all, err := members(n, what)
	if err != nil {
		return nil, err
	}
	firsts := make([]string, len(keys))
	for i, spellings := range keys {
		firsts[i], _, _ = strings.Cut(spellings, "|")
	}
	found := map[string]member{}
	for _, m := range all {
		i := slices.IndexFunc(keys, func(spellings string) bool { return isOneOf(m.key.text, spellings) })
		if i < 0 {
			hint := "the keys are " + strings.Join(firsts, ", ")
			if near, edits := spell.Nearest(m.key.text, firsts); edits <= 2 {
				hint = "did you mean '" + near + "'?"
			}
			return nil, m.key.errorf("unknown key '%.60s' in %s: %s", m.key.text, what, hint)
		}
		if _, twice := found[firsts[i]]; twice {
			return nil, m.key.errorf("%s has '%s' twice", what, m.key.text)
		}
		found[firsts[i]] = m
	}
	return found, nil
}

// named lists the items of a mapping by name, or of a list whose items are
// names, mappings with a "name", or mappings of one name.
func named(n *yaml.Node, what string) ([]member, error) {
	if n = resolve(n); n == nil || n.Kind != yaml.SequenceNode {
		return members(n, what)
	}
	var items []member
	for _, item := range n.Content {
		if r := resolve(item); r == nil || r.Kind == yaml.ScalarNode {
			items = append(items, member{key: field{strings.TrimSpace(item.Value), item.Line}})
			continue
		}
		parts, err := members(item, "an item of "+what)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(parts, func(m member) bool { return label(m.key.text) == "name" })
		if i < 0 {
			if len(parts) != 1 {
				return nil, fmt.Errorf("line %d: this item of %s needs a name", item.Line, what)
			}
			items = append(items, parts[0])
			continue
		}
		name, err := scalar(parts[i].value, "a name")
		if err != nil {
			return nil, err
		}
		rest := *resolve(item)
		rest.Content = slices.Delete(slices.Clone(rest.Content), 2*i, 2*i+2)
		items = append(items, member{field{name.text, item.Line}, &rest})
	}
	return items, nil
}

func (dr *draft) addCriterion(m member) (err error) {
	c, what := draftCriterion{name: m.key}, fmt.Sprintf("the criterion '%s'", m.key.text)
	weight := m.value
	if m.value != nil && m.value.Kind != yaml.ScalarNode {
		keys, err := keyed(m.value, what, "weight", "better|"+higherLabels+"|"+lowerLabels, "description|note")
		if err != nil {
			return err
		}
		stated, err := scalar(keys["better"].value, "the direction of "+what)
		if err != nil {
			return err
		}
		weight, c.direction = keys["weight"].value, direction(keys["better"].key.text, stated)
	}
	c.weight, err = scalar(weight, "the weight of "+what)
	dr.criteria = append(dr.criteria, c)
	return err
}

func (dr *draft) addOption(m member) error {
	dr.options = append(dr.options, m.key.text)
	return dr.addScores(m)
}

func (dr *draft) addScores(option member) error {
	cells, err := named(option.value, fmt.Sprintf("the scores of '%s'", option.key.text))
	if err != nil {
		return err
	}
	isCriterion := func(c draftCriterion) bool { return label(c.name.text) == "scores" }
	if len(cells) == 1 && label(cells[0].key.text) == "scores" && !slices.ContainsFunc(dr.criteria, isCriterion) {
		if cells, err = named(cells[0].value, "scores"); err != nil {
			return err
		}
	}
	if len(cells) > matrix.MaxCriteria {
		return option.key.errorf("a decision takes at most %d criteria, and '%s' has %d scores", matrix.MaxCriteria, option.key.text, len(cells))
	}
	for _, m := range cells {
		cell := draftCell{at: matrix.CellRef{Option: option.key.text, Criterion: m.key.text}}
		score, what := m.value, "the score of "+cell.at.String()
		if m.value != nil && m.value.Kind != yaml.ScalarNode {
			keys, err := keyed(m.value, what, "score", "rationale|why|reason|note")
			if err != nil {
				return err
			}
			rationale, err := scalar(keys["rationale"].value, "a rationale")
			if err != nil {
				return err
			}
			score, cell.rationale = keys["score"].value, rationale.text
		}
		if cell.score, err = scalar(score, what); err != nil {
			return err
		}
		cell.score.line = m.key.line
		dr.cells = append(dr.cells, cell)
	}
	return nil
}
