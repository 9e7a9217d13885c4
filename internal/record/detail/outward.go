package detail

import (
	"slices"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

// maxOutward bounds the outward effects that are kept of one action.
const maxOutward = 16

// outward returns, each once, the effects that no copy of the workspace can take back.
func outward(effects []assess.Effect) []assess.Effect {
	var found []assess.Effect
	for _, e := range effects {
		same := func(o assess.Effect) bool { return o.Kind == e.Kind && o.Target == e.Target }
		if isOutward(e) && len(found) < maxOutward && !slices.ContainsFunc(found, same) {
			found = append(found, e)
		}
	}
	return found
}

func isOutward(e assess.Effect) bool {
	switch e.Kind {
	case policy.Push, policy.Send, policy.SQL, policy.Call, policy.Operate:
		return true
	case policy.Read:
		return false
	}
	return slices.Contains(e.Traits, policy.Remote)
}

// ChangesRemote reports whether an effect changes something beyond this machine's files.
// Merely calling another machine does not count: the call may only read.
func ChangesRemote(e assess.Effect) bool {
	return isOutward(e) && e.Kind != policy.Send && e.Kind != policy.Call
}

// lasting reports whether an action changes a remote, or met a rule although it changes nothing
// local, as publishing does.
func lasting(d assess.Decision) bool {
	changesLocal := func(e assess.Effect) bool {
		return !isOutward(e) && e.Kind != policy.Read && (e.Kind.OnFile() || e.Kind == policy.Drop)
	}
	metRule := len(d.Reasons) > 0 || len(d.Waived) > 0
	return slices.ContainsFunc(d.Effects, ChangesRemote) || metRule && d.Change == nil && !slices.ContainsFunc(d.Effects, changesLocal)
}
