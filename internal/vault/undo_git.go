package vault

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// A refState is a repository's refs in an undoing's picture.
type refState struct {
	root string
	// now is what they will be once the files are back, and wanted what they should become.
	now, wanted gitdir.Refs
	loss        map[string]string
	step        int64
	// revived and removed say that the repository comes back, or goes, as a whole.
	revived, removed bool
	// stuck says that the current branch cannot be moved back, so neither should the index.
	stuck bool
}

func (u *undoing) refsOf(c Change) *refState {
	if u.refs[c.GitDir] == nil {
		stored, _ := u.catalog.Repositories()
		now := gitdir.DecodeRefs(stored[c.GitDir].Refs)
		u.refs[c.GitDir] = &refState{root: c.Root, now: now, wanted: maps.Clone(now), loss: map[string]string{}}
	}
	return u.refs[c.GitDir]
}

func (u *undoing) leaveRef(s *Step, c Change, why string) *Left {
	left := Left{Path: c.Root, Ref: c.Ref, Why: why, Step: s.Number}
	if ids := gitdir.Commits(c.Was); len(ids) == 1 && c.Ref != WholeRepository {
		left.Was = ids[0]
	}
	state := u.refsOf(c)
	state.stuck = state.stuck || c.Ref == gitdir.Head || state.wanted[gitdir.Head] == gitdir.Symbolic+c.Ref
	u.plan.Left = append(u.plan.Left, left)
	return &u.plan.Left[len(u.plan.Left)-1]
}

func (u *undoing) ref(s *Step, c Change) {
	state := u.refsOf(c)
	state.step = s.Number
	have := state.wanted[c.Ref]
	if c.Loss != "" {
		state.loss[c.Ref] = c.Loss
	}
	r, _ := gitdir.At(c.Root)
	onlyRemoved := func() bool { return c.Now == "" || c.Was != "" && r.Contains(u.ctx, c.Was, c.Now) }
	switch {
	case s.Missed:
		u.leaveRef(s, c, "it was not kept: "+s.NotKept)
	case c.Ref == WholeRepository:
		u.repository(s, c, state)
	case len(state.wanted) == 0:
		u.leaveRef(s, c, "its repository is gone")
	case c.Ref == gitdir.Stash:
		state.wanted[c.Ref] = stashesBack(have, c.Was, c.Now, !u.doubts(s, c))
	case have == c.Was:
	case have != c.Now:
		u.leaveRef(s, c, "it has moved since")
	case u.doubts(s, c) && !onlyRemoved():
		u.leaveRef(s, c, doubt).Doubted = true
	case u.branchMovedOn(c, state):
		u.leaveRef(s, c, "the branch that it is on has moved since")
	default:
		state.wanted[c.Ref] = c.Was
	}
}

// branchMovedOn reports whether a change put HEAD on a branch that has since got work which stays.
// The files and the index are that work's, so they would not fit the branch that HEAD had before.
func (u *undoing) branchMovedOn(c Change, state *refState) bool {
	branch, onBranch := strings.CutPrefix(c.Now, gitdir.Symbolic)
	if c.Ref != gitdir.Head || !onBranch {
		return false
	}
	later, _ := u.catalog.Changes(catalog.ChangeFilter{Refs: true, After: c.ID})
	first := slices.IndexFunc(later, func(o Change) bool { return o.GitDir == c.GitDir && o.Ref == branch })
	return first >= 0 && state.wanted[branch] != later[first].Was
}

// stashesBack returns the list of stashes with those that a step dropped back in their
// places, and, if asked, without those that it made.
func stashesBack(have, was, now string, dropMade bool) string {
	before, after := gitdir.Stashes(was), gitdir.Stashes(now)
	var list []string
	for _, stash := range gitdir.Stashes(have) {
		made := slices.Contains(after, stash) && !slices.Contains(before, stash)
		if (!made || !dropMade) && !slices.Contains(list, stash) {
			list = append(list, stash)
		}
	}
	place := 0
	for _, stash := range before {
		if i := slices.Index(list, stash); i >= 0 {
			place = i + 1
		} else if !slices.Contains(after, stash) {
			list, place = slices.Insert(list, place, stash), place+1
		}
	}
	return strings.Join(list, "\n")
}

