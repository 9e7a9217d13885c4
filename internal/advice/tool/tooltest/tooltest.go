// Package tooltest connects a real MCP client to tools behind a real gate.
package tooltest

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/tool"
)

// Connect serves the tools from a new data folder until the test ends.
func Connect(t testing.TB, tools ...tool.Tool) *mcp.ClientSession {
	t.Helper()
	t.Setenv("INTERLOCK_DB", "")
	return ConnectTo(t, tool.Options{Gate: Gate(t, gate.Options{DataDir: t.TempDir()}), Cwd: t.TempDir()}, tools...)
}

// Gate returns a gate that is closed when the test ends.
func Gate(t testing.TB, opts gate.Options) *gate.Gate {
	t.Helper()
	g, err := gate.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := g.Close(); err != nil {
			t.Error(err)
		}
	})
	return g
}

// ConnectTo is Connect for a test that has its own gate and folder.
func ConnectTo(t testing.TB, opts tool.Options, tools ...tool.Tool) *mcp.ClientSession {
	t.Helper()
	server, err := tool.NewServer(opts, tools)
	if err != nil {
		t.Fatal(err)
	}
	near, far := mcp.NewInMemoryTransports()
	served, err := server.Connect(t.Context(), far, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { served.Close() })
	return Client{}.Connect(t, near)
}

// Call calls a tool with arguments written as JSON, and returns the result and its text.
func Call(t testing.TB, session *mcp.ClientSession, name, arguments string) (*mcp.CallToolResult, string) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return result, result.Content[0].(*mcp.TextContent).Text
}

// Confirm returns the confirm argument that redeems the receipt in a reply's text.
func Confirm(t testing.TB, text string) string {
	t.Helper()
	var payload struct {
		Guardrail struct{ Receipt map[string]string }
	}
	if err := json.Unmarshal(Payload(t, text), &payload); err != nil || payload.Guardrail.Receipt == nil {
		t.Fatalf("no receipt (%v) in:\n%s", err, text)
	}
	confirm := payload.Guardrail.Receipt
	delete(confirm, "scope")
	confirm["mode"] = "EXECUTE"
	data, _ := json.Marshal(confirm) // strings always encode
	return string(data)
}
