//go:build integration && linux

package hosts_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/testkit"
)

// A contender is one program that answers a hook payload.
type contender struct {
	name      string
	argv      []string
	writes    bool // its command may write, so the project is kept first
	wall, cpu []time.Duration
	mib       float64
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Millisecond)
}

func (c *contender) millis() float64 { return median(c.wall) }

// BenchmarkHookProcess times whole processes on ordinary commands, with the ledger's durable
// write on. They take turns, so that a busy machine slows them alike.
func BenchmarkHookProcess(b *testing.B) {
	testkit.Require(b, os.Getenv(isolated) != "", "cc-safety-net from .ci/setup/hosts.sh, and `unshare --net`")
	p, interlock := testkit.NewProject(b), testkit.Binary(b)
	floorProgram := filepath.Join(b.TempDir(), "floor")
	build := exec.Command("go", "build", "-o", floorProgram, "./testdata/floor")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	var (
		lean  = &contender{name: "interlock-hook", argv: []string{interlock + "-hook", "hook", "claude"}}
		full  = &contender{name: "interlock hook", argv: []string{interlock, "hook", "claude"}}
		keeps = &contender{name: "with keeping", argv: lean.argv, writes: true}
		floor = &contender{name: "floor", argv: []string{floorProgram, filepath.Join(p.Home, "floor.db")}}
		rival = &contender{name: "cc-safety-net", argv: []string{filepath.Join(os.Getenv(isolated), "node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"}}
		all   = []*contender{lean, full, floor, keeps, rival}
	)
	calls := 0
	payload := func(c *contender) string {
		calls++
		command := "git status --short && grep -rn n src 2>&1 | tail -20"
		if c.writes {
			command = "git status --short && npm test 2>&1 | tail -20"
		}
		return encode(object{
			"session_id": c.name, "cwd": p.Dir, "hook_event_name": "PreToolUse", "tool_use_id": strconv.Itoa(calls),
			"tool_name": "Bash", "tool_input": object{"command": command},
		})
	}
	run := func(c *contender) {
		cmd := p.Command(c.argv[0], c.argv[1:]...)
		cmd.Stdin = strings.NewReader(payload(c))
		start := time.Now()
		out, err := cmd.CombinedOutput()
		took := time.Since(start)
		if reply := strings.TrimSpace(string(out)); err != nil || (reply != "{}" && reply != "") {
			b.Fatalf("%s did not pass the command (%v): %s", c.name, err, out)
		}
		c.wall, c.cpu = append(c.wall, took), append(c.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	}
	for range 200 { // a store in use, not a new one
		run(lean)
		run(floor)
	}
	for _, c := range all {
		c.wall, c.cpu, c.mib = nil, nil, testkit.PeakMiB(b, p, c.argv, payload(c))
	}

	for round := 0; b.Loop(); round++ {
		for i := range 4 { // rotated, since whoever follows Node finds the caches cold
			run(all[(round+i)%4])
		}
		if round%5 == 0 {
			run(rival)
		}
	}

	table := "\nmedian of whole processes\n"
	for _, c := range all {
		table += fmt.Sprintf("%-15s %7.2f ms (CPU %6.2f) %5.1f MiB  %5.2fx the floor's time  %5.1fx as fast as cc-safety-net, in %.2f of its memory\n",
			c.name, c.millis(), median(c.cpu), c.mib, c.millis()/floor.millis(), rival.millis()/c.millis(), c.mib/rival.mib)
	}
	b.Log(table)
	b.ReportMetric(lean.millis()*1e6, "ns/op")
	b.ReportMetric(lean.millis()/floor.millis(), "x-floor")
	b.ReportMetric(rival.millis()/lean.millis(), "x-faster")
	b.ReportMetric(lean.mib/rival.mib, "x-memory")
}
