package store

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/interlock/interlock/internal/text/skim"
)

// A Leaf is an entry's row as it is stored. Its bytes are valid only during the visit.
type Leaf struct {
	Body, Hashes, Detail blob

	seq, time, follows      integer
	event, verdict, receipt text
}

// Leaves visits every entry in order, unparsed. visit must not use tx, which is
// reading the next rows meanwhile.
func (tx *Tx) Leaves(visit func(*Leaf) error) error {
	const batches = 3
	full, empty := make(chan *leafBatch, batches), make(chan *leafBatch, batches)
	for range batches {
		empty <- new(leafBatch)
	}
	var readErr, visitErr error
	var stop atomic.Bool
	go func() {
		defer close(full)
		batch := <-empty
		readErr = tx.scanLeaves(func(l *Leaf) error {
			if batch.add(l); len(batch.bytes) >= leafBatchBytes || len(batch.leaves) == leafBatchRows {
				full <- batch
				batch = <-empty
			}
			if stop.Load() {
				return ErrStop
			}
			return nil
		})
		full <- batch
	}()
	for batch := range full {
		for i := 0; i < len(batch.leaves) && visitErr == nil; i++ {
			visitErr = visit(&batch.leaves[i])
		}
		stop.Store(visitErr != nil)
		batch.leaves, batch.bytes = batch.leaves[:0], batch.bytes[:0]
		empty <- batch
	}
	return cmp.Or(visitErr, readErr) // the earlier entry's
}

// A batch ends at whichever limit comes first.
const (
	leafBatchRows  = 512
	leafBatchBytes = 256 << 10
)

// A leafBatch holds copies of rows, for the driver may reuse its own bytes.
type leafBatch struct {
	leaves []Leaf
	bytes  []byte
}

func (b *leafBatch) add(l *Leaf) {
	b.leaves = append(b.leaves, *l)
	l = &b.leaves[len(b.leaves)-1]
	for _, column := range []*blob{&l.Body, &l.Hashes, &l.Detail} {
		if start := len(b.bytes); len(*column) > 0 {
			b.bytes = append(b.bytes, *column...)
			*column = b.bytes[start:len(b.bytes):len(b.bytes)]
		}
	}
}

func (tx *Tx) scanLeaves(row func(*Leaf) error) error {
	ctx, quiet := tx.ctx, *tx
	if !tx.postgres { // every step is short, and the driver's watch on a context is not cheap
		quiet.ctx = context.WithoutCancel(ctx)
	}
	var l Leaf
	dest := []any{&l.seq, &l.Body, &l.Hashes, &l.Detail, &l.time, &l.follows, &l.event, &l.verdict, &l.receipt}
	return quiet.each(`SELECT e.seq, e.body, e.hashes, d.body, e.time, e.follows, e.event, e.verdict, e.receipt
		FROM entries e LEFT JOIN details d ON d.seq = e.seq ORDER BY e.seq`, nil,
		func(scan scanner) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := scan(dest...); err != nil {
				return err
			}
			return row(&l)
		})
}

// Indexed reports whether the columns by which the entry is found agree with its
// body. If they did not, a filter could hide it.
func (l *Leaf) Indexed() bool {
	var buf [40]byte
	var e skim.Entry
	e.Read(l.Body)
	return l.event.is(e.Event) && l.verdict.is(e.Verdict) && l.receipt.is(e.ReceiptID) &&
		l.seq.is(e.Seq) && l.follows.is(e.Follows) && bytes.Equal(e.Time, appendTime(buf[:0], l.time.Int64))
}

// appendTime writes an entry's time by way of RFC 3339, for which package time has a fast path.
func appendTime(b []byte, ms int64) []byte {
	t := fromMillis(ms)
	b = t.AppendFormat(b, time.RFC3339)
	n := t.Nanosecond() / 1e6
	return append(b[:len(b)-1], '.', byte('0'+n/100), byte('0'+n/10%10), byte('0'+n%10), 'Z')
}

// ChangesReceipt reports whether [Tx.ReceiptHistories] should visit the entry.
func (l *Leaf) ChangesReceipt() bool {
	return l.receipt.Valid && strings.Contains(receiptEvents, "'"+l.event.String+"'")
}
