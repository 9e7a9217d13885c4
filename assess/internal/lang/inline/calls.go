package inline

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
)

// A call is a function, or a method of receiver, with its arguments.
type call struct {
	callee, receiver value
	method           string
	args             []value
	// variable spells the receiver; negated says that "not" comes before the call.
	variable string
	negated  bool
	// chain holds the tokens that lead to the call, without its arguments.
	chain []token
}

func (c call) arg(i int) value { return argument(c.args, i) }

// option returns a named argument.
func (c call) option(name string) (value, bool) { return c.arg(len(c.args) - 1).option(name) }

// A verb is a kind of call that has an effect.
type verb byte

const (
	deletes verb = iota + 1
	deletesTree
	moves
	copies
	opens
	reads
	writes
	appends
	truncates
	changesFolder
	runs
	evaluates
	queries
	dropsAll
	unpacks
	manages
)

func verbOf(function string) verb {
	switch strings.TrimSuffix(function, "Sync") {
	case "remove", "unlink", "rm", "rm_f", "delete", "remove_file", "rmdir":
		return deletes
	case "rmtree", "rm_rf", "rm_r", "remove_tree", "remove_dir", "remove_entry", "remove_entry_secure", "rimraf", "emptyDir":
		return deletesTree
	case "rename", "renames", "replace", "move", "mv":
		return moves
	case "copy", "copy2", "copyfile", "copyFile", "cp", "cp_r":
		return copies
	case "open", "fopen", "createWriteStream":
		return opens
	case "read", "read_text", "read_bytes", "readFile", "readTextFile", "readlines", "file_get_contents", "readfile", "dotenv_values", "file":
		return reads
	case "write", "write_text", "write_bytes", "writeFile", "writeTextFile", "outputFile", "file_put_contents":
		return writes
	case "appendFile":
		return appends
	case "truncate":
		return truncates
	case "chdir":
		return changesFolder
	case "sh", "system", "popen", "Popen", "run", "call", "check_call", "check_output", "getoutput", "getstatusoutput", "execv", "execvp",
		"spawn", "execFile", "shell_exec", "passthru", "proc_open", "capture2", "capture3", "Command", "execa", "create_subprocess_shell":
		return runs
	case "eval", "exec", "Function", "runInThisContext", "runInNewContext", "instance_eval":
		return evaluates
	case "execute", "executescript", "exec_driver_sql", "query", "raw", "sql", "prepare", "do", "executeRawUnsafe", "$executeRawUnsafe":
		return queries
	case "drop_all", "dropDatabase", "drop_database", "flushall", "flushdb", "flushAll", "deleteMany", "delete_many", "delete_all", "destroy_all":
		return dropsAll
	case "extractall", "unpack_archive":
		return unpacks
	case "call_command":
		return manages
	}
	return 0
}

// call judges a call and returns its result.
func (p *program) call(c call) value {
	module, function := "", c.method
	if ref := c.callee.ref; ref != "" {
		dot := strings.LastIndexByte(ref, '.')
		module, function = ref[:max(dot, 0)], ref[dot+1:]
	}
	if p.wrappers[function] && module == "" {
		p.launch(c, "system")
		return value{}
	}
	if result, own := p.returns[function]; own && (module == "" || among(module, "self this")) {
		p.learn(function, c.args)
		return result
	}
	if module == "rimraf" {
		module, function = "", module
	}
	if among(function, "exists existsSync file_exists isfile is_file exist? exist") {
		p.tested[path.Clean(c.arg(0).first())], p.tested[path.Clean(c.receiver.first())] = true, true
	}
	p.service(c, module, function)
	if v, ok := p.act(c, module, strings.TrimSuffix(function, "Sync")); ok {
		return v
	}
	return p.compute(c, module, strings.TrimSuffix(function, "Sync"))
}

// learn notes the arguments of a call to one of the code's own functions.
func (p *program) learn(function string, args []value) {
	given := p.given[function]
	for i, arg := range args {
		switch {
		case i == len(given):
			given = append(given, arg)
		case !given[i].known():
			given[i] = arg
		case arg.known() && !slices.Contains(given[i].texts, arg.first()):
			given[i] = given[i].or(arg)
		}
	}
	p.given[function] = given
}

