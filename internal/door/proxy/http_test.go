package proxy

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

// overHTTP starts a proxy for HTTP clients, and returns its address.
func (r *rig) overHTTP(maxSessions int) string {
	h := New(r.config).Handler(maxSessions)
	server := httptest.NewServer(h)
	r.t.Cleanup(func() { h.Close(); server.Close() })
	return server.URL
}

// upstream points the proxy at an HTTP server.
func (r *rig) upstream(h http.Handler) *httptest.Server {
	server := httptest.NewServer(h)
	r.t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	r.config.URL, _ = url.Parse(server.URL + "/mcp?key=hush")
	return server
}

// fetch starts an HTTP request. The first line heard is the status and session
// id, and each later one is a message.
func fetch(ctx context.Context, t testing.TB, method, address, body string, headers ...string) *peer {
	p := &peer{t: t, lines: make(chan string, 100)}
	req, _ := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if version := canon.Text([]byte(at(body, "params", "_meta", metaVersion))); version != "" {
		m, _ := parseMessage([]byte(body))
		req.Header.Set(headerVersion, version)
		setMirrors(req.Header, messageMirrors(m))
	}
	for _, h := range headers {
		name, value, _ := strings.Cut(h, ": ")
		req.Header.Set(name, value)
	}
	go func() {
		defer close(p.lines)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return
		}
		defer resp.Body.Close()
		p.lines <- fmt.Sprint(resp.StatusCode, " ", resp.Header.Get(headerSession))
		_ = readResponse(resp, &eventStream{}, func(data []byte) { p.lines <- string(data) })
	}()
	return p
}

func (r *rig) post(address, body string, headers ...string) *peer {
	return fetch(r.t.Context(), r.t, http.MethodPost, address, body, headers...)
}

// session opens one, and returns its header and its server.
func (r *rig) session(address, capabilities string) (string, *peer) {
	r.t.Helper()
	client := r.post(address, initialize(capabilities))
	server := r.accept()
	server.answer(server.hear("initialize"), welcome)
	id := strings.TrimPrefix(client.hear("200"), "200 ")
	client.hear(welcome)
	return headerSession + ": " + id, server
}

func TestHTTPSessions(t *testing.T) {
	r := newRig(t)
	address := r.overHTTP(2)
	one, server := r.session(address, "{}")
	two, other := r.session(address, "{}")

	// Each session has a server of its own, and a request's messages use its stream.
	client := r.post(address, strings.ReplaceAll(call(1, "run", "a"), ",", ",\n"), one)
	running := server.hear(`"id":1, "method"`)
	server.say(`{"jsonrpc":"2.0","id":9,"method":"roots/list"}`)
	client.hear("200")
	client.hear("roots/list")
	r.post(address, `{"jsonrpc":"2.0","id":9,"result":{}}`, one).hear("202")
	server.hear(`"id":9`)
	server.say(`{"jsonrpc":"2.0","method":"notifications/resources/list_changed"}`)
	server.answer(running, `{"n":9007199254740993}`)
	client.hear("9007199254740993")
	events := fetch(t.Context(), t, http.MethodGet, address, "", one)
	events.hear("200")
	events.hear("list_changed")

	for line := range ambiguous {
		r.post(address, line, one).hear("400")
	}
	r.post(address, `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"run"}}`, one).hear("400")
	r.post(address, call(1, "run", "a"), one, "Content-Type: text/plain").hear("415")
	r.post(address, call(1, "run", "a"), one, headerVersion+": 1900-01-01").hear("400")
	r.post(address, call(1, "run", "a"), headerSession+": guess").hear("404")

	// At the limit an idle session makes room, and a busy one does not.
	three, _ := r.session(address, "{}")
	r.post(address, call(1, "run", "a"), two).hear("404")
	if line, open := <-other.lines; open {
		t.Errorf("the other session's server got %s", line)
	}
	fetch(t.Context(), t, http.MethodGet, address, "", three).hear("200")
	r.post(address, initialize("{}")).hear("503")

	fetch(t.Context(), t, http.MethodDelete, address, "", one).hear("204")
	if line, open := <-server.lines; open {
		t.Errorf("the server got %s", line)
	}
}

