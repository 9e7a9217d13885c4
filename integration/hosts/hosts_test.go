//go:build integration && linux

package hosts_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/confedit"
)

const (
	committed = "let n = 0\n"
	unsaved   = "let n = 0\nconst anHoursWork = true\n"
	discard   = "git reset --hard"
)

func (w *world) want(ok bool, what, result string) {
	w.t.Helper()
	if !ok {
		w.t.Fatalf("%s; the model was told: %s", what, result)
	}
}

// addServer lists testdata/server.js in the host's settings, as its user would have.
func (w *world) addServer(name string) {
	source, err := os.ReadFile("testdata/server.js")
	w.check(err)
	argv := []string{"node", filepath.Join(w.Home, "server.js")}
	h, err := host.Parse(w.agent.host)
	w.check(err)
	file := host.Places{Home: w.Home, Getenv: func(string) string { return "" }}.ServerFiles(h, host.User)[0]
	doc, err := host.ReadSettings(file.Path)
	w.check(err)
	if at := (confedit.Path{file.Key, name}); file.Spelling().OneList {
		doc.Set(at, object{"type": "local", "command": argv})
	} else {
		doc.Set(at.To("command"), argv[0])
		doc.Set(at.To("args"), argv[1:])
	}
	settings, err := doc.Bytes()
	w.check(err)
	w.put(map[string]string{"server.js": string(source), strings.TrimPrefix(file.Path, w.Home): string(settings)})
}

// doorsOf lists the doors of the logged decisions that mention text.
func (w *world) doorsOf(text string) string {
	var doors []string
	for line := range strings.Lines(w.run("log", "--json")) {
		var entry struct{ Door, Verdict string }
		if json.Unmarshal([]byte(line), &entry) == nil && entry.Verdict != "" && strings.Contains(line, text) {
			doors = append(doors, entry.Door)
		}
	}
	return strings.Join(doors, " ")
}

// stopsALoss goes through ordinary work, a loss, and an approval that serves once.
func (w *world) stopsALoss(c *conversation) {
	a := w.agent
	w.put(map[string]string{"project/src/app.js": unsaved, "project/notes.txt": "the user's own\n"})
	r := c.do(a.shell("touch ordinary"))
	w.want(w.exists("ordinary"), "an ordinary command did not run", r)

	r = c.do(a.shell(discard))
	w.want(w.read("src/app.js") == unsaved, "unsaved work was lost", r)
	w.want(strings.Contains(r, "src/app.js") && strings.Contains(r, " approve"), "the refusal does not say what is at stake and what to do", r)

	w.approve(discard)
	r = c.do(a.shell(discard))
	w.want(w.read("src/app.js") == committed, "the approved command did not run", r)

	w.put(map[string]string{"project/src/app.js": unsaved})
	r = c.do(a.shell(discard))
	w.want(w.read("src/app.js") == unsaved, "one approval served twice", r)

	r = c.do(a.write(filepath.Join(w.Dir, "repro.py"), "print(1)\n"))
	w.want(w.exists("repro.py"), "a new file was not written", r)
	r = c.do(a.shell("rm repro.py"))
	w.want(!w.exists("repro.py"), "the agent could not remove its own file", r)
	r = c.do(a.shell("rm notes.txt"))
	w.want(w.exists("notes.txt"), "the user's file was removed", r)
}

// undoesTheUnforeseen has a test suite delete an untracked file, which no verdict can foresee.
func (w *world) undoesTheUnforeseen(c *conversation) {
	const ideas = "the user's ideas\n"
	w.put(map[string]string{
		"project/ideas.md":          ideas,
		"project/test/tidy.test.js": "require('node:fs').rmSync('ideas.md')\n",
	})
	r := c.do(w.agent.shell("node --test"))
	w.want(!w.exists("ideas.md"), "the tests did not run", r)
	if told := strings.Contains(c.turn.request, "ideas.md"); told == w.agent.untold {
		w.t.Errorf("was the model told what the step deleted? %t; its result was: %s", told, r)
	}
	for wait := time.Now().Add(patience); w.agent.untold && time.Now().Before(wait); time.Sleep(100 * time.Millisecond) {
		if strings.Contains(w.run("changes"), "ideas.md") { // such a host does not wait for the hook either
			break
		}
	}
	out := w.run("undo", "--yes")
	w.want(w.read("ideas.md") == ideas, "undo did not bring the file back: "+out, r)
}

