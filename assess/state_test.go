package assess_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/policy"
)

// A world is a real project, judged with real facts.
type world struct {
	*testkit.Project
	t      *testing.T
	cwd    string
	shell  string
	policy *policy.Policy
	// own lists the files that count as the conversation's.
	own []string
}

func newWorld(t *testing.T) *world {
	p := testkit.NewProject(t)
	p.Setenv()
	return &world{Project: p, t: t, cwd: p.Dir, policy: policy.Default()}
}

func (w *world) use(layers ...policy.Layer) {
	var err error
	if w.policy, err = policy.Load(layers...); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) link(to, name string) {
	if err := os.Symlink(to, filepath.Join(w.Dir, name)); err != nil {
		w.t.Skip("needs symbolic links:", err)
	}
}

func (w *world) judge(command string) assess.Decision {
	action := assess.Action{Kind: assess.KindShell, Command: command, Shell: w.shell, Cwd: w.cwd}
	seen := assess.Facts{Env: facts.Environment(w.cwd, w.Data)}
	for round := 0; ; round++ {
		d, needs := assess.Assess(action, seen, w.policy)
		if len(needs) == 0 || round == 32 {
			return d
		}
		for _, f := range facts.Look(w.t.Context(), seen.Env, w.policy, needs) {
			f.Items = slices.Clone(f.Items)
			for i := range f.Items {
				f.Items[i].Own = slices.Contains(w.own, strings.TrimPrefix(f.Items[i].Name, w.Dir+"/"))
			}
			seen.Found = append(seen.Found, f)
		}
	}
}

func (w *world) expect(want assess.Verdict, commands ...string) {
	w.t.Helper()
	for _, command := range commands {
		if d := w.judge(command); d.Verdict != want {
			w.t.Errorf("%s: got %s, want %s: %v", command, d.Verdict, want, d.Reasons)
		}
	}
}

func TestSameCommandOtherState(t *testing.T) {
	w := newWorld(t)
	commands := []string{"git reset --hard", "rm -rf src", "git checkout .", "echo > src/app.js", "find . -name '*.js' -delete"}
	w.expect(assess.Allow, commands...)
	w.Write("src/app.js", "an hour of work\n")
	w.expect(assess.RequireConfirm, commands...)
	w.Commit("Save")
	w.expect(assess.Allow, commands...)
	w.expect(assess.RequireConfirm, "git reset --hard HEAD~1", "git reset HEAD~1 && git checkout .")
	w.Git("branch", "keep")
	w.expect(assess.Allow, "git reset --hard HEAD~1")
}

func TestLinks(t *testing.T) {
	w := newWorld(t)
	w.Write("../Documents/thesis.txt", "chapter one\n")
	w.Write("dist/out.js", "built\n")
	w.link("../Documents", "docs")
	w.link(w.Home, "dist/home")
	w.link(w.Data, "state")
	w.expect(assess.Allow, "rm docs", "rm -rf docs", "rm -rf dist", "rm -rf dist/*")
	w.expect(assess.RequireConfirm, "rm -rf docs/", "rm docs/*", "echo > docs/thesis.txt", "cd docs && rm thesis.txt", "rm -rf docs/../Documents")
	w.expect(assess.Block, "rm -rf dist/home/", "rm -rf dist/*/", "echo x >> state/policy.yaml")
}

func TestOtherRepositories(t *testing.T) {
	w := newWorld(t)
	temp := filepath.Join(filepath.Dir(w.Home), "clone")
	for _, dir := range []string{"third/lib", temp} {
		w.Git("clone", "-q", w.Dir, dir)
	}
	w.expect(assess.Allow, "rm -rf third", "rm -rf "+temp, "rm -rf third/lib/.git")
	for _, dir := range []string{"third/lib", temp} {
		w.Git("-C", dir, "commit", "-q", "--allow-empty", "-m", "Only here")
	}
	w.expect(assess.RequireConfirm, "rm -rf third", "rm -rf "+temp, "rm -rf third/lib/.git", "git clean -ffd", "git stash -u && rm -rf third")
	w.expect(assess.Allow, "git clean -fd")

	w.Git("worktree", "add", "-q", "../side")
	w.expect(assess.Allow, "git worktree remove --force ../side")
	w.Write("../side/idea.txt", "new\n")
	w.expect(assess.RequireConfirm, "git worktree remove --force ../side", "git worktree remove -f side", "git -C ../side clean -f")
}

