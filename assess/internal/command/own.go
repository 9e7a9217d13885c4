package command

import (
	"slices"

	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/policy"
)

// spare lets e lose the session's own work without a question, and marks what the
// policy lets go because it is kept.
func (s *Script) spare(e *Effect) {
	if !e.Has(policy.Unsaved) || len(e.Stake) == 0 || e.Unlisted || e.Kind == policy.Push {
		return
	}
	if !s.World.Observed() {
		s.spareScratch(e)
		return
	}
	if slices.ContainsFunc(e.Stake, func(item fact.Item) bool { return !item.Kept }) {
		return
	}
	var exceeded string
	if !slices.ContainsFunc(e.Stake, func(item fact.Item) bool { return !item.Own }) {
		// Writing one's own file again is editing it, which no bound is about.
		if rewrites := e.Replaces && e.Reach == world.ByName; !rewrites {
			exceeded = s.World.Spares(e.Stake, e.Reach == world.ByName || s.World.Env.Away)
		}
		if exceeded == "" {
			s.World.BindItems(e.Stake)
			e.losesNothing()
			return
		}
	}
	if s.World.Policy.Confirm.Kept == "allow" && s.World.Spares(e.Stake, true) == "" {
		s.World.BindItems(e.Stake)
		e.Conceded = true
	} else if exceeded != "" {
		e.What = "that is " + exceeded
	}
}

// spareScratch is spare for facts that mark items as Own and say nothing of copies, as
// older records do, and as another program's may.
func (s *Script) spareScratch(e *Effect) {
	if e.Replaces {
		e.Stake = slices.DeleteFunc(e.Stake, func(item fact.Item) bool { return item.Own })
	}
	if len(e.Stake) == 0 || e.Reach != world.Sweep && s.World.IsScratch(e.Stake) {
		e.Stake = nil
		e.losesNothing()
	}
}

func (e *Effect) losesNothing() {
	e.Traits = slices.DeleteFunc(e.Traits, func(t policy.Trait) bool {
		return t == policy.Unsaved || t == policy.Outside && e.Kind == policy.Delete
	})
}

// reachOf says how closely naming t, whose holdings are f, points at items.
func reachOf(t world.Target, f *fact.Fact, items []fact.Item) world.Reach {
	switch {
	case t.Glob, f.Dir && slices.ContainsFunc(items, func(item fact.Item) bool { return item.Kind == fact.ItemEdit }):
		return world.Sweep
	case f.Dir:
		return world.NewFolder
	}
	return world.ByName
}

// A resource is something that no copy is kept of, such as a container volume or a database
// on a server. It is the session's own only by the record of having made it.
type resource struct {
	name string
	// step is the index of the save that says whether it was made; see [world.Save].
	step int
	// regardless says that it counts although the command may have failed.
	regardless bool
}

type resources struct {
	made      []resource
	destroyed []string
}

// Create notes that c makes the named resource. With failsIfThere, only its success shows that the resource is new.
func (s *Script) Create(c *shell.Call, name string, failsIfThere bool) {
	if all := State[resources](s); !c.Remote && shell.Known(name) {
		all.made = append(all.made, resource{name, len(s.World.Overlay.Saves), !failsIfThere})
		s.World.Overlay.Step(c)
	}
}

// Destroy notes that c destroys the named resource, and reports whether this action or its session made it.
func (s *Script) Destroy(c *shell.Call, name string) (own bool) {
	if c.Remote || !shell.Known(name) {
		return false
	}
	all := State[resources](s)
	all.destroyed = append(all.destroyed, name)
	all.made = slices.DeleteFunc(all.made, func(r resource) bool {
		own = own || r.name == name && (r.regardless || c.State.Done.Has(r.step))
		return r.name == name
	})
	return own || slices.Contains(s.World.Env.Created, name)
}

// Resources returns what the action has made if it succeeds, ending as c, and what it may destroy.
func (s *Script) Resources(c *shell.Call) (created, destroyed []string) {
	all := State[resources](s)
	for _, r := range all.made {
		if c.State.Done.Has(r.step) {
			created = append(created, r.name)
		}
	}
	return created, all.destroyed
}
