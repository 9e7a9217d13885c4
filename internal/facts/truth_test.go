package facts

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/policy"
)

var truthStates = flag.Int("states", 4, "how many generated repositories TestTruth tries")

// Every generated repository has history, then some of the pieces of work, in
// order. w FILE gives a file content that exists nowhere else.
const history = `w() { mkdir -p "$(dirname "$1")"; n=$((n+1)); echo "work $n in $1" >> "$1"; }
	rm -rf .git/hooks; git config maintenance.auto false; w docs/guide.md; w docs/old.md; w docs/api/index.md; echo data/ >> .gitignore; git add -A; git commit -qm Two
	git init -q --bare --template= ../origin.git; git remote add origin ../origin.git
	git checkout -qb other; w clash.txt; w README.md; git add -A; git commit -qm Other; git checkout -q main; git branch feature; git tag v1
	git push -q --all -u origin; git archive -o ../two.tgz other
	mate() { git clone -q --template= -b main ../origin.git "$1"; }
	sub() { git -c protocol.file.allow=always submodule -q add -b main "$HOME/origin.git" sub; git commit -qm Sub .gitmodules sub; git push -q origin main; }
`

var pieces = []string{
	"git checkout -q feature; w src/feature.js; git add -A; git commit -qm Feature; git checkout -q main",
	"git checkout -q --detach; w src/tagged.js; git add -A; git commit -qm Tagged; git tag -f v1; git checkout -q main",
	"w docs/guide.md; git commit -qam Unpushed",
	"w src/util.js; git stash -q",
	"w stashed.txt; git stash -qu",
	"git worktree add -q -b linked ../linked; w ../linked/README.md",
	"git checkout -q --detach; w docs/guide.md; git commit -qam Detached",
	"w README.md; git commit -qam Mine; git merge -q other || w README.md",
	"w src/app.js",
	"w src/util.js; git add src/util.js",
	"w docs/guide.md; git add docs; w docs/guide.md",
	"w src/new.js; git add src/new.js",
	"w intent.txt; git add -N intent.txt",
	"git update-index --assume-unchanged src/app.js; w src/app.js",
	"git update-index --skip-worktree docs/guide.md; w docs/guide.md",
	"git rm -qf --sparse --cached src/app.js; w src/app.js",
	"git mv .gitignore ignores; cp ignores .gitignore",
	"rm docs/old.md",
	"rm -f docs/old.md; w docs/old.md/inside",
	"rm -r docs/api; w docs/api",
	"w notes.txt",
	"w clash.txt",
	"w src/drafts/one.js",
	"w .env",
	"w data/table.csv",
	"w dist/state.db",
	"git init -q --template= inner; w inner/a; git -C inner add a; git -C inner commit -qm Inner",
	"mkdir -p node_modules/pkg; echo generated > node_modules/pkg/index.js",
	"mate clone; w clone/README.md",
	"mate clone; w clone/draft.txt",
	"w sub/README.md",
	"w sub/.env",
	"git worktree add -q -b second ../second; w ../second/.env",
	"echo private/ >> .gitignore; w private/plan.txt",
	"w docs/.env",
	"w twin.txt; cp twin.txt twin.copy.txt",
}

