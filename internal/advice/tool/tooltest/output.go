package tooltest

import (
	"encoding/json"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// CheckOutput fails the test unless the structured content of a result fits the
// output schema that the tool lists, as strict clients require.
func CheckOutput(t testing.TB, session *mcp.ClientSession, name string, result *mcp.CallToolResult) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("the output of %s: %v", name, err)
		}
	}
	for listed, err := range session.Tools(t.Context(), nil) {
		must(err)
		if listed.Name != name {
			continue
		}
		text, err := json.Marshal(listed.OutputSchema)
		must(err)
		var schema jsonschema.Schema
		must(json.Unmarshal(text, &schema))
		resolved, err := schema.Resolve(nil)
		must(err)
		must(resolved.Validate(result.StructuredContent))
		return
	}
	t.Fatalf("%s is not listed", name)
}
