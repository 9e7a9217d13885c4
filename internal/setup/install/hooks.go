package install

import (
	"runtime"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/confedit"
)

// hookTimeout, in seconds, is well past the hook's own deadline: several hosts let a call
// through when a hook times out.
const hookTimeout = 20

// A hookEntry is a hook as any of the hosts spells it.
type hookEntry struct {
	Name       string `json:"name,omitempty"`
	Type       string `json:"type,omitempty"`
	Command    string `json:"command,omitempty"`
	Powershell string `json:"powershell,omitempty"`
	Timeout    int    `json:"timeout,omitempty"`
	TimeoutSec int    `json:"timeoutSec,omitempty"`
	OnFailure  string `json:"onFailure,omitempty"`
	FailClosed bool   `json:"failClosed,omitempty"`
}

type hookGroup struct {
	Hooks []hookEntry `json:"hooks"`
}

func (in *Installer) hookArgv(h host.Host) []string {
	argv := append([]string{in.HookProgram, "hook", string(h)}, in.dataFlags()...)
	if in.Scope == host.Project {
		argv = append(argv, "--project")
	}
	if in.CursorAllow && h == host.Cursor {
		argv = append(argv, "--say-allow")
	}
	return argv
}

// commandLine quotes the paths in argv for the shell that the host uses on goos.
func commandLine(goos string, h host.Host, argv []string) string {
	powershell := goos == "windows" && h != host.Claude && h != host.Codex
	words := slices.Clone(argv)
	for i, word := range words {
		switch {
		case i > 0 && argv[i-1] != "--data-dir":
		case powershell:
			words[i] = "'" + strings.ReplaceAll(word, "'", "''") + "'"
		case goos == "windows": // Git Bash and cmd agree on this much
			words[i] = `"` + strings.ReplaceAll(word, `\`, "/") + `"`
		default:
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	if powershell {
		return "& " + strings.Join(words, " ") + "; exit $LASTEXITCODE"
	}
	return strings.Join(words, " ")
}

func newHookEntry(goos string, h host.Host, argv []string, before bool) hookEntry {
	entry := hookEntry{Type: "command", Command: commandLine(goos, h, argv), Timeout: hookTimeout}
	switch h {
	case host.Cursor:
		entry.Type, entry.FailClosed = "", before
	case host.Copilot:
		entry.Timeout, entry.TimeoutSec = 0, hookTimeout
		if goos == "windows" {
			entry.Command, entry.Powershell = "", entry.Command
		}
	case host.Gemini:
		entry.Name, entry.Timeout = "interlock", hookTimeout*1000
		if before && goos != "windows" { // Gemini has no setting for failing closed
			entry.Command += ` || { echo 'interlock could not check this call. Ask the user to run: interlock doctor' >&2; exit 2; }`
		}
	default:
		if before {
			entry.OnFailure = "block"
		}
	}
	return entry
}

// Writes reports whether Install would write exactly this hook's command.
func (in *Installer) Writes(h host.Host, hook host.Hook) bool {
	argv := in.hookArgv(h)
	return slices.Equal(hook.Argv, argv) || hook.Command == newHookEntry(runtime.GOOS, h, argv, true).Command
}

// addHooks appends our entries, or updates them where they stand: Codex ties its trust in a
// hook to the hook's position.
func (in *Installer) addHooks(e *edit, h host.Host) {
	what := "add hooks"
	if len(h.Hooks(e.Doc)) > 0 {
		what = "update hooks"
	}
	e.step(what, func() {
		if version := (confedit.Path{"version"}); !h.Grouped() && !e.Has(version) {
			e.Set(version, 1)
		}
		for _, event := range h.Events() {
			entry := newHookEntry(runtime.GOOS, h, in.hookArgv(h), event.Before)
			kept := false
			for _, old := range slices.Backward(h.Hooks(e.Doc)) {
				switch {
				case old.Event != event.Name:
				case kept || old.Narrowed:
					deleteHook(e, h, old)
				default:
					e.Set(old.At, entry)
					kept = true
				}
			}
			switch list := (confedit.Path{"hooks", event.Name}); {
			case kept:
			case h.Grouped():
				e.Insert(list, len(e.Keys(list)), hookGroup{[]hookEntry{entry}})
			default:
				e.Insert(list, len(e.Keys(list)), entry)
			}
		}
	})
}

func removeHooks(e *edit, h host.Host) {
	e.step("remove hooks", func() {
		for _, hook := range slices.Backward(h.Hooks(e.Doc)) {
			deleteHook(e, h, hook)
			if h == host.Codex && e.Has(hook.At[:3]) && len(e.notes) == 0 {
				e.notes = append(e.notes, "Your other Codex hooks moved up in hooks.json, so Codex may ask you to review them again.")
			}
		}
	})
}

// deleteHook removes an entry, and the group and lists that held nothing else.
func deleteHook(e *edit, h host.Host, hook host.Hook) {
	at := hook.At
	if h.Grouped() && len(e.Keys(at[:len(at)-1])) == 1 {
		at = at[:len(at)-2]
	}
	e.Delete(at)
	e.Prune(at[:len(at)-1])
}
