//go:build integration && unix

package upgrade

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/ledger"
)

const tenFiles = `{"signals":{"files_touched":10}%s}`

func TestEverythingIsWholeAfterAnUpgrade(t *testing.T) {
	onBoth(t, func(u *user) {
		t := u.t
		u.Write("../.interlock/policy.yaml", "protect: {paths: [README.md]}\n")
		u.passes("git status")
		u.stopped("rm -rf ~")
		waiting := u.stopped("rm notes.txt")
		u.approve(u.stopped("git reset --hard"))
		u.approve(u.stopped("git push --force origin main"))
		u.passes("git push --force origin main")

		oldServer := u.serve()
		spent := `,"confirm":` + tooltest.Confirm(t, u.call(oldServer, "assess", fmt.Sprintf(tenFiles, ""), "REQUIRE_CONFIRM"))
		u.call(oldServer, "assess", fmt.Sprintf(tenFiles, spent), `"confirmed":true`)
		u.call(oldServer, "save_decision",
			`{"title":"Rotating logs","options":[{"name":"files"}],"criteria_matrix":{},"selected":"files","rationale":"simple"}`, `"saved":true`)
		u.Write("../m.csv", "Which queue?\ncriterion,weight,Redis,SQS\ndurability,3,4,9\ncost,1,8,5\n")
		u.expect(0, "SQS", "matrix", "analyze", "../m.csv", "--save")
		matrices := u.expect(0, "Which queue?", "matrix", "list")
		u.expect(0, "", "matrix", "report", regexp.MustCompile(`dec-\w+`).FindString(matrices), "-o", "../record.md")

		u.Write("../checkpoint.txt", u.expect(0, "", "ledger", "checkpoint"))
		u.expect(0, "", "ledger", "export", "../bundle.jsonl")
		key := strings.TrimSpace(u.expect(0, "", "ledger", "key"))
		bundle, history := u.expect(0, "", "ledger", "export"), u.expect(0, "", "log", "--json")

		u.upgrade()

		// Reading changes nothing, not even the format.
		u.expect(0, "extends the checkpoint", "ledger", "verify", "--since", "../checkpoint.txt")
		u.expect(0, "OK", "ledger", "verify", "--bundle", "../bundle.jsonl", "--key", key)
		u.expect(0, "decisions", "ledger", "replay")
		u.expect(0, "held as "+waiting, "log")
		if storetest.Format(t, u.store) != 1 {
			t.Error("reading upgraded the store")
		}
		u.expect(0, fmt.Sprint("has format ", store.Format), "ledger", "upgrade")
		if u.expect(0, "", "ledger", "export") != bundle {
			t.Error("the upgrade changed the ledger's bytes")
		}
		sameMembers(t, history, u.expect(0, "", "log", "--json"))
		u.call(oldServer, "assess", fmt.Sprintf(tenFiles, ""), "made by a newer interlock")

		u.passes("git status")
		u.stopped("rm -rf ~")
		u.stopped("echo x >> README.md")
		u.stopped("git push --force origin main") // its approval was used
		u.approve(waiting)
		u.passes("rm notes.txt")
		u.stopped("rm notes.txt")

		// An approval lasts as long as the policy does, and the built-in rules are part of that.
		if u.policyChanged() {
			u.approve(u.stopped("git reset --hard"))
		}
		u.passes("git reset --hard")
		u.stopped("git reset --hard")

		u.call(u.serve(), "assess", fmt.Sprintf(tenFiles, spent), `"rejected":true`)
		u.expect(0, "Rotating logs", "recall", "rotate")
		u.expect(0, "Which queue?", "recall", "queues")
		u.expect(0, matrices, "matrix", "list")
		u.expect(0, "", "matrix", "verify", "../record.md")
		u.expect(0, "stops a forbidden one", "doctor", "claude")
		u.expect(0, "extends the checkpoint", "ledger", "verify", "--since", "../checkpoint.txt", "--key", key)
		u.expect(0, "the same", "ledger", "replay")

		u.expect(0, "", "uninstall", "claude")
		if left, _ := os.ReadFile(filepath.Join(u.Home, ".claude", "settings.json")); strings.Contains(string(left), "interlock") {
			t.Errorf("uninstall left the release's hooks:\n%s", left)
		}
	})
}

