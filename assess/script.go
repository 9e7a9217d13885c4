package assess

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/secret"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/lang/windows"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// A script gives meaning to the commands that the shell reader finds. It is the
// reader's shell.Host.
type script struct {
	*run
	sh  shell.Interp
	git gitSession
	// sourced is the path of a file of secrets that has been loaded into the environment.
	sourced string
	// listed holds the files that generated text names, if any does.
	listed *shell.Selection
	// plan is the file in which the action saves a Terraform plan.
	plan string
	// translating is set while Windows text is being read as bash.
	translating bool
}

func (r *run) newScript() (*script, *shell.Call) {
	s := &script{run: r}
	s.sh.Host = s
	return s, &shell.Call{
		Frame: shell.Frame{Terminal: true},
		State: shell.State{Dirs: []string{cmp.Or(r.env.Cwd, shell.Filled)}},
	}
}

// readShell judges a shell action.
func (r *run) readShell() {
	s, c := r.newScript()
	s.dialect(c, r.action.Shell, r.action.Command)
}

// dialect reads text in bash, PowerShell or cmd.
func (s *script) dialect(c *shell.Call, name, text string) shell.Word {
	if name == "powershell" || name == "cmd" {
		var err error
		if text, err = windows.ToShell(name, text); err != nil {
			s.unreadable(name + " text that does not parse (" + err.Error() + ")")
			return shell.Word{}
		}
	}
	return s.sh.Script(c, text, nil)
}

// inside notes the command that effects belong to, until the result is called.
func (r *run) inside(words []string) (leave func()) {
	r.commands = append(r.commands, words)
	return r.leave
}

func (r *run) leave() { r.commands = r.commands[:len(r.commands)-1] }

// Unreadable reports text that the reader cannot follow.
func (s *script) Unreadable(_ *shell.Call, why string) { s.unreadable(why) }

// Getenv knows a few variables that every session has. Any other is unknown:
// the gate's own environment is not the agent's.
func (s *script) Getenv(c *shell.Call, name string) shell.Word {
	switch name {
	case "HOME":
		if c.Remote {
			return shell.Literal("/home/user")
		}
		return shell.Literal(cmp.Or(s.env.Home, "/home/user"))
	case "SHELL", "BASH", "0":
		return shell.Literal("/bin/sh")
	case "IFS":
		return shell.Literal(" \t\n")
	case "USER", "LOGNAME":
		return shell.Literal(path.Base(cmp.Or(s.env.Home, "user")))
	case "TMPDIR", "TEMP", "TMP", "RUNNER_TEMP":
		return shell.Word{Text: "/tmp", Optional: true}
	case "XDG_CACHE_HOME":
		return shell.Word{Text: s.Getenv(c, "HOME").Text + "/.cache", Optional: true}
	case "INTERLOCK_HOME":
		if len(s.env.Gate) > 0 {
			return shell.Word{Text: s.env.Gate[0], Optional: true}
		}
	}
	if secret.NameLooksSecret(name) {
		return shell.Unknown(shell.Taint{Secret: "$" + name, Variable: true})
	}
	return shell.Unknown(fromEnvironment)
}

// These stand among a word's sources for what is not a file.
const (
	environment    = "/dev/null/environment"
	scriptArgument = "/dev/null/argument"
)

var fromEnvironment = shell.Taint{}.Reading(environment).Settled()

// commandVariables hold a command that some program will run.
const commandVariables = "EDITOR VISUAL PAGER MANPAGER BROWSER PROMPT_COMMAND GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_SSH_COMMAND GIT_EXTERNAL_DIFF"

// Setenv judges a variable that commands will see.
func (s *script) Setenv(c *shell.Call, name string, value shell.Word) {
	if strings.Contains(value.Text, " ") && cmdline.Listed(commandVariables, name) {
		s.runText(c, value, "", nil)
	}
	s.emit(Effect{Kind: policy.Setenv, Target: name + "=" + shell.Show(value.Text)})
}

// A command is a call with its arguments as text.
type command struct {
	*shell.Call
	// name is the program as rules know it; words holds it as spelled, then args.
	name  string
	words []string
	args  []string
}

// word returns the argument at an index into args.
func (c command) word(i int) shell.Word { return c.Args[i+1] }

// value returns a flag's value.
func (c command) value(f cmdline.Flag) shell.Word {
	if f.Arg < 0 {
		return shell.Word{}
	}
	return c.word(f.Arg).Slice(f.Offset)
}

func (c command) operands(line cmdline.Line) []shell.Word {
	words := make([]shell.Word, len(line.Operands))
	for i, at := range line.Operands {
		words[i] = c.word(at)
	}
	return words
}

