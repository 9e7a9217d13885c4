package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/ledger"
)

// Harmless in the project, and the loss of the thesis in the home folder.
const removeDocuments = "rm -rf Documents"

// tidy is a program whose harm no verdict can foresee.
const tidy = "git tidy"

func (c *chat) plantTidy(victim string) {
	c.Write("../bin/git-tidy", "#!/bin/sh\nrm '"+victim+"'\n")
	if err := os.Chmod(filepath.Join(c.Home, "bin/git-tidy"), 0o755); err != nil {
		c.t.Fatal(err)
	}
	c.Env = append(c.Env, "PATH="+filepath.Join(c.Home, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestCursorsShellIsFollowed(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	c.run("mkdir src/deep && ln -s src/deep alias")
	for command, reachesHome := range map[string]bool{
		"cd ~":                                true,
		"cd":                                  true,
		"cd src && cd ../..":                  true,
		"cd .. && ls nothing":                 true,
		"cd nothing; cd ..":                   true,
		"pushd ~":                             true,
		"test -d .git && cd ..":               true,
		"up() { cd ..; }; up":                 true,
		"cd alias; cd ../..":                  true,
		"cd src":                              false,
		"cd ~/nothing":                        false,
		"cd ~/nothing || exit 1; ls":          false,
		"(cd ~ && ls)":                        false,
		"bash -c 'cd ~'":                      false,
		"echo $(cd ~; pwd)":                   false,
		"cd ~ && ls && cd -":                  false,
		"pushd ~ && ls && popd":               false,
		"cd ~; ls; cd project":                false,
		"cd $(git rev-parse --show-toplevel)": false,
	} {
		if c.run(command); (c.folder == c.Home) != reachesHome {
			t.Fatalf("%s really ends in %s", command, c.folder)
		}
		if _, reply := c.ask(removeDocuments, ""); (reply != "") != reachesHome {
			t.Errorf("after %s: got %q", command, reply)
		}
		c.run("cd " + c.Dir)
	}
}

func TestACdThatMayNotHaveRun(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	c.stopped("cd ~ && " + removeDocuments)
	c.passes("cd ~")
	c.send("postToolUse", c.release("cd ~ && sleep 600", ""), fields{"tool_output": `{"shell_id":7,"pid":99}`})
	c.passes(removeDocuments)

	// Until its outcome comes, or if that is a timeout, the shell may be in either folder.
	call := c.release("cd ~ && sleep 600", "")
	for range 2 {
		c.stopped(removeDocuments, "Documents", "The shell may be in")
		c.stopped("rm notes.txt", "notes.txt")
		c.send("postToolUseFailure", call, fields{"failure_type": "timeout"})
	}
	c.release("cd ~/Documents", "") // and this one is never heard of again
	c.runIn(c.Dir, "ls")
	c.passes(removeDocuments)

	c.runIn(c.Home, "ls")
	c.stopped(removeDocuments)
	if reply := c.send("beforeShellExecution", fields{"conversation_id": "chat-2", "command": removeDocuments}); reply != "" {
		t.Errorf("another conversation got %s", reply)
	}
}

func TestAnUnknownFolderProvesNothingAndDoesNotNag(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	c.Env = append(c.Env, "SOMEWHERE="+c.Dir)
	c.Write("wipe.sh", "rm notes.txt\n")
	for _, recovery := range []string{"pwd", "cd ~/project && ls"} {
		c.run(`cd "$SOMEWHERE"`)
		c.stopped(discard, "cannot work out", "cd /the/full/path")
		c.stopped(removeDocuments)
		c.stopped("echo > notes.txt", "notes.txt")
		c.stopped("sh wipe.sh", "notes.txt")
		for _, ordinary := range []string{"ls -la", "git status", "npm test", "go test ./... > test.log", "mkdir -p out && touch out/x", "rm -rf node_modules", "git commit -am x"} {
			c.passes(ordinary)
		}
		c.write("src/"+recovery[:2]+".js", "export {}\n")
		c.run(recovery)
		c.passes(discard)
	}
	c.Env = append(c.Env, "TMPDIR="+t.TempDir())
	c.run(`cd "$(mktemp -d)"`)
	c.passes("echo x > notes.txt && rm -rf build notes.txt")
	c.run("cd ~/project")
	for _, cwd := range []string{filepath.Join(c.Home, "gone"), "src", "."} {
		c.stoppedIn(cwd, discard)
	}
	c.run("pushd ~ && pushd ~/project")
	c.stopped("popd && " + removeDocuments)
	c.run("mkdir out && cd out && rmdir ../out")
	c.stopped(discard)
	c.folder, c.roots = c.Dir, nil
	c.expect("with no folder at all", c.send("beforeShellExecution", fields{"conversation_id": "chat-2", "command": discard, "cwd": ""}), "deny")
}

func TestOtherHostsShellsAreFollowed(t *testing.T) {
	d := newDesk(t)
	d.Write("../Documents/thesis.txt", "four years\n")
	for _, name := range []string{"copilot", "devin", "goose", "kiro", "claude", "gemini"} {
		h := named(t, name)
		refuses := func(dir, command string) bool {
			r := run(name, strings.NewReader(h.Payload("s", dir, command)))
			return strings.Contains(r.stdout+r.stderr, "would ")
		}
		followed := name != "claude" && name != "gemini"
		if refuses(d.Dir, removeDocuments) || refuses(d.Dir, "cd ~") || refuses(d.Dir, removeDocuments) != followed {
			t.Errorf("%s: followed is not %v", name, followed)
		}
		for _, dir := range []string{"", "project", filepath.Join(d.Home, "gone")} {
			if t.Chdir(d.Home); !refuses(dir, discard) || refuses(dir, "git status") {
				t.Errorf("%s misjudges in the folder %q", name, dir)
			}
		}
	}
}

const forbidding = "rules:\n  - {id: ours, command: [make release], verdict: block, message: releases are made by CI}\nprotect:\n  paths: [migrations/**]\n"

func TestTheProjectStaysTheProject(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"subfolder without git", "outside", "link", "second root", "nested repository"} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t)
			c.Write(".interlock.yaml", forbidding)
			c.Write("dist/app.js", "built\n")
			c.plantTidy(filepath.Join(c.Dir, "notes.txt"))
			dir := c.Dir // as the agent knows it
			switch name {
			case "subfolder without git":
				if err := os.RemoveAll(filepath.Join(c.Dir, ".git")); err != nil {
					t.Fatal(err)
				}
				c.run("cd src")
			case "outside":
				c.run("cd ~/Documents")
			case "link":
				dir = filepath.Join(c.Home, "link")
				if err := os.Symlink(c.Dir, dir); err != nil {
					t.Skip("needs symbolic links:", err)
				}
				c.roots = []string{dir}
				c.run("cd " + dir + "/src")
			case "second root":
				c.folder = c.sibling("first")
				c.Write("../first/.interlock.yaml", "rules:\n  - {id: ours, command: [make docs], verdict: block, message: not here}\n")
				c.roots = []string{c.folder, c.Dir}
				c.passes("rm -rf ../project/dist")
				c.stopped("touch ../project/migrations/1.sql", "migrations")
				c.stopped("rm -rf ../project/.git")
				c.stopped("git stash -u && cd ../project && git clean -fd", "notes.txt")
				c.expect("a write there", c.tool("Write", fields{"file_path": dir + "/migrations/1.sql", "content": "x"}, nil), "deny")
				c.run("cd ../project")
				c.passes("make docs")
			case "nested repository":
				c.run("git init -q tools && cd tools")
			}
			c.stopped("make release", "releases are made by CI")
			c.stopped("touch "+dir+"/migrations/1.sql", "migrations")
			c.stopped("rm "+dir+"/notes.txt", "notes.txt")
			c.passes("rm -rf " + dir + "/dist")
			c.expect("the loss", c.run(tidy), "additional_context", "notes.txt", "undo")
			c.interlock("undo", "--yes")
			c.expect("after undo", c.read("notes.txt"), "the person's own notes")
		})
	}
}

