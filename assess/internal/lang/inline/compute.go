package inline

import (
	"path"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
)

// compute returns the result of a call that has no effect on files.
func (p *program) compute(c call, module, function string) value {
	if v, ok := p.library(c, module, function); ok {
		return v
	}
	if v, ok := p.method(c, function); ok && c.callee.ref == "" {
		return v
	}
	result := value{origin: c.receiver.origin | c.callee.origin}
	for _, arg := range c.args {
		result.origin |= arg.origin
		if arg.ref == "eval" { // fetch(...).then(eval)
			p.hidden(c.receiver)
		}
	}
	switch {
	case among(function, "urlopen fetch curl_exec") || among(module, "requests httpx axios http https Net.HTTP URI LWP.Simple") ||
		p.lang == perl && function == "get":
		result.origin |= fetched
	case among(function, "b64decode b32decode b85decode a85decode decodebytes unhexlify fromhex atob decode64 decode_base64 base64_decode gzinflate"),
		module == "Buffer" && c.arg(1).first() == "base64":
		result.origin |= decoded
	case among(function, "connect Database create_engine DatabaseSync") && c.arg(0).known():
		db := c.arg(0).first()
		p.scratchDatabase = strings.Contains(db, ":memory:") || strings.Contains(db, bashtext.Temp) || strings.HasPrefix(db, "/tmp/") || db == "sqlite://"
	case among(function, "dup2 fsockopen"):
		p.connected = true
	case among(function, "print puts say echo log pprint"):
		for _, arg := range c.args {
			if bashtext.HasVariable(arg.first()) {
				p.emit("echo " + bashtext.Word(arg.first()))
			} else if p.dotenv && isEnvironment(arg.ref) {
				p.emit("cat .env")
			}
		}
	}
	return result
}

// library knows the functions that make paths and name modules.
func (p *program) library(c call, module, function string) (v value, ok bool) {
	first := c.arg(0)
	onPaths := among(module, "os.path path posixpath File File.Spec") || module == "" && c.callee.ref != ""
	switch {
	case among(function, "require __import__ import import_module") && first.known():
		return value{ref: moduleName(first.first())}, true
	case function == "getattr" && c.arg(1).known():
		return p.member(first, c.arg(1).first()), true
	case among(function, "mkdtemp mkstemp mktemp NamedTemporaryFile TemporaryDirectory mktmpdir tempdir tempfile tempnam makeTempDir makeTempFile") ||
		module == "Tempfile":
		p.madeTemp = true
		return text(bashtext.Temp), true
	case among(function, "gettempdir tmpdir sys_get_temp_dir"):
		return text("/tmp"), true
	case among(function, "home homedir"):
		return value{texts: []string{bashtext.Home}, isPath: function == "home"}, true
	case among(function, "getcwd cwd pwd"):
		return value{texts: []string{bashtext.Here}, isPath: strings.HasSuffix(module, "Path")}, true
	case function == "getenv", isEnvironment(module) && among(function, "get fetch"):
		return first.each(bashtext.Variable), true
	case among(function, "Path PurePath PosixPath Pathname") || module == "Pathname":
		v = joined(text(""), c.args, under)
		if v.isPath = true; len(c.args) == 0 {
			v.texts = []string{"."}
		}
		return v, true
	case onPaths && among(function, "join resolve catfile catdir"):
		if p.lang == python || function == "resolve" {
			return joined(text(""), c.args, under), true
		}
		return joined(first, c.args[min(1, len(c.args)):], func(a, b string) string { return a + "/" + b }), true
	case onPaths && among(function, "expanduser expand_path"):
		return first.each(bashtext.Tilde), true
	case onPaths && function == "dirname":
		return first.each(parent), true
	case onPaths && among(function, "abspath realpath normpath normalize str String sorted list reversed"), among(function, "fspath text") && len(c.args) == 1:
		first.ref, first.isPath = "", first.isPath && first.list
		return first, true
	case c.callee.ref != "" && among(function, "glob iglob"), module == "glob" && function == "sync":
		return listing(first.each(bashtext.Tilde).each(bashtext.Glob)), true
	case among(function, "listdir readdir") || module == "Dir" && among(function, "children entries"):
		return listing(text(bashtext.Star)), true
	case module == "os" && function == "scandir":
		return listing(first.combine(text(bashtext.Star), under)), true
	case module == "os" && function == "walk":
		v = first.combine(text(bashtext.Star+bashtext.Star), under)
		v.ref = "os.walk"
		return v, true
	case module == "shlex" && function == "split", module == "tarfile" && function == "open", function == "ZipFile":
		first.ref = ""
		return first, true
	}
	return v, false
}

func joined(v value, parts []value, join func(a, b string) string) value {
	for _, part := range parts {
		if part.options == nil {
			v = v.combine(part, join)
		}
	}
	return v
}

func listing(v value) value {
	v.list = true
	return v
}

// method knows the methods of paths, strings and lists.
func (p *program) method(c call, name string) (v value, ok bool) {
	r, first := c.receiver, c.arg(0)
	switch name {
	case "resolve", "absolute", "strip", "trim", "chomp", "toString", "to_s", "as_posix", "each", "sort":
		return r, true
	case "expanduser":
		return r.each(bashtext.Tilde), true
	case "joinpath":
		return joined(r, c.args, under), true
	case "glob":
		return listing(r.combine(first.each(bashtext.Glob), under)), true
	case "rglob":
		return listing(r.combine(first.each(bashtext.Glob), func(dir, name string) string { return dir + bashtext.Below + name })), true
	case "iterdir", "children":
		return listing(r.combine(text(bashtext.Star), under)), true
	case "with_suffix":
		return r.each(func(t string) string { return strings.TrimSuffix(t, path.Ext(t)) + first.first() }), true
	case "format":
		return fill(r, c.args, "{"), true
	case "split":
		v = text(strings.Fields(r.first())...)
		v.list = v.texts != nil
		return v, r.known() && len(c.args) == 0
	case "append", "push":
		if r.list {
			p.variables[c.variable] = r.or(first)
		}
	case "filter", "select":
		if first.list { // narrowed by a test of the name
			return first, true
		}
		return r, true
	case "endswith", "endsWith", "startswith", "startsWith":
		return p.narrow(c, strings.HasPrefix(name, "end")), true
	}
	return v, false
}

// narrow takes a test of a listed file's name to pick the files that are acted on.
func (p *program) narrow(c call, atEnd bool) value {
	if c.negated || c.receiver.first() != bashtext.Star || !c.arg(0).known() {
		return value{}
	}
	v := c.arg(0).item().each(func(t string) string {
		if atEnd {
			return bashtext.Star + t
		}
		return t + bashtext.Star
	})
	p.variables[c.variable] = v
	return listing(v)
}
