package runners

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/internal/text/canon"
)

// A manifest is a package.json or a composer.json, and a call in its folder.
type manifest struct {
	shell.Call
	file string
	text []byte
}

// findManifest loads the nearest file called name.
func findManifest(s *command.Script, c shell.Call, name string) manifest {
	text, file := nearest(s, &c, name)
	return manifest{c, file, []byte(strings.TrimPrefix(text.Text, "\ufeff"))}
}

// texts returns a JSON string, or the strings in an array.
func texts(value []byte) (all []string) {
	var one string
	if json.Unmarshal(value, &all) != nil && json.Unmarshal(value, &one) == nil {
		return []string{one}
	}
	return all
}

// run reads a script with its pre and post scripts, and reports whether there is one.
func (m manifest) run(s *command.Script, name string, extra []shell.Word) (ran bool) {
	scripts := canon.Member(m.text, "scripts")
	for _, step := range []string{"pre" + name, name, "post" + name} {
		for _, text := range texts(canon.Member(scripts, step)) {
			args := m.Args[:1:1]
			if ran = true; step == name && len(extra) > 0 {
				text, args = text+` "$@"`, append(args, extra...)
			}
			s.RunText(&m.Call, shell.Literal(text), m.file, args)
		}
	}
	return ran
}

// workspaces returns the packages of the monorepo around c that filters pick, or all if there are none.
func workspaces(s *command.Script, c shell.Call, filters []string) (picked []manifest) {
	root, patterns := workspaceRoot(s, c)
	for _, pattern := range patterns {
		pattern = shell.EscapeGlob(root) + "/" + path.Clean(pattern)
		for _, glob := range slices.Compact([]string{pattern, strings.Replace(pattern, "**", "*/*", 1)}) {
			f := s.World.Ask(fact.Need{Kind: fact.NeedHoldings, Path: glob + "/package.json", Glob: true})
			if !s.World.Awaits(f) && f.Failed != "" && len(f.Matches) == 0 {
				s.PastLimit("the packages of a workspace (" + f.Failed + ")")
			}
			for _, file := range f.Matches {
				c.State.Dirs = []string{path.Dir(file)}
				text, onDisk := s.World.Load(&c, shell.Literal(file))
				m := manifest{c, onDisk, []byte(strings.TrimPrefix(text.Text, "\ufeff"))}
				if len(filters) == 0 || slices.ContainsFunc(filters, m.isPickedBy) {
					picked = append(picked, m)
				}
			}
		}
	}
	return picked
}

// workspaceRoot returns the nearest folder that lists packages, and its patterns for them.
func workspaceRoot(s *command.Script, c shell.Call) (root string, patterns []string) {
	for _, dir := range upwards(s, c.State.Dirs[0]) {
		var pnpm struct{ Packages []string }
		load := func(name string) []byte {
			text, _ := s.World.Load(&c, shell.Literal(dir+"/"+name))
			return []byte(strings.TrimPrefix(text.Text, "\ufeff"))
		}
		_ = yaml.Unmarshal(load("pnpm-workspace.yaml"), &pnpm) // pnpm runs nothing from a broken one
		listed := canon.Member(load("package.json"), "workspaces")
		patterns = slices.Concat(pnpm.Packages, texts(listed), texts(canon.Member(listed, "packages")), texts(canon.Member(load("lerna.json"), "packages")))
		if len(patterns) > 0 {
			return dir, patterns
		}
	}
	return "", nil
}

// isPickedBy reports whether a filter may pick the package, by its name or its folder.
func (m manifest) isPickedBy(filter string) bool {
	if !shell.Known(filter) || strings.Contains(filter, "...") || strings.ContainsAny(filter, "![{^") {
		return true // by what depends on what, or by what has changed
	}
	name := strings.Join(texts(canon.Member(m.text, "name")), "")
	folder := "*/" + strings.TrimLeft(path.Clean(filter), "./")
	return cmdline.Wildcard(filter, name) || filter == path.Base(name) ||
		cmdline.Wildcard(folder, m.State.Dirs[0]) || cmdline.Wildcard(folder, path.Dir(m.State.Dirs[0]))
}

