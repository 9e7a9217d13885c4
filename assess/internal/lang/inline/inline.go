// Package inline says what a short program in Python, JavaScript, Ruby, Perl or
// PHP does to files and services, by writing the bash that would do the same.
//
// It is no interpreter. Every call counts as made, whatever branch or function
// it is in, and only strings, paths and lists of them are followed. It is built
// for the scripts that agents write, not for code that means to hide. Its output
// always parses, and its work is bounded (FuzzToShell).
package inline

import (
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
)

const (
	maxDepth    = 256           // of expressions, and of code within strings
	stringDepth = maxDepth / 16 // what code within a string counts as
	maxName     = 128           // of a dotted name
	maxWork     = 32 << 20      // bytes of values handled, with stepWork for each
	stepWork    = 32
	maxLines    = 1000 // of bash
)

// PastLimit is a line of the output if some of the code could not be read within the bounds.
const PastLimit = "# past a limit"

// ToShell returns bash with the effects of code, a line for each, or "" if it
// has none. language is python, node, deno, bun, ruby, perl or php.
//
// A delete whose target cannot be worked out names "$UNKNOWN"; a write or a
// command of which nothing is known is left out. Writing a file that the code
// has read is an edit, and becomes touch. Once the code has made a temporary
// file, a delete that cannot be worked out is taken to be of that.
func ToShell(languageName, code string) string { return ScriptToShell(languageName, code, "", nil) }

// ScriptToShell is ToShell for the code in file, if that is known, when it is run with args.
func ScriptToShell(languageName, code, file string, args []string) string {
	lang := languageOf(languageName)
	if lang == 0 || !mayAct(lang, code) {
		return ""
	}
	tokens := lex(lang, bashtext.Clean(code))
	// The first pass learns what the code's own functions are given.
	learned := map[string][]value{}
	whole := survey{
		file: file, clients: clientsOf(code), dotenv: strings.Contains(code, "dotenv"),
		lists: mentions(code, "list_object ListObject listObject list_blobs listBlobs"), instances: strings.Contains(code, "ec2"),
	}
	words := spelledOut(tokens)
	whole.mocked, whole.ownDatabase = hasWord(words, mocks), hasWord(words, "settings.configure(")
	if hasWord(words, onRequest) {
		markWaiting(tokens, args)
	}
	if lang <= node && keepsContent(lang, tokens) {
		whole.contentGoes = " >/dev/null"
	}
	p := newProgram(lang, whole, learned)
	p.run(tokens)
	if len(learned) > 0 {
		p = newProgram(lang, whole, learned)
		p.run(tokens)
	}
	return strings.Join(p.lines, "\n")
}

func languageOf(name string) language {
	switch name {
	case "python":
		return python
	case "node", "deno", "bun":
		return node
	case "ruby":
		return ruby
	case "perl":
		return perl
	case "php":
		return php
	}
	return 0
}

// mayAct reports whether code has a word that any effect needs.
func mayAct(lang language, code string) bool {
	for i := 0; i < len(code); i++ {
		if n := nameLength(code[i:]); n > 0 {
			if word := code[i : i+n]; verbOf(word) != 0 || mayDestroy(word) || among(word, "environ env getenv ENV qx") {
				return true
			}
			i += n - 1
		}
	}
	return lang == node && strings.Contains(code, "$`") || lang >= ruby && (strings.Contains(code, "`") || strings.Contains(code, "%x"))
}

// A survey is what is known of the code as a whole, before it is read.
type survey struct {
	// file is where it is kept, if anywhere.
	file string
	// clients holds the commands of the services whose libraries it uses.
	clients []string
	// mocked says that its calls reach no real service, and ownDatabase that it sets one up for itself.
	mocked, ownDatabase bool
	// lists says that it lists what a bucket holds.
	lists bool
	// instances says that it deals with virtual machines.
	instances bool
	// dotenv says that it loads .env into its environment.
	dotenv bool
	// contentGoes is a redirection, if what it reads from files is never shown.
	contentGoes string
}

// A program is the state of one pass over the code.
type program struct {
	survey
	lang   language
	tokens []token
	at     int
	depth  int
	work   int
	// brackets counts the open ones, within which a line may go on.
	brackets int

	variables map[string]value
	// given holds the arguments of the calls to each of the code's functions.
	given map[string][]value
	// returns holds what each of them returns; function is the latest to be defined.
	returns  map[string]value
	function string
	// wrappers holds those that only run the command that they are given.
	wrappers map[string]bool
	// subject is what a callback or block would be called with.
	subject value

	lines []string
	seen  map[string]bool
	// read holds the files read so far, and tested those checked for existence.
	read, tested map[string]bool
	// The code has made a temporary file or folder, or a file whose name is not known.
	madeTemp, madeUnknown bool
	// scratchDatabase says that the last database opened is temporary, or in memory.
	scratchDatabase bool
	// connected says that a socket has taken the place of a standard stream.
	connected bool
}

