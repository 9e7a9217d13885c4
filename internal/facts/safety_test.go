//go:build unix

package facts

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

func diffOf(from string) assess.Need {
	return assess.Need{Kind: assess.NeedChange, Path: ".", Ref: from}
}

func everyNeed() []assess.Need {
	return []assess.Need{
		holdings("."), holdings("src"), glob("*"), status("HEAD"), status("", "*.js"), commits("", "HEAD"),
		{Kind: assess.NeedRepository, Path: "."}, diffOf("staged"), diffOf("worktree"),
	}
}

// snapshot holds the time and content of everything in the home folder.
func (p project) snapshot() map[string]string {
	state := map[string]string{}
	err := filepath.WalkDir(p.Home, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		data, _ := os.ReadFile(file)
		state[file] = fmt.Sprint(info.ModTime(), sha256.Sum256(data))
		return err
	})
	if err != nil {
		p.t.Fatal(err)
	}
	return state
}

// plant has each repository name a program, which leaves a mark, wherever git can run one.
const plant = `printf '#!/bin/sh\necho "$0 $*" >> "%s/ran"\ncat\n' "$HOME" > ../trap; chmod +x ../trap; T="$HOME/trap"
	for dir in "$@"; do (cd $dir; git=$(git rev-parse --git-dir); mkdir -p $git/hooks $git/info
		printf '* filter=plain diff=d\n*.js filter=a=b\n*.md filter=Pro.cess\n' > $git/info/attributes
		printf '[filter "Pro.cess"]\nprocess = %s\nrequired = true\n' "$T" > $git/more; git config include.path more
		for key in filter.plain.clean filter.plain.smudge filter.a=b.clean diff.d.textconv diff.d.command diff.external \
			core.fsmonitor core.pager pager.status pager.rev-list core.sshCommand gpg.program alias.status; do git config $key "$T"; done
		git config log.showSignature true; git config status.submoduleSummary true; git config diff.submodule diff
		for hook in post-index-change reference-transaction; do cp "$T" $git/hooks/$hook; done
	) done`

func TestRunsNothingConfigured(t *testing.T) {
	p := newProject(t, submodule+clone+"clone inner; echo s >> README.md; git stash -q; git -C sub commit -q --allow-empty -m Moved; echo x >> src/util.js; git add src\n"+
		"echo 'let n = 1' > src/app.js; echo b > sub/a; echo b > inner/a; touch README.md; set -- . sub inner\n"+plant)
	before := p.snapshot()
	for _, f := range p.look(everyNeed()...) {
		if f.Failed != "" {
			t.Errorf("%+v: %s", f.Need, f.Failed)
		}
	}
	if !reflect.DeepEqual(before, p.snapshot()) {
		ran, _ := os.ReadFile(filepath.Join(p.Home, "ran"))
		t.Errorf("looking changed a file or a folder; it ran:\n%s", ran)
	}
	p.sh("git hash-object src/app.js; test -f ../ran") // the trap does work
}

func TestFetchesNothing(t *testing.T) {
	p := newProject(t, `printf '#!/bin/sh\ntouch "%s/ran"\n' "$HOME" > ../trap; chmod +x ../trap
		git config core.repositoryFormatVersion 1; git config extensions.partialClone origin
		git config remote.origin.promisor true; git config remote.origin.url "$HOME/origin.git"; git config remote.origin.uploadpack "$HOME/trap"
		rm -f .git/objects/$(git rev-parse HEAD:src/app.js | sed 's|..|&/|'); echo x >> src/app.js`)
	if got := p.summary(p.look(everyNeed()...)[1]); got != "edit src/app.js unstaged" {
		t.Error(got)
	}
	p.sh("test ! -f ../ran; ! env -u GIT_NO_LAZY_FETCH git diff; test -f ../ran")
}

