package inline

import (
	"strconv"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
)

func (p *program) member(v value, name string) value {
	switch {
	case isEnvironment(v.ref) && p.lang == node:
		return text(bashtext.Variable(name))
	case v.ref == "fs" && name == "promises", v.ref != "" && name == "default":
		return v
	case v.ref != "" && len(v.ref) < maxName:
		return value{ref: v.ref + "." + name}
	case name == "parent" || name == "dirname":
		return v.each(parent)
	case name == "path", name == "name" && v.first() == bashtext.Temp:
		return v
	}
	if field, ok := v.option(name); ok {
		return field
	}
	return value{origin: v.origin}
}

func isEnvironment(ref string) bool {
	return among(ref, "os.environ process.env Bun.env Deno.env ENV $ENV $_ENV $_SERVER")
}

func (p *program) index(v, key value) value {
	n, err := strconv.Atoi(key.first())
	switch {
	case isEnvironment(v.ref):
		if key.ref != "" && p.lang == perl {
			return text(bashtext.Variable(key.ref))
		}
		return text(bashtext.Variable(key.first()))
	case v.ref == "Dir":
		return listing(key.each(bashtext.Glob))
	case err == nil && among(v.ref, "sys.argv process.argv $argv"):
		return text(bashtext.Variable(key.first()))
	case err == nil && among(v.ref, "ARGV $ARGV Deno.args"):
		return text(bashtext.Variable(strconv.Itoa(n + 1)))
	case v.list || v.first() == bashtext.Temp:
		return v.item()
	case key.known() && (v.ref != "" || v.options != nil):
		return p.member(v, key.first())
	}
	return value{origin: v.origin}
}
