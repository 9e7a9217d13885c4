// Package testkit gives tests real parts to work on: a scratch home, a git
// repository and the built binary. Nothing in it touches the user's own files.
package testkit

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// MakeHome creates a scratch home at dir and returns the variables that select it.
func MakeHome(dir string) ([]string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	config := "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
	return []string{
		"HOME=" + dir, "USERPROFILE=" + dir, "INTERLOCK_HOME=" + filepath.Join(dir, ".interlock"),
		"GIT_CONFIG_NOSYSTEM=1", "LANG=C.UTF-8",
	}, os.WriteFile(filepath.Join(dir, ".gitconfig"), []byte(config), 0o600)
}

// A Project is a git repository, with one commit, inside a scratch home.
type Project struct {
	Home string
	// Dir is the repository, Home/project.
	Dir string
	// Data is INTERLOCK_HOME.
	Data string
	// Env is a whole environment for child processes.
	Env []string

	t testing.TB
}

// NewProject makes a project on branch main whose commit holds README.md,
// src/app.js, src/util.js and a .gitignore for .env, node_modules and dist.
func NewProject(t testing.TB) *Project {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	home := filepath.Join(root, "home")
	env, err := MakeHome(home)
	if err != nil {
		t.Fatal(err)
	}
	p := &Project{
		Home: home, Dir: filepath.Join(home, "project"), Data: filepath.Join(home, ".interlock"),
		Env: append(env, "PATH="+os.Getenv("PATH")), t: t,
	}
	p.Write(".gitignore", ".env\nnode_modules/\ndist/\n")
	p.Write("README.md", "# project\n")
	p.Write("src/app.js", "let n = 0\n")
	p.Write("src/util.js", "export {}\n")
	p.Git("init", "-q")
	p.Commit("Start")
	return p
}

// Setenv points this process at the project's home until the test ends.
func (p *Project) Setenv() {
	for _, v := range append([]string{"INTERLOCK_DB=", "XDG_CONFIG_HOME=", "XDG_STATE_HOME="}, p.Env...) {
		name, value, _ := strings.Cut(v, "=")
		p.t.Setenv(name, value)
	}
}

// Write creates or replaces the file at name, relative to the repository.
func (p *Project) Write(name, text string) {
	p.t.Helper()
	file := filepath.Join(p.Dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		p.t.Fatal(err)
	}
}

// Command prepares a program to run in the repository with Env.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return cmd
}

// Git runs git in the repository and returns its trimmed output.
func (p *Project) Git(args ...string) string {
	p.t.Helper()
	out, err := p.Command("git", args...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Commit commits everything that is not ignored.
func (p *Project) Commit(message string) {
	p.t.Helper()
	p.Git("add", "-A")
	p.Git("commit", "-qm", message)
}

// Root returns the folder of the module's source.
func Root() string {
	dir := startDir
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// startDir is the folder of the package under test, before any test moved elsewhere.
var startDir, _ = os.Getwd()

// startEnv is the environment before any test changed HOME, which Go's caches hang on.
var startEnv = os.Environ()

// build puts the commands in one folder for each checkout, so that go build
// finds them up to date for every test package after the first.
var build = sync.OnceValues(func() (string, error) {
	sum := sha256.Sum256([]byte(Root()))
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("interlock-test-%d-%x", os.Getuid(), sum[:6]))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	unlock, err := lock(filepath.Join(dir, ".lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	cmd := exec.Command("go", "build", "-o", dir+string(filepath.Separator), "./cmd/...")
	cmd.Dir, cmd.Env = Root(), append([]string{"CGO_ENABLED=0"}, startEnv...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return dir, nil
})

// Binary builds the commands, once, and returns the path of interlock.
func Binary(t testing.TB) string {
	t.Helper()
	dir, err := build()
	if err != nil {
		t.Fatal(err)
	}
	binary, err := exec.LookPath(filepath.Join(dir, "interlock"))
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// Tools returns the folder where .ci/setup/AREA.sh installs what that area's
// integration tests need.
func Tools(area string) string {
	dir := ""
	for _, v := range startEnv {
		if home, ok := strings.CutPrefix(v, "HOME="); ok && dir == "" {
			dir = filepath.Join(home, ".cache", "interlock-test-tools")
		}
		if chosen, ok := strings.CutPrefix(v, "INTERLOCK_TEST_TOOLS="); ok && chosen != "" {
			dir = chosen
		}
	}
	return filepath.Join(dir, area)
}

// Require skips the test, saying what it needs, unless have is true. In CI it
// fails the test instead.
func Require(t testing.TB, have bool, need string) {
	t.Helper()
	switch {
	case have:
	case os.Getenv("CI") != "":
		t.Fatalf("CI must provide %s", need)
	default:
		t.Skipf("needs %s", need)
	}
}
