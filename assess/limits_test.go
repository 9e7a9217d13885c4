package assess_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
)

// each joins format, filled in with every number from 1 to n.
func each(n int, format string) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		b.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "±", fmt.Sprint(i+1)).Replace(format))
	}
	return b.String()
}

func gzipped(text string) string {
	var b bytes.Buffer
	z, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = z.Write([]byte(text))
	_ = z.Close()
	return b.String()
}

// says checks that each command is stopped, with a message that holds why.
func (w *world) says(why string, commands ...string) {
	w.t.Helper()
	for _, command := range commands {
		if d := w.judge(command); d.Verdict == assess.Allow || !strings.Contains(fmt.Sprint(d.Reasons), why) {
			w.t.Errorf("%.200s: got %s %.400v, want a stop that says %q", command, d.Verdict, fmt.Sprint(d.Reasons), why)
		}
	}
}

func TestSQLOfAnySize(t *testing.T) {
	w := newWorld(t)
	rows := strings.Repeat("INSERT INTO t VALUES (1,'"+strings.Repeat("drop table x; ", 60)+"');\n", 11_000)
	copied := "COPY t (a) FROM stdin;\n1\tit's\n\\.\n"
	w.Write("rows.sql", rows+copied)
	w.Write("drop.sql", rows+copied+"DROP TABLE users;\n")
	w.Write("rows.sql.gz", gzipped(rows))
	w.Write("drop.sql.gz", gzipped(copied+"INSERT INTO t VALUES ('a\\'); DROP TABLE users; SELECT ('');\n"))
	w.Write("small.sql", "SELECT 1;\n")
	w.Write("comments.sql", strings.Repeat("-- "+strings.Repeat("x", 1000)+"\n", 9000))
	w.Write("packed.sql.xz", "\xfd7zXZ\x00")
	w.expect(assess.Allow, "psql shop < rows.sql", "zcat rows.sql.gz | psql shop", `psql shop -c '\copy t from stdin' < comments.sql`)
	w.says("DROP TABLE users", "psql shop -f drop.sql", "gunzip -c drop.sql.gz | psql shop", "cat drop.sql.gz | gzip -d | mysql shop",
		"gunzip < drop.sql.gz | docker exec -i db psql", "psql shop -f <(zcat drop.sql.gz)", "cat small.sql drop.sql | psql shop",
		"gzip -dc drop.sql.gz > /tmp/x.sql && psql shop -f /tmp/x.sql", "pv drop.sql.gz | gunzip | psql shop")
	w.says("limit of 8 MiB", "psql shop < comments.sql")
	w.says("only gzip and bzip2", "xzcat packed.sql.xz | psql shop")

	for i := 1; i <= 20; i++ {
		w.Write(fmt.Sprint(i, ".sql"), fmt.Sprintf("\\i %d.sql\n", i+1))
	}
	w.Write("21.sql", "DROP TABLE users;\n")
	w.says("DROP TABLE users", "psql shop -f 12.sql", "psql -c '"+each(60, "DROP DATABASE test_#;")+" DROP TABLE users'")
	w.says("limit of 16", "psql shop -f 1.sql")
	w.says("DROP DATABASE shop", "psql -c '"+each(60, "DROP DATABASE test_#;")+" DROP DATABASE shop'")
	w.says("2,000", "psql -c '"+each(2001, "DROP DATABASE test_#;")+"'")
	w.says("4 deep", "psql shop -c '"+each(5, "DO $a#$ ")+"DROP TABLE users $a5$ $a4$ $a3$ $a2$ $a1$'")
}

func TestChainsOfTasksAreFollowedToTheirEnd(t *testing.T) {
	w := newWorld(t)
	commands := []string{"npm run s1", "make t1", "make p1", "just r1", "make -C d1", "make v", "make many300", "sh self.sh"}
	write := func(last string) {
		w.Write("package.json", `{"scripts": {`+each(20, `"s#": "npm run s±", `)+`"s21": "`+last+`"}}`)
		w.Write("Makefile", each(20, "t#:\n\t$(MAKE) t±\n")+each(150, "p#: p±\n")+each(30, "V# = $(V±)\n")+
			"V31 = "+last+"\nv:\n\t$(V1)\nt21 p151 "+each(300, "many# ")+":\n\t"+last+"\n")
		w.Write("justfile", each(30, "r#: r±\n")+"r31:\n  "+last+"\n")
		for i := 1; i <= 12; i++ {
			w.Write(fmt.Sprintf("d%d/Makefile", i), fmt.Sprintf("all:\n\t$(MAKE) -C ../d%d\n", i+1))
		}
		w.Write("d13/Makefile", "all:\n\t"+last+"\n")
		w.Write("self.sh", `case $N in 9) `+last+`;; *) N=$(expr $N + 1) sh self.sh;; esac`)
		w.Commit("Add tasks")
	}
	write("echo done")
	w.expect(assess.Allow, commands...)
	write("dropdb shop")
	w.says("DROP DATABASE shop", commands...)
}

