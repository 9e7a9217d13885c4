package assess

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// native applies the readers for programs whose meaning a table cannot give.
func (s *script) native(c command) (out shell.Word, understood bool) {
	switch c.name {
	case "rm", "grm":
		s.rm(c)
	case "rmdir": // harmless, unless it is cmd's
		return out, slices.ContainsFunc(c.args, isSlashSwitch) && s.windowsCommand(c)
	case "mkdir":
		s.mkdir(c)
	case "mktemp":
		return s.mktemp(c), true
	case "cp", "mv", "install", "ln", "rsync", "scp":
		s.copy(c)
	case "tar", "gtar", "bsdtar", "jar", "unzip", "7z", "7za", "7zz", "unrar":
		s.extract(c)
		return out, false
	case "cat":
		return s.cat(c), true
	case "ls":
		return s.ls(c), true
	case "find", "gfind":
		return s.find(c), true
	case "fd", "fdfind":
		return s.fd(c), true
	case "xargs", "parallel":
		return s.xargs(c), true
	case "git", "hub":
		return s.runGit(c), true
	case "dropdb":
		s.dropDatabase(c)
	case "kill":
		s.killPicked(c)
		return out, false
	case "docker", "podman", "nerdctl", "docker-compose", "podman-compose":
		return s.docker(c)
	case "curl", "wget":
		return s.fetch(c), true
	case "env":
		return s.runEnv(c), true
	case "printenv", "set":
		return s.printenv(c), true
	case "eval":
		return s.eval(c), true
	case "source", ".":
		return s.source(c), true
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish", "csh", "tcsh":
		return s.runShell(c), true
	case "powershell", "pwsh", "cmd":
		return s.runWindowsShell(c), true
	case "npm", "pnpm", "yarn":
		return s.packageScript(c)
	case "make", "gmake":
		return s.runMake(c), true
	case "just":
		return s.runJust(c), true
	case "apply_patch", "applypatch":
		s.patch(c.Call, cmp.Or(strings.Join(c.args, "\n"), c.Input().Text))
	case "awk", "gawk", "mawk", "lua", "luajit", "osascript", "rscript", "tclsh", "julia", "expect":
		s.otherLanguage(c)
		return out, false
	default:
		if sub, ok := strings.CutPrefix(c.name, "git-"); ok { // git's own programs
			inner := *c.Call
			inner.Args = append([]shell.Word{{Text: "git"}, {Text: sub}}, c.Args[1:]...)
			return s.sh.Exec(&inner), true
		}
		if lang, ok := languageOf(c.name); ok {
			return s.interpret(c, lang), true
		}
		s.standIn(c)
		return out, s.windowsCommand(c)
	}
	return out, true
}

func (s *script) rm(c command) {
	line := cmdline.Syntax{}.Parse(c.args)
	if line.Has("--help", "--version") {
		return
	}
	recursive := line.Has("-r", "-R", "--recursive")
	operands := c.operands(line)
	for _, w := range operands {
		// An unquoted variable before other operands may hold flags.
		s.remove(c.Call, w, recursive || len(operands) > 1 && operands[0].Text == shell.Hole && operands[0].Files == nil)
	}
}

func (s *script) mkdir(c command) {
	for _, w := range c.operands(cmdline.Syntax{Values: "-m --mode"}.Parse(c.args)) {
		t := s.placeFrom(c.State.Dirs[0], w, c.Remote)
		if !t.unknown && !t.remote {
			s.overlay.dirs = append(s.overlay.dirs, t.path)
			s.emit(s.fileEffect(policy.Write, t, false))
		}
	}
}

// mktemp returns a path that is the action's own.
func (s *script) mktemp(c command) shell.Word {
	s.overlay.temps++
	name := "/tmp/mktemp." + strconv.Itoa(s.overlay.temps)
	if !c.Remote {
		s.overlay.dirs = append(s.overlay.dirs, name)
	}
	return shell.Literal(name + "\n")
}

