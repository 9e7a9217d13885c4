package route

import (
	"cmp"
	"fmt"
)

// The priorities, highest first.
const (
	Required       = "required"
	Recommended    = "recommended"
	Optional       = "optional"
	NotRecommended = "not_recommended"
)

// A Grade is a score and the band that it falls in.
type Grade struct {
	Score     float64 `json:"score"`
	Priority  string  `json:"priority"`
	Threshold float64 `json:"threshold"`
	// ThresholdSource is "tool", "category" or "global".
	ThresholdSource string `json:"threshold_source"`
	Reason          string `json:"reason"`
}

// Needed reports whether the agent is told to call the tool.
func (g Grade) Needed() bool { return g.Priority == Required || g.Priority == Recommended }

func (s settings) grade(e Entry, score float64) Grade {
	category := s.Categories[e.Category]
	g := Grade{Score: score, Threshold: s.DefaultThreshold, ThresholdSource: "global"}
	if e.Threshold != nil {
		g.Threshold, g.ThresholdSource = *e.Threshold, "tool"
	} else if category.Threshold != nil {
		g.Threshold, g.ThresholdSource = *category.Threshold, "category"
	}
	requiredAt := max(g.Threshold, *cmp.Or(e.RequiredAt, category.RequiredAt, &s.RequiredAt))
	const slack = 1e-9 // 0.80 - 0.15 is a little over 0.65 in binary
	switch {
	case score >= requiredAt:
		g.Priority, g.Reason = Required, fmt.Sprintf("%.2f reaches %.2f, where a tool is required", score, requiredAt)
	case score >= g.Threshold:
		g.Priority, g.Reason = Recommended, fmt.Sprintf("%.2f reaches the threshold %.2f", score, g.Threshold)
	case score >= g.Threshold-s.OptionalMargin-slack:
		g.Priority, g.Reason = Optional, fmt.Sprintf("%.2f is just under the threshold %.2f", score, g.Threshold)
	default:
		g.Priority, g.Reason = NotRecommended, fmt.Sprintf("%.2f is well under the threshold %.2f", score, g.Threshold)
	}
	return g
}
