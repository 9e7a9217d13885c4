// Package container reads docker and its kin: the command that a container runs, and
// the folders of this machine that it can reach.
package container

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/database"
	"github.com/interlock/interlock/assess/internal/programs/network"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
)

const dockerRunValues = "-a -c -e -h -l -m -p -u -v -w --add-host --cap-add --cap-drop --cpus --device --dns --entrypoint --env --env-file " +
	"--expose --gpus --health-cmd --hostname --label --link --memory --mount --name --net --network --platform --publish --pull --restart " +
	"--security-opt --shm-size --tmpfs --ulimit --user --volume --volumes-from --workdir"

// Docker reads the subcommands that start a container, or print what a later step uses.
func Docker(s *command.Script, c command.Command) (shell.Word, bool) {
	subcommand := "compose config"
	if strings.HasSuffix(c.Name, "-compose") {
		subcommand = "config"
	}
	if _, ok := cmdline.Match(subcommand, c.Params); ok {
		return composeConfig(s, c), true
	}
	if at := slices.Index(c.Params, "cp"); at == 0 || at == 1 && cmdline.Listed("compose container", c.Params[0]) {
		network.Download(s, c)
	}
	if out, ok := containerIDs(c); ok {
		return out, true
	}
	return dockerRun(s, c)
}

// containerIDs stands in for the ids that a command prints, so that rules can
// tell removing some containers from removing them all.
func containerIDs(c command.Command) (shell.Word, bool) {
	if c.Terminal {
		return shell.Word{}, false
	}
	line := cmdline.Syntax{Values: "-f --filter --format"}.Parse(c.Params)
	verb := strings.Join(shell.Texts(c.Operands(line)), " ") + " "
	picks := slices.ContainsFunc(line.Flags, func(f cmdline.Flag) bool {
		return cmdline.AnyOf("name=*|id=*|label=*|ancestor=*|publish=*|reference=*|dangling=true", f.Value) &&
			!strings.HasSuffix(shell.FillHoles(f.Value, "", "", ""), "=") // an empty filter picks them all
	})
	lists := line.Has("-q", "--quiet") && cmdline.AnyOf("ps *|images *|container ls *|image ls *|compose *ps *", verb)
	namesImage := cmdline.AnyOf("images * ", verb) && strings.TrimSpace(shell.FillHoles(verb, "", "", "")) != "images"
	switch {
	case cmdline.AnyOf("create *|container create *", verb):
		return shell.Literal("new-container\n"), true
	case verb == "volume create " && !line.Has("--name"): // the name is a fresh one
		return shell.Literal("new-unnamed-volume\n"), true
	case lists && (picks || strings.Contains(c.Name+verb, "compose") || namesImage):
		return shell.Literal("matching-ids\n"), true
	case lists && line.Has("-a", "--all") && !strings.HasPrefix(verb, "image"):
		return shell.Literal("every-container\n"), true
	}
	return shell.Word{}, false
}

// dockerRun reads the command that a new container is given, and reports whether c starts one.
func dockerRun(s *command.Script, c command.Command) (shell.Word, bool) {
	at := slices.Index(c.Params, "run")
	if at < 0 || at > 0 && c.Params[0] != "container" {
		return shell.Word{}, false
	}
	c = c.Skip(at + 1)
	line := cmdline.Syntax{Values: dockerRunValues, StopAt: 1}.Parse(c.Params)
	s.MentionsGate(c)
	inner, k := *c.Call, &world.Container{Mounts: mounts(s, c, line)}
	if inner.Args = c.Operands(line); len(inner.Args) == 0 {
		return shell.Word{}, false
	}
	inner.Args = inner.Args[1:]
	if f, ok := line.Last("--entrypoint"); ok && f.Value != "" {
		inner.Args = append([]shell.Word{c.Value(f)}, inner.Args...)
	}
	// An image's own folder is not known, but is usually where the project is mounted.
	inner.Remote, inner.State.Dirs = true, []string{"/"}
	if f, ok := line.Last("-w", "--workdir"); ok {
		inner.State.Chdir(c.Value(f))
	} else if len(k.Mounts) > 0 {
		inner.State.Dirs = []string{k.Mounts[0].Path}
	}
	inner.State.ClearEnvironment()
	database.PassVariables(s, c, line, &inner)
	out := shell.Unknown(c.Input().Taint)
	// A shell in a container with no mounts is a safe place to try things.
	if len(inner.Args) > 0 && (len(k.Mounts) > 0 || !cmdline.Listed("sh bash ash", path.Base(inner.Args[0].Text))) {
		defer s.World.EnterContainer(k)()
		out = s.Shell.Exec(&inner)
	}
	if line.Has("-d", "--detach") {
		out = shell.Literal("new-container\n")
	}
	return out, true
}

// mounts returns the folders that a container can write to.
func mounts(s *command.Script, c command.Command, line cmdline.Line) (mounts []world.Link) {
	for _, f := range line.Flags {
		var from, inside string
		switch f.Name {
		case "-v", "--volume":
			if parts := strings.Split(f.Value, ":"); len(parts) == 2 || len(parts) == 3 && !strings.Contains(parts[2], "ro") {
				from, inside = parts[0], parts[1]
			}
		case "--mount":
			for option := range strings.SplitSeq(f.Value, ",") {
				if key, value, _ := strings.Cut(option, "="); key == "src" || key == "source" {
					from = value
				} else if cmdline.Listed("dst destination target", key) {
					inside = value
				}
			}
		}
		const maxMounts = 64
		if len(mounts) == maxMounts {
			s.PastLimit("a container with more than the limit of 64 mounts")
			break
		}
		if from == "" || !pathset.IsAbs(inside) {
			continue
		}
		if from == "~" {
			from = s.World.Env.Home + "/"
		}
		m := world.Link{Path: path.Clean(inside)}
		if t := s.World.Place(c.Call, shell.Literal(from)); strings.ContainsAny(from[:1], "./") && t.Exact() {
			m.To = t.Path
		}
		mounts = append(mounts, m)
	}
	return mounts
}
