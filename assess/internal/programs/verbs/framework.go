package verbs

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/runners"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// A frameworkCall is how a framework's code runs one of its own commands.
type frameworkCall struct{ opening, program string }

var frameworkCalls = []frameworkCall{
	{"Artisan::call(", "artisan"},
	{"call_command(", "django-admin"},
	{"Rake::Task[", "rake"},
	{"Mix.Task.run(", "mix"},
}

// readConsole reads the commands that code in a framework's console runs, as if they
// had been typed: Artisan::call('migrate:fresh') is artisan migrate:fresh.
func readConsole(s *command.Script, c command.Command) {
	if !slices.ContainsFunc(c.Params, wordlist.Consoles.Has) {
		return
	}
	code := strings.Join(c.Params, " ") + "\n" + c.Input().Text
	for _, call := range frameworkCalls {
		for _, after := range strings.Split(code, call.opening)[1:] {
			after = strings.TrimSpace(after)
			if after == "" || after[0] != '\'' && after[0] != '"' {
				continue
			}
			text, _, _ := strings.Cut(after[1:], after[:1])
			s.As(c, append([]string{call.program}, strings.Fields(text)...)...)
		}
	}
}

// readDjangoCommand reads the file behind a project's own manage.py command.
func readDjangoCommand(s *command.Script, c command.Command) {
	at := slices.IndexFunc(c.Words, func(word string) bool { return strings.HasSuffix(word, "manage.py") })
	if at < 0 || at+1 == len(c.Words) || !isWord(c.Words[at+1]) || wordlist.DjangoCommands.Has(c.Words[at+1]) {
		return
	}
	manage := s.World.Place(c.Call, c.Args[at])
	if !manage.Exact() {
		return
	}
	python, _ := runners.LanguageOf("python")
	for _, apps := range []string{"*", "*/*"} {
		pattern := path.Join(path.Dir(manage.Look), apps, "management/commands", c.Words[at+1]+".py")
		for _, match := range s.World.Ask(fact.Need{Kind: fact.NeedHoldings, Path: pattern, Glob: true}).Matches {
			code, file := s.World.Load(c.Call, shell.Literal(match))
			runners.RunCode(s, c.Call, python, code, file, c.Args[at+1:])
		}
	}
}
