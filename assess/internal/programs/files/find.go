package files

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/linetext"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/runners"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
)

// A found is a file that a search is looking at.
type found struct {
	path string // as find prints it
	dir  bool
}

// An outcome says which ways a test can go: one that depends on what the gate
// does not know, such as a file's age, can go either.
type outcome struct{ yes, no bool }

type findTest func(found) outcome

func certain(b bool) outcome { return outcome{b, !b} }

func either(found) outcome { return outcome{true, true} }

func always(found) outcome { return certain(true) }

func both(a, b findTest) findTest {
	return func(f found) outcome {
		x := a(f)
		if !x.yes {
			return x
		}
		y := b(f)
		return outcome{y.yes, x.no || y.no}
	}
}

func not(a findTest) findTest {
	return func(f found) outcome {
		x := a(f)
		return outcome{x.no, x.yes}
	}
}

// A findAction is -delete, -exec or -print, with the test that leads to it.
type findAction struct {
	name    string
	command []shell.Word
	reached findTest
	// names is what the selection is limited to, and narrowed says it is limited at all.
	names    []string
	narrowed bool
}

// findParser reads find's expression.
type findParser struct {
	args               []shell.Word
	actions            []findAction
	pruned             []findTest
	minDepth, maxDepth int
	names              []string
	narrowed, negated  bool
}

func (p *findParser) take() shell.Word {
	if len(p.args) == 0 {
		return shell.Word{}
	}
	w := p.args[0]
	p.args = p.args[1:]
	return w
}

func (p *findParser) peek(texts ...string) bool {
	return len(p.args) > 0 && slices.Contains(texts, p.args[0].Text)
}

// or parses alternatives. reached tells whether evaluation gets this far.
func (p *findParser) or(reached findTest) findTest {
	test := p.and(reached)
	for p.peek("-o", "-or", ",") {
		p.take()
		test = not(both(not(test), not(p.and(both(reached, not(test))))))
	}
	return test
}

func (p *findParser) and(reached findTest) findTest {
	test := findTest(always)
	for len(p.args) > 0 && !p.peek("-o", "-or", ",", ")") {
		test = both(test, p.primary(both(reached, test)))
	}
	return test
}

func (p *findParser) primary(reached findTest) findTest {
	switch name := p.take().Text; name {
	case "!", "-not":
		p.negated = !p.negated
		defer func() { p.negated = !p.negated }()
		return not(p.primary(reached))
	case "(":
		defer p.take()
		return p.or(reached)
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		return p.nameTest(name, p.take().Text)
	case "-type":
		kind := p.take().Text
		p.narrowed = p.narrowed || kind != "f" && kind != "d"
		return func(f found) outcome {
			return certain(f.dir && strings.Contains(kind, "d") || !f.dir && strings.Contains(kind, "f"))
		}
	case "-maxdepth":
		p.maxDepth, _ = strconv.Atoi(p.take().Text)
	case "-mindepth":
		p.minDepth, _ = strconv.Atoi(p.take().Text)
	case "-empty", "-size", "-xtype":
		p.narrowed = true
		if name != "-empty" && !cmdline.Listed("0 0c -1 -1c l", p.take().Text) {
			return either
		}
		// An empty file or a broken link holds no work.
		return func(found) outcome { return certain(false) }
	case "-prune":
		p.pruned = append(p.pruned, reached)
	case "-delete", "-print", "-print0":
		p.actions = append(p.actions, findAction{name, nil, reached, p.names, p.narrowed})
	case "-printf":
		format := p.take()
		if format.Text == `%p\n` || format.Text == `%p\0` {
			name = "-print"
		}
		p.actions = append(p.actions, findAction{name, []shell.Word{format}, reached, p.names, p.narrowed})
	case "-exec", "-execdir", "-ok", "-okdir":
		end := slices.IndexFunc(p.args, func(w shell.Word) bool { return w.Text == ";" || w.Text == "+" })
		if end < 0 {
			end = len(p.args)
		}
		p.actions = append(p.actions, findAction{"-exec", p.args[:end], reached, p.names, p.narrowed})
		p.args = p.args[min(end+1, len(p.args)):]
		return either
	case "-a", "-and", "-depth", "-xdev", "-mount", "-follow", "-true", "-ls", "-noleaf":
	default:
		if len(p.args) > 0 && !p.peek("-o", "-or", "-a", "-and", "-delete", "-exec", "-print", "-name", "-type", "(", ")", "!") {
			p.take()
		}
		p.narrowed = true
		return either
	}
	return always
}

