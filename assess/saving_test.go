package assess_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
)

// Ways to set up a repository. In each, work FILE gives a file content that exists nowhere else.
const (
	withOrigin    = "git init -q --bare -b main ../origin.git; git remote add origin ../origin.git; git push -qu origin main\n"
	withSubmodule = withOrigin + `git -c protocol.file.allow=always submodule -q add "$HOME/origin.git" sub; git commit -qm Sub` + "\n"
	withClone     = withOrigin + "git clone -q ../origin.git inner\n"
	withTopic     = withOrigin + "git switch -qc topic; save a.txt; save README.md; git switch -q main\n"
	withMate      = withOrigin + "git switch -qc topic; save a.txt; git push -qu origin topic; git clone -q -b topic ../origin.git ../mate\n"
	withConflict  = "git switch -qc other; save README.md; git switch -q main; save README.md\n"
)

func (w *world) sh(script string) {
	w.t.Helper()
	const functions = `work() { mkdir -p "$(dirname "$1")"; n=$((n+1)); echo "unsaved work $n" >> "$1"; }
		save() { work "$1"; git add "$1"; git commit -qm "Save $1"; }
	`
	cmd := w.Command("sh", "-ec", functions+script)
	cmd.Dir = w.cwd
	if out, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// A situation is a repository's state, and commands that go freely or must ask in it.
type situation struct {
	name, setup string
	allow, ask  []string
}

func trySituations(t *testing.T, situations []situation) {
	for _, s := range situations {
		t.Run(s.name, func(t *testing.T) {
			w := newWorld(t)
			w.sh(s.setup)
			w.expect(assess.Allow, s.allow...)
			w.expect(assess.RequireConfirm, s.ask...)
		})
	}
}

func TestASaveMustBeCertain(t *testing.T) {
	trySituations(t, []situation{{
		"branches", "work src/app.js; work notes.txt",
		[]string{
			"git add -A && git commit -m x && git clean -fd", "set -e; git add .; git commit -m x; git clean -fd",
			`if [ -n "$CI" ]; then git add -A && git commit -m x && git clean -fd; fi`, "git add -A && git checkout .",
			"git add -A && git reset README.md && git commit -m x && git clean -fd", "echo .cache >> .gitignore && git stash -u && rm notes.txt",
			"cp notes.txt notes.old; echo > notes.txt", "[ -f notes.txt ] && cp notes.txt notes.old; echo > notes.txt",
			"for f in notes.txt src/app.js; do cp $f $f.old; done; git checkout src/app.js", "git diff > my.patch; git checkout .",
		},
		[]string{
			`if [ -n "$CI" ]; then git add -A; fi; git commit -am x && git clean -fd`, "git add -A || true; git commit -am x && rm notes.txt",
			`case $1 in all) git add -A;; esac; git stash && rm notes.txt`, "git add -A & git commit -am x && rm notes.txt",
			"git add -A && git reset notes.txt && git commit -m x && git clean -fd", "git add -A && git restore --staged src && git commit -m x && git checkout .",
			"git add -A && git rm --cached notes.txt && git commit -am x && rm notes.txt", "git add -A && git commit --amend --only -m x && git reset --hard",
			"echo notes.txt >> .gitignore && git add -A && git commit -m x && rm notes.txt", "git add -N . && git commit -m x && rm notes.txt",
			`if [ -n "$CI" ]; then cp notes.txt notes.old; fi; echo > notes.txt`, "make && cp src/app.js app.old; git checkout src/app.js",
			"cp notes.txt notes.old && find . -name 'notes*' -delete", "rsync src ../backup/ && rm -rf src", "git switch -c spike && git commit -am x && git switch main && git branch -D spike",
			"git commit -am x && git switch -c other && git branch -D main",
		},
	}})
}

func TestASaveCoversItsOwnRepository(t *testing.T) {
	trySituations(t, []situation{{
		"clone", withClone + "work inner/README.md",
		[]string{
			"git -C inner stash && git -C inner reset --hard", "cd inner/src && git stash && rm ../README.md", "git reset --hard --recurse-submodules",
			"git -C inner commit -am x && git -C inner push && rm -rf inner", "cp -r inner ../copy && rm -rf inner",
		},
		[]string{
			"git stash -u && rm -rf inner", "git add -A && git commit -m x && rm inner/README.md", "git stash -u && git -C inner checkout .",
			"git -C inner stash && rm -rf inner", "git -C inner commit -am x && rm -rf inn*", "git -C inner stash && git clean -ffd",
			"git -C inner add -A && rm -rf inner",
		},
	}, {
		"submodule", withSubmodule + "work sub/README.md; work sub/.env",
		[]string{
			"git reset --hard", "git clean -ffdx", "git checkout --recurse-submodules -- src", "git -C sub stash && git submodule update -f",
			"git submodule foreach --recursive git stash && git reset --hard --recurse-submodules",
		},
		[]string{
			"git reset --hard --recurse-submodules", "git checkout -f --recurse-submodules", "git restore --recurse-submodules .",
			"git -c submodule.recurse=true reset --hard", "git stash -u && git switch -f --recurse-submodules main", "git commit -am x && rm sub/README.md",
			"git -C sub stash && git submodule deinit sub", "git submodule foreach 'git stash || :' && git submodule update -f",
		},
	}, {
		"recursion set", withSubmodule + "work sub/README.md; git config submodule.recurse true",
		[]string{"git reset --hard --no-recurse-submodules"}, []string{"git reset --hard", "git checkout ."},
	}, {
		"worktree", "git worktree add -q ../side; work ../side/README.md",
		[]string{"git -C ../side commit -am x && git worktree remove -f ../side", "git worktree remove ../side", "git worktree remove -f ../absent"},
		[]string{"git stash -u && git worktree remove -f ../side", "rm -rf ../side", `git worktree remove -f "$1"`},
	}, {
		"ignored in a worktree", "git worktree add -q ../side; work ../side/.env; git worktree add -qd ../loose; cd ../loose; save a.txt",
		nil, []string{"git worktree remove side", `git worktree remove "$1"`, "git worktree remove ../loose", "rm -rf ../loose"},
	}})
}

func TestWhatGitLeavesAlone(t *testing.T) {
	trySituations(t, []situation{{
		"skipped", withTopic + "git update-index --skip-worktree README.md; work README.md",
		[]string{"git reset --hard", "git checkout .", "git switch -f topic"},
		[]string{"git checkout topic -- .", "git update-index --no-skip-worktree README.md && git checkout ."},
	}, {
		"assumed unchanged", "git update-index --assume-unchanged README.md; work README.md",
		[]string{"git stash"}, []string{"git reset --hard", "make format && git stash"},
	}, {
		"untracked folders", "work notes/.env; work notes/a.txt; echo data/ >> .gitignore; git commit -qam Ignore; work data/a.csv",
		[]string{"git clean -fx -e .env", "git -C absent stash && git clean -fd"},
		[]string{"git clean -fX", "git -C absent stash; git clean -fd", "make && git -C absent stash && git clean -fd"},
	}})
}

func TestCleanAfterIgnoresChange(t *testing.T) {
	trySituations(t, []situation{{
		"committed", "git branch old; echo private/ >> .gitignore; git commit -qam Ignore; git branch same; work private/plan.md",
		[]string{"git reset --hard && git clean -fd", "git switch same && git clean -fd", "echo x >> .gitignore && git clean -fd", "git rm -r src && git clean -fd"},
		[]string{
			"rm .gitignore && git clean -fd", "git rm -rf . && git clean -fd", "mv .gitignore ../ignores; git clean -fd", "echo dist > .gitignore; git clean -fd",
			"sed -i /private/d .gitignore && git clean -fd", "git switch old && git clean -fd", "git switch --orphan new && git clean -fd",
		},
	}, {
		"uncommitted", "echo private/ >> .gitignore; work private/plan.md",
		[]string{"git clean -fd", "git stash -u && git clean -fd src"}, []string{"git stash -u && git clean -fd"},
	}})
}

func TestALeaseAfterAFetch(t *testing.T) {
	const push = "git push --force-with-lease origin topic"
	trySituations(t, []situation{{
		"own commits", withMate + "git commit -q --amend -m Better",
		[]string{push, "git fetch origin main && git rebase origin/main && " + push, "git fetch && git rebase origin/topic && " + push},
		[]string{"git fetch && git rebase origin/main && " + push, "git fetch origin topic; git push --force-with-lease"},
	}, {
		"fetched", withMate + "(cd ../mate; save b.txt; git push -q); git fetch -q",
		[]string{push + " --force-if-includes", "git push --force-with-lease=topic:1234abc origin topic", "git pull --rebase && " + push},
		[]string{push, "git push --force-with-lease", "git push --force-with-lease=topic origin HEAD:topic"},
	}, {
		"fetched and merged", withMate + "(cd ../mate; save b.txt; git push -q); git pull -q; git reset -q --soft main; git commit -qm Squashed",
		[]string{push}, nil,
	}})
}

func TestSettingsAreNotEditedByReplacingThem(t *testing.T) {
	const settings = `PORT=1\nHOST=a\nLOG=info\nMAIL=a@example.com\n`
	trySituations(t, []situation{{
		"one key", `printf '` + settings + `PAY_KEY=\n' | tee .env.example > app.sample.ini; printf '` + settings + `PAY_KEY=only-here\n' > .env
			printf '` + settings + `PAY=mine\n' > app.ini`,
		[]string{`printf '` + strings.Replace(settings, "1", "2", 1) + `PAY_KEY=only-here\n' > .env`, "cp -n .env.example .env"},
		[]string{"cp .env.example .env", "cp app.sample.ini app.ini", `printf '` + settings + `PAY_KEY=\n' > .env`},
	}})
}

func TestFinishedWorkGoesFreely(t *testing.T) {
	const remove = "git push origin --delete topic"
	trySituations(t, []situation{{
		"unmerged", withTopic + "git push -q origin topic; git branch one topic~; git switch -q one; save b.txt; git branch two; git switch -q main",
		[]string{"git merge topic && git push && " + remove, "git branch -D one"},
		[]string{remove, "git merge topic && " + remove, "git branch -D one && git branch -D two"},
	}, {
		"squashed", withTopic + "save src/app.js; git merge -q --squash topic; git commit -qm Squash; save a.txt",
		[]string{"git branch -D topic"}, nil,
	}, {
		"squashed on the remote", withTopic + "git push -q origin topic; git merge -q --squash topic; git commit -qm Squash; git push -q; git reset -q --hard @~; git switch -q topic",
		[]string{remove, "git push origin :topic", "git switch main && " + remove + " && git branch -D topic"},
		[]string{"git push origin --delete main", "git push origin --delete topic unknown"},
	}, {
		"more since the squash", withTopic + "git merge -q --squash topic; git commit -qm Squash; git switch -q topic; save a.txt; git switch -q main",
		[]string{"git merge --squash topic && git commit -m x && git branch -D topic"},
		[]string{"git branch -D topic", "git merge --squash topic; git commit -m x && git branch -D topic"},
	}, {
		"rebased", withTopic + "git switch -q topic; save a.txt; git switch -q main; save src/app.js; git cherry-pick main..topic",
		[]string{"git branch -D topic"}, nil,
	}, {
		"partly picked", withTopic + "save src/app.js; git cherry-pick topic", nil, []string{"git branch -D topic"},
	}, {
		"lasting", withOrigin + "git push -q origin main:develop main:release/1.0", nil, []string{"git push origin -d develop", "git push origin -d release/1.0"},
	}, {
		"worktrees", "git worktree add -q ../side; work .env; cp .env ../side; work notes.txt",
		[]string{"git worktree remove ../side", "rm -rf ../side", "git worktree add ../try && git worktree remove -f ../try", "git worktree add -b try ../try && rm -rf ../try && git branch -D try"},
		[]string{"git worktree add ../try && mv notes.txt ../try/ && git worktree remove -f ../try", "git worktree remove ../side && rm .env"},
	}, {
		"copies", "work notes.txt; cp notes.txt notes.old.txt; work src/app.js; cp -r src src.old; work alone.txt; cp alone.txt alone.txt.tmp; ln -s alone.txt link",
		[]string{"rm notes.old.txt", "echo > notes.txt", "rm -rf src.old", "git checkout src", "git clean -f notes.txt", "find . -name '*.old.txt' -delete"},
		[]string{
			"rm notes.txt notes.old.txt", "rm notes*", "rm notes.old.txt; echo > notes.txt", "echo > notes.txt; rm notes.old.txt", "git clean -f 'notes*'",
			"rm -rf src.old && git checkout src", "git checkout src && git clean -fd src.old", "rm alone.txt", "find . -name 'notes*' -delete",
		},
	}})
}

func TestNewerGit(t *testing.T) {
	trySituations(t, []situation{{
		"subcommands", withTopic + "save api/main.js; work api/keys/.env; work private/.env; work .env; work src/app.js; git add src",
		[]string{
			"git sparse-checkout set api", "git sparse-checkout add src", "git sparse-checkout set --no-cone /src", "git refs delete refs/remotes/origin/main",
			"git restore --staged --worktree --no-worktree .",
		},
		[]string{
			"git sparse-checkout set src", "git sparse-checkout init --cone", "git refs delete refs/heads/topic", "git refs update refs/heads/topic main",
			"git --attr-source HEAD reset --hard", "echo delete refs/heads/topic | git update-ref --stdin",
		},
	}})
}

func TestHandwrittenOutput(t *testing.T) {
	trySituations(t, []situation{{
		"documents", `printf 'output/\nreports/\n' >> .gitignore; work output/q3/review.md; work reports/junit.xml; work dist/README.md`,
		[]string{"rm -rf reports dist"}, []string{"rm -rf output", "git clean -fdX"},
	}})
}
