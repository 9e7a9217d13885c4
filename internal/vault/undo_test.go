//go:build unix

package vault_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
)

// Each story is a failure that has been reported of another tool's undo, or a close relative.
func TestUndoCostsNoOtherWork(t *testing.T) {
	for name, story := range map[string]struct {
		before, step, after string
		// check must succeed afterwards, and left is what the undo must name.
		check, left string
	}{
		"a file that the person has added stays": {
			step: "mkdir new; echo a > new/agent", after: "echo p > new/person",
			check: "test ! -e new/agent; test -e new/person",
		},
		"earlier uncommitted work stays": {
			before: "echo mine >> src/app.js", step: "echo agent >> src/app.js",
			check: `test "$(tail -n1 src/app.js)" = mine`,
		},
		"a later commit stays": {
			step: "echo agent >> README.md; git commit -qam agent", after: "echo p > p; git add p; git commit -qm person",
			check: "git log --format=%s | grep -q person; git diff --cached --quiet", left: "refs/heads/main index",
		},
		"HEAD stays on a new branch that has later commits": {
			step: "git checkout -qb spike", after: "echo p > p; git add p; git commit -qm person",
			check: `test "$(git branch --show-current)" = spike; test -z "$(git status --short)"`, left: "HEAD refs/heads/spike",
		},
		"HEAD stays on an old branch that has later commits": {
			before: "git branch other", step: "git checkout -q other", after: "echo p > p; git add p; git commit -qm person",
			check: `test "$(git branch --show-current)" = other; test -z "$(git status --short)"`, left: "HEAD",
		},
		"HEAD leaves a branch that goes with the step": {
			step:  "git checkout -qb spike; echo a > a; git add a; git commit -qm agent",
			check: `test "$(git branch)" = "* main"; test -z "$(git status --short)"`,
		},
		"staged work stays": {
			before: "echo early > e; git add e", step: "echo a > a; git add a", after: "echo late > l; git add l",
			check: `test "$(git diff --cached --name-only | xargs)" = "e l"; test ! -e a`,
		},
		"a folder with no git comes back": {
			before: "rm -rf .git", step: "rm -r src", check: "test -s src/app.js",
		},
		"a nested repository is left as it is": {
			before: "git init -q in; cd in; git commit -q --allow-empty -m in; echo u > u", step: "rm in/u",
			check: `test -s in/u; test "$(git -C in log --format=%s)" = in; test "$(ls -A in | xargs)" = ".git u"`,
		},
		"later edits are merged": {
			before: "seq 30 > n", step: "grep -vx 5 n > m; mv m n", after: "echo person >> n",
			check: "(seq 30; echo person) | cmp - n",
		},
		"edits that clash are left": {
			before: "echo one > n", step: "echo two > n", after: "echo three > n", check: "grep -qx three n", left: "n",
		},
		"a binary file that has changed since is left": {
			before: `printf 'a\0' > b`, step: `printf 'b\0' > b`, after: `printf 'c\0' > b`, check: "grep -qa c b", left: "b",
		},
		"a new file in a deleted one's place is left": {
			before: "echo old > n", step: "rm n", after: "echo new > n", check: "grep -qx new n", left: "n",
		},
		"a stash stays while its files cannot come back": {
			before: "echo mine > README.md", step: "git stash -q", after: "echo other > README.md",
			check: "git stash list | grep -q .", left: "README.md refs/stash",
		},
		"a new repository in a removed one's place is left": {
			step: "rm -rf .git", after: "git init -q; git add src; git commit -qm afresh",
			check: `test "$(git log --format=%s)" = afresh`, left: ".git",
		},
		"commits come back after git has dropped them": {
			before: "git checkout -qb spike; echo s > s; git add s; git commit -qm s; git checkout -q main", step: "git branch -qD spike",
			after: "git reflog expire --expire=now --all; git gc -q --prune=now", check: "git show spike:s; git fsck --connectivity-only",
		},
		"a repository that a project-wide edit has garbled comes back": {
			before: "git gc -q; git commit -q --allow-empty -m loose", step: "find . -type f -exec perl -pi -e 'tr/a-e/b-f/' {} +",
			check: "git fsck; git diff --quiet HEAD",
		},
		"nothing is written through a link": {
			step: "rm src/app.js", after: "mkdir ../elsewhere; rm -r src; ln -s ../elsewhere src", check: "test ! -e ../elsewhere/app.js", left: "src/app.js",
		},
		"no remote is touched": {
			before: "git init -q --bare remote.git; git remote add origin remote.git", step: "git push -q origin main; rm README.md",
			check: "git -C remote.git rev-parse main; git rev-parse origin/main; test -s README.md",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh(story.before)
			step := w.step(story.step).Step.Number
			w.sh(story.after)
			var left []string
			for _, l := range w.undo(step) {
				left = append(left, strings.TrimPrefix(vault.Relative(w.Dir, l.Path)+" "+l.Ref, ". "))
			}
			if got := strings.Fields(strings.Join(left, " ")); !sameWords(got, story.left) {
				t.Errorf("left %q, want %q", got, story.left)
			}
			w.sh(story.check)
		})
	}
}

