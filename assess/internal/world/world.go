// Package world holds the files and repositories as an action has changed them so
// far: the facts, gathered before any of it runs, under an overlay of what its
// earlier steps do. It answers questions and reports no effects.
//
// Nothing here looks at a disk. A question that has no answer yet is noted as a
// need and treated as a failed look-up, so stopping after any round is safe.
package world

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/secret"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

// Bounds on one assessment. Reaching one makes the action unreadable.
const (
	maxNeeds = 512
	// maxWork bounds what the shell reader's own limits do not: files, times the
	// earlier steps and facts that each is compared with. A unit is one comparison.
	maxWork = 40_000_000
	// PathWork is what judging one path costs.
	PathWork = 500
)

// A World is what one assessment knows.
type World struct {
	Env     fact.Env
	Policy  *policy.Policy
	Overlay Overlay
	// Unread names the scripts that would run but could not be loaded, and says why.
	Unread []string

	found []fact.Fact
	needs []fact.Need
	work  int
	// waiting says that part of the action has been put off until needs are answered.
	waiting bool
	bound   []fact.Item
	// container is the new container that the command being read runs in, if any.
	container *Container
	// folders holds those that cd may have failed to enter, not yet asked about.
	folders []string

	spared        tally
	turnsOnOwners bool
}

// New returns the world before the action's first step.
func New(facts fact.Facts, p *policy.Policy) *World {
	return &World{Env: facts.Env, Policy: p, found: facts.Found}
}

// Needs returns the questions that had no answer, and whether part of the action
// was left unread for want of one.
func (w *World) Needs() (needs []fact.Need, waiting bool) { return w.needs, w.waiting }

// Bound returns what a receipt binds although it is no reason to ask.
func (w *World) Bound() []fact.Item { return w.bound }

// Spend reports whether judging may go on after n more units of work. Once it
// may not, the action is unreadable whatever else is found.
func (w *World) Spend(n int) bool {
	w.work += n
	return w.work <= maxWork
}

// Ask returns the answer to n. If there is none yet it notes the need and
// returns a failed fact, so that callers have one case for "not proven".
func (w *World) Ask(n fact.Need) *fact.Fact {
	if w.Env.Blind {
		return &fact.Fact{Need: n, Failed: "the gate cannot see the caller's files"}
	}
	if !w.Spend(len(w.found) + len(w.needs)) {
		return &notLookedUp
	}
	if f := w.Known(n); f != nil {
		wantsText := n.Kind == fact.NeedText || n.Kind == fact.NeedChange
		onlyDigest := f.Text == "" && f.Digest != "" && f.Size > 0 // as when replayed from the ledger
		if wantsText && onlyDigest && f.Failed == "" {
			return &fact.Fact{Need: n, Failed: "its content was not kept"}
		}
		if f.Failed != "" && f.Digest != "" { // what lies past a bound
			w.Bind(n.Path, f.Digest)
		}
		return f
	}
	if len(w.needs) < maxNeeds && !slices.ContainsFunc(w.needs, func(o fact.Need) bool { return fact.Same(&n, &o) }) {
		w.needs = append(w.needs, n)
	}
	return &notLookedUp
}

// Stat asks what is at path.
func (w *World) Stat(path string) *fact.Fact {
	return w.Ask(fact.Need{Kind: fact.NeedStat, Path: path})
}

// Text asks for the content of the file at path.
func (w *World) Text(path string) *fact.Fact {
	return w.Ask(fact.Need{Kind: fact.NeedText, Path: path})
}

// Known returns the answer to n, or nil, without asking for it.
func (w *World) Known(n fact.Need) *fact.Fact {
	for i := range w.found {
		if f := &w.found[i]; fact.Same(&f.Need, &n) {
			return f
		}
	}
	return nil
}

var notLookedUp = fact.Fact{Failed: "it was not looked up"}

// Awaits reports whether f has not been looked up yet. The caller may then stop, as
// when a stat may show that there is no need to start git: the action is not
// allowed until the answer has come and it has been read again.
func (w *World) Awaits(f *fact.Fact) bool {
	w.waiting = w.waiting || f == &notLookedUp
	return f == &notLookedUp
}

// Bind makes a receipt depend on content that was judged.
func (w *World) Bind(name, digest string) {
	w.bound = append(w.bound, fact.Item{Kind: fact.ItemContent, Name: name, Digest: digest})
}

// Path prepares a path for matching against the policy's patterns.
func (w *World) Path(path string) policy.Path {
	return policy.Path{Path: path, Home: w.Env.Home, Workspace: w.projectOf(path)}
}

// In reports whether one of the policy's sets of paths holds path.
func (w *World) In(set, path string) bool { return w.Policy.In(set, w.Path(path)) }

// Short spells a path as a person in the workspace would.
func (w *World) Short(path string) string {
	if rest, ok := pathset.Under(w.Env.Workspace, path); ok && rest != "" && w.Env.Workspace != "/" {
		return rest
	}
	if rest, ok := pathset.Under(w.Env.Home, path); ok {
		return strings.TrimSuffix("~/"+rest, "/")
	}
	return path
}

// Getenv knows a few variables that every session has. Any other is unknown:
// the gate's own environment is not the agent's.
func (w *World) Getenv(c *shell.Call, name string) shell.Word {
	switch name {
	case "HOME":
		if c.Remote {
			return shell.Literal("/home/user")
		}
		return shell.Literal(cmp.Or(w.Env.Home, "/home/user"))
	case "PWD": // the shell knows it once it is certain that each cd succeeds
		w.AskAboutFolders()
		return shell.Literal(shell.Filled)
	case "SHELL", "BASH", "0":
		return shell.Literal("/bin/sh")
	case "IFS":
		return shell.Literal(" \t\n")
	case "USER", "LOGNAME":
		return shell.Literal(path.Base(cmp.Or(w.Env.Home, "user")))
	case "TMPDIR", "TEMP", "TMP", "RUNNER_TEMP":
		return shell.Word{Text: "/tmp", Optional: true}
	case "XDG_CACHE_HOME":
		return shell.Word{Text: w.Getenv(c, "HOME").Text + "/.cache", Optional: true}
	case "INTERLOCK_HOME":
		if len(w.Env.Gate) > 0 {
			return shell.Word{Text: w.Env.Gate[0], Optional: true}
		}
	}
	for _, move := range w.Env.Moved {
		if move.Variable == name && !c.Remote {
			return shell.Word{Text: move.Path, Optional: true}
		}
	}
	if secret.NameLooksSecret(name) {
		return shell.Unknown(shell.Taint{Secret: "$" + name, Variable: true})
	}
	return shell.Unknown(fromEnvironment)
}

// A word lists the files that it was made from. These two names, which no file can
// have, say that it came from a variable or from a script's arguments.
const (
	environment    = "/dev/null/environment"
	ScriptArgument = "/dev/null/argument"
)

var fromEnvironment = shell.Taint{}.Reading(environment).Settled()
