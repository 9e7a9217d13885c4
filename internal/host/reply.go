package host

import (
	"cmp"
	"slices"
	"strings"
)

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
	// Agent and Person are notices, for a call that passes.
	Agent, Person string
}

// Replies describes what a host's hook prints.
type Replies struct {
	// refusal returns the reply that asks or denies. Without it, ExitBlock and stderr do.
	refusal func(s Stance, reason string) Members
	// dismissal, if the host has a Prompting event, returns the reply that answers its prompt with no.
	dismissal func(reason string) Members
	// onlyStdout means that ExitBlock loses the reason, so a failure too is printed as a refusal.
	onlyStdout bool
	// quiet means that no opinion is no output, and not {}. Before a call, pass replaces either.
	quiet bool
	pass  string
	// Allow stands in for no opinion, on request, for a version that insists on an answer.
	Allow string
	// Attended, if the host's own prompt is safe to use, reports whether a person is there to
	// answer it. The other hosts run the call, hang, or let a yes override the user's deny rules.
	Attended func() bool
}

// A channel is a way for a notice to travel: one of these, or else a key of the reply.
type channel string

const (
	additionalContext channel = "hookSpecificOutput.additionalContext"
	systemMessage     channel = "systemMessage"
	progressLine      channel = "a progress line before the reply"
	plainText         channel = "standard output"
	textWithExitBlock channel = "standard output, with status 2"
)

// A Reply is what a hook prints, and its exit status.
type Reply struct {
	Stdout, Stderr string
	Status         int
}

// reply gives an answer in the host's own form, and no more: Codex lets a call run if the
// refusal has one key that it does not know. The host is nil if it is not known.
func (h *Host) reply(a Answer) Reply {
	switch {
	case a.Stance == Pass && h != nil && h.Replies.quiet:
		return Reply{Stderr: a.Reason}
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

// Reply gives an answer to the call, with the notices that its event has a way to deliver.
func (c Call) Reply(a Answer) Reply {
	if c.Phase == Prompting && a.Stance == Deny {
		return Reply{Stdout: string(c.Host.Replies.dismissal(a.Reason).encode())}
	}
	r := c.Host.reply(a)
	if a.Stance != Pass {
		return r
	}
	if c.Host != nil && c.Phase == Before {
		r.Stdout = cmp.Or(c.Host.Replies.pass, r.Stdout)
	}
	var lines []string
	var reply Members
	tell := func(way channel, text string) {
		switch {
		case way == "" || text == "":
		case way == additionalContext:
			reply = append(reply, "hookSpecificOutput", Members{"hookEventName", c.notices.Name, "additionalContext", text})
		case way == progressLine:
			lines = append(lines, string(Members{"type", "progress", "message", text}.encode()))
		case way == plainText:
			r.Stdout = text
		case way == textWithExitBlock:
			r.Stdout, r.Status = text, ExitBlock
		default:
			reply = append(reply, string(way), text)
		}
	}
	tell(c.notices.agent, a.Agent)
	tell(c.notices.person, a.Person)
	if reply != nil {
		r.Stdout = string(reply.encode())
	}
	r.Stdout = strings.Join(append(lines, r.Stdout), "\n")
	return r
}

// Refuses reports whether the host takes a reply as a refusal.
func (h *Host) Refuses(r Reply) bool {
	if r.Status != 0 || h.Replies.refusal == nil {
		return r.Status == ExitBlock && !h.Replies.onlyStdout
	}
	const reason = "\x00"
	start, _, _ := strings.Cut(h.reply(Answer{Stance: Deny, Reason: reason}).Stdout, string(encode(reason)))
	return strings.HasPrefix(r.Stdout, start)
}

// TellsAgent reports whether the reply to this event can carry a notice for the agent.
func (c Call) TellsAgent() bool { return c.notices.agent != "" }

// TellsAgent reports whether the reply to any of its events can.
func (h *Host) TellsAgent() bool {
	return slices.ContainsFunc(h.Hooks.Events, func(e Event) bool { return e.agent != "" })
}
