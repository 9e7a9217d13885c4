// Package index finds the rules about one program without looking at the rest.
// The index of the built-in packs is compiled in, so a new process builds none.
package index

import (
	"slices"
	"sort"
	"strings"

	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// Wild is the name of all the entries whose own name has a "*".
const Wild = "*"

// A Place is the number of a policy file, and of a rule or a program in it.
type Place struct{ File, Item int32 }

// An Entry is one command pattern, under one program's name.
type Entry struct {
	Name string
	Place
	// Command numbers the pattern; Program says that Item is a program, not a rule.
	Command int32
	Program bool
}

// An Index covers some policy files.
type Index struct {
	Entries []Entry
	// OnEffects holds the rules that are about effects.
	OnEffects []Place
}

// AddRule adds a rule, which is about effects if it has no commands.
func (x *Index) AddRule(file, item int, commands []string) {
	if x.add(file, item, commands, false); len(commands) == 0 {
		x.OnEffects = append(x.OnEffects, Place{int32(file), int32(item)})
	}
}

// AddProgram adds an entry of a file's programs.
func (x *Index) AddProgram(file, item int, commands []string) { x.add(file, item, commands, true) }

func (x *Index) add(file, item int, commands []string, program bool) {
	for i, command := range commands {
		names, _ := cmdline.Split(command)
		for name := range strings.SplitSeq(names, "|") {
			if strings.Contains(name, Wild) {
				name = Wild
			}
			x.Entries = append(x.Entries, Entry{cmdline.ProgramName(name), Place{int32(file), int32(item)}, int32(i), program})
		}
	}
}

// Sort must be called after adding, before Named.
func (x *Index) Sort() {
	slices.SortStableFunc(x.Entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

// Named returns the entries for a program, in the order that they were added.
func (x *Index) Named(name string) []Entry {
	from := sort.Search(len(x.Entries), func(i int) bool { return x.Entries[i].Name >= name })
	to := from
	for to < len(x.Entries) && x.Entries[to].Name == name {
		to++
	}
	return x.Entries[from:to]
}
