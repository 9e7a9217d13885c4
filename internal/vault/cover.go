package vault

import (
	"io"
	"path"
	"slices"

	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/database"
	"github.com/interlock/interlock/internal/vault/disk"
	"github.com/interlock/interlock/policy"
)

// decided holds the flags that cover sets.
const decided = catalog.Precious | catalog.HoldsWork

// cover decides whether what is now under a name is kept or left out. The decision stands
// until the policy changes, or, for build output, until git may have begun to track it.
func (s *scan) cover(at *place, name string, old Version, now *Version, status disk.Status) {
	mayBeTracked := old.Gap == catalog.Rebuildable && old.Stamp != at.repository.indexStamp()
	if now.Kind == old.Kind && !at.reconsider && !mayBeTracked && old.Gap != catalog.Crowded {
		if now.Flags = old.Flags & decided; old.Gap.LeftOut() {
			*now = old
		}
		return
	}
	p := child(at.path, name)
	switch {
	case now.Kind == catalog.Special:
		now.Gap = catalog.NotAFile
	case name == tempName, s.isOurs(p), s.Excludes(p):
		now.Gap = catalog.Excluded
	case at.gitDir != "" || p == s.Root:
	case now.Kind == catalog.File && at.unseen && at.repository.saw(p, status):
		now.Flags = catalog.Bulk // most files of a new project, which need no pattern matched
	case now.Kind == catalog.File && isSideFile(p, old):
		now.Gap = catalog.SideFile
	case now.Kind != catalog.Folder && s.precious(p, at.base):
		now.Flags = catalog.Precious
	case !s.looksRebuildable(p, at.base, now.Kind):
	case !at.repository.tracks(p) && !exists(p+"/.git"):
		now.Gap, now.Stamp = catalog.Rebuildable, at.repository.indexStamp()
	case now.Kind == catalog.Folder:
		now.Flags = catalog.HoldsWork
	}
}

// isOurs reports whether p is in one of interlock's own folders.
func (w *Workspace) isOurs(p string) bool {
	return within(w.vault.dir, p) || slices.ContainsFunc(w.vault.env.Gate, func(dir string) bool { return within(dir, p) && !within(dir, w.Root) })
}

// Excludes reports whether undo.exclude names p.
func (w *Workspace) Excludes(p string) bool {
	return len(w.vault.policy.Undo.Exclude) > 0 && w.vault.excluded.Holds(pathset.Target{Path: p}, pathset.Place{Home: w.vault.env.Home, Workspace: w.Root})
}

func (w *Workspace) precious(p, base string) bool {
	return w.vault.in(policy.SetLive, p, base) || w.vault.in(policy.SetSecret, p, base)
}

// looksRebuildable reports whether a tool made p and could make it again, should it be untracked.
// Lock files are kept all the same, since making one again gives other versions.
func (w *Workspace) looksRebuildable(p, base string, kind catalog.Kind) bool {
	if within(p, base) { // the name of a folder around the project says nothing about it
		return false
	}
	if kind == catalog.Folder {
		return w.vault.in(policy.SetRebuildable, p, base) || exists(p+"/CACHEDIR.TAG") || exists(p+"/pyvenv.cfg")
	}
	isLockFile := func() bool {
		return w.vault.in(policy.SetGenerated, p, base) && !w.vault.in(policy.SetRebuildable, path.Dir(p), base)
	}
	return w.vault.in(policy.SetRebuildable, p, base) && !isLockFile()
}

// isSideFile reports whether p is a log or journal of a SQLite database beside it.
func isSideFile(p string, old Version) bool {
	owner := database.Owner(p)
	if owner == "" || old.Gap == catalog.SideFile {
		return owner != ""
	}
	if status, err := disk.Stat(owner); err != nil || !status.Mode.IsRegular() {
		return false
	}
	f, status, err := disk.Open(owner)
	if err != nil {
		return false
	}
	defer f.Close()
	return status.Size == 0 || isDatabase(f) // a new database is empty until its first commit
}

func isDatabase(f io.ReaderAt) bool {
	var header [len(database.Header)]byte
	_, err := f.ReadAt(header[:], 0)
	return err == nil && string(header[:]) == database.Header
}
