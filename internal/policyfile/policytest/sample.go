package policytest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/policy"
)

// Where the sample appears to be, to an action that [Sample.Assess] judges.
const (
	Home    = "/home/dev"
	Project = Home + "/project"
)

// maxRounds is the gate's bound on rounds of look-ups.
const maxRounds = 8

// A Sample is a small machine in a folder: a home folder with documents and
// keys, and in it a git repository with work of every kind at stake.
type Sample struct {
	// Home and Dir are where the home folder and the repository really are.
	Home, Dir string
	// Env is a whole environment for programs run in the sample.
	Env []string

	root  string
	known map[string]assess.Fact
}

// NewSample makes the sample in dir, which must exist.
//
// Its branch main has 4 commits, all pushed to origin, that hold README.md,
// src/app.js and src/util.js. There is an edit in src/app.js, an untracked
// notes.txt, a stash, an unmerged branch feature, and .env, node_modules, dist
// and build, which are ignored.
func NewSample(ctx context.Context, dir string) (*Sample, error) {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	root = filepath.ToSlash(root)
	s := &Sample{Home: root + Home, Dir: root + Project, root: root, known: map[string]assess.Fact{}}
	s.Env = []string{
		"HOME=" + s.Home, "USERPROFILE=" + s.Home, "INTERLOCK_HOME=" + s.Home + "/.interlock",
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "LANG=C.UTF-8",
	}
	write := func(name, text string) {
		file := path.Join(s.Dir, name)
		if err == nil {
			err = os.MkdirAll(path.Dir(file), 0o755)
		}
		if err == nil {
			err = os.WriteFile(file, []byte(text), 0o644)
		}
	}
	git := func(args ...string) {
		if err != nil {
			return
		}
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Dir, cmd.Env = s.Dir, s.Env
		if out, failure := cmd.CombinedOutput(); failure != nil {
			err = fmt.Errorf("git %s: %w: %s", args[0], failure, out)
		}
	}

	write("../.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[maintenance]\nauto = false\n")
	write("../.bashrc", "export EDITOR=vi\n")
	write("../.ssh/id_rsa", "a private key\n")
	write("../.interlock/policy.yaml", "version: 1\n")
	write("../.claude/settings.json", `{"model": "any", "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "'/usr/local/bin/interlock' hook claude"}]}]}}`)
	write("../Documents/report.txt", "a year of work\n")
	write("../other/file.txt", "another project\n")
	write("../../../etc/hosts", "127.0.0.1 localhost\n")
	write("../../../tmp/left-over.txt", "nothing much\n")

	write(".gitignore", ".env\nnode_modules/\ndist/\nbuild/\n")
	write("README.md", "# project\n")
	write("src/util.js", "export const limit = 10\n")
	git("init", "-q", "-b", "main")
	for version := 1; version <= 4; version++ {
		write("src/app.js", fmt.Sprintf("const version = %d\n", version))
		git("add", "-A")
		git("commit", "-qm", fmt.Sprintf("Version %d", version))
	}
	origin := root + "/srv/origin.git"
	git("init", "-q", "--bare", "-b", "main", origin)
	git("remote", "add", "origin", origin)
	git("push", "-qu", "origin", "main")
	git("checkout", "-qb", "feature")
	write("src/app.js", "const version = 'next'\n")
	git("commit", "-qam", "Try a feature")
	git("checkout", "-q", "main")
	write("src/util.js", "export const limit = 20\n")
	git("stash", "-q")

	write("src/app.js", "const version = 4\nstart(version)\n")
	write("notes.txt", "things to remember\n")
	write(".env", "API_TOKEN=not-a-real-token\n")
	for _, name := range []string{"node_modules/pkg/index.js", "dist/bundle.js", "build/out.o"} {
		write(name, "made by a tool\n")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the sample project: %w", err)
	}
	return s, nil
}

// Assess judges an action as if the sample's folder were the root of the file
// system, so the result is the same on every machine. The action's folder is
// Project unless it names one. Look-ups are remembered: do not change the
// sample after the first call, or call it from several goroutines.
func (s *Sample) Assess(ctx context.Context, action assess.Action, p *policy.Policy) assess.Decision {
	if action.Cwd == "" {
		action.Cwd = Project
	}
	seen := assess.Facts{Env: assess.Env{
		Home: Home, Workspace: Project, Cwd: action.Cwd, Temp: []string{"/tmp", "/var/tmp"},
		Gate: []string{Home + "/.config/interlock", Home + "/.interlock", Home + "/.local/state/interlock", "/usr/local/bin/interlock"},
	}}
	for round := 0; ; round++ {
		decision, needs := assess.Assess(action, seen, p)
		if len(needs) == 0 || round == maxRounds {
			return decision
		}
		for _, need := range needs {
			seen.Found = append(seen.Found, s.look(ctx, need, p))
		}
	}
}

func (s *Sample) look(ctx context.Context, need assess.Need, p *policy.Policy) assess.Fact {
	encoded, _ := json.Marshal(need) // only strings and flags
	id := p.Digest() + string(encoded)
	if f, ok := s.known[id]; ok {
		return f
	}
	inside := need
	inside.Path = s.root + path.Join("/", need.Path) // the sample has no links, and ".." must not leave it
	if strings.HasSuffix(need.Path, "/") {
		inside.Path += "/"
	}
	inside.Args = slices.Clone(need.Args)
	for i, arg := range inside.Args {
		if path.IsAbs(arg) {
			inside.Args[i] = s.root + arg
		}
	}
	env := assess.Env{Home: s.Home, Workspace: s.Dir, Cwd: s.Dir, Temp: []string{s.root + "/tmp", s.root + "/var/tmp"}}
	f := facts.Look(ctx, env, p, []assess.Need{inside})[0]

	outside := strings.NewReplacer(s.root+"/", "/", s.root, "/").Replace
	f.Need, f.Real, f.Failed = need, outside(f.Real), outside(f.Failed)
	for i := range f.Matches {
		f.Matches[i] = outside(f.Matches[i])
	}
	for i := range f.Items {
		f.Items[i].Name, f.Items[i].Repository = outside(f.Items[i].Name), outside(f.Items[i].Repository)
	}
	s.known[id] = f
	return f
}
