package mcp_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/testkit"
)

// fromHome starts the server in the home folder, for a client that has these roots.
//
//nolint:staticcheck // Hosts still offer roots.
func fromHome(t *testing.T, p *testkit.Project, folders string, roots ...string) (*mcp.ClientSession, func(string)) {
	cmd := p.Command(testkit.Binary(t), "serve")
	cmd.Dir, cmd.Env = p.Home, append(cmd.Env, "WORKSPACE_FOLDER_PATHS="+folders)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	open := func(dir string) {
		client.AddRoots(&mcp.Root{URI: (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}).String()})
	}
	for _, dir := range roots {
		open(dir)
	}
	s, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, &mcp.ClientSessionOptions{ProtocolVersion: "2025-06-18"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s, open
}

func TestAServerStartedInTheHomeFolderFindsTheProject(t *testing.T) {
	p, other := testkit.NewProject(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(p.Dir, "thesis.md"), []byte("a year of work\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	sees := func(s *mcp.ClientSession, action string) {
		t.Helper()
		ask(t, s, action).is("REQUIRE_CONFIRM").says("thesis.md").want("+.note", "")
	}
	blind := func(s *mcp.ClientSession) {
		t.Helper()
		r := ask(t, s, shell("git clean -fd")).is("REQUIRE_CONFIRM")
		if last := r.Content[len(r.Content)-1].(*mcp.TextContent).Text; !strings.Contains(last, "cannot see") || r.get("+.note") != last {
			t.Errorf("it does not say that it cannot see: %s", last)
		}
	}

	s, _ := fromHome(t, p, other, p.Dir) // roots come before the variable
	sees(s, shell("git clean -fd"))
	s, _ = fromHome(t, p, p.Dir)
	sees(s, shell("git clean -fd"))
	s, _ = fromHome(t, p, other+","+p.Dir)
	blind(s)

	s, open := fromHome(t, p, "")
	blind(s)
	ask(t, s, shell("rm thesis.md")).is("REQUIRE_CONFIRM")
	ask(t, s, shell("rm -rf ~")).is("BLOCK")
	ask(t, s, shell("ls")).is("ALLOW")
	ask(t, s, tenFiles).want("+.note", "")
	sees(s, fmt.Sprintf(`"action":{"kind":"shell","command":"git clean -fd","cwd":%q}`, p.Dir))
	open(p.Dir)
	sees(s, shell("git clean -fd"))
}
