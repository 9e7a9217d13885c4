package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/assess/internal/lang/diff"
)

func summary(files []diff.File) string {
	var out []string
	for _, f := range files {
		s := fmt.Sprintf("%s +%d -%d", f.Path, len(f.Added), len(f.Removed))
		for _, flag := range []struct {
			name string
			set  bool
		}{{"created", f.Created}, {"deleted", f.Deleted}, {"binary", f.Binary}, {"from " + f.From, f.From != ""}} {
			if flag.set {
				s += " " + flag.name
			}
		}
		out = append(out, s)
	}
	return strings.Join(out, "; ")
}

var cases = []struct{ name, text, want string }{
	{"blank", "\n", ""},
	{"git", "diff --git a/x.go b/x.go\nindex 1..2 100644\n--- a/x.go\n+++ b/x.go\n@@ -1,2 +1,2 @@ func f() {\n a\n-b\n+c\n\\ No newline at end of file\n", "x.go +1 -1"},
	{"no prefix", "diff --git b/x b/x\n--- b/x\n+++ b/x\n@@ -1 +1 @@\n-b\n+c\n", "b/x +1 -1"},
	{"mnemonic prefix", "diff --git i/x w/x\nnew file mode 100644\n--- /dev/null\n+++ w/x\n@@ -0,0 +1 @@\n+c\n", "x +1 -0 created"},
	{"quoted", "diff --git \"a/\\303\\251 x\" \"b/\\303\\251 x\"\ndeleted file mode 100644\n--- \"a/\\303\\251 x\"\t\n+++ /dev/null\n@@ -1 +0,0 @@\n-b\n", "é x +0 -1 deleted"},
	{"rename and mode", "diff --git a/old name b/new\nsimilarity index 100%\nrename from old name\nrename to new\ndiff --git a/run me b/run me\nold mode 100644\nnew mode 100755\n", "new +0 -0 from old name; run me +0 -0"},
	{"binary", "diff --git a/i.png b/i.png\nGIT binary patch\nliteral 3\nKcmZQ\n\nliteral 0\nHcmV?d\n\ndiff --git a/j.png b/j.png\nBinary files a/j.png and b/j.png differ\n", "i.png +0 -0 binary; j.png +0 -0 binary"},
	{"diff -ruN", "diff -ruN old/s/x new/s/x\n--- old/s/x\t1970-01-01 00:00:00.000 +0000\n+++ new/s/x\t2026-01-01 10:00:00.000 +0000\n@@ -0,0 +1 @@\n+a\nBinary files old/i and new/i differ\n", "s/x +1 -0 created; i +0 -0 binary"},
	{"comment that looks like a header", "--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- old\n+++ new\n@@ -9 +9 @@\n-a\n+b\n", "q.sql +2 -2"},
	{"understated counts", "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n+c\n\n+d\n--- a/y\n+++ b/y\n@@\n+e\n", "x +3 -1; y +1 -0"},
	{"no hunk header", "--- a/x\n+++ b/x\n-a\n+b\ndiff --git a/y b/y\n+c\n", "x +1 -1; y +1 -0"},
	{"no counts and bare context", "--- a/x\n+++ b/x\n@@ @@\nfunc f() {\n+a\n}\n...\n-b\n", "x +1 -1"},
	{"log with statistics", "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n\ncommit 1\n\n    - a point\n---\n y | 1 +\n", "x +1 -1"},
	{"overstated counts", "--- a/x\n+++ b/x\n@@ -1,90 +1,90 @@\nbare\n+b\n--- a/y\n+++ b/y\n@@ -1 +1 @@\n-d\n+e\n", "x +1 -0; y +1 -1"},
	{"mailed", "From 1 Mon\nSubject: s\n\n- a point\n---\n x | 1 +\n\ndiff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1,2 @@\n a\n+b\n-- \n2.39.5\n\nFrom 2 Mon Sep 17 00:00:00 2001\n\n- another\n", "x +1 -0"},
	{"trailing spaces", "diff --git a/x b/x  \n--- a/x \n+++ b/x \n@@ -1 +1 @@ \n-a \n+b \n", "x +1 -1"},
	{"combined", "diff --cc x\nindex 1,2..3\n--- a/x\n+++ b/x\n@@@ -1,2 -1,2 +1,2 @@@\n  a\n- b\n -c\n++d\n", "x +1 -2"},
}

func TestParse(t *testing.T) {
	for _, c := range cases {
		for _, text := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n"), strings.TrimSuffix(c.text, "\n")} {
			if files, err := diff.Parse(text); err != nil || summary(files) != c.want {
				t.Errorf("%s: got %q, %v; want %q", c.name, summary(files), err, c.want)
			}
		}
	}
}

func TestOtherTextIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"I changed 40 files\n":              "not a unified diff",
		"note\n@@ -1 +1 @@\n-a\n+b\n":       "line 2",
		"\x1b[1mdiff --git a/x b/x\x1b[m\n": "--no-color",
	} {
		if _, err := diff.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): %v; want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files, _ := diff.Parse(text)
		for _, file := range files {
			for _, line := range file.Added {
				if !strings.Contains(text, line) || strings.Contains(line, "\n") {
					t.Fatalf("%q is no line of the diff", line)
				}
			}
		}
	})
}
