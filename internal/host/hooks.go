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

// pluginMarker starts the line of a plugin that holds the hook's command, as a JSON list.
const pluginMarker = "const interlock = "

// timeout, in seconds, is well past the hook's own deadline: several hosts let a call through
// when a hook times out.
const timeout = 20

// A Phase is where an event stands to its tool call.
type Phase int

// The phases. Only Before can stop a call.
const (
	Unrelated Phase = iota
	Before
	After
)

// An Event is a moment at which a host runs hooks.
type Event struct {
	Name  string
	Phase Phase
}

// Hooks describes how a hook is registered with a host.
type Hooks struct {
	files []File
	// Events are those that interlock registers for.
	Events []Event
	// Version is the value of the "version" key that the file must have.
	Version any
	// Grouped means that an event's hooks are nested in groups with a matcher each.
	Grouped bool
	// entry returns the entry that runs a command line.
	entry func(line string, e Event, goos string) Members
	// failsOpen means that no setting makes it refuse a call whose hook did not start.
	failsOpen bool
	// cmdOnWindows means that the line is written for cmd and Git Bash there, not for PowerShell.
	cmdOnWindows bool
	// shared means that other hosts run the hooks in its files too.
	shared bool

	obstacle func(p Places, h *Host, s Scope) *Obstacle
	// Reviewed means that the person must accept a hook again when it changes or moves in its file.
	Reviewed bool
	// ProjectNote is what to tell a person who installs for a project.
	ProjectNote string
}

// HookFile returns the file in which interlock's hooks for a host belong.
func (p Places) HookFile(h *Host, s Scope) File { return p.locate(h, s, h.Hooks.files)[0] }

// Entry returns the entry that runs argv at an event, on goos.
func (h *Host) Entry(argv []string, e Event, goos string) Members {
	return h.Hooks.entry(h.Line(argv, e, goos), e, goos)
}

// Line writes argv as a command line for the shell that runs the host's hooks on goos.
func (h *Host) Line(argv []string, e Event, goos string) string {
	powershell := goos == "windows" && !h.Hooks.cmdOnWindows
	words := slices.Clone(argv)
	for i, word := range words {
		switch {
		case i > 0 && argv[i-1] != "--data-dir": // not a path
		case powershell:
			words[i] = "'" + strings.ReplaceAll(word, "'", "''") + "'"
		case goos == "windows": // Git Bash and cmd agree on this much
			words[i] = `"` + strings.ReplaceAll(word, `\`, "/") + `"`
		default: // always quoted, as released: a changed line would lose the host's trust
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	line := strings.Join(words, " ")
	switch {
	case powershell:
		return "& " + line + "; exit $LASTEXITCODE"
	case h.Hooks.failsOpen && e.Phase == Before:
		return line + ` || { echo 'interlock could not check this call. Ask the user to run: interlock doctor' >&2; exit 2; }`
	}
	return line
}

// Plugin returns the file's Source with argv as the command that it runs.
func (f File) Plugin(argv []string) string {
	list, _ := json.Marshal(argv) // strings always encode
	return strings.Replace(f.Source, pluginMarker+"[]", pluginMarker+string(list), 1)
}

// PluginCommand returns the command that one of interlock's plugins runs, or nil for other source.
func PluginCommand(source []byte) []string {
	var argv []string
	_, rest, _ := bytes.Cut(source, []byte(pluginMarker))
	if json.NewDecoder(bytes.NewReader(rest)).Decode(&argv) != nil || len(argv) == 0 {
		return nil
	}
	return argv
}

// A Hook is one of interlock's entries in a hook file.
type Hook struct {
	Event string
	// At is the entry's place in the file.
	At confedit.Path
	// Command is the line that the host gives to a shell. A plugin runs Argv instead.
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
func (f File) Hooks(doc *confedit.Doc) []Hook {
	var hooks []Hook
	root := confedit.Path{f.Key}
	for _, event := range doc.Keys(root) {
		for _, item := range doc.Keys(root.To(event)) {
			holder := root.To(event, item) // a group, or else the entry itself
			places := []confedit.Path{holder}
			if f.Host.Hooks.Grouped {
				places = nil
				for _, i := range doc.Keys(holder.To("hooks")) {
					places = append(places, holder.To("hooks", i))
				}
			}
			var matcher string
			doc.Get(holder.To("matcher"), &matcher)
			narrowed := matcher != "" && matcher != "*" && matcher != ".*"
			for _, at := range places {
				var entry struct{ Command, Bash, Powershell string }
				doc.Get(at, &entry)
				lines := []string{entry.Command, entry.Bash, entry.Powershell}
				if n := slices.IndexFunc(lines, func(line string) bool { return hookProgram(line) != "" }); n >= 0 {
					hooks = append(hooks, Hook{Event: event, At: at, Command: lines[n], Narrowed: narrowed})
				}
			}
		}
	}
	return hooks
}

// InstalledHooks reads interlock's entries from a host's hook file.
func (p Places) InstalledHooks(h *Host, s Scope) ([]Hook, error) {
	f := p.HookFile(h, s)
	if f.Source == "" {
		doc, err := ReadSettings(f.Path)
		if err != nil {
			return nil, err
		}
		return f.Hooks(doc), nil
	}
	source, err := ReadFile(f.Path)
	var hooks []Hook
	if argv := PluginCommand(source); argv != nil {
		for _, e := range h.Hooks.Events {
			hooks = append(hooks, Hook{Event: e.Name, Argv: argv})
		}
	}
	return hooks, err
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