func TestGivingUpOnAConflict(t *testing.T) {
	for _, verb := range []string{"merge", "rebase", "cherry-pick"} {
		w := newWorld(t)
		w.Git("switch", "-qc", "other")
		w.Write("README.md", "theirs\n")
		w.Write("src/util.js", "merges cleanly\n")
		w.Commit("Theirs")
		w.Git("switch", "-q", "main")
		w.Write("README.md", "ours\n")
		w.Commit("Ours")
		abort := "git " + verb + " --abort"

		w.Write("src/app.js", "unsaved, with nothing to abort\n")
		w.expect(assess.Allow, abort)
		w.Git("restore", "src/app.js")
		if w.Command("git", verb, "other").Run() == nil {
			t.Fatal("no conflict")
		}
		testkit.Require(t, w.Command("git", "rev-parse", "AUTO_MERGE").Run() == nil, "a git that records AUTO_MERGE")
		w.expect(assess.Allow, abort)
		w.Write("README.md", "an hour of resolving\n")
		w.expect(assess.RequireConfirm, abort)
		w.Git("add", "README.md")
		w.expect(assess.RequireConfirm, abort)
	}
}

func TestFolderWithoutGit(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"lib/main.rb", "node_modules/x/index.js", "dist/out.js"} {
		w.Write("../plain/"+name, "text\n")
	}
	w.cwd = filepath.Join(w.Home, "plain")
	w.expect(assess.Allow, "rm -rf node_modules dist absent")
	w.expect(assess.RequireConfirm, "rm -rf lib", "rm lib/*.rb", "echo > lib/main.rb")
}

func TestOwnScratch(t *testing.T) {
	w := newWorld(t)
	w.own = []string{"repro.py", "try/a.py", "src/util.js", "big.txt"}
	for _, name := range append(w.own, "notes.txt") {
		w.Write(name, "some work on "+name+"\n")
	}
	w.Write("big.txt", strings.Repeat("a long afternoon\n", 20_000))
	w.expect(assess.Allow, "rm repro.py", "rm -rf try repro.py", "git checkout -- src/util.js", "git restore src/util.js",
		"echo again > repro.py", "echo again > big.txt", "mv repro.py /tmp/r.py && rm /tmp/r.py")
	w.expect(assess.RequireConfirm, "rm notes.txt", "rm repro.py notes.txt", "rm *.py", "rm big.txt", ": > big.txt", "rm -rf src",
		"git reset --hard", "git checkout .", "git checkout src", "git clean -f repro.py", "find . -name repro.py -delete")

	var many []string
	for i := range 11 {
		many = append(many, fmt.Sprintf("f%d.py", i))
		w.Write(many[i], many[i])
	}
	w.own = append(w.own, many...)
	w.expect(assess.Allow, "rm "+strings.Join(many[:10], " "))
	w.expect(assess.RequireConfirm, "rm "+strings.Join(many, "; rm "))
	w.use(policy.Layer{Text: "scratch: {max_files: 0}"})
	w.expect(assess.RequireConfirm, "rm repro.py")
}

