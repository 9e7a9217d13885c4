//go:build integration

package facts

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/testkit"
)

// TestReftable looks at a repository that keeps its refs in tables, and not in files.
func TestReftable(t *testing.T) {
	t.Setenv("PATH", filepath.Join(testkit.Tools("git"), "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	p := newProject(t, "rm -rf .git")
	err := p.Command("git", "init", "-q", "-b", "main", "--ref-format=reftable").Run()
	testkit.Require(t, err == nil, "git 2.45 or later (.ci/setup/git.sh)")
	p.sh("git add -A; git commit -qm Start; " + pushed + `git switch -qc other; echo o > README.md; git commit -qam Other; git switch -q main
		echo s >> README.md; git stash -q; echo m > README.md; git commit -qam Mine; ! git cherry-pick other; echo resolved > README.md`)
	found := p.look(holdings(".git"), commits("origin/main", "HEAD"), status(autoMerge),
		assess.Need{Kind: assess.NeedStashable, Path: "."}, assess.Need{Kind: assess.NeedRepository, Path: "."})
	if len(found[0].Items) != 3 || found[4].Repository == nil || found[4].Repository.Branch != "main" {
		t.Errorf("%s; %+v", p.summary(found[0]), found[4].Repository)
	}
	for i, want := range []string{"commit Mine", "edit README.md unstaged", "MISSING", "stash stash@{0}"} {
		if got := p.summary(found[i+1]); got != want {
			t.Errorf("%+v: got %s, want %s", found[i+1].Need, got, want)
		}
	}
}
