// Package sql finds the statements in SQL text that destroy data.
//
// The dialect is never known, so text is read as PostgreSQL, MySQL and SQLite
// would each read it, and what any of them would run is reported. A NUL byte
// stands for text that is not known. Time is linear in the text (FuzzScan).
package sql

import (
	"slices"
	"strings"
)

const (
	// maxNesting bounds SQL inside strings inside SQL.
	maxNesting = 4
	// maxEntries bounds the entries for each operation. It is for each, so that
	// many harmless ones cannot push out one that a rule is about.
	maxEntries = 2000
)

// PastLimit is the entry for text that goes beyond a bound.
const PastLimit = "SQL that is nested in strings more than 4 deep, or destroys more than 2,000 things"

// Scan returns one entry for each thing that text destroys, as an operation and
// its object: "DROP TABLE users", "DROP COLUMN users.email", "TRUNCATE users",
// "DELETE ALL users", "UPDATE ALL users", "REPLACE TABLE users". An object that
// is not known is "?". A temporary table that the text created is left out, and
// so is a view, index or routine that it drops and then creates again.
func Scan(text string) []string {
	var entries []string
	dialects := []dialect{postgres, mysql, sqlite}
	if !strings.ContainsAny(text, `\#$[`) && !strings.Contains(text, "/*") && !strings.Contains(text, "--") {
		dialects = dialects[:1]
	}
	listed, pastLimit := map[finding]bool{}, false
	for _, d := range dialects {
		s := scanner{dialect: d}
		s.scan(text)
		for _, f := range s.found {
			if !listed[f] {
				listed[f], entries = true, append(entries, f.operation+" "+f.object)
			}
		}
		pastLimit = pastLimit || s.pastLimit
	}
	if pastLimit {
		entries = append(entries, PastLimit)
	}
	return entries
}

// Builds reports whether text is a query whose rows are statements that destroy something.
func Builds(text string) bool {
	return len(Scan(strings.TrimRight(text, "; \n")+` \gexec`)) > len(Scan(text))
}

type finding struct{ operation, object string }

type scanner struct {
	dialect dialect
	found   []finding
	counts  map[string]int
	// created holds the lower-case names of the tables that the text has made.
	created   map[string]bool
	nesting   int
	pastLimit bool
	// blocks counts the open BEGINs of a routine that is being defined, not run.
	blocks int
	// begun is 1 more than how much had been found when the open transaction began, or 0.
	begun int
}

func (s *scanner) scan(text string) {
	if s.nesting++; s.nesting <= maxNesting {
		s.dialect.statements(text, func(st statement) bool {
			s.statement(st)
			return true
		})
	} else if strings.TrimSpace(text) != "" {
		s.pastLimit = true
	}
	s.nesting--
}

func (s *scanner) add(operation, object string) {
	onTable := !strings.HasPrefix(operation, "DROP ") || operation == "DROP TABLE"
	if onTable && s.created[strings.ToLower(object)] {
		return
	}
	if s.counts[operation] == maxEntries {
		s.pastLimit = true
		return
	}
	if s.counts == nil {
		s.counts = map[string]int{}
	}
	s.counts[operation]++
	s.found = append(s.found, finding{operation, object})
}

