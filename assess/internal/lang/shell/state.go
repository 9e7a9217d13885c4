package shell

import (
	"slices"
	"strings"
)

// maxDirs is how many possible current folders are followed at once.
const maxDirs = 4

// State is what the shell knows at one point of a script. It is a value: a
// copy is a subshell.
type State struct {
	// Dirs holds each folder that may be the current one.
	Dirs []string
	// Done lists the steps that have certainly succeeded on the way here.
	Done *Step
	// Tried lists those that have certainly run, and may have failed.
	Tried *Step

	vars, funcs *binding
	// inherited is how many of vars were set before this shell started.
	inherited int
	// args holds $1 and on.
	args    []Word
	stack   [][]string // of pushd
	dialect Dialect
	// These are options: set -e, set -a, and in zsh, ^pattern and bash's way with variables.
	errexit, allExport, extendedGlob, splitsWords bool
	// dead marks a point that is never reached.
	dead bool
}

// A Step is an entry, numbered by the host, in a list of steps.
type Step struct {
	ID     int
	before *Step
	depth  int
}

// Then returns the list with one more step.
func (s *Step) Then(id int) *Step { return &Step{id, s, s.length() + 1} }

// Has reports whether the list holds a step.
func (s *Step) Has(id int) bool {
	for ; s != nil; s = s.before {
		if s.ID == id {
			return true
		}
	}
	return false
}

// shared returns the steps that both lists start with.
func (s *Step) shared(other *Step) *Step {
	for s != other {
		if s.length() < other.length() {
			s, other = other, s
		}
		s = s.before
	}
	return s
}

func (s *Step) length() int {
	if s == nil {
		return 0
	}
	return s.depth
}

// A binding is one assignment, in a list from the newest back.
type binding struct {
	name string
	// values has one word, or an array's elements.
	values []Word
	before *binding
	depth  int
	// private says that the assignment itself exported nothing.
	private bool
}

func (b *binding) length() int {
	if b == nil {
		return 0
	}
	return b.depth
}

func (b *binding) with(name string, values ...Word) *binding {
	return &binding{name: name, values: values, before: b, depth: b.length() + 1}
}

// exported reports whether the variable that b sets is passed to commands.
func (b *binding) exported() bool {
	for o := b; o != nil && o.name != ""; o = o.before {
		if o.name == b.name && !o.private {
			return true
		}
	}
	return false
}

// Set assigns a variable, and exports it.
func (s *State) Set(name string, values ...Word) { s.vars = s.vars.with(name, values...) }

func (s *State) setPrivate(name string, values ...Word) {
	s.Set(name, values...)
	s.vars.private = !s.allExport
}

// Forget makes every variable unknown.
func (s *State) Forget() { s.vars, s.inherited = nil, 0 }

// ClearEnvironment keeps the variables set so far from the commands that follow.
func (s *State) ClearEnvironment() { s.Set("") }

// Variables returns, as NAME=value, the variables that are not empty, the latest first.
// The value is a Hole unless a command would certainly see it.
func (s *State) Variables() (set []string) {
	if s.vars == nil {
		return nil
	}
	exported, listed := map[string]bool{}, map[string]bool{}
	for b := s.vars; b != nil && b.name != ""; b = b.before {
		exported[b.name] = exported[b.name] || !b.private
	}
	for b := s.vars; b != nil && b.name != ""; b = b.before {
		if !listed[b.name] && !isEmpty(b.values) {
			value := b.values[0].Text
			if b.values[0].Optional || !exported[b.name] {
				value = Hole
			}
			set = append(set, b.name+"="+value)
		}
		listed[b.name] = true
	}
	return set
}

func bindingOf(in *Interp, b *binding, name string) *binding {
	from := b.length()
	for b != nil && b.name != name {
		b = b.before
	}
	in.work += (from - b.length()) / variablesPerWork
	return b
}

func (in *Interp) find(b *binding, name string) ([]Word, bool) {
	if b = bindingOf(in, b, name); b == nil {
		return nil, false
	}
	return b.values, true
}

