package assess

import (
	"path"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/secret"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// composeConfig returns what docker compose config prints: the project's
// settings, with whatever secrets they take from .env written out.
func (s *script) composeConfig(c command) shell.Word {
	out := shell.Unknown(shell.Taint{})
	line := cmdline.Syntax{Values: "-f -p --file --env-file --project-name --profile --format"}.Parse(c.args)
	if c.Remote || line.Has("-q", "--quiet", "--services", "--volumes", "--networks", "--images", "--profiles", "--hash", "--help") {
		return out
	}
	var names []string
	for _, f := range line.Flags {
		if f.Name == "-f" || f.Name == "--file" {
			names = append(names, f.Value)
		}
	}
	if names == nil {
		names = []string{"compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"}
	}
	settings := path.Join(path.Dir(names[0]), ".env")
	if f, ok := line.Last("--env-file"); ok {
		settings = f.Value
	}
	file := s.placeFrom(c.State.Dirs[0], shell.Literal(settings), false).path
	if !s.policy.In(policy.SetSecret, s.path(file)) {
		return out
	}
	variables := s.settings(c.Call, shell.Literal(settings))
	for _, name := range names {
		project, _ := s.load(c.Call, shell.Literal(name))
		whole := strings.Contains(project.Text, "env_file") && strings.Contains(project.Text, path.Base(settings)) && !line.Has("--no-env-resolution")
		for variable, value := range variables {
			if s.spend(len(project.Text)/4) && value != "" && secret.NameLooksSecret(variable) && (whole || !line.Has("--no-interpolate") &&
				(strings.Contains(project.Text, "${"+variable) || strings.Contains(project.Text, "$"+variable))) {
				out.Secret = s.short(file) + " (compose config -q checks without printing)"
			}
		}
	}
	return out
}