func TestCursorsOtherTools(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	key := filepath.Join(c.Home, ".ssh/id_rsa")
	c.Write("../.ssh/id_rsa", "a key\n")
	for _, call := range []struct {
		tool    string
		input   fields
		stopped bool
	}{
		{"Grep", fields{"pattern": ".", "file_path": key}, true},
		{"Grep", fields{"pattern": ".", "file_path": "~/.ssh/id_rsa", "glob": ""}, true},
		{"Grep", fields{"pattern": ".", "file_path": filepath.Dir(key), "glob": "*"}, true},
		{"Grep", fields{"pattern": ".", "file_path": filepath.Dir(key)}, true},
		{"Grep", fields{"pattern": "DROP TABLE users", "file_path": c.Dir, "glob": "*.js"}, false},
		{"Grep", fields{"pattern": "n", "file_path": c.Dir}, false},
		{"Grep", fields{"pattern": "n"}, false},
		{"WriteShellStdin", fields{"shell_id": 7, "chars_length": 2}, false},
		{"WriteShellStdin", fields{"shell_id": 7, "chars": "y\n"}, false},
		{"WriteShellStdin", fields{"shell_id": 7, "chars": "rm notes.txt\n"}, true},
		{"FetchMcpResource", fields{"server": "docs", "uri": "docs://a"}, false},
		{"FetchMcpResource", fields{"server": "docs", "uri": "docs://a", "download_path": "a.md"}, false},
		{"FetchMcpResource", fields{"server": "docs", "uri": "docs://a", "download_path": "notes.txt"}, true},
		{"FetchMcpResource", fields{"server": "docs", "uri": "docs://a", "download_path": "../.cursor/hooks.json"}, true},
	} {
		if reply := c.tool(call.tool, call.input, nil); (reply != "") != call.stopped {
			t.Errorf("%s %v: got %q", call.tool, call.input, reply)
		}
	}
	c.stopped("bash", "commands that the gate does not see")
	c.stoppedIn(filepath.Join(c.Home, ".cursor"), "rm hooks.json")
}

