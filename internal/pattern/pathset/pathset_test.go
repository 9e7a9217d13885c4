package pathset

import (
	"strings"
	"testing"
)

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		patterns string
		target   Target
		want     bool
	}{
		{"build", Target{Path: "/build/app/src/build/x"}, true},
		{"build", Target{Path: "/build/app/src"}, false}, // the workspace's own folders do not count
		{"./dist", Target{Path: "/build/app/src/dist"}, false},
		{"db/*.sql", Target{Path: "/build/app/DB/a.SQL"}, true},
		{"db/**/*.sql", Target{Path: "/build/app/db/a/b/c.sql"}, true},
		{"db/**", Target{Path: "/build/app/db"}, true},
		{"*.log$", Target{Path: "/build/app/a.log/notes"}, false},
		{"~/.ssh !*.pub", Target{Path: "/home/dev/.ssh/id.pub"}, false},
		{"~/.ssh !*.pub", Target{Path: "/home/dev/.ssh/*", Glob: true}, true},
		{"~/.ssh/id_*", Target{Path: "/home"}, false},
		{"~/.ssh/id_*", Target{Path: "/home", Tree: true}, true},
		{"~/.ssh", Target{Path: "/home/*/.s?h", Glob: true}, true},
		{"~/.ssh", Target{Path: "/home/dev/*", Glob: true}, false},
		{".env", Target{Path: "/build/app/.e*", Glob: true}, true},
		{"key.json", Target{Path: "/build/app/*.json", Glob: true}, false},
		{"c:/Users/*$", Target{Path: "C:/users/dev"}, true},
	} {
		if got := New(strings.Fields(c.patterns)).Holds(c.target, Place{Home: "/home/dev", Workspace: "/build/app"}); got != c.want {
			t.Errorf("%s holds %+v: %t", c.patterns, c.target, got)
		}
	}
}