// act emits the effect of a call, if it has one.
func (p *program) act(c call, module, function string) (result value, ok bool) {
	builtIn := module == "" && c.callee.ref != ""
	verb := verbOf(function)
	defer func() {
		if ok && verb != reads && !c.receiver.isFile && c.arg(0).origin&tooLarge != 0 { // a target, a command or a query
			p.emit(PastLimit)
		}
	}()
	switch {
	case verb == 0:
		return result, false
	case among(module, "os shutil io codecs fs fse Deno Bun File FileUtils IO Dir File.Path File.Copy shelljs dotenv") && verb < runs,
		builtIn && verb < runs && (p.lang >= perl && function != "delete" || among(function, "open rimraf rmtree") || p.lang == node && strings.HasSuffix(c.callee.ref, "Sync")):
		return p.onFile(c, verb, module, function), true
	case verb < runs && (c.receiver.isPath || among(function, "read_text write_text write_bytes") ||
		p.lang == python && function == "unlink" && c.arg(0).texts == nil && c.arg(0).ref == ""):
		if function == "replace" && len(c.args) != 1 {
			return result, false
		}
		c.args = append([]value{c.receiver}, c.args...)
		return p.onFile(c, verb, "", function), true
	case verb == writes && c.receiver.isFile:
		return result, true
	case (verb == runs || function == "exec") && (among(module, "os subprocess child_process Bun Deno IO Open3 Kernel Process pty asyncio execa shelljs") ||
		builtIn && (p.lang >= ruby || p.lang == node && (function == "execa" || strings.HasSuffix(c.callee.ref, "Sync")))):
		p.launch(c, function)
	case verb == evaluates && (builtIn || module == "vm"):
		p.evaluate(c.arg(0))
	case verb == queries || function == "exec" || function == "run":
		p.query(c.arg(0).first())
	case verb == dropsAll:
		p.dropAll(c, function)
	case verb == unpacks:
		p.unpack(c, function)
	case verb == manages && !p.isHarmless() && !p.ownDatabase && !p.scratchDatabase:
		p.emit("django-admin " + bashtext.Words(c.arg(0).first(), c.arg(1).first(), c.arg(2).first()))
	default:
		return result, false
	}
	return result, true
}

func (p *program) onFile(c call, verb verb, module, function string) value {
	file := c.arg(0)
	if file.options != nil && file.texts == nil {
		file = file.options[0].value
	}
	switch verb {
	case deletes, deletesTree:
		_, recursive := c.option("recursive")
		recursive = recursive || verb == deletesTree || function == "remove" && among(module, "fs fse")
		if p.lang == perl || module == "File" {
			for _, more := range c.args[min(1, len(c.args)):] {
				if more.known() {
					file = file.or(more)
				}
			}
		}
		if recursive || function != "rmdir" {
			p.remove(file, recursive)
		}
	case moves, copies:
		for _, from := range file.all() {
			if to := c.arg(1).first(); !strings.Contains(from+to, unknown) && !strings.Contains(to, bashtext.Star) {
				p.transfer(verb, from, to)
			}
		}
	case opens:
		return p.open(c, file, function)
	case reads:
		if strings.HasPrefix(file.first(), "http") && strings.Contains(file.first(), "://") {
			return value{origin: fetched}
		}
		p.readFile(file)
		if function == "file" {
			file.isPath = true
			return file
		}
	case writes:
		p.writeFile(file, c.arg(1), c.arg(2).ref == "FILE_APPEND" || strings.HasPrefix(c.optionText("flag")+c.optionText("mode"), "a"))
	case appends:
		p.writeFile(file, value{}, true)
	case truncates:
		p.writeFile(file, text(""), false)
	case changesFolder:
		// Where it goes is not known, it is most often the script's own folder.
		if !strings.Contains(file.first(), unknown) {
			p.emit("cd -- " + bashtext.Word(file.first()))
		}
	}
	return value{}
}

func (c call) optionText(name string) string {
	if v, ok := c.option(name); ok {
		return v.first()
	}
	return ""
}

func (p *program) remove(target value, recursive bool) {
	for _, t := range target.all() {
		// Code that makes files of its own, and deletes something that cannot be
		// followed, is clearing up after itself.
		if (p.madeTemp || p.madeUnknown && !recursive) && strings.HasPrefix(t, unknown) {
			t = bashtext.Temp
		}
		if t != "" {
			p.emit(bashtext.Remove(t, recursive))
		}
	}
}

func (p *program) unpack(c call, function string) {
	archive, into := c.receiver, c.args
	if function == "unpack_archive" {
		archive, into = c.arg(0), c.args[min(1, len(c.args)):]
	}
	dir := cmp.Or(c.optionText("path"), c.optionText("extract_dir"), ".")
	if len(into) > 0 && into[0].options == nil {
		dir = into[0].first()
	}
	if archive.known() {
		p.emit("tar -xf " + bashtext.Word(archive.first()) + " -C " + bashtext.Word(dir))
	}
}

func (p *program) transfer(verb verb, from, to string) {
	switch {
	case p.read[path.Clean(to)]: // written beside the file, then moved over it
		p.emit("touch -- " + bashtext.Word(to))
	case verb == copies && p.tested[path.Clean(to)]: // a default, put in place if there is none
		p.emit("cp -n -- " + bashtext.Words(from, to))
	case verb == moves:
		p.emit("mv -- " + bashtext.Words(from, to))
	default:
		p.emit("cp -- " + bashtext.Words(from, to))
	}
}

