//go:build unix

package gate_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/testkit"
)

// A keeper is a gate around a project with unsaved work.
type keeper struct {
	*testkit.Project
	t     *testing.T
	gate  *gate.Gate
	calls int
}

func newKeeper(t *testing.T, policy string) *keeper {
	k := &keeper{Project: testkit.NewProject(t), t: t}
	k.Setenv()
	k.Write("../.interlock/policy.yaml", policy)
	k.Write("notes.txt", "one\ntwo\n")
	k.Write("../Documents/report.txt", "a year of work\n")
	var err error
	k.gate, err = gate.New(gate.Options{})
	noError(t, err)
	t.Cleanup(func() { _ = k.gate.Close() })
	return k
}

func (k *keeper) submit(command string) (gate.Request, gate.Result) {
	k.calls++
	req := gate.Request{
		Action: assess.Action{Kind: assess.KindShell, Command: command, Cwd: k.Dir},
		Door:   gate.DoorHook, Conversation: "s", CallID: fmt.Sprint(k.calls),
	}
	result, err := k.gate.Submit(k.t.Context(), req)
	noError(k.t, err)
	return req, result
}

// step submits a command, runs effect in the project in its place, and returns the notice.
func (k *keeper) step(command, effect string) gate.Notice {
	k.t.Helper()
	req, result := k.submit(command)
	if out, err := k.Command("sh", "-ec", effect).CombinedOutput(); err != nil || !result.Released {
		k.t.Fatalf("%s: %v %s %+v", command, err, out, result.Decision)
	}
	notice, err := k.gate.CloseCall(k.t.Context(), req, gate.Outcome{})
	noError(k.t, err)
	return notice
}

func TestAStopSaysWhetherTheLossCouldBeUndone(t *testing.T) {
	k := newKeeper(t, "undo: {max_file: 1MB, exclude: [private.txt]}")
	k.Write("private.txt", "private\n")
	k.Write("large.csv", strings.Repeat("row\n", 300_000))
	k.Write("dev.db", "rows")
	k.Git("branch", "spike", k.Git("commit-tree", "-m", "spike", "HEAD:src"))
	for command, want := range map[string]string{
		"rm notes.txt":                           "This can be undone",
		"rm -r ~/Documents":                      "This can be undone",
		"git branch -D spike":                    "This can be undone",
		`sqlite3 dev.db "DROP TABLE t"`:          "This can be undone",
		"rm private.txt":                         "no copy of private.txt, since undo.exclude names it",
		"rm notes.txt large.csv":                 "no copy of large.csv, since it is larger than undo.max_file",
		`rm -r "$SOMEWHERE"`:                     "may not be undone in full",
		"rm notes.txt; git push -f":              "This cannot be undone",
		`cat dev.db; psql -c "DROP TABLE t"`:     "This cannot be undone",
		`ssh prod rm -rf /srv/app; rm notes.txt`: "This cannot be undone",
	} {
		if _, result := k.submit(command); result.Released || !strings.Contains(result.Undo, want) {
			t.Errorf("%s: %q, want %q", command, result.Undo, want)
		}
	}
}

func TestNoticesAreForWhatNoVerdictForesaw(t *testing.T) {
	k := newKeeper(t, "confirm: {notify: [sh, -c, 'echo \"$INTERLOCK_REASON\" > told']}\nallow: [{command: rm waived}]")
	for _, name := range []string{"waived", "a.mov", "b.mov", "x.wav", "y.wav", "draft"} {
		k.Write(name, name+" is unsaved\n")
	}
	for _, quiet := range []string{"rm waived", "mv draft final; echo more >> final", "mkdir -p ../aside; mv x.wav y.wav ../aside/", "ls"} {
		if notice := k.step(quiet, quiet); notice != (gate.Notice{}) {
			t.Errorf("%s: %+v", quiet, notice)
		}
	}
	if notice := k.step(`for f in *.mov; do mv "$f" "clip_$(./when "$f")"; done`, "mv a.mov clip_; mv b.mov clip_"); !strings.Contains(notice.Agent, "deleted a.mov") {
		t.Errorf("files that were moved onto one name: %+v", notice)
	}
	_, err := k.gate.Pause(t.Context(), time.Minute)
	noError(t, err)
	notice := k.step("npm test", "rm notes.txt")
	for _, text := range []string{notice.Agent, notice.Person} {
		if !strings.Contains(text, "deleted notes.txt (2 unsaved lines)") || !strings.Contains(text, "interlock undo ") {
			t.Errorf("while paused: %q", text)
		}
	}
	if out, err := k.Command("sh", "-c", "for i in $(seq 400); do grep -qs notes.txt ../told && exit; sleep 0.05; done; false").CombinedOutput(); err != nil {
		t.Errorf("the notification command was not run: %v %s", err, out)
	}
}

func TestTheNextStepTellsOfOneThatNeverReported(t *testing.T) {
	k := newKeeper(t, "")
	k.submit("npm test")
	noError(t, os.Remove(k.Dir+"/notes.txt"))
	if _, result := k.submit("ls"); !strings.Contains(result.Notice.Agent, "during or after step 1 (npm test)") {
		t.Errorf("%+v", result.Notice)
	}
	if _, result := k.submit("ls"); result.Notice != (gate.Notice{}) {
		t.Errorf("told twice: %+v", result.Notice)
	}
}

func TestNothingIsCopiedForAReadOrWithUndoOff(t *testing.T) {
	for policy, command := range map[string]string{"": "git status && cat notes.txt", "undo: {enabled: off}": "npm test"} {
		k := newKeeper(t, policy)
		k.Write(".interlock.yaml", "undo: {enabled: on}") // not the repository's to say
		k.step(command, "true")
		if _, err := os.Stat(k.Data + "/vault"); err == nil {
			t.Errorf("%s made a vault", command)
		}
	}
}
