//go:build integration

// Package postgres tests what needs a PostgreSQL server of its own: a crash, roles and backups.
// The ordinary suites run on PostgreSQL through package storetest.
package postgres

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/receipt"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A server is one that the test started, and may therefore crash.
type server struct {
	t   *testing.T
	env []string
	url string
}

func startServer(t *testing.T) *server {
	testkit.Require(t, os.Getenv("INTERLOCK_TEST_POSTGRES") != "", "PostgreSQL: export INTERLOCK_TEST_POSTGRES=$(.ci/setup/postgres.sh)")
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, l.Close())
	dir, err := os.MkdirTemp("", "postgres")
	must(t, err)
	must(t, os.Chmod(dir, 0o755)) // the server may run as another user
	s := &server{t: t, env: append(os.Environ(), "TMPDIR="+dir, fmt.Sprint("INTERLOCK_TEST_PGPORT=", l.Addr().(*net.TCPAddr).Port))}
	s.url = s.control("start")
	t.Cleanup(func() {
		s.control("stop")
		os.RemoveAll(dir)
	})
	return s
}

func (s *server) control(verb string) string {
	cmd := exec.Command(filepath.Join(testkit.Root(), ".ci/setup/postgres.sh"), verb)
	cmd.Env, cmd.Stderr = s.env, os.Stderr
	out, err := cmd.Output()
	must(s.t, err)
	return strings.TrimSpace(string(out))
}

// database creates a database, and returns the configuration of a store in it.
func (s *server) database(t *testing.T, name string) store.Config {
	storetest.Exec(t, store.Config{URL: s.url}, "CREATE DATABASE "+name)
	cfg := storetest.SQLite(t)
	cfg.URL = strings.Replace(s.url, "/postgres?", "/"+name+"?", 1)
	return cfg
}

func newGate(t *testing.T, cfg store.Config) *gate.Gate {
	g, err := gate.New(gate.Options{DataDir: cfg.Dirs.State, Database: cfg.URL, Blind: true})
	must(t, err)
	t.Cleanup(func() { g.Close() })
	return g
}

// roundTrip asks for a receipt and redeems it, and returns each answer that it got.
func roundTrip(t *testing.T, g *gate.Gate) ([]gate.Result, error) {
	req := gate.Request{Door: gate.DoorMCP, Conversation: "c", CallID: "1", Action: assess.Action{Kind: assess.KindChange, Signals: []byte(`{"files_touched":10}`)}}
	req.Confirm = &gate.Confirm{Mode: gate.ModeAck}
	asked, err := g.Submit(t.Context(), req)
	if err != nil {
		return nil, err
	}
	r := asked.Receipt
	req.Confirm = &gate.Confirm{Mode: gate.ModeExecute, Claim: receipt.Claim{ReceiptID: r.ID, PlanHash: r.PlanHash, Nonce: r.Nonce}}
	redeemed, err := g.Submit(t.Context(), req)
	if err != nil {
		return []gate.Result{asked}, err
	}
	return []gate.Result{asked, redeemed}, nil
}

func TestServer(t *testing.T) {
	s := startServer(t)
	t.Run("crash under load", func(t *testing.T) { crashUnderLoad(t, s) })
	t.Run("the manual's role", func(t *testing.T) { leastPrivilege(t, s) })
	t.Run("upgrade under that role", func(t *testing.T) { upgradeWithLeastPrivilege(t, s) })
	t.Run("behind PgBouncer", func(t *testing.T) { behindPgBouncer(t, s) })
	t.Run("dump and restore", func(t *testing.T) { dumpAndRestore(t, s) })
}

func crashUnderLoad(t *testing.T, s *server) {
	cfg := s.database(t, "crash")
	// The gate must insist on durable commits, and the crash should find one in flight.
	storetest.Exec(t, cfg, "ALTER DATABASE crash SET synchronous_commit = off")
	storetest.Exec(t, cfg, "ALTER DATABASE crash SET commit_delay = 5000; ALTER DATABASE crash SET commit_siblings = 0")
	gates, idle := []*gate.Gate{newGate(t, cfg), newGate(t, cfg)}, newGate(t, cfg)
	must(t, idle.Ready(t.Context()))

	var acked, refused atomic.Int64
	var stop atomic.Bool
	answers := make([][]gate.Result, 6)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stop.Store(true)
	for i := range answers {
		wg.Go(func() {
			for !stop.Load() {
				got, err := roundTrip(t, gates[i%2])
				answers[i] = append(answers[i], got...)
				if acked.Add(int64(len(got))); err != nil {
					if refused.Add(1); !store.Is(err, store.Unreachable) {
						t.Errorf("the message does not name the cause: %v", err)
					}
					time.Sleep(20 * time.Millisecond)
				}
			}
		})
	}
	await := func(counter *atomic.Int64, more int64) {
		want := counter.Load() + more
		for deadline := time.Now().Add(time.Minute); counter.Load() < want; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the gateways are stuck")
			}
		}
	}
	for range 3 {
		await(&acked, 60)
		s.control("crash")
		await(&refused, 6)
		s.control("start")
	}
	await(&acked, 60)
	stop.Store(true)
	wg.Wait()
	must(t, idle.Ready(t.Context())) // its dead connection is replaced without a failure

	st := storetest.Open(t, cfg)
	_, err := audit.Verify(t.Context(), st, ledger.BundleOptions{})
	must(t, err)
	entries, spent := map[int64]bool{}, map[string]bool{}
	must(t, st.Read(t.Context(), func(tx *store.Tx) error {
		for _, a := range slices.Concat(answers...) {
			sequel, err := tx.FollowUps(a.Entry)
			must(t, err)
			if entries[a.Entry] || len(sequel) == 0 || sequel[len(sequel)-1].ReceiptID != a.Receipt.ID || a.Released && spent[a.Receipt.ID] {
				t.Fatalf("acknowledged, but lost or released twice: %+v", a)
			}
			entries[a.Entry], spent[a.Receipt.ID] = true, spent[a.Receipt.ID] || a.Released
		}
		return nil
	}))
	t.Logf("3 crashes, %d answers acknowledged, %d refused", acked.Load(), refused.Load())
}

