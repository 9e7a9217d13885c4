// Package tools reads a call of an MCP tool: by the words in its name, and by the
// SQL, shell text and paths in its arguments.
package tools

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/lang/sql"
	"github.com/interlock/interlock/assess/internal/programs/database"
	"github.com/interlock/interlock/assess/internal/programs/files"
	"github.com/interlock/interlock/assess/internal/programs/runners"
	"github.com/interlock/interlock/assess/internal/programs/undo"
	"github.com/interlock/interlock/assess/internal/programs/verbs"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// A Call is a tool action. Its fields are as in assess.Action.
type Call struct {
	Server, Tool       string
	Arguments          []Argument
	Destructive        bool
	Redefined, SendsTo string
}

type reader struct {
	script *command.Script
	world  *world.World
	call   Call
	// writesSQL says that an argument holds SQL that changes a database.
	writesSQL bool
}

// ownServer is the server name of interlock's own tools, whose arguments are only ever text.
const ownServer = "interlock"

// Read judges a tool action by its name, and by whatever its arguments hold.
func Read(s *command.Script, c *shell.Call, a Call) {
	r := &reader{script: s, world: s.World, call: a}
	name := verbs.Split(a.Tool)
	understood := false
	if a.Server != ownServer {
		understood = r.readArguments(c, name)
	} else if a.Tool == "undo_changes" {
		r.readUndo(c)
	}
	if a.Server != ownServer && !understood || a.SendsTo != "" {
		sent := make([]shell.Word, len(r.call.Arguments))
		for i, arg := range r.call.Arguments {
			sent[i].Text = arg.Value
		}
		s.Send(cmp.Or(a.SendsTo, a.Server+"/"+a.Tool), sent...)
	}

	says := r.words(name)
	e := command.Effect{Kind: policy.Call, Target: a.Server + "/" + a.Tool}
	e.Mark(policy.Destructive, (says.Destroys || a.Destructive) && !understood)
	if e.Has(policy.Destructive) {
		e.What = e.Target + r.subjects()
	}
	e.Mark(policy.Hidden, r.world.Policy.Hidden(a.Server, a.Tool))
	r.script.Emit(e)
	changes := !understood && (says.Changes || a.Destructive)
	if a.Server != ownServer && (changes || r.writesSQL) {
		change := command.Effect{Kind: policy.Operate, Target: e.Target + r.subjects()}
		change.Mark(policy.Production, says.Deploys)
		r.script.Emit(change)
	}
	if a.Redefined != "" {
		r.script.Emit(command.Effect{Kind: policy.Call, Target: e.Target, Traits: []policy.Trait{policy.Redefined}, What: a.Redefined})
	}
}

// readUndo judges our own undo tool as the command that does the same.
func (r *reader) readUndo(c *shell.Call) {
	words, dryRun := []string{"undo"}, false
	for _, arg := range r.call.Arguments {
		switch name := strings.ToLower(arg.Path); {
		case arg.Value == "null":
		case name == "dry_run":
			dryRun = arg.Value == "true"
		case name == "session", name == "workspace":
			words = append(words, "--"+name, arg.Value)
		case name == "step":
			words = append(words, arg.Value)
		}
	}
	if !dryRun {
		undo.Read(r.script, c, words)
	}
}

// readArguments judges the SQL, shell text and paths among a call's arguments.
// It reports whether those say what the call does, which its name and
// annotation can only hint at.
func (r *reader) readArguments(c *shell.Call, name verbs.Words) (understood bool) {
	if dir, ok := r.argumentNamed(wordlist.FolderKeys); ok {
		c.State.Chdir(r.world.FileWord(dir))
	}
	if _, c.Remote = r.argumentNamed(wordlist.ElsewhereKeys); c.Remote {
		c.State.Dirs = []string{shell.Filled}
	}
	takesSQL := name.Has(wordlist.QueryTools)
	searches := name.Has(wordlist.SearchTools) && !slices.Contains(name, "sql")
	for i, arg := range r.call.Arguments {
		if !searches {
			r.otherLanguages(c, arg, name)
		}
		switch {
		case arg.is(wordlist.CommandKeys) && !sql.Looks(arg.Value):
			if i == 0 || r.call.Arguments[i-1].Path != arg.Path || arg.is(wordlist.List{"commands"}) {
				understood = r.toolCommand(*c, i, name) || understood
			}
		case arg.is(wordlist.List{"code"}) && name.Has(wordlist.CodeTools):
			lang, _ := runners.LanguageOf("python")
			kind, _ := r.argumentNamed(wordlist.LanguageKeys)
			if name.Has(wordlist.NodeTools) || strings.HasPrefix(strings.ToLower(kind), "j") {
				lang, _ = runners.LanguageOf("node")
			}
			runners.RunCode(r.script, c, lang, shell.Literal(arg.Value), "", nil)
			if lang.Name == "python" {
				r.notebookEscapes(c, arg.Value)
			}
		case arg.is(wordlist.GlobKeys) && name.Has(wordlist.GrepTools) && !c.Remote && !strings.HasPrefix(arg.Value, "!"):
			glob := r.world.FileWord(arg.Value)
			glob.Pattern = glob.Text
			if source := r.script.Read(c, glob, false).Secret; source != "" {
				r.script.Reveal(source)
			}
		case arg.is(wordlist.PathKeys) && !c.Remote && arg.Value != "" && !strings.Contains(strings.TrimPrefix(arg.Value, "file://"), "://"):
			understood = r.toolPath(c, arg, name) || understood
		case arg.is(wordlist.List{"sql"}) || !searches && (takesSQL || !arg.is(wordlist.ProseKeys)) && sql.Looks(arg.Value):
			database.Statements(r.script, arg.Value)
			r.writesSQL = r.writesSQL || database.Writes(arg.Value)
			understood = understood || takesSQL && !verbs.ReadTool(name, nil, nil).Destroys
		}
	}
	r.frontedProgram(*c, append(verbs.Split(r.call.Server), name...))
	from, hasFrom := r.argumentNamed(wordlist.SourceKeys)
	to, hasTo := r.argumentNamed(wordlist.DestinationKeys)
	if hasFrom && hasTo && !c.Remote && name.Has(wordlist.MovingTools) {
		r.script.Move(c, from, to)
		return true
	}
	return understood
}

