package archive

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/files"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// Packed records that an archive holds a copy of sources.
func Packed(s *command.Script, c command.Command, line cmdline.Line, local *shell.Call, sources []shell.Word, archive shell.Word) {
	to := s.World.Place(c.Call, archive)
	partial := slices.ContainsFunc(line.Flags, func(f cmdline.Flag) bool {
		return f.Name != "--exclude" && !cmdline.Listed("-c -z -j -J -v -f -p -r -q -a -9 --create --gzip --file", f.Name)
	})
	if partial || !files.ExcludesNoWork(line) || c.Name == "zip" && !line.Has("-r") || !to.Local() || world.IsStream(to.Path) {
		return
	}
	for _, w := range sources {
		if from := s.World.PlaceFrom(c.State.Dirs[0], w, false); !from.Unknown && !from.Holds(to.Path) {
			s.World.Overlay.Keep(local, world.Move{From: from, To: to.Path}, false)
			s.World.Overlay.Saves[len(s.World.Overlay.Saves)-1].PackedIn = c.State.Dirs[0]
		}
	}
}

// Decompress reads gunzip -f and its kin, which replace the file without the suffix.
func Decompress(s *command.Script, c command.Command) {
	line := cmdline.Syntax{Values: "-S -T"}.Parse(c.Params)
	unpacks := strings.Contains(c.Name, "un") || line.Has("-d", "--decompress")
	if !unpacks || !line.Has("-f", "--force") || line.Has("-c", "-t", "-l", "--stdout") {
		return
	}
	for _, w := range c.Operands(line) {
		if ext := path.Ext(w.Text); cmdline.Listed(".gz .xz .bz2", ext) && w.Pattern == "" {
			s.Overwrite(c.Call, shell.Literal(strings.TrimSuffix(w.Text, ext)), shell.Unknown(shell.Taint{}))
		}
	}
}
