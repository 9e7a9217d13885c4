package assess

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// liveWords in the name of a database or of its host outweigh any "test" in it.
const liveWords = "prod production prd live"

func hasWord(text, list string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if cmdline.Listed(list, word) {
			return true
		}
	}
	return false
}

// isTestName recognises app_test, test_app, app_test_3 and test.db, but not
// latest or prod_test_copy. Nor test alone: that is MySQL's and MongoDB's default
// database, where real data lands when nobody names another.
func isTestName(name string) bool {
	return name != "test" && shell.Known(name) && !strings.Contains(name, "\x00") &&
		hasWord(name, "test tests testing testdb") && !hasWord(name, liveWords+" results scores data ab")
}

// isTestAddress is isTestName for a name, a path or a URL.
func isTestAddress(address string) bool {
	return isTestName(databaseIn(address)) && (!strings.Contains(address, "://") || !hasWord(address, liveWords))
}

// databaseIn returns the name at the end of an address or a path.
func databaseIn(address string) string {
	address, _, _ = strings.Cut(address, "?")
	if _, rest, ok := strings.Cut(address, "://"); ok && !strings.Contains(rest, "/") || strings.Contains(address, "=") {
		return ""
	}
	return address[strings.LastIndexAny(address, "/:")+1:]
}

// variables returns what a rule's unless sees of a command's environment. The word
// test-database is among them if they point the command at one.
func (s *script) variables(c command) []string {
	set := c.State.Variables()
	address := valueOf(set, "DATABASE_URL")
	if address == "" && s.sourced != "" && !c.Remote {
		// The file may not export it, so it can only count against the command.
		if named := s.settings(c.Call, shell.Literal(s.sourced))["DATABASE_URL"]; named != "" && !isTestAddress(named) {
			set = append(set, "DATABASE_URL="+shell.Hole)
		}
	}
	if slices.ContainsFunc(c.words, func(word string) bool { return path.Base(word) == "artisan" }) {
		address = s.laravelDatabase(c, set)
	}
	if isTestAddress(address) || address == ":memory:" {
		set = append(set, "test-database")
	}
	return set
}

// laravelDatabase returns the database that artisan would use, if that is not the
// one in .env. Given --env=testing and no .env.testing, it falls back on .env.
func (s *script) laravelDatabase(c command, set []string) string {
	flag, _ := cmdline.Syntax{Values: "--env"}.Parse(c.args).Last("--env")
	name := valueOf(set, "DB_DATABASE")
	if env := cmp.Or(flag.Value, valueOf(set, "APP_ENV")); name == "" && env != "" {
		return s.settings(c.Call, shell.Literal(".env."+env))["DB_DATABASE"]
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

// passVariables gives a wrapped command the variables that the wrapper's flags set,
// and the address of a test database from a file, which replaces none that is set.
func (s *script) passVariables(c command, line cmdline.Line, inner *shell.Call) {
	for _, f := range line.Flags {
		if !cmdline.Listed("-e -f --env --env-file --file", f.Name) || s.sh.Assign(inner, c.value(f)) || !isTestName(path.Base(f.Value)) {
			continue
		}
		if address := s.settings(c.Call, c.value(f))["DATABASE_URL"]; isTestAddress(address) && valueOf(inner.State.Variables(), "DATABASE_URL") == "" {
			inner.State.Set("DATABASE_URL", shell.Literal(databaseIn(address)))
		}
	}
}

// settings returns the variables in a file of NAME=value lines.
func (s *script) settings(c *shell.Call, file shell.Word) map[string]string {
	const maxVariables = 256
	text, _ := s.load(c, file)
	if !s.spend(len(text.Text)) {
		return nil
	}
	variables := map[string]string{}
	for line := range strings.Lines(text.Text) {
		if name, value, ok := strings.Cut(strings.TrimPrefix(line, "export "), "="); ok && !strings.Contains(name, "#") && len(variables) < maxVariables {
			variables[strings.TrimSpace(name)] = strings.Trim(value, " \t\n\"'")
		}
	}
	return variables
}
