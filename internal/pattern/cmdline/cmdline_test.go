package cmdline

import (
	"fmt"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, args string
		want          bool
	}{
		{"delete ns|namespace", "-n prod DELETE namespace x", true},
		{"delete", "get delete", false},
		{"delete", "--ns=prod get delete", false},
		{"... delete-*", "ec2 x delete-vpc", true},
		{"down -v|--volumes", "down -tv", true},
		{"down -v", "down -V", false},
		{"-f", "-file=x", false},
		{"--force", "--force=false", false},
		{"--force", "--force-with-lease", false},
		{"--dry-run", "--dry-run=client", true},
		{"-X=DELETE", "-sX delete url", true},
		{"-X=DELETE", "-XDELETE", true},
		{"--request=DELETE", "--request GET DELETE", false},
		{"--del*", "--delete-after", true},
	} {
		if _, got := Match(c.pattern, strings.Fields(c.args)); got != c.want {
			t.Errorf("Match(%q, %q) = %t", c.pattern, c.args, got)
		}
	}
}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		syntax     Syntax
		args, want string
	}{
		{Syntax{Values: "-o"}, "a -rfo out b", "-r= -f= -o=out [0 3]"},
		{Syntax{Values: "-o --to"}, "-oout --to x --as=y -- -z", "-o=out --to=x --as=y [5]"},
		{Syntax{Values: "-u", StopAt: 1}, "-u root rm -rf x", "-u=root [2 3 4]"},
		{Syntax{Values: "-chdir"}, "-chdir=x apply", "-chdir=x [1]"},
		{Syntax{Values: "-o"}, "-o", "-o= []"},
	} {
		line, got := c.syntax.Parse(strings.Fields(c.args)), ""
		for _, f := range line.Flags {
			got += f.Name + "=" + f.Value + " "
		}
		if got += fmt.Sprint(line.Operands); got != c.want {
			t.Errorf("%q: got %s, want %s", c.args, got, c.want)
		}
	}
	line := Syntax{}.Parse([]string{"--rec", "-n", "--no-dry"})
	if !line.Has("--recursive") || line.Has("--force") || line.On("--no-dry-run", "-n") {
		t.Errorf("abbreviations: %+v", line)
	}
}
