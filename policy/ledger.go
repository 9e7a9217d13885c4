package policy

import "time"

// Ledger says how long the record keeps what can be erased. Only the user's own file can set it.
type Ledger struct {
	// KeepDetails is the age at which actions and facts are erased; zero keeps them.
	KeepDetails time.Duration `yaml:"keep_details"`
}

// check refuses "3m", which is likelier to mean months than minutes, for erasing cannot be taken back.
func (l *Ledger) check() *fault {
	if l.KeepDetails != 0 && l.KeepDetails < 24*time.Hour {
		return faultf("keep_details", "keep_details is %v, and must be at least a day; write months in days, as in 90d", l.KeepDetails)
	}
	return nil
}
