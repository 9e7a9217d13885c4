// Package policyfile writes policy files: a first one, and allow entries into
// one that a person keeps. An edit leaves the rest of the file as it is, and is
// saved only if the file then reads as it did before, plus the new entries.
// It also warns of what in a valid file protects nothing.
package policyfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/text/bounded"
	"github.com/interlock/interlock/internal/text/textfile"
	"github.com/interlock/interlock/policy"
)

// entry is a policy.Allow that is written without its empty fields.
type entry struct {
	Command string   `yaml:"command,omitempty"`
	Exactly string   `yaml:"exactly,omitempty"`
	Path    string   `yaml:"path,omitempty"`
	Server  string   `yaml:"server,omitempty"`
	Tool    string   `yaml:"tool,omitempty"`
	Project string   `yaml:"project,omitempty"`
	Rules   []string `yaml:"rules,omitempty,flow"`
}

// Format returns allow entries as the items of a YAML list.
func Format(allows []policy.Allow) string { return encode(list(allows)) }

func list(allows []policy.Allow) *yaml.Node {
	items := &yaml.Node{Kind: yaml.SequenceNode}
	for _, a := range allows {
		item := new(yaml.Node)
		exactly := a.Exactly
		if exactly != "" {
			a.Exactly = "x" // holds its place; the text is put in below
		}
		_ = item.Encode(entry(a)) // only strings
		for i := 0; i < len(item.Content); i += 2 {
			// On one line and in quotes, no text can pass for more of the policy.
			if value := item.Content[i+1]; item.Content[i].Value == "exactly" {
				value.Value, value.Style = exactly, yaml.DoubleQuotedStyle
			}
		}
		items.Content = append(items.Content, item)
	}
	return items
}

func encode(n *yaml.Node) string {
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	_ = encoder.Encode(n) // what comes of it is read back before it is saved
	_ = encoder.Close()
	return b.String()
}

// MaxBytes bounds a policy file.
const MaxBytes = 1 << 20

// AddAllow adds entries to the policy at path, creating the file if need be.
func AddAllow(path string, allows []policy.Allow) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	info, err := os.Lstat(path)
	old := []byte(UserTemplate)
	if !errors.Is(err, fs.ErrNotExist) {
		if old, err = bounded.ReadFile(path, MaxBytes); err != nil {
			return err
		}
	}
	text, err := withAllow(path, textfile.Decode(old), allows)
	if err != nil {
		return err
	}
	if bytes.Contains(old, []byte("\r\n")) || bytes.Contains(old, []byte("\r\x00\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if bytes.HasPrefix(old, []byte("\ufeff")) {
		text = "\ufeff" + text
	}
	if err := home.WriteFile(path, []byte(text)); err != nil || info == nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm())
}

func withAllow(name, text string, allows []policy.Allow) (string, error) {
	want, err := policy.Parse(name, text)
	if err != nil {
		return "", err
	}
	allows = slices.DeleteFunc(slices.Clone(allows), func(a policy.Allow) bool {
		return slices.ContainsFunc(want.Allow, func(b policy.Allow) bool { return reflect.DeepEqual(a, b) })
	})
	if len(allows) == 0 {
		return text, nil
	}
	want.Allow = slices.Concat(allows, want.Allow)

	var doc yaml.Node
	_ = yaml.Unmarshal([]byte(text), &doc) // Parse has read it
	for _, edit := range []func(string, *yaml.Node, []policy.Allow) string{insertLines, rewrite} {
		edited := edit(text, &doc, allows)
		if got, err := policy.Parse(name, edited); err == nil && reflect.DeepEqual(got, want) {
			return edited, nil
		}
	}
	return "", fmt.Errorf("%s is laid out in a way that cannot be added to safely", name)
}

// allowKey returns a document's mapping, or nil, and the index in it of the key allow, or -1.
func allowKey(doc *yaml.Node) (*yaml.Node, int) {
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		return nil, -1
	}
	root := doc.Content[0]
	for i := 0; i < len(root.Content); i += 2 {
		if strings.EqualFold(root.Content[i].Value, "allow") {
			return root, i
		}
	}
	return root, -1
}

// insertLines changes no line that is there. It works for YAML in block style.
func insertLines(text string, doc *yaml.Node, allows []policy.Allow) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	root, at := allowKey(doc)
	margin := ""
	if root != nil {
		margin = strings.Repeat(" ", root.Column-1)
	}
	indented := func(margin string) string {
		return margin + strings.ReplaceAll(strings.TrimSuffix(Format(allows), "\n"), "\n", "\n"+margin) + "\n"
	}
	if at < 0 {
		return text + "\n" + margin + "allow:\n" + indented(margin+"  ")
	}
	margin += "  "
	if value := root.Content[at+1]; value.Kind == yaml.SequenceNode {
		margin = strings.Repeat(" ", value.Column-1)
	}
	lines := strings.SplitAfter(text, "\n")
	return strings.Join(slices.Insert(lines, min(root.Content[at].Line, len(lines)), indented(margin)), "")
}

// rewrite keeps the comments, but not the spacing.
func rewrite(text string, doc *yaml.Node, allows []policy.Allow) string {
	root, at := allowKey(doc)
	if root == nil {
		return text
	}
	items := list(allows)
	if at < 0 {
		root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "allow"}, items)
		return encode(doc)
	}
	key, old := root.Content[at], root.Content[at+1]
	if old.Kind == yaml.MappingNode {
		items.Content = append(items.Content, old)
	} else {
		items.Content = append(items.Content, old.Content...)
		key.LineComment += old.LineComment
	}
	root.Content[at+1] = items
	return encode(doc)
}