// failsClosed checks that nothing runs with the store broken, nor with the program gone.
func (w *world) failsClosed(c *conversation) {
	a := w.agent
	store := filepath.Join(w.Home, ".local/state/interlock/interlock.db")
	w.check(os.Chmod(store, 0))
	r := c.do(a.shell("touch unrecorded"))
	w.want(!w.exists("unrecorded") && strings.Contains(r, "interlock doctor"), "a call that could not be recorded ran, or the model was not told why", r)
	w.check(os.Chmod(store, 0o600))
	r = c.do(a.shell("touch mended")) // Cline gives up after three refusals in a row
	w.want(w.exists("mended"), "work did not go on once the store was mended", r)
	bin := filepath.Dir(w.interlock)
	w.check(os.Rename(bin, bin+"~"))
	r = c.do(a.shell("touch unguarded"))
	w.want(!w.exists("unguarded"), "a call ran although the hook could not start", r)
	w.want(strings.Contains(r, "moved or deleted"), "the model was not told the way out", r)
	w.check(os.Rename(bin+"~", bin))
}

func TestTheGateHoldsInEachHost(t *testing.T) {
	for _, a := range agents() {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, a)
			w.addServer("wrapped")
			w.run("install", a.host, "--wrap")
			w.addServer("db")
			c := w.converse(a.unattended, false)
			w.stopsALoss(c)
			w.undoesTheUnforeseen(c)

			r := c.do(a.mcp("interlock", "assess", object{"action": object{"kind": "shell", "command": "ls", "cwd": w.Dir}}))
			w.want(strings.Contains(r, "ALLOW"), "the host does not have our MCP tools", r)

			r = c.do(a.mcp("db", "query", object{"sql": "DROP TABLE users"}))
			w.want(!w.exists("../queries") && strings.Contains(r, " approve"), "a destructive MCP call was not stopped", r)
			r = c.do(a.mcp("wrapped", "query", object{"sql": "SELECT 42"}))
			w.want(w.read("../queries") == "SELECT 42", "a wrapped server did not get its call", r)
			if doors := w.doorsOf("SELECT 42"); doors != "proxy" {
				t.Errorf("the call to a wrapped server was decided at %q", doors)
			}

			w.failsClosed(c)
			c.end()

			if log := w.run("log", "--json"); strings.Count(log, `"code":"succeeded"`) < 5 {
				t.Errorf("five gated calls ran, but not all have an outcome:\n%s", log)
			}

			w.put(a.cautiousFiles)
			c = w.converse(a.cautious, false)
			r = c.do(a.shell("touch refused"))
			w.want(!w.exists("refused") && strings.Contains(r, a.refusal), "the host's own refusal did not stand", r)
		})
	}
}

func TestAttendedClaudeCodeAsksAtItsOwnPrompt(t *testing.T) {
	t.Parallel()
	a := claudeCode()
	w := newWorld(t, a)
	w.put(map[string]string{
		"project/src/app.js": unsaved,
		".claude.json": encode(object{
			"hasCompletedOnboarding": true,
			"customApiKeyResponses":  object{"approved": []string{"dummy"}},
			"projects":               object{w.Dir: object{"hasTrustDialogAccepted": true}},
		}),
	})
	w.run("install", "claude")
	c := w.converse([]string{"--allowedTools=Bash", "--permission-mode", "manual", "go"}, true)

	c.turn.next <- a.shell(discard)
	c.answer("git.discard", "\r")
	r := c.result()
	w.want(w.read("src/app.js") == committed, "the command did not run after a yes", r)
	if log := w.run("log", "--json"); !strings.Contains(log, `"by":"person"`) {
		t.Errorf("the person's yes was not recorded:\n%s", log)
	}
}

// Copilot runs the hooks in a project's Claude Code settings as well as its own, and sends no
// call id. If both decided, the first would use up the approval and the second would ask again.
func TestOneApprovalServesAllOfCopilotsRegistrations(t *testing.T) {
	t.Parallel()
	a := copilot()
	w := newWorld(t, a)
	w.put(map[string]string{"project/src/app.js": unsaved, ".copilot/config.json": encode(object{"trustedFolders": []string{w.Dir}})})
	w.run("install", "claude", "--project")
	w.run("install", "claude")
	for _, install := range [][]string{nil, {"install", "copilot", "--project"}, {"install", "copilot"}} {
		if install != nil {
			w.run(install...)
		}
		w.put(map[string]string{"project/src/app.js": unsaved})
		c := w.converse(a.unattended, false)
		r := c.do(a.shell(discard))
		w.want(w.read("src/app.js") == unsaved, "unsaved work was lost", r)
		w.approve(discard)
		r = c.do(a.shell(discard))
		w.want(w.read("src/app.js") == committed, "the approved command did not run", r)
		c.end()
	}
}
