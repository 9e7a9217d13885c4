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
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/stop"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/store"
)

// Canary is the conversation of doctor's test calls. They are logged as doctor's, so that
// they do not pass for a host's.
const Canary = "interlock-doctor"

// Usage describes the arguments of Main.
const Usage = `  --data-dir DIR   folder for the store, key and policy
  --deadline TIME  refuse a call that takes longer to judge (default 8s)
  --project        this hook is registered in a project's settings
  --say-allow      answer "allow" in place of no opinion, to a host that insists on an answer`

// A hook is one run.
type hook struct {
	// registered is the host in whose settings this hook stands, which need not be the caller.
	registered *host.Host
	scope      host.Scope
	wording    stop.Wording
	deadline   time.Duration
	sayAllow   bool

	gate *gate.Gate
	dirs home.Dirs
	// abandoned says why a call that was let through will not run after all.
	abandoned string
}

// Main answers the payload on stdin and returns the exit status. Its arguments are a host's
// name and the flags in Usage. The process must exit when it returns.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	k, err := parseArgs(args)
	if err == nil {
		k.dirs, err = home.Find(k.wording.DataDir)
	}
	if err == nil {
		k.gate, err = gate.New(gate.Options{DataDir: k.wording.DataDir})
	}
	if err != nil {
		return write(host.Call{Host: k.registered, Phase: host.Before}.Reply(k.failure(host.Before, err)), stdout, stderr)
	}

	// The gate shares out the time, and ends its own processes well before the deadline.
	// What is still waiting then, such as a read of stdin, is abandoned.
	ctx, cancel := context.WithTimeout(context.Background(), k.deadline)
	defer cancel()
	decoded, answered := make(chan host.Call, 1), make(chan host.Answer, 1)
	go func() { answered <- k.run(ctx, stdin, decoded) }()
	c, a := host.Call{Host: k.registered, Phase: host.Before}, host.Answer{}
	select {
	case a = <-answered:
	case <-ctx.Done():
	}
	if len(decoded) > 0 {
		c = <-decoded
	}
	if ctx.Err() != nil {
		a = k.failure(c.Phase, fmt.Errorf("no decision was reached within %v; the store may be locked, or the disk slow", k.deadline))
	}
	r := c.Reply(a)
	if k.sayAllow && a.Stance == host.Pass && c.Phase == host.Before {
		r.Stdout = cmp.Or(c.Host.Replies.Allow, r.Stdout)
	}
	return write(r, stdout, stderr)
}

// write prints a reply and returns the exit status. A refusal that cannot be printed still blocks.
func write(r host.Reply, stdout, stderr io.Writer) int {
	if r.Stderr != "" {
		fmt.Fprintln(stderr, r.Stderr)
	}
	if r.Stdout == "" {
		return r.Status
	}
	if _, err := fmt.Fprintln(stdout, r.Stdout); err != nil {
		fmt.Fprintln(stderr, "interlock could not give its answer:", err)
		return host.ExitBlock
	}
	return r.Status
}

func parseArgs(args []string) (*hook, error) {
	k := new(hook)
	flags := flag.NewFlagSet("hook", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&k.wording.DataDir, "data-dir", "", "")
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
func (k *hook) run(ctx context.Context, stdin io.Reader, decoded chan<- host.Call) (a host.Answer) {
	c := host.Call{Phase: host.Before}
	defer func() {
		if p := recover(); p != nil {
			a = k.failure(c.Phase, fmt.Errorf("internal error: %v", p))
		}
	}()
	payload, err := readPayload(stdin)
	if err == nil {
		// Opening the store takes as long as decoding and judging together. A failure
		// shows when the store is needed.
		go func() { _, _ = store.Of(ctx, k.gate) }()
		defer k.gate.Close() // the answer is durable by then, whatever becomes of closing
		c, err = k.registered.Decode(payload)
		decoded <- c
	}
	if err == nil {
		a, err = k.judge(ctx, c)
		a = k.relay(c, a)
	}
	if err == nil {
		return a
	}
	failed := k.failure(c.Phase, err)
	if c.Phase == host.After { // what the call destroyed must be told all the same
		failed.Agent, failed.Person = a.Agent, a.Person
	}
	return failed
}

func (k *hook) judge(ctx context.Context, c host.Call) (host.Answer, error) {
	if c.Phase == host.Prompting {
		return k.ownPrompt(ctx, c), nil
	}
	canary := c.Conversation == Canary
	if c.Phase == host.Unrelated || !canary && c.DecidedElsewhere(k.registered, k.scope) {
		return host.Answer{}, nil
	}
	req := gate.Request{Door: gate.DoorHook, Client: c.Host.Name, Conversation: c.Conversation, CallID: c.ID}
	if canary {
		req.Client = "doctor"
	}
	if c.Phase == host.TurnEnd {
		req.Action.Cwd = c.Cwd
		notice, err := k.gate.EndTurn(ctx, req)
		return passWith(notice), err
	}
	action, err := actionOf(c)
	if err != nil {
		return host.Answer{}, err
	}
	if action.Kind == assess.KindTool && action.Server == "" {
		places, err := host.Locate(c.Project)
		if err != nil {
			return host.Answer{}, err
		}
		var gated bool
		action.Server, action.Tool, gated = c.Resolve(places)
		// Whether an undo may go ahead depends on the session, which only the hook knows.
		if isUndo := action.Server == host.ServerName && action.Tool == "undo_changes"; gated && !isUndo {
			return host.Answer{}, nil
		}
	}

	stand := k.shellOf(c)
	req.Action = stand.place(action)
	if c.Phase == host.After {
		unsaved := stand.settle(action)
		if k.abandoned != "" {
			return host.Answer{}, errors.Join(unsaved, k.gate.AbandonCall(ctx, req, k.abandoned))
		}
		notice, err := k.gate.CloseCall(ctx, req, gate.Outcome{Failed: c.Failed, Exit: c.Exit})
		return passWith(notice), errors.Join(unsaved, err)
	}
	if attended := c.Host.Replies.Attended; c.Host == k.registered && attended != nil && attended() {
		req.Prompt = gate.ByHostPrompt
	}
	result, err := k.gate.Submit(ctx, req)
	if err == nil && (result.Released || result.Handed) {
		err = stand.expect(action, result.Decision.Ends)
	}
	result.Notice.Agent = strings.TrimSpace(result.Notice.Agent + "\n" + doubt(req.Action, result))
	return k.explain(result), err
}
