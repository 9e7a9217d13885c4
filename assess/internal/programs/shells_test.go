//go:build integration

package programs_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/policy"
)

var (
	scripts   = flag.Int("scripts", 200, "how many scripts each shell runs")
	firstSeed = flag.Int("seed", 0, "the seed of the first script")
)

const (
	// A stub appends its folder and arguments to the log, in one write.
	stub      = "#!/bin/sh\nIFS='" + separator + "'\nprintf '%s\\n' \"$PWD" + separator + "$*\" >>\"$LOG\"\n"
	separator = "\x1f"
	library   = "ok \"$1\" \"$2\" \"$x\"\ny=sourced\n"
)

// TestAgainstRealShells runs generated scripts in bash and zsh, whose PATH holds only
// stubs that record their calls. The reader must have reported each call, with its
// folder and arguments or with holes in their place, or have called the script unreadable.
func TestAgainstRealShells(t *testing.T) {
	for _, name := range []string{"bash", "zsh"} {
		t.Run(name, func(t *testing.T) {
			program, err := exec.LookPath(name)
			testkit.Require(t, err == nil, name+" (.ci/setup/shells.sh)")
			box := newSandbox(t, program)
			calls, exact, unreadable, failures := 0, 0, 0, 0
			for seed := *firstSeed; seed < *firstSeed+*scripts && failures < 5; seed++ {
				script := (&generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), shell: name}).script()
				read := box.read(script, shell.DialectOf(name))
				if read.unreadable != "" {
					t.Logf("seed %d: %s", seed, read.unreadable)
					unreadable++
					continue
				}
				for _, call := range box.run(t, script) {
					calls++
					if slices.ContainsFunc(read.calls, func(c shell.Call) bool { return spelled(c) == call }) {
						exact++
					} else if !slices.ContainsFunc(read.calls, func(c shell.Call) bool { return allowsFor(c, call) }) {
						t.Errorf("seed %d: the reader missed %q in\n%s\nIt reported %q", seed, call, script, read.tagged(call))
						failures++
						break
					}
				}
			}
			t.Logf("%d scripts, %d unreadable; %d calls, %d reported exactly and the rest with unknown parts", *scripts, unreadable, calls, exact)
			if exact < calls/2 || calls < *scripts || unreadable > *scripts/20 {
				t.Error("too little was known for the comparison to mean much")
			}
		})
	}
}

type sandbox struct{ shell, root, stubs, log string }

func newSandbox(t *testing.T, program string) sandbox {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"stubs/ok": stub, "stubs/no": stub + "exit 1\n",
		"root/one.txt": "", "root/two.txt": "", "root/a/b.txt": "", "root/b/a/c": "", "root/lib.sh": library,
	} {
		file := filepath.Join(dir, name)
		if err = os.MkdirAll(filepath.Dir(file), 0o700); err == nil {
			err = os.WriteFile(file, []byte(text), 0o700)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return sandbox{program, dir + "/root", dir + "/stubs", dir + "/log"}
}

// run returns a line for each call that the script makes.
func (b sandbox) run(t *testing.T, script string) []string {
	if err := os.WriteFile(b.log, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, b.shell, "-c", script, "sh")
	cmd.Dir, cmd.Env = b.root, []string{"PATH=" + b.stubs, "HOME=" + b.root, "ROOT=" + b.root, "LOG=" + b.log, "SELF=" + b.shell}
	_, _ = cmd.Output() // a script may fail; this waits for all that it started
	log, err := os.ReadFile(b.log)
	if err != nil || ctx.Err() != nil {
		t.Fatalf("%v %v\n%s", err, ctx.Err(), script)
	}
	return strings.FieldsFunc(string(log), func(r rune) bool { return r == '\n' })
}

// A recorder notes the calls of stubs, on their way to the real host.
type recorder struct {
	shell.Host
	calls []shell.Call
	// unreadable says why the script cannot be read, if it cannot.
	unreadable string
}

func (r *recorder) Run(c *shell.Call) shell.Word {
	if name := path.Base(c.Args[0].Text); name == "ok" || name == "no" || !shell.Known(name) {
		r.calls = append(r.calls, *c)
	}
	return r.Host.Run(c)
}

func (r *recorder) Effect(e command.Effect) {
	if e.Kind == policy.Unreadable {
		r.unreadable = e.What
	}
}

func (r *recorder) Breach(*policy.Rule, command.Effect) {}

func (r *recorder) tagged(call string) (reported []string) {
	for _, c := range r.calls {
		if len(c.Args) > 1 && c.Args[1].Text == strings.Split(call, separator)[1] {
			reported = append(reported, shell.Show(spelled(c)))
		}
	}
	return reported
}

func (b sandbox) read(script string, dialect shell.Dialect) *recorder {
	r := &recorder{}
	s, c := programs.Start(world.New(fact.Facts{
		Env:   fact.Env{Home: b.root, Workspace: b.root, Cwd: b.root},
		Found: []fact.Fact{{Need: fact.Need{Kind: fact.NeedText, Path: b.root + "/lib.sh"}, Text: library}},
	}, policy.Default()), r)
	r.Host, s.Shell.Host = s.Shell.Host, r
	c.State.Set("ROOT", shell.Literal(b.root))
	c.State.Set("SELF", shell.Literal(b.shell))
	// In a file, the reader passes over branches that it takes to be dead, so that is tested too.
	c.File, c.Starts = "script", dialect
	s.Shell.Script(c, script, []shell.Word{{Text: "sh"}})
	return r
}

func spelled(c shell.Call) string {
	return strings.Join(c.State.Dirs, " or ") + separator + strings.Join(shell.Texts(c.Args[1:]), separator)
}

// allowsFor reports whether call is one of those that c stands for.
func allowsFor(c shell.Call, call string) bool {
	holes := func(text string) string { return shell.FillHoles(regexp.QuoteMeta(text), ".*", ".+", "[^/ ]+") }
	var dirs []string
	for _, dir := range c.State.Dirs {
		dirs = append(dirs, strings.ReplaceAll(holes(dir), ".+", "[^"+separator+"]+"))
	}
	pattern := "^(" + strings.Join(dirs, "|") + ")"
	for _, w := range c.Args[1:] {
		// What follows is for a shell to read. As a word, all of it is unknown.
		if before, _, found := strings.Cut(w.Text, shell.Hole+"\n"); found {
			w.Text = before + shell.Hole
		}
		ways := []string{separator + holes(w.Text)}
		if w.Text == "." {
			ways = append(ways, separator+regexp.QuoteMeta(strings.Split(call, separator)[0]))
		}
		if w.Optional {
			ways = append(ways, separator+holes(w.IfUnset), "")
		}
		if w.Text != "" && strings.Trim(w.Text, shell.Hole) == "" {
			ways = append(ways, "")
		}
		if w.Pattern != "" {
			glob := strings.NewReplacer(`\[0-9\]`, "[0-9]", `\*`, "[^/"+separator+"]*", `\?`, ".").Replace(holes(w.Pattern))
			ways = append(ways, "("+separator+glob+")*")
		}
		pattern += "(" + strings.Join(ways, "|") + ")"
	}
	return regexp.MustCompile(pattern + "$").MatchString(call)
}
