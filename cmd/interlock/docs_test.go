package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/text/textfile"
	"github.com/interlock/interlock/policy"
)

func page(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(testkit.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return textfile.Decode(data)
}

// blocks returns a page's fenced blocks in one language.
func blocks(t *testing.T, name, language string) (found []string) {
	t.Helper()
	for _, rest := range strings.Split(page(t, name), "```"+language+"\n")[1:] {
		block, _, _ := strings.Cut(rest, "```")
		found = append(found, block)
	}
	if len(found) == 0 {
		t.Fatalf("%s has no %s block", name, language)
	}
	return found
}

func TestReadmeTranscripts(t *testing.T) {
	_, err := exec.LookPath("sh")
	testkit.Require(t, err == nil, "a POSIX shell")
	p := testkit.NewProject(t)
	p.Env = append(p.Env, "PATH="+filepath.Dir(testkit.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, block := range blocks(t, "README.md", "console") {
		for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			got, _ := p.Command("sh", "-c", command).CombinedOutput() // a verdict's status is not 0
			if strings.TrimSpace(string(got)) != strings.TrimSpace(want) {
				t.Errorf("$ %s\n%s\nthe README says:\n%s", command, got, want)
			}
		}
	}
}

func TestReadmeServerEntry(t *testing.T) {
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	if err := json.Unmarshal([]byte(blocks(t, "README.md", "json")[0]), &config); err != nil {
		t.Fatal(err)
	}
	entry := config.MCPServers["interlock"]
	server := testkit.NewProject(t).Command(filepath.Join(filepath.Dir(testkit.Binary(t)), entry.Command), entry.Args...)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "readme"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	listed, err := session.ListTools(t.Context(), nil)
	if err != nil || !slices.ContainsFunc(listed.Tools, func(tool *mcp.Tool) bool { return tool.Name == "assess" }) {
		t.Fatalf("assess is not offered: %v", err)
	}
}

func TestPolicyPageLoads(t *testing.T) {
	for _, block := range blocks(t, "docs/policy.md", "yaml") {
		if _, err := policy.Load(policy.Layer{Name: "docs/policy.md", Text: block}); err != nil {
			t.Errorf("%v\n%s", err, block)
		}
	}
}

func TestLinksResolve(t *testing.T) {
	pages := []string{"README.md", "CONTRIBUTING.md", "SECURITY.md"}
	root := os.DirFS(testkit.Root())
	if err := fs.WalkDir(root, "docs", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".md") {
			pages = append(pages, name)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	link, notInAnchor := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`[^\w -]`)
	for _, name := range pages {
		for _, m := range link.FindAllStringSubmatch(page(t, name), -1) {
			target := name
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(name), m[1])
			}
			if _, err := os.Stat(filepath.Join(testkit.Root(), target)); err != nil {
				t.Errorf("%s links to %s, which is missing", name, m[1])
			} else if m[2] != "" && !slices.ContainsFunc(strings.Split(page(t, target), "\n"), func(line string) bool {
				heading := strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), ""))
				return strings.HasPrefix(line, "#") && strings.ReplaceAll(heading, " ", "-") == m[2]
			}) {
				t.Errorf("%s links to %s#%s, which is no heading", name, m[1], m[2])
			}
		}
	}
}
