package http

import (
	"bufio"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const testToken = "a-token-for-tests-only"

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// start serves until the test ends or stop is called, and returns the base URL.
func start(t *testing.T, o Options, svc Service) (s *Server, base string, stop func()) {
	t.Helper()
	t.Setenv(TokenVariable, "")
	o.Addr = "0"
	s, err := Listen(o)
	if err != nil {
		t.Fatal(err)
	}
	if svc.MCP == nil {
		svc.MCP = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, err := io.ReadAll(r.Body); err != nil {
				http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
				return
			}
			_, _ = io.WriteString(w, "mcp["+r.Header.Get("Authorization")+"]")
		})
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := s.Serve(ctx, svc); err != nil {
			t.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	t.Cleanup(stop)
	return s, strings.TrimSuffix(s.URL(), "/mcp"), stop
}

func send(t *testing.T, method, url string, body io.Reader, headers ...string) (int, string) {
	t.Helper()
	req, _ := http.NewRequest(method, url, body)
	req.Close = true
	for _, h := range headers {
		name, value, _ := strings.Cut(h, ": ")
		req.Header.Set(name, value)
		if name == "Host" {
			req.Host = value
		}
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text)
}

func TestListenRefuses(t *testing.T) {
	t.Setenv(TokenVariable, "")
	for _, c := range []struct {
		o    Options
		want string
	}{
		{Options{Addr: "0.0.0.0:0"}, "needs a bearer token"},
		{Options{Addr: "[::]:0"}, "needs a bearer token"},
		{Options{Addr: "0", AllowHosts: []string{"gate.example.com"}}, "needs a bearer token"},
		{Options{Addr: "http://localhost:1/"}, "not an address"},
		{Options{Addr: "70000"}, "not an address"},
		{Options{Addr: "0", TLSCert: "cert.pem"}, "go together"},
		{Options{Addr: "0", TLSCert: "none.pem", TLSKey: "none.pem"}, "none.pem"},
		{Options{Addr: "0", TokenFile: writeFile(t, "# old\nshort\n")}, "line 2"},
		{Options{Addr: "0", TokenFile: writeFile(t, "\n")}, "holds no token"},
		{Options{Addr: "0", AllowOrigins: []string{"*"}}, "not an origin"},
		{Options{Addr: "0", MaxConns: -1}, "negative"},
	} {
		_, err := Listen(c.o)
		if _, ok := errors.AsType[*OptionError](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want an option error with %q", c.o, err, c.want)
		}
	}
}

func TestAddressAndRemoteness(t *testing.T) {
	t.Setenv(TokenVariable, testToken)
	for _, c := range []struct {
		o                Options
		loopback, remote bool
	}{
		{Options{Addr: "8750"}, true, false},
		{Options{Addr: ":8750"}, true, false},
		{Options{Addr: "8750", Remote: true}, true, true},
		{Options{Addr: "8750", AllowHosts: []string{"gate.example.com"}}, true, true},
		{Options{Addr: "0.0.0.0:8750"}, false, true},
	} {
		s, addr, err := configure(c.o)
		if err != nil {
			t.Fatal(err)
		}
		if addr.IP.IsLoopback() != c.loopback || s.Remote() != c.remote || s.access.knownHost("192.0.2.7:8750") == c.loopback {
			t.Errorf("%+v: address %v, remote %v", c.o, addr, s.Remote())
		}
	}
}

func TestAccess(t *testing.T) {
	_, base, _ := start(t, Options{
		TokenFile:    writeFile(t, "\ufeff# rotating\r\nthe-previous-test-token\r\n"+testToken+"\r\n"),
		AllowHosts:   []string{"Gate.example.com"},
		AllowOrigins: []string{"https://app.example.com/"},
		MaxBody:      100,
	}, Service{})
	auth := "Authorization: Bearer " + testToken
	for _, c := range []struct {
		method, path string
		headers      []string
		want         int
	}{
		{"POST", "/mcp", []string{auth}, 200},
		{"POST", "/", []string{"Authorization: bearer the-previous-test-token"}, 200},
		{"POST", "/mcp", nil, 401},
		{"POST", "/mcp", []string{auth + "x"}, 401},
		{"POST", "/mcp", []string{"Authorization: Basic " + testToken}, 401},
		{"POST", "/mcp", []string{auth, "Host: evil.example.com"}, 403},
		{"POST", "/mcp", []string{auth, "Host: localhost.evil.example.com"}, 403},
		{"POST", "/mcp", []string{auth, "Host: gate.example.com:443"}, 200},
		{"POST", "/mcp", []string{auth, "Origin: https://evil.example.com"}, 403},
		{"POST", "/mcp", []string{auth, "Origin: http://localhost:1"}, 403},
		{"POST", "/mcp", []string{auth, "Origin: null"}, 403},
		{"POST", "/mcp", []string{auth, "Origin: " + base}, 200},
		{"POST", "/mcp", []string{auth, "Origin: https://app.example.com"}, 200},
		{"OPTIONS", "/mcp", []string{"Origin: https://app.example.com"}, 204},
		{"GET", "/healthz", nil, 200},
		{"GET", "/metrics", nil, 401},
		{"POST", "/approve", []string{auth}, 404},
	} {
		got, body := send(t, c.method, base+c.path, nil, c.headers...)
		if got != c.want {
			t.Errorf("%s %s %q: status %d, want %d", c.method, c.path, c.headers, got, c.want)
		}
		if reached := c.method == "POST" && c.want == 200; reached != (body == "mcp[]") {
			t.Errorf("%s %s %q: body %q", c.method, c.path, c.headers, body)
		}
	}
	big := strings.Repeat("x", 101)
	for _, body := range []io.Reader{strings.NewReader(big), io.MultiReader(strings.NewReader(big))} {
		if got, _ := send(t, "POST", base+"/mcp", body, auth); got != 413 {
			t.Errorf("a large %T: status %d", body, got)
		}
	}
}

// stall opens a connection, and sends it the start of a request.
func stall(t *testing.T, base, sent string) net.Conn {
	t.Helper()
	c, err := net.Dial("tcp", strings.TrimPrefix(base, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	_, _ = io.WriteString(c, sent) // a failure shows in what is read
	return c
}

const requestStart = "POST /mcp HTTP/1.1\r\nHost: localhost\r\n"

func TestConnectionLimit(t *testing.T) {
	_, base, _ := start(t, Options{MaxConns: 1}, Service{})
	held := stall(t, base, requestStart+"\r\n")
	if _, err := held.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if got, body := send(t, "POST", base+"/mcp", nil); got != 503 || !strings.Contains(body, "--max-conns") {
		t.Errorf("over the limit: %d %q", got, body)
	}
	held.Close()
	for range 500 {
		time.Sleep(10 * time.Millisecond)
		if got, _ := send(t, "POST", base+"/mcp", nil); got == http.StatusOK {
			return
		}
	}
	t.Error("a closed connection did not free its place")
}

func TestConnectionsWithoutATokenTakeNoPlace(t *testing.T) {
	_, base, _ := start(t, Options{MaxConns: 1, TokenFile: writeFile(t, testToken)}, Service{})
	oldest := stall(t, base, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n") // answered, and then idle
	if _, err := oldest.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	noBody := stall(t, base, requestStart+"Content-Length: 100\r\n\r\n")
	if status, _ := bufio.NewReader(noBody).ReadString('\n'); !strings.Contains(status, "401") {
		t.Errorf("a request whose body never comes got %q", status)
	}
	for range minStrangers {
		stall(t, base, requestStart)
	}
	if got, body := send(t, "POST", base+"/mcp", nil, "Authorization: Bearer "+testToken); got != http.StatusOK {
		t.Errorf("a client with the token got %d %q", got, body)
	}
	_ = oldest.SetReadDeadline(time.Now().Add(idleTimeout / 4))
	if _, err := io.ReadAll(oldest); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the oldest stranger was not closed to make room")
	}
}

func TestHealthAndMetrics(t *testing.T) {
	s, base, _ := start(t, Options{}, Service{Health: func(context.Context) error { return errors.New("/secret/path is full") }})
	if got, body := send(t, "GET", base+"/healthz", nil); got != 503 || strings.Contains(body, "secret") {
		t.Errorf("health: %d %q", got, body)
	}
	s.Metrics().Decision("ALLOW", 2*time.Millisecond)
	s.Metrics().Decision("BLOCK", time.Minute)
	_, text := send(t, "GET", base+"/metrics", nil)
	for _, want := range []string{
		`interlock_decisions_total{verdict="ALLOW"} 1`,
		`interlock_decision_seconds_bucket{le="0.001"} 0`,
		`interlock_decision_seconds_bucket{le="5"} 1`,
		`interlock_decision_seconds_bucket{le="+Inf"} 2`,
		`interlock_decision_seconds_sum 60.002`,
		`interlock_http_requests_total{code="503"} 1`,
	} {
		if !strings.Contains(text, want+"\n") {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}

func TestShutdownFinishesCallsAndEndsStreams(t *testing.T) {
	arrived, streamEnded := make(chan bool), make(chan bool)
	_, base, stop := start(t, Options{}, Service{MCP: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived <- true
		if r.Method == http.MethodGet {
			<-r.Context().Done()
			close(streamEnded)
			return
		}
		<-streamEnded
		if r.Context().Err() == nil {
			_, _ = io.WriteString(w, "finished")
		}
	})})
	bodies := make(chan string)
	for _, method := range []string{"GET", "POST"} {
		go func() { _, body := send(t, method, base+"/mcp", nil); bodies <- body }()
		<-arrived
	}
	stop()
	if got := <-bodies + <-bodies; got != "finished" {
		t.Errorf("the running call answered %q", got)
	}
}

func TestTLS(t *testing.T) {
	issuer := httptest.NewTLSServer(nil) // only for its certificate and a client that trusts it
	defer issuer.Close()
	cert := issuer.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(cert.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	_, base, _ := start(t, Options{
		TLSCert: writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]}))),
		TLSKey:  writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))),
	}, Service{})
	resp, err := issuer.Client().Get(base + "/healthz")
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK || resp.TLS == nil {
		t.Errorf("status %d, TLS %v", resp.StatusCode, resp.TLS)
	}
}
