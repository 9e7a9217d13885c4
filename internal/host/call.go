package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/pattern/pathset"
)

// A Call is one event about one tool call, in no host's dialect.
type Call struct {
	Host         *Host
	Phase        Phase
	Conversation string
	ID           string
	Cwd          string
	// Project is a folder of the project that the host was started in.
	Project string
	// Roots lists the folders that the host has open, if the payload does.
	Roots []string
	// Guessed means that the payload gave no absolute folder, so Cwd is only the likeliest.
	Guessed bool

	Tool string
	Args json.RawMessage
	// Destructive means that the host knows the call to destroy something.
	Destructive bool
	// server is the MCP server, if the payload names it, and launch its command line, if it gives that.
	server, launch string
	// listedIn, if the payload says where the host got that server from, picks out such entries.
	listedIn func(Server) bool

	// event is the one of the host's own events that is meant to handle this.
	event string
	// paired marks a general event whose call also has an event of its own, which is that one.
	paired bool
	// yields, if set, reports whether a better way in is installed, which gets this call too.
	yields func(Places) bool
	// notices says whom the reply to this event can tell something, and how.
	notices Event

	Failed bool
	Exit   *int
	// Apart means that the command did not run, or ran in a shell of its own, and CutShort
	// that it was ended from outside.
	Apart, CutShort bool
	// Printed is the command's output as a JSON string, where that can tell its folder.
	Printed json.RawMessage
}

// Decode reads a payload that came to one of this host's hooks. The host is taken to have sent
// it, unless others run its hook files too: then the payload tells.
func (h *Host) Decode(p Object) (Call, error) {
	sender := h
	signs := func(other *Host) bool { return other.sent != nil && other.sent(p) }
	if i := slices.IndexFunc(known, signs); h.Hooks.shared && i >= 0 {
		sender = known[i]
	}
	event := p.Text("hook_event_name", "hookEventName", "hookName")
	c := Call{
		Host:         sender,
		Phase:        phaseOf(event),
		event:        event,
		Conversation: p.Text("conversation_id", "session_id", "sessionId"),
		ID:           p.Text("tool_use_id"),
		Cwd:          p.Text("cwd"),
		Roots:        slices.Concat(p.texts("workspace_roots"), p.texts("workspaceRoots"), p.texts("workspacePaths")),
		Tool:         p.Text("tool_name", "toolName"),
		Args:         unquoted(p.Raw("tool_input", "toolArgs")),
		Failed:       strings.HasSuffix(event, "Failure"),
	}
	if sender.decode != nil {
		sender.decode(&c, p)
	}
	if c.notices.Name == "" {
		c.notices = sender.event(cmp.Or(event, c.event), c.Phase)
	}
	if c.Phase == TurnEnd && c.notices.person == "" {
		c.Phase = Unrelated // there is no way to tell the person
	}
	if c.Phase == Prompting && sender.Replies.dismissal == nil {
		c.Phase = Unrelated
	}
	if c.Phase == Unrelated {
		return c, nil
	}
	if c.Tool == "" && c.Phase != TurnEnd {
		return c, errors.New("the payload names no tool")
	}
	c.Failed = c.Failed || (c.Exit != nil && *c.Exit != 0)
	err := c.locate()
	return c, err
}

// locate makes the call's folders absolute.
func (c *Call) locate() (err error) {
	for i, root := range c.Roots {
		c.Roots[i] = filepath.Clean(LocalPath(root))
	}
	c.Roots = slices.DeleteFunc(c.Roots, func(root string) bool { return !filepath.IsAbs(root) })
	started := os.Getenv("CLAUDE_PROJECT_DIR") // which most hosts set
	if len(c.Roots) == 0 && filepath.IsAbs(started) {
		c.Roots = []string{filepath.Clean(started)}
	}
	c.Cwd = LocalPath(c.Cwd)
	if c.Guessed = !filepath.IsAbs(c.Cwd); c.Guessed && len(c.Roots) > 0 {
		c.Cwd = filepath.Join(c.Roots[0], c.Cwd)
	}
	c.Cwd, err = filepath.Abs(c.Cwd) // with no better guess, from the folder that the host ran us in
	c.Project = cmp.Or(started, c.Cwd)
	return err
}

// NamedFolder returns the folder that a shell call asks to run in, or "".
func (c Call) NamedFolder() string {
	args := c.arguments()
	for _, name := range c.Host.Shell.DirArguments {
		if dir := args.Text(name); dir != "" {
			return LocalPath(dir)
		}
	}
	return ""
}

// Payload returns the host's event for a shell command.
func (h *Host) Payload(conversation, dir, command string) string {
	return strings.NewReplacer(
		"$SESSION", string(encode(conversation)), "$DIR", string(encode(dir)), "$COMMAND", string(encode(command)),
	).Replace(h.sample)
}

// event finds an event by its name, or else the first of its phase.
func (h *Host) event(name string, phase Phase) Event {
	var first Event
	for _, e := range h.Hooks.Events {
		if strings.EqualFold(e.Name, name) {
			return e
		}
		if e.Phase == phase && first.Name == "" {
			first = e
		}
	}
	return first
}

// phaseOf takes a payload that names no event to come before a call.
func (h *Host) phaseOf(event string) Phase {
	if event == "" {
		return Before
	}
	return h.event(event, Unrelated).Phase
}

// phaseOf knows every host's events, since no two use one name for different moments.
func phaseOf(event string) Phase {
	for _, h := range known {
		if phase := h.phaseOf(event); phase != Unrelated {
			return phase
		}
	}
	return Unrelated
}

// arguments returns the call's arguments, or none if they cannot be read.
func (c *Call) arguments() Object {
	args, _ := ParseObject(c.Args)
	return args
}

func number(digits []byte) *int {
	n, err := strconv.Atoi(string(digits))
	if err != nil {
		return nil
	}
	return &n
}

// numberAfter finds an exit status that a host reports only in prose.
func numberAfter(text, label string) *int {
	i := strings.LastIndex(text, label)
	if i < 0 {
		return nil
	}
	rest := text[i+len(label):]
	return number([]byte(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]))
}

// LocalPath undoes the forms that hosts give Windows paths: /C:/Users and /c/Users.
func LocalPath(path string) string {
	if runtime.GOOS != "windows" {
		return path
	}
	onDrive := pathset.OnDrive(path)
	if onDrive == path {
		return path
	}
	return filepath.Clean(onDrive + "/")
}