// Monorepo reads the scripts that turbo, lerna or nx runs in each package.
func Monorepo(s *command.Script, c command.Command) {
	line := cmdline.Syntax{Values: "-F -t -p --filter --scope --target --targets --projects --concurrency --cache-dir"}.Parse(c.Params)
	names, filters := shell.Texts(c.Operands(line)), shell.Texts(c.Values(line, "-F", "--filter", "--scope"))
	if line.Dashes >= 0 {
		names = names[:line.Dashes]
	}
	switch {
	case c.Remote || len(names) == 0 || line.Has("--dry-run", "--dry", "--help", "--graph"):
		return
	case c.Name == "nx" && names[0] == "run" && len(names) > 1:
		project, target, _ := strings.Cut(names[1], ":")
		names, filters = []string{target}, []string{project}
	case c.Name == "nx" && line.Has("-t", "--target", "--targets"):
		names = append(names[1:], strings.Split(strings.Join(shell.Texts(c.Values(line, "-t", "--target", "--targets")), ","), ",")...)
	case c.Name == "nx":
		names, filters = names[:1], names[1:]
	case names[0] == "run":
		names = names[1:]
	case c.Name == "lerna":
		return
	}
	for _, m := range workspaces(s, *c.Call, filters) {
		for _, name := range names {
			m.run(s, name, nil)
		}
	}
}

// RunAll reads npm-run-all, run-s and run-p. Each operand is a pattern for scripts' names, with any arguments.
func RunAll(s *command.Script, c command.Command) {
	line := cmdline.Syntax{Values: "--max-parallel --npm-path"}.Parse(c.Params)
	for _, operand := range c.Operands(line) {
		runMatching(s, c, strings.Fields(operand.Text))
	}
}

func runMatching(s *command.Script, c command.Command, words []string) {
	if len(words) == 0 || c.Remote {
		return
	}
	var extra []shell.Word
	for _, word := range words[1:] {
		if word != "--" {
			extra = append(extra, shell.Literal(word))
		}
	}
	m, pattern := findManifest(s, *c.Call, "package.json"), words[0]
	for name := range canon.Members(canon.Member(m.text, "scripts")) {
		// One star stops at a colon, except for concurrently.
		sameDepth := strings.Contains(pattern, "**") || strings.Count(pattern, ":") == strings.Count(name, ":") || c.Name == "concurrently"
		if sameDepth && cmdline.Wildcard(pattern, name) {
			m.run(s, name, extra)
		}
	}
}

// Concurrently reads each operand as a command, in which npm:build stands for npm run build.
func Concurrently(s *command.Script, c command.Command) {
	line := cmdline.Syntax{Values: "-n -c -p -m -s --names --prefix-colors --prefix --max-processes --success"}.Parse(c.Params)
	for _, operand := range c.Operands(line) {
		if manager, script, found := strings.Cut(operand.Text, ":"); found && cmdline.Listed("npm pnpm yarn bun", manager) {
			runMatching(s, c, strings.Fields(script))
		} else {
			s.RunText(c.Call, operand, "", nil)
		}
	}
}

// Composer reads a script in composer.json: one command or a list, in which
// @php and @composer are those programs, and any other @name is another script.
func Composer(s *command.Script, c command.Command) {
	line := cmdline.Syntax{Values: "-d --working-dir --timeout"}.Parse(c.Params)
	operands := c.Operands(line)
	explicit := len(operands) > 1 && cmdline.Listed("run run-script", operands[0].Text)
	if explicit {
		operands = operands[1:]
	}
	if len(operands) == 0 || c.Remote || line.Has("--help", "--list") || !explicit && wordlist.ComposerVerbs.Has(operands[0].Text) {
		return
	}
	inner := *c.Call
	if f, ok := line.Last("-d", "--working-dir"); ok {
		inner.State.Chdir(c.Value(f))
	}
	m := findManifest(s, inner, "composer.json")
	for _, text := range texts(canon.Member(canon.Member(m.text, "scripts"), operands[0].Text)) {
		first, rest, _ := strings.Cut(text, " ")
		switch {
		case first == "@putenv":
			s.Shell.Assign(&m.Call, shell.Literal(rest))
			continue
		case first == "@php" || first == "@composer":
			text = text[len("@"):]
		case strings.HasPrefix(first, "@"):
			text = "composer run-script " + first[len("@"):] + " -- " + rest
		}
		if len(operands) > 1 {
			text += ` "$@"`
		}
		s.RunText(&m.Call, shell.Literal(text), m.file, append(c.Args[:1:1], operands[1:]...))
	}
}
