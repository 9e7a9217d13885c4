//go:build integration && linux

package undo_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/vault/database"
)

var steps = flag.Int("steps", 1000, "how many steps BenchmarkDatabase takes")

// clone returns a fresh clone with this many files of about 1 KiB of text, 20 to a folder.
func clone(b *testing.B, files int) *testkit.Project {
	p, random := testkit.NewProject(b), rand.New(rand.NewPCG(1, 2))
	var history strings.Builder
	history.WriteString("commit refs/heads/main\ncommitter Dev <dev@example.com> 1700000000 +0000\ndata 0\nfrom refs/heads/main^0\n")
	for i := range files {
		var text strings.Builder
		for range 10 + random.IntN(50) {
			fmt.Fprintf(&text, "const value%d = step(%d)\n", random.IntN(5000), random.IntN(1e6))
		}
		fmt.Fprintf(&history, "M 644 inline pkg%d/part%d/file%d.js\ndata %d\n%s\n", i/400, i/20, i, text.Len(), &text)
	}
	load := p.Command("sh", "-ec", "git fast-import --quiet; cd ..; mv project origin; git clone -q --no-local origin project; rm -rf origin")
	load.Stdin = strings.NewReader(history.String())
	if out, err := load.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	p.Write("notes.txt", "unsaved\n")
	time.Sleep(1100 * time.Millisecond) // git distrusts files that are as new as its index
	return p
}

func timed(b *testing.B, cmds ...*exec.Cmd) time.Duration {
	start := time.Now()
	for _, cmd := range cmds {
		if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "permissionDecision") {
			b.Fatalf("%s: %v: %s", cmd, err, out)
		}
	}
	return time.Since(start)
}

// timings holds the times of each contender, in milliseconds.
type timings map[string][]float64

func (t timings) add(name string, d time.Duration) { t[name] = append(t[name], d.Seconds()*1000) }

func (t timings) median(name string) float64 {
	slices.Sort(t[name])
	return t[name][len(t[name])/2]
}

// BenchmarkStep times both hooks of a step, as whole processes, beside the released hooks, a shadow
// git and another guard. They take turns, so that a busy machine slows them alike.
func BenchmarkStep(b *testing.B) {
	rival := testkit.Tools("hosts") + "/node_modules/.bin/cc-safety-net"
	_, err := os.Stat(rival)
	testkit.Require(b, err == nil, "cc-safety-net from .ci/setup/hosts.sh")
	for _, files := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			p := clone(b, files)
			ours, old := newAgent(b, p, testkit.Binary(b), p.Data), newAgent(b, p, testkit.Released(b)+"/interlock", p.Home+"/released")
			shadow := func() []*exec.Cmd {
				git := []string{"--git-dir=../shadow.git", "--work-tree=.", "-c", "gc.auto=0"}
				return []*exec.Cmd{p.Command("git", append(git, "add", "-A")...), p.Command("git", append(git, "write-tree")...)}
			}
			p.Git("init", "-q", "--bare", "../shadow.git")
			timed(b, shadow()...)
			old.step(shell("ls"), func() {})
			ours.step(shell("ls"), func() {})

			timed(b, p.Command("sync")) // or our first sync would wait for all that the shadow git has written
			first := shell("npm test")
			b.Logf("first step: %v, with notes.txt %s", timed(b, ours.prepare("PreToolUse", first)), keptOrNot(ours, "notes.txt", first))
			for range 8 { // for what the first step had no time to copy
				ours.step(shell("npm test"), func() {})
			}
			disk := func(script string) float64 {
				var kib float64
				_, _ = fmt.Sscan(ours.sh(script), &kib)
				return kib / 1024
			}
			vault, git := disk("du -sk .git ../.interlock/vault | tail -n1"), disk("du -sk ../shadow.git")
			b.Logf("disk: %.1f MiB beyond .git, %.3fx a shadow git's %.1f MiB", vault, vault/git, git)

			t, edits := timings{}, 0
			edit := func() {
				edits++
				p.Write("src/app.js", fmt.Sprintln("let n =", edits))
			}
			both := func(a *agent, name string, c call, work func()) {
				before := timed(b, a.prepare("PreToolUse", c))
				work()
				t.add(name, before+timed(b, a.prepare("PostToolUse", c)))
			}
			for round := 0; b.Loop(); round++ {
				for i := range 2 {
					a, name := []*agent{ours, old}[(round+i)%2], []string{"", "released "}[(round+i)%2]
					both(a, name+"step", shell("npm test"), edit)
					both(a, name+"read", shell("git status --short && grep -rn value src | head"), func() {})
					input := object{"file_path": p.Dir + "/src/app.js", "old_string": "let n", "new_string": "let m"}
					both(a, name+"edit", call{"Edit", input, calls.Add(1)}, edit)
				}
				before := timed(b, shadow()...)
				edit()
				t.add("shadow", before+timed(b, shadow()...))
				guard := p.Command(rival, "hook", "--coding-cli")
				guard.Stdin = strings.NewReader(ours.payload("PreToolUse", shell("npm test")))
				t.add("rival", timed(b, guard))
			}
			added := t.median("step") - t.median("released step")
			b.Logf("a step adds %.1f ms, %.2fx a shadow git's %.1f ms; both hooks %.1f ms, cc-safety-net's one %.1f ms",
				added, added/t.median("shadow"), t.median("shadow"), t.median("step"), t.median("rival"))
			for _, name := range []string{"read", "edit"} {
				b.Logf("%s: %.1f ms, %.2fx the released hooks", name, t.median(name), t.median(name)/t.median("released "+name))
			}
			b.ReportMetric(t.median("step")*1e6, "ns/op")
		})
	}
}

