package quantity

import (
	"testing"
	"time"
)

func TestSpansAndSizesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "14d": 14 * day, "2 Weeks": 14 * day, "1.5d": 36 * time.Hour, "soon": 0, "1e9d": 0} {
		if got, err := ParseSpan(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("ParseSpan(%q) = %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]int64{"4096": 4096, "500MB": 500e6, "1.5 gib": 3 << 29, "1,5GiB": 0, "-1": 0, "lots": 0} {
		if got, err := ParseBytes(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("ParseBytes(%q) = %v, %v", text, got, err)
		}
	}
	if got := Bytes(3250586) + "; " + Bytes(2<<30) + "; " + Bytes(1) + "; " + Count(1234567, "file"); got != "3.1 MiB; 2 GiB; 1 byte; 1,234,567 files" {
		t.Error(got)
	}
}
