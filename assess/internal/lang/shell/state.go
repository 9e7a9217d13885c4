package shell

import "slices"

// maxDirs is how many possible current folders are followed at once.
const maxDirs = 4

// State is what the shell knows at one point of a script. It is a value: a
// copy is a subshell.
type State struct {
	// Dirs holds each folder that may be the current one.
	Dirs []string
	// Done lists the steps that have certainly succeeded on the way here.
	Done *Step

	vars *binding
	// args holds $1 and on.
	args    []Word
	stack   [][]string // of pushd
	errexit bool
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

// Set assigns a variable.
func (s *State) Set(name string, values ...Word) {
	s.vars = &binding{name: name, values: values, before: s.vars, depth: s.vars.length() + 1}
}

// ClearEnvironment keeps the variables set so far from the commands that follow.
func (s *State) ClearEnvironment() { s.Set("") }

// Variables returns, as NAME=value, the latest few variables that are not empty.
// The value is a Hole unless a command would certainly see it.
func (s *State) Variables() (set []string) {
	const latest = 64
	var bindings []*binding
	for b := s.vars; b != nil && b.name != "" && len(bindings) < latest; b = b.before {
		bindings = append(bindings, b)
	}
	for i, b := range bindings {
		if isEmpty(b.values) || slices.ContainsFunc(bindings[:i], func(later *binding) bool { return later.name == b.name }) {
			continue
		}
		value := b.values[0].Text
		if b.values[0].Optional || !slices.ContainsFunc(bindings[i:], func(o *binding) bool { return o.name == b.name && !o.private }) {
			value = Hole
		}
		set = append(set, b.name+"="+value)
	}
	return set
}

func (in *Interp) find(b *binding, name string) ([]Word, bool) {
	for ; b != nil; b = b.before {
		if in.work++; b.name == name {
			return b.values, true
		}
	}
	return nil, false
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
	for a.Done != b.Done {
		if a.Done.length() < b.Done.length() {
			a.Done, b.Done = b.Done, a.Done
		}
		a.Done = a.Done.before
	}
	if !sameWords(a.args, b.args) {
		a.args = []Word{{Text: Hole}}
	}
	a.errexit = a.errexit && b.errexit
	a.vars = in.mergeVars(a.vars, b.vars)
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
		one, inA := in.find(a, name)
		other, inB := in.find(b, name)
		if !inA || isEmpty(one) && inB {
			one, other, inB = other, one, inA
		}
		switch {
		case inB && sameWords(one, other):
			merged.Set(name, one...)
		case len(one) == 1 && (!inB || isEmpty(other) || len(other) == 1 && one[0].Text == other[0].Text):
			w := one[0]
			w.Optional, w.IfUnset = true, ""
			merged.Set(name, w)
		default:
			merged.Set(name, Unknown(Join(one, "").With(Join(other, "").Taint)))
		}
	}
	return merged.vars
}

func isEmpty(values []Word) bool { return len(values) == 0 || len(values) == 1 && values[0].Text == "" }

func sameWords(a, b []Word) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}