func TestSameStateSameBytes(t *testing.T) {
	p := newProject(t, clone+"clone ../elsewhere; for f in b a c/d c/a .env; do mkdir -p c; echo $f > $f; done; echo x >> src/app.js")
	answer := func() string {
		data, _ := json.Marshal(p.look(everyNeed()...))
		return string(data)
	}
	want := answer()
	p.sh("touch a src/app.js README.md")
	elsewhere := filepath.Join(p.Home, "elsewhere")
	for name, value := range map[string]string{
		"GIT_DIR": elsewhere + "/.git", "GIT_WORK_TREE": elsewhere, "GIT_INDEX_FILE": elsewhere + "/.git/index",
		"GIT_OBJECT_DIRECTORY": elsewhere, "GIT_LITERAL_PATHSPECS": "1", "GIT_EXTERNAL_DIFF": "false", "GIT_DIFF_OPTS": "-u0",
		"GIT_CONFIG_PARAMETERS": "'core.bare=true'", "GIT_CONFIG": os.DevNull, "GIT_TRACE": filepath.Join(p.Dir, "trace"),
	} {
		t.Setenv(name, value)
	}
	if got := answer(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDigestsFollowContent(t *testing.T) {
	p := newProject(t, "echo 1 > notes; echo 1 > app.db; echo 1 > src/app.js; echo 1 > README.md; git add README.md; echo 2 > README.md")
	before := p.look(status(""))[0].Items
	p.sh("echo 2 > notes; echo 22 > app.db; echo 2 > src/app.js; echo 3 > README.md; git add README.md; echo 2 > README.md")
	after := p.look(status(""))[0].Items
	if len(before) != 4 || len(after) != 4 {
		t.Fatal(before, after)
	}
	for i, item := range before {
		if live := strings.HasSuffix(item.Name, ".db"); (item == after[i]) != live {
			t.Errorf("%+v became %+v", item, after[i])
		}
	}
	if edit := after[1]; edit.Added != 1 || edit.Removed != 1 {
		t.Errorf("%+v", edit)
	}
}

func TestSpecialFiles(t *testing.T) {
	p := newProject(t, "mkdir new; mkfifo pipe new/pipe new/.git; rm README.md; mkfifo README.md; ln -s /dev/zero zero; echo n > new/n")
	for _, name := range []string{"pipe", "zero", "/dev/stdin", "src"} {
		if f := p.look(assess.Need{Kind: assess.NeedText, Path: name})[0]; f.Failed == "" && !f.Missing {
			t.Errorf("%s was read: %+v", name, f)
		}
	}
	for _, f := range p.look(holdings("new"), glob("*/*"), status("")) {
		if got := p.summary(f); got != "untracked new/n" {
			t.Errorf("%+v: %s", f.Need, got)
		}
	}
}

func TestWithoutGit(t *testing.T) {
	p := newProject(t, "")
	t.Setenv("PATH", t.TempDir())
	for _, f := range p.look(everyNeed()...) {
		if f.Failed != "git is not on the PATH" {
			t.Errorf("%+v: %q", f.Need, f.Failed)
		}
	}
	for _, f := range p.look(holdings("absent"), assess.Need{Kind: assess.NeedStat, Path: "absent"}) {
		if !f.Missing || f.Failed != "" || f.Real != p.Dir+"/absent" {
			t.Errorf("%+v", f)
		}
	}
}

func TestNeedsShareGit(t *testing.T) {
	p := newProject(t, `mkdir ../bin node_modules; printf '#!/bin/sh\necho "$*" >> "%s/calls"\nexec "%s" "$@"\n' "$HOME" "$(command -v git)" > ../bin/git; chmod +x ../bin/git
		for f in a b c node_modules/m; do echo $f > $f; done`)
	t.Setenv("PATH", p.Home+"/bin:"+os.Getenv("PATH"))
	for want, needs := range map[int][]assess.Need{
		0: {holdings("absent"), glob("*.absent"), {Kind: assess.NeedText, Path: "a"}},
		1: {holdings("node_modules")},
		3: {holdings("a"), holdings("b"), holdings("src"), glob("?"), status("", "c")},
	} {
		p.sh(": > ../calls")
		p.look(needs...)
		if calls, _ := os.ReadFile(p.Home + "/calls"); strings.Count(string(calls), "\n") != want {
			t.Errorf("want %d runs of git, got:\n%s", want, calls)
		}
	}
}

func TestBounds(t *testing.T) {
	p := newProject(t, "echo n > notes; : > huge")
	if err := os.Truncate(p.Dir+"/huge", maxHashed+1); err != nil {
		t.Fatal(err)
	}
	found := p.look(status(""), assess.Need{Kind: assess.NeedText, Path: "huge"})
	if got, want := p.summary(found[0]), "untracked huge; untracked notes"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !strings.Contains(found[1].Failed, "larger than 8 MiB") {
		t.Errorf("%+v", found[1])
	}
	p.sh("echo huge >> .git/info/exclude; git checkout -qb b; mkdir d; echo b > d/x; git add d; git commit -qm b; git checkout -q main; mkdir d; echo m > d/x; echo n > d/y")
	for command, want := range map[string]assess.Verdict{
		"git reset --hard": assess.Allow, "git checkout .": assess.Allow, "git stash -u && git clean -fd": assess.Allow,
		"git checkout -f b": assess.RequireConfirm, "git clean -fX": assess.RequireConfirm,
	} {
		if d := p.judge(command); d.Verdict != want {
			t.Errorf("beside a huge ignored file, %s: %+v", command, d.Reasons)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if f := Look(ctx, Environment(p.Dir), policy.Default(), []assess.Need{holdings(p.Dir + "/src")})[0]; f.Failed == "" {
		t.Errorf("a cancelled look-up gave %+v", f)
	}
}

func TestTemporaryFolder(t *testing.T) {
	p := newProject(t, clone+"mkdir -p ../../tmp/job; echo x > ../../tmp/job/out; clone ../../tmp/job/repo; echo n > ../../tmp/job/repo/n")
	tmp := filepath.Join(filepath.Dir(p.Home), "tmp")
	t.Setenv("TMPDIR", tmp)
	for path, want := range map[string]string{
		"job/out": "", "job": "untracked job/repo/n nested; commit Inner nested", "job/repo/n": "untracked job/repo/n",
	} {
		if got := strings.ReplaceAll(p.summary(p.look(holdings(tmp + "/" + path))[0]), tmp+"/", ""); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestEnvironment(t *testing.T) {
	p := newProject(t, "git worktree add -q ../linked; ln -s project/src ../short; git init -q ..; mkdir -p ../plain/deep")
	for cwd, want := range map[string][2]string{
		"short": {"project/src", "project"}, "linked/src": {"linked/src", "linked"}, "project/.git/refs": {"project/.git/refs", "project"},
		"project/absent": {"project/absent", "project"}, "plain/deep": {"plain/deep", "plain/deep"}, "": {"", ""},
	} {
		env := Environment(filepath.Join(p.Home, cwd), p.Home+"/short")
		if env.Home != p.Home || env.Cwd != filepath.Join(p.Home, want[0]) || env.Workspace != filepath.Join(p.Home, want[1]) ||
			!slices.Equal(env.Gate, []string{p.Dir + "/src", p.Home + "/short"}) {
			t.Errorf("%s: %+v", cwd, env)
		}
	}
	t.Setenv("TMPDIR", p.Home)
	if env := Environment(p.Dir); slices.Contains(env.Temp, p.Home) || !slices.Contains(env.Temp, "/tmp") {
		t.Errorf("%+v", env)
	}
}

func TestStatTextAndRepository(t *testing.T) {
	p := newProject(t, submodule+"ln -s ../nowhere/file dangling; ln -s src/app.js link; git worktree add -q ../linked; git config --global alias.undo status; git config alias.undo 'reset --hard'\n"+
		"for n in 1 2; do echo $n >> README.md; git stash -q; done")
	found := p.look(assess.Need{Kind: assess.NeedStat, Path: "dangling"}, assess.Need{Kind: assess.NeedText, Path: "link"}, assess.Need{Kind: assess.NeedRepository, Path: "src"})
	if f := found[0]; !f.Missing || f.Real != p.Home+"/nowhere/file" {
		t.Errorf("%+v", f)
	}
	if f := found[1]; f.Text != "let n = 0\n" || f.Size != 10 || f.Real != p.Dir+"/src/app.js" || f.Digest != fmt.Sprintf("%x", sha256.Sum256([]byte(f.Text))) {
		t.Errorf("%+v", f)
	}
	want := &assess.Repository{Branch: "main", Aliases: []string{"undo=reset --hard"}, Worktrees: []string{p.Home + "/linked"}, Submodules: []string{p.Dir + "/sub"}}
	if f := found[2]; !reflect.DeepEqual(f.Repository, want) || len(f.Items) != 2 || f.Items[0].Digest != p.Git("rev-parse", "stash@{0}") {
		t.Errorf("%+v %+v", f.Repository, f.Items)
	}
}

// TestChange has git itself apply the diff of the work tree to a clone.
func TestChange(t *testing.T) {
	p := newProject(t, `git clone -q . ../copy; echo x >> README.md; git add README.md; echo y >> src/app.js; mv src/util.js 'src/ütil "2".js'
		printf 'a\nb' > 'no end'; : > empty; ln -s src link; echo run > run.sh; chmod +x run.sh; echo k > .env`)
	found := p.look(diffOf("worktree"), diffOf("staged"))
	if !strings.Contains(found[0].Text, "rename from src/util.js") || strings.Count(found[1].Text, "diff --git") != 1 {
		t.Errorf("%s\n%s", found[0].Text, found[1].Text)
	}
	p.Write("../change.diff", found[0].Text)
	p.sh(`git -C ../copy apply --index ../change.diff; cp .git/index .git/next; export GIT_INDEX_FILE="$PWD/.git/next"; git add -A
		test "$(git write-tree)" = "$(env -u GIT_INDEX_FILE git -C ../copy write-tree)"`)

	t.Setenv("GIT_INDEX_FILE", ".git/next") // as in the pre-commit hook of "git commit -a"
	if f := p.look(diffOf("staged"))[0]; !strings.Contains(f.Text, "run.sh") {
		t.Errorf("%+v", f)
	}
}
