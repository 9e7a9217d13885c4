package assess

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
)

// A container is one that the action starts. Only its mounts outlive it.
type container struct {
	// mounts leads from a folder inside to one on this machine, or to "" for a volume.
	mounts []link
}

// locate returns what a path in the container stands for, and whether that is out of sight.
func (k *container) locate(inside string) (_ string, remote bool) {
	var nearest *link
	for i := range k.mounts {
		if m := &k.mounts[i]; within(m.path, inside) && (nearest == nil || len(m.path) > len(nearest.path)) {
			nearest = m
		}
	}
	if nearest != nil && nearest.to != "" {
		rest, _ := pathset.Under(nearest.path, inside)
		return path.Join(nearest.to, rest), false
	}
	if slices.ContainsFunc(k.mounts, func(m link) bool { return target{path: inside, glob: true}.overlaps(m.path) }) {
		return inside, true
	}
	return path.Join("/tmp/container", inside), true
}

func (r *run) enterContainer(k *container) (leave func()) {
	outer := r.container
	r.container = k
	return func() { r.container = outer }
}

const dockerRunValues = "-a -c -e -h -l -m -p -u -v -w --add-host --cap-add --cap-drop --cpus --device --dns --entrypoint --env --env-file " +
	"--expose --gpus --health-cmd --hostname --label --link --memory --mount --name --net --network --platform --publish --pull --restart " +
	"--security-opt --shm-size --tmpfs --ulimit --user --volume --volumes-from --workdir"

// docker reads the subcommands that start a container, or print what a later step uses.
func (s *script) docker(c command) (shell.Word, bool) {
	subcommand := "compose config"
	if strings.HasSuffix(c.name, "-compose") {
		subcommand = "config"
	}
	if _, ok := cmdline.Match(subcommand, c.args); ok {
		return s.composeConfig(c), true
	}
	if at := slices.Index(c.args, "cp"); at == 0 || at == 1 && cmdline.Listed("compose container", c.args[0]) {
		s.download(c)
	}
	if out, ok := containerIDs(c); ok {
		return out, true
	}
	return s.dockerRun(c)
}

// containerIDs stands in for the ids that a command prints, so that rules can
// tell removing some containers from removing them all.
func containerIDs(c command) (shell.Word, bool) {
	if c.Terminal {
		return shell.Word{}, false
	}
	line := cmdline.Syntax{Values: "-f --filter --format"}.Parse(c.args)
	verb := strings.Join(shell.Texts(c.operands(line)), " ") + " "
	picks := slices.ContainsFunc(line.Flags, func(f cmdline.Flag) bool {
		return cmdline.AnyOf("name=*|id=*|label=*|ancestor=*|publish=*|reference=*|dangling=true", f.Value) &&
			!strings.HasSuffix(shell.FillHoles(f.Value, "", "", ""), "=") // an empty filter picks them all
	})
	lists := line.Has("-q", "--quiet") && cmdline.AnyOf("ps *|images *|container ls *|image ls *|compose *ps *", verb)
	switch {
	case cmdline.AnyOf("create *|container create *", verb):
		return shell.Literal("new-container\n"), true
	case lists && (picks || strings.Contains(c.name+verb, "compose") || cmdline.AnyOf("images * ", verb) && strings.TrimSpace(shell.FillHoles(verb, "", "", "")) != "images"):
		return shell.Literal("matching-ids\n"), true
	case lists && line.Has("-a", "--all") && !strings.HasPrefix(verb, "image"):
		return shell.Literal("every-container\n"), true
	}
	return shell.Word{}, false
}

// dockerRun reads the command that a new container is given, and reports whether c starts one.
func (s *script) dockerRun(c command) (shell.Word, bool) {
	at := slices.Index(c.args, "run")
	if at < 0 || at > 0 && c.args[0] != "container" {
		return shell.Word{}, false
	}
	c = c.skip(at + 1)
	line := cmdline.Syntax{Values: dockerRunValues, StopAt: 1}.Parse(c.args)
	s.mentionsGate(c)
	inner, k := *c.Call, &container{mounts: s.mounts(c, line)}
	if inner.Args = c.operands(line); len(inner.Args) == 0 {
		return shell.Word{}, false
	}
	inner.Args = inner.Args[1:]
	if f, ok := line.Last("--entrypoint"); ok && f.Value != "" {
		inner.Args = append([]shell.Word{c.value(f)}, inner.Args...)
	}
	// An image's own folder is not known, but is usually where the project is mounted.
	inner.Remote, inner.State.Dirs = true, []string{"/"}
	if f, ok := line.Last("-w", "--workdir"); ok {
		inner.State.Chdir(c.value(f))
	} else if len(k.mounts) > 0 {
		inner.State.Dirs = []string{k.mounts[0].path}
	}
	inner.State.ClearEnvironment()
	s.passVariables(c, line, &inner)
	out := shell.Unknown(c.Input().Taint)
	// A shell in a container with no mounts is a safe place to try things.
	if len(inner.Args) > 0 && (len(k.mounts) > 0 || !cmdline.Listed("sh bash ash", path.Base(inner.Args[0].Text))) {
		defer s.enterContainer(k)()
		out = s.sh.Exec(&inner)
	}
	if line.Has("-d", "--detach") {
		out = shell.Literal("new-container\n")
	}
	return out, true
}

// mounts returns the folders that a container can write to.
func (s *script) mounts(c command, line cmdline.Line) (mounts []link) {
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
		if from == "" || !pathset.IsAbs(inside) || len(mounts) == maxMounts {
			continue
		}
		if from == "~" {
			from = s.env.Home + "/"
		}
		m := link{path: path.Clean(inside)}
		if t := s.placeFrom(c.State.Dirs[0], shell.Literal(from), c.Remote); strings.ContainsAny(from[:1], "./") && !t.unknown && !t.remote && !t.glob {
			m.to = t.path
		}
		mounts = append(mounts, m)
	}
	return mounts
}
