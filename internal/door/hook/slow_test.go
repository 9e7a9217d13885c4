//go:build unix

package hook

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/interlock/interlock/ledger"
)

func TestASlowLookUpIsAnOrdinaryRequest(t *testing.T) {
	d := newDesk(t)
	d.Write("../bin/git", "#!/bin/sh\necho $$ >> \"$HOME/started\"\nexec sleep 60\n")
	if err := os.Chmod(d.Home+"/bin/git", 0o755); err != nil {
		t.Fatal(err)
	}
	d.want("codex", d.shell(codex, "ls"), "") // the store is made while there is time
	usual := os.Getenv("PATH")
	calls := 1
	try := func(text string) reply {
		t.Helper()
		calls++
		t.Setenv("PATH", d.Home+"/bin:"+usual)
		defer t.Setenv("PATH", usual) // the person who approves is in no hurry
		r := d.want("codex --deadline 4s", withID(d.shell(codex, discard), calls), text)
		started, err := os.ReadFile(d.Home + "/started")
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.FieldsSeq(string(started)) {
			if pid, _ := strconv.Atoi(line); syscall.Kill(pid, 0) == nil {
				t.Errorf("git is still running as process %d", pid)
			}
		}
		return r
	}

	d.approve(try("looking took too long"))
	d.Write("src/app.js", "another hour's work\n")
	d.approve(try("looking took too long"))
	try("")
	if decisions := d.entries(ledger.DecisionAssessed); len(decisions) < calls {
		t.Errorf("%d of %d calls were logged", len(decisions), calls)
	}
}
