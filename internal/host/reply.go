package host

// ExitBlock is the status that stops a call. Most hosts take 1 as leave to go on.
const ExitBlock = 2

// A Stance is what the hook tells the host to do with a call.
type Stance string

// The stances. None of them widens the host's own permissions.
const (
	Pass Stance = "" // no opinion
	Ask  Stance = "ask"
	Deny Stance = "deny"
)

// An Answer is a stance with its reason.
type Answer struct {
	Stance Stance
	Reason string
	// Broken means that the call is denied because it could not be judged.
	Broken bool
}

// Replies describes what a host's hook prints.
type Replies struct {
	// refusal returns the reply that asks or denies. Without it, ExitBlock and stderr do.
	refusal func(s Stance, reason string) Members
	// onlyStdout means that ExitBlock loses the reason, so a failure too is printed as a refusal.
	onlyStdout bool
	// Allow stands in for no opinion, on request, for a version that insists on an answer.
	Allow string
	// Attended, if the host's own prompt is safe to use, reports whether a person is there to
	// answer it. The other hosts run the call, hang, or let a yes override the user's deny rules.
	Attended func() bool
}

// A Reply is what a hook prints, and its exit status.
type Reply struct {
	Stdout, Stderr string
	Status         int
}

// Reply gives an answer in the host's own form, and no more: Codex lets a call run if the
// refusal has one key that it does not know. The host is nil if it is not known.
func (h *Host) Reply(a Answer) Reply {
	switch {
	case a.Stance == Pass:
		return Reply{Stdout: "{}", Stderr: a.Reason}
	case h == nil || h.Replies.refusal == nil || a.Broken && !h.Replies.onlyStdout:
		return Reply{Stderr: a.Reason, Status: ExitBlock}
	}
	r := Reply{Stdout: string(h.Replies.refusal(a.Stance, a.Reason).encode())}
	if a.Broken {
		r.Stderr = a.Reason
	}
	return r
}

// Passes reports whether stdout is the hook's reply to a call that it lets run.
func (h *Host) Passes(stdout string) bool {
	return stdout == h.Reply(Answer{}).Stdout || stdout != "" && stdout == h.Replies.Allow
}