func (s *scanner) statement(st statement) {
	switch first := st[0]; {
	case s.blocks > 0:
		s.define(st)
		return
	case first.is("BEGIN START") && (len(st) == 1 || len(st) == 2 && st[1].is("TRANSACTION TRAN WORK")):
		s.begun = len(s.found) + 1
	case first.is("COMMIT END CREATE ALTER"):
		s.begun = 0
	case first.is("ROLLBACK") && len(st) == 1:
		s.rollBack()
	case first.is("GRANT REVOKE DENY SHOW COMMENT"),
		first.is("EXPLAIN DESCRIBE") && !slices.ContainsFunc(st, func(t token) bool { return t.is("ANALYZE ANALYSE") }):
		return
	case st[len(st)-1].is("gexec"):
		s.dynamic(st)
	}
	// Verbs are looked for anywhere, which covers WITH, EXPLAIN ANALYZE, the
	// bodies of blocks, and T-SQL, which needs no semicolons.
	altered, ranStrings := "", false
	for i := 0; i < len(st); i++ {
		t, before := st[i], st.at(i-1)
		if t.kind != word || before.is(".") {
			continue
		}
		switch {
		case t.is("CREATE"):
			if s.create(st, i+1) {
				s.define(st[i:])
				return
			}
		case t.is("ALTER") && st.at(i+1).is("TABLE"):
			altered, _ = st.name(st.skip(i+2, "IF EXISTS ONLY"))
		case t.is("DROP") && altered != "" && !st.at(i+1).is("TABLE DATABASE SCHEMA"):
			s.dropPart(st, i+1, altered)
		case t.is("DROP"):
			s.drop(st, i+1)
		case t.is("TRUNCATE") && altered != "":
			s.add("TRUNCATE", altered)
		case t.is("TRUNCATE") && st.at(i+1).isName() && !st.at(i+1).is("FROM AS") && !before.is("SELECT AS , ="):
			s.each("TRUNCATE", st, st.skip(i+1, "TABLE IF EXISTS ONLY"))
		case t.is("DELETE") && !before.is("ON FOR COMMIT SELECT AS ,"):
			s.delete(st, i)
		case t.is("UPDATE") && !before.is("ON FOR DO KEY"):
			s.update(st, i)
		case t.is("INSERT") && st.at(i+1).is("OVERWRITE"):
			s.each("REPLACE TABLE", st, st.skip(i+2, "TABLE INTO"))
		case t.is("RESET") && st.at(i+1).is("MASTER BINARY"), t.is("PURGE") && st.at(i+1).is("MASTER BINARY"):
			s.add("DROP LOGS", "binary")
		case !ranStrings && (t.is("EXEC EXECUTE PREPARE sp_executesql sp_MSforeachtable dblink_exec") || t.is("DO") && i == 0):
			ranStrings = true
			s.dynamic(st[i:])
		}
	}
}

// rollBack forgets a transaction that only changed rows. Anything else may have
// committed it, as in MySQL.
func (s *scanner) rollBack() {
	if s.begun > 0 && s.begun <= len(s.found) &&
		!slices.ContainsFunc(s.found[s.begun-1:], func(f finding) bool { return !strings.HasSuffix(f.operation, " ALL") }) {
		s.found = s.found[:s.begun-1]
	}
	s.begun = 0
}

// dynamic scans the SQL that a statement builds from its strings.
func (s *scanner) dynamic(st statement) {
	var pieces []string
	for _, t := range st {
		if t.is("USING") {
			break
		}
		if t.kind == literal {
			pieces = append(pieces, t.text)
		}
	}
	s.scan(strings.NewReplacer("%I", "\x00", "%s", "\x00", "?", "\x00").Replace(strings.Join(pieces, "\x00") + " "))
}

// define passes over the body of a routine, in which semicolons end nothing.
func (s *scanner) define(st statement) {
	for i, t := range st {
		switch {
		case t.is("BEGIN"), t.is("CASE") && !st.at(i-1).is("END"):
			s.blocks++
		case t.is("END") && !st.at(i+1).is("IF LOOP WHILE REPEAT") && s.blocks > 0:
			s.blocks--
		}
	}
}

const (
	modifiers = "OR REPLACE ALTER TEMP TEMPORARY GLOBAL LOCAL UNLOGGED UNIQUE MATERIALIZED FOREIGN EXTERNAL VIRTUAL PLUGGABLE"
	routines  = "FUNCTION PROCEDURE PROC TRIGGER RULE POLICY EVENT"
	// definitions hold no data of their own.
	definitions = routines + " VIEW INDEX"
	holders     = "TABLE TABLES DATABASE SCHEMA KEYSPACE TABLESPACE CATALOG OWNED USER ROLE LOGIN SEQUENCE TYPE DOMAIN EXTENSION " +
		"PUBLICATION SUBSCRIPTION STAGE STREAM WAREHOUSE DICTIONARY MEASUREMENT SERIES COLLECTION"
)

