// Package files reads the programs that list, copy, edit and remove files, and the
// file tools of an agent.
package files

import (
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// Rm reads rm.
func Rm(s *command.Script, c command.Command) {
	line := cmdline.Syntax{}.Parse(c.Params)
	if line.Has("--help", "--version") {
		return
	}
	recursive := line.Has("-r", "-R", "--recursive")
	operands := c.Operands(line)
	for _, w := range operands {
		// An unquoted variable before other operands may hold flags.
		s.Remove(c.Call, w, recursive || len(operands) > 1 && operands[0].Text == shell.Hole && operands[0].Files == nil)
	}
}

// Mkdir notes the folders that later steps will find there.
func Mkdir(s *command.Script, c command.Command) {
	for _, w := range c.Operands(cmdline.Syntax{Values: "-m --mode"}.Parse(c.Params)) {
		t := s.World.Place(c.Call, w)
		if t.Local() {
			s.World.Overlay.Dirs = append(s.World.Overlay.Dirs, t.Path)
			s.Emit(s.FileEffect(policy.Write, t, false))
		}
	}
}

// Mktemp returns a path that is the action's own.
func Mktemp(s *command.Script, c command.Command) shell.Word {
	s.World.Overlay.Temps++
	name := world.FreshTemp + strconv.Itoa(s.World.Overlay.Temps)
	if !c.Remote {
		s.World.Overlay.Dirs = append(s.World.Overlay.Dirs, name)
	}
	return shell.Literal(name + "\n")
}

// Cat returns what is known of the files that it joins.
func Cat(s *command.Script, c command.Command) shell.Word {
	operands := c.Operands(cmdline.Syntax{}.Parse(c.Params))
	if len(operands) == 0 {
		return c.Input()
	}
	for i, w := range operands {
		operands[i] = s.Read(c.Call, w, false)
	}
	if c.Terminal {
		for i := range operands {
			operands[i].Text = shell.Hole
		}
	}
	return shell.Join(operands, "")
}

// Keygen reads ssh-keygen. Told to go ahead, it replaces the key in its usual place.
func Keygen(s *command.Script, c command.Command) {
	line := cmdline.Syntax{Values: "-t -N -C -b -f"}.Parse(c.Params)
	if kind, ok := line.Last("-t"); ok && !line.Has("-f") && strings.Contains(c.Input().Text, "y") {
		s.Overwrite(c.Call, s.World.FileWord("~/.ssh/id_"+kind.Value), shell.Unknown(shell.Taint{}))
	}
}
