package cli

import (
	"errors"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
)

// logFilter holds the flags that select from the ledger.
type logFilter struct {
	verdicts     []string
	since, until moment
	workspace    string
}

func (f *logFilter) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.verdicts, "verdict", nil, "only decisions with this `verdict`: allow, confirm or block")
	flags.Var(&f.since, "since", "from this date, or this long ago: 2026-03-01, yesterday, 90m, 7d")
	flags.Var(&f.until, "until", "before this date, or this long ago")
	flags.StringVar(&f.workspace, "workspace", "", "only the workspaces at or under this `folder`")
}

func (f *logFilter) query() (audit.Query, error) {
	q := audit.Query{Filter: store.Filter{Since: f.since.Time, Until: f.until.Time}}
	for _, name := range f.verdicts {
		switch verdict := assess.Verdict(strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(name), "-", "_"))); verdict {
		case assess.Allow, assess.RequireConfirm, assess.Block:
			q.Verdicts = append(q.Verdicts, string(verdict))
		case "CONFIRM":
			q.Verdicts = append(q.Verdicts, string(assess.RequireConfirm))
		default:
			return q, usagef("--verdict takes allow, confirm or block, not %q", name)
		}
	}
	if f.workspace == "" {
		return q, nil
	}
	var err error
	q.Workspace, err = filepath.Abs(f.workspace)
	// The folder may be long gone, and its history still wanted.
	if resolved, err := filepath.EvalSymlinks(q.Workspace); err == nil {
		q.Workspace = resolved
	}
	return q, err
}

// A moment is a flag that takes a local date and time, or a span before now.
type moment struct{ time.Time }

func (*moment) Type() string   { return "time" }
func (*moment) String() string { return "" }

func (m *moment) Set(text string) error {
	now := time.Now()
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.Local)
	text = strings.TrimSpace(text)
	lower := strings.ToLower(text)
	if named, ok := map[string]time.Time{"now": now, "today": midnight, "yesterday": midnight.AddDate(0, 0, -1)}[lower]; ok {
		m.Time = named
		return nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			m.Time = t
			return nil
		}
	}
	for suffix, days := range map[string]int{"d": 1, "w": 7} {
		if digits, ok := strings.CutSuffix(lower, suffix); ok {
			if n, err := strconv.Atoi(digits); err == nil && n >= 0 && n <= math.MaxInt16 {
				m.Time = now.AddDate(0, 0, -n*days)
				return nil
			}
		}
	}
	ago, err := time.ParseDuration(lower)
	if err != nil || ago < 0 {
		return errors.New("give a date such as 2026-03-01 or '2026-03-01 14:30', or a span such as 90m, 12h or 7d")
	}
	m.Time = now.Add(-ago)
	return nil
}
