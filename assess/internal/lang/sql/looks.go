package sql

import (
	"slices"
	"strings"
)

// Looks reports whether text is SQL, and not prose that starts with one of its
// verbs, such as "Drop table support from the exporter".
func Looks(text string) bool {
	if !startsWithVerb(text) {
		return false
	}
	looks := false
	for _, d := range [...]dialect{postgres, mysql} {
		d.statements(text, func(st statement) bool {
			looks = looks || wellFormed(st)
			return !looks && !isProse(st)
		})
	}
	return looks
}

const verbs = "SELECT INSERT UPDATE DELETE DROP TRUNCATE ALTER CREATE WITH BEGIN START DO EXPLAIN SET USE MERGE REPLACE " +
	"EXEC EXECUTE PREPARE DECLARE PRAGMA GRANT REVOKE CALL LOCK COMMIT ROLLBACK END SHOW IF VACUUM ANALYZE"

func startsWithVerb(text string) bool {
	for _, d := range [...]dialect{postgres, mysql} {
		rest := text
		for rest != "" {
			n := d.blank(rest)
			if n == 0 && rest[0] != '(' && rest[0] != ';' {
				break
			}
			rest = rest[max(n, 1):]
		}
		if (token{word, rest[:wordLength(rest, false)]}).is(verbs) {
			return true
		}
	}
	return false
}

// isProse looks at the words before the first symbol for one that only English has.
func isProse(st statement) bool {
	for i, t := range st {
		if t.kind != word {
			return t.is(".") && i == len(st)-1
		}
		if t.is("the this that these those an my our your their please it") {
			return true
		}
	}
	return false
}

func wellFormed(st statement) bool {
	st = st[st.skip(0, "( EXPLAIN ANALYZE ANALYSE VERBOSE BEGIN"):]
	if len(st) < 2 || isProse(st) {
		return false
	}
	has := func(list string) bool { return slices.ContainsFunc(st[1:], func(t token) bool { return t.is(list) }) }
	// endsAfter reports whether the names at i are followed by nothing, or by one of list.
	endsAfter := func(i int, list string) bool {
		if i >= len(st) {
			return false
		}
		_, i = st.name(i)
		return i == len(st) || st.at(i).is(list)
	}
	const objects = holders + " " + definitions
	switch verb := st[0]; {
	case verb.is("DROP"):
		at := st.skip(1, modifiers)
		return st.at(at).is(objects) &&
			endsAfter(st.skip(at+1, "CONCURRENTLY IF EXISTS BY"), ", ( @ CASCADE RESTRICT PURGE ON WITH SYNC GO DROP")
	case verb.is("TRUNCATE"):
		return (st[1].is("TABLE") || verb.text != "Truncate") &&
			endsAfter(st.skip(1, "TABLE IF EXISTS ONLY"), ", CASCADE RESTRICT RESTART CONTINUE")
	case verb.is("DELETE"):
		at := st.skip(1, "LOW_PRIORITY QUICK IGNORE * FROM ONLY")
		return has("FROM") && (endsAfter(at, "WHERE USING AS RETURNING ORDER LIMIT") || has("WHERE") && has("= < > IN IS") ||
			verb.text == "DELETE" && len(st) <= at+4)
	case verb.is("UPDATE MERGE"):
		return has("SET USING") && has("=")
	case verb.is("INSERT REPLACE"):
		return has("INTO OVERWRITE") && has("VALUES SELECT SET")
	case verb.is("ALTER CREATE"):
		at := st.skip(1, modifiers)
		return st.at(at).is(objects) && endsAfter(st.skip(at+1, "CONCURRENTLY IF NOT EXISTS ONLY"),
			"( AS ON ADD DROP ALTER RENAME MODIFY CHANGE SET OWNER ENABLE DISABLE WITH BEFORE AFTER TRUNCATE DELETE")
	case verb.is("WITH"):
		return has("AS") && has("(") && has("SELECT DELETE UPDATE INSERT")
	case verb.is("SELECT"):
		return has("* ( =") || len(st) == 2 && !strings.HasPrefix(verb.text, "Se") || has("FROM") && (verb.text != "Select" || has(","))
	case verb.is("DO EXEC EXECUTE PREPARE"):
		return slices.ContainsFunc(st[:min(len(st), 5)], func(t token) bool { return t.kind == literal })
	case verb.is("IF"):
		return st[1].is("EXISTS OBJECT_ID") && has("(")
	}
	return false
}
