package install

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/confedit"
)

func (in *Installer) hookArgv(h *host.Host) []string {
	argv := append([]string{in.HookProgram, "hook", h.Name}, in.dataFlags()...)
	if in.Scope == host.Project {
		argv = append(argv, "--project")
	}
	if in.SayAllow && h.Replies.Allow != "" {
		argv = append(argv, "--say-allow")
	}
	return argv
}

// Writes reports whether Install writes, or used to write, exactly this hook's command for an event.
func (in *Installer) Writes(h *host.Host, hook host.Hook, event host.Event) bool {
	return in.Places.HookFile(h, in.Scope).Wrote(hook, in.hookArgv(h), event)
}

// addHooks appends our entries, or updates them where they stand: a host may tie its trust in
// a hook to the hook's position.
func (in *Installer) addHooks(e *edit, f host.File) {
	h, what := f.Host, "add hooks"
	if len(f.Hooks(e.Doc)) > 0 {
		what = "update hooks"
	}
	e.step(what, func() {
		if version := (confedit.Path{"version"}); h.Hooks.Version != nil && !e.Has(version) {
			e.Set(version, h.Hooks.Version)
		}
		for _, event := range h.Hooks.Events {
			entry := f.Entry(in.hookArgv(h), event, runtime.GOOS)
			kept := false
			for _, old := range slices.Backward(f.Hooks(e.Doc)) {
				switch {
				case old.Event != event.Name:
				case kept || old.Narrowed:
					deleteHook(e, h, old)
				default:
					e.Set(old.At, entry)
					kept = true
				}
			}
			if !kept {
				f.Append(e.Doc, event, entry)
			}
		}
	})
	if h.Hooks.Reviewed && slices.Contains(e.changes, "update hooks") {
		e.notes = append(e.notes, fmt.Sprintf("%s skips a changed hook, without a word, until you start `%s` and accept it again.", h.Title, h))
	}
}

func removeHooks(e *edit, f host.File) {
	h := f.Host
	e.step("remove hooks", func() {
		for _, hook := range slices.Backward(f.Hooks(e.Doc)) {
			deleteHook(e, h, hook)
			if h.Hooks.Reviewed && e.Has(hook.At[:3]) && len(e.notes) == 0 {
				const note = "Your other %[1]s hooks moved up in %[2]s, so %[1]s may ask you to review them again."
				e.notes = append(e.notes, fmt.Sprintf(note, h.Title, filepath.Base(f.Path)))
			}
		}
	})
}

// deleteHook removes an entry, and the group and lists that held nothing else.
func deleteHook(e *edit, h *host.Host, hook host.Hook) {
	at := hook.At
	if h.Hooks.Grouped && len(e.Keys(at[:len(at)-1])) == 1 {
		at = at[:len(at)-2]
	}
	e.Delete(at)
	e.Prune(at[:len(at)-1])
}

// addWhole writes a file that is wholly interlock's.
func (in *Installer) addWhole(f host.File) reviser {
	next := revision{content: []byte(f.Content(in.hookArgv(f.Host))), executable: f.Executable()}
	return func(old []byte) (revision, error) {
		switch {
		case bytes.Equal(old, next.content):
		case len(old) == 0:
			next.changes = []string{"add the " + kindOf(f)}
		case host.Ours(old):
			next.changes = []string{"update the " + kindOf(f)}
		case f.Executable(): // the host has room for one script, and the person's own comes first
			line := f.Line(in.hookArgv(f.Host), host.Event{Phase: host.After}, runtime.GOOS)
			next.notes = []string{fmt.Sprintf("%s is your own script, and was left alone. To guard what runs only scripts, have it run: %s", f.Path, line)}
		default:
			return revision{}, errors.New("it is not interlock's plugin; rename it and run this again")
		}
		return next, nil
	}
}

func removeWhole(f host.File) reviser {
	return func(old []byte) (revision, error) {
		if !host.Ours(old) {
			return revision{}, nil
		}
		return revision{remove: true, changes: []string{"remove the " + kindOf(f)}}, nil
	}
}

func kindOf(f host.File) string {
	if f.Executable() {
		return "script"
	}
	return "plugin"
}
