package host

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/confedit"
)

// PluginMarker starts the line of OpenCode's plugin that holds the hook's command, as a JSON list.
const PluginMarker = "const interlock = "

// An Event is a moment at which a host runs hooks.
type Event struct {
	Name string
	// Before is true if the hook can still stop the call.
	Before bool
}

// Events lists the events that interlock registers for.
func (h Host) Events() []Event {
	switch h {
	case Claude:
		return []Event{{"PreToolUse", true}, {"PostToolUse", false}, {"PostToolUseFailure", false}}
	case Codex:
		return []Event{{"PreToolUse", true}, {"PostToolUse", false}}
	case Copilot:
		return []Event{{"preToolUse", true}, {"postToolUse", false}, {"postToolUseFailure", false}}
	case Cursor:
		return []Event{
			{"beforeShellExecution", true}, {"beforeMCPExecution", true}, {"beforeReadFile", true}, {"preToolUse", true},
			{"afterMCPExecution", false}, {"postToolUse", false}, {"postToolUseFailure", false},
		}
	case Gemini:
		return []Event{{"BeforeTool", true}, {"AfterTool", false}}
	case OpenCode:
		return []Event{{"execute.before", true}, {"execute.after", false}}
	}
	return nil
}

// Grouped reports whether the host nests an event's hooks in groups with a matcher each.
func (h Host) Grouped() bool { return h == Claude || h == Codex || h == Gemini }

// HookFile returns the file in which interlock's hooks for a host belong.
func (p Places) HookFile(h Host, s Scope) string {
	name := "hooks.json"
	switch h {
	case Claude, Gemini:
		name = "settings.json"
	case Copilot:
		name = "hooks/interlock.json"
	case OpenCode:
		name = "plugins/interlock.js"
	case Codex, Cursor:
	}
	return filepath.Join(p.Dir(h, s), name)
}

// A Hook is one of interlock's entries in a hook file.
type Hook struct {
	Event string
	// At is the entry's place in the file.
	At confedit.Path
	// Command is the line that the host gives to a shell. OpenCode's plugin runs Argv instead.
	Command string
	Argv    []string
	// Narrowed means that a matcher keeps some tools from the hook.
	Narrowed bool
}

// Program returns the path of the program that the hook runs.
func (k Hook) Program() string {
	if len(k.Argv) > 0 {
		return k.Argv[0]
	}
	return hookProgram(k.Command)
}

// DataDir returns the data folder that the hook names, or "".
func (k Hook) DataDir() string {
	const flag = "--data-dir"
	if i := slices.Index(k.Argv, flag); i >= 0 && i+1 < len(k.Argv) {
		return k.Argv[i+1]
	}
	_, rest, found := strings.Cut(k.Command, " "+flag)
	if !found {
		return ""
	}
	dir, _ := firstWord(strings.TrimLeft(rest, " ="))
	return filepath.Clean(strings.TrimSuffix(dir, ";"))
}

// Hooks lists interlock's entries in a parsed hook file.
func (h Host) Hooks(doc *confedit.Doc) []Hook {
	var hooks []Hook
	root := confedit.Path{"hooks"}
	for _, event := range doc.Keys(root) {
		lists := []confedit.Path{root.To(event)}
		if h.Grouped() {
			lists = nil
			for _, group := range doc.Keys(root.To(event)) {
				lists = append(lists, root.To(event, group, "hooks"))
			}
		}
		for _, list := range lists {
			for _, i := range doc.Keys(list) {
				var entry struct{ Command, Bash, Powershell string }
				doc.Get(list.To(i), &entry)
				lines := []string{entry.Command, entry.Bash, entry.Powershell}
				if n := slices.IndexFunc(lines, func(line string) bool { return hookProgram(line) != "" }); n >= 0 {
					var matcher string
					doc.Get(list.To(i)[:3].To("matcher"), &matcher) // the group's, or else the entry's
					narrowed := matcher != "" && matcher != "*" && matcher != ".*"
					hooks = append(hooks, Hook{Event: event, At: list.To(i), Command: lines[n], Narrowed: narrowed})
				}
			}
		}
	}
	return hooks
}

// InstalledHooks reads interlock's entries from a host's hook file.
func (p Places) InstalledHooks(h Host, s Scope) ([]Hook, error) {
	if h != OpenCode {
		doc, err := ReadSettings(p.HookFile(h, s))
		if err != nil {
			return nil, err
		}
		return h.Hooks(doc), nil
	}
	source, err := ReadFile(p.HookFile(h, s))
	var hooks []Hook
	if argv := PluginCommand(source); argv != nil {
		for _, e := range h.Events() {
			hooks = append(hooks, Hook{Event: e.Name, Argv: argv})
		}
	}
	return hooks, err
}

// Delivers reports whether a host's hook file sends every call of an event to interlock.
func (p Places) Delivers(h Host, s Scope, event string) bool {
	doc := settings(p.HookFile(h, s))
	var off bool
	if doc.Get(confedit.Path{"disableAllHooks"}, &off); off {
		return false
	}
	return slices.ContainsFunc(h.Hooks(doc), func(k Hook) bool { return strings.EqualFold(k.Event, event) && !k.Narrowed })
}

// PluginCommand returns the command that interlock's OpenCode plugin runs, or nil for other source.
func PluginCommand(source []byte) []string {
	var argv []string
	_, rest, _ := bytes.Cut(source, []byte(PluginMarker))
	if json.NewDecoder(bytes.NewReader(rest)).Decode(&argv) != nil || len(argv) == 0 {
		return nil
	}
	return argv
}

// hookProgram returns the program of a command line of the form `interlock hook HOST ...`,
// and "" for any other line.
func hookProgram(line string) string {
	program, rest := firstWord(strings.TrimPrefix(strings.TrimSpace(line), "& "))
	words := strings.Fields(rest)
	if len(words) < 2 || words[0] != "hook" {
		return ""
	}
	if !strings.HasPrefix(baseName(program), "interlock-") && !isProgram(program) {
		return ""
	}
	if _, err := Parse(strings.TrimSuffix(words[1], ";")); err != nil {
		return ""
	}
	return program
}

// firstWord splits off and unquotes a command line's first word. A backslash escapes only an
// apostrophe, because it also separates the parts of a Windows path.
func firstWord(line string) (word, rest string) {
	var b strings.Builder
	for line != "" && line[0] != ' ' {
		switch {
		case line[0] == '\'' || line[0] == '"':
			var quoted string
			quoted, line, _ = strings.Cut(line[1:], line[:1])
			b.WriteString(quoted)
			if strings.HasPrefix(line, "'") { // PowerShell doubles an apostrophe
				b.WriteByte('\'')
			}
		case strings.HasPrefix(line, `\'`):
			b.WriteByte('\'')
			line = line[2:]
		default:
			b.WriteByte(line[0])
			line = line[1:]
		}
	}
	return b.String(), line
}

func baseName(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
}

// isProgram reports whether path names interlock's binary: by its name, or by being this one.
func isProgram(path string) bool {
	if baseName(path) == "interlock" {
		return true
	}
	self, err := os.Executable()
	return err == nil && self == path
}
