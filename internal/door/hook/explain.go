package hook

import (
	"errors"
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/stop"
	"github.com/interlock/interlock/internal/text/display"
)

// explain words the gate's result: for the person if the host will ask, and otherwise for the agent.
func (k *hook) explain(r gate.Result) answer {
	switch {
	case r.Released:
		return answer{}
	case r.Handed:
		return answer{stance: ask, reason: "interlock asks first:\n" + stop.Reasons(r.Decision)}
	}
	return answer{stance: deny, reason: k.wording().Text(r)}
}

// failure answers an event that could not be handled.
func (k *hook) failure(c call, err error) answer {
	cause := strings.TrimSpace(display.Block(display.Clip(assess.Mask(err.Error()), 2*stop.MaxMessage), "  "))
	switch {
	case c.phase == after: // too late to stop anything
		return answer{reason: "interlock could not record how this call ended: " + cause}
	case k.gate != nil && !k.gate.PausedUntil().IsZero():
		return answer{}
	case errors.Is(err, gate.ErrInvalidAction): // nothing is wrong that doctor could find
		return answer{stance: deny, broken: true, reason: "interlock could not check this call, so it must not run: " + cause +
			"\nCorrect the call, or split it if it is too large, and try again."}
	}
	return answer{stance: deny, broken: true, reason: fmt.Sprintf("interlock could not check this call, so it must not run: %s\n"+
		"%s Ask the user to run `%s` in their own terminal, which says how to mend this; `%s` switches the gate off meanwhile.",
		cause, stop.NoDetour, k.wording().Command("doctor"), k.wording().Command("pause 15m"))}
}

func (k *hook) wording() stop.Wording { return stop.Wording{DataDir: k.dataDir} }
