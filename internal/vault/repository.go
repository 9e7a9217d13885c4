package vault

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/disk"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// WholeRepository is the Ref of a change that made or removed a repository, or left it unreadable.
const WholeRepository = "repository"

const maxIndex = 512 << 20

// A repository is a git repository that a scan has met.
type repository struct {
	gitdir.Repository
	// walked says that the scan covers its whole work tree.
	walked bool
	stamp  uint64 // of its index
	index  func() (gitdir.Index, error)
}

func (s *scan) repositoryAt(root string) *repository {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, known := s.repositories[root]
	if known {
		return r
	}
	if at, ok := gitdir.At(root); ok {
		status, _ := disk.Stat(at.Dir + "/index")
		r = &repository{Repository: at, stamp: status.Stamp()}
		r.releaseIndex()
	}
	s.repositories[root] = r
	return r
}

// releaseIndex frees the memory of the index, which is read when it is next needed.
func (r *repository) releaseIndex() {
	if r == nil {
		return
	}
	r.index = sync.OnceValues(func() (gitdir.Index, error) {
		f, status, err := disk.Open(r.Dir + "/index")
		if err != nil {
			return nil, err
		}
		defer f.Close()
		data := make([]byte, min(status.Size, maxIndex))
		if _, err := io.ReadFull(f, data); err != nil {
			return nil, err
		}
		return gitdir.ParseIndex(data)
	})
}

func (s *scan) repositoryAround(dir string) *repository {
	if r := s.repositoryAt(dir); r != nil || dir == path.Dir(dir) {
		return r
	}
	return s.repositoryAround(path.Dir(dir))
}

func (r *repository) indexStamp() uint64 {
	if r == nil {
		return 0
	}
	return r.stamp
}

// tracks reports whether git tracks p, or anything in it.
func (r *repository) tracks(p string) bool {
	if r == nil {
		return false
	}
	index, _ := r.index()
	return index.Tracks(Relative(r.Root, p))
}

// saw reports whether git tracks the file at p, and last saw it as it is now.
func (r *repository) saw(p string, status disk.Status) bool {
	if r == nil {
		return false
	}
	index, _ := r.index()
	return index.Saw(Relative(r.Root, p), status.Size, status.Modified)
}

// refsStamp changes whenever a ref may have, which spares most looks from running git.
// It is zero if that cannot be relied on.
func (s *scan) refsStamp(r *repository) uint64 {
	stamp, recent := uint64(0), false
	var add func(p string)
	add = func(p string) {
		status, _ := disk.Stat(p)
		stamp, recent = disk.Mix(stamp, status.Stamp()), recent || status.Recent(s.began)
		if !status.Mode.IsDir() || path.Base(p) == "objects" {
			return
		}
		if dir, err := disk.OpenFolder(p); err == nil {
			names, _ := dir.Names()
			dir.Close()
			slices.Sort(names)
			for _, name := range names {
				add(p + "/" + name)
			}
		}
	}
	add(r.Dir + "/HEAD")
	if r.Linked() {
		add(r.Dir + "/reftable")
	}
	for _, name := range []string{"refs", "packed-refs", "reftable", "logs/refs/stash", "config", "objects"} {
		add(r.Common + "/" + name)
	}
	if recent {
		return 0
	}
	return stamp
}

// refChanges reads the refs of the repositories that the scan covers, and returns how they have changed.
func (s *scan) refChanges(ctx context.Context) ([]Change, error) {
	if !s.whole && !slices.ContainsFunc(slices.Collect(maps.Values(s.folders)), func(f *folder) bool { return f.walked }) {
		return nil, nil // only files were looked at
	}
	stored, err := s.catalog.Repositories()
	if err != nil {
		return nil, err
	}
	s.before = slices.Collect(maps.Values(stored))
	var changes []Change
	reported := map[[2]string]bool{} // a repository's work trees share its refs
	for _, root := range slices.Sorted(maps.Keys(s.repositories)) {
		r := s.repositories[root]
		if r == nil || !r.walked {
			continue
		}
		old, known := stored[r.Dir]
		delete(stored, r.Dir)
		now := catalog.Repository{GitDir: r.Dir, Root: root, Stamp: s.refsStamp(r)}
		if now.Stamp != 0 && now.Stamp == old.Stamp && root == old.Root && !s.lostObjects[r.Common] {
			continue
		}
		refs, err := r.Refs(ctx)
		if ctx.Err() != nil {
			return nil, errSlow
		} else if err != nil {
			s.gaps.other = fmt.Sprintf("the refs of %s (%v)", Relative(s.Root, r.Dir), err)
			now.Stamp = 0
		}
		if now.Refs = refs.Encode(); now != old {
			if err := s.catalog.SaveRepository(now); err != nil {
				return nil, err
			}
		}
		if old.Refs == "" || now.Refs == "" {
			if old.Refs != now.Refs && (known || s.created(r.Dir+"/HEAD")) {
				changes = append(changes, Change{Ref: WholeRepository, GitDir: r.Dir, Root: root, Was: old.Refs, Now: now.Refs})
			}
			continue
		}
		for _, c := range s.differences(r, gitdir.DecodeRefs(old.Refs), refs) {
			if id := [2]string{r.Common, c.Ref}; c.Ref == gitdir.Head || !reported[id] {
				reported[id], changes = true, append(changes, c)
			}
		}
	}
	for _, old := range stored {
		if f := s.folders[old.Root]; f == nil || !f.walked {
			continue
		}
		if err := s.catalog.DropRepository(old.GitDir); err != nil {
			return nil, err
		}
		if _, stays := gitdir.At(old.Root); old.Refs != "" && !stays {
			changes = append(changes, Change{Ref: WholeRepository, GitDir: old.GitDir, Root: old.Root, Was: old.Refs})
		}
	}
	return changes, nil
}

