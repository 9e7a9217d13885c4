package runners

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/inline"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// A Language is an interpreter that package inline can translate for.
type Language struct {
	Name string
	// code holds the flags that take program text, and values the other flags with a value.
	code   []string
	values string
}

// LanguageOf returns the language of an interpreter such as python3.12.
func LanguageOf(program string) (Language, bool) {
	switch strings.TrimRight(program, "0123456789.") {
	case "python", "pypy", "py":
		return Language{"python", []string{"-c"}, "-c -m -W -X"}, true
	case "node", "nodejs", "deno", "bun", "tsx", "ts-node", "zx":
		return Language{"node", []string{"-e", "-p", "--eval", "--print"}, "-e -p --eval --print -r --require --import --loader --cwd"}, true
	case "ruby":
		return Language{"ruby", []string{"-e"}, "-e -r -I -C"}, true
	case "perl":
		return Language{"perl", []string{"-e", "-E"}, "-e -E -I -M -m"}, true
	case "php":
		return Language{"php", []string{"-r"}, "-r -d -c -S -t"}, true
	}
	return Language{}, false
}

// Interpret finds the code that an interpreter is given: in a flag, a file or its input.
func Interpret(s *command.Script, c command.Command) shell.Word {
	lang, _ := LanguageOf(c.Name)
	for i, arg := range c.Params {
		if lang.Name == "python" && arg == "-m" && i+1 < len(c.Params) { // the module is the program
			return s.Exec(c.Call, c.Args[i+2:])
		}
		if !cmdline.IsFlag(arg) || arg == "-c" {
			break
		}
	}
	if at := slices.Index(c.Params, "-pe"); at >= 0 && lang.Name == "node" { // one flag, which is -p
		c.Params = slices.Replace(slices.Clone(c.Params), at, at+1, "-p")
	}
	line := cmdline.Syntax{Values: lang.values, StopAt: 1}.Parse(c.Params)
	operands := c.Operands(line)
	var code []shell.Word
	for _, f := range line.Flags {
		if lang.Name == "node" && (f.Name == "-p" || f.Name == "--print") && shell.Known(f.Value) {
			code = append(code, shell.Join([]shell.Word{{Text: "console.log("}, c.Value(f), {Text: "\n)"}}, ""))
		} else if slices.Contains(lang.code, f.Name) {
			code = append(code, c.Value(f))
		}
	}
	if len(operands) > 1 && (c.Name == "deno" || c.Name == "bun") {
		if out, ok := PackageScript(s, c); c.Name == "bun" && ok {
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
		out.Taint = out.With(RunCode(s, c.Call, lang, shell.Join(code, "\n"), "", append(c.Args[:1:1], operands...)).Taint)
		if line.Has("-p", "-n") && !line.Has("-i") && lang.Name != "node" {
			for _, w := range operands {
				out.Taint = out.With(s.Read(c.Call, w, false).Taint)
			}
		}
	case len(operands) > 0 && strings.HasPrefix(operands[0].Text, "http") && strings.Contains(operands[0].Text, "://"):
		s.Execute(shell.Unknown(shell.Taint{Fetched: true}), c.Name)
	case len(operands) > 0 && strings.Contains(operands[0].Text, "node_modules/"): // the package is the program
		_, name, _ := strings.Cut(strings.Replace(operands[0].Text, "/.bin/", "/", 1), "node_modules/")
		name, _, _ = strings.Cut(name, "/")
		return s.Exec(c.Call, append([]shell.Word{{Text: name}}, operands[1:]...))
	case len(operands) > 0 && operands[0].Text != "-":
		out = command.Filtered(c, out)
		if t := s.World.Place(c.Call, operands[0]); s.World.Overlay.File(t.Path) != nil || !s.World.IsInstalled(t.Path) {
			text, file := s.World.Load(c.Call, operands[0])
			RunCode(s, c.Call, lang, text, file, operands)
		}
	case c.Stdin != nil:
		return RunCode(s, c.Call, lang, s.World.InputText(c.Call), "", append(c.Args[:1:1], operands[min(1, len(operands)):]...))
	case len(line.Flags) == 0 || line.Has("-i"):
		s.Interactive(c)
	}
	return out
}

// RunCode reads the deletes and shell-outs in another language's code.
func RunCode(s *command.Script, c *shell.Call, lang Language, code shell.Word, file string, args []shell.Word) shell.Word {
	if !s.Execute(code, lang.Name) {
		return shell.Word{}
	}
	text := inline.ScriptToShell(lang.Name, code.Text, file, shell.Texts(args))
	if slices.Contains(strings.Split(text, "\n"), inline.PastLimit) {
		s.PastLimit(lang.Name + " code that is nested too deeply, or does too much, to follow")
	}
	if text == "" {
		return shell.Word{}
	}
	inner := *c
	inner.Stdin, args = nil, s.HandOver(file, args)
	if file != "" { // a program that reads its settings does not print them
		inner.Terminal = false
	}
	out := s.InFile(&inner, file, func(c *shell.Call) shell.Word { return s.Shell.Script(c, text, args) })
	if file != "" {
		return shell.Word{}
	}
	return shell.Unknown(out.Taint)
}

// OtherLanguage reads the commands that a program in a language with no reader
// of its own plainly hands to a shell.
func OtherLanguage(s *command.Script, c command.Command) {
	code := shell.Join(c.Args[1:], "\n")
	if !strings.HasSuffix(c.Name, "awk") && (len(c.Params) == 0 || c.Params[0] == "-") {
		code = c.Input()
	}
	s.Execute(code, c.Name)
	for _, opening := range []string{`system("`, `os.execute("`, `popen("`, `do shell script "`} {
		pieces := strings.Split(code.Text, opening)
		for _, piece := range pieces[1:] {
			text, after, _ := strings.Cut(piece, `"`)
			if after = strings.TrimSpace(after); after != "" && after[0] != ')' {
				text += shell.Hole
			}
			s.Shell.Script(c.Call, text, nil)
		}
	}
}
