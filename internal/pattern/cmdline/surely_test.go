package cmdline_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/pattern/cmdline"
)

func TestMatchSurely(t *testing.T) {
	for _, row := range []struct {
		pattern, args string
		want          bool
	}{
		{"get", "get key", true},
		{"get", "-a get flushall", false},
		{"get", "-a get get key", true},
		{"get", "--raw get key", true},
		{"get", "--raw flushall get", false},
		{"delete pod", "-n shop delete pod web", true},
		{"... A=1", "-e A=1", true},
		{"-n", "-fdn", true},
		{"-c", "-Force", false},
		{"-WhatIf", "-WhatIf", true},
		{"-d=*_test", "-dapp_test", true},
		{"--dry-run", "--dry-run false", false},
	} {
		if _, got := cmdline.MatchSurely(row.pattern, strings.Fields(row.args), []string{"--raw"}); got != row.want {
			t.Errorf("%q on %q: got %t", row.pattern, row.args, got)
		}
	}
}
