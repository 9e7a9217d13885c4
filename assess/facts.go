package assess

import "github.com/interlock/interlock/assess/internal/fact"

// Facts are everything that an assessment knows about the world: its Env, and in
// Found the answers to the needs of earlier rounds. All paths in them are
// absolute and clean, with forward slashes ("C:/Users/dev" on Windows).
type Facts = fact.Facts

// Env is what is known before anything is looked up, with symbolic links resolved:
// the Home folder, the action's own (Cwd), the Workspace (the repository around
// Cwd, or else Cwd), the Temp folders, and interlock's own files (Gate).
// TrustedPolicy says that the person has trusted the workspace's .interlock.yaml;
// Blind, that the caller's files cannot be seen, so nothing is looked up.
// Observed says that items tell whose they are; Away, that the person cannot be
// asked; and Created lists the volumes and databases that the session has made.
// Projects lists the session's other projects that the action concerns, and Links
// the links by which the session reaches its folders.
type Env = fact.Env

// A Move says that an agent host's file or folder, which usually is at Usual, is at Path.
// Variable names the environment variable that moved it, unless a link did.
type Move = fact.Move

// A Need is a question that an assessment cannot answer itself. Its Kind says what
// Path, Args, Ref, Glob and Follow mean. A NeedStatus leaves out the kinds of file
// in Without unless they are InRef and, with Shallow, wholly untracked folders.
type Need = fact.Need

// NeedKind names a kind of look-up.
type NeedKind = fact.NeedKind

// The look-ups. In each, Need.Path may hold ".." and links, which are resolved
// as the operating system would.
const (
	// NeedStat asks what Path is, following links. It starts no process.
	// Answer: Missing, Dir, Size, and Real (set even if the file is missing).
	NeedStat = fact.NeedStat
	// NeedText asks for the content of the regular file at Path.
	// Answer: as NeedStat, with Text and Digest. With the Ref "head", Text is the first
	// 8 KiB. With "sql" the file is unpacked, and lines that only hold rows are left out.
	NeedText = fact.NeedText
	// NeedHoldings asks what would be lost with Path and all that is under it.
	// A link at Path is itself the target unless Follow is set. With Glob, Path is
	// a shell pattern (backslash escapes; "*" passes over dot files; "**" is "*").
	// Answer: Missing, Dir, Real, Matches for a pattern, and Items: edits,
	// untracked, ignored and unversioned files, less what can be rebuilt; and for
	// each repository whose store lies within, or holds, the target, its stashes
	// and the commits that no remote has. With name patterns in Args, files that git
	// does not track may be left out if their paths hold none of them.
	NeedHoldings = fact.NeedHoldings
	// NeedStatus asks what is uncommitted in the repository around Path, among
	// the git pathspecs in Args (relative to Path; none means everything).
	// Answer: Missing if there is no repository, Real (its root), Clean, and Items:
	// edits, untracked and ignored files, less what can be rebuilt. With Ref,
	// new, untracked and ignored files that Ref's tree also has are marked InRef;
	// those that stand in a tracked file's way always are.
	// The Ref "AUTO_MERGE" instead narrows the edits to those that a merge or the
	// like, stopped at a conflict, did not make itself.
	NeedStatus = fact.NeedStatus
	// NeedCommits asks which commits in the repository around Path no branch, tag
	// or remote-tracking ref would reach if the refs in Args were deleted, or moved
	// to Ref when that is set. "HEAD" means the current branch, or a detached
	// head. Answer: Items. Refs that do not exist add nothing; a Ref that does not
	// resolve fails the look-up. Local branches add nothing if Ref, the current branch
	// or a main branch has made all their changes too, as after a squash or a rebase.
	NeedCommits = fact.NeedCommits
	// NeedRepository asks about the repository around Path.
	// Answer: Missing, Real (its root), Repository, and its stashes as Items, newest first.
	NeedRepository = fact.NeedRepository
	// NeedChange asks for the unified diff of the repository around Path, with
	// renames detected. Ref is "staged" or "worktree" (against HEAD, untracked
	// files included). Answer: Real (its root), Text, Size and Digest.
	NeedChange = fact.NeedChange
	// NeedArchive asks which files would change if the tar or zip archive at Path
	// were unpacked in the folder Args[0]. Ref is how many leading folders are
	// stripped from each name, or "all". It starts no process.
	// Answer: as NeedStat, with Matches: the files that exist with other content.
	NeedArchive = fact.NeedArchive
	// NeedUndo asks what the interlock program, run in the folder Path with the
	// arguments Args, would undo or restore besides the asking session's own doing.
	// Answer: Missing if there is no such step; Matches, the paths that it would
	// write; and Items: an ItemUntracked for each file that it would remove, an
	// ItemCommit named for each ref that it would move, and an ItemContent for each
	// path that it would copy to another place.
	NeedUndo = fact.NeedUndo
	// NeedCopies asks for an identical copy of each file in Args: near it, but neither
	// under Path nor in Args. It starts no process.
	// Answer: Matches, in the order of Args, if every file has one.
	NeedCopies = fact.NeedCopies
	// NeedTracked asks which of the folders in Args hold a file that the repository
	// around Path tracks. Answer: Matches.
	NeedTracked = fact.NeedTracked
	// NeedUnignored asks which files and folders of the repository around Path are
	// ignored by a line that Ref's .gitignore files do not have. Answer: Matches.
	NeedUnignored = fact.NeedUnignored
	// NeedStashable asks whether git stash would work in the repository around Path.
	// Answer: Missing if it would not, as before the first commit or during a merge.
	NeedStashable = fact.NeedStashable
	// NeedUnmerged asks which commits of the branch Args[1] on the remote Args[0], as
	// last fetched, that remote's main branches lack in any form.
	// Answer: Items, or Missing if there is no such branch.
	NeedUnmerged = fact.NeedUnmerged
	// NeedUnseen asks which commits that branch would lose if Ref were pushed over it,
	// of those that were fetched but have never been on the local branch.
	// Answer: as NeedUnmerged.
	NeedUnseen = fact.NeedUnseen
)

