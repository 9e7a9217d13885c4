package doctor

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/store"
)

func TestALargeOrOverdueStoreIsMentioned(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Now()
	for _, tc := range []struct {
		bytes        int64
		age, keepFor time.Duration
		want         string
	}{
		{1 << 20, 400 * day, 0, "[]"},
		{3 << 30, 400 * day, 0, "3 GiB"},
		{3 << 30, 30 * day, 30 * day, "[]"},
		{1 << 20, 40 * day, 30 * day, "longer than ledger.keep_details"},
	} {
		got := fmt.Sprint(sizeChecks(store.Usage{Bytes: tc.bytes, Oldest: now.Add(-tc.age)}, tc.keepFor, now))
		if !strings.Contains(got, tc.want) {
			t.Errorf("%+v: %s", tc, got)
		}
	}
}
