package host

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/interlock/interlock/internal/text/confedit"
)

// An Obstacle keeps a host from running a hook that is installed.
type Obstacle struct {
	Cause, Fix string
	// HostAsks means that the host itself raises the matter before it starts work.
	HostAsks bool
}

// Inactive returns what keeps a host from running the hooks of a scope in this project, as far
// as its settings tell, or nil.
func (p Places) Inactive(h *Host, s Scope) *Obstacle {
	if h.Hooks.obstacle == nil {
		return nil
	}
	return h.Hooks.obstacle(p, h, s)
}

// settings reads a file for a look at its switches. One that cannot be read sets none.
func settings(path ...string) *confedit.Doc {
	doc, err := ReadSettings(filepath.Join(path...))
	if err != nil {
		doc, _ = confedit.Parse("", nil)
	}
	return doc
}

// switchedOff reports the first file that sets key, if it sets it to off.
func switchedOff(key confedit.Path, off bool, files ...string) *Obstacle {
	for _, file := range files {
		var value bool
		if !settings(file).Get(key, &value) {
			continue
		}
		if value != off {
			return nil
		}
		cause := fmt.Sprintf("%s is %t in %s, which switches hooks off", strings.Join(key, "."), off, file)
		return &Obstacle{Cause: cause, Fix: "Remove that setting"}
	}
	return nil
}

// allHooksDisabled looks for the switch that Claude Code brought in and others copied.
func allHooksDisabled(files ...string) *Obstacle {
	return switchedOff(confedit.Path{"disableAllHooks"}, true, files...)
}
