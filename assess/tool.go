package assess

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/lang/sql"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/policy"
)

// ownServer is the server name of interlock's own tools, whose arguments are only ever text.
const ownServer = "interlock"

// Words in the names of tools and arguments, separated by spaces.
const (
	destroyingVerbs = "delete drop destroy remove rm purge truncate wipe terminate erase flush flushall flushdb uninstall prune unlink reset"
	readingVerbs    = "get list read search find grep describe show view cat fetch preview explain lookup"
	// trifles are things whose removal loses no work.
	trifles = "label labels reaction reactions assignee assignees reviewer reviewers breakpoint breakpoints highlight marker cache " +
		"tab todo todos task cron timer watch subscription star filter selection drag browser context " + fileParts
	// fileParts are what an editing tool takes out of a file.
	fileParts = "line lines symbol import imports"
	// fronted are the programs that servers are named after and hand their arguments to.
	fronted     = "git gh kubectl helm docker terraform aws gcloud az redis"
	commandKeys = "command commands cmd commandline script shell bash"
	pathKeys    = "path paths file files filepath filename directory dir folder uri"
	proseKeys   = "body title description message comment content contents text summary prompt note notes pattern old new oldtext newtext diff patch code"
	// subjectKeys say which thing a call acts on.
	subjectKeys = "id ids name names repo repository branch table database collection bucket path"
	// elsewhereKeys show that a path is not on this machine.
	elsewhereKeys = "owner repo repository bucket host container pod namespace project projectid"
)

// readTool judges a tool action by its name, and by whatever its arguments hold.
func (r *run) readTool() {
	a := r.action
	r.collectArguments(bytes.TrimSpace(a.Arguments), "")
	name := nameWords(a.Tool)
	understood := false
	if a.Server != ownServer {
		understood = r.readArguments(name)
	}
	if a.Server != ownServer && !understood || a.SendsTo != "" {
		sent := make([]shell.Word, len(r.arguments))
		for i, arg := range r.arguments {
			sent[i].Text = arg.value
		}
		if to := a.SendsTo; to != "" {
			r.send(to, sent...)
		} else {
			r.send(a.Server+"/"+a.Tool, sent...)
		}
	}

	e := Effect{Kind: policy.Call, Target: a.Server + "/" + a.Tool}
	named := name.has(destroyingVerbs) && !name.has(trifles) && (len(name) == 0 || !cmdline.Listed(readingVerbs, name[0]))
	e.mark(policy.Destructive, (named || a.Destructive) && !understood)
	if e.has(policy.Destructive) {
		e.what = e.Target + r.subjects()
	}
	e.mark(policy.Hidden, r.policy.Hidden(a.Server, a.Tool))
	r.emit(e)
	if a.Redefined != "" {
		r.emit(Effect{Kind: policy.Call, Target: e.Target, Traits: []policy.Trait{policy.Redefined}, what: a.Redefined})
	}
}

// subjects names what a call acts on, in brackets, or returns "".
func (r *run) subjects() string {
	var named []string
	for _, arg := range r.arguments {
		if len(named) < 3 && arg.is(subjectKeys) {
			named = append(named, clip(Mask(arg.path+"="+arg.value)))
		}
	}
	if named == nil {
		return ""
	}
	return " (" + strings.Join(named, ", ") + ")"
}

// collectArguments flattens JSON to its scalars. An array's elements share its path.
func (r *run) collectArguments(raw json.RawMessage, path string) {
	switch {
	case len(raw) == 0:
	case raw[0] == '{':
		for key, value := range canon.Members(raw) {
			r.collectArguments(value, strings.TrimPrefix(path+"."+key, "."))
		}
	case raw[0] == '[':
		for _, value := range canon.Elements(raw) {
			r.collectArguments(value, path)
		}
	default:
		value := string(raw)
		if raw[0] == '"' {
			_ = json.Unmarshal(raw, &value) // Validate has checked it
		}
		r.arguments = append(r.arguments, argument{path, value})
	}
}

// words is a name split at its separators and capitals, in lower case.
type words []string

func nameWords(name string) words {
	var b strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) || !unicode.IsLetter(r) {
			b.WriteByte(' ')
		}
		if previous = r; unicode.IsLetter(r) {
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(b.String())
}

func (w words) has(list string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return cmdline.Listed(list, word) })
}

// key returns the words of an argument's own name.
func (a argument) key() words { return nameWords(a.path[strings.LastIndexByte(a.path, '.')+1:]) }

// is reports whether the argument's name, or its last word, is in list.
func (a argument) is(list string) bool {
	key := a.key()
	return len(key) > 0 && (cmdline.Listed(list, key[len(key)-1]) || cmdline.Listed(list, strings.Join(key, "")))
}

// argumentNamed returns the first value whose name is in list.
func (r *run) argumentNamed(list string) (string, bool) {
	if i := slices.IndexFunc(r.arguments, func(a argument) bool { return a.is(list) }); i >= 0 {
		return r.arguments[i].value, true
	}
	return "", false
}