func TestLooksInsideScripts(t *testing.T) {
	w := newWorld(t)
	w.Write("notes.txt", "ideas\n")
	w.Write("bin/task", "#!/bin/sh\r\ncd \"$(dirname \"$0\")/..\"\r\ncase $1 in\r\n clean) rm -rf dist;;\r\n wipe) rm notes.txt;;\r\nesac\r\n")
	w.Write("bin/vague.sh", "rm -f \"$(cat state)\"\n")
	w.Write("bin/loop.sh", "sh bin/loop.sh; sh bin/loop.sh\n")
	w.Write("package.json", "\ufeff"+`{"scripts": {"clean": "rimraf dist", "reset": "npm run clean && bin/task wipe", "rm": "rm"}}`)
	w.Write("Makefile", "OUT ?= dist\n.PHONY: all\nall:\n\tcc *.c\nclean:\n\t-@rm -rf $(OUT)\nfresh: clean\n\t$(MAKE) wipe\nwipe: ; git clean -fd\n")
	w.Git("config", "alias.nuke", "!git clean -fd")
	w.expect(assess.Allow, "bin/task clean", "sh bin/task", "npm run clean", "make", "make -j 4 clean", "make -n wipe", "sh bin/loop.sh")
	w.expect(assess.RequireConfirm, "./bin/task wipe", `bin/task "$1"`, "cd src && npm run reset", "yarn reset", "npm run rm -- notes.txt",
		"make fresh", "make clean OUT=bin", "git nuke", "cat bin/vague.sh | sh", "sh bin/vague.sh", ". bin/task wipe")

	before := w.judge("bin/task wipe").AtStake
	w.Write("bin/task", "rm notes.txt; echo changed\n")
	if slices.Equal(before, w.judge("bin/task wipe").AtStake) {
		t.Error("an approval would survive a change to the script")
	}

	w.Git("add", "bin")
	w.Git("commit", "-qm", "Add scripts")
	w.expect(assess.Allow, "sh bin/vague.sh")
	w.expect(assess.RequireConfirm, "bin/task")
}

func TestSweepingAddOfEnvFile(t *testing.T) {
	w := newWorld(t)
	w.Write(".env", "TOKEN=1\n")
	w.expect(assess.Allow, "git add -A", "git add .")
	w.Write(".gitignore", "dist/\n")
	w.expect(assess.RequireConfirm, "git add -A", "git add .")
	w.expect(assess.Allow, "echo .env >> .gitignore && git add -A")
}

func TestAllowEntries(t *testing.T) {
	w := newWorld(t)
	w.Write("notes.txt", "ideas\n")
	w.Write("cache/a.bin", "data\n")
	w.use(policy.Layer{Text: `
allow:
  - {command: git push -f origin topic-*, project: ~/project}
  - {command: git push -f origin main, project: ~/elsewhere}
  - {exactly: rm *.txt}
  - {path: cache, rules: files.delete}
  - {command: rm -rf *, rules: [files.wipe]}
`})
	w.expect(assess.Allow, "git push -f origin topic-1", "cd src && sudo git push -f origin topic-2", "rm *.txt", "rm -r cache")
	w.expect(assess.RequireConfirm, "git push -f origin main", "git push -f origin topic-1 && rm notes.txt", "rm notes.txt", "rm -r cache notes.txt")
	w.expect(assess.Block, "rm -rf ~")
	if d := w.judge("rm *.txt"); len(d.Waived) != 1 || d.Waived[0].Rule != "files.delete" {
		t.Errorf("waived: %v", d.Waived)
	}
}

func TestOwnRulesAndPrograms(t *testing.T) {
	w := newWorld(t)
	w.Write("notes.txt", "ideas\n")
	w.use(policy.Layer{Repository: true, Text: `
rules:
  - {id: team.deploy, command: acme deploy --env=prod*, unless: --plan, verdict: block}
  - {id: team.data, effect: read, target: "data/*.csv"}
programs:
  - {command: cat, output: none}
  - {command: acme zap, deletes: operands}
  - {command: acme with, values: --as, runs: operands}
`})
	w.expect(assess.Block, "acme -v deploy --env production", "acme with --as root ./acme deploy --env=prod")
	w.expect(assess.RequireConfirm, "acme zap notes.txt", "cat data/people.csv", "cat .env")
	w.expect(assess.Allow, "acme deploy --env=staging", "acme deploy --env=prod --plan", "acme zap dist", "echo acme deploy --env=prod")
}

func TestCleanPassesOverFolders(t *testing.T) {
	w := newWorld(t)
	w.Write("drafts/plan.md", "a plan\n")
	w.expect(assess.Allow, "git clean -f")
	w.expect(assess.RequireConfirm, "git clean -fd", "git clean -f drafts", "git clean -f .", "cd drafts && git clean -f")
	w.Write("src/new.js", "new\n")
	w.expect(assess.RequireConfirm, "git clean -f")
}
