package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/ledger"
)

// A Row is a ledger entry with its detail.
type Row struct {
	ledger.Entry
	Body       []byte // the bytes that were hashed
	DetailBody []byte // nil if the entry has no detail, or it was erased
}

// DetailIntact reports whether the detail is the one that the entry binds.
func (r Row) DetailIntact() bool { return ledger.Digest(r.DetailBody) == r.Detail }

// A Filter selects entries. Its zero fields select everything.
type Filter struct {
	After, Before int64 // exclusive bounds on the sequence number
	Since, Until  time.Time
	Event         ledger.Event
	Verdicts      []string
	Door, Client  string
	Subject       string // a saved record's id
	Standalone    bool   // leave out the follow-ups of decisions
	NewestFirst   bool
}

// ErrStop ends a walk over entries early, and is not reported as an error.
var ErrStop = errors.New("stop")

const selectRows = "SELECT e.seq, e.body, d.body FROM entries e LEFT JOIN details d ON d.seq = e.seq WHERE "

// pageBytes ends a page early, for an action can be megabytes long, and so can a detail of format 1.
const pageBytes = 1 << 20

// Entries calls visit for each entry that f selects. It reads a page at a time,
// so visit may use tx.
func (tx *Tx) Entries(f Filter, visit func(Row) error) error {
	for size := 32; ; size = min(size*2, 256) {
		where, values := f.where(tx.contains("e.body"))
		var page []Row
		held := 0
		err := tx.eachRow(fmt.Sprintf("%s LIMIT %d", where, size), values, func(row Row) error {
			if page, held = append(page, row), held+len(row.DetailBody); held > pageBytes {
				return ErrStop
			}
			return nil
		})
		full := errors.Is(err, ErrStop)
		if err != nil && !full {
			return err
		}
		for _, row := range page {
			if err := visit(row); errors.Is(err, ErrStop) {
				return nil
			} else if err != nil {
				return err
			}
		}
		if len(page) < size && !full {
			return nil
		}
		if last := page[len(page)-1].Seq; f.NewestFirst {
			f.Before = last
		} else {
			f.After = last
		}
		size = len(page)
	}
}

// Among is [Tx.Entries] for the entries with the given numbers, which are in order.
func (tx *Tx) Among(numbers []int64, f Filter, visit func(Row) error) error {
	order := slices.All(numbers)
	if f.NewestFirst {
		order = slices.Backward(numbers)
	}
	where, values := f.where(tx.contains("e.body"))
	where = fmt.Sprintf("e.seq = $%d AND %s", len(values)+1, where)
	for _, seq := range order {
		rows, err := tx.rows(where, append(values, seq)...)
		if err == nil && len(rows) > 0 {
			err = visit(rows[0])
		}
		if errors.Is(err, ErrStop) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// contains returns the format of a test for some bytes in a column.
func (tx *Tx) contains(column string) string {
	if tx.postgres {
		return "position(%s::bytea IN " + column + ") > 0"
	}
	return "instr(" + column + ", %s) > 0"
}

func (f Filter) where(contains string) (string, args) {
	var values args
	param := func(value any) string {
		values = append(values, value)
		return fmt.Sprintf("$%d", len(values))
	}
	terms := []string{"e.seq > " + param(f.After)}
	if f.Before != 0 {
		terms = append(terms, "e.seq < "+param(f.Before))
	}
	if !f.Since.IsZero() {
		terms = append(terms, "e.time >= "+param(millis(f.Since)))
	}
	if !f.Until.IsZero() {
		terms = append(terms, "e.time < "+param(millis(f.Until)))
	}
	if f.Event != "" {
		terms = append(terms, "e.event = "+param(string(f.Event)))
	}
	if f.Standalone {
		terms = append(terms, "(e.follows IS NULL OR e.verdict IS NOT NULL)")
	}
	if len(f.Verdicts) > 0 {
		list, stopsOnly := make([]string, len(f.Verdicts)), true
		for i, verdict := range f.Verdicts {
			list[i], stopsOnly = param(verdict), stopsOnly && verdict != "ALLOW"
		}
		terms = append(terms, "e.verdict IN ("+strings.Join(list, ", ")+")")
		if stopsOnly {
			terms = append(terms, "e.verdict <> 'ALLOW'") // spelled out, to use entries_stopped
		}
	}
	// Entries are canonical JSON, so a member can be found by its bytes.
	for _, part := range []ledger.Entry{{Door: f.Door}, {Client: f.Client}, {Subject: f.Subject}} {
		if b := part.Bytes(); len(b) > len("{}") {
			terms = append(terms, fmt.Sprintf(contains, param(b[1:len(b)-1])))
		}
	}
	order := " ORDER BY e.seq"
	if f.NewestFirst {
		order += " DESC"
	}
	return strings.Join(terms, " AND ") + order, values
}

// Entry returns entry seq, and reports whether there is one.
func (tx *Tx) Entry(seq int64) (Row, bool, error) {
	rows, err := tx.rows("e.seq = $1", seq)
	if err != nil || len(rows) == 0 {
		return Row{}, false, err
	}
	return rows[0], true, nil
}

// RecentlyRecorded reports, in a write, whether one of the last thousand entries has this subject.
func (tx *Tx) RecentlyRecorded(subject string) (found bool, err error) {
	err = tx.Entries(Filter{After: max(tx.head.Tree.Size()-1000, 0), Subject: subject}, func(Row) error {
		found = true
		return ErrStop
	})
	return found, err
}

// FollowUps returns the entries that follow up entry seq, oldest first.
func (tx *Tx) FollowUps(seq int64) ([]Row, error) {
	return tx.rows("e.follows = $1 ORDER BY e.seq", seq)
}

func (tx *Tx) rows(where string, values ...any) (rows []Row, err error) {
	err = tx.eachRow(where, values, func(row Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func (tx *Tx) eachRow(where string, values args, visit func(Row) error) error {
	return tx.each(selectRows+where, values, func(scan scanner) (err error) {
		var row Row
		var seq int64
		if err := scan(&seq, &row.Body, &row.DetailBody); err != nil {
			return err
		}
		if row.Entry, err = ledger.Parse(row.Body); err != nil {
			return tx.store.fail(Corrupt, "entry %d: %w", seq, err)
		}
		if row.Seq != seq {
			return tx.store.fail(Corrupt, "entry %d says that it is entry %d", seq, row.Seq)
		}
		return visit(row)
	})
}

// Hashes returns the tree hashes stored with entry seq. It is a [ledger.Hashes].
func (tx *Tx) Hashes(seq int64) (hashes []byte, err error) {
	_, err = tx.one("SELECT hashes FROM entries WHERE seq = $1", args{seq}, &hashes)
	return hashes, err
}
