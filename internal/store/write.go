package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A write is one caller's part of a commit.
type write struct {
	fn   func(*Tx) error
	err  error
	done chan struct{} // closed when err is final
}

// Write runs fn once, with the store to itself, and returns nil only when what fn
// did is durable. If fn fails, nothing that it did is kept.
//
// Concurrent callers share one commit, so fn may run on another goroutine. It
// should be quick, and must not call Write. Once fn has started, ctx no longer
// interrupts it.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	if err := cmp.Or(ctx.Err(), s.Upgrade(ctx)); err != nil {
		return err
	}
	w := &write{fn: fn, done: make(chan struct{})}
	s.queueMu.Lock()
	s.queue = append(s.queue, w)
	s.queueMu.Unlock()

	var err error
	select {
	case <-w.done:
		return w.err
	case s.turn <- struct{}{}:
		err = s.lead(ctx, w)
	case <-ctx.Done():
		if err = ctx.Err(); errors.Is(err, context.DeadlineExceeded) {
			err = s.fail(Locked, "%w", err)
		}
	case <-time.After(s.cfg.LockWait):
		err = s.fail(Locked, "waited %v", s.cfg.LockWait)
	}
	if err != nil && s.withdraw(w) {
		return err
	}
	<-w.done
	return w.err
}

// soon is the longest that WriteSoon waits for another write to share a commit with.
const soon = 50 * time.Millisecond

// WriteSoon queues fn for the next commit and returns at once. Nobody learns of a
// failure, so it is for records whose absence has a safe meaning.
func (s *Store) WriteSoon(fn func(*Tx) error) {
	s.queueMu.Lock()
	defer s.queueMu.Unlock()
	s.queue = append(s.queue, &write{fn: fn, done: make(chan struct{})})
	if s.flusher == nil {
		s.flusher = time.AfterFunc(soon, func() { _ = s.flush() })
	}
}

// flush commits whatever is queued. If it cannot, the next write does.
func (s *Store) flush() error {
	s.queueMu.Lock()
	if s.flusher != nil {
		s.flusher.Stop()
		s.flusher = nil
	}
	idle := len(s.queue) == 0
	s.queueMu.Unlock()
	if idle {
		return nil
	}
	return s.Write(context.Background(), func(*Tx) error { return nil })
}

// withdraw takes w out of the queue, unless a commit already has it.
func (s *Store) withdraw(w *write) bool {
	s.queueMu.Lock()
	defer s.queueMu.Unlock()
	i := slices.Index(s.queue, w)
	if i >= 0 {
		s.queue = slices.Delete(s.queue, i, i+1)
	}
	return i >= 0
}

// lead takes the write lock, commits every write queued by then, and passes on the
// turn. It returns an error only if it took none of them.
func (s *Store) lead(ctx context.Context, own *write) error {
	defer func() { <-s.turn }()
	select {
	case <-own.done:
		return nil
	default:
	}
	tx, err := s.begin(ctx, (*Tx).lock)
	if err != nil {
		return err
	}
	s.queueMu.Lock()
	batch := s.queue
	s.queue = nil
	s.queueMu.Unlock()

	// The transaction now belongs to every caller in the batch.
	tx.ctx = context.WithoutCancel(ctx)
	if s.postgres {
		var cancel context.CancelFunc
		tx.ctx, cancel = context.WithTimeout(tx.ctx, postgresPatience)
		defer cancel()
	}
	err = tx.commit(batch)
	for _, w := range batch {
		w.err = cmp.Or(w.err, err)
		close(w.done)
	}
	return nil
}

// commit runs the batch and ends the transaction. One caller's failure undoes
// only that caller's work.
func (tx *Tx) commit(batch []*write) error {
	size := tx.head.Tree.Size()
	var err error
	if len(batch) == 1 {
		if batch[0].run(tx); batch[0].err != nil {
			tx.rollback()
			return nil
		}
	} else {
		for i := 0; i < len(batch) && err == nil; i++ {
			err = tx.isolate(batch[i])
		}
	}
	if err == nil && tx.head.Tree.Size() != size {
		err = tx.saveHead()
	}
	if err == nil {
		err = tx.command("COMMIT")
	}
	if err != nil {
		tx.rollback()
		return err
	}
	tx.store.pool.put(tx.conn)
	return nil
}

// isolate runs w under a savepoint. It returns an error if the whole transaction is lost.
func (tx *Tx) isolate(w *write) error {
	head := tx.head
	if err := tx.command("SAVEPOINT part"); err != nil {
		return err
	}
	if w.run(tx); w.err != nil {
		tx.head = head
		if tx.command("ROLLBACK TO part") != nil {
			return w.err
		}
	}
	return tx.command("RELEASE part")
}

// run keeps a panic from leaving the lock held and the other callers waiting.
func (w *write) run(tx *Tx) {
	defer func() {
		if p := recover(); p != nil {
			w.err = fmt.Errorf("internal error in a transaction: %v", p)
		}
	}()
	w.err = w.fn(tx)
}
