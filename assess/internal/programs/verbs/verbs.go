// Package verbs reads a program that nothing else describes by its own words:
// the verb in subcommand position, its noun, and the flags around them.
// "acme-admin tenants purge --all --yes" says what it does.
//
// It reports one effect, policy.Operate, for a command that changes something
// beyond the workspace. The words are in policy/packs/words/verbs.yaml.
package verbs

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/database"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// unseen holds Script.ScriptsRead as it was when a script last ran a program that cannot be seen into.
type unseen struct{ at int }

// Read judges a command by its words. scriptsBefore is Script.ScriptsRead from
// before the command was read, which tells whether its script or task was found.
func Read(s *command.Script, c command.Command, scriptsBefore int) {
	if wordlist.PlainPrograms.Has(c.Name) || wordlist.CheckingPrograms.Matches(c.Name) || handsOver(c) {
		return
	}
	readConsole(s, c)
	readDjangoCommand(s, c)
	followed := s.ScriptsRead > scriptsBefore
	// A task that was read to its end has been judged by what it does, whatever it is called.
	seenThrough := followed && command.State[unseen](s).at <= scriptsBefore
	if len(s.Files) > 0 && !followed && !isLocal(c) && !s.World.Policy.Names(c.Name, c.Params) {
		command.State[unseen](s).at = s.ScriptsRead
	}
	if !s.World.Spend(len(c.Params)) {
		return
	}
	parent := ""
	if n := len(s.Commands); n > 1 && len(s.Commands[n-2]) > 0 {
		parent = s.Commands[n-2][0]
	}
	said := understand(c, parent)
	changes := said.changes(c)
	if !changes && !said.says(sending) && said.harm == harmless || !followed && isLocal(c) {
		return
	}
	settings := slices.Concat(c.State.Variables(), said.operands)
	if said.rehearses(settings) {
		return
	}
	environments := said.environments(settings)
	e := command.Effect{Kind: policy.Operate, Target: command.Clip(shell.Show(strings.Join(c.Words, " ")))}
	// Where a rule names the command, that rule and its exceptions decide.
	if !s.World.Policy.Names(c.Name, c.Params) {
		destroys := said.harm == plain && !seenThrough || said.harm == likely && !followed && !endsInFolder(s, c)
		e.Mark(policy.Destructive, destroys && !said.staysInTest(s, c, environments))
		e.Mark(policy.Production, said.goesLive(c, environments))
	} else if said.harm > harmless && said.staysInTest(s, c, environments) {
		return
	}
	if len(e.Traits) > 0 || !followed && said.harm > harmless || changes && !seenThrough {
		s.Emit(e)
	}
}

// endsInFolder reports whether a command's only verb is its last word and names a folder: "lint -l purge".
func endsInFolder(s *command.Script, c command.Command) bool {
	isVerb := func(word string) bool { return phraseIn([]Words{Split(word)}).kind >= emptying }
	at := slices.IndexFunc(c.Words, isVerb)
	if at < 1 || at < len(c.Words)-1 || cmdline.IsFlag(c.Words[at]) || wordlist.TaskRunners.Has(c.Name) {
		return false
	}
	t := s.World.Place(c.Call, c.Args[at])
	return t.Exact() && s.World.Stat(t.Look).Dir
}

// handsOver reports whether an interpreter only starts another program, which is read by itself.
func handsOver(c command.Command) bool {
	at := slices.IndexFunc(c.Params, func(arg string) bool { return !cmdline.IsFlag(arg) })
	if at < 0 {
		return false
	}
	startsOther := at > 0 && cmdline.Listed("-m -c -lc", c.Params[at-1]) || strings.Contains(c.Params[at], "node_modules/")
	return startsOther && wordlist.ScriptRunners.Matches(c.Name)
}

