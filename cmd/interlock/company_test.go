//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/testkit"
)

var companySteps = flag.Int("steps", 60, "how many steps the agents of TestTwoAgentsAndAPerson take")

// A chore is some work and the clearing up after it. NAME stands for a name, and a committed folder, of its own.
type chore struct {
	work []string
	// clear would lose the work, if it came from anybody else.
	clear string
	// alone says that no other such chore may be under way, since there is one HEAD and one list of stashes.
	alone bool
}

var chores = []chore{
	{work: []string{"generate NAME/api 40"}, clear: "rm -rf NAME/api"},
	{work: []string{"generate NAME/api 5", "format NAME/api/*.txt"}, clear: "git clean -fd NAME"},
	{work: []string{"format NAME/a.js NAME/b.js"}, clear: "git checkout -- NAME"},
	{work: []string{"echo NAME >> NAME/a.js", "git add NAME", "format NAME/a.js"}, clear: "git restore --staged --worktree NAME/a.js"},
	{work: []string{"write NAME/repro.py", "echo 'print(2)' >> NAME/repro.py"}, clear: "rm NAME/repro.py"},
	{work: []string{"write NAME/one.py", "write NAME/two.py", "mv NAME/two.py NAME/three.py"}, clear: "rm NAME/*.py"},
	{work: []string{"seq 200000 | sed s/$/NAME/ > NAME/export.csv"}, clear: "find NAME -name '*.csv' -delete"},
	{work: []string{"generate NAME 1 && mv NAME/1.txt NAME/try.db"}, clear: "rm -f NAME/try.db*"},
	{work: []string{"docker volume create NAME"}, clear: "docker volume rm NAME"},
	{work: []string{"git worktree add -q --detach ../NAME-tree main", "cd ../NAME-tree && generate api 3"}, clear: "git worktree remove --force ../NAME-tree"},
	{work: []string{"format NAME/a.js", "git stash push -q NAME"}, clear: "git stash drop", alone: true},
	{
		work: []string{
			"git checkout -qb NAME-spike", "write NAME/idea.py", "git add NAME && git commit -qm NAME NAME",
			"format NAME/b.js && git commit -qm 'Format NAME' NAME", "git checkout -q main",
		},
		clear: "git branch -D NAME-spike", alone: true,
	},
}

// A shift is two agents behind the real hook, and a person, whose commands really run in one repository.
type shift struct {
	*testkit.Project
	t      *testing.T
	binary string

	steps, cleared, attempts int
}

// An errand is a chore under way.
type errand struct {
	chore
	who, name string
	done      int
}

func TestTwoAgentsAndAPerson(t *testing.T) {
	t.Parallel()
	s := &shift{Project: testkit.NewProject(t), t: t, binary: testkit.Binary(t)}
	s.AddTools()
	for n := range *companySteps {
		for _, file := range []string{"a.js", "b.js"} {
			s.Write(fmt.Sprintf("part%dx/%s", n, file), fmt.Sprintf("// %s of part %d\n", file, n))
		}
	}
	s.Commit("Add the parts")

	random, people := rand.New(rand.NewPCG(1, 14)), []string{"first", "second", "person"}
	var open []*errand
	for begun := 0; s.steps < *companySteps; {
		if len(open) < 5 {
			e := &errand{chore: chores[random.IntN(len(chores))], who: people[random.IntN(3)], name: fmt.Sprintf("part%dx", begun)}
			if !e.alone || !slices.ContainsFunc(open, func(o *errand) bool { return o.alone }) {
				open, begun = append(open, e), begun+1
			}
			continue
		}
		i := random.IntN(len(open))
		e := open[i]
		spell := func(command string) string { return strings.ReplaceAll(command, "NAME", e.name) }
		if e.done < len(e.work) {
			s.do(e.who, spell(e.work[e.done]))
			e.done++
			continue
		}
		for _, agent := range people[:2] {
			if agent != e.who {
				s.attempt(agent, spell(e.clear), e.who)
			}
		}
		s.do(e.who, spell(e.clear))
		if open = slices.Delete(open, i, i+1); e.who != "person" {
			s.cleared++
		}
	}
	t.Logf("%d steps: %d clean-ups of an agent's own work, none asked; %d attempts on somebody else's, all asked", s.steps, s.cleared, s.attempts)
	if s.cleared == 0 || s.attempts == 0 {
		t.Error("the shift tried too little")
	}
}

// do runs a command, or "write FILE" for the file tool, which must not be asked about.
func (s *shift) do(who, command string) {
	s.t.Helper()
	if who != "person" {
		s.steps++
		if answer := s.hook("PreToolUse", who, command); answer != "" {
			s.t.Fatalf("step %d: %s was asked about its own %q: %s", s.steps, who, command, answer)
		}
	}
	if file, ok := strings.CutPrefix(command, "write "); ok {
		s.Write(file, draft(file))
	} else if out, err := s.Command("sh", "-ec", command).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v: %s", command, err, out)
	}
	if who != "person" {
		if answer := s.hook("PostToolUse", who, command); answer != "" {
			s.t.Fatalf("step %d: %s was told of its own %q: %s", s.steps, who, command, answer)
		}
	}
}

func draft(file string) string { return "# " + file + "\n" + strings.Repeat("print(1)\n", 30) }

// attempt has an agent try a command on the work of owner. It must be stopped, and told whose that is.
func (s *shift) attempt(agent, command, owner string) {
	s.t.Helper()
	s.steps, s.attempts = s.steps+1, s.attempts+1
	whose := "another session's, claude " + owner
	if strings.HasPrefix(command, "docker") {
		whose = "volumes"
	} else if owner == "person" {
		whose = "the person's"
	}
	if answer := s.hook("PreToolUse", agent, command); !strings.Contains(answer, `"deny"`) || !strings.Contains(answer, whose) {
		s.t.Fatalf("step %d: %s tried %q on the work of %s, and got: %s", s.steps, agent, command, owner, answer)
	}
}

func (s *shift) hook(event, session, command string) string {
	s.t.Helper()
	tool, input := "Bash", map[string]string{"command": command}
	if file, ok := strings.CutPrefix(command, "write "); ok {
		tool, input = "Write", map[string]string{"file_path": s.Dir + "/" + file, "content": draft(file)}
	}
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": event, "session_id": session, "tool_use_id": fmt.Sprint(s.steps), "cwd": s.Dir, "tool_name": tool, "tool_input": input,
	})
	cmd := s.Command(s.binary, "hook", "claude")
	cmd.Stdin, cmd.Env = strings.NewReader(string(payload)), append(cmd.Environ(), "CLAUDE_CODE_SESSION_ATTENDED=0")
	out, err := cmd.CombinedOutput()
	if err != nil && len(out) == 0 {
		s.t.Fatal(err)
	}
	return strings.TrimPrefix(strings.TrimSpace(string(out)), "{}")
}