func newProgram(lang language, whole survey, given map[string][]value) *program {
	return &program{
		survey: whole, lang: lang, given: given,
		variables: map[string]value{}, returns: map[string]value{}, seen: map[string]bool{}, read: map[string]bool{},
		tested: map[string]bool{}, wrappers: map[string]bool{},
	}
}

func (p *program) emit(line string) {
	if len(p.lines) >= maxLines {
		line = PastLimit
	}
	if !p.seen[line] || strings.HasPrefix(line, "cd ") {
		p.seen[line] = true
		p.lines = append(p.lines, line)
	}
}

// run reads tokens as statements, and returns the value of the last.
func (p *program) run(tokens []token) (last value) {
	outer, at, brackets := p.tokens, p.at, p.brackets
	p.tokens, p.at, p.brackets = tokens, 0, 0
	for p.at < len(tokens) {
		last = p.statement()
	}
	p.tokens, p.at, p.brackets = outer, at, brackets
	return last
}

func (p *program) peek(ahead int) token {
	if i := p.at + ahead; i >= 0 && i < len(p.tokens) {
		return p.tokens[i]
	}
	return token{kind: eof}
}

func (p *program) accept(text string) bool {
	found := p.peek(0).is(text)
	if found {
		p.at++
	}
	return found
}

// statement reads at least one token.
func (p *program) statement() value {
	start := p.at
	var v value
	switch t := p.peek(0); {
	case t.kind == name && among(t.text, "const let var my our"):
		p.at++
		p.declaration()
	case t.is("import") && !p.peek(1).is("("), t.is("from") && p.lang == python:
		p.imports()
	case t.is("for") || t.is("foreach"):
		p.loop()
	case t.kind == name && among(t.text, "def function sub") && p.peek(1).kind == name:
		p.at += 2
		p.define(p.peek(-1).text)
	case t.is("return"):
		p.at++
		v = p.expression()
		p.returns[p.function] = v
	case p.lang == python && t.kind == name && p.peek(1).is(",") && p.peek(2).kind == name && p.peek(3).is("=") && p.brackets == 0:
		names := p.names()
		p.at++
		if v = p.expression(); v.first() != bashtext.Temp {
			v = value{}
		}
		p.bind(names, v)
	default:
		v = p.expression()
	}
	p.at = max(p.at, start+1)
	return v
}

// names reads a list of names, with any brackets and sigils around them.
func (p *program) names() []string {
	var names []string
	for ; len(names) < maxTexts; p.at++ {
		switch t := p.peek(0); {
		case t.kind == name && among(t.text, "const let var my await"):
		case t.kind == name && !among(t.text, "in of from import"):
			names = append(names, t.text)
		case t.kind != symbol || !among(t.text, "( ) [ ] { } , : *"):
			return names
		}
	}
	return names
}

func (p *program) bind(names []string, v value) {
	for _, name := range names {
		p.variables[name] = v
	}
}

// declaration reads the forms that take a value apart, or name a function.
func (p *program) declaration() {
	if t := p.peek(0); t.kind == name {
		if at := p.at; p.peek(1).is("=") && p.lang == node {
			p.at += 2
			if p.accept("async"); p.accept("function") || p.isArrow() {
				p.define(t.text)
				return
			}
			p.at = at
		}
		return
	}
	from := p.at
	names := p.names()
	pattern := p.tokens[from:p.at]
	if !p.accept("=") {
		return
	}
	v := p.expression()
	if v.ref == "" && v.first() == bashtext.Temp {
		p.bind(names, v)
		return
	}
	p.bindMembers(pattern, v.ref, ":")
}

// bindMembers binds each name in "a, b as c" to that member of a module.
func (p *program) bindMembers(pattern []token, module, as string) {
	for i, t := range pattern {
		switch {
		case t.kind != name || t.is(as):
		case i > 1 && pattern[i-1].is(as) && pattern[i-2].kind == name:
			p.variables[t.text] = p.member(value{ref: module}, pattern[i-2].text)
		case p.lang == node && i == 0, i > 1 && pattern[i-2].is("*"):
			p.variables[t.text] = value{ref: module}
		default:
			p.variables[t.text] = p.member(value{ref: module}, t.text)
		}
	}
}

