package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/quantity"
)

// largeStore is reached after about 400,000 ordinary decisions.
const largeStore = 512 << 20

// storeUpkeep warns of a store that works today but is in a bad place, or growing.
func (d *Doctor) storeUpkeep(ctx context.Context, s *store.Store) (checks []Check) {
	if kind := networkFileSystem(d.Store.Dirs.State); kind != "" {
		checks = append(checks, Check{"disk", Warn,
			fmt.Sprintf("%s is on a network file system (%s), where SQLite's locks may fail and corrupt it", d.Store.Dirs.State, kind),
			"Move the folder to a local disk and set INTERLOCK_HOME. To share a ledger, use PostgreSQL"})
	}
	usage, err := s.Usage(ctx)
	if err != nil {
		return append(checks, Check{"size", Warn, err.Error(), "interlock ledger verify"})
	}
	var keepFor time.Duration
	if p, err := d.Gate.Policy(""); err == nil {
		keepFor = p.Ledger.KeepDetails
	}
	return append(checks, sizeChecks(usage, keepFor, time.Now())...)
}

func sizeChecks(usage store.Usage, keepFor time.Duration, now time.Time) []Check {
	const grace = 48 * time.Hour // a request's detail stays while it can be answered
	oldest := "details from " + usage.Oldest.Local().Format(time.DateOnly)
	switch {
	case usage.Oldest.IsZero(): // nothing could be erased
	case keepFor > 0 && now.Sub(usage.Oldest) > keepFor+grace:
		return []Check{{"size", Warn, "the store still has " + oldest + ", which is longer than ledger.keep_details",
			"Each decision erases some, if its role may. To erase them now: interlock ledger prune --before " + now.Add(-keepFor).Format(time.DateOnly)}}
	case keepFor == 0 && usage.Bytes >= largeStore:
		return []Check{{"size", Warn, fmt.Sprintf("the store takes %s, with %s", quantity.Bytes(usage.Bytes), oldest),
			"interlock ledger prune --before 90d, and to keep it small put this in your policy: ledger: {keep_details: 90d}"}}
	}
	return nil
}
