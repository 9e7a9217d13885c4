//go:build integration

package release

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/text/canon"
)

func connect(t *testing.T, server *exec.Cmd) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func TestUseSmoke(t *testing.T) {
	bin, unpacked := fromArchive(t)
	t.Run("confirm once", func(t *testing.T) { newUser(t, bin).confirmOnce(filepath.Join(unpacked, "schema")) })
	t.Run("pre-commit", func(t *testing.T) { newUser(t, bin).gateCommits() })
	t.Run("CI", func(t *testing.T) { newUser(t, bin).gatePullRequests() })
}

func (u user) confirmOnce(schemas string) {
	fits := func(schema string, data []byte) {
		u.t.Helper()
		compiled := must(jsonschema.NewCompiler().Compile(filepath.Join(schemas, schema+".schema.json")))
		if err := compiled.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(data)))); err != nil {
			u.t.Error(err)
		}
	}
	session := connect(u.t, u.program("interlock"))
	assess := func(confirm, want string) string {
		u.t.Helper()
		result, text := tooltest.Call(u.t, session, "assess", fmt.Sprintf(`{"action":{"kind":"shell","command":"git reset --hard","cwd":%q}%s}`, u.Dir, confirm))
		got := must(json.Marshal(result.StructuredContent))
		if !bytes.Contains(got, []byte(want)) {
			u.t.Fatalf("no %s in %s", want, got)
		}
		if confirm == "" {
			fits("receipt", canon.Member(canon.Member(got, "guardrail"), "receipt"))
		}
		return text
	}
	u.Write("src/app.js", "an hour of work\n")
	fits("decision", []byte(run(u.t, 3, u.program("interlock", "check", "--json", "git reset --hard"))))
	confirm := `,"confirm":` + tooltest.Confirm(u.t, assess("", `"action":"REQUIRE_CONFIRM"`))
	assess(confirm, `"confirmed":true`)
	assess(confirm, `"rejected":true`)
	run(u.t, 0, u.program("interlock", "ledger", "verify"))
}

const leak = "const token = 'ghp_" + "R8kQ2mZx7LpW4vNc9TbY3hJd6FsA1uEgK5oX'\n"

func (u user) gateCommits() {
	hook := filepath.Join(u.Dir, ".git", "hooks", "pre-commit")
	if err := errors.Join(os.MkdirAll(filepath.Dir(hook), 0o755), os.WriteFile(hook, []byte(recipe(u.t, "exec interlock check")), 0o755)); err != nil {
		u.t.Fatal(err)
	}
	u.Write("src/app.js", "a small fix\n")
	u.expect(0, "ALLOW", u.Command("git", "commit", "-am", "Fix"))
	// With -a, git stages into an index of its own and names it in GIT_INDEX_FILE.
	u.Write("src/app.js", leak)
	u.expect(1, "src/app.js", u.Command("git", "commit", "-am", "Leak"))
	u.Git("add", "-A")
	u.expect(1, "src/app.js", u.Command("git", "commit", "-m", "Leak"))
	run(u.t, 0, u.Command("git", "commit", "--no-verify", "-m", "Leak"))
}

func (u user) gatePullRequests() {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(recipe(u.t, "pull_request")), &workflow); err != nil {
		u.t.Fatal(err)
	}
	job := func(base, confirmed string) *exec.Cmd {
		cmd := u.Command("sh", "-c", workflow.Jobs["interlock"].Steps[1].Run)
		cmd.Env = append(cmd.Env, "BASE="+base, "CONFIRMED="+confirmed, "TMPDIR="+u.Home)
		return cmd
	}
	base := u.Git("rev-parse", "HEAD")
	u.Write("src/app.js", "a small fix\n")
	u.Commit("Fix")
	u.expect(0, "ALLOW", job(base, "false"))
	u.Write("src/util.js", leak)
	u.Commit("Leak")
	u.expect(3, "src/util.js", job(base, "false"))
	u.expect(0, "REQUIRE_CONFIRM", job(base, "true"))
	u.expect(128, "fatal", job("no-such-commit", "true"))
	for i := range 100 {
		u.Write(fmt.Sprintf("src/part%d.js", i), strings.Repeat("a line\n", 100))
	}
	u.Commit("Rewrite everything")
	u.expect(4, "BLOCK", job(base, "true"))
}
