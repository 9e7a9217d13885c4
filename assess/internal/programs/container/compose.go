package container

import (
	"path"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/secret"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// composeConfig returns what docker compose config prints: the project's
// settings, with whatever secrets they take from .env written out.
func composeConfig(s *command.Script, c command.Command) shell.Word {
	out := shell.Unknown(shell.Taint{})
	line := cmdline.Syntax{Values: "-f -p --file --env-file --project-name --profile --format"}.Parse(c.Params)
	if c.Remote || line.Has("-q", "--quiet", "--services", "--volumes", "--networks", "--images", "--profiles", "--hash", "--help") {
		return out
	}
	names := shell.Texts(c.Values(line, "-f", "--file"))
	if len(names) == 0 {
		names = wordlist.ComposeFiles
	}
	settings := path.Join(path.Dir(names[0]), ".env")
	if f, ok := line.Last("--env-file"); ok {
		settings = f.Value
	}
	file := s.World.PlaceFrom(c.State.Dirs[0], shell.Literal(settings), false).Path
	if !s.World.In(policy.SetSecret, file) {
		return out
	}
	variables := s.World.Settings(c.Call, shell.Literal(settings))
	for _, name := range names {
		project, _ := s.World.Load(c.Call, shell.Literal(name))
		mentions := func(text string) bool { return strings.Contains(project.Text, text) }
		whole := mentions("env_file") && mentions(path.Base(settings)) && !line.Has("--no-env-resolution")
		filledIn := func(variable string) bool {
			return !line.Has("--no-interpolate") && (mentions("${"+variable) || mentions("$"+variable))
		}
		for variable, value := range variables {
			isSecret := value != "" && secret.NameLooksSecret(variable)
			if s.World.Spend(len(project.Text)/4) && isSecret && (whole || filledIn(variable)) {
				out.Secret = s.World.Short(file) + " (compose config -q checks without printing)"
			}
		}
	}
	return out
}
