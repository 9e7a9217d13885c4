package command

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/policy"
)

// Exec reads the command that words make up, as run by c.
func (s *Script) Exec(c *shell.Call, words []shell.Word) shell.Word {
	inner := *c
	inner.Args = words
	return s.Shell.Exec(&inner)
}

// As judges c as another command that does the same: gh pr checkout -f as git reset --hard.
func (s *Script) As(c Command, words ...string) {
	args := make([]shell.Word, len(words))
	for i, word := range words {
		args[i].Text = word
	}
	s.Exec(c.Call, args)
}

// Move judges a tool's renaming of a file.
func (s *Script) Move(c *shell.Call, from, to string) {
	inner := *c
	inner.Args = []shell.Word{{Text: "mv"}, {Text: "--"}, s.World.FileWord(from), s.World.FileWord(to)}
	s.Shell.Host.Run(&inner)
}

// Wrapped runs the command inside a wrapper, after any NAME=value words.
func (s *Script) Wrapped(outer, inner *shell.Call) shell.Word {
	for len(inner.Args) > 0 && s.Shell.Assign(inner, inner.Args[0]) {
		inner.Args = inner.Args[1:]
	}
	if len(inner.Args) == 0 {
		return s.Environment()
	}
	out := s.Shell.Exec(inner)
	outer.State.Done = inner.State.Done
	if name := outer.Args[0].Text; name == "builtin" || name == "command" {
		outer.State = inner.State
	}
	return out
}

// RunText reads shell text, or a script's, with args as $0 and on.
func (s *Script) RunText(c *shell.Call, text shell.Word, file string, args []shell.Word) shell.Word {
	if !s.Execute(text, "a shell") {
		return shell.Unknown(shell.Taint{})
	}
	if file != "" {
		s.ScriptsRead++
	}
	defer s.Reading(text)()
	args = s.HandOver(file, args)
	out := s.InFile(c, file, func(c *shell.Call) shell.Word { return s.Shell.Script(c, text.Text, args) })
	out.Files = nil
	return out
}

// InFile reads a script from disk with read, unless that script is already being read.
func (s *Script) InFile(c *shell.Call, file string, read func(*shell.Call) shell.Word) shell.Word {
	if file == "" {
		return read(c)
	}
	const maxRepeats = 3 // a makefile or package.json calls itself for other targets
	others := slices.DeleteFunc(slices.Clone(s.Files), func(f string) bool { return f == file })
	if len(s.Files)-len(others) > maxRepeats {
		return shell.Word{}
	}
	outer := c.File
	c.File, s.Files = file, append(s.Files, file)
	out := read(c)
	c.File, s.Files = outer, s.Files[:len(s.Files)-1]
	return out
}

// HandOver marks the unknown arguments that the action itself gives to a script.
func (s *Script) HandOver(file string, args []shell.Word) []shell.Word {
	if file == "" || len(s.Files) > 0 {
		return args
	}
	args = slices.Clone(args)
	for i := range args {
		if !shell.Known(args[i].Text) {
			args[i].Taint = args[i].Reading(world.ScriptArgument).Settled()
		}
	}
	return args
}

// Execute judges running code for where it came from. It reports whether there
// is any known text in it to read.
func (s *Script) Execute(code shell.Word, what string) bool {
	opaque := strings.TrimSpace(shell.FillHoles(code.Text, "", "", "")) == "" && !shell.Known(code.Text)
	if opaque || code.Fetched || code.Decoded {
		e := Effect{Kind: policy.Execute, Target: what}
		if len(s.Commands) > 0 {
			e.Target = shell.Show(strings.Join(s.Commands[len(s.Commands)-1], " "))
		}
		e.Mark(policy.Fetched, code.Fetched && (opaque || strings.HasPrefix(strings.TrimSpace(code.Text), shell.Hole)))
		e.Mark(policy.Decoded, code.Decoded)
		e.Mark(policy.Unknown, opaque)
		s.Emit(e)
	}
	return !opaque
}

// Interactive judges an interpreter that is left waiting for typed input.
func (s *Script) Interactive(c Command) {
	if s.OpenStdin {
		s.Emit(Effect{Kind: policy.Execute, Target: c.Name, Traits: []policy.Trait{policy.Interactive}})
	}
}
