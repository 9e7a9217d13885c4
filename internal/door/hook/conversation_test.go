package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/testkit"
)

type fields = map[string]any

// A chat plays Cursor's part in one conversation. It sends every event of a call to the hooks
// that install wrote, and really carries out the calls that a test expects to pass.
type chat struct {
	*testkit.Project
	t     *testing.T
	roots []string
	// folder is where its shell really is.
	folder string
	// hooks holds the command line for each event.
	hooks map[string][]struct{ Command string }
	calls int
}

func newChat(t *testing.T) *chat {
	_, err := exec.LookPath("bash")
	testkit.Require(t, err == nil, "bash")
	p := testkit.NewProject(t)
	c := &chat{Project: p, t: t, roots: []string{p.Dir}, folder: p.Dir}
	c.interlock("install", "cursor")
	var settings struct {
		Hooks map[string][]struct{ Command string }
	}
	if err := json.Unmarshal([]byte(c.read("../.cursor/hooks.json")), &settings); err != nil {
		t.Fatal(err)
	}
	c.hooks = settings.Hooks
	c.Write("../Documents/thesis.txt", "four years\n")
	c.Write("notes.txt", "the person's own notes\n")
	return c
}

func (c *chat) interlock(args ...string) string {
	c.t.Helper()
	out, err := c.Command(testkit.Binary(c.t), args...).CombinedOutput()
	if err != nil {
		c.t.Fatalf("interlock %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// read returns a file of the project, or "" if it is not there.
func (c *chat) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(c.Dir, name))
	return string(data)
}

// sibling makes another repository in the home folder, with an edit in it.
func (c *chat) sibling(name string) string {
	c.Git("clone", "-q", ".", "../"+name)
	c.Write("../"+name+"/src/app.js", "an hour's work in "+name+"\n")
	return filepath.Join(c.Home, name)
}

// send delivers one event, and returns the reply, or "" for no opinion.
func (c *chat) send(event string, parts ...fields) string {
	c.t.Helper()
	payload := fields{"conversation_id": "chat-1", "cursor_version": "3.1.0", "hook_event_name": event, "workspace_roots": c.roots}
	for _, part := range parts {
		maps.Copy(payload, part)
	}
	var replies string
	for _, registered := range c.hooks[event] {
		var stderr bytes.Buffer
		cmd := c.Command("bash", "-c", registered.Command)
		cmd.Dir, cmd.Stdin, cmd.Stderr = filepath.Join(c.Home, ".cursor"), strings.NewReader(encoded(payload)), &stderr
		out, err := cmd.Output()
		if err != nil || stderr.Len() > 0 {
			c.t.Fatalf("%s: %v\n%s", event, err, &stderr)
		}
		replies += strings.TrimPrefix(string(out), "{}\n")
	}
	return replies
}

func encoded(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func (c *chat) call(tool string, input fields) fields {
	c.calls++
	return fields{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("call_", c.calls)}
}

var declined = fields{"failure_type": "permission_denied", "error_message": "denied"}

// ask sends the two events that come before a command.
func (c *chat) ask(command, cwd string) (call fields, reply string) {
	c.t.Helper()
	call = c.call("Shell", fields{"command": command, "cwd": cwd, "timeout": 30000})
	call["cwd"] = cwd
	if reply = c.send("preToolUse", call); reply == "" {
		reply = c.send("beforeShellExecution", fields{"command": command, "cwd": cwd})
	}
	return call, reply
}

// release returns a call that has passed, and does not run it.
func (c *chat) release(command, cwd string) fields {
	c.t.Helper()
	call, reply := c.ask(command, cwd)
	if reply != "" {
		c.t.Fatalf("%s, in %s, got %s", command, c.folder, reply)
	}
	return call
}

// passes checks that a command would pass. The person then turns it down, so it never runs.
func (c *chat) passes(command string) {
	c.t.Helper()
	c.send("postToolUseFailure", c.release(command, ""), declined)
}

// stopped checks that a command is refused with each of texts. It never runs.
func (c *chat) stopped(command string, texts ...string) string {
	c.t.Helper()
	return c.stoppedIn("", command, texts...)
}

func (c *chat) stoppedIn(cwd, command string, texts ...string) string {
	c.t.Helper()
	call, reply := c.ask(command, cwd)
	c.expect(command+", in "+c.folder, reply, append(texts, `"permission":"deny"`)...)
	c.send("postToolUseFailure", call, declined)
	return reply
}

func (c *chat) expect(what, got string, texts ...string) {
	c.t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			c.t.Fatalf("%s: want %q in %q", what, text, got)
		}
	}
}

// run really runs a command that must pass, and returns what the agent is told afterwards.
func (c *chat) run(command string) string { c.t.Helper(); return c.runIn("", command) }

func (c *chat) runIn(cwd, command string) string {
	c.t.Helper()
	call := c.release(command, cwd)
	if cwd != "" {
		c.folder = cwd
	}
	var folder bytes.Buffer
	cmd := c.Command("bash", "-c", `cd "$1" || exit; trap 'pwd >&3' EXIT; exec 3>&2 2>&1; eval "$2"`, "bash", c.folder, command)
	cmd.Stderr = &folder
	out, err := cmd.Output()
	c.folder = strings.TrimSpace(folder.String())
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return c.send("postToolUseFailure", call, fields{"failure_type": "error", "error_message": string(out)})
	}
	return c.send("postToolUse", call, fields{"tool_output": encoded(fields{"exitCode": 0, "stdout": string(out)})})
}

// tool sends a call that has no event of its own, and with effect, which must then pass, carries it out.
func (c *chat) tool(name string, input fields, effect func()) string {
	c.t.Helper()
	call := c.call(name, input)
	reply := c.send("preToolUse", call)
	if effect == nil {
		c.send("postToolUseFailure", call, declined)
		return reply
	}
	if reply != "" {
		c.t.Fatalf("%s %v got %s", name, input, reply)
	}
	effect()
	return c.send("postToolUse", call, fields{"tool_output": `{"success":true}`})
}

func (c *chat) write(name, text string) {
	c.t.Helper()
	c.tool("Write", fields{"file_path": filepath.Join(c.Dir, name), "content": text}, func() { c.Write(name, text) })
}