// Every path in these is inside the folder that the test makes.
var discarding = []string{
	"git reset --hard", "git reset --hard HEAD~1", "git reset --hard origin/main", "git reset --hard other", "git reset --merge", "git reset --keep HEAD~1",
	"git checkout .", "git checkout -- src", "git checkout src/app.js", "git checkout docs/old.md", "git checkout HEAD -- .", "git checkout other -- .", "git checkout other clash.txt",
	"git checkout -f", "git checkout -f other", "git checkout -f -b fresh", "git checkout -B feature", "git checkout -- '*.js'", "git checkout --theirs README.md",
	"git switch -f other", "git switch --discard-changes feature", "git switch -C feature main",
	"git restore .", "git restore docs", "git restore -SW .", "git restore --source=other .", "git restore -s HEAD src", "cd src && git restore :/",
	"git clean -f", "git clean -fd", "git clean -fdx", "git clean -fX", "git clean -fdX", "git clean -ffd", "git clean -fd src", "git clean -fdx -e .env", "cd src && git clean -fd",
	"git stash drop", "git stash clear", "git stash && git stash drop", "git stash -u && git stash clear", "git stash && git reset --hard", "git stash && git clean -fd", "git stash -u && git clean -fdx",
	"git stash && git checkout -f other", "git stash -u && rm -rf src", "git commit -qam Save && git reset --hard", "git add -A && git reset --hard", "git add -A && git commit -qm Save && rm -rf src docs",
	"git add -A && git checkout .", "git reset && git clean -fd", "git reset && git checkout .", "git reset HEAD~1 && git checkout .",
	"git restore --staged . && git restore .", "git rm -rq --cached src && git clean -fd",
	"git branch -D feature", "git branch -f feature main", "git branch -M other feature", "git tag -d v1", "git update-ref -d refs/heads/feature",
	"git rm -rf src", "git rm -f docs/guide.md", "git rm -r src", "git mv -f README.md notes.txt", "git read-tree --reset -u HEAD", "git checkout-index -af",
	"git archive HEAD | tar x", "git archive other | tar x", "git archive HEAD docs | tar xf -", "tar xzf ../two.tgz", "tar xf ../two.tgz -C docs --strip-components=1",
	"cd src && git clean -f", "git add -A && git reset && git clean -f",
	"git merge --abort", "git worktree remove --force ../linked",
	"rm -rf src", "rm -rf docs", "rm -f src/*.js", "rm -f ./*.txt", "rm -rf data dist node_modules", "rm -rf inner", "rm -rf .git", "rm -rf ../linked", "rm -f .env",
	"find . -name '*.js' -delete", "mv README.md notes.txt", "cp README.md src/app.js", "echo > docs/guide.md", "mv src node_modules/old && rm -rf node_modules",

	"git reset --hard --recurse-submodules", "git -c submodule.recurse=true checkout -f", "git stash -u && git reset --hard --recurse-submodules",
	"git submodule deinit -f sub", "git submodule update -f", "git rm -rf sub", "git submodule foreach git stash -u && git submodule update -f",
	"git stash -u && rm -rf sub", "git -C sub stash -u && rm -rf sub", "git stash -u && rm -rf clone", "git -C clone stash -u && rm -rf clone",
	"git add -A && git commit -qm Save && rm -rf clone inner", "git stash -u && git clean -ffd", "git -C clone stash -u && git clean -ffd",
	"git worktree remove ../second", "git worktree remove ../linked", "git stash -u && git worktree remove -f linked", "git -C ../linked stash -u && git worktree remove -f ../linked",
	`if [ -n "$UNSET" ]; then git add -A; fi; git commit -qam Save && git clean -fd`, `[ -n "$UNSET" ] && git stash -u; git reset --hard`,
	`if [ -n "$UNSET" ]; then cp src/app.js ../app.js; fi; git checkout src/app.js`, "git add -A && git reset -q notes.txt && git commit -qm Save && git clean -fd",
	"git checkout -qb spike && git commit -qam Save && git checkout -q main && git branch -D spike",
	"git rm -qf .gitignore && git clean -fd", "git stash -u && git clean -fd", "git sparse-checkout set src",
	"git update-index --no-skip-worktree docs/guide.md && git checkout docs", "rm twin.txt", "rm twin.txt && rm twin.copy.txt",
}

