package policy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy/internal/index"
)

// inForce reports whether a rule of f applies. The programs of a pack that is
// switched off stay: they only say what a command does, which other packs' rules may care about.
func (p *Policy) inForce(f *File, r *Rule) bool {
	inProfile := r.Profile == "" || r.Profile == "default" || p.strict
	return inProfile && !slices.Contains(p.off, f.Pack) && !slices.Contains(p.off, r.ID)
}

// Rules returns the rules in force.
func (p *Policy) Rules() []*Rule {
	var rules []*Rule
	for _, f := range p.files {
		for i := range f.Rules {
			if p.inForce(f, &f.Rules[i]) {
				rules = append(rules, &f.Rules[i])
			}
		}
	}
	return rules
}

// RulesOn returns the rules about one kind of effect.
func (p *Policy) RulesOn(e Effect) []*Rule { return p.byEffect()[e] }

func (p *Policy) groupByEffect(places []index.Place) map[Effect][]*Rule {
	rules := map[Effect][]*Rule{}
	for _, at := range places {
		if f := p.files[at.File]; p.inForce(f, &f.Rules[at.Item]) {
			for _, e := range f.Rules[at.Item].Effect {
				rules[e] = append(rules[e], &f.Rules[at.Item])
			}
		}
	}
	return rules
}

// A Reading is a Program that fits a command, whose own arguments start at From.
type Reading struct {
	*Program
	From int
	// Untrusted says that the Program comes from a file that nobody has trusted. It may
	// add effects, but never makes a command count as understood.
	Untrusted bool
}

// Match returns the rules that a command breaks and the entries that say how to
// read it. name is in lower case, without its folder; stdin is its input, where known. env, if not nil,
// returns the variables set for it as NAME=value, and is called only for a command that a rule names.
func (p *Policy) Match(name string, args []string, stdin string, env func() []string) (rules []*Rule, readings []Reading) {
	fits := func(command string, e index.Entry) (int, bool) {
		names, pattern := cmdline.Split(command)
		if e.Name == index.Wild && !cmdline.AnyOf(names, name) {
			return 0, false
		}
		return cmdline.Match(pattern, args)
	}
	for _, entries := range [...][]index.Entry{
		builtinIndex.Named(name), builtinIndex.Named(index.Wild), p.index.Named(name), p.index.Named(index.Wild),
	} {
		for _, e := range entries {
			f := p.files[e.File]
			if e.Program {
				program := &f.Programs[e.Item]
				if from, ok := fits(program.Command[e.Command], e); ok && !exempt(program.Unless, args, nil, cmdline.Match) &&
					!slices.ContainsFunc(readings, func(r Reading) bool { return r.Program == program }) {
					readings = append(readings, Reading{program, from, slices.Contains(p.unvouched, f)})
				}
				continue
			}
			r := &f.Rules[e.Item]
			_, ok := fits(r.Command[e.Command], e)
			applies := ok && p.inForce(f, r) && !slices.Contains(args, "--help")
			if applies && !slices.Contains(rules, r) && p.matchesRegex(r, name, args, stdin) && !exempt(r.Unless, args, env, surely) {
				rules = append(rules, r)
			}
		}
	}
	return rules, readings
}

// Names reports whether a built-in rule of the default profile is about a command, whatever
// the rule's exceptions say and even if it is switched off. name is as for Match.
func (p *Policy) Names(name string, args []string) bool {
	for _, e := range slices.Concat(builtinIndex.Named(name), builtinIndex.Named(index.Wild)) {
		if e.Program {
			continue
		}
		r := &builtin[e.File].Rules[e.Item]
		names, pattern := cmdline.Split(r.Command[e.Command])
		if _, ok := cmdline.Match(pattern, args); ok && cmdline.AnyOf(names, name) && r.Profile != "strict" {
			return true
		}
	}
	return false
}

// surely matches an exception to a rule, which a flag's value must not bring about.
func surely(pattern string, args []string) (int, bool) {
	return cmdline.MatchSurely(pattern, args, wordlist.Switches)
}

// exempt reports whether the last pattern of unless to match is one without "!".
// match is used for those; one with "!" needs only to fit somehow.
func exempt(unless, args []string, env func() []string, match func(string, []string) (int, bool)) bool {
	var variables []string
	if env != nil && len(unless) > 0 {
		variables = env()
	}
	for _, pattern := range slices.Backward(unless) {
		pattern, revokes := strings.CutPrefix(pattern, "!")
		_, ok := cmdline.Match(pattern, args)
		if ok && !revokes {
			_, ok = match(pattern, args)
		}
		if !ok && len(variables) > 0 {
			_, ok = cmdline.Match(pattern, variables)
		}
		if ok {
			return !revokes
		}
	}
	return false
}

func (p *Policy) matchesRegex(r *Rule, name string, args []string, stdin string) bool {
	if r.Regex == "" {
		return true
	}
	compiled, ok := p.regexes.Load(r)
	if !ok {
		compiled, _ = p.regexes.LoadOrStore(r, regexp.MustCompile(r.Regex)) // checked by Parse
	}
	text := name + " " + strings.Join(args, " ")
	if stdin != "" {
		text += "\n" + stdin
	}
	return compiled.(*regexp.Regexp).MatchString(text)
}
