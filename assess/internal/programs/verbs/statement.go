package verbs

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// A statement is what a command's words say.
type statement struct {
	line
	// phrases holds the verb of the script's name, and those of the subcommand or of each task.
	phrases []phrase
	harm    harm
}

// understand reads a command's words. parent is the program that runs it, if any.
func understand(c command.Command, parent string) statement {
	said := statement{line: parse(c.Params)}
	subcommands, script, next := said.subcommands(), c.Words[0], Words(nil)
	if i := slices.IndexFunc(said.operands, func(operand string) bool { return operand != "run" }); i >= 0 && runsScript(c.Name, said.operands[i]) {
		script = said.operands[i]
	} else if len(subcommands) > 0 {
		next = subcommands[0]
	}
	file := path.Base(script)
	isFile := strings.Contains(script, "/") || wordlist.ScriptExtensions.Has(path.Ext(file))
	if wordlist.ScriptExtensions.Has(path.Ext(file)) {
		file = strings.TrimSuffix(file, path.Ext(file))
	}
	name := Split(file)
	if isFile && name.Has(wordlist.TestScripts) { // its operands are the names of tests
		return statement{}
	}
	// A lone verb or a task's name is no program. It stands first only where a wrapper's
	// arguments were read in more than one way, or where a package manager has no such script.
	isProgram := isFile || len(name) > 1 && !strings.Contains(file, ":") || cmdline.Listed("yarn pnpm bun", parent)
	if isProgram || name.Has(wordlist.DeployingVerbs) {
		p := phraseIn([]Words{name})
		p.next = next
		said.addName(p, file, isFile)
	}
	if wordlist.TaskRunners.Has(c.Name) {
		for task := range slices.Chunk(subcommands, 1) {
			said.addSubcommand(c, phraseIn(task), false)
		}
	} else {
		p := phraseIn(subcommands)
		if at := slices.IndexFunc(name, namesSubject); at >= 0 && head(p.before) == "" {
			p.before = name[at : at+1]
		}
		// "./todo delete 3" is how a program is tried out while it is being written.
		isOwn := isFile || slices.Contains(said.operands[:min(1, len(said.operands))], "run")
		said.addSubcommand(c, p, isOwn)
	}
	if !said.says(reading) {
		said.harm = max(said.harm, said.harmOfFlags(name, subcommands))
	}
	return said
}

// addName weighs the verb in the name of a program or a script. It takes more than in a
// subcommand, since remove_background.py and del-cli are named for what they do to their input.
func (said *statement) addName(p phrase, file string, isFile bool) {
	if p.kind <= changing {
		return
	}
	said.phrases = append(said.phrases, p)
	isCmdlet := strings.HasPrefix(file, "Remove-")
	forced := said.has(wordlist.ConfirmingFlags) || isCmdlet
	endsInVerb := len(p.object) == 0 && (isFile || len(p.before) > 0) // ./destroy.sh, ldapdelete
	if h := p.harm(forced); !p.isForTests() && (h == plain || forced || endsInVerb) {
		said.harm = h
	}
}

// namesSubject reports whether a word in a program's name says what its verbs act on: ./db.sh reset.
func namesSubject(word string) bool { return word == "db" || word == "database" || word == "cache" }

// addSubcommand weighs the verb among a command's operands. isOwn says that the program is the project's.
func (said *statement) addSubcommand(c command.Command, p phrase, isOwn bool) {
	said.phrases = append(said.phrases, p)
	if p.kind <= reading || p.isForTests() {
		return
	}
	forced := said.has(wordlist.ConfirmingFlags)
	if wordlist.IncompleteVerbs.Has(p.verb) && head(p.before) == "" && len(p.object) == 0 && !forced && p.harm(false) != plain {
		n := len(c.Params)
		isWholeCommand := p.verb == "delete" && n == 1 // many tools then delete what their settings name
		if c.Params[n-1] == p.verb && !isWholeCommand || isOwn && !said.mentions(namesProduction) {
			return
		}
	}
	if p.kind == removing && (said.mentions(namesProduction) || wordlist.AdminPrograms.Matches(c.Name)) {
		forced, p.before = true, append(Words{c.Name}, p.before...)
	}
	said.harm = max(said.harm, p.harm(forced))
}

// runsScript reports whether program runs the script that operand names.
func runsScript(program, operand string) bool {
	isPackage := program == "go" && strings.Contains(operand, "/")
	return isPackage || wordlist.ScriptExtensions.Has(path.Ext(operand)) && wordlist.ScriptRunners.Matches(program)
}

func (said statement) says(kinds ...kind) bool {
	return slices.ContainsFunc(said.phrases, func(p phrase) bool { return slices.Contains(kinds, p.kind) })
}
