package files

import (
	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// Ditto reads macOS's copier, which merges what a folder holds into another, and
// with -c or -x makes or unpacks an archive.
func Ditto(s *command.Script, c command.Command) {
	line := cmdline.Syntax{Values: "--arch --bom --zlibCompressionLevel"}.Parse(c.Params)
	operands := c.Operands(line)
	if len(operands) < 2 {
		return
	}
	to := operands[len(operands)-1]
	for _, from := range operands[:len(operands)-1] {
		switch t := s.World.Place(c.Call, from); {
		case line.Has("-c"):
			s.Overwrite(c.Call, to, shell.Unknown(s.Read(c.Call, from, true).Taint))
		case line.Has("-x"):
			s.Exec(c.Call, []shell.Word{{Text: "unzip"}, {Text: "-o"}, from, {Text: "-d"}, to})
		default:
			if t.Exact() && s.World.Stat(t.Look).Dir {
				from = shell.Join([]shell.Word{from, {Text: "/."}}, "")
			}
			s.Exec(c.Call, []shell.Word{{Text: "cp"}, {Text: "-R"}, from, to})
		}
	}
}