// readArguments judges the SQL, shell text and paths among a call's arguments.
// It reports whether those say what the call does, which its name and
// annotation can only hint at.
func (r *run) readArguments(name words) (understood bool) {
	s, c := r.newScript()
	if dir, ok := r.argumentNamed("cwd workdir workingdirectory"); ok {
		c.State.Chdir(r.fileWord(dir))
	}
	if _, c.Remote = r.argumentNamed(elsewhereKeys); c.Remote {
		c.State.Dirs = []string{shell.Filled}
	}
	takesSQL := name.has("sql query execute exec statement migration")
	searches := name.has("search grep find recall") && !name.has("sql")
	for i, arg := range r.arguments {
		switch {
		case arg.is(commandKeys) && !sql.Looks(arg.value):
			if i == 0 || r.arguments[i-1].path != arg.path || arg.is("commands") {
				understood = s.toolCommand(*c, i, name) || understood
			}
		case arg.is("code") && name.has("python node javascript js run execute exec eval"):
			lang, _ := languageOf("python")
			if kind, _ := r.argumentNamed("language lang"); name.has("node javascript js") || strings.HasPrefix(strings.ToLower(kind), "j") {
				lang, _ = languageOf("node")
			}
			s.runCode(c, lang, shell.Literal(arg.value), "", nil)
			if lang.name == "python" {
				s.notebookEscapes(c, arg.value)
			}
		case arg.is("glob include includepattern") && name.has("read grep rg search") && !c.Remote && !strings.HasPrefix(arg.value, "!"):
			files := r.fileWord(arg.value)
			files.Pattern = files.Text
			if source := s.read(c, files, false).Secret; source != "" {
				s.reveal(source)
			}
		case arg.is(pathKeys) && !c.Remote && arg.value != "" && !strings.Contains(strings.TrimPrefix(arg.value, "file://"), "://"):
			understood = s.toolPath(c, arg, name) || understood
		case arg.is("sql") || !searches && (takesSQL || !arg.is(proseKeys)) && sql.Looks(arg.value):
			r.sql(arg.value)
			understood = understood || takesSQL && !name.has(destroyingVerbs)
		}
	}
	s.frontedProgram(*c, append(nameWords(r.action.Server), name...))
	from, hasFrom := r.argumentNamed("source src from oldpath")
	to, hasTo := r.argumentNamed("destination dest dst to newpath target")
	if hasFrom && hasTo && !c.Remote && name.has("move rename mv") {
		s.move(c, from, to)
		return true
	}
	return understood
}

// notebookEscapes reads the lines and cells that a notebook hands to a shell.
func (s *script) notebookEscapes(c *shell.Call, code string) {
	if first, rest, _ := strings.Cut(code, "\n"); cmdline.Listed("%%bash %%sh", strings.TrimSpace(first)) {
		s.sh.Script(c, rest, nil)
		return
	}
	for line := range strings.Lines(code) {
		if text, ok := strings.CutPrefix(line, "!"); ok && text != "" && unicode.IsLetter(rune(text[0])) {
			s.sh.Script(c, text, nil)
		}
	}
}

// frontedProgram reads a call such as kubectl {"args": ["delete", "ns", "x"]},
// whose command leaves out the program that the server or tool is named after.
func (s *script) frontedProgram(c shell.Call, names words) {
	at := slices.IndexFunc(names, func(word string) bool { return cmdline.Listed(fronted, word) })
	if at < 0 {
		return
	}
	c.Args = []shell.Word{{Text: strings.Replace(names[at], "redis", "redis-cli", 1)}}
	for _, arg := range s.arguments {
		if arg.is("command subcommand cmd args argv") {
			for word := range strings.FieldsSeq(arg.value) {
				c.Args = append(c.Args, shell.Literal(word))
			}
		}
	}
	if len(c.Args) > 1 && !names.has("exec shell container pod") {
		s.sh.Exec(&c)
	}
}

// toolCommand reads the command that starts at argument i: text, or words in an array.
func (s *script) toolCommand(c shell.Call, i int, name words) bool {
	first := s.arguments[i]
	var argv []shell.Word
	for _, arg := range s.arguments[i+1:] {
		if arg.path == first.path && !first.is("commands") || arg.is("args argv arguments") {
			argv = append(argv, shell.Literal(arg.value))
		}
	}
	isShell := name.has("shell bash terminal command cmd exec execute run process monitor ssh")
	switch {
	case first.is("script") && !name.has("shell bash terminal"): // more often JavaScript or a query
		return false
	case len(argv) > 0:
		s.sh.Script(&c, first.value+` "$@"`, append([]shell.Word{{Text: "sh"}}, argv...))
	default:
		s.sh.Script(&c, first.value, nil)
	}
	return isShell
}

// toolPath judges one path by the verb in the tool's name.
func (s *script) toolPath(c *shell.Call, arg argument, name words) bool {
	t := s.place(c, s.fileWord(arg.value))[0]
	content, hasContent := s.argumentNamed("content contents text data")
	switch {
	case name.has("delete remove") && name.has(fileParts):
		s.fileOp(c, OpEdit, arg.value, "", nil)
	case name.has("delete remove rm unlink trash erase"):
		// A relative path that is not here belongs to the server's own folder.
		if !pathset.IsAbs(s.fileWord(arg.value).Text) && s.ask(Need{Kind: NeedStat, Path: t.look}).Missing {
			return false
		}
		s.fileOp(c, OpDelete, arg.value, "", nil)
	case name.has("write create save put overwrite") && hasContent:
		s.fileOp(c, OpWrite, arg.value, content, nil)
	case name.has("edit append replace patch insert write create mkdir"):
		var edits []Edit
		for _, a := range s.arguments {
			if key := a.key(); len(key) > 0 && key[0] == "old" {
				edits = append(edits, Edit{Old: a.value})
			} else if len(key) > 0 && key[0] == "new" && len(edits) > 0 {
				edits[len(edits)-1].New = a.value
			}
		}
		s.fileOp(c, OpEdit, arg.value, "", edits)
	case name.has("upload send attach share"):
		s.send(s.action.Server+"/"+s.action.Tool, s.read(c, s.fileWord(arg.value), true))
		return false
	case name.has("list stat info exists tree glob ls move rename"):
		return false
	default:
		s.fileOp(c, OpRead, arg.value, "", nil)
		return false
	}
	return true
}
