package policy

import (
	"cmp"
	"slices"
	"time"
)

// A Size is a number of bytes. A file writes it with a unit: 500MB, 2GiB.
type Size int64

// Undo says what the vault keeps, and for how long.
type Undo struct {
	// Enabled is on unless it is set to off.
	Enabled *bool `yaml:"enabled"`
	// KeepFor is how long a step can be undone.
	KeepFor time.Duration `yaml:"keep_for"`
	// MaxSize bounds the whole vault, and MaxFile one file in it.
	MaxSize Size `yaml:"max_size"`
	MaxFile Size `yaml:"max_file"`
	// Exclude holds path patterns for what is never copied.
	Exclude []string `yaml:"exclude"`
}

// On reports whether copies are made.
func (u Undo) On() bool { return u.Enabled == nil || *u.Enabled }

func defaultUndo() Undo {
	return Undo{KeepFor: 14 * 24 * time.Hour, MaxSize: 2 << 30, MaxFile: 100 << 20}
}

func (u *Undo) check() *fault { return checkPaths(u.Exclude) }

// addUndo takes nothing from an untrusted file. Less keeping would risk the person's
// work, and more would spend their disk or copy what they chose not to.
func (m *merge) addUndo(u Undo) {
	if u.Enabled != nil && m.may("undo.enabled", u.On() != m.Undo.On()) {
		m.Undo.Enabled = u.Enabled
	}
	if u.KeepFor != 0 && m.may("undo.keep_for", true) {
		m.Undo.KeepFor = u.KeepFor
	}
	if m.may("undo.max_size", u.MaxSize != 0) {
		m.Undo.MaxSize = cmp.Or(u.MaxSize, m.Undo.MaxSize)
	}
	if m.may("undo.max_file", u.MaxFile != 0) {
		m.Undo.MaxFile = cmp.Or(u.MaxFile, m.Undo.MaxFile)
	}
	if m.may("undo.exclude", len(u.Exclude) > 0) {
		m.Undo.Exclude = slices.Concat(m.Undo.Exclude, u.Exclude)
	}
}
