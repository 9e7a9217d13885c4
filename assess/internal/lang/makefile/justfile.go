package makefile

import (
	"slices"
	"strings"
)

// A justRecipe is one recipe of a justfile.
type justRecipe struct {
	parameters, lines []string
	// needs holds each dependency's name and arguments.
	needs [][]string
}

// JustRecipes returns the shell text that just would run for args: any NAME=value,
// then recipes and their arguments. It follows variables that are plain strings, aliases,
// parameters and dependencies. unknown stands for what cannot be worked out.
// whole is false if a bound was reached.
func JustRecipes(text string, args []string, unknown string) (texts []string, whole bool) {
	recipes, vars, first := parseJustfile(text, unknown)
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0], "=")
		vars[name] = value
	}
	if len(args) == 0 {
		args = []string{first}
	}
	seen, size := map[string]bool{}, 0
	var visit func(name string, args []string, depth int)
	visit = func(name string, args []string, depth int) {
		r := recipes[name]
		if depth > maxDepth {
			size = maxExpanded + 1
		}
		if r == nil || size > maxExpanded {
			return
		}
		call := name + " " + strings.Join(args[:min(len(args), len(r.parameters))], " ")
		if seen[call] {
			return
		}
		seen[call] = true
		size += len(r.needs) + len(r.parameters) + len(r.lines)
		for _, need := range r.needs {
			visit(need[0], need[1:], depth+1)
		}
		for i, parameter := range r.parameters {
			name, value, hasDefault := strings.Cut(strings.TrimLeft(parameter, "+*$"), "=")
			switch {
			case i < len(args) && strings.ContainsAny(parameter[:1], "+*"):
				vars[name] = strings.Join(args[i:], " ")
			case i < len(args):
				vars[name] = args[i]
			case hasDefault:
				vars[name] = justString(value, unknown)
			case parameter[0] == '*':
				vars[name] = ""
			default:
				vars[name] = unknown
			}
		}
		for _, line := range r.commands() {
			size += len(line)
			pieces := strings.Split(line, "{{")
			for i := 1; i < len(pieces); i++ {
				expression, rest, _ := strings.Cut(pieces[i], "}}")
				value, known := vars[strings.TrimSpace(expression)]
				if size += len(value); !known || size > maxExpanded {
					value = unknown
				}
				pieces[i] = value + rest
			}
			texts = append(texts, strings.Join(pieces, ""))
		}
	}
	for len(args) > 0 && recipes[args[0]] != nil {
		visit(args[0], args[1:], 0)
		args = args[min(1+len(recipes[args[0]].parameters), len(args)):]
	}
	return texts, size <= maxExpanded
}

// commands returns a line for each shell that the recipe starts.
func (r *justRecipe) commands() []string {
	if len(r.lines) > 0 && strings.HasPrefix(r.lines[0], "#!") {
		if !strings.Contains(r.lines[0], "sh") {
			return nil
		}
		return []string{strings.Join(r.lines, "\n")}
	}
	lines := strings.Split(strings.ReplaceAll(strings.Join(r.lines, "\n"), "\\\n", " "), "\n")
	for i := range lines {
		lines[i] = strings.TrimLeft(lines[i], "@-")
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func parseJustfile(text, unknown string) (recipes map[string]*justRecipe, vars map[string]string, first string) {
	recipes, vars = map[string]*justRecipe{}, map[string]string{}
	var current *justRecipe
	aliases := map[string]string{}
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		left, right, _ := strings.Cut(trimmed, ":")
		words := strings.Fields(strings.TrimPrefix(left, "@"))
		switch {
		case current != nil && (line[0] == ' ' || line[0] == '\t'):
			current.lines = append(current.lines, trimmed)
		case len(words) == 0 || left == trimmed || trimmed[0] == '#' || trimmed[0] == '[':
		case strings.HasPrefix(right, "=") && words[0] == "alias":
			current, aliases[words[len(words)-1]] = nil, strings.TrimSpace(right[1:])
		case strings.HasPrefix(right, "="):
			current, vars[words[len(words)-1]] = nil, justString(strings.TrimSpace(right[1:]), unknown)
		default:
			right, _, _ = strings.Cut(right, "#")
			current = &justRecipe{parameters: words[1:], needs: justNeeds(right, unknown)}
			if recipes[words[0]] = current; first == "" {
				first = words[0]
			}
		}
	}
	for alias, name := range aliases {
		if _, chained := aliases[name]; !chained {
			recipes[alias] = recipes[name]
		}
	}
	return recipes, vars, first
}

// justNeeds reads dependencies such as: build (wipe "dist").
func justNeeds(text, unknown string) (needs [][]string) {
	open := false
	for word := range strings.FieldsSeq(text) {
		if open {
			needs[len(needs)-1] = append(needs[len(needs)-1], justString(strings.TrimSuffix(word, ")"), unknown))
		} else {
			needs = append(needs, []string{strings.Trim(word, "()")})
		}
		open = (open || word[0] == '(') && !strings.HasSuffix(word, ")")
	}
	return needs
}

// justString returns the value of an expression that is one quoted string.
func justString(expression, unknown string) string {
	if n := len(expression); n > 1 && strings.ContainsAny(expression[:1], `"'`) && strings.IndexByte(expression[1:], expression[0]) == n-2 {
		return expression[1 : n-1]
	}
	return unknown
}