func (p *program) imports() {
	from := p.accept("from")
	module := ""
	if from {
		module = p.dotted()
	}
	if !p.accept("import") {
		return
	}
	start := p.at
	switch {
	case p.lang != python:
		p.names()
		if pattern := p.tokens[start:p.at]; p.accept("from") {
			p.bindMembers(pattern, moduleName(p.peek(0).text), "as")
		}
	case from && p.accept("*"):
		if among(module, "os shutil subprocess") {
			for _, name := range [...]string{"remove", "unlink", "rmtree", "system", "run", "call"} {
				p.variables[name] = value{ref: module + "." + name}
			}
		}
	case from:
		p.names()
		p.bindMembers(p.tokens[start:p.at], module, "as")
	default:
		for more := true; more; more = p.accept(",") {
			if module = p.dotted(); p.accept("as") {
				p.variables[p.dotted()] = value{ref: module}
			}
		}
	}
}

func (p *program) dotted() string {
	var b strings.Builder
	for t := p.peek(0); t.is(".") || t.kind == name && !t.is("import") && (b.Len() == 0 || p.peek(-1).is(".")); t = p.peek(0) {
		b.WriteString(t.text)
		p.at++
	}
	return b.String()
}

func moduleName(spec string) string {
	spec = strings.TrimSuffix(strings.TrimPrefix(spec, "node:"), "/promises")
	if among(spec, "fs-extra graceful-fs") {
		return "fs"
	}
	return spec
}

// loop binds the variables of a for loop to any item of what it runs over.
func (p *program) loop() {
	p.at++
	start := p.at
	if p.lang == perl {
		names := []string{"$_"}
		if p.accept("my"); p.peek(0).kind == name && p.peek(1).is("(") {
			names[0] = p.peek(0).text
			p.at++
		}
		p.bind(names, p.expression().item())
		return
	}
	if p.lang == php {
		p.accept("(")
		return // "as" binds the variable
	}
	names := p.names()
	if !p.accept("in") && !p.accept("of") {
		p.at = start
		return
	}
	over := p.expression()
	p.bind(names, over.item())
	if over.ref == "os.walk" && len(names) == 3 {
		p.bind(names[1:], value{texts: []string{bashtext.Star}, list: true})
	}
}

// define binds a function's parameters to what its callers give it.
func (p *program) define(function string) {
	p.function = function
	p.returns[function] = value{}
	if p.lang == ruby && wrapsSystem(p.tokens[p.at:]) {
		p.wrappers[function] = true
	}
	for i, parameter := range p.parameters() {
		p.variables[parameter] = argument(p.given[function], i)
	}
	p.accept("=>")
}

// wrapsSystem reports whether the Ruby method whose parameters start tokens hands the
// first of them straight to system or the like, as Rails' system! does.
func wrapsSystem(tokens []token) bool {
	parameter := ""
	for i, t := range tokens {
		switch {
		case t.is("def") || t.kind == newline && parameter == "":
			return false
		case t.kind != name:
		case parameter == "":
			parameter = t.text
		case t.text == parameter:
			for i--; tokens[i].is("(") || tokens[i].is("*"); i-- {
				if i == 0 {
					return false
				}
			}
			if tokens[i].kind == name && among(tokens[i].text, "system exec sh spawn popen capture2 capture3") {
				return true
			}
		}
	}
	return false
}

func (p *program) parameters() []string {
	if t := p.peek(0); t.kind == name && p.peek(1).is("=>") {
		p.at++
		return []string{t.text}
	}
	var names []string
	if !p.accept("(") {
		return nil
	}
	for depth := 1; depth > 0 && p.at < len(p.tokens); p.at++ {
		switch t := p.peek(0); {
		case t.is("(") || t.is("["):
			depth++
		case t.is(")") || t.is("]"):
			depth--
		case t.kind == name && depth == 1 && !t.is("self") && (p.peek(-1).is("(") || p.peek(-1).is(",") || p.peek(-1).kind == newline):
			names = append(names, t.text)
		}
	}
	return names
}

func (p *program) isArrow() bool {
	if p.lang != node {
		return false
	}
	if !p.peek(0).is("(") {
		return p.peek(0).kind == name && p.peek(1).is("=>")
	}
	const longest = 16
	for i := 1; i < longest && !p.peek(i).is("("); i++ {
		if p.peek(i).is(")") {
			return p.peek(i + 1).is("=>")
		}
	}
	return false
}