// sameMembers checks that each JSON line still has every member that it had.
func sameMembers(t *testing.T, before, after string) {
	was, is := strings.Split(strings.TrimSpace(before), "\n"), strings.Split(strings.TrimSpace(after), "\n")
	if len(was) != len(is) {
		t.Fatalf("the log had %d lines, and has %d", len(was), len(is))
	}
	for i := range was {
		var old, now map[string]json.RawMessage
		must(t, json.Unmarshal([]byte(was[i]), &old))
		must(t, json.Unmarshal([]byte(is[i]), &now))
		for name, value := range old {
			if string(now[name]) != string(value) {
				t.Errorf("entry %d: %s was %s, and is %s", i+1, name, value, now[name])
			}
		}
	}
}

// policyChanged reports whether the first and the last decision cite different policies.
func (u *user) policyChanged() bool {
	var cited []string
	for line := range strings.Lines(u.expect(0, "", "log", "--json", "--verdict", "allow")) {
		e, err := ledger.Parse([]byte(line))
		must(u.t, err)
		cited = append(cited, e.Policy)
	}
	return cited[0] != cited[len(cited)-1]
}

func TestManyHooksMeetTheOldStoreAtOnce(t *testing.T) {
	onBoth(t, func(u *user) {
		u.passes("git status")
		u.upgrade()
		var wg sync.WaitGroup
		for range 32 {
			wg.Go(func() {
				if passed, said := u.hook("git status"); !passed {
					u.t.Error(said)
				}
			})
		}
		wg.Wait()
		u.expect(0, "33 entries", "ledger", "verify")
	})
}

func TestAHookKilledHalfWayThroughTheMigration(t *testing.T) {
	onBoth(t, func(u *user) {
		u.passes("git status")
		u.upgrade()
		halfWay, letGo := u.stallMigration()
		hook := u.hookCommand("git status")
		if u.store.URL != "" { // interlock-hook would hand over to a child
			hook.Args[2] = "exec " + filepath.Join(u.bin, "interlock") + " hook claude"
		}
		must(u.t, hook.Start())
		deadline := time.Now().Add(time.Minute)
		for !halfWay() && time.Now().Before(deadline) {
			time.Sleep(5 * time.Millisecond)
		}
		must(u.t, hook.Process.Kill())
		_ = hook.Wait()
		letGo()
		if time.Now().After(deadline) {
			u.t.Fatal("the migration never began")
		}

		u.putInPlace(testkit.Released(u.t))
		u.passes("git status")
		u.upgrade()
		u.passes("git status")
		u.expect(0, "3 entries", "ledger", "verify")
	})
}

// stallMigration makes a migration hang once it has written something.
func (u *user) stallMigration() (halfWay func() bool, letGo func()) {
	if u.store.URL == "" {
		// The trigger writes more than SQLite keeps in memory, and then counts without end.
		storetest.Exec(u.t, u.store, `CREATE TRIGGER stall AFTER UPDATE OF version ON head BEGIN
			INSERT INTO policies VALUES ('filler', zeroblob(2000000));
			SELECT count(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n); END`)
		halfWay = func() bool {
			info, err := os.Stat(u.store.Dirs.Database() + "-wal")
			return err == nil && info.Size() > 1_000_000
		}
		return halfWay, func() { storetest.Exec(u.t, u.store, "DROP TRIGGER stall") }
	}
	db := storetest.Direct(u.t, u.store)
	u.t.Cleanup(func() { _ = db.Close() })
	rival, err := db.Begin()
	must(u.t, err)
	var pid int
	must(u.t, rival.QueryRow("SELECT pg_backend_pid()").Scan(&pid))
	_, err = rival.Exec("CREATE TABLE session_entries ()")
	must(u.t, err)
	halfWay = func() (waits bool) {
		must(u.t, db.QueryRow("SELECT count(*) > 0 FROM pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))", pid).Scan(&waits))
		return waits
	}
	return halfWay, func() { must(u.t, rival.Rollback()) }
}
