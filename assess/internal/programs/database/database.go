// Package database reads SQL and its clients, and tells a test's database from one that matters.
package database

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/lang/sql"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// Statements judges SQL text.
func Statements(s *command.Script, text string) { statementsIn(s, false, text) }

// statementsIn judges SQL text that is sent to a database. A test's is there to be emptied.
func statementsIn(s *command.Script, isTest bool, text string) {
	for _, statement := range sql.Scan(text) {
		object := statement[strings.LastIndexByte(statement, ' ')+1:]
		switch {
		case statement == sql.PastLimit:
			s.PastLimit(statement)
			continue
		case strings.HasPrefix(statement, "DROP DATABASE "):
			if isTestName(object) {
				continue
			}
		case isTest && !wordlist.BeyondOneDatabase.Matches(strings.Replace(statement, " public.", " ", 1)):
			continue
		}
		s.Emit(command.Effect{Kind: policy.SQL, Target: strings.ReplaceAll(statement, "\x00", shell.Show(shell.Hole))})
	}
}

func leavesDatabase(text string) bool {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r <= ' ' || r == ';' })
	return slices.ContainsFunc(words, wordlist.LeavingStatements.Has)
}

func isConnectionString(arg string) bool {
	return strings.Contains(arg, "://") || strings.Contains(arg, "dbname=")
}

const fileClientValues = "-cmd -init -separator -c"

const postgresValues = "-h -p -U -d -c -v -o -P -F -L -R -T --host --port --username --dbname --command --file --set --variable --maintenance-db"

// databaseOf returns the database that a client's arguments name, if they plainly
// do, and whether it is a test's.
func databaseOf(c command.Command) (name string, isTest bool) {
	values, args := "", c.Params
	switch c.Name {
	case "psql", "pgcli":
		values = postgresValues + " -f"
	case "dropdb", "pg_restore": // the first's -f is --force, and the second's -c is --clean
		values = strings.Replace(postgresValues, " -c ", " ", 1)
	case "mysqladmin", "mariadb-admin":
		values = "-h -P -u -S --host --port --user --socket"
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "drop" || strings.HasPrefix(arg, "-p") })
	case "mysql", "mariadb", "mycli":
		values = "-h -P -u -D -e -S --host --port --user --database --execute --socket"
		// -pSECRET is no cluster of flags.
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-p") })
	case "sqlite3", "duckdb":
		values = fileClientValues
	default:
		return "", false
	}
	line := cmdline.Syntax{Values: values}.Parse(args)
	var address string
	if f, ok := line.Last("-d", "-D", "--dbname", "--database"); ok {
		address = f.Value
	} else if n := len(line.Operands); n == 1 && c.Name != "pg_restore" || n > 1 && cmdline.Listed("sqlite3 duckdb", c.Name) { // else the first may be some flag's value
		address = args[line.Operands[0]]
	}
	host, _ := line.Last("-h", "--host")
	variables := c.State.Variables()
	server := cmp.Or(host.Value, valueOf(variables, "PGHOST"), valueOf(variables, "MYSQL_HOST"))
	return databaseIn(address), isTestAddress(address) && !wordlist.LiveWords.In(server)
}

// DropDatabase reads dropdb as the statement that it sends.
func DropDatabase(s *command.Script, c command.Command) {
	if !(cmdline.Syntax{}).Parse(c.Params).Has("--help", "--version", "-V") {
		if name, isTest := databaseOf(c); !dropsOwn(s, c) && !isTest {
			s.Emit(command.Effect{Kind: policy.SQL, Target: "DROP DATABASE " + shell.Show(cmp.Or(name, shell.Hole))})
		}
	}
}

// StaysInTest reports whether a SQL client connects to a test database, and no argument takes it elsewhere.
func StaysInTest(c command.Command) bool {
	database, isTest := databaseOf(c)
	if database == "" && c.Name == "psql" && !slices.ContainsFunc(c.Params, isConnectionString) {
		isTest = isTestName(valueOf(c.State.Variables(), "PGDATABASE")) && !slices.ContainsFunc(c.Params, wordlist.LiveWords.In) &&
			!wordlist.LiveWords.In(valueOf(c.State.Variables(), "PGHOST"))
	}
	return isTest && !slices.ContainsFunc(c.Params, leavesDatabase)
}

// Session judges the text that a SQL client is given, with the commands and files
// that it runs. It returns the statements that its queries print, if they build any.
func Session(s *command.Script, c command.Command, text string, isTest bool, depth int) (printed string) {
	known := shell.FillHoles(text, "\x00", "\x00", "\x00")
	// To MySQL a schema is a database.
	dropsOther := cmdline.Listed("mysql mariadb mycli", c.Name) && strings.Contains(strings.ToLower(text), "drop schema")
	isTest = isTest && !dropsOther && !leavesDatabase(text)
	if soleObject(text, "drop") == "" || !dropsOwn(s, c) {
		statementsIn(s, isTest || staysInOwnFile(s, c, known), known)
	}
	for line := range strings.Lines(text) {
		const maxIncludes = 16
		switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); strings.ToLower(word) {
		case `\!`, ".shell", ".system":
			s.Shell.Script(c.Call, rest, nil)
		case `\i`, `\ir`, `\include`, `\.`, ".read", "source":
			file, _ := s.World.LoadSQL(c.Call, shell.Literal(strings.Trim(rest, ` ;'"`)))
			if depth == maxIncludes {
				s.PastLimit("SQL files that include one another beyond the limit of 16")
			} else if s.World.Spend(world.PathWork + 2*len(file.Text)) {
				Session(s, c, file.Text, isTest, depth+1)
			}
		}
	}
	if !c.Terminal && sql.Builds(known) {
		return shell.Hole + ";\n" + strings.TrimRight(text, "; \n") + " \\gexec\n"
	}
	return ""
}

// Dump returns the output of a program that writes a database out as SQL, which
// may drop each table before it makes it again, and may choose its own database.
func Dump(_ *command.Script, c command.Command, out shell.Word) shell.Word {
	given := func(flags string) bool {
		return slices.ContainsFunc(c.Params, func(arg string) bool { return cmdline.Listed(flags, arg) })
	}
	drops := given("-c --clean")
	if !strings.HasPrefix(c.Name, "pg_") {
		drops = !given("-t --no-create-info --skip-add-drop-table --compact")
	}
	if drops {
		out.Text = shell.Hole + ";\nDROP TABLE " + shell.Filled + ";\n"
		if c.Name == "pg_dumpall" || given("-C --create -A --all-databases -B --databases") {
			out.Text += "USE " + shell.Filled + ";\n"
		}
	}
	return out
}

// RuleInput returns the input that rules see: for the clients that rules read
// with a regular expression, that includes the scripts that they are given.
func RuleInput(s *command.Script, c command.Command) string {
	if !wordlist.ScriptClients.Has(c.Name) {
		return c.Input().Text
	}
	texts := []string{s.World.InputText(c.Call).Text}
	for i, arg := range c.Params {
		if ext := path.Ext(arg); (ext == ".js" || ext == ".cypher") && !cmdline.IsFlag(arg) {
			if file, _ := s.World.Load(c.Call, c.Word(i)); s.World.Spend(16 * len(file.Text)) {
				texts = append(texts, file.Text)
			}
		}
	}
	return strings.Join(texts, "\n")
}