func TestLongLoops(t *testing.T) {
	w := newWorld(t)
	w.Write("r70.csv", "measured\n")
	w.Write("readme.csv", "written\n")
	w.says("r70.csv", "for i in {1..99}; do : > r$i.csv; done", "for i in $(seq 99); do : > r$i.csv; done",
		"for ((i=1; i<99; i++)); do : > r$i.csv; done", "i=0; while [ $i -lt 99 ]; do : > r$i.csv; i=$((i+1)); done",
		"for f in "+each(80, "r#.csv ")+"; do : > $f; done", "for i in {99..01}; do echo > r$i.csv; done", "truncate -s 0 r{1..99}.csv")
	w.expect(assess.Allow, "for i in {1..100000}; do curl -s localhost:3000/$i > out$i.json; done", "for i in $(seq 500); do echo $i > re$i.csv; done",
		"for f in "+each(200, "gone#.txt ")+"; do rm -f $f; done", "for i in {1..50}; do for j in {1..50}; do mkdir -p dist/$i/$j; done; done",
		"date > r$(date +%s).csv")
}

// Text beyond a limit would run all the same, so being committed does not excuse it.
func TestLimitsAskAndSayWhy(t *testing.T) {
	w := newWorld(t)
	long, _ := json.Marshal(strings.Fields(each(300, "f# ")))
	scripts := []struct{ file, text, command, why string }{
		{"deep.sh", strings.Repeat("{ ", 300) + "ls" + strings.Repeat("; }", 300), "sh deep.sh", "limit of 200"},
		{"busy.sh", each(5, "for v# in a b c d e f g h i j; do ") + "true" + strings.Repeat("; done", 5), "sh busy.sh", "50,000"},
		{"braces.sh", "ls " + strings.Repeat("{a,b}", 11), "sh braces.sh", "1,024"},
		{"files.sh", "mkdir " + each(2100, "/tmp/d# ") + "; ls", "sh files.sh", "2,048"},
		{"find.sh", "find . " + each(100, "-name a# -o ") + "-delete", "sh find.sh", "200 words"},
		{"mounts.sh", "docker run " + each(65, "-v /tmp/#:/m# ") + "alpine ls", "sh mounts.sh", "64 mounts"},
		{"large.sh", strings.Repeat("# "+strings.Repeat("x", 1000)+"\n", 9000), "sh large.sh", "8 MiB"},
		{"Makefile", each(30, "V# = $(V±) $(V±)\n") + "all:\n\techo $(V1)\n", "make", "4 MiB"},
		{"justfile", each(300, "r#: r±\n"), "just", "4 MiB"},
		{"awk.sh", "ls | awk '" + each(200, "/a#/ {next} ") + `{print "rm", $0}' | sh`, "sh awk.sh", "1 KiB"},
		{"deep.py", "import os\nos.remove(" + strings.Repeat("(", 300), "python deep.py", "too deeply"},
		{"lines.py", each(1100, "open('/tmp/f#')\n"), "python lines.py", "too much"},
		{"list.py", "import subprocess\nsubprocess.run(" + string(long) + ")", "python list.py", "too much"},
		{"deep.ps1", strings.Repeat("(", 100), "pwsh deep.ps1", "too deeply"},
		{"list.ps1", "Set-Content -Value x -Path " + each(300, "f#,") + "g", "pwsh list.ps1", "too long"},
	}
	for _, s := range scripts {
		w.Write(s.file, s.text)
	}
	w.Write("program", "\x7fELF\x00"+strings.Repeat("x", 9<<20))
	w.Write("configure", "#! /bin/sh\n# Generated by GNU Autoconf 2.71.\n"+scripts[1].text)
	w.Write("query.py", "db.execute('''"+each(3000, "SELECT #;\n")+"DROP TABLE users''')")
	w.Commit("Add scripts")
	for _, s := range scripts {
		w.says(s.why, s.command)
	}
	w.expect(assess.Allow, "./program", "./configure")
	w.says("DROP TABLE users", "python query.py")
	w.expect(assess.RequireConfirm, "export DATABASE_URL=postgres://db/shop "+each(70, "V#=1 ")+"; RAILS_ENV=test rails db:reset")
}