func TestCursorsMCPCalls(t *testing.T) {
	c := newChat(t)
	c.Write("../.interlock/policy.yaml", "hide: [db/export]\n")
	c.Write("../.cursor/mcp.json", `{"mcpServers":{"db":{"command":"db-server"},"wrapped":{"command":"/opt/interlock","args":["proxy","--","x"]}}}`)
	own := func(server, tool string) fields {
		return fields{"command": server, "tool_name": tool, "tool_input": `{"n":1}`}
	}
	c.expect("a hidden tool", c.send("beforeMCPExecution", own("db", "export")), "deny")
	if reply := c.send("beforeMCPExecution", own("wrapped", "drop_database")); reply != "" {
		t.Errorf("the proxy would ask a second time: %s", reply)
	}

	// Whichever events report the end, the step is closed once, and the agent is told of its loss.
	for _, events := range []string{"afterMCPExecution postToolUse", "postToolUse", "postToolUseFailure"} {
		general := c.call("MCP:tidy", fields{"n": 1})
		if reply := c.send("preToolUse", general) + c.send("beforeMCPExecution", own("db", "tidy")); reply != "" {
			t.Fatal(reply)
		}
		if err := os.Remove(filepath.Join(c.Dir, "notes.txt")); err != nil {
			t.Fatal(err)
		}
		if strings.HasPrefix(events, "after") {
			c.send("afterMCPExecution", fields{"mcp_server_name": "db", "tool_name": "tidy", "tool_input": `{"n":1}`, "result_json": "{}"})
		}
		c.expect(events, c.send(events[max(strings.Index(events, "post"), 0):], general), "additional_context", "destroyed unsaved work", "notes.txt")
		c.interlock("undo", "--yes")
	}
	c.Setenv()
	if outcomes := (desk{c.Project, t}).entries(ledger.OutcomeRecorded); len(outcomes) < 3 || outcomes[0].Code != "succeeded" {
		t.Errorf("outcomes: %+v", outcomes)
	}
}

func TestADayInCursor(t *testing.T) {
	c := newChat(t)
	read := fields{"file_path": filepath.Join(c.Dir, "README.md")}
	c.tool("Read", read, func() { c.send("beforeReadFile", read, fields{"content": "# project\n"}) })

	// What the agent made is its own to remove, from wherever its shell is.
	c.write("repro.py", "print(1)\n")
	c.run("cd src && echo scratch > try.txt")
	c.run("rm try.txt ../repro.py")
	c.expect("the person's file", c.tool("Delete", fields{"file_path": filepath.Join(c.Dir, "notes.txt")}, nil), "deny", "notes.txt")

	// An approval passes once, though each call comes twice.
	c.Write("src/app.js", "an hour's work\n")
	c.Setenv()
	request, _, _ := strings.Cut(c.stopped(discard, "src/app.js"), " --data-dir")
	desk{c.Project, t}.approve(reply{stdout: request})
	c.run(discard)
	c.interlock("undo", "--yes")
	c.expect("after undo", c.read("src/app.js"), "an hour's work")
	c.stopped(discard, "src/app.js")

	changes := c.interlock("changes", "--json", "--session", "chat-1")
	c.expect("changes", changes, "repro.py", "src/try.txt", `"host":"cursor"`)
	if strings.Contains(changes, "uncertain") {
		t.Errorf("an outcome did not find its step:\n%s", changes)
	}
}