// merge returns what holds whichever of two ways was taken.
func (in *Interp) merge(a, b State) State {
	if a.dead != b.dead {
		if a.dead {
			return b
		}
		return a
	}
	for _, dir := range b.Dirs {
		if !slices.Contains(a.Dirs, dir) {
			a.Dirs = append(slices.Clip(a.Dirs), dir)
		}
	}
	if len(a.Dirs) > maxDirs {
		a.Dirs = []string{Filled}
	}
	a.Done, a.Tried = a.Done.shared(b.Done), a.Tried.shared(b.Tried)
	if !sameWords(a.args, b.args) {
		a.args = []Word{{Text: Hole}}
	}
	if !slices.EqualFunc(a.stack, b.stack, slices.Equal) {
		a.stack = slices.Repeat([][]string{{Filled}}, max(len(a.stack), len(b.stack)))
	}
	a.errexit, a.extendedGlob = a.errexit && b.errexit, a.extendedGlob || b.extendedGlob
	a.splitsWords, a.allExport = a.splitsWords || b.splitsWords, a.allExport && b.allExport
	a.vars, a.funcs = in.mergeVars(a.vars, b.vars), in.mergeVars(a.funcs, b.funcs)
	return a
}

func (in *Interp) mergeVars(a, b *binding) *binding {
	var names []string
	x, y := a, b
	for x != y && in.spend(len(names)) {
		if x.length() < y.length() {
			x, y = y, x
		}
		if !slices.Contains(names, x.name) {
			names = append(names, x.name)
		}
		x = x.before
	}
	merged := State{vars: x}
	for _, name := range names {
		isPrivate := func(b *binding) bool { b = bindingOf(in, b, name); return b == nil || b.private }
		one, inA := in.find(a, name)
		other, inB := in.find(b, name)
		if !inA || isEmpty(one) && inB {
			one, other, inB = other, one, inA
		}
		switch {
		case inB && sameWords(one, other):
			merged.Set(name, one...)
		case isNumber(one) && isNumber(other):
			merged.Set(name, number)
		case len(one) == 1 && (!inB || isEmpty(other) || len(other) == 1 && one[0].Text == other[0].Text):
			w := one[0]
			w.Optional, w.IfUnset = true, ""
			merged.Set(name, w)
		case extends(one, other):
			merged.Set(name, extended(one, other)...)
		case extends(other, one):
			merged.Set(name, extended(other, one)...)
		case len(one) > 1 || len(other) > 1:
			merged.Set(name, unknownArray(taintOf(one).With(taintOf(other)))...)
		default:
			merged.Set(name, Unknown(Join(one, "").With(Join(other, "").Taint)))
		}
		merged.vars.private = isPrivate(a) && isPrivate(b)
	}
	return merged.vars
}

// extends reports whether an array is another, with nothing added or with a secret, as by
// args+=(-H "Authorization: $TOKEN"). Kept in its place, the secret is seen to be a login.
func extends(longer, shorter []Word) bool {
	if len(longer) < max(len(shorter), 2) || !slices.Equal(Texts(longer[:len(shorter)]), Texts(shorter)) {
		return false
	}
	sameSource := taintOf(longer[:len(shorter)]) == taintOf(shorter)
	return sameSource && (len(longer) == len(shorter) || taintOf(longer[len(shorter):]).Secret != "")
}

// extended returns longer, in which what shorter may lack is optional.
func extended(longer, shorter []Word) []Word {
	values := slices.Clone(longer)
	for i := range values {
		if i >= len(shorter) || shorter[i].Optional {
			values[i].Optional, values[i].IfUnset = true, ""
		}
	}
	return values
}

func unknownArray(t Taint) []Word { return []Word{Unknown(t), Unknown(t)} }

func isNumber(values []Word) bool {
	return len(values) == 1 && (values[0] == number || values[0].Text != "" && !values[0].Optional && strings.Trim(values[0].Text, "0123456789") == "")
}

func isEmpty(values []Word) bool { return len(values) == 0 || len(values) == 1 && values[0].Text == "" }

func sameWords(a, b []Word) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}
