package inline

import (
	"slices"
	"strings"
)

// What may be done with a file's content. Any other call is taken to show it.
const (
	// reading calls return it.
	reading = "open read_text read_bytes readFile readFileSync readTextFile readTextFileSync dotenv_values file"
	// parsing calls return some of it, or keep it in their receiver.
	parsing = "dict list set tuple sorted str map filter enumerate zip split splitlines partition strip rstrip lstrip trim replace join " +
		"toString String load loads safe_load parse match search findall matchAll exec forEach fromEntries entries " +
		"read readline readlines get setdefault update append add push if while for in and or not"
	// spending calls and arguments use it up: they measure it, or log in with it.
	spending = "len bool any all isinstance Boolean keys connect create_engine headers auth api_key apiKey password token"
	// measuring members say something about it that gives nothing away.
	measuring = "keys length size includes has startswith startsWith endswith endsWith count indexOf find"
)

// A flow follows the content of files through Python or JavaScript by names
// alone: every name that a statement with content in it may set holds content.
type flow struct {
	tokens []token
	holds  map[string]bool
	shown  bool
}

// keepsContent reports whether code certainly only parses the files that it
// reads, and neither prints, stores nor sends what is in them.
func keepsContent(lang language, tokens []token) bool {
	const maxTokens, maxPasses = 2000, 8
	if len(tokens) > maxTokens || !slices.ContainsFunc(tokens, func(t token) bool { return t.kind == name && among(t.text, reading) }) {
		return false
	}
	f := flow{tokens: spliced(lang, tokens), holds: map[string]bool{}}
	if len(f.tokens) > maxTokens {
		return false
	}
	for range maxPasses {
		before := len(f.holds)
		if f.pass(); f.shown {
			return false
		}
		if len(f.holds) == before {
			return true
		}
	}
	return false
}

// spliced puts the code inside interpolated strings among the tokens, in brackets.
func spliced(lang language, tokens []token) []token {
	var all []token
	for _, t := range tokens {
		if all = append(all, t); t.kind != str || !t.live {
			continue
		}
		if _, code, ok := strings.Cut(t.text, "{"); ok {
			all = append(all, token{text: "["})
			for piece := range strings.SplitSeq(code, "{") {
				piece, _, _ = strings.Cut(piece, "}")
				all = append(append(all, lex(lang, piece)...), token{text: ","})
			}
			all = append(all, token{text: "]"})
		}
	}
	return all
}

func (f *flow) at(i int) token {
	if i < 0 || i >= len(f.tokens) {
		return token{kind: eof}
	}
	return f.tokens[i]
}

func opensBracket(t token) bool  { return t.is("(") || t.is("[") || t.is("{") }
func closesBracket(t token) bool { return t.is(")") || t.is("]") || t.is("}") }

func (f *flow) pass() {
	// uses holds, for each open bracket, its call and the name of its current argument.
	type use struct{ call, argument string }
	var uses []use
	start, carries := 0, false
	for i, t := range f.tokens {
		switch {
		case opensBracket(t):
			uses = append(uses, use{call: f.callAt(i)})
		case t.kind == name && among(t.text, reading) && !f.at(i+1).is("(") && (f.at(i-1).is(".") || f.at(i+1).is("as") || f.at(i+1).is(":")):
			f.shown = true // it goes on under another name
		case closesBracket(t):
			uses = uses[:max(len(uses)-1, 0)]
		case len(uses) == 0 && (t.kind == newline && !f.at(i+1).is(".") || t.is(";")):
			f.settle(start, i, carries)
			start, carries = i+1, false
		case len(uses) > 0 && t.is(","):
			uses[len(uses)-1].argument = ""
		case len(uses) > 0 && t.kind == name && (f.at(i+1).is("=") || f.at(i+1).is(":")) && (opensBracket(f.at(i-1)) || f.at(i-1).is(",") || f.at(i-1).kind == newline):
			uses[len(uses)-1].argument = t.text
		case t.kind == name && (f.holds[t.text] || among(t.text, reading) && f.at(i+1).is("(")) && !f.measured(i):
			spent := false
			for _, u := range slices.Backward(uses) {
				if spent = among(u.call, spending) || among(u.argument, spending); spent {
					break
				}
				f.shown = f.shown || u.call != "" && !among(u.call, parsing) && !among(u.call, reading)
			}
			carries = carries || !spent
		}
		if len(uses) > maxDepth/8 {
			f.shown = true
			return
		}
	}
	f.settle(start, len(f.tokens), carries)
}

