package gate_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/receipt"
)

var kills = flag.Int("kills", 20, "how many processes TestCrashes kills on each database")

// A job is what a child process is to do: submit Request once its stdin closes, or
// with Load, submit without end.
type job struct {
	DataDir, Database string
	Request           gate.Request
	Load              bool
}

// An ack is an answer that a child was given. Client is unique to its request.
type ack struct {
	Client string
	gate.Result
}

// TestChild is the child process of the other tests.
func TestChild(t *testing.T) {
	var j job
	if json.Unmarshal([]byte(os.Getenv("GATE_TEST_JOB")), &j) != nil {
		t.Skip("runs only as a child process")
	}
	g, err := gate.New(gate.Options{DataDir: j.DataDir, Database: j.Database})
	noError(t, err)
	submit := func(req gate.Request) gate.Result {
		req.Client = fmt.Sprintf("%d-%d", os.Getpid(), rand.Int32())
		result, err := g.Submit(context.Background(), req)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		line, _ := json.Marshal(ack{req.Client, result})
		fmt.Printf("%s\n", line)
		return result
	}
	fmt.Println("ready")
	for i := 0; j.Load && i < 4; i++ {
		go func() {
			for {
				req := changeIn(j.Request.Action.Cwd, gate.DoorMCP, 6+rand.IntN(4))
				if held := submit(req).Receipt; held != nil {
					submit(executing(req, held))
				}
			}
		}()
	}
	_, _ = io.ReadAll(os.Stdin)
	if !j.Load {
		submit(j.Request)
		noError(t, g.Close())
	}
	os.Exit(0)
}

type child struct {
	*exec.Cmd
	stdin  io.Closer
	stderr bytes.Buffer
	acks   chan []ack
}

// startChild returns once the child is about to open the store.
func startChild(t *testing.T, cfg store.Config, j job) *child {
	j.DataDir, j.Database = cfg.Dirs.State, cfg.URL
	text, err := json.Marshal(j)
	noError(t, err)
	c := &child{Cmd: exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestChild$"), acks: make(chan []ack, 1)}
	c.Env, c.Stderr = append(os.Environ(), "GATE_TEST_JOB="+string(text)), &c.stderr
	c.stdin, err = c.StdinPipe()
	noError(t, err)
	stdout, err := c.StdoutPipe()
	noError(t, err)
	noError(t, c.Start())
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	go func() {
		var acks []ack
		for lines.Scan() {
			var a ack
			if json.Unmarshal(lines.Bytes(), &a) == nil {
				acks = append(acks, a)
			}
		}
		c.acks <- acks
	}()
	return c
}

// end waits for the child, which must have met no error, and returns what it was told.
func (c *child) end(t *testing.T) []ack {
	t.Helper()
	acks := <-c.acks
	_ = c.Wait()
	if c.stderr.Len() > 0 {
		t.Fatalf("a child failed: %s", &c.stderr)
	}
	return acks
}

// race has n processes submit the same request at the same moment.
func race(t *testing.T, cfg store.Config, n int, req gate.Request) (acks []ack) {
	children := make([]*child, n)
	for i := range children {
		children[i] = startChild(t, cfg, job{Request: req})
	}
	for _, c := range children {
		c.stdin.Close()
	}
	for _, c := range children {
		acks = append(acks, c.end(t)...)
	}
	if len(acks) != n {
		t.Fatalf("%d of %d processes got an answer", len(acks), n)
	}
	return acks
}

func TestProcessesRace(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		// These also race to create the store and its key.
		req := r.change(gate.DoorMCP, 10)
		asked := race(t, r.cfg, 32, req)
		held := asked[0].Receipt
		for _, a := range asked {
			if a.Receipt.ID != held.ID || a.Receipt.Nonce != held.Nonce {
				t.Fatalf("two receipts for one plan: %+v and %+v", a.Receipt, held)
			}
		}
		if issued := r.stories(ledger.ReceiptIssued); len(issued) != 1 {
			t.Fatalf("the ledger has %d receipts issued", len(issued))
		}

		var winners []int64
		for _, a := range race(t, r.cfg, 16, executing(req, held)) {
			if a.Released {
				winners = append(winners, a.Entry)
			} else if a.Code != receipt.Replay {
				t.Errorf("a loser got %q", a.Code)
			}
		}
		accepted, rejected := r.stories(ledger.ExecuteAccepted), r.stories(ledger.ExecuteRejected)
		if len(winners) != 1 || len(accepted) != 1 || accepted[0].Follows != winners[0] || len(rejected) != 15 {
			t.Errorf("winners %v; the ledger accepts %d and rejects %d", winners, len(accepted), len(rejected))
		}
	})
}

// TestCrashes kills one of three busy processes at a random moment, again and again.
// It starts a new store now and then, so that verifying stays quick and creation is hit too.
func TestCrashes(t *testing.T) {
	const perStore = 10
	for name, newStore := range map[string]func(testing.TB) store.Config{"sqlite": storetest.SQLite, "postgres": storetest.Postgres} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			var answers, releases int
			for left := *kills; left > 0; left -= perStore {
				a, r := crashRound(t, newRig(t, newStore(t)), min(left, perStore), random)
				answers, releases = answers+a, releases+r
			}
			t.Logf("%d kills, %d answers and %d redemptions acknowledged", *kills, answers, releases)
		})
	}
}

func crashRound(t *testing.T, r *rig, kills int, random *rand.Rand) (answers, releases int) {
	load := job{Load: true, Request: r.change(gate.DoorMCP, 1)}
	children := []*child{startChild(t, r.cfg, load), startChild(t, r.cfg, load), startChild(t, r.cfg, load)}
	var acks []ack
	var checkpoint []byte
	// The last kill waits for a redemption, so that no round passes for want of load.
	for n := 1; n <= kills; n++ {
		time.Sleep(time.Duration(random.Int64N(int64(40 * time.Millisecond))))
		for deadline := time.Now().Add(time.Minute); n == kills && len(r.stories(ledger.ExecuteAccepted)) < 20; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the load has stalled")
			}
		}
		i := random.IntN(len(children))
		noError(t, children[i].Process.Kill())
		acks = append(acks, children[i].end(t)...)

		s, err := store.Of(t.Context(), r)
		noError(t, err)
		_, err = audit.Verify(t.Context(), s, ledger.BundleOptions{Since: checkpoint})
		noError(t, err)
		signed, err := audit.Checkpoint(t.Context(), s)
		noError(t, err)
		checkpoint = []byte(signed)
		r.restart() // so that the test's own connection does not spare the children a recovery
		children[i] = startChild(t, r.cfg, load)
	}
	for _, c := range children {
		noError(t, c.Process.Kill())
	}
	for _, c := range children {
		acks = append(acks, c.end(t)...)
	}
	r.verify()

	recorded := map[int64]audit.Story{}
	for _, s := range r.stories(ledger.DecisionAssessed) {
		recorded[s.Seq] = s
	}
	redeemed := map[string]bool{}
	for _, a := range acks {
		s := recorded[a.Entry]
		if s.Client != a.Client || s.Verdict != string(a.Decision.Verdict) {
			t.Fatalf("acknowledged %+v, but the ledger has %s", a, s.Body)
		}
		if a.Confirmed != "" {
			if redeemed[a.Receipt.ID] || s.Find(ledger.ExecuteAccepted) == nil {
				t.Fatalf("%s was redeemed twice, or off the record", a.Receipt.ID)
			}
			redeemed[a.Receipt.ID] = true
		}
	}
	if len(redeemed) == 0 {
		t.Fatal("no redemption was acknowledged")
	}
	return len(acks), len(redeemed)
}
