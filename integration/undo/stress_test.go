//go:build integration && linux

package undo_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/interlock/interlock/internal/testkit"
)

func TestManyHooksAtOnce(t *testing.T) {
	const hooks = 32
	p, interlock := testkit.NewProject(t), testkit.Binary(t)
	for i := range hooks {
		p.Write(fmt.Sprint("notes/", i), fmt.Sprint("note ", i))
	}
	var agents sync.WaitGroup
	for i := range hooks {
		agents.Go(func() {
			a := newAgent(t, p, interlock, p.Data)
			a.session = fmt.Sprint("session", i)
			a.step(shell("npm test"), func() { _ = os.Remove(fmt.Sprint(p.Dir, "/notes/", i)) })
		})
	}
	agents.Wait()

	a := newAgent(t, p, interlock, p.Data)
	a.sh(fmt.Sprintf("%[1]s vault verify; %[1]s ledger verify; %[1]s restore notes/0 $(seq -f notes/%%g %d) --yes", interlock, hooks-1))
	for i := range hooks {
		if got := a.sh(fmt.Sprint("cat notes/", i)); got != fmt.Sprint("note ", i) {
			t.Errorf("notes/%d holds %q", i, got)
		}
	}
}

// ownMounts says that this process may mount file systems that no other sees.
const ownMounts = "INTERLOCK_TEST_OWN_MOUNTS"

// The vault gets a small file system of its own, which is then filled.
func TestAFullDiskJamsNothing(t *testing.T) {
	if os.Getenv(ownMounts) == "" {
		testkit.Require(t, exec.Command("unshare", "-rm", "true").Run() == nil, "`unshare --map-root-user --mount`")
		again := exec.Command("unshare", "-rm", os.Args[0], "-test.run", "^"+t.Name()+"$")
		again.Env = append(os.Environ(), ownMounts+"=1")
		if out, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	p, interlock := testkit.NewProject(t), testkit.Binary(t)
	a, vault := newAgent(t, p, interlock, p.Data), p.Data+"/vault"
	resize := func(size string, flags uintptr) {
		if err := syscall.Mount("tmpfs", vault, "tmpfs", flags, "size="+size); err != nil {
			t.Fatal(err)
		}
	}
	a.sh("mkdir -p " + vault + "; for name in first second third; do seq 9 | sed s/^/$name/ > $name; done")
	resize("2g", 0)
	defer syscall.Unmount(vault, 0) //nolint:errcheck // the mount ends with the process
	a.step(shell("npm test"), func() { a.sh("rm first") })

	resize("8m", syscall.MS_REMOUNT) // less than the vault leaves free
	a.sh("echo newer >> second")
	if notice := a.step(shell("npm test"), func() { a.sh("rm second") }); !strings.Contains(notice, "not kept, since there was no room") {
		t.Errorf("with little room, the notice is %q", notice)
	}
	a.sh("cat /dev/zero > " + vault + "/filler 2>/dev/null || true; echo newer >> third")
	a.step(shell("npm test"), func() { a.sh("rm third") })

	a.sh("rm " + vault + "/filler")
	resize("2g", syscall.MS_REMOUNT)
	changes := a.sh(interlock + " changes --json")
	for name, kept := range map[string]bool{"first": true, "second": false, "third": false} {
		if want := fmt.Sprintf(`{"path":%q,"change":"deleted","kept":%t`, name, kept); !strings.Contains(changes, want) {
			t.Errorf("no %s in %s", want, changes)
		}
	}
	a.sh(fmt.Sprintf("%[1]s vault verify; ! %[1]s undo --yes; test ! -e third; %[1]s restore first --yes; test -s first", interlock))
}
