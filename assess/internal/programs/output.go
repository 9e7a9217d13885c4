package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/files"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

func grepOutput(_ *command.Script, c command.Command, out shell.Word) shell.Word {
	out.Files, out.From = files.Grepped(c), greppedProcesses(c, out.From)
	return out
}

func yesOutput(_ *command.Script, c command.Command, out shell.Word) shell.Word {
	out.Text = cmp.Or(strings.Join(c.Params, " "), "y") + "\n"
	return out
}

// packageManagerOutput knows the paths that package managers print for a later
// step to use, as in rm -rf "$(go env GOCACHE)".
func packageManagerOutput(s *command.Script, c command.Command, out shell.Word) shell.Word {
	if len(c.Params) > 0 && c.Params[0] == "pack" && c.Name != "go" { // the name of what it has made
		return shell.Literal("new-package-0.0.tgz\n")
	}
	if !c.Terminal && wordlist.CacheQueries.Has(strings.Join(c.Params, " ")) {
		return shell.Literal(s.World.Getenv(c.Call, "HOME").Text + "/.cache/" + c.Name + "\n")
	}
	return out
}

// processes is the source (Taint.From) of a list of processes, followed by what picked
// them out: pgrep node and ps | grep node both print from processes+"node".
const processes = "/dev/null/processes/"

func processOutput(_ *command.Script, c command.Command, out shell.Word) shell.Word {
	if out.From = processes; c.Name != "ps" {
		out.From += strings.Join(c.Params, " ")
	}
	return out
}

// greppedProcesses returns the source of grep's output, given that of its input.
func greppedProcesses(c command.Command, from string) string {
	picked, listed := strings.CutPrefix(from, processes)
	if !listed {
		return from
	}
	line := cmdline.Syntax{}.Parse(c.Params)
	switch {
	case line.Has("-v") || len(line.Operands) != 1:
		return from
	case picked != "": // narrowed twice
		return ""
	}
	return processes + strings.NewReplacer("[", "", "]", "").Replace(c.Params[line.Operands[0]]) // [n]ode keeps grep itself out
}

// killPicked judges killing processes that were picked by name as it does pkill.
func killPicked(s *command.Script, c command.Command) {
	for _, w := range c.Args[1:] {
		if picked, ok := strings.CutPrefix(w.From, processes); ok && picked != "" {
			s.As(c, append([]string{"pkill"}, strings.Fields(picked)...)...)
		}
	}
}

// seeksSecrets reports whether grep's arguments pick out the variables that hold secrets.
func seeksSecrets(args []string) bool {
	return !cmdline.Syntax{}.Parse(args).Has("-v", "-o") && slices.ContainsFunc(args, wordlist.SecretSearches.Matches)
}
