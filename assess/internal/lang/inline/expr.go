package inline

import (
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
)

// tooDeep gives up on the rest of the code, which might do anything, if it is
// nested too deeply or has been too much work.
func (p *program) tooDeep() bool {
	if p.depth < maxDepth && p.work < maxWork {
		return false
	}
	p.emit(PastLimit)
	p.at = len(p.tokens)
	return true
}

// charge counts the work of handling v.
func (p *program) charge(v value) {
	for _, t := range v.all() {
		p.work += stepWork + len(t)
	}
}

// expression reads as much as makes one value, which may be nothing.
func (p *program) expression() value {
	if p.tooDeep() {
		return value{}
	}
	p.depth++
	defer func() { p.depth-- }()

	v, target := p.operand()
	for {
		if p.charge(v); p.tooDeep() {
			return value{}
		}
		operator := p.peek(0)
		if operator.kind != symbol && operator.kind != name || !among(operator.text, "= := += + . / % || ?? or as") {
			return v
		}
		p.at++
		for p.peek(0).kind == newline {
			p.at++
		}
		switch operator.text {
		case "=", ":=":
			v = p.expression()
			p.variables[target] = v
			return v
		case "+=":
			v = add(v, p.expression())
			p.variables[target] = v
			return v
		case "as":
			if p.lang == php {
				v = v.item()
			}
			if p.lang != node && p.peek(0).kind == name {
				p.variables[p.peek(0).text] = v
				p.at++
			}
			return v
		}
		right, _ := p.operand()
		switch operator.text {
		case "+", ".":
			v = add(v, right)
		case "/":
			v = v.combine(right, under)
			v.isPath = true
		case "%":
			v = fill(v, right.spread(), "%")
		default:
			v = v.or(right)
		}
	}
}

func add(a, b value) value {
	if a.list {
		return a.or(b)
	}
	return a.combine(b, concat)
}

// spread returns the items of a list, or else v alone.
func (v value) spread() []value {
	if !v.list {
		return []value{v}
	}
	items := make([]value, len(v.texts))
	for i, t := range v.texts {
		items[i] = text(t)
	}
	return items
}

// operand reads a value with its members, calls and indexes. spelled is its
// name, if it has one that can be assigned to.
func (p *program) operand() (v value, spelled string) {
	for t := p.peek(0); t.kind == name && among(t.text, "await new async with not") || t.is("@") || t.is("!") || t.is("*"); t = p.peek(0) {
		p.at++
	}
	start, negated := p.at, p.peek(-1).is("not") || p.peek(-1).is("!")
	if v, spelled = p.primary(); p.at == start {
		return v, ""
	}
	var receiver value
	method := spelled
	for {
		if p.charge(v); p.tooDeep() {
			return value{}, ""
		}
		if p.peek(0).kind == newline && p.peek(1).is(".") {
			p.at++
		}
		switch t := p.peek(0); {
		case p.isMember():
			receiver, method = v, p.peek(1).text
			p.at += 2
			if spelled != "" && len(spelled) < maxName {
				spelled += "." + method
			}
			if known, ok := p.variables[spelled]; ok && spelled != "" {
				v = known
			} else {
				v = p.member(v, method)
			}
			if p.lang == ruby && !p.peek(0).is("(") && !p.startsArgument() && (v.ref == "" || among(method, "pwd home mktmpdir tmpdir")) {
				v = p.call(call{callee: v, receiver: receiver, method: method})
			}
		case t.is("("), method != "" && p.startsArgument() && (verbOf(method) != 0 || p.wrappers[method] || among(method, "glob join print puts say echo")):
			c := call{callee: v, receiver: receiver, method: method, variable: strings.TrimSuffix(spelled, "."+method), negated: negated}
			c.chain, p.subject = p.tokens[max(start, p.at-maxChain):p.at], receiver.item()
			c.args = p.arguments()
			v, receiver, method, spelled = p.call(c), value{}, "", ""
		case t.is("[") || t.is("{") && spelled == "$ENV":
			index := argument(p.enclosed(), 0)
			v, receiver, method, spelled = p.index(v, index), value{}, index.first(), ""
		case p.lang == ruby && (t.is("{") || t.is("do")) && p.peek(1).is("|"):
			p.at += 2
			if !v.known() {
				v = receiver
			}
			p.bind(p.names(), v.item())
			return value{}, ""
		case (t.is("?") || p.peek(start-p.at-1).is("!")) && bashtext.HasVariable(v.first()): // only whether it is set
			return value{}, ""
		default:
			return v, spelled
		}
	}
}

func (p *program) isMember() bool {
	if p.lang == node && p.peek(0).is("?") && p.peek(1).is(".") {
		p.at++
	}
	t := p.peek(0)
	return p.peek(1).kind == name && (t.is("->") || t.is("::") || t.is(".") && p.lang <= ruby)
}

