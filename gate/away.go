package gate

import (
	"context"
	"fmt"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/session/away"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/receipt"
)

// Away says that nobody can be asked on this machine, for up to 30 days or until
// [Gate.Resume]. No verdict is waived. What needs confirmation is refused at once and
// waits for [Gate.Approve]: no door prompts, and no caller confirms for itself.
//
// It ends a pause, which would let those actions through. Its result is like that of [Gate.Pause].
func (g *Gate) Away(ctx context.Context, d time.Duration) (recorded bool, err error) {
	if d <= 0 || d > away.Longest {
		return false, fmt.Errorf("a time away must be longer than nothing and at most 30 days, not %v", d)
	}
	now, last := g.now(), away.Read(g.cfg.Dirs)
	next := away.Period{Since: now, Until: now.Add(d), HeldFrom: g.oldestWaiting(ctx, now)}
	if last.Active(now) {
		next.Since = last.Since
	}
	if err := away.Save(g.cfg.Dirs, next); err != nil {
		return false, err
	}
	if wasPaused, err := g.endPause(); err != nil {
		return false, err
	} else if wasPaused {
		if err := g.addBacklog(ledger.GateResumed, 0); err != nil {
			return false, err
		}
	}
	if err := g.addBacklog(ledger.GateAway, next.Until.UnixMilli()); err != nil {
		return false, err
	}
	return g.tryRecording(ctx), nil
}

// AwayUntil returns when the person's absence ends, or the zero time if they are not away.
func (g *Gate) AwayUntil() time.Time {
	if p := away.Read(g.cfg.Dirs); p.Active(g.now()) {
		return p.Until
	}
	return time.Time{}
}

// endAway notes that the person is back, and reports whether that cuts their absence short.
func (g *Gate) endAway() (wasAway bool, err error) {
	now, p := g.now(), away.Read(g.cfg.Dirs)
	if !p.Open() {
		return false, nil
	}
	if wasAway = p.Active(now); wasAway {
		p.Until = now
	}
	p.Resumed = now
	return wasAway, away.Save(g.cfg.Dirs, p)
}

// answerableFrom returns the time of the oldest request that can still be answered.
// A request waits for 24 hours, but those do not start until the person is back.
func (g *Gate) answerableFrom(now time.Time) time.Time {
	usual, p := now.Add(-pendingFor), away.Read(g.cfg.Dirs)
	holding := p.Open() || p.Resumed.After(usual)
	if holding && p.HeldFrom.Before(usual) {
		return p.HeldFrom
	}
	return usual
}

// oldestWaiting returns a time before which no request is waiting.
func (g *Gate) oldestWaiting(ctx context.Context, now time.Time) time.Time {
	ctx, cancel := context.WithTimeout(ctx, pausedPatience)
	defer cancel()
	switch pending, err := g.Pending(ctx); {
	case err != nil:
		return g.answerableFrom(now)
	case len(pending) > 0:
		return pending[0].AskedAt
	}
	return now.Add(-time.Hour) // a database's clock may be behind this machine's
}

// noteAbsence marks a stop that comes while the person is away.
func (s *submission) noteAbsence(g *Gate) {
	if s.decision.Verdict == assess.Allow || s.result.Paused {
		return
	}
	if p := away.Read(g.cfg.Dirs); p.Active(g.now()) {
		s.result.Away, s.awaySince = true, p.Since
	}
}

// queuedAlready reports whether r has waited since the person left, so that they have been told of it.
func (s *submission) queuedAlready(r receipt.Receipt) bool {
	return unanswered(r) && r.IssuedAt.UnixMilli() >= s.awaySince.UnixMilli()
}