// A Fact answers its Need, in the fields that the need's kind names. Failed says
// why the look-up failed or which bound it hit: such a fact proves nothing, though
// its Items are still named as being at stake. Text is never serialised.
type Fact = fact.Fact

// Repository describes a git repository: its Branch (empty on a detached head), its
// Aliases as "name=expansion", and the folders of its Worktrees and Submodules.
type Repository = fact.Repository

// An Item is one thing at stake. A receipt binds its Kind, its Name (a path, a
// commit's subject or stash@{0}) and its Digest. An edit has Added and Removed
// lines, is Staged, Unstaged or both, and is Hidden if git has been told to
// overlook it. Nested marks an item of a repository inside the one asked about;
// Own, what only the calling session has changed. If Env.Observed is set, an item
// also says whether it is Kept, how many of its lines the agent Typed, who else is
// its Owner (in which Session), and whether another agent has it InUse. Without
// Env.Observed, only a few small Own files go unasked, and only by name.
type Item = fact.Item

// An Owner is somebody other than the calling session who had a hand in an Item.
type Owner = fact.Owner

// The owners.
const (
	OwnerPerson    = fact.OwnerPerson    // it changed while no agent's step ran
	OwnerOther     = fact.OwnerOther     // another session
	OwnerUncertain = fact.OwnerUncertain // steps overlapped, an outcome never came, or nobody saw it made
)

// ItemKind says why an Item exists nowhere else.
type ItemKind = fact.ItemKind

// The kinds of thing at stake.
const (
	ItemEdit        = fact.ItemEdit        // a tracked file whose content differs from HEAD; never a deleted one
	ItemUntracked   = fact.ItemUntracked   // a file that git has never been given
	ItemIgnored     = fact.ItemIgnored     // an ignored file that cannot be rebuilt
	ItemUnversioned = fact.ItemUnversioned // a file outside any repository
	ItemCommit      = fact.ItemCommit
	ItemStash       = fact.ItemStash
	// ItemContent is not lost but bound: the script or diff that was judged.
	ItemContent = fact.ItemContent
)
