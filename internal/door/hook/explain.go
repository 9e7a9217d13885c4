package hook

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/receipt"
)

const (
	maxReasons = 5
	maxMessage = 600
	noDetour   = "Do not look for another way to the same effect."
)

// explain words the gate's result: for the person if the host will ask, and otherwise for the agent.
func (k *hook) explain(r gate.Result) answer {
	if r.Released {
		return answer{}
	}
	stakes := stakes(r.Decision)
	switch {
	case r.Handed:
		return answer{stance: ask, reason: "interlock asks first:\n" + stakes}
	case r.Decision.Verdict == assess.Block:
		return answer{stance: deny, reason: fmt.Sprintf("interlock blocked this call, and it cannot be approved:\n%s\n"+
			"%s If it is really needed, tell the user, who can do it by hand.", stakes, noDetour)}
	case r.Code == receipt.Denied || r.Receipt == nil:
		return answer{stance: deny, reason: fmt.Sprintf("interlock stopped this call, which the user has refused:\n%s\n"+
			"%s Do not repeat it; ask the user what they want.", stakes, noDetour)}
	}
	return answer{stance: deny, reason: fmt.Sprintf("interlock stopped this call until a person approves it:\n%s\n"+
		"%s Take the safer way if there is one. Otherwise tell the user what is at stake and that they can run `%s` in their own terminal. "+
		"Once they have, repeat exactly this call: it will pass once.", stakes, noDetour, k.command("approve "+r.Receipt.ID))}
}

func stakes(d assess.Decision) string {
	var lines []string
	for _, r := range d.Reasons[:min(len(d.Reasons), maxReasons)] {
		lines = append(lines, "- "+display.Line(r.Rule+": "+display.Clip(r.Message, maxMessage)))
		if r.Instead != "" {
			lines = append(lines, "  instead: "+display.Line(display.Clip(r.Instead, maxMessage)))
		}
	}
	if more := len(d.Reasons) - maxReasons; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// failure answers an event that could not be handled.
func (k *hook) failure(c call, err error) answer {
	cause := strings.TrimSpace(display.Block(display.Clip(assess.Mask(err.Error()), 2*maxMessage), "  "))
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
		cause, noDetour, k.command("doctor"), k.command("pause 15m"))}
}

// command spells a command for the person, who must reach the same store as this hook.
func (k *hook) command(words string) string {
	if k.dataDir == "" {
		return "interlock " + words
	}
	dirs, _ := home.Find(k.dataDir) // absolute, since the person's terminal is in another folder
	return "interlock " + words + " --data-dir '" + strings.ReplaceAll(cmp.Or(dirs.State, k.dataDir), "'", `'\''`) + "'"
}