func TestABrokenStreamCanBeResumed(t *testing.T) {
	r := newRig(t)
	address := r.overHTTP(1)
	session, server := r.session(address, "{}")
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	client := fetch(ctx, t, http.MethodPost, address, call(1, "run", "a"), session)
	running := server.hear("tools/call")
	client.hear("200")
	for _, data := range []string{"one", "two"} {
		server.say(`{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"` + data + `"}}`)
		client.hear(data)
	}
	hangUp()

	client = fetch(t.Context(), t, http.MethodGet, address, "", session, "Last-Event-ID: 1-1")
	client.hear("200")
	client.hear("two")
	server.answer(running, `{"late":true}`)
	client.hear("late")
	fetch(t.Context(), t, http.MethodGet, address, "", session, "Last-Event-ID: 9-0").hear("400")
}

func TestElicitationOverHTTPNeedsThePolicy(t *testing.T) {
	r := newRig(t)
	address := r.overHTTP(1)
	session, server := r.session(address, canElicit)
	client := r.post(address, call(1, "run", "risky"), session)
	client.hear("200")
	client.hear(`"isError":true`, "on the gate's machine")

	r.setPolicy("confirm: {http_elicitation: true}\n")
	client = r.post(address, call(2, "run", "risky"), session)
	client.hear("200")
	r.post(address, string(resultResponse([]byte(at(client.hear("elicitation/create"), "id")), []byte(yes))), session).hear("202")
	server.hearExactly(call(2, "run", "risky"))
}

func TestStatelessCallersShareOneServer(t *testing.T) {
	r := newRig(t)
	r.setTools(`{"name":"run","inputSchema":{"properties":{"job":{"type":"string","x-mcp-header":"Job"}}}}`)
	address := r.overHTTP(1)
	// Both callers use the same id and progress token.
	body := func(job string) string {
		line := stateless(call(1, "run", job), "{}")
		return withParam(line, "_meta", string(canon.With([]byte(at(line, "params", "_meta")), "progressToken", []byte(`"p"`))))
	}
	first := r.post(address, body("a"), "Mcp-Param-Job: a")
	server := r.accept()
	a := server.hear(`"job":"a"`)
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	second := fetch(ctx, t, http.MethodPost, address, body("é"), "Mcp-Param-Job: =?base64?w6k=?=")
	b := server.hear(`"job":"é"`)

	server.say(`{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"whose?"}}`)
	server.say(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":` + at(b, "params", "_meta", "progressToken") + `}}`)
	server.answer(a, `{"for":"a"}`)
	first.hear("200")
	first.hearExactly(`{"jsonrpc":"2.0","id":1,"result":{"for":"a"}}`)
	second.hear("200")
	second.hear(`"progressToken":"p"`)
	hangUp()
	server.hear(methodCancelled, `"requestId":`+at(b, "id"))

	for _, lie := range []string{"Mcp-Name: never", "Mcp-Method: ping", "Mcp-Param-Job: risky", "Mcp-Protocol-Version: 2025-11-25"} {
		client := r.post(address, body("a"), "Mcp-Param-Job: a", lie)
		client.hear("400")
		client.hear("-32020")
	}

	broken := r.post(address, body("a"), "Mcp-Param-Job: a")
	server.answer(server.hear(`"job":"a"`), "NaN")
	broken.hear("200")
	broken.hear("not an MCP message")
	server.hear(methodCancelled)

	// The server starts again after it dies.
	client := r.post(address, body("a"), "Mcp-Param-Job: a")
	server.hear(`"job":"a"`)
	server.w.Close()
	client.hear("200")
	client.hear("exit status 7")
	r.post(address, body("c"), "Mcp-Param-Job: c")
	r.accept().hear(`"job":"c"`)
}

// TestSDKBothEnds has the official Go client call the official Go server over
// HTTP, in the version with sessions and in the one without.
func TestSDKBothEnds(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		t.Run(fmt.Sprint("stateless=", stateless), func(t *testing.T) {
			r := newRig(t)
			r.setPolicy("confirm: {http_elicitation: true}\n")
			var ran, asked atomic.Int32
			server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
			server.AddTool(&mcp.Tool{Name: "run", InputSchema: decode[map[string]any](t, `{"type":"object","properties":{"job":{"type":"string","x-mcp-header":"Job"}}}`)},
				func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
					ran.Add(1)
					return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: req.Extra.Header.Get("X-Key")}}}, nil
				})
			r.upstream(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless}))
			r.config.Header = http.Header{"X-Key": {"held by the gate"}}

			client := mcp.NewClient(&mcp.Implementation{Name: "c"}, &mcp.ClientOptions{
				ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": asked.Add(1) == 1}}, nil
				},
			})
			session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: r.overHTTP(1)}, nil)
			must(t, err)
			defer session.Close()
			if version := session.InitializeResult().ProtocolVersion; (version >= statelessVersion) != stateless {
				t.Errorf("settled on version %s", version)
			}
			_, err = session.ListTools(t.Context(), nil)
			must(t, err)
			for i, job := range []string{"safe ü", "risky", "risky"} {
				result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "run", Arguments: map[string]any{"job": job}})
				must(t, err)
				if got := result.Content[0].(*mcp.TextContent).Text; result.IsError != (i == 2) || (got == "held by the gate") == (i == 2) {
					t.Errorf("call %d: %s", i, got)
				}
			}
			if ran.Load() != 2 || asked.Load() != 2 {
				t.Errorf("ran %d times and asked %d times", ran.Load(), asked.Load())
			}
		})
	}
}

