package mcp_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	mcpdoor "github.com/interlock/interlock/internal/door/mcp"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/text/canon"
)

// request puts the id last, as the TypeScript SDK does.
func request(id int, members string) string {
	return fmt.Sprintf(`{"method":"tools/call","params":{"name":"assess","arguments":{%s}},"jsonrpc":"2.0","id":%d}`, members, id)
}

// pipeLines runs interlock without arguments, and returns what it wrote, by id.
func pipeLines(t *testing.T, p *testkit.Project, lines ...string) map[string]string {
	t.Helper()
	cmd := p.Command(testkit.Binary(t))
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(lines, "\n")), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	answers := map[string]string{}
	for line := range bytes.Lines(out) {
		if !json.Valid(line) {
			t.Fatalf("not JSON: %s", line)
		}
		answers[string(canon.Member(line, "id"))] += string(line)
	}
	return answers
}

func TestBadLinesAreAnswered(t *testing.T) {
	answers := pipeLines(t, testkit.NewProject(t),
		"\ufeff"+request(1, tenFiles)+"\r", "", "junk", `{"jsonrpc":"2.0","id":2,"method":`, `{"id":3}`, "["+request(0, tenFiles)+"]",
		request(4, `"a":`+strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)),
		request(5, shell(strings.Repeat("x", 20<<20))),
		request(6, tenFiles)+" and more", request(7, "\"signals\":{\"active_goal\":\"\xff\"}"),
		`{"jsonrpc":"2.0","id":8,"method":"tools/call"}`, `{"jsonrpc":"2.0","id":"unasked","result":{}}`,
		request(9, `"signals":{"files_touched":1}`))
	for id, want := range map[string]string{
		"1": "Decision Guardrail: REQUIRE_CONFIRM", "null": "-32700.*\n.*batches", "2": "-32700", "3": "-32600", "4": "depth limit of 200",
		"5": "size limit of 8 MiB", "6": "-32700", "7": "UTF-8", "8": `"error"`, "9": "Guardrail ALLOW",
	} {
		if !regexp.MustCompile(want).MatchString(answers[id]) {
			t.Errorf("answer %s is %.300q, want %q", id, answers[id], want)
		}
	}
	if len(answers) != 10 {
		t.Errorf("%d ids were answered", len(answers))
	}
}

func TestAFloodOfCallsIsAnsweredBeforeTheEnd(t *testing.T) {
	var lines []string
	for id := range 1000 {
		lines = append(lines, request(id, `"signals":{"files_touched":1}`))
	}
	allowed := 0
	for _, answer := range pipeLines(t, testkit.NewProject(t), lines...) {
		allowed += strings.Count(answer, "Guardrail ALLOW")
	}
	if allowed != len(lines) {
		t.Errorf("%d of %d were answered", allowed, len(lines))
	}
}

func TestTheEndOfInputIsNoYes(t *testing.T) {
	p, s := serve(t)
	answers := pipeLines(t, p,
		`{"jsonrpc":"2.0","id":"i","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{"elicitation":{}},"clientInfo":{"name":"t","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`, request(7, tenFiles+","+ask(t, s, tenFiles).confirm()))
	if !strings.Contains(answers["7"], "CONFIRMATION_DECLINED") {
		t.Errorf("got %q", answers)
	}
}

func TestAStoreThatCannotBeOpenedEndsTheServer(t *testing.T) {
	p := testkit.NewProject(t)
	if err := os.MkdirAll(filepath.Join(p.Data, "interlock.db"), 0o700); err != nil {
		t.Fatal(err)
	}
	wantLastLine(t, p.Command(testkit.Binary(t), "serve"), 2, "PERSISTENCE_FAILURE")
}

// listen starts the server on a free loopback port, and returns its URL.
func listen(t testing.TB, p *testkit.Project, flags ...string) string {
	t.Helper()
	cmd := p.Command(testkit.Binary(t), append([]string{"serve", "--http", "127.0.0.1:0"}, flags...)...)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill() // Windows has no other signal
		}
		rest, _ := io.ReadAll(stderr)
		if err := cmd.Wait(); err != nil && runtime.GOOS != "windows" {
			t.Errorf("shutting down: %v\n%s", err, rest)
		}
	})
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	url := regexp.MustCompile(`http://\S+/mcp`).FindString(line)
	if url == "" {
		t.Fatalf("the server said %q", line)
	}
	return url
}