func (p *findParser) nameTest(kind, pattern string) findTest {
	p.narrowed = p.narrowed || pattern != "*"
	if !shell.Known(pattern) {
		p.names = append(p.names, "*")
		return either
	}
	byName := strings.HasSuffix(kind, "name") && kind != "-wholename"
	if !p.negated {
		p.names = append(p.names, path.Base(strings.TrimSuffix(pattern, "/*")))
	}
	return func(f found) outcome {
		want, have := pattern, f.path
		if kind[1] == 'i' {
			want, have = strings.ToLower(want), strings.ToLower(have)
		}
		if byName {
			return certain(pathset.NameMatch(want, path.Base(have)))
		}
		// In -path a star also matches a slash.
		return certain(pathset.NameMatch(strings.ReplaceAll(want, "/", "\x01"), strings.ReplaceAll(have, "/", "\x01")))
	}
}

func (p *findParser) selection(roots []shell.Word, a findAction) *shell.Selection {
	files := &shell.Selection{Roots: roots, Names: a.names}
	file := found{path: "./x"}
	if !a.narrowed && p.maxDepth < 0 && a.reached(file).yes {
		return files
	}
	if a.reached(found{"./\x00", false}).yes || a.reached(found{"./\x00", true}).yes { // the names are not all that it takes
		files.Names = nil
	}
	files.Has = func(root, rel string, dir bool) bool {
		depth := 0
		at := strings.TrimSuffix(root, "/")
		for part := range strings.SplitSeq(rel, "/") {
			if part == "" {
				continue
			}
			if slices.ContainsFunc(p.pruned, func(t findTest) bool { return !t(found{at, true}).no }) && a.name != "-delete" {
				return false
			}
			at, depth = at+"/"+part, depth+1
		}
		return depth >= p.minDepth && (p.maxDepth < 0 || depth <= p.maxDepth) && a.reached(found{at, dir}).yes
	}
	return files
}

// Find reads find: what it deletes or runs, and which files it prints.
func Find(s *command.Script, c command.Command) shell.Word {
	const maxWords = 200
	p := findParser{args: c.Args[1:], maxDepth: -1}
	follow := false
	for p.peek("-H", "-L", "-P", "-E", "-x", "-s") {
		follow = p.take().Text < "-P" || follow
	}
	var roots []shell.Word
	for len(p.args) > 0 && !cmdline.IsFlag(p.args[0].Text) && !p.peek("(", "!") {
		if roots = append(roots, p.take()); follow {
			roots[len(roots)-1] = shell.Join([]shell.Word{roots[len(roots)-1], {Text: "/"}}, "")
		}
	}
	if roots == nil {
		roots = []shell.Word{{Text: "."}}
	}
	if len(p.args) > maxWords {
		s.PastLimit("a find expression of more than the limit of 200 words")
		return shell.Word{}
	}
	whole := findTest(always)
	for ; len(p.args) > 0; p.take() {
		whole = p.or(always)
	}
	if len(p.actions) == 0 {
		p.actions = []findAction{{"-print", nil, whole, p.names, p.narrowed}}
	}
	var outs []shell.Word
	for _, a := range p.actions {
		each := shell.Word{Text: shell.Filled, Files: p.selection(roots, a)}
		switch a.name {
		case "-delete":
			s.RemoveSelection(c.Call, each.Files, false)
		case "-printf":
			out := shell.Unknown(shell.Taint{})
			if format := a.command[0].Text; strings.Contains(format, " ") && format[0] != '%' {
				out.Text = s.Fill(linetext.Find(format), each.Files)
			}
			outs = append(outs, out)
		case "-exec":
			outs = append(outs, runners.RunEach(s, c.Call, a.command, "{}", []shell.Word{each}))
		default:
			outs = append(outs, each)
		}
	}
	return shell.Join(outs, "")
}