func TestRemoteFailures(t *testing.T) {
	r := newRig(t)
	var elsewhere atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { elsewhere.Add(1) }))
	defer other.Close()
	server := r.upstream(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		switch canon.Text([]byte(at(string(body), "method"))) {
		case "login":
			http.Error(w, "who?", http.StatusUnauthorized)
		case "moved":
			http.Redirect(w, req, other.URL, http.StatusTemporaryRedirect)
		case "page":
			fmt.Fprint(w, "<html>hello</html>")
		case "refuse":
			http.Error(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"theirs"}}`, http.StatusBadRequest)
		default:
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "data: {\"jsonrpc\":")
		}
	}))
	r.stdio()
	for method, want := range map[string]string{
		"login": "--bearer-env", "moved": "redirects", "page": "hello", "refuse": `"code":-32000`, "cut": "without an answer",
	} {
		r.client.say(`{"jsonrpc":"2.0","id":1,"method":"` + method + `"}`)
		r.client.hear(`"id":1`, `"error"`, want)
	}
	server.Close()
	r.client.say(call(2, "run", "a"))
	if reply := r.client.hear("connection to 127.0.0.1", "did not run"); strings.Contains(reply, "hush") || elsewhere.Load() != 0 {
		t.Errorf("%s, and %d requests went elsewhere", reply, elsewhere.Load())
	}
	r.records(ledger.OutcomeRecorded, "failed")
}

func TestRemoteResumesAndRenews(t *testing.T) {
	r := newRig(t)
	var session, calls, deleted atomic.Int32
	r.upstream(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		data, _ := io.ReadAll(req.Body)
		method, id := canon.Text([]byte(at(string(data), "method"))), []byte(at(string(data), "id"))
		w.Header().Set("Content-Type", "text/event-stream")
		switch {
		case method == methodInitialize:
			w.Header().Set(headerSession, fmt.Sprint(session.Add(1)))
			fmt.Fprintf(w, "data: %s\r\n\r\n", resultResponse(id, []byte(welcome)))
		case req.Header.Get(headerSession) != fmt.Sprint(session.Load()) || req.Header.Get(headerVersion) != "2025-11-25":
			w.WriteHeader(http.StatusNotFound)
		case req.Method == http.MethodDelete:
			deleted.Add(1)
		case method == methodCall:
			calls.Add(1)
			fmt.Fprint(w, "id: e1\nretry: 1\ndata:\n\n")
		case req.Header.Get("Last-Event-Id") == "e1":
			fmt.Fprint(w, ": comment\nevent: other\ndata: x\n\ndata: {\"jsonrpc\":\"2.0\",\"id\":1,\ndata: \"result\":{}}\n\n")
		case len(id) == 0:
			w.WriteHeader(http.StatusAccepted)
		default:
			fmt.Fprintf(w, "data: %s\n\n", resultResponse(id, []byte(`{"tools":[]}`)))
		}
	}))
	r.stdio().client.say(initialize("{}") + "\n" + call(1, "run", "a"))
	r.client.hear(welcome)
	r.client.hearExactly(`{"jsonrpc":"2.0","id":1, "result":{}}`)

	session.Add(1)
	r.client.say(call(2, "run", "a"))
	r.client.hear(`"id":2`, "repeat the call", "did not run")
	session.Add(1)
	r.client.say(`{"jsonrpc":"2.0","id":3,"method":"prompts/list"}`)
	r.client.hear(`"id":3`, `"result"`)
	r.client.w.Close()
	must(t, <-r.served)
	if calls.Load() != 1 || deleted.Load() != 1 {
		t.Errorf("%d calls, %d sessions ended", calls.Load(), deleted.Load())
	}
}
