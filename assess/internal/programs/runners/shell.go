// Package runners reads the programs that run others: shells, interpreters, task
// runners and xargs. Each finds the code, and hands it back to be read in turn.
package runners

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// Shell finds the text that sh or bash is given: after -c, in a file or as input.
func Shell(s *command.Script, c command.Command) shell.Word {
	args := slices.DeleteFunc(slices.Clone(c.Args), func(w shell.Word) bool { return w.Text == "+e" || w.Text == "+x" })
	c = command.Command{Call: c.Call, Name: c.Name, Words: shell.Texts(args), Params: shell.Texts(args[1:])}
	line := cmdline.Syntax{Values: "-o -O --rcfile --init-file", StopAt: 1}.Parse(c.Params)
	var operands []shell.Word
	for _, at := range line.Operands {
		operands = append(operands, args[at+1])
	}
	c.Starts = shell.DialectOf(c.Name)
	switch {
	case line.Has("-n", "--version", "--help"):
		return shell.Word{}
	case line.Has("-c", "--command") && len(operands) > 0:
		if len(operands) == 1 {
			operands = append(operands, args[0])
		}
		return s.RunText(c.Call, operands[0], "", operands[1:])
	case len(operands) > 0 && !line.Has("-s"):
		text, file := s.World.Load(c.Call, operands[0])
		return s.RunText(c.Call, text, file, operands)
	case line.Has("-i") && !c.Terminal: // a prompt for whoever is at the other end
		s.Execute(shell.Unknown(shell.Taint{Fetched: true}), c.Name)
		return shell.Word{}
	case c.Stdin == nil:
		s.Interactive(c)
		return shell.Word{}
	}
	text, inner := s.World.InputText(c.Call), *c.Call
	inner.Stdin = nil
	return s.RunText(&inner, text, "", append(args[:1:1], operands...))
}

// Eval reads its arguments as shell text.
func Eval(s *command.Script, c command.Command) shell.Word {
	if text := shell.Join(c.Args[1:], " "); s.Execute(text, "eval") {
		defer s.Reading(text)()
		return s.Shell.Source(c.Call, text.Text)
	}
	return shell.Unknown(shell.Taint{})
}

// Source looks inside the project's own files. It passes over installed ones,
// such as a virtual environment's activate, and files of secrets.
func Source(s *command.Script, c command.Command) shell.Word {
	if len(c.Params) == 0 {
		return shell.Word{}
	}
	t := s.World.Place(c.Call, c.Word(0))
	secrets := s.World.In(policy.SetSecret, t.Path)
	if s.World.Overlay.File(t.Path) == nil && (secrets || s.World.IsInstalled(t.Path)) {
		if secrets {
			s.Sourced = t.Path
		}
		return shell.Word{}
	}
	text, file := s.World.Load(c.Call, c.Word(0))
	if !s.Execute(text, "source") {
		return shell.Word{}
	}
	return s.InFile(c.Call, file, func(call *shell.Call) shell.Word { return s.Shell.Include(call, file, text.Text) })
}

// ExecuteFile looks inside a program that is named by its path.
func ExecuteFile(s *command.Script, c command.Command) shell.Word {
	t := s.World.Place(c.Call, c.Args[0])
	if s.World.Overlay.File(t.Path) == nil && s.World.IsInstalled(t.Path) {
		return shell.Word{}
	}
	text, file := s.World.Load(c.Call, c.Args[0])
	if first, _, _ := strings.Cut(text.Text, "\n"); strings.HasPrefix(first, "#!") {
		for word := range strings.FieldsSeq(first) {
			if lang, ok := LanguageOf(path.Base(word)); ok {
				return RunCode(s, c.Call, lang, text, file, c.Args)
			}
			if shell.DialectOf(path.Base(word)) != shell.Either {
				c.Starts = shell.DialectOf(path.Base(word))
			}
		}
		if !strings.Contains(first, "sh") {
			return shell.Word{}
		}
	} else if ext := path.Ext(t.Path); ext == ".ps1" || ext == ".bat" || ext == ".cmd" {
		return runWindowsFile(s, c.Call, c.Args[0])
	}
	return s.RunText(c.Call, text, file, c.Args)
}

// Env reads the command that env runs, with its variables and folder.
func Env(s *command.Script, c command.Command) shell.Word {
	line := cmdline.Syntax{Values: "-u -C -S -P --unset --chdir --split-string", StopAt: 1}.Parse(c.Params)
	inner := *c.Call
	inner.Args = c.Operands(line)
	if len(inner.Args) > 0 && inner.Args[0].Text == "-" {
		inner.Args = inner.Args[1:]
	}
	for _, f := range line.Flags {
		switch f.Name {
		case "-i", "--ignore-environment":
			inner.State.ClearEnvironment()
		case "-u", "--unset":
			inner.State.Set(f.Value, shell.Word{})
		}
	}
	if f, ok := line.Last("-C", "--chdir"); ok {
		inner.State.Chdir(c.Value(f))
	}
	if f, ok := line.Last("-S", "--split-string"); ok {
		return s.Shell.Script(&inner, "env "+f.Value+` "$@"`, append([]shell.Word{{Text: "env"}}, inner.Args...))
	}
	return s.Wrapped(c.Call, &inner)
}

// Printenv returns the variables that are asked for, or all of them.
func Printenv(s *command.Script, c command.Command) shell.Word {
	if len(c.Params) == 0 {
		return s.Environment()
	}
	var taint shell.Taint
	for _, name := range c.Params {
		taint = taint.With(s.World.Getenv(c.Call, name).Taint)
	}
	return shell.Unknown(taint)
}
