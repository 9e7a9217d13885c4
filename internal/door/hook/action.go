package hook

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/canon"
)

const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
)

// A class is what one of the hosts' own tools does.
type class int

const (
	unknown class = iota
	shell
	typing // sends text to a running shell
	read
	search
	write
	edit
	patch
	remove
	editor // reads, writes or edits, as its "command" says
	inert  // touches nothing, and its arguments are prose or patterns
)

// classOf knows the tools of every host, since no two use one name for different things.
func classOf(tool string) class {
	switch tool {
	case "Bash", "bash", "Shell", "shell", "PowerShell", "powershell", "run_shell_command", "run_in_terminal", "runTerminalCommand":
		return shell
	case "Monitor", "write_bash", "write_powershell", "send_to_terminal":
		return typing
	case "Read", "read", "read_file", "view", "view_image":
		return read
	case "Grep", "grep", "rg", "grep_search", "search_file_content":
		return search
	case "Write", "write", "write_file", "create", "create_file":
		return write
	case "Edit", "edit", "MultiEdit", "multiedit", "NotebookEdit", "StrReplace", "replace",
		"replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "edit_notebook_file":
		return edit
	case "apply_patch", "ApplyPatch", "patch":
		return patch
	case "str_replace_editor", "str_replace_based_edit_tool":
		return editor
	case "Delete":
		return remove
	case "Glob", "glob", "LS", "list", "list_directory", "list_dir", "file_search", "semantic_search",
		"Task", "task", "Agent", "subagent", "spawn_agent", "invoke_agent", "runSubagent", "SendMessage", "Skill", "skill", "activate_skill", "ToolSearch",
		"TodoWrite", "todowrite", "write_todos", "update_todo", "manage_todo_list", "TaskCreate", "TaskUpdate", "update_plan", "update_topic",
		"ExitPlanMode", "exit_plan_mode", "report_intent", "task_complete", "AskUserQuestion", "ask_user", "question", "request_user_input",
		"enter_plan_mode", "Workflow", "ReportFindings", "ScheduleWakeup", "CronCreate", "CronDelete", "write_agent", "tool_search",
		"WebSearch", "websearch", "web_search", "google_web_search",
		"execute",                  // OpenCode 2's script of tool calls, each of which is hooked
		"sql", "session_store_sql": // Copilot's own databases of its sessions
		return inert
	}
	return unknown
}

func editorClass(command string) class {
	switch command {
	case "view":
		return read
	case "create":
		return write
	}
	return edit
}

// arguments reads a tool's arguments and keeps the first fault in them.
type arguments struct {
	object
	err error
}

// text returns the argument that the hosts spell in these ways. Two spellings must agree,
// or the host could act on one while we judge the other.
func (a *arguments) text(names ...string) (value string, found bool) {
	for _, name := range names {
		if !a.has(name) {
			continue
		}
		s, ok := asText(a.object[name])
		switch {
		case !ok:
			a.err = fmt.Errorf("its argument %q is not a string", name)
		case found && s != value:
			a.err = fmt.Errorf("its arguments give %q twice, with different values", names[0])
		}
		value, found = s, true
	}
	return value, found
}

func (a *arguments) need(names ...string) string {
	value, found := a.text(names...)
	if !found {
		a.err = fmt.Errorf("it has no argument %q", names[0])
	}
	return value
}

// typed returns the text for a running shell, in which Copilot spells the Enter key out.
func (a *arguments) typed() string {
	text, _ := a.text("command", "input")
	return strings.TrimSpace(strings.ReplaceAll(text, "{enter}", "\n"))
}

func (a *arguments) path() string {
	return localPath(a.need("file_path", "filePath", "path", "notebook_path", "target_file", "absolute_path"))
}

// action translates a call to one of the host's own tools. For any other it returns a tool
// action with no server.
func (c call) action() (assess.Action, error) {
	fields, err := parseObject(c.args)
	if err != nil {
		return assess.Action{}, err
	}
	args := &arguments{object: fields}
	kind := classOf(c.tool)
	if c.server != "" {
		kind = unknown
	}
	if kind == editor {
		kind = editorClass(fields.text("command"))
	}
	if text, bare := asText(c.args); bare && (kind == patch || kind == edit) {
		return patchAction(c.cwd, text), nil
	}

	a := assess.Action{Kind: assess.KindFile, Cwd: c.cwd}
	switch {
	case kind == shell:
		a = c.shellAction(args, args.need("command"))
	case kind == typing && args.typed() != "":
		a = c.shellAction(args, args.typed())
	case kind == read:
		a.Op, a.Path = assess.OpRead, args.path()
	case kind == search && !args.has("glob", "include", "include_pattern") && args.object.text("path", "paths", "dir_path") != "":
		a.Op, a.Path = assess.OpRead, localPath(args.object.text("path", "paths", "dir_path"))
	case kind == write:
		a.Op, a.Path, a.Content = assess.OpWrite, args.path(), args.need("content", "file_text", "contents")
	case kind == patch, kind == edit && args.has("input", "patch") && !args.has("file_path", "filePath", "path"):
		a = patchAction(c.cwd, args.need("patchText", "command", "input", "patch"))
	case kind == edit && args.has("replacements"):
		a = patchAction(c.cwd, args.replacementsAsPatch())
	case kind == edit:
		a.Op, a.Path = assess.OpEdit, args.path()
		args.edits(&a)
	case kind == remove:
		a.Op, a.Path = assess.OpDelete, args.path()
	case kind == search, kind == inert:
		a = assess.Action{Kind: assess.KindTool, Cwd: c.cwd, Server: string(c.host), Tool: c.tool}
		if kind == search {
			a.Arguments = only(fields, "path", "paths", "dir_path", "glob", "include", "include_pattern")
		}
	default:
		a = assess.Action{Kind: assess.KindTool, Cwd: c.cwd, Tool: c.tool, Arguments: c.args}
		// Claude Code itself refuses to remove a worktree that holds work, unless it is told this.
		a.Destructive = c.tool == "ExitWorktree" && string(fields.raw("discard_changes")) == "true"
		if len(c.args) > 0 && c.args[0] != '{' {
			a.Arguments = json.RawMessage(`{"input":` + string(c.args) + `}`)
		}
	}
	if args.err != nil {
		return a, fmt.Errorf("the call to %s cannot be read: %w", c.tool, args.err)
	}
	return a, nil
}

