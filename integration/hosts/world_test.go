//go:build integration && linux

// These tests drive the real coding agents against a mock model.
//
// They run in a network namespace that has only loopback. Each host gets a scratch home,
// a bare environment, dummy keys and an unprivileged user.
package hosts_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/testkit/terminal"
)

const (
	// isolated holds, once inside the namespace, a folder that every user can read.
	isolated = "INTERLOCK_TEST_ISOLATED"
	nobody   = 65534
	patience = 3 * time.Minute
)

func TestMain(m *testing.M) {
	if os.Getenv(isolated) == "" {
		if status, ran := runIsolated(); ran {
			os.Exit(status)
		}
	}
	os.Exit(m.Run())
}

// runIsolated runs this test binary again in new namespaces, if the hosts and unshare are there.
func runIsolated() (status int, ran bool) {
	shared, err := os.MkdirTemp("", "interlock-hosts")
	if err != nil || os.Chmod(shared, 0o755) != nil {
		return 0, false
	}
	defer os.Remove(shared)
	flags := []string{"--net", "--mount"}
	if os.Getuid() != 0 {
		flags = append(flags, "--map-current-user", "--keep-caps")
	}
	// The mount lets an unprivileged user run what is installed in a private home.
	const enter = `ip link set lo up && mount --bind "$0" "$` + isolated + `" && exec "$@"`
	within := func(argv ...string) *exec.Cmd {
		cmd := exec.Command("unshare", append(append(flags, "sh", "-c", enter, testkit.Tools("hosts")), argv...)...)
		cmd.Env = append(os.Environ(), isolated+"="+shared)
		return cmd
	}
	if within("test", "-f", filepath.Join(shared, "installed")).Run() != nil {
		return 0, false
	}
	cmd := within(os.Args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode(), true
}

// A world is one user's machine: a home, a project, interlock, one host and its model.
type world struct {
	*testkit.Project
	t         *testing.T
	agent     agent
	model     *model
	url       string
	interlock string
}

func newWorld(t *testing.T, a agent) *world {
	testkit.Require(t, os.Getenv(isolated) != "", "the hosts from .ci/setup/hosts.sh, and `unshare --net`")
	w := &world{Project: testkit.NewProject(t), t: t, agent: a, model: &model{make(chan turn), make(chan struct{})}}
	server := httptest.NewServer(w.model)
	t.Cleanup(server.Close)
	t.Cleanup(func() { close(w.model.done) })
	w.url = server.URL

	// The awkward folder name tries each host's handling of our quoting.
	bin := filepath.Join(w.Home, "dev's tools")
	w.interlock = filepath.Join(bin, "interlock")
	built, _ := filepath.Glob(testkit.Binary(t) + "*")
	w.put(map[string]string{"dev's tools/.keep": "", "tmp/.keep": ""})
	if out, err := exec.Command("cp", append(built, bin)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	node, err := exec.LookPath("node")
	w.check(err)
	w.Env = []string{
		"HOME=" + w.Home, "PATH=" + filepath.Dir(node) + ":/usr/bin:/bin", "SHELL=/bin/bash", "TERM=xterm-256color",
		"LANG=C.UTF-8", "TMPDIR=" + filepath.Join(w.Home, "tmp"),
	}
	w.put(a.files)
	for _, dir := range []string{filepath.Dir(w.Home), filepath.Dir(filepath.Dir(w.Home))} {
		w.check(os.Chmod(dir, 0o755))
	}
	return w
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// put writes files, named from the home, as the user.
func (w *world) put(files map[string]string) {
	for name, content := range files {
		w.Write(filepath.Join("..", name), strings.ReplaceAll(content, "$URL", w.url))
	}
	if os.Getuid() == 0 {
		w.check(filepath.WalkDir(w.Home, func(path string, _ fs.DirEntry, _ error) error {
			if err := os.Lchown(path, nobody, nobody); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return nil
		}))
	}
}

func (w *world) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.Dir, name))
	return string(data)
}

func (w *world) exists(name string) bool {
	_, err := os.Stat(filepath.Join(w.Dir, name))
	return err == nil
}

func (w *world) command(program string, args ...string) *exec.Cmd {
	cmd := w.Command(program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	if os.Getuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// run runs interlock, which must succeed.
func (w *world) run(args ...string) string {
	w.t.Helper()
	out, err := w.command(w.interlock, args...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("interlock %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

// A process is a running program and what it has printed.
type process struct {
	t        *testing.T
	terminal *os.File
	exited   chan struct{}
	err      error

	mu     sync.Mutex
	output bytes.Buffer
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(b)
}

func (p *process) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (w *world) spawn(cmd *exec.Cmd, atTerminal bool) *process {
	p := &process{t: w.t, exited: make(chan struct{})}
	if atTerminal {
		var err error
		p.terminal, err = pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 160})
		w.check(err)
		w.t.Cleanup(func() { p.terminal.Close() })
		go func() { _, _ = io.Copy(p, p.terminal) }()
	} else {
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p, p, time.Second
		w.check(cmd.Start())
	}
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	w.t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		<-p.exited
	})
	return p
}

// answer waits for a prompt at the terminal, and types.
func (p *process) answer(prompt, keys string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(p.String(), prompt); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%q did not appear in:\n%s", prompt, p)
		}
	}
	time.Sleep(time.Second) // prompts ignore keys that were typed before they could be read
	fmt.Fprint(p.terminal, keys)
}

func (p *process) wait() {
	p.t.Helper()
	select {
	case <-p.exited:
		if p.err != nil && !errors.Is(p.err, exec.ErrWaitDelay) {
			p.t.Fatalf("%v:\n%s", p.err, p)
		}
	case <-time.After(patience):
		p.t.Fatalf("still running:\n%s", p)
	}
}

// approve is the person, answering yes at a terminal.
func (w *world) approve(shown string) {
	w.t.Helper()
	s := terminal.Start(w.t, w.command(w.interlock, "approve"))
	s.Expect(shown)
	s.Expect("[y/n] ")
	s.Type("y")
	if status := s.Wait(); status != 0 {
		w.t.Fatalf("approve exited with %d", status)
	}
}

// A conversation is a running host, with the test as its model.
type conversation struct {
	*process
	model *model
	turn  turn
	last  toolCall
}

func installed() string { return filepath.Join(os.Getenv(isolated), "node_modules") }

// start runs the host.
func (w *world) start(args []string, atTerminal bool) *process {
	cmd := w.command(filepath.Join(installed(), w.agent.program))
	for _, arg := range args {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, "$URL", w.url))
	}
	for _, v := range w.agent.env {
		cmd.Env = append(cmd.Env, strings.ReplaceAll(v, "$URL", w.url))
	}
	return w.spawn(cmd, atTerminal)
}

func (w *world) converse(args []string, atTerminal bool) *conversation {
	w.t.Helper()
	c := &conversation{process: w.start(args, atTerminal), model: w.model, last: w.agent.last}
	c.result()
	return c
}

// result waits for the host to report on the last call.
func (c *conversation) result() string {
	c.t.Helper()
	select {
	case c.turn = <-c.model.turns:
	case <-c.exited:
		c.t.Fatalf("the host ended early (%v):\n%s", c.err, c)
	case <-time.After(patience):
		c.t.Fatalf("the host did not call the model:\n%s", c)
	}
	return c.turn.result
}

func (c *conversation) do(call toolCall) string {
	c.t.Helper()
	c.turn.next <- call
	return c.result()
}

func (c *conversation) end() {
	c.t.Helper()
	c.turn.next <- c.last
	c.wait()
}
