package proxy

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

// helpers are the programs that this test binary can be, by its first argument.
var helpers = map[string]func(args []string){"bridge": bridge}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && helpers[os.Args[1]] != nil {
		helpers[os.Args[1]](os.Args[2:])
		return
	}
	os.Exit(m.Run())
}

func helper(name string, args ...string) []string {
	self, _ := os.Executable()
	return append([]string{self, name}, args...)
}

// bridge is a server process that hands its input and output to the test. It
// fails if the test hangs up first.
func bridge(args []string) {
	conn, err := net.Dial("tcp", args[0])
	if err != nil {
		panic(err)
	}
	go func() { _, _ = io.Copy(conn, os.Stdin); os.Exit(0) }()
	_, _ = io.Copy(os.Stdout, conn)
	fmt.Fprintln(os.Stderr, "panic: the server's last words")
	os.Exit(7)
}

const testPolicy = `
hide: ["db/secret_*"]
rules:
  - id: test.risky
    server: [db]
    tool: [run]
    arguments: {job: ["risky*"]}
    message: the job is risky
    instead: a safe job
  - id: test.never
    tool: [never]
    verdict: block
    message: never this
`

const runTool = `{"name":"run","description":"Runs a job","inputSchema":{"type":"object"}}`

// A peer is one end of a line protocol, driven by the test.
type peer struct {
	t     testing.TB
	w     io.WriteCloser
	lines chan string
}

// newPeer reads lines from r, except those that handled takes.
func newPeer(t testing.TB, r io.Reader, w io.WriteCloser, handled func(*peer, string) bool) *peer {
	p := &peer{t: t, w: w, lines: make(chan string, 1000)}
	go func() {
		defer close(p.lines)
		for br := bufio.NewReader(r); ; {
			line, err := br.ReadString('\n')
			if err != nil {
				return
			}
			if line = strings.TrimSuffix(line, "\n"); handled == nil || !handled(p, line) {
				p.lines <- line
			}
		}
	}()
	return p
}

func (p *peer) say(line string) { _, _ = io.WriteString(p.w, line+"\n") }

func (p *peer) answer(request, result string) {
	p.say(string(resultResponse([]byte(at(request, "id")), []byte(result))))
}

// hear returns the next line, which must contain all of wants.
func (p *peer) hear(wants ...string) string {
	p.t.Helper()
	select {
	case line, ok := <-p.lines:
		if !ok {
			p.t.Fatalf("the output ended before a line with %q", wants)
		}
		contains(p.t, line, wants...)
		return line
	case <-time.After(15 * time.Second):
		p.t.Fatalf("no line with %q", wants)
		return ""
	}
}

func (p *peer) hearExactly(want string) {
	p.t.Helper()
	if got := p.hear(); got != want {
		p.t.Fatalf("\n got %s\nwant %s", got, want)
	}
}

func contains(t testing.TB, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Fatalf("no %q in: %.2000s", want, got)
		}
	}
}

// at returns the raw JSON at a path in a line.
func at(line string, path ...string) string {
	value := []byte(line)
	for _, key := range path {
		value = canon.Member(value, key)
	}
	return string(value)
}