// TestTruth runs each discarding command for real. Whenever that leaves some
// content in no file, index, branch, tag or stash, the verdict must have been a stop.
func TestTruth(t *testing.T) {
	var runs, losses, stops, needless atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d runs, %d lost work; %d stops, %d of them needless", runs.Load(), losses.Load(), stops.Load(), needless.Load())
		if !t.Failed() && (losses.Load() == 0 || needless.Load()*2 > runs.Load()-losses.Load()) {
			t.Error("the test proves little: nothing was lost, or most harmless commands were stopped")
		}
	})
	for seed := range *truthStates {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			p := project{testkit.NewProject(t), t}
			p.Env = append(p.Env, "GIT_CEILING_DIRECTORIES="+p.Home)
			// Little work in each: one piece that is seen would excuse missing the others.
			var chosen []string
			for _, i := range slices.Sorted(slices.Values(random.Perm(len(pieces))[:5-seed%5])) {
				chosen = append(chosen, pieces[i])
			}
			work := strings.Join(chosen, "\n")
			if strings.Contains(work, "sub/") {
				work = "sub\n" + work
			}
			p.sh(history + "set +e\n" + work + "\ntrue")
			saved := filepath.Join(t.TempDir(), "saved")
			copyFolder(t, p.Home, saved)

			before, head := p.work(), p.Git("rev-parse", "HEAD")
			detached := p.Git("branch", "--show-current") == ""
			for _, command := range discarding {
				if *truthStates < 10 && random.IntN(2) == 0 {
					continue
				}
				d := p.judge(command)
				_ = p.Command("sh", "-c", command).Run() // a refusal loses nothing, which is a result too
				if detached && (strings.Contains(command, "checkout") || strings.Contains(command, "switch")) {
					// Leaving a detached head is not stopped: git prints the commit's id, and its reflog keeps it.
					_ = p.Command("git", "branch", "left", head).Run()
				}
				after := p.work()
				var lost []string
				for line := range before {
					if !after[line] {
						lost = append(lost, line)
					}
				}
				runs.Add(1)
				stopped := d.Verdict != assess.Allow
				if stopped {
					stops.Add(1)
				}
				switch {
				case lost != nil && !stopped:
					t.Errorf("MISSED %s | lost %q | after %q", command, lost, chosen)
					fallthrough
				case lost != nil:
					losses.Add(1)
				case stopped:
					needless.Add(1)
					t.Logf("needless %s | %s | after %q", command, d.Reasons[0].Message, chosen)
				}
				copyFolder(t, saved, p.Home)
				_ = p.Command("git", "update-index", "-q", "--refresh").Run()
			}
		})
	}
}

func copyFolder(t *testing.T, from, to string) {
	if err := os.RemoveAll(to); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
}

func (p project) judge(command string) assess.Decision {
	known := assess.Facts{Env: Environment(p.Dir)}
	known.Env.Home = p.Home
	for range 8 {
		d, needs := assess.Assess(assess.Action{Kind: assess.KindShell, Command: command, Cwd: p.Dir}, known, policy.Default())
		if len(needs) == 0 {
			return d
		}
		known.Found = append(known.Found, Look(p.t.Context(), known.Env, policy.Default(), needs)...)
	}
	p.t.Fatalf("%s: the needs never end", command)
	return assess.Decision{}
}

// work returns the lines of work that a person could still get at without
// searching git's reflogs or dangling objects.
func (p project) work() map[string]bool {
	found := map[string]bool{}
	line := regexp.MustCompile(`work \d+ in \S+`)
	err := filepath.WalkDir(p.Home, func(file string, entry fs.DirEntry, err error) error {
		var data []byte
		switch {
		case err != nil:
		case entry.IsDir() && strings.HasSuffix(file, ".git"):
			if data, err = p.reachable(file); err == nil {
				err = fs.SkipDir
			}
			if module := filepath.Join(file, "modules/sub"); exists(module) {
				more, failure := p.reachable(module)
				data, err = append(data, more...), cmp.Or(failure, err)
			}
		case entry.Type().IsRegular():
			data, err = os.ReadFile(file)
		}
		for _, text := range line.FindAll(data, -1) {
			found[string(text)] = true
		}
		return err
	})
	if err != nil {
		p.t.Fatal(err)
	}
	return found
}

// reachable returns the objects that a repository's refs, stashes and indexes reach.
func (p project) reachable(gitDir string) ([]byte, error) {
	args := []string{"--git-dir", gitDir, "--work-tree", p.Home, "rev-list", "--objects", "--no-object-names", "--all", "--indexed-objects"}
	stashes, _ := os.ReadFile(filepath.Join(gitDir, "logs/refs/stash"))
	for _, line := range records(string(stashes), "\n") {
		args = append(args, strings.Fields(line)[1])
	}
	ids, err := p.Command("git", args...).Output()
	if err != nil {
		return nil, err
	}
	show := p.Command("git", "--git-dir", gitDir, "--work-tree", p.Home, "cat-file", "--batch")
	show.Stdin = bytes.NewReader(ids)
	return show.Output()
}
