package command

import (
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/policy"
)

// This file holds all that assessment knows of the agent hosts' settings files.

// setHostSettings names the hosts' files that hold our hook entries among much else.
const setHostSettings = "host-settings"

// HoldsHooks reports whether file is one in which a host keeps its hooks.
func (s *Script) HoldsHooks(file string) bool { return s.World.In(setHostSettings, file) }

// GuardHooks marks e as tampering if it would take our entries out of a host's
// settings. after is the file's new content, where that is known.
func (s *Script) GuardHooks(e *Effect, after *shell.Word) {
	if e.Has(policy.Remote) || e.Has(policy.Unknown) {
		return
	}
	files := []string{e.Target}
	if e.Kind == policy.Delete && (e.Glob || e.Has(policy.Recursive)) {
		dir := world.Whole(e.Target)
		if e.Glob && dir == e.Target {
			dir = path.Dir(dir)
		}
		for _, name := range []string{"settings.json", "settings.local.json", "hooks.json"} {
			if file := dir + "/" + name; (world.Target{Path: e.Target, Glob: e.Glob}).Holds(file) {
				files = append(files, file)
			}
		}
	}
	for _, file := range files {
		if !s.HoldsHooks(file) {
			continue
		}
		f := s.World.Text(file)
		before := gateEntries(f.Text)
		switch known := after != nil && shell.Known(after.Text); {
		case known && f.Failed == "":
			e.Mark(policy.Gate, !sameGuard(before, gateEntries(after.Text)))
		case e.Kind == policy.Delete && len(before.entries) > 0:
			e.Mark(policy.Gate, true)
		case e.Kind != policy.Delete && s.mentions("disableAllHooks"), len(before.entries) > 0 && s.mentions("interlock", "hooks"):
			e.Mark(policy.Gate, true)
		case len(before.entries) > 0 || f.Failed != "":
			e.Mark(policy.Gate, true)
			e.Mark(policy.Unknown, true)
		}
	}
}

// mentions reports whether a shell action's text has one of words, other than
// in the name of a host's file.
func (s *Script) mentions(words ...string) bool {
	text := strings.ReplaceAll(s.Text, "hooks.json", "")
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// A guard is what a settings file says about the gate.
type guard struct {
	// entries holds each hook or wrapped server that runs interlock, with the keys that lead to it.
	entries []string
	// switches holds the settings that turn hooks off.
	switches []string
}

func sameGuard(before, after guard) bool {
	return !slices.ContainsFunc(before.entries, func(e string) bool { return !slices.Contains(after.entries, e) }) &&
		!slices.ContainsFunc(after.switches, func(s string) bool { return !slices.Contains(before.switches, s) })
}

func gateEntries(text string) guard {
	var g guard
	const maxNesting = 10_000 // bounds the parser's recursion
	if strings.Count(text, "[")+strings.Count(text, "{") > maxNesting {
		return g
	}
	if root, err := hujson.Parse([]byte(strings.TrimPrefix(text, "\ufeff"))); err == nil {
		root.Minimize()
		g.collect(root, "")
		return g
	}
	// Codex keeps trust in, and can switch off, its hooks in TOML.
	table := ""
	for line := range strings.Lines(text) {
		switch line = strings.Join(strings.Fields(line), ""); {
		case strings.HasPrefix(line, "["):
			table = line
		case strings.HasSuffix(line, "hooks=false"), strings.HasPrefix(table, "[hooks.state") && line == "enabled=false":
			g.switches = append(g.switches, table+line)
		case strings.HasPrefix(table, "[hooks.state") && strings.HasPrefix(line, "trusted_hash"), strings.Contains(line, `"proxy","--name"`):
			g.entries = append(g.entries, table+line)
		}
	}
	return g
}

func (g *guard) collect(v hujson.Value, at string) {
	switch node := v.Value.(type) {
	case *hujson.Array:
		for _, element := range node.Elements {
			g.collect(element, at)
		}
	case *hujson.Object:
		var members []string
		ours := false
		for _, m := range node.Members {
			if key := m.Name.String(); key == `"matcher"` {
				at += " " + m.Value.String()
			}
		}
		for _, m := range node.Members {
			key := strings.Trim(m.Name.String(), `"`)
			if _, nested := m.Value.Value.(*hujson.Object); nested || key == "hooks" || strings.HasPrefix(at, " hooks") && m.Value.Value.Kind() == '[' {
				g.collect(m.Value, at+" "+key)
				continue
			}
			setting := key + "=" + m.Value.String()
			members = append(members, setting)
			ours = ours || key == "command" && strings.Contains(setting, "interlock") && strings.Contains(setting, " hook ") ||
				strings.Contains(setting, `"proxy","--name"`)
			if setting == "disableAllHooks=true" || at == " hooksConfig" && (setting == "enabled=false" || strings.Contains(setting, "interlock")) ||
				at == " env" && strings.HasPrefix(key, "INTERLOCK_") {
				g.switches = append(g.switches, setting)
			}
		}
		if ours {
			slices.Sort(members)
			g.entries = append(g.entries, at+" "+strings.Join(members, " "))
		}
	}
}
