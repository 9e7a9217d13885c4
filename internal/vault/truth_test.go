//go:build unix

package vault_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/vault"
)

var (
	runs      = flag.Int("runs", 36, "how many random workspaces TestUndoAgainstTheTruth damages")
	firstSeed = flag.Int("seed", 1, "the seed of the first")
)

// features are what a random workspace may have.
var features = []string{
	`printf 'a\nb\nc\n' > notes.txt; mkdir -p docs/empty deep/er/still; seq 100 > deep/er/still/n.txt`,
	`echo unsaved >> src/app.js; echo KEY=1 > .env; chmod 600 .env`,
	`ln -s src/app.js link; ln -s /nowhere dangling; ln -s src folder-link`,
	`echo x > run.sh; chmod 755 run.sh; mkdir private; echo p > private/p; chmod 700 private; echo r > read-only; chmod 444 read-only`,
	`mkdir sealed; echo s > sealed/s; chmod 555 sealed`,
	`echo 1 > 'a b'; echo 2 > ./-rf; echo 3 > "$(printf 'new\nline')"; echo 4 > 'é[*]'; mkdir ' '; : > ' /empty'`,
	`seq 90000 > large.csv; head -c 70000 /dev/zero > zeros.bin`,
	`mkdir -p build; echo tracked > build/script.sh; git add build; git commit -qm build; echo new > build/new.sh`,
	`echo staged > staged.txt; git add staged.txt; echo later > staged.txt`,
	`echo one >> README.md; git stash -q; echo two >> README.md; git stash -q; echo three >> README.md; git stash -q`,
	`git checkout -qb spike; echo s > spike.txt; git add spike.txt; git commit -qm spike spike.txt; git checkout -q main; git tag -a v1 -m v1`,
	`git update-index --assume-unchanged src/util.js; echo hidden >> src/util.js`,
	`echo '*.crlf text eol=crlf' > .gitattributes; printf 'a\r\nb\r\n' > x.crlf; git add .gitattributes x.crlf; git commit -qm crlf .gitattributes x.crlf`,
	`git init -q nested; cd nested; echo n > n; git add n; git commit -qm n; echo u > u`,
	`git init -q ../lib; (cd ../lib; echo l > l; git add l; git commit -qm l); git -c protocol.file.allow=always submodule -q add ../lib sub; echo e >> sub/l`,
	`git worktree add -q -b side tree; echo w > tree/w`,
	`git gc -q`,
	`git checkout -q --detach`,
}

// damages are what a step may do. $F is a random file, and $D a random folder.
var damages = []string{
	`rm -f -- "$F"`, `: > "$F"`, `echo more >> "$F"`, `chmod 640 -- "$F"`, `chmod 750 -- "$D"`, `mv -- "$F" "$D/moved"`, `mv -- "$D" "$D.old"`,
	`rm -rf -- "$D"`, `rm -rf -- "$D"; echo file > "$D"`, `rm -f -- "$F"; mkdir -- "$F"; echo in > "$F/in"`, `rm -f -- "$F"; ln -s "$HOME" "$F"`,
	`rm -rf -- "$D"; ln -s "$HOME/outside" "$D"`, `mkdir -p "$D/x/y"; echo made > "$D/x/y/z"`,
	`cp -p -- "$F" ../time; tr a-z1-8 b-z2-9 < ../time > "$F"; touch -r ../time -- "$F"`,
	`git reset -q --hard`, `git clean -qffdx`, `git stash -u -q`, `git stash clear`, `git stash drop -q 'stash@{1}'`, `git stash pop -q`,
	`git add -A`, `git reset -q`, `git add -A; git commit -qm all`, `git commit -q --amend -m other`, `git reset -q --hard HEAD~1`,
	`git checkout -qf spike`, `git checkout -qb fresh`, `git branch -D spike`, `git tag -d v1`, `git merge -q spike`, `git branch -m main trunk`,
	`git branch -D spike; git tag -d v1; git stash clear; git reset -q; git reflog expire --expire=now --all; git gc -q --prune=now`,
	`git worktree remove --force tree`, `git submodule -q deinit -f sub`, `cd nested && git commit -q --allow-empty -m e`, `git init -q "$D/fresh"`,
	`rm -rf .git`, `rm -f .git/index`, `rm -rf .git/refs`, `rm -rf .git/objects/*`, `rm -rf nested/.git`, `git config user.name Other`,
	`find . -type f ! -name '*.db*' -exec perl -pi -e 'tr/a-e/b-f/' {} +`,
	`rm -rf ./*`, `cd ..; rm -rf project`,
}

// A trial is one random workspace.
type trial struct {
	*world
	*rand.Rand
	story []string
}

func pick[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

// attempt runs a script that may fail, as damage often does. Git cannot reach above the project.
func (tr *trial) attempt(script string) {
	tr.story = append(tr.story, script)
	tr.shIn(tr.Home, `export GIT_CEILING_DIRECTORIES="$HOME"; set +e; cd project 2>/dev/null || exit 0; (`+script+`) >/dev/null 2>&1; true`)
}

// choose returns a random file and folder of the project, neither of them git's, a database or reached through a link.
func (tr *trial) choose(now truth) (file, folder string) {
	files, folders := []string{"absent"}, []string{"none"}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		switch {
		case name == "." || filepath.Base(name) == ".git" || strings.HasSuffix(name, ".db"):
		case now[name][0] == 'd':
			folders = append(folders, name)
		case now[name][0] == '-':
			files = append(files, name)
		}
	}
	return "./" + pick(tr.Rand, files), "./" + pick(tr.Rand, folders)
}

