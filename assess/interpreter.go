package assess

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/inline"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// A language is an interpreter that package inline can translate for.
type language struct {
	name string
	// code holds the flags that take program text, and values the other flags with a value.
	code   []string
	values string
}

func languageOf(program string) (language, bool) {
	switch strings.TrimRight(program, "0123456789.") {
	case "python", "pypy", "py":
		return language{"python", []string{"-c"}, "-c -m -W -X"}, true
	case "node", "nodejs", "deno", "bun", "tsx", "ts-node", "zx":
		return language{"node", []string{"-e", "-p", "--eval", "--print"}, "-e -p --eval --print -r --require --import --loader --cwd"}, true
	case "ruby":
		return language{"ruby", []string{"-e"}, "-e -r -I -C"}, true
	case "perl":
		return language{"perl", []string{"-e", "-E"}, "-e -E -I -M -m"}, true
	case "php":
		return language{"php", []string{"-r"}, "-r -d -c -S -t"}, true
	}
	return language{}, false
}

func (s *script) interpret(c command, lang language) shell.Word {
	for i, arg := range c.args {
		if lang.name == "python" && arg == "-m" && i+1 < len(c.args) { // the module is the program
			inner := *c.Call
			inner.Args = c.Args[i+2:]
			return s.sh.Exec(&inner)
		}
		if !cmdline.IsFlag(arg) || arg == "-c" {
			break
		}
	}
	line := cmdline.Syntax{Values: lang.values, StopAt: 1}.Parse(c.args)
	operands := c.operands(line)
	var code []shell.Word
	for _, f := range line.Flags {
		if lang.name == "node" && (f.Name == "-p" || f.Name == "--print") && shell.Known(f.Value) {
			code = append(code, shell.Join([]shell.Word{{Text: "console.log("}, c.value(f), {Text: "\n)"}}, ""))
		} else if slices.Contains(lang.code, f.Name) {
			code = append(code, c.value(f))
		}
	}
	if len(operands) > 1 && (c.name == "deno" || c.name == "bun") {
		if out, ok := s.packageScript(c); c.name == "bun" && ok {
			return out
		}
		rest := slices.DeleteFunc(slices.Clone(operands[1:]), func(w shell.Word) bool { return cmdline.IsFlag(w.Text) })
		switch operands[0].Text {
		case "eval":
			code = rest
		case "run":
			operands = rest
		}
	}
	out := shell.Unknown(c.Input().Taint)
	if out.Variable {
		out.Secret = ""
	}
	switch {
	case len(code) > 0:
		out.Taint = out.With(s.runCode(c.Call, lang, shell.Join(code, "\n"), "", append(c.Args[:1:1], operands...)).Taint)
		if line.Has("-p", "-n") && !line.Has("-i") && lang.name != "node" {
			for _, w := range operands {
				out.Taint = out.With(s.read(c.Call, w, false).Taint)
			}
		}
	case len(operands) > 0 && strings.HasPrefix(operands[0].Text, "http") && strings.Contains(operands[0].Text, "://"):
		s.execute(shell.Unknown(shell.Taint{Fetched: true}), c.name)
	case len(operands) > 0 && strings.Contains(operands[0].Text, "node_modules/"): // the package is the program
		_, name, _ := strings.Cut(strings.Replace(operands[0].Text, "/.bin/", "/", 1), "node_modules/")
		name, _, _ = strings.Cut(name, "/")
		inner := *c.Call
		inner.Args = append([]shell.Word{{Text: name}}, operands[1:]...)
		return s.sh.Exec(&inner)
	case len(operands) > 0 && operands[0].Text != "-":
		out = filtered(c, out)
		if t := s.placeFrom(c.State.Dirs[0], operands[0], c.Remote); s.overlay.file(t.path) != nil || !s.isInstalled(t.path) {
			text, file := s.load(c.Call, operands[0])
			s.runCode(c.Call, lang, text, file, operands)
		}
	case c.Stdin != nil:
		return s.runCode(c.Call, lang, s.inputText(c.Call), "", append(c.Args[:1:1], operands[min(1, len(operands)):]...))
	case len(line.Flags) == 0 || line.Has("-i"):
		s.interactive(c)
	}
	return out
}

// runCode reads the deletes and shell-outs in another language's code.
func (s *script) runCode(c *shell.Call, lang language, code shell.Word, file string, args []shell.Word) shell.Word {
	if !s.execute(code, lang.name) {
		return shell.Word{}
	}
	text := inline.ToShell(lang.name, code.Text)
	if text == "" {
		return shell.Word{}
	}
	inner := *c
	inner.Stdin, args = nil, s.handOver(file, args)
	if file != "" { // a program that reads its settings does not print them
		inner.Terminal = false
	}
	out := s.inFile(&inner, file, func(c *shell.Call) shell.Word { return s.sh.Script(c, text, args) })
	if file != "" {
		return shell.Word{}
	}
	return shell.Unknown(out.Taint)
}
