package facts

import (
	"context"
	"os"
	"path"

	"github.com/interlock/interlock/assess"
)

// MainFolder returns the folder of the repository of which workspace is a linked
// worktree: its main work tree, or its store if it is bare. Otherwise it returns "".
func MainFolder(workspace string) string {
	dotGit := child(workspace, ".git")
	if info, err := os.Lstat(dotGit); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	l := newLook(context.Background(), assess.Env{}, nil)
	r := l.repositoryAt(workspace)
	if r == nil {
		return ""
	}
	// Any folder can claim to be a worktree, so the repository must say so too.
	listed := same(parent(r.gitDir), child(r.store, "worktrees"))
	if !listed || !sameFile(from(r.gitDir, readLine(child(r.gitDir, "gitdir"))), dotGit) {
		return ""
	}
	if path.Base(r.store) == ".git" {
		return parent(r.store)
	}
	return r.store
}