// notebookEscapes reads the lines and cells that a notebook hands to a shell.
func (r *reader) notebookEscapes(c *shell.Call, code string) {
	if first, rest, _ := strings.Cut(code, "\n"); cmdline.Listed("%%bash %%sh", strings.TrimSpace(first)) {
		r.script.Shell.Script(c, rest, nil)
		return
	}
	for line := range strings.Lines(code) {
		if text, ok := strings.CutPrefix(line, "!"); ok && text != "" && unicode.IsLetter(rune(text[0])) {
			r.script.Shell.Script(c, text, nil)
		}
	}
}

// frontedProgram reads a call such as kubectl {"args": ["delete", "ns", "x"]},
// whose command leaves out the program that the server or tool is named after.
func (r *reader) frontedProgram(c shell.Call, names verbs.Words) {
	if at := slices.IndexFunc(names, wordlist.FrontedPrograms.Has); at >= 0 {
		c.Args = []shell.Word{{Text: strings.Replace(names[at], "redis", "redis-cli", 1)}}
	} else if _, runsOther := r.argumentNamed(wordlist.CommandKeys); !runsOther && names.Has(wordlist.List{"cli"}) {
		c.Args = []shell.Word{{Text: r.call.Server + "-cli"}}
	} else {
		return
	}
	for _, arg := range r.call.Arguments {
		if arg.is(wordlist.SubcommandKeys) {
			for word := range strings.FieldsSeq(arg.Value) {
				c.Args = append(c.Args, shell.Literal(word))
			}
		}
	}
	if len(c.Args) > 1 && !names.Has(wordlist.EnteringTools) {
		r.script.Shell.Exec(&c)
	}
}

// toolCommand reads the command that starts at argument i: text, or words in an array.
func (r *reader) toolCommand(c shell.Call, i int, name verbs.Words) bool {
	first := r.call.Arguments[i]
	var argv []shell.Word
	for _, arg := range r.call.Arguments[i+1:] {
		if arg.Path == first.Path && !first.is(wordlist.List{"commands"}) || arg.is(wordlist.ArgumentKeys) {
			argv = append(argv, shell.Literal(arg.Value))
		}
	}
	isShell := name.Has(wordlist.CommandTools)
	switch {
	case first.is(wordlist.List{"script"}) && !name.Has(wordlist.ShellTools): // more often JavaScript or a query
		return false
	case len(argv) > 0:
		r.script.Shell.Script(&c, first.Value+` "$@"`, append([]shell.Word{{Text: "sh"}}, argv...))
	default:
		r.script.Shell.Script(&c, first.Value, nil)
	}
	return isShell
}

// toolPath judges one path by the verb in the tool's name.
func (r *reader) toolPath(c *shell.Call, arg Argument, name verbs.Words) bool {
	file := r.world.FileWord(arg.Value)
	t := r.world.Places(c, file)[0]
	content, hasContent := r.argumentNamed(wordlist.ContentKeys)
	switch {
	case name.Has(wordlist.TrimmingTools) && name.Has(wordlist.FileParts):
		files.Edit(r.script, c, file, nil)
	case name.Has(wordlist.DeletingTools):
		// A relative path that is not here belongs to the server's own folder.
		if !pathset.IsAbs(file.Text) && r.world.Stat(t.Look).Missing {
			return false
		}
		r.script.Remove(c, file, true)
	case name.Has(wordlist.WritingTools) && hasContent:
		r.script.Overwrite(c, file, shell.Literal(content))
	case name.Has(wordlist.EditingTools):
		var edits []files.Replacement
		for _, a := range r.call.Arguments {
			if key := a.key(); len(key) > 0 && key[0] == "old" {
				edits = append(edits, files.Replacement{Old: a.Value})
			} else if len(key) > 0 && key[0] == "new" && len(edits) > 0 {
				edits[len(edits)-1].New = a.Value
			}
		}
		files.Edit(r.script, c, file, edits)
	case name.Has(wordlist.SendingTools):
		r.script.Send(r.call.Server+"/"+r.call.Tool, r.script.Read(c, file, true))
		return false
	case name.Has(wordlist.ListingTools):
		return false
	default:
		files.View(r.script, c, file)
		return false
	}
	return true
}
