package inline

import (
	"slices"
	"strconv"
	"strings"
)

// literal returns the value of a string, with its escapes and interpolations.
func (p *program) literal(t token) value {
	if strings.Contains(t.text, ":memory:") {
		p.scratchDatabase = true
	}
	v := text("")
	var b strings.Builder
	for rest := t.text; rest != ""; {
		code, n := "", 0
		if t.live {
			code, n = p.interpolation(rest)
		}
		switch {
		case n > 0:
			var inner value
			if p.depth >= maxDepth/2 {
				p.emit(PastLimit)
			} else {
				p.depth += stringDepth
				if tokens := lex(p.lang, code); !slices.ContainsFunc(tokens, func(t token) bool { return t.is("=") }) {
					inner = p.run(tokens[:firstOf(tokens, ":", "!")])
				}
				p.depth -= stringDepth
			}
			v = v.combine(text(b.String()), concat).combine(inner, concat)
			b.Reset()
			if p.charge(v); p.tooDeep() {
				return value{}
			}
			rest = rest[n:]
		case rest[0] == '\\' && len(rest) > 1 && !t.raw:
			if i := strings.IndexByte("nt\n", rest[1]); i >= 0 {
				b.WriteString([...]string{"\n", "\t", ""}[i])
			} else if c, _, tail, err := strconv.UnquoteChar(rest, 0); err == nil && c < 0x80 {
				b.WriteRune(c)
				rest = tail
				continue
			} else if strings.IndexByte("'\"`$@", rest[1]) >= 0 {
				b.WriteByte(rest[1])
			} else {
				b.WriteString(rest[:2])
			}
			rest = rest[2:]
		case t.live && p.lang == python && (strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}")):
			b.WriteByte(rest[0])
			rest = rest[2:]
		default:
			b.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return v.combine(text(b.String()), concat)
}

func firstOf(tokens []token, a, b string) int {
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.is(a) || t.is(b) }); i >= 0 {
		return i
	}
	return len(tokens)
}

// interpolation returns the code that text starts with, and the length of its spelling.
func (p *program) interpolation(text string) (code string, n int) {
	opener := [...]string{python: "{", node: "${", ruby: "#{", perl: "${", php: "{$"}[p.lang]
	switch {
	case strings.HasPrefix(text, opener) && !strings.HasPrefix(text, "{{"):
		code, _, _ = strings.Cut(text[len(opener):], "}")
		n = min(len(text), len(opener)+len(code)+1)
		if p.lang >= perl {
			code = "$" + code
		}
	case p.lang == perl && strings.HasPrefix(text, "$ENV{"):
		code, _, _ = strings.Cut(text, "}")
		code, n = code+"}", min(len(text), len(code)+1)
	case p.lang >= perl && text[0] == '$' && nameLength(text[1:]) > 0:
		n = 1 + nameLength(text[1:])
		code = text[:n]
	}
	return code, n
}
