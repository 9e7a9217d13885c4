package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/canon"
)

// editorClass says what an editor tool does with its "command".
func editorClass(command string) host.Class {
	switch command {
	case "view":
		return host.Read
	case "create":
		return host.Write
	}
	return host.Edit
}

// arguments reads a tool's arguments and keeps the first fault in them.
type arguments struct {
	host.Object
	from *host.Host
	err  error
}

// text returns the argument that the hosts spell in these ways. Two spellings must agree,
// or the host could act on one while we judge the other.
func (a *arguments) text(names ...string) (value string, found bool) {
	for _, name := range names {
		if !a.Has(name) {
			continue
		}
		s, ok := host.AsText(a.Object[name])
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
	return host.LocalPath(a.need("file_path", "filePath", "path", "notebook_path", "target_file", "absolute_path"))
}

// actionOf translates a call to one of the host's own tools. For any other it returns a tool
// action with no server.
func actionOf(c host.Call) (assess.Action, error) {
	kind, parse := c.Class(), c.Host.Arguments
	if kind == host.Unknown {
		parse = host.ParseObject
	}
	fields, err := parse(c.Args)
	if err != nil {
		return assess.Action{}, err
	}
	args := &arguments{Object: fields, from: c.Host}
	if kind == host.Editor {
		kind = editorClass(fields.Text("command"))
	}
	if text, bare := host.AsText(c.Args); bare && (kind == host.Patch || kind == host.Edit) {
		return patchAction(c.Cwd, text), nil
	}

	a := assess.Action{Kind: assess.KindFile, Cwd: c.Cwd}
	switch {
	case kind == host.Run:
		a = shellAction(c, args, args.need("command"))
	case kind == host.Type && args.typed() != "":
		a = shellAction(c, args, args.typed())
	case kind == host.Read:
		a.Op, a.Path = assess.OpRead, args.path()
	case kind == host.Search && !args.Has("glob", "include", "include_pattern") && args.Text("path", "paths", "dir_path") != "":
		a.Op, a.Path = assess.OpRead, host.LocalPath(args.Text("path", "paths", "dir_path"))
	case kind == host.Write:
		a.Op, a.Path, a.Content = assess.OpWrite, args.path(), args.need("content", "file_text", "contents")
	case kind == host.Patch, kind == host.Edit && args.Has("input", "patch") && !args.Has("file_path", "filePath", "path"):
		a = patchAction(c.Cwd, args.need("patchText", "command", "input", "patch"))
	case kind == host.Edit && args.Has("replacements"):
		a = patchAction(c.Cwd, args.replacementsAsPatch())
	case kind == host.Edit:
		a.Op, a.Path = assess.OpEdit, args.path()
		args.edits(&a)
	case kind == host.Remove:
		a.Op, a.Path = assess.OpDelete, args.path()
	case kind == host.Search, kind == host.Inert:
		a = assess.Action{Kind: assess.KindTool, Cwd: c.Cwd, Server: c.Host.Name, Tool: c.Tool}
		if kind == host.Search {
			a.Arguments = fields.Only("path", "paths", "dir_path", "glob", "include", "include_pattern")
		}
	default:
		a = assess.Action{Kind: assess.KindTool, Cwd: c.Cwd, Tool: c.Tool, Arguments: c.Args, Destructive: c.Destructive}
		if len(c.Args) > 0 && c.Args[0] != '{' {
			a.Arguments = json.RawMessage(`{"input":` + string(c.Args) + `}`)
		}
	}
	if args.err != nil {
		return a, fmt.Errorf("the call to %s cannot be read: %w", c.Tool, args.err)
	}
	return a, nil
}

func shellAction(c host.Call, args *arguments, command string) assess.Action {
	shell := c.Host.Shell
	dir, _ := args.text(shell.DirArguments...)
	if dir = host.LocalPath(dir); !filepath.IsAbs(dir) {
		dir = filepath.Join(c.Cwd, dir)
	}
	a := assess.Action{Kind: assess.KindShell, Cwd: filepath.Clean(dir), Command: command, OpenStdin: shell.OpenStdin}
	byDefault := runtime.GOOS == "windows" && !shell.BashOnWindows && c.Tool != "bash"
	if byDefault || strings.HasSuffix(strings.ToLower(c.Tool), "powershell") || strings.Contains(c.Tool, "pwsh") {
		a.Shell = "powershell"
	} else if shell.Login && filepath.Base(os.Getenv("SHELL")) == "zsh" {
		a.Shell = "zsh"
	}
	return a
}

func patchAction(cwd, text string) assess.Action {
	return assess.Action{Kind: assess.KindFile, Cwd: cwd, Op: assess.OpPatch, Content: strings.TrimSpace(text)}
}

func (a *arguments) edit() assess.Edit {
	old, _ := a.text("old_string", "oldString", "old_str")
	replacement, _ := a.text("new_string", "newString", "new_str")
	return assess.Edit{Old: old, New: replacement, All: string(a.Raw("replace_all", "replaceAll", "allow_multiple")) == "true"}
}

// each visits the objects in a list argument.
func (a *arguments) each(name string, visit func(*arguments)) {
	for _, raw := range canon.Elements(a.Raw(name)) {
		fields, err := a.from.Arguments(raw)
		item := &arguments{fields, a.from, err}
		if visit(item); item.err != nil {
			a.err = item.err
		}
	}
}

func (a *arguments) edits(action *assess.Action) {
	switch e := a.edit(); {
	case a.Has("edits"):
		a.each("edits", func(item *arguments) { action.Edits = append(action.Edits, item.edit()) })
	case !a.Has("old_string", "oldString", "old_str"):
		action.Content = a.Text("new_source", "code", "newCode", "new_str", "new_string", "content")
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
	b.WriteString("*** Begin Patch")
	a.each("replacements", func(item *arguments) {
		e := item.edit()
		fmt.Fprintf(&b, "\n*** Update File: %s\n@@\n-%s\n+%s", item.path(),
			strings.ReplaceAll(e.Old, "\n", "\n-"), strings.ReplaceAll(e.New, "\n", "\n+"))
	})
	return b.String() + "\n*** End Patch"
}