func call(id int, tool, job string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"job":%q}}}`, id, tool, job)
}

func withParam(line, key, value string) string {
	return string(canon.With([]byte(line), "params", canon.With([]byte(at(line, "params")), key, []byte(value))))
}

// stateless makes a request one of the version that has no handshake.
func stateless(line, capabilities string) string {
	return withParam(line, "_meta", fmt.Sprintf(`{%q:%q,%q:%s}`, metaVersion, statelessVersion, metaCapabilities, capabilities))
}

type syncBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (s *syncBuffer) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.Write(p)
}

func (s *syncBuffer) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.String()
}

// A rig is a real gate and a real server process, with the test playing the server.
type rig struct {
	t        testing.TB
	project  *testkit.Project
	config   Config
	log      syncBuffer
	listener net.Listener

	mu    sync.Mutex
	tools string // the answer to the proxy's own tools/list

	client, server *peer
	served         chan error
	answerWait     time.Duration // if set, replaces the proxy's
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t, project: testkit.NewProject(t), tools: runTool}
	r.project.Setenv()
	r.setPolicy("")
	g, err := gate.New(gate.Options{DataDir: r.project.Data})
	must(t, err)
	r.listener, err = net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { r.listener.Close(); g.Close() })
	r.config = Config{
		Name: "db", Command: helper("bridge", r.listener.Addr().String()), Gate: g,
		Cwd: filepath.ToSlash(r.project.Dir), Timeout: time.Minute, Log: &r.log,
	}
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) setPolicy(extra string) { r.project.Write("../.interlock/policy.yaml", testPolicy+extra) }

// byHand, given to setTools, leaves the proxy's own tools/list for the test to answer.
const byHand = "by hand"

func (r *rig) setTools(tools string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tools = tools
}

// accept waits for the next server process.
func (r *rig) accept() *peer {
	r.t.Helper()
	must(r.t, r.listener.(*net.TCPListener).SetDeadline(time.Now().Add(30*time.Second)))
	conn, err := r.listener.Accept()
	must(r.t, err)
	return newPeer(r.t, conn, conn, func(p *peer, line string) bool {
		own := at(line, "method") == `"tools/list"` && at(line, "params", "_meta", "client") == ""
		r.mu.Lock()
		defer r.mu.Unlock()
		if own = own && r.tools != byHand; own {
			p.answer(line, `{"tools":[`+r.tools+`]}`)
		}
		return own
	})
}

// stdio starts a proxy for a client on stdio.
func (r *rig) stdio() *rig {
	in, toProxy := io.Pipe()
	fromProxy, out := io.Pipe()
	ctx, cancel := context.WithCancel(context.Background())
	served, done := make(chan error, 1), make(chan struct{})
	go func() {
		defer close(done)
		p := New(r.config)
		p.answerWait = cmp.Or(r.answerWait, p.answerWait)
		served <- p.ServeStdio(ctx, in, out)
		out.Close()
	}()
	r.t.Cleanup(func() { cancel(); <-done; toProxy.Close() })
	r.client, r.served = newPeer(r.t, fromProxy, toProxy, nil), served
	if r.config.URL == nil {
		r.server = r.accept()
	}
	return r
}

func initialize(capabilities string) string {
	return `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":` + capabilities + `,"clientInfo":{"name":"tester","version":"1"}}}`
}

const welcome = `{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"s","version":"1"}}`

func (r *rig) handshake(capabilities string) *rig {
	r.t.Helper()
	r.client.say(initialize(capabilities))
	r.server.answer(r.server.hear(`"initialize"`), welcome)
	r.client.hear(welcome)
	return r
}

// passes checks that a request reaches the server as it is, and its answer the client.
func (r *rig) passes(request string) {
	r.t.Helper()
	r.client.say(request)
	r.server.hearExactly(request)
	r.server.answer(request, `{"content":[]}`)
	r.client.hear(`"id":`+at(request, "id"), `{"content":[]}`)
}

// quiet checks that neither side has been sent anything unread.
func (r *rig) quiet() {
	r.t.Helper()
	r.passes(`{"jsonrpc":"2.0","id":"quiet","method":"ping"}`)
}

// list has the client list the tools, and returns what it sees.
func (r *rig) list(result string) string {
	r.t.Helper()
	r.client.say(`{"jsonrpc":"2.0","id":"list","method":"tools/list","params":{"_meta":{"client":true}}}`)
	r.server.answer(r.server.hear("tools/list"), result)
	return r.client.hear(`"list"`)
}

func (r *rig) waiting(reply string) gate.Waiting {
	r.t.Helper()
	id := regexp.MustCompile("interlock approve (gr_[0-9a-f]+)").FindStringSubmatch(reply)
	if id == nil {
		r.t.Fatalf("no request to approve in %s", reply)
	}
	w, err := r.config.Gate.Review(context.Background(), id[1])
	must(r.t, err)
	return w
}

func (r *rig) approve(reply string) {
	r.t.Helper()
	_, err := r.config.Gate.Approve(context.Background(), r.waiting(reply))
	must(r.t, err)
}

// recorded returns the ledger's entries of one kind, as "verdict", "code" or "how".
func (r *rig) recorded(event ledger.Event) string {
	r.t.Helper()
	s, err := store.Of(context.Background(), r.config.Gate)
	must(r.t, err)
	var got []string
	must(r.t, s.Read(context.Background(), func(tx *store.Tx) error {
		return tx.Entries(store.Filter{Event: event}, func(row store.Row) error {
			got = append(got, strings.Trim(row.Verdict+":"+row.Code+":"+row.How, ":"))
			return nil
		})
	}))
	return strings.Join(got, " ")
}

// records waits for the entries of one kind, some of which are written late, to be want.
func (r *rig) records(event ledger.Event, want string) {
	r.t.Helper()
	if !eventually(func() bool { return r.recorded(event) == want }) {
		r.t.Fatalf("%s: got %q, want %q", event, r.recorded(event), want)
	}
}

func eventually(ok func() bool) bool {
	for deadline := time.Now().Add(15 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if ok() {
			return true
		}
	}
	return false
}

func decode[T any](t testing.TB, raw string) (v T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(raw), &v))
	return v
}
