package policy

import "slices"

// An Effect is a kind of thing that an action can do.
type Effect string

// Effects on a file. The target is its path.
const (
	Delete      Effect = "delete"
	Overwrite   Effect = "overwrite"   // replace the whole content
	Write       Effect = "write"       // create, append or edit
	Permissions Effect = "permissions" // change the mode or owner
	Read        Effect = "read"
	Discard     Effect = "discard" // git throws away uncommitted work
	Stage       Effect = "stage"   // put into a commit
)

// Other effects.
const (
	Drop       Effect = "drop"       // remove or move a local branch, tag or stash
	Push       Effect = "push"       // change a branch on a remote
	Reveal     Effect = "reveal"     // print a secret, or copy it to an ordinary file
	Send       Effect = "send"       // send data to another machine
	Execute    Effect = "execute"    // run code that cannot be seen
	SQL        Effect = "sql"        // target: the operation and its object, "DROP TABLE users"
	Setenv     Effect = "setenv"     // target: NAME=value
	Call       Effect = "call"       // target: server/tool
	Operate    Effect = "operate"    // change what no copy of the workspace holds; target: the command or tool
	Unreadable Effect = "unreadable" // text that cannot be parsed, or is beyond a limit
)

var (
	fileEffects = []Effect{Delete, Overwrite, Write, Permissions, Read, Discard, Stage}
	effects     = []Effect{
		Delete, Overwrite, Write, Permissions, Read, Discard, Stage,
		Drop, Push, Reveal, Send, Execute, SQL, Setenv, Call, Operate, Unreadable,
	}
)

// OnFile reports whether the effect's target is a path.
func (e Effect) OnFile() bool { return slices.Contains(fileEffects, e) }

// A Trait is something that is true of one effect.
type Trait string

// The traits.
const (
	Unsaved     Trait = "unsaved"     // work that exists nowhere else would go, or may
	Contested   Trait = "contested"   // takes away work that another running agent has in hand
	Outside     Trait = "outside"     // beyond the workspace and the temporary folders
	Unknown     Trait = "unknown"     // the target cannot be worked out
	Established Trait = "established" // unknown or unreadable, but in a script that is committed or installed
	Everything  Trait = "everything"  // the root, a home or a system folder, or all that is in one
	Workspace   Trait = "workspace"   // the whole workspace
	History     Trait = "history"     // a repository's .git
	Recursive   Trait = "recursive"   // a folder with all that is in it
	Moved       Trait = "moved"       // deleted from its place only by being moved
	Remote      Trait = "remote"      // on another machine or in a container
	Gate        Trait = "gate"        // interlock's own files or hook entries
	Secret      Trait = "secret"      // carries a key, token or password
	Fetched     Trait = "fetched"     // came from the network
	Decoded     Trait = "decoded"     // hidden behind an encoding
	Interactive Trait = "interactive" // will read commands that the gate does not see
	Forced      Trait = "forced"      // a push that overwrites whatever is there
	Leased      Trait = "leased"      // a push with --force-with-lease
	Deleting    Trait = "deleting"    // a push that removes the branch
	Protected   Trait = "protected"   // a branch under protect.branches
	Destructive Trait = "destructive" // a tool or a command whose words, or annotation, say so
	Production  Trait = "production"  // a deploy that names production, or the upload of a package
	Redefined   Trait = "redefined"   // a tool that changed since it was pinned
	Hidden      Trait = "hidden"      // a tool under hide
)

var traits = []Trait{
	Unsaved, Outside, Unknown, Established, Everything, Workspace, History, Recursive, Moved, Remote, Gate, Secret,
	Fetched, Decoded, Interactive, Forced, Leased, Deleting, Protected, Destructive, Production, Redefined, Hidden, Contested,
}