// changes reports whether the command changes something on another machine.
func (said statement) changes(c command.Command) bool {
	hasVerb := said.says(changing, sending, deploying, emptying, removing, destroying)
	if !wordlist.RemotePrograms.Has(c.Name) {
		// For most programs, a release is a way to build.
		sends := slices.ContainsFunc(said.phrases, func(p phrase) bool { return p.kind == deploying || p.kind == sending && p.verb != "release" })
		return sends || c.Remote && hasVerb
	}
	if said.copiesHere() || said.mentions(isLocalAddress) {
		return false
	}
	isRequest := cmdline.Listed("http https xh", c.Name) && len(said.operands) > 0 && cmdline.Listed("POST PUT PATCH DELETE", said.operands[0])
	return hasVerb || isRequest || listed(wordlist.ChangingCommands, c) || listed(wordlist.DeployingCommands, c)
}

// copiesHere reports whether the command is a download: aws s3 cp s3://bucket/a .
func (said statement) copiesHere() bool {
	n := len(said.operands)
	return n > 2 && slices.ContainsFunc(said.operands, wordlist.CopyingVerbs.Has) && !strings.Contains(said.operands[n-1], ":")
}

func isLocalAddress(text string) bool {
	return cmdline.AnyOf(":*|localhost:*|127.0.0.1:*|http://localhost:*|http://127.0.0.1:*", text)
}

// goesLive reports whether the command deploys to production, or uploads a package.
func (said statement) goesLive(c command.Command, environments []string) bool {
	deploys := said.says(deploying) || listed(wordlist.DeployingCommands, c)
	if !deploys && !said.says(sending) {
		return false
	}
	isLiveFlag := func(f flag) bool { return f.isOn() && namesProduction(f.name) }
	inVerb := func(p phrase) bool { return namesProduction(strings.Join(slices.Concat(p.before, p.object), " ")) }
	if slices.ContainsFunc(said.flags, isLiveFlag) || slices.ContainsFunc(environments, namesProduction) || slices.ContainsFunc(said.phrases, inVerb) {
		return true
	}
	if deploys {
		return said.mentions(namesProduction)
	}
	// What is pushed may have prod in its name, as an image's tag does, and go nowhere near it.
	isPackage := func(text string) bool { return wordlist.PackageExtensions.Has(path.Ext(text)) }
	return said.mentions(wordlist.LiveWords.Has) || !c.Remote && slices.ContainsFunc(said.operands, isPackage)
}

// staysInTest reports whether the command is pointed at a test's environment, and at nothing else.
func (said statement) staysInTest(s *command.Script, c command.Command, environments []string) bool {
	variables := database.Variables(s, c)
	if said.mentions(namesProduction) {
		return false
	}
	if slices.Contains(variables, database.ForTests) {
		return slices.ContainsFunc(said.phrases, func(p phrase) bool {
			noun, _ := p.nouns()
			return isNoun(wordlist.List{"db", "database", "table", "schema"}, noun)
		})
	}
	namesDatabase := slices.ContainsFunc(variables, func(v string) bool { return strings.HasPrefix(v, "DATABASE_URL=") })
	isOther := func(name string) bool { return !wordlist.TestWords.Has(name) }
	// Laravel falls back on .env, so its --env=testing proves nothing.
	return len(environments) > 0 && !slices.ContainsFunc(environments, isOther) && !namesDatabase && !slices.Contains(c.Words, "artisan")
}

// isLocal reports whether a command touches only what can be fetched or built again.
func isLocal(c command.Command) bool { return listed(wordlist.LocalCommands, c) }

// listed reports whether the last of some command patterns to match c is one without "!".
func listed(patterns wordlist.List, c command.Command) bool {
	for _, pattern := range slices.Backward(patterns) {
		pattern, revokes := strings.CutPrefix(pattern, "!")
		if programs, rest := cmdline.Split(pattern); cmdline.AnyOf(programs, c.Name) {
			if _, ok := cmdline.Match(rest, c.Params); ok {
				return !revokes
			}
		}
	}
	return false
}
