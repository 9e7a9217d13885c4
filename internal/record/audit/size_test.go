package audit_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/testkit"
)

const mostStored = 64 << 10

func TestADetailIsBoundedWhateverWasFound(t *testing.T) {
	encoded := func(n int, last string) string {
		var facts assess.Facts
		d := assess.Decision{Verdict: assess.RequireConfirm}
		for i := range n {
			name := fmt.Sprintf("%s/%s/%d", project, strings.Repeat("folder/", i%40), i)
			d.AtStake = append(d.AtStake, assess.Item{Kind: assess.ItemUntracked, Name: name, Digest: strings.Repeat("0", 64)})
			d.Effects = append(d.Effects, assess.Effect{Kind: "send", Target: name})
			d.Reasons = append(d.Reasons, assess.Reason{Rule: fmt.Sprint("rule", i*3/n), Message: name})
			facts.Found = append(facts.Found, assess.Fact{Need: assess.Need{Kind: assess.NeedStat, Path: name}})
		}
		d.AtStake[n-1].Digest, d.Waived = last, d.Reasons
		facts.Found = append(facts.Found, assess.Fact{Items: d.AtStake})
		stored := detail.New(assess.Action{}, facts, d, "")
		if first := stored.Decision.AtStake[0]; first.Kind != detail.Unlisted || !strings.Contains(first.Name, fmt.Sprint(n)) || !stored.Abridged {
			t.Errorf("the record does not say what it leaves out: %+v", first)
		}
		if rules := detail.Rules(stored.Decision); len(rules) != 3 {
			t.Errorf("the rules are %v", rules)
		}
		body, err := stored.Encode()
		must(t, err)
		return string(body)
	}
	one := encoded(2000, "a")
	if len(one) > mostStored-4096 { // the rest is for its entries and receipt
		t.Errorf("the detail has %d bytes", len(one))
	}
	if one == encoded(2000, "b") {
		t.Error("a change to a file that is not listed leaves no trace")
	}
}

// A clutter is a repository with many untracked files, and an agent that tries to clean it.
type clutter struct {
	*testkit.Project
	gate *gate.Gate
	tb   testing.TB
}

func newClutter(tb testing.TB, files int) clutter {
	p := testkit.NewProject(tb)
	p.Setenv()
	for i := range files {
		p.Write(fmt.Sprintf("notes/%03d/draft-%05d.md", i/500, i), "mine\n")
	}
	g, err := gate.New(gate.Options{})
	must(tb, err)
	tb.Cleanup(func() { _ = g.Close() })
	return clutter{p, g, tb}
}

func (c clutter) clean(command string) gate.Result {
	action := assess.Action{Kind: assess.KindShell, Cwd: c.Dir, Command: command}
	result, err := c.gate.Submit(c.tb.Context(), gate.Request{Door: gate.DoorHook, Conversation: "c", Action: action})
	must(c.tb, err)
	return result
}

func (c clutter) store() *store.Store {
	s, err := store.Of(c.tb.Context(), c.gate)
	must(c.tb, err)
	return s
}

// growth returns how many bytes each of some stopped cleans adds to the store.
func (c clutter) growth(tries int64) int64 {
	before, err := c.store().Usage(c.tb.Context())
	must(c.tb, err)
	for range tries {
		if c.clean("git clean -fd").Released {
			c.tb.Fatal("it was let through")
		}
	}
	after, err := c.store().Usage(c.tb.Context())
	must(c.tb, err)
	return (after.Bytes - before.Bytes) / tries
}

func TestAnAbridgedRequestIsApprovedAndReplayedHonestly(t *testing.T) {
	c, ctx := newClutter(t, 600), t.Context()
	if grown := c.growth(3); grown > mostStored {
		t.Errorf("a decision adds %d bytes", grown)
	}
	// With a secret in it, the action is stored masked, and a review leans on the record.
	for _, command := range []string{"git clean -fd", "TOKEN=ghp_" + strings.Repeat("a1B2", 9) + " git clean -fd"} {
		id := c.clean(command).Receipt.ID
		c.Write("notes/001/draft-00599.md", command)
		w, err := c.gate.Review(ctx, id)
		if err != nil || !w.Changed {
			t.Fatalf("%s: the review missed a change to a file that the record does not list: %v", command, err)
		}
		_, err = c.gate.Approve(ctx, w)
		if must(t, err); !c.clean(command).Released {
			t.Errorf("%s: the approval opened nothing", command)
		}
	}
	must(t, audit.Replay(ctx, c.store(), audit.Query{}, func(s audit.Story, _ assess.Decision, likeness audit.Likeness) error {
		if likeness != audit.Abridged {
			t.Errorf("entry %d has likeness %d", s.Seq, likeness)
		}
		return nil
	}))
}

// BenchmarkClutter reports what a stopped `git clean -fd` adds to the store, and the memory that `log` then takes.
func BenchmarkClutter(b *testing.B) {
	for _, files := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			c := newClutter(b, files)
			b.ReportMetric(float64(c.growth(20))/1024, "KiB/decision")
			// A child's own figure starts from its parent's, so a small program stands between.
			if _, err := os.Stat("/usr/bin/time"); err != nil {
				b.Skip("the memory of log needs GNU time")
			}
			var peak float64
			out, err := c.Command("/usr/bin/time", "-f", "peak %M", testkit.Binary(b), "log").CombinedOutput()
			must(b, err)
			_, err = fmt.Sscanf(string(out[strings.LastIndex(string(out), "peak "):]), "peak %f", &peak)
			must(b, err)
			b.ReportMetric(peak/1024, "log-MiB")
			b.ReportMetric(0, "ns/op")
		})
	}
}
