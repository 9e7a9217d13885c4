//go:build unix

package engine

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/interlock/interlock/internal/advice/engine/enginetest"
)

// The test binary also plays the supervisor and, under that name, laya-serve.
func TestMain(m *testing.M) {
	var err error
	switch {
	case filepath.Base(os.Args[0]) == "laya-serve":
		err = fakeLayaServe()
	case len(os.Args) == 3 && os.Args[1] == "supervise":
		err = NewSet(Config{Dir: os.Args[2], Getenv: os.Getenv}).SuperviseLaya(context.Background())
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func fakeLayaServe() error {
	if os.Getenv("LAYA_DEVICE") == "none" || os.Getenv("TYPESAFE_API_KEY") != "" {
		return fmt.Errorf("Traceback\nRuntimeError: no such device")
	}
	if err := os.WriteFile(fmt.Sprint("started-", os.Getpid()), nil, 0o600); err != nil {
		return err
	}
	return http.ListenAndServe(net.JoinHostPort(os.Getenv("LAYA_HOST"), os.Getenv("LAYA_PORT")), &enginetest.Server{Keyless: true, Weigh: enginetest.ByLabel(nil)})
}

func installedLaya(t *testing.T) *Set {
	self, err := os.Executable()
	set := testSet(t, nil)
	set.Supervisor = []string{self, "supervise", set.Dir}
	write(t, set.layaPath("setup.json"), "{}")
	if err = cmp.Or(err, os.MkdirAll(set.layaPath("venv/bin"), 0o700), os.Symlink(self, set.venvProgram("laya-serve"))); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := set.StopLaya(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return set
}

func TestLayaStartsOnceAndStops(t *testing.T) {
	t.Setenv("TYPESAFE_API_KEY", "not for laya")
	set := installedLaya(t)
	starts := func() int {
		files, _ := filepath.Glob(set.layaPath("started-*"))
		return len(files)
	}
	if !set.Statuses()[0].Available || starts() != 0 {
		t.Fatal("status must see laya without starting it")
	}
	var callers errgroup.Group
	for range 4 {
		callers.Go(func() error { return NewSet(set.Config).Check(t.Context(), Laya) })
	}
	if err := callers.Wait(); err != nil || starts() != 1 {
		t.Fatalf("%d starts, %v", starts(), err)
	}
	first := set.readLease()
	if running, err := set.StopLaya(t.Context()); !running || err != nil || first.healthy(t.Context()) {
		t.Fatalf("stop: %v, %v", running, err)
	}

	// A lease left by a crash is replaced.
	long := time.Now().Add(-time.Hour)
	write(t, set.layaPath(leaseFile), fmt.Sprintf(`{"port":%d}`, first.Port))
	if err := cmp.Or(os.Chtimes(set.layaPath(leaseFile), long, long), set.Check(t.Context(), Laya)); err != nil || starts() != 2 {
		t.Fatalf("%d starts, %v", starts(), err)
	}

	idle := set.readLease()
	if err := os.Chtimes(set.layaPath(usedFile), long, long); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); idle.healthy(t.Context()); time.Sleep(heartbeat / 4) {
		if time.Now().After(deadline) {
			t.Fatal("an idle server keeps running")
		}
	}
}

func TestLayaThatCannotStartSaysWhy(t *testing.T) {
	t.Setenv("LAYA_DEVICE", "none")
	if err := installedLaya(t).Check(t.Context(), "auto"); err == nil || !strings.Contains(err.Error(), "laya-serve stopped: RuntimeError: no such device") {
		t.Errorf("got %v", err)
	}
}
