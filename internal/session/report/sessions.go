package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
)

// ErrNoSession marks an id that names no session, or several.
var ErrNoSession = errors.New("no one session has that id")

// A Scope selects what to report on. Its zero fields select everything.
type Scope struct {
	// Session is a whole id. It selects that session's work in every workspace.
	Session string
	// Folder selects the workspaces at or under it. It is absolute, with forward slashes.
	Folder string
	Since  time.Time
}

func (sc Scope) holds(seat store.Seat) bool {
	if sc.Session != "" {
		return seat.Conversation == sc.Session
	}
	return sc.Folder == "" || audit.Under(seat.Workspace, sc.Folder)
}

// A Session is one agent's conversation, as far as it lies in a scope.
type Session struct {
	ID   string `json:"session"`
	Host string `json:"host"`
	// Workspace is the first that it worked in.
	Workspace string    `json:"workspace"`
	Started   time.Time `json:"started"`
	// Ended is the time of its latest decision. It may yet go on.
	Ended time.Time `json:"ended"`
	Steps int       `json:"steps"`
}

// A part is what one seat did within a scope.
type part struct {
	store.Session
	span store.Span
}

// read runs fn on a store that has the index of sessions.
func read(ctx context.Context, s *store.Store, fn func(*store.Tx) error) error {
	if err := s.Upgrade(ctx); err != nil {
		return err
	}
	return s.Read(ctx, fn)
}

// Sessions returns the sessions that were active in a scope, whole, in the order that they began.
func Sessions(ctx context.Context, s *store.Store, sc Scope) (list []Session, err error) {
	err = read(ctx, s, func(tx *store.Tx) error {
		parts, _, err := partsIn(tx, sc, time.Time{})
		list = merge(parts)
		return err
	})
	return list, err
}

// Latest returns the whole id of the session that was last active at or under a folder, and when it began.
// The id is empty if there is none.
func Latest(ctx context.Context, s *store.Store, folder string) (id string, started time.Time, err error) {
	err = read(ctx, s, func(tx *store.Tx) error {
		return tx.Sessions(func(seat store.Session) error {
			if seat.Conversation == "" || !(Scope{Folder: folder}).holds(seat.Seat) {
				return nil
			}
			id, started = seat.Conversation, seat.Started
			return store.ErrStop
		})
	})
	return id, started, err
}

// Resolve returns the whole id of the one session whose id is, starts with or ends with the given text.
func Resolve(ctx context.Context, s *store.Store, text string) (id string, err error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", fmt.Errorf("%w: it is empty", ErrNoSession)
	}
	err = read(ctx, s, func(tx *store.Tx) error {
		if _, found, err := tx.Session(text); found || err != nil {
			id = text
			return err
		}
		ids, err := tx.ConversationsWith(text)
		ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, text) && !strings.HasSuffix(id, text) })
		switch {
		case err != nil:
			return err
		case len(ids) == 0:
			return fmt.Errorf("%w: %q matches none; 'interlock sessions' lists them", ErrNoSession, text)
		case len(ids) > 1:
			return fmt.Errorf("%w: %q matches %d; give more of it", ErrNoSession, text, len(ids))
		}
		id = ids[0]
		return nil
	})
	return id, err
}

// partsIn measures, from the given time on, the seats in a scope, in the order that they began.
// It also counts the sessions that were active in the scope's period but only in other folders.
func partsIn(tx *store.Tx, sc Scope, from time.Time) (parts []part, elsewhere int, err error) {
	var seats []store.Session
	outside := map[string]bool{}
	if sc.Session != "" {
		seats, err = tx.Seats(sc.Session)
	} else {
		err = tx.Sessions(func(seat store.Session) error {
			switch {
			case seat.Ended.Before(sc.Since):
				return store.ErrStop
			case sc.holds(seat.Seat):
				seats = append(seats, seat)
			case seat.Conversation != "":
				outside[seat.Conversation] = true
			}
			return nil
		})
	}
	if err != nil {
		return nil, 0, err
	}
	for _, seat := range seats {
		delete(outside, seat.Conversation)
		span, err := tx.Span(seat, from)
		if err != nil {
			return nil, 0, err
		}
		if span.First != 0 {
			parts = append(parts, part{seat, span})
		}
	}
	slices.SortFunc(parts, func(a, b part) int { return int(a.span.First - b.span.First) })
	return parts, len(outside), nil
}

// merge joins each conversation's parts. What came by a door without conversations is no session.
func merge(parts []part) []Session {
	sessions, place := []Session{}, map[string]int{}
	for _, p := range parts {
		if p.Conversation == "" {
			continue
		}
		i, seen := place[p.Conversation]
		if !seen {
			i, place[p.Conversation] = len(sessions), len(sessions)
			sessions = append(sessions, Session{ID: p.Conversation, Host: p.Host, Workspace: p.Workspace, Started: p.span.Started})
		}
		s := &sessions[i]
		if s.Steps += p.span.Steps; p.span.Ended.After(s.Ended) {
			s.Ended = p.span.Ended
		}
	}
	return sessions
}
