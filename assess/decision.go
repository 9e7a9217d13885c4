package assess

import (
	"slices"

	"github.com/interlock/interlock/policy"
)

// A Verdict is the gate's answer to an action.
type Verdict string

// The verdicts, mildest first.
const (
	Allow          Verdict = "ALLOW"
	RequireConfirm Verdict = "REQUIRE_CONFIRM"
	Block          Verdict = "BLOCK"
)

func (v Verdict) rank() int {
	switch v {
	case Allow:
		return 0
	case RequireConfirm:
		return 1
	}
	return 2
}

// A Decision is a verdict with its grounds. Its text quotes the action, so pass
// it through Mask, and escape it, before it is stored or shown.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// Reasons holds every rule that matched, strictest first. It is empty, not
	// nil, for ALLOW.
	Reasons []Reason `json:"reasons"`
	// Waived holds the rules that matched but that an allow entry set aside.
	Waived []Reason `json:"waived,omitempty"`
	// Effects is what the action would do, in order.
	Effects []Effect `json:"effects,omitempty"`
	// AtStake is what a receipt binds besides the action, sorted by kind and name.
	AtStake []Item `json:"at_stake,omitempty"`
	// Change is the size of a change action.
	Change *Change `json:"change,omitempty"`
	// ReadOnly says that the action is proved to change nothing. An unknown program never is.
	ReadOnly bool `json:"-"`
	// TurnsOnOwners says that the decision may be another with Env.Observed.
	TurnsOnOwners bool `json:"-"`
	// Conceded holds the losses that go unasked only because they are kept (confirm.kept).
	Conceded []Item `json:"-"`
	// Creates names the volumes and servers' databases that the action has made if it
	// succeeds, and Destroys those that it may remove. See Env.Created.
	Creates  []string `json:"-"`
	Destroys []string `json:"-"`
	// Ends says where a shell action leaves its shell.
	Ends Ends `json:"-"`
}

// Losses returns AtStake without what is only bound, such as a script that was read.
func (d Decision) Losses() []Item {
	return slices.DeleteFunc(slices.Clone(d.AtStake), func(item Item) bool { return item.Kind == ItemContent })
}

// A Reason is one rule that matched.
type Reason struct {
	Rule    string  `json:"rule"`
	Verdict Verdict `json:"verdict"`
	Message string  `json:"message"`
	// Instead is a safer way to the same end.
	Instead string `json:"instead,omitempty"`
}

// An Effect is one thing that an action would do.
type Effect struct {
	Kind policy.Effect `json:"kind"`
	// Target is a path, branch, table, endpoint or tool, by Kind.
	Target string         `json:"target,omitempty"`
	Traits []policy.Trait `json:"traits,omitempty"`
}
