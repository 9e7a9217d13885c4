package tooltest

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/testkit"
)

// A Client says how a test's client behaves. The zero value speaks the newest
// protocol version and cannot ask a person.
type Client struct {
	Version string
	Options *mcp.ClientOptions
}

// Serve starts the built `interlock serve` in the project, until the test ends.
func (c Client) Serve(t testing.TB, p *testkit.Project, flags ...string) *mcp.ClientSession {
	t.Helper()
	cmd := p.Command(testkit.Binary(t), append([]string{"serve"}, flags...)...)
	cmd.Stderr = os.Stderr
	return c.Connect(t, &mcp.CommandTransport{Command: cmd})
}

// Connect opens a session that is closed when the test ends.
func (c Client) Connect(t testing.TB, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, c.Options).
		Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: c.Version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// Payload finds the JSON in a reply's text as a text-only client does: after the
// last marker, or else from the first brace.
func Payload(t testing.TB, text string) json.RawMessage {
	t.Helper()
	rest := text[max(strings.LastIndex(text, "Full decision payload:"), 0):]
	payload := json.RawMessage(rest[max(strings.Index(rest, "{"), 0):])
	if !json.Valid(payload) {
		t.Fatalf("no payload in:\n%s", text)
	}
	return payload
}
