package sql

import (
	"strings"
	"testing"
)

var scans = []struct{ text, want string }{
	{"drop table if exists public.users, \"Orders\" cascade", "DROP TABLE public.users; DROP TABLE Orders"},
	{"SELECT 1; DROP/**/DATABASE `app`;", "DROP DATABASE app"},
	{"TRUNCATE users RESTART IDENTITY", "TRUNCATE users"},
	{"DELETE FROM users -- WHERE id = 1", "DELETE ALL users"},
	{"DELETE FROM users WHERE id = 7 OR (1=1)", "DELETE ALL users"},
	{"DELETE FROM users WHERE 'a' = 'a' AND true RETURNING id", "DELETE ALL users"},
	{"DELETE FROM users WHERE id > 0", "DELETE ALL users"},
	{"DELETE users", "DELETE ALL users"},
	{"UPDATE users u SET a = (SELECT b FROM c WHERE d = 1)", "UPDATE ALL users"},
	{"UPDATE users SET note = 'where'", "UPDATE ALL users"},
	{"ALTER TABLE users DROP COLUMN email, DROP age, DROP CONSTRAINT c", "DROP COLUMN users.email; DROP COLUMN users.age"},
	{"WITH gone AS (DELETE FROM users RETURNING *) SELECT * FROM gone WHERE id = 1", "DELETE ALL users"},
	{"DO $$ BEGIN IF x THEN DELETE FROM users; END IF; END $$", "DELETE ALL users"},
	{"DO $x$ BEGIN EXECUTE 'DROP TABLE ' || quote_ident(t) || ' CASCADE'; END $x$", "DROP TABLE ?"},
	{"SELECT format('DROP TABLE %I', t) FROM x \\gexec", "DROP TABLE ?"},
	{"EXPLAIN (ANALYZE) DELETE FROM users", "DELETE ALL users"},
	{"/*!50000 DROP TABLE users */", "DROP TABLE users"},
	{`SELECT 'a\'; DROP TABLE users; -- '`, "DROP TABLE users"},
	{`SELECT 'a\''; DROP TABLE users; -- '`, "DROP TABLE users"},
	{"/* /* */ DROP TABLE users; -- */", "DROP TABLE users"},
	{"DELETE FROM users # WHERE id = 1", "DELETE ALL users"},
	{"USE app\nGO\nDROP TABLE [users]", "DROP TABLE users"},
	{"DROP TABLE \x00; DELETE FROM t \x00", "DROP TABLE ?; DELETE ALL t"},
	{"CREATE OR REPLACE TABLE t AS SELECT 1", "REPLACE TABLE t"},
	{"CREATE TRIGGER t AFTER DELETE ON a BEGIN DELETE FROM b; DELETE FROM c; END; DROP VIEW v", "DROP VIEW v"},
	{"BEGIN; DELETE FROM a; COMMIT; BEGIN; DROP TABLE b; ROLLBACK", "DELETE ALL a; DROP TABLE b"},
	{"DELETE FROM a; ROLLBACK", "DELETE ALL a"},

	{"BEGIN; UPDATE users SET a = 1; SELECT 1; ROLLBACK;", ""},
	{"SELECT 'DROP TABLE users', truncate(1.5, 0) /* DELETE FROM t */ FROM t FOR UPDATE", ""},
	{"DELETE FROM users WHERE 1=1 AND id = 7", ""},
	{"DELETE FROM users WHERE \x00", ""},
	{"DELETE FROM users WHERE \x00 = \x00", ""},
	{`UPDATE t SET p = 'C:\', j = j #> '{a}' WHERE id = 1`, ""},
	{"INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET a = 1", ""},
	{"INSERT INTO t VALUES (1) ON DUPLICATE KEY UPDATE a = 1", ""},
	{"MERGE INTO t USING s ON a = b WHEN MATCHED THEN UPDATE SET a = 1 WHEN NOT MATCHED THEN DELETE", ""},
	{"CREATE TABLE t (a int REFERENCES b ON DELETE CASCADE ON UPDATE SET NULL)", ""},
	{"CREATE FUNCTION f() RETURNS void AS $$ DELETE FROM a; DELETE FROM b; $$ LANGUAGE sql", ""},
	{"CREATE TEMP TABLE t (a int); DELETE FROM t; DROP TABLE t", ""},
	{"DROP VIEW IF EXISTS v; CREATE VIEW v AS SELECT 1", ""},
	{"ALTER TABLE t ALTER COLUMN a DROP NOT NULL", ""},
	{"EXPLAIN DELETE FROM users; GRANT DELETE, TRUNCATE ON t TO u", ""},
	{"PRAGMA wal_checkpoint(TRUNCATE); PRAGMA journal_mode = DELETE", ""},
}

func TestScan(t *testing.T) {
	for _, c := range scans {
		if got := strings.Join(Scan(c.text), "; "); got != c.want {
			t.Errorf("Scan(%q) = %q, want %q", c.text, got, c.want)
		}
	}
}

func TestLooks(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"DROP TABLE users", "drop table if exists a, b;", "truncate users", "delete from users", "-- tidy\nDELETE FROM t WHERE 1=1",
			"BEGIN; UPDATE t SET a = 1; COMMIT", "select * from t", "SET x = 0; DROP DATABASE app", "DO $$ BEGIN END $$",
			"WITH a AS (DELETE FROM t) SELECT 1", "ALTER TABLE t DROP COLUMN c", "/*!50000 DROP TABLE t */", "SELECT 1; DROP TABLE t",
		},
		false: {
			"", "Drop table support from the exporter", "Delete from the list", "Truncate logs", "truncate long titles in lists",
			"Update README", "We should DROP TABLE users", "Select one from each group", "Create table of contents",
			"Use the staging copy; DROP TABLE users", "Delete from cache when stale", "drop table",
		},
	} {
		for _, text := range texts {
			if Looks(text) != want {
				t.Errorf("Looks(%q) = %v", text, !want)
			}
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, c := range scans {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Looks(text)
		if found := Scan("DROP DATABASE first;" + text); len(found) == 0 || found[0] != "DROP DATABASE first" {
			t.Errorf("%q hides the statement before it: %q", text, found)
		}
	})
}

func BenchmarkScan(b *testing.B) {
	for name, piece := range map[string]string{
		"inserts": "INSERT INTO t VALUES (1, 'a');", "nested": "DELETE FROM t WHERE (", "lists": "DROP TABLE a, ", "creates": "CREATE OR ",
	} {
		text := strings.Repeat(piece, 1<<20/len(piece))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Scan(text)
			}
		})
	}
}
