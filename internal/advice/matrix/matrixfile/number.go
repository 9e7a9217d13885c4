package matrixfile

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// A numberStyle is the decimal marks that a file is known to use.
type numberStyle struct{ point, comma bool }

// grouped matches a number whose one mark could be either a decimal mark or a
// thousands separator.
var grouped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`) })

func (dr *draft) numberStyle() numberStyle {
	var style numberStyle
	note := func(text string) {
		style.point = style.point || strings.Contains(text, ".")
		style.comma = style.comma || strings.Contains(text, ",")
	}
	for _, cell := range dr.cells {
		note(cell.score.text) // a score is at most 10, so its mark is a decimal one
	}
	for _, c := range dr.criteria {
		if !grouped().MatchString(c.weight.text) {
			note(c.weight.text)
		}
	}
	return style
}

// weight reads a number, a percentage or a fraction such as 1/3.
func (style numberStyle) weight(text string) (float64, error) {
	text = plain(text)
	if share, ok := strings.CutSuffix(text, "%"); ok {
		x, err := parseNumber(share)
		return x / 100, err
	}
	if above, below, ok := strings.Cut(text, "/"); ok {
		x, errAbove := parseNumber(above)
		if y, errBelow := parseNumber(below); errAbove == nil && errBelow == nil {
			return x / y, nil
		}
	}
	if grouped().MatchString(text) {
		comma := strings.Contains(text, ",")
		commaMayGroup := comma && (style.point || !style.comma) // 1,234
		pointMayGroup := !comma && style.comma                  // 1.234, in a file that has decimal commas
		if commaMayGroup || pointMayGroup {
			whole := strings.NewReplacer(",", "", ".", "").Replace(text)
			return 0, fmt.Errorf("'%s' could be a decimal or %s; write it as %s0 or as %s", text, whole, text, whole)
		}
	}
	return parseNumber(text)
}

// parseScore reads a number, which may be written as "7/10".
func parseScore(text string) (float64, error) {
	return parseNumber(strings.TrimSuffix(strings.ReplaceAll(plain(text), " / ", "/"), "/10"))
}

// plain removes what a spreadsheet adds to keep a number as text, and folds
// full-width digits and unusual spaces.
func plain(text string) string {
	text = strings.TrimPrefix(strings.TrimSpace(norm.NFKC.String(text)), "'")
	if inner, ok := strings.CutPrefix(text, `="`); ok {
		text = strings.TrimSuffix(inner, `"`)
	}
	return strings.ReplaceAll(text, "−", "-")
}

func parseNumber(text string) (float64, error) {
	text = strings.TrimSpace(text)
	x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	switch {
	case math.IsInf(x, 0) || math.IsNaN(x):
		return 0, fmt.Errorf("'%.40s' is not a finite number", text)
	case err != nil || strings.ContainsAny(text, "xX_"):
		return 0, fmt.Errorf("'%.40s' is not a number", text)
	}
	return x, nil
}
