package policytest_test

import (
	"slices"
	"testing"

	"github.com/interlock/interlock/internal/policyfile/policytest"
	"github.com/interlock/interlock/policy"
)

func setUp(t *testing.T, layers ...policy.Layer) (*policytest.Suite, *policytest.Sample) {
	t.Helper()
	p, err := policy.Load(layers...)
	if err != nil {
		t.Fatal(err)
	}
	suite, err := policytest.NewSuite(p)
	if err != nil {
		t.Fatal(err)
	}
	sample, err := policytest.NewSample(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return suite, sample
}

func TestPacks(t *testing.T) {
	suite, sample := setUp(t)
	for _, pack := range policy.Packs() {
		t.Run(pack.Pack, func(t *testing.T) {
			for i := range pack.Rules {
				rule := &pack.Rules[i]
				// An example has no session. TestOwnership in package gate has two.
				if len(rule.Examples.Stop) == 0 && !slices.Contains(rule.When, policy.Contested) {
					t.Errorf("%s has no stop example", rule.ID)
				}
				for _, r := range suite.Run(t.Context(), sample, rule) {
					if r.Failure != "" {
						t.Errorf("%s: %s\n\t%s", r.Rule, r.Example, r.Failure)
					}
				}
			}
		})
	}
}
