package facts

import (
	"path"

	"github.com/interlock/interlock/internal/home"
)

// mainFolder is described at [assess.Env].
func (r *repository) mainFolder() string {
	// Any folder can claim to be a worktree, so the repository must say so too.
	listed := r.gitDir != r.store && same(parent(r.gitDir), child(r.store, "worktrees"))
	if !listed || !home.SameFile(from(r.gitDir, readLine(child(r.gitDir, "gitdir"))), child(r.root, ".git")) {
		return ""
	}
	if path.Base(r.store) == ".git" {
		return parent(r.store)
	}
	return r.store
}
