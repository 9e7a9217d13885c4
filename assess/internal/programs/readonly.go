package programs

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// onlyReads reports whether a command is known to change no file by itself.
// A program named by a path, such as ./ls, could be anything.
func onlyReads(words []string) bool {
	name, args := words[0], words[1:]
	if name == "sed" {
		return printsLines(args)
	}
	if name == "git" {
		args = afterGitOptions(args)
	}
	listed := slices.ContainsFunc(wordlist.ReadingCommands, func(entry string) bool {
		rest, named := strings.CutPrefix(entry, name)
		if !named || rest != "" && rest[0] != ' ' {
			return false
		}
		first := strings.Fields(rest)
		return len(args) >= len(first) && slices.Equal(args[:len(first)], first)
	})
	// A word that is not known could be any flag, or any script.
	unknownWord := slices.ContainsFunc(args, func(word string) bool { return !shell.Known(word) })
	if !listed || unknownWord && wordlist.ReadingRunners.Has(name) {
		return false
	}
	return !slices.ContainsFunc(wordlist.WritingFlags, func(entry string) bool {
		program, flags := cmdline.Split(entry)
		if program != name {
			return false
		}
		_, writes := cmdline.Match(flags, args)
		return writes || unknownWord
	})
}

// printsLines reports whether sed is used as in: sed -n 10,20p file.
func printsLines(args []string) bool {
	isFile := func(word string) bool { return shell.Known(word) && !cmdline.IsFlag(word) }
	return len(args) >= 2 && args[0] == "-n" && strings.Trim(args[1], "0123456789,$p;") == "" &&
		!slices.ContainsFunc(args[2:], func(word string) bool { return !isFile(word) })
}

// afterGitOptions passes over the options that only say where git looks and how it prints.
func afterGitOptions(args []string) []string {
	switch {
	case len(args) > 1 && args[0] == "-C":
		return afterGitOptions(args[2:])
	case len(args) > 0 && args[0] == "--no-pager":
		return afterGitOptions(args[1:])
	}
	return args
}

// changedPath reports whether the action has set PATH, after which a name proves nothing.
func changedPath(s *command.Script, c *shell.Call) bool {
	_, set := s.Shell.Lookup(c, "PATH")
	return set
}