func TestAMissedStepIsNotPassedOff(t *testing.T) {
	w := newWorld(t)
	w.sh("echo monday > notes.txt")
	w.step("true")
	w.sh("echo wednesday > notes.txt")

	blocker := w.open()
	hurried, cancel := contextWithin(t, 60*time.Millisecond)
	defer cancel()
	k := w.vault.Keep(hurried, w.Dir, vault.Step{Session: "a", Whole: true})
	w.last++
	w.must(k.Begin(w.last))
	blocker.Close()
	if !strings.Contains(k.NotKept, "another process") {
		t.Fatalf("NotKept = %q", k.NotKept)
	}
	w.sh("echo ruined > notes.txt")
	if end := w.see(w.last); !end.Step.Missed || end.Step.Changes != 1 {
		t.Fatalf("the step is recorded as %+v", end.Step)
	}
	if left := w.undo(w.last); len(left) != 1 || !strings.Contains(left[0].Why, "not kept") || left[0].Kept {
		t.Errorf("left %+v", left)
	}
	w.want("notes.txt", "ruined\n")
}

func TestAStepThatNeverReportsIsClosedByTheNext(t *testing.T) {
	w := newWorld(t)
	w.sh("seq 9 > notes.txt; seq 9 > draft.txt")
	silent := w.begin(vault.Step{Session: "a", Whole: true})
	w.sh("rm notes.txt")
	w.sh("echo 'the person' | tee -a draft.txt > theirs.txt")

	k := w.vault.Keep(t.Context(), w.Dir, vault.Step{Session: "a", Whole: true})
	k.Close()
	if len(k.Closed) != 1 || k.Closed[0].Step.State != catalog.Unreported || len(k.Closed[0].News) != 1 {
		t.Fatalf("closed %+v", k.Closed)
	}
	if left := w.undo(silent); len(left) != 2 || !left[0].Doubted || !left[1].Doubted {
		t.Errorf("left %+v", left)
	}
	w.sh("test -s notes.txt; grep -q person draft.txt; test -s theirs.txt")
}

func TestWhoseChangeItIs(t *testing.T) {
	w := newWorld(t)
	w.step("echo a > alone")
	w.sh("echo p > between")
	a := w.begin(vault.Step{Session: "a", Whole: true})
	b := w.begin(vault.Step{Session: "b", Whole: true})
	w.sh("echo x > both")
	w.see(a)
	w.sh("echo b > after")
	w.see(b)

	ws := w.open()
	defer ws.Close()
	for name, want := range map[string]string{"alone": "a", "between": "", "both": "a?", "after": "b"} {
		changes, err := ws.Changes(catalog.ChangeFilter{Path: w.Dir + "/" + name})
		w.must(err)
		steps, err := ws.Steps(catalog.StepFilter{ID: changes[0].Step})
		w.must(err)
		got := steps[0].Session
		if vault.Uncertain(steps[0], changes[0]) {
			got += "?"
		}
		if got != want {
			t.Errorf("%s is %q's, want %q's", name, got, want)
		}
	}
}

func TestAFileToolKeepsOnlyItsOwnPaths(t *testing.T) {
	w := newWorld(t)
	w.sh("echo mine >> src/app.js; echo dot > ../.profile")
	start := w.truth()
	step := w.begin(vault.Step{Session: "a", Named: []string{w.Dir + "/src/app.js", w.Dir + "/a/b/new.js", w.Home + "/.profile"}})
	w.sh("echo agent | tee src/app.js > ../.profile; mkdir -p a/b; echo new > a/b/new.js")
	w.see(step)
	ws := w.open()
	if _, known, _ := ws.Current(w.Dir + "/README.md"); known {
		t.Error("the rest of the workspace was looked at")
	}
	ws.Close()
	w.undoWholly(step)
	w.wantTruth(start)
	w.want("../.profile", "dot\n")
}

