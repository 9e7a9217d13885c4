package cmdline

import (
	"slices"
	"strings"
)

// A Syntax says how a program reads its arguments.
type Syntax struct {
	// Values lists, separated by spaces, the flags that take a value.
	Values string
	// StopAt makes the operand with this number, counting from 1, and all that
	// follows it operands, as for a wrapper. Zero reads flags anywhere.
	StopAt int
}

// A Flag is one flag as it was given.
type Flag struct {
	Name string
	// Value is the end of args[Arg], from Offset on. Arg is -1 without a value.
	Value       string
	Arg, Offset int
}

// A Line is a program's arguments, sorted into flags and operands.
type Line struct {
	Flags []Flag
	// Operands holds indexes into the arguments.
	Operands []int
	// Dashes is how many operands came before "--", or -1 if there was none.
	Dashes int
}

// Parse reads args as getopt would, with clusters and abbreviated long flags.
// A listed flag with one dash and several letters is not taken for a cluster.
func (s Syntax) Parse(args []string) Line {
	line := Line{Dashes: -1}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch stopped := s.StopAt > 0 && len(line.Operands) >= s.StopAt; {
		case stopped || line.Dashes >= 0 || !IsFlag(arg):
			if line.Operands == nil {
				line.Operands = make([]int, 0, len(args)-i)
			}
			line.Operands = append(line.Operands, i)
		case arg == "--":
			line.Dashes = len(line.Operands)
		default:
			i = s.parseFlag(&line, args, i)
		}
	}
	return line
}

// parseFlag adds the flags in args[i] and returns the last index it used.
func (s Syntax) parseFlag(line *Line, args []string, i int) int {
	arg := args[i]
	add := func(name string, at, offset int) int {
		if at < 0 || at >= len(args) {
			line.Flags = append(line.Flags, Flag{Name: name, Arg: -1})
			return i
		}
		line.Flags = append(line.Flags, Flag{name, args[at][offset:], at, offset})
		return at
	}
	name, _, attached := strings.Cut(arg, "=")
	if arg[1] == '-' || len(name) > 2 && s.takesValue(name) {
		switch {
		case attached:
			return add(name, i, len(name)+1)
		case s.takesValue(name):
			return add(name, i+1, 0)
		}
		return add(name, -1, 0)
	}
	for j := 1; j < len(arg); j++ {
		name := shortFlag(arg[j])
		switch takes := s.takesValue(name); {
		case takes && j+1 < len(arg):
			return add(name, i, j+1)
		case takes:
			return add(name, i+1, 0)
		case len(line.Flags) < maxFlags || !line.Has(name):
			add(name, -1, 0)
		}
	}
	return i
}

// maxFlags is where repeats of a one-letter flag stop being kept.
const maxFlags = 64

var shortFlags = func() string {
	var flags [512]byte
	for c := range 256 {
		flags[2*c], flags[2*c+1] = '-', byte(c)
	}
	return string(flags[:])
}()

// shortFlag returns "-c" without allocating.
func shortFlag(c byte) string { return shortFlags[2*int(c) : 2*int(c)+2] }

// takesValue wants the whole name. Abbreviations are left out because a flag
// without a value (--force) often begins one that has (--force-with-lease).
func (s Syntax) takesValue(name string) bool {
	return strings.Contains(s.Values, name) && Listed(s.Values, name)
}

// Readings returns the ways to read args. Where a wrapper is given a long flag
// that is not listed, the word after it may be its value or the command.
func (s Syntax) Readings(args []string) []Line {
	line := s.Parse(args)
	wrapsCommand := s.StopAt > 0 && len(line.Operands) > s.StopAt
	if wrapsCommand && line.Operands[0] > 0 && line.Dashes < 0 {
		last := args[line.Operands[0]-1]
		if strings.HasPrefix(last, "--") && !strings.Contains(last, "=") && !s.takesValue(last) {
			s.Values += " " + last
			return []Line{line, s.Parse(args)}
		}
	}
	return []Line{line}
}

// Listed reports whether word is one of the words in list.
func Listed(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

// Is reports whether the flag is one of names, or abbreviates a long one.
func (f Flag) Is(names ...string) bool {
	long := len(f.Name) > 2 && f.Name[1] == '-'
	return slices.ContainsFunc(names, func(name string) bool {
		return name == f.Name || long && strings.HasPrefix(name, f.Name)
	})
}

// Has reports whether one of the named flags was given.
func (l Line) Has(names ...string) bool {
	_, ok := l.Last(names...)
	return ok
}

// On is Has for a flag that a later "--no-" form, off, takes back.
func (l Line) On(off string, names ...string) bool {
	for _, f := range slices.Backward(l.Flags) {
		if f.Is(names...) {
			return true
		}
		if len(f.Name) > len("--no-") && f.Is(off) {
			return false
		}
	}
	return false
}

// Last returns the last of the named flags to be given.
func (l Line) Last(names ...string) (Flag, bool) {
	for _, f := range slices.Backward(l.Flags) {
		if f.Is(names...) {
			return f, true
		}
	}
	return Flag{Arg: -1}, false
}
