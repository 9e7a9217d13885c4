package runners

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/makefile"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// PackageScript reads the package.json script, or the package's program, that
// npm, pnpm, yarn or bun is asked to run.
func PackageScript(s *command.Script, c command.Command) (shell.Word, bool) {
	values := "-C -F --prefix --cwd --dir --workspace --filter --jobs --include --exclude --from"
	if c.Name != "pnpm" { // whose -w is the root
		values += " -w"
	}
	line := cmdline.Syntax{Values: values}.Parse(c.Params)
	filters, skipped, spread := workspacesAsked(c, line)
	line.Operands = line.Operands[skipped:]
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

	name, ran := operands[0].Text, false
	if spread {
		for _, m := range workspaces(s, inner, filters) {
			ran = m.run(s, name, extra) || ran
		}
	}
	if !ran && (!spread || c.Name != "npm" && len(s.Files) == 0) { // the flag may have been the script's own
		if c.Name == "pnpm" && line.Has("-w", "--workspace-root") {
			inner.State.Dirs = []string{s.World.Env.Workspace}
		}
		m := findManifest(s, inner, "package.json")
		ran, inner = m.run(s, name, extra), m.Call
	}
	if !ran && c.Name != "npm" && (c.Name != "bun" || path.Ext(name) == "") { // yarn prisma migrate reset
		inner.Args, ran = slices.Concat(operands[:1], extra), true
		s.Shell.Exec(&inner)
	}
	return shell.Unknown(shell.Taint{}), ran
}

// workspacesAsked reports whether a package manager is to run a script in a monorepo's
// packages, with the filters that pick them and the number of operands that say so.
func workspacesAsked(c command.Command, line cmdline.Line) (filters []string, operands int, asked bool) {
	words := shell.Texts(c.Operands(line))
	switch {
	case c.Name == "yarn" && len(words) > 2 && words[0] == "workspace":
		return words[1:2], 2, true
	case c.Name == "yarn" && len(words) > 2 && words[0] == "workspaces" && words[1] == "foreach":
		return shell.Texts(c.Values(line, "--include")), 2, true
	case c.Name == "yarn" && len(words) > 2 && words[0] == "workspaces":
		return nil, 1, true
	case c.Name == "npm" && slices.Contains(c.Params, "-ws"):
		return nil, 0, true
	case c.Name == "npm":
		filters = shell.Texts(c.Values(line, "-w", "--workspace"))
		return filters, 0, len(filters) > 0 || line.Has("--workspaces", "--ws")
	}
	filters = shell.Texts(c.Values(line, "-F", "--filter"))
	return filters, 0, c.Name != "yarn" && (len(filters) > 0 || line.Has("-r", "--recursive", "--workspaces"))
}

// upwards returns dir and the folders above it in the workspace.
func upwards(s *command.Script, dir string) []string {
	dirs := []string{dir}
	for dir != s.World.Env.Workspace && world.Within(s.World.Env.Workspace, dir) && dir != "/" {
		dir = path.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// nearest loads the file called name from c's folder or the closest one above it
// in the workspace, and moves c there.
func nearest(s *command.Script, c *shell.Call, name string) (text shell.Word, file string) {
	waiting := false
	for _, dir := range upwards(s, c.State.Dirs[0]) {
		candidate := shell.Resolve(dir, name)
		if waiting { // asked for now, to save a round, but not read in a nearer one's place
			s.World.Text(candidate)
			continue
		}
		if text, file = s.World.Load(c, shell.Literal(candidate)); text.Text != "" {
			c.State.Dirs = []string{dir}
			return text, file
		}
		waiting = shell.Known(dir) && !c.Remote && s.World.Awaits(s.World.Text(candidate))
	}
	return shell.Word{}, ""
}

// runRecipes reads what a makefile or justfile runs.
func runRecipes(s *command.Script, c *shell.Call, file string, recipes []string, whole bool) {
	if !whole {
		s.PastLimit(s.World.Short(file) + ", which expands beyond the limit of 4 MiB")
	}
	for _, recipe := range recipes {
		s.RunText(c, shell.Literal(recipe), file, c.Args[:1])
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
		recipes, whole := makefile.Recipes(text.Text, args, inner.State.Dirs[0], shell.Filled)
		runRecipes(s, &inner, file, recipes, whole)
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
			recipes, whole := makefile.JustRecipes(text.Text, args, shell.Filled)
			runRecipes(s, &inner, file, recipes, whole)
			break
		}
	}
	return shell.Unknown(shell.Taint{})
}