// create notes what CREATE makes, and reports whether that is a routine.
func (s *scanner) create(st statement, i int) bool {
	at := st.skip(i, modifiers)
	what := st.at(at)
	name, _ := st.name(st.skip(at+1, "CONCURRENTLY IF NOT EXISTS"))
	switch {
	case what.is("TABLE DATABASE SCHEMA") && st.at(i+1).is("REPLACE") && !st.at(i+2).is("TEMP TEMPORARY"):
		s.add("REPLACE "+strings.ToUpper(what.text), name)
	case what.is("TABLE") && st.at(at-1).is("TEMP TEMPORARY"):
		// Only a temporary table is surely new: after a CREATE that fails because
		// the table exists, most clients carry on.
		if s.created == nil {
			s.created = map[string]bool{}
		}
		s.created[strings.ToLower(name)] = !strings.Contains(name, unknownName)
	case what.is(definitions):
		s.found = slices.DeleteFunc(s.found, func(f finding) bool {
			return strings.EqualFold(f.object, name) && strings.EqualFold(f.operation[len("DROP "):], what.text)
		})
	}
	return what.is(routines + " DEFINER")
}

func (s *scanner) drop(st statement, i int) {
	at := st.skip(i, "MATERIALIZED FOREIGN EXTERNAL PLUGGABLE")
	switch what := st.at(at); {
	case what.is("TABLES"):
		s.each("DROP TABLE", st, st.skip(at+1, "IF EXISTS"))
	case what.is(holders) || what.is(definitions):
		s.each("DROP "+strings.ToUpper(what.text), st, st.skip(at+1, "CONCURRENTLY IF EXISTS BY"))
	case what.kind == word && what.text[0] == 0:
		s.add("DROP TABLE", unknownName)
	}
}

// dropPart reads what follows DROP in ALTER TABLE.
func (s *scanner) dropPart(st statement, i int, table string) {
	switch what := st.at(i); {
	case what.is("PARTITION"):
		s.add("DROP PARTITION", table)
	case what.isName() && !what.is("CONSTRAINT INDEX KEY PRIMARY FOREIGN CHECK DEFAULT NOT IDENTITY EXPRESSION"):
		column, _ := st.name(st.skip(i, "COLUMN IF EXISTS"))
		s.add("DROP COLUMN", table+"."+column)
	}
}

// each adds the names in a list. SQL Server's #name is a temporary table.
func (s *scanner) each(operation string, st statement, i int) {
	for !st.at(i).is("#") {
		if st.at(i).is("[") {
			i++
		}
		var name string
		name, i = st.name(i)
		if s.add(operation, name); !st.at(i).is(",") || st.at(i+1).is("DROP TRUNCATE") {
			return
		}
		i++
	}
}

func (s *scanner) delete(st statement, i int) {
	from := st.skip(i+1, "LOW_PRIORITY QUICK IGNORE *")
	if _, after := st.name(from); !st.at(from).is("FROM") && st.at(after).is("FROM") {
		from = after
	}
	if !st.at(from).is("FROM") && (st.at(i-1).is("THEN") || !st.at(from).isName() || st.at(from).is("WHERE TOP")) {
		return
	}
	if table, after := st.name(st.skip(from, "FROM ONLY")); !st.at(after).is("#") && everyRow(st[min(after, len(st)):]) {
		s.add("DELETE ALL", table)
	}
}

func (s *scanner) update(st statement, i int) {
	at := st.skip(i+1, "LOW_PRIORITY IGNORE ONLY OR REPLACE ROLLBACK ABORT FAIL")
	if st.at(at).is("SET") {
		return
	}
	table, after := st.name(at)
	if after = st.skip(after, "AS"); !st.at(after).is("SET") {
		after++ // an alias
	}
	if st.at(after).is("SET") && everyRow(st[after:]) {
		s.add("UPDATE ALL", table)
	}
}
