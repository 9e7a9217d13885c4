package database

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/lang/sql"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// CreateDatabase reads createdb, and psql if it is given only that statement. Both fail if the database is there.
func CreateDatabase(s *command.Script, c command.Command) {
	if name, ok := onServer(c, "create"); ok {
		s.Create(c.Call, name, true)
	}
}

// dropsOwn reports whether dropdb, or psql, drops only a database that the session made.
func dropsOwn(s *command.Script, c command.Command) bool {
	name, ok := onServer(c, "drop")
	return ok && s.Destroy(c.Call, name)
}

// onServer names the database that c creates or drops, as verb says, with all that picks its server.
func onServer(c command.Command, verb string) (name string, ok bool) {
	line := cmdline.Syntax{Values: postgresValues + " -O -E -D -l --owner --encoding --template --tablespace --locale"}.Parse(c.Params)
	switch {
	case line.Has("--maintenance-db", "--help", "-?", "--version", "-V") || slices.ContainsFunc(c.Params, isConnectionString):
	case c.Name == "psql":
		if texts := c.Values(line, "-c", "--command"); len(texts) == 1 && !line.Has("-f", "--file", "-l") {
			name = soleObject(texts[0].Text, verb)
		}
	case c.Name == verb+"db" && len(line.Operands) == 1:
		name = c.Params[line.Operands[0]]
	}
	if name == "" {
		return "", false
	}
	host, _ := line.Last("-h", "--host")
	port, _ := line.Last("-p", "--port")
	parts := []string{"database", name, host.Value, port.Value}
	for _, variable := range []string{"PGHOST", "PGHOSTADDR", "PGPORT", "PGSERVICE"} {
		parts = append(parts, valueOf(c.State.Variables(), variable))
	}
	return strings.TrimSpace(strings.Join(parts, " ")), true
}

// soleObject returns NAME if text is just "CREATE DATABASE NAME", or "DROP DATABASE [IF EXISTS] NAME".
func soleObject(text, verb string) string {
	statement := strings.Join(strings.Fields(strings.TrimRight(strings.ToLower(text), "; \n")), " ")
	name, ok := strings.CutPrefix(statement, verb+" database ")
	if name = strings.TrimPrefix(name, "if exists "); !ok || strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return ""
	}
	return name
}

// staysInOwnFile reports whether text would destroy data only in a database file that is the session's own, and kept.
func staysInOwnFile(s *command.Script, c command.Command, text string) bool {
	if !cmdline.Listed("sqlite3 duckdb", c.Name) || slices.ContainsFunc(c.Params, leavesDatabase) || leavesDatabase(text) {
		return false
	}
	line := cmdline.Syntax{Values: fileClientValues}.Parse(c.Params)
	if len(line.Operands) == 0 || len(sql.Scan(text)) == 0 || !s.World.Observed() {
		return false
	}
	t := s.World.Place(c.Call, shell.Literal(c.Params[line.Operands[0]]))
	if o := &s.World.Overlay; !t.Exact() || len(c.State.Dirs) > 1 || len(o.Moves)+len(o.Links) > 0 {
		return false
	}
	f := s.World.Ask(fact.Need{Kind: fact.NeedHoldings, Path: t.Look, Follow: true})
	return f.Failed == "" && len(f.Items) == 1 && f.Items[0].Own && f.Items[0].Kept && s.World.Spares(f.Items, true) == ""
}
