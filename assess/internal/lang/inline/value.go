package inline

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
)

const (
	unknown = bashtext.Unknown
	// Beyond these limits a value is not known.
	maxTexts  = 256
	maxLength = 1 << 20
)

// A value is what is known of an expression. The zero value is unknown.
type value struct {
	// texts holds the strings that it may be, or the items of a list.
	texts []string
	list  bool
	// isPath marks an object of pathlib's kind, and isFile an open file.
	isPath, isFile bool
	// ref names the module, function or other global that it is: "os.path".
	ref string
	// options holds the keyword arguments of a call, or the fields of a literal.
	options []option
	origin  origin
}

type option struct {
	name  string
	value value
}

// An origin says where a value's content came from.
type origin byte

const (
	fetched origin = 1 << iota
	decoded
	// tooLarge marks a value that is unknown only because of the limits.
	tooLarge
)

func text(texts ...string) value {
	if len(texts) > maxTexts {
		return value{origin: tooLarge}
	}
	return value{texts: texts}
}

// all returns the strings that v may be.
func (v value) all() []string {
	if len(v.texts) == 0 && !v.list {
		return []string{unknown}
	}
	return v.texts
}

func (v value) first() string {
	if len(v.texts) == 0 {
		return unknown
	}
	return v.texts[0]
}

func (v value) size() (bytes int) {
	for _, t := range v.texts {
		bytes += len(t)
	}
	return bytes
}

func (v value) known() bool { return v.first() != unknown }

func (v value) option(name string) (value, bool) {
	i := slices.IndexFunc(v.options, func(o option) bool { return o.name == name })
	if i < 0 {
		return value{}, false
	}
	return v.options[i].value, true
}

// item returns any one item of a list.
func (v value) item() value {
	v.list, v.ref = false, ""
	return v
}

// each returns v with change applied to its strings.
func (v value) each(change func(string) string) value {
	texts := make([]string, 0, len(v.texts))
	for _, t := range v.all() {
		if t = change(t); len(t) > maxLength {
			t, v.origin = unknown, v.origin|tooLarge
		}
		texts = append(texts, t)
	}
	v.texts, v.ref = texts, ""
	return v
}

// combine joins each string of v with each of w.
func (v value) combine(w value, join func(a, b string) string) value {
	out := value{isPath: v.isPath || w.isPath, origin: v.origin | w.origin}
	if len(v.all())*len(w.all()) > maxTexts || v.size()*len(w.all())+w.size()*len(v.all()) > maxLength {
		out.origin |= tooLarge
		return out
	}
	for _, a := range v.all() {
		out.texts = append(out.texts, w.each(func(b string) string { return join(a, b) }).texts...)
	}
	return out
}

// or returns a value that may be v or w, or the list of the items of both.
func (v value) or(w value) value {
	out := text(slices.Concat(v.all(), w.all())...)
	out.list, out.isPath, out.origin = v.list && out.texts != nil, v.isPath || w.isPath, out.origin|v.origin|w.origin
	return out
}

func concat(a, b string) string {
	if strings.HasSuffix(a, unknown) && b == unknown {
		return a
	}
	return a + b
}

// under joins paths as Python does: an absolute one starts again.
func under(dir, name string) string {
	if dir == "" || isAbsolute(name) {
		return name
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, bashtext.Home) ||
		strings.HasPrefix(name, bashtext.Temp) || strings.HasPrefix(name, bashtext.Here)
}

func parent(name string) string {
	switch {
	case name == bashtext.Temp:
		return name
	case name == bashtext.Home || name == bashtext.Here || name == ".":
		return name + "/.."
	case strings.Contains(path.Base(name), unknown):
		return unknown
	}
	return path.Dir(name)
}

// fill puts values in the place of each %s, or each pair of braces, in format.
func fill(format value, values []value, opener string) value {
	out := text("")
	rest := format.first()
	for i := 0; i < maxTexts; i++ {
		before, after, found := strings.Cut(rest, opener)
		if !found || after == "" {
			break
		}
		field := ""
		if rest = after[1:]; opener == "{" {
			field, rest, _ = strings.Cut(after, "}")
		}
		v := argument(values, i)
		if field != "" {
			v, _ = argument(values, len(values)-1).option(field)
		}
		out = out.combine(text(before), concat).combine(v, concat)
	}
	return out.combine(text(rest), concat)
}

func argument(values []value, i int) value {
	if i < 0 || i >= len(values) {
		return value{}
	}
	return values[i]
}

// among reports whether word is in a list separated by spaces.
func among(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return true
		}
	}
	return false
}
