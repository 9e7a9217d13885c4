package linetext

import (
	"strings"
	"testing"
)

func awk(program string) string { return Awk(program, false) }

var templates = []struct {
	read          func(string) string
	program, want string
}{
	{Sed, `s/^/rm -rf /`, "rm -rf LINE"},
	{Sed, `s|.*|mv "&" old\/&|`, `mv "LINE" old/LINE`},
	{Sed, `s/^/rm "/; s/$/"/`, `rm "LINE"`},
	{Sed, `/txt/s/\(.*\)/rm \1/p`, "rm LINE"},
	{Sed, `s/^?? /rm /`, "rm PART"},
	{Sed, `s/\.c$/.o/;s/^/rm /`, "rm PART"},
	{Sed, `s/a/b c/g`, "PART"},
	{awk, `{print "rm -rf " $1}`, "rm -rf LINE"},
	{awk, `NR>1 {print "docker rm", $3; n++}`, "docker rm PART"},
	{awk, `{printf("mv \"%s\" %s\n", $0, $2)}`, `mv "LINE" PART`},
	{awk, `{s += $1}`, ""},
	{Find, `rm "%p" %h\n`, `rm "LINE" PART`},
	{Jq, `.[] | "gh run delete \(.id)"`, "gh run delete PART"},
	{Jq, `"rm " + .name`, "rm PART"},
	{Jq, `.name`, ""},
}

func TestTemplates(t *testing.T) {
	for _, c := range templates {
		if got := strings.NewReplacer(Line, "LINE", Part, "PART").Replace(c.read(c.program)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.program, got, c.want)
		}
	}
}

func FuzzTemplates(f *testing.F) {
	for _, c := range templates {
		f.Add(c.program)
	}
	f.Fuzz(func(t *testing.T, program string) {
		for _, read := range []func(string) string{Sed, awk, Find, Jq} {
			if got := read(program); len(got) > 4*max(len(program), MaxLength) {
				t.Errorf("%d bytes from %d", len(got), len(program))
			}
		}
	})
}
