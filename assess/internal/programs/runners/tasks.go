package runners

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/makefile"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/internal/text/canon"
)

// PackageScript reads the package.json script, or the package's program, that
// npm, pnpm, yarn or bun is asked to run.
func PackageScript(s *command.Script, c command.Command) (shell.Word, bool) {
	line := cmdline.Syntax{Values: "-C -w -F --prefix --cwd --dir --workspace --filter"}.Parse(c.Params)
	operands := c.Operands(line)
	explicit := len(operands) > 1 && cmdline.Listed("run run-script", operands[0].Text)
	if explicit {
		operands, line.Operands = operands[1:], line.Operands[1:]
	}
	if len(operands) == 0 || c.Remote || !explicit && (wordlist.PackageManagerVerbs.Has(operands[0].Text) ||
		c.Name == "npm" && !wordlist.NpmScriptVerbs.Has(operands[0].Text)) {
		return shell.Word{}, false
	}
	inner := *c.Call
	if f, ok := line.Last("-C", "--prefix", "--cwd", "--dir"); ok {
		inner.State.Chdir(c.Value(f))
	}
	extra := c.Args[line.Operands[0]+2:]
	if dashes := slices.Index(c.Params, "--"); dashes > line.Operands[0] {
		extra = c.Args[dashes+2:]
	} else if c.Name == "npm" {
		extra = operands[1:]
	}

	manifest, file := nearest(s, &inner, "package.json")
	scripts := canon.Member([]byte(strings.TrimPrefix(manifest.Text, "\ufeff")), "scripts")
	name, ran := operands[0].Text, false
	for _, step := range []string{"pre" + name, name, "post" + name} {
		var text string
		if json.Unmarshal(canon.Member(scripts, step), &text) != nil {
			continue
		}
		args := c.Args[:1:1]
		if ran = true; step == name && len(extra) > 0 {
			text, args = text+` "$@"`, append(args, extra...)
		}
		s.RunText(&inner, shell.Literal(text), file, args)
	}
	if !ran && c.Name != "npm" && (c.Name != "bun" || path.Ext(name) == "") { // yarn prisma migrate reset
		inner.Args, ran = slices.Concat(operands[:1], extra), true
		s.Shell.Exec(&inner)
	}
	return shell.Unknown(shell.Taint{}), ran
}

// nearest loads the file called name from c's folder or the closest one above it
// in the workspace, and moves c there.
func nearest(s *command.Script, c *shell.Call, name string) (text shell.Word, file string) {
	for dir := c.State.Dirs[0]; ; dir = path.Dir(dir) {
		if text, file = s.World.Load(c, shell.Literal(shell.Resolve(dir, name))); text.Text != "" {
			c.State.Dirs = []string{dir}
			return text, file
		}
		if dir == s.World.Env.Workspace || !world.Within(s.World.Env.Workspace, dir) || dir == "/" {
			return text, file
		}
	}
}

// Make reads the recipes that make would run for its goals.
func Make(s *command.Script, c command.Command) shell.Word {
	line := cmdline.Syntax{Values: "-C -f -I -o -W --directory --file --makefile"}.Parse(c.Params)
	if line.Has("-n", "-q", "--dry-run", "--just-print", "--version", "--help") {
		return shell.Word{}
	}
	inner := *c.Call
	if f, ok := line.Last("-C", "--directory"); ok {
		inner.State.Chdir(c.Value(f))
	}
	names := []shell.Word{{Text: "GNUmakefile"}, {Text: "Makefile"}, {Text: "makefile"}}
	if f, ok := line.Last("-f", "--file", "--makefile"); ok {
		names = []shell.Word{c.Value(f)}
	}
	isJobCount := func(arg string) bool { return strings.Trim(arg, "0123456789"+shell.Atom) == "" } // -j 4
	args := slices.DeleteFunc(shell.Texts(c.Operands(line)), isJobCount)
	for _, name := range names {
		text, file := s.World.Load(&inner, name)
		if text.Text == "" || !s.Execute(text, "make") {
			continue
		}
		for _, recipe := range makefile.Recipes(text.Text, args, inner.State.Dirs[0], shell.Filled) {
			s.RunText(&inner, shell.Literal(recipe), file, c.Args[:1])
		}
		break
	}
	return shell.Unknown(shell.Taint{})
}

// Just reads the recipes that just would run.
func Just(s *command.Script, c command.Command) shell.Word {
	line := cmdline.Syntax{Values: "-f -d --justfile --working-directory", StopAt: 1}.Parse(c.Params)
	if line.Has("-n", "-l", "-s", "--dry-run", "--list", "--show", "--summary", "--dump", "--evaluate", "--fmt", "--version", "--help") {
		return shell.Word{}
	}
	names := []string{"justfile", "Justfile", ".justfile"}
	if f, ok := line.Last("-f", "--justfile"); ok {
		names = []string{f.Value}
	}
	args := shell.Texts(c.Operands(line))
	for _, name := range names {
		inner := *c.Call
		if text, file := nearest(s, &inner, name); text.Text != "" {
			for _, recipe := range makefile.JustRecipes(text.Text, args, shell.Filled) {
				s.RunText(&inner, shell.Literal(recipe), file, c.Args[:1])
			}
			break
		}
	}
	return shell.Unknown(shell.Taint{})
}