func TestALinkedWorktreeIsAWorkspace(t *testing.T) {
	w := newWorld(t)
	main := w.Dir
	w.sh("git worktree add -q -b side ../side; cd ../side; echo s > s; git add s; git commit -qm s; echo staged > t; git add t")
	w.Dir = w.Home + "/side"
	step := w.step("git reset -q --hard HEAD~1; git -C ../project commit -q --allow-empty -m meanwhile").Step.Number
	w.undoWholly(step)
	w.sh(`test -s s; test "$(git log -1 --format=%s)" = s; test "$(git diff --cached --name-only)" = t`)
	if subject := w.shIn(main, "git log -1 --format=%s"); subject != "meanwhile" {
		t.Errorf("the other work tree's branch is at %q", subject)
	}
}

func TestADatabaseComesBackUnderItsProgram(t *testing.T) {
	for _, mode := range []string{"WAL", "DELETE"} {
		w := newWorld(t)
		db := w.database("dev.db", "_pragma=journal_mode("+mode+")")
		run := func(query string) {
			_, err := db.Exec(query)
			w.must(err)
		}
		run("CREATE TABLE t (v); INSERT INTO t VALUES (1), (2), (3)")
		var steps []int64
		for _, query := range []string{"DELETE FROM t WHERE v = 1", "DELETE FROM t"} {
			steps = append(steps, w.begin(vault.Step{Session: "a", Whole: true}))
			run(query)
			w.see(w.last)
		}
		w.undoWholly(steps[1])
		w.undoWholly(steps[0])
		run("INSERT INTO t VALUES (4)")
		var sum int
		if w.must(db.QueryRow("SELECT sum(v) FROM t").Scan(&sum)); sum != 10 {
			t.Errorf("%s: the open connection sees a sum of %d", mode, sum)
		}
	}
}

func TestClosingADatabaseIsNoEdit(t *testing.T) {
	w := newWorld(t)
	db := w.database("dev.db", "_pragma=journal_mode(WAL)")
	_, err := db.Exec("CREATE TABLE t (v); INSERT INTO t VALUES (1), (2)")
	w.must(err)
	start := w.truth()
	step := w.begin(vault.Step{Session: "a", Whole: true})
	_, err = db.Exec("DELETE FROM t")
	w.must(err)
	w.see(step)
	w.must(db.Close())
	w.undoWholly(step)
	w.wantTruth(start)
}

func TestRestore(t *testing.T) {
	w := newWorld(t)
	w.sh("mkdir d; echo 1 > d/a; echo 1 > d/b")
	first := w.step("echo 2 > d/a; echo new > d/c").Step
	between := time.Now()
	time.Sleep(30 * time.Millisecond)
	w.step("echo 3 > d/a; rm d/b")

	restore := func(name string, when vault.Moment, to string) error {
		ws := w.open()
		defer ws.Close()
		plan, err := ws.PlanRestore(t.Context(), []string{w.Dir + "/" + name}, when, to)
		if err == nil {
			_, err = ws.Apply(t.Context(), plan, vault.Step{}, nil)
		}
		return err
	}
	w.must(restore("d", vault.Moment{At: between}, w.Home+"/out"))
	w.sh(`test "$(cat ../out/d/a ../out/d/b ../out/d/c d/a | xargs)" = "2 1 new 3"`)
	w.must(restore("d/a", vault.Moment{}, ""))
	w.want("d/a", "2\n")
	w.must(restore("d", vault.Moment{Before: &first}, ""))
	w.sh(`test "$(cat d/a d/b d/c | xargs)" = "1 1 new"`)
	for _, name := range []string{"d/c", "never", "README.md"} {
		if _, noCopy := errors.AsType[*vault.NoCopyError](restore(name, vault.Moment{}, "")); !noCopy {
			t.Errorf("%s was restored", name)
		}
	}
	if _, err := os.Stat(w.Dir + "/never"); err == nil {
		t.Error("a file was made up")
	}
}

func TestAFolderThatCouldNotBeReadIsNotSaidToBeBack(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read any folder")
	}
	w := newWorld(t)
	w.sh("mkdir closed; echo work > closed/file; chmod 0 closed")
	end := w.step("chmod 700 closed; rm -r closed")
	if len(end.News) != 1 || end.News[0].NotKept == "" {
		t.Errorf("news: %+v, want the folder, as not kept", end.News)
	}
	if left := w.undo(end.Step.Number); len(left) != 1 || !strings.Contains(left[0].Why, "what was in it was not kept") {
		t.Errorf("left: %+v", left)
	}
	w.sh("chmod 700 closed")
}