// startsArgument reports whether a call without parentheses could go on here.
func (p *program) startsArgument() bool {
	t := p.peek(0)
	return p.lang >= ruby && (t.kind == str || t.kind == words || t.kind == command ||
		t.kind == name && !among(t.text, "if unless or and do for foreach while end then as"))
}

func (p *program) primary() (v value, spelled string) {
	t := p.peek(0)
	switch {
	case p.isArrow(), t.is("function") && p.peek(1).is("("):
		p.accept("function")
		p.bind(p.parameters(), p.subject)
		p.accept("=>")
		return p.expression(), ""
	case t.is("("), t.is("["), t.is("{"):
		items := p.enclosed()
		if t.is("(") && len(items) == 1 || t.is("{") && len(items) > 0 {
			return items[len(items)-1], ""
		}
		v = value{list: true}
		for _, item := range items {
			v = v.or(item)
		}
		return v, ""
	case t.kind == symbol || t.kind == newline || t.kind == eof || t.kind == name && among(t.text, "for foreach"):
		return v, ""
	}
	p.at++
	switch t.kind {
	case number:
		if _, err := strconv.Atoi(t.text); err == nil {
			v = text(t.text)
		}
	case words:
		v = text(strings.Fields(t.text)...)
		v.list = v.texts != nil
	case command:
		p.shell(p.literal(t))
	case str:
		v = p.literal(t)
		p.tagged(p.peek(-2), t, v)
		for p.lang == python {
			if p.brackets > 0 && p.peek(0).kind == newline && p.peek(1).kind == str {
				p.at++
			}
			if p.peek(0).kind != str {
				break
			}
			p.at++
			v = v.combine(p.literal(p.peek(-1)), concat)
			if p.charge(v); p.tooDeep() {
				break
			}
		}
	case name:
		if p.lang == perl && t.is("unlink") && !p.peek(0).is("(") && !p.startsArgument() {
			p.bareUnlink()
		}
		return p.lookUp(t.text), t.text
	}
	return v, ""
}

// bareUnlink reads Perl's unlink <*.log>, and its unlink for LIST.
func (p *program) bareUnlink() {
	if p.accept("<") {
		var pattern strings.Builder
		for ; p.peek(0).kind != eof && !p.peek(0).is(">"); p.at++ {
			pattern.WriteString(p.peek(0).text)
		}
		p.remove(text(bashtext.Glob(pattern.String())), false)
		return
	}
	if p.peek(0).is("for") || p.peek(0).is("foreach") {
		p.loop()
	}
	p.remove(p.variables["$_"], false)
}

func (p *program) lookUp(name string) value {
	if v, ok := p.variables[name]; ok {
		return v
	}
	switch isFolder := among(name, "__dirname __DIR__ __dir__"); {
	case isFolder && p.file == "":
		return value{}
	case isFolder:
		return text(parent(p.file))
	case p.file != "" && among(name, "__file__ __filename __FILE__"):
		return text(p.file)
	}
	return value{ref: name}
}

func (p *program) arguments() []value {
	if p.peek(0).is("(") {
		return p.enclosed()
	}
	var args []value
	for more := true; more; more = p.accept(",") {
		args = append(args, p.expression())
	}
	return args
}

// enclosed reads from an opening bracket to its closing one, and returns the
// items between commas. Named items make up one last value. As statements may
// stand there too, this is also how the blocks of a callback are read.
func (p *program) enclosed() []value {
	if p.tooDeep() {
		return nil
	}
	isBlock := p.peek(0).is("{")
	p.at++
	p.brackets++
	p.depth++
	p.comprehension()
	var items []value
	var named value
	for fresh := true; p.at < len(p.tokens); {
		t := p.peek(0)
		switch {
		case t.is(")") || t.is("]") || t.is("}"):
			p.at++
			p.brackets--
			p.depth--
			if named.options != nil {
				items = append(items, named)
			}
			return items
		case t.is(",") || t.kind == newline:
			p.at++
			fresh = fresh || t.is(",")
		case fresh && (t.kind == name || t.kind == str) && (p.peek(1).is(":") || p.peek(1).is("=") && p.lang == python && !isBlock):
			p.at += 2
			named.options = append(named.options, option{t.text, p.expression()})
			fresh = false
		default:
			if v := p.statement(); fresh {
				items = append(items, v)
			}
			fresh = false
		}
	}
	p.depth--
	return items
}

// comprehension binds the variable of [f(x) for x in xs] before f(x) is read.
func (p *program) comprehension() {
	const lookAhead = 32
	if p.lang != python || p.brackets > 2 {
		return
	}
	for i, depth := 0, 0; i < lookAhead && depth >= 0; i++ {
		switch t := p.peek(i); {
		case t.is("(") || t.is("[") || t.is("{"):
			depth++
		case t.is(")") || t.is("]") || t.is("}"):
			depth--
		case t.is("for") && depth == 0:
			at := p.at
			p.at += i
			if p.loop(); p.accept("if") {
				p.expression()
			}
			p.at = at
			return
		}
	}
}
