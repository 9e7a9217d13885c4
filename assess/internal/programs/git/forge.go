package git

import (
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// Forge reads what GitHub's and GitLab's tools do to the local repository.
func Forge(s *command.Script, c command.Command) {
	line := cmdline.Syntax{Values: "-R -b -s --repo --branch --source"}.Parse(c.Params)
	if !line.Has("-f", "--force") || line.Has("--help") {
		return
	}
	branch, named := line.Last("-b", "--branch")
	switch verb := strings.Join(shell.Texts(c.Operands(line)), " ") + " "; {
	case cmdline.AnyOf("pr checkout *|pr co *|mr checkout *|co *", verb):
		s.As(c, "git", "reset", "--hard")
		if named {
			s.As(c, "git", "branch", "-D", branch.Value)
		}
	case verb == "repo sync " && named:
		s.As(c, "git", "branch", "-D", branch.Value)
	case verb == "repo sync ": // the default branch, whose name only the host knows
		s.As(c, "git", "reset", "--hard")
		s.As(c, "git", "branch", "-D", "main", "master", "trunk", "develop")
	}
}
