package database

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// ForTests is the word that Variables adds for a command that is pointed at a test's database.
const ForTests = "test-database"

// isTestName recognises app_test, test_app, app_test_3, app_testing and test.db, but not
// latest, prod_test_copy, shop_test_orders or covid_testing. Nor test alone: that is MySQL's and MongoDB's default
// database, where real data lands when nobody names another.
func isTestName(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	// What is left without the words that any project's test database may have, and a worker's number (gw0).
	own := slices.DeleteFunc(words, func(word string) bool { return wordlist.TestOwners.Has(word) || word == "gw" })
	isAtEdge := len(own) > 0 && (cmdline.Listed("test testdb", own[0]) || cmdline.Listed("test testdb", own[len(own)-1]))
	return mentionsTest(name) && (isAtEdge || len(own) == 1)
}

// mentionsTest is enough for a name that the project's own test settings give.
func mentionsTest(name string) bool {
	return name != "test" && shell.Known(name) && !strings.Contains(name, "\x00") &&
		wordlist.TestWords.In(name) && !wordlist.LiveWords.In(name) && !wordlist.TestDataWords.In(name)
}

// isTestAddress is isTestName for a name, a path or a URL.
func isTestAddress(address string) bool {
	return isTestName(databaseIn(address)) && (!strings.Contains(address, "://") || !wordlist.LiveWords.In(address))
}

// databaseIn returns the name at the end of an address or a path.
func databaseIn(address string) string {
	address, _, _ = strings.Cut(address, "?")
	if _, rest, ok := strings.Cut(address, "://"); ok && !strings.Contains(rest, "/") || strings.Contains(address, "=") {
		return ""
	}
	return address[strings.LastIndexAny(address, "/:")+1:]
}

// Variables returns what a rule's unless sees of a command's environment. The word
// test-database is among them if they point the command at one.
func Variables(s *command.Script, c command.Command) []string {
	set := c.State.Variables()
	address := valueOf(set, "DATABASE_URL")
	if address == "" && s.Sourced != "" && !c.Remote {
		// The file may not export it, so it can only count against the command.
		if named := s.World.Settings(c.Call, shell.Literal(s.Sourced))["DATABASE_URL"]; named != "" && !isTestAddress(named) {
			set = append(set, "DATABASE_URL="+shell.Hole)
		}
	}
	isTest := isTestAddress(address) || address == ":memory:" || isAbsentFile(s, c, address)
	if slices.ContainsFunc(c.Words, func(word string) bool { return path.Base(word) == "artisan" }) {
		name := laravelDatabase(s, c, set)
		isTest = mentionsTest(databaseIn(name)) || name == ":memory:"
	} else if wordlist.OwnAddressPrograms.Has(c.Name) {
		_, isTest = databaseOf(c)
	}
	if isTest {
		set = append(set, ForTests)
	}
	return set
}

// isAbsentFile reports whether an address is that of a SQLite file that is not there
// yet. Prisma starts from its schema's folder, so the usual one is looked in too.
func isAbsentFile(s *command.Script, c command.Command, address string) bool {
	file, ok := strings.CutPrefix(address, "file:")
	if !ok || strings.ContainsAny(file, "?%") || slices.ContainsFunc(c.Params, func(arg string) bool { return cmdline.AnyOf("--schema*|--config*", arg) }) {
		return false
	}
	for _, name := range []string{file, shell.Resolve("prisma", file), shell.Resolve("prisma/schema", file)} {
		t := s.World.Place(c.Call, shell.Literal(name))
		if !t.Exact() || s.World.Overlay.File(t.Path) != nil || !s.World.Stat(t.Look).Missing {
			return false
		}
	}
	return true
}

// laravelDatabase returns the database that artisan would use, if that is not the
// one in .env. Given --env=testing and no .env.testing, it falls back on .env.
func laravelDatabase(s *command.Script, c command.Command, set []string) string {
	flag, _ := cmdline.Syntax{Values: "--env"}.Parse(c.Params).Last("--env")
	name := valueOf(set, "DB_DATABASE")
	if env := cmp.Or(flag.Value, valueOf(set, "APP_ENV")); name == "" && env != "" {
		return s.World.Settings(c.Call, shell.Literal(".env."+env))["DB_DATABASE"]
	}
	return name
}

func valueOf(set []string, name string) string {
	for _, variable := range set {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// PassVariables gives a wrapped command the variables that the wrapper's flags set,
// and the address of a test database from a file, which replaces none that is set.
func PassVariables(s *command.Script, c command.Command, line cmdline.Line, inner *shell.Call) {
	for _, f := range line.Flags {
		if !cmdline.Listed("-e -f --env --env-file --file", f.Name) || s.Shell.Assign(inner, c.Value(f)) || !mentionsTest(path.Base(f.Value)) {
			continue
		}
		address := s.World.Settings(c.Call, c.Value(f))["DATABASE_URL"]
		if isTestAddress(address) && valueOf(inner.State.Variables(), "DATABASE_URL") == "" {
			inner.State.Set("DATABASE_URL", shell.Literal(databaseIn(address)))
		}
	}
}
