package hook

import (
	"errors"
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/stop"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/display"
)

// explain words the gate's result: for the person if the host will ask, and otherwise for the agent.
func (k *hook) explain(r gate.Result) host.Answer {
	switch {
	case r.Released:
		return passWith(r.Notice)
	case r.Handed:
		return host.Answer{Stance: host.Ask, Reason: strings.TrimSpace("interlock asks first:\n" + stop.Reasons(r) + "\n" + r.Notice.Person)}
	}
	return host.Answer{Stance: host.Deny, Reason: strings.TrimSpace(k.wording.Text(r) + "\n" + r.Notice.Agent)}
}

func passWith(n gate.Notice) host.Answer {
	return host.Answer{Agent: n.Agent, Person: n.Person}
}

// failure answers an event that could not be handled.
func (k *hook) failure(phase host.Phase, err error) host.Answer {
	cause := strings.TrimSpace(display.Block(display.Clip(assess.Mask(err.Error()), 2*stop.MaxMessage), "  "))
	next := fmt.Sprintf("%s Ask the user to run `%s` in their own terminal, which says how to mend this; `%s` switches the gate off meanwhile.",
		stop.NoDetour, k.wording.Command("doctor"), k.wording.Command("pause 15m"))
	switch {
	case phase == host.Prompting: // the host asks as it would have
		return host.Answer{}
	case phase == host.After: // too late to stop anything
		return host.Answer{Reason: "interlock could not record how this call ended: " + cause}
	case phase == host.TurnEnd: // a refusal would make the agent go on
		return host.Answer{Reason: "interlock could not sum up this turn: " + cause}
	case k.gate != nil && !k.gate.PausedUntil().IsZero():
		return host.Answer{}
	case errors.Is(err, gate.ErrInvalidAction): // nothing is wrong that doctor could find
		next = "Correct the call, or split it if it is too large, and try again."
	}
	return host.Answer{Stance: host.Deny, Broken: true, Reason: "interlock could not check this call, so it must not run: " + cause + "\n" + next}
}
