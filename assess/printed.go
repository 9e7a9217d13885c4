package assess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// printed adds what is known of a program's output, for the steps that use it.
func (s *script) printed(c command, out shell.Word) shell.Word {
	switch c.name {
	case "grep", "egrep", "rg":
		out.Files, out.From = grepped(c), greppedProcesses(c, out.From)
	case "sed", "gsed", "awk", "gawk", "mawk", "jq":
		return s.generated(c, out)
	case "ps":
		out.From = processes
	case "pgrep", "pidof":
		out.From = processes + strings.Join(c.args, " ")
	case "yes":
		out.Text = cmp.Or(strings.Join(c.args, " "), "y") + "\n"
	case "pg_dump", "pg_dumpall", "mysqldump", "mariadb-dump":
		return dump(c, out)
	case "go", "npm", "pnpm", "yarn", "pip", "pip3", "uv", "brew", "composer":
		if len(c.args) > 0 && c.args[0] == "pack" && c.name != "go" { // the name of what it has made
			return shell.Literal("new-package-0.0.tgz\n")
		}
		if !c.Terminal && slices.Contains(cacheQueries, strings.Join(c.args, " ")) {
			return shell.Literal(s.Getenv(c.Call, "HOME").Text + "/.cache/" + c.name + "\n")
		}
	}
	return out
}

// cacheQueries are the arguments with which tools print where their cache is.
var cacheQueries = []string{"env GOCACHE", "env GOMODCACHE", "config get cache", "cache dir", "store path", "--cache", "config cache-dir"}

// processes marks a stream as a list of processes. What picked them out follows it.
const processes = "/dev/null/processes/"

// greppedProcesses returns the source of grep's output, given that of its input.
func greppedProcesses(c command, from string) string {
	picked, listed := strings.CutPrefix(from, processes)
	if !listed {
		return from
	}
	line := cmdline.Syntax{}.Parse(c.args)
	switch {
	case line.Has("-v") || len(line.Operands) != 1:
		return from
	case picked != "": // narrowed twice
		return ""
	}
	return processes + strings.NewReplacer("[", "", "]", "").Replace(c.args[line.Operands[0]]) // [n]ode keeps grep itself out
}

// killPicked judges killing processes that were picked by name as it does pkill.
func (s *script) killPicked(c command) {
	for _, w := range c.Args[1:] {
		if picked, ok := strings.CutPrefix(w.From, processes); ok && picked != "" {
			s.as(c, append([]string{"pkill"}, strings.Fields(picked)...)...)
		}
	}
}
