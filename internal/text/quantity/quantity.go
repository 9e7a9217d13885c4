// Package quantity reads and writes spans of time, sizes and counts as people do.
package quantity

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

var longUnits = []struct {
	name string
	span time.Duration
}{{"days", day}, {"day", day}, {"d", day}, {"weeks", 7 * day}, {"week", 7 * day}, {"w", 7 * day}}

// ParseSpan reads a span of time as time.ParseDuration does, or in days or weeks: 90m, 14d, 2 weeks.
func ParseSpan(text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	for _, unit := range longUnits {
		if digits, ok := strings.CutSuffix(text, unit.name); ok {
			n, err := strconv.ParseFloat(digits, 64)
			if span := n * float64(unit.span); err == nil && math.Abs(span) < math.MaxInt64 {
				return time.Duration(span), nil
			}
		}
	}
	return time.ParseDuration(text)
}

// prefixes are those of the units above a byte, in order.
const prefixes = "KMGT"

// ParseBytes reads a size such as 4096, 500MB or 1.5 GiB. It refuses a comma, which may be a decimal point.
func ParseBytes(text string) (int64, error) {
	digits := strings.TrimSuffix(strings.ToUpper(strings.ReplaceAll(text, " ", "")), "B")
	digits, binary := strings.CutSuffix(digits, "I")
	base, unit := 1000.0, 1.0
	if binary {
		base = 1024
	}
	if i := strings.IndexAny(digits, prefixes); i >= 0 && i == len(digits)-1 {
		digits, unit = digits[:i], math.Pow(base, float64(1+strings.IndexByte(prefixes, digits[i])))
	}
	n, err := strconv.ParseFloat(digits, 64)
	if inRange := n >= 0 && n*unit < 1<<55; err != nil || !inRange {
		return 0, fmt.Errorf("%q is not a size such as 500MB or 2GiB", text)
	}
	return int64(n * unit), nil
}

// Bytes writes a size: "3.1 MiB".
func Bytes(n int64) string {
	for i := len(prefixes); i > 0; i-- {
		if unit := int64(1) << (10 * i); n >= unit {
			return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/float64(unit)), ".0") + " " + prefixes[i-1:i] + "iB"
		}
	}
	return Count(n, "byte")
}

// Count writes a number with its noun, which must form its plural with s: "1 file", "1,200 files".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	digits := strconv.AppendInt(nil, int64(n), 10)
	for at := len(digits) - 3; at > 0 && n > 0; at -= 3 {
		digits = slices.Insert(digits, at, ',')
	}
	return string(digits) + " " + noun
}
