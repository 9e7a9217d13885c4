package assess_test

import (
	"testing"

	"github.com/interlock/interlock/internal/policyfile/policytest"
	"github.com/interlock/interlock/policy"
)

func TestPacksOnRealisticCommands(t *testing.T) {
	sample := newSample(t)
	for _, e := range examples(t, "packs.txt") {
		action, err := policytest.Action(e.text)
		if err != nil {
			t.Fatalf("%s: %v", e.text, err)
		}
		if d := sample.Assess(t.Context(), action, policy.Default()); d.Verdict != e.want {
			t.Errorf("%s\n\tgot %s, want %s: %v", e.text, d.Verdict, e.want, d.Reasons)
		}
	}
}