// manualsRole makes a role with the rights that the manual gives to gateways, and returns its way into the store.
func manualsRole(t *testing.T, owner store.Config, role string) store.Config {
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs/postgres.md"))
	must(t, err)
	grants := regexp.MustCompile("(?s)```sql\n(.*?)```").FindSubmatch(manual)[1]
	storetest.Exec(t, owner, strings.ReplaceAll("CREATE ROLE gateway LOGIN PASSWORD 'test'; "+string(grants), "gateway", role))

	u, err := url.Parse(owner.URL)
	must(t, err)
	u.User = url.UserPassword(role, "test")
	return store.Config{Dirs: owner.Dirs, URL: u.String()}
}

func upgradeWithLeastPrivilege(t *testing.T, s *server) {
	owner := s.database(t, "upgraded")
	storetest.MakeFirstFormat(t, owner)
	limited := manualsRole(t, owner, "old_gateway")
	g := newGate(t, limited)
	if err := g.Ready(t.Context()); !store.Is(err, store.Outdated) || !strings.Contains(err.Error(), "ledger upgrade") {
		t.Errorf("got %v", err)
	}
	limited.Existing, owner.Existing = true, true
	_, err := audit.Verify(t.Context(), storetest.Open(t, limited), ledger.BundleOptions{})
	must(t, err)

	must(t, storetest.Open(t, owner).Upgrade(t.Context()))
	if got, err := roundTrip(t, g); err != nil || !got[1].Released {
		t.Fatalf("got %+v, %v", got, err)
	}
	db := storetest.Direct(t, limited)
	defer db.Close()
	if _, err := db.Exec("DELETE FROM details"); err == nil {
		t.Error("the upgrade gave the role more rights on an old table")
	}
}

func leastPrivilege(t *testing.T, s *server) {
	owner := s.database(t, "roles")
	must(t, newGate(t, owner).Ready(t.Context()))
	limited := manualsRole(t, owner, "gateway")
	if got, err := roundTrip(t, newGate(t, limited)); err != nil || !got[1].Released {
		t.Fatalf("got %+v, %v", got, err)
	}
	st := storetest.Open(t, limited)
	for _, err := range []error{st.Prune(t.Context(), 1), st.Scrub(t.Context())} {
		if !store.Is(err, store.ReadOnly) {
			t.Errorf("pruning as the gateway: %v", err)
		}
	}
	if r, err := audit.Verify(t.Context(), st, ledger.BundleOptions{}); err != nil || r.Size != 5 {
		t.Errorf("got %+v, %v", r, err)
	}
	db := storetest.Direct(t, limited)
	defer db.Close()
	for _, statement := range []string{"DROP TRIGGER entries_no_change ON entries", "DELETE FROM details", "TRUNCATE receipts"} {
		if _, err := db.Exec(statement); err == nil {
			t.Errorf("the role may %s", statement)
		}
	}
}

func dumpAndRestore(t *testing.T, s *server) {
	from, to := s.database(t, "dumped"), s.database(t, "restored")
	_, err := roundTrip(t, newGate(t, from))
	must(t, err)
	st := storetest.Open(t, from)
	must(t, st.Write(t.Context(), func(tx *store.Tx) error { return tx.Remember(1, "", []string{"queues"}) }))
	checkpoint, err := audit.Checkpoint(t.Context(), st)
	must(t, err)

	dump := filepath.Join(t.TempDir(), "interlock.dump")
	for _, words := range [][]string{{"pg_dump", "--format=custom", "--file", dump, from.URL}, {"pg_restore", "--dbname", to.URL, dump}} {
		if out, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", words[0], err, out)
		}
	}
	to.Dirs = from.Dirs
	_, err = roundTrip(t, newGate(t, to))
	must(t, err)
	_, err = audit.Verify(t.Context(), storetest.Open(t, to), ledger.BundleOptions{Since: []byte(checkpoint)})
	must(t, err)
}
