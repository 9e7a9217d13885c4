package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
)

// A pause must work when nothing else does, so it is kept outside the store, in
// empty files that even a full disk has room for. The pause file's modification
// time is when the pause ends. A backlog file's name is the entry still to be made.

const (
	maxPause       = 24 * time.Hour
	pausedPatience = 2 * time.Second // how long a pause waits for a store that may be broken
	backlogName    = "%d %d %d %s"   // when, a place among those at that time, until when, the event
)

// Pause switches this machine's gate off for up to 24 hours: every action is
// released, except one that tampers with the gate. It works with a broken store or
// policy. If recorded is false, the pause enters the ledger when the store next works.
func (g *Gate) Pause(ctx context.Context, d time.Duration) (recorded bool, err error) {
	if d <= 0 || d > maxPause {
		return false, fmt.Errorf("a pause must be longer than nothing and at most 24h, not %v", d)
	}
	until := g.now().Add(d)
	if err := g.addBacklog(ledger.GatePaused, until.UnixMilli()); err != nil {
		return false, err
	}
	if err := touch(g.cfg.Dirs.Pause()); err != nil {
		return false, err
	}
	if err := os.Chtimes(g.cfg.Dirs.Pause(), until, until); err != nil {
		return false, err
	}
	return g.tryRecording(ctx), nil
}

// Resume ends a pause and an absence, if there are any. Its result is like that of [Gate.Pause].
func (g *Gate) Resume(ctx context.Context) (recorded bool, err error) {
	wasPaused, err := g.endPause()
	if err != nil {
		return false, err
	}
	wasAway, err := g.endAway()
	if err != nil {
		return false, err
	}
	if !wasPaused && !wasAway {
		return true, nil
	}
	if err := g.addBacklog(ledger.GateResumed, 0); err != nil {
		return false, err
	}
	return g.tryRecording(ctx), nil
}

func (g *Gate) endPause() (wasPaused bool, err error) {
	wasPaused = !g.PausedUntil().IsZero()
	if err := os.Remove(g.cfg.Dirs.Pause()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	return wasPaused, nil
}

// PausedUntil returns when the pause ends, or the zero time if the gate is on.
func (g *Gate) PausedUntil() time.Time {
	info, err := os.Stat(g.cfg.Dirs.Pause())
	if err != nil {
		return time.Time{}
	}
	if left := info.ModTime().Sub(g.now()); left <= 0 || left > maxPause {
		return time.Time{}
	}
	return info.ModTime()
}

// tampers reports whether a decision stops an attack on the gate itself, which no pause allows.
func tampers(d assess.Decision) bool {
	return slices.ContainsFunc(d.Reasons, func(r assess.Reason) bool { return strings.HasPrefix(r.Rule, "gate.") })
}

func (g *Gate) tryRecording(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, pausedPatience)
	defer cancel()
	return g.Ready(ctx) == nil
}

func (g *Gate) addBacklog(event ledger.Event, until int64) error {
	earlier, _ := os.ReadDir(g.cfg.Dirs.Backlog())
	return touch(filepath.Join(g.cfg.Dirs.Backlog(), fmt.Sprintf(backlogName, g.now().UnixNano(), len(earlier), until, event)))
}

// recordBacklog moves the backlog into the ledger. Each name becomes its entry's
// subject, so that two processes, or a crash, cannot record it twice.
func (g *Gate) recordBacklog(ctx context.Context, s *store.Store) error {
	dir := g.cfg.Dirs.Backlog()
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		var at, until int64
		e := ledger.Entry{Subject: ledger.Digest([]byte(file.Name()))[:16], By: ByTerminal.Who(), How: string(ByTerminal)}
		if _, err := fmt.Sscanf(file.Name(), backlogName, &at, new(int), &until, &e.Event); err != nil ||
			!slices.Contains([]ledger.Event{ledger.GatePaused, ledger.GateAway, ledger.GateResumed}, e.Event) {
			continue
		}
		if until != 0 {
			e.Expires = time.UnixMilli(until)
		}
		note := detail.Note{User: account(), At: time.Unix(0, at).UTC().Format(time.RFC3339)}
		err := s.Write(ctx, func(tx *store.Tx) error {
			if done, err := tx.RecentlyRecorded(e.Subject); err != nil || done {
				return err
			}
			_, err := tx.Append(e, note.Encode())
			return err
		})
		if err != nil {
			return err
		}
		_ = os.Remove(filepath.Join(dir, file.Name()))
	}
	return nil
}

func touch(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o600)
}
