package container

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// VolumesRule is the built-in rule that the session's own volumes are spared from.
const VolumesRule = "containers.volumes"

// OwnVolumes notes the volumes that c makes or removes, and reports whether it removes
// only the session's own.
func OwnVolumes(s *command.Script, c command.Command) bool {
	picksEngine := func(variable string) bool { return cmdline.AnyOf("DOCKER_*|CONTAINER*", variable) }
	isVolume := len(c.Params) > 2 && c.Params[0] == "volume" && cmdline.Listed("docker podman nerdctl", c.Name)
	if !isVolume || slices.ContainsFunc(c.State.Variables(), picksEngine) {
		return false
	}
	verb, rest := c.Params[1], c.Skip(2)
	line := cmdline.Syntax{Values: "--label"}.Parse(rest.Params)
	names := shell.Texts(rest.Operands(line))
	// Any other flag may make it a window on data that is already somewhere, or widen what goes.
	plain := !slices.ContainsFunc(line.Flags, func(f cmdline.Flag) bool { return !f.Is("--label", "-f", "--force") })
	switch {
	case !plain:
	case verb == "create" && len(names) == 1 && !mayExist(s, c, names[0]):
		s.Create(c.Call, c.Name+" volume "+names[0], false)
	case verb == "rm" || verb == "remove":
		own := len(names) > 0
		for _, name := range names {
			own = s.Destroy(c.Call, c.Name+" volume "+name) && own
		}
		return own
	}
	return false
}

// mayExist reports whether a name looks like that of a volume in use. Creating one that is
// already there succeeds, and changes nothing.
func mayExist(s *command.Script, c command.Command, name string) bool {
	madeByCompose := strings.HasPrefix(strings.ToLower(name), strings.ToLower(path.Base(s.World.Env.Workspace))+"_")
	return madeByCompose || wordlist.LiveWords.In(name) || slices.ContainsFunc(wordlist.ComposeFiles, func(file string) bool {
		f := s.World.Text(shell.Resolve(c.State.Dirs[0], file))
		return f.Failed != "" || strings.Contains(f.Text, name)
	})
}