func (p *program) open(c call, file value, function string) value {
	mode := c.optionText("mode") + c.optionText("flags")
	switch {
	case p.lang == perl:
		mode, file = c.arg(1).first(), c.arg(2)
		if len(c.args) == 2 {
			file = text(strings.TrimLeft(mode, "+<> "))
		}
		mode = strings.NewReplacer(">>", "a", ">", "w").Replace(mode)
	case mode != "":
	case function == "createWriteStream":
		mode = "w"
	case c.arg(1).texts != nil:
		mode = c.arg(1).first()
	}
	switch {
	case strings.HasPrefix(file.first(), "http") && strings.Contains(file.first(), "://"):
		return value{origin: fetched}
	case strings.HasPrefix(mode, "w"):
		p.writeFile(file, value{}, false)
	case strings.HasPrefix(mode, "a") || strings.HasPrefix(mode, "x") || strings.HasPrefix(mode, "r+"):
		p.writeFile(file, value{}, true)
	default:
		p.readFile(file)
	}
	return value{isFile: true}
}

func (p *program) readFile(file value) {
	for _, t := range file.all() {
		if p.read[path.Clean(t)] = true; !strings.Contains(t, unknown) && !strings.Contains(t, bashtext.Temp) {
			p.emit("cat -- " + bashtext.Word(t) + p.contentGoes)
		}
	}
}

func (p *program) writeFile(file, content value, keeps bool) {
	for _, t := range file.all() {
		switch {
		case strings.Contains(t, unknown):
			p.madeUnknown = p.madeUnknown || !keeps && !p.read[path.Clean(t)]
		case strings.Contains(t, bashtext.Temp):
		case keeps || p.read[path.Clean(t)]:
			p.emit("touch -- " + bashtext.Word(t))
		default:
			p.emit(bashtext.Overwrite(t, content.first()))
		}
	}
}

// launch reads a call that starts a program, from a command line or from its words.
func (p *program) launch(c call, function string) {
	first := c.arg(0)
	if named, ok := first.option("args"); ok {
		first = named
	}
	words := first.all()
	switch rest, named := c.option("args"); {
	case strings.HasPrefix(function, "execv"):
		words = c.arg(1).all()
	case first.list:
	case named && len(c.args) > 1:
		words = first.or(rest).all()
	case c.arg(1).list && function != "exec":
		words = first.or(c.arg(1)).all()
	case (p.lang == ruby || p.lang == perl) && c.arg(1).texts != nil && function != "popen":
		for _, arg := range c.args[1:] {
			first = first.or(arg)
		}
		words = first.all()
	default:
		words = nil
	}
	dir, moves := c.option("cwd")
	if moves && dir.known() {
		p.emit("pushd -- " + bashtext.Word(dir.first()))
		defer func() { p.lines = append(p.lines, "popd") }()
		delete(p.seen, "pushd -- "+bashtext.Word(dir.first()))
	}
	switch {
	case p.connected && len(words) > 0 && among(path.Base(words[0]), "sh bash zsh"),
		p.connected && among(path.Base(first.first()), "sh bash zsh"):
		p.emit(`nc -e sh "$UNKNOWN"`)
	case len(words) == 0:
		p.shell(first)
	case !strings.HasPrefix(words[0], unknown):
		p.emit(bashtext.Words(words...))
	}
}

func (p *program) shell(line value) {
	if p.hidden(line) {
		return
	}
	for _, t := range line.all() {
		if !strings.HasPrefix(t, unknown) {
			p.emit("sh -c " + bashtext.Word(bashtext.Unglob(t)))
		}
	}
}

// tagged reads JavaScript's templates that are run: $`rm x` and $executeRaw`...`.
func (p *program) tagged(tag, template token, v value) {
	switch {
	case p.lang != node || !template.live:
	case tag.is("$"):
		p.shell(v)
	case tag.is("$executeRaw") || tag.is("$queryRaw") || tag.is("sql"):
		p.query(v.first())
	}
}

// hidden judges running code that was fetched or decoded.
func (p *program) hidden(code value) bool {
	switch {
	case code.known():
		return false
	case code.origin&fetched != 0:
		p.emit(`curl "$UNKNOWN" | sh`)
	case code.origin&decoded != 0:
		p.emit(`echo "$UNKNOWN" | base64 -d | sh`)
	}
	return true
}

func (p *program) evaluate(code value) {
	switch {
	case p.hidden(code):
	case p.depth >= maxDepth/2:
		p.emit(PastLimit)
	default:
		p.depth += stringDepth
		p.work += stepWork * len(code.first())
		p.run(lex(p.lang, code.first()))
		p.depth -= stringDepth
	}
}
