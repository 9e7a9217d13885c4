package command

import (
	"slices"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// A Command is a call with its arguments as text.
type Command struct {
	*shell.Call
	// For "/bin/RM -f x", Name is "rm", Words is all three words, and Params is the last two.
	Name          string
	Words, Params []string
}

// Word returns the argument at an index into Params.
func (c Command) Word(i int) shell.Word { return c.Args[i+1] }

// Value returns a flag's value.
func (c Command) Value(f cmdline.Flag) shell.Word {
	if f.Arg < 0 {
		return shell.Word{}
	}
	return c.Word(f.Arg).Slice(f.Offset)
}

// Values returns the value of each use of the named flags.
func (c Command) Values(line cmdline.Line, names ...string) (values []shell.Word) {
	for _, f := range line.Flags {
		if slices.Contains(names, f.Name) {
			values = append(values, c.Value(f))
		}
	}
	return values
}

// Operands returns the words that line found not to be flags.
func (c Command) Operands(line cmdline.Line) []shell.Word {
	words := make([]shell.Word, len(line.Operands))
	for i, at := range line.Operands {
		words[i] = c.Word(at)
	}
	return words
}

// Skip returns the command without its first n arguments.
func (c Command) Skip(n int) Command {
	call := *c.Call
	call.Args = call.Args[n:]
	return Command{&call, c.Name, c.Words[n:], c.Params[n:]}
}
