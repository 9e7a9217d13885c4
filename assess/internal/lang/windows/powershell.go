package windows

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
)

// A powerShell reads PowerShell, and emits as it goes.
type powerShell struct {
	*output
	text      string
	at        int
	variables map[string]value
	// filter is the pattern of the latest test of a file's name.
	filter string
}

func (p *powerShell) rest() string {
	if p.err != nil {
		return ""
	}
	return p.text[min(p.at, len(p.text)):]
}

func (p *powerShell) accept(prefix string) bool {
	found := strings.HasPrefix(p.rest(), prefix)
	if found {
		p.at += len(prefix)
	}
	return found
}

// until returns the text before end, and moves past both.
func (p *powerShell) until(end string) string {
	before, _, found := strings.Cut(p.rest(), end)
	if !found {
		p.fail(fmt.Errorf("%q is missing", strings.TrimSpace(end)))
	}
	p.at += len(before) + len(end)
	return before
}

// blank skips spaces and comments, and any of also.
func (p *powerShell) blank(also string) {
	for rest := p.rest(); rest != ""; rest = p.rest() {
		switch {
		case strings.IndexByte(" \t\r"+also, rest[0]) >= 0:
			p.at++
		case p.accept("`\n"):
		case p.accept("<#"):
			p.until("#>")
		case rest[0] == '#':
			line, _, _ := strings.Cut(rest, "\n")
			p.at += len(line)
		default:
			return
		}
	}
}

func (p *powerShell) name() string {
	rest, n := p.rest(), 0
	for n < len(rest) && isNameByte(rest[n]) {
		n++
	}
	p.at += n
	return rest[:n]
}

// flush emits the pipeline that v still holds.
func (p *powerShell) flush(v value) {
	if v.bash != "" {
		p.emit(v.bash)
	} else if bashtext.HasVariable(v.first()) && !strings.Contains(v.first(), bashtext.Star) {
		p.emit("echo " + bashtext.Words(v.texts...))
	}
}

// capture is flush for output that is kept and not printed.
func (p *powerShell) capture(v value) value {
	if v.bash != "" {
		p.emit("captured=$(" + v.bash + ")")
		if strings.HasPrefix(v.bash, "curl") {
			v.origin = fetches
		}
	}
	v.bash, v.bare = "", false
	return v
}

// statements reads up to closer, or to the end for 0, and returns the last value.
func (p *powerShell) statements(closer byte) (last value) {
	defer p.leave()
	for p.enter(); ; {
		p.blank("\n;")
		rest := p.rest()
		switch {
		case rest == "" && closer != 0:
			p.fail(fmt.Errorf("%q is missing", string(closer)))
			fallthrough
		case rest == "" || p.accept(string(closer)):
			return last
		case rest[0] == ')' || rest[0] == '}':
			p.fail(errors.New("a bracket is closed that was not opened"))
		case p.accept("&&") || p.accept("||"):
		default:
			p.flush(last)
			start := p.at
			last = p.statement()
			p.at = max(p.at, start+1)
		}
	}
}

func (p *powerShell) statement() value {
	start := p.at
	keyword := strings.ToLower(p.name())
	switch next := p.rest(); {
	case strings.HasPrefix(next, "-") || strings.HasPrefix(next, "."):
	case keyword == "foreach":
		if p.blank(""); p.accept("($") {
			variable := strings.ToLower(p.name())
			p.blank("")
			p.name()
			p.variables[variable] = p.capture(p.statements(')'))
			return value{}
		}
	case among(keyword, "if elseif while until for switch param"):
		if p.blank("\n"); p.accept("(") {
			p.capture(p.statements(')'))
		}
		return value{}
	case among(keyword, "else try catch finally do begin process end trap return throw"):
		return value{}
	}
	p.at = start
	if p.accept("[") { // a type
		p.until("]")
	}
	if p.accept("$") {
		variable := p.variableName()
		if p.blank(""); p.accept("=") {
			p.assign(variable)
			return value{}
		}
	}
	p.at = start
	return p.pipeline()
}

func (p *powerShell) assign(variable string) {
	defer p.leave()
	if !p.enter() {
		return
	}
	p.blank("\n")
	v := p.capture(p.statement())
	// $HOME is read-only. Assigning to it fails, and the script goes on with the real one.
	if name := strings.ToLower(variable); name[strings.IndexByte(name, ':')+1:] != "home" || name == "env:home" {
		p.variables[name] = v
	}
	if scope, name, _ := strings.Cut(variable, ":"); strings.EqualFold(scope, "env") {
		p.emit(export(name, v.first()))
	}
}

func (p *powerShell) pipeline() (v value) {
	for piped := false; ; piped = true {
		v = p.element(v, piped)
		if strings.HasPrefix(p.rest(), "||") || !p.accept("|") {
			return v
		}
		p.blank("\n")
	}
}

// element reads one command or expression, given what is piped into it.
func (p *powerShell) element(input value, piped bool) value {
	if piped {
		p.variables["_"] = value{texts: input.texts, origin: input.origin}
		p.filter = ""
	}
	called := p.accept("&") || p.accept(". ")
	var words []value
	var redirects string
	for {
		p.blank("")
		rest := p.rest()
		if rest == "" || strings.IndexByte("\n;|)}&", rest[0]) >= 0 {
			break
		}
		if arrow := strings.TrimLeft(rest[:min(len(rest), 2)], "123456*"); strings.HasPrefix(arrow, ">") {
			redirects += p.redirection()
			p.spend(len(redirects))
			continue
		}
		words = append(words, p.list())
	}
	p.noteFilter(words)
	var v value
	switch {
	case len(words) == 0:
	case called || words[0].bare && !strings.HasPrefix(words[0].first(), "-") && strings.Trim(words[0].first(), "0123456789!") != "":
		v = p.invoke(words, input, piped)
	default:
		v = expression(words)
	}
	if redirects != "" {
		return value{bash: printer(v) + redirects}
	}
	return v
}

// printer returns a pipeline that prints v.
func printer(v value) string {
	switch {
	case v.bash != "":
		return v.bash
	case v.origin != "" && v.first() == unknown:
		return v.origin
	}
	return "echo " + bashtext.Word(bashtext.Unglob(strings.Join(v.all(), "\n")))
}

// expression knows a lone value, and strings joined by +.
func expression(words []value) value {
	v := words[0]
	for i := 1; i < len(words); i += 2 {
		if words[i].first() != "+" || i+1 == len(words) {
			return value{origin: v.origin}
		}
		v = v.then(words[i+1])
	}
	return v
}

// noteFilter remembers a lone test such as Name -like '*.log'.
func (p *powerShell) noteFilter(words []value) {
	at := slices.IndexFunc(words, func(w value) bool { return w.bare && among(strings.ToLower(w.first()), "-like -eq") })
	if at < 1 || at != len(words)-2 || at > 2 || strings.Contains(words[at+1].first(), unknown) {
		return
	}
	if p.filter = words[at+1].first(); strings.HasPrefix(p.filter, ".") {
		p.filter = "*" + p.filter
	}
}

func (p *powerShell) redirection() string {
	stream := p.until(">")
	operator := ">"
	if p.accept("&") {
		p.name()
		return ""
	}
	if p.accept(">") {
		operator = ">>"
	}
	if stream != "" && stream != "1" && stream != "*" {
		operator = "2" + operator
	}
	p.blank("")
	return redirect(operator, p.word().first())
}
