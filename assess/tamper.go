package assess

import (
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// setHostSettings names the hosts' files that hold our hook entries among much else.
const setHostSettings = "host-settings"

func (r *run) holdsHooks(file string) bool { return r.policy.In(setHostSettings, r.path(file)) }

// guardHooks marks e as tampering if it would take our entries out of a host's
// settings. after is the file's new content, where that is known.
func (r *run) guardHooks(e *Effect, after *shell.Word) {
	if e.has(policy.Remote) || e.has(policy.Unknown) {
		return
	}
	files := []string{e.Target}
	if e.Kind == policy.Delete && (e.glob || e.has(policy.Recursive)) {
		dir := whole(e.Target)
		if e.glob && dir == e.Target {
			dir = path.Dir(dir)
		}
		for _, name := range []string{"settings.json", "settings.local.json", "hooks.json"} {
			if file := dir + "/" + name; (target{path: e.Target, glob: e.glob}).holds(file) {
				files = append(files, file)
			}
		}
	}
	for _, file := range files {
		if !r.holdsHooks(file) {
			continue
		}
		f := r.ask(Need{Kind: NeedText, Path: file})
		before := gateEntries(f.Text)
		switch known := after != nil && shell.Known(after.Text); {
		case known && f.Failed == "":
			e.mark(policy.Gate, !sameGuard(before, gateEntries(after.Text)))
		case e.Kind == policy.Delete && len(before.entries) > 0:
			e.mark(policy.Gate, true)
		case e.Kind != policy.Delete && r.mentions("disableAllHooks"), len(before.entries) > 0 && r.mentions("interlock", "hooks"):
			e.mark(policy.Gate, true)
		case len(before.entries) > 0 || f.Failed != "":
			e.mark(policy.Gate, true)
			e.mark(policy.Unknown, true)
		}
	}
}

// mentions reports whether a shell action's text has one of words, other than
// in the name of a host's file.
func (r *run) mentions(words ...string) bool {
	text := strings.ReplaceAll(r.action.Command, "hooks.json", "")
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

// harmless lists programs that change nothing, whatever path they are given.
const harmless = "interlock ls stat du df tree file wc test realpath readlink diff cmp which type lsof open code"

// mentionsGate takes a program of which nothing is known to change any of the
// gate's files that it is pointed at.
func (s *script) mentionsGate(c command) {
	if c.Remote {
		return
	}
	for i, arg := range c.args {
		if !strings.Contains(arg, "interlock") && !slices.ContainsFunc(s.env.Gate, func(own string) bool { return strings.Contains(arg, own) }) {
			continue
		}
		w := c.word(i)
		if cmdline.IsFlag(arg) {
			w = w.Slice(strings.IndexByte(arg, '=') + 1)
		}
		if t := s.placeFrom(c.State.Dirs[0], w, false); !t.unknown && s.isGate(t.path, false, false) && !cmdline.Listed(harmless, c.name) {
			s.emit(s.fileEffect(policy.Write, t, false))
		}
	}
}