func (s *script) cat(c command) shell.Word {
	operands := c.operands(cmdline.Syntax{}.Parse(c.args))
	if len(operands) == 0 {
		return c.Input()
	}
	for i, w := range operands {
		operands[i] = s.read(c.Call, w, false)
	}
	if c.Terminal {
		for i := range operands {
			operands[i].Text = shell.Hole
		}
	}
	return shell.Join(operands, "")
}

func (s *script) runEnv(c command) shell.Word {
	line := cmdline.Syntax{Values: "-u -C -S -P --unset --chdir --split-string", StopAt: 1}.Parse(c.args)
	inner := *c.Call
	inner.Args = c.operands(line)
	if len(inner.Args) > 0 && inner.Args[0].Text == "-" {
		inner.Args = inner.Args[1:]
	}
	for _, f := range line.Flags {
		switch f.Name {
		case "-i", "--ignore-environment":
			inner.State.ClearEnvironment()
		case "-u", "--unset":
			inner.State.Set(f.Value, shell.Word{})
		}
	}
	if f, ok := line.Last("-C", "--chdir"); ok {
		inner.State.Chdir(c.value(f))
	}
	if f, ok := line.Last("-S", "--split-string"); ok {
		return s.sh.Script(&inner, "env "+f.Value+` "$@"`, append([]shell.Word{{Text: "env"}}, inner.Args...))
	}
	return s.wrapped(c.Call, &inner)
}

// wrapped runs the command inside a wrapper, after any NAME=value words.
func (s *script) wrapped(outer, inner *shell.Call) shell.Word {
	for len(inner.Args) > 0 && s.sh.Assign(inner, inner.Args[0]) {
		inner.Args = inner.Args[1:]
	}
	if len(inner.Args) == 0 {
		return s.environment()
	}
	out := s.sh.Exec(inner)
	outer.State.Done = inner.State.Done
	if name := outer.Args[0].Text; name == "builtin" || name == "command" {
		outer.State = inner.State
	}
	return out
}

// wholeEnvironment is what env prints. Looking at it is everyday work; sending it out is not.
var wholeEnvironment = shell.Word{Text: shell.Hole, Taint: shell.Taint{Secret: "the environment", Variable: true}}

func (s *script) environment() shell.Word {
	if s.sourced != "" {
		return shell.Unknown(shell.Taint{Secret: s.short(s.sourced)})
	}
	return wholeEnvironment
}

func (s *script) printenv(c command) shell.Word {
	if len(c.args) == 0 {
		return s.environment()
	}
	var taint shell.Taint
	for _, name := range c.args {
		taint = taint.With(s.Getenv(c.Call, name).Taint)
	}
	return shell.Unknown(taint)
}

// otherLanguage reads the commands that a program in a language with no reader
// of its own plainly hands to a shell.
func (s *script) otherLanguage(c command) {
	code := shell.Join(c.Args[1:], "\n")
	if !strings.HasSuffix(c.name, "awk") && (len(c.args) == 0 || c.args[0] == "-") {
		code = c.Input()
	}
	s.execute(code, c.name)
	for _, opening := range []string{`system("`, `os.execute("`, `popen("`, `do shell script "`} {
		pieces := strings.Split(code.Text, opening)
		for _, piece := range pieces[1:] {
			text, after, _ := strings.Cut(piece, `"`)
			if after = strings.TrimSpace(after); after != "" && after[0] != ')' {
				text += shell.Hole
			}
			s.sh.Script(c.Call, text, nil)
		}
	}
}

// seeksSecrets reports whether grep's arguments pick out the variables that hold secrets.
func seeksSecrets(args []string) bool {
	return !cmdline.Syntax{}.Parse(args).Has("-v", "-o") && slices.ContainsFunc(args, func(arg string) bool {
		return cmdline.AnyWildcard([]string{"*token*", "*secret*", "*passw*", "*api*key*", "*access_key*"}, arg)
	})
}
