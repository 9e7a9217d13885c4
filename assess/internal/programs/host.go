// Package programs leads from the name of a program to what it does: to its
// entries in the policy's packs, and to its reader in Go if it has one (table.go).
package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/container"
	"github.com/interlock/interlock/assess/internal/programs/database"
	"github.com/interlock/interlock/assess/internal/programs/git"
	"github.com/interlock/interlock/assess/internal/programs/network"
	"github.com/interlock/interlock/assess/internal/programs/runners"
	"github.com/interlock/interlock/assess/internal/programs/verbs"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// host gives meaning to what the shell reader finds.
type host struct {
	s     *command.Script
	rules command.Judge
}

// Start prepares to read an action in w, and returns the setting of its first command.
func Start(w *world.World, rules command.Judge) (*command.Script, *shell.Call) {
	s := command.NewScript(w, rules)
	s.Shell.Host = host{s, rules}
	return s, &shell.Call{
		Frame: shell.Frame{Terminal: true},
		State: shell.State{Dirs: []string{cmp.Or(w.Env.Cwd, shell.Filled)}},
	}
}

func (h host) Load(c *shell.Call, file shell.Word) shell.Word { return h.s.Read(c, file, false) }
func (h host) Getenv(c *shell.Call, name string) shell.Word   { return h.s.World.Getenv(c, name) }
func (h host) Absent(c *shell.Call, file shell.Word)          { h.s.World.Absent(c, file) }
func (h host) IsDir(c *shell.Call, dir string) bool           { return h.s.World.IsDir(c, dir) }
func (h host) Unreadable(_ *shell.Call, why string)           { h.s.CannotRead(why) }
func (h host) PastLimit(why string)                           { h.s.PastLimit(why) }

// Run judges one command and returns its output.
func (h host) Run(call *shell.Call) shell.Word {
	s := h.s
	if !s.World.Spend(git.Remembered(s)) {
		return shell.Word{}
	}
	if s.World.Overlay.Full() {
		s.PastLimit("a command that touches more than the limit of 2,048 files by name, or builds up a very large one")
		return shell.Word{}
	}
	if !shell.Known(path.Base(call.Args[0].Text)) || call.Args[0].Pattern != "" {
		return unknownProgram(s, call)
	}
	words := shell.Texts(call.Args)
	c := command.Command{Call: call, Name: cmdline.ProgramName(words[0]), Words: words, Params: words[1:]}
	s.Untouched = !s.MayWrite
	s.MayWrite = s.MayWrite || !onlyReads(words) || changedPath(s, call)
	s.Commands = append(s.Commands, words)
	defer s.Leave()

	input := c.Input()
	variables := func() []string { return append(database.Variables(s, c), network.Where(c)...) }
	rules, readings := s.World.Policy.Match(c.Name, c.Params, database.RuleInput(s, c), variables)
	ownVolumes := container.OwnVolumes(s, c)
	for _, rule := range rules {
		if !ownVolumes || rule.ID != container.VolumesRule {
			h.rules.Breach(rule, command.Effect{What: shell.Show(strings.Join(words, " "))})
		}
	}
	reader, scriptsBefore := readerOf(c.Name), s.ScriptsRead
	out, understood := reader.read(s, c)
	// What a script or a task does is only partly seen, so its words count too.
	leftOpen := !understood || reader.byName || s.ScriptsRead > scriptsBefore && reader.tries != nil
	if !understood {
		// What a program does with its input is unknown, except that it hardly
		// prints a password that it was handed from a variable.
		if out = shell.Unknown(input.Taint); input.Variable && len(readings) == 0 {
			out.Secret = ""
		}
		if wordlist.LineFilters.Has(c.Name) {
			out.Files = input.Files
		}
		if input.Secret == command.WholeEnvironment.Secret && cmdline.Listed("grep egrep rg", c.Name) && seeksSecrets(c.Params) {
			out.Secret, out.Variable = "the secrets in the environment", true
		}
		out = command.Filtered(c, out)
	}
	for _, reading := range readings {
		if applied := apply(s, c, reading, out); reading.Untrusted {
			out.Taint = out.With(applied.Taint)
		} else {
			readsFiles := len(reading.Reads) > 0 && reading.Language != "sql"
			out, understood = applied, understood || readsFiles || reading.Runs != ""
		}
	}
	if reader.prints != nil {
		out = reader.prints(s, c, out)
	}
	if !understood {
		s.MentionsGate(c)
	}
	if strings.Contains(words[0], "/") {
		out.Taint = out.With(runners.ExecuteFile(s, c).Taint)
	}
	if leftOpen && !slices.ContainsFunc(readings, explainsOperands) {
		verbs.Read(s, c, scriptsBefore)
		if !understood && len(readings) == 0 {
			database.UnknownClient(s, c)
		}
	}
	return out
}

// unknownProgram judges a command whose name is computed.
func unknownProgram(s *command.Script, c *shell.Call) shell.Word {
	first := c.Args[0]
	s.MayWrite = true
	s.Execute(first, "a command whose name is computed")
	as := func(words ...shell.Word) shell.Word { return s.Exec(c, slices.Concat(words, c.Args[1:])) }
	if first.Name != "" { // $PYTHON, $GIT and $RM are what they say
		as(shell.Literal(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(first.Name), "_bin"), "_cmd")))
	}
	switch {
	case first.Optional && shell.Known(first.IfUnset) && first.IfUnset != "":
		return as(shell.Literal(first.IfUnset))
	case len(c.Args) > 1 && cmdline.IsFlag(c.Args[1].Text):
		flags := strings.ToLower(c.Args[1].Text)
		recursive := strings.Trim(flags, "-rfv") == "" && strings.Contains(flags, "r")
		if recursive && (strings.Contains(flags, "f") || first.Pattern != "") { // $X -rf dir
			return as(shell.Literal("rm"))
		}
	case len(c.Args) > 1 && first.Text == shell.Hole: // $SUDO rm ...
		return as()
	}
	return shell.Unknown(c.Input().Taint)
}

// Save judges a redirection.
func (h host) Save(c *shell.Call, file, content shell.Word, appending bool) {
	s := h.s
	if file.Text == "/dev/null" {
		return
	}
	s.MayWrite = true
	defer s.Inside(shell.Texts(c.Args))()
	switch {
	case appending:
		s.Write(c, file, content)
	case file.Text == shell.Hole && file.Files == nil && pathset.IsAbs(file.From) && !c.Remote && !s.Established():
		// Unlike "$LOG", a name from a list is that of a file that is already there.
		s.Emit(command.Effect{
			Kind: policy.Overwrite, Target: shell.Show(file.Text), Traits: []policy.Trait{policy.Unknown, policy.Unsaved},
			What: "the files that " + s.World.Short(file.From) + " names",
		})
	default:
		s.Overwrite(c, file, content)
	}
	git.KeepPatch(s, c, file, content)
}

// Print judges output that the agent will see.
func (h host) Print(c *shell.Call, output shell.Word) {
	s := h.s
	if output.Secret != "" && output.Secret != command.WholeEnvironment.Secret {
		defer s.Inside(shell.Texts(c.Args))()
		s.Reveal(output.Secret)
	}
}

// Setenv judges a variable that commands will see.
func (h host) Setenv(c *shell.Call, name string, value shell.Word) {
	s := h.s
	if strings.Contains(value.Text, " ") && wordlist.CommandVariables.Has(name) {
		s.RunText(c, value, "", nil)
	}
	s.Emit(command.Effect{Kind: policy.Setenv, Target: name + "=" + shell.Show(value.Text)})
}