// callAt names the call that the bracket at i belongs to: "" if none, "?" if it is not known.
func (f *flow) callAt(i int) string {
	switch before := f.at(i - 1); {
	case !f.at(i).is("("):
		return ""
	case before.is(")") || before.is("]") || among(before.text, "map filter") && f.at(i+2).is(","):
		return "?"
	case before.kind == name:
		return before.text
	}
	return ""
}

// measured reports whether the value at i is only tested, or asked for its size or its names.
func (f *flow) measured(i int) bool {
	const lookBack = 8
	inLoop := slices.ContainsFunc(f.tokens[max(i-lookBack, 0):i], func(t token) bool { return t.is("for") })
	if f.at(i-1).is("!") || f.at(i-1).is("in") && !inLoop {
		return true
	}
	for i++; ; {
		switch t := f.at(i); {
		case t.is(".") && among(f.at(i+1).text, measuring) && (f.at(i+1).text != "find" || f.at(i+3).kind == str):
			return true
		case t.is(".") && f.at(i+1).is("split") && f.at(i+3).text == "=":
			i = f.past(i + 2)
			return f.at(i).is("[") && f.at(i+1).text == "0"
		case t.is("."):
			// A call that is not known may do anything with its receiver, or hand it to a function.
			if f.at(i+2).is("(") && (!among(f.at(i+1).text, parsing+" "+reading+" items values group lower upper decode close") ||
				f.at(i+3).kind == name && (f.at(i+4).is(")") || f.at(i+3).is("console"))) && !f.at(i+1).is("get") {
				f.shown = true
			}
			i += 2
		case t.is("(") || t.is("["):
			i = f.past(i)
		default:
			return t.is("==") || t.is("!=")
		}
	}
}

// past returns the index after the bracket that closes the one at i.
func (f *flow) past(i int) int {
	for depth := 0; i < len(f.tokens); i++ {
		if opensBracket(f.tokens[i]) {
			depth++
		} else if closesBracket(f.tokens[i]) {
			if depth--; depth == 0 {
				break
			}
		}
	}
	return i + 1
}

// settle marks the names that a statement may set, if it carries content.
func (f *flow) settle(start, end int, carries bool) {
	if !carries {
		return
	}
	// An expression that stands alone is printed by a prompt or a notebook.
	binding, kept := false, among(f.at(start).text, "if elif while with")
	assigned := slices.IndexFunc(f.tokens[start:end], func(t token) bool { return t.is("=") || t.is("+=") })
	if slices.ContainsFunc(f.tokens[start:start+max(assigned, 0)], func(t token) bool { return t.is("(") }) {
		assigned = 0 // a named argument
	}
	for i := start; i < end; i++ {
		t, next := f.at(i), f.at(i+1)
		switch {
		case t.kind != name:
			binding = binding && (t.is(",") || opensBracket(t) || closesBracket(t))
		case among(t.text, "return yield raise throw assert function"):
			f.shown = true
		case among(t.text, "for as const let var"):
			binding = true
		case t.is("in") || t.is("of"):
			binding = false
		case binding, i < start+assigned && !among(t.text, "os process"), next.is("=") || next.is("+=") || next.is(":=") || f.beforeArrow(i),
			next.is("[") && f.at(f.past(i+1)).is("="), next.is(".") && among(f.at(i+2).text, "setdefault update append add push set"):
			f.holds[t.text], kept = true, true
		}
	}
	f.shown = f.shown || !kept
}

// beforeArrow reports whether the name at i is a parameter of an arrow function.
func (f *flow) beforeArrow(i int) bool {
	const longest = 8
	for n := i + 1; n < i+longest; n++ {
		if t := f.at(n); !t.is(",") && !closesBracket(t) && (t.kind != name || !f.at(n-1).is(",")) {
			return t.is("=>")
		}
	}
	return false
}
