package facts

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

var errOutput = fmt.Errorf("git's answer is larger than %d MiB", maxOutput>>20)

// A call is one run of git.
type call struct {
	args  []string
	dir   string // the repository's root if empty
	env   []string
	stdin string
}

// git runs a command that reads no file of the work tree.
func (r *repository) git(args ...string) (string, error) { return r.run(call{args: args}) }

// inspect runs a command that reads files of the work tree, which git would
// pass through the filters that the repository names.
func (r *repository) inspect(c call) (string, error) {
	config, err := r.config()
	if err != nil {
		return "", err
	}
	// Unlike -c, the environment can carry a filter whose name has "=" in it.
	n := 0
	for _, filter := range config.filters {
		for _, setting := range [][2]string{{"clean", ""}, {"smudge", ""}, {"process", ""}, {"required", "false"}} {
			c.env = append(c.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s.%s", n, filter, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, setting[1]))
			if !strings.Contains(filter, "=") { // git before 2.31 reads only this form
				c.args = append([]string{"-c", filter + "." + setting[0] + "=" + setting[1]}, c.args...)
			}
			n++
		}
	}
	c.env = append(c.env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", n))
	return r.run(c)
}

// GitCommand prepares git to run on one repository, with no hook, monitor, pager or
// network. Filters are not switched off, so it must not read files of the work tree.
func GitCommand(ctx context.Context, gitDir string, args ...string) *exec.Cmd {
	quiet := []string{"--no-pager", "--no-optional-locks", "--git-dir=" + gitDir, "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(quiet, args...)...)
	cmd.Env, cmd.WaitDelay = gitEnvironment(), time.Second
	return cmd
}

func (r *repository) run(c call) (string, error) {
	if r.root != "" {
		c.args = append([]string{"--work-tree=" + r.root}, c.args...)
	}
	cmd := GitCommand(r.look.ctx, r.gitDir, c.args...)
	cmd.Dir = cmp.Or(c.dir, r.root, r.gitDir)
	cmd.Env = append(cmd.Env, c.env...)
	if home := r.look.env.Home; home != "" && runtime.GOOS != "windows" {
		cmd.Env = append(cmd.Env, "HOME="+home)
	}
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	var (
		stdout boundedText
		stderr bytes.Buffer
	)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	switch {
	case err == nil && !strings.Contains(stderr.String(), "could not open directory"):
		return stdout.text.String(), nil
	case r.look.expired() != nil:
		return "", r.look.expired()
	case stdout.full:
		return "", errOutput
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not on the PATH")
	case stderr.Len() > 0:
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		fatal := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "fatal: ") }))
		return "", errors.New("git says: " + strings.TrimPrefix(lines[fatal], "fatal: "))
	case cmd.ProcessState != nil && cmd.ProcessState.ExitCode() == 1:
		return "", nil // how config and rev-parse say that there is no such thing
	}
	return "", fmt.Errorf("git: %w", err)
}

// gitEnvironment is ours, less whatever would point git at another repository,
// change how it reads pathspecs, or have it write, fetch or run something.
func gitEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(v), "=")
		return strings.HasPrefix(name, "GIT_") &&
			name != "GIT_CONFIG_GLOBAL" && name != "GIT_CONFIG_SYSTEM" && name != "GIT_CONFIG_NOSYSTEM"
	})
	return append(env, "LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0",
		"GIT_FLUSH=0", "GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0")
}

type boundedText struct {
	text strings.Builder
	full bool
}

func (b *boundedText) Write(p []byte) (int, error) {
	if b.full = b.text.Len()+len(p) > maxOutput; b.full {
		return 0, errOutput
	}
	b.text.Grow(len(p)) // doubles, where Write alone would grow by a quarter
	return b.text.Write(p)
}

// records splits output in which each record ends in sep.
func records(out, sep string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, sep), sep)
}
