package policy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/text/spell"
)

// formatVersion is the newest version of the file format.
const formatVersion = 1

// A fault is a mistake in a value, at the place where the text at stands.
type fault struct{ at, message string }

func faultf(at, format string, args ...any) *fault {
	return &fault{at, fmt.Sprintf(format, args...)}
}

// A checker validates, and normalises, a value that has just been decoded.
type checker interface{ check() *fault }

// among finds the first value that is not valid.
func among[S ~string](what string, values, valid []S) *fault {
	for _, v := range values {
		if !slices.Contains(valid, v) {
			nearest, _ := spell.Nearest(string(v), valid)
			return faultf(string(v), "unknown %s %q; the nearest is %q", what, v, nearest)
		}
	}
	return nil
}

// choice lower-cases an optional value and checks it.
func choice(what string, value *string, valid ...string) *fault {
	if *value = strings.ToLower(spell.Bare(*value)); *value == "" || slices.Contains(valid, *value) {
		return nil
	}
	return faultf(*value, "%s is %q; it takes %s", what, *value, strings.Join(valid, " or "))
}

// checkPaths also turns the backslashes of Windows paths into slashes.
func checkPaths(patterns []string) *fault {
	for i, p := range patterns {
		if patterns[i] = strings.ReplaceAll(p, `\`, "/"); !pathset.Valid(patterns[i]) {
			return faultf(p, "%q is not a valid path pattern", p)
		}
	}
	return nil
}

func checkCommands(patterns []string) *fault {
	const maxTokens = 12
	for _, p := range patterns {
		programs, _ := cmdline.Split(p)
		if slices.Contains(strings.Split(programs, "|"), "") || cmdline.IsFlag(programs) {
			return faultf(p, "the command %q must start with a program's name", p)
		}
		if len(strings.Fields(p)) > maxTokens {
			return faultf(p, "the command %q has more than the limit of %d words", p, maxTokens)
		}
	}
	return nil
}

func (f *File) check() *fault {
	if f.Version > formatVersion {
		return faultf("version", "version %d is from a newer interlock; upgrade to use this file", f.Version)
	}
	for i := range f.Rules {
		if r := &f.Rules[i]; len(r.Command) > 0 {
			r.Unless = append(r.Unless, f.Unless...)
		}
	}
	for _, set := range f.Paths {
		if fault := checkPaths(set.Patterns); fault != nil {
			return fault
		}
	}
	return cmp.Or(choice("profile", &f.Profile, "default", "strict"), checkPaths(f.Protect.Paths))
}

func (c *Confirm) check() *fault {
	return cmp.Or(choice("by", &c.By, "caller", "person"), choice("hooks", &c.Hooks, "prompt", "approve"), choice("kept", &c.Kept, "ask", "allow"))
}

func (a *Allow) check() *fault {
	if a.Command+a.Exactly+a.Path+a.Server+a.Tool == "" && len(a.Rules) == 0 {
		return faultf("", "an allow entry needs command, exactly, path, server, tool or rules")
	}
	a.Project = strings.ReplaceAll(a.Project, `\`, "/")
	if a.Project != "" && !pathset.IsAbs(a.Project) && !strings.HasPrefix(a.Project, "~") {
		return faultf("project", "project must be a full path, or start with ~")
	}
	a.Command = strings.Join(strings.Fields(a.Command), " ")
	if a.Path == "" {
		return nil
	}
	paths := []string{a.Path}
	fault := checkPaths(paths)
	a.Path = paths[0]
	return fault
}

func (r *Rule) check() *fault {
	if len(r.Server)+len(r.Tool)+len(r.Arguments) > 0 && len(r.Effect) == 0 {
		r.Effect = []Effect{Call}
	}
	onCommand := len(r.Command)+len(r.Unless) > 0 || r.Regex != ""
	onEffect := len(r.Effect)+len(r.When)+len(r.Except)+len(r.Target)+len(r.In)+len(r.NotIn) > 0
	switch {
	case r.ID == "" || strings.ContainsAny(r.ID, " \t\n"):
		return faultf("id", "a rule needs an id of one word, such as team.deploy")
	case len(r.Command)+len(r.Effect) == 0:
		return faultf("id", "rule %s needs command, effect or tool", r.ID)
	case onEffect && onCommand:
		return faultf("id", "rule %s mixes keys for commands (command, unless, regex) with keys for effects; make two rules", r.ID)
	}
	if _, err := regexp.Compile(r.Regex); err != nil {
		return faultf("regex", "rule %s: %v", r.ID, err)
	}
	if slices.ContainsFunc(r.Effect, Effect.OnFile) {
		if fault := checkPaths(r.Target); fault != nil {
			return fault
		}
	}
	if r.Verdict = spell.Bare(r.Verdict); strings.EqualFold(r.Verdict, "require_confirm") {
		r.Verdict = "confirm"
	}
	if strings.EqualFold(r.Verdict, "allow") {
		return faultf("verdict", "a rule can only confirm or block; to let something through, add an entry under allow")
	}
	return cmp.Or(
		checkCommands(r.Command), among("effect", r.Effect, effects),
		among("trait", r.When, traits), among("trait", r.Except, traits),
		choice("verdict", &r.Verdict, "confirm", "block"), choice("profile", &r.Profile, "default", "strict"),
	)
}

var operandSources = []string{
	"stdin", "operands", "first", "second", "last", "after-first", "after-second", "before-last", "after-dashes",
}

// check also adds the flags that are sources to Values.
func (p *Program) check() *fault {
	if len(p.Command) == 0 {
		return faultf("", "a programs entry needs a command")
	}
	sources := slices.Concat([]string{p.Runs}, p.Code, p.Scripts, p.Chdir, p.Reads, p.Sends,
		p.Deletes, p.Overwrites, p.Writes, p.Permissions)
	for _, source := range sources {
		switch {
		case cmdline.IsFlag(source):
			p.Values += " " + source
		case source != "" && !strings.HasSuffix(source, "="):
			if fault := among("source", []string{source}, operandSources); fault != nil {
				return fault
			}
		}
	}
	p.Values = strings.Join(strings.Fields(p.Values), " ")
	return cmp.Or(checkCommands(p.Command), choice("language", &p.Language, "shell", "sql"),
		choice("output", &p.Output, "fetched", "secret", "decoded", "none"))
}
