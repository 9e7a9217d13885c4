// Package fact holds the questions that an assessment asks about the world, and
// their answers. Package assess exports these types under the same names, so
// every exported field here is a promise to other programs.
package fact

import "slices"

// Facts are everything that an assessment knows about the world. All paths in
// them are absolute and clean, with forward slashes ("C:/Users/dev" on Windows).
type Facts struct {
	Env Env `json:"env"`
	// Found holds the answers to the needs of earlier rounds.
	Found []Fact `json:"found,omitempty"`
}

// Env is what is known before anything is looked up. Symbolic links in its
// paths are resolved.
type Env struct {
	Home string `json:"home,omitempty"`
	// Workspace is the root of the repository around the action's folder, or
	// that folder itself if there is none.
	Workspace string `json:"workspace,omitempty"`
	// MainFolder is set if Workspace is a linked worktree. It is the repository's
	// main work tree, or its store if it is bare.
	MainFolder string `json:"main_folder,omitempty"`
	// Projects lists the session's projects, besides Workspace, that the action concerns.
	Projects []string `json:"projects,omitempty"`
	// Links lists the links (Usual) by which the session reaches its folders (Path).
	Links []Move `json:"links,omitempty"`
	// Cwd is the action's folder.
	Cwd string `json:"cwd,omitempty"`
	// Temp lists the temporary folders, in each spelling (/tmp, /private/tmp).
	Temp []string `json:"temp,omitempty"`
	// Gate lists interlock's own folders and executables.
	Gate []string `json:"gate,omitempty"`
	// Moved lists the agent hosts' settings that are not in their usual place.
	Moved []Move `json:"moved,omitempty"`
	// TrustedPolicy says that the person has trusted the workspace's .interlock.yaml.
	TrustedPolicy bool `json:"trusted_policy,omitempty"`
	// Blind says that the caller's files cannot be seen, so nothing is looked up.
	Blind bool `json:"blind,omitempty"`
	// Observed says that each item tells whose it is and whether it is kept.
	Observed bool `json:"observed,omitempty"`
	// Away says that the person cannot be asked. It is set only with Observed.
	Away bool `json:"away,omitempty"`
	// Created lists those of the action's Decision.Destroys that its session made.
	Created []string `json:"created,omitempty"`
}

// A Move says that the file or folder that usually is at Usual is at Path.
type Move struct {
	// Variable is the environment variable that moved it, unless a link did.
	Variable string `json:"variable,omitempty"`
	Path     string `json:"path"`
	Usual    string `json:"usual"`
}

// NeedKind names a kind of look-up.
type NeedKind string

// The look-ups. Package assess says what each asks, and which fields answer it.
const (
	NeedStat       NeedKind = "stat"
	NeedText       NeedKind = "text"
	NeedHoldings   NeedKind = "holdings"
	NeedStatus     NeedKind = "status"
	NeedCommits    NeedKind = "commits"
	NeedRepository NeedKind = "repository"
	NeedChange     NeedKind = "change"
	NeedArchive    NeedKind = "archive"
	NeedUndo       NeedKind = "undo"
	NeedCopies     NeedKind = "copies"
	NeedTracked    NeedKind = "tracked"
	NeedUnignored  NeedKind = "unignored"
	NeedStashable  NeedKind = "stashable"
	NeedUnmerged   NeedKind = "unmerged"
	NeedUnseen     NeedKind = "unseen"
)

// A Need is a question that an assessment cannot answer itself.
type Need struct {
	Kind   NeedKind `json:"kind"`
	Path   string   `json:"path"`
	Args   []string `json:"args,omitempty"`
	Ref    string   `json:"ref,omitempty"`
	Glob   bool     `json:"glob,omitempty"`
	Follow bool     `json:"follow,omitempty"`
	// Without names the kinds, untracked or ignored, that a NeedStatus leaves out
	// unless they are InRef, and that a NeedHoldings leaves out of the workspace's
	// own repository. Such files are not read, however many there are.
	Without []ItemKind `json:"without,omitempty"`
	// Shallow has a NeedStatus leave out the folders below Path that git does not track at all.
	Shallow bool `json:"shallow,omitempty"`
}

// Same reports whether two needs ask the same question.
func Same(n, o *Need) bool {
	return n.Kind == o.Kind && n.Path == o.Path && n.Ref == o.Ref && n.Glob == o.Glob &&
		n.Follow == o.Follow && n.Shallow == o.Shallow && slices.Equal(n.Args, o.Args) && slices.Equal(n.Without, o.Without)
}

