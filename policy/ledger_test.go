package policy_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/policy"
)

func TestMinutesAreNotTakenForMonthsOfRetention(t *testing.T) {
	_, err := policy.Load(policy.Layer{Name: "policy.yaml", Text: "ledger:\n  keep_details: 3m\n"})
	if err == nil || !strings.Contains(err.Error(), "policy.yaml:2") || !strings.Contains(err.Error(), "at least a day") {
		t.Errorf("got %v", err)
	}
}
