//go:build unix

package vault_test

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/database"
	"github.com/interlock/interlock/policy"
)

// A world is a project in a scratch home, with a vault.
type world struct {
	*testkit.Project
	t     testing.TB
	vault *vault.Vault
	last  int64
}

func newWorld(t testing.TB) *world {
	w := &world{Project: testkit.NewProject(t), t: t}
	w.setPolicy("")
	t.Cleanup(func() { w.shIn("/", `chmod -R u+rwx "$HOME"`) })
	return w
}

func (w *world) setPolicy(text string) {
	p, err := policy.Load(policy.Layer{Name: "policy.yaml", Text: text})
	w.must(err)
	w.vault = vault.New(w.vaultDir(), assess.Env{Home: w.Home, Gate: []string{w.Data}}, p)
}

func (w *world) vaultDir() string { return w.Data + "/vault" }

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// sh runs a script in the project, which the test made.
func (w *world) sh(script string) string {
	w.t.Helper()
	return w.shIn(w.Dir, script)
}

func (w *world) shIn(dir, script string) string {
	w.t.Helper()
	cmd := w.Command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// begin keeps the project for a step, and returns the step's number.
func (w *world) begin(step vault.Step) int64 {
	w.t.Helper()
	w.last++
	w.must(w.vault.Keep(w.t.Context(), w.Dir, step).Begin(w.last))
	return w.last
}

func (w *world) see(number int64) vault.Ending {
	w.t.Helper()
	end, err := w.vault.See(w.t.Context(), w.Dir, number)
	w.must(err)
	return end
}

// step runs a script as one step of the session "a".
func (w *world) step(script string) vault.Ending {
	w.t.Helper()
	number := w.begin(vault.Step{Session: "a", Action: script, Whole: true})
	w.sh(script)
	return w.see(number)
}

func (w *world) open() *vault.Workspace {
	w.t.Helper()
	ws, err := w.vault.Open(w.Dir, time.Minute)
	w.must(err)
	return ws
}

// undo takes back the steps with the given numbers, and returns what it left.
func (w *world) undo(numbers ...int64) []vault.Left {
	w.t.Helper()
	ws := w.open()
	defer ws.Close()
	var steps []vault.Step
	for _, number := range numbers {
		found, err := ws.Steps(catalog.StepFilter{Number: number})
		w.must(err)
		steps = append(steps, found...)
	}
	plan, err := ws.PlanUndo(w.t.Context(), steps, false)
	w.must(err)
	w.last++
	_, err = ws.Apply(w.t.Context(), plan, vault.Step{Number: w.last, Action: "undo"}, nil)
	w.must(err)
	return plan.Left
}

// undoWholly is undo, where nothing may be left.
func (w *world) undoWholly(numbers ...int64) {
	w.t.Helper()
	if left := w.undo(numbers...); len(left) > 0 {
		w.t.Fatalf("left: %+v", left)
	}
}

func (w *world) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.Dir, name))
	return string(data)
}

func (w *world) want(name, content string) {
	w.t.Helper()
	if got := w.read(name); got != content {
		w.t.Errorf("%s holds %q, want %q", name, got, content)
	}
}

func (w *world) database(name, options string) *sql.DB {
	db, err := database.Open(filepath.Join(w.Dir, name), "_busy_timeout=5000&_synchronous=OFF&"+options)
	w.must(err)
	db.SetMaxOpenConns(1)
	w.t.Cleanup(func() { _ = db.Close() })
	return db
}

// A truth describes a project without the vault's help: each path, and what git says of each repository.
type truth map[string]string

func (w *world) truth() truth {
	w.t.Helper()
	found := truth{}
	err := filepath.WalkDir(w.Dir, func(p string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := vault.Relative(w.Dir, p)
		info, err := e.Info()
		if err != nil {
			return err
		}
		switch found[name] = info.Mode().String(); {
		case e.Name() == ".git":
			found[name] = w.shIn(filepath.Dir(p), `export GIT_DIR=.git; exec 2>&1; set +e; git rev-parse -q --git-dir >/dev/null || exit 0
				git for-each-ref; git symbolic-ref -q HEAD || git rev-parse HEAD; git stash list --format='%H %gs'; git ls-files -s
				git rev-list --objects --all --indexed-objects --quiet; true`)
			if e.IsDir() {
				return fs.SkipDir
			}
		case database.Owner(p) != "":
			delete(found, name)
		case strings.HasSuffix(name, ".db") && info.Mode().IsRegular():
			found[name] += " " + w.rows(p)
		case info.Mode().IsRegular():
			data, err := os.ReadFile(p)
			found[name] += fmt.Sprintf(" %x %.40q", sha256.Sum256(data), data)
			return err
		case info.Mode()&fs.ModeSymlink != 0:
			target, err := os.Readlink(p)
			found[name] += " " + target
			return err
		}
		return nil
	})
	if !os.IsNotExist(err) {
		w.must(err)
	}
	return found
}

// rows reads a copy of a database. cp makes it, since closing the file in this process would drop the test's own locks.
func (w *world) rows(p string) string {
	dir := w.t.TempDir()
	w.shIn(filepath.Dir(p), fmt.Sprintf("cp %[1]s %[2]s/; [ ! -e %[1]s-wal ] || cp %[1]s-wal %[2]s/", filepath.Base(p), dir))
	db, err := database.Open(filepath.Join(dir, filepath.Base(p)), "")
	w.must(err)
	defer db.Close()
	var check, rows sql.NullString
	err = db.QueryRow("SELECT (SELECT * FROM pragma_integrity_check), group_concat(v) FROM t").Scan(&check, &rows)
	return fmt.Sprint(check.String, rows.String, err)
}

// differences lists where two truths differ.
func (a truth) differences(b truth) (lines []string) {
	all := maps.Clone(a)
	maps.Copy(all, b)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if a[name] != b[name] {
			lines = append(lines, fmt.Sprintf("%q:\n  was %s\n  is  %s", name, a[name], b[name]))
		}
	}
	return lines
}

func (w *world) wantTruth(want truth) {
	w.t.Helper()
	if lines := want.differences(w.truth()); len(lines) > 0 {
		w.t.Fatalf("the project is not as it was:\n%s", strings.Join(lines, "\n"))
	}
}
