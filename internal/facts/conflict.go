package facts

import (
	"slices"

	"github.com/interlock/interlock/assess"
)

// autoMerge is git's name for the tree that it wrote when it stopped at a conflict.
const autoMerge = "AUTO_MERGE"

// sinceConflict keeps of f's items the edits that git did not write itself, in
// the merge, rebase, cherry-pick or revert that is under way. With none under
// way there is nothing to abort, and it keeps nothing.
func (s *survey) sinceConflict(f *assess.Fact) error {
	if !s.merging() {
		f.Items = nil
		return nil
	}
	id, _ := s.lookUp(autoMerge)
	if id == "" { // an older git does not say what it wrote
		return nil
	}
	counts, err := s.linesSince(id)
	if err != nil {
		return err
	}
	f.Items = slices.DeleteFunc(f.Items, func(item assess.Item) bool {
		_, differs := counts[item.Name]
		return !differs
	})
	return nil
}

// merging reports whether a merge, rebase, cherry-pick or revert has stopped part-way.
func (r *repository) merging() bool {
	return slices.ContainsFunc([]string{"MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"}, func(name string) bool {
		id, _ := r.lookUp(name) // it fails if there is none
		return id != ""
	})
}

// stashable answers a NeedStashable. Git refuses to stash without a commit, and beside
// a conflict or a file from git add -N. Once conflicts are resolved it agrees, but
// forgets the merge.
func (r *repository) stashable(f *assess.Fact) error {
	// A finished rebase can leave REBASE_HEAD behind, so its folder is the sign.
	signs := []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"}
	if f.Missing = slices.ContainsFunc(signs, func(name string) bool { return exists(child(r.gitDir, name)) }); f.Missing {
		return nil
	}
	head, err := r.lookUp("HEAD")
	if f.Missing = head == ""; f.Missing {
		return err
	}
	obstacles, err := r.inspect(call{args: []string{"diff-files", "--name-only", "--diff-filter=AU", "--ignore-submodules=all"}})
	f.Missing = obstacles != ""
	return err
}