func TestHTTPSeesFilesOnlyWhenLocal(t *testing.T) {
	p := testkit.NewProject(t)
	reset := fmt.Sprintf(`"action":{"kind":"shell","command":"git reset --hard","cwd":%q}`, p.Dir)
	local, remote := listen(t, p), listen(t, p, "--remote")
	for _, version := range versions {
		client := tooltest.Client{Version: version}
		ask(t, client.Connect(t, &mcp.StreamableClientTransport{Endpoint: local}), reset).is("ALLOW")
		s := client.Connect(t, &mcp.StreamableClientTransport{Endpoint: remote})
		ask(t, s, reset, ask(t, s, reset).is("REQUIRE_CONFIRM").confirm()).is("ALLOW")
		ask(t, s, `"action":{"kind":"change","from":"staged"}`).is("REQUIRE_CONFIRM")
		ask(t, s, shell("ls")).is("ALLOW")
	}
}

func TestHTTPElicitationCountsOnlyIfThePolicySaysSo(t *testing.T) {
	for _, optIn := range []bool{false, true} {
		p := testkit.NewProject(t)
		setPolicy(t, p, fmt.Sprintf("confirm: {by: person, http_elicitation: %t}", optIn))
		url := listen(t, p)
		for _, version := range versions {
			user := new(person)
			user.says(yes)
			s := user.client(version).Connect(t, &mcp.StreamableClientTransport{Endpoint: url})
			if r := ask(t, s, tenFiles, ask(t, s, tenFiles).confirm()); optIn {
				r.is("ALLOW").want("+.confirmed_by", "person")
			} else if r.rejected("PERSON_REQUIRED"); user.asked != nil {
				t.Errorf("%s: the person was asked in vain", version)
			}
		}
	}
}

// A slowWriter hands over a line, and returns only when it is told to.
type slowWriter struct {
	lines  chan string
	resume chan struct{}
}

func (w slowWriter) Write(line []byte) (int, error) {
	w.lines <- string(line)
	<-w.resume
	return len(line), nil
}

func TestAnIDIsFreeOnceItsAnswerCanBeRead(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n"
	in, client := io.Pipe()
	out := slowWriter{make(chan string, 2), make(chan struct{})}
	done := make(chan error)
	go func() {
		done <- mcpdoor.ServeLines(t.Context(), mcp.NewServer(&mcp.Implementation{Name: "t"}, nil), in, out)
	}()
	fmt.Fprint(client, ping)
	<-out.lines
	fmt.Fprint(client, ping)
	// A blank line is read only after the ping before it has been admitted.
	admitted := make(chan struct{})
	go func() { fmt.Fprintln(client); close(admitted) }()
	select {
	case <-admitted:
	case <-time.After(5 * time.Second): // a refusal waits for the writer
	}
	close(out.resume)
	if second := <-out.lines; !strings.Contains(second, `"result"`) {
		t.Errorf("the second answer is %s", second)
	}
	client.Close()
	if err := <-done; err != nil {
		t.Error(err)
	}
}

func TestAnyOtherEndIsAnInternalError(t *testing.T) {
	p := testkit.NewProject(t)
	unreadable, err := os.Open(p.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer unreadable.Close()
	cmd := p.Command(testkit.Binary(t), "serve")
	cmd.Stdin = unreadable
	wantLastLine(t, cmd, 1, "INTERNAL_ERROR")
}

func TestTheServerEndsThoughItsClientStopsReading(t *testing.T) {
	in, client := io.Pipe()
	defer client.Close()
	out := slowWriter{make(chan string, 1), make(chan struct{})}
	defer close(out.resume)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- mcpdoor.ServeLines(ctx, mcp.NewServer(&mcp.Implementation{Name: "t"}, nil), in, out) }()
	fmt.Fprintln(client, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
	<-out.lines
	stop()
	select {
	case err := <-done:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(30 * time.Second):
		t.Error("the server is still waiting to write")
	}
}

func wantLastLine(t *testing.T, cmd *exec.Cmd, status int, code string) {
	t.Helper()
	out, _ := cmd.CombinedOutput()
	lines := bytes.Split(bytes.TrimSpace(out), []byte("\n"))
	if got := canon.Member(lines[len(lines)-1], "code"); cmd.ProcessState.ExitCode() != status || string(got) != `"`+code+`"` {
		t.Errorf("status %d after:\n%s", cmd.ProcessState.ExitCode(), out)
	}
}

func TestABareNaNIsNamedOnBothTransports(t *testing.T) {
	p := testkit.NewProject(t)
	sent := request(1, `"signals":{"files_touched":NaN}`)
	response, err := http.Post(listen(t, p), "application/json", strings.NewReader(sent))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	for _, answer := range []string{pipeLines(t, p, sent)["1"], string(body)} {
		if !regexp.MustCompile(`"id":1,.*-32700.*NaN is not a JSON number.*files_touched`).MatchString(answer) {
			t.Errorf("the answer is %s", answer)
		}
	}
}
