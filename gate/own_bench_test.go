//go:build unix

package gate_test

import (
	"fmt"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/testkit"
)

// BenchmarkOwnFiles times the decision to remove 10,000 files that the session's generator made.
func BenchmarkOwnFiles(b *testing.B) {
	p := testkit.NewProject(b)
	p.Setenv()
	g, err := gate.New(gate.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer g.Close()
	step := func(command string, run func()) {
		req := gate.Request{Action: assess.Action{Kind: assess.KindShell, Command: command, Cwd: p.Dir}, Door: gate.DoorHook, Conversation: "agent"}
		if r, err := g.Submit(b.Context(), req); err != nil || !r.Released {
			b.Fatal(r.Decision.Reasons, err)
		}
		run()
		if _, err := g.FinishCall(b.Context(), req, gate.Outcome{}); err != nil {
			b.Fatal(err)
		}
	}
	step("generate", func() {
		for i := range 10_000 {
			p.Write(fmt.Sprintf("api/%d.txt", i), fmt.Sprintln(i))
		}
	})
	for range 10 {
		step("make", func() {}) // a slow machine needs some steps to copy them all
	}
	for b.Loop() {
		step("rm api/*", func() {})
	}
}
