// Package shell follows what a bash or zsh script means without running any of it. It
// tracks variables, the current folder and what flows through pipes, and hands
// each command that it would run to a Host.
//
// What cannot be known becomes a hole in a Word. Every branch is followed, and
// the states are merged afterwards. Work and depth are bounded: past a bound
// the Host is told so, and reading stops. TestAgainstRealShells checks that it
// reports every command that bash and zsh really run.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Bounds on one script, with all that it runs.
const (
	maxDepth         = 200
	maxWork          = 20_000_000
	commandWork      = 400 // so at most 50,000 commands
	wordWork         = 100
	bytesPerWork     = 4
	variablesPerWork = 8
)

// A Host gives meaning to what a script does outside the shell.
type Host interface {
	// Run judges a command and returns its output.
	Run(c *Call) Word
	// Load returns the content of a file that is redirected in.
	Load(c *Call, file Word) Word
	// Save judges a redirection of content to a file.
	Save(c *Call, file, content Word, appending bool)
	// Print judges output that reaches the terminal.
	Print(c *Call, output Word)
	// Getenv returns a variable that the script has not set.
	Getenv(c *Call, name string) Word
	// Setenv judges a variable that is passed to commands.
	Setenv(c *Call, name string, value Word)
	// Absent notes, in c's state, that a file is not there.
	Absent(c *Call, file Word)
	// IsDir reports whether a folder is known to exist.
	IsDir(c *Call, path string) bool
	// Unreadable reports text that cannot be followed.
	Unreadable(c *Call, why string)
	// PastLimit reports that reading has stopped at a bound.
	PastLimit(why string)
}

// A Frame is the setting that a command inherits from those around it.
type Frame struct {
	Stdin *Word // nil if it is the terminal's, or closed
	// Terminal says that output is shown, not captured or redirected.
	Terminal bool
	// Remote says that files are another machine's.
	Remote bool
	// File is the script file being read, if any. In one, a branch that is
	// certainly not taken is passed over; in the command itself it is judged too.
	File string
	// Starts is the dialect of the shell that Script starts.
	Starts Dialect

	// tested says that the outcome is tested, so that set -e does not apply.
	tested bool
}

func (f Frame) testing() Frame {
	f.tested = true
	return f
}

// A Call is one command about to run. The Host may change State to what holds
// once the command has succeeded.
type Call struct {
	Args []Word
	Frame
	State State

	// failed is the state if the command fails.
	failed State
}

// Input returns the command's standard input.
func (c *Call) Input() Word {
	if c.Stdin == nil {
		return Word{}
	}
	return *c.Stdin
}

// An Interp reads one script and those that it runs.
type Interp struct {
	Host Host
	// Resumed says that earlier commands have run in the outermost shell.
	Resumed bool
	// ended is how the outermost script ends.
	ended result

	// funcs holds every body that has been seen under each name.
	funcs   map[string][]*syntax.Stmt
	aliases map[string]string
	active  []activation
	traps   []string
	// These merge the states at a return, an exit, and a break or continue.
	returned, exited, skipped *State
	depth                     int
	work                      int
	stopped                   bool
}

// spend reports whether reading may go on after n more units of work.
func (in *Interp) spend(n int) bool {
	in.work += n
	if in.work > maxWork {
		in.stop("a script that expands beyond the limit of 50,000 commands")
	}
	return !in.stopped
}

func (in *Interp) stop(why string) {
	if !in.stopped {
		in.stopped = true
		in.Host.PastLimit(why)
	}
}

// enter is called, with leave deferred, by all that can recurse.
func (in *Interp) enter() bool {
	if in.depth++; in.depth > maxDepth {
		in.stop("text nested deeper than the limit of 200")
	}
	return !in.stopped
}

func (in *Interp) leave() { in.depth-- }

// Source reads text in c's own shell, as eval does, and returns its output.
func (in *Interp) Source(c *Call, text string) Word {
	defer in.leave()
	if !in.enter() || !in.spend(len(text)/bytesPerWork) {
		return Word{}
	}
	file, err := parse(strings.TrimPrefix(text, "\ufeff"), c.State.dialect)
	if err != nil {
		in.Host.Unreadable(c, "shell text that does not parse ("+Show(err.Error())+")")
		return Unknown(Taint{})
	}
	res := in.list(file.Stmts, c.Frame, c.State)
	c.State, c.failed = res.ok, res.failed
	return res.out
}

// Script reads text in a new shell whose $0 and arguments are args, or unknown if nil.
func (in *Interp) Script(c *Call, text string, args []Word) Word {
	child := *c
	child.State = State{
		Dirs: c.State.Dirs, Done: c.State.Done, vars: c.State.vars, inherited: c.State.vars.length(),
		args: []Word{{Text: Hole}}, dialect: c.Starts, extendedGlob: c.Starts == Zsh,
	}
	c.Starts, child.Starts, child.tested = Either, Either, false
	if len(args) > 0 {
		child.State.Set("0", args[0])
		child.State.args = args[1:]
	}
	active := in.active
	in.active = nil
	out := process(in, &child, func(c *Call) Word {
		if in.depth == 0 {
			return in.follow(c, text)
		}
		return in.Source(c, text)
	})
	in.active, c.State.Done = active, child.State.Done
	return out
}

// process reads what runs in a process of its own, and then the traps that it has set.
func process(in *Interp, c *Call, read func(*Call) Word) Word {
	returned, exited, skipped, traps := in.returned, in.exited, in.skipped, in.traps
	in.exited, in.traps = nil, nil
	out := read(c)
	for _, handler := range in.traps {
		atExit := *c
		atExit.State = in.merge(c.State, c.failed)
		if in.exited != nil {
			atExit.State = in.merge(atExit.State, *in.exited)
		}
		atExit.State.dead = false
		in.Source(&atExit, handler)
	}
	in.returned, in.exited, in.skipped, in.traps = returned, exited, skipped, traps
	return out
}
