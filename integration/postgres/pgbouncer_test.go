//go:build integration

package postgres

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/ledger"
)

// pooled starts PgBouncer in transaction mode in front of a database, with fewer
// connections to the server than it will have clients, and returns the way in through it.
func pooled(t *testing.T, direct store.Config) store.Config {
	onPath, _ := exec.LookPath("pgbouncer")
	debians, _ := exec.LookPath("/usr/sbin/pgbouncer")
	testkit.Require(t, cmp.Or(onPath, debians) != "", "PgBouncer, from .ci/setup/postgres.sh")

	u, err := url.Parse(direct.URL)
	must(t, err)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, l.Close())
	password, _ := u.User.Password()
	settings := filepath.Join(t.TempDir(), "pgbouncer.ini")
	must(t, os.WriteFile(settings, fmt.Appendf(nil, `[databases]
* = host=127.0.0.1 port=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
`, u.Port(), u.User.Username(), password, l.Addr().(*net.TCPAddr).Port), 0o600))

	cmd := exec.Command(cmp.Or(onPath, debians), "--quiet", settings)
	if os.Getuid() == 0 { // it refuses to run as root
		cmd.Args = append(cmd.Args, "--user=nobody")
	}
	cmd.Stderr = os.Stderr
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	u.Host = l.Addr().String()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		conn, err := net.Dial("tcp", u.Host)
		if err == nil {
			must(t, conn.Close())
			return store.Config{Dirs: direct.Dirs, URL: u.String()}
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func behindPgBouncer(t *testing.T, s *server) {
	direct := s.database(t, "pooled")
	storetest.MakeFirstFormat(t, direct) // so that the migration goes through the pooler too
	cfg := pooled(t, direct)
	var wg sync.WaitGroup
	for i := range 6 {
		g := newGate(t, cfg)
		wg.Go(func() {
			for range 5 {
				if _, err := roundTrip(t, g); err != nil {
					t.Errorf("gateway %d: %v", i, err)
					return
				}
			}
		})
	}
	wg.Wait()

	st := storetest.Open(t, cfg)
	must(t, st.Prune(t.Context(), 3))
	must(t, st.Scrub(t.Context()))
	if r, err := audit.Verify(t.Context(), st, ledger.BundleOptions{}); err != nil || r.Details+r.Erased != 60 {
		t.Errorf("got %+v, %v", r, err)
	}
}
