// Package proxy puts the gate in front of another MCP server.
//
// It relays the bytes that it is given and parses only a copy, so whatever is
// not a stopped call arrives as it was sent (TestRelayIsTransparent). Beyond that:
//
//   - A tools/call reaches the server only after the gate has durably released
//     it, and at most once (TestCallIsRecordedBeforeItIsForwarded).
//   - A message that parsers could read in two ways never reaches the server
//     (TestAmbiguousMessagesAreRefused, FuzzScreen).
//   - A client sees no tool definition that the gate has not seen (TestPins).
//   - A call that waits for a person holds up nothing else (TestElicitation).
//   - The server's processes end when the proxy does (TestNoChildOutlivesTheProxy).
//
// A stateless client is one of protocol 2026-07-28 or later: it has no handshake, and to
// answer a question it sends its call again. A tool's pin is the definition first seen.
//
// A [session] joins one client to one connection to the server. Clients come in
// through [Proxy.ServeStdio] or a [Handler]; the server is a [child] or a [remote].
package proxy

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/elicit"
	"github.com/interlock/interlock/internal/text/display"
)

// Config says which server to stand in front of.
type Config struct {
	// Name is the server's name in policy, pins and the ledger.
	Name string

	// Command and Env start a server that speaks on stdio.
	Command []string
	Env     []string
	// URL and Header reach one that speaks Streamable HTTP instead.
	URL    *url.URL
	Header http.Header

	Gate *gate.Gate
	// Cwd is the folder that calls are judged in.
	Cwd string
	// Elsewhere says that the server does not see this machine's files.
	Elsewhere bool
	// SendsTo names the server if arguments leave this machine to reach it.
	SendsTo string
	// DataDir is the --data-dir that a person must give to reach this gate, if any.
	DataDir string
	// Timeout is how long the server may stay silent about a request; zero means for ever.
	Timeout time.Duration
	// Log takes diagnostics and the server's standard error. It must be safe for concurrent use.
	Log io.Writer
}

// A Proxy is the state that all clients of one server share.
type Proxy struct {
	Config
	client *http.Client
	rounds elicit.States
	// answerWait is how long the client has to answer a question, unless Timeout is zero.
	answerWait time.Duration
	// prefix starts every id and state that this process makes. It is random
	// because the client or the server may be another proxy.
	prefix string
}

// New returns a proxy. Nothing is started until it has a client.
func New(c Config) *Proxy {
	p := &Proxy{Config: c, answerWait: max(c.Timeout, personWait), prefix: "interlock-" + rand.Text()[:8] + "-"}
	if c.URL != nil {
		p.client = newHTTPClient()
	}
	return p
}

func (p *Proxy) newID() json.RawMessage { return quote(p.prefix + rand.Text()) }

func (p *Proxy) logf(format string, args ...any) {
	fmt.Fprintf(p.Log, "interlock: %s\n", display.Line(p.Name+": "+fmt.Sprintf(format, args...)))
}

// hidden returns the test for tools that the policy hides. Under a broken
// policy none is, but then every call is refused with the reason.
func (p *Proxy) hidden() func(tool string) bool {
	policy, err := p.Gate.Policy(p.Cwd)
	if err != nil {
		p.logf("%v", err)
	}
	return func(tool string) bool { return err == nil && policy.Hidden(p.Name, tool) }
}
