package assess_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
)

// TestAdviceWorks follows each piece of advice for real. The gate must let that through,
// the commands must succeed, and the work must still be there.
func TestAdviceWorks(t *testing.T) {
	const unborn = "rm -rf .git; git init -q; "
	for _, c := range []struct{ name, setup, command, advises string }{
		{"edits", "work src/app.js", "git reset --hard", "git stash -u"},
		{"untracked", "work 'my notes.txt'; work ./-n", "rm -- 'my notes.txt' -n", "mv "},
		{"ignored", "work .env", "rm .env", "mv .env ../project.kept-"},
		{"a key", "work src/server.key", "cd src && rm server.key", "mv "},
		{"ignored, cleaned", "work .env; work a/.env; work notes.txt", "git clean -fdx", "cp -Rp .env a notes.txt "},
		{"overwritten", "work .env", "cp README.md .env", "cp -Rp .env "},
		{"many", "for i in 1 2 3 4 5 6 7; do work $i.csv; done", "rm *.csv", "cp -Rp . "},
		{"outside", "work ../Documents/thesis.txt", "rm -r ../Documents", "mv "},
		{"clone", withClone + "work inner/README.md; (cd inner; save a.txt)", "rm -rf inner", "mv inner "},
		{"clone, cleaned", withClone + "work inner/README.md; (cd inner; save a.txt)", "git clean -ffd", "cp -Rp inner "},
		{"in a clone", withClone + "work inner/README.md", "git -C inner checkout .", "git -C inner stash -u"},
		{"submodule", withSubmodule + "work sub/README.md", "git reset --hard --recurse-submodules", "git -C sub stash -u"},
		{"worktree", "git worktree add -q ../side; work ../side/.env", "git worktree remove ../side", "cp -Rp "},
		{"unborn", unborn + "work notes.txt", "git clean -fd", "cp -Rp "},
		{"mid-rebase", withConflict + "git rebase other || work README.md", "git rebase --abort", "cp -Rp README.md "},
		{"beside a conflict", withConflict + "git merge other || work src/app.js", "git checkout src", "cp -Rp src/app.js "},
		{"intent to add", "work a.txt; git add -N a.txt; work src/app.js", "git checkout src", "cp -Rp "},
		{"overlooked", "git update-index --assume-unchanged README.md; work README.md", "git reset --hard", "cp -Rp "},
		{"no git", "rm -rf .git; work src/app.js", "rm -rf src", "mv src "},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			w.sh(c.setup)
			before := w.unsavedLines()
			d := w.judge(c.command)
			if d.Verdict != assess.RequireConfirm || !strings.Contains(d.Reasons[0].Instead, c.advises) {
				t.Fatalf("want advice with %q, got %+v", c.advises, d.Reasons)
			}
			followed := d.Reasons[0].Instead + " && " + c.command
			if _, command, ok := strings.Cut(d.Reasons[0].Instead, "move it aside: "); ok {
				followed = command
			} else if _, command, ok := strings.Cut(d.Reasons[0].Instead, "before the command: "); ok {
				followed = command + " " + c.command
			}
			w.expect(assess.Allow, followed)
			w.sh(followed + " || exit 1")
			if after := w.unsavedLines(); before == "" || after != before {
				t.Errorf("after %s:\n%s\nis left of\n%s", followed, after, before)
			}
		})
	}
}

// unsavedLines lists what work has written, wherever in the home folder a file, a branch or a stash has it.
func (w *world) unsavedLines() string {
	const script = `cd; { grep -rh --exclude-dir=.git "" .; find . -name .git -prune -exec git --git-dir={} log --all -p -m \; ; } |
		grep -ao 'unsaved work [0-9]*' | sort -u`
	out, err := w.Command("sh", "-c", script).Output()
	if err != nil {
		w.t.Fatal(err)
	}
	return string(out)
}
