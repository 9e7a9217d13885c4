// Package away keeps the one fact that the person is not there to be asked.
//
// It is a small file in the data folder, and not in the store, so that it can be
// read without opening one, and an agent can no more change it than the policy.
package away

import (
	"encoding/json"
	"os"
	"time"

	"github.com/interlock/interlock/internal/home"
)

// Longest is the most that one absence may last.
const Longest = 30 * 24 * time.Hour

// A Period is the person's latest absence. The zero value says that there has been none.
type Period struct {
	Since time.Time `json:"since"`
	// Until is when prompts start again: the time that was asked for, or that of an earlier return.
	Until time.Time `json:"until"`
	// Resumed is when the person said that they were back, which may be long after Until.
	Resumed time.Time `json:"resumed,omitzero"`
	// HeldFrom is the time of the oldest request that is kept for the person's return.
	HeldFrom time.Time `json:"held_from"`
}

// Active reports whether the person is away at now.
func (p Period) Active(now time.Time) bool { return p.Open() && now.Before(p.Until) }

// Open reports whether the person left and has not resumed, even if the time has run out.
func (p Period) Open() bool { return !p.Since.IsZero() && p.Resumed.IsZero() }

// Read returns the latest absence. A file that cannot be read counts as none, so people are asked as usual.
func Read(dirs home.Dirs) Period {
	var p Period
	if data, err := os.ReadFile(dirs.Away()); err != nil || json.Unmarshal(data, &p) != nil {
		return Period{}
	}
	return p
}

// Save makes p the latest absence.
func Save(dirs home.Dirs, p Period) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return home.WriteFile(dirs.Away(), data)
}