func (s *scan) created(p string) bool {
	return slices.ContainsFunc(s.findings, func(f *finding) bool { return f.before == nothing && f.entry.Name == path.Base(p) && f.path() == p })
}

// differences leaves out what is not this workspace's doing to take back: news from a remote,
// and the branches of work trees elsewhere.
func (s *scan) differences(r *repository, old, now gitdir.Refs) []Change {
	all := maps.Clone(old)
	maps.Copy(all, now)
	otherHeads := sync.OnceValue(r.OtherHeads)
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if old[name] == now[name] {
			continue
		}
		fetched := strings.HasPrefix(name, "refs/remotes/") || strings.HasPrefix(name, "refs/prefetch/")
		tree, checkedOut := otherHeads()[name]
		elsewhere := checkedOut && (!within(s.Root, tree) || s.vault.Has(tree))
		if now[name] == "" || !fetched && !elsewhere {
			changes = append(changes, Change{Ref: name, GitDir: r.Dir, Root: r.Root, Was: old[name], Now: now[name]})
		}
	}
	return changes
}

// What git's own files are to an undo, by the start of their path in the git folder.
var (
	// A person writes these, and sees them change like any other file.
	handWritten = []string{"config", "config.worktree", "hooks", "info/exclude", "info/attributes", "info/sparse-checkout"}
	// These say that a merge or the like is under way.
	underWay = []string{
		"MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "MERGE_AUTOSTASH", "AUTO_MERGE", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD",
		"REBASE_HEAD", "rebase-merge", "rebase-apply", "sequencer",
	}
)

// siftGitFiles drops the changes to git's own files that an undo does not need. Refs go back
// through git, so their files matter only where the repository was removed or broken.
func (s *scan) siftGitFiles(files, refs []Change) []Change {
	wrecked, made, roots := map[string]bool{}, map[string]bool{}, map[string]string{}
	for _, c := range refs {
		if c.Ref == WholeRepository {
			wrecked[c.GitDir], made[c.GitDir] = c.Now == "", c.Was == ""
		}
	}
	for _, c := range files {
		if c.GitDir != "" && c.Path == c.GitDir+"/HEAD" && !c.After.Exists() {
			wrecked[c.GitDir] = true
		}
	}
	for root, r := range s.repositories {
		if r != nil && r.walked {
			roots[r.Dir] = root
		}
	}
	kept := files[:0]
	for _, c := range files {
		switch name := Relative(c.GitDir, c.Path); {
		case c.GitDir == "":
		case wrecked[c.GitDir]:
			if strings.HasSuffix(name, ".lock") {
				continue
			}
		case made[c.GitDir] && name == "HEAD" && !c.Before.Exists(): // which tells a new repository from a repaired one
		case roots[c.GitDir] == "" || made[c.GitDir]:
			continue
		case withinAny(handWritten, name) && !strings.HasSuffix(name, ".sample"):
			c.GitDir = ""
		case name == "index" && !s.stagesTheSame(c.Before, c.After):
			c.Root = roots[c.GitDir]
		case c.Before.Kind == catalog.Objects && s.lostObjects[c.GitDir] && !s.repacked[c.GitDir], withinAny(underWay, name):
		default:
			continue
		}
		kept = append(kept, c)
	}
	return kept
}

// stagesTheSame tells the index that git status has merely refreshed from one that has changed.
func (w *Workspace) stagesTheSame(a, b Version) bool {
	x, errX := w.index(a)
	y, errY := w.index(b)
	return errX == nil && errY == nil && x.Equal(y)
}

func (w *Workspace) index(v Version) (gitdir.Index, error) {
	data, err := w.Read(v)
	if err != nil {
		return nil, err
	}
	return gitdir.ParseIndex(data)
}

// IsIndex reports whether a change is to what a repository has staged.
func IsIndex(c Change) bool { return c.Root != "" && c.Path == c.GitDir+"/index" }