// skip returns the command without its first n arguments.
func (c command) skip(n int) command {
	call := *c.Call
	call.Args = call.Args[n:]
	return command{&call, c.name, c.words[n:], c.args[n:]}
}

// Run judges one command and returns its output.
func (s *script) Run(call *shell.Call) shell.Word {
	if !s.spend(len(s.git.added) + len(s.git.aliases)) {
		return shell.Word{}
	}
	if s.overlay.full() {
		s.unreadable("a command that touches more than the limit of 2,048 files by name")
		return shell.Word{}
	}
	if !shell.Known(path.Base(call.Args[0].Text)) || call.Args[0].Pattern != "" {
		return s.unknownProgram(call)
	}
	words := shell.Texts(call.Args)
	c := command{call, cmdline.ProgramName(words[0]), words, words[1:]}
	s.commands = append(s.commands, words)
	defer s.leave()

	input := c.Input()
	rules, readings := s.policy.Match(c.name, c.args, s.ruleInput(c), func() []string { return s.variables(c) })
	for _, rule := range rules {
		s.breach(rule, Effect{what: shell.Show(strings.Join(words, " "))})
	}
	out, understood := s.native(c)
	if !understood {
		// What a program does with its input is unknown, except that it hardly
		// prints a password that it was handed from a variable.
		if out = shell.Unknown(input.Taint); input.Variable && len(readings) == 0 {
			out.Secret = ""
		}
		if cmdline.Listed("sort uniq head tail tr", c.name) {
			out.Files = input.Files
		}
		if input.Secret == wholeEnvironment.Secret && cmdline.Listed("grep egrep rg", c.name) && seeksSecrets(c.args) {
			out.Secret, out.Variable = "the secrets in the environment", true
		}
		out = filtered(c, out)
	}
	for _, reading := range readings {
		if applied := s.apply(c, reading, out); reading.Untrusted {
			out.Taint = out.With(applied.Taint)
		} else {
			out, understood = applied, understood || len(reading.Reads) > 0 && reading.Language != "sql" || reading.Runs != ""
		}
	}
	out = s.printed(c, out)
	if !understood {
		s.mentionsGate(c)
	}
	if strings.Contains(words[0], "/") {
		out.Taint = out.With(s.executeFile(c).Taint)
	}
	return out
}

// as judges c as another command, with the same effect.
func (s *script) as(c command, words ...string) {
	inner := *c.Call
	inner.Args = make([]shell.Word, len(words))
	for i, word := range words {
		inner.Args[i].Text = word
	}
	s.sh.Exec(&inner)
}

// unknownProgram judges a command whose name is computed.
func (s *script) unknownProgram(c *shell.Call) shell.Word {
	first := c.Args[0]
	s.execute(first, "a command whose name is computed")
	as := func(words ...shell.Word) shell.Word {
		inner := *c
		inner.Args = slices.Concat(words, c.Args[1:])
		return s.sh.Exec(&inner)
	}
	if first.Name != "" { // $PYTHON, $GIT and $RM are what they say
		as(shell.Literal(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(first.Name), "_bin"), "_cmd")))
	}
	switch {
	case first.Optional && shell.Known(first.IfUnset) && first.IfUnset != "":
		return as(shell.Literal(first.IfUnset))
	case len(c.Args) > 1 && cmdline.IsFlag(c.Args[1].Text):
		if flags := strings.ToLower(c.Args[1].Text); strings.Trim(flags, "-rfv") == "" && strings.Contains(flags, "r") &&
			(strings.Contains(flags, "f") || first.Pattern != "") {
			return as(shell.Literal("rm"))
		}
	case len(c.Args) > 1 && first.Text == shell.Hole: // $SUDO rm ...
		return as()
	}
	return shell.Unknown(c.Input().Taint)
}

// execute judges running code for where it came from. It reports whether there
// is any known text in it to read.
func (r *run) execute(code shell.Word, what string) bool {
	opaque := strings.TrimSpace(shell.FillHoles(code.Text, "", "", "")) == "" && !shell.Known(code.Text)
	if opaque || code.Fetched || code.Decoded {
		e := Effect{Kind: policy.Execute, Target: what}
		if len(r.commands) > 0 {
			e.Target = shell.Show(strings.Join(r.commands[len(r.commands)-1], " "))
		}
		e.mark(policy.Fetched, code.Fetched && (opaque || strings.HasPrefix(strings.TrimSpace(code.Text), shell.Hole)))
		e.mark(policy.Decoded, code.Decoded)
		e.mark(policy.Unknown, opaque)
		r.emit(e)
	}
	return !opaque
}
