package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// builtin applies a command that only changes the shell's own state, and
// reports whether c was one.
func (in *Interp) builtin(c *Call) bool {
	args := c.Args[1:]
	switch c.Args[0].Text {
	case "cd", "chdir", "pushd":
		in.cd(c)
		return true
	case "popd":
		if n := len(c.State.stack); n > 0 {
			c.State.Dirs, c.State.stack = c.State.stack[n-1], c.State.stack[:n-1]
			c.failed.dead = c.failed.dead || c.State.Dirs[0] != Filled
		}
		return true
	case "exit":
		if len(in.traps) > 0 || in.Resumed { // nothing else cares where a script exits
			leaveEarly(in, &in.exited, c.State)
		}
		c.State.dead = true
	case "return":
		leaveEarly(in, &in.returned, c.State)
		c.State.dead = true
	case "break", "continue": // reading goes on too, since "break 2" leaves some loop further out
		leaveEarly(in, &in.skipped, c.State)
	case "setopt", "emulate":
		c.State.setopt(args)
	case "true", ":":
	case "false":
		c.State.dead = true
		return true
	case "test", "[":
		in.test(c, args)
		return true
	case "read", "mapfile", "readarray", "getopts":
		in.read(c)
		c.failed = c.State
		return true
	case "shift":
		n := 1
		if len(args) > 0 {
			n, _ = strconv.Atoi(args[0].Text)
		}
		if rest := c.State.args; len(rest) != 1 || rest[0].Text != Hole {
			c.State.args = rest[min(max(n, 0), len(rest)):]
			c.failed.dead = c.failed.dead || n <= len(rest)
		}
		return true
	case "set":
		if len(args) == 0 {
			return false
		}
		c.State.set(args)
	case "unset", "unfunction":
		for _, arg := range args {
			if name, _, isElement := strings.Cut(arg.Text, "["); isElement {
				c.State.setPrivate(name, unknownArray(Taint{})...)
			} else if args[0].Text != "-f" {
				c.State.setPrivate(name, Word{})
			}
			if in.funcs[arg.Text] != nil {
				c.State.funcs = c.State.funcs.with(arg.Text, Word{Text: Hole})
			}
		}
		c.failed = c.State
		return false // rules may care which
	case "alias":
		for _, arg := range args {
			if name, text, ok := strings.Cut(arg.Text, "="); ok {
				if in.aliases == nil {
					in.aliases = map[string]string{}
				}
				in.aliases[name] = text
			}
		}
	case "trap":
		in.trap(c)
	default:
		return false
	}
	c.failed = never(c.State)
	return true
}

// Chdir moves to dir, for a program that does so or fails.
func (s *State) Chdir(dir Word) {
	dirs := make([]string, 0, len(s.Dirs))
	if strings.Contains(dir.Pattern, digits) && strings.ReplaceAll(dir.Pattern, digits, Atom) == dir.Text {
		dir.Pattern = ""
	}
	for _, from := range s.Dirs {
		to := Resolve(from, dir.Text)
		if dir.Pattern != "" && !strings.ContainsAny(dir.Pattern, `?[\`) && !strings.Contains(dir.Pattern, "..") {
			to = strings.ReplaceAll(to, "*", Hole) // each folder of a loop
		} else if dir.Pattern != "" || dir.Optional && dir.IfUnset == "" && dir.Text != "/tmp" {
			to = Filled
		}
		if !slices.Contains(dirs, to) {
			dirs = append(dirs, to)
		}
	}
	s.Dirs = dirs
}

// cd leaves the old folder as a possibility unless the new one is known to exist:
// "cd build; rm -rf *" is a classic way to lose a project.
func (in *Interp) cd(c *Call) {
	args := c.Args[1:]
	for len(args) > 0 && cmdline.IsFlag(args[0].Text) {
		args = args[1:]
	}
	var dir Word
	switch {
	case len(args) == 0:
		dir = in.variable(c, "HOME")
	case args[0].Text == "-":
		dir = in.variable(c, "OLDPWD")
	case len(args) == 2 && c.State.dialect == Zsh: // the current folder, with a part replaced
		dir.Text = Filled
	default:
		dir = args[0]
	}
	if c.Args[0].Text == "pushd" {
		c.State.stack = append(slices.Clip(c.State.stack), c.State.Dirs)
	}
	old := Word{Text: Filled}
	if len(c.State.Dirs) == 1 {
		old.Text = c.State.Dirs[0]
	}
	c.State.Chdir(dir)
	c.State.Set("OLDPWD", old)
	if len(c.State.Dirs) == 1 && in.Host.IsDir(c, c.State.Dirs[0]) {
		c.failed.dead = true
	}
}

func (s *State) set(args []Word) {
	for i := 0; i < len(args); i++ {
		text := args[i].Text
		switch {
		case text == "--":
			s.args = args[i+1:]
			return
		case len(text) < 2 || text[0] != '-' && text[0] != '+':
			s.args = args[i:]
			return
		case text == "-A" && i+1 < len(args):
			s.setPrivate(args[i+1].Text, args[i+2:]...)
			return
		}
		if strings.Contains(text, "e") {
			s.errexit = text[0] == '-'
		}
		if strings.Contains(text, "a") {
			s.allExport = text[0] == '-'
		}
		if strings.HasSuffix(text, "o") && i+1 < len(args) {
			switch i++; args[i].Text {
			case "errexit":
				s.errexit = text[0] == '-'
			case "allexport":
				s.allExport = text[0] == '-'
			}
		}
	}
}

func (in *Interp) read(c *Call) {
	line := cmdline.Syntax{Values: "-d -n -N -p -t -u -i"}.Parse(Texts(c.Args[1:]))
	value := c.Input()
	value.Text = strings.TrimSuffix(value.Text, "\n")
	if value.Pattern = strings.TrimSuffix(value.Pattern, "\n"); value.Text == "" ||
		strings.Contains(value.Text, "\n") || len(line.Operands) > 1 || line.Has("-a", "-A", "-d", "-n", "-N") && value.Files == nil {
		value = Unknown(value.Taint)
	}
	c.State.Set("REPLY", value)
	for _, i := range line.Operands {
		if name := c.Args[1+i].Text; syntax.ValidName(name) {
			c.State.setPrivate(name, value)
		}
	}
}

// trap keeps a handler for the end of the script, when its variables are set.
func (in *Interp) trap(c *Call) {
	args := c.Args[1:]
	if len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	if len(args) > 1 && !strings.HasPrefix(args[0].Text, "-") {
		in.traps = append(in.traps, args[0].Text)
	}
}
