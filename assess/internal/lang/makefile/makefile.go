// Package makefile works out which commands a simple makefile or justfile would
// run. It follows variables, prerequisites and both sides of a conditional; it
// does not follow includes, pattern rules or most functions.
package makefile

import (
	"path"
	"slices"
	"strings"
)

// Bounds on variables that refer to one another.
const (
	maxDepth    = 200
	maxExpanded = 4 << 20
)

type rule struct{ needs, recipe []string }

type makefile struct {
	vars     map[string]string
	rules    map[string]*rule
	first    string
	unknown  string
	expanded int
	// expanding holds the variables being expanded. With both sides of a conditional read, one may lead to itself.
	expanding []string
}

// Recipes returns the shell text that make would run in dir for args, which are
// goals and NAME=value overrides. unknown stands for what cannot be worked out.
// whole is false if a bound was reached.
func Recipes(text string, args []string, dir, unknown string) (recipes []string, whole bool) {
	m := &makefile{
		vars:  map[string]string{"RM": "rm -f", "MAKE": "make", "CURDIR": dir, "PWD": dir, "HOME": "$${HOME}"},
		rules: map[string]*rule{}, unknown: unknown,
	}
	overrides := map[string]bool{}
	var goals []string
	for _, arg := range args {
		if name, value, ok := strings.Cut(arg, "="); ok {
			m.vars[name], overrides[name] = value, true
		} else {
			goals = append(goals, arg)
		}
	}
	m.parse(text, overrides)
	if len(goals) == 0 {
		if goals = strings.Fields(m.vars[".DEFAULT_GOAL"]); len(goals) == 0 {
			goals = []string{m.first}
		}
	}

	seen := map[string]bool{}
	var visit func(goal string)
	visit = func(goal string) {
		r := m.rules[goal]
		if r == nil || seen[goal] {
			return
		}
		seen[goal] = true
		for _, need := range r.needs {
			visit(need)
		}
		m.vars["@"], m.vars["^"] = goal, strings.Join(r.needs, " ")
		m.vars["<"], _, _ = strings.Cut(m.vars["^"], " ")
		for _, line := range r.recipe {
			if line = strings.TrimLeft(m.expand(line, 0), "@-+ \t"); line != "" {
				recipes = append(recipes, line)
			}
		}
	}
	for _, goal := range goals {
		visit(goal)
	}
	return recipes, m.expanded <= maxExpanded
}

func (m *makefile) parse(text string, overrides map[string]bool) {
	var current []*rule
	defining := false
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if defining = word == "define" || defining && word != "endef"; defining {
			continue
		}
		if recipe, ok := strings.CutPrefix(line, "\t"); ok && current != nil {
			if m.expanded += len(current); m.expanded > maxExpanded {
				return
			}
			for _, r := range current {
				r.recipe = append(r.recipe, recipe)
			}
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		colon, equals := strings.IndexByte(line, ':'), strings.IndexByte(line, '=')
		switch {
		case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"}, word):
		case equals > 0 && (colon < 0 || colon >= equals-2):
			m.assign(line[:equals], strings.TrimSpace(line[equals+1:]), overrides)
		case colon > 0 && (equals < 0 || strings.Contains(line[:equals], ";")):
			current = m.addRules(line[:colon], strings.TrimLeft(line[colon:], ":"))
		}
	}
}

func (m *makefile) assign(left, value string, overrides map[string]bool) {
	words := strings.Fields(strings.TrimRight(left, ":+?!"))
	if len(words) == 0 {
		return
	}
	name := words[len(words)-1] // after export or override
	old, set := m.vars[name]
	switch operator := left[len(left)-1]; {
	case overrides[name], operator == '?' && set:
	case operator == '+':
		m.vars[name] = m.expand(old, 0) + " " + value
	case operator == '!':
		m.vars[name] = "$(shell " + value + ")"
	case operator == ':':
		m.vars[name] = strings.ReplaceAll(m.expand(value, 0), "$", "$$")
	default:
		m.vars[name] = value
	}
}

func (m *makefile) addRules(targets, rest string) []*rule {
	needs, recipe, hasRecipe := strings.Cut(rest, ";")
	needed := strings.Fields(m.expand(needs, 0))
	rules := []*rule{}
	for _, name := range strings.Fields(m.expand(targets, 0)) {
		if m.expanded += len(needs); m.expanded > maxExpanded {
			break
		}
		if m.rules[name] == nil {
			m.rules[name] = &rule{}
		}
		r := m.rules[name]
		if r.needs = append(r.needs, needed...); hasRecipe {
			r.recipe = append(r.recipe, recipe)
		}
		if m.first == "" && name[0] != '.' && !strings.Contains(name, "%") {
			m.first = name
		}
		rules = append(rules, r)
	}
	return rules
}

func (m *makefile) expand(text string, depth int) string {
	if m.expanded += len(text); depth > maxDepth || m.expanded > maxExpanded {
		m.expanded = maxExpanded + 1
		return m.unknown
	}
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		if b.WriteString(before); !found || rest == "" {
			return b.String()
		}
		name, end := rest[:1], 1
		if name == "(" || name == "{" {
			end = closing(rest)
			name = rest[1:max(end-1, 1)]
		}
		b.WriteString(m.reference(name, depth+1))
		text = rest[end:]
	}
}

// closing returns the length of the bracketed text that s starts with.
func closing(s string) int {
	open := 0
	for i := range len(s) {
		switch s[i] {
		case '(', '{':
			open++
		case ')', '}':
			if open--; open == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}

func (m *makefile) reference(name string, depth int) string {
	function, argument, isCall := strings.Cut(name, " ")
	switch {
	case name == "$":
		return "$"
	case function == "shell" && isCall:
		return "$(" + m.expand(argument, depth) + ")"
	case isCall && (function == "wildcard" || function == "strip" || function == "abspath" || function == "realpath"):
		return m.expand(argument, depth)
	}
	name, substitution, substitutes := strings.Cut(m.expand(name, depth), ":")
	value, set := m.vars[name]
	circular := slices.Contains(m.expanding, name)
	m.expanding = append(m.expanding, name)
	defer func() { m.expanding = m.expanding[:len(m.expanding)-1] }()
	switch {
	case isCall || circular:
		return m.unknown
	case !set: // from the environment, or empty
		return "${" + strings.Map(nameRune, "_"+name) + "}"
	case !substitutes:
		return m.expand(value, depth)
	}
	// $(SOURCES:.c=.o)
	_, to, _ := strings.Cut(substitution, "=")
	words := strings.Fields(m.expand(value, depth))
	for i, word := range words {
		if words[i] = strings.TrimSuffix(word, path.Ext(word)); strings.Contains(to, "%") {
			words[i] = strings.Replace(to, "%", path.Base(words[i]), 1)
		} else {
			words[i] += to
		}
	}
	return strings.Join(words, " ")
}

func nameRune(r rune) rune {
	if 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}
