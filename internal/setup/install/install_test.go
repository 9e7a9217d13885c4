package install

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/confedit"
)

const program = "/opt/it's here/interlock"

func named(name string) *host.Host {
	h, _ := host.Parse(name)
	return h
}

func installer(t *testing.T, files map[string]string) *Installer {
	t.Helper()
	home := t.TempDir()
	in := &Installer{
		Places:  host.Places{Home: home, Project: filepath.Join(home, "project"), Getenv: func(string) string { return "" }},
		Program: program, HookProgram: program, BackupDir: filepath.Join(home, "backups"),
	}
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o640); err != nil {
			t.Fatal(err)
		}
	}
	return in
}

// files returns what is in the home, without the backups.
func files(t *testing.T, in *Installer) map[string]string {
	t.Helper()
	all := map[string]string{}
	home := os.DirFS(in.Places.Home)
	err := fs.WalkDir(home, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.HasSuffix(name, backupSuffix) {
			return err
		}
		content, err := fs.ReadFile(home, name)
		all[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func everyHost(t *testing.T, do func(*host.Host) Report) (changed bool, notes string) {
	t.Helper()
	for _, h := range host.All() {
		r := do(h)
		for _, f := range r.Files {
			if f.Err != nil {
				t.Fatalf("%s: %v", f.Path, f.Err)
			}
		}
		changed, notes = changed || r.Changed(), notes+strings.Join(r.Notes, "\n")
	}
	return changed, notes
}

func wantFiles(t *testing.T, got, want map[string]string) {
	t.Helper()
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if content, ok := got[name]; content != want[name] || !ok {
			t.Fatalf("%s is\n%s\nwant\n%s", name, content, want[name])
		}
	}
}

func livedIn() map[string]string {
	return map[string]string{
		".claude/settings.json": "\ufeff{\r\n\t// mine\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [\r\n\t\t\t{\"matcher\": \"Bash\", \"hooks\": [{\"type\": \"command\", \"command\": \"echo interlock hook claude\"}]},\r\n\t\t],\r\n\t},\r\n}\r\n",
		".claude.json": `{
  "userID": 12345678901234567890,
  "mcpServers": {
    "web": {
      "type": "http",
      "url": "https://example.com/mcp",
      "headers": {
        "Authorization": "Bearer ${TOKEN}"
      }
    },
    "login": {"type": "http", "url": "https://example.com/oauth"},
    "old": {"type": "sse", "url": "http://localhost:1/events"}
  },
  "projects": {"/elsewhere": {"mcpServers": {"bare": {"command": "serve-things"}}}}
}`,
		".codex/hooks.json": `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"lint"}]}]}}`,
		".codex/config.toml": `model = "m" # chosen

[mcp_servers.db]
command = "npx"
args = [
  "-y", # no questions
  "db-server",
]

[mcp_servers.web]
url = "https://example.com/mcp"
bearer_token_env_var = "TOKEN"

[mcp_servers.web.http_headers]
X-Team = "core"
`,
		".copilot/mcp-config.json":        `{"mcpServers": {"db": {"type": "local", "command": "db", "args": ["--", "x"], "tools": ["*"]}}}`,
		".cursor/hooks.json":              "{\n  \"version\": 1,\n  \"hooks\": {\n    \"afterFileEdit\": [{\"command\": \"format\"}]\n  }\n}\n",
		".cursor/mcp.json":                `{"mcpServers": {"near": {"url": "http://127.0.0.1:1/mcp"}}}`,
		".gemini/settings.json":           "{\n  /* theme */\n  \"ui\": {},\n  \"mcpServers\": {\"web\": {\"httpUrl\": \"https://example.com\", \"headers\": {\"X-Key\": \"$KEY\"}}}\n}\n",
		".config/opencode/opencode.jsonc": `{"mcp": {"db": {"type": "local", "command": ["db", /* safe */ "-r"]}, "web": {"type": "remote", "url": "http://localhost:1"}}}`,
	}
}

func TestUninstallRestoresEveryByte(t *testing.T) {
	for name, before := range map[string]map[string]string{"a new home": {}, "a lived-in home": livedIn()} {
		for _, scope := range []host.Scope{host.User, host.Project} {
			t.Run(name, func(t *testing.T) {
				in := installer(t, before)
				in.Scope, in.Wrap, in.DataDir = scope, true, "/data dir"
				everyHost(t, in.Install)
				for _, h := range host.All() {
					if in.Places.HookFile(h, scope).Path == "" {
						continue
					}
					hooks, err := in.Places.InstalledHooks(h, scope)
					if err != nil || len(hooks) != len(h.Hooks.Events) || hooks[0].Program() != program {
						t.Errorf("%s has the hooks %+v (%v)", h, hooks, err)
					}
					listed := len(in.Places.ServerFiles(h, scope)) > 0
					if servers, err := in.Places.Servers(h); err != nil || listed && !slices.ContainsFunc(servers, host.Server.Ours) {
						t.Errorf("%s has the servers %+v (%v)", h, servers, err)
					}
				}
				installed := files(t, in)
				if changed, _ := everyHost(t, in.Install); changed {
					t.Error("the second install reported a change")
				}
				wantFiles(t, files(t, in), installed)
				everyHost(t, in.Uninstall)
				wantFiles(t, files(t, in), before)
			})
		}
	}
}

// tree lists all that is in the home, folders and backups included.
func tree(t *testing.T, in *Installer) (names []string) {
	t.Helper()
	if err := fs.WalkDir(os.DirFS(in.Places.Home), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return names
}

func TestUninstallLeavesNothingThatInstallMade(t *testing.T) {
	for _, scope := range []host.Scope{host.User, host.Project} {
		for _, programs := range [][]string{{program}, {program, "/moved/interlock"}} {
			in := installer(t, map[string]string{"project/README": ""})
			in.Scope, in.BackupDir = scope, t.TempDir()
			before := tree(t, in)
			for _, in.Program = range programs {
				in.HookProgram = in.Program
				everyHost(t, in.Install)
			}
			everyHost(t, in.Uninstall)
			if got := tree(t, in); !slices.Equal(got, before) {
				t.Errorf("scope %d, after installing %q: the home holds %q", scope, programs, got)
			}
		}
	}
}

func TestUninstallKeepsWhatInstallDidNotMake(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix permissions")
	}
	in := installer(t, map[string]string{".gemini/settings.json": "", ".claude.json": "{}"})
	at := func(name string) string { return filepath.Join(in.Places.Home, name) }
	in.Places.Getenv = func(name string) string { return map[string]string{"CODEX_HOME": at("named") + "/"}[name] }
	if err := errors.Join(os.Mkdir(at("named"), 0o700), os.Mkdir(at(".cursor"), 0o700), os.Chmod(at(".cursor"), 0o755),
		os.Mkdir(at("dotfiles"), 0o700), os.Symlink("dotfiles", at(".copilot"))); err != nil {
		t.Fatal(err)
	}
	everyHost(t, in.Install)
	if err := os.WriteFile(at(".claude/history"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	everyHost(t, in.Uninstall)
	got := slices.DeleteFunc(tree(t, in), func(name string) bool { return strings.HasSuffix(name, backupSuffix) })
	want := []string{".", ".claude", ".claude/history", ".claude.json", ".copilot", ".cursor", ".gemini", ".gemini/settings.json", "dotfiles", "named"}
	if !slices.Equal(got, want) {
		t.Errorf("the home holds %q, want %q", got, want)
	}
}

func TestOnlyGoRunIsTemporary(t *testing.T) {
	for program, want := range map[string]bool{
		"/tmp/go-build2718/b001/exe/interlock":          true,
		"/home/dev/.cache/go-build/3f/3f9a-d/interlock": true,
		"/home/dev/go-builds/bin/interlock":             false,
		"/home/dev/cargo-build/interlock":               false,
	} {
		if temporary(program) != want {
			t.Errorf("temporary(%s) is not %t", program, want)
		}
	}
}

func TestWrap(t *testing.T) {
	in := installer(t, livedIn())
	in.Wrap = true
	_, notes := everyHost(t, in.Install)
	got := map[string]string{}
	for _, h := range host.All() {
		servers, _ := in.Places.Servers(h)
		for _, s := range servers {
			if s.Wrapped() {
				got[h.Name+"/"+s.Name] = strings.Join(s.Command[2:], " ")
			}
		}
	}
	wantFiles(t, got, map[string]string{
		"claude/web":   "--name web --url https://example.com/mcp --header-env Authorization=INTERLOCK_HEADER_1",
		"codex/db":     "--name db -- npx -y db-server",
		"codex/web":    "--name web --url https://example.com/mcp --header-env X-Team=INTERLOCK_HEADER_1 --bearer-env TOKEN",
		"copilot/db":   "--name db -- db -- x",
		"cursor/near":  "--name near --url http://127.0.0.1:1/mcp",
		"gemini/web":   "--name web --url https://example.com --header-env X-Key=INTERLOCK_HEADER_1",
		"opencode/db":  "--name db -- db -r",
		"opencode/web": "--name web --url http://localhost:1",
	})
	for name, want := range map[string]string{
		".claude.json":       `"INTERLOCK_HEADER_1": "Bearer ${TOKEN}"`,
		".codex/config.toml": `env_vars = ["TOKEN"]`,
	} {
		if !strings.Contains(files(t, in)[name], want) {
			t.Errorf("%s lacks %s", name, want)
		}
	}
	if !strings.Contains(files(t, in)[".claude.json"], `"bare", "--", "serve-things"`) {
		t.Errorf("a server of one project is not wrapped:\n%s", files(t, in)[".claude.json"])
	}
	for _, want := range []string{`"login" is not wrapped`, `"old" is not wrapped`} {
		if !strings.Contains(notes, want) {
			t.Errorf("the notes lack %s:\n%s", want, notes)
		}
	}
}

func TestAMovedBinaryIsUpdatedInPlace(t *testing.T) {
	in := installer(t, map[string]string{
		".codex/hooks.json":  `{"hooks":{"PreToolUse":[{"hooks":[{"command":"interlock hook codex"}]},{"hooks":[{"command":"lint"}]},{"matcher":"Bash","hooks":[{"command":"/old/interlock-hook hook codex"}]}]}}`,
		".codex/config.toml": "[mcp_servers.guard]\ncommand = '/old/interlock'\nargs = ['serve', '--data-dir', '/old', '--tools', 'gate']\nstartup_timeout_sec = 5\n",
	})
	in.Install(named("codex"))
	hooks, _ := in.Places.InstalledHooks(named("codex"), host.User)
	if len(hooks) != 3 || hooks[0].Program() != program || !slices.Equal(hooks[0].At, confedit.Path{"hooks", "PreToolUse", "0", "hooks", "0"}) {
		t.Errorf("the hooks are %+v", hooks)
	}
	want := "[mcp_servers.guard]\ncommand = \"" + program + "\"\nargs = [\"serve\", \"--hooked\", \"--tools\", \"gate\"]\nstartup_timeout_sec = 5\n"
	if got := files(t, in)[".codex/config.toml"]; got != want {
		t.Errorf("config.toml is\n%s", got)
	}
}

func TestFilesThatAreNotOursToChangeAreLeftAlone(t *testing.T) {
	before := map[string]string{
		".claude/settings.json":                 `{"hooks": `,
		".codex/hooks.json":                     `{"hooks": []}`,
		".cursor/hooks.json":                    `{"hooks": {"preToolUse": "x"}}`,
		".gemini/settings.json":                 `[]`,
		".config/opencode/plugins/interlock.js": "export default {}",
	}
	in := installer(t, before)
	for _, h := range []*host.Host{named("claude"), named("codex"), named("cursor"), named("gemini"), named("opencode")} {
		if r := in.Install(h); len(r.Files) != 1 || r.Files[0].Err == nil {
			t.Errorf("%s: %+v", h, r)
		}
		in.Uninstall(h)
	}
	wantFiles(t, files(t, in), before)
}

func TestAnotherServerOfOurNameStays(t *testing.T) {
	const theirs = `{"mcpServers": {"interlock": {"command": "door-locks"}}}`
	in := installer(t, map[string]string{".cursor/mcp.json": theirs})
	if r := in.Install(named("cursor")); len(r.Notes) != 1 {
		t.Errorf("the notes are %q", r.Notes)
	}
	in.Uninstall(named("cursor"))
	wantFiles(t, files(t, in), map[string]string{".cursor/mcp.json": theirs})
}

func TestOpenCodeTwosNestedServers(t *testing.T) {
	in := installer(t, map[string]string{".config/opencode/opencode.json": `{"mcp": {"servers": {"db": {"type": "local", "command": ["db"], "disabled": true}}}}`})
	in.Install(named("opencode"))
	servers, _ := in.Places.Servers(named("opencode"))
	if len(servers) != 2 || !servers[0].Disabled || !slices.Equal(servers[1].At, confedit.Path{"mcp", "servers", "interlock"}) {
		t.Errorf("the servers are %+v", servers)
	}
}

func TestLinksPermissionsAndBackups(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix permissions")
	}
	const before = `{"theme": "dark"}`
	in := installer(t, map[string]string{"dotfiles/gemini.json": before, ".gemini/other": ""})
	link := in.Places.HookFile(named("gemini"), host.User).Path
	if err := os.Symlink("../dotfiles/gemini.json", link); err != nil {
		t.Fatal(err)
	}
	r := in.Install(named("gemini"))
	if _, err := os.Readlink(link); err != nil || !strings.Contains(files(t, in)["dotfiles/gemini.json"], "BeforeTool") {
		t.Errorf("the link was not written through: %v", err)
	}
	if backup, err := os.ReadFile(r.Files[0].Backup); string(backup) != before {
		t.Errorf("the backup holds %q (%v)", backup, err)
	}
	for _, path := range []string{link, r.Files[0].Backup} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o640 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestAnAgentMayAddHooksButNotLoosenThem(t *testing.T) {
	in := installer(t, nil)
	in.ByAgent, in.DataDir = true, filepath.FromSlash("/it's data")
	everyHost(t, in.Install)
	everyHost(t, in.Install)
	installed := files(t, in)
	refused := func(h *host.Host) {
		t.Helper()
		if r := in.Install(h); len(r.Files) != 1 || r.Files[0].Err == nil {
			t.Errorf("%s, with %q: %+v", h, in.DataDir, r)
		}
	}
	in.SayAllow = true
	refused(named("cursor"))
	in.SayAllow = false
	for _, in.DataDir = range []string{"", "/other"} {
		for _, h := range host.All() {
			refused(h)
		}
	}
	wantFiles(t, files(t, in), installed)
	in.ByAgent = false
	if changed, _ := everyHost(t, in.Install); !changed {
		t.Error("a person could not change the data folder")
	}
}

func TestDryRunWritesNothing(t *testing.T) {
	in := installer(t, livedIn())
	in.DryRun, in.Wrap = true, true
	if changed, _ := everyHost(t, in.Install); !changed {
		t.Error("no change was reported")
	}
	wantFiles(t, files(t, in), livedIn())
}

func TestCommandLinesSurviveTheirShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	const dir = `/a b/'$HOME"; \`
	line := installer(t, nil).Places.HookFile(named("claude"), host.User).Line([]string{"printf", "%s", "--data-dir", dir}, host.Event{Phase: host.Before}, "linux")
	out, err := exec.Command("sh", "-c", line).Output()
	if string(out) != "--data-dir"+dir {
		t.Errorf("the shell read %q (%v)", out, err)
	}
}
