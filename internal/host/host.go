// Package host knows the coding agents that interlock guards. Each has one file, which
// describes its settings files, events, tool names, replies, markers and quirks as a [Host].
// The hook, install, doctor and routing work from that description, and name no host
// (TestOnlyItsOwnFileNamesAHost). The package only reads.
package host

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// known lists the hosts in the order in which a payload is tested for their signs.
var known = []*Host{
	&cursor, &gemini, &codex, &copilot, &openCode, &devin, &claude,
	&antigravity, &cline, &droid, &goose, &kilo, &kimi, &kiro, &pi, &qwen, &windsurf,
}

// A Host describes a coding agent. A field that is left out means the commonest behaviour.
type Host struct {
	// Name is the host's name on the command line, and Title the product's.
	Name, Title string
	Aliases     []string
	// commonName means that a program of its Name is as likely to be something else.
	commonName bool
	// Markers are the variables that it sets in the shells that it runs.
	Markers []string

	// Least is its oldest version that is known to be safe, if an older one is known not to be.
	Least Version

	// Dirs holds the folder of its settings for each scope. [File.Path] explains the notation.
	Dirs [2]string
	// OtherDir is another folder whose presence shows that the user has the host.
	OtherDir string
	// SkillNameOptional means that a skill in its folder may leave out its name.
	SkillNameOptional bool

	Hooks Hooks
	MCP   MCP
	Shell Shell
	Tools Tools
	// lends means that other hosts copy its tools' names.
	lends bool
	// spellings lists its own names for its tools' arguments, as own=common.
	spellings string

	// sample is its payload for a shell command, with no more than tells the host apart.
	// $SESSION, $DIR and $COMMAND stand for JSON strings.
	sample string
	// sent reports whether a payload bears its signs. Only a host that may run another's hook
	// files, or import them, needs it.
	sent func(payload Object) bool
	// decode corrects a call that has been read as Claude Code would have meant it.
	decode func(c *Call, payload Object)
	// omitsIDs means that some of its calls carry no id.
	omitsIDs bool

	Replies Replies
}

// A Version is one that a host's program prints for --version.
type Version struct {
	Number string
	// Flaw says what goes wrong before it.
	Flaw string
}

// Shell describes the shell in which a host runs the agent's commands.
type Shell struct {
	// DirArguments are the shell tool's arguments that name the folder to run in.
	DirArguments []string
	// KeepsFolder means that a cd still holds, or may hold, in the next call.
	KeepsFolder bool
	// ReportsFolder means that each payload then says where the shell stands.
	ReportsFolder bool
	// Single means that one shell is known to serve a whole conversation. Otherwise any call
	// may get a new one, in the payload's folder.
	Single bool
	// OpenStdin means that no hook sees what the agent types into a command that it left running.
	OpenStdin bool
	// Login means that commands go to the shell that $SHELL names, and not always to bash.
	Login bool
	// BashOnWindows means that commands go to Git Bash there, and not to PowerShell.
	BashOnWindows bool
}

func (h *Host) String() string { return h.Name }

// All lists the hosts by name.
func All() []*Host {
	return slices.SortedFunc(slices.Values(known), func(a, b *Host) int { return cmp.Compare(a.Name, b.Name) })
}

// Names lists the hosts' names.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return names
}

// Parse finds a host by its name or its product's.
func Parse(name string) (*Host, error) {
	short := strings.TrimSuffix(strings.ToLower(name), "-cli")
	for _, h := range known {
		if h.Name == short || slices.Contains(h.Aliases, short) {
			return h, nil
		}
	}
	return nil, fmt.Errorf("unknown host %q: use one of %s", name, strings.Join(Names(), ", "))
}

// Markers lists the variables that agents set in the shells that they run.
func Markers() []string {
	var markers []string
	for _, h := range All() {
		markers = append(markers, h.Markers...)
	}
	return append(markers, "AI_AGENT") // a convention that several follow
}
