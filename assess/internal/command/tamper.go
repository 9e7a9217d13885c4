package command

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tailscale/hujson"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

// This file keeps an agent from taking interlock out of a host's settings. Which files those are
// comes from the gate pack, and where they have moved from the environment.

// setHostSettings names the hosts' files that hold our hook entries among much else.
const setHostSettings = "host-settings"

// signature is in each plugin and script that install writes.
const signature = "Written by `interlock install`"

// usualNames returns file, and what it would be called if nothing had been moved.
func (s *Script) usualNames(file string) []string {
	names := []string{file}
	for _, move := range s.World.Env.Moved {
		if rest, ok := pathset.Under(move.Path, file); ok {
			names = append(names, path.Join(move.Usual, rest))
		}
	}
	return names
}

// HoldsHooks reports whether file is one in which a host keeps its hooks.
func (s *Script) HoldsHooks(file string) bool {
	return slices.ContainsFunc(s.usualNames(file), func(name string) bool { return s.World.In(setHostSettings, name) })
}

// hostFiles lists the built-in patterns of setHostSettings, such as "**/.kiro/hooks/interlock.json".
var hostFiles = sync.OnceValue(func() (patterns []string) {
	for _, pack := range policy.Packs() {
		for _, set := range pack.Paths {
			if set.Name == setHostSettings {
				patterns = append(patterns, set.Patterns...)
			}
		}
	}
	return patterns
})

// hostFilesIn lists the files that a host would keep under dir, going by the folder's name.
func (s *Script) hostFilesIn(dir string) []string {
	var files []string
	for _, name := range s.usualNames(dir) {
		folder := "/" + path.Base(name) + "/"
		for _, pattern := range hostFiles() {
			if _, rest, ok := strings.Cut(pattern, folder); ok {
				files = append(files, dir+"/"+rest)
			}
		}
	}
	for _, move := range s.World.Env.Moved {
		if world.Within(dir, move.Path) {
			files = append(files, move.Path)
		}
	}
	return files
}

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
		for _, file := range s.hostFilesIn(dir) {
			if (world.Target{Path: e.Target, Glob: e.Glob}).Holds(file) {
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
		case len(before.entries) > 0, f.Failed != "" && file == e.Target: // a folder is judged by all that it holds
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
	tooLarge := strings.Count(text, "[")+strings.Count(text, "{") > maxNesting
	if strings.Contains(text, signature) || tooLarge && strings.Contains(text, "interlock") { // any change counts
		return guard{entries: []string{text}}
	}
	if tooLarge {
		return g
	}
	if root, err := hujson.Parse([]byte(strings.TrimPrefix(text, "\ufeff"))); err == nil {
		root.Minimize()
		g.collect(root, "")
	} else {
		g.collectTOML(text)
	}
	return g
}

// collectTOML finds hooks, each of which is a whole table, and a host's record of its trust in them.
func (g *guard) collectTOML(text string) {
	var header string
	var table []string
	endTable := func() {
		if slices.ContainsFunc(table, func(line string) bool { return strings.HasPrefix(line, "command") && runsHook(line) }) {
			g.entries = append(g.entries, header+strings.Join(table, ""))
		}
		table = nil
	}
	for written := range strings.Lines(text) {
		line := strings.Join(strings.Fields(written), "")
		inState := strings.HasPrefix(header, "[hooks.state")
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			endTable()
			header = line
		case strings.HasSuffix(line, "hooks=false"), inState && line == "enabled=false":
			g.switches = append(g.switches, header+line)
		case inState && strings.HasPrefix(line, "trusted_hash"), strings.Contains(line, `"proxy","--name"`):
			g.entries = append(g.entries, header+line)
		default:
			table = append(table, strings.TrimSpace(written))
		}
	}
	endTable()
}

func runsHook(setting string) bool {
	return strings.Contains(setting, "interlock") && strings.Contains(setting, " hook ")
}

// collect walks a JSON value. at holds the keys and matchers on the way to it.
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
			if m.Name.String() == `"matcher"` {
				at += " " + m.Value.String()
			}
		}
		for _, m := range node.Members {
			key := strings.Trim(m.Name.String(), `"`)
			if holdsObjects(m.Value) && key != "action" { // an action is part of the entry around it
				g.collect(m.Value, at+" "+key)
				continue
			}
			setting := key + "=" + m.Value.String()
			members = append(members, setting)
			isCommand := key == "command" || key == "action" || key == "bash" || key == "powershell"
			ours = ours || isCommand && runsHook(setting) || strings.Contains(setting, `"proxy","--name"`)
			if switchesOff(at, key, m.Value.String()) {
				g.switches = append(g.switches, setting)
			}
		}
		if ours {
			slices.Sort(members)
			g.entries = append(g.entries, at+" "+strings.Join(members, " "))
		}
	}
}

// holdsObjects reports whether v is an object, or a list with one in it.
func holdsObjects(v hujson.Value) bool {
	if list, ok := v.Value.(*hujson.Array); ok {
		return slices.ContainsFunc(list.Elements, holdsObjects)
	}
	return v.Value.Kind() == '{'
}

// switchesOff reports whether a setting turns hooks or plugins off, or points ours at another gate.
func switchesOff(at, key, value string) bool {
	switch {
	case key == "disableAllHooks", key == "hooksDisabled":
		return value == "true"
	case key == "enabled":
		return value == "false" && (at == " hooksConfig" || at == " interlock")
	case key == "disabledPlugins", key == "extensions", at == " hooksConfig":
		return strings.Contains(value, "interlock")
	}
	return at == " env" && strings.HasPrefix(key, "INTERLOCK_")
}