// Fd reads fd, as Find does find.
func Fd(s *command.Script, c command.Command) shell.Word {
	run := slices.IndexFunc(c.Params, func(arg string) bool { return cmdline.Listed("-x -X --exec --exec-batch", arg) })
	if run < 0 {
		run = len(c.Params)
	}
	line := cmdline.Syntax{Values: "-e -t -d -E --extension --type --max-depth --exclude"}.Parse(c.Params[:run])
	operands := c.Operands(line)
	files := &shell.Selection{Roots: []shell.Word{{Text: "."}}, Has: func(string, string, bool) bool { return true }}
	if len(operands) > 1 {
		files.Roots = operands[1:]
	}
	pattern := ""
	if f, ok := line.Last("-e", "--extension"); ok {
		pattern = "*." + strings.TrimPrefix(f.Value, ".")
	} else if len(operands) > 0 && !strings.ContainsAny(operands[0].Text, `^$.*+?()[]{}|\`) {
		pattern = "*" + operands[0].Text + "*"
	}
	if pattern != "" && shell.Known(pattern) && !slices.Contains(c.Params[slices.Index(c.Params[:run], "-e")+1:run], "-e") {
		files.Has = func(_, rel string, _ bool) bool { return cmdline.Wildcard(pattern, path.Base(rel)) }
	}
	each := shell.Word{Text: shell.Filled, Files: files}
	if run+1 >= len(c.Params) {
		return each
	}
	words := c.Args[run+2:]
	if !slices.Contains(c.Params[run:], "{}") {
		words = append(slices.Clip(words), shell.Literal("{}"))
	}
	return runners.RunEach(s, c.Call, words, "{}", []shell.Word{each})
}

// Ls stands for the names that it lists, where those can be used as paths.
func Ls(_ *command.Script, c command.Command) shell.Word {
	if c.Terminal {
		return shell.Word{}
	}
	line := cmdline.Syntax{}.Parse(c.Params)
	roots := c.Operands(line)
	if len(roots) == 0 {
		roots = []shell.Word{{Text: "."}}
	}
	if slices.ContainsFunc(roots, func(w shell.Word) bool { return w.Pattern == "" && w.Text != "." && !line.Has("-d") }) {
		return shell.Unknown(shell.Taint{})
	}
	hidden := line.Has("-a", "-A")
	return shell.Word{Text: shell.Filled, Files: &shell.Selection{Roots: roots, Has: func(root, rel string, _ bool) bool {
		return root != "." || !strings.Contains(rel, "/") && (hidden || !strings.HasPrefix(rel, "."))
	}}}
}

// Grepped returns the files that grep's output may name: those of its input, or
// with -l those that it searches.
func Grepped(c command.Command) *shell.Selection {
	if c.Terminal {
		return nil
	}
	line := cmdline.Syntax{Values: "-e -f -m -g -t --include --exclude --exclude-dir --glob --type"}.Parse(c.Params)
	roots := c.Operands(line)
	if len(roots) > 0 && !line.Has("-e", "-f") {
		roots = roots[1:]
	}
	if len(roots) == 0 && !line.Has("-o", "-l", "-r", "-R") {
		return c.Input().Files
	}
	unknown := slices.ContainsFunc(roots, func(w shell.Word) bool { return !shell.Known(w.Text) })
	if len(roots) == 0 || unknown || !line.Has("-l", "--files-with-matches") {
		return nil
	}
	return &shell.Selection{Roots: roots, Has: func(_, _ string, dir bool) bool { return !dir }}
}