func quote(name string) string { return "'" + name + "'" }

func newTrial(t *testing.T, seed int) (tr *trial, damage func(now truth)) {
	tr = &trial{world: newWorld(t), Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("seed %d:\n%s", seed, strings.Join(tr.story, "\n"))
		}
	})
	tr.must(home.WriteFile(tr.Home+"/outside/theirs", []byte("not the project's")))
	for _, feature := range features {
		if tr.IntN(5) < 2 {
			tr.attempt(feature)
		}
	}
	if tr.IntN(6) == 0 {
		tr.attempt(`[ -e build ] || [ -e sub ] || [ -e tree ] || rm -rf .git`)
	}
	query := func(string) {}
	if mode := pick(tr.Rand, []string{"", "WAL", "DELETE"}); mode != "" {
		db := tr.database("dev.db", "_pragma=journal_mode("+mode+")")
		query = func(text string) {
			tr.story = append(tr.story, mode+": "+text)
			_, _ = db.Exec(text) // it fails if the file has gone
		}
		query("CREATE TABLE t (v); INSERT INTO t VALUES (1), (2), (3)")
	}
	return tr, func(now truth) {
		for range 1 + tr.IntN(3) {
			if tr.IntN(8) == 0 {
				query(pick(tr.Rand, []string{"DELETE FROM t", "DROP TABLE t", "INSERT INTO t VALUES (9)"}))
				continue
			}
			file, folder := tr.choose(now)
			// A name that an earlier damage has made a link is not followed out of the project.
			tr.attempt(fmt.Sprintf(`F=%s D=%s; for p in "$F" "$D"; do while [ "$p" != . ]; do [ ! -L "$p" ] || exit; p=${p%%/*}; done; done; %s`,
				quote(file), quote(folder), pick(tr.Rand, damages)))
		}
	}
}

func (tr *trial) damagingStep(damage func(truth), now truth) int64 {
	number := tr.begin(vault.Step{Session: "a", Whole: true})
	tr.story = append(tr.story, fmt.Sprint("# step ", number))
	damage(now)
	tr.see(number)
	return number
}

// TestUndoAgainstTheTruth really damages random workspaces, and compares what undo brings back
// with what the file system and git said before.
func TestUndoAgainstTheTruth(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*runs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			tr, damage := newTrial(t, seed)
			start := tr.truth()
			first := tr.damagingStep(damage, start)
			damaged := tr.truth()
			switch seed % 3 {
			case 0: // undo, and undo that
				tr.undoWholly(first)
				tr.wantTruth(start)
				tr.undoWholly(tr.last)
				if wrecked := strings.Contains(damaged[".git"], "fatal:"); !wrecked { // which is not done again
					tr.wantTruth(damaged)
				}
			case 1: // two steps, together or one after the other
				second := tr.damagingStep(damage, damaged)
				if tr.IntN(2) == 0 {
					tr.undoWholly(first, second)
				} else {
					tr.undoWholly(second)
					tr.wantTruth(damaged)
					tr.undoWholly(first)
				}
				tr.wantTruth(start)
			case 2:
				tr.undoAfterAPerson(first, start, damaged)
			}
			if theirs, _ := os.ReadDir(tr.Home + "/outside"); len(theirs) != 1 {
				t.Errorf("something was written through a link: %v", theirs)
			}
		})
	}
}

// undoAfterAPerson has a person work on after the step. None of that may be lost, and whatever
// is not back must be named.
func (tr *trial) undoAfterAPerson(step int64, start, damaged truth) {
	theirs := map[string]string{}
	for i := range 1 + tr.IntN(4) {
		file, folder := tr.choose(damaged)
		file = pick(tr.Rand, []string{file, file, folder + "/mine", "./notes.txt", "./src/app.js"})
		line := fmt.Sprintf("the person's line %d", i)
		p := filepath.Join(tr.Dir, file)
		if dir, err := filepath.EvalSymlinks(filepath.Dir(p)); err != nil || dir != filepath.Dir(p) || strings.HasPrefix(damaged[filepath.Clean(file)], "L") {
			continue
		}
		if tr.attempt(fmt.Sprintf(`{ echo "%s"; cat %[2]s; } > ../edited; cat ../edited > %[2]s`, line, quote(file))); strings.Contains(tr.read(file), line) {
			theirs[line] = file
		}
	}
	if tr.IntN(2) == 0 {
		tr.attempt(`git commit -q --allow-empty -m "the person's commit"`)
	}
	history := func() string {
		return tr.shIn(tr.Home, `git --git-dir=project/.git log --all --format=%s HEAD -- 2>/dev/null || true`)
	}
	committed, worked := strings.Contains(history(), "the person's"), tr.truth()

	left := tr.undo(step)
	for line, file := range theirs {
		if !strings.Contains(tr.read(file), line) {
			tr.t.Errorf("%q has gone from %q", line, file)
		}
	}
	if committed && !strings.Contains(history(), "the person's") {
		tr.t.Error("the person's commit has gone")
	}
	for name, now := range tr.truth().merged(start) {
		named := slices.ContainsFunc(left, func(l vault.Left) bool { return strings.HasPrefix(filepath.Join(tr.Dir, name), l.Path) })
		if untouched := worked[name] == damaged[name]; untouched && now != start[name] && !named && !strings.HasPrefix(now, "d") && filepath.Base(name) != ".git" {
			tr.t.Errorf("%q is neither back nor named: %s", name, now)
		}
	}
}

// merged returns a with an empty entry for each name that only b has.
func (a truth) merged(b truth) truth {
	for name := range b {
		a[name] += ""
	}
	return a
}