// A Fact answers a Need.
type Fact struct {
	Need Need `json:"need"`
	// Failed says why the look-up failed or which bound it hit. Such a fact
	// proves nothing, though its Items are still named as being at stake. Past a
	// bound, its Digest covers the names, sizes and times of what was not read.
	Failed  string `json:"failed,omitempty"`
	Missing bool   `json:"missing,omitempty"`
	Dir     bool   `json:"dir,omitempty"`
	// Own says that the calling session made each folder and file that a NeedHoldings names.
	Own bool `json:"own,omitempty"`
	// Clean says that git status shows nothing for a NeedStatus: no change, and no untracked file.
	Clean bool `json:"clean,omitempty"`
	// Real is the path with links resolved.
	Real   string `json:"real,omitempty"`
	Size   int64  `json:"size,omitempty"`
	Digest string `json:"digest,omitempty"`
	// Text is never serialised: a stored fact keeps only its Digest and Size.
	Text string `json:"-"`
	// Matches are the paths that a pattern names, with links in their folders resolved.
	Matches    []string    `json:"matches,omitempty"`
	Items      []Item      `json:"items,omitempty"`
	Repository *Repository `json:"repository,omitempty"`
}

// Repository describes a git repository.
type Repository struct {
	// Branch is empty on a detached head.
	Branch string `json:"branch,omitempty"`
	// Aliases holds git's aliases as "name=expansion".
	Aliases []string `json:"aliases,omitempty"`
	// Worktrees holds the folders of the linked worktrees.
	Worktrees []string `json:"worktrees,omitempty"`
	// Submodules holds the folders of the submodules that are checked out.
	Submodules []string `json:"submodules,omitempty"`
	// Recurses says that git is set to reset and check out submodules too (submodule.recurse).
	Recurses bool `json:"recurses,omitempty"`
}

// ItemKind says why an Item exists nowhere else.
type ItemKind string

// The kinds of thing at stake. Package assess describes each.
const (
	ItemEdit        ItemKind = "edit"
	ItemUntracked   ItemKind = "untracked"
	ItemIgnored     ItemKind = "ignored"
	ItemUnversioned ItemKind = "unversioned"
	ItemCommit      ItemKind = "commit"
	ItemStash       ItemKind = "stash"
	ItemContent     ItemKind = "content"
)

// An Item is one thing at stake. A receipt binds its Kind, Name and Digest.
type Item struct {
	Kind ItemKind `json:"kind"`
	// Name is a file's path, a commit's subject, or a stash's name (stash@{0}).
	Name string `json:"name"`
	// Digest is a file's content digest or a commit's id. It is empty for a file
	// that changes by itself, such as a database, and is made from the size and
	// time of one that is past the bound on reading.
	Digest  string `json:"digest,omitempty"`
	Size    int64  `json:"size,omitempty"`
	Added   int    `json:"added,omitempty"`
	Removed int    `json:"removed,omitempty"`
	// Staged and Unstaged say where an edit is: the index differs from HEAD, the
	// file differs from the index, or both. A conflict is both until it is edited.
	Staged   bool `json:"staged,omitempty"`
	Unstaged bool `json:"unstaged,omitempty"`
	// New marks an edit of a file that HEAD does not have, and Conflicted one that
	// a merge has left unresolved.
	New        bool `json:"new,omitempty"`
	Conflicted bool `json:"conflicted,omitempty"`
	// Hidden marks an edit that git has been told to overlook (assume-unchanged,
	// skip-worktree), and that no add, commit or stash will save. It also marks a
	// file that git clean overlooks, because its folder has a tracked file's name.
	Hidden bool `json:"hidden,omitempty"`
	// Skipped marks a Hidden edit that git also leaves alone (skip-worktree).
	Skipped bool `json:"skipped,omitempty"`
	// Displaces marks a file that stands where the index has a folder, or whose
	// folder stands where the index has a file.
	Displaces bool `json:"displaces,omitempty"`
	// InRef is described at NeedStatus.
	InRef bool `json:"in_ref,omitempty"`
	// Nested marks an item of a submodule or another repository inside the one asked about.
	Nested bool `json:"nested,omitempty"`
	// Repository is the root of the item's repository, unless that is the workspace.
	Repository string `json:"repository,omitempty"`
	// Own says that all that would be lost came from the calling session.
	Own bool `json:"own,omitempty"`

	// The rest is set only if Env.Observed is.

	// Kept says that it could be put back from the vault.
	Kept bool `json:"kept,omitempty"`
	// Typed counts the lines of an Own item that the agent wrote itself, not through a program.
	Typed int `json:"typed,omitempty"`
	// Owner says who else had a hand in it, and Session which session, for OwnerOther.
	Owner   Owner  `json:"owner,omitempty"`
	Session string `json:"session,omitempty"`
	// InUse says that another session has had a hand in it, and is still at work.
	InUse bool `json:"in_use,omitempty"`
}

// An Owner is somebody other than the calling session.
type Owner string

// The owners. Package assess describes each.
const (
	OwnerPerson    Owner = "person"
	OwnerOther     Owner = "other"
	OwnerUncertain Owner = "uncertain"
)

// IsFile tells a file from a commit, a stash or content that is only bound.
func IsFile(i Item) bool {
	return i.Kind != ItemCommit && i.Kind != ItemStash && i.Kind != ItemContent
}

// OnlyStaged reports whether i is an edit that the index holds whole, so that it
// outlives the file.
func OnlyStaged(i Item) bool { return i.Kind == ItemEdit && i.Staged && !i.Unstaged }
