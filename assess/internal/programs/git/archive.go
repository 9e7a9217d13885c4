package git

import (
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
)

// archiveOutput is the source (Taint.From) of what git archive prints. No file can have this name.
const archiveOutput = "/dev/null/git-archive"

// An archiveOf says which files git archive prints.
type archiveOf struct {
	g      call
	ref    string
	specs  []shell.Word
	prefix string
}

func archive(s *command.Script, g call) shell.Word {
	line := cmdline.Syntax{Values: "-o --output --prefix --format --remote"}.Parse(g.Params)
	operands, out := g.Operands(line), shell.Unknown(shell.Taint{Fetched: line.Has("--remote")})
	if len(operands) > 0 && !out.Fetched {
		prefix, _ := line.Last("--prefix")
		g.session.archive, out.From = &archiveOf{g, operands[0].Text, operands[1:], prefix.Value}, archiveOutput
	}
	if f, ok := line.Last("-o", "--output"); ok {
		s.Write(g.Call, g.Value(f), out)
		return shell.Word{}
	}
	return out
}

// Unpack returns the folder in which git archive's output lands when it is
// unpacked in dest. If that amounts to a checkout, it judges it as one. takes
// says which members are unpacked, and renames that their names change.
func Unpack(s *command.Script, c *shell.Call, dest world.Target, renames bool, takes func(rel string) bool) (into world.Target, isCheckout bool) {
	a := command.State[session](s).archive
	if a.prefix != "" {
		dest = s.World.PlaceFrom(dest.Path, shell.Literal(a.prefix), false)
	}
	if dest.Path != a.g.dir.Path || renames || strings.Contains(a.ref, ":") {
		return dest, false
	}
	a.g.Call = c
	discard(s, a.g, loss{specs: a.specs, ref: a.ref, loses: func(item fact.Item) bool {
		rel, _ := pathset.Under(dest.Path, item.Name)
		blocksTar := item.Hidden && item.Kind != fact.ItemEdit // a folder in a file's place
		unpacked := editOrInTheWay(item) && (!item.New || item.InRef)
		return unpacked && !fact.OnlyStaged(item) && !blocksTar && (a.prefix != "" || takes(rel))
	}})
	return dest, true
}

// IsArchive reports whether content is what git archive has printed.
func IsArchive(s *command.Script, content shell.Word) bool {
	return content.From == archiveOutput && command.State[session](s).archive != nil
}