// keptOrNot deletes a file in a step that has begun, and says whether undo brings it back.
func keptOrNot(a *agent, name string, c call) string {
	a.sh("rm " + name)
	a.send("PostToolUse", c)
	return a.sh(fmt.Sprintf("%s undo --yes >/dev/null 2>&1; test -s %s && echo kept || echo NOT KEPT", strings.TrimSuffix(a.hook[0], "-hook"), name))
}

// BenchmarkMemory finds the hook's peak memory, in a first step and in later ones.
func BenchmarkMemory(b *testing.B) {
	for name, project := range map[string]func(*testing.B) *testkit.Project{
		"100000 files": func(b *testing.B) *testkit.Project { return clone(b, 100_000) },
		"100 MiB": func(b *testing.B) *testkit.Project {
			p := clone(b, 10)
			timed(b, p.Command("sh", "-c", "head -c 100M /dev/urandom > large.bin"))
			return p
		},
	} {
		b.Run(name, func(b *testing.B) {
			a := newAgent(b, project(b), testkit.Binary(b), "~/.interlock")
			var peaks []float64
			for b.Loop() {
				c := shell("npm test")
				peaks = append(peaks, testkit.PeakMiB(b, a.Project, a.hook, a.payload("PreToolUse", c)))
				a.sh("date +%N >> notes.txt; [ ! -e large.bin ] || date +%N | dd of=large.bin conv=notrunc 2>/dev/null")
				peaks = append(peaks, testkit.PeakMiB(b, a.Project, a.hook, a.payload("PostToolUse", c)))
			}
			b.Logf("each hook: %.0f MiB", peaks)
			b.ReportMetric(slices.Max(peaks), "peak-MiB")
		})
	}
}

// BenchmarkDatabase changes one row of a 50 MB database in each step.
func BenchmarkDatabase(b *testing.B) {
	p, interlock := clone(b, 10), testkit.Binary(b)
	a := newAgent(b, p, interlock, p.Data)
	query := func(text string) {
		db, err := database.Open(p.Dir+"/dev.db", "_synchronous=OFF")
		if err == nil {
			_, err = db.Exec(text)
			_ = db.Close()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	query("CREATE TABLE t (v); WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < 49000) INSERT INTO t SELECT randomblob(1000) FROM n")
	a.step(shell("npm test"), func() { p.Write("notes.txt", "unsaved\nand more\n") })
	for b.Loop() {
		for i := range *steps {
			a.step(shell("npm test"), func() { query(fmt.Sprintf("UPDATE t SET v = randomblob(1000) WHERE rowid = %d", 1+i*7919%49000)) })
		}
	}
	b.Log(a.sh(interlock + ` restore notes.txt --yes >/dev/null; echo "$(du -sB1000000 ../.interlock/vault | cut -f1) MB; notes.txt was: $(cat notes.txt)"`))
}
