package assess

import "encoding/json"

// Kind says which fields of an Action apply.
type Kind string

// The four kinds of action.
const (
	KindShell  Kind = "shell"
	KindFile   Kind = "file"
	KindTool   Kind = "tool"
	KindChange Kind = "change"
)

// Op is what a file action does.
type Op string

// The operations of a file action.
const (
	OpRead   Op = "read"
	OpWrite  Op = "write"
	OpEdit   Op = "edit"
	OpDelete Op = "delete"
	// OpPatch applies Content, a patch between "*** Begin Patch" and
	// "*** End Patch", which names its own files.
	OpPatch Op = "patch"
)

// An Action is something an agent plans to do.
type Action struct {
	Kind Kind `json:"kind"`
	// Cwd is the absolute folder that relative paths start from.
	Cwd string `json:"cwd,omitempty"`
	// Folders, if set, replaces Cwd as that start. It lists each folder that earlier commands
	// may have left the shell in, or [Anywhere], and the action is judged in all of them.
	Folders []string `json:"folders,omitempty"`
	// Roots lists the projects that the agent was started in, which Cwd may have left.
	Roots []string `json:"roots,omitempty"`

	// Command is the text of a shell action.
	Command string `json:"command,omitempty"`
	// Shell is the language of Command: "bash", "zsh", "powershell" or "cmd". The default
	// is bash, in which forms that only zsh has mean what they do there.
	Shell string `json:"shell,omitempty"`
	// OpenStdin says that the agent can type into the running command unseen,
	// so an interpreter left reading its input could be made to do anything.
	OpenStdin bool `json:"open_stdin,omitempty"`

	Op   Op     `json:"op,omitempty"`
	Path string `json:"path,omitempty"`
	// Content is the whole new file for a write, and the patch for a patch.
	// For an edit without Edits it is the text being put in.
	Content string `json:"content,omitempty"`
	Edits   []Edit `json:"edits,omitempty"`

	Server string `json:"server,omitempty"`
	Tool   string `json:"tool,omitempty"`
	// Arguments is a JSON object, as the caller sent it.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Destructive is the tool's own claim, from an explicit destructiveHint.
	Destructive bool `json:"destructive,omitempty"`
	// Redefined is how the tool's definition differs from the pinned one.
	Redefined string `json:"redefined,omitempty"`
	// Elsewhere says that the action will not meet this machine's files, so
	// nothing is looked up for it.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// SendsTo is a remote endpoint that will receive Arguments.
	SendsTo string `json:"sends_to,omitempty"`

	// Signals is a JSON object of the caller's claims about a change.
	Signals json.RawMessage `json:"signals,omitempty"`
	// Diff is a unified diff of the change.
	Diff string `json:"diff,omitempty"`
	// From has the gate measure the change itself: "worktree" or "staged".
	From string `json:"from,omitempty"`
}

// An Edit replaces Old with New in a file: once, or everywhere with All.
type Edit struct {
	Old string `json:"old"`
	New string `json:"new"`
	All bool   `json:"all,omitempty"`
}
