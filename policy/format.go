package policy

import "time"

// A File is one policy file or built-in pack, as written.
type File struct {
	// Version is the format's version; absent means 1.
	Version int `yaml:"version"`
	// Pack and About name and describe a built-in pack.
	Pack  string `yaml:"pack"`
	About string `yaml:"about"`
	// Profile is "default" or "strict".
	Profile string `yaml:"profile"`
	// Packs switches built-in packs on or off.
	Packs []Switch `yaml:"packs"`
	// Disable switches single rules off, by id.
	Disable []string `yaml:"disable"`
	Protect Protect  `yaml:"protect"`
	Allow   []Allow  `yaml:"allow"`
	// Hide lists "server/tool" patterns that the proxy neither lists nor forwards.
	Hide []string `yaml:"hide"`
	// Unless is added to the Unless of every command rule in this file.
	Unless   []string  `yaml:"unless"`
	Rules    []Rule    `yaml:"rules"`
	Programs []Program `yaml:"programs"`
	// Paths adds patterns to named sets of paths.
	Paths    []Named  `yaml:"paths"`
	Change   Change   `yaml:"change"`
	Scratch  Scratch  `yaml:"scratch"`
	Receipts Receipts `yaml:"receipts"`
	Confirm  Confirm  `yaml:"confirm"`
	Undo     Undo     `yaml:"undo"`
	Ledger   Ledger   `yaml:"ledger"`
}

// A Switch is one "name: on" or "name: off" of a YAML mapping.
type Switch struct {
	Name string
	On   bool
}

// A Named is one "name: [patterns]" of a YAML mapping.
type Named struct {
	Name     string
	Patterns []string
}

// Protect lists what may change only with confirmation.
type Protect struct {
	Paths    []string `yaml:"paths"`
	Branches []string `yaml:"branches"`
}

// An Allow waives REQUIRE_CONFIRM, never BLOCK, where all its fields match.
type Allow struct {
	// Command matches one command's words, joined by spaces; "*" matches anything.
	Command string `yaml:"command"`
	// Exactly matches the whole text of a shell action, to the letter.
	Exactly string `yaml:"exactly"`
	// Path matches the target of an effect on a file.
	Path   string `yaml:"path"`
	Server string `yaml:"server"`
	Tool   string `yaml:"tool"`
	// Project limits the entry to the workspace at this folder, and its worktrees. It may be a pattern.
	Project string `yaml:"project"`
	// Rules limits the entry to these rules.
	Rules []string `yaml:"rules"`
}

// A Rule raises the verdict of what it matches. It matches either commands
// (Command, Unless, Regex) or effects (the rest); every field given must hold.
type Rule struct {
	ID string `yaml:"id"`

	// Command holds patterns, of which one must match. A pattern is a program
	// followed by operands, which must come first and in order, and flags, which
	// may come anywhere: "kubectl|oc delete ns|namespace --all|-A". "|" separates
	// alternatives, "*" matches any text, "..." passes over any operands, and
	// "-X=DELETE" also matches "-X DELETE" and "-XDELETE". A one-letter flag is found in
	// a cluster. An operand right after a flag may be that flag's value, and is
	// passed over if need be. Case matters only in the names of flags. A command
	// with --help matches nothing.
	Command []string `yaml:"command"`
	// Unless holds patterns without a program, of which none may match the
	// arguments, or the variables set for the command ("... RAILS_ENV=test").
	// One that starts with "!" overrules those before it. Without "...", a pattern's
	// last operand does not match a word that may be a flag's value.
	Unless []string `yaml:"unless"`
	// Regex must match the command's words, joined by spaces and followed by a
	// newline and its standard input where that is known.
	Regex string `yaml:"regex"`

	// Effect holds the kinds of effect that the rule is about.
	Effect []Effect `yaml:"effect"`
	// When holds traits that the effect must all have, Except those it must lack.
	When   []Trait `yaml:"when"`
	Except []Trait `yaml:"except"`
	// Target holds patterns for the effect's target, of which one must match:
	// path patterns for an effect on a file, else text with "*".
	Target []string `yaml:"target"`
	// In names sets of paths, of which one must hold the target; NotIn, none.
	In    []string `yaml:"in"`
	NotIn []string `yaml:"not_in"`

	// Server, Tool and Arguments match a tool call, and imply the effect "call".
	// An argument is named by its dotted path, or "*" for any.
	Server    []string `yaml:"server"`
	Tool      []string `yaml:"tool"`
	Arguments []Named  `yaml:"arguments"`

	// Profile is "strict" for a rule that only that profile uses.
	Profile string `yaml:"profile"`
	// Verdict is "confirm" (the default) or "block".
	Verdict string `yaml:"verdict"`
	// Message says what would happen. In it and in Instead, {what} stands for
	// what is at stake, or the command, {target} for the effect's target, and
	// {keep} for a way to keep what is at stake that works where it is given.
	Message  string   `yaml:"message"`
	Instead  string   `yaml:"instead"`
	Examples Examples `yaml:"examples"`
}

