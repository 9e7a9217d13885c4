// Package hook is the door for the hosts' tool hooks: it turns one payload into an action for
// the gate, and the gate's result into that host's reply.
//
//   - It never widens a host's own permissions: it has no opinion, asks or refuses.
//   - A call that it cannot judge in time is refused, unless a person has paused the gate
//     (TestWhatCannotBeJudgedIsBlocked).
//   - It runs before every step of an agent, so it imports nothing that is slow to start
//     (TestImportsStayLight).
package hook

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/stack"
	"github.com/interlock/interlock/internal/store"
)

// Canary is the conversation of doctor's test calls. They are logged as doctor's, so that
// they do not pass for a host's.
const Canary = "interlock-doctor"

// Usage describes the arguments of Main.
const Usage = `  --data-dir DIR   folder for the store, key and policy
  --deadline TIME  refuse a call that takes longer to judge (default 8s)
  --project        this hook is registered in a project's settings
  --say-allow      answer "allow" to Cursor in place of no opinion`

// A hook is one run.
type hook struct {
	// registered is the host in whose settings this hook stands, which need not be the caller.
	registered host.Host
	scope      host.Scope
	dataDir    string
	deadline   time.Duration
	sayAllow   bool

	gate *gate.Gate
}

// Main answers the payload on stdin and returns the exit status. Its arguments are a host's
// name and the flags in Usage. The process must exit when it returns.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	k, err := parseArgs(args)
	if err == nil {
		k.gate, err = gate.New(gate.Options{DataDir: k.dataDir})
	}
	if err != nil {
		return k.failure(call{phase: before}, err).write("", stdout, stderr)
	}

	// At the deadline the work is abandoned, not cancelled: a read of stdin cannot be, and the
	// process is about to end. A cancellable context would also cost a goroutine for each query.
	decoded, answered := make(chan call, 1), make(chan answer, 1)
	go func() {
		stack.Grow()
		answered <- k.run(context.Background(), stdin, decoded)
	}()
	c, a, late := call{host: k.registered, phase: before}, answer{}, false
	select {
	case a = <-answered:
	case <-time.After(k.deadline):
		late = true
	}
	if len(decoded) > 0 {
		c = <-decoded
	}
	if late {
		a = k.failure(c, fmt.Errorf("no decision was reached within %v; the store may be locked, or the disk slow", k.deadline))
	}
	if k.sayAllow && a.stance == pass && c.host == host.Cursor && c.phase == before {
		a.stance = cursorAllow
	}
	return a.write(c.host, stdout, stderr)
}

func parseArgs(args []string) (*hook, error) {
	k := new(hook)
	flags := flag.NewFlagSet("hook", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&k.dataDir, "data-dir", "", "")
	flags.DurationVar(&k.deadline, "deadline", 8*time.Second, "")
	flags.BoolVar(&k.sayAllow, "say-allow", false, "")
	project := flags.Bool("project", false, "")
	if err := flags.Parse(args); err != nil {
		return k, err
	}
	var err error
	if k.registered, err = host.Parse(flags.Arg(0)); err != nil {
		return k, err
	}
	if err := flags.Parse(flags.Args()[1:]); err != nil {
		return k, err
	}
	if flags.NArg() > 0 {
		return k, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	if *project {
		k.scope = host.Project
	}
	return k, nil
}

// run reads one event, reports what it is on decoded, and answers it.
func (k *hook) run(ctx context.Context, stdin io.Reader, decoded chan<- call) (a answer) {
	c := call{phase: before}
	defer func() {
		if p := recover(); p != nil {
			a = k.failure(c, fmt.Errorf("internal error: %v", p))
		}
	}()
	payload, err := readPayload(stdin)
	if err == nil {
		// Opening the store takes as long as decoding and judging together. A failure
		// shows when the store is needed.
		go func() { _, _ = store.Of(ctx, k.gate) }()
		defer k.gate.Close() // the answer is durable by then, whatever becomes of closing
		c, err = decode(cmp.Or(detect(payload), k.registered), payload)
		decoded <- c
	}
	if err == nil {
		a, err = k.judge(ctx, c)
	}
	if err != nil {
		return k.failure(c, err)
	}
	return a
}

func (k *hook) judge(ctx context.Context, c call) (answer, error) {
	if c.phase == unrelated || k.decidedElsewhere(c) {
		return answer{}, nil
	}
	action, err := c.action()
	if err != nil {
		return answer{}, err
	}
	if action.Kind == assess.KindTool && action.Server == "" {
		places, err := host.Locate(c.project)
		if err != nil {
			return answer{}, err
		}
		var gated bool
		if action.Server, action.Tool, gated = c.resolve(places); gated {
			return answer{}, nil
		}
	}

	req := gate.Request{Action: action, Door: gate.DoorHook, Client: string(c.host), Conversation: c.conversation, CallID: c.id}
	if c.conversation == Canary {
		req.Client = "doctor"
	}
	if c.phase == after {
		_, err := k.gate.FinishCall(ctx, req, gate.Outcome{Failed: c.failed, Exit: c.exit})
		return answer{}, err
	}
	// Only Claude Code's prompt is safe to use. The other hosts run the call, hang, or let a
	// yes override the user's own deny rules.
	if c.host == host.Claude && k.registered == host.Claude && os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") != "0" {
		req.Prompt = gate.ByHostPrompt
	}
	result, err := k.gate.Submit(ctx, req)
	return k.explain(result), err
}

// decidedElsewhere reports whether another event or registration of ours is sure to get this
// call too. The gate recognises a repeat only by its id: without one, the first delivery would
// use up an approval and the second would ask for another.
func (k *hook) decidedElsewhere(c call) bool {
	native := k.registered == c.host
	omitsIDs := c.host == host.Copilot || c.host == host.Cursor || c.host == host.Gemini
	if !omitsIDs || c.id != "" || c.conversation == Canary {
		return false
	}
	if native && k.scope == host.User && !c.paired || !native && k.registered != host.Claude {
		return false
	}
	places, err := host.Locate(c.project)
	if err != nil {
		return false
	}
	if places.Delivers(c.host, host.User, c.event) {
		return true
	}
	// A host runs a project's hooks only once it trusts the folder, as it must if it runs this one.
	if k.scope == host.Project && (!native || c.paired) && places.Delivers(c.host, host.Project, c.event) {
		return true
	}
	if !native || !c.paired {
		return false
	}
	// A hook that is in none of the files known here is taken to be there for every event.
	own, err := places.InstalledHooks(c.host, k.scope)
	return err == nil && len(own) == 0
}
