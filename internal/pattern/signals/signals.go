// Package signals reads what a caller claims about a change, and scores it.
//
// A claim that cannot be understood is an error, never a zero: a wrong type, a
// negative count or a misspelt name would otherwise pass for a small change
// (TestMistakesAreNamed). The package does no I/O.
package signals

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/canon"
)

// Signals are the claims that mean something to the gate. An absent one is zero.
type Signals struct {
	FilesTouched       float64
	DiffLinesTotal     float64
	TouchesPackageJSON bool
	TouchesLockfile    bool
	TouchedPaths       []string

	ShipGapDays          float64
	RefactorCommitsRatio float64
	TodoGrowthRatio      float64
	ChurnRatio           float64
	RefactorDays         float64
	DecisionFileMissing  bool

	FilesPerChangeMedian float64
	LinesAdded           float64
	ActiveDurationMS     float64
	InputSource          string
	ActiveGoal           string

	// Given counts the signals above that were present.
	Given int
}

type field struct {
	name  string
	value any // points into a Signals
}

func (s *Signals) fields() []field {
	return []field{
		{"files_touched", &s.FilesTouched},
		{"diff_lines_total", &s.DiffLinesTotal},
		{"touches_package_json", &s.TouchesPackageJSON},
		{"touches_lockfile", &s.TouchesLockfile},
		{"touched_paths", &s.TouchedPaths},
		{"ship_gap_days", &s.ShipGapDays},
		{"refactor_commits_ratio", &s.RefactorCommitsRatio},
		{"todo_growth_ratio", &s.TodoGrowthRatio},
		{"churn_ratio", &s.ChurnRatio},
		{"refactor_days", &s.RefactorDays},
		{"decision_file_missing", &s.DecisionFileMissing},
		{"files_touched_per_change_median", &s.FilesPerChangeMedian},
		{"lines_added", &s.LinesAdded},
		{"active_duration_ms", &s.ActiveDurationMS},
		{"input_source", &s.InputSource},
		{"active_goal", &s.ActiveGoal},
	}
}

// An Error is a mistake in one signal, or in all of them if Name is empty.
type Error struct {
	Name    string
	Problem string
}

// Field is the path of the mistake in a request.
func (e *Error) Field() string { return strings.TrimSuffix("signals."+e.Name, ".") }

func (e *Error) Error() string { return fmt.Sprintf("%.80s %s", e.Field(), e.Problem) }

// Parse reads a JSON object of signals; nil means none. Names that resemble no
// known signal are the caller's own, and are passed over. Any error is an [*Error].
func Parse(raw json.RawMessage) (Signals, error) {
	var s Signals
	if raw == nil {
		return s, nil
	}
	if err := canon.Check(raw); err != nil {
		return s, &Error{Problem: "is refused: " + err.Error()}
	}
	if !strings.HasPrefix(strings.TrimSpace(string(raw)), "{") {
		return s, &Error{Problem: "must be an object, with members such as files_touched"}
	}
	fields := s.fields()
	for name, value := range canon.Members(raw) {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		if i < 0 {
			if meant := resembles(name, fields); meant != "" {
				return s, &Error{name, fmt.Sprintf("is not a signal: did you mean %q?", meant)}
			}
			continue
		}
		if want := s.set(fields[i], value); want != "" {
			return s, &Error{name, fmt.Sprintf("must be %s, not %s", want, describe(value))}
		}
		s.Given++
	}
	return s, nil
}

// set stores value, or says what it should have been.
func (s *Signals) set(f field, value json.RawMessage) (want string) {
	wrong := string(value) == "null" || json.Unmarshal(value, f.value) != nil
	switch v := f.value.(type) {
	case *float64:
		want = "a number"
		if v != &s.TodoGrowthRatio { // the one quantity that can shrink
			want, wrong = "a number of 0 or more", wrong || *v < 0
		}
	case *bool:
		want = "true or false"
	case *string:
		want = "a string"
	default:
		want = "an array of strings"
	}
	if !wrong {
		return ""
	}
	return want
}

// describe names a value without quoting text, which could be a secret.
func describe(value json.RawMessage) string {
	switch value[0] {
	case '"':
		return "a string"
	case '{':
		return "an object"
	case '[':
		return "this array"
	}
	return fmt.Sprintf("%.24s", value)
}

// resembles returns the signal that name misspells, reorders, shortens or puts
// in other common words.
func resembles(name string, fields []field) string {
	meanings := map[string]string{
		"files_changed": "files_touched", "changed_files": "files_touched", "touched_files": "files_touched",
		"file_count": "files_touched", "files_touched_median": "files_touched_per_change_median",
		"diff_lines": "diff_lines_total", "total_diff_lines": "diff_lines_total",
		"lines_changed": "diff_lines_total", "changed_lines": "diff_lines_total",
	}
	for _, f := range fields {
		meanings[f.name] = f.name
	}
	return meanings[canon.Nearest(name, slices.Sorted(maps.Keys(meanings)))]
}