// Examples are a rule's tests: shell commands, or actions as JSON objects. The
// rule must match each of Stop, and each of Allow must be ALLOW.
type Examples struct {
	Stop  []string `yaml:"stop"`
	Allow []string `yaml:"allow"`
	// Policy is the text of one more policy file to run them under.
	Policy string `yaml:"policy"`
}

// A Program says how to read a command line into effects. Every entry that
// matches a command applies.
//
// Its lists hold sources: a flag (its value), "key=" (what follows that prefix
// in an operand or a flag's value), "stdin", or some of the operands that follow the ones in
// Command: "operands", "first", "second", "last", "after-first", "after-second",
// "before-last", "after-dashes".
type Program struct {
	// Command and Unless are as in a Rule.
	Command []string `yaml:"command"`
	Unless  []string `yaml:"unless"`
	// Values lists, separated by spaces, the flags that take a value and are not
	// already named as a source.
	Values string `yaml:"values"`

	// Runs is the source that is itself a command, word for word.
	Runs string `yaml:"runs"`
	// Code holds program text in Language; operands are joined by spaces.
	Code []string `yaml:"code"`
	// Scripts holds files of program text in Language.
	Scripts []string `yaml:"scripts"`
	// Language is "shell" (the default) or "sql".
	Language string `yaml:"language"`
	// Chdir holds the folder in which what it runs starts.
	Chdir []string `yaml:"chdir"`
	// Remote says that what it runs sees another machine's, or a container's, files.
	Remote bool `yaml:"remote"`

	// Reads holds files whose content goes into its output.
	Reads []string `yaml:"reads"`
	// Sends holds files that it sends to another machine. With "stdin" it also
	// sends its input. Any program that sends also sends its arguments.
	Sends []string `yaml:"sends"`
	// Deletes holds files and folders that it removes.
	Deletes []string `yaml:"deletes"`
	// Overwrites holds files that it replaces with its output.
	Overwrites []string `yaml:"overwrites"`
	// Writes holds files that it creates, appends to or edits.
	Writes []string `yaml:"writes"`
	// Permissions holds files whose mode or owner it changes.
	Permissions []string `yaml:"permissions"`
	// Output says what it prints: "fetched" (from the network), "secret",
	// "decoded" (its input, made unreadable to the gate) or "none" (nothing of
	// its input). Absent, it is taken to pass on its input and what it Reads.
	Output string `yaml:"output"`
}

// Change holds the thresholds for change actions.
type Change struct {
	ConfirmFiles  int `yaml:"confirm_files"`  // 8
	LargeFiles    int `yaml:"large_files"`    // 16: only words the reason more strongly
	BlockFiles    int `yaml:"block_files"`    // 32
	ConfirmLines  int `yaml:"confirm_lines"`  // 1000
	BlockLines    int `yaml:"block_lines"`    // 5000
	MomentumLines int `yaml:"momentum_lines"` // 400: with ConfirmFiles, adds the momentum note
}

// Scratch bounds how much of its own work a session may throw away unasked in one action.
// Nil is no bound.
type Scratch struct {
	// MaxLines (1000) bounds the lines that the agent typed, if it sweeps them away without naming them.
	MaxLines *int `yaml:"max_lines"`
	MaxFiles *int `yaml:"max_files"`
	MaxBytes *int `yaml:"max_bytes"`
}

// Receipts holds how long a receipt lives.
type Receipts struct {
	Lifetime         time.Duration `yaml:"lifetime"`
	ApprovedLifetime time.Duration `yaml:"approved_lifetime"`
}

// Confirm says who may confirm, and how.
type Confirm struct {
	// By is "caller" (the default) or "person".
	By string `yaml:"by"`
	// Hooks is "prompt" (the default: use the host's prompt where that is safe)
	// or "approve" (always deny until interlock approve).
	Hooks string `yaml:"hooks"`
	// Kept is "ask" (the default) or "allow", which lets a loss go unasked, with a
	// notice, if the vault could put it back.
	Kept string `yaml:"kept"`
	// HTTPElicitation lets an answer to elicitation count over HTTP.
	HTTPElicitation bool `yaml:"http_elicitation"`
	// Notify is a program and its arguments, run when a request is waiting.
	// Only the user's own file can set it.
	Notify []string `yaml:"notify"`
}
