package windows

import (
	"errors"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
)

// list reads words joined by commas.
func (p *powerShell) list() value {
	v := p.word()
	if p.blank(""); !strings.HasPrefix(p.rest(), ",") {
		return v
	}
	texts := slices.Clone(v.all())
	for ; p.accept(","); p.blank("") {
		p.blank("\n")
		texts = append(texts[:min(len(texts), maxTexts)], p.word().all()...)
	}
	return text(texts...)
}

func (p *powerShell) word() value {
	v, start := text(""), p.at
	first := p.rest()
	for rest := first; rest != "" && strings.IndexByte(" \t\r\n;|)},&>", rest[0]) < 0; rest = p.rest() {
		atStart := p.at == start
		switch c := rest[0]; {
		case atStart && (c == '(' || c == '{' || c == '[' || c == '\'' || c == '"' || c == '@' && len(rest) > 1 && strings.IndexByte(`({'"`, rest[1]) >= 0):
			// Whatever follows is another argument, which is why \" does not escape a quote.
			return p.members(p.term())
		case c == '(' || c == '{':
			v.bare = true
			return v
		case c == '\'' || c == '"':
			v = v.then(p.term())
		case c == '$' && atStart:
			v = p.members(p.variable())
		case c == '$':
			v = v.then(p.variable())
		case c == '`' && len(rest) > 1:
			v = v.then(text(rest[1:2]))
			p.at += 2
		default:
			n := strings.IndexAny(rest[1:], " \t\r\n;|(){},&>'\"$`") + 1
			if n == 0 {
				n = len(rest)
			}
			v = v.then(text(rest[:n]))
			p.at += n
		}
		p.spend(v.size() / copiesPerByte)
	}
	v.bare = p.at > start && first[0] != '$'
	return v
}

// term reads a string, or something in brackets.
func (p *powerShell) term() value {
	switch {
	case p.accept("@'"):
		return text(strings.TrimPrefix(p.until("\n'@"), "\n"))
	case p.accept("@\"\n"):
		return p.expandable("\n\"@")
	case p.accept("'"):
		s := p.until("'")
		for len(s) < maxLength && p.accept("'") {
			s += "'" + p.until("'")
		}
		return text(s)
	case p.accept(`"`) || p.accept(`@"`):
		return p.expandable(`"`)
	case p.accept("(") || p.accept("@("):
		return p.capture(p.statements(')'))
	case p.accept("@{"):
		p.capture(p.statements('}'))
		return value{}
	case p.accept("{"):
		p.flush(p.statements('}'))
		return value{}
	}
	p.accept("[")
	class := strings.TrimPrefix(strings.ToLower(p.until("]")), "system.")
	for p.accept("]") {
		class += "]"
	}
	if p.accept("::") {
		return p.method(class+"."+strings.ToLower(p.name()), value{})
	}
	return value{}
}

func (p *powerShell) expandable(closer string) value {
	v := text("")
	var b strings.Builder
	for {
		switch rest := p.rest(); {
		case rest == "":
			p.fail(errors.New("a string is not closed"))
			return v
		case closer == `"` && p.accept(`""`):
			b.WriteByte('"')
		case p.accept(closer):
			return v.then(text(b.String()))
		case p.accept("`n"):
			b.WriteByte('\n')
		case rest[0] == '$':
			v = v.then(text(b.String())).then(p.variable())
			p.spend(v.size() / copiesPerByte)
			b.Reset()
		case rest[0] == '`' && len(rest) > 1:
			b.WriteByte(rest[1])
			p.at += 2
		default:
			b.WriteByte(rest[0])
			p.at++
		}
	}
}

func (p *powerShell) variableName() string {
	if p.accept("{") {
		return p.until("}")
	}
	name := p.name()
	if scope := strings.ToLower(name); among(scope, "env script global local using") && p.accept(":") {
		if scope == "env" {
			return "env:" + p.name()
		}
		return p.name()
	}
	return name
}

func (p *powerShell) variable() value {
	if p.accept("$(") {
		return p.capture(p.statements(')'))
	}
	p.accept("$")
	spelled := p.variableName()
	name := strings.ToLower(spelled)
	if name == "psitem" {
		name = "_"
	}
	if v, ok := p.variables[name]; ok && name != "null" {
		return v
	}
	switch {
	case name == "":
		return text("$")
	case name == "null":
		return text("")
	case name == "true" || name == "false":
		return text(name)
	case name == "home":
		return text(bashtext.Home)
	case name == "pwd":
		return text(bashtext.Here)
	case name == "profile":
		return text(bashtext.Home + "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1")
	case among(name, "env:localappdata env:appdata env:systemroot env:windir env:systemdrive"):
		return text(map[string]string{
			"localappdata": bashtext.Home + "/AppData/Local", "appdata": bashtext.Home + "/AppData/Roaming",
			"systemroot": "C:/Windows", "windir": "C:/Windows", "systemdrive": "C:",
		}[name[len("env:"):]])
	case strings.HasPrefix(name, "env:"):
		return text(bashtext.Variable(spelled[len("env:"):]))
	}
	return value{}
}

// members reads the properties and method calls after a value.
func (p *powerShell) members(v value) value {
	for {
		rest := p.rest()
		if len(rest) < 2 || rest[0] != '.' || !isNameByte(rest[1]) {
			return v
		}
		p.at++
		v = p.method(strings.ToLower(p.name()), v)
	}
}

// method knows the few .NET members that touch files or the network.
func (p *powerShell) method(name string, receiver value) value {
	var args value
	if p.accept("(") {
		args = p.capture(p.statements(')'))
	}
	file := toPath(args.first())
	switch name {
	case "fullname", "path", "pspath", "tostring", "trim":
		return receiver
	case "io.file.delete", "io.directory.delete":
		p.emit(bashtext.Remove(file, name == "io.directory.delete"))
	case "delete":
		for _, t := range receiver.texts {
			p.emit(bashtext.Remove(toPath(t), args.first() == "true"))
		}
	case "io.file.writealltext", "io.file.writealllines", "io.file.writeallbytes":
		p.store(file, printer(value{}), false)
	case "io.file.readalltext", "io.file.readalllines", "io.file.readallbytes":
		p.emit("cat -- " + bashtext.Word(file))
	case "io.path.gettemppath":
		return text("/tmp/")
	case "io.path.gettempfilename":
		return text(bashtext.Temp)
	case "downloadstring":
		return value{origin: fetches}
	case "convert.frombase64string":
		return value{origin: decodes}
	}
	return value{origin: max(receiver.origin, args.origin)}
}
