package host

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/confedit"
)

// timeout, in seconds, is well past the hook's own deadline: several hosts let a call through
// when a hook times out.
const timeout = 20

// A Phase is where an event stands to its tool call.
type Phase int

// The phases. Only Before is sure to be able to stop a call.
const (
	Unrelated Phase = iota
	Before
	After
	Prompting // the host is about to ask the person, under its own permissions
	TurnEnd   // the agent has handed back to the person
)

// An Event is a moment at which a host runs hooks.
type Event struct {
	Name  string
	Phase Phase
	// agent and person are how a notice reaches them then, if one can. Neither may grant a
	// permission or cost a model turn.
	agent, person channel
}

// Hooks describes how a hook is registered with a host.
type Hooks struct {
	// files holds first the one that registers the hooks, and then any that must go with it.
	files []File
	// Events are those that interlock registers for.
	Events []Event
	// Version is the value of the "version" key that the file must have.
	Version any
	// Grouped means that an event's hooks are nested in groups with a matcher each.
	Grouped bool
	// matcher is what a group needs in order to get every tool, if leaving it out will not do.
	matcher string
	// eventKey means that all entries are in one list, and name their event under this key.
	eventKey string
	// entry returns the entry that runs a command line.
	entry func(line string, e Event, goos string) Members
	// onWindows is the shell that runs that line there.
	onWindows dialect
	// shared means that other hosts run the hooks in its files too.
	shared bool

	// switches are the other files that can turn hooks off, and obstacle says whether something does.
	switches []string
	obstacle func(p Places, h *Host, s Scope) *Obstacle
	// Reviewed means that the person must accept a hook again when it changes or moves in its file.
	Reviewed bool
	// ProjectNote is what to tell a person who installs for a project.
	ProjectNote string
}

// HookFiles lists the files that may hold interlock's hooks for a host, or go with them.
func (p Places) HookFiles(h *Host, s Scope) []File { return p.locate(h, s, h.Hooks.files) }

// HookFile returns the file in which interlock's hooks belong. It has no Path if the host takes
// none in that scope.
func (p Places) HookFile(h *Host, s Scope) File {
	for _, f := range p.HookFiles(h, s) {
		if f.Primary {
			return f
		}
	}
	return File{Host: h, Scope: s}
}

// root returns where a parsed file keeps its hooks.
func (f File) root() confedit.Path {
	if f.Key == "" {
		return nil
	}
	return confedit.Path{f.Key}
}

// Append adds an entry for an event to the end of its list.
func (f File) Append(doc *confedit.Doc, e Event, entry Members) {
	list, hooks := f.root(), f.Host.Hooks
	if hooks.eventKey == "" {
		list = list.To(e.Name)
	}
	if hooks.Grouped {
		entry = Members{"hooks", []Members{entry}}
	}
	if hooks.matcher != "" {
		entry = append(Members{"matcher", hooks.matcher}, entry...)
	}
	doc.Insert(list, len(doc.Keys(list)), entry)
}

// Entry returns the entry that runs argv at an event, on goos.
func (f File) Entry(argv []string, e Event, goos string) Members {
	return f.Host.Hooks.entry(f.Line(argv, e, goos), e, goos)
}

// A Hook is one of interlock's entries in a hook file.
type Hook struct {
	Event string
	// At is the entry's place in the file.
	At confedit.Path
	// Command is the line that the host gives to a shell. A plugin runs Argv instead.
	Command string
	Argv    []string
	// Shell is the shell that the entry asks for, if any.
	Shell string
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
	root := f.root()
	for _, key := range doc.Keys(root) {
		if eventKey := f.Host.Hooks.eventKey; eventKey != "" {
			var event string
			doc.Get(root.To(key, eventKey), &event)
			hooks = append(hooks, f.hooksIn(doc, root.To(key), event)...)
			continue
		}
		for _, item := range doc.Keys(root.To(key)) {
			hooks = append(hooks, f.hooksIn(doc, root.To(key, item), key)...)
		}
	}
	return hooks
}

// hooksIn lists interlock's entries in one item of a list: a group, or else an entry.
func (f File) hooksIn(doc *confedit.Doc, item confedit.Path, event string) []Hook {
	places := []confedit.Path{item}
	if f.Host.Hooks.Grouped {
		places = nil
		for _, i := range doc.Keys(item.To("hooks")) {
			places = append(places, item.To("hooks", i))
		}
	}
	var matcher string
	doc.Get(item.To("matcher"), &matcher)
	narrowed := matcher != "" && matcher != "*" && matcher != ".*"
	var hooks []Hook
	for _, at := range places {
		var entry struct {
			Command, Bash, Powershell, Shell string
			Action                           struct{ Command string }
		}
		doc.Get(at, &entry)
		lines := []string{entry.Command, entry.Bash, entry.Powershell, entry.Action.Command}
		if n := slices.IndexFunc(lines, func(line string) bool { return hookProgram(line) != "" }); n >= 0 {
			hooks = append(hooks, Hook{Event: event, At: at, Command: lines[n], Shell: entry.Shell, Narrowed: narrowed})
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
	if argv := pluginCommand(source); argv != nil {
		for _, e := range h.Hooks.Events {
			if bytes.Contains(source, []byte(e.Name)) {
				hooks = append(hooks, Hook{Event: e.Name, Argv: argv})
			}
		}
	}
	return hooks, err
}
