package assess

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/makefile"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/text/canon"
)

// packageManagerVerbs are the commands that never name a package.json script.
const packageManagerVerbs = "install i ci add remove rm uninstall update up upgrade publish unpublish pack link list ls outdated " +
	"audit why info view init create config cache store version exec dlx x"

// packageScript reads the package.json script, or the package's program, that
// npm, pnpm, yarn or bun is asked to run.
func (s *script) packageScript(c command) (shell.Word, bool) {
	line := cmdline.Syntax{Values: "-C -w -F --prefix --cwd --dir --workspace --filter"}.Parse(c.args)
	operands := c.operands(line)
	explicit := len(operands) > 1 && cmdline.Listed("run run-script", operands[0].Text)
	if explicit {
		operands, line.Operands = operands[1:], line.Operands[1:]
	}
	if len(operands) == 0 || c.Remote || !explicit && (cmdline.Listed(packageManagerVerbs, operands[0].Text) ||
		c.name == "npm" && !cmdline.Listed("test start stop restart", operands[0].Text)) {
		return shell.Word{}, false
	}
	inner := *c.Call
	if f, ok := line.Last("-C", "--prefix", "--cwd", "--dir"); ok {
		inner.State.Chdir(c.value(f))
	}
	extra := c.Args[line.Operands[0]+2:]
	if dashes := slices.Index(c.args, "--"); dashes > line.Operands[0] {
		extra = c.Args[dashes+2:]
	} else if c.name == "npm" {
		extra = operands[1:]
	}

	manifest, file := s.nearest(&inner, "package.json")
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
		s.runText(&inner, shell.Literal(text), file, args)
	}
	if !ran && c.name != "npm" && (c.name != "bun" || path.Ext(name) == "") { // yarn prisma migrate reset
		inner.Args, ran = slices.Concat(operands[:1], extra), true
		s.sh.Exec(&inner)
	}
	return shell.Unknown(shell.Taint{}), ran
}

// nearest loads the file called name from c's folder or the closest one above it
// in the workspace, and moves c there.
func (s *script) nearest(c *shell.Call, name string) (text shell.Word, file string) {
	for dir := c.State.Dirs[0]; ; dir = path.Dir(dir) {
		if text, file = s.load(c, shell.Literal(shell.Resolve(dir, name))); text.Text != "" {
			c.State.Dirs = []string{dir}
			return text, file
		}
		if dir == s.env.Workspace || !within(s.env.Workspace, dir) || dir == "/" {
			return text, file
		}
	}
}

func (s *script) runMake(c command) shell.Word {
	line := cmdline.Syntax{Values: "-C -f -I -o -W --directory --file --makefile"}.Parse(c.args)
	if line.Has("-n", "-q", "--dry-run", "--just-print", "--version", "--help") {
		return shell.Word{}
	}
	inner := *c.Call
	if f, ok := line.Last("-C", "--directory"); ok {
		inner.State.Chdir(c.value(f))
	}
	names := []shell.Word{{Text: "GNUmakefile"}, {Text: "Makefile"}, {Text: "makefile"}}
	if f, ok := line.Last("-f", "--file", "--makefile"); ok {
		names = []shell.Word{c.value(f)}
	}
	// The number after -j is not a goal.
	args := slices.DeleteFunc(shell.Texts(c.operands(line)), func(arg string) bool { return strings.Trim(arg, "0123456789"+shell.Atom) == "" })
	for _, name := range names {
		text, file := s.load(&inner, name)
		if text.Text == "" || !s.execute(text, "make") {
			continue
		}
		for _, recipe := range makefile.Recipes(text.Text, args, inner.State.Dirs[0], shell.Filled) {
			s.runText(&inner, shell.Literal(recipe), file, c.Args[:1])
		}
		break
	}
	return shell.Unknown(shell.Taint{})
}

func (s *script) runJust(c command) shell.Word {
	line := cmdline.Syntax{Values: "-f -d --justfile --working-directory", StopAt: 1}.Parse(c.args)
	if line.Has("-n", "-l", "-s", "--dry-run", "--list", "--show", "--summary", "--dump", "--evaluate", "--fmt", "--version", "--help") {
		return shell.Word{}
	}
	names := []string{"justfile", "Justfile", ".justfile"}
	if f, ok := line.Last("-f", "--justfile"); ok {
		names = []string{f.Value}
	}
	args := shell.Texts(c.operands(line))
	for _, name := range names {
		inner := *c.Call
		if text, file := s.nearest(&inner, name); text.Text != "" {
			for _, recipe := range makefile.JustRecipes(text.Text, args, shell.Filled) {
				s.runText(&inner, shell.Literal(recipe), file, c.Args[:1])
			}
			break
		}
	}
	return shell.Unknown(shell.Taint{})
}