// repository takes back the making or the wrecking of a repository. A wrecked one comes back by its files.
func (u *undoing) repository(s *Step, c Change, state *refState) {
	present := maps.Clone(state.wanted)
	maps.DeleteFunc(present, func(name, value string) bool { return value == "" || strings.HasPrefix(name, "refs/remotes/") })
	left := gitdir.DecodeRefs(c.Now)
	maps.DeleteFunc(left, func(name, _ string) bool { return strings.HasPrefix(name, "refs/remotes/") })
	switch {
	case c.Was != "":
		state.now, state.wanted = gitdir.DecodeRefs(c.Was), gitdir.DecodeRefs(c.Was)
		state.revived, state.removed = true, false
	case u.doubts(s, c):
		u.leaveRef(s, c, doubt).Doubted = true
	case len(present) > 0 && !maps.Equal(present, left):
		u.leaveRef(s, c, "the step made it, but it has newer work")
	case u.repaired(s, c):
	default:
		state.removed = true
	}
}

// repaired reports whether a repository that became readable in a step had been there before it.
func (u *undoing) repaired(s *Step, c Change) bool {
	made, _ := u.catalog.Changes(catalog.ChangeFilter{Step: s.ID, Path: c.GitDir + "/HEAD"})
	return len(made) == 0
}

// spareNewRepositories leaves a git folder alone if any file that should come back there has
// been replaced since. Half of one repository mixed into another would be neither.
func (u *undoing) spareNewRepositories() {
	clashes := map[string]Left{}
	u.plan.Left = slices.DeleteFunc(u.plan.Left, func(l Left) bool {
		put := u.files[l.Path]
		if l.Ref != "" || put == nil || put.GitDir == "" {
			return false
		}
		clashes[put.GitDir] = l
		return true
	})
	for gitDir, l := range clashes {
		maps.DeleteFunc(u.files, func(_ string, put *Put) bool { return put.GitDir == gitDir && put.Wanted.Kind != catalog.Objects })
		if state := u.refs[gitDir]; state != nil && state.revived {
			delete(u.refs, gitDir)
		}
		u.plan.Left = append(u.plan.Left, Left{Path: gitDir, Why: Relative(gitDir, l.Path) + ": " + l.Why, Step: l.Step, Kept: true})
	}
}

// An indexState is a repository's index in an undoing's picture: a file, with some entries replaced.
type indexState struct {
	root     string
	replaced map[string]gitdir.Index
	objects  []string
}

func (u *undoing) index(s *Step, c Change) error {
	put, err := u.put(c.Path)
	if err != nil {
		return err
	}
	put.GitDir, put.step = c.GitDir, s.Number
	leave := func(why string) *Left {
		u.plan.Left = append(u.plan.Left, Left{Path: c.Root, Ref: Index, Why: why, Step: s.Number})
		return &u.plan.Left[len(u.plan.Left)-1]
	}
	have, errHave := u.Workspace.index(put.Wanted)
	before, errBefore := u.Workspace.index(c.Before)
	after, errAfter := u.Workspace.index(c.After)
	state := cmp.Or(u.indexes[c.GitDir], &indexState{root: c.Root, replaced: map[string]gitdir.Index{}})
	u.indexes[c.GitDir] = state
	asLeft := put.Wanted.SameContent(c.After) || errHave == nil && errAfter == nil && have.Equal(after)
	switch {
	case put.Wanted.SameContent(c.Before) || errHave == nil && errBefore == nil && have.Equal(before) && len(state.replaced) == 0:
		return nil
	case u.refsOf(c).stuck:
		leave("it goes with a branch that is not moved back")
		return nil
	case u.NotKept(*s, c) != "":
		leave("it was not kept: " + u.NotKept(*s, c))
		return nil
	case u.doubts(s, c) && c.After.Exists() && !s.DropsRefs:
		leave(doubt).Doubted = true
		return nil
	case asLeft && len(state.replaced) == 0:
		put.Wanted = c.Before
	case errHave != nil || errBefore != nil || errAfter != nil:
		leave("it has changed since")
		return nil
	}
	clashes := 0
	for _, name := range before.Differences(after) {
		state.objects = append(state.objects, before.At(name).Objects()...)
		entries, isReplaced := state.replaced[name]
		if !isReplaced {
			entries = have.At(name)
		}
		switch {
		case put.Wanted == c.Before, entries.Equal(before.At(name)):
		case entries.Equal(after.At(name)):
			state.replaced[name] = before.At(name)
		default:
			clashes++
		}
	}
	if clashes > 0 {
		leave("some files have been staged anew since")
	}
	return nil
}

