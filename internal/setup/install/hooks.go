package install

import (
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
			if h.Hooks.Grouped {
				entry = host.Members{"hooks", []host.Members{entry}}
			}
			if list := (confedit.Path{f.Key, event.Name}); !kept {
				e.Insert(list, len(e.Keys(list)), entry)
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

// addPlugin writes a file that is wholly interlock's.
func (in *Installer) addPlugin(f host.File) reviser {
	source := f.Plugin(in.hookArgv(f.Host))
	return func(old []byte) (revision, error) {
		switch {
		case string(old) == source:
			return revision{}, nil
		case len(old) == 0:
			return revision{content: []byte(source), changes: []string{"add the plugin"}}, nil
		case host.PluginCommand(old) == nil:
			return revision{}, errors.New("it is not interlock's plugin; rename it and run this again")
		}
		return revision{content: []byte(source), changes: []string{"update the plugin"}}, nil
	}
}

func removePlugin(old []byte) (revision, error) {
	if host.PluginCommand(old) == nil {
		return revision{}, nil
	}
	return revision{remove: true, changes: []string{"remove the plugin"}}, nil
}
