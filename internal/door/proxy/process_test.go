//go:build unix

package proxy

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/testkit/terminal"
	"github.com/interlock/interlock/ledger"
)

func init() {
	// stubborn ignores its input and every polite signal. Its connection closes when it dies.
	helpers["stubborn"] = func(args []string) {
		signal.Ignore(syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
		conn, err := net.Dial("tcp", args[0])
		if err != nil {
			panic(err)
		}
		fmt.Fprintln(conn, strings.Join(os.Environ(), " "))
		_, _ = io.Copy(io.Discard, conn)
	}
}

// spawn starts a program, and returns it with a peer on its standard input and output.
func spawn(t testing.TB, cmd *exec.Cmd) *peer {
	t.Helper()
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Signal(syscall.SIGTERM); _ = cmd.Wait() })
	return newPeer(t, out, in, nil)
}

func (r *rig) binary(args ...string) *exec.Cmd {
	cmd := r.project.Command(testkit.Binary(r.t), args...)
	cmd.Stderr, cmd.WaitDelay = &r.log, time.Second
	return cmd
}

// listening waits for the address that a command with --http prints.
func (r *rig) listening() (address string) {
	r.t.Helper()
	if !eventually(func() bool {
		address = regexp.MustCompile(`http://\S+/mcp`).FindString(r.log.String())
		return address != ""
	}) {
		r.t.Fatalf("not listening: %s", r.log.String())
	}
	return address
}

func TestNoChildOutlivesTheProxy(t *testing.T) {
	r := newRig(t)
	var servers []*peer
	for _, end := range []syscall.Signal{0, syscall.SIGTERM, syscall.SIGKILL} {
		// The shell stays, as npx does, so the server is a grandchild.
		cmd := r.binary(append([]string{"proxy", "--", "/bin/sh", "-c", `"$@"; exit`, "sh"}, helper("stubborn", r.listener.Addr().String())...)...)
		cmd.Env = append(cmd.Env, "INTERLOCK_HTTP_TOKEN=not-for-the-server", "DATABASE_URL=for-the-server")
		client := spawn(t, cmd)
		server := r.accept()
		if env := server.hear("DATABASE_URL=for-the-server"); strings.Contains(env, "not-for-the-server") {
			t.Error("the server was given the proxy's token")
		}
		if servers = append(servers, server); end == 0 {
			client.w.Close()
		} else {
			must(t, cmd.Process.Signal(end))
		}
	}
	for i, server := range servers {
		select {
		case <-server.lines:
		case <-time.After(30 * time.Second):
			server.w.Close()
			t.Errorf("server %d is still running", i)
		}
	}
}

func TestTheProxyEndsThoughItsClientStopsReading(t *testing.T) {
	r := newRig(t)
	cmd := r.binary(append([]string{"proxy", "--name", "db", "--"}, r.config.Command...)...)
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	server := r.accept()
	fmt.Fprintln(in, call(1, "run", "a"))
	server.answer(server.hear("tools/call"), `{"more than a pipe holds":"`+strings.Repeat("x", 1<<20)+`"}`)
	_, err = out.Read(make([]byte, 1))
	must(t, err)

	must(t, cmd.Process.Signal(syscall.SIGTERM))
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	must(t, cmd.Wait())
	r.records(ledger.OutcomeRecorded, "succeeded")
}

func TestACrashLeavesTheOutcomeUnknown(t *testing.T) {
	r := newRig(t)
	start := func() *exec.Cmd {
		cmd := r.binary(append([]string{"proxy", "--name", "db", "--"}, r.config.Command...)...)
		r.client, r.server = spawn(t, cmd), r.accept()
		return cmd
	}
	cmd := start()
	r.client.say(call(1, "run", "risky"))
	r.approve(r.client.hear("REQUIRE_CONFIRM"))
	r.client.say(call(2, "run", "risky"))
	r.server.hear(`"id":2`)
	must(t, cmd.Process.Kill())

	start()
	r.quiet()
	r.client.say(call(2, "run", "risky"))
	r.client.hear("REQUIRE_CONFIRM")
	r.records(ledger.OutcomeRecorded, "")
	log, err := r.binary("log").Output()
	must(t, err)
	contains(t, string(log), "unknown")
}

func TestAPersonAtATerminal(t *testing.T) {
	r := newRig(t).stdio()
	answer := func(key string, shown string, args ...string) {
		t.Helper()
		person := terminal.Start(t, r.project.Command(testkit.Binary(t), args...))
		person.Expect(shown, "[y/n")
		person.Type(key)
		if status := person.Wait(); (status == 0) != (key == "y") {
			t.Fatalf("exit status %d:\n%s", status, person.Screen())
		}
	}
	drop := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"query","arguments":{"sql":"DROP TABLE users"}}}`
	r.client.say(drop)
	answer("y", "DROP TABLE users", "approve", r.waiting(r.client.hear("REQUIRE_CONFIRM")).ID)
	r.passes(drop)

	r.list(`{"tools":[` + strings.Replace(runTool, "a job", `any job\u202e`, 1) + `]}`)
	listing, err := r.binary("pins").Output()
	must(t, err)
	if contains(t, string(listing), "changed  db/run", "any job"); strings.Contains(string(listing), "\u202e") {
		t.Errorf("a direction mark reached the terminal: %q", listing)
	}
	if r.binary("pins", "accept", "db").Run() == nil {
		t.Fatal("accepted without a terminal")
	}
	answer("n", "any job", "pins", "accept", "db")
	r.client.say(call(2, "run", "a"))
	r.client.hear("REQUIRE_CONFIRM")
	answer("y", "any job", "pins", "accept", "db", "run")
	r.passes(call(3, "run", "a"))
	r.records(ledger.ToolAccepted, "terminal")
	must(t, r.binary("ledger", "verify").Run())
}

func TestService(t *testing.T) {
	r := newRig(t)
	const auth = "Authorization: Bearer a-token-for-tests-only"
	cmd := r.binary(append([]string{"proxy", "--name", "db", "--http", "0", "--"}, r.config.Command...)...)
	cmd.Env = append(cmd.Env, "INTERLOCK_HTTP_TOKEN=a-token-for-tests-only")
	spawn(t, cmd)
	address := r.listening()
	body := stateless(call(1, "run", "a"), "{}")
	r.post(address, body).hear("401")
	client := r.post(address, body, auth)
	server := r.accept()
	running := server.hear("tools/call")

	get := func(path string, headers ...string) *peer {
		return fetch(t.Context(), t, http.MethodGet, strings.Replace(address, "/mcp", path, 1), "", headers...)
	}
	get("/healthz").hear("200")
	metrics := get("/metrics", auth)
	metrics.hear("200")
	metrics.hear(`interlock_decisions_total{verdict="ALLOW"} 1`)

	// A running call finishes, and its outcome is kept, though the proxy is stopping.
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	if !eventually(func() bool { _, open := <-get("/healthz").lines; return !open }) {
		t.Fatal("still accepting")
	}
	server.answer(running, `{"content":[]}`)
	client.hear("200")
	client.hear(`"content"`)
	must(t, cmd.Wait())
	r.records(ledger.OutcomeRecorded, "succeeded")
}