// settleGit turns the picture's refs and indexes into moves.
func (u *undoing) settleGit() {
	// A ref that the step made may hold the only copy of what could not be put back.
	incomplete := len(u.plan.Left) > 0
	for _, gitDir := range slices.Sorted(maps.Keys(u.refs)) {
		state := u.refs[gitDir]
		move := func(name, now, wanted string) {
			u.plan.Refs = append(u.plan.Refs, Move{Root: state.root, Name: name, Now: now, Wanted: wanted, Loss: state.loss[name], gitDir: gitDir})
		}
		leave := func(name, why string) {
			u.plan.Left = append(u.plan.Left, Left{Path: state.root, Ref: name, Why: why, Step: state.step})
		}
		const stillNeeded = "it stays while something else could not be put back"
		switch {
		case state.removed && incomplete:
			leave(WholeRepository, stillNeeded)
		case state.removed && exists(gitDir):
			move(WholeRepository, present, "")
		case state.revived && slices.ContainsFunc(u.plan.Files, func(p Put) bool { return p.GitDir == gitDir }):
			move(WholeRepository, "", present)
		}
		if state.removed {
			u.plan.Files = slices.DeleteFunc(u.plan.Files, func(p Put) bool { return within(gitDir, p.Path) })
			delete(u.indexes, gitDir)
			continue
		}
		r, _ := gitdir.At(state.root)
		for _, name := range slices.Sorted(maps.Keys(state.wanted)) {
			now, wanted := state.now[name], state.wanted[name]
			_, checkedOut := r.OtherHeads()[name]
			dropsStash := name == gitdir.Stash && slices.ContainsFunc(gitdir.Stashes(now), func(s string) bool { return !strings.Contains(wanted, s) })
			switch {
			case now == wanted:
			case incomplete && (wanted == "" && state.wanted[gitdir.Head] != gitdir.Symbolic+name || dropsStash):
				leave(name, stillNeeded)
			case checkedOut && wanted == "" && !u.removesTree(r.OtherHeads()[name]):
				leave(name, "another work tree has it checked out")
			default:
				move(name, now, wanted)
			}
		}
	}
	for _, gitDir := range slices.Sorted(maps.Keys(u.indexes)) {
		state, put := u.indexes[gitDir], u.files[gitDir+"/index"]
		if put == nil || len(state.replaced) == 0 && put.Now.Same(put.Wanted) {
			continue
		}
		base, _ := u.Workspace.index(put.Wanted)
		change := restaging{root: state.root, objects: state.objects}
		for _, name := range slices.Sorted(maps.Keys(state.replaced)) {
			change.old, change.wanted = append(change.old, base.At(name)...), append(change.wanted, state.replaced[name]...)
		}
		u.plan.indexes = append(u.plan.indexes, change)
		u.plan.Refs = append(u.plan.Refs, Move{Root: state.root, Name: Index, gitDir: gitDir})
	}
}

// present is the value, in a Move, of a repository that exists.
const present = "present"

func (u *undoing) removesTree(root string) bool {
	for _, state := range u.refs {
		if state.root == root && state.removed {
			return true
		}
	}
	return false
}
