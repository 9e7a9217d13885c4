//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// output runs a command with no terminal, as an agent or a script would.
func (d *approvalDesk) output(args ...string) string {
	d.t.Helper()
	cmd := d.Command(d.binary, args...)
	cmd.Env = append(cmd.Environ(), "CLAUDECODE=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		d.t.Fatalf("%v: %v: %s", args, err, out)
	}
	return string(out)
}

func TestTheInbox(t *testing.T) {
	d := newApprovalDesk(t)
	d.Write("data.csv", "1,2\n")
	d.session = "night-a1"
	for _, command := range []string{"rm notes.txt", "rm notes.txt", "git reset --hard", "rm notes.txt"} {
		d.agent(command, false)
	}
	d.session = "night-b2"
	d.agent("rm data.csv", false)
	d.agent("rm -f data.csv", false)

	if list := d.output("approve", "--list"); strings.Count(list, "rm notes.txt") != 1 || !strings.Contains(list, "claude session night-a1") ||
		!strings.Contains(list, "4 requests are waiting") {
		t.Errorf("the list is:\n%s", list)
	}
	var first struct {
		ID, Session string
		Action      struct{ Command string }
	}
	line, _, _ := strings.Cut(d.output("approve", "--list", "--json"), "\n")
	if err := json.Unmarshal([]byte(line), &first); err != nil || first.Session != "night-a1" || first.Action.Command != "rm notes.txt" {
		t.Errorf("the first line is %s (%v)", line, err)
	}

	d.ends(d.person("deny", "--session", "night"), 2, "more than one session")
	d.ends(d.person("deny", "--session", "b2"), 0, "Denied", "Denied")
	s := answerWith(d.person("approve"), "d", "git reset --hard", "r refuses all 2")
	d.ends(answerWith(s, "r", "would be lost", "+let n = 1"), 0, "Denied", "Denied")
	if list := d.output("approve", "--list", "--json"); list != "" {
		t.Errorf("still waiting: %s", list)
	}
}

func TestAlwaysOnAScript(t *testing.T) {
	d := newApprovalDesk(t)
	d.Write("clean.sh", "#!/bin/sh\nrm notes.txt\n")
	d.agent("git reset --hard", false)
	d.ends(answerWith(d.person("approve"), "y"), 0, "Approved")
	d.agent("./clean.sh", false)
	s := answerWith(d.person("approve", "--always"), "y", "at stake:", "notes.txt", `exactly: "./clean.sh"`, "if a script")
	d.ends(s, 0, "added the entry")
	if _, stakes, _ := strings.Cut(s.Screen(), "at stake:"); strings.Count(stakes, "clean.sh") != 1 {
		t.Errorf("the script is listed as being at stake:\n%s", s.Screen())
	}
	d.agent("./clean.sh", true)
	d.agent("./clean.sh", true)
	d.agent("git reset --hard", true)
}

func TestAwayAndBack(t *testing.T) {
	d := newApprovalDesk(t)
	d.ends(d.person("away", "soon"), 2, "10h")
	d.ends(d.person("pause", "1h"), 0, "rm -rf ~", "interlock away")
	d.ends(d.person("away", "2d"), 0, "The pause is over", "You are away until")
	d.ends(d.person("run", "--", "rm", "notes.txt"), 3, "The user is away", "carry on")
	for _, command := range []string{"rm " + d.Data + "/away", "interlock resume", "interlock away 1s"} {
		d.agent(command, false)
	}
	d.agent("interlock approve --list", true)
	d.ends(d.person("resume"), 0, "Welcome back")
	d.ends(answerWith(d.person("approve"), "y", "rm notes.txt"), 0, "Approved")
	d.ends(d.person("run", "--", "rm", "notes.txt"), 0)
}

func TestWorktreesAreOneProject(t *testing.T) {
	d := newApprovalDesk(t)
	main, one, two := d.Dir, filepath.Join(d.Home, "one"), filepath.Join(d.Home, "elsewhere", "two")
	d.Git("worktree", "add", "-q", one)
	d.Git("worktree", "add", "-q", two)
	d.Git("clone", "-q", main, main+"-clone")
	in := func(dir, command string, passes bool) {
		t.Helper()
		d.Dir = dir
		d.Write("notes.txt", "mine, in "+dir+"\n")
		d.agent(command, passes)
	}
	in(one, "rm notes.txt", false)
	d.ends(answerWith(d.person("approve", "--always"), "y", "project: "+main), 0, "added the entry")
	for _, dir := range []string{main, one, two} {
		in(dir, "rm notes.txt", true)
	}
	in(main+"-clone", "rm notes.txt", false)

	policy := filepath.Join(d.Data, "policy.yaml")
	for text, cloneToo := range map[string]bool{
		"{command: rm notes.txt, project: ~/proj*}":     true,
		"{command: rm notes.txt, project: ~//project/}": false,
		"{path: ~/project/notes.txt}":                   false,
	} {
		if err := os.WriteFile(policy, []byte("allow: ["+text+"]\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		in(two, "rm notes.txt", true)
		in(main+"-clone", "rm notes.txt", cloneToo)
		if out := d.output("policy", "check"); strings.Contains(out, "warning") {
			t.Errorf("%s: %s", text, out)
		}
	}
}

func TestPolicyCheckWarnsOfAProjectThatMatchesNothing(t *testing.T) {
	d := newApprovalDesk(t)
	if err := os.Symlink(d.Dir, filepath.Join(d.Home, "link")); err != nil {
		t.Fatal(err)
	}
	for project, want := range map[string]string{
		"~/shop*": "matches no folder", "~project": "matches no folder", "~/[project": "matches no folder",
		"~/project/src": "part of the project " + d.Dir, "~/link": "part of the project " + d.Dir, "~": "end it with /*",
	} {
		d.Write("../.interlock/policy.yaml", "allow: [{command: make, project: '"+project+"'}]\n")
		if out := d.output("policy", "check"); !strings.Contains(out, want) {
			t.Errorf("%s: %s", project, out)
		}
	}
}
