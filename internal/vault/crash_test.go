//go:build unix

package vault_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/database"
	"github.com/interlock/interlock/policy"
)

var kills = flag.Int("kills", 15, "how many processes TestKills kills")

// childTask is the variable that has this test program do one thing in the current folder, and no test.
const childTask = "INTERLOCK_TEST_TASK"

const crashPolicy = "undo: {max_size: 12MiB}"

func TestMain(m *testing.M) {
	task, argument, _ := strings.Cut(os.Getenv(childTask), " ")
	if task == "" {
		os.Exit(m.Run())
	}
	if err := child(task, argument); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func child(task, argument string) error {
	var number int64
	_, _ = fmt.Sscan(argument, &number)
	text := crashPolicy
	if task == "prune" {
		text = "undo: {max_size: 3MiB}"
	}
	p, _ := policy.Load(policy.Layer{Text: text})
	root, _ := os.Getwd()
	v, ctx := vault.New(os.Getenv("INTERLOCK_HOME")+"/vault", assess.Env{Home: os.Getenv("HOME")}, p), context.Background()
	fmt.Print("+")
	switch task {
	case "keep":
		return v.Keep(ctx, root, vault.Step{Session: "a", Whole: true}).Begin(number)
	case "prune":
		return v.Prune()
	case "undo":
		ws, err := v.Open(root, time.Minute)
		if err != nil {
			return err
		}
		defer ws.Close()
		steps, _ := ws.Steps(catalog.StepFilter{Number: number})
		plan, err := ws.PlanUndo(ctx, steps, false)
		if err == nil {
			_, err = ws.Apply(ctx, plan, vault.Step{}, nil)
		}
		return err
	}
	db, err := database.Open(root+"/dev.db", "_busy_timeout=5000&_synchronous=OFF&_pragma=journal_mode("+argument+")")
	for err == nil {
		_, err = db.Exec(`CREATE TABLE IF NOT EXISTS t (v, pad); CREATE INDEX IF NOT EXISTS i ON t (pad);
			INSERT INTO t VALUES (1, randomblob(900)); DELETE FROM t WHERE rowid < last_insert_rowid() - 300`)
		_ = os.WriteFile("../writing", nil, 0o600)
		time.Sleep(200 * time.Microsecond)
	}
	return err
}

// kill runs a task in another process, and kills it at a random moment within the given time.
// It reports whether the process was still at work.
func (w *world) kill(random *rand.Rand, task string, within time.Duration) bool {
	cmd := w.Command(os.Args[0])
	cmd.Env = append(cmd.Env, childTask+"="+task)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := cmd.StdoutPipe()
	w.must(err)
	w.must(cmd.Start())
	_, _ = out.Read(make([]byte, 1))
	timer := time.AfterFunc(time.Duration(random.Int64N(int64(within))), func() { _ = cmd.Process.Kill() })
	defer timer.Stop()
	if err := cmd.Wait(); err != nil && cmd.ProcessState.Exited() {
		w.t.Fatalf("%s failed: %v", task, err)
	}
	// A git that it started finishes by itself.
	for deadline := time.Now().Add(2 * time.Second); syscall.Kill(-cmd.Process.Pid, 0) == nil && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	return !cmd.ProcessState.Exited()
}

// TestKills kills processes while they keep, undo and prune. No copy that is said to be kept
// may be missing, no file may be half written, and the next step must work.
func TestKills(t *testing.T) {
	w, random := newWorld(t), rand.New(rand.NewPCG(uint64(*firstSeed), 2))
	w.setPolicy(crashPolicy)
	const work = `mkdir -p d; head -c 1200000 /dev/urandom > large.bin; for i in 1 2 3 4 5 6 7 8; do head -c 30000 /dev/urandom > d/$i; done`
	// Each window grows after a kill that came in time, and shrinks after one that came too late.
	windows := map[string]time.Duration{"keep": 30 * time.Millisecond, "undo": 30 * time.Millisecond, "prune": 10 * time.Millisecond}
	for killed, round := 0, 0; killed < *kills; round++ {
		task := []string{"keep", "undo", "prune"}[round%3]
		w.sh(work)
		start := w.truth()
		step := w.last + 1
		if task != "keep" {
			w.step(work + "; rm d/1; git commit -q --allow-empty -m step")
		}
		damaged := w.truth()
		if w.kill(random, fmt.Sprint(task, " ", step), windows[task]) {
			killed, windows[task] = killed+1, windows[task]*11/10
		} else {
			windows[task] = windows[task] * 7 / 10
		}
		if _, bad, err := w.vault.Verify(w.Dir, time.Minute, nil); err != nil || len(bad) > 0 {
			t.Fatalf("round %d, %s: damaged %q, %v", round, task, bad, err)
		}
		for name, now := range w.truth() {
			if now != start[name] && now != damaged[name] && !strings.HasSuffix(name, ".interlock-undo.tmp") {
				t.Fatalf("round %d, %s: %s is half written", round, task, name)
			}
		}
		switch task {
		case "keep":
			w.last++
			step = w.step("rm -r d large.bin").Step.Number
			fallthrough
		case "undo":
			w.undoWholly(step)
			w.wantTruth(start)
		}
	}
}