func (c call) shellAction(args *arguments, command string) assess.Action {
	var dir string
	switch c.host {
	case host.Gemini:
		dir, _ = args.text("dir_path")
	case host.OpenCode:
		dir, _ = args.text("workdir")
	case host.Cursor:
		dir = localPath(args.object.text("cwd", "working_directory"))
	case host.Codex:
		if text, ok := heredocPatch(command); ok {
			return patchAction(c.cwd, text)
		}
	default:
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(c.cwd, dir)
	}
	// Codex does not hook what the model later types into a command that it left running.
	a := assess.Action{Kind: assess.KindShell, Cwd: filepath.Clean(dir), Command: command, OpenStdin: c.host == host.Codex}
	if strings.HasSuffix(strings.ToLower(c.tool), "powershell") || (runtime.GOOS == "windows" && c.host != host.Claude && c.tool != "bash") {
		a.Shell = "powershell"
	}
	return a
}

func patchAction(cwd, text string) assess.Action {
	return assess.Action{Kind: assess.KindFile, Cwd: cwd, Op: assess.OpPatch, Content: strings.TrimSpace(text)}
}

// heredocPatch returns the patch of a command that does nothing but feed one to apply_patch.
// Codex delivers such a call a second time as that patch, and both must be the same action.
func heredocPatch(command string) (string, bool) {
	first, rest, _ := strings.Cut(strings.TrimSpace(command), "\n")
	word, ok := strings.CutPrefix(first, "apply_patch <<")
	word = strings.TrimSpace(word)
	tag := strings.Trim(word, `'"`)
	if !ok || tag == "" || strings.Trim(tag, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
		return "", false
	}
	text, tail, closed := strings.Cut(rest+"\n", "\n"+tag+"\n")
	literal := word == "'"+tag+"'" || word == `"`+tag+`"` || (word == tag && !strings.ContainsAny(text, "$`\\"))
	return text, closed && tail == "" && literal && strings.HasPrefix(text, beginPatch)
}

func (a *arguments) edit() assess.Edit {
	old, _ := a.text("old_string", "oldString", "old_str")
	replacement, _ := a.text("new_string", "newString", "new_str")
	return assess.Edit{Old: old, New: replacement, All: string(a.raw("replace_all", "replaceAll", "allow_multiple")) == "true"}
}

// each visits the objects in a list argument.
func (a *arguments) each(name string, visit func(*arguments)) {
	for _, raw := range canon.Elements(a.raw(name)) {
		fields, err := parseObject(raw)
		item := &arguments{fields, err}
		if visit(item); item.err != nil {
			a.err = item.err
		}
	}
}

func (a *arguments) edits(action *assess.Action) {
	switch e := a.edit(); {
	case a.has("edits"):
		a.each("edits", func(item *arguments) { action.Edits = append(action.Edits, item.edit()) })
	case !a.has("old_string", "oldString", "old_str"):
		action.Content = a.object.text("new_source", "code", "newCode", "new_str")
	case e.Old == "": // with nothing to find, the hosts write the whole file
		action.Op, action.Content = assess.OpWrite, e.New
	default:
		action.Edits = []assess.Edit{e}
	}
}

// replacementsAsPatch rewrites VS Code's edits to several files as one patch, so that one call
// is one action and takes one approval.
func (a *arguments) replacementsAsPatch() string {
	var b strings.Builder
	b.WriteString(beginPatch)
	a.each("replacements", func(item *arguments) {
		e := item.edit()
		fmt.Fprintf(&b, "\n*** Update File: %s\n@@\n-%s\n+%s", item.path(),
			strings.ReplaceAll(e.Old, "\n", "\n-"), strings.ReplaceAll(e.New, "\n", "\n+"))
	})
	return b.String() + "\n" + endPatch
}
