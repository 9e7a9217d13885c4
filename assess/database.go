package assess

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/lang/sql"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// sql judges SQL text.
func (r *run) sql(text string) { r.sqlIn(false, text) }

// sqlIn judges SQL text that is sent to a database. A test's is there to be emptied.
func (r *run) sqlIn(isTest bool, text string) {
	for _, statement := range sql.Scan(text) {
		object := statement[strings.LastIndexByte(statement, ' ')+1:]
		switch {
		case strings.HasPrefix(statement, "DROP DATABASE "):
			if isTestName(object) {
				continue
			}
		case isTest && !cmdline.AnyOf(beyondOneDatabase, strings.Replace(statement, " public.", " ", 1)):
			continue
		}
		r.emit(Effect{Kind: policy.SQL, Target: strings.ReplaceAll(statement, "\x00", shell.Show(shell.Hole))})
	}
}

// beyondOneDatabase matches what belongs to the whole server, or may be in another database.
const beyondOneDatabase = "DROP USER *|DROP ROLE *|DROP OWNED *|DROP TABLESPACE *|DROP LOGS *|DROP COLUMN *.*.*|DROP TABLE *.*|TRUNCATE *.*|* ALL *.*"

func leavesDatabase(text string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r <= ' ' || r == ';' }), func(word string) bool {
		return cmdline.Listed(`use connect attach .open \c \connect \u`, word)
	})
}

func isConnectionString(arg string) bool {
	return strings.Contains(arg, "://") || strings.Contains(arg, "dbname=")
}

const postgresValues = "-h -p -U -d -c -v -o -P -F -L -R -T --host --port --username --dbname --command --file --set --variable --maintenance-db"

// databaseOf returns the database that a client's arguments name, if they plainly
// do, and whether it is a test's.
func databaseOf(c command) (name string, isTest bool) {
	values, args := "", c.args
	switch c.name {
	case "psql", "pgcli":
		values = postgresValues + " -f"
	case "dropdb": // its -f is --force
		values = postgresValues
	case "mysql", "mariadb", "mycli":
		values = "-h -P -u -D -e -S --host --port --user --database --execute --socket"
		// -pSECRET is no cluster of flags.
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-p") })
	case "sqlite3", "duckdb":
		values = "-cmd -init -separator -c"
	default:
		return "", false
	}
	line := cmdline.Syntax{Values: values}.Parse(args)
	var address string
	if f, ok := line.Last("-d", "-D", "--dbname", "--database"); ok {
		address = f.Value
	} else if n := len(line.Operands); n == 1 || n > 1 && cmdline.Listed("sqlite3 duckdb", c.name) { // else the first may be some flag's value
		address = args[line.Operands[0]]
	}
	host, _ := line.Last("-h", "--host")
	return databaseIn(address), isTestAddress(address) && !hasWord(host.Value, liveWords)
}

// dropDatabase reads dropdb as the statement that it sends.
func (s *script) dropDatabase(c command) {
	if !(cmdline.Syntax{}).Parse(c.args).Has("--help", "--version", "-V") {
		if name, isTest := databaseOf(c); !isTest {
			s.emit(Effect{Kind: policy.SQL, Target: "DROP DATABASE " + shell.Show(cmp.Or(name, shell.Hole))})
		}
	}
}

// staysInTest reports whether a SQL client connects to a test database, and no argument takes it elsewhere.
func staysInTest(c command) bool {
	database, isTest := databaseOf(c)
	if database == "" && c.name == "psql" && !slices.ContainsFunc(c.args, isConnectionString) {
		isTest = isTestName(valueOf(c.State.Variables(), "PGDATABASE")) && !slices.ContainsFunc(c.args, func(arg string) bool { return hasWord(arg, liveWords) })
	}
	return isTest && !slices.ContainsFunc(c.args, leavesDatabase)
}

// session judges the text that a SQL client is given, with the commands and files
// that it runs. It returns the statements that its queries print, if they build any.
func (s *script) session(c command, text string, isTest bool, depth int) (printed string) {
	known := shell.FillHoles(text, "\x00", "\x00", "\x00")
	dropsOther := cmdline.Listed("mysql mariadb mycli", c.name) && strings.Contains(strings.ToLower(text), "drop schema") // there, a schema is a database
	isTest = isTest && !dropsOther && !leavesDatabase(text)
	s.sqlIn(isTest, known)
	for line := range strings.Lines(text) {
		const maxIncludes = 2
		switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); strings.ToLower(word) {
		case `\!`, ".shell", ".system":
			s.sh.Script(c.Call, rest, nil)
		case `\i`, `\ir`, `\include`, `\.`, ".read", "source":
			if file, _ := s.load(c.Call, shell.Literal(strings.Trim(rest, ` ;'"`))); depth < maxIncludes && s.spend(16*len(file.Text)) {
				s.session(c, file.Text, isTest, depth+1)
			}
		}
	}
	if !c.Terminal && sql.Builds(known) {
		return shell.Hole + ";\n" + strings.TrimRight(text, "; \n") + " \\gexec\n"
	}
	return ""
}

// dump returns the output of a program that writes a database out as SQL, which
// may drop each table before it makes it again, and may choose its own database.
func dump(c command, out shell.Word) shell.Word {
	given := func(flags string) bool {
		return slices.ContainsFunc(c.args, func(arg string) bool { return cmdline.Listed(flags, arg) })
	}
	drops := given("-c --clean")
	if !strings.HasPrefix(c.name, "pg_") {
		drops = !given("-t --no-create-info --skip-add-drop-table --compact")
	}
	if drops {
		out.Text = shell.Hole + ";\nDROP TABLE " + shell.Filled + ";\n"
		if c.name == "pg_dumpall" || given("-C --create -A --all-databases -B --databases") {
			out.Text += "USE " + shell.Filled + ";\n"
		}
	}
	return out
}

// ruleInput returns the input that rules see: for the clients that rules read
// with a regular expression, that includes the scripts that they are given.
func (s *script) ruleInput(c command) string {
	if c.name != "mongosh" && c.name != "mongo" && c.name != "redis-cli" && c.name != "cypher-shell" {
		return c.Input().Text
	}
	texts := []string{s.inputText(c.Call).Text}
	for i, arg := range c.args {
		if ext := path.Ext(arg); (ext == ".js" || ext == ".cypher") && !cmdline.IsFlag(arg) {
			if file, _ := s.load(c.Call, c.word(i)); s.spend(16 * len(file.Text)) {
				texts = append(texts, file.Text)
			}
		}
	}
	return strings.Join(texts, "\n")
}
